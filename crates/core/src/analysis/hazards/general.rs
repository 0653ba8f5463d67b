//! The table "Required software-inserted wait states" of the GCN and CDNA manuals.

use super::distance::{Link, Pair, Rule};
use super::kinds::*;
use crate::analysis::instruction_info::{InstructionInfo, Use};
use crate::isa::info::{Class, Flags, Flow, Pattern, Space};
use crate::isa::{Extension, Features, Field, Format, Hazards, Role, Special, Type, Value, scalar};
use crate::machine::vector::dpp_source;

const TRAPSTS: u32 = 3;
const WHOLE_DWORD: u32 = 6;

fn wait_states(chip: &Features) -> bool {
    chip.hazards.contains(Hazards::WAIT_STATES)
}

fn dpp_and_messages(chip: &Features) -> bool {
    chip.hazards.contains(Hazards::DPP_AND_MESSAGES)
}

fn m0_addressing(chip: &Features) -> bool {
    chip.hazards.contains(Hazards::M0_ADDRESSING)
}

fn forwarding(chip: &Features) -> bool {
    chip.hazards.contains(Hazards::VALU_FORWARDING)
}

fn permlane_swap(chip: &Features) -> bool {
    chip.hazards.contains(Hazards::PERMLANE_SWAP)
}

fn dpp(inst: &InstructionInfo) -> bool {
    inst.instruction.extension() == Extension::Dpp16
}

/// The manuals and LLVM do not tell a DPP instruction's sources apart. Mesa and AITER wait only for this one.
fn moved_source(inst: &InstructionInfo, it: &Use) -> bool {
    reads_vgpr(inst, it) && it.is(dpp_source(&inst.instruction))
}

fn setreg(inst: &InstructionInfo) -> bool {
    inst.class() == Class::SetReg
}

fn reads_lane(inst: &InstructionInfo) -> bool {
    matches!(inst.class(), Class::ReadLane | Class::ReadFirstLane)
}

fn if_same_hardware_register(pair: &Pair<'_>, states: u8) -> u8 {
    if hardware_register(pair.first) == hardware_register(pair.second) { states } else { 0 }
}

fn wide_store(inst: &InstructionInfo) -> bool {
    vmem(inst) && inst.instruction.format() != Format::Image
}

/// An SGPR offset is worth one wait state. The manuals exempt such a store, but from gfx942 on one is too few: that was
/// measured on gfx950, and LLVM waits there after release 22.
fn until_data_is_read(pair: &Pair<'_>) -> u8 {
    u8::from(forwarding(pair.first.features())) + u8::from(pair.first.get(Role::ScalarOffset).is_none())
}

fn sends_m0(inst: &InstructionInfo) -> bool {
    matches!(inst.class(), Class::Message | Class::ThreadTrace) || inst.instruction.modifier(Field::Gds) != 0
}

/// The manuals leave out buffer loads to LDS. LLVM waits for those too, but AMD's own kernels do not.
fn addresses_by_m0(inst: &InstructionInfo) -> bool {
    let info = inst.info();
    let copies_lds = inst.copies_lds && (info.space(), inst.class()) != (Some(Space::Buffer), Class::LoadToLds);
    let is_lds_direct = inst.instruction.operands().any(|it| it.value == Value::Special(Special::LdsDirect));
    let is_indexed = salu(inst) && inst.is_relative();
    is_indexed || info.class == Class::Interpolate || info.pattern() == Pattern::ByLane || copies_lds || is_lds_direct
}

/// Whether the result goes elsewhere than to the bottom of its register.
fn moves_its_result(inst: &InstructionInfo) -> bool {
    const DESTINATION: u32 = 8;
    const ODD_BYTE: u32 = 4;
    let instruction = &inst.instruction;
    let selectors = if inst.is(Flags::PICKS_BYTE) { DESTINATION | ODD_BYTE } else { DESTINATION };
    match instruction.extension() {
        Extension::Sdwa => instruction.takes(Field::DstSel) && instruction.modifier(Field::DstSel) != WHOLE_DWORD,
        _ => instruction.format() == Format::Vop3 && instruction.modifier(Field::OpSel) & selectors != 0,
    }
}

