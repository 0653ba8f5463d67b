//! A wave's call stack in the source: its calls, with the inlined ones between them.

use crate::machine::{CODE_BASE, HANDLER_BASE, Wave};
use crate::object::debug::{DebugInfo, Frame};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackFrame {
    /// Of the wave's next instruction, or of a call.
    pub pc: u64,
    /// `None` without debug information.
    pub source: Option<Frame>,
    /// Its place among the frames at `pc`, from the innermost.
    pub index_at_pc: usize,
    /// It was inlined into the next frame.
    pub is_inlined: bool,
    /// It has made a real call, which may have reused its registers.
    pub is_caller: bool,
}

/// The address by which debug information knows an instruction. The trap handler has none.
pub fn program_address(pc: u64) -> Option<u64> {
    (CODE_BASE..HANDLER_BASE).contains(&pc).then(|| pc - CODE_BASE)
}

/// Innermost first.
pub fn frames_at(debug: &DebugInfo, pc: u64) -> Vec<Frame> {
    program_address(pc).map(|address| debug.frames(address)).unwrap_or_default()
}

/// Innermost first, from the instruction at `pc` out through the calls.
pub fn stack_at(debug: &DebugInfo, pc: u64, calls: impl Iterator<Item = u64>) -> Vec<StackFrame> {
    let mut stack = Vec::new();
    for (level, pc) in std::iter::once(pc).chain(calls).enumerate() {
        let frames = frames_at(debug, pc);
        let count = frames.len();
        let sources = frames.into_iter().map(Some).chain((count == 0).then_some(None));
        stack.extend(sources.enumerate().map(|(index_at_pc, source)| StackFrame {
            pc,
            source,
            index_at_pc,
            is_inlined: index_at_pc + 1 < count,
            is_caller: level > 0,
        }));
    }
    stack
}

/// For a wave that is in a trap, the stack of the code that trapped.
pub fn stack_of(debug: &DebugInfo, wave: &Wave) -> Vec<StackFrame> {
    let pc = wave.kernel_pc();
    stack_at(debug, pc, wave.calls.pcs().filter(|&call| call < HANDLER_BASE || pc >= HANDLER_BASE))
}
