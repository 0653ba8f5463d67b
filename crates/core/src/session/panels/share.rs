//! Links and saved files.

use crate::debugger::Debugger;
use crate::document::{Document, link, saved};
use crate::session::protocol::*;
use crate::session::{Handle, Session, includes, packing};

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

impl Handle for GetLink {
    fn handle(self, session: &mut Session) -> Result<Link, Failure> {
        let document = packing::narrow(session.settled_document(), session.code.as_ref().ok());
        Ok(match link::write(&document, &self.base) {
            Some(address) => Link::Url { address, contents: packing::contents(&document) },
            None => Link::TooLarge("The program and its files are too large for a link.".into()),
        })
    }
}

impl Handle for Save {
    fn handle(self, session: &mut Session) -> Result<Download, Failure> {
        let mut document = session.document_with_run();
        // The user believes an upload gone once no launch names it.
        document.files.retain(|name, _| session.document.uses_file(name) || includes::is_for_source(name));
        let bytes = saved::write(&document).map_err(Failure::new)?;
        Ok(Download { name: session.file_name(saved::EXTENSION), bytes })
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
