//! The handler for two instructions that add 64-bit numbers a half at a time, as nearly every address is made on RDNA.
//! The carries go from one to the other as lanes, and need not be spread out again from a mask.

use multiversion::{inherit_target, multiversion};

use super::chunk::{InDwords, Operand, Sources};
use crate::engine::micro_op::{Context, PairHandler, Temporaries};
use crate::engine::operands::Operands;
use crate::engine::simd::{self, CHUNK_LANES, Host};
use crate::semantics::valu::operation::{Arithmetic, Controls};
use crate::state::registers::RegisterFile;

/// `A` adds with a carry. The first instruction is the same with none. Mostly both add a scalar or a constant.
#[multiversion(targets("x86_64+avx512dq+bmi1+bmi2+lzcnt+popcnt", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn handler<A: Arithmetic>(keeps_flags: bool, adds_uniform: bool) -> PairHandler {
    #[inherit_target]
    fn both<A: Arithmetic, const FLAGS: bool, const UNIFORM: bool>(
        low: &Operands,
        high: &Operands,
        registers: &mut RegisterFile,
        context: &mut Context<'_>,
    ) -> bool {
        run::<A, FLAGS, UNIFORM>(low, high, registers, context, simd::host!()).is_some()
    }
    match (keeps_flags, adds_uniform) {
        (false, false) => both::<A, false, false> as PairHandler,
        (false, true) => both::<A, false, true> as PairHandler,
        (true, false) => both::<A, true, false> as PairHandler,
        (true, true) => both::<A, true, true> as PairHandler,
    }
}

#[inline(always)]
fn run<A: Arithmetic, const FLAGS: bool, const UNIFORM: bool>(
    low: &Operands,
    high: &Operands,
    registers: &mut RegisterFile,
    context: &mut Context<'_>,
    host: impl Host,
) -> Option<()> {
    let (Operands::Vector(low), Operands::Vector(high), mode) = (low, high, registers.mode) else { return None };
    if mode.moves_vgprs() || low.active(registers) != u32::MAX {
        return None;
    }
    let (scalars, vgprs) = registers.scalars_and_vgprs();
    let (vgprs, Temporaries { sources: [a, b, c], result: d }) = (simd::shared(vgprs), &mut *context.temporaries);
    let outputs = [vgprs.get(low.output[0] as usize)?, vgprs.get(high.output[0] as usize)?];
    let sources = |a, b| Sources {
        sources: [a, b, Operand::Uniform(0)],
        carries: 0,
        first_lane: 0,
        mode,
        controls: Controls::default(),
    };
    let (low_addend, high_addend) = match UNIFORM {
        true => (low.inputs[0].as_uniform(scalars), high.inputs[0].as_uniform(scalars)),
        false => (low.inputs[0].operand::<A>(0, scalars, vgprs, a), high.inputs[0].operand::<A>(0, scalars, vgprs, c)),
    };
    let lows = sources(low_addend, low.inputs[1].operand::<A>(1, scalars, vgprs, b));
    let highs = sources(high_addend, high.inputs[1].operand::<A>(1, scalars, vgprs, d));
    let (mut carries, mut flags) = (0, 0);
    simd::for_each_chunk!(|at| {
        let first = InDwords::with_carries::<A>(&lows, at, &[0; CHUNK_LANES]);
        outputs[0][at].set(first.result[0]);
        let second = InDwords::with_carries::<A>(&highs, at, &simd::lanes(first.is_set));
        outputs[1][at].set(second.result[0]);
        carries |= host.signs(first.is_set) << (at * CHUNK_LANES);
        if FLAGS {
            flags |= host.signs(second.is_set) << (at * CHUNK_LANES);
        }
    });
    registers.scalar[usize::from(high.carries)] = carries;
    if FLAGS {
        high.write_flags(registers, flags);
    }
    Some(())
}
