//! A backward slice of a run: the bytes that one value was computed from.
//!
//! A [`Recorder`] notes what a stretch of the run did. A [`Slice`] then undoes those instructions, the last first: where
//! one wrote a live bit, that bit dies and the bits that it was made of come to life. What is live at step 0 is input.
//!
//! Only data counts. Addresses, EXEC and the conditions of branches do not, and the condition of a select does.

mod alu;
mod live;
mod memory;
mod operation;
mod probe;
mod record;

pub use self::live::Live;
use self::live::Need;
use self::operation::Rule;
use self::probe::Prober;
pub use self::record::{Executed, Recorder};

#[derive(Default)]
pub struct Slice {
    pub live: Live,
    prober: Prober,
}

impl Slice {
    /// Moves to before an instruction. Gives the work that this took, in instructions of a run at full speed.
    pub fn undo(&mut self, executed: &Executed) -> u64 {
        const OF_NEED: u64 = 8;
        const OF_PROBE: u64 = 64;
        self.live.enter_dispatch(executed.dispatch);
        let (mut needs, probes) = (Vec::<Need>::new(), self.prober.runs);
        for operation in &executed.site.operations {
            match operation.rule {
                Rule::Memory => memory::undo(executed, operation, &mut self.live, &mut needs),
                _ => alu::undo(executed, operation, &mut self.live, &mut self.prober, &mut needs),
            }
        }
        // Only now, since both halves of a VOPD pair read before either writes.
        self.live.add(executed.wave, &needs);
        if executed.is_first {
            self.live.forget_wave(executed.wave);
        }
        (1 + needs.len() + executed.accesses.len()) as u64 * OF_NEED + (self.prober.runs - probes) * OF_PROBE
    }
}
