//! The table "Required software-inserted wait states" of the GCN and CDNA manuals.

use super::distance::{Link, Pair, Rule};
use super::kinds::*;
use crate::analysis::facts::{Facts, Use};
use crate::isa::Family::*;
use crate::isa::{Extension, Field, Format, Role, Special, Value, scalar};

const TRAPSTS: u32 = 3;
const WHOLE_DWORD: u32 = 6;

fn dpp(facts: &Facts) -> bool {
    facts.instruction.extension() == Extension::Dpp16
}

fn setreg(facts: &Facts) -> bool {
    facts.is_named(&["s_setreg"])
}

fn if_same_hardware_register(pair: &Pair<'_>, states: u8) -> u8 {
    if hardware_register(pair.first) == hardware_register(pair.second) { states } else { 0 }
}

fn wide_store(facts: &Facts) -> bool {
    vmem(facts) && facts.instruction.format() != Format::Image
}

/// An SGPR offset is worth one wait state. The manuals exempt such a store, but from gfx942 on one is too few: that was
/// measured on gfx950, and LLVM waits there after release 22.
fn until_data_is_read(pair: &Pair<'_>) -> u8 {
    u8::from(pair.first.family() >= Gfx942) + u8::from(pair.first.get(Role::ScalarOffset).is_none())
}

fn sends_m0(facts: &Facts) -> bool {
    facts.is_named(&["s_sendmsg", "s_ttracedata"]) || facts.instruction.modifier(Field::Gds) != 0
}

/// The manuals leave out buffer loads to LDS. LLVM waits for those too, but AMD's own kernels do not.
fn addresses_by_m0(facts: &Facts) -> bool {
    let copies_lds = facts.copies_lds && !facts.is_named(&["buffer_load_"]);
    let is_lds_direct = facts.instruction.operands().any(|it| it.value == Value::Special(Special::LdsDirect));
    facts.is_named(&["s_movrel", "v_interp_"]) || facts.name().contains("_addtid_") || copies_lds || is_lds_direct
}

/// Whether the result goes elsewhere than to the bottom of its register.
fn moves_its_result(facts: &Facts) -> bool {
    const DESTINATION: u32 = 8;
    const ODD_BYTE: u32 = 4;
    let instruction = &facts.instruction;
    let picks_byte = facts.is_named(&["v_cvt_sr_fp8", "v_cvt_sr_bf8"]);
    let selectors = if picks_byte { DESTINATION | ODD_BYTE } else { DESTINATION };
    match instruction.extension() {
        Extension::Sdwa => instruction.takes(Field::DstSel) && instruction.modifier(Field::DstSel) != WHOLE_DWORD,
        _ => instruction.format() == Format::Vop3 && instruction.modifier(Field::OpSel) & selectors != 0,
    }
}

