//! Which record of the browser's storage each piece of work belongs in, and what goes there.

use crate::debugger::{Debugger, MAX_REPLAY};
use crate::document::{Document, saved};
use crate::text::clipped;
use crate::view::*;

/// Larger inputs are not written again while they stay the same.
const SMALL_INPUTS: u64 = 256 << 10;
/// Hashing more memory than this after every step would be felt.
const SMALL_MEMORY: u64 = 4 << 20;
const LONGEST_TITLE: usize = 80;

#[derive(Default)]
struct Record {
    id: Option<String>,
    ownership: Ownership,
}

pub struct Records {
    /// One for each piece of work that the session has had open.
    all: Vec<Record>,
    current: usize,
    /// The present work, as the page last got it whole.
    whole: Option<Document>,
}

impl Default for Records {
    fn default() -> Self {
        Self { all: vec![Record::default()], current: 0, whole: None }
    }
}

impl Records {
    pub fn current(&self) -> usize {
        self.current
    }

    /// What follows is another piece of work.
    pub fn begin(&mut self, id: Option<String>, ownership: Ownership) {
        self.all.push(Record { id, ownership });
        self.return_to(self.all.len() - 1);
    }

    pub fn return_to(&mut self, work: usize) {
        (self.current, self.whole) = (work, None);
    }

    pub fn make_own(&mut self) {
        self.all[self.current].ownership = Ownership::Own;
    }
}

impl Session {
    /// The file's name, else the kernel's, else the first thing that the text says.
    pub(in crate::view) fn title(&self) -> String {
        let (name, code) = (&self.document.source.name, self.code.as_ref().ok());
        let entry = || {
            let named = code?.program().symbols_at(code?.loaded.entry).iter().find(|symbol| !symbol.is_temporary());
            self.chosen_entry(code?).map(|entry| entry.label).or(named.map(|symbol| symbol.name.clone()))
        };
        let first_line = || {
            let lines = self.text()?.lines().map(|line| line.trim_matches(|it: char| " \t;/*#".contains(it)));
            let mut telling = lines.filter(|line| !line.starts_with('.') && line.contains(char::is_alphanumeric));
            Some(clipped(telling.next()?, LONGEST_TITLE).split_whitespace().collect::<Vec<_>>().join(" "))
        };
        let title = Some(name.clone()).filter(|name| !name.is_empty()).or_else(entry).or_else(first_line);
        title.map_or_else(|| "an empty page".into(), |title| clipped(&title, LONGEST_TITLE).into())
    }
}

impl Begin for Keep {
    fn begin(self, session: &Session) -> Result<Later<Kept>, Failure> {
        let mut document = session.document_in_progress();
        let is_small = |it: &&Debugger| it.machine().regions().map(|region| region.size).sum::<u64>() <= SMALL_MEMORY;
        if let Some(debugger) = session.debugger.as_ref().ok().filter(is_small) {
            document.run = debugger.recording();
        }
        let records = &session.records;
        if records.current == 0 && records.all[0].ownership != Ownership::Own {
            return Ok(Later::only(|_| Ok(Kept::default())));
        }
        let is_amended =
            document.bulk() > SMALL_INPUTS && records.whole.as_ref().is_some_and(|it| it.has_inputs_of(&document));
        let written = async move {
            let parts = match is_amended {
                true => Ok((Vec::new(), saved::write_amendment(&document))),
                false => saved::write_in_slices(&document).await.map(|file| (file, Vec::new())),
            };
            (parts, document)
        };
        Ok(Later::new(written, |session, (parts, document)| {
            let ((file, amendment), title) = (parts.map_err(Failure::new)?, session.title());
            let record = &mut session.records.all[session.records.current];
            let (id, ownership) = (record.id.get_or_insert(self.fresh_id).clone(), record.ownership);
            session.records.whole = Some(document);
            Ok(Kept { id, title, ownership, file, amendment })
        }))
    }
}

impl Begin for Reopen {
    fn begin(self, _: &Session) -> Result<Later<()>, Failure> {
        let Self { id, ownership, file, amendment } = self;
        let document = saved::read_amended(&file.into(), &amendment.into()).map_err(Failure::new)?;
        Ok(Session::after_opening(document, move |session, document, opened| {
            session.records.begin(Some(id), ownership);
            session.load_document(document, Some(opened), MAX_REPLAY);
            Ok(())
        }))
    }
}
