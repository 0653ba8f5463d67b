//! The Problems panel. The checks watch a second run of the same launch, which goes ahead of the user's in slices.

use crate::view::SourcePlace;
use crate::view::message::{messages, requests};

requests! {
    Check => CheckProgress;
    CheckToEnd => ();
    GetProblems => ProblemsView;
}

messages! {
    /// Carries the checks on by about this many steps at a time, for a slice of time. They start again by themselves
    /// when the run changes.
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
        /// Those of the launch, then what stopped or harmed waves, and then the first few hundred of the checks'
        /// findings in the order of the listing.
        pub problems: Vec<ProblemView>,
        /// How many of them all [`Fix`](crate::view::Fix) can mend.
        pub fixable: usize,
        /// `None` if the launch has no expected values. Else which are met, or that this is not known yet.
        pub results: Option<String>,
        /// The rules that concern this run and that no check follows, each with the first place where it does.
        pub unchecked: Vec<(RowLink, String)>,
        /// If the kernel switches lanes off by their offsets, which is no problem: the first place, and a sentence.
        pub masked: Option<(RowLink, String)>,
    }

    #[derive(Copy, Default)]
    pub enum CheckState {
        #[default]
        NoRun,
        /// A crash dump is shown, and a run of its code would have nothing to do with it.
        Dump,
        Checking,
        /// Before the end of the run: see [`CheckToEnd`].
        Stopped,
        Done,
    }

    #[derive(Default)]
    pub struct ProblemView {
        /// "Missing wait", say.
        pub title: String,
        /// What is wrong, and its fix.
        pub message: Vec<Phrase>,
        /// `None` for a problem of the launch.
        pub at: Option<Occurrence>,
        /// It was found under a guessed launch, and may not happen under the real one.
        pub rests_on_guess: bool,
        /// The address for [`Fix`](crate::view::Fix), if that can mend it.
        pub fix: Option<u64>,
        /// The buffer whose error map shows it.
        pub buffer: Option<String>,
        /// It is what a crash dump says.
        pub is_dump: bool,
    }

    pub struct Occurrence {
        pub place: RowLink,
        pub count: u64,
        /// Seek here to be just before the first time.
        pub step: u64,
        pub wave: u64,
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
        pub source: Option<SourcePlace>,
    }
}
