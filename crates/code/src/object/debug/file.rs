//! A source file as the compiler saw it.

use md5::{Digest, Md5};

use crate::object::Bytes;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceFile {
    /// The whole path on the machine that compiled it, as `llvm-symbolizer` gives it.
    pub path: String,
    /// DWARF 5 only.
    pub md5: Option<[u8; 16]>,
    /// Its contents, if it was compiled with `-gembed-source`.
    pub text: Option<Bytes>,
}

/// Whether some bytes are the file that was compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checksum {
    Matches,
    Differs,
    /// The debug information has neither a checksum nor the text.
    Unknown,
}

impl SourceFile {
    /// The last component of the path.
    pub fn name(&self) -> &str {
        self.path.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    /// The path up to the name, with the last separator. It may be empty.
    pub fn directory(&self) -> &str {
        &self.path[..self.path.len() - self.name().len()]
    }

    /// Whether `name` is the last components of the path, as `a.h` and `lib/a.h` are of `/src/lib/a.h`. A name that
    /// starts at the root must be all of it.
    pub fn is_called(&self, name: &str) -> bool {
        let wanted = components(name);
        !wanted.is_empty() && components(&self.path).ends_with(&wanted)
    }

    /// CRLF for LF, LF for CRLF and a byte order mark make no difference, since they move no line. Anything else does.
    pub fn check(&self, bytes: &[u8]) -> Checksum {
        let of_text = || self.text.as_ref().map(|text| Md5::digest(text).into());
        let Some(wanted) = self.md5.or_else(of_text) else { return Checksum::Unknown };
        let matches = |text: &[u8]| {
            [BYTE_ORDER_MARK, b""].iter().any(|mark| Md5::new_with_prefix(mark).chain_update(text).finalize() == wanted)
        };
        let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        let is_same = matches(text) || [&b"\n"[..], b"\r\n"].iter().any(|end| matches(&with_line_ends(text, end)));
        if is_same { Checksum::Matches } else { Checksum::Differs }
    }
}

fn with_line_ends(text: &[u8], end: &[u8]) -> Vec<u8> {
    let mut changed = Vec::with_capacity(text.len());
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let body = line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n"));
        changed.extend(body.unwrap_or(line));
        changed.extend(body.map_or(&[][..], |_| end));
    }
    changed
}

/// Without `.` and with `..` applied. The root is an empty first component.
fn components(path: &str) -> Vec<&str> {
    let mut kept = Vec::from_iter(path.starts_with(['/', '\\']).then_some(""));
    for component in path.split(['/', '\\']).filter(|it| !matches!(*it, "" | ".")) {
        if component == ".." && kept.last().is_some_and(|last| !matches!(*last, "" | "..")) {
            kept.pop();
        } else {
            kept.push(component);
        }
    }
    kept
}

/// `path`, counted from `directory` unless it is absolute on Unix or on Windows.
pub fn join(directory: &str, path: &str) -> String {
    let is_absolute = matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]);
    if is_absolute || directory.is_empty() {
        return path.into();
    }
    let separator = if directory.ends_with(['/', '\\']) || path.is_empty() { "" } else { "/" };
    [directory, separator, path].concat()
}
