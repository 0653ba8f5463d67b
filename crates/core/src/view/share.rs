//! Links, saved files, and the page's own state that they carry.

use std::collections::BTreeMap;

use super::message::{messages, requests};
use crate::api::{includes, packing};
use crate::debugger::Debugger;
use crate::document::{Document, link, saved};
use crate::view::*;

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
    /// recorded run is then being replayed, and wants [`Advance`](crate::view::Advance).
    pub struct OpenLink {
        pub link: String,
    }

    pub struct GetView;

    /// The whole document as a file, which [`OpenFile`](crate::view::OpenFile) and the command line open.
    pub struct Save;

    /// `None` removes the key.
    pub struct SetView {
        pub key: String,
        pub value: Option<String>,
    }
}

impl Session {
    fn document_with_run(&self) -> Document {
        let run = self.debugger.as_ref().map_or_else(|_| self.document.run.clone(), Debugger::recording);
        Document { run, ..self.document.clone() }
    }

    /// With the guesses and the suggested launch written down, since a later release may guess otherwise.
    fn settled_document(&self) -> Document {
        let mut document = self.document_with_run();
        if let Ok(code) = &self.code {
            let source = &mut document.source;
            (source.target, source.wave, source.entry) =
                (code.choice.target, code.choice.wave, code.choice.entry.clone());
        }
        if self.debugger.is_ok() {
            document.launch = Some(self.launch_text());
        }
        document
    }

    /// For a download: the source's name with another extension.
    pub(super) fn file_name(&self, extension: &str) -> String {
        let name = &self.document.source.name;
        let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
        format!("{}.{extension}", if stem.is_empty() { "kernel" } else { stem })
    }
}

impl Begin for GetLink {
    fn begin(self, session: &Session) -> Result<Later<Link>, Failure> {
        let (document, code) = (session.settled_document(), session.code.clone().ok());
        let link = async move {
            let document = packing::narrow(document, code.as_ref()).await;
            match link::write_in_slices(&document, &self.base).await {
                Some(address) => Link::Url { address, contents: packing::contents(&document).await },
                None => Link::TooLarge("The program and its files are too large for a link.".into()),
            }
        };
        Ok(Later::new(link, |_, link| Ok(link)))
    }
}

impl Begin for Save {
    fn begin(self, session: &Session) -> Result<Later<Download>, Failure> {
        let mut document = session.document_with_run();
        // The user believes an upload gone once no launch names it.
        document.files.retain(|name, _| session.document.uses_file(name) || includes::is_for_source(name));
        Ok(Later::new(async move { saved::write_in_slices(&document).await }, |session, bytes| {
            Ok(Download { name: session.file_name(saved::EXTENSION), bytes: bytes.map_err(Failure::new)? })
        }))
    }
}

impl Handle for GetView {
    fn handle(self, session: &mut Session) -> Result<ViewState, Failure> {
        Ok(session.document.view.clone())
    }
}

impl Handle for SetView {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let view = &mut session.document.view;
        match self.value {
            Some(value) => view.insert(self.key, value),
            None => view.remove(&self.key),
        };
        Ok(())
    }
}

impl Begin for OpenLink {
    fn begin(self, _: &Session) -> Result<Later<()>, Failure> {
        Ok(Session::opening(link::read(&self.link).map_err(Failure::new)?, Ownership::Opened))
    }
}
