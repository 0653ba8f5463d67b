//! Links and saved files.

use crate::debugger::Debugger;
use crate::document::{Document, link, saved};
use crate::session::protocol::*;
use crate::session::{Handle, Session, launch_file};

impl Session {
    fn document_with_run(&self) -> Document {
        let mut document = self.document.clone();
        document.run = self.debugger.as_ref().map(Debugger::recording).unwrap_or_default();
        // A link must not carry an upload that the launch no longer names: the user believes it gone.
        if let Ok(plan) = &self.plan {
            document.files.retain(|name, _| launch_file::files(&plan.launch).any(|file| file == name));
        }
        document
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

impl Handle for GetLink {
    fn handle(self, session: &mut Session) -> Result<Link, Failure> {
        let too_large = || Link::TooLarge("The program and its files are too large for a link.".into());
        Ok(link::write(&session.settled_document(), &self.base).map_or_else(too_large, Link::Url))
    }
}

impl Handle for Save {
    fn handle(self, session: &mut Session) -> Result<Download, Failure> {
        let bytes = saved::write(&session.document_with_run()).map_err(Failure::new)?;
        Ok(Download { name: session.file_name(saved::EXTENSION), bytes })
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
