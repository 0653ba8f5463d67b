//! The code that a machine runs, decoded once, a block at a time, when a wave first gets there.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::address::HANDLER_BASE;
use super::allocation::{Allocation, Headroom};
use super::cluster::uses_cluster_barrier;
use super::op::{self, Op};
use super::quick::Quick;
use super::trap::builtin_handler;
use crate::isa::{Instruction, Isa};
use crate::object::Bytes;

/// Enough to hold most loops whole, and little enough that decoding what never runs costs no time to speak of.
const MAX_BLOCK: usize = 1024;

/// Instructions that follow one another in memory. A branch to one of them stays in the block.
#[derive(Debug, Default)]
pub struct Block {
    pub ops: Vec<Op>,
    /// Each one's address, and then the address after the last.
    pub addresses: Vec<u64>,
    /// `None` for a word that is no instruction.
    pub instructions: Vec<Option<Instruction>>,
    /// How many VGPRs the kernels expect to have memory.
    pub vgprs: u16,
    /// The kernel's, and each instruction's room within it. Without one the list is empty.
    pub allocation: Option<Allocation>,
    pub headroom: Vec<Headroom>,
    quick: Vec<Quick>,
    /// Where each instruction's kernels start, and then where the last one's end.
    first_quick: Vec<u32>,
}

impl Block {
    /// The kernels of these instructions.
    #[inline(always)]
    pub fn quick(&self, instructions: Range<usize>) -> &[Quick] {
        &self.quick[self.first_quick[instructions.start] as usize..self.first_quick[instructions.end] as usize]
    }

    /// The kernels from an instruction to the end.
    #[inline(always)]
    pub fn quick_from(&self, index: usize) -> &[Quick] {
        &self.quick[self.first_quick[index] as usize..]
    }

    /// Resolves the branches and chooses the kernels, once all instructions are there.
    fn link(&mut self, isa: Isa) {
        for (index, op) in self.ops.iter_mut().enumerate() {
            if let Op::Branch(branch) = op {
                branch.index = self.addresses.binary_search(&branch.target).ok();
            }
            let is_lacking = self.headroom.get(index).is_some_and(|headroom| headroom.is_lacking);
            let (kernels, vgprs) = if is_lacking { (vec![Quick::declining()], 0) } else { op.quicken(isa) };
            let first = self.quick.len();
            self.first_quick.push(first as u32);
            self.quick.extend(kernels);
            self.quick[first..].iter_mut().for_each(|quick| quick.index = index as u16);
            self.vgprs = self.vgprs.max(vgprs);
        }
        self.first_quick.push(self.quick.len() as u32);
    }
}

/// Shared by a machine and its clones. What has been decoded never affects a run.
#[derive(Debug)]
pub struct Code {
    isa: Isa,
    pub a0: bool,
    pub allocation: Option<Allocation>,
    pub has_clusters: bool,
    sections: Vec<(u64, Bytes)>,
    /// Assembled at the first trap. `None` if the launch has another handler.
    builtin: Option<OnceCell<Vec<u8>>>,
    places: RefCell<FxHashMap<u64, (Rc<Block>, usize)>>,
}

impl Code {
    pub fn new(isa: Isa, a0: bool, builtin_handler: bool) -> Self {
        let (builtin, places) = (builtin_handler.then(OnceCell::new), RefCell::default());
        Self { isa, a0, allocation: None, has_clusters: false, sections: Vec::new(), builtin, places }
    }

    pub fn add(&mut self, address: u64, bytes: Bytes) {
        self.sections.push((address, bytes));
    }

    /// From `pc` to the end of its section.
    fn bytes_at(&self, pc: u64) -> Option<&[u8]> {
        let builtin = self.builtin.as_ref().filter(|_| pc >= HANDLER_BASE);
        let builtin = builtin.map(|cell| &cell.get_or_init(|| builtin_handler(self.isa).bytes_at(0).to_vec())[..]);
        let sections = self.sections.iter().map(|(address, bytes)| (*address, &bytes[..]));
        sections.chain(builtin.map(|bytes| (HANDLER_BASE, bytes))).find_map(|(address, bytes)| {
            bytes.get(usize::try_from(pc.checked_sub(address)?).ok()?..).filter(|rest| !rest.is_empty())
        })
    }

    pub fn instruction_at(&self, pc: u64) -> Option<Instruction> {
        self.isa.decode(self.bytes_at(pc)?).ok()
    }

    /// The block with the instruction at `pc` and its index there, or `None` if there is no code at `pc`.
    #[inline]
    pub fn locate(&self, pc: u64) -> Option<(Rc<Block>, usize)> {
        let known = self.places.borrow().get(&pc).cloned();
        known.or_else(|| Some((self.decode(pc)?, 0)))
    }

    fn lower(&self, instruction: &Instruction, pc: u64) -> Op {
        // Outside a cluster, its barrier does nothing.
        if self.has_clusters && uses_cluster_barrier(instruction) {
            return Op::Unsupported;
        }
        op::lower(self.isa, instruction, pc, self.a0)
    }

    #[cold]
    fn decode(&self, start: u64) -> Option<Rc<Block>> {
        let mut bytes = self.bytes_at(start).filter(|_| start.is_multiple_of(4))?;
        let mut places = self.places.borrow_mut();
        let (mut block, mut pc) = (Block { allocation: self.allocation, ..Block::default() }, start);
        loop {
            let instruction = self.isa.decode(bytes).ok();
            let op = instruction.map_or(Op::Illegal, |instruction| self.lower(&instruction, pc));
            if let Some(allocation) = self.allocation {
                let names_vgprs = matches!(op, Op::Vector(_) | Op::LdsDirect(_) | Op::Memory(_));
                let instruction = instruction.filter(|_| names_vgprs);
                block.headroom.push(instruction.map_or(Headroom::AMPLE, |it| allocation.headroom(&it)));
            }
            let (size, last) = (instruction.map_or(4, |instruction| instruction.size()), op.ends_block());
            block.ops.push(op);
            block.addresses.push(pc);
            block.instructions.push(instruction);
            (pc, bytes) = (pc + size as u64, bytes.get(size..).unwrap_or_default());
            if last || bytes.is_empty() || block.ops.len() == MAX_BLOCK || places.contains_key(&pc) {
                break;
            }
        }
        block.addresses.push(pc);
        block.link(self.isa);
        let block = Rc::new(block);
        places.extend((0..block.ops.len()).map(|index| (block.addresses[index], (block.clone(), index))));
        Some(block)
    }
}
