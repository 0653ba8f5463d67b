//! The Source panel and the header's target menu.

use std::ops::Range;

use crate::view::message::{messages, requests};
use crate::view::{DiagnosticView, Download, EntryView, Fact, MenuOption, ViewState};

requests! {
    SetText => (), [sends text];
    OpenFile => (), [sends bytes];
    OpenExample => (), [sends code_object];
    SetTarget => ();
    SetWave => ();
    SetReading => ();
    PickEntry => ();
    EditAsAssembly => ();
    GetSource => SourceView;
    GetText => Download, [gets bytes];
    GetEntries => EntriesView;
    GetKernel => Vec<Fact>;
    GetMnemonics => Vec<String>;
    Export => Download, [gets bytes];
}

messages! {
    /// The editor's text. Target, launch and breakpoints are kept; the run starts again if the code has changed.
    pub struct SetText {
        /// In UTF-8.
        #[serde(skip)]
        pub text: Vec<u8>,
    }

    /// Starts a new document from anything that was dropped or pasted whole: text, a binary or a saved file.
    pub struct OpenFile {
        pub name: String,
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }

    /// Starts a new document.
    #[derive(Default)]
    pub struct OpenExample {
        pub name: String,
        pub text: String,
        /// In place of `text`, for a compiled example.
        #[serde(skip)]
        pub code_object: Vec<u8>,
        pub target: Option<String>,
        pub wave: Option<u32>,
        /// The text of a launch file.
        pub launch: Option<String>,
        pub passes: Vec<String>,
        pub view: ViewState,
    }

    /// `None` leaves the choice to the input, or to the likeliest guess.
    pub struct SetTarget {
        pub target: Option<String>,
    }

    /// 32 or 64 lanes.
    pub struct SetWave {
        pub wave: Option<u32>,
    }

    /// Corrects how the text is read, with an id of [`SourceView::readings`].
    pub struct SetReading {
        pub reading: Option<String>,
    }

    /// Each entry has a launch and stops of its own, and each array a target too.
    pub struct PickEntry {
        pub name: String,
        pub target: Option<String>,
    }

    /// Makes new work of hex or a binary: source that assembles to the same bytes, with the same launch and stops.
    pub struct EditAsAssembly;

    pub struct GetSource;

    /// The text for the editor, which is empty for a binary. Ask again when [`SourceView::text_revision`] changes.
    pub struct GetText;

    #[derive(Default)]
    pub struct SourceView {
        /// The file's or the example's name, or empty.
        pub name: String,
        /// What to call the work, even if it has no name.
        pub title: String,
        /// Changes when the session edits the text of its own accord.
        pub text_revision: u64,
        /// There is no text, but a target, a launch or stops wait for one.
        pub awaits_text: bool,
        pub is_binary: bool,
        pub is_assembly: bool,
        /// For the chip: "C array". Empty if there is no input.
        pub read_as: String,
        /// The reading that the user chose.
        pub reading: Option<String>,
        pub readings: Vec<MenuOption>,
        /// Remarks on how the input was read.
        pub notes: Vec<String>,
        pub target: Option<String>,
        /// Neither the user nor the input named the target.
        pub target_is_guess: bool,
        /// The likeliest first. Empty if the input names its target.
        pub likely_targets: Vec<String>,
        /// Each is labelled with its architecture and products.
        pub all_targets: Vec<MenuOption>,
        pub wave: u32,
        /// The wave sizes that the target has.
        pub waves: Vec<u32>,
        /// The chosen array or kernel, and its place among `entry_count`.
        pub entry: Option<EntryView>,
        pub entry_count: usize,
        /// Why there is no program, if the diagnostics do not say.
        pub error: Option<String>,
        /// The first few hundred of `diagnostic_count`.
        pub diagnostics: Vec<DiagnosticView>,
        pub diagnostic_count: usize,
        pub exports: Vec<MenuOption>,
    }

    /// The arrays and kernels whose label or target holds every word of `filter`.
    pub struct GetEntries {
        pub filter: String,
        pub rows: Range<usize>,
    }

    #[derive(Default)]
    pub struct EntriesView {
        pub total: usize,
        pub entries: Vec<EntryView>,
    }

    /// The size of the chosen kernel, and the registers and memory that it asks for.
    pub struct GetKernel;

    /// The target's mnemonics, sorted.
    pub struct GetMnemonics;

    /// `kind` is an id of [`SourceView::exports`].
    pub struct Export {
        pub kind: String,
    }
}
