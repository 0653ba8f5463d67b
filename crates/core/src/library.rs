//! The public API. What is here stays, so it is small, and none of the crate's inner types show through it.

use std::collections::BTreeMap;
use std::fmt;

use crate::isa::{Target, WaveSize};
use crate::machine::{self, Machine};
use crate::object::Bytes;
use crate::session::batch::{self, Job, Output, Setup};
use crate::syntax::Row;
use crate::syntax::instruction::Substitutions;

/// The choices that an input may leave open.
#[derive(Clone, Debug, Default)]
pub struct Options {
    target: Option<Target>,
    wave: Option<WaveSize>,
    entry: Option<String>,
}

impl Options {
    /// Leaves every choice to the input.
    pub fn new() -> Self {
        Self::default()
    }

    /// Needed unless the input names one target, as a code object or `.amdgcn_target` does.
    #[must_use]
    pub fn target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    /// The default is what the kernel descriptor says, else [`Target::default_wave`].
    #[must_use]
    pub fn wave(self, wave: WaveSize) -> Self {
        Self { wave: Some(wave), ..self }
    }

    /// A kernel, symbol, label or array in the input, by name.
    #[must_use]
    pub fn entry(self, name: impl Into<String>) -> Self {
        Self { entry: Some(name.into()), ..self }
    }
}

/// Machine code for one target, with whatever descriptors and metadata came with it.
#[derive(Clone)]
pub struct Program(Job);

impl Program {
    /// Reads assembly, hex, arrays or `asm` strings in source code, a listing, a code object, an offload bundle or a
    /// host library. The kind is told from the content.
    pub fn read(input: impl Into<Vec<u8>>, options: &Options) -> Result<Self, Error> {
        Self::load(Setup::new("", input.into().into())?, options)
    }

    /// Takes bytes that are instructions and nothing else.
    pub fn from_machine_code(code: impl Into<Vec<u8>>, options: &Options) -> Result<Self, Error> {
        Self::load(Setup::new("code.bin", code.into().into())?, options)
    }

    fn load(mut setup: Setup, options: &Options) -> Result<Self, Error> {
        setup.choose(options.target, options.wave, options.entry.clone());
        Ok(Self(setup.load()?.checked()?))
    }

    /// What it is for.
    pub fn target(&self) -> Target {
        self.0.target()
    }

    /// The wave size that it was read with.
    pub fn wave(&self) -> WaveSize {
        self.0.wave()
    }

    /// The instructions of the chosen entry, else all of them.
    pub fn instructions(&self) -> Vec<Instruction> {
        let listing = self.0.listing();
        let start = listing.row(0).map_or(0, |row| row.address);
        let instruction = |row: Row<'_>| {
            let mut text = String::new();
            let is_valid = row.print(&Substitutions::default(), &mut text);
            Instruction { offset: row.address - start, words: row.words().collect(), text, is_valid }
        };
        listing.rows().map(instruction).collect()
    }

    /// The bytes of all its code.
    pub fn machine_code(&self) -> Vec<u8> {
        self.0.assembled(Output::Raw).unwrap_or_default()
    }

    /// A loadable ELF code object.
    pub fn code_object(&self) -> Result<Vec<u8>, Error> {
        Ok(self.0.assembled(Output::Elf)?)
    }

    /// Runs it on the emulator until it ends or has used up the launch's `max_instructions`.
    ///
    /// It fails only if the launch cannot start. How the kernel fared is in [`Run::status`].
    pub fn run(&self, launch: &Launch) -> Result<Run, Error> {
        let mut setup = self.0.setup().clone();
        if let Some(json) = &launch.json {
            let missing = |name: &str| batch::Error::new(format!("the launch names `{name}`: add it with `with_file`"));
            setup.set_launch("", json.as_bytes(), &mut |name| {
                launch.files.get(name).cloned().ok_or_else(|| missing(name))
            })?;
        }
        let job = self.0.with_setup(setup)?;
        let mut run = job.start(false, false)?;
        while run.advance(u64::MAX) {}
        Ok(Run(run.machine().clone()))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Program").field("target", &self.target().to_string()).finish_non_exhaustive()
    }
}

/// One instruction, or words that are none.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instruction {
    /// In bytes, from the first instruction.
    pub offset: u64,
    /// Its encoding.
    pub words: Vec<u32>,
    /// In LLVM's syntax. It assembles to the same words.
    pub text: String,
    /// If not, the text is a `.long` or `.byte` directive.
    pub is_valid: bool,
}

/// The grid, buffers and arguments of a run. The default is made from the kernel's metadata.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    json: Option<String>,
    files: BTreeMap<String, Bytes>,
}

impl Launch {
    /// From the text of a launch file, as `wavestep run --launch` takes it.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        batch::check_launch(json)?;
        Ok(Self { json: Some(json.into()), ..Self::default() })
    }

    /// Supplies a `file` that the launch names: a buffer's contents, or the trap handler.
    #[must_use]
    pub fn with_file(mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.insert(name.into(), bytes.into().into());
        self
    }
}

/// A run that has ended.
#[derive(Clone)]
pub struct Run(Machine);

impl Run {
    /// How it ended.
    pub fn status(&self) -> Status {
        match self.0.status() {
            machine::Status::Completed => Status::Completed,
            machine::Status::Halted => Status::Halted,
            machine::Status::Faulted => Status::Faulted,
            machine::Status::Deadlock => Status::Deadlock,
            machine::Status::Limit | machine::Status::Running => Status::Limit,
            machine::Status::Unsupported => Status::Unsupported,
        }
    }

    /// What went wrong, for people to read, unless it completed.
    pub fn message(&self) -> Option<String> {
        self.0.message()
    }

    /// How many wave instructions ran.
    pub fn instructions(&self) -> u64 {
        self.0.instructions()
    }

    /// The final bytes of one of the launch's buffers.
    pub fn buffer(&self, name: &str) -> Option<Vec<u8>> {
        self.0.buffer(name)
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Run").field("status", &self.status()).finish_non_exhaustive()
    }
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// Every wave ended.
    Completed,
    /// A wave was left halted, by a trap handler or `s_sethalt`.
    Halted,
    /// A wave met a trap or an exception with no handler.
    Faulted,
    /// The remaining waves wait for one another.
    Deadlock,
    /// The launch's `max_instructions` was used up.
    Limit,
    /// An instruction decodes, but the emulator does not execute it.
    Unsupported,
}

/// Why an input or a launch was refused. It displays as its first diagnostic.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{summary}")]
pub struct Error {
    summary: String,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// Every error that was found, in order. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

#[doc(hidden)]
impl From<batch::Error> for Error {
    fn from(error: batch::Error) -> Self {
        let diagnostic = |problem: &batch::Problem| Diagnostic {
            line: Some(problem.line).filter(|&line| line > 0),
            column: Some(problem.column).filter(|_| problem.line > 0),
            message: problem.message.clone(),
            help: problem.help.clone(),
        };
        Self { summary: error.to_string(), diagnostics: error.errors().map(diagnostic).collect() }
    }
}

/// One error in an input or a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// From 1, if it is about a place in the text.
    pub line: Option<u32>,
    /// In characters, from 1.
    pub column: Option<u32>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}
