//! The hook by which checks, coverage and who-wrote watch a run. A run without an observer pays nothing for it.

use std::ops::{ControlFlow, Range};

use super::Wave;
use crate::isa::layout::buffer::LaneCheck;
use crate::isa::{Instruction, Registers};

/// Watches a run. It cannot change one: results are the same with and without it.
pub trait Observer {
    /// Waves that are not watched run at full speed, and are seen only by [`Self::passed`] unless they single-step.
    fn watches_wave(&self, _id: u64) -> bool {
        true
    }

    /// Whether [`Effects::accesses`] and [`Effects::buffer_lanes`] are wanted. Listing them is slow.
    fn watches_memory(&self) -> bool {
        true
    }

    /// Waves that are not watched have run each instruction at these addresses so many times. It is told when the run
    /// pauses.
    fn passed(&mut self, _code: Range<u64>, _times: u64) {}

    /// A wave is about to run its first instruction.
    fn wave_started(&mut self, _wave: &Wave) {}

    fn before(&mut self, _step: &Step<'_>) {}

    /// `Break` pauses the run after this instruction.
    fn after(&mut self, _step: &Step<'_>, _effects: &Effects) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// One instruction of one wave.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// How many instructions the machine had run before this one.
    pub index: u64,
    /// The instruction's address. After it has run, `wave.pc` is the next one's.
    pub pc: u64,
    pub instruction: &'a Instruction,
    pub wave: &'a Wave,
}

/// What an instruction did besides writing registers.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// In the order that they took effect, in pieces of at most one register (or one 64-bit atomic).
    pub accesses: Vec<MemoryAccess>,
    /// For a buffer instruction, each active lane's address sum and range check. A scalar one has a single entry.
    pub buffer_lanes: Vec<LaneCheck>,
    /// The wave arrived at its workgroup's barrier.
    pub barrier_signalled: bool,
    /// The workgroup's barrier completed: by this wave's arrival, or because it ended.
    pub barrier_completed: bool,
    /// The instruction raised a trap or an exception. A memory violation has no other effect.
    pub trapped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Space {
    Global,
    /// An address is an offset into the workgroup's LDS.
    Lds,
    /// An address is a global one, in the memory that backs scratch: see [`super::Machine::scratch_address`].
    Scratch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    pub space: Space,
    pub kind: AccessKind,
    /// `None` for a scalar instruction.
    pub lane: Option<u8>,
    pub address: u64,
    /// In bytes, at most 8.
    pub size: u8,
    /// What memory holds afterwards.
    pub value: u64,
    /// Where a read's data went, or where that of a write or an atomic came from, by real number. `None` when the data
    /// moves between memories: the write then follows its read.
    pub registers: Option<Registers>,
}

impl Effects {
    pub(super) fn clear(&mut self) {
        self.accesses.clear();
        self.buffer_lanes.clear();
        (self.barrier_signalled, self.barrier_completed, self.trapped) = (false, false, false);
    }
}

/// What the `out_of_range` finding says about an instruction's [`Effects::buffer_lanes`], if any part was dropped.
pub fn out_of_range_message(lanes: &[LaneCheck]) -> Option<String> {
    let mut dropped = lanes.iter().filter(|lane| lane.is_dropped());
    let first = dropped.next()?;
    let who = match (first.lane, dropped.count()) {
        (None, _) => "The access is".into(),
        (Some(lane), 0) => format!("Lane {lane} is"),
        (Some(lane), 1) => format!("Lane {lane} and 1 other are"),
        (Some(lane), others) => format!("Lane {lane} and {others} others are"),
    };
    let caveat = first.caveat().map_or(String::new(), |caveat| format!(" {caveat}"));
    Some(format!(
        "{who} out of the descriptor's range: {}. A load gives 0 there, and a store is dropped.{caveat}",
        first.comparison()
    ))
}
