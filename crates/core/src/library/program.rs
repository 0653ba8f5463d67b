//! Reading an input, and listing or writing its code.

use std::fmt;

use super::debugger::Debugger;
use super::error::{Error, ErrorKind};
use super::launch::Launch;
use super::position::Locator;
use super::profile::Kernel;
use super::run::{Run, RunOptions};
use super::target::{Target, WaveSize};
use crate::api::{Bytes, Job, KernelCosts, Output, Reading, Setup};
use crate::syntax::Row;
use crate::syntax::instruction::Substitutions;

/// The choices that an input may leave open.
#[derive(Clone, Debug, Default)]
pub struct Options {
    target: Option<Target>,
    wave: Option<WaveSize>,
    pub(super) entry: Option<String>,
    files: Vec<(String, Bytes)>,
    sources: Vec<(String, Bytes)>,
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

    /// Supplies a file that the program was compiled from, so that a [`SourceLine`](crate::SourceLine) can quote it.
    /// `name` is the last components of its path, such as `kernel.hip`.
    ///
    /// ```
    /// use wavestep_core::{Launch, Options, Program};
    ///
    /// let options = Options::new().target("gfx942".parse()?).source_file("a.c", "int x;\n  abort();");
    /// let program = Program::read(".file 1 \"/src/a.c\"\n.loc 1 2\ns_trap 2", &options)?;
    /// let run = program.run(&Launch::default())?;
    /// let line = run.position().and_then(|position| position.source.as_ref()).unwrap();
    /// assert_eq!((&*line.to_string(), line.text.as_deref()), ("/src/a.c:2", Some("abort();")));
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    #[must_use]
    pub fn source_file(mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.sources.push((name.into(), bytes.into().into()));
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
    pub(super) job: Job,
    pub(super) options: Options,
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
        let mut setup = Setup::new("", bytes.into()).map_err(|error| ErrorKind::Input.wrap(error))?;
        reading.into_iter().for_each(|reading| setup.read_as(reading));
        options.files.iter().for_each(|(name, bytes)| setup.include(name, bytes.clone()));
        options.symbols.iter().for_each(|(name, value)| setup.define(name, *value));
        setup.choose(options.target.map(|target| target.0), options.wave.map(WaveSize::inner), options.entry.clone());
        let mut job = setup.load().and_then(Job::checked).map_err(|error| ErrorKind::Input.wrap(error))?;
        options.sources.iter().for_each(|(name, bytes)| job.add_source(name, bytes));
        Ok(Self { job, options: options.clone() })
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
        let start = self.job.code.start();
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

    /// Each kernel's resources, and its occupancy for its required or else its largest workgroup.
    pub fn kernels(&self) -> Vec<Kernel> {
        let described = |kernel: &crate::object::Kernel| {
            let KernelCosts { resources, occupancy } = KernelCosts::of(self.job.target(), kernel);
            Kernel::new(&kernel.name, resources, occupancy.as_ref())
        };
        self.job.code.program().kernels.iter().map(described).collect()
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
        self.job.assembled(Output::Elf).map_err(|error| ErrorKind::Input.wrap(error))
    }

    /// Runs it on the emulator until it ends or has used up the launch's `max_instructions`.
    ///
    /// It starts at the entry that the options or else the launch names, or else at the first kernel.
    ///
    /// It fails only if the launch cannot start. How the kernel fared is in [`Run::status`].
    pub fn run(&self, launch: &Launch) -> Result<Run, Error> {
        self.run_with(launch, &RunOptions::new())
    }

    /// Like [`run`](Self::run), with checks or a way to cancel it.
    ///
    /// ```
    /// use wavestep_core::{FindingKind, Launch, Options, Program, RunOptions};
    ///
    /// let source = "v_mov_b32 v1, 0\nds_read_b32 v2, v1\nv_mov_b32 v3, v2\ns_endpgm";
    /// let program = Program::read(source, &Options::new().target("gfx942".parse()?))?;
    /// let run = program.run_with(&Launch::default(), &RunOptions::new().check(true))?;
    /// let finding = &run.findings()[0];
    /// assert_eq!((finding.kind, finding.position.line), (FindingKind::MissingWait, Some(3)));
    /// assert_eq!(finding.fix, ["s_waitcnt lgkmcnt(0)"]);
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    pub fn run_with(&self, launch: &Launch, options: &RunOptions) -> Result<Run, Error> {
        Run::new(&self.with_launch(launch)?, options).map_err(|error| ErrorKind::Launch.wrap(error))
    }

    /// Starts a run that can be stepped both ways, and stops before its first instruction.
    ///
    /// A program that was read from a link or a saved file, with the default launch, goes to the step that it was saved at.
    pub fn debug(&self, launch: &Launch) -> Result<Debugger, Error> {
        Debugger::new(self.with_launch(launch)?).map_err(|error| ErrorKind::Launch.wrap(error))
    }

    pub(super) fn with_launch(&self, launch: &Launch) -> Result<Locator, Error> {
        let mut setup = self.job.setup().clone();
        let job = launch.apply_to(&mut setup).and_then(|()| {
            setup.choose(None, None, self.options.entry.clone());
            self.job.with_setup(setup)
        });
        Ok(Locator { job: job.map_err(|error| ErrorKind::Launch.wrap(error))?, start: self.job.code.start() })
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
