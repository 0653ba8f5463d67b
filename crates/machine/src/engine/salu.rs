//! The fast path of the scalar unit: the commonest operations, and branches, are compiled into the interpreter's loop.

use crate::semantics::salu::alu::{Alu, ROWS};
use crate::semantics::salu::branch::Branch;
use crate::semantics::salu::op::ScalarOp;
use crate::semantics::salu::operands::{Operands, Plain, Source};
use crate::state::registers::RegisterFile;

/// Work that is too small to be worth a call.
#[derive(Clone, Copy, Debug)]
pub struct Inline {
    kind: Kind,
    destination: u8,
    sources: [Plain; 2],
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

/// Each entry has a kind, the first name of its row, its width in bits, and how many registers it writes.
macro_rules! kinds {
    ($($kind:ident $name:literal $bits:literal $results:literal,)*) => {
        #[derive(Clone, Copy, Debug)]
        enum Kind {
            Declining,
            BranchIfZero,
            BranchUnlessZero,
            $($kind,)*
        }

        const KINDS: &[(Kind, (usize, u8, u8))] = &[$((Kind::$kind, (row_of($name), $bits, $results)),)*];

        impl Inline {
            /// Returns whether it did its work. A branch declines when it is taken.
            #[inline(always)]
            pub fn run(&self, registers: &mut RegisterFile) -> bool {
                match self.kind {
                    Kind::Declining => return false,
                    Kind::BranchIfZero => return self.sources[0].read(registers) != 0,
                    Kind::BranchUnlessZero => return self.sources[0].read(registers) == 0,
                    $(Kind::$kind => self.execute::<{ row_of($name) }, $bits, $results>(registers),)*
                }
                true
            }
        }
    };
}

kinds! {
    Move "s_mov_b32" 32 1,
    MoveWide "s_mov_b32" 64 2,
    Select "s_cselect_b32" 32 1,
    SelectWide "s_cselect_b32" 64 2,
    And "s_and_b32" 32 1,
    AndWide "s_and_b32" 64 2,
    Or "s_or_b32" 32 1,
    OrWide "s_or_b32" 64 2,
    Xor "s_xor_b32" 32 1,
    XorWide "s_xor_b32" 64 2,
    AndNot "s_andn2_b32" 32 1,
    AndNotWide "s_andn2_b32" 64 2,
    SaveExec "s_and_saveexec_b32" 32 1,
    SaveExecWide "s_and_saveexec_b32" 64 2,
    ShiftLeft "s_lshl_b32" 32 1,
    ShiftLeftWide "s_lshl_b32" 64 2,
    ShiftRight "s_lshr_b32" 32 1,
    ShiftRightSigned "s_ashr_i32" 32 1,
    Add "s_add_u32" 32 1,
    AddWithCarry "s_addc_u32" 32 1,
    AddSigned "s_add_i32" 32 1,
    AddConstant "s_addk_i32" 32 1,
    AddWide "s_add_nc_u64" 64 2,
    SubtractSigned "s_sub_i32" 32 1,
    Multiply "s_mul_i32" 32 1,
    MultiplyHigh "s_mul_hi_u32" 32 1,
    Least "s_min_u32" 32 1,
    LeastSigned "s_min_i32" 32 1,
    Equal "s_cmp_eq_u32" 32 0,
    Unequal "s_cmp_lg_u32" 32 0,
    Less "s_cmp_lt_u32" 32 0,
    AtLeast "s_cmp_ge_u32" 32 0,
    LessSigned "s_cmp_lt_i32" 32 0,
    GreaterSigned "s_cmp_gt_i32" 32 0,
}

impl Inline {
    pub const DECLINING: Self = Self { kind: Kind::Declining, destination: 0, sources: [Plain::ZERO; 2] };

    /// `None` unless it is a common one, with plain operands.
    pub fn scalar(op: &ScalarOp) -> Option<Self> {
        let Operands { sources: [a, b, _], destination: (destination, results) } = op.operands;
        let (kind, _) = *KINDS.iter().find(|(_, form)| *form == (op.row, op.bits, results))?;
        op.operands.are_plain().then_some(Self { kind, destination, sources: [a.plain, b.plain] })
    }

    pub fn branch(branch: &Branch) -> Self {
        let kind = if branch.if_zero { Kind::BranchIfZero } else { Kind::BranchUnlessZero };
        Self { kind, destination: 0, sources: [branch.tested, Plain::ZERO] }
    }

    #[inline(always)]
    fn execute<const ROW: usize, const BITS: u8, const RESULTS: u8>(&self, registers: &mut RegisterFile) {
        let ([a, b], first) = (&self.sources, self.destination);
        let (a, b) = match BITS {
            32 => (a.read_narrow(&registers.scalar), b.read_narrow(&registers.scalar)),
            _ => (a.read(registers), b.read(registers)),
        };
        // None of these operations looks at its sources again.
        let operands = &Operands { sources: [Source::ZERO; 3], destination: (first, RESULTS) };
        let result = const { ROWS[ROW].2 }(&mut Alu { operands, bits: BITS, registers }, a, b);
        for part in 0..RESULTS {
            registers.scalar[usize::from(first.wrapping_add(part))] = (result >> (32 * part)) as u32;
        }
    }
}
