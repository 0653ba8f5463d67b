//! The handler that a hot operation has to itself, with the arithmetic compiled into it.

use multiversion::multiversion;

use super::chunk::{Comparing, Computed, Operand, Sources, Way};
use super::rows::{by_row_loop, write_rows};
use crate::engine::micro_op::{Context, Handler, Temporaries, handler, rarely};
use crate::engine::operands::{Input, Operands, Rows};
use crate::engine::simd::{self, Any, CHUNK_LANES, CHUNKS, Chunks, Host, SharedRow};
use crate::semantics::float::FloatFormat;
use crate::semantics::valu::operation::{Arithmetic, Controls, uses_float_of, uses_floats};
use crate::state::mode::Mode;
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile, Scalars};

/// Chooses an operation's own handler, for the host's processor. One whose carry goes to `null` need not work it out.
#[multiversion(targets("x86_64+avx512dq+bmi1+bmi2+lzcnt+popcnt", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn handler<A: Arithmetic, W: Way>(keeps_flags: bool) -> Handler {
    if const { !simd::is_usual_host!() } {
        by_row_loop
    } else if const { A::HAS_FLAG } && keeps_flags {
        handler!(A: Arithmetic, W: Way => run::<A, W, true, false>)
    } else {
        handler!(A: Arithmetic, W: Way => run::<A, W, false, false>)
    }
}

/// The handler of a compare of integers, with its relations compiled in.
#[multiversion(targets("x86_64+avx512dq+bmi1+bmi2+lzcnt+popcnt", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn comparing<A: Arithmetic>(relations: u8) -> Option<Handler> {
    macro_rules! one_of {
        ($($relations:literal)*) => {
            match relations {
                $($relations => handler!(A: Arithmetic => run::<A, Comparing<$relations>, true, false>),)*
                _ => return None,
            }
        };
    }
    if const { simd::is_usual_host!() } { Some(one_of!(1 2 3 4 5 6)) } else { None }
}

/// As [`handler`], for the other usual MODE, which flushes f32 denormals.
#[multiversion(targets("x86_64+avx512dq+bmi1+bmi2+lzcnt+popcnt", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
#[inline(never)]
fn flushing<A: Arithmetic, W: Way, const FLAGS: bool>(
    operands: &Operands,
    registers: &mut RegisterFile,
    context: &mut Context<'_>,
) -> bool {
    (const { simd::is_usual_host!() }) && run::<A, W, FLAGS, true>(operands, registers, context, simd::host!())
}

#[inline(always)]
fn run<A: Arithmetic, W: Way, const FLAGS: bool, const FLUSHES: bool>(
    operands: &Operands,
    registers: &mut RegisterFile,
    context: &mut Context<'_>,
    host: impl Host,
) -> bool {
    let Operands::Vector(row_operands) = operands else {
        rarely();
        return false;
    };
    let uses_floats = const { uses_floats(A::SOURCES, A::RESULT) };
    let denormals = Mode::KEEP_DENORMALS ^ if FLUSHES { Mode::denormal_bits(FloatFormat::F32) } else { 0 };
    let unusual = registers.mode.bits ^ if uses_floats { denormals } else { 0 };
    if unusual & row_operands.mode_bits != 0 || uses_floats && registers.tracks_exceptions {
        rarely();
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
    let (vgprs, Temporaries { sources: [a, b, c], .. }) = (simd::shared(vgprs), &mut *context.temporaries);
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
    let (mut doubts, mut any_doubts) = ([simd::zero(); CHUNKS], Any::none());
    simd::for_each_chunk!(as a loop if cfg!(target_arch = "wasm32") && (FLUSHES || is_long::<A>()), |at| {
        let Computed { result, is_set, is_doubtful } = W::compute::<A>(&sources, at, &mut any_doubts, host);
        for dword in 0..dwords {
            held[dword][at] = result[dword];
        }
        if FLAGS {
            flags |= host.signs(is_set) << (at * CHUNK_LANES);
        }
        doubts[at] = is_doubtful;
    });
    // Inactive lanes often hold NaNs.
    if uses_floats && host.is_set(any_doubts) {
        rarely();
        let mut lanes = 0;
        simd::for_each_chunk!(|at| { lanes |= host.signs(doubts[at]) << (at * CHUNK_LANES) });
        if lanes & active != 0 {
            return by_row_loop(operands, registers, context);
        }
    }
    let is_written = dwords == 0 || write_in_place(vgprs, row_operands.output, &held[..dwords], active, host).is_some();
    if FLAGS {
        row_operands.write_flags(registers, flags & active);
    }
    if is_written {
        return true;
    }
    rarely();
    for (row, held) in context.temporaries.result.iter_mut().zip(&held[..dwords]) {
        *simd::chunks_mut(row) = *held;
    }
    write_rows(row_operands, registers, &context.temporaries.result, active)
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
fn write_in_place(vgprs: &[SharedRow], rows: Rows, result: &[Chunks], active: u32, host: impl Host) -> Option<()> {
    let (low, high) = (vgprs.get(rows[0] as usize)?, vgprs.get(rows[result.len() - 1] as usize)?);
    host.blend(low, &result[0], active);
    if let [_, upper] = result {
        host.blend(high, upper, active);
    }
    Some(())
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
            let [low, high] = temporaries;
            let low = self.row(0, scalars, vgprs, low);
            return Operand::Rows([low, if kind.is_wide() { self.row(1, scalars, vgprs, high) } else { low }]);
        }
        self.as_uniform(scalars)
    }

    /// For a constant or a scalar register.
    #[inline(always)]
    pub(super) fn as_uniform(&self, scalars: &Scalars) -> Operand<'static> {
        Operand::Uniform(self.uniform.read_narrow(scalars) as u32)
    }

    #[inline(always)]
    fn row<'a>(
        &'a self,
        dword: usize,
        scalars: &Scalars,
        vgprs: &'a [SharedRow],
        room: &'a mut LaneRow,
    ) -> &'a SharedRow {
        if let Some(row) = vgprs.get(self.rows[dword] as usize) {
            return row;
        }
        rarely();
        if let Some(rows) = &self.constant {
            return &rows[dword];
        }
        if let Some(index) = self.scalar {
            *simd::chunks_mut(room) = [simd::splat(scalars[usize::from(index.wrapping_add(dword as u8))]); CHUNKS];
        }
        &simd::shared(std::slice::from_mut(room))[0]
    }
}
