//! The Rewrite mode, and what Compare shares with it: a request is about the two programs if the page is in Compare.
//! Wherever there are two of something, the first is for before and the second for after.

use std::ops::Range;

use crate::view::message::{messages, requests};
use crate::view::{Arrow, Download, Found, Token};

requests! {
    Fix => Fixed;
    GetRewrite => RewriteView;
    SetPasses => ();
    PickPass => ();
    MovePass => ();
    AddAssertion => Option<AssertionError>;
    FindPlace => Option<String>;
    SetTolerance => ();
    Verify => ();
    AdvanceRewrite => bool;
    StopRewrite => ();
    DownloadRewritten => Download, [gets bytes];
    GetComparison => ComparisonView;
    FindChange => Option<Found>;
    StepPair => ();
    GetPair => Option<PairView>;
}

messages! {
    /// Mends the missing waits and nops that the checks found at this address, or without one all of them.
    pub struct Fix {
        pub pc: Option<u64>,
    }

    #[derive(Copy)]
    pub enum Fixed {
        /// The source has new lines. This one holds the first instruction that was mended.
        InText { line: u32 },
        /// There is no source to edit, so the passes that mend it were picked. The page opens the Rewrite mode.
        ByPasses,
    }

    pub struct GetRewrite;

    #[derive(Default)]
    pub struct RewriteView {
        /// Those that are picked, in their order, then assertions that are gone, and then the target's other passes.
        pub passes: Vec<PassView>,
        /// Assertions apart, just the target's erratum passes are picked.
        pub is_default: bool,
        /// Why there is no comparison, or no run.
        pub errors: Vec<String>,
        pub summary: String,
        pub costs: Vec<String>,
        pub warnings: Vec<Remark>,
        pub changes: usize,
        pub is_ready: bool,
        /// Two programs are still being lined up.
        pub is_diffing: bool,
        /// While [`AdvanceRewrite`] has more to do: about how many instructions have run, or the slices of the diff.
        pub work: Option<u64>,
        pub verdict: Option<VerdictView>,
        /// Empty means exact.
        pub tolerance: String,
        pub figures: Vec<FigureView>,
        /// For all of them, and for those that have changed.
        pub figure_notes: [Vec<String>; 2],
    }

    pub struct FigureView {
        /// The heading that it and its neighbours stand under.
        pub group: String,
        pub label: String,
        pub values: [String; 2],
        pub has_changed: bool,
        /// Such as `−25%`.
        pub change: String,
    }

    pub struct PassView {
        /// As [`PickPass`] takes it.
        pub id: String,
        pub name: String,
        pub reason: String,
        /// An assertion's place and condition.
        pub assertion: Option<String>,
        /// Why an assertion is not in the output.
        pub problem: Option<String>,
        pub is_picked: bool,
        pub sites: usize,
    }

    /// A sentence, and the row of the comparison that it is about.
    #[derive(Default)]
    pub struct Remark {
        pub text: String,
        pub row: Option<usize>,
        /// The line of source that the row's instruction stands for.
        pub quote: Option<String>,
    }

    pub struct VerdictView {
        pub is_equal: bool,
        /// It does not pass, but nothing is known to be wrong.
        pub is_doubtful: bool,
        pub headline: String,
        /// A tolerance that the results would pass with, if they differ as if by rounding.
        pub allowance: Option<String>,
        /// Whether the two sides can be stepped from a first difference.
        pub has_difference: bool,
        /// How far the results differ, the first difference, and what each side does there.
        pub difference: Vec<Remark>,
        /// The changes that were never reached, and the findings that only the output has.
        pub doubts: Vec<Remark>,
    }

    /// Each is a pass's name, with a colon and its settings if it takes any. None means the target's erratum passes.
    /// Assertions stay.
    pub struct SetPasses {
        pub passes: Option<Vec<String>>,
    }

    /// Ticks or unticks a pass, or removes an assertion.
    pub struct PickPass {
        pub id: String,
        pub is_picked: bool,
    }

    pub struct MovePass {
        pub id: String,
        pub down: bool,
    }

    /// As the user typed it. One that is wrong is not kept.
    pub struct AddAssertion {
        pub place: String,
        pub condition: String,
        /// `trap` or `store`.
        pub crash: String,
    }

    /// What is wrong, by the field that it is about.
    pub enum AssertionError {
        Place(String),
        Condition(String),
    }

    /// The left instruction of a row, as an assertion's place.
    pub struct FindPlace {
        pub row: usize,
    }

    /// As the user typed it. One that is wrong is not kept.
    pub struct SetTolerance {
        pub text: String,
    }

    pub struct Verify;

    /// Goes on for a slice of time, by about so many steps at a time.
    pub struct AdvanceRewrite {
        pub steps: u64,
    }

    /// Ends a verification, or the run that looks for findings.
    pub struct StopRewrite;

    /// The output as a code object.
    pub struct DownloadRewritten;

    pub struct GetComparison {
        pub rows: Range<usize>,
    }

    #[derive(Default)]
    pub struct ComparisonView {
        pub total: usize,
        pub rows: Vec<ComparisonRow>,
        /// From sites to their bodies and back, where they touch the rows.
        pub arrows: Vec<Arrow>,
    }

    pub struct ComparisonRow {
        pub row: usize,
        pub kind: ComparisonKind,
        pub cells: [Option<ComparisonCell>; 2],
        /// The reason of a site, or a remark on the right side.
        pub note: String,
    }

    #[derive(Copy)]
    pub enum ComparisonKind {
        Same,
        Changed,
        /// The two differ in nothing that counts.
        SetAside,
        /// The right instruction lies elsewhere.
        Body,
        Sled,
        Label,
        Reason,
        /// A reason, for a site whose meaning may change.
        Warning,
    }

    pub struct ComparisonCell {
        /// In hex. Empty for a label.
        pub address: String,
        pub tokens: Vec<Token>,
        /// One for each token, or none at all.
        pub marks: Vec<WordMark>,
    }

    #[derive(Copy, Eq)]
    pub enum WordMark {
        Same,
        Changed,
        /// A renamed register, or an address that has moved.
        SetAside,
    }

    /// The nearest change after or before a row, or without one the first. It wraps around.
    pub struct FindChange {
        pub from: Option<usize>,
        pub backward: bool,
    }

    /// Moves the two machines that a verification left: before the first difference, or else at the start.
    #[derive(Copy)]
    pub enum StepPair {
        Both,
        Before,
        After,
        Back,
    }

    pub struct GetPair {
        /// None means the lane of the first difference.
        pub lane: Option<u32>,
    }

    pub struct PairView {
        /// Such as "wave 0, running".
        pub states: [String; 2],
        /// Of the next instructions.
        pub rows: [Option<usize>; 2],
        pub can_step_back: bool,
        pub lane: u32,
        /// The place of the first difference, and the registers that the instructions at hand use.
        pub values: Vec<PairValue>,
    }

    pub struct PairValue {
        pub name: String,
        pub values: [String; 2],
        /// Such as "differs in 3 lanes". Empty if all is the same.
        pub difference: String,
    }
}
