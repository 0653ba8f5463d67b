//! Programs, and the ELF code objects and bundles that hold them.

pub mod descriptor;
pub mod kernels;
pub mod link;
pub mod metadata;
mod program;

pub use bytes::Bytes;
pub use descriptor::Descriptor;
pub use metadata::{Argument, KernelMetadata};
pub use program::{
    Kernel, Program, Relocation, Section, SectionKind, SourceLine, Symbol, SymbolKind, demangle, is_called,
};

/// Why a binary could not be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ObjectError(pub String);

/// A loadable code object. One that was read from a linked ELF file comes out as it went in.
pub fn write_elf(_program: &Program) -> Result<Vec<u8>, ObjectError> {
    Err(ObjectError("writing code objects is not implemented".into()))
}
