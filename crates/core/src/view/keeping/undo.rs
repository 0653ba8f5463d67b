//! The undo history. No request has to think of it: the document is compared before and after each.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::document::{Document, Source, is_same};
use crate::machine::launch::HandlerFile;
use crate::view::state::input::Opened;
use crate::view::*;

const MAX_STEPS: usize = 500;
/// The oldest steps go once the inputs that only the history holds are larger than this.
const MAX_BYTES: usize = 256 << 20;
/// The settings of the page that hold what the user wrote, and not how they look at it.
const WRITTEN_SETTINGS: [(&str, &str); 3] = [
    (BUILDER_WORDS, "the change in the builder"),
    (TENSOR_BUILDER_WORDS, "the change in the tensor builder"),
    ("traps.pasted", PASTED_VALUES),
];
const PASTED_VALUES: &str = "the change to the pasted values";

/// A document with its run, and which piece of work it is a version of.
pub struct Checkpoint {
    document: Document,
    work: usize,
}

enum Change {
    /// What going through this step leads to.
    Work(Box<Checkpoint>),
    Deletion(String),
}

struct Step {
    name: String,
    change: Change,
}

#[derive(Default)]
pub struct History {
    undo: VecDeque<Step>,
    redo: Vec<Step>,
    /// Of the request that comes next, or is being answered.
    flags: Vec<RequestFlag>,
    /// The last request that was noted made or joined the last step.
    is_open: bool,
}

impl History {
    pub fn is_confirmed(&self) -> bool {
        self.flags.contains(&RequestFlag::IsConfirmed)
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.undo.len()
    }

    fn push(&mut self, step: Step) {
        self.redo.clear();
        self.undo.push_back(step);
        while self.undo.len() > MAX_STEPS || self.undo.len() > 1 && self.bytes() > MAX_BYTES {
            self.undo.pop_front();
        }
    }

    /// Of the inputs that the latest step does not hold too.
    fn bytes(&self) -> usize {
        let inputs = |step: &Step| match &step.change {
            Change::Work(checkpoint) => checkpoint.document.inputs().map(|it| (it.as_ptr(), it.len())).collect(),
            Change::Deletion(_) => Vec::new(),
        };
        let mut all: FxHashMap<_, _> = self.undo.iter().flat_map(inputs).collect();
        self.undo.back().into_iter().flat_map(inputs).for_each(|(start, _)| _ = all.remove(&start));
        all.values().sum()
    }
}

/// What to call the step from one version of a piece of work to the next, if they differ in more than the view.
fn step_name(old: &Document, new: &Document) -> Option<&'static str> {
    let choices = |source: &Source| (source.reading, source.target, source.wave);
    let is_edited = |it: &HandlerFile| old.files.get(&it.file) != new.files.get(&it.file);
    let parts = [
        (!is_same(&old.source.bytes, &new.source.bytes), "the edit of the source"),
        (old.source.entry != new.source.entry || old.kernels != new.kernels, "the choice of kernel"),
        (choices(&old.source) != choices(&new.source), "the choice of target or reading"),
        (old.handlers != new.handlers || new.handlers.iter().any(is_edited), "the change to the trap handler"),
        (old.launch != new.launch, "the change to the launch"),
        (!old.has_files_of(new), "the change of files"),
        (old.passes != new.passes, "the change in Rewrite"),
        (old.compare.tolerance != new.compare.tolerance, "the change of the tolerance"),
        (old.other != new.other || old.compare != new.compare, "the change in Compare"),
        (old.breakpoints != new.breakpoints || old.lost != new.lost, "the change of breakpoints"),
        (old.line_breakpoints != new.line_breakpoints, "the change of breakpoints"),
        (old.watchpoints != new.watchpoints, "the change of watched values"),
        (old.run.edits != new.run.edits, if new.run.edits.is_empty() { "the restart" } else { "the edit of the run" }),
    ];
    let settings = WRITTEN_SETTINGS.map(|(key, name)| (old.view.get(key) != new.view.get(key), name));
    parts.into_iter().chain(settings).find(|part| part.0).map(|part| part.1)
}

