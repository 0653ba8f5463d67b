//! The table "Required independent instructions" of the CDNA manuals. A pass is four cycles of the matrix unit.

use super::distance::{Link, Pair, Rule};
use super::kinds::*;
use crate::analysis::instruction_info::{InstructionInfo, Use};
use crate::isa::MatrixCore::{self, *};
use crate::isa::info::{Class, Flags, MatrixType};
use crate::isa::{Features, File, Role};

fn any_mfma(chip: &Features) -> bool {
    mfma1(chip) || from_mfma2(chip)
}

fn mfma1(chip: &Features) -> bool {
    chip.matrix_core == Some(Mfma1)
}

fn from_mfma2(chip: &Features) -> bool {
    matches!(chip.matrix_core, Some(Mfma2 | Mfma3 | Mfma4))
}

fn version(inst: &InstructionInfo) -> MatrixCore {
    inst.features().matrix_core.expect("these rules are for chips with MFMA")
}

fn mfma(inst: &InstructionInfo) -> bool {
    inst.class() == Class::Mfma
}

fn dot(inst: &InstructionInfo) -> bool {
    inst.class() == Class::Dot
}

fn other_valu(inst: &InstructionInfo) -> bool {
    valu(inst) && !mfma(inst)
}

fn valu_or_memory(inst: &InstructionInfo) -> bool {
    other_valu(inst) || vmem_or_ds(inst)
}

fn accvgpr_read(inst: &InstructionInfo) -> bool {
    inst.class() == Class::AccvgprRead
}

fn accvgpr_write(inst: &InstructionInfo) -> bool {
    inst.class() == Class::AccvgprWrite
}

fn mfma_or_accvgpr_write(inst: &InstructionInfo) -> bool {
    mfma(inst) || accvgpr_write(inst)
}

/// The manuals' DGEMM.
fn is_f64(inst: &InstructionInfo) -> bool {
    inst.info().matrix.is_some_and(|matrix| matrix.input() == MatrixType::F64)
}

/// From gfx942 on, f32 and f64 inputs go through another unit than the rest, with other delays.
fn is_xdl(inst: &InstructionInfo) -> bool {
    !is_f64(inst) && !has_f32_inputs(inst)
}

/// For how many wait states after it the matrix unit takes no other multiply. `None` if it does not use that unit.
pub fn occupancy(inst: &InstructionInfo) -> Option<u8> {
    (mfma(inst) && is_xdl(inst)).then(|| passes(inst).saturating_sub(1))
}

fn reads_c_late(inst: &InstructionInfo) -> bool {
    mfma(inst) && (is_xdl(inst) || version(inst) == Mfma2 && !is_f64(inst))
}

/// C, which a sparse multiply and some dot products take from their destination.
fn accumulator(inst: &InstructionInfo, it: &Use) -> bool {
    let is_in_place = inst.get(Role::Dst).is_some_and(|result| result.reads);
    it.is(if is_in_place { Role::Dst } else { Role::Src2 })
}

fn factor(inst: &InstructionInfo, it: &Use) -> bool {
    reads_vector(inst, it) && !accumulator(inst, it)
}

fn reads_agpr(_: &InstructionInfo, it: &Use) -> bool {
    it.reads && it.registers.file == File::Accumulator
}

fn passes(inst: &InstructionInfo) -> u8 {
    inst.instruction.passes()
}

/// Until the result is in the registers, for any but an f64 multiply.
fn until_written(first: &InstructionInfo) -> u8 {
    let passes = passes(first);
    match version(first) {
        Mfma3 | Mfma4 if !is_xdl(first) => passes + 2,
        Mfma4 if passes > 2 => passes + 4,
        _ => passes + 3,
    }
}

fn result_is_read(pair: &Pair<'_>) -> u8 {
    match (is_f64(pair.first), passes(pair.first), vmem_or_ds(pair.second)) {
        (false, ..) => until_written(pair.first),
        (true, 4, false) => 6,
        (true, 4, true) => 9,
        (true, passes, false) => passes + 3,
        (true, _, true) => 18,
    }
}

fn result_is_overwritten(pair: &Pair<'_>) -> u8 {
    match (is_f64(pair.first), passes(pair.first)) {
        (false, _) => until_written(pair.first),
        (true, 4) => 6,
        (true, _) => 11,
    }
}

fn is_same_range(pair: &Pair<'_>) -> bool {
    pair.uses.is_some_and(|[first, second]| first.registers == second.registers)
}

/// The very same registers are forwarded from one multiply to the next.
fn result_is_accumulated(pair: &Pair<'_>) -> u8 {
    let (first, second) = (pair.first, pair.second);
    let passes = passes(first);
    let is_small_f64 = |inst| is_f64(inst) && self::passes(inst) == 4;
    match version(first) {
        Mfma2 if is_f64(first) && !is_f64(second) => 0,
        _ if is_same_range(pair) && is_small_f64(first) && is_small_f64(second) => 4,
        Mfma3 | Mfma4 if is_same_range(pair) && passes == 2 => 2,
        _ if is_same_range(pair) => 0,
        Mfma3 | Mfma4 if !is_xdl(first) && is_xdl(second) => 0,
        _ if is_f64(first) => passes + u8::from(passes > 4),
        Mfma2 => passes + u8::from(is_f64(second)),
        _ if !is_xdl(first) => passes,
        Mfma4 if is_xdl(second) || passes > 2 => passes + 2,
        _ => passes + 1,
    }
}

