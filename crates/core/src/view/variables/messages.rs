//! The Variables panel.

use crate::view::Location;
use crate::view::message::{messages, requests};

requests! {
    GetVariables => VariablesView;
}

messages! {
    /// Of the followed wave. A row's path is its variable's name, and then a part for each level below that.
    #[derive(Default)]
    pub struct GetVariables {
        /// In the call stack, from the innermost.
        pub frame: usize,
        /// The paths of the rows that are open.
        pub open: Vec<String>,
        /// A path and a lane.
        pub selected: Option<(String, usize)>,
    }

    #[derive(Default)]
    pub struct VariablesView {
        /// Why there are no rows.
        pub absent: Option<String>,
        /// The frame: "transpose at transpose.hip:40".
        pub title: String,
        pub is_optimised: bool,
        pub lane_count: usize,
        pub exec: u64,
        /// The lane that the run has stopped for, and why: "faulted".
        pub culprit: Option<(usize, String)>,
        pub rows: Vec<VariableRow>,
        /// Rows were left out, since too many are open.
        pub is_cut: bool,
        pub selected: Option<SelectedVariable>,
    }

    pub struct VariableRow {
        pub path: String,
        pub depth: usize,
        pub name: String,
        pub type_name: String,
        /// `None` if it has no parts.
        pub is_open: Option<bool>,
        pub values: VariableValues,
    }

    pub enum VariableValues {
        /// The same in every active lane.
        Uniform(String),
        /// `None` for an inactive lane.
        Lanes(Vec<Option<String>>),
        /// A structure or an array that differs between lanes, as it is in one of them.
        Sample { lane: usize, text: String },
        /// Why there is none: "optimised out".
        Missing(String),
    }

    pub struct SelectedVariable {
        /// `to.row in lane 5`.
        pub label: String,
        pub value: String,
        /// Where it is kept, and what it points to.
        pub note: String,
        /// For asking who wrote it.
        pub location: Option<Location>,
    }
}
