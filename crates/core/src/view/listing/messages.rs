//! The Listing. Rows count from 0, through the program and then through the trap handler.

use std::ops::Range;

use crate::view::message::{messages, requests};
use crate::view::{Arrow, Found, ListingRow, Peak};

/// The page's setting that holds the heads of the folds that the user has opened, between spaces.
pub const UNFOLDED: &str = "listing.unfolded";
/// The one that holds the selected row.
pub const SELECTED_ROW: &str = "row";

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
        /// By their positions among the rows that are not folded away.
        pub rows: Range<usize>,
    }

    #[derive(Default)]
    pub struct ListingView {
        /// How many rows are not folded away, and the position of the first of `rows` among them.
        pub total: usize,
        pub first: usize,
        pub rows: Vec<ListingRow>,
        pub folding: Folding,
        /// The followed wave's row with the step, unless it is running, and the selected row. Neither is folded away.
        pub followed: Option<(usize, u64)>,
        pub selected: Option<usize>,
        /// The head of the fold that the selected row is in.
        pub selected_fold: Option<usize>,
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

    /// The runs of rows that are folded away, in order.
    #[derive(Default)]
    pub struct Folding(pub Vec<Range<usize>>);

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

impl Folding {
    /// A row that is folded away has its head's position.
    pub fn position_of(&self, row: usize) -> usize {
        let above = self.0.iter().take_while(|hidden| hidden.start <= row);
        row - above.map(|hidden| hidden.end.min(row.saturating_add(1)) - hidden.start).sum::<usize>()
    }

    pub fn row_at(&self, position: usize) -> usize {
        self.0.iter().fold(position, |row, hidden| if hidden.start <= row { row + hidden.len() } else { row })
    }
}
