//! A macro as it was defined, and the count of all that has been expanded.

use std::cell::Cell;

#[derive(Default)]
pub struct Parameter {
    pub name: String,
    pub default: String,
    pub required: bool,
    /// It takes the rest of the line, commas and all.
    pub variadic: bool,
}

pub struct Macro {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub body: String,
    pub calls: Cell<u64>,
}

/// How much has been expanded, to stop a runaway.
#[derive(Default)]
pub struct Expansion {
    pub depth: usize,
    /// The product of the counts of the repeats that are open, less one.
    pub repeats: u64,
    pub lines: u64,
    pub bytes: u64,
    pub calls: u64,
    /// `.altmacro`: parameters need no backslash, and `%x` passes a value.
    pub alternate: bool,
}
