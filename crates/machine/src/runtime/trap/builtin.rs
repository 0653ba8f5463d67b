//! The trap handler of a launch that names none.

use wavestep_code::isa::Isa;
use wavestep_code::object::Program;

pub const BUILTIN_HANDLER_SOURCE: &str = include_str!("builtin.s");

/// Its entry is its address 0.
pub fn builtin_handler(isa: Isa) -> Program {
    wavestep_code::syntax::assemble(BUILTIN_HANDLER_SOURCE, isa.target(), Some(isa.wave())).program
}
