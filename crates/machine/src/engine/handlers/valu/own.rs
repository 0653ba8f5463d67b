//! The handler that a hot operation has to itself, with the arithmetic compiled into it.

use multiversion::multiversion;

use super::chunk::{Comparing, Computed, Operand, Sources, Way};
use super::rows::{by_row_loop, write_rows};
use crate::engine::micro_op::{Context, Handler, Temporaries};
use crate::engine::operands::{Input, Operands, Rows};
use crate::engine::simd::{self, CHUNK_LANES, CHUNKS, Chunks, Host, SharedRow, blend};
use crate::semantics::float::FloatFormat;
use crate::semantics::valu::operation::{Arithmetic, Controls, uses_float_of, uses_floats};
use crate::state::mode::Mode;
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile, Scalars};

/// Chooses an operation's own handler, for the host's processor. One whose carry goes to `null` need not work it out.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn handler<A: Arithmetic, W: Way>(keeps_flags: bool) -> Handler {
    if const { A::HAS_FLAG } && keeps_flags {
        |operands, registers, context| run::<A, W, true, false>(operands, registers, context, simd::host!())
    } else {
        |operands, registers, context| run::<A, W, false, false>(operands, registers, context, simd::host!())
    }
}

/// The handler of a compare of integers, with its relations compiled in.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn comparing<A: Arithmetic>(relations: u8) -> Option<Handler> {
    macro_rules! one_of {
        ($($relations:literal)*) => {
            match relations {
                $($relations => |operands, registers, context| {
                    run::<A, Comparing<$relations>, true, false>(operands, registers, context, simd::host!())
                },)*
                _ => return None,
            }
        };
    }
    let handler: Handler = one_of!(1 2 3 4 5 6);
    Some(handler)
}

/// As [`handler`], for the other usual MODE, which flushes f32 denormals.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
#[inline(never)]
fn flushing<A: Arithmetic, W: Way, const FLAGS: bool>(
    operands: &Operands,
    registers: &mut RegisterFile,
    context: &mut Context<'_>,
) -> bool {
    run::<A, W, FLAGS, true>(operands, registers, context, simd::host!())
}

#[inline(always)]
fn run<A: Arithmetic, W: Way, const FLAGS: bool, const FLUSHES: bool>(
    operands: &Operands,
    registers: &mut RegisterFile,
    context: &mut Context<'_>,
    host: impl Host,
) -> bool {
    let Operands::Vector(row_operands) = operands else { return false };
    let uses_floats = const { uses_floats(A::SOURCES, A::RESULT) };
    let denormals = Mode::KEEP_DENORMALS ^ if FLUSHES { Mode::denormal_bits(FloatFormat::F32) } else { 0 };
    if (registers.mode.bits ^ denormals) & row_operands.mode_bits != 0 || uses_floats && registers.tracks_exceptions {
        if !uses_floats || registers.mode.moves_vgprs() {
            return false;
        }
        if const { !FLUSHES && uses_float_of(32, A::SOURCES, A::RESULT) } {
            return flushing::<A, W, FLAGS>(operands, registers, context);
        }
        return by_row_loop(operands, registers, context);
    }
    let (mut mode, active) = (registers.mode.with_denormals(false), row_operands.active(registers));
    mode.bits |= denormals;
    let (scalars, vgprs) = registers.scalars_and_vgprs();
    let (vgprs, Temporaries { sources: [a, b, c], result: temporary, .. }) =
        (simd::shared(vgprs), &mut *context.temporaries);
    let sources = Sources {
        sources: [
            row_operands.inputs[0].operand::<A>(0, scalars, vgprs, a),
            row_operands.inputs[1].operand::<A>(1, scalars, vgprs, b),
            row_operands.inputs[2].operand::<A>(2, scalars, vgprs, c),
        ],
        carries: scalars[usize::from(row_operands.carries)],
        first_lane: u32::from(row_operands.row) * ROW_LANES as u32,
        mode,
        controls: Controls { clamp: false, ..row_operands.controls },
    };
    let dwords = const { A::RESULT.dwords() as usize };
    let (mut held, mut flags) = ([[simd::zero(); CHUNKS]; 2], 0);
    let (mut doubts, mut any_doubts) = ([simd::zero(); CHUNKS], simd::zero());
    simd::for_each_chunk!(as a loop if cfg!(target_arch = "wasm32") && (FLUSHES || is_long::<A>()), |at| {
        let Computed { result, is_set, is_doubtful } = W::compute::<A>(&sources, at, host);
        for dword in 0..dwords {
            held[dword][at] = result[dword];
        }
        if FLAGS {
            flags |= host.signs(is_set) << (at * CHUNK_LANES);
        }
        (doubts[at], any_doubts) = (is_doubtful, host.either(any_doubts, is_doubtful));
    });
    // Inactive lanes often hold NaNs.
    if uses_floats && host.signs(any_doubts) != 0 {
        let mut lanes = 0;
        simd::for_each_chunk!(|at| { lanes |= host.signs(doubts[at]) << (at * CHUNK_LANES) });
        if lanes & active != 0 {
            return by_row_loop(operands, registers, context);
        }
    }
    let is_written = dwords == 0 || write_in_place(vgprs, row_operands.output, &held[..dwords], active).is_some();
    for dword in (0..dwords).filter(|_| !is_written) {
        *simd::chunks_mut(&mut temporary[dword]) = held[dword];
    }
    if FLAGS {
        row_operands.write_flags(registers, flags & active);
    }
    is_written || write_rows(row_operands, registers, &context.temporaries.result, active)
}

