//! Programs, and the ELF code objects and bundles that hold them.

mod container;
pub mod descriptor;
mod edit;
mod elf;
pub mod kernels;
pub mod link;
pub mod metadata;
mod names;
mod program;
mod relatives;

pub use bytes::Bytes;
pub use container::Container;
pub use descriptor::Descriptor;
pub use elf::{is_code_object, list_functions, read_elf, read_elf_as, write_elf};
pub use metadata::{Argument, KernelMetadata};
pub use names::{demangle, is_called};
pub use program::{Kernel, Program, Relocation, Section, SectionKind, SourceLine, Symbol, SymbolKind};
pub use relatives::{Stranger, target_of_version};

use crate::isa::Target;

/// Why a binary could not be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ObjectError(pub String);

/// The target in a name such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+`, or code object version 3's `gfx906+xnack`.
pub fn target_of_triple(triple: &str) -> Option<Target> {
    let id = &triple[triple.find("gfx").or_else(|| triple.find("--").map(|at| at + 2))?..];
    let processor = || id.split([':', '+']).next()?.parse().ok();
    id.parse().ok().or_else(processor).or_else(|| Stranger::by_triple(id)?.successor())
}
