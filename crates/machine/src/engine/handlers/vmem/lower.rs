//! The micro-op of a load or a store. The commonest ones get a handler.

use std::cell::Cell;

use wavestep_code::isa::{File, Isa, WaveSize};

use super::contiguous::handler;
use crate::engine::micro_op::MicroOp;
use crate::engine::operands::{Operands, WaveAccess};
use crate::semantics::salu::operands::Plain;
use crate::semantics::vmem::access::{Address, VectorAccess, VectorOperand};
use crate::semantics::vmem::action::Action;

/// The micro-op of an instruction that can go a whole wave at a time, and how many VGPRs must have memory for it.
pub fn lower(op: &VectorAccess, isa: Isa) -> Option<(MicroOp, u16)> {
    let access = wave_access(op, isa)?;
    let Some((is_lds, vgprs)) = suits_handler(&access, isa) else {
        return Some((MicroOp::without_handler(Operands::Access(access)), 0));
    };
    let handler = handler(isa.wave() == WaveSize::Wave64, is_lds, &access);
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
        base: base.map_or(Some(Plain::ZERO), |base| base.as_plain())?,
        offset: op.offset,
        has_signed_offsets: isa.features().signed_vector_offsets,
        element,
        stores,
        moves: moves.collect::<Option<_>>()?,
        extent: pieces.iter().map(|piece| piece.at + piece.size).max()?,
        region: Cell::default(),
        last_address: Cell::default(),
        addressing: Box::default(),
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
    let is_plain = access.element.is_whole_dwords()
        && data.clone().all(|vector| vector.file == File::Vector)
        && (address.count == 1 || access.base == Plain::ZERO);
    is_plain.then(|| (is_lds, data.map(|vector| vector.first + 1).fold(address.first + address.count, u16::max)))
}
