//! The accesses that a wave has in flight, and the wait that an instruction needs because of them.
//!
//! An access is known to be over when a wait leaves no more in flight than have joined its queue since: were it still
//! going, they would be too. The same holds when those fill the counter.

mod counters;
mod counting;
mod expert;
mod sources;

use std::rc::Rc;

use self::counters::Order;
pub use self::counters::{Counter, LDS, Queue, Wait};
pub use self::counting::Counting;
pub use self::expert::DEPENDENCY_MODE;
use self::expert::Expert;
pub use self::sources::REPLAY_MODE;
use self::sources::Sources;
use super::instruction_info::{InstructionInfo, Signature, Use};
use crate::isa::{Registers, scalar};

/// No counter bounds the scalar loads that nothing waits for. This does, so that work on each instruction is bounded.
const MOST_IN_FLIGHT: usize = 256;

#[derive(Clone, Debug)]
pub struct Access {
    pub inst: Rc<InstructionInfo>,
    /// When it was issued.
    pub step: u64,
    pub queue: Queue,
    /// The registers that it will write, and their lanes.
    pub result: Option<Use>,
    signature: Signature,
    lanes: u64,
    pub touches_lds: bool,
    /// For a copy: the step of the first arrival at a barrier in LDS that comes only when this has finished.
    pub arrival: Option<u64>,
    /// How many have joined its queue since.
    younger: u8,
}

impl Access {
    /// The weakest wait that covers it.
    pub fn wait(&self) -> Wait {
        Wait::on(self.queue.counter, self.younger)
    }

    /// Whether a wave that knows this one's wave up to `time` has seen its arrival.
    pub fn has_arrived_before(&self, time: u64) -> bool {
        self.arrival.is_some_and(|step| step < time)
    }

    fn is_covered_by(&self, wait: Wait) -> bool {
        wait.count(self.queue.counter) <= self.younger
    }
}

/// One execution of a memory instruction.
#[derive(Clone, Copy, Debug)]
pub struct Issue {
    pub step: u64,
    /// Those whose VGPRs it touches.
    pub lanes: u64,
    /// Where the lanes of a flat instruction went. One with no lanes counts as reaching memory.
    pub reaches_lds: bool,
    pub reaches_memory: bool,
    /// Whether [`REPLAY_MODE`] is set.
    pub is_in_replay_mode: bool,
    /// Whether any bit of [`DEPENDENCY_MODE`] is set afterwards.
    pub is_in_expert_mode: bool,
}

/// What is wrong with an instruction's use of some registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    ReadsResult,
    OverwritesResult,
    OverwritesSource,
}

/// An instruction's use of registers that an access has yet to write, or to read.
#[derive(Clone, Debug)]
pub struct Clash {
    /// The latest of the accesses in the way.
    pub access: Rc<InstructionInfo>,
    pub registers: Registers,
    pub fault: Fault,
    /// Whether it is one only because of gfx12's expert scheduling mode.
    pub is_of_expert_mode: bool,
    /// It covers all of them.
    pub wait: Wait,
}

#[derive(Clone, Debug, Default)]
pub struct InFlight {
    /// Oldest first.
    accesses: Vec<Access>,
    /// It has at least the bits of all their signatures.
    results: Signature,
    sources: Sources,
    expert: Expert,
}

impl InFlight {
    pub fn accesses(&self) -> &[Access] {
        &self.accesses
    }

