//! `.include` and `.incbin`. The assembler reads no files: its caller supplies them, and learns which were asked for.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::expression::unescape;
use super::{Assembler, Flow, Origin, Outcome, expect_end, quote};
use crate::object::Bytes;
use crate::syntax::{Cursor, Diagnostic};

const MAX_FILES: usize = 10_000;

/// What a source is given from outside.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Environment {
    /// By the name that the source gives. `*/NAME` stands for a file of that name in any folder.
    pub files: BTreeMap<String, IncludedFile>,
    /// Set before the first line, as by `--defsym`.
    pub symbols: Vec<(String, i64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct IncludedFile {
    pub bytes: Bytes,
    /// `None` for a binary file.
    pub text: Option<Arc<str>>,
}

impl Environment {
    /// The file that a source means by `name`, and its key among `files`.
    pub fn find(&self, name: &str) -> Option<(&String, &IncludedFile)> {
        let in_any_folder = || format!("*/{}", name.rsplit(['/', '\\']).next().unwrap_or(name));
        self.files.get_key_value(name).or_else(|| self.files.get_key_value(&in_any_folder()))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.files.values().filter_map(|file| file.text.as_deref())
    }
}

/// A line of an included file.
#[derive(Clone, Copy, Debug)]
pub struct Inclusion {
    /// Among the names asked for.
    pub file: u32,
    pub line: u32,
    /// Not in a macro's text, which all belongs to the line that calls it.
    pub counts_lines: bool,
}

impl Assembler {
    /// Notes that the file named at the cursor was asked for, and gives its number and what it holds.
    fn named_file(&mut self, cursor: &mut Cursor<'_>) -> Result<(u32, IncludedFile), Diagnostic> {
        let start = cursor.position();
        let name = String::from_utf8_lossy(&unescape(cursor)?).into_owned();
        let error = |message| Diagnostic::error(cursor.span_from(start), message);
        let number = self.included.iter().position(|known| *known == name).unwrap_or(self.included.len());
        if number == MAX_FILES {
            self.flow = Flow::Stop;
            return Err(error(format!("a source can include at most {MAX_FILES} files")));
        }
        self.included.extend((number == self.included.len()).then(|| name.clone()));
        let help = "give its folder with `-I` on the command line, or drop the file on the page";
        let found = self.environment.find(&name).map(|(_, file)| (number as u32, file.clone()));
        found.ok_or_else(|| error(format!("the file {} is missing", quote(&name))).with_help(help))
    }

    pub(super) fn include(&mut self, span: Range<usize>, mut cursor: Cursor<'_>) -> Outcome {
        let start = cursor;
        let (file, IncludedFile { text, .. }) = self.named_file(&mut cursor)?;
        expect_end(&cursor)?;
        let text = text.ok_or_else(|| start.error("this file is not text").with_help("`.incbin` takes bytes"))?;
        let (is_in_macro, call) = (self.origin.is_in_macro(), self.origin.locate(cursor.span_from(span.start)));
        let inclusion = Some(Inclusion { file, line: 1, counts_lines: true });
        let origin = Origin { offset: None, line: self.origin.line, counts_lines: false, call, inclusion };
        self.expand(&text, &origin, span.clone())?;
        if self.flow == Flow::LeaveMacro && !is_in_macro {
            self.flow = Flow::Continue;
            return Err(Diagnostic::error(span, "this file has an `.exitm` outside a macro"));
        }
        Ok(())
    }

    /// `.incbin "name"[, skip[, count]]`
    pub(super) fn include_bytes(&mut self, cursor: &mut Cursor<'_>, _: u8) -> Outcome {
        let (_, IncludedFile { bytes, .. }) = self.named_file(cursor)?;
        let start = cursor.position();
        let (skip, count) = (self.optional(cursor)?.unwrap_or(0), self.optional(cursor)?.unwrap_or(i64::MAX));
        let rest = usize::try_from(skip).ok().and_then(|skip| bytes.get(skip..)).filter(|_| count >= 0);
        let outside = || Diagnostic::error(cursor.span_from(start), format!("the file has {} bytes", bytes.len()));
        let rest = rest.ok_or_else(outside)?;
        self.emit(&rest[..(rest.len() as i64).min(count) as usize], 1, cursor)
    }
}

impl Origin {
    fn is_in_macro(&self) -> bool {
        !self.inclusion.map_or(self.counts_lines, |inclusion| inclusion.counts_lines)
    }
}