/// The manual asks for a wait before a constant and for none before a carry. We take the mask of `v_cndmask_b32` for a
/// carry, as AMD's own kernels do. LLVM waits before all three.
fn constant(inst: &InstructionInfo, it: &Use) -> bool {
    let is_mask = || inst.instruction.operand(Role::Src2).is_some_and(|operand| operand.ty == Type::Mask);
    scalar_source(inst, it) && !(it.is(Role::Src2) && is_mask())
}

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule { on: dpp_and_messages, first: (valu, writes_scalar), second: (vmem, scalar_source), link: Link::Shared,
        needs: |_| 5, what: "a VALU write of an SGPR and a vector memory instruction that reads it" },
    Rule { on: dpp_and_messages, first: (valu, writes_vector), second: (dpp, moved_source), link: Link::Shared,
        needs: |_| 2, what: "a VALU write of a VGPR and a DPP instruction that reads it" },
    Rule { on: dpp_and_messages, first: (valu, writes_exec), second: (dpp, any), link: Link::Implied,
        needs: |_| 5, what: "a VALU write of EXEC and a DPP instruction" },
    Rule { on: wait_states, first: (valu, writes_scalar), link: Link::Shared,
        second: (|it| it.class() == Class::DivFmas, |_, it| it.reads && it.has_scalar(scalar::VCC)),
        needs: |_| 4, what: "a VALU write of VCC and v_div_fmas" },
    Rule { on: wait_states, first: (valu, writes_scalar), link: Link::Shared,
        second: (|it| matches!(it.class(), Class::ReadLane | Class::WriteLane), |_, it| it.is(Role::Src1)),
        needs: |_| 4, what: "a VALU write of an SGPR and its use to select a lane" },
    Rule { on: wait_states, first: (wide_store, |_, it| it.is(Role::Data) && it.registers.count > 2),
        second: (valu, writes_vector), link: Link::Shared,
        needs: until_data_is_read,
        what: "a store of more than 8 bytes and a VALU write of its data" },

    Rule { on: wait_states, first: (setreg, any), second: (getreg, any), link: Link::None,
        needs: |pair| if_same_hardware_register(pair, 2), what: "s_setreg and s_getreg of the same register" },
    Rule { on: wait_states, first: (setreg, any), second: (setreg, any), link: Link::None,
        needs: |pair| if_same_hardware_register(pair, 1 + u8::from(dpp_and_messages(pair.first.features()))),
        what: "two s_setreg of the same register" },
    Rule { on: dpp_and_messages, first: (|it| setreg(it) && hardware_register(it) == TRAPSTS, any), link: Link::None,
        second: (|it| it.info().flow == Flow::TrapReturn, any),
        needs: |_| 1, what: "s_setreg of TRAPSTS and s_rfe" },
    Rule { on: dpp_and_messages, first: (salu, writes_m0), second: (sends_m0, any), link: Link::Implied,
        needs: |_| 1, what: "an SALU write of M0 and a message or GDS instruction" },
    Rule { on: m0_addressing, first: (salu, writes_m0), second: (addresses_by_m0, any), link: Link::Implied,
        needs: |_| 1, what: "an SALU write of M0 and its use as an index or an LDS address" },

    Rule { on: forwarding, first: (valu, writes_scalar), second: (valu, constant), link: Link::Shared,
        needs: |_| 2, what: "a VALU write of an SGPR and a VALU instruction that reads it" },
    Rule { on: forwarding, first: (valu, writes_exec), link: Link::Implied,
        second: (|it| reads_lane(it) || it.class() == Class::WriteLane, any),
        needs: |_| 4, what: "a VALU write of EXEC and a read or write of one lane" },
    Rule { on: forwarding, first: (valu, writes_vector), link: Link::Shared,
        second: (reads_lane, reads_vector),
        needs: |_| 1, what: "a VALU write of a VGPR and a read of one of its lanes" },
    Rule { on: forwarding, first: (moves_its_result, writes_vector), second: (valu, reads_vector),
        link: Link::Shared, needs: |_| 1,
        what: "a result that op_sel or SDWA moves and a VALU instruction that reads it" },
    Rule { on: forwarding, first: (transcendental, writes_vector), link: Link::Shared,
        second: (|it| valu(it) && !transcendental(it), reads_vector),
        needs: |_| 1, what: "a transcendental instruction and another kind that reads its result" },
    Rule { on: permlane_swap, first: (valu, writes_vector), second: (permlane, reads_vector), link: Link::Shared,
        needs: |_| 2, what: "a VALU write of a VGPR and a v_permlane that reads it" },
    Rule { on: permlane_swap, first: (cmpx, any), second: (permlane, any), link: Link::None,
        needs: |_| 4, what: "v_cmpx and v_permlane" },
];
