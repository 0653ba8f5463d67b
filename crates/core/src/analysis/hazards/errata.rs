//! The hazards that LLVM works around and the manuals' tables leave out. Each goes by LLVM's name for it, in
//! `GCNHazardRecognizer` or `AMDGPUWaitSGPRHazards`.

use super::kinds::*;
use super::padding::{Mitigations, Padding, WaitStateKind};
use super::pending::{Erratum, HazardEffects, Meeting, Open, VCC, sgprs_of};
use crate::analysis::instruction_info::{InstructionInfo, Unit, Use};
use crate::analysis::waits::{Counter, Wait};
use crate::isa::info::{AtomicOp, Class};
use crate::isa::{Errata, Format, Isa, Registers, Special, Value, WaveSize, scalar};

type UseTest = fn(&InstructionInfo, &Use) -> bool;

fn has(inst: &InstructionInfo, kind: UseTest) -> bool {
    inst.uses.iter().any(|it| kind(inst, it))
}

/// The latest one of whose registers of the first kind the instruction has one of the second.
fn sharing<'a>(open: &'a [Open], inst: &InstructionInfo, [first, second]: [UseTest; 2]) -> Meeting<'a> {
    open.iter().rev().find_map(|open| {
        let mut earlier = open.inst.uses.iter().filter(|it| first(&open.inst, it));
        let met = |earlier: &Use| inst.uses.iter().find(|it| it.meets(earlier) && second(inst, it));
        earlier.find_map(|earlier| Some((open, met(earlier)?.common(earlier.registers))))
    })
}

fn latest<'a>(open: &'a [Open], _: &InstructionInfo) -> Meeting<'a> {
    Some((open.last()?, None))
}

/// Adds to one of the counts, and gives the sum.
fn count(open: &mut Open, which: usize, more: impl Into<u8>) -> u8 {
    open.counts[which] = open.counts[which].saturating_add(more.into());
    open.counts[which]
}

/// An access that has been waited for no longer reads its registers.
fn is_over(open: &Open, effects: &HazardEffects) -> bool {
    open.counter.is_none_or(|counter| effects.wait.count(counter) == 0)
}

fn suffers(isa: Isa, erratum: Errata) -> bool {
    let needs_wave64 = erratum.intersects(Errata::VALU_PARTIAL_FORWARDING | Errata::VALU_MASK_WRITE);
    isa.features().errata.contains(erratum) && (!needs_wave64 || isa.wave() == WaveSize::Wave64)
}

fn rdna1(isa: Isa) -> bool {
    suffers(isa, Errata::RDNA1)
}

fn exposes_sgprs(isa: Isa) -> bool {
    suffers(isa, Errata::VALU_MASK_WRITE) || suffers(isa, Errata::VALU_READ_SGPR)
}

fn writes_named_scalar(inst: &InstructionInfo, it: &Use) -> bool {
    writes_scalar(inst, it) && it.role.is_some()
}

fn writes_sgpr(_: &InstructionInfo, it: &Use) -> bool {
    it.writes && sgprs_of(it) != 0
}

fn writes_vcc(_: &InstructionInfo, it: &Use) -> bool {
    it.writes && sgprs_of(it) & VCC != 0
}

fn lds_or_addressed_memory(inst: &InstructionInfo) -> bool {
    vmem_or_ds(inst) && inst.instruction.format() != Format::Flat && !inst.copies_lds
}

/// Counts whether there has been a branch.
fn outlasts_to_branch(open: &mut Open, inst: &InstructionInfo, _: &HazardEffects) -> bool {
    open.counts[0] |= u8::from(inst.instruction.branch_distance().is_some());
    !vmem_or_ds(inst)
}

fn float_atomic(inst: &InstructionInfo) -> bool {
    let operation = inst.info().memory.and_then(|memory| memory.atomic);
    vmem(inst) && matches!(operation, Some(AtomicOp::FloatMin | AtomicOp::FloatMax | AtomicOp::FloatCompareSwap))
}

const BEFORE_DENORM_MODE: u8 = 3;

/// Counts wait states.
fn outlasts_float_atomic(open: &mut Open, inst: &InstructionInfo, effects: &HazardEffects) -> bool {
    !valu(inst)
        && effects.wait == Wait::NONE
        && count(open, 0, WaitStateKind::AnyInstruction.worth_of(inst)) < BEFORE_DENORM_MODE
}

