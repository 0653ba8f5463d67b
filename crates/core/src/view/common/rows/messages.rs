//! Rows as the page gets them.

use std::ops::Range;

use crate::view::FileLine;
use crate::view::message::messages;

messages! {
    #[derive(Default)]
    pub struct ListingRow {
        pub row: usize,
        pub kind: ListingRowKind,
        /// In hex. Empty for a heading or a label, like `words`.
        pub address: String,
        pub words: String,
        /// The text, in pieces that join without spaces between them.
        pub tokens: Vec<Token>,
        /// Why the words are not a valid instruction, or another remark.
        pub note: Option<String>,
        /// In the source, from 1.
        pub line: Option<u32>,
        /// In the source that the program was compiled from: the line to tell the user of, then the other frames from
        /// the innermost on.
        pub source: Vec<FileLine>,
        pub has_breakpoint: bool,
        /// The followed wave executes this next.
        pub is_pc: bool,
        /// How many other waves execute this next.
        pub other_waves: u32,
        /// How often it has been executed, up to the present step.
        pub count: u64,
        /// How many VGPRs hold a value that it or a later instruction may read.
        pub live_vgprs: Option<u16>,
        pub live_agprs: u16,
        pub live_sgprs: u16,
        /// Over all that the profile has counted.
        pub heat: Option<Heat>,
        /// A spill, a reload, a bank conflict, or cache lines that go mostly unused.
        pub waste: Option<RowProblem>,
        pub problems: Vec<RowProblem>,
        /// The rows below it that the user can fold or unfold.
        pub fold: Option<FoldView>,
    }

    pub struct FoldView {
        pub is_open: bool,
        /// "41 instructions".
        pub label: String,
    }

    /// One count of an instruction or of a line.
    pub struct Heat {
        /// Up to 100.
        pub bar: u8,
        pub text: String,
        pub title: String,
    }

    pub struct RowProblem {
        pub title: String,
        pub message: String,
    }

    #[derive(Copy, Default)]
    pub enum ListingRowKind {
        #[default]
        Instruction,
        Label,
        /// Words that are no instruction.
        Data,
        /// The title of a part, such as the trap handler.
        Heading,
    }

    pub struct Token {
        pub text: String,
        pub kind: TokenKind,
    }

    pub enum TokenKind {
        Plain,
        Mnemonic,
        Number,
        Modifier,
        Comment,
        /// A label or a branch's target, with its row.
        Label(Option<usize>),
        /// `name` is for [`GetHover`]. Two tokens share a register if their `ids` overlap.
        Register { name: String, ids: Range<u32> },
    }

    #[derive(Copy)]
    pub struct Arrow {
        pub from: usize,
        pub to: usize,
        /// From 0, next to the text. Arrows in one column do not overlap.
        pub column: u32,
    }

    /// The first row with the most live VGPRs and AGPRs together, in the chosen kernel and what it calls.
    #[derive(Copy)]
    pub struct Peak {
        pub vgprs: u16,
        pub agprs: u16,
        pub row: usize,
    }

    pub struct Found {
        pub row: usize,
        /// Which of the `matches` this is, from 1.
        pub ordinal: usize,
        pub matches: usize,
    }
}
