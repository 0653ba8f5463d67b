//! The parts that the replies of several panels are made of.

use crate::view::message::messages;

messages! {
    /// One option of a menu: `id` goes back in a request, and `label` is shown.
    #[derive(Default)]
    pub struct MenuOption {
        pub id: String,
        pub label: String,
    }

    pub struct Fact {
        pub label: String,
        pub value: String,
        /// In the listing, if the value is an address there.
        pub row: Option<usize>,
    }

    /// In the source that the program was compiled from. `file` is the debug information's whole path.
    #[derive(Eq, Hash)]
    pub struct FileLine {
        pub file: String,
        pub line: u32,
    }

    /// The line to tell the user of, for some instruction.
    pub struct SourcePlace {
        pub at: FileLine,
        /// `transpose.hip:40`.
        pub label: String,
        /// The line's text, if the right file is at hand.
        pub quote: Option<String>,
    }

    /// A file for the user.
    #[derive(Default)]
    pub struct Download {
        pub name: String,
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }

    /// `width` bits from bit `low` on.
    pub struct FieldView {
        pub name: String,
        pub low: u32,
        pub width: u32,
        pub value: String,
        pub is_zero: bool,
        /// The value in words, where the number alone does not say it.
        pub value_name: Option<String>,
        pub meaning: String,
    }

    /// Lines and columns count from 1, and columns count UTF-16 units, as editors do. The end is exclusive.
    pub struct DiagnosticView {
        pub is_error: bool,
        pub line: u32,
        pub column: u32,
        pub end_column: u32,
        pub message: String,
        pub help: Option<String>,
    }

    pub struct EntryView {
        /// Among all entries, from 0.
        pub index: usize,
        pub name: String,
        /// Demangled.
        pub label: String,
        pub target: Option<String>,
    }
}
