//! Where an instruction is, whatever address its code was loaded at.

use crate::machine::{CODE_BASE, HANDLER_BASE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodePart {
    Program,
    Handler,
}

/// An address before loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeAddress {
    pub part: CodePart,
    pub address: u64,
}

impl CodeAddress {
    pub fn of_pc(pc: u64) -> Self {
        let (part, base) =
            if pc >= HANDLER_BASE { (CodePart::Handler, HANDLER_BASE) } else { (CodePart::Program, CODE_BASE) };
        Self { part, address: pc.wrapping_sub(base) }
    }

    pub fn pc(self) -> u64 {
        self.address.wrapping_add(if self.part == CodePart::Handler { HANDLER_BASE } else { CODE_BASE })
    }
}
