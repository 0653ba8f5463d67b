//! ELF code objects.

mod builder;
mod debug;
mod file;
mod patch;
mod read;
mod write;

pub use file::{File, is_code_object};
pub use read::{list_functions, read_elf};

use super::{ObjectError, Program};

/// A loadable code object. One that was read from a linked file is patched, and keeps all that did not change.
pub fn write_elf(program: &Program) -> Result<Vec<u8>, ObjectError> {
    match &program.image {
        Some(image) => patch::patch(&File::parse(image)?, program),
        None => write::write(program),
    }
}
