//! The answers to "who wrote this?" and "which inputs fed this?", which a [`RunCommand`](crate::view::RunCommand) asks.

use crate::view::message::{messages, requests};
use crate::view::{Location, Progress, RowLink};

requests! {
    GetTrace => Vec<TraceStage>;
    FollowInput => Progress;
    GetInputs => Option<InputsView>;
    ClearInputs => ();
}

messages! {
    /// The answers that the user has followed back from one value, the first question's first.
    pub struct GetTrace;

    /// Asks who wrote an input of the present answer. Unlike the command, it goes further back even if the input is
    /// the value that was just asked about, as in `v_add_u32 v1, v1, v2`.
    pub struct FollowInput {
        pub location: Location,
    }

    /// The last answer to "which inputs fed this?". Memory marks the same elements.
    pub struct GetInputs;

    pub struct ClearInputs;

    pub struct InputsView {
        pub summary: String,
        pub buffers: Vec<InputBuffer>,
        /// What was left out, if anything.
        pub caveat: Option<String>,
    }

    pub struct InputBuffer {
        pub region: String,
        /// "a[3, 0:64]", or "12 elements in a[0:4, 2:9]".
        pub label: String,
        /// Of the first element.
        pub offset: u64,
    }

    pub struct TraceStage {
        /// What was asked about.
        pub location: Location,
        pub origin: OriginView,
        pub step: u64,
        pub wave: u64,
        /// The run is there, so that its inputs can be asked about.
        pub is_current: bool,
    }

    #[derive(Default)]
    pub struct OriginView {
        /// "out[17] was written by lane 17 of wave 0 at line 9, step 812. It became 0x11 (17).", or where the value
        /// came from if nothing wrote it.
        pub summary: String,
        pub row: Option<usize>,
        pub instruction: String,
        /// Its label is in `summary`.
        pub place: Option<RowLink>,
        /// What that instruction read, in that lane: ask who wrote any of them to go further back.
        pub inputs: Vec<OriginInput>,
        pub atomic: Option<AtomicOrigin>,
    }

    /// For an atomic in which earlier lanes of the same instruction went to the same word.
    pub struct AtomicOrigin {
        /// What the lane found there, and after which lanes.
        pub summary: String,
        /// The word before the instruction, and the data of those lanes.
        pub inputs: Vec<OriginInput>,
    }

    pub struct OriginInput {
        pub label: String,
        pub value: String,
        pub location: Location,
        /// Of a matrix instruction: the row, column or element that it is part of, and its numbers in short.
        pub in_matrix: Option<(String, String)>,
    }
}
