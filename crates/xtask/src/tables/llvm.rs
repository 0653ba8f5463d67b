//! The installed LLVM 22, asked through `probe.cpp`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};
use libloading::Library;

type Open = unsafe extern "C" fn(*const c_char, *const c_char) -> *mut c_void;
type Ask = unsafe extern "C" fn(*mut c_void, *const c_char) -> *const c_char;

pub struct Llvm {
    open: Open,
    names: Ask,
    sample: Ask,
    assemble: Ask,
    describe: Ask,
    disassemble: Ask,
    renamed: Ask,
    _library: Library,
}

impl Llvm {
    /// Compiles the probe into `folder` and loads it.
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        const ADVICE: &str = "the tables are generated from LLVM 22: install llvm-22-dev and clang-22";
        let flags =
            Command::new("llvm-config-22").args(["--cxxflags", "--ldflags", "--libs"]).output().context(ADVICE)?;
        std::fs::create_dir_all(folder)?;
        let path = folder.join("probe.so");
        let compiled = Command::new("clang++-22")
            .args(["-O1", "-shared", "-fPIC", concat!(env!("CARGO_MANIFEST_DIR"), "/src/tables/probe.cpp"), "-o"])
            .arg(&path)
            .args(String::from_utf8(flags.stdout)?.split_whitespace())
            .status()
            .context(ADVICE)?;
        ensure!(compiled.success(), "probe.cpp did not compile; {ADVICE}");
        // SAFETY: the library was just built from probe.cpp, which defines these functions with these types.
        unsafe {
            let library = Library::new(&path)?;
            Ok(Self {
                open: *library.get(b"probe_open")?,
                names: *library.get(b"probe_names")?,
                sample: *library.get(b"probe_sample")?,
                assemble: *library.get(b"probe_assemble")?,
                describe: *library.get(b"probe_describe")?,
                disassemble: *library.get(b"probe_disassemble")?,
                renamed: *library.get(b"probe_renamed")?,
                _library: library,
            })
        }
    }

    /// The strings in LLVM's library that match a pattern of `grep -E`.
    pub fn strings(&self, pattern: &str) -> anyhow::Result<BTreeSet<String>> {
        let library = String::from_utf8(Command::new("llvm-config-22").arg("--libfiles").output()?.stdout)?;
        let found = Command::new("grep").env("LC_ALL", "C").args(["-aoE", pattern, library.trim()]).output()?;
        ensure!(found.status.success(), "found nothing like `{pattern}` in {}", library.trim());
        Ok(String::from_utf8(found.stdout)?.lines().map(String::from).collect())
    }

    pub fn open(&self, processor: &str, features: &str) -> Oracle<'_> {
        // SAFETY: both strings outlive the call.
        let probe = unsafe { (self.open)(c_string(processor).as_ptr(), c_string(features).as_ptr()) };
        let mut oracle = Oracle { llvm: self, probe, form_names: Vec::new() };
        oracle.form_names = oracle.ask(self.names, "").lines().map(String::from).collect();
        oracle
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("instruction text has no NUL")
}

/// LLVM set up for one processor and wave size.
pub struct Oracle<'a> {
    llvm: &'a Llvm,
    probe: *mut c_void,
    /// LLVM's name for each form, by number. Those without an encoding have a lower-case name.
    pub form_names: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Assembled {
    /// LLVM's own number for this form of the instruction.
    pub form: usize,
    /// The same for a form on halves of registers (`v0.l`) and for its twin on whole ones (`v0`).
    pub twins: String,
    /// The first four words.
    pub bits: u128,
    pub words: usize,
    /// As LLVM prints it.
    pub text: String,
}

/// An operand in LLVM's `MCInstrInfo`.
#[derive(Debug)]
pub struct Described {
    pub written: bool,
    /// LLVM's operand type; `None` for an implicit register.
    pub kind: Option<u32>,
    /// The first register, like `vgpr8` or `vcc`.
    pub register: String,
    pub is_mask: bool,
}

impl Oracle<'_> {
    fn ask(&self, function: Ask, question: &str) -> String {
        // SAFETY: the probe is never freed, and its answer is copied before the next call.
        unsafe { CStr::from_ptr(function(self.probe, c_string(question).as_ptr())).to_string_lossy().into_owned() }
    }

    pub fn sample(&self, form: usize) -> String {
        tidy(&self.ask(self.llvm.sample, &form.to_string()))
    }

    pub fn assemble(&self, text: &str) -> Result<Assembled, String> {
        let answer = self.ask(self.llvm.assemble, text);
        let parse = || {
            let (form, rest) = answer.split_once('\t')?;
            let (hex, text) = rest.split_once('\t')?;
            let bits = u128::from_str_radix(&format!("{hex:0<32.32}"), 16).ok()?.swap_bytes();
            let form: usize = form.parse().ok()?;
            let twins = self.form_names[form].replace("_fake16", "_t16");
            Some(Assembled { form, twins, bits, words: hex.len() / 8, text: tidy(text) })
        };
        parse().ok_or(answer)
    }

    pub fn describe(&self, text: &str) -> Vec<Described> {
        let _ = self.assemble(text);
        let parse = |item: &str| match item.split(' ').collect::<Vec<_>>()[..] {
            [access, kind, register, mask] => Some(Described {
                written: access == "def",
                kind: kind.parse().ok(),
                register: register.split('_').next()?.to_lowercase(),
                is_mask: mask == "1",
            }),
            _ => None,
        };
        self.ask(self.llvm.describe, "").split('\t').filter_map(parse).collect()
    }

    /// Of the mnemonics that are made of one piece from each list, those that LLVM renames, with the new name. Blanks
    /// separate the pieces of a list.
    pub fn renamed(&self, lists: [&str; 3]) -> BTreeMap<String, String> {
        let answer = self.ask(self.llvm.renamed, &lists.join("\n"));
        answer.lines().filter_map(|line| line.split_once('\t')).map(|(old, new)| (old.into(), new.into())).collect()
    }

    /// Never succeeds on gfx7.
    pub fn disassemble(&self, bits: u128, words: usize) -> Option<String> {
        let hex = format!("{:032x}", bits.swap_bytes());
        Some(tidy(&self.ask(self.llvm.disassemble, &hex[..8 * words]))).filter(|text| !text.is_empty())
    }
}

fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace(" ,", ",")
}
