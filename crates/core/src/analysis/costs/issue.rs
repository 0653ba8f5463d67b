//! What one run of an instruction costs whatever its operands hold: issue cycles and FLOPs.

use crate::isa::info::{Class, Flags, MatrixInfo, MatrixType, Rate, Unit};
use crate::isa::{Figure, File, Instruction, MatrixCore, Role, Type};
use crate::machine::matrix::Shape;

/// The cycles of one pass of an MFMA.
const PASS: u64 = 4;

/// `None` unless it is a vector ALU or matrix instruction.
pub fn cycles(instruction: &Instruction) -> Option<Figure> {
    let (info, isa) = (instruction.info(), instruction.isa());
    let halves = (isa.wave().lanes() / isa.target().default_wave().lanes()) as u64;
    Some(match info.matrix {
        _ if info.unit != Unit::VectorAlu => return None,
        Some(_) if info.class == Class::Mfma => Figure::Known(PASS * u64::from(instruction.passes())),
        Some(matrix) => wmma_cycles(instruction, matrix).inferred_if(halves > 1),
        // A VOPD pair takes as long as one half. Where there are pairs, a wave64 may pass in one cycle too.
        None => {
            let may_pass_at_once = halves > 1 && isa.features().dual_issue;
            vector_cycles(instruction).map(|cycles| cycles * halves).inferred_if(may_pass_at_once)
        }
    })
}

fn vector_cycles(instruction: &Instruction) -> Figure {
    let (info, cycles) = (instruction.info(), &instruction.isa().features().issue_cycles);
    let is_wide = instruction.is(Flags::WIDE);
    match info.rate {
        Rate::Unknown => Figure::Unknown,
        Rate::Fma32 => cycles.fma32,
        Rate::Multiply => cycles.multiply.inferred_if(is_wide),
        Rate::Shift64 => cycles.shift64,
        Rate::Conversion => cycles.conversion,
        Rate::Plain if info.class == Class::Transcendental && is_wide => Figure::Unknown,
        Rate::Plain if info.class == Class::Transcendental => cycles.transcendental,
        Rate::Plain if is_double(instruction) => cycles.fma64.inferred_if(!instruction.is(Flags::FMA64)),
        Rate::Plain if is_wide => cycles.shift64.inferred_if(true),
        Rate::Plain => cycles.plain,
    }
}

pub fn is_double(instruction: &Instruction) -> bool {
    instruction.is(Flags::WIDE) && instruction.operands().any(|operand| operand.ty == Type::F64)
}

fn wmma_cycles(instruction: &Instruction, matrix: MatrixInfo) -> Figure {
    let features = instruction.isa().features();
    let (cycles, is_16_bit) =
        (features.issue_cycles.wmma, matches!(matrix.input(), MatrixType::F16 | MatrixType::Bf16));
    match features.matrix_core {
        Some(MatrixCore::Wmma1) if matrix.input() != MatrixType::Iu4 => cycles,
        Some(MatrixCore::Wmma3) if matrix.is_sparse || !is_16_bit => Figure::Unknown,
        _ if is_16_bit => cycles,
        _ => cycles.map(|cycles| cycles / 2),
    }
}

#[derive(Clone, Copy)]
pub enum Flops {
    EachLane(u64),
    /// A matrix instruction ignores EXEC, and a scalar result is worked out once.
    EachRun(u64),
}

/// `None` unless it is floating-point arithmetic.
pub fn flops(instruction: &Instruction) -> Option<Flops> {
    if let Some(matrix) = instruction.info().matrix {
        let blocks = Shape::of(instruction.isa(), instruction).map_or(1, |shape| shape.blocks as u64);
        let products: u64 = [matrix.m, matrix.n, matrix.k].into_iter().map(u64::from).product();
        return (!matrix.has_integer_inputs()).then_some(Flops::EachRun(2 * products * blocks));
    }
    let count = instruction.operations().map(|half| u64::from(half.info().flops)).sum();
    let is_scalar = || instruction.uses(0).any(|it| it.is(Role::Dst) && it.registers.file == File::Scalar);
    (count > 0).then(|| if is_scalar() { Flops::EachRun(count) } else { Flops::EachLane(count) })
}
