//! Links, saved files, and the page's own state that they carry.

use std::collections::BTreeMap;

use super::{Download, messages, requests};

/// The panel, selection, number formats and the like, under keys of the page's choice. Links keep them for ever.
pub type ViewState = BTreeMap<String, String>;

requests! {
    GetLink => Link;
    OpenLink => ();
    GetView => ViewState;
    Save => Download, [gets bytes];
    SetView => ();
}

messages! {
    /// `base` is the page's address. Any fragment of it is replaced.
    pub struct GetLink {
        pub base: String,
    }

    pub enum Link {
        /// `contents` has a line for each thing that it holds.
        Url { address: String, contents: Vec<String> },
        /// The reason. Offer [`Save`] instead.
        TooLarge(String),
    }

    /// Starts a new document from a link or its fragment. A damaged link is refused and changes nothing. The
    /// recorded run is then being replayed, and wants [`Advance`](super::Advance).
    pub struct OpenLink {
        pub link: String,
    }

    pub struct GetView;

    /// The whole document as a file, which [`OpenFile`](super::OpenFile) and the command line open.
    pub struct Save;

    /// `None` removes the key.
    pub struct SetView {
        pub key: String,
        pub value: Option<String>,
    }
}
