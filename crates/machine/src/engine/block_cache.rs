//! The code that a machine runs, decoded once, a block at a time, when a wave first gets there.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavestep_code::isa::Isa;
use wavestep_code::sliced::discard;

use super::block::Block;
use crate::runtime::allocation::Allocation;
use crate::runtime::device::LoadedCode;
use crate::runtime::dispatch::{Dispatch, Settings};
use crate::semantics::allocation::Headroom;
use crate::semantics::op::{self, Op};

/// Enough to hold most loops whole, and little enough that decoding what never runs costs no time to speak of.
const MAX_BLOCK: usize = 1024;

/// Shared by a machine and its clones. What has been decoded never affects a run.
#[derive(Debug)]
pub struct BlockCache {
    code: Rc<LoadedCode>,
    isa: Isa,
    allocation: Option<Allocation>,
    /// Whether its blocks leave out every fast path.
    is_reference: bool,
    places: RefCell<FxHashMap<u64, (Rc<Block>, usize)>>,
}

impl Drop for BlockCache {
    fn drop(&mut self) {
        discard(self.places.take().into_values());
    }
}

impl BlockCache {
    /// One for each dispatch. Those that decode alike share theirs.
    pub fn for_each(code: &Rc<LoadedCode>, dispatches: &[Rc<Dispatch>], is_reference: bool) -> Rc<[Rc<Self>]> {
        let mut caches: Vec<Rc<Self>> = Vec::new();
        for Settings { isa, allocation, .. } in dispatches.iter().map(|dispatch| &dispatch.settings) {
            let (isa, allocation) = (*isa, *allocation);
            let alike = caches.iter().find(|it| (it.isa, it.allocation) == (isa, allocation));
            let new = || Self { code: code.clone(), isa, allocation, is_reference, places: RefCell::default() };
            caches.push(alike.cloned().unwrap_or_else(|| Rc::new(new())));
        }
        caches.into()
    }

    /// The block with the instruction at `pc` and its index there, or `None` if there is no code at `pc`.
    #[inline]
    pub fn locate(&self, pc: u64) -> Option<(Rc<Block>, usize)> {
        let known = self.places.borrow().get(&pc).cloned();
        known.or_else(|| Some((self.decode(pc)?, 0)))
    }

    #[cold]
    fn decode(&self, start: u64) -> Option<Rc<Block>> {
        let mut bytes = self.code.bytes_at(self.isa, start).filter(|_| start.is_multiple_of(4))?;
        let mut places = self.places.borrow_mut();
        let (mut block, mut pc) = (Block::default(), start);
        block.allocation = self.allocation;
        loop {
            let instruction = self.isa.decode(bytes).ok();
            let op = instruction.map_or(Op::Illegal, |instruction| op::lower(self.isa, &instruction, pc));
            if let Some(allocation) = self.allocation {
                let names_vgprs = matches!(op, Op::Vector(_) | Op::LdsDirect(_) | Op::VectorMemory(_));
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
        block.link(self.isa, self.is_reference);
        let block = Rc::new(block);
        places.extend((0..block.ops.len()).map(|index| (block.addresses[index], (block.clone(), index))));
        Some(block)
    }
}
