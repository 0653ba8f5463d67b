//! The calls that a wave has made and not returned from. Hardware keeps no such list, so no state hash covers it.

use std::collections::VecDeque;
use std::rc::Rc;

use super::address::HANDLER_BASE;

/// Of deeper calls, the outermost are only counted.
const MAX_CALLS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Call {
    pc: u64,
    returns_to: u64,
}

/// Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CallStack {
    /// The outermost first.
    calls: Option<Rc<VecDeque<Call>>>,
    left_out: usize,
}

impl CallStack {
    pub fn depth(&self) -> usize {
        self.left_out + self.calls.as_ref().map_or(0, |calls| calls.len())
    }

    /// How many of the outermost calls [`Self::pcs`] lacks.
    pub fn left_out(&self) -> usize {
        self.left_out
    }

    /// The addresses of the call instructions, innermost first.
    pub fn pcs(&self) -> impl Iterator<Item = u64> {
        self.calls.iter().flat_map(|calls| calls.iter().rev()).map(|call| call.pc)
    }

    /// As it was before the innermost call.
    #[must_use]
    pub fn of_caller(&self) -> Self {
        let mut outer = self.clone();
        outer.unwind(|calls| calls.len().checked_sub(1));
        outer
    }

    pub(crate) fn call(&mut self, pc: u64, returns_to: u64) {
        let calls = Rc::make_mut(self.calls.get_or_insert_default());
        if calls.len() == MAX_CALLS {
            calls.pop_front();
            self.left_out += 1;
        }
        calls.push_back(Call { pc, returns_to });
    }

    /// A jump to the instruction after a call returns from that. Any other is a long branch or a tail call.
    pub(crate) fn jump(&mut self, to: u64) {
        self.unwind(|calls| calls.iter().rposition(|call| call.returns_to == to));
    }

    /// A handler need not return from its own calls.
    pub(crate) fn leave_handler(&mut self) {
        self.unwind(|calls| calls.iter().position(|call| call.pc >= HANDLER_BASE));
    }

    fn unwind(&mut self, kept: impl FnOnce(&VecDeque<Call>) -> Option<usize>) {
        if let Some(calls) = &mut self.calls
            && let Some(count) = kept(calls)
        {
            Rc::make_mut(calls).truncate(count);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_return_may_pass_several_calls_and_any_other_jump_passes_none() {
        let mut stack = CallStack::default();
        [8, 40, 80].into_iter().for_each(|pc| stack.call(pc, pc + 4));
        stack.jump(200);
        assert_eq!(stack.pcs().collect::<Vec<_>>(), [80, 40, 8]);
        stack.jump(44);
        assert_eq!(stack.pcs().collect::<Vec<_>>(), [8]);
    }

    #[test]
    fn endless_recursion_keeps_the_innermost_calls() {
        let mut stack = CallStack::default();
        (0..1000).for_each(|pc| stack.call(pc, pc + 4));
        assert_eq!((stack.depth(), stack.pcs().count(), stack.pcs().next()), (1000, 256, Some(999)));
    }
}
