//! The page's input, with what is costly to find out about it.

use std::cell::{OnceCell, RefCell};

use crate::api::code::Code;
use crate::api::includes;
use crate::document::Source;
use crate::input::{Candidate, Input, MAX_BYTES_IN_PAGE};
use crate::object::demangle;
use crate::view::{EntryView, NO_PROGRAM};

pub struct Opened {
    pub input: Result<Input, String>,
    entries: OnceCell<Vec<EntryView>>,
    /// The last ranking of targets, and the entry that it was for.
    candidates: RefCell<Option<(Option<String>, Vec<Candidate>)>>,
}

impl Default for Opened {
    fn default() -> Self {
        Self { input: Err(NO_PROGRAM.into()), entries: OnceCell::new(), candidates: RefCell::default() }
    }
}

impl Opened {
    pub fn new(source: &Source) -> Self {
        if source.bytes.trim_ascii().is_empty() {
            return Self::default();
        }
        Self { input: Code::open(source, MAX_BYTES_IN_PAGE).map_err(|error| error.to_string()), ..Self::default() }
    }

    /// Takes the files that the source includes, and says whether they are others than before.
    pub fn supply(&mut self, files: &includes::Files) -> bool {
        let has_changed = self.input.as_mut().is_ok_and(|input| includes::supply(input, files));
        if has_changed {
            self.candidates.take();
        }
        has_changed
    }

    pub fn load(&self, source: &Source) -> Result<Code, String> {
        Code::load_leniently(self.input.as_ref()?, source).map_err(|error| error.to_string())
    }

    pub fn named_targets(&self) -> Vec<crate::isa::Target> {
        self.input.iter().flat_map(Input::targets).collect()
    }

    pub fn entries(&self) -> &[EntryView] {
        self.entries.get_or_init(|| {
            let entries = self.input.iter().flat_map(|input| input.entries(None)).enumerate();
            let view = |(index, entry): (usize, crate::input::Entry)| EntryView {
                index,
                label: demangle(&entry.name),
                name: entry.name,
                target: entry.target.map(String::from),
            };
            entries.map(view).collect()
        })
    }

    /// Empty if the input names its target.
    pub fn candidates(&self, entry: Option<&str>) -> Vec<Candidate> {
        let mut last = self.candidates.borrow_mut();
        last.take_if(|last| last.0.as_deref() != entry);
        let unnamed = self.input.iter().filter(|input| input.targets().is_empty());
        let rank = || (entry.map(str::to_owned), unnamed.flat_map(|input| input.candidates(entry)).collect());
        last.get_or_insert_with(rank).1.clone()
    }
}
