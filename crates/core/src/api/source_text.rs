//! The text of a source file that a program was compiled from, and how a document keeps such files.

use std::hash::BuildHasher;

use super::includes::{COMPILED, Files, base_name};
use crate::input::decode_text;
use crate::object::Bytes;
use crate::object::debug::{Checksum, SourceFile};
use crate::text::{clipped, printable};

pub const MAX_SOURCE_BYTES: usize = 8 << 20;
const MAX_QUOTE: usize = 200;

const EXTENSIONS: [&str; 16] =
    ["hip", "cl", "clcpp", "c", "cc", "cpp", "cxx", "cu", "cuh", "h", "hh", "hpp", "hxx", "inl", "ipp", "py"];
/// Parts of the paths of compilers' and runtimes' own files.
const LIBRARIES: [&str; 8] = [
    "/opt/rocm",
    "/usr/include/",
    "/usr/lib/",
    "/lib/clang/",
    "/include/hip/",
    "/include/c++/",
    "-packages/triton/",
    "/triton/language/",
];

/// For the file that the debug information has under this whole path.
pub fn key(path: &str) -> String {
    format!("{COMPILED}{path}")
}

/// For a file of this name in any folder.
pub fn key_by_name(path: &str) -> String {
    key(&format!("*/{}", base_name(path)))
}

pub fn path_in_key(key: &str) -> Option<&str> {
    key.strip_prefix(COMPILED)
}

/// The document's copy of a file, with its key.
pub fn supplied<'a>(files: &'a Files, file: &SourceFile) -> Option<(&'a String, &'a Bytes)> {
    files.get_key_value(&key(&file.path)).or_else(|| files.get_key_value(&key_by_name(&file.path)))
}

/// Whether the name is that of a file in C, C++, HIP, OpenCL or Python.
pub fn has_source_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(own)))
}

/// Whether it belongs to the compiler or the runtime, and so is not where the user's bug is.
pub fn is_library(file: &SourceFile) -> bool {
    let path = file.path.replace('\\', "/");
    LIBRARIES.iter().any(|part| path.contains(part))
}

/// Whether the bytes are the file that was compiled, in whichever encoding an editor has saved it since.
pub fn check(file: &SourceFile, bytes: &[u8]) -> Checksum {
    match file.check(bytes) {
        Checksum::Differs => file.check(decode_text(bytes).as_bytes()),
        verdict => verdict,
    }
}

#[derive(Debug)]
pub struct SourceText {
    /// What it was made from.
    pub bytes: Bytes,
    /// Its lines end in LF.
    pub text: String,
    pub checksum: Checksum,
    /// Tells one text from another.
    pub hash: u64,
    line_starts: Vec<usize>,
}

impl SourceText {
    pub fn new(file: &SourceFile, bytes: Bytes) -> Self {
        let text = decode_text(&bytes).replace("\r\n", "\n").replace('\r', "\n");
        let later_starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        Self {
            checksum: if file.text.is_some() { Checksum::Matches } else { check(file, &bytes) },
            hash: rustc_hash::FxBuildHasher.hash_one(&text),
            line_starts: [0].into_iter().chain(later_starts).collect(),
            bytes,
            text,
        }
    }

    /// Unless it is known to be another file than the one that was compiled.
    pub fn is_trusted(&self) -> bool {
        self.checksum != Checksum::Differs
    }

    /// A line without its indent, safe to print. Lines count from 1.
    pub fn quote(&self, line: u32) -> Option<String> {
        let start = *self.line_starts.get((line as usize).checked_sub(1)?).filter(|_| self.is_trusted())?;
        Some(quoted(self.text[start..].lines().next()?)).filter(|line| !line.is_empty())
    }
}

/// Without its indent, and safe to print.
pub(super) fn quoted(line: &str) -> String {
    printable(&clipped(line.trim(), MAX_QUOTE).replace('\t', " ")).into()
}
