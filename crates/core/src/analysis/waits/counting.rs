//! All that the waits need to know of one instruction, worked out once.

use super::counters::{LDS, Queue, Wait, queue_of};
use super::expert::Pipes;
use super::sources::Hold;
use crate::analysis::instruction_info::InstructionInfo;
use crate::isa::info::{BarrierAction, Class, Space};

/// How an instruction takes part in the counters.
#[derive(Clone, Copy, Debug)]
pub struct Counting {
    pub queue: Option<Queue>,
    pub wait: Wait,
    pub hold: Option<Hold>,
    /// Where it runs, if gfx12's expert scheduling mode concerns it.
    pub pipes: Pipes,
    pub is_flat: bool,
    /// Whether it reads or writes LDS whatever its address. Swizzles and permutes do not.
    pub touches_lds: bool,
    /// Whether it is `s_barrier` or `s_barrier_wait`.
    pub waits_at_barrier: bool,
}

impl Counting {
    pub fn of(inst: &InstructionInfo) -> Self {
        let (info, queue) = (inst.info(), queue_of(inst));
        Self {
            queue,
            wait: Wait::of(inst),
            hold: Hold::of(inst),
            pipes: Pipes::of(inst),
            is_flat: info.space() == Some(Space::Flat) && info.class != Class::Prefetch,
            touches_lds: inst.copies_lds
                || queue == Some(LDS) && !inst.is_exchange() && info.class != Class::MemoryControl,
            waits_at_barrier: matches!(info.barrier, Some(BarrierAction::SignalAndWait | BarrierAction::Wait)),
        }
    }
}
