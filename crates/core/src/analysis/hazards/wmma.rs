//! What the RDNA and gfx1250 manuals leave to software: WMMA, and two rules for other vector instructions.

use super::distance::{Link, Pair, Rule};
use super::kinds::*;
use crate::analysis::instruction_info::{InstructionInfo, Use};
use crate::isa::MatrixCore::*;
use crate::isa::{Features, Field, Hazards, Role};

const FP4: u32 = 4;

fn cmpx_permlane(chip: &Features) -> bool {
    chip.hazards.contains(Hazards::CMPX_PERMLANE)
}

fn trans_coexecution(chip: &Features) -> bool {
    chip.hazards.contains(Hazards::TRANS_COEXECUTION)
}

fn has_wmma(chip: &Features) -> bool {
    matches!(chip.matrix_core, Some(Wmma1 | Wmma2 | Wmma3))
}

fn wmma3(chip: &Features) -> bool {
    chip.matrix_core == Some(Wmma3)
}

fn is_sparse(inst: &InstructionInfo) -> bool {
    inst.info().matrix.is_some_and(|matrix| matrix.is_sparse)
}

/// On gfx1250 it runs beside the vector ALU. One with f32 inputs does not.
fn coexecutes(inst: &InstructionInfo) -> bool {
    wmma(inst) && !has_f32_inputs(inst)
}

fn plain_valu(inst: &InstructionInfo) -> bool {
    valu(inst) && !wmma(inst) && !transcendental(inst)
}

/// A, B, or the index of a sparse A.
fn factor(inst: &InstructionInfo, it: &Use) -> bool {
    it.is(Role::Src0) || it.is(Role::Src1) || it.is(Role::Src2) && is_sparse(inst)
}

fn accumulator(inst: &InstructionInfo, it: &Use) -> bool {
    it.is(Role::Src2) && !is_sparse(inst)
}

/// How many vector instructions run beside the multiply. Where LLVM's releases differ, this is the smaller number.
fn slots(pair: &Pair<'_>) -> u8 {
    let (first, matrix) = (pair.first, pair.first.info().matrix.unwrap_or_default());
    let is_all_fp4 = [Field::MatrixAFmt, Field::MatrixBFmt].iter().all(|&it| first.instruction.modifier(it) == FP4);
    match (matrix.is_sparse, matrix.has_integer_inputs()) {
        (false, true) if pair.is_a0 => 8,
        (_, true) => 4,
        (true, false) => 2,
        (false, false) if is_all_fp4 || matrix.k == 64 => 1,
        (false, false) => 4,
    }
}

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule { on: cmpx_permlane, first: (cmpx, any), second: (permlane, any), link: Link::None,
        needs: |_| 1, what: "v_cmpx and v_permlane" },
    Rule { on: has_wmma, first: (wmma, writes_vector), second: (wmma, factor), link: Link::Shared,
        needs: |_| 1, what: "a WMMA and one that reads its result as A, B or an index" },

    Rule { on: wmma3, first: (coexecutes, writes_vector), second: (coexecutes, factor), link: Link::Shared,
        needs: |pair| slots(pair) + 1, what: "a WMMA and one that reads its result as A, B or an index" },
    Rule { on: wmma3, first: (coexecutes, writes_vector), second: (plain_valu, |_, it| it.is_vector()),
        link: Link::Shared, needs: slots, what: "a WMMA and a VALU instruction that reads or overwrites its result" },
    Rule { on: wmma3, first: (coexecutes, factor), second: (plain_valu, writes_vector),
        link: Link::Shared, needs: slots, what: "a WMMA and a VALU write over its A, B or index" },
    // LLVM leaves this one out, and so miscompiles `v_wmma_bf16f32`, whose C is never its result.
    Rule { on: wmma3, first: (coexecutes, accumulator), second: (plain_valu, writes_vector),
        link: Link::Shared, needs: slots, what: "a WMMA and a VALU write over its C" },
    Rule { on: trans_coexecution, first: (transcendental, |_, it| it.writes), link: Link::Shared,
        second: (|it| valu(it) && !transcendental(it), source),
        needs: |_| 1, what: "a transcendental instruction and another kind that reads its result" },
    Rule { on: trans_coexecution, first: (transcendental, source), link: Link::Shared,
        second: (|it| valu(it) && !transcendental(it), |_, it| it.writes && it.is(Role::Dst)),
        needs: |_| 1, what: "a transcendental instruction and another kind that overwrites its source" },
];
