//! The tabs of the source files that a program was compiled from.

mod joining;
pub(super) mod messages;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use self::messages::*;
use crate::api::source_text::{self, is_library};
use crate::api::{CodeAddress, CodePart};
use crate::object::debug::{Checksum, SourceFile};
use crate::text::printable;
use crate::view::*;

const MAX_TABS: usize = 100;
/// How many steps one request replays to learn which lines have run.
const COVERAGE_SLICE: u64 = 1 << 16;

impl Session {
    /// One of the listing's units, or of the followed wave's call stack.
    fn source_file(&self, path: &str) -> Option<Arc<SourceFile>> {
        let named = self.sources()?.named().iter().find(|file| file.path == path).cloned();
        named.or_else(|| self.followed_frames().into_iter().map(|frame| frame.file).find(|file| file.path == path))
    }

    /// The lines in one file of an instruction's frames, innermost first.
    fn lines_in(&self, file: &str, site: CodeAddress) -> impl Iterator<Item = u32> {
        self.file_lines(site).into_iter().filter(move |it| it.file == file).map(|it| it.line)
    }
}

/// The name, after the folder's if another of the files is called the same.
fn tab_name(file: &SourceFile, all: &[Arc<SourceFile>]) -> String {
    let is_ambiguous = all.iter().any(|other| other.name() == file.name() && other.path != file.path);
    let folder = file.directory().rsplit(['/', '\\']).nth(1).filter(|_| is_ambiguous);
    printable(&folder.map_or(file.name().into(), |folder| format!("{folder}/{}", file.name()))).into()
}

impl Handle for GetSourceFiles {
    fn handle(self, session: &mut Session) -> Result<Vec<SourceFileView>, Failure> {
        let Some(sources) = session.sources() else { return Ok(Vec::new()) };
        let listed = || sources.listed().iter().map(|listed| &listed.file);
        let own = listed().enumerate().filter(|(index, file)| *index == 0 || !is_library(file)).map(|(_, file)| file);
        let supplied = sources.named().iter().filter(|it| source_text::supplied(&session.document.files, it).is_some());
        let embedded = listed().filter(|file| file.text.is_some());
        let mut files: Vec<_> = own.chain(supplied).chain(embedded).take(MAX_TABS).cloned().collect();
        files.extend(session.source_file(&self.shown));
        let mut seen = BTreeSet::new();
        files.retain(|file| seen.insert(file.path.clone()));
        let view = |file: &Arc<SourceFile>| {
            let text = sources.text(file);
            let state = match text.as_ref().map(|text| text.checksum) {
                None => SourceState::Missing,
                Some(Checksum::Matches) => SourceState::Right,
                Some(Checksum::Unknown) => SourceState::Unverified,
                Some(Checksum::Differs) => SourceState::Differs,
            };
            let revision = text.map_or(0, |text| text.hash);
            SourceFileView { path: file.path.clone(), name: tab_name(file, &files), state, revision }
        };
        Ok(files.iter().map(view).collect())
    }
}

impl Handle for GetSourceText {
    fn handle(self, session: &mut Session) -> Result<String, Failure> {
        let text = session.source_file(&self.file).and_then(|file| session.sources()?.text(&file));
        Ok(text.map(|text| text.text.clone()).unwrap_or_default())
    }
}

impl Handle for GetSourceMarks {
    fn handle(self, session: &mut Session) -> Result<SourceMarks, Failure> {
        // A command that is under way would only be slowed by a replay that trails it.
        let debugger = session.debugger.as_mut().ok().filter(|debugger| !debugger.is_busy());
        let is_at_rest = debugger.is_some();
        let (covered, known_until) = debugger.map(|debugger| debugger.covered(COVERAGE_SLICE)).unwrap_or_default();
        let lines_at = |pc| session.lines_in(&self.file, CodeAddress::of_pc(pc));
        let listed = session.sources().into_iter().flat_map(|it| it.listed()).filter(|it| it.file.path == self.file);
        let current = session.followed_frames().into_iter().find(|frame| is_at_rest && frame.file.path == self.file);
        Ok(SourceMarks {
            with_code: listed.flat_map(|listed| listed.lines.keys().copied()).collect(),
            run: covered.into_iter().flat_map(lines_at).collect::<BTreeSet<_>>().into_iter().collect(),
            known_until,
            current: current.map(|frame| frame.line),
        })
    }
}

impl Handle for GetRowSource {
    fn handle(self, session: &mut Session) -> Result<Vec<FileLine>, Failure> {
        Ok(self
            .row
            .and_then(|row| session.rows.code(row))
            .map(|(site, _)| session.file_lines(site))
            .unwrap_or_default())
    }
}

impl Handle for FindSourceLine {
    fn handle(self, session: &mut Session) -> Result<Option<usize>, Failure> {
        let listed = session.sources().into_iter().flat_map(|it| it.listed()).find(|it| it.file.path == self.file);
        let address = listed.and_then(|listed| listed.lines.get(&self.line));
        Ok(address.and_then(|&address| session.rows.row_of(CodeAddress { part: CodePart::Program, address })))
    }
}
