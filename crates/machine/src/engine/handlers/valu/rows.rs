//! The handlers that all vector operations share: one runs an operation's row loop, and one writes its results.

use multiversion::multiversion;

use crate::engine::micro_op::{Context, Temporaries};
use crate::engine::operands::{Input, Operands, RowOperands};
use crate::engine::simd::{self, CHUNK_LANES, CHUNKS, Host};
use crate::semantics::valu::row::{Batch, Results};
use crate::state::mode::Exceptions;
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile};

impl Input {
    /// A dword of a source, for a row loop.
    #[inline(always)]
    fn plain_row<'a>(&self, dword: usize, registers: &'a RegisterFile, temporary: &'a mut LaneRow) -> &'a LaneRow {
        if let Some(row) = registers.vgpr_rows().get(self.rows[dword] as usize) {
            return row;
        }
        if let Some(rows) = &self.constant {
            *simd::chunks_mut(temporary) = [rows[dword][0].get(); CHUNKS];
        } else if let Some(index) = self.scalar {
            let value = registers.scalar[usize::from(index.wrapping_add(dword as u8))];
            *simd::chunks_mut(temporary) = [simd::splat(value); CHUNKS];
        }
        temporary
    }
}

impl RowOperands {
    #[inline(always)]
    pub fn active(&self, registers: &RegisterFile) -> u32 {
        registers.scalar[usize::from(self.exec)] & self.enabled
    }

    #[inline(always)]
    pub fn write_flags(&self, registers: &mut RegisterFile, flags: u32) {
        registers.scalar[usize::from(self.flags[0])] = flags;
        registers.scalar[usize::from(self.flags[1])] = flags;
    }
}

/// For an operation that has no handler of its own, or whose own has met a MODE or a result that it was not made for.
#[multiversion(targets("x86_64+avx512dq+bmi1+bmi2+lzcnt+popcnt", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
#[inline(never)]
pub fn by_row_loop(operands: &Operands, registers: &mut RegisterFile, context: &mut Context<'_>) -> bool {
    let Operands::Vector(row_operands) = operands else { return false };
    let (step, Temporaries { sources: temporaries, result, .. }) = (&*row_operands.step, &mut *context.temporaries);
    let row_loop = step.row_loop(registers);
    if row_loop.is_none() || registers.mode.moves_vgprs() {
        return false;
    }
    let mut sources = [[&LaneRow::ZERO; 2]; 3];
    for (index, [low, high]) in temporaries.iter_mut().enumerate() {
        let Some(kind) = step.operation.sources.get(index) else { break };
        sources[index][0] = row_operands.inputs[index].plain_row(0, registers, low);
        if kind.is_wide() {
            sources[index][1] = row_operands.inputs[index].plain_row(1, registers, high);
        }
    }
    let active = row_operands.active(registers);
    let batch = &mut Batch {
        sources,
        carries: registers.scalar[usize::from(row_operands.carries)],
        active,
        first_lane: u32::from(row_operands.row) * ROW_LANES as u32,
        mode: registers.mode,
        controls: row_operands.controls,
    };
    // There is a row loop, so nothing keeps count of exceptions.
    let flags = step.compute_row(row_loop, batch, result, &mut Exceptions::empty());
    if row_operands.has_flags {
        row_operands.write_flags(registers, flags);
    }
    match simd::shared(registers.vgpr_rows_mut()).get(row_operands.output[0] as usize) {
        Some(old) if row_operands.dwords == 1 => simd::host!().blend(old, simd::chunks(&result[0]), active),
        _ => return write_rows(row_operands, registers, result, active),
    }
    true
}

/// Always gives `true`, so that a handler can end with a jump to it.
#[multiversion(targets("x86_64+avx512dq+bmi1+bmi2+lzcnt+popcnt", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
#[inline(never)]
pub fn write_rows(row_operands: &RowOperands, registers: &mut RegisterFile, rows: &Results, active: u32) -> bool {
    let (vgprs, host) = (simd::shared(registers.vgpr_rows_mut()), simd::host!());
    let old = |dword: usize| vgprs.get(row_operands.output[dword] as usize);
    match (row_operands.dwords, old(0), old(1)) {
        (1, Some(low), _) => host.blend(low, simd::chunks(&rows[0]), active),
        (2, Some(low), Some(high)) => {
            host.blend(low, simd::chunks(&rows[0]), active);
            host.blend(high, simd::chunks(&rows[1]), active);
        }
        (0, ..) => {}
        (dwords, ..) => {
            merge(row_operands, registers, &rows[0], active, host);
            if dwords == 2 {
                row_operands.step.destination.write(registers, 1, row_operands.row.into(), &rows[1], active);
            }
        }
    }
    true
}

/// The first dword, into an AGPR, or a part of a register.
#[inline(always)]
fn merge(row_operands: &RowOperands, registers: &mut RegisterFile, values: &LaneRow, active: u32, host: impl Host) {
    let (destination, mut values) = (row_operands.step.destination, *simd::chunks(values));
    let old = registers.row_mut(destination.register.file, destination.register.index, row_operands.row.into());
    let old = &simd::shared(std::slice::from_mut(old))[0];
    simd::for_each_chunk!(|at| {
        let (mut lanes, old) = (simd::lanes(values[at]), simd::lanes(old[at].get()));
        for place in 0..CHUNK_LANES {
            lanes[place] = destination.merged(old[place], lanes[place]);
        }
        values[at] = simd::chunk(lanes);
    });
    host.blend(old, &values, active);
}
