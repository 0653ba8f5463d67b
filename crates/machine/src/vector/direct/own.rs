//! The kernel that a hot operation has to itself, with the arithmetic compiled into it.

use multiversion::multiversion;

use super::{Input, Rows, by_row_kernel, write_rows};
use crate::float::{Env, Mode};
use crate::quick::{Kernel, Reach, Spare, Work};
use crate::registers::{ROW_LANES, RegisterFile, Row, Scalars};
use crate::simd::{self, CHUNK_LANES, CHUNKS, Chunk, Host, SharedRow};
use crate::vector::operand::blend;
use crate::vector::operation::{Arithmetic, Controls, Lane, uses_floats};

/// Chooses an operation's own kernel, for the host's processor. One whose carry goes to `null` need not work it out.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn kernel<A: Arithmetic>(keeps_flags: bool) -> Kernel {
    if const { A::HAS_FLAG } && keeps_flags {
        |work, registers, reach| run::<A, true>(work, registers, reach, simd::host!())
    } else {
        |work, registers, reach| run::<A, false>(work, registers, reach, simd::host!())
    }
}

#[inline(always)]
fn run<A: Arithmetic, const FLAGS: bool>(
    work: &Work,
    registers: &mut RegisterFile,
    reach: &mut Reach<'_>,
    host: impl Host,
) -> bool {
    let Work::Vector(direct) = work else { return false };
    let uses_floats = const { uses_floats(A::SOURCES, A::RESULT) };
    if direct.is_ruled_out(registers, uses_floats) {
        return false;
    }
    let (mode, active) = (registers.mode.with_denormals(true), direct.active(registers));
    let (scalars, vgprs) = registers.scalars_and_vgprs();
    let (vgprs, Spare { sources: [a, b, c], result: spare_result }) = (simd::shared(vgprs), &mut *reach.spare);
    let operands = Operands {
        sources: [
            direct.inputs[0].operand::<A>(0, scalars, vgprs, a),
            direct.inputs[1].operand::<A>(1, scalars, vgprs, b),
            direct.inputs[2].operand::<A>(2, scalars, vgprs, c),
        ],
        carries: scalars[usize::from(direct.carries)],
        first_lane: u32::from(direct.row) * ROW_LANES as u32,
        mode,
        controls: Controls { clamp: false, ..direct.controls },
    };
    let dwords = const { A::RESULT.dwords() as usize };
    let in_place = places(vgprs, direct.output, dwords == 2).filter(|_| uses_floats || active == u32::MAX);
    let output = in_place.unwrap_or(simd::shared(spare_result).first_chunk::<2>().expect("two rows").each_ref());
    let (mut held, mut flags, mut doubts) = ([[simd::zero(); CHUNKS]; 2], 0, simd::zero());
    simd::for_each_chunk!(|at| {
        let Computed { result, is_set, is_doubtful } = operands.compute::<A>(at);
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
        return by_row_kernel(work, registers, reach);
    }
    for dword in (0..dwords).filter(|_| uses_floats) {
        blend(output[dword], &held[dword], active);
    }
    let is_written = dwords == 0 || in_place.is_some();
    if FLAGS {
        direct.write_flags(registers, flags & active);
    }
    is_written || write_rows(direct, registers, &reach.spare.result, active)
}

/// The rows of an operand's two dwords, if it is a VGPR. A narrow one gives its first twice.
#[inline(always)]
fn places(vgprs: &[SharedRow], rows: Rows, is_wide: bool) -> Option<[&SharedRow; 2]> {
    Some([vgprs.get(rows[0] as usize)?, vgprs.get(rows[usize::from(is_wide)] as usize)?])
}

impl Input {
    /// Source `index` of an operation, as its own kernel reads it.
    #[inline(always)]
    fn operand<'a, A: Arithmetic>(
        &'a self,
        index: usize,
        scalars: &Scalars,
        vgprs: &'a [SharedRow],
        spare: &'a mut [Row; 2],
    ) -> Operand<'a> {
        let Some(kind) = A::SOURCES.get(index) else { return Operand::Uniform(0) };
        if A::UNIFORM >> index & 1 == 0 {
            return Operand::Rows(self.rows(kind.is_wide(), scalars, vgprs, spare));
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
        spare: &'a mut [Row; 2],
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
                *simd::chunks_mut(&mut spare[usize::from(dword)]) = [simd::chunk([value; CHUNK_LANES]); CHUNKS];
            }
        }
        let spare = simd::shared(spare);
        [&spare[0], &spare[1]]
    }
}

#[derive(Clone, Copy)]
enum Operand<'a> {
    Rows([&'a SharedRow; 2]),
    Uniform(u32),
}

struct Operands<'a> {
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

impl Operands<'_> {
    #[inline(always)]
    fn compute<A: Arithmetic>(&self, at: usize) -> Computed {
        let fetch = |source: usize, dword: usize| match self.sources[source] {
            Operand::Rows(rows) => rows[dword][at].get(),
            Operand::Uniform(value) => simd::chunk([if dword == 0 { value } else { 0 }; CHUNK_LANES]),
        };
        if let Some((result, is_doubtful)) = A::apply_to_chunks([fetch(0, 0), fetch(1, 0), fetch(2, 0)]) {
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
