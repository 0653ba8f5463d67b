//! gfx12's expert scheduling mode, in which the hardware no longer keeps vector ALU and memory instructions apart.
//!
//! The rules are those of LLVM's `SIInsertWaitcnts`. `va_vdst` counts the vector ALU instructions that have not written
//! their results, and `vm_vsrc` the accesses that have not read their VGPRs.

use std::rc::Rc;

use super::counters::capacity;
use super::{Clash, Counter, Fault, Issue, MOST_IN_FLIGHT, Wait};
use crate::analysis::hazards::kinds::{has_f32_inputs, transcendental, wmma};
use crate::analysis::instruction_info::{InstructionInfo, Unit, Use, VECTORS};
use crate::isa::info::{Class, Flags};
use crate::isa::{Format, MatrixCore};

/// The bits of SCHED_MODE that turn it on. Compilers write 2.
pub const DEPENDENCY_MODE: u32 = 3;

bitflags::bitflags! {
    /// The instructions of one pipe leave their counter in order. One that no source places has several.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Pipes: u8 {
        const CORE = 1;
        const DOUBLE = 1 << 1;
        const TRANSCENDENTAL = 1 << 2;
        const MATRIX = 1 << 3;
        const VALU = (1 << 4) - 1;
        const LDS = 1 << 4;
        const FLAT = 1 << 5;
        const BUFFER = 1 << 6;
    }
}

impl Pipes {
    pub fn of(inst: &InstructionInfo) -> Self {
        let halves = || inst.instruction.operations();
        let is_dot = halves().any(|half| half.class() == Class::Dot);
        let is_wide = halves().any(|half| half.is(Flags::WIDE));
        match (inst.unit, inst.instruction.format()) {
            _ if !inst.features().expert_scheduling => Self::empty(),
            (Unit::VectorAlu, _) if wmma(inst) && !has_f32_inputs(inst) => Self::MATRIX,
            (Unit::VectorAlu, _) if wmma(inst) || is_dot => Self::MATRIX | Self::CORE | Self::DOUBLE,
            (Unit::VectorAlu, _) if transcendental(inst) && is_wide => Self::TRANSCENDENTAL | Self::DOUBLE,
            (Unit::VectorAlu, _) if transcendental(inst) => Self::TRANSCENDENTAL,
            (Unit::VectorAlu, _) if inst.class() == Class::Double && halves().count() == 1 => Self::DOUBLE,
            (Unit::VectorAlu, _) if is_wide => Self::DOUBLE | Self::CORE,
            (Unit::VectorAlu, _) => Self::CORE,
            (Unit::Ds, _) => Self::LDS,
            (Unit::VectorMemory, Format::Flat | Format::Global | Format::Scratch) => Self::FLAT,
            (Unit::VectorMemory, _) => Self::BUFFER,
            _ => Self::empty(),
        }
    }

    fn is_valu(self) -> bool {
        self.intersects(Self::VALU)
    }

    fn counter(self) -> Counter {
        if self.is_valu() { Counter::ValuResult } else { Counter::AccessSource }
    }
}

/// On gfx1250, a WMMA with a result of 8 VGPRs or more leaves `va_vdst` after all VALU instructions before it. Triton's
/// LLVM also takes it to leave before all those after it.
fn orders_all_pipes(inst: &InstructionInfo, pipes: Pipes) -> bool {
    pipes == Pipes::MATRIX
        && inst.features().matrix_core == Some(MatrixCore::Wmma3)
        && inst.uses.iter().any(|it| it.writes && it.registers.count >= 8)
}

/// An instruction that may not be done with its VGPRs.
#[derive(Clone, Debug)]
struct Unfinished {
    inst: Rc<InstructionInfo>,
    pipes: Pipes,
    /// The pipes whose later instructions leave the counter after it.
    ahead_of: Pipes,
    lanes: u64,
    /// How many have entered those pipes since.
    younger: u8,
    /// For a WMMA that may still read its sources: how many VALU instructions of any pipe have followed. They all read
    /// theirs in order.
    reading: Option<u8>,
    /// For an access: the counter that drops when it is over altogether, and how many have raised that since.
    end: Option<(Counter, u8)>,
}

impl Unfinished {
    fn is_covered_by(&self, wait: Wait) -> bool {
        // An address is translated only after the access has read its registers.
        let is_translated =
            self.pipes.intersects(Pipes::FLAT | Pipes::BUFFER) && wait.count(Counter::Translation) <= self.younger;
        let is_over = self.end.is_some_and(|(counter, younger)| wait.count(counter) <= younger);
        is_translated || is_over || wait.count(self.pipes.counter()) <= self.younger
    }

