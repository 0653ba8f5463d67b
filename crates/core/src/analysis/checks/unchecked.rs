//! The rules that no check follows. A run that meets one says so, lest its lack of findings be taken for more than it is.

use crate::analysis::facts::{Facts, Unit};
use crate::analysis::hazards::kinds::{smem, transcendental, valu, vmem, vmem_or_ds, wmma, writes_mode};
use crate::analysis::ones;
use crate::analysis::waits::{DEPENDENCY_MODE, InFlight, REPLAY_MODE};
use crate::isa::Family::*;
use crate::isa::{Field, Role, Special, Value};
use crate::machine::{Allocation, Grid, Step};

/// A rule that concerns a run and was not checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unchecked {
    /// As in the run report.
    pub rule: &'static str,
    /// What was not checked, with code in backquotes.
    pub message: &'static str,
    /// The first instruction that it concerns, and the step at which `wave` is about to run that.
    pub pc: u64,
    pub step: u64,
    pub wave: u64,
}

/// An instruction that is about to run.
pub struct Situation<'a> {
    pub facts: &'a Facts,
    pub step: &'a Step<'a>,
    pub in_flight: &'a InFlight,
    pub allocation: Option<Allocation>,
    pub grid: &'a Grid,
}

struct Gap {
    rule: &'static str,
    /// If the rule is about a pair: what must have run before.
    after: Option<fn(&Facts) -> bool>,
    at: fn(&Facts) -> bool,
    when: fn(&Situation<'_>) -> bool,
    message: &'static str,
}

fn always(_: &Situation<'_>) -> bool {
    true
}

fn is_atomic(facts: &Facts) -> bool {
    vmem(facts) && facts.name().contains("_atomic_")
}

/// What a compiler makes of a fence, and an atomic whose answer may say that another wave is done.
fn synchronises(facts: &Facts) -> bool {
    let stems = ["buffer_wb", "buffer_inv", "buffer_gl", "global_inv", "global_wb"];
    facts.is_named(&stems) || is_atomic(facts) && facts.uses.iter().any(|it| it.writes)
}

fn loads(facts: &Facts) -> bool {
    facts.family() >= Gfx12 && vmem_or_ds(facts) && facts.uses.iter().any(|it| it.writes)
}

fn reads_vccz_or_execz(facts: &Facts) -> bool {
    facts.instruction.operands().any(|it| matches!(it.value, Value::Special(Special::Vccz | Special::Execz)))
}

/// The amount is in the wave's last VGPR.
fn shifts_by_last_vgpr(it: &Situation<'_>) -> bool {
    let last = it.allocation.map_or(it.facts.family().vgprs(), |allocation| allocation.vgprs) - 1;
    it.facts.get(Role::Src0).is_some_and(|it| it.is_vector() && it.registers.first == last && last % 8 == 7)
}

fn dependency_mode(it: &Situation<'_>) -> u32 {
    it.step.wave.sched_mode() & DEPENDENCY_MODE
}

#[rustfmt::skip]
const GAPS: &[Gap] = &[
    Gap { rule: "memory_order", after: None, at: synchronises, when: |it| it.grid.wave_count() > 1,
        message: "Waves synchronise through global memory here. Races there, and the waits and cache control that \
                  order it, are not checked." },
    Gap { rule: "hazards_across_calls", after: None, at: Facts::jumps_far, when: always,
        message: "Wait states are not checked across a call, a return or a jump through registers." },
    Gap { rule: "named_barriers", after: None, at: |it| it.name() == "s_barrier_join", when: always,
        message: "Named barriers are not told apart, so a race in LDS that the wrong one hides is not found." },
    Gap { rule: "dynamic_vgprs", after: None, at: |it| it.name() == "s_alloc_vgpr", when: always,
        message: "VGPRs are not checked against what `s_alloc_vgpr` asks for." },
    Gap { rule: "stale_vccz", after: None, at: |it| it.family() == Gfx7 && it.is_named(&["s_cbranch_vcc"]),
        when: |it| it.in_flight.accesses().iter().any(|access| smem(&access.facts)),
        message: "On gfx7, VCCZ can be stale while a scalar load is in flight, as one is here. That is not checked." },
    Gap { rule: "vskip_and_vccz", after: None, when: always,
        at: |it| it.family() < Gfx101 && (it.name() == "s_setvskip" || valu(it) && reads_vccz_or_execz(it)),
        message: "The manuals' wait states after `s_setvskip`, and before VALU reads VCCZ or EXECZ, are not checked." },
    Gap { rule: "shift64_high_register", after: None, when: shifts_by_last_vgpr,
        at: |it| it.family() == Gfx90a && it.is_named(&["v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64"]),
        message: "gfx90a can misread the amount of a 64-bit shift from a wave's last VGPR. That is not checked." },
    Gap { rule: "branch_offset_3f", after: None, when: always,
        at: |it| it.family() == Gfx101 && it.instruction.branch_distance() == Some(4 + 4 * 0x3f),
        message: "gfx10.1 has an erratum for a branch whose offset is 0x3f, as here. That is not checked." },
    Gap { rule: "expert_load_over_source", after: None, at: loads, when: |it| dependency_mode(it) != 0,
        message: "In expert scheduling mode, a load can overwrite a VGPR that VALU has yet to read. That is checked \
                  only for the sources of a WMMA." },
    Gap { rule: "scheduling_mode", after: None, at: |it| it.family() >= Gfx12 && it.unit != Unit::ScalarAlu,
        when: |it| dependency_mode(it) & 1 != 0,
        message: "SCHED_MODE is neither 0 nor 2 here. Only the waits that mode 2 needs are checked." },
    Gap { rule: "xcnt_before_atomic", after: None, at: |it| it.family() == Gfx1250 && is_atomic(it),
        when: |it| it.step.wave.registers.mode.bits & REPLAY_MODE != 0,
        message: "The `s_wait_xcnt` that keeps a page fault from replaying an atomic is not checked." },
    Gap { rule: "valu_before_mode_write", after: Some(valu), at: |it| it.family() == Gfx1250 && writes_mode(it),
        when: always,
        message: "The VALU instructions that gfx1250 may need before a write of MODE are not checked." },
    Gap { rule: "async_barrier_arrive", after: None, at: |it| it.is_named(&["ds_atomic_async_barrier"]), when: always,
        message: "The waits for `vm_vsrc` around this instruction are not checked." },
    Gap { rule: "transcendental_after_wmma", after: Some(wmma), at: |it| it.family() == Gfx1250 && transcendental(it),
        when: always,
        message: "The distance between a WMMA and a transcendental instruction that uses its registers is not checked." },
    Gap { rule: "matrix_reuse", after: None, when: always,
        at: |it| [Field::MatrixAReuse, Field::MatrixBReuse].iter().any(|&hint| it.instruction.modifier(hint) != 0),
        message: "That neighbouring WMMAs do share the matrix which a reuse hint names is not checked." },
    Gap { rule: "gfx1251_wmma", after: None, when: always,
        at: |it| wmma(it) && it.instruction.isa().target().processor.version == [12, 5, 1],
        message: "gfx1251's WMMAs take longer than gfx1250's. Only gfx1250's distances after them are checked." },
];

/// With a bit for each of the rules: those that an instruction prepares, and those that it may meet.
#[derive(Clone, Copy, Debug)]
pub struct Gaps {
    prepares: u64,
    meets: u64,
}

impl Gaps {
    pub fn of(facts: &Facts) -> Self {
        let mask = |has: &dyn Fn(&Gap) -> bool| GAPS.iter().rev().fold(0, |mask, gap| mask << 1 | u64::from(has(gap)));
        Self { prepares: mask(&|gap| gap.after.is_some_and(|after| after(facts))), meets: mask(&|gap| (gap.at)(facts)) }
    }
}

#[derive(Debug, Default)]
pub struct GapLog {
    /// With a bit for each rule.
    prepared: u64,
    known: u64,
    noted: Vec<Unchecked>,
}

impl GapLog {
    pub fn noted(&self) -> &[Unchecked] {
        &self.noted
    }

    /// A trap handler is not the user's kernel, and is left out.
    #[inline]
    pub fn note(&mut self, gaps: Gaps, situation: &Situation<'_>) {
        let step = situation.step;
        for index in ones(if step.wave.registers.privileged { 0 } else { gaps.meets & !self.known }) {
            let Gap { rule, after, when, message, .. } = GAPS[index];
            if (after.is_none() || self.prepared >> index & 1 == 1) && when(situation) {
                self.known |= 1 << index;
                self.noted.push(Unchecked { rule, message, pc: step.pc, step: step.index, wave: step.wave.id });
            }
        }
        self.prepared |= gaps.prepares;
    }
}
