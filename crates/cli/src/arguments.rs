//! The commands and their flags. The comments are the `--help` text.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use wavestep_core::api::{self, FindingKind, Reading, SourceBreakpoint, Target, WaveSize};

/// Disassemble, assemble, run and rewrite AMD GPU machine code without a GPU.
#[derive(Parser)]
#[command(
    name = "wavestep",
    version,
    after_help = "Exit status: 0 done; 1 wrong input, a kernel that did not complete, or a mismatch; 2 wrong usage."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the targets, kernels, functions and arrays that an input holds, and each kernel's resources.
    List(List),
    /// Print the instructions of any input.
    Disasm(Disasm),
    /// Assemble into a code object, raw bytes or hex.
    Asm(Asm),
    /// Run a kernel on the emulator.
    Run(Run),
    /// Apply rewrite passes, and check that before and after agree.
    Rewrite(Rewrite),
    /// Compare two programs: their code, their resources and costs, and their results.
    Compare(Compare),
    /// Decode the words of a buffer descriptor, or of a tensor descriptor.
    Descriptor(Descriptor),
    /// Print a link that opens the input in the page.
    Link(Link),
}

impl Command {
    pub fn wants_json(&self) -> bool {
        match self {
            Self::List(List { json, .. })
            | Self::Disasm(Disasm { json, .. })
            | Self::Asm(Asm { json, .. })
            | Self::Run(Run { json, .. })
            | Self::Rewrite(Rewrite { json, .. })
            | Self::Compare(Compare { json, .. })
            | Self::Descriptor(Descriptor { json, .. }) => *json,
            Self::Link(_) => false,
        }
    }
}

#[derive(Args, Clone)]
pub struct Input {
    /// A file, `-` for standard input, or a link. Its kind comes from its content; raw code must be named *.bin or given --reading raw.
    #[arg(value_name = "INPUT")]
    pub path: PathBuf,
    /// An LLVM processor name or target id, such as gfx942 or gfx90a:xnack+ [default: what the input says].
    #[arg(long, short)]
    pub target: Option<Target>,
    /// Lanes in a wave [default: what the kernel descriptor says, else 64 before gfx10 and 32 from then on].
    #[arg(long, value_name = "32|64", value_parser = wave_size)]
    pub wave: Option<WaveSize>,
    /// A kernel, symbol, label or array in the input.
    #[arg(long, short, value_name = "NAME")]
    pub entry: Option<String>,
    /// How to read the input [default: what its content shows].
    #[arg(long, value_name = "KIND", value_parser = reading())]
    pub reading: Option<Reading>,
    /// A folder to search for the files that assembly includes, and for the source that the program was compiled from.
    #[arg(long = "include-dir", short = 'I', value_name = "DIR")]
    pub folders: Vec<PathBuf>,
    /// Set a symbol before the first line of assembly.
    #[arg(long = "defsym", value_name = "NAME=NUMBER", value_parser = symbol)]
    pub symbols: Vec<(String, i64)>,
}

