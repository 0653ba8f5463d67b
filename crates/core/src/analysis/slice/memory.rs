//! Undoes a load, a store, an atomic or a copy, from the record of its accesses.

use super::live::{Lanes, Live, Need};
use super::operation::Operation;
use super::record::Executed;
use crate::analysis::lanes::Transposed;
use crate::analysis::{bits_of, bytes_of};
use crate::isa::info::{AtomicOp, MemoryInfo, Part, Pattern};
use crate::isa::{Registers, Role};
use crate::machine::{AccessKind, MemoryAccess, Space};

struct Undoing<'a> {
    executed: &'a Executed,
    operation: &'a Operation,
    info: MemoryInfo,
    live: &'a mut Live,
    needs: &'a mut Vec<Need>,
    /// The live bits of the registers that it wrote.
    results: Vec<(Registers, Lanes)>,
}

pub fn undo(executed: &Executed, operation: &Operation, live: &mut Live, needs: &mut Vec<Need>) {
    let (inst, exec, mut results) = (&operation.inst, executed.operands.exec, Vec::new());
    for result in operation.results() {
        let is_every_lane = !result.is_vector() || inst.crosses_lanes && exec != 0;
        let written =
            |lane: usize| if is_every_lane || exec >> lane & 1 == 1 { operation.written_bits(result) } else { 0 };
        results.extend(result.registers.each().filter_map(|it| Some((it, live.take(executed.wave, it, &written)?))));
    }
    let mut undoing =
        Undoing { executed, operation, info: inst.info().memory.unwrap_or_default(), live, needs, results };
    if matches!(undoing.info.pattern, Pattern::Transposed { .. }) {
        return undoing.transposing_load();
    }
    for (index, access) in executed.accesses.iter().enumerate().rev() {
        let previous = executed.accesses[..index].last().filter(|it| it.lane == access.lane);
        match access.kind {
            AccessKind::Read => undoing.read(access, previous),
            AccessKind::Write => undoing.write(access, previous),
            AccessKind::Atomic => undoing.atomic(access, previous),
        }
    }
}

fn lane_of(access: &MemoryAccess) -> usize {
    access.lane.unwrap_or(0).into()
}

fn all_bytes(access: &MemoryAccess) -> u8 {
    u8::MAX >> (8 - access.size.clamp(1, 8))
}

impl Undoing<'_> {
    fn owner(&self, access: &MemoryAccess) -> (Space, u64) {
        (access.space, if access.space == Space::Lds { self.executed.workgroup } else { self.executed.wave })
    }

    fn add(&mut self, access: &MemoryAccess, bytes: u8) {
        self.live.add_bytes(self.owner(access), access.address, bytes & all_bytes(access));
    }

    fn take(&mut self, access: &MemoryAccess) -> u8 {
        self.live.take_bytes(self.owner(access), access.address, all_bytes(access))
    }

    fn is_wanted(&self, lane: usize) -> bool {
        self.results.iter().any(|(_, lanes)| lanes[lane] != 0)
    }

    /// The register that an access moves as it is, and the byte of it where the access starts.
    fn place(&self, access: &MemoryAccess, previous: Option<&MemoryAccess>) -> Option<(Registers, u8)> {
        let is_formatted = matches!(self.info.pattern, Pattern::Formatted { .. });
        let register = access.registers.filter(|it| it.count == 1 && !is_formatted)?;
        // Interleaving splits an unaligned piece of scratch in two.
        let head = previous.filter(|it| it.registers == access.registers).map_or(0, |it| it.size % 4);
        Some((register, head + if self.info.element.part == Part::High { 2 } else { 0 }))
    }

    fn read(&mut self, access: &MemoryAccess, previous: Option<&MemoryAccess>) {
        let bytes = match self.place(access, previous) {
            Some((register, start)) => {
                let wanted = self.results.iter().find(|it| it.0 == register).map_or(0, |it| it.1[lane_of(access)]);
                let bytes = bytes_of(wanted) >> start;
                let has_sign = self.info.element.signed && bytes > all_bytes(access);
                bytes | u8::from(has_sign) << (access.size - 1)
            }
            None if access.registers.is_some() && self.is_wanted(lane_of(access)) => u8::MAX,
            None => 0,
        };
        self.add(access, bytes);
    }

    fn write(&mut self, access: &MemoryAccess, previous: Option<&MemoryAccess>) {
        match (self.take(access), self.place(access, previous)) {
            (0, _) => {}
            (bytes, Some((register, start))) => self.needs.push((register, lane_of(access), bits_of(bytes << start))),
            (bytes, None) => self.add_data(access, previous, bytes, u32::MAX),
        }
    }

    /// These bits of its registers or, for a copy, these bytes of the read before it. A write after no read is a 0.
    fn add_data(&mut self, access: &MemoryAccess, previous: Option<&MemoryAccess>, bytes: u8, bits: u32) {
        match (access.registers, previous.filter(|it| it.kind == AccessKind::Read)) {
            (Some(registers), _) => self.needs.extend(registers.each().map(|it| (it, lane_of(access), bits))),
            (None, Some(read)) => self.add(read, if read.size == access.size { bytes } else { u8::MAX }),
            (None, None) => {}
        }
    }

    fn atomic(&mut self, access: &MemoryAccess, previous: Option<&MemoryAccess>) {
        let (written, lane) = (self.take(access), lane_of(access));
        // `ds_append` gives one lane's result to all.
        if self.is_wanted(lane) || access.registers.is_none() && !self.results.is_empty() {
            self.add(access, u8::MAX);
        }
        if written == 0 {
            return;
        }
        let is_packed = matches!(self.info.atomic, Some(AtomicOp::PackedAddF16 | AtomicOp::PackedAddBf16));
        let bytes =
            if is_packed { [0b0011, 0b1100].into_iter().filter(|half| half & written != 0).sum() } else { u8::MAX };
        if self.info.atomic != Some(AtomicOp::Swap) {
            self.add(access, bytes);
        }
        self.add_data(access, previous, bytes, bits_of(bytes));
        let has_two_addresses = matches!(self.info.pattern, Pattern::TwoAddresses { .. });
        let second = self.operation.inst.get(Role::Data1).filter(|_| !has_two_addresses);
        self.needs.extend(second.into_iter().flat_map(|it| it.registers.each()).map(|it| (it, lane, u32::MAX)));
    }

    fn transposing_load(&mut self) {
        let (inst, accesses) = (&self.operation.inst, &self.executed.accesses);
        let Some(result) = inst.get(Role::Dst).filter(|_| !self.results.is_empty()) else { return };
        let Some(transposed) = Transposed::new(inst, accesses, &|_| 0) else { return };
        let mut loaded = [0; 64];
        for (register, lanes) in &self.results {
            for (lane, &bits) in lanes.iter().enumerate().filter(|(_, bits)| **bits != 0) {
                transposed.mark_sources(register.first - result.registers.first, lane, bits, &mut loaded);
            }
        }
        for access in accesses {
            let rest = &mut loaded[lane_of(access)];
            self.add(access, bytes_of(*rest as u32));
            *rest >>= 8 * access.size;
        }
    }
}
