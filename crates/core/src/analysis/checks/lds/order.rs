//! What orders the accesses of one wave before those of another: barriers, atomics and polls.
//!
//! Each wave has a vector clock: for every other wave, the latest barrier signal of it that this one has waited for.

use std::rc::Rc;

use crate::analysis::checks::finding::Moment;
use crate::analysis::checks::site::Site;
use crate::analysis::instruction_info::InstructionInfo;
use crate::analysis::waits::{InFlight, Wait};
use crate::isa::info::BarrierAction;
use crate::isa::{Role, scalar};
use crate::machine::{AccessKind, Effects, Step, WaveState};

/// A wave's arrival at a barrier.
pub struct Signal {
    pub at: Moment,
    pub inst: Rc<InstructionInfo>,
    /// The steps of its LDS accesses that were still in flight, each with the wait that would have covered it.
    unfinished: Vec<(u64, Wait)>,
}

#[derive(Clone)]
struct Clock(Vec<Option<Rc<Signal>>>);

impl Clock {
    fn join(&mut self, other: &Self) {
        let step = |signal: &Option<Rc<Signal>>| signal.as_ref().map(|signal| signal.at.step);
        for (own, theirs) in self.0.iter_mut().zip(&other.0).filter(|(own, theirs)| step(own) < step(theirs)) {
            own.clone_from(theirs);
        }
    }
}

#[derive(Clone, Copy)]
enum Barrier {
    Workgroup,
    Named,
}

struct Member {
    clock: Clock,
    awaits: Option<Barrier>,
    /// For each wave, the step before which all that it did is ordered before this one, by an atomic or a poll.
    acquired: Vec<u64>,
}

/// How an earlier access of another wave stands to a wave's present one.
pub enum Relation<'a> {
    Ordered,
    /// A barrier lies between them, but the earlier one needed this wait before it.
    Unfinished(&'a Signal, Wait),
    Unordered,
}

pub struct Order {
    pub first_wave: u64,
    members: Vec<Member>,
    /// The signals to the workgroup's barrier: all so far, and those up to when it last completed.
    gathering: Clock,
    completed: Clock,
    /// The signals to any barrier. Named barriers are not told apart.
    signalled: Clock,
    /// For each wave, the step after its latest atomic. Their addresses are not told apart.
    released: Vec<u64>,
}

impl Order {
    pub fn new(first_wave: u64, waves: usize) -> Self {
        let (clock, steps) = (Clock(vec![None; waves]), vec![0; waves]);
        let member = |_| Member { clock: clock.clone(), awaits: None, acquired: steps.clone() };
        let members = (0..waves).map(member).collect();
        Self {
            first_wave,
            members,
            gathering: clock.clone(),
            completed: clock.clone(),
            signalled: clock,
            released: steps,
        }
    }

    /// The wave is about to run an instruction, so any barrier that it waited at has let it go.
    pub fn resume(&mut self, wave: u64) {
        let member = &mut self.members[(wave - self.first_wave) as usize];
        match member.awaits.take() {
            Some(Barrier::Workgroup) => member.clock.join(&self.completed),
            Some(Barrier::Named) => member.clock.join(&self.signalled),
            None => {}
        }
    }

    /// Takes account of an instruction that has run.
    #[inline]
    pub fn follow(&mut self, site: &Site, step: &Step<'_>, effects: &Effects, in_flight: &InFlight) {
        let slot = (step.wave.id - self.first_wave) as usize;
        if effects.memory.kind == AccessKind::Atomic && !effects.memory.is_empty() {
            self.released[slot] = step.index + 1;
            if site.inst.uses.iter().any(|it| it.writes) {
                let steps = self.members[slot].acquired.iter_mut().zip(&self.released);
                steps.for_each(|(acquired, &released)| *acquired = released.max(*acquired));
            }
        }
        if site.polls {
            self.members[slot].acquired.fill(step.index);
        }
        if effects.barrier_signalled || site.counting.waits_at_barrier || step.wave.state() == WaveState::Ended {
            self.synchronize(site, step, effects, in_flight);
        }
    }

    /// At a barrier instruction, or at a wave's end, which counts as its arrival.
    fn synchronize(&mut self, site: &Site, step: &Step<'_>, effects: &Effects, in_flight: &InFlight) {
        let (slot, has_ended) = ((step.wave.id - self.first_wave) as usize, step.wave.state() == WaveState::Ended);
        let barrier = if has_ended { Barrier::Workgroup } else { barrier_of(&site.inst, step) };
        let member = &mut self.members[slot];
        member.awaits = site.counting.waits_at_barrier.then_some(barrier);
        if has_ended || effects.barrier_signalled {
            let unfinished = in_flight.accesses().iter().filter(|access| access.touches_lds && !has_ended);
            let unfinished = unfinished.map(|access| (access.step, access.wait())).collect();
            let signal = Signal { at: Moment::of(step), inst: site.inst.clone(), unfinished };
            member.clock.0[slot] = Some(Rc::new(signal));
            self.signalled.join(&member.clock);
            if let Barrier::Workgroup = barrier {
                self.gathering.join(&member.clock);
                if effects.barrier_completed {
                    self.completed.join(&self.gathering);
                }
            }
        }
    }

    /// Of what the wave in slot `earlier` did at `step`, to what that in slot `later` does now.
    pub fn relation(&self, earlier: u8, step: u64, later: u8) -> Relation<'_> {
        let (member, earlier) = (&self.members[usize::from(later)], usize::from(earlier));
        match &member.clock.0[earlier] {
            _ if step < member.acquired[earlier] => Relation::Ordered,
            Some(signal) if signal.at.step > step => {
                let unfinished = signal.unfinished.iter().find(|access| access.0 == step);
                unfinished.map_or(Relation::Ordered, |&(_, wait)| Relation::Unfinished(signal, wait))
            }
            _ => Relation::Unordered,
        }
    }
}

fn barrier_of(inst: &InstructionInfo, step: &Step<'_>) -> Barrier {
    let constant = |role| inst.instruction.operand(role).and_then(|operand| operand.constant());
    let m0 = step.wave.registers.scalar[usize::from(scalar::M0)].into();
    let id = constant(Role::Src0).or(constant(Role::Immediate)).unwrap_or(m0) as i16;
    if inst.info().barrier == Some(BarrierAction::SignalAndWait) || id < 0 {
        Barrier::Workgroup
    } else {
        Barrier::Named
    }
}