    /// What is wrong if an instruction in `pipes` makes this use of VGPRs that this one has in `own`.
    fn fault(&self, own: &Use, pipes: Pipes, it: &Use) -> Option<Fault> {
        let overwrites_source = (own.reads && it.writes).then_some(Fault::OverwritesSource);
        match (self.pipes.is_valu(), pipes.is_valu()) {
            (true, true) => None,
            (true, false) if own.writes => Some(if it.reads { Fault::ReadsResult } else { Fault::OverwritesResult }),
            (true, false) => overwrites_source.filter(|_| self.reading.is_some()),
            // A load reads its own registers after those before it in its pipe, and only then writes.
            (false, _) => overwrites_source.filter(|_| self.pipes != pipes),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Expert {
    pub is_on: bool,
    /// Oldest first.
    unfinished: Vec<Unfinished>,
    /// The waits since the last vector instruction.
    latest_waits: Wait,
}

impl Expert {
    /// Whether an instruction is done after this wait, by itself or because a later access of its pipe is.
    fn is_done(&self, wait: Wait) -> impl Fn(&Unfinished) -> bool + use<> {
        let latest = [Pipes::LDS, Pipes::FLAT, Pipes::BUFFER].map(|pipe| {
            let covered = self.unfinished.iter().filter(|it| it.pipes == pipe && it.is_covered_by(wait));
            (pipe, covered.map(|it| it.younger).min().unwrap_or(u8::MAX))
        });
        move |it| it.is_covered_by(wait) || latest.iter().any(|&(pipe, age)| it.pipes == pipe && it.younger > age)
    }

    pub fn wait(&mut self, wait: Wait) {
        if !self.unfinished.is_empty() {
            let is_done = self.is_done(wait);
            self.unfinished.retain_mut(|it| {
                it.reading.take_if(|&mut since| wait.count(Counter::ValuResult) <= since);
                !is_done(it)
            });
        }
    }

    /// What stands in the way of an instruction, even after `wait`.
    pub fn clash(&self, inst: &InstructionInfo, pipes: Pipes, wait: Wait, lanes: u64) -> Option<Clash> {
        let (is_done, mut clash) = (self.is_done(wait), None::<Clash>);
        // LLVM 22 leaves `vm_vsrc` out where it waits as strictly for any kind of access, even another kind.
        let strictest = [Counter::Load, Counter::Store, Counter::Ds].map(|it| self.latest_waits.count(it));
        let is_excused = |it: &Unfinished| !it.pipes.is_valu() && strictest.iter().any(|&count| count <= it.younger);
        let may_meet = |it: &Unfinished| it.lanes & lanes != 0 && it.inst.signature & inst.signature & VECTORS != 0;
        for earlier in self.unfinished.iter().filter(|it| may_meet(it) && !is_done(it) && !is_excused(it)) {
            let own = earlier.inst.uses.iter().filter(|own| own.is_vector());
            let mut pairs = own.flat_map(|own| inst.uses.iter().filter(|it| it.meets(own)).map(move |it| (own, it)));
            let found = pairs.find_map(|(own, it)| earlier.fault(own, pipes, it).zip(it.common(own.registers)));
            if let Some((fault, registers)) = found {
                let wait =
                    clash.map_or(Wait::NONE, |it| it.wait).and(Wait::on(earlier.pipes.counter(), earlier.younger));
                clash = Some(Clash { access: earlier.inst.clone(), registers, fault, is_of_expert_mode: true, wait });
            }
        }
        clash
    }

    #[inline]
    pub fn issue(&mut self, inst: &Rc<InstructionInfo>, pipes: Pipes, wait: Wait, end: Option<Counter>, issue: Issue) {
        self.is_on = issue.is_in_expert_mode;
        if !self.is_on {
            self.unfinished.clear();
        } else if pipes.is_empty() {
            self.latest_waits = self.latest_waits.and(wait);
        } else {
            self.latest_waits = Wait::NONE;
            self.add(inst, pipes, end, issue.lanes);
        }
    }

    fn add(&mut self, inst: &Rc<InstructionInfo>, pipes: Pipes, end: Option<Counter>, lanes: u64) {
        // A WMMA with scales is two instructions to the counter.
        let count = 1 + u8::from(inst.info().matrix.is_some_and(|matrix| matrix.scale_block.is_some()));
        let is_fence = orders_all_pipes(inst, pipes);
        self.unfinished.retain_mut(|earlier| {
            if is_fence && earlier.pipes.is_valu() {
                earlier.ahead_of = Pipes::VALU;
            }
            earlier.younger += if earlier.ahead_of.intersects(pipes) { count } else { 0 };
            let since = earlier.reading.map(|since| since + if pipes.is_valu() { count } else { 0 });
            earlier.reading = since.filter(|&since| since < capacity(Counter::ValuResult, inst.family()));
            if let Some((_, younger)) = earlier.end.as_mut().filter(|it| Some(it.0) == end) {
                *younger = younger.saturating_add(1);
            }
            earlier.younger < capacity(earlier.pipes.counter(), inst.family())
        });
        if self.unfinished.len() < MOST_IN_FLIGHT {
            let (end, reading) = (end.map(|counter| (counter, 0)), (pipes == Pipes::MATRIX).then_some(0));
            let ahead_of = if is_fence { Pipes::VALU } else { pipes };
            self.unfinished.push(Unfinished { inst: inst.clone(), pipes, ahead_of, lanes, younger: 0, reading, end });
        }
    }

    /// Adds what another path has left unfinished, and says whether that is anything new.
    pub fn add_path(&mut self, other: &Self) -> bool {
        let mut has_grown = other.is_on && !std::mem::replace(&mut self.is_on, true);
        for theirs in &other.unfinished {
            let is_full = self.unfinished.len() >= MOST_IN_FLIGHT;
            match self.unfinished.iter_mut().rfind(|own| own.inst.is_like(&theirs.inst)) {
                Some(own) => {
                    let reading = own.reading.into_iter().chain(theirs.reading).min();
                    let ahead_of = own.ahead_of & theirs.ahead_of;
                    let joined = (own.younger.min(theirs.younger), reading, own.end.min(theirs.end), ahead_of);
                    if joined == (own.younger, own.reading, own.end, own.ahead_of) {
                        continue;
                    }
                    (own.younger, own.reading, own.end, own.ahead_of) = joined;
                }
                None if is_full => continue,
                None => self.unfinished.push(theirs.clone()),
            }
            has_grown = true;
        }
        has_grown
    }
}
