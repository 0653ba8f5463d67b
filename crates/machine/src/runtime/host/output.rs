//! What kernels have printed.

use std::rc::Rc;

/// Later calls are only counted.
const MAX_CALLS: usize = 100_000;
const MAX_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    Stdout,
    Stderr,
}

/// The instruction by which a wave spoke to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caller {
    pub dispatch: usize,
    pub wave: u64,
    /// How many instructions the machine had run before it.
    pub step: u64,
    pub pc: u64,
}

/// One lane's call of `printf`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Printed {
    pub caller: Caller,
    pub lane: u8,
    pub stream: Stream,
    /// As the kernel wrote it, control characters and all.
    pub text: Rc<str>,
}

#[derive(Clone, Debug, Default)]
pub struct Output {
    calls: Rc<Vec<Printed>>,
    bytes: usize,
    left_out: u64,
}

impl Output {
    /// By step, and then by lane.
    pub fn calls(&self) -> &[Printed] {
        &self.calls
    }

    /// How many calls came after the first 100,000, or after 16 MiB of text.
    pub fn left_out(&self) -> u64 {
        self.left_out
    }

    pub(super) fn add(&mut self, caller: Caller, lane: u8, stream: Stream, text: &[u8]) {
        if self.left_out > 0 || self.calls.len() == MAX_CALLS || self.bytes + text.len() > MAX_BYTES {
            self.left_out += 1;
            return;
        }
        self.bytes += text.len();
        let place = self.calls.partition_point(|it| (it.caller.step, it.lane) <= (caller.step, lane));
        let text = String::from_utf8_lossy(text).into();
        Rc::make_mut(&mut self.calls).insert(place, Printed { caller, lane, stream, text });
    }

    pub fn bytes_not_shared_with(&self, other: &Self) -> usize {
        if Rc::ptr_eq(&self.calls, &other.calls) { 0 } else { size_of_val(self.calls()) }
    }
}
