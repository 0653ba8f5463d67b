//! Programs, and the ELF code objects and bundles that hold them.

mod compression;
mod container;
pub mod debug;
pub mod descriptor;
mod edit;
mod elf;
mod error;
pub mod kernels;
pub mod link;
pub mod metadata;
mod names;
mod program;
mod relatives;

pub use bytes::Bytes;
pub use container::Container;
pub use descriptor::Descriptor;
pub use elf::{is_code_object, list_functions, read_elf, write_elf};
pub use error::ObjectError;
pub use metadata::{Argument, KernelMetadata};
pub use names::{demangle, is_called};
pub use program::{Kernel, Program, Relocation, Section, SectionKind, SourceLine, Symbol, SymbolKind};
pub use relatives::{Stranger, target_of_triple, target_of_version};
