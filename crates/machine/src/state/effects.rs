//! What an instruction did besides writing registers.

use wavestep_code::isa::layout::buffer::LaneCheck;
use wavestep_code::isa::layout::tensor::TensorDescriptor;

use super::access::MemoryRecord;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    /// Empty unless an observer watches memory.
    pub memory: MemoryRecord,
    /// For a buffer instruction, each active lane's address sum and range check. A scalar one has a single entry.
    /// Unless an observer watches these, they may be left out if the buffer is not swizzled and no lane is dropped.
    pub buffer_lanes: Vec<LaneCheck>,
    pub(crate) lists_buffer_lanes: bool,
    /// For a tensor copy, its descriptor.
    pub tensor: Option<TensorDescriptor>,
    /// The wave arrived at its workgroup's barrier.
    pub barrier_signalled: bool,
    /// The workgroup's barrier completed: by this wave's arrival, or because it ended.
    pub barrier_completed: bool,
    /// The wave told its cluster's barrier that its workgroup has arrived.
    pub cluster_signalled: bool,
    /// The cluster's barrier completed: by that signal, or because the workgroup ended.
    pub cluster_completed: bool,
    /// The instruction raised a trap or an exception. A memory violation has no other effect, but in a tensor copy.
    pub trapped: bool,
}

impl Effects {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.memory.clear();
        self.buffer_lanes.clear();
        (self.barrier_signalled, self.barrier_completed, self.trapped) = (false, false, false);
        (self.tensor, self.cluster_signalled, self.cluster_completed) = (None, false, false);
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
