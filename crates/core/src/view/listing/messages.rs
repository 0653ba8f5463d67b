//! The Listing. Rows count from 0, through the program and then through the trap handler.

use std::ops::Range;

use crate::view::message::{messages, requests};
use crate::view::{Arrow, Found, ListingRow, Peak};

requests! {
    GetListing => ListingView;
    FindInListing => Option<Found>;
    PrepareSearch => bool;
    FindLine => Option<usize>;
    GetLine => Option<u32>;
    GetHover => Option<Hover>;
}

messages! {
    pub struct GetListing {
        pub rows: Range<usize>,
    }

    #[derive(Default)]
    pub struct ListingView {
        pub total: usize,
        pub rows: Vec<ListingRow>,
        /// Branches that start in, end in or cross the rows.
        pub arrows: Vec<Arrow>,
        /// Likewise, from each load to the wait that covers it.
        pub wait_arrows: Vec<Arrow>,
        pub peak: Option<Peak>,
        /// The most VGPRs, AGPRs and SGPRs that are live on any row.
        pub most_live: [u16; 3],
        /// The count that the rows' heat shows.
        pub heat_heading: String,
    }

    /// The nearest row from `from` on (or back) whose address, words or text hold `text`, in any case. It wraps around.
    pub struct FindInListing {
        pub text: String,
        pub from: usize,
        pub backward: bool,
    }

    /// Does a few milliseconds of the work that the first search would have to. The reply is whether any is left.
    pub struct PrepareSearch;

    /// The first row that comes from this source line or a later one.
    pub struct FindLine {
        pub line: u32,
    }

    /// The source line that a row comes from.
    pub struct GetLine {
        pub row: Option<usize>,
    }

    /// A register's value in the followed wave.
    pub struct GetHover {
        pub register: String,
    }

    pub struct Hover {
        pub title: String,
        pub lines: Vec<String>,
    }
}
