//! An instruction as text.

use super::constants::Slot;
use super::registers::{push_registers, special_name};
use super::{immediates, modifiers};
use crate::isa::{Class, Field, File, Format, Immediate, Instruction, Kind, Operand, OperandSpec, Registers, Value};

/// Text to use in place of numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Substitutions<'a> {
    /// For a branch's distance.
    pub branch: Option<&'a str>,
    /// For the literal.
    pub literal: Option<&'a str>,
    /// The gfx1250 mode in force. A VGPR outside bank 0 gets a remark with its real number: `v1 /*v257*/`.
    pub vgpr_msb: u8,
}

/// Appends what `llvm-mc --disassemble` prints, or text that keeps the bits where LLVM's would lose them.
pub fn print(instruction: &Instruction, substitutions: &Substitutions<'_>, out: &mut String) {
    for (index, half) in instruction.operations().enumerate() {
        if index > 0 {
            out.push_str(" :: ");
        }
        let shape = half.form().shape;
        out.push_str(half.name());
        out.push_str(if needs_added_suffix(&half) { "_e64" } else { shape.suffix });
        let mut separator = " ";
        for spec in &shape.operands {
            if spec.optional && half.read_operand(spec, 0).is_some_and(|operand| operand.value == Value::Immediate(0)) {
                continue;
            }
            out.push_str(separator);
            separator = if spec.field == Field::Target { " " } else { ", " };
            print_parts(&half, spec, substitutions, out);
        }
        shape.modifiers.iter().for_each(|spec| modifiers::print(&half, spec, out));
    }
}

fn print_parts(instruction: &Instruction, spec: &OperandSpec, substitutions: &Substitutions<'_>, out: &mut String) {
    let parts = instruction.parts(spec);
    for part in 0..parts {
        if parts > 1 {
            out.push_str(if part == 0 { "[" } else { ", " });
        }
        match instruction.read_operand(spec, part) {
            Some(operand) => print_operand(instruction, spec, &operand, substitutions, out),
            None => out.push_str("off"),
        }
    }
    if parts > 1 {
        out.push(']');
    }
}

fn print_operand(
    instruction: &Instruction,
    spec: &OperandSpec,
    operand: &Operand,
    substitutions: &Substitutions<'_>,
    out: &mut String,
) {
    // `-1` would be another constant, not 1 with the modifier.
    let (open, close) = match (operand.neg, operand.abs) {
        _ if operand.sext => ("sext(", ")"),
        (true, false) if operand.constant().is_some() => ("neg(", ")"),
        (true, false) => ("-", ""),
        (true, true) => ("-|", "|"),
        (false, true) => ("|", "|"),
        (false, false) => ("", ""),
    };
    out.push_str(open);
    match (operand.value, spec.kind) {
        (Value::Registers(registers), _) => {
            let is_half = spec.class().contains(Class::HALF) && registers.file == File::Vector;
            let half = if !is_half {
                ""
            } else if operand.high {
                ".h"
            } else {
                ".l"
            };
            push_registers(out, registers);
            out.push_str(half);
            if let bank @ 1.. = operand.bank(substitutions.vgpr_msb) {
                out.push_str(" /*");
                push_registers(out, Registers { first: registers.first + bank, ..registers });
                out.extend([half, "*/"]);
            }
        }
        (Value::Special(special), _) => out.push_str(special_name(special)),
        (Value::Immediate(value), Kind::Immediate(style)) => {
            match substitutions.branch.filter(|_| style == Immediate::Branch) {
                Some(label) => out.push_str(label),
                None => immediates::print(instruction, spec, style, value, out),
            }
        }
        (constant, _) => match substitutions.literal.filter(|_| !matches!(constant, Value::Inline(_))) {
            Some(text) => out.push_str(text),
            None => Slot { form: instruction.form(), spec }.print(constant, out),
        },
    }
    out.push_str(close);
}

/// The opcodes of VOP3 among which VOP1 instructions lie, on one target or another.
const VOP1_IN_VOP3: std::ops::Range<u32> = 0x140..0x200;

/// LLVM prints a few VOP3 forms without `_e64` even where the same text would assemble to VOP1.
fn needs_added_suffix(instruction: &Instruction) -> bool {
    let shape = instruction.form().shape;
    if !shape.suffix.is_empty()
        || shape.encoding.format != Format::Vop3
        || !VOP1_IN_VOP3.contains(&instruction.form().opcode)
    {
        return false;
    }
    let shorter = instruction.isa().forms(instruction.name()).iter().find(|form| form.shape.encoding.words == 1);
    shorter.is_some_and(|form| instruction.in_form(form).is_some())
}

pub fn text(instruction: &Instruction) -> String {
    let mut out = String::new();
    print(instruction, &Substitutions::default(), &mut out);
    out
}