#[derive(Args)]
pub struct List {
    /// A file, `-` for standard input, or a link.
    #[arg(value_name = "INPUT")]
    pub path: PathBuf,
    /// List only what is for this processor name or target id.
    #[arg(long, short)]
    pub target: Option<Target>,
    /// How to read the input [default: what its content shows].
    #[arg(long, value_name = "KIND", value_parser = reading())]
    pub reading: Option<Reading>,
    /// Print one JSON object.
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Disasm {
    #[command(flatten)]
    pub input: Input,
    /// Print whole source, with descriptors and metadata, that assembles to the same program.
    #[arg(long, conflicts_with = "json")]
    pub source: bool,
    /// Print one JSON object.
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Asm {
    #[command(flatten)]
    pub input: Input,
    /// Write here, and not to standard output.
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// What to write [default: elf with -o, else hex].
    #[arg(long)]
    pub format: Option<OutputFormat>,
    /// Print one JSON object, with each line's words and every error.
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum OutputFormat {
    /// A loadable code object.
    Elf,
    /// The code's bytes.
    Raw,
    /// The code's words as text, one instruction to a line.
    Hex,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub input: Input,
    /// Grid, buffers and arguments as JSON, or Triton's metadata JSON [default: made from the kernel's metadata].
    #[arg(long, short, value_name = "FILE")]
    pub launch: Option<PathBuf>,
    /// Run nothing, and print the launch with all that would be made up, as a file to edit.
    #[arg(long, conflicts_with_all = ["out", "registers", "check", "profile"])]
    pub print_launch: bool,
    /// Write each buffer's final bytes to DIR/NAME.bin, and to DIR/NAME.npy if the launch has arrays with shapes.
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Report each wave's final registers.
    #[arg(long)]
    pub registers: bool,
    /// Watch the run for bugs that an emulator would hide, and report them as findings.
    #[arg(long)]
    pub check: bool,
    /// As --check, and exit with 1 if there is a finding: of any kind, or of one of those after the `=`.
    #[arg(long, value_name = "KIND,...", value_parser = finding_kind(), conflicts_with = "print_launch")]
    #[arg(num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    pub fail_on_findings: Option<Vec<FindingKind>>,
    /// Count what the run costs: bank conflicts, cache lines, idle lanes, issue cycles, FLOPs and occupancy.
    #[arg(long)]
    pub profile: bool,
    /// Stop when a wave comes to this line of the source, and print its stack and variables. Repeatable. A condition
    /// may follow, as in "a.hip:40 if lane == 5 && i > 100".
    #[arg(long = "break", value_name = "FILE:LINE", conflicts_with = "print_launch")]
    pub breakpoints: Vec<SourceBreakpoint>,
    /// Print one JSON object.
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Descriptor {
    /// An LLVM processor name, such as gfx942.
    #[arg(long, short)]
    pub target: Target,
    /// Read the words as a gfx1250 tensor descriptor: its two or four groups, one after the other.
    #[arg(long)]
    pub tensor: bool,
    /// The words in hex, lowest first: 4, or with --tensor 12 or 20.
    #[arg(required = true, num_args = 1.., action = clap::ArgAction::Set, value_parser = word, value_name = "WORD")]
    pub words: Vec<u32>,
    /// Print one JSON object.
    #[arg(long)]
    pub json: bool,
}

impl Descriptor {
    /// The number of words depends on a flag, which clap cannot express.
    pub fn check_count(&self) -> Result<(), clap::Error> {
        let rule = match (self.tensor, self.words.len()) {
            (false, 4) | (true, 12 | 20) => return Ok(()),
            (false, _) => "a buffer descriptor has 4 (for a tensor descriptor, add --tensor)",
            (true, _) => "a tensor descriptor has 12 or 20",
        };
        let message = format!("the number of words is {}, and {rule}\n", self.words.len());
        Err(clap::Error::raw(clap::error::ErrorKind::WrongNumberOfValues, message))
    }
}

#[derive(Args)]
pub struct Link {
    #[command(flatten)]
    pub input: Input,
    /// A launch file, which goes into the link with the files that it names.
    #[arg(long, short, value_name = "FILE")]
    pub launch: Option<PathBuf>,
    /// Where the page is served [default: WAVESTEP_URL, else http://127.0.0.1:8080/].
    #[arg(long, value_name = "URL")]
    pub base: Option<String>,
    /// Open the link in your browser too, or in the program that BROWSER names.
    #[arg(long)]
    pub open: bool,
    /// Write a saved file in place of printing a link. It can hold far more.
    #[arg(long, value_name = "FILE", value_parser = file_only())]
    pub save: Option<PathBuf>,
}

/// For an output that cannot go to standard output, lest `-` quietly become a file of that name.
fn file_only() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.to_str() {
        Some("-") => Err("this cannot go to standard output: name a file"),
        _ => Ok(path),
    })
}

fn reading() -> impl TypedValueParser<Value = Reading> {
    let name = |reading| &*serde_json::json!(reading).as_str().unwrap_or_default().to_owned().leak();
    PossibleValuesParser::new(Reading::ALL.map(name)).try_map(|name| serde_json::from_value(name.into()))
}

fn finding_kind() -> impl TypedValueParser<Value = FindingKind> {
    let named = |name: String| FindingKind::ALL.into_iter().find(|kind| kind.name() == name).ok_or("no such kind");
    PossibleValuesParser::new(FindingKind::ALL.map(FindingKind::name)).try_map(named)
}

fn symbol(text: &str) -> Result<(String, i64), String> {
    api::parse_symbol(text).ok_or_else(|| "write a name and a whole number, such as TILE=64 or MASK=0xff".into())
}

fn wave_size(text: &str) -> Result<WaveSize, String> {
    text.parse::<usize>().map_err(|_| "a wave has 32 or 64 lanes".to_owned())?.try_into()
}

fn word(text: &str) -> Result<u32, String> {
    let digits = text.trim_end_matches(',').to_ascii_lowercase().replace('_', "");
    u32::from_str_radix(digits.strip_prefix("0x").unwrap_or(&digits), 16)
        .map_err(|_| "write a 32-bit word in hex, such as 0x00020000".into())
}

#[derive(Args)]
#[command(after_long_help = list_of_passes())]
pub struct Rewrite {
    #[command(flatten)]
    pub input: Input,
    /// A pass to apply, in the order given; --help lists them [default: the target's erratum passes].
    #[arg(long = "pass", short, value_name = "NAME[:SETTINGS]", value_parser = api::check_pass)]
    pub passes: Vec<String>,
    /// Write the code object here, or assembly if the name ends in .s. A refusal writes nothing.
    #[arg(long, short, value_name = "FILE", required_unless_present_any = ["verify", "diff", "against", "json"])]
    #[arg(value_parser = file_only())]
    pub output: Option<PathBuf>,
    /// Compare with this program, in place of the passes' output. `wavestep compare` says more.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["passes", "output"])]
    pub against: Option<PathBuf>,
    /// Run every kernel, or the chosen one, before and after, and compare the results. The exit status is 1 unless
    /// they are equal and every change was reached.
    #[arg(long)]
    pub verify: bool,
    /// How far floats may differ, such as "2 ulp" or "atol=1e-6 rtol=1e-3" [default: exact].
    #[arg(long, value_parser = api::check_tolerance, requires = "verify")]
    pub tolerance: Option<String>,
    /// Grid, buffers and arguments, as JSON [default: made from the kernel's metadata].
    #[arg(long, short, value_name = "FILE")]
    pub launch: Option<PathBuf>,
    /// Print each change, with its reason.
    #[arg(long, conflicts_with = "json")]
    pub diff: bool,
    /// Print one JSON object.
    #[arg(long)]
    pub json: bool,
}

fn list_of_passes() -> String {
    let lines: String = api::passes().map(|(name, reason)| format!("  {name:<16} {reason}\n")).collect();
    format!("Passes:\n{lines}\nassert takes a place and a condition: --pass 'assert:line 12, v3 < 100[, store]'")
}

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    pub input: Input,
    /// The later version. INPUT is the earlier one, or a link that holds both.
    #[arg(value_name = "AFTER")]
    pub after: Option<PathBuf>,
    /// The target of AFTER [default: that of INPUT, unless AFTER names only others].
    #[arg(long, value_name = "TARGET", requires = "after")]
    pub after_target: Option<Target>,
    /// The kernel of AFTER [default: the one with the name of INPUT's, else the first].
    #[arg(long, value_name = "NAME", requires = "after")]
    pub after_entry: Option<String>,
    /// Grid, buffers and arguments of both, as JSON [default: made from the metadata of INPUT].
    #[arg(long, short, value_name = "FILE")]
    pub launch: Option<PathBuf>,
    /// How far floats may differ, such as "2 ulp" or "atol=1e-6 rtol=1e-3" [default: exact].
    #[arg(long, value_parser = api::check_tolerance, conflicts_with = "no_run")]
    pub tolerance: Option<String>,
    /// Count renamed registers and moved addresses as changes.
    #[arg(long)]
    pub exact_diff: bool,
    /// Run nothing, and compare only the code and the resources.
    #[arg(long)]
    pub no_run: bool,
    /// Print each change.
    #[arg(long, conflicts_with = "json")]
    pub diff: bool,
    /// Print one JSON object.
    #[arg(long)]
    pub json: bool,
}
