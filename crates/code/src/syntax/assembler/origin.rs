//! Where a statement comes from: the source, a macro or an included file.

use std::ops::Range;

/// Where a piece of text stands in the source.
#[derive(Clone, Debug)]
pub struct TextOrigin {
    /// `None` if a macro made the text.
    pub offset: Option<usize>,
    pub line: u32,
    /// Whether the text's lines are those of the source.
    pub counts_lines: bool,
    /// The statement in the source that made the text.
    pub call: Range<usize>,
    /// Where it stands in an included file, if it does.
    pub inclusion: Option<Inclusion>,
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

impl TextOrigin {
    pub const START: Self = Self { offset: Some(0), line: 1, counts_lines: true, call: 0..0, inclusion: None };

    /// The origin of what starts `offset` bytes and `lines` lines into this text.
    pub fn advanced(&self, offset: usize, lines: u32) -> Self {
        let line = self.line + if self.counts_lines { lines } else { 0 };
        let inclusion =
            self.inclusion.map(|it| Inclusion { line: it.line + if it.counts_lines { lines } else { 0 }, ..it });
        Self { offset: self.offset.map(|start| start + offset), line, inclusion, ..self.clone() }
    }

    pub fn locate(&self, span: Range<usize>) -> Range<usize> {
        self.offset.map_or(self.call.clone(), |start| start + span.start..start + span.end)
    }

    pub fn is_in_macro(&self) -> bool {
        !self.inclusion.map_or(self.counts_lines, |inclusion| inclusion.counts_lines)
    }
}