/// Whether the vector ALU has written all its results before this starts.
fn drains_valu(inst: &InstructionInfo) -> bool {
    vmem_or_ds(inst) || inst.unit == Unit::Graphics
}

/// Counts vector instructions, and the transcendental ones among them.
fn outlasts_transcendental(open: &mut Open, inst: &InstructionInfo, effects: &HazardEffects) -> bool {
    !drains_valu(inst) && count(open, 0, valu(inst)) <= 5 && count(open, 1, effects.is_transcendental) <= 1
}

/// How many vector instructions may lie between the two writes of a partial forwarding, and after the second.
const FORWARDING: [u8; 2] = [2, 4];

/// Counts vector instructions, and scalar writes of EXEC up to a few.
fn outlasts_forwarding(open: &mut Open, inst: &InstructionInfo, _: &HazardEffects) -> bool {
    count(open, 1, open.counts[1] < 3 && salu(inst) && has(inst, writes_exec));
    !drains_valu(inst) && count(open, 0, valu(inst)) <= FORWARDING[0] + 1 + FORWARDING[1]
}

fn meets_forwarding<'a>(open: &'a [Open], inst: &InstructionInfo) -> Meeting<'a> {
    let last_writer = |source: &Use| {
        let writers = open.iter().filter(|open| open.inst.uses.iter().any(|it| it.writes && it.meets(source)));
        Some((writers.min_by_key(|open| open.counts[0])?, Some(source.registers)))
    };
    let writers = inst.uses.iter().filter(|it| reads_vector(inst, it)).filter_map(last_writer);
    let (second, _) = writers.clone().min_by_key(|(open, _)| open.counts[0])?;
    let first = writers.filter(|(open, _)| open.counts[1] > second.counts[1]).min_by_key(|(open, _)| open.counts[0])?;
    let between = first.0.counts[0].saturating_sub(second.counts[0] + 1);
    (between <= FORWARDING[0] && second.counts[0] <= FORWARDING[1]).then_some(first)
}

/// A scalar or buffer access waits for all writes of SGPRs. A later write takes the place of this one.
fn outlasts_sgpr_write(open: &mut Open, inst: &InstructionInfo, effects: &HazardEffects) -> bool {
    let waits = matches!(inst.instruction.format(), Format::Smem | Format::Mubuf | Format::Mtbuf | Format::Image);
    let written = if effects.writes & VCC != 0 { effects.writes | VCC } else { effects.writes };
    !waits && (written == 0 || open.inst.uses.iter().all(|it| !it.writes || sgprs_of(it) & written == 0))
}

/// The scalar unit waits for the vector unit's writes of VCC before it reads that, and likewise for all the other
/// SGPRs.
fn outlasts_vector_write(open: &mut Open, inst: &InstructionInfo, effects: &HazardEffects, awaited: u128) -> bool {
    !(salu(inst) && effects.reads & awaited != 0) && outlasts_sgpr_write(open, inst, effects)
}

fn meets_sgpr_write<'a>(open: &'a [Open], inst: &InstructionInfo) -> Meeting<'a> {
    sharing(open, inst, [writes_sgpr, reads_scalar])
}

/// STATUS, STATE_PRIV, EXCP_FLAG_PRIV and EXCP_FLAG_USER.
fn reads_status(inst: &InstructionInfo) -> bool {
    getreg(inst) && matches!(hardware_register(inst), 2 | 4 | 17 | 18)
}

/// The SGPRs whose writes are forwarded to reads of the scratch base's two halves.
const SCRATCH_BASE_TWINS: [(Special, u16); 2] = [(Special::FlatScratchBaseLo, 102), (Special::FlatScratchBaseHi, 103)];

fn twins_read_by(inst: &InstructionInfo) -> impl Iterator<Item = Registers> {
    inst.instruction.operands().filter_map(|operand| {
        let &(_, twin) = SCRATCH_BASE_TWINS.iter().find(|it| operand.value == Value::Special(it.0))?;
        Some(Registers::scalar(twin, operand.dwords))
    })
}

