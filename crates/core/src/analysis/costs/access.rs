//! One run of a memory instruction, as the bytes that each lane touches.

use serde::{Deserialize, Serialize};

use crate::machine::Space;
use crate::order::sort_by_number;

/// Bytes in a row that one lane touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaneSpan {
    pub address: u64,
    pub size: u32,
    pub lane: u8,
    /// Which of the lane's spans it is. An LDS instruction with two addresses has two.
    pub part: u8,
}

impl LaneSpan {
    pub fn end(&self) -> u64 {
        self.address.saturating_add(self.size.into())
    }

    /// The numbers of the cache lines that hold its bytes.
    pub fn lines(&self, line_bytes: u32) -> std::ops::Range<u64> {
        let shift = line_bytes.ilog2();
        self.address >> shift..((self.end() - 1) >> shift) + 1
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    pub space: Space,
    /// By part, and then by lane.
    pub spans: Vec<LaneSpan>,
    /// In LDS the cycles of the banks, and elsewhere the cache lines.
    pub cost: u32,
    /// How many of those a better layout could save.
    pub excess: u32,
    /// Just before it.
    pub step: u64,
    pub wave: u64,
}

/// Lanes go in runs of neighbouring bytes, which mostly start a fixed distance apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stride {
    pub bytes: u64,
    /// The bytes of the first run, unless that is a single lane.
    pub run: Option<u64>,
}

impl Access {
    pub fn bytes(&self) -> u64 {
        self.spans.iter().map(|span| u64::from(span.size)).sum()
    }

    /// The first part's lanes, cut wherever one neither repeats nor continues the one before.
    pub(super) fn runs(&self) -> Vec<&[LaneSpan]> {
        let first = &self.spans[..self.spans.partition_point(|span| span.part == 0)];
        first.chunk_by(|last, next| next.address == last.address || next.address == last.end()).collect()
    }

    /// `None` if there is one run, or no distance holds for half of them.
    pub(super) fn stride(&self) -> Option<Stride> {
        let runs = self.runs();
        let mut distances: Vec<_> =
            runs.windows(2).map(|pair| pair[0][0].address.abs_diff(pair[1][0].address)).collect();
        sort_by_number(&mut distances, |&distance| distance);
        let usual = distances.chunk_by(u64::eq).max_by_key(|same| same.len())?;
        let run = (runs[0].len() > 1).then(|| length_of(runs[0]));
        (2 * usual.len() >= distances.len() && usual[0] > 0).then_some(Stride { bytes: usual[0], run })
    }
}

/// Of one of [`Access::runs`], in bytes.
pub(super) fn length_of(run: &[LaneSpan]) -> u64 {
    run[run.len() - 1].end() - run[0].address
}

/// How many different cache lines hold the spans' bytes. `numbers` is room to work in.
pub(super) fn count_lines(spans: &[LaneSpan], line_bytes: u32, numbers: &mut Vec<u64>) -> u32 {
    numbers.clear();
    for line in spans.iter().flat_map(|span| span.lines(line_bytes)) {
        if numbers.last() != Some(&line) {
            numbers.push(line);
        }
    }
    numbers.sort_unstable();
    numbers.dedup();
    numbers.len() as u32
}
