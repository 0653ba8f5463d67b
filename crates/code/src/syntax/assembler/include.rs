//! `.include` and `.incbin`. The assembler reads no files: its caller supplies them, and learns which were asked for.

use std::ops::Range;

use super::environment::IncludedFile;
use super::expression::unescape;
use super::origin::{Inclusion, TextOrigin};
use super::state::{Assembler, Flow, Outcome, expect_end};
use crate::syntax::diagnostic::quote;
use crate::syntax::{Cursor, Diagnostic};

const MAX_FILES: usize = 10_000;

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
        let origin = TextOrigin { offset: None, line: self.origin.line, counts_lines: false, call, inclusion };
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
