//! Follows undefined values into and out of LDS and scratch, and reports those that reach global memory.

use super::memory::Memory;
use super::running::Running;
use super::taints::{Taint, Taints};
use crate::analysis::checks::finding::Report;
use crate::analysis::instruction_info::{HIGH, InstructionInfo, Use, WHOLE};
use crate::analysis::lanes::Transposed;
use crate::isa::info::Pattern;
use crate::isa::{Registers, Role};
use crate::machine::registers::RegisterFile;
use crate::machine::{AccessKind, Atomic, AtomicInputs, MemoryAccess, MemoryRecord, Space};

/// An undefined value for one lane of one register.
pub type Loaded = (Registers, usize, Taint);

fn halves_of(inst: &InstructionInfo, role: Role) -> u8 {
    inst.get(role).map_or(WHOLE, |it| it.halves)
}

/// How far data in these halves lies from the bottom of its register.
fn shift_of(halves: u8) -> u32 {
    if halves == HIGH { 16 } else { 0 }
}

fn lane_of(access: &MemoryAccess) -> usize {
    access.lane.unwrap_or(0).into()
}

pub fn is_data(it: &Use) -> bool {
    it.reads && (it.is(Role::Data) || it.is(Role::Data1))
}

/// One run of a memory instruction that has met an undefined value.
pub struct Transfer<'a> {
    pub taints: &'a Taints,
    pub memory: &'a mut Memory,
    pub running: &'a Running<'a>,
    /// For an atomic, its operands as they were in the two other runs.
    pub runs: &'a [RegisterFile; 2],
}

impl Transfer<'_> {
    /// Brings memory up to date, and gives what goes to registers.
    pub fn follow(&mut self, record: &MemoryRecord, report: &mut Report) -> Vec<Loaded> {
        let (running, accesses, mut loaded) = (self.running, record.accesses(), Vec::new());
        for (index, access) in accesses.iter().enumerate().filter(|(_, access)| access.kind != AccessKind::Read) {
            let stored = match accesses[..index].last() {
                _ if access.registers.is_some() => self.sent(access),
                Some(read) if read.kind == AccessKind::Read => self.memory.load(read, running),
                _ => None,
            };
            match (access.space, access.kind, stored) {
                (Space::Global, _, Some((_, origin))) => {
                    running.report(&origin, "reaches global memory", report);
                    break;
                }
                (Space::Global, _, None) => {}
                (_, AccessKind::Write, stored) => self.memory.store(access, stored),
                (.., sent) => self.update(access, record.previous(index), sent, &mut loaded),
            }
        }
        if record.kind == AccessKind::Read {
            self.load(accesses, &mut loaded);
        }
        loaded
    }

    /// The undefined part of what a write or an atomic takes from registers.
    fn sent(&self, access: &MemoryAccess) -> Option<Taint> {
        let (inst, lane) = (&self.running.site.inst, lane_of(access));
        let (shift, bits) = (shift_of(halves_of(inst, Role::Data)), u32::MAX >> (32 - 8 * access.size.min(4)));
        // Of a formatted store's registers, the format may leave out all but the first.
        let count = if access.kind == AccessKind::Atomic { usize::MAX } else { 1 };
        let second = inst.get(Role::Data1).filter(|_| access.kind == AccessKind::Atomic);
        let registers = access.registers?.each().chain(second.into_iter().flat_map(|it| it.registers.each()));
        registers.take(count).find_map(|data| {
            let difference = self.taints.difference(data, lane).map(|it| it >> shift & bits);
            (difference != [0; 2]).then(|| (difference, self.running.origin(self.taints, data, lane)))
        })
    }

    /// One lane of an atomic, which is done again with other junk as any other instruction is.
    fn update(&mut self, access: &MemoryAccess, old: Option<u64>, sent: Option<Taint>, loaded: &mut Vec<Loaded>) {
        let (inst, lane, dwords) = (&self.running.site.inst, lane_of(access), u16::from(access.size / 4));
        let dword = |index: u16| MemoryAccess { address: access.address + 4 * u64::from(index), size: 4, ..*access };
        let held =
            [0, 1].map(|index| (index < dwords).then(|| self.memory.load(&dword(index), self.running)).flatten());
        let Some((_, origin)) = held.iter().flatten().next().cloned().or(sent) else { return };
        let is_second = inst.get(Role::Data1).map(|it| it.registers) == access.registers
            && inst.get(Role::Data).map(|it| it.registers) != access.registers;
        if let Some(result) = inst.get(Role::Dst).filter(|it| it.writes) {
            let registers = result.registers.each().skip(if is_second { dwords.into() } else { 0 });
            loaded.extend(registers.zip(held.clone()).filter_map(|(register, taint)| Some((register, lane, taint?))));
        }
        let atomic = inst.info().memory.and_then(|memory| Atomic::new(memory.atomic?, access.size.into()));
        let differences = [0, 1].map(|run| {
            let held =
                held.iter().rev().fold(0, |high, it| high << 32 | it.as_ref().map_or(0, |it| u64::from(it.0[run])));
            let (Some(atomic), Some(old), Some(data)) = (atomic, old, access.registers) else { return held };
            let value = |registers: Registers, skipped: u16| {
                let parts = registers.each().skip(skipped.into()).take(dwords.into()).zip([0, 32]);
                parts.map(|(it, shift)| u64::from(self.runs[run].lanes(it.file, it.first)[lane]) << shift).sum::<u64>()
            };
            let second = inst.get(Role::Data1).map_or(value(data, dwords), |it| value(it.registers, 0));
            let (mode, in_lds, wide) = (self.runs[run].mode, access.space == Space::Lds, dwords == 2);
            access.value
                ^ (atomic.function)(&AtomicInputs { mode, in_lds, old: old ^ held, data: value(data, 0), second, wide })
        });
        for index in 0..dwords {
            self.memory.store(&dword(index), Some((differences.map(|it| (it >> (32 * index)) as u32), origin.clone())));
        }
    }

    fn load(&self, accesses: &[MemoryAccess], loaded: &mut Vec<Loaded>) {
        let (running, inst) = (self.running, &self.running.site.inst);
        let is_formatted = matches!(inst.info().pattern(), Pattern::Formatted { .. });
        let Some(result) = inst.get(Role::Dst).filter(|it| it.writes && !is_formatted) else { return };
        let mut reads = accesses.iter().filter_map(|access| Some((access, self.memory.load(access, running)?)));
        if !inst.crosses_lanes {
            return loaded.extend(reads.map(|(access, (difference, origin))| {
                let taint = (difference.map(|it| it << shift_of(result.halves)), origin);
                (access.registers.unwrap_or(result.registers), lane_of(access), taint)
            }));
        }
        let Some((_, (_, origin))) = reads.next() else { return };
        let transposed = |run: usize| Transposed::new(inst, accesses, &|it| self.memory.peek(it)[run]);
        let [Some(first), Some(second)] = [0, 1].map(transposed) else { return };
        for (register, index) in result.registers.each().zip(0..) {
            let taint = |lane| ([first.dword(index, lane), second.dword(index, lane)], origin.clone());
            loaded.extend((0..running.step.wave.registers.lane_count()).map(|lane| (register, lane, taint(lane))));
        }
    }
}
