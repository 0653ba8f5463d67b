//! The scales of `v_mfma_scale` and `v_wmma_scale`: one byte for each row of A, or column of B, and block of k.

use wavestep_code::isa::{Field, Instruction, Operand, Role, Type, Value};

use super::shape::{Matrix, Shape};
use super::unpack::{uniform_value, vector_registers};
use crate::semantics::float::FloatFormat;
use crate::state::registers::RegisterFile;

/// The E8M0 code of 1.
const UNIT: u8 = 127;

#[derive(Clone, Debug)]
pub struct Scales {
    matrix: Matrix,
    pub operand: Operand,
    /// `None` is E8M0, a bare power of two.
    format: Option<FloatFormat>,
    /// For MFMA the byte that is used, and for WMMA which 16 lanes are.
    selector: usize,
}

impl Scales {
    /// Those of A or of B.
    pub fn new(instruction: &Instruction, matrix: Matrix) -> Option<Self> {
        let (role, rows, format) = match matrix {
            Matrix::A => (Role::Src3, Field::MatrixAScale, Field::MatrixAScaleFmt),
            _ => (Role::Src4, Field::MatrixBScale, Field::MatrixBScaleFmt),
        };
        let format =
            *[None, Some(FloatFormat::UE5M3), Some(FloatFormat::FP8)].get(instruction.modifier(format) as usize)?;
        let bit = |field| instruction.modifier(field) >> matrix as u32 & 1;
        let selector = instruction.modifier(rows) | bit(Field::OpSel) | bit(Field::OpSelHi) << 1;
        // Scales are always in the first 256 VGPRs.
        let operand = Operand { msb_slot: None, ty: Type::F32, ..instruction.operand(role)? };
        Some(Self { matrix, operand, format, selector: selector as usize })
    }

    /// Multiplies the unpacked elements by their scales.
    pub fn apply(&self, shape: &Shape, steps: usize, registers: &RegisterFile, values: &mut [f64]) {
        let lines = if self.matrix == Matrix::A { shape.m } else { shape.n };
        for block in 0..shape.k / steps {
            let factors: Vec<f64> =
                (0..lines).map(|line| self.factor(self.code(shape, registers, line, block))).collect();
            for k in block * steps..(block + 1) * steps {
                for (first_line, factors) in (0..).step_by(16).zip(factors.chunks(16)) {
                    let (row, column) = if self.matrix == Matrix::A { (first_line, k) } else { (k, first_line) };
                    let slot = shape.slot(self.matrix, 0, row, column);
                    for (value, factor) in values[slot.index * shape.lanes + slot.lane..].iter_mut().zip(factors) {
                        *value *= factor;
                    }
                }
            }
        }
    }

    /// The lane, and the byte of the operand, that hold the scale of one block of a row of A or a column of B.
    pub fn place(&self, shape: &Shape, line: usize, block: usize) -> (usize, usize) {
        match shape.is_mfma() {
            true => (block * shape.n + line, self.selector),
            false if self.matrix == Matrix::A && shape.m == 32 => (line, block),
            false => (self.selector * 16 + line, block),
        }
    }

    fn code(&self, shape: &Shape, registers: &RegisterFile, line: usize, block: usize) -> u8 {
        let (is_mfma, (lane, byte)) = (shape.is_mfma(), self.place(shape, line, block));
        if let Some((file, first)) = vector_registers(&self.operand, registers) {
            return registers.lanes(file, first + byte as u16 / 4)[lane].to_le_bytes()[byte % 4];
        }
        let value = uniform_value(&self.operand, registers);
        match self.operand.value {
            Value::Inline(240..) if is_mfma => (value >> 23) as u8,
            _ if is_mfma => value.to_le_bytes()[byte],
            Value::Inline(_) if value == 0 => self.format.map_or(UNIT, |format| format.one() as u8),
            _ => value as u8,
        }
    }

    fn factor(&self, code: u8) -> f64 {
        match self.format {
            Some(format) => format.to_f64(code.into()),
            None if code == u8::MAX => f64::NAN,
            None => libm::scalbn(1.0, i32::from(code) - i32::from(UNIT)),
        }
    }
}
