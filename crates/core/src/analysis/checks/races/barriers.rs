//! The clocks of a workgroup's waves, and how its barriers pass them on.

use std::collections::VecDeque;
use std::rc::Rc;

use super::clock::{Acquired, Clock};
use crate::analysis::checks::check::Issued;
use crate::analysis::checks::finding::Moment;
use crate::analysis::instruction_info::InstructionInfo;
use crate::analysis::waits::{Access, InFlight};
use crate::isa::info::BarrierAction;
use crate::isa::{Role, scalar};
use crate::machine::{CLUSTER_BARRIER, Effects, Step, WaveState};

/// A wave is at most one signal ahead of the others at the workgroup's barrier. At named ones it may be more.
const SIGNALS_KEPT: usize = 4;

/// A wave's arrival at a barrier of any kind, with LDS accesses in flight.
pub struct Signal {
    pub at: Moment,
    pub inst: Rc<InstructionInfo>,
    unfinished: Vec<Access>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Barrier {
    Workgroup,
    Named,
    Cluster,
}

pub struct Member {
    /// Shared, since after a barrier all waves know the same.
    pub clock: Rc<Clock>,
    /// The step after the last at which it could hand anything over. No clock can tell its accesses since apart.
    pub epoch: u64,
    /// The step of its last store or atomic, other than to scratch.
    pub latest_store: Option<u64>,
    awaits: Option<Barrier>,
    signals: VecDeque<Signal>,
}

impl Member {
    pub fn acquire(&mut self, acquired: &Acquired) {
        if !self.clock.acquired.includes(acquired) {
            Rc::make_mut(&mut self.clock).acquired.join(acquired);
        }
    }

    /// If its LDS access at `step` was still in flight at the signal that `time` stands for: the two of them.
    pub fn unfinished(&self, step: u64, time: u64) -> Option<(&Signal, &Access)> {
        let signal = self.signals.iter().find(|signal| signal.at.step + 1 == time)?;
        Some((signal, signal.unfinished.iter().find(|access| access.step == step)?))
    }

    /// It lets other waves go on, though these of its accesses may not have finished.
    pub fn signal<'a>(&mut self, issued: &Issued<'_>, unfinished: impl Iterator<Item = &'a Access>) {
        let unfinished: Vec<_> = unfinished.filter(|access| access.touches_lds).cloned().collect();
        if !unfinished.is_empty() {
            self.signals.truncate(SIGNALS_KEPT - 1);
            self.signals.push_front(Signal { at: issued.moment(), inst: issued.site.inst.clone(), unfinished });
        }
        self.epoch = issued.step.index + 1;
    }

    pub fn awaits_cluster(&self) -> bool {
        self.awaits == Some(Barrier::Cluster)
    }
}

pub struct Barriers {
    pub first_wave: u64,
    pub members: Vec<Member>,
    /// The signals to the workgroup's barrier: all so far, and those up to when it last completed.
    gathering: Clock,
    completed: Rc<Clock>,
    /// The signals to named barriers, which are not told apart.
    named: Rc<Clock>,
}

impl Barriers {
    /// `blank` knows nothing.
    pub fn new(first_wave: u64, waves: usize, blank: &Rc<Clock>) -> Self {
        let member =
            |_| Member { clock: blank.clone(), epoch: 0, latest_store: None, awaits: None, signals: VecDeque::new() };
        Self {
            first_wave,
            members: (0..waves).map(member).collect(),
            gathering: Clock { first_wave, barriers: Vec::with_capacity(waves), acquired: Acquired::default() },
            completed: blank.clone(),
            named: blank.clone(),
        }
    }

    /// A wave's place in the workgroup, if it has one.
    #[inline]
    pub fn slot_of(&self, wave: u64) -> Option<usize> {
        let slot = wave.wrapping_sub(self.first_wave);
        (slot < self.members.len() as u64).then_some(slot as usize)
    }

    /// The wave is about to run an instruction, so any barrier that it waited at has let it go.
    pub fn resume(&mut self, slot: usize) {
        let member = &mut self.members[slot];
        let passed = match member.awaits.take() {
            Some(Barrier::Workgroup) => &self.completed,
            Some(Barrier::Named) => &self.named,
            Some(Barrier::Cluster) | None => return,
        };
        match passed.includes(&member.clock) {
            true => member.clock = passed.clone(),
            false => Rc::make_mut(&mut member.clock).join(passed),
        }
    }

    /// Takes account of an instruction that has run. A wave's end counts as its arrival.
    #[inline]
    pub fn follow(&mut self, issued: &Issued<'_>, effects: &Effects, in_flight: &InFlight) {
        let has_ended = issued.step.wave.state() == WaveState::Ended;
        if has_ended || effects.barrier_signalled || issued.site.counting.waits_at_barrier {
            self.meet(issued, has_ended, effects, in_flight);
        }
    }

    fn meet(&mut self, issued: &Issued<'_>, has_ended: bool, effects: &Effects, in_flight: &InFlight) {
        let &Issued { site, step, wave, .. } = issued;
        let barrier = if has_ended { Barrier::Workgroup } else { barrier_of(&site.inst, step) };
        let member = &mut self.members[wave.index];
        member.awaits = site.counting.waits_at_barrier.then_some(barrier);
        if !has_ended && !effects.barrier_signalled {
            return;
        }
        member.signal(issued, in_flight.accesses().iter().filter(|_| !has_ended));
        let signals = if barrier == Barrier::Named { Rc::make_mut(&mut self.named) } else { &mut self.gathering };
        signals.first_wave = self.first_wave;
        signals.join(&member.clock);
        signals.raise(wave.index, member.epoch);
        if barrier == Barrier::Workgroup && effects.barrier_completed {
            self.completed = Rc::new(self.gathering.clone());
        }
    }
}

fn barrier_of(inst: &InstructionInfo, step: &Step<'_>) -> Barrier {
    if inst.info().barrier == Some(BarrierAction::SignalAndWait) {
        return Barrier::Workgroup;
    }
    let constant = |role| inst.instruction.operand(role).and_then(|operand| operand.constant());
    let m0 = step.wave.registers.scalar[usize::from(scalar::M0)].into();
    let id = constant(Role::Src0).or(constant(Role::Immediate)).unwrap_or(m0) as i16;
    match i32::from(id) {
        CLUSTER_BARRIER => Barrier::Cluster,
        ..0 => Barrier::Workgroup,
        _ => Barrier::Named,
    }
}
