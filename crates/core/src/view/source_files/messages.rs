//! The tabs of the source files that a program was compiled from. A `file` is the debug information's whole path.

use crate::view::FileLine;
use crate::view::message::{messages, requests};

requests! {
    GetSourceFiles => Vec<SourceFileView>;
    GetSourceText => String;
    GetSourceMarks => SourceMarks;
    GetRowSource => Vec<FileLine>;
    FindSourceLine => Option<usize>;
    AttachSource => (), [sends bytes];
}

/// The page's setting that holds the path of the file whose tab is open.
pub const SHOWN_FILE: &str = "source.file";

messages! {
    /// The files that deserve a tab, the chosen kernel's own first. `shown` is among them, if the program has it.
    pub struct GetSourceFiles {
        pub shown: String,
    }

    pub struct SourceFileView {
        pub path: String,
        /// With its folder, if another file has the same name.
        pub name: String,
        pub state: SourceState,
        /// Changes when [`GetSourceText`] would give another text.
        pub revision: u64,
    }

    #[derive(Copy)]
    pub enum SourceState {
        Missing,
        /// It is embedded, or matches its checksum.
        Right,
        /// The debug information has no checksum for it.
        Unverified,
        Differs,
    }

    pub struct GetSourceText {
        pub file: String,
    }

    pub struct GetSourceMarks {
        pub file: String,
    }

    /// Lines count from 1, and come in order.
    #[derive(Default)]
    pub struct SourceMarks {
        /// Those that have instructions in the listing.
        pub with_code: Vec<u32>,
        /// Those that the followed wave has run with a lane active.
        pub run: Vec<u32>,
        /// `run` is known only up to this step so far: ask again.
        pub known_until: Option<u64>,
        /// Where the followed wave is in this file, be that inside a call from here.
        pub current: Option<u32>,
    }

    /// As [`ListingRow::source`](crate::view::ListingRow::source).
    pub struct GetRowSource {
        pub row: Option<usize>,
    }

    /// The first row of the listing that comes from the line.
    pub struct FindSourceLine {
        pub file: String,
        pub line: u32,
    }

    /// Supplies the text of one file, whatever the user's copy is called.
    pub struct AttachSource {
        pub file: String,
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }
}
