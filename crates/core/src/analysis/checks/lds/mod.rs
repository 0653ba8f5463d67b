//! Finds the accesses to a workgroup's LDS that nothing orders after the earlier ones to the same bytes.

mod dword;
mod order;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::dword::{Dword, Manner, Touch};
use self::order::{Order, Relation};
use super::check::{Check, Issued, Shared, Slots};
use super::finding::{FindingKind, Fix, Moment, Report, THERE, listed};
use crate::analysis::instruction_info::InstructionInfo;
use crate::analysis::waits::{Counter, Counting, InFlight, LDS, Wait};
use crate::machine::{AccessKind, Effects, MemoryAccess, Space};

#[derive(Default)]
pub struct LdsRaces {
    groups: Slots<Shadow>,
}

impl LdsRaces {
    #[inline]
    fn shadow(&mut self, &Issued { step, wave, .. }: &Issued<'_>) -> &mut Shadow {
        self.groups.at(wave.group, || Shadow::new(step.wave.id - wave.index as u64, wave.waves))
    }
}

impl Check for LdsRaces {
    fn before(&mut self, issued: &Issued<'_>, _: &mut Shared<'_>) {
        self.shadow(issued).order.resume(issued.step.wave.id);
    }

    fn after(&mut self, issued: &Issued<'_>, effects: &Effects, shared: &mut Shared<'_>) {
        let (shadow, site) = (self.shadow(issued), issued.site);
        if issued.reaches_lds(effects) && !site.polls {
            shadow.access(&site.inst, issued.moment(), effects.memory.accesses(), shared.in_flight, shared.report);
        }
        shadow.order.follow(site, issued.step, effects, shared.in_flight);
    }

    fn workgroup_ended(&mut self, slot: usize) {
        self.groups.free(slot);
    }
}

/// What has been done to one workgroup's LDS.
struct Shadow {
    order: Order,
    dwords: Vec<Dword>,
    /// Those that have touched LDS, and their numbers by address.
    instructions: Vec<Rc<InstructionInfo>>,
    numbers: FxHashMap<u64, u32>,
}

/// Two accesses to one byte, of which at least one changes it.
#[derive(Clone, Copy)]
struct Meeting {
    earlier: Touch,
    later: Touch,
    address: usize,
}

impl Shadow {
    fn new(first_wave: u64, waves: usize) -> Self {
        let order = Order::new(first_wave, waves);
        Self { order, dwords: Vec::new(), instructions: Vec::new(), numbers: FxHashMap::default() }
    }

    /// Checks and records one instruction's accesses.
    fn access(
        &mut self,
        inst: &Rc<InstructionInfo>,
        at: Moment,
        all: &[MemoryAccess],
        own: &mut InFlight,
        report: &mut Report,
    ) {
        let instruction = *self.numbers.entry(at.pc).or_insert_with(|| {
            self.instructions.push(inst.clone());
            self.instructions.len() as u32 - 1
        });
        let slot = (at.wave - self.order.first_wave) as u8;
        // Neighbouring lanes mostly meet the same earlier instructions, and one meeting with each says all.
        let mut meetings: Vec<Meeting> = Vec::new();
        for access in all.iter().filter(|access| access.space == Space::Lds) {
            let manner = match access.kind {
                AccessKind::Read => Manner::Read,
                AccessKind::Write => Manner::Write,
                AccessKind::Atomic => Manner::Atomic,
            };
            let (first, offset) = (access.address as usize / 4, access.address as usize % 4);
            let end = first + (offset + usize::from(access.size)).div_ceil(4);
            if self.dwords.len() < end {
                self.dwords.resize(end, Dword::default());
            }
            let (mut bytes, mut value) =
                (((1_u32 << access.size) - 1) << offset, u128::from(access.value) << (8 * offset));
            for index in first..end {
                let is_copy = inst.copies_lds;
                let later = Touch { step: at.step, instruction, slot, bytes: bytes as u8 & 15, manner, is_copy };
                self.dwords[index].record(later, value as u32, |earlier| {
                    if meetings.iter().rev().take(4).all(|it| it.earlier.step != earlier.step) {
                        let address = 4 * index + (earlier.bytes & later.bytes).trailing_zeros() as usize;
                        meetings.push(Meeting { earlier, later, address });
                    }
                });
                (bytes, value) = (bytes >> 4, value >> 32);
            }
        }
        for meeting in meetings {
            match meeting.earlier.slot == slot {
                true => self.judge_copy(meeting, at.clone(), own, report),
                false => self.judge(meeting, at.clone(), report),
            }
        }
    }

    /// An access's instruction, and what it does in a word.
    fn describe(&self, touch: Touch) -> (&InstructionInfo, &'static str) {
        (&self.instructions[touch.instruction as usize], if touch.manner == Manner::Read { "reads" } else { "writes" })
    }

    /// A wave's DS instructions keep their order, and so do its copies, but a copy may be overtaken.
    fn judge_copy(
        &self,
        Meeting { earlier, later, address }: Meeting,
        at: Moment,
        own: &mut InFlight,
        report: &mut Report,
    ) {
        let copy = own.accesses().iter().find(|it| it.step == earlier.step && it.queue != LDS);
        let Some(wait) = copy.map(|copy| copy.wait()) else { return };
        let [(first, did), (second, does)] = [earlier, later].map(|touch| self.describe(touch));
        let problem = || {
            let (second, first) = (second.quoted(), first.quoted());
            format!("{second} {does} LDS at {address:#x} before {first} at {THERE}, which {did} it, is waited for.")
        };
        report.add(FindingKind::MissingWait, at, Some(first.pc), Fix::Wait(wait), &problem);
        own.wait(wait);
    }

    fn judge(&self, Meeting { earlier, later, address }: Meeting, at: Moment, report: &mut Report) {
        let [(first, did), (second, does)] = [earlier, later].map(|touch| self.describe(touch));
        let (wave, other_wave) = (at.wave, self.order.first_wave + u64::from(earlier.slot));
        match self.order.relation(earlier.slot, earlier.step, later.slot) {
            Relation::Ordered => {}
            Relation::Unfinished(signal, wait) => {
                let problem = || {
                    let (barrier, first, second) = (signal.inst.quoted(), first.quoted(), second.quoted());
                    format!(
                        "{barrier} lets wave {wave} go on before {first} at {THERE} is waited for. That {did} LDS at \
                         {address:#x} in wave {other_wave}, and wave {wave} then {does} it with {second}."
                    )
                };
                report.add(FindingKind::MissingWait, signal.at.clone(), Some(first.pc), Fix::Wait(wait), &problem);
            }
            Relation::Unordered => {
                let problem = || {
                    let (second, first) = (second.quoted(), first.quoted());
                    format!(
                        "{second} in wave {wave} {does} LDS at {address:#x}, which {first} at {THERE} {did} in wave \
                         {other_wave}, with no barrier between them."
                    )
                };
                report.add(FindingKind::LdsRace, at, Some(first.pc), barrier_fix(first), &problem);
            }
        }
    }
}

fn barrier_fix(first: &InstructionInfo) -> Fix {
    let (family, queue) = (first.family(), Counting::of(first).queue);
    let counter = queue.filter(|_| first.copies_lds).map_or(Counter::Ds, |queue| queue.counter);
    let barrier: &[&str] =
        if family.features().split_barriers { &["s_barrier_signal -1", "s_barrier_wait -1"] } else { &["s_barrier"] };
    let mut lines = Wait::on(counter, 0).lines(family);
    lines.extend(barrier.iter().map(|&line| line.into()));
    Fix::Advice(format!("Put {} between the two, or give each wave its own addresses.", listed(&lines)))
}
