//! The fast path of a scalar load: dwords from an address in SGPRs, into SGPRs.

use std::cell::Cell;

use wavestep_code::isa::{Registers, scalar};

use crate::engine::micro_op::{Context, Handler, MicroOp};
use crate::engine::operands::{Operands, ScalarLoad};
use crate::semantics::smem::ScalarAccess;
use crate::semantics::vmem::action::Action;
use crate::state::access::{AccessKind, MemoryRecord, Piece, Space};
use crate::state::memory::{Memory, RegionKind};
use crate::state::registers::RegisterFile;

pub fn lower(op: &ScalarAccess) -> Option<MicroOp> {
    let is_load = matches!(op.action, Action::Load(element) if element.bytes >= 4) && !op.through_descriptor;
    let data = op.data.filter(|data| is_load && data.first + data.count <= scalar::TTMP0)?;
    let handler: Handler = match data.count {
        1 => load::<1>,
        2 => load::<2>,
        3 => load::<3>,
        4 => load::<4>,
        8 => load::<8>,
        16 => load::<16>,
        _ => return None,
    };
    let load = ScalarLoad {
        base: op.base.as_plain()?,
        scalar_offset: op.scalar_offset.as_plain().filter(|_| op.scale == 1)?,
        offset: op.offset & !3,
        first: data.first as u8,
        dwords: data.count as u8,
        region: Cell::default(),
    };
    Some(MicroOp::new(handler, Operands::ScalarLoad(load)))
}

impl ScalarLoad {
    #[inline(always)]
    fn address(&self, registers: &RegisterFile) -> u64 {
        let offset = (self.scalar_offset.read(registers) & !3).wrapping_add_signed(self.offset);
        (self.base.read(registers) & !3).wrapping_add(offset)
    }

    /// For dwords that lie in one page of the region that the instruction read last.
    #[inline(always)]
    fn run(&self, dwords: usize, address: u64, registers: &mut RegisterFile, memory: &Memory) -> bool {
        let region = memory.regions().get(self.region.get()).filter(|region| region.kind != RegionKind::Scratch);
        let bytes = region.and_then(|region| region.at(address, 4 * dwords));
        let Some((bytes, data)) = bytes.zip(registers.scalar[usize::from(self.first)..].get_mut(..dwords)) else {
            memory.remember(address, &self.region);
            return false;
        };
        bytemuck::cast_slice_mut(data).copy_from_slice(bytes);
        true
    }

    /// As its handler, and makes the record that an observer reads.
    pub fn run_recorded(&self, registers: &mut RegisterFile, memory: &Memory, record: &mut MemoryRecord) -> bool {
        let (address, dwords) = (self.address(registers), u32::from(self.dwords));
        if !self.run(dwords as usize, address, registers, memory) {
            return false;
        }
        record.begin(AccessKind::Read, true, (0..dwords).map(|index| Piece { at: 4 * index, size: 4 }));
        record.add_lane(0, (Space::Global, address), false);
        let values = &registers.scalar[self.first.into()..][..self.dwords.into()];
        record.add_scalars(Registers::scalar(self.first.into(), self.dwords.into()), values);
        true
    }
}

fn load<const DWORDS: usize>(operands: &Operands, registers: &mut RegisterFile, context: &mut Context<'_>) -> bool {
    let Operands::ScalarLoad(load) = operands else { return false };
    load.run(DWORDS, load.address(registers), registers, context.memory)
}
