//! The handlers that put a dword of a source in the temporaries, for the micro-op that follows. They take no notice of
//! GPR indexing, under which that one declines.

use multiversion::multiversion;

use crate::engine::micro_op::{Context, Handler, handler};
use crate::engine::operands::{Operands, Preparation};
use crate::engine::simd::{self, CHUNKS, Host};
use crate::semantics::valu::operand::{Part, Place, Source};
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile};

#[multiversion(targets("x86_64+avx512dq+bmi1+bmi2+lzcnt+popcnt", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn handler(has_dpp: bool) -> Handler {
    if has_dpp { handler!(=> from_other_lane) } else { handler!(=> in_lane) }
}

#[inline(always)]
fn in_lane(operands: &Operands, registers: &mut RegisterFile, context: &mut Context<'_>, _: impl Host) -> bool {
    let Operands::Preparation(Preparation { source, index, row, dword, .. }) = operands else { return false };
    let prepared = &mut context.temporaries.sources[*index][usize::from(*dword)];
    match source.place {
        Place::Vector(at) => modify(source, *dword, registers.row(at.file, at.index + dword, *row), prepared),
        place => {
            let value = source.modified(*dword, (place.uniform(registers) >> (32 * dword)) as u32);
            *simd::chunks_mut(prepared) = [simd::splat(value); CHUNKS];
        }
    }
    true
}

/// For DPP. Declines if a lane is disabled for want of an active lane to read.
#[inline(always)]
fn from_other_lane(operands: &Operands, registers: &mut RegisterFile, context: &mut Context<'_>, _: impl Host) -> bool {
    let Operands::Preparation(Preparation { source, index, row, dword, dpp: Some(dpp) }) = operands else {
        return false;
    };
    let (Place::Vector(at), (readers, writers)) = (source.place, dpp.readers_and_writers(registers)) else {
        return false;
    };
    let (lanes, mut moved) = (registers.lanes(at.file, at.index + dword), LaneRow::ZERO);
    match (lanes.first_chunk::<{ 2 * ROW_LANES }>(), lanes.first_chunk::<ROW_LANES>()) {
        (Some(values), _) => dpp.read(values, readers, *row, &mut moved),
        (_, Some(values)) => dpp.read(values, readers, *row, &mut moved),
        _ => return false,
    }
    modify(source, *dword, &moved, &mut context.temporaries.sources[*index][usize::from(*dword)]);
    (writers ^ dpp.usual_writers()) & registers.exec() == 0
}

/// The two usual parts have code of their own, in which they are constants.
#[inline(always)]
fn modify(source: &Source, dword: u16, values: &LaneRow, modified: &mut LaneRow) {
    const HIGH_HALF: Part = Part::nth(16, 1);
    match source.part() {
        Part::WHOLE => modify_chunks(source.with_part(Part::WHOLE), dword, values, modified),
        HIGH_HALF => modify_chunks(source.with_part(HIGH_HALF), dword, values, modified),
        _ => {
            *modified = *values;
            source.modify(dword, modified);
        }
    }
}

#[inline(always)]
fn modify_chunks(source: Source, dword: u16, values: &LaneRow, modified: &mut LaneRow) {
    let (values, modified) = (*simd::chunks(values), simd::chunks_mut(modified));
    simd::for_each_chunk!(|at| {
        let mut lanes = simd::lanes(values[at]);
        for value in &mut lanes {
            *value = source.modified(dword, *value);
        }
        modified[at] = simd::chunk(lanes);
    });
}
