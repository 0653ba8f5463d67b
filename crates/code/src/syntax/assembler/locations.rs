//! What `.file` and `.loc` have said so far.

use super::symbols::Place;
use crate::object::debug::{FileEntry, LineState};

#[derive(Clone, Copy)]
pub struct Location {
    pub file: u32,
    pub state: LineState,
}

pub struct Locations {
    /// By their numbers.
    pub files: Vec<Option<FileEntry>>,
    pub rows: Vec<(Place, Location)>,
    /// The last `.loc`, until an instruction follows it.
    pub pending: Option<Location>,
    /// Unlike the other options, this holds for later `.loc` directives too.
    pub is_statement: bool,
    /// Something in a debug section could not be read or worked out, so only the lines are kept.
    pub are_sections_spoilt: bool,
}

impl Locations {
    pub fn new() -> Self {
        Self { files: Vec::new(), rows: Vec::new(), pending: None, is_statement: true, are_sections_spoilt: false }
    }

    /// Starts the row of the last `.loc`, unless it has started.
    pub fn place(&mut self, place: Place) {
        if let Some(location) = self.pending.take() {
            self.rows.push((place, location));
        }
    }
}
