//! DWARF 4 and 5: where in the user's source an instruction comes from, and where the variables are.
//!
//! Every program has a [`DebugInfo`], which may be empty. It takes and gives the program's own addresses, which count
//! from the load base.
//!
//! | to learn | call |
//! | --- | --- |
//! | an instruction's file, line and inlined calls | [`DebugInfo::frames`] |
//! | where statements start and prologues end, to step by line | [`DebugInfo::row`] |
//! | a line's instructions, for a breakpoint | [`DebugInfo::find_line`], [`DebugInfo::code_by_line`] |
//! | the source files, their text, and whether a file is the right one | [`DebugInfo::files`], [`SourceFile::check`] |
//! | a kernel's parameters | [`DebugInfo::parameters`], [`DebugInfo::type_of`] |
//! | the variables in scope | [`DebugInfo::variables`], [`DebugInfo::globals`] |
//! | a variable's value in a lane, its members, and where they are kept | [`Lane`], given a [`WaveReader`] |
//!
//! Nothing is read before it is asked for, and then only the unit and the function concerned. Nothing fails: what is
//! damaged counts as absent.

mod entries;
mod evaluate;
mod file;
mod function;
mod index;
mod info;
mod lane;
mod line_program;
mod line_search;
mod lines;
mod location;
mod moved_unit;
mod moves;
mod number;
mod operations;
mod outline;
mod reader;
mod scalar_text;
mod sections;
#[cfg(test)]
mod tests;
mod type_names;
mod types;
mod variables;

pub use file::{Checksum, SourceFile};
pub use info::{DebugInfo, Frame};
pub use lane::{Lane, Value};
pub use line_program::{FileEntry, LineProgram, Sequence};
pub use line_search::{LineCode, NoCode};
pub use lines::{LineRow, LineState};
pub use location::{AddressSpace, Piece, Storage, Unavailable, WaveReader};
pub use moves::Move;
pub use sections::DebugSection;
pub use types::{Member, Scalar, Shape, Type, TypeId};
pub use variables::Variable;