    /// Whether no access has yet to write or to read anything.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.accesses.is_empty() && self.sources.is_empty()
    }

    pub fn is_in_expert_mode(&self) -> bool {
        self.expert.is_on
    }

    #[inline]
    pub fn wait(&mut self, wait: Wait) {
        if wait != Wait::NONE {
            self.results = 0;
            self.accesses.retain(|access| {
                let stays = !access.is_covered_by(wait);
                self.results |= if stays { access.signature } else { 0 };
                stays
            });
            self.sources.wait(wait);
            self.expert.wait(wait);
        }
    }

    /// The accesses that this wait would end.
    pub fn covered_by(&self, wait: Wait) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(move |access| access.is_covered_by(wait))
    }

    /// A quick test, which rules out [`Self::clash`] for most instructions.
    #[inline]
    pub fn may_clash(&self, inst: &InstructionInfo) -> bool {
        self.results & inst.signature != 0 || !self.sources.is_empty() || self.expert.is_on
    }

    /// `lanes` are those whose VGPRs the instruction touches.
    #[inline]
    pub fn clash(&self, inst: &InstructionInfo, counting: &Counting, lanes: u64) -> Option<Clash> {
        if self.may_clash(inst) { self.find_clash(inst, counting, lanes) } else { None }
    }

    fn find_clash(&self, inst: &InstructionInfo, counting: &Counting, lanes: u64) -> Option<Clash> {
        // The wait for one clash may end the others.
        let waited = |clash: &Option<Clash>| clash.as_ref().map_or(counting.wait, |it| it.wait.and(counting.wait));
        let joined = |first: Option<Clash>, second: Option<Clash>| match (first, second) {
            (Some(first), Some(second)) => Some(Clash { wait: first.wait.and(second.wait), ..first }),
            (first, second) => first.or(second),
        };
        let of_results = self.clash_with_results(inst, counting, lanes);
        let of_sources = self.sources.clash(inst, counting.hold, waited(&of_results), lanes);
        let clash = joined(of_results, of_sources);
        if !self.expert.is_on {
            return clash;
        }
        let of_expert_mode = self.expert.clash(inst, counting.pipes, waited(&clash), lanes);
        joined(clash, of_expert_mode)
    }

    fn clash_with_results(&self, inst: &InstructionInfo, counting: &Counting, lanes: u64) -> Option<Clash> {
        let mut clash: Option<Clash> = None;
        for access in self.accesses.iter().filter(|access| access.signature & inst.signature != 0) {
            let Some(result) = access.result.filter(|it| !it.is_vector() || access.lanes & lanes != 0) else {
                continue;
            };
            let is_in_the_way = |it: &&Use| {
                it.meets(&result)
                    && (it.reads || it.writes && !overwrites_in_order(inst, counting, access.queue))
                    && !access.is_covered_by(counting.wait)
            };
            if let Some(it) = inst.uses.iter().filter(is_in_the_way).min_by_key(|it| !it.reads) {
                clash = Some(Clash {
                    access: access.inst.clone(),
                    registers: it.common(result.registers).unwrap_or(it.registers),
                    fault: if it.reads { Fault::ReadsResult } else { Fault::OverwritesResult },
                    is_of_expert_mode: false,
                    wait: clash.map_or(Wait::NONE, |earlier| earlier.wait).and(access.wait()),
                });
            }
        }
        clash
    }

    /// Takes account of an instruction that has run.
    pub fn issue(&mut self, inst: &Rc<InstructionInfo>, counting: &Counting, issue: Issue) {
        self.wait(counting.wait);
        if counting.waits_at_barrier {
            // By now the answer to `s_barrier_signal_isfirst` is back.
            self.accesses.retain(|access| !access.result.is_some_and(|result| result.has_scalar(scalar::SCC)));
        }
        if let Some(hold) = counting.hold {
            self.sources.issue(inst, hold, counting.queue.map(|queue| queue.counter), issue);
        }
        self.expert.issue(inst, counting.pipes, counting.wait, counting.queue.map(|queue| queue.counter), issue);
        if !counting.is_flat {
            return counting
                .queue
                .into_iter()
                .for_each(|queue| self.add(inst, counting, queue, counting.touches_lds, issue));
        }
        // A flat instruction raises both counters. Before gfx10, the side that it does not need may drop at any time.
        for (queue, is_needed) in [(counting.queue, issue.reaches_memory), (Some(LDS), issue.reaches_lds)] {
            match queue {
                Some(queue) if is_needed => self.add(inst, counting, queue, queue == LDS, issue),
                Some(queue) if inst.features().store_counter => self.age(queue, counting.capacity(queue)),
                _ => {}
            }
        }
    }

    /// The instruction of this step arrives at a barrier in LDS, once all in its queue have finished.
    pub fn arrive(&mut self, queue: Queue, step: u64) {
        for access in self.accesses.iter_mut().filter(|access| access.queue == queue) {
            access.arrival.get_or_insert(step);
        }
    }

    fn add(&mut self, inst: &Rc<InstructionInfo>, counting: &Counting, queue: Queue, touches_lds: bool, issue: Issue) {
        self.age(queue, counting.capacity(queue));
        let &Counting { result, signature, .. } = counting;
        if result.is_some() || touches_lds {
            let Issue { step, lanes, .. } = issue;
            if self.accesses.len() > MOST_IN_FLIGHT {
                self.accesses.drain(..self.accesses.len() - MOST_IN_FLIGHT);
            }
            self.results |= signature;
            self.accesses.push(Access {
                inst: inst.clone(),
                step,
                queue,
                result,
                signature,
                lanes,
                touches_lds,
                arrival: None,
                younger: 0,
            });
        }
    }

    #[inline]
    fn age(&mut self, queue: Queue, capacity: u8) {
        if queue.order == Order::Any {
            return;
        }
        let mut oldest = 0;
        for access in self.accesses.iter_mut().filter(|access| access.queue == queue) {
            access.younger += 1;
            oldest = oldest.max(access.younger);
        }
        if oldest >= capacity {
            self.accesses.retain(|access| access.queue != queue || access.younger < capacity);
        }
    }

    /// Adds what another path has in flight, and says whether that is anything new.
    pub fn add_path(&mut self, other: &Self) -> bool {
        let mut has_grown = self.sources.add_path(&other.sources) | self.expert.add_path(&other.expert);
        self.results |= other.results;
        for access in &other.accesses {
            let written = |it: &Access| it.result.map(|result| (result.registers, result.halves));
            match self.accesses.iter_mut().find(|own| own.queue == access.queue && written(own) == written(access)) {
                Some(own) if own.younger <= access.younger => continue,
                Some(own) => *own = access.clone(),
                None => self.accesses.push(access.clone()),
            }
            has_grown = true;
        }
        has_grown
    }
}

/// Whether a load's result is sure to land after that of an earlier one in `queue`. On gfx12, vector memory keeps only
/// its count in order.
fn overwrites_in_order(inst: &InstructionInfo, counting: &Counting, queue: Queue) -> bool {
    let is_in_order = queue == LDS || queue.order == Order::Memory && !inst.features().split_counters;
    is_in_order && (counting.queue == Some(queue) || counting.is_flat && queue == LDS)
}
