//! All that the assembler keeps from one statement to the next. The other files add what it does.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::blocks::{Open, PendingKernel};
use super::definitions::{Expansion, Macro};
use super::environment::Environment;
use super::fixup::Fixup;
use super::locations::Locations;
use super::origin::TextOrigin;
use super::sections::Sections;
use super::symbols::Symbols;
use crate::isa::{Isa, WaveSize};
use crate::object::Program;
use crate::syntax::{Cursor, Diagnostic};

pub type Outcome = Result<(), Diagnostic>;

/// An instruction or a data statement in a code section.
#[derive(Clone, Copy)]
pub struct Emitted {
    pub part: u32,
    pub offset: u32,
    pub size: u32,
    pub line: u32,
}

/// Whether to go on reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Continue,
    LeaveMacro,
    Stop,
}

pub struct Condition {
    /// Of the `.if`, in the source.
    pub span: Range<usize>,
    pub active: bool,
    /// No later branch can be taken.
    pub settled: bool,
    pub had_else: bool,
}

pub struct Assembler {
    pub environment: Arc<Environment>,
    pub included: Vec<String>,
    pub isa: Isa,
    /// The wave size of each kernel whose size the source gives and the user does not.
    pub kernel_waves: FxHashMap<String, WaveSize>,
    pub counts_registers: bool,
    pub program: Program,
    pub symbols: Symbols,
    pub sections: Sections,
    pub locations: Locations,
    pub emitted: Vec<Emitted>,
    pub fixups: Vec<Fixup>,
    pub kernels: Vec<PendingKernel>,
    pub open: Option<Open>,
    pub conditions: Vec<Condition>,
    pub macros: FxHashMap<String, Rc<Macro>>,
    pub expansion: Expansion,
    /// Where the statement in hand stands.
    pub origin: TextOrigin,
    pub flow: Flow,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn expect_end(cursor: &Cursor<'_>) -> Outcome {
    if cursor.at_end() { Ok(()) } else { Err(cursor.error("expected the end of the line")) }
}
