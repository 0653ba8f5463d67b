//! The Problems panel. The checks watch a second run of the same launch, which goes ahead of the user's in slices.

use super::{messages, requests};

requests! {
    Check => CheckProgress;
    CheckToEnd => ();
    GetProblems => ProblemsView;
}

messages! {
    /// Carries the checks on by about this many steps. They start again by themselves when the run changes.
    pub struct Check {
        pub steps: u64,
    }

    #[derive(Copy, Default)]
    pub struct CheckProgress {
        /// [`Check`] again.
        pub busy: bool,
        pub step: u64,
        /// The problems, the listing or the timeline have changed.
        pub has_news: bool,
    }

    /// Lets the checks go on to the end of the run, or stops them where they are.
    pub struct CheckToEnd {
        pub goes_on: bool,
    }

    pub struct GetProblems;

    #[derive(Default)]
    pub struct ProblemsView {
        pub state: CheckState,
        /// How many instructions have been checked.
        pub checked: u64,
        pub total: usize,
        /// The first few hundred, in the order of the listing.
        pub problems: Vec<ProblemView>,
    }

    #[derive(Copy, Default)]
    pub enum CheckState {
        #[default]
        NoRun,
        Checking,
        /// Before the end of the run: see [`CheckToEnd`].
        Stopped,
        Done,
    }

    pub struct ProblemView {
        /// "Missing wait", say.
        pub title: String,
        /// What is wrong, and its cure.
        pub message: Vec<Phrase>,
        pub at: RowLink,
        pub count: u64,
        /// Seek here to be just before the first time.
        pub step: u64,
        pub wave: u64,
        /// The pass that mends it.
        pub fix: Option<String>,
    }

    pub enum Phrase {
        Words(String),
        Code(String),
        /// The other instruction.
        Link(RowLink),
    }

    pub struct RowLink {
        /// `None` for an instruction outside the listing.
        pub row: Option<usize>,
        pub label: String,
    }
}
