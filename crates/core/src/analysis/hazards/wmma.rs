//! What the RDNA and gfx1250 manuals leave to software: WMMA, and two rules for other vector instructions.

use super::distance::{Link, Pair, Rule};
use super::kinds::*;
use crate::analysis::facts::{Facts, Use};
use crate::isa::Family::*;
use crate::isa::{Field, Role};

const FP4: u32 = 4;

fn is_sparse(facts: &Facts) -> bool {
    facts.is_named(&["v_swmmac_"])
}

/// On gfx1250 it runs beside the vector ALU. One with f32 inputs does not.
fn coexecutes(facts: &Facts) -> bool {
    wmma(facts) && !facts.name().ends_with("_f32")
}

fn plain_valu(facts: &Facts) -> bool {
    valu(facts) && !wmma(facts) && !transcendental(facts)
}

/// A, B, or the index of a sparse A.
fn factor(facts: &Facts, it: &Use) -> bool {
    it.is(Role::Src0) || it.is(Role::Src1) || it.is(Role::Src2) && is_sparse(facts)
}

fn accumulator(facts: &Facts, it: &Use) -> bool {
    it.is(Role::Src2) && !is_sparse(facts)
}

/// How many vector instructions run beside the multiply. Where LLVM's releases differ, this is the smaller number.
fn slots(pair: &Pair<'_>) -> u8 {
    let (first, name) = (pair.first, pair.first.name());
    let is_integer = name.ends_with("_iu8") || name.ends_with("_iu4");
    let is_all_fp4 = [Field::MatrixAFmt, Field::MatrixBFmt].iter().all(|&it| first.instruction.modifier(it) == FP4);
    match (is_sparse(first), is_integer) {
        (false, true) if pair.is_a0 => 8,
        (_, true) => 4,
        (true, false) => 2,
        (false, false) if is_all_fp4 || name.contains("_16x16x64_") => 1,
        (false, false) => 4,
    }
}

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule { on: [Gfx101, Gfx101], first: (cmpx, any), second: (permlane, any), link: Link::None,
        needs: |_| 1, what: "v_cmpx and v_permlane" },
    Rule { on: [Gfx11, Gfx1250], first: (cmpx, any), second: (permlane, any), link: Link::None,
        needs: |_| 1, what: "v_cmpx and v_permlane" },
    Rule { on: [Gfx11, Gfx1250], first: (wmma, writes_vector), second: (wmma, factor), link: Link::Shared,
        needs: |_| 1, what: "a WMMA and one that reads its result as A, B or an index" },

    Rule { on: [Gfx1250, Gfx1250], first: (coexecutes, writes_vector), second: (coexecutes, factor), link: Link::Shared,
        needs: |pair| slots(pair) + 1, what: "a WMMA and one that reads its result as A, B or an index" },
    Rule { on: [Gfx1250, Gfx1250], first: (coexecutes, writes_vector), second: (plain_valu, |_, it| it.is_vector()),
        link: Link::Shared, needs: slots, what: "a WMMA and a VALU instruction that reads or overwrites its result" },
    Rule { on: [Gfx1250, Gfx1250], first: (coexecutes, factor), second: (plain_valu, writes_vector),
        link: Link::Shared, needs: slots, what: "a WMMA and a VALU write over its A, B or index" },
    // LLVM leaves this one out, and so miscompiles `v_wmma_bf16f32`, whose C is never its result.
    Rule { on: [Gfx1250, Gfx1250], first: (coexecutes, accumulator), second: (plain_valu, writes_vector),
        link: Link::Shared, needs: slots, what: "a WMMA and a VALU write over its C" },
    Rule { on: [Gfx1250, Gfx1250], first: (transcendental, |_, it| it.writes), link: Link::Shared,
        second: (|it| valu(it) && !transcendental(it), source),
        needs: |_| 1, what: "a transcendental instruction and another kind that reads its result" },
    Rule { on: [Gfx1250, Gfx1250], first: (transcendental, source), link: Link::Shared,
        second: (|it| valu(it) && !transcendental(it), |_, it| it.writes && it.is(Role::Dst)),
        needs: |_| 1, what: "a transcendental instruction and another kind that overwrites its source" },
];
