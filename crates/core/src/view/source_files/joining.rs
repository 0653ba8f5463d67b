//! Source files that the user drops or chooses, which join the open program.

use std::sync::Arc;

use super::messages::{AttachSource, SHOWN_FILE};
use crate::api::source_text::{self, MAX_SOURCE_BYTES, check, has_source_extension};
use crate::input::{Input, MAX_BYTES_IN_PAGE};
use crate::object::Bytes;
use crate::object::debug::{Checksum, SourceFile};
use crate::view::{Failure, Handle, Session};

impl Session {
    fn namesakes(&self, name: &str) -> Vec<Arc<SourceFile>> {
        let named = self.sources().map(|sources| sources.named()).unwrap_or_default();
        // Some file systems change the case of a name.
        named.iter().filter(|file| file.name().eq_ignore_ascii_case(name)).cloned().collect()
    }

    /// Whether a file that comes without a program is the open program's source. It may be a program itself, by its
    /// arrays or its inline assembly, but not while there is debug information that it could belong to.
    pub(in crate::view) fn takes_as_source(&self, name: &str, bytes: &[u8]) -> bool {
        let Some(sources) = self.sources() else { return false };
        if !has_source_extension(name) {
            // Assembly that was built with `-g` names itself.
            return !name.to_ascii_lowercase().ends_with(".s") && !self.namesakes(name).is_empty();
        }
        !sources.named().is_empty() || bytes.len() <= MAX_SOURCE_BYTES && why_no_program(bytes).is_some()
    }

    /// Gives the file to the path that it has the checksum of. Among several of its name that it may be, it takes the
    /// one whose tab is open, else one that is missing.
    pub(in crate::view) fn join_source(&mut self, name: &str, bytes: Bytes) -> Result<(), Failure> {
        check_size(name, &bytes)?;
        let Some(sources) = self.sources().filter(|sources| !sources.named().is_empty()) else {
            let title = self.title();
            let other_use = why_no_program(&bytes).map(|why| format!(" Nor does it open by itself: {why}."));
            let advice = "which has no debug information: compile it with -g";
            return Err(format!("{name} cannot join {title}, {advice}.{}", other_use.unwrap_or_default()).into());
        };
        let rank = |file: &Arc<SourceFile>| {
            let is_shown = self.document.view.get(SHOWN_FILE) == Some(&file.path);
            let is_settled = sources.text(file).is_some_and(|text| text.checksum == Checksum::Matches);
            (check(file, &bytes) != Checksum::Matches, is_settled, !is_shown, sources.text(file).is_some())
        };
        match self.namesakes(name).into_iter().min_by_key(rank) {
            Some(file) => self.attach_source(&file, bytes),
            // Only the chosen kernel's debug information is read, and another's may name it.
            None if self.opened.entries().len() > 1 => {
                self.document.files.insert(source_text::key_by_name(name), bytes);
                Err(format!("This kernel was not compiled from a file {name}. It is kept for the other kernels.")
                    .into())
            }
            None => {
                let advice = "To read it as a program, first choose Open, An empty page.";
                Err(format!("{} was not compiled from a file {name}. {advice}", self.title()).into())
            }
        }
    }

    fn attach_source(&mut self, file: &SourceFile, bytes: Bytes) -> Result<(), Failure> {
        let known = self.sources().and_then(|sources| sources.text(file));
        if known.is_none_or(|text| text.checksum != Checksum::Matches) {
            self.document.files.insert(source_text::key(&file.path), bytes);
        } else if check(file, &bytes) == Checksum::Differs {
            return Err(format!("This {} is not the one that was compiled, which is here already.", file.name()).into());
        }
        self.document.view.insert(SHOWN_FILE.into(), file.path.clone());
        Ok(())
    }
}

fn why_no_program(bytes: &[u8]) -> Option<String> {
    Input::open(Bytes::copy_from_slice(bytes), None, MAX_BYTES_IN_PAGE).err().map(|error| error.to_string())
}

fn check_size(name: &str, bytes: &[u8]) -> Result<(), Failure> {
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(format!("{name} is over the limit of {} MB for a source file.", MAX_SOURCE_BYTES >> 20).into());
    }
    Ok(())
}

impl Handle for AttachSource {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let file = session.source_file(&self.file).ok_or_else(|| format!("The program has no file {}.", self.file))?;
        check_size(file.name(), &self.bytes)?;
        session.attach_source(&file, self.bytes.into())
    }
}
