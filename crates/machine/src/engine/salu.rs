//! The fast path of the scalar ALU: the commonest operations are compiled into the interpreter's loop.

use crate::semantics::salu::alu::{Alu, ROWS};
use crate::semantics::salu::op::ScalarOp;
use crate::semantics::salu::operands::Operands;
use crate::state::registers::RegisterFile;

#[derive(Clone, Copy, Debug)]
pub struct InlineScalar {
    op: ScalarOp,
    /// Its [`key`], or 0 unless its operands are plain.
    key: u16,
}

const fn key(row: usize, bits: u8) -> u16 {
    2 * row as u16 + bits as u16 / 32
}

/// The first row whose first name is this.
const fn row_of(name: &str) -> usize {
    let mut row = 0;
    loop {
        if let Some((first, rest)) = ROWS[row].0.split_at_checked(name.len())
            && first.eq_ignore_ascii_case(name)
            && matches!(rest.as_bytes(), [] | [b' ', ..])
        {
            return row;
        }
        row += 1;
    }
}

impl InlineScalar {
    pub fn new(op: ScalarOp) -> Self {
        Self { op, key: if op.operands.are_plain() { key(op.row, op.bits) } else { 0 } }
    }

    #[inline(always)]
    pub fn execute(&self, registers: &mut RegisterFile) {
        macro_rules! try_each {
            ($bits:literal: $($name:literal)*) => {$(
                if self.key == const { key(row_of($name), $bits) } {
                    return self.execute_plain::<{ row_of($name) }, $bits>(registers);
                }
            )*};
        }
        try_each!(32: "s_mov_b32" "s_cselect_b32" "s_and_b32" "s_or_b32" "s_xor_b32");
        try_each!(32: "s_andn2_b32" "s_and_saveexec_b32" "s_lshl_b32" "s_lshr_b32");
        try_each!(64: "s_mov_b32" "s_cselect_b32" "s_and_b32" "s_or_b32" "s_xor_b32");
        try_each!(64: "s_andn2_b32" "s_and_saveexec_b32" "s_lshl_b32" "s_add_nc_u64");
        try_each!(32: "s_add_u32" "s_addc_u32" "s_add_i32" "s_sub_i32" "s_addk_i32" "s_mul_i32");
        try_each!(32: "s_cmp_eq_u32" "s_cmp_lg_u32" "s_cmp_lt_u32" "s_cmp_lt_i32");
        self.op.execute(registers);
    }

    #[inline(always)]
    fn execute_plain<const ROW: usize, const BITS: u8>(&self, registers: &mut RegisterFile) {
        let Operands { sources: [a, b, _], destination: (first, count) } = &self.op.operands;
        let (a, b) = match BITS {
            32 => (a.plain.read_narrow(registers), b.plain.read_narrow(registers)),
            _ => (a.plain.read(registers), b.plain.read(registers)),
        };
        let result = const { ROWS[ROW].2 }(&mut Alu { operands: &self.op.operands, bits: BITS, registers }, a, b);
        if *count > 0 {
            registers.scalar[usize::from(*first)] = result as u32;
        }
        if BITS == 64 && *count > 1 {
            registers.scalar[usize::from(first.wrapping_add(1))] = (result >> 32) as u32;
        }
    }
}
