//! A job as a link or a saved file.

use std::collections::BTreeMap;

use super::bookmark::Bookmark;
use super::error::Error;
use super::packing;
use crate::document::{Document, link, saved};
use crate::sliced::at_once;

/// A job as it is handed to someone else.
pub struct Packed(pub(super) Document);

impl Packed {
    /// `view` has the page's settings, such as its open panel.
    #[must_use]
    pub fn opening_at(self, bookmark: &Bookmark, view: BTreeMap<String, String>) -> Self {
        Self(Document { run: bookmark.0.clone(), view, ..self.0 })
    }

    /// `None` if it is too large for a link.
    pub fn link(&self, base: &str) -> Option<String> {
        link::write(&self.0, base)
    }

    pub fn saved_file(&self) -> Result<Vec<u8>, Error> {
        Ok(saved::write(&self.0)?)
    }

    /// What it holds, in short lines.
    pub fn contents(&self) -> Vec<String> {
        at_once(packing::contents(&self.0))
    }
}
