//! An instruction as hardware reads it: without the bits of its constants that mean nothing.

use super::counters::{DELAY_BITS, dependency_counters, wait_counters};
use super::swizzle;
use crate::isa::{Field, Format, Immediate, Instruction, Kind, Style, Value};

pub fn without_ignored_bits(instruction: &Instruction) -> Instruction {
    let (shape, family) = (instruction.form().shape, instruction.isa().family());
    if shape.modifier(Field::Offset).is_some_and(|spec| spec.style == Style::Swizzle) {
        let pattern = swizzle::simplest(instruction.isa(), instruction.modifier(Field::Offset));
        return instruction.with_field(Field::Offset, pattern);
    }
    let used = match shape.operands.first().map(|spec| spec.kind) {
        Some(Kind::Immediate(Immediate::Waitcnt)) => wait_counters(family).iter().map(|counter| counter.1).sum(),
        Some(Kind::Immediate(Immediate::Depctr)) => dependency_counters(family).iter().map(|counter| counter.1).sum(),
        Some(Kind::Immediate(Immediate::Delay)) => DELAY_BITS,
        _ => return with_short_literal(instruction).unwrap_or(*instruction),
    };
    instruction.with_field(Field::Simm16, instruction.words()[0] & used)
}

/// `None` unless it has a literal of which only the low half is read.
fn with_short_literal(instruction: &Instruction) -> Option<Instruction> {
    let literal = *instruction.words().get(usize::from(instruction.form().shape.encoding.words))?;
    let operands = instruction.operations().flat_map(|half| half.operands());
    let mut users = operands.filter(|operand| matches!(operand.value, Value::Literal(_))).peekable();
    // In VOP3P, `op_sel_hi` may widen a source.
    let is_short = users.peek().is_some()
        && instruction.format() != Format::Vop3p
        && users.all(|operand| operand.ty.is_16_bits() && !operand.high);
    is_short.then(|| instruction.with_literal(literal & 0xffff))
}