fn writes_scratch_base_twin(_: &InstructionInfo, it: &Use) -> bool {
    it.writes && SCRATCH_BASE_TWINS.iter().any(|&(_, twin)| it.has_scalar(twin))
}

/// Counts writes of SGPRs.
fn outlasts_twin_write(open: &mut Open, inst: &InstructionInfo, _: &HazardEffects) -> bool {
    count(open, 0, has(inst, |inst, it| writes_scalar(inst, it) && !it.has_scalar(scalar::SCC))) < 10
}

fn meets_scratch_base<'a>(open: &'a [Open], inst: &InstructionInfo) -> Meeting<'a> {
    let is_read = |it: &Use| it.writes && twins_read_by(inst).any(|twin| twin.overlaps(it.registers));
    Some((open.iter().rfind(|open| open.inst.uses.iter().any(is_read))?, None))
}

/// Whether the target says that its accesses are replayed after a page fault, a clause at a time.
fn replays_clauses(isa: Isa) -> bool {
    isa.target().xnack == Some(true) && suffers(isa, Errata::XNACK_REPLAYS_CLAUSES)
}

fn clause_member(inst: &InstructionInfo) -> bool {
    smem(inst) || vmem(inst) && !rdna1(inst.instruction.isa())
}

/// A clause can be replayed only if none of its members overwrites a source of any, its own included.
fn meets_clause<'a>(open: &'a [Open], inst: &InstructionInfo) -> Meeting<'a> {
    let last = open.last().filter(|last| last.inst.unit == inst.unit)?;
    let earlier = || open.iter().flat_map(|open| &open.inst.uses);
    let all = || earlier().chain(&inst.uses);
    let spoils = all().any(|write| write.writes && all().any(|read| read.reads && read.meets(write)));
    (spoils && earlier().any(|it| it.writes)).then_some((last, None))
}

