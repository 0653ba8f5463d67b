//! gfx1250's tensor copies: one tile between memory and LDS, once for the wave, whatever EXEC holds.

use wavestep_code::isa::info::{AtomicOp, Class};
use wavestep_code::isa::layout::tensor::{Run, TensorDescriptor, Tile, groups_of};
use wavestep_code::isa::{Instruction, Registers};

use super::vmem::accessor::{Accessor, Outcome, Place, linear};
use super::vmem::atomic::Atomic;
use crate::state::access::{AccessKind, Space};
use crate::state::address::is_host_service;

/// The most that one instruction moves, which is over three times the largest LDS. It bounds the time that a step
/// takes, and the size of its record.
pub const MOST_TILE_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub struct TensorCopy {
    groups: Vec<Registers>,
    stores: bool,
}

impl TensorCopy {
    pub fn new(instruction: &Instruction) -> Option<Self> {
        let groups = groups_of(instruction);
        (groups.len() >= 2).then(|| Self { groups, stores: instruction.class() == Class::StoreFromLds })
    }

    pub fn sentence(&self) -> &'static str {
        match self.stores {
            false => {
                "Copies the tile that its descriptor names from a tensor in global memory to LDS, once for the whole \
                 wave. What lies outside the tensor becomes zeros."
            }
            true => {
                "Copies the tile that its descriptor names from LDS to a tensor in global memory, once for the whole \
                 wave. What lies outside the tensor is dropped."
            }
        }
    }
}

impl Accessor<'_> {
    /// As on hardware, a bad address does not stop the copy: the fault comes at its end.
    #[inline(never)]
    pub fn copy_tile(&mut self, op: &TensorCopy) -> Outcome {
        let descriptor = TensorDescriptor::read(&op.groups, |index| self.wave.registers.read_scalar(index));
        self.trace.iter_mut().for_each(|trace| trace.tensor = Some(descriptor));
        let Some(tile) = descriptor.tile(op.stores) else { return Outcome::Done };
        // A load has nothing to do past the end of LDS. A store writes zeros from there.
        let (limit, reach) = (self.lds.len() as u64, if op.stores { u64::MAX } else { self.lds.len() as u64 });
        if tile.bytes().min(reach).saturating_mul(tile.turns) > MOST_TILE_BYTES {
            return Outcome::TooLarge;
        }
        self.begin_record(if op.stores { AccessKind::Write } else { AccessKind::Read }, true, &[]);
        let mut overrun = tile.lds_end().filter(|&end| !op.stores && end > limit).map(|_| tile.lds.max(limit));
        let mut fault = None;
        for turn in (0..tile.turns).take_while(|_| tile.bytes() > 0) {
            for run in tile.runs(turn).take_while(|run| run.lds < reach) {
                if op.stores && run.global.is_some() && run.lds + run.bytes > limit {
                    overrun.get_or_insert(run.lds.max(limit));
                }
                fault = fault.or(self.copy_run(&tile, run, op.stores));
            }
        }
        let lost_barrier = tile.barrier.and_then(|address| self.arrive_once(address));
        let overrun = overrun.or(lost_barrier);
        self.record_lane(0, (Space::Global, tile.global), overrun.map(|_| Place::Nowhere).as_slice());
        match (fault, overrun) {
            (Some(address), _) => Outcome::Fault { address, lane: None },
            (_, Some(address)) => {
                Outcome::PastLds { lane: None, address: address.min(u32::MAX.into()) as u32, limit: limit as u32 }
            }
            _ => Outcome::Done,
        }
    }

    /// Gives the address back if it lies past the end of LDS.
    fn arrive_once(&mut self, address: u32) -> Option<u64> {
        let place = self.in_lds(address, 8);
        self.modify(Atomic::new(AtomicOp::BarrierArrive, 8)?, place, None, [1, 0], None);
        (place == Place::Nowhere).then_some(address.into())
    }

    fn holds_tensors(&self, address: u64, bytes: u64, stores: bool) -> bool {
        self.memory.allows(address, bytes as usize, stores)
            && self.space(address) == Space::Global
            && !is_host_service(address)
    }

    /// Gives its first bad address.
    fn copy_run(&mut self, tile: &Tile, run: Run, stores: bool) -> Option<u64> {
        let is_plain = self.trace.is_none()
            && run.lds + run.bytes <= self.lds.len() as u64
            && run.global.is_none_or(|address| self.holds_tensors(address, run.bytes, stores));
        if !is_plain {
            return self.copy_elements(run, tile.element_bytes.min(4) as u32, stores);
        }
        let lds = &mut self.lds[run.lds as usize..][..run.bytes as usize];
        match (run.global, stores) {
            (Some(address), false) => self.memory.read(address, lds),
            (Some(address), true) => self.memory.write(address, lds),
            (None, false) => lds.fill(0),
            (None, true) => {}
        }
        None
    }

    /// The reference, which also makes the record: each piece's read, and then its write.
    fn copy_elements(&mut self, run: Run, size: u32, stores: bool) -> Option<u64> {
        let is_whole = run.global.is_some_and(|address| self.holds_tensors(address, run.bytes, stores));
        let mut fault = None;
        for at in (0..run.bytes).step_by(size as usize) {
            let lds = u32::try_from(run.lds + at).map_or(Place::Nowhere, |address| self.in_lds(address, size));
            let address = run.global.map(|start| start.wrapping_add(at));
            let good = address.filter(|&address| is_whole || self.holds_tensors(address, size.into(), stores));
            fault = fault.or(address.filter(|_| good.is_none()));
            let global = good.map_or(Place::Nowhere, linear);
            let (from, to) = if stores { (lds, global) } else { (global, lds) };
            if to != Place::Nowhere {
                let value = self.read(from, size, None, None);
                self.write(AccessKind::Write, to, size, None, value, None);
            }
        }
        fault
    }
}