/// The manual asks for a wait before a constant and for none before a carry. We take the mask of `v_cndmask_b32` for a
/// carry, as AMD's own kernels do. LLVM waits before all three.
fn constant(facts: &Facts, it: &Use) -> bool {
    scalar_source(facts, it) && !(it.is(Role::Src2) && facts.is_named(&["v_addc_", "v_subb", "v_cndmask_"]))
}

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule { on: [Gfx8, Gfx950], first: (valu, writes_scalar), second: (vmem, scalar_source), link: Link::Shared,
        needs: |_| 5, what: "a VALU write of an SGPR and a vector memory instruction that reads it" },
    Rule { on: [Gfx8, Gfx950], first: (valu, writes_vector), second: (dpp, reads_vgpr), link: Link::Shared,
        needs: |_| 2, what: "a VALU write of a VGPR and a DPP instruction that reads it" },
    Rule { on: [Gfx8, Gfx950], first: (valu, writes_exec), second: (dpp, any), link: Link::Implied,
        needs: |_| 5, what: "a VALU write of EXEC and a DPP instruction" },
    Rule { on: [Gfx7, Gfx950], first: (valu, writes_scalar), link: Link::Shared,
        second: (|it| it.is_named(&["v_div_fmas"]), |_, it| it.reads && it.has_scalar(scalar::VCC)),
        needs: |_| 4, what: "a VALU write of VCC and v_div_fmas" },
    Rule { on: [Gfx7, Gfx950], first: (valu, writes_scalar), link: Link::Shared,
        second: (|it| it.is_named(&["v_readlane", "v_writelane"]), |_, it| it.is(Role::Src1)),
        needs: |_| 4, what: "a VALU write of an SGPR and its use to select a lane" },
    Rule { on: [Gfx7, Gfx950], first: (wide_store, |_, it| it.is(Role::Data) && it.registers.count > 2),
        second: (valu, writes_vector), link: Link::Shared,
        needs: until_data_is_read,
        what: "a store of more than 8 bytes and a VALU write of its data" },

    Rule { on: [Gfx7, Gfx950], first: (setreg, any), second: (|it| it.is_named(&["s_getreg"]), any), link: Link::None,
        needs: |pair| if_same_hardware_register(pair, 2), what: "s_setreg and s_getreg of the same register" },
    Rule { on: [Gfx7, Gfx950], first: (setreg, any), second: (setreg, any), link: Link::None,
        needs: |pair| if_same_hardware_register(pair, if pair.first.family() == Gfx7 { 1 } else { 2 }),
        what: "two s_setreg of the same register" },
    Rule { on: [Gfx8, Gfx950], first: (|it| setreg(it) && hardware_register(it) == TRAPSTS, any), link: Link::None,
        second: (|it| it.is_named(&["s_rfe_b64"]), any), needs: |_| 1, what: "s_setreg of TRAPSTS and s_rfe" },
    Rule { on: [Gfx8, Gfx950], first: (salu, writes_m0), second: (sends_m0, any), link: Link::Implied,
        needs: |_| 1, what: "an SALU write of M0 and a message or GDS instruction" },
    Rule { on: [Gfx9, Gfx950], first: (salu, writes_m0), second: (addresses_by_m0, any), link: Link::Implied,
        needs: |_| 1, what: "an SALU write of M0 and its use as an index or an LDS address" },

    Rule { on: [Gfx942, Gfx950], first: (valu, writes_scalar), second: (valu, constant), link: Link::Shared,
        needs: |_| 2, what: "a VALU write of an SGPR and a VALU instruction that reads it" },
    Rule { on: [Gfx942, Gfx950], first: (valu, writes_exec), link: Link::Implied,
        second: (|it| it.is_named(&["v_readlane", "v_readfirstlane", "v_writelane"]), any),
        needs: |_| 4, what: "a VALU write of EXEC and a read or write of one lane" },
    Rule { on: [Gfx942, Gfx950], first: (valu, writes_vector), link: Link::Shared,
        second: (|it| it.is_named(&["v_readlane", "v_readfirstlane"]), reads_vector),
        needs: |_| 1, what: "a VALU write of a VGPR and a read of one of its lanes" },
    Rule { on: [Gfx942, Gfx950], first: (moves_its_result, writes_vector), second: (valu, reads_vector),
        link: Link::Shared, needs: |_| 1,
        what: "a result that op_sel or SDWA moves and a VALU instruction that reads it" },
    Rule { on: [Gfx942, Gfx950], first: (transcendental, writes_vector), link: Link::Shared,
        second: (|it| valu(it) && !transcendental(it), reads_vector),
        needs: |_| 1, what: "a transcendental instruction and another kind that reads its result" },
    Rule { on: [Gfx950, Gfx950], first: (valu, writes_vector), second: (permlane, reads_vector), link: Link::Shared,
        needs: |_| 2, what: "a VALU write of a VGPR and a v_permlane that reads it" },
    Rule { on: [Gfx950, Gfx950], first: (cmpx, any), second: (permlane, any), link: Link::None,
        needs: |_| 4, what: "v_cmpx and v_permlane" },
];
