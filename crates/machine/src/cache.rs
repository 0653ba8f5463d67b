//! What a run keeps from one turn to the next, only to be quicker.

use std::rc::Rc;

use super::code::{Block, Code};
use super::observer::Observer;
use super::passes::Passes;
use super::quick::Spare;

pub struct Cache {
    pub spare: Spare,
    /// The place last looked up, since the waves of a workgroup mostly go on from the same one.
    recent: Option<(u64, Rc<Block>, usize)>,
    /// What the waves that an observer does not watch have run.
    pub passes: Option<Box<Passes>>,
}

impl Default for Cache {
    fn default() -> Self {
        Self { spare: Spare::ZERO, recent: None, passes: None }
    }
}

impl Cache {
    pub fn report(self, observer: Option<&mut (dyn Observer + '_)>) {
        if let Some((passes, observer)) = self.passes.zip(observer) {
            passes.report(observer);
        }
    }

    #[inline]
    pub fn locate(&mut self, code: &Code, pc: u64) -> Option<(Rc<Block>, usize)> {
        if self.recent.as_ref().is_none_or(|recent| recent.0 != pc) {
            self.recent = code.locate(pc).map(|(block, index)| (pc, block, index));
        }
        self.recent.as_ref().map(|(_, block, index)| (block.clone(), *index))
    }
}
