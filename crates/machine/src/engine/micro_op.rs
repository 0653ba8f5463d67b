//! An instruction becomes any number of micro-ops: each a handler, which is a small function, and its operands. A
//! handler does only the usual case. Otherwise it declines, which leaves the rest to the general path.

use super::operands::Operands;
use super::salu::Inline;
use crate::state::memory::Memory;
use crate::state::registers::{LaneRow, RegisterFile};

/// Returns whether it did its work. If not, it changed nothing that the general path will not write again.
pub type Handler = fn(&Operands, &mut RegisterFile, &mut Context<'_>) -> bool;

/// In a `#[multiversion]` function: the [`Handler`] that calls `$run` with the host, compiled for that version. It names
/// the type parameters that `$run` uses. A closure would do too, but its pointer leads to a stub that only jumps on.
macro_rules! handler {
    ($($type:ident: $bound:path),* => $run:expr) => {{
        #[multiversion::inherit_target]
        fn handler<$($type: $bound),*>(operands: &Operands, file: &mut RegisterFile, context: &mut Context<'_>) -> bool {
            $run(operands, file, context, $crate::engine::simd::host!())
        }
        handler::<$($type),*> as $crate::engine::micro_op::Handler
    }};
}
pub(crate) use handler;

/// Keeps a branch out of a handler's straight line. The host fetches a handler no faster than it takes jumps.
#[cold]
#[inline]
pub fn rarely() {}

/// Does the work of two neighbouring micro-ops at once. If it declines, it has changed nothing.
pub type PairHandler = fn(&Operands, &Operands, &mut RegisterFile, &mut Context<'_>) -> bool;

#[derive(Debug)]
#[repr(u8)]
enum Action {
    Call(Handler),
    Inline(Inline),
    /// The first handler is for when the next micro-op is not to run, or the second declines.
    Pair(Handler, PairHandler),
}

#[derive(Debug)]
pub struct MicroOp {
    action: Action,
    pub operands: Operands,
    /// Its instruction's place in the block.
    pub index: u16,
    /// How far into that instruction it is, for the general path to go on from.
    pub part: u8,
}

impl MicroOp {
    pub fn new(handler: Handler, operands: Operands) -> Self {
        Self { action: Action::Call(handler), operands, index: 0, part: 0 }
    }

    /// For work that [`run`] does itself.
    pub fn inline(inline: Inline, operands: Operands) -> Self {
        Self { action: Action::Inline(inline), operands, index: 0, part: 0 }
    }

    /// For what has no handler. The general path gets the operands.
    pub fn without_handler(operands: Operands) -> Self {
        Self::inline(Inline::DECLINING, operands)
    }

    /// For what has no fast path.
    pub fn declining() -> Self {
        Self::without_handler(Operands::Nothing)
    }

    /// Lets it run together with the next one.
    pub fn pair(&mut self, both: PairHandler) {
        if let Action::Call(alone) = self.action {
            self.action = Action::Pair(alone, both);
        }
    }

    pub fn at_part(self, part: u8) -> Self {
        Self { part, ..self }
    }
}

/// What a handler can reach besides the registers.
pub struct Context<'a> {
    pub lds: &'a mut [u8],
    pub memory: &'a mut Memory,
    pub temporaries: &'a mut Temporaries,
}

/// Room for the two dwords of each operand that is no plain VGPR. It holds nothing from one instruction to the next.
pub struct Temporaries {
    pub sources: [[LaneRow; 2]; 3],
    pub result: [LaneRow; 2],
}

impl Temporaries {
    pub const ZERO: Self = Self { sources: [[LaneRow::ZERO; 2]; 3], result: [LaneRow::ZERO; 2] };
}

/// Runs them until one declines, and returns that one.
#[inline(always)]
pub fn run<'a>(all: &'a [MicroOp], registers: &mut RegisterFile, context: &mut Context<'_>) -> Option<&'a MicroOp> {
    let mut rest = all.iter();
    while let Some(micro_op) = rest.next() {
        let is_done = match &micro_op.action {
            Action::Call(handler) => handler(&micro_op.operands, registers, context),
            Action::Inline(inline) => inline.run(registers),
            Action::Pair(alone, both) => match rest.as_slice() {
                [next, ..] if both(&micro_op.operands, &next.operands, registers, context) => rest.next().is_some(),
                _ => alone(&micro_op.operands, registers, context),
            },
        };
        if !is_done {
            return Some(micro_op);
        }
    }
    None
}
