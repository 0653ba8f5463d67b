//! Cuts a block into the stretches that an observer may take whole.

use wavestep_code::isa::Instruction;
use wavestep_code::isa::info::Class;

use crate::engine::block::Block;
use crate::semantics::op::Op;

/// An observer may keep something of each instruction for each place where a stretch starts.
const LONGEST: u8 = 32;

/// Whether it touches nothing but registers, and names all of those.
fn is_plain(op: &Op, instruction: &Instruction) -> bool {
    let info = instruction.info();
    matches!(op, Op::Nothing | Op::Scalar(_) | Op::Vector(_) | Op::Branch(_))
        && !info.unit.is_memory()
        && info.indexing.is_none()
}

/// Whether it may change which instruction comes next, its lanes, or the registers that its operands mean.
fn is_last(op: &Op, instruction: &Instruction) -> bool {
    matches!(op, Op::Branch(_))
        || matches!(instruction.class(), Class::SetGprIndex | Class::SetVgprMsb)
        || instruction.uses(0).any(|it| it.writes && it.is_exec())
}

impl Block {
    /// How many instructions the stretch from each one on has. That is 0 for one that must be stepped.
    #[inline]
    pub(super) fn stretch_lengths(&self) -> &[u8] {
        self.stretches.get_or_init(|| self.cut())
    }

    #[cold]
    fn cut(&self) -> Box<[u8]> {
        let (mut lengths, mut length) = (vec![0; self.ops.len()], 0);
        for (index, op) in self.ops.iter().enumerate().rev() {
            length = match self.instructions[index].as_ref().filter(|it| is_plain(op, it)) {
                Some(instruction) if is_last(op, instruction) => 1,
                Some(_) => length % LONGEST + 1,
                None => 0,
            };
            lengths[index] = length;
        }
        lengths.into()
    }
}
