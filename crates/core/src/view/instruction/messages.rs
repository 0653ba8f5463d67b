//! The Instruction panel: what one instruction does, and the reference of a target's instructions.

use std::ops::Range;

use crate::view::Token;
use crate::view::message::{messages, requests};

requests! {
    GetInstruction => InstructionView;
    GetSpellings => Vec<Spelling>;
    GetReference => ReferenceView;
}

messages! {
    /// The instruction to explain.
    pub enum Subject {
        /// The one that the followed wave executes next.
        Next,
        /// A row of the listing; for a label, the instruction that it names.
        Row(usize),
        /// An example of a mnemonic. `target` is as in [`GetReference`].
        Mnemonic { name: String, target: Option<String> },
    }

    pub struct GetInstruction {
        pub subject: Subject,
        /// The lane whose values to show. By default, the first active one.
        pub lane: Option<u32>,
        /// Which product to draw, of a matrix instruction that does several.
        pub block: usize,
    }

    #[derive(Default)]
    pub struct InstructionView {
        pub tokens: Vec<Token>,
        /// What it does, or why Wavestep does not run it.
        pub sentence: String,
        /// Whether its result rests on a capture, the manual or our choice, if it runs.
        pub fidelity: Option<String>,
        /// What is wrong with its words, if anything.
        pub flaw: Option<String>,
        /// Such as "VOP3 with DPP16".
        pub encoding: String,
        pub words: Vec<u32>,
        pub fields: Vec<EncodingField>,
        /// Only in a run.
        pub values: Option<OperandValues>,
        /// A, B, C and D of a matrix instruction.
        pub matrices: Vec<MatrixView>,
        pub blocks: usize,
    }

    pub struct EncodingField {
        pub name: String,
        pub low: u32,
        pub width: u32,
        /// The operand that it names, or else its number.
        pub value: String,
    }

    pub struct OperandValues {
        /// Whose values these are, and when.
        pub moment: String,
        pub lane: u32,
        /// 0 if no operand has lanes.
        pub lane_count: u32,
        pub is_lane_active: bool,
        /// Whether the wave is at or just past the instruction. Otherwise there are only present values, in `before`.
        pub has_after: bool,
        pub operands: Vec<OperandValue>,
    }

    pub struct OperandValue {
        pub name: String,
        pub reads: bool,
        pub writes: bool,
        pub before: String,
        /// For a register that is written.
        pub after: Option<String>,
    }

    pub struct MatrixView {
        /// Such as "A".
        pub name: String,
        /// Such as "16×4 f32 in v2".
        pub summary: String,
        pub columns: usize,
        /// Row by row.
        pub cells: Vec<MatrixCell>,
    }

    pub struct MatrixCell {
        /// With all its digits, and in short.
        pub value: Option<[String; 2]>,
        /// Empty for a constant.
        pub register: String,
        pub lane: u32,
        /// The element's bits, if they are not just those of the register.
        pub bits: Option<Range<u32>>,
    }

    /// The same instruction on each generation.
    pub struct GetSpellings {
        pub subject: Subject,
    }

    pub struct Spelling {
        /// Neighbouring targets that agree.
        pub targets: Vec<String>,
        /// Empty if they lack the instruction.
        pub text: String,
        pub words: String,
        /// They have the instruction but not with these operands, so `text` is an example.
        pub is_example: bool,
    }

    /// A target's mnemonics whose name, other names or sentence hold every word of `query`.
    pub struct GetReference {
        /// By default, that of the program.
        pub target: Option<String>,
        pub query: String,
        pub rows: Range<usize>,
    }

    #[derive(Default)]
    pub struct ReferenceView {
        pub target: String,
        /// Those to choose from.
        pub targets: Vec<String>,
        pub total: usize,
        pub first: usize,
        pub entries: Vec<ReferenceEntry>,
    }

    pub struct ReferenceEntry {
        pub name: String,
        pub sentence: String,
    }
}
