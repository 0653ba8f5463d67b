//! A program as source that assembles to the same code.

use crate::object::Program;

pub fn export(_program: &Program) -> String {
    String::new()
}