impl Session {
    pub(in crate::view) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { document: self.document_in_progress(), work: self.records.current() }
    }

    /// Those that Undo leads to, the latest first: of this piece of work, or of others.
    pub(in crate::view) fn earlier_documents(&self, is_this_work: bool) -> impl Iterator<Item = &Document> {
        self.history.undo.iter().rev().filter_map(move |step| match &step.change {
            Change::Work(it) if (it.work == self.records.current()) == is_this_work => Some(&it.document),
            _ => None,
        })
    }

    /// Makes a step of whatever has changed since the checkpoint.
    pub(in crate::view) fn note_changes(&mut self, before: Checkpoint) {
        let now = self.checkpoint();
        let is_opening = before.work != now.work;
        let flags = std::mem::take(&mut self.history.flags);
        let name = match is_opening {
            true if before.work == 0 && before.document.bulk() == 0 => return,
            true => format!("the opening of {}", self.title()),
            false => match step_name(&before.document, &now.document) {
                Some(name) => name.into(),
                None => return,
            },
        };
        if !is_opening {
            self.records.make_own();
        }
        let is_typing = flags.contains(&RequestFlag::GoesOnTyping) || name == PASTED_VALUES;
        let joins = is_typing && self.history.undo.back().is_some_and(|last| last.name == name);
        if !std::mem::replace(&mut self.history.is_open, true) || !joins {
            self.history.push(Step { name, change: Change::Work(Box::new(before)) });
        }
    }

    fn restore(&mut self, Checkpoint { mut document, work }: Checkpoint, opened: Option<Opened>) {
        if work != self.records.current() {
            self.records.return_to(work);
            return self.load_document(document, opened, u64::MAX);
        }
        let stored = std::mem::replace(&mut document.view, self.document.view.clone());
        for (key, _) in WRITTEN_SETTINGS {
            document.view.remove(key);
            document.view.extend(stored.get_key_value(key).map(|(key, value)| (key.clone(), value.clone())));
        }
        // The run stays where it is unless the step concerns it.
        let (old, present) = (&self.document, self.document_in_progress().run);
        let is_same_launch = (&old.source, &old.launch) == (&document.source, &document.launch);
        if is_same_launch && old.has_files_of(&document) && present.edits == document.run.edits {
            self.document = Document { run: Default::default(), ..document };
            self.rewriting.take();
            return self.stops_changed();
        }
        let (subject, edits) = (self.subject.clone(), document.run.edits.clone());
        self.load_document(document, opened, u64::MAX);
        if self.subject == subject && present.edits == edits {
            self.replay(present, u64::MAX);
        }
    }
}

impl Handle for GetHistory {
    fn handle(self, session: &mut Session) -> Result<HistoryView, Failure> {
        let name = |step: Option<&Step>| step.map(|step| step.name.clone());
        let (undo, redo) = (session.history.undo.back(), session.history.redo.last());
        let undo_is_deletion = undo.is_some_and(|step| matches!(step.change, Change::Deletion(_)));
        Ok(HistoryView { undo: name(undo), redo: name(redo), undo_is_deletion })
    }
}

impl Begin for Travel {
    fn begin(self, session: &Session) -> Result<Later<Option<Travelled>>, Failure> {
        let step = if self == Self::Undo { session.history.undo.back() } else { session.history.redo.last() };
        Ok(match step.map(|step| &step.change) {
            Some(Change::Work(to)) if to.document.source != session.document.source => Session::after_opening(
                to.document.clone(),
                move |session, _, opened| Ok(self.go(session, Some(opened))),
            ),
            _ => Later::only(move |session| Ok(self.go(session, None))),
        })
    }
}

impl Travel {
    /// `opened` is the source that the step leads to, if that is another.
    fn go(self, session: &mut Session, opened: Option<Opened>) -> Option<Travelled> {
        let step = if self == Self::Undo { session.history.undo.pop_back() } else { session.history.redo.pop() };
        let Step { name, change } = step?;
        let work = session.records.current();
        let (change, record) = match change {
            Change::Deletion(id) => (Change::Deletion(id.clone()), Some(id)),
            Change::Work(checkpoint) => {
                let left = session.checkpoint();
                session.restore(*checkpoint, opened);
                (Change::Work(Box::new(left)), None)
            }
        };
        let (history, step) = (&mut session.history, Step { name: name.clone(), change });
        if self == Self::Undo {
            history.redo.push(step)
        } else {
            history.undo.push_back(step)
        }
        history.is_open = false;
        Some(Travelled { step: name, is_other_work: work != session.records.current(), record })
    }
}

impl Handle for RequestFlag {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.history.flags.push(self);
        Ok(())
    }
}

impl Handle for NoteDeletion {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let name = format!("the deletion of {}", self.title);
        session.history.push(Step { name, change: Change::Deletion(self.id) });
        session.history.is_open = false;
        Ok(())
    }
}
