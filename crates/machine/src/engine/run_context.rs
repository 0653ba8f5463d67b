//! The run context: what a run of one dispatch keeps from one turn to the next, only to be quicker.

use std::rc::Rc;

use super::block::Block;
use super::block_cache::BlockCache;
use super::micro_op::Temporaries;
use super::run_counts::RunCounts;

pub struct RunContext {
    pub temporaries: Temporaries,
    blocks: Rc<BlockCache>,
    /// The place last looked up, since the waves of a workgroup mostly go on from the same one.
    recent: Option<(u64, Rc<Block>, usize)>,
    /// What the waves that an observer does not watch have run.
    pub counts: Option<Box<RunCounts>>,
    /// Before this step, a round may pass the turn to a later wave of the workgroup.
    pub passes_until: u64,
    /// Before this step, it may also go back to an earlier one.
    pub wraps_until: u64,
}

impl RunContext {
    pub fn new(blocks: Rc<BlockCache>) -> Self {
        Self { temporaries: Temporaries::ZERO, blocks, recent: None, counts: None, passes_until: 0, wraps_until: 0 }
    }

    /// The block with the instruction at `pc` and its index there, or `None` if there is no code at `pc`.
    #[inline]
    pub fn locate(&mut self, pc: u64) -> Option<(Rc<Block>, usize)> {
        match &mut self.recent {
            Some((at, ..)) if *at == pc => {}
            // A wave that is watched asks for each instruction in turn.
            Some((at, block, index)) if *index + 1 < block.ops.len() && block.addresses[*index + 1] == pc => {
                (*at, *index) = (pc, *index + 1);
            }
            _ => self.recent = self.blocks.locate(pc).map(|(block, index)| (pc, block, index)),
        }
        self.recent.as_ref().map(|(_, block, index)| (block.clone(), *index))
    }
}
