//! Assembly source to a linked program.

use super::Diagnostic;
use crate::isa::{Target, WaveSize};
use crate::object::Program;

/// The good lines' program, and what is wrong with the others.
#[derive(Clone, Debug)]
pub struct Assembly {
    pub program: Program,
    /// With spans in the source, in order.
    pub diagnostics: Vec<Diagnostic>,
}

/// Without `wave`, the source's kernel descriptors decide, and then the target.
pub fn assemble(_source: &str, _target: Target, _wave: Option<WaveSize>) -> Assembly {
    unimplemented!("the assembler")
}
