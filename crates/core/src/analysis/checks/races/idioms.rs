//! Plain loads that do not race as others do, which only the code around them shows.

use rustc_hash::FxHashSet;

use crate::analysis::checks::site::Decoder;
use crate::analysis::instruction_info::{InstructionInfo, Use};
use crate::isa::info::{AtomicOp, Class, Flags, Flow};
use crate::isa::{Field, Instruction, Isa, Role};

/// A loop that waits for a flag has at most this many instructions.
const LONGEST_POLL: usize = 24;
/// From the load of a first guess to the compare-and-swap that tries it, in unoptimised code.
const LONGEST_GUESS: usize = 128;
/// How far a loaded value is followed.
const LONGEST_USE: usize = 1024;

/// The cache bits of an atomic or volatile access, on one target or another.
pub const COHERENCE: [Field; 4] = [Field::Glc, Field::Sc0, Field::Sc1, Field::Scope];

pub struct Code {
    pub isa: Isa,
    pub decode: Decoder,
}

pub fn is_compare_swap(instruction: &Instruction) -> bool {
    use AtomicOp::*;
    let atomic = instruction.info().memory.and_then(|memory| memory.atomic);
    matches!(atomic, Some(CompareSwap | ReverseCompareSwap | FloatCompareSwap | ReverseFloatCompareSwap))
}

fn is_vector_access(instruction: &Instruction) -> bool {
    instruction.info().unit.is_memory() && instruction.operand(Role::Address).is_some()
}

impl Code {
    fn starting_at(&self, start: u64) -> impl Iterator<Item = (u64, Instruction)> {
        let at = |pc| Some((pc, (self.decode)(self.isa, pc)?));
        std::iter::successors(at(start), move |(pc, last)| at(pc + last.size() as u64))
    }

    /// Whether a load waits for another wave. A compiler may put a copy of it before its loop.
    pub fn polls(&self, load: &InstructionInfo) -> bool {
        let details = |it: &Instruction| (it.offset(), COHERENCE.map(|field| it.modifier(field)));
        let is_copy =
            |it: &Instruction| it.is_same_operation(&load.instruction) && details(it) == details(&load.instruction);
        let copy = || {
            let mut after = self.starting_at(load.pc).skip(1).take(LONGEST_POLL);
            after.find(|it| is_vector_access(&it.1)).filter(|it| is_copy(&it.1))
        };
        let is_tested =
            |end: u64| self.starting_at(load.pc).take_while(|it| it.0 < end).any(|it| it.1.info().flow == Flow::Branch);
        let copy_spins = |(pc, copy)| is_tested(pc) && self.spins(&InstructionInfo::new(pc, copy, 0)).is_some();
        load.class() == Class::Load && (self.spins(load).is_some() || copy().is_some_and(copy_spins))
    }

    /// A short loop around the load has no barrier and no other access, and leaves the address as it is.
    fn spins(&self, load: &InstructionInfo) -> Option<()> {
        let back_edge = |(pc, instruction): (u64, Instruction)| {
            Some((pc.wrapping_add_signed(instruction.branch_distance()?), pc)).filter(|&(to, _)| to <= load.pc)
        };
        let (start, end) = self.starting_at(load.pc).take(LONGEST_POLL).find_map(back_edge)?;
        let address =
            load.uses.iter().filter(|it| matches!(it.role, Some(Role::Address | Role::Base | Role::ScalarOffset)));
        let is_idle = |it: &InstructionInfo| {
            let is_constant = it.is(Flags::MOVE) && it.uses.iter().all(|it| !it.reads || it.is_exec());
            let moves_on = |it: &Use| it.writes && address.clone().any(|part| part.meets(it));
            let is_busy = it.uses.iter().any(moves_on) && !is_constant || is_vector_access(&it.instruction);
            it.pc == load.pc || !is_busy && it.info().barrier.is_none()
        };
        let body = self.starting_at(start).take(LONGEST_POLL);
        let body = body.map(|(pc, instruction)| InstructionInfo::new(pc, instruction, 0));
        body.take_while(is_idle).any(|it| it.pc == end).then_some(())
    }

    /// Whether a load may be the first guess of a compare-and-swap loop, which tries again if that is stale.
    pub fn guesses(&self, load: &InstructionInfo) -> bool {
        let goes_on = |it: &Instruction| it.info().barrier.is_none() && it.info().flow != Flow::End;
        let after = self.starting_at(load.pc).map(|it| it.1).take(LONGEST_GUESS);
        after.take_while(goes_on).any(|it| is_compare_swap(&it))
    }

    /// Whether what a load gets is on its way to a store, and decides no branch and no EXEC.
    pub fn is_only_stored(&self, load: &InstructionInfo) -> bool {
        let results = |inst: &InstructionInfo| -> Vec<_> {
            inst.uses.iter().filter(|it| it.writes).flat_map(|it| it.registers.each()).collect()
        };
        let (mut derived, mut is_stored) = (FxHashSet::from_iter(results(load)), false);
        let after = self.starting_at(load.pc).skip(1).take(LONGEST_USE);
        for (pc, instruction) in after.take_while(|it| it.1.info().flow != Flow::End) {
            let inst = InstructionInfo::new(pc, instruction, 0);
            let uses_it = inst.uses.iter().any(|it| it.reads && it.registers.each().any(|it| derived.contains(&it)));
            let steers = inst.info().flow == Flow::Branch || inst.uses.iter().any(|it| it.writes && it.is_exec());
            if inst.jumps_far() || uses_it && steers {
                return false;
            }
            is_stored |= uses_it && matches!(inst.class(), Class::Store | Class::Atomic);
            for register in results(&inst) {
                _ = if uses_it { derived.insert(register) } else { derived.remove(&register) };
            }
        }
        is_stored
    }
}
