//! Who last touched each dword of a workgroup's LDS, and whether that is ordered before the next one to touch it.
//!
//! Each wave has a vector clock: for every other wave, the latest barrier signal of it that this one has waited for.

use std::rc::Rc;

use super::finding::{Cure, Kind, Moment, Report, THERE, listed};
use super::site::Site;
use crate::analysis::facts::Facts;
use crate::analysis::waits::{Counter, InFlight, LDS, Wait};
use crate::isa::{Role, scalar};
use crate::machine::{AccessKind, Effects, MemoryAccess, Space, Step, WaveState};

/// A wave's arrival at a barrier.
struct Signal {
    at: Moment,
    facts: Rc<Facts>,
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

/// An access to some bytes of a dword. With no bytes, there has been none.
#[derive(Clone, Copy, Default)]
struct Touch {
    step: u64,
    /// An index into [`Shadow::instructions`].
    instruction: u32,
    /// The wave's place in the workgroup.
    seat: u8,
    bytes: u8,
    writes: bool,
    is_atomic: bool,
    is_copy: bool,
}

#[derive(Clone, Copy, Default)]
struct Dword {
    write: Touch,
    /// What it wrote.
    value: u32,
    /// The latest read, and the latest by another wave or of another kind than that.
    reads: [Touch; 2],
}

#[derive(Clone, Copy)]
enum Barrier {
    Workgroup,
    Named,
}

struct Member {
    clock: Clock,
    awaits: Option<Barrier>,
    /// The step at which it last polled LDS. All that happened before is taken to be ordered.
    polled: u64,
}

pub struct Shadow {
    first_wave: u64,
    dwords: Vec<Dword>,
    instructions: Vec<Rc<Facts>>,
    numbers: rustc_hash::FxHashMap<u64, u32>,
    members: Vec<Member>,
    /// The signals to the workgroup's barrier: all so far, and those up to when it last completed.
    gathering: Clock,
    completed: Clock,
    /// The signals to any barrier. Named barriers are not told apart.
    signalled: Clock,
}

impl Shadow {
    pub fn new(first_wave: u64, waves: usize) -> Self {
        let clock = Clock(vec![None; waves]);
        Self {
            first_wave,
            dwords: Vec::new(),
            instructions: Vec::new(),
            numbers: Default::default(),
            members: (0..waves).map(|_| Member { clock: clock.clone(), awaits: None, polled: 0 }).collect(),
            gathering: clock.clone(),
            completed: clock.clone(),
            signalled: clock,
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

    /// Takes account of a barrier instruction, or of a wave's end, which counts as its arrival.
    pub fn synchronize(&mut self, site: &Site, step: &Step<'_>, effects: &Effects, in_flight: &InFlight) {
        let (seat, has_ended) = ((step.wave.id - self.first_wave) as usize, step.wave.state() == WaveState::Ended);
        if !(has_ended || effects.barrier_signalled || site.waits_at_barrier) {
            return;
        }
        let barrier = if has_ended { Barrier::Workgroup } else { barrier_of(&site.facts, step) };
        let member = &mut self.members[seat];
        member.awaits = site.waits_at_barrier.then_some(barrier);
        if has_ended || effects.barrier_signalled {
            let unfinished = in_flight.accesses().iter().filter(|access| access.touches_lds && !has_ended);
            let unfinished = unfinished.map(|access| (access.step, access.wait())).collect();
            let signal = Signal { at: super::moment(step), facts: site.facts.clone(), unfinished };
            member.clock.0[seat] = Some(Rc::new(signal));
            self.signalled.join(&member.clock);
            if let Barrier::Workgroup = barrier {
                self.gathering.join(&member.clock);
                if effects.barrier_completed {
                    self.completed.join(&self.gathering);
                }
            }
        }
    }

    /// Checks and records one instruction's accesses.
    pub fn access(&mut self, site: &Site, at: Moment, all: &[MemoryAccess], own: &mut InFlight, report: &mut Report) {
        let seat = (at.wave - self.first_wave) as u8;
        if site.polls {
            self.members[usize::from(seat)].polled = at.step;
            return;
        }
        let instruction = *self.numbers.entry(at.pc).or_insert_with(|| {
            self.instructions.push(site.facts.clone());
            self.instructions.len() as u32 - 1
        });
        for access in all.iter().filter(|access| access.space == Space::Lds) {
            let (writes, is_atomic) = (access.kind != AccessKind::Read, access.kind == AccessKind::Atomic);
            let is_copy = site.facts.copies_lds;
            let (offset, value) = (access.address as usize % 4, u128::from(access.value));
            let bytes = ((1_u32 << access.size) - 1) << offset;
            for part in 0..(offset + usize::from(access.size)).div_ceil(4) {
                let bytes = (bytes >> (4 * part)) as u8 & 15;
                let touch = Touch { step: at.step, instruction, seat, bytes, writes, is_atomic, is_copy };
                let (index, value) =
                    (access.address as usize / 4 + part, (value << (8 * offset) >> (32 * part)) as u32);
                for earlier in self.record(index, touch, value).into_iter().flatten() {
                    let address = 4 * index + (earlier.bytes & bytes).trailing_zeros() as usize;
                    self.judge(Meeting { earlier, later: touch, at, address }, own, report);
                }
            }
        }
    }

    /// Gives the earlier accesses whose order against this one matters.
    fn record(&mut self, index: usize, touch: Touch, value: u32) -> [Option<Touch>; 3] {
        if self.dwords.len() <= index {
            self.dwords.resize(index + 1, Dword::default());
        }
        let dword = &mut self.dwords[index];
        let bits = (0..4).filter(|byte| touch.bytes >> byte & 1 == 1).fold(0, |bits, byte| bits | 0xff << (8 * byte));
        let changes_nothing = dword.write.bytes & touch.bytes == touch.bytes && (dword.value ^ value) & bits == 0;
        let is_harmless = touch.writes && (changes_nothing || touch.is_atomic && dword.write.is_atomic);
        let changes = touch.writes && !changes_nothing;
        let earlier = [(dword.write, !is_harmless), (dword.reads[0], changes), (dword.reads[1], changes)];
        if touch.writes {
            // The lanes of one instruction may each write a part.
            let merged = if dword.write.step == touch.step { dword.write.bytes } else { 0 };
            (dword.write, dword.value) =
                (Touch { bytes: touch.bytes | merged, ..touch }, dword.value & !bits | value & bits);
        } else if (dword.reads[0].seat, dword.reads[0].is_copy) == (touch.seat, touch.is_copy) {
            let merged = if dword.reads[0].step == touch.step { dword.reads[0].bytes } else { 0 };
            dword.reads[0] = Touch { bytes: touch.bytes | merged, ..touch };
        } else {
            dword.reads = [touch, dword.reads[0]];
        }
        earlier.map(|(earlier, matters)| (matters && earlier.bytes & touch.bytes != 0).then_some(earlier))
    }

    fn judge(&self, meeting: Meeting, own: &mut InFlight, report: &mut Report) {
        let Meeting { earlier, later, at, address } = meeting;
        let [first, second] = [earlier, later].map(|touch| &*self.instructions[touch.instruction as usize]);
        let [did, does] = [earlier, later].map(|touch| if touch.writes { "writes" } else { "reads" });
        if earlier.seat == later.seat {
            // A wave's DS instructions keep their order, and so do its copies, but a copy may be overtaken.
            let copy = own.accesses().iter().filter(|_| earlier.is_copy && !later.is_copy);
            let Some(wait) = copy.filter(|it| it.step == earlier.step && it.queue != LDS).map(|it| it.wait()).next()
            else {
                return;
            };
            let problem = || {
                let (second, first) = (second.quoted(), first.quoted());
                format!("{second} {does} LDS at {address:#x} before {first} at {THERE}, which {did} it, is waited for.")
            };
            report.add(Kind::MissingWait, at, Some(first.pc), Cure::Wait(wait), &problem);
            return own.wait(wait);
        }
        let member = &self.members[usize::from(later.seat)];
        let signal = member.clock.0[usize::from(earlier.seat)].as_ref().filter(|signal| signal.at.step > earlier.step);
        let (wave, other_wave) = (at.wave, self.first_wave + u64::from(earlier.seat));
        match signal {
            _ if earlier.step < member.polled => {}
            Some(signal) => {
                let Some(&(_, wait)) = signal.unfinished.iter().find(|it| it.0 == earlier.step) else { return };
                let problem = || {
                    let (barrier, first, second) = (signal.facts.quoted(), first.quoted(), second.quoted());
                    format!(
                        "{barrier} lets wave {wave} go on before {first} at {THERE} is waited for. That {did} LDS at \
                         {address:#x} in wave {other_wave}, and wave {wave} then {does} it with {second}."
                    )
                };
                report.add(Kind::MissingWait, signal.at, Some(first.pc), Cure::Wait(wait), &problem);
            }
            None => {
                let problem = || {
                    let (second, first) = (second.quoted(), first.quoted());
                    format!(
                        "{second} in wave {wave} {does} LDS at {address:#x}, which {first} at {THERE} {did} in wave \
                         {other_wave}, with no barrier between them."
                    )
                };
                report.add(Kind::LdsRace, at, Some(first.pc), barrier_cure(first), &problem);
            }
        }
    }
}

/// Two accesses to one byte, of which at least one changes it.
#[derive(Clone, Copy)]
struct Meeting {
    earlier: Touch,
    later: Touch,
    at: Moment,
    address: usize,
}

fn barrier_of(facts: &Facts, step: &Step<'_>) -> Barrier {
    let constant = |role| facts.instruction.operand(role).and_then(|operand| operand.constant());
    let m0 = step.wave.registers.scalar[usize::from(scalar::M0)].into();
    let id = constant(Role::Src0).or(constant(Role::Immediate)).unwrap_or(m0) as i16;
    if facts.name() == "s_barrier" || id < 0 { Barrier::Workgroup } else { Barrier::Named }
}

fn barrier_cure(first: &Facts) -> Cure {
    let (family, queue) = (first.family(), crate::analysis::waits::Counting::of(first).queue);
    let counter = queue.filter(|_| first.copies_lds).map_or(Counter::Ds, |queue| queue.counter);
    let barrier: &[&str] =
        if family.generation() >= 12 { &["s_barrier_signal -1", "s_barrier_wait -1"] } else { &["s_barrier"] };
    let mut lines = Wait::on(counter, 0).lines(family);
    lines.extend(barrier.iter().map(|&line| line.into()));
    Cure::Advice(format!("Put {} between the two, or give each wave its own addresses.", listed(&lines)))
}