/// gfx908 forwards a result to an operand that is the very same registers.
fn unless_forwarded(pair: &Pair<'_>, states: u8) -> u8 {
    if is_same_range(pair) { 0 } else { states }
}

/// The same dot product can take the result as its accumulator, or overwrite it, at once.
fn after_dot(pair: &Pair<'_>) -> u8 {
    let is_factor = pair.uses.is_some_and(|[_, second]| factor(pair.second, second));
    if pair.first.instruction.is_same_operation(&pair.second.instruction) && !is_factor { 0 } else { 3 }
}

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule { on: any_mfma, first: (other_valu, writes_exec), link: Link::Implied,
        second: (|it| mfma(it) || version(it) == Mfma1 && accvgpr_write(it), any),
        needs: |_| 4, what: "a VALU write of EXEC and a matrix instruction" },

    Rule { on: mfma1, first: (valu, writes_vector), second: (mfma_or_accvgpr_write, reads_vgpr),
        link: Link::Shared, needs: |_| 2, what: "a VALU write of a VGPR and a matrix instruction that reads it" },
    Rule { on: mfma1, first: (mfma, writes_vector), second: (mfma, accumulator), link: Link::Shared,
        needs: |pair| unless_forwarded(pair, 2), what: "an MFMA and one whose C overlaps its result" },
    Rule { on: mfma1, first: (mfma, writes_vector), second: (mfma, factor), link: Link::Shared,
        needs: |_| 4, what: "an MFMA and one that reads its result as A or B" },
    Rule { on: mfma1, first: (mfma, writes_vector), second: (accvgpr_read, reads_agpr), link: Link::Shared,
        needs: |pair| passes(pair.first) + 2, what: "an MFMA and a read of its result" },
    Rule { on: mfma1, first: (mfma, writes_vector), second: (accvgpr_write, writes_vector),
        link: Link::Shared, needs: |pair| passes(pair.first) - 1, what: "an MFMA and a write over its result" },
    Rule { on: mfma1, first: (mfma, accumulator), second: (accvgpr_write, writes_vector), link: Link::Shared,
        needs: |pair| passes(pair.first).saturating_sub(3), what: "an MFMA and a write over its C" },
    Rule { on: mfma1, first: (accvgpr_write, writes_vector), second: (valu, reads_agpr), link: Link::Shared,
        needs: |pair| if pair.uses.is_some_and(|[_, it]| it.is(Role::Src2)) { 1 } else { 3 },
        what: "v_accvgpr_write and a read of its result" },
    Rule { on: mfma1, first: (accvgpr_read, writes_vector), second: (vmem_or_ds, reads_vgpr),
        link: Link::Shared, needs: |_| 2, what: "v_accvgpr_read and a memory instruction that reads its result" },

    Rule { on: from_mfma2, first: (|it| other_valu(it) && !dot(it), writes_vector), second: (mfma, reads_vector),
        link: Link::Shared, needs: |_| 2, what: "a VALU write of a register and an MFMA that reads it" },
    Rule { on: from_mfma2, first: (mfma, writes_vector), second: (mfma, accumulator), link: Link::Shared,
        needs: result_is_accumulated, what: "an MFMA and one whose C overlaps its result" },
    Rule { on: from_mfma2, first: (mfma, writes_vector), second: (mfma, factor), link: Link::Shared,
        needs: result_is_read, what: "an MFMA and one that reads its result as A, B or an index" },
    Rule { on: from_mfma2, first: (mfma, writes_vector), second: (valu_or_memory, reads_vector),
        link: Link::Shared, needs: result_is_read, what: "an MFMA and a read of its result" },
    Rule { on: from_mfma2, first: (mfma, writes_vector), second: (valu_or_memory, writes_vector),
        link: Link::Shared, needs: result_is_overwritten, what: "an MFMA and a write over its result" },
    Rule { on: from_mfma2, first: (reads_c_late, accumulator),
        second: (valu_or_memory, writes_vector), link: Link::Shared,
        needs: |pair| passes(pair.first) - 1, what: "an MFMA and a write over its C" },
    Rule { on: from_mfma2, first: (is_f64, any), link: Link::None,
        second: (|it| it.is(Flags::FMA64), any),
        needs: |_| 2, what: "an f64 MFMA and an f64 multiply-add" },
    Rule { on: from_mfma2, first: (dot, writes_vector), second: (valu_or_memory, |_, it| it.is_vector()),
        link: Link::Shared, needs: after_dot, what: "a dot product and a use of its result" },
];
