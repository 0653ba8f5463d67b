//! The answers to "who wrote this?", which [`Motion::WhoWrote`](super::Motion::WhoWrote) asks.

use super::{Place, messages, requests};

requests! {
    GetTrace => Vec<TraceStage>;
}

messages! {
    /// The answers that the user has followed back from one value, the first question's first.
    pub struct GetTrace;

    pub struct TraceStage {
        pub origin: Origin,
        pub step: u64,
        pub wave: u64,
        /// The run is there, so that its inputs can be asked about.
        pub is_current: bool,
    }

    pub struct Origin {
        /// "out + 68 was written at step 812 by lane 17 of wave 0", or where the value came from if nothing wrote it.
        pub summary: String,
        pub row: Option<usize>,
        pub instruction: String,
        /// What that instruction read, in that lane: ask who wrote any of them to go further back.
        pub inputs: Vec<OriginInput>,
    }

    pub struct OriginInput {
        pub label: String,
        pub value: String,
        pub place: Place,
    }
}