/// Whether the arithmetic is too long to be worth downloading once for each chunk.
const fn is_long<A: Arithmetic>() -> bool {
    let (sources, result) = (A::SOURCES, A::RESULT);
    uses_float_of(16, sources, result)
        || uses_float_of(64, sources, result)
        || uses_floats(sources, result) && sources.len() == 3
}

/// `None` unless the result goes to whole VGPRs.
#[inline(always)]
fn write_in_place(vgprs: &[SharedRow], rows: Rows, result: &[Chunks], active: u32) -> Option<()> {
    let (low, high) = (vgprs.get(rows[0] as usize)?, vgprs.get(rows[result.len() - 1] as usize)?);
    blend(low, &result[0], active);
    if let [_, upper] = result {
        blend(high, upper, active);
    }
    Some(())
}

/// The rows of an operand's two dwords, if it is a VGPR. A narrow one gives its first twice.
#[inline(always)]
fn places(vgprs: &[SharedRow], rows: Rows, is_wide: bool) -> Option<[&SharedRow; 2]> {
    Some([vgprs.get(rows[0] as usize)?, vgprs.get(rows[usize::from(is_wide)] as usize)?])
}

impl Input {
    /// Source `index` of an operation, as its own handler reads it.
    #[inline(always)]
    pub(super) fn operand<'a, A: Arithmetic>(
        &'a self,
        index: usize,
        scalars: &Scalars,
        vgprs: &'a [SharedRow],
        temporaries: &'a mut [LaneRow; 2],
    ) -> Operand<'a> {
        let Some(kind) = A::SOURCES.get(index) else { return Operand::Uniform(0) };
        if A::UNIFORM >> index & 1 == 0 {
            return Operand::Rows(self.rows(kind.is_wide(), scalars, vgprs, temporaries));
        }
        Operand::Uniform(match &self.constant {
            Some(rows) => simd::lanes(rows[0][0].get())[0],
            None => scalars[usize::from(self.scalar.unwrap_or(0))],
        })
    }

    #[inline(always)]
    fn rows<'a>(
        &'a self,
        is_wide: bool,
        scalars: &Scalars,
        vgprs: &'a [SharedRow],
        temporaries: &'a mut [LaneRow; 2],
    ) -> [&'a SharedRow; 2] {
        if let Some(rows) = places(vgprs, self.rows, is_wide) {
            return rows;
        }
        if let Some(rows) = &self.constant {
            return rows.each_ref();
        }
        if let Some(index) = self.scalar {
            for dword in 0..=u8::from(is_wide) {
                let value = scalars[usize::from(index.wrapping_add(dword))];
                *simd::chunks_mut(&mut temporaries[usize::from(dword)]) = [simd::chunk([value; CHUNK_LANES]); CHUNKS];
            }
        }
        let temporaries = simd::shared(temporaries);
        if !is_wide {
            return [&temporaries[0], &temporaries[1]];
        }
        // Modifiers leave the low dword of an f64 as it is.
        let (low, high) = (vgprs.get(self.rows[0] as usize), vgprs.get(self.rows[1] as usize));
        [low.unwrap_or(&temporaries[0]), high.unwrap_or(&temporaries[1])]
    }
}
