//! The handlers that all vector operations share: one prepares a source, and one runs an operation's row loop.

use multiversion::multiversion;

use crate::engine::micro_op::Context;
use crate::engine::operands::{Input, Operands, Preparation, RowOperands};
use crate::engine::simd::{self, blend};
use crate::semantics::valu::operation::ValueType;
use crate::semantics::valu::row::{Batch, Results};
use crate::state::mode::Mode;
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile};

impl Input {
    /// The two dwords of a source, for a row loop.
    fn plain_rows<'a>(
        &self,
        kind: ValueType,
        registers: &'a RegisterFile,
        temporaries: &'a mut [LaneRow; 2],
    ) -> [&'a LaneRow; 2] {
        let row = |dword: usize| registers.vgpr_rows().get(self.rows[dword] as usize);
        if let Some(rows) = row(0).zip(row(usize::from(kind.is_wide()))) {
            return rows.into();
        }
        for (dword, row) in temporaries.iter_mut().enumerate().take(kind.dwords().into()) {
            let constant = self.constant.as_ref().map(|rows| simd::lanes(rows[dword][0].get())[0]);
            if let Some(value) = constant.or(self.scalar.map(|index| registers.scalar[usize::from(index) + dword])) {
                *row = LaneRow([value; ROW_LANES]);
            }
        }
        temporaries.each_ref()
    }
}

pub fn prepare(operands: &Operands, registers: &mut RegisterFile, context: &mut Context<'_>) -> bool {
    if let Operands::Preparation(Preparation { source, index, row, dwords }) = operands {
        for (dword, values) in (0..*dwords).zip(&mut context.temporaries.sources[*index]) {
            source.read(registers, dword, *row, values);
        }
    }
    true
}

impl RowOperands {
    #[inline(always)]
    pub fn is_ruled_out(&self, registers: &RegisterFile, uses_floats: bool) -> bool {
        (registers.mode.bits ^ Mode::KEEP_DENORMALS) & self.mode_bits != 0 || uses_floats && registers.tracks_exceptions
    }

    #[inline(always)]
    pub fn active(&self, registers: &RegisterFile) -> u32 {
        registers.scalar[usize::from(self.exec)]
    }

    #[inline(always)]
    pub fn write_flags(&self, registers: &mut RegisterFile, flags: u32) {
        registers.scalar[usize::from(self.flags[0])] = flags;
        registers.scalar[usize::from(self.flags[1])] = flags;
    }
}

/// For an operation that has no handler of its own, or whose own has met a result that it cannot vouch for.
#[inline(never)]
pub fn by_row_loop(operands: &Operands, registers: &mut RegisterFile, context: &mut Context<'_>) -> bool {
    let Operands::Vector(row_operands) = operands else { return false };
    let (step, mut results) = (&*row_operands.step, Results::ZERO);
    let Some(handler) = step.row_loop.filter(|_| !row_operands.is_ruled_out(registers, step.uses_floats)) else {
        return false;
    };
    let mut sources = [[&LaneRow::ZERO; 2]; 3];
    for (index, (kind, temporaries)) in step.operation.sources.iter().zip(&mut context.temporaries.sources).enumerate()
    {
        sources[index] = row_operands.inputs[index].plain_rows(*kind, registers, temporaries);
    }
    let batch = Batch {
        sources,
        carries: registers.scalar[usize::from(row_operands.carries)],
        active: row_operands.active(registers),
        first_lane: u32::from(row_operands.row) * ROW_LANES as u32,
        mode: registers.mode,
        controls: row_operands.controls,
    };
    if !handler(&batch, &mut results) {
        return false;
    }
    write_rows(row_operands, registers, &results.dwords, row_operands.active(registers));
    if row_operands.has_flags {
        row_operands.write_flags(registers, results.flags);
    }
    true
}

/// Always gives `true`, so that a handler can end with a jump to it.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
#[inline(never)]
pub fn write_rows(row_operands: &RowOperands, registers: &mut RegisterFile, rows: &[LaneRow; 2], active: u32) -> bool {
    for (dword, values) in (0..row_operands.dwords).zip(rows) {
        match simd::shared(registers.vgpr_rows_mut()).get(row_operands.output[usize::from(dword % 2)] as usize) {
            Some(old) => blend(old, simd::chunks(values), active),
            None => row_operands.step.destination.write(registers, dword, row_operands.row.into(), values, active),
        }
    }
    true
}