#[rustfmt::skip]
pub const ERRATA: &[Erratum] = &[
    // VMEMtoScalarWriteHazard
    Erratum { on: rdna1, first: vmem_or_ds, second: |it| salu(it) || smem(it), needs_exposed: false,
        outlasts: |open, it, effects| !valu(it) && !is_over(open, effects),
        meets: |open, it| sharing(open, it, [reads_scalar, writes_named_scalar]),
        fix: |_| Padding::of(Mitigations::VM_VSRC),
        what: "a vector memory or DS instruction and a scalar write of a register that it reads" },
    // SMEMtoVectorWriteHazard
    Erratum { on: rdna1, first: smem, second: |it| valu(it) && has(it, writes_scalar), needs_exposed: false,
        outlasts: |_, _, effects| effects.wait.count(Counter::Ds) != 0,
        meets: |open, it| sharing(open, it, [reads_scalar, writes_scalar]),
        fix: |_| Padding::of(Mitigations::SCALAR_OPERATION),
        what: "a scalar memory instruction and a VALU write of an SGPR that it reads" },
    // VcmpxExecWARHazard
    Erratum { on: rdna1, first: |it| salu(it) && has(it, |_, it| it.reads && it.is_exec()),
        second: |it| valu(it) && has(it, writes_exec), needs_exposed: false,
        outlasts: |_, it, _| !(valu(it) && has(it, writes_scalar)), meets: latest,
        fix: |_| Padding::of(Mitigations::SA_SDST), what: "a scalar read of EXEC and a VALU write of it" },
    // LdsBranchVmemWARHazard
    Erratum { on: rdna1, first: lds_or_addressed_memory, second: lds_or_addressed_memory, needs_exposed: false,
        outlasts: outlasts_to_branch,
        meets: |open, it| Some((open.iter().rfind(|open| open.counts[0] > 0 && open.inst.unit != it.unit)?, None)),
        fix: |_| Padding::of(Mitigations::STORE_WAIT),
        what: "a DS and a vector memory instruction that have a branch between them" },
    // FPAtomicToDenormModeHazard
    Erratum { on: |isa| suffers(isa, Errata::FP_ATOMIC_TO_DENORM_MODE), first: float_atomic,
        second: |it| it.class() == Class::SetDenormMode, needs_exposed: false, outlasts: outlasts_float_atomic,
        meets: latest, fix: |open| Padding::of_wait_states(BEFORE_DENORM_MODE - open.counts[0]),
        what: "a floating-point atomic and s_denorm_mode" },

    // VALUTransUseHazard
    Erratum { on: |isa| suffers(isa, Errata::VALU_TRANS_USE),
        first: transcendental, second: valu, needs_exposed: false,
        outlasts: outlasts_transcendental, meets: |open, it| sharing(open, it, [writes_vector, reads_vector]),
        fix: |_| Padding::of(Mitigations::VA_VDST),
        what: "a transcendental instruction and a VALU instruction that reads its result soon after" },
    // VALUPartialForwardingHazard
    Erratum { on: |isa| suffers(isa, Errata::VALU_PARTIAL_FORWARDING),
        first: |it| valu(it) && has(it, writes_vector), second: valu, needs_exposed: false,
        outlasts: outlasts_forwarding, meets: meets_forwarding, fix: |_| Padding::of(Mitigations::VA_VDST),
        what: "two VALU writes with a write of EXEC between them, and a VALU instruction that reads both soon after" },

    // VALUMaskWriteHazard on gfx11, and VALUReadSGPRHazard on gfx12
    Erratum { on: exposes_sgprs, first: salu, second: |it| salu(it) || valu(it), needs_exposed: true,
        outlasts: outlasts_sgpr_write, meets: meets_sgpr_write, fix: |_| Padding::of(Mitigations::SA_SDST),
        what: "a scalar write of an SGPR that VALU has read before, and its next read" },
    Erratum { on: exposes_sgprs, first: |it| valu(it) && has(it, writes_vcc), second: valu, needs_exposed: true,
        outlasts: |open, it, effects| outlasts_vector_write(open, it, effects, VCC), meets: meets_sgpr_write,
        fix: |_| Padding::of(Mitigations::VA_VCC),
        what: "a VALU write of VCC, which VALU has read before, and its next read by VALU" },
    Erratum { on: exposes_sgprs, first: |it| valu(it) && !has(it, writes_vcc), second: valu, needs_exposed: true,
        outlasts: |open, it, effects| outlasts_vector_write(open, it, effects, !VCC), meets: meets_sgpr_write,
        fix: |_| Padding::of(Mitigations::VA_SDST),
        what: "a VALU write of an SGPR that VALU has read before, and its next read by VALU" },

    // GetRegWaitIdle
    Erratum { on: |isa| suffers(isa, Errata::GETREG_WAIT_IDLE),
        first: |it| valu(it) && !it.crosses_lanes, second: reads_status,
        needs_exposed: false, outlasts: |_, it, _| !valu(it) || it.crosses_lanes, meets: latest,
        fix: |_| Padding::of(Mitigations::ALL_COUNTERS),
        what: "a VALU instruction and s_getreg of a status or exception register" },
    // ScratchBaseForwardingHazard
    Erratum { on: |isa| suffers(isa, Errata::SCRATCH_BASE_FORWARDING),
        first: |it| has(it, writes_scratch_base_twin) && !smem(it),
        second: |it| twins_read_by(it).next().is_some(), needs_exposed: false,
        outlasts: outlasts_twin_write,
        meets: meets_scratch_base, fix: |_| Padding::of(Mitigations::SA_SDST.union(Mitigations::VA_SDST)),
        what: "a write of s102 or s103 and a read of the scratch base" },
    // From `AMDGPULowerVGPREncoding`, which has no name for it.
    Erratum { on: |isa| isa.target().processor.setreg_sets_vgpr_msb(),
        first: writes_mode, second: |it| it.class() == Class::SetVgprMsb,
        needs_exposed: false, outlasts: |_, _, _| false, meets: latest, fix: |_| Padding::of_wait_states(1),
        what: "a write of MODE and an s_set_vgpr_msb right after it, which the hardware drops" },

    // SoftClauseHazards, for which LLVM looks back over five instructions
    Erratum { on: replays_clauses, first: clause_member, second: clause_member, needs_exposed: false,
        outlasts: |open, it, _| it.unit == open.inst.unit && count(open, 0, true) < 5, meets: meets_clause,
        fix: |_| Padding::of_wait_states(1),
        what: "accesses in a row of which one overwrites a source, since XNACK replays them together" },
];
