//! The rules that no check follows. A run that meets one says so, lest its lack of findings be taken for more than it is.

use super::check::{Check, Issued, Passage, Shared, Slots};
use super::finding::Unchecked;
use super::site::Site;
use crate::analysis::hazards::kinds::{smem, transcendental, valu, vmem, vmem_or_ds, wmma, writes_mode};
use crate::analysis::instruction_info::{InstructionInfo, Unit};
use crate::analysis::ones;
use crate::analysis::waits::{DEPENDENCY_MODE, InFlight, REPLAY_MODE};
use crate::isa::info::{BarrierAction, Class, Flags, Flow};
use crate::isa::layout::tensor::groups_of;
use crate::isa::{Errata, Field, Hazards, Role, Special, Value, scalar};
use crate::machine::Step;

/// An instruction that is about to run.
struct Situation<'a> {
    inst: &'a InstructionInfo,
    step: &'a Step<'a>,
    in_flight: &'a InFlight,
}

struct Gap {
    rule: &'static str,
    /// If the rule is about a pair: what must have run before.
    after: Option<fn(&InstructionInfo) -> bool>,
    at: fn(&InstructionInfo) -> bool,
    when: fn(&Situation<'_>) -> bool,
    message: &'static str,
}

fn always(_: &Situation<'_>) -> bool {
    true
}

fn has(inst: &InstructionInfo, erratum: Errata) -> bool {
    inst.features().errata.contains(erratum)
}

fn branches_on_vcc(inst: &InstructionInfo) -> bool {
    inst.info().flow == Flow::Branch && inst.uses.iter().any(|it| it.has_scalar(scalar::VCC))
}

fn is_atomic(inst: &InstructionInfo) -> bool {
    vmem(inst) && inst.class() == Class::Atomic
}

/// What a compiler makes of a fence, and an atomic whose answer may say that another wave is done.
fn synchronises(inst: &InstructionInfo) -> bool {
    inst.is(Flags::FENCE) || is_atomic(inst) && inst.uses.iter().any(|it| it.writes)
}

fn loads(inst: &InstructionInfo) -> bool {
    inst.features().expert_scheduling && vmem_or_ds(inst) && inst.uses.iter().any(|it| it.writes)
}

fn reads_vccz_or_execz(inst: &InstructionInfo) -> bool {
    inst.instruction.operands().any(|it| matches!(it.value, Value::Special(Special::Vccz | Special::Execz)))
}

/// The amount is in the wave's last VGPR.
fn shifts_by_last_vgpr(it: &Situation<'_>) -> bool {
    let last = it.step.dispatch.allocation().map_or(it.inst.family().vgprs(), |allocation| allocation.vgprs) - 1;
    it.inst.get(Role::Src0).is_some_and(|it| it.is_vector() && it.registers.first == last && last % 8 == 7)
}

/// The SGPR with the ranks that a load is multicast to, in its low half.
fn multicast_mask(inst: &InstructionInfo) -> Option<u16> {
    match inst.class() {
        _ if inst.is(Flags::MULTICAST) => Some(scalar::M0),
        Class::LoadToLds => groups_of(&inst.instruction).get(1).map(|group| group.first),
        _ => None,
    }
}

fn multicasts(it: &Situation<'_>) -> bool {
    multicast_mask(it.inst).is_some_and(|mask| it.step.wave.registers.read_scalar(mask) as u16 != 0)
}

/// Other than to mask off its upper half.
fn reads_ttmp7(inst: &InstructionInfo) -> bool {
    let masks = || inst.instruction.operands().any(|operand| operand.constant() == Some(0xffff));
    inst.uses.iter().any(|it| it.reads && it.has_scalar(scalar::TTMP0 + 7)) && !masks()
}

fn dependency_mode(it: &Situation<'_>) -> u32 {
    it.step.wave.sched_mode() & DEPENDENCY_MODE
}

#[rustfmt::skip]
const GAPS: &[Gap] = &[
    Gap { rule: "memory_order", after: None, at: synchronises, when: |it| it.step.dispatch.grid().wave_count() > 1,
        message: "Waves synchronise through global memory here. The waits, cache bits and cache control that make \
                  one wave's stores visible to another are not checked." },
    Gap { rule: "hazards_across_calls", after: None, at: InstructionInfo::jumps_far, when: always,
        message: "Wait states are not checked across a call, a return or a jump through registers." },
    Gap { rule: "named_barriers", after: None, at: |it| it.info().barrier == Some(BarrierAction::Join),
        when: always,
        message: "Named barriers are not told apart, so a race in LDS that the wrong one hides is not found." },
    Gap { rule: "dynamic_vgprs", after: None, at: |it| it.class() == Class::AllocVgpr, when: always,
        message: "VGPRs are not checked against what `s_alloc_vgpr` asks for." },
    Gap { rule: "stale_vccz", after: None, at: |it| has(it, Errata::STALE_VCCZ) && branches_on_vcc(it),
        when: |it| it.in_flight.accesses().iter().any(|access| smem(&access.inst)),
        message: "On gfx7, VCCZ can be stale while a scalar load is in flight, as one is here. That is not checked." },
    Gap { rule: "vskip_and_vccz", after: None, when: always,
        at: |it| it.features().vskip && (it.class() == Class::SetVskip || valu(it) && reads_vccz_or_execz(it)),
        message: "The manuals' wait states after `s_setvskip`, and before VALU reads VCCZ or EXECZ, are not checked." },
    Gap { rule: "shift64_high_register", after: None, when: shifts_by_last_vgpr,
        at: |it| has(it, Errata::SHIFT64_HIGH_REGISTER) && it.is(Flags::REVERSED_SHIFT) && it.is(Flags::WIDE),
        message: "gfx90a can misread the amount of a 64-bit shift from a wave's last VGPR. That is not checked." },
    Gap { rule: "branch_offset_3f", after: None, when: always,
        at: |it| has(it, Errata::RDNA1) && it.instruction.branch_distance() == Some(4 + 4 * 0x3f),
        message: "gfx10.1 has an erratum for a branch whose offset is 0x3f, as here. That is not checked." },
    Gap { rule: "expert_load_over_source", after: None, at: loads, when: |it| dependency_mode(it) != 0,
        message: "In expert scheduling mode, a load can overwrite a VGPR that VALU has yet to read. That is checked \
                  only for the sources of a WMMA." },
    Gap { rule: "scheduling_mode", after: None, at: |it| it.features().expert_scheduling && it.unit != Unit::ScalarAlu,
        when: |it| dependency_mode(it) & 1 != 0,
        message: "SCHED_MODE is neither 0 nor 2 here. Only the waits that mode 2 needs are checked." },
    Gap { rule: "xcnt_before_atomic", after: None, at: |it| it.features().translation_counter && is_atomic(it),
        when: |it| it.step.wave.registers.mode.bits & REPLAY_MODE != 0,
        message: "The `s_wait_xcnt` that keeps a page fault from replaying an atomic is not checked." },
    Gap { rule: "valu_before_mode_write", after: Some(valu), at: |it| it.features().vgpr_msb && writes_mode(it),
        when: always,
        message: "The VALU instructions that gfx1250 may need before a write of MODE are not checked." },
    Gap { rule: "async_barrier_arrive", after: None, when: always,
        at: |it| it.class() == Class::LdsBarrier && it.is(Flags::ASYNC),
        message: "The waits for `vm_vsrc` around this instruction are not checked." },
    Gap { rule: "multicast", after: None, at: |it| multicast_mask(it).is_some(), when: multicasts,
        message: "That the mask names this workgroup, and only others of its cluster that make the same load, is not \
                  checked." },
    Gap { rule: "id_in_z", after: None, at: reads_ttmp7, when: |it| it.step.dispatch.withholds_id_in_z(),
        message: "This takes all of `ttmp7` for the id in y, on a grid with depth. A GPU may have the id in z in its \
                  upper half, though the descriptor does not enable z. Wavestep has 0 there." },
    Gap { rule: "transcendental_after_wmma", after: Some(wmma), when: always,
        at: |it| it.features().hazards.contains(Hazards::TRANS_COEXECUTION) && transcendental(it),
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
struct Gaps {
    prepares: u64,
    meets: u64,
}

impl Gaps {
    fn of(inst: &InstructionInfo) -> Self {
        let mask = |has: &dyn Fn(&Gap) -> bool| GAPS.iter().rev().fold(0, |mask, gap| mask << 1 | u64::from(has(gap)));
        Self { prepares: mask(&|gap| gap.after.is_some_and(|after| after(inst))), meets: mask(&|gap| (gap.at)(inst)) }
    }
}

#[derive(Default)]
pub struct UncheckedRules {
    sites: Slots<Gaps>,
    /// With a bit for each rule.
    prepared: u64,
    known: u64,
}

impl UncheckedRules {
    /// The rules that an instruction is the first to meet. A trap handler is not the user's kernel, and is left out.
    #[inline]
    fn met(&self, gaps: Gaps, situation: &Situation<'_>) -> u64 {
        let open = if situation.step.wave.registers.privileged { 0 } else { gaps.meets & !self.known };
        let is_met = |&index: &usize| {
            (GAPS[index].after.is_none() || self.prepared >> index & 1 == 1) && (GAPS[index].when)(situation)
        };
        ones(open).filter(is_met).fold(0, |met, index| met | 1 << index)
    }
}

impl Check for UncheckedRules {
    fn concerns(&mut self, site: &Site) -> bool {
        self.sites.get(site.number).is_some_and(|gaps| gaps.meets & !self.known != 0)
    }

    /// No rule for such instructions comes to hold within a passage: the modes stay, and accesses can only end.
    fn admits(&mut self, passage: &Passage<'_>, in_flight: &InFlight) -> usize {
        let meets_none = |site: &Site| {
            let gaps = self.sites.get(site.number).copied();
            gaps.is_some_and(|it| self.met(it, &Situation { inst: &site.inst, step: passage.first, in_flight }) == 0)
        };
        passage.sites.iter().map(|site| &**site).map(meets_none).take_while(|&passes| passes).count()
    }

    fn before(&mut self, issued: &Issued<'_>, shared: &mut Shared<'_>) {
        let &Issued { site, step, .. } = issued;
        let gaps = *self.sites.of_site(site, || Gaps::of(&site.inst));
        let met = self.met(gaps, &Situation { inst: &site.inst, step, in_flight: shared.in_flight });
        for Gap { rule, message, .. } in ones(met).map(|index| &GAPS[index]) {
            shared.report.add_unchecked(Unchecked { rule, message, pc: step.pc, step: step.index, wave: step.wave.id });
        }
        (self.known, self.prepared) = (self.known | met, self.prepared | gaps.prepares);
    }
}
