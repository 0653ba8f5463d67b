//! The micro-op of a load or a store. The commonest ones get a handler, which is the address stage and the mover's
//! contiguous case compiled for one wave size, space and direction.

use std::cell::Cell;

use multiversion::multiversion;
use wavestep_code::isa::{File, Isa, WaveSize, scalar};

use super::address::{Base, global_base};
use super::mover::{Reachable, Runs};
use crate::engine::micro_op::{Context, Handler, MicroOp};
use crate::engine::operands::{Operands, WaveAccess};
use crate::engine::simd::{Host, host};
use crate::semantics::salu::operands::Plain;
use crate::semantics::vmem::access::{Address, VectorAccess, VectorOperand};
use crate::semantics::vmem::action::Action;
use crate::state::access::Space;
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile};

/// The micro-op of an instruction that can go a whole wave at a time, and how many VGPRs must have memory for it.
pub fn lower(op: &VectorAccess, isa: Isa) -> Option<(MicroOp, u16)> {
    let access = wave_access(op, isa)?;
    let Some((is_lds, vgprs)) = suits_handler(&access, isa) else {
        return Some((MicroOp::new(|_, _, _| false, Operands::Access(access)), 0));
    };
    let handler = handler(isa.wave() == WaveSize::Wave64, is_lds, access.stores);
    Some((MicroOp::new(handler, Operands::Access(access)), vgprs))
}

fn wave_access(op: &VectorAccess, isa: Isa) -> Option<WaveAccess> {
    let (element, stores) = match op.action {
        _ if op.reports_status || op.scale != 1 => return None,
        Action::Load(element) => (element, false),
        Action::Store(element) => (element, true),
        _ => return None,
    };
    let pieces = op.pieces().list;
    let moves = pieces.iter().enumerate().map(|(index, piece)| {
        let (vector, index) = if stores { op.data_of(index, element.dwords())? } else { (op.destination?, index) };
        Some((VectorOperand { first: vector.first + index as u16, ..vector }, piece.at))
    });
    let base = op.base.filter(|_| !matches!(op.address, Address::Buffer { .. }));
    Some(WaveAccess {
        kind: op.address,
        address: op.vector_address,
        base: base.map_or(Some(Plain::default()), |base| base.as_plain())?,
        offset: op.offset,
        has_signed_offsets: isa.features().signed_vector_offsets,
        element,
        stores,
        moves: moves.collect::<Option<_>>()?,
        extent: pieces.iter().map(|piece| piece.at + piece.size).max()?,
        region: Cell::default(),
    })
}

/// For whole VGPRs at addresses in VGPRs: whether it goes to LDS, and how many VGPRs it reaches.
fn suits_handler(access: &WaveAccess, isa: Isa) -> Option<(bool, u16)> {
    let is_lds = match access.kind {
        Address::Lds if !isa.features().m0_limits_lds => true,
        Address::Global | Address::Flat => false,
        _ => return None,
    };
    let (address, data) = (access.address?, access.moves.iter().map(|(vector, _)| vector));
    let is_plain = access.element.is_whole_dwords() && data.clone().all(|vector| vector.file == File::Vector);
    is_plain.then(|| (is_lds, data.map(|vector| vector.first + 1).fold(address.first + address.count, u16::max)))
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn handler(is_wave64: bool, is_lds: bool, stores: bool) -> Handler {
    macro_rules! compiled {
        ($lanes:literal, $is_lds:literal, $stores:literal) => {
            |operands, file, context| contiguous::<$lanes, $is_lds, $stores>(operands, file, context, host!()).is_some()
        };
        ($lanes:literal) => {
            match (is_lds, stores) {
                (false, false) => compiled!($lanes, false, false),
                (false, true) => compiled!($lanes, false, true),
                (true, false) => compiled!($lanes, true, false),
                (true, true) => compiled!($lanes, true, true),
            }
        };
    }
    if is_wave64 { compiled!(64) } else { compiled!(32) }
}

/// With all lanes active, the address VGPRs serve as the offsets where they lie.
#[inline(always)]
fn contiguous<const N: usize, const LDS: bool, const STORES: bool>(
    operands: &Operands,
    registers: &mut RegisterFile,
    context: &mut Context<'_>,
    host: impl Host,
) -> Option<Space> {
    let Operands::Access(access @ WaveAccess { address: Some(address), .. }) = operands else { return None };
    let exec = &registers.scalar[usize::from(scalar::EXEC)..];
    if exec[0] & exec[N / ROW_LANES - 1] != u32::MAX || registers.mode.moves_vgprs() {
        return None;
    }
    let vgprs = bytemuck::must_cast_slice::<LaneRow, u32>(registers.vgpr_rows()).as_chunks::<N>().0;
    let lows = vgprs.get(usize::from(address.first))?;
    let runs = Runs::<N, 16>::find(lows, host)?;
    let base = if LDS {
        Base { space: Space::Lds, address: access.offset as u64 }
    } else {
        let highs = if address.count > 1 { Some(vgprs.get(usize::from(address.first) + 1)?) } else { None };
        global_base(access, registers, lows, highs, host).filter(|base| base.space == Space::Global)?
    };
    let mut reachable = Reachable { lds: context.lds, memory: context.memory, scratch: 0..0 };
    runs.transfer::<true>(access, STORES, base, registers, &mut reachable)
}
