//! Reading an input, and listing or writing its code.

use std::fmt;

use super::{Error, Launch, Run, Target, WaveSize};
use crate::api::{Bytes, Job, Output, Reading, Setup};
use crate::syntax::Row;
use crate::syntax::instruction::Substitutions;

/// The choices that an input may leave open.
#[derive(Clone, Debug, Default)]
pub struct Options {
    target: Option<Target>,
    wave: Option<WaveSize>,
    entry: Option<String>,
    files: Vec<(String, Bytes)>,
    symbols: Vec<(String, i64)>,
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

    /// A kernel, symbol, label or array in the input, by name. It outranks the `entry` of a [`Launch`].
    #[must_use]
    pub fn entry(self, name: impl Into<String>) -> Self {
        Self { entry: Some(name.into()), ..self }
    }

    /// Supplies a file that assembly names in `.include` or `.incbin`.
    ///
    /// ```
    /// use wavestep_core::{Options, Program};
    ///
    /// let options = Options::new().target("gfx942".parse()?).include("wait.inc", "s_nop N").symbol("N", 3);
    /// assert_eq!(Program::read(".include \"wait.inc\"", &options)?.instructions()[0].text, "s_nop 3");
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    #[must_use]
    pub fn include(mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.push((name.into(), bytes.into().into()));
        self
    }

    /// Sets a symbol before the first line of assembly, as `--defsym` does.
    #[must_use]
    pub fn symbol(mut self, name: impl Into<String>, value: i64) -> Self {
        self.symbols.push((name.into(), value));
        self
    }
}

/// Machine code for one target, with whatever descriptors and metadata came with it.
#[derive(Clone)]
pub struct Program {
    job: Job,
    /// That of the options, which outranks a launch's.
    entry: Option<String>,
}

impl Program {
    /// Reads assembly, hex, arrays or `asm` strings in source code, a listing, a code object, an offload bundle or a
    /// host library. The kind is told from the content.
    pub fn read(input: impl Into<Vec<u8>>, options: &Options) -> Result<Self, Error> {
        Self::load(input.into(), None, options)
    }

    /// Takes bytes that are instructions and nothing else.
    pub fn from_machine_code(code: impl Into<Vec<u8>>, options: &Options) -> Result<Self, Error> {
        Self::load(code.into(), Some(Reading::Raw), options)
    }

    fn load(bytes: Vec<u8>, reading: Option<Reading>, options: &Options) -> Result<Self, Error> {
        let mut setup = Setup::new("", bytes.into()).map_err(Error::new)?;
        reading.into_iter().for_each(|reading| setup.read_as(reading));
        options.files.iter().for_each(|(name, bytes)| setup.include(name, bytes.clone()));
        options.symbols.iter().for_each(|(name, value)| setup.define(name, *value));
        setup.choose(options.target.map(|target| target.0), options.wave.map(WaveSize::inner), options.entry.clone());
        let job = setup.load().and_then(Job::checked).map_err(Error::new)?;
        Ok(Self { job, entry: options.entry.clone() })
    }

    /// What it is for.
    pub fn target(&self) -> Target {
        Target(self.job.target())
    }

    /// The wave size that it was read with.
    pub fn wave(&self) -> WaveSize {
        WaveSize::of(self.job.wave())
    }

    /// The instructions of the chosen entry, else all of them.
    pub fn instructions(&self) -> Vec<Instruction> {
        let listing = self.job.listing();
        let start = listing.row(0).map_or(0, |row| row.address);
        let instruction = |row: Row<'_>| {
            let mut text = String::new();
            let is_valid = row.print(&Substitutions::default(), &mut text);
            Instruction {
                offset: row.address - start,
                words: row.words().collect(),
                text,
                is_valid,
                reading: row.reading(),
            }
        };
        listing.rows().map(instruction).collect()
    }

    /// The bytes of all its code.
    pub fn machine_code(&self) -> Vec<u8> {
        self.job.assembled(Output::Raw).unwrap_or_default()
    }

    /// A loadable ELF code object.
    ///
    /// ```
    /// use wavestep_core::{Options, Program};
    ///
    /// let file = Program::read("s_endpgm", &Options::new().target("gfx1201".parse()?))?.code_object()?;
    /// assert_eq!(Program::read(file, &Options::new())?.target().name(), "gfx1201");
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    pub fn code_object(&self) -> Result<Vec<u8>, Error> {
        self.job.assembled(Output::Elf).map_err(Error::new)
    }

    /// Runs it on the emulator until it ends or has used up the launch's `max_instructions`.
    ///
    /// It starts at the entry that the options or else the launch names, or else at the first kernel.
    ///
    /// It fails only if the launch cannot start. How the kernel fared is in [`Run::status`].
    pub fn run(&self, launch: &Launch) -> Result<Run, Error> {
        Run::new(&self.job, self.entry.clone(), launch).map_err(Error::new)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Program").field("target", &self.target()).finish_non_exhaustive()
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
    /// The instruction that hardware reads, if the words have odd bits that make `text` differ from it.
    pub reading: Option<String>,
}
