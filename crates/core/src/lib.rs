//! Disassemble, assemble, run, debug and rewrite AMD GPU machine code, from gfx7 to gfx1250, with no GPU and no LLVM.
//!
//! This is the core of Wavestep. It uses no files, clock, threads or browser, and builds for WebAssembly. Start from
//! [`Program`]. It lists and writes code, [runs](Program::run) it, [checks](Program::run_with) it,
//! [steps](Program::debug) through it both ways and [rewrites](Program::rewrite) it.
//!
//! # Disassemble
//!
//! ```
//! use wavestep_core::{Options, Program};
//!
//! let program = Program::read("7e000281 bf810000", &Options::new().target("gfx900".parse()?))?;
//! let text: Vec<_> = program.instructions().into_iter().map(|instruction| instruction.text).collect();
//! assert_eq!(text, ["v_mov_b32_e32 v0, 1", "s_endpgm"]);
//! # Ok::<(), wavestep_core::Error>(())
//! ```
//!
//! # Assemble
//!
//! ```
//! use wavestep_core::{Options, Program};
//!
//! let options = Options::new().target("gfx1100".parse()?);
//! assert_eq!(Program::read("s_endpgm", &options)?.machine_code(), 0xbfb0_0000_u32.to_le_bytes());
//!
//! let error = Program::read("s_nop 0\ns_branch nowhere", &options).unwrap_err();
//! assert_eq!(error.diagnostics()[0].line, Some(2));
//! # Ok::<(), wavestep_core::Error>(())
//! ```
//!
//! # Run
//!
//! ```
//! use wavestep_core::{Launch, Options, Program, Status};
//!
//! let source = "
//!     v_mul_u32_u24 v1, v0, v0
//!     global_store_byte v0, v1, s[8:9]
//!     s_endpgm";
//! let launch = Launch::from_json(
//!     r#"{
//!         "workgroup": [4, 1, 1],
//!         "buffers": [{"name": "squares", "type": "u8", "count": 4}],
//!         "registers": {"s[8:9]": {"buffer": "squares"}}
//!     }"#,
//! )?;
//! let run = Program::read(source, &Options::new().target("gfx942".parse()?))?.run(&launch)?;
//! assert_eq!(run.status(), Status::Completed);
//! assert_eq!(run.buffer("squares").unwrap(), [0, 1, 4, 9]);
//! # Ok::<(), wavestep_core::Error>(())
//! ```

// A module uses only those listed before it. Those in the next two lines are in crates of their own, so that the
// browser's build can optimise the machine for speed and all else for size.
use wavestep_code::{input, isa, object, order, sliced, syntax};
use wavestep_machine as machine;

mod npy;
mod text;

mod analysis;

mod debugger;

mod rewrite;

mod document;

#[doc(hidden)]
pub mod api;

#[doc(hidden)]
pub mod report;

#[doc(hidden)]
pub mod view;

#[warn(missing_docs)]
mod library;

pub use library::*;

/// Runs the example in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
