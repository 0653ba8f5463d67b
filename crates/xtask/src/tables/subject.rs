//! A form under study, and the questions that can be put to LLVM about it.

use super::layout::Encoding;
use super::line::Line;
use super::llvm::{Assembled, Described, Oracle};

/// What holds for all instructions of a processor.
pub struct Chip<'a> {
    pub encodings: &'a [Encoding],
    pub aligns_vgprs: bool,
    pub has_null: bool,
}

/// One form under study.
pub struct Subject<'a> {
    pub oracle: &'a Oracle<'a>,
    pub chip: &'a Chip<'a>,
    pub encoding: &'a Encoding,
    pub line: &'a Line,
    pub base: &'a Assembled,
    pub described: Vec<Described>,
}

impl Subject<'_> {
    /// The line's encoding, if it is valid and still the same form.
    pub fn variant(&self, line: &Line) -> Option<Assembled> {
        self.oracle.assemble(&line.to_string()).ok().filter(|assembled| assembled.twins == self.base.twins)
    }

    /// Whether the form takes such operands, though perhaps not beside the sample's others.
    pub fn accepts(&self, line: &Line) -> bool {
        match self.oracle.assemble(&line.to_string()) {
            Ok(assembled) => assembled.twins == self.base.twins,
            Err(error) => {
                ["constant bus", "one unique literal", "invalid op_sel"].iter().any(|rule| error.contains(rule))
            }
        }
    }

    pub fn with_modifier(&self, text: &str) -> Option<Assembled> {
        self.line.with_modifier(text).find_map(|line| self.variant(&line))
    }
}

/// A piece of a form's line, and the bits that it accounts for.
pub struct Item {
    pub text: String,
    pub mask: u128,
}
