//! All that the waits need to know of one instruction, worked out once.

use super::counters::{LDS, Queue, Wait, capacity, queue_of};
use super::expert::Pipes;
use super::sources::Hold;
use crate::analysis::instruction_info::{InstructionInfo, Signature, Use, signature};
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
    /// What an access writes when it returns.
    pub(super) result: Option<Use>,
    pub(super) signature: Signature,
    /// Those of the counters of its queue and of LDS.
    capacities: [u8; 2],
}

impl Counting {
    /// Of the counter of a queue that it joins.
    #[inline]
    pub(super) fn capacity(&self, queue: Queue) -> u8 {
        self.capacities[usize::from(queue == LDS)]
    }

    pub fn of(inst: &InstructionInfo) -> Self {
        let (info, queue) = (inst.info(), queue_of(inst));
        let result = inst.uses.iter().find(|it| it.writes).copied();
        Self {
            result,
            capacities: [queue.unwrap_or(LDS), LDS].map(|queue| capacity(queue.counter, inst.family())),
            signature: signature(&result),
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
