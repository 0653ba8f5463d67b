//! The handler that a hot operation has to itself, with the arithmetic compiled into it.

use multiversion::multiversion;

use super::rows::{by_row_loop, write_rows};
use crate::engine::micro_op::{Context, Handler, Temporaries};
use crate::engine::operands::{Input, Operands, Rows};
use crate::engine::simd::{self, CHUNK_LANES, CHUNKS, Chunk, Host, SharedRow, blend};
use crate::semantics::float::Env;
use crate::semantics::valu::operation::{Arithmetic, Controls, Lane, uses_floats};
use crate::state::mode::Mode;
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile, Scalars};

/// Chooses an operation's own handler, for the host's processor. One whose carry goes to `null` need not operands it out.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn handler<A: Arithmetic, const FUSED: bool>(keeps_flags: bool) -> Handler {
    if const { A::HAS_FLAG } && keeps_flags {
        |operands, registers, context| run::<A, FUSED, true>(operands, registers, context, simd::host!())
    } else {
        |operands, registers, context| run::<A, FUSED, false>(operands, registers, context, simd::host!())
    }
}

#[inline(always)]
fn run<A: Arithmetic, const FUSED: bool, const FLAGS: bool>(
    operands: &Operands,
    registers: &mut RegisterFile,
    context: &mut Context<'_>,
    host: impl Host,
) -> bool {
    let Operands::Vector(row_operands) = operands else { return false };
    let uses_floats = const { uses_floats(A::SOURCES, A::RESULT) };
    if row_operands.is_ruled_out(registers, uses_floats) {
        return false;
    }
    let (mode, active) = (registers.mode.with_denormals(true), row_operands.active(registers));
    let (scalars, vgprs) = registers.scalars_and_vgprs();
    let (vgprs, Temporaries { sources: [a, b, c], result: temporary }) =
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
    let in_place = places(vgprs, row_operands.output, dwords == 2).filter(|_| uses_floats || active == u32::MAX);
    let output = in_place.unwrap_or(simd::shared(temporary).first_chunk::<2>().expect("two rows").each_ref());
    let (mut held, mut flags, mut doubts) = ([[simd::zero(); CHUNKS]; 2], 0, simd::zero());
    simd::for_each_chunk!(|at| {
        let Computed { result, is_set, is_doubtful } = sources.compute::<A, FUSED>(at);
        for dword in 0..dwords {
            // A result that may be in doubt must not overwrite a source yet.
            if uses_floats { held[dword][at] = result[dword] } else { output[dword][at].set(result[dword]) }
        }
        if FLAGS {
            flags |= host.signs(is_set) << (at * CHUNK_LANES);
        }
        doubts = host.either(doubts, is_doubtful);
    });
    if uses_floats && host.signs(doubts) != 0 {
        return by_row_loop(operands, registers, context);
    }
    for dword in (0..dwords).filter(|_| uses_floats) {
        blend(output[dword], &held[dword], active);
    }
    let is_written = dwords == 0 || in_place.is_some();
    if FLAGS {
        row_operands.write_flags(registers, flags & active);
    }
    is_written || write_rows(row_operands, registers, &context.temporaries.result, active)
}

/// The rows of an operand's two dwords, if it is a VGPR. A narrow one gives its first twice.
#[inline(always)]
fn places(vgprs: &[SharedRow], rows: Rows, is_wide: bool) -> Option<[&SharedRow; 2]> {
    Some([vgprs.get(rows[0] as usize)?, vgprs.get(rows[usize::from(is_wide)] as usize)?])
}

impl Input {
    /// Source `index` of an operation, as its own handler reads it.
    #[inline(always)]
    fn operand<'a, A: Arithmetic>(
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
        [&temporaries[0], &temporaries[1]]
    }
}

#[derive(Clone, Copy)]
enum Operand<'a> {
    Rows([&'a SharedRow; 2]),
    Uniform(u32),
}

struct Sources<'a> {
    sources: [Operand<'a>; 3],
    carries: u32,
    first_lane: u32,
    mode: Mode,
    controls: Controls,
}

/// One chunk's two dwords of results, and its masks.
struct Computed {
    result: [Chunk; 2],
    is_set: Chunk,
    is_doubtful: Chunk,
}

impl Sources<'_> {
    #[inline(always)]
    fn compute<A: Arithmetic, const FUSED: bool>(&self, at: usize) -> Computed {
        let fetch = |source: usize, dword: usize| match self.sources[source] {
            Operand::Rows(rows) => rows[dword][at].get(),
            Operand::Uniform(value) => simd::chunk([if dword == 0 { value } else { 0 }; CHUNK_LANES]),
        };
        // WebAssembly has no fused multiply-add, and the way round that is written by hand for whole chunks.
        #[cfg(target_arch = "wasm32")]
        if FUSED {
            let sources = [fetch(0, 0), fetch(1, 0), fetch(2, 0)];
            let (result, is_doubtful) = crate::semantics::float::unfused::fma_of_chunks(sources);
            return Computed { result: [result; 2], is_set: simd::zero(), is_doubtful };
        }
        let dwords = |source: usize| [simd::lanes(fetch(source, 0)), simd::lanes(fetch(source, 1))];
        let (sources, carries) = ([dwords(0), dwords(1), dwords(2)], simd::mask(self.carries, at));
        let [mut low, mut high, mut is_set, mut is_doubtful] = [[0; CHUNK_LANES]; 4];
        for place in 0..CHUNK_LANES {
            let source = |index: usize| u64::from(sources[index][0][place]) | u64::from(sources[index][1][place]) << 32;
            let lane = Lane {
                env: Env::quick(self.mode),
                index: self.first_lane + (at * CHUNK_LANES + place) as u32,
                carry: carries[place] >> 31 == 1,
                controls: self.controls,
            };
            let (value, flag) = A::apply(&lane, [source(0), source(1), source(2)]);
            (low[place], high[place]) = (value as u32, (value >> 32) as u32);
            is_set[place] = u32::from(flag).wrapping_neg();
            is_doubtful[place] = u32::from(lane.is_doubtful()).wrapping_neg();
        }
        let result = [simd::chunk(low), simd::chunk(high)];
        Computed { result, is_set: simd::chunk(is_set), is_doubtful: simd::chunk(is_doubtful) }
    }
}
