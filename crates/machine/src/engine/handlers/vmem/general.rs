//! The general path of a load or a store: the address stage and the mover.

use multiversion::multiversion;

use super::address;
use super::mover;
use super::window::Reachable;
use crate::engine::operands::WaveAccess;
use crate::engine::simd::{Host, host};
use crate::semantics::vmem::access::VectorAccess;
use crate::semantics::vmem::accessor::Accessor;

/// Returns whether it did the instruction. If not, it changed nothing.
#[multiversion(targets("x86_64+avx512dq+bmi1+bmi2+lzcnt+popcnt", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn execute(accessor: &mut Accessor<'_>, op: &VectorAccess, access: &WaveAccess) -> bool {
    let (registers, host) = (&accessor.wave.registers, host!());
    match registers.lane_count() {
        _ if accessor.trace.is_some() => false,
        _ if registers.exec() == 0 => true,
        32 => run::<32>(accessor, op, access, host).is_some(),
        _ => run::<64>(accessor, op, access, host).is_some(),
    }
}

#[inline(always)]
fn run<const N: usize>(
    accessor: &mut Accessor<'_>,
    op: &VectorAccess,
    access: &WaveAccess,
    host: impl Host,
) -> Option<()> {
    let (mut offsets, lds_limit) = ([0; N], accessor.lds_limit() as usize);
    let scratch = accessor.wave.scratch..accessor.wave.scratch + accessor.settings.wave_scratch_bytes();
    let registers = &mut accessor.wave.registers;
    let base = address::resolve(op, access, registers, &mut offsets, host)?;
    let mut reachable = Reachable { lds: &mut accessor.lds[..lds_limit], memory: accessor.memory, scratch };
    mover::transfer(op, access, (base, &offsets), registers, &mut reachable)?;
    if base.dropped != 0 {
        accessor.flag_out_of_range();
    }
    Some(())
}
