//! The page's input, with what is costly to find out about it.

use std::cell::{OnceCell, RefCell};

use crate::api::arguments::suggest_launch_in_slices;
use crate::api::code::Code;
use crate::api::includes;
use crate::document::{Document, Source};
use crate::input::{Candidate, Choice, Input, MAX_BYTES_IN_PAGE, Reading};
use crate::machine::Launch;
use crate::object::demangle;
use crate::sliced::{at_once, free_discarded, pause};
use crate::view::common::rows::PartRows;
use crate::view::{EntryView, NO_PROGRAM};

pub struct Opened {
    pub input: Result<Input, String>,
    entries: OnceCell<Vec<EntryView>>,
    /// For the next [`Self::load`], if that has this choice.
    ready: RefCell<Option<(Choice, Decoded)>>,
}

/// Code, and what follows from it alone if that has been worked out ahead.
pub struct Decoded {
    pub code: Result<Code, String>,
    pub rows: Option<PartRows>,
    pub guess: Option<Launch>,
}

impl Default for Opened {
    fn default() -> Self {
        Self::holding(Err(NO_PROGRAM.into()))
    }
}

impl Opened {
    fn holding(input: Result<Input, String>) -> Self {
        Self { input, entries: OnceCell::new(), ready: RefCell::default() }
    }

    pub fn new(source: &Source) -> Self {
        if source.bytes.trim_ascii().is_empty() {
            return Self::default();
        }
        Self::holding(Code::open(source, MAX_BYTES_IN_PAGE).map_err(|error| error.to_string()))
    }

    /// The same input, to be decoded otherwise.
    pub fn again(&self) -> Self {
        Self { entries: self.entries.clone(), ..Self::holding(self.input.clone()) }
    }

    /// Does in slices all that the session will ask of it once it has this document.
    pub async fn ready_for(mut self, document: &Document) -> Self {
        free_discarded().await;
        self.supply(&document.files);
        pause().await;
        let (source, mut decoded) = (&document.source, self.decode(&document.source).await);
        if let Ok(code) = &decoded.code {
            if is_target_in_doubt(source, code) {
                code.input.rank(code.choice.entry.as_deref()).await;
            }
            decoded.rows = Some(PartRows::of_program(code).await);
            if !code.has_errors() {
                let reads_debug_info = document.guess_reads_debug_info;
                decoded.guess =
                    Some(suggest_launch_in_slices(code.program(), code.loaded.entry, reads_debug_info).await);
            }
        }
        Self { ready: Some((source.choice(), decoded)).into(), ..self }
    }

    /// Takes the files that the source includes, and says whether they are others than before.
    pub fn supply(&mut self, files: &includes::Files) -> bool {
        let has_changed = self.input.as_mut().is_ok_and(|input| includes::supply(input, files));
        self.ready.get_mut().take_if(|_| has_changed);
        has_changed
    }

    pub fn load(&self, source: &Source) -> Decoded {
        let ready = self.ready.take().filter(|(choice, _)| *choice == source.choice());
        ready.map_or_else(|| at_once(self.decode(source)), |(_, decoded)| decoded)
    }

    async fn decode(&self, source: &Source) -> Decoded {
        let code = match &self.input {
            Ok(input) => Code::load_leniently(input, source).await.map_err(|error| error.to_string()),
            Err(why) => Err(why.clone()),
        };
        Decoded { code, rows: None, guess: None }
    }

    /// Of the code that it is ready to load.
    pub fn ready_wave(&self) -> Option<crate::isa::WaveSize> {
        Some(self.ready.borrow().as_ref()?.1.code.as_ref().ok()?.program().wave)
    }

    /// `bytes` are those that it was opened from. Text that could not be read as code is still the user's to edit.
    pub fn text<'a>(&'a self, bytes: &'a [u8]) -> Option<&'a str> {
        match &self.input {
            Ok(input) => input.text(),
            Err(_) => str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')),
        }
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
        self.input.iter().flat_map(|input| input.candidates(entry)).collect()
    }
}

/// Ranking reads the text for every family, which an example and each edit of sound assembly can do without.
pub fn is_target_in_doubt(source: &Source, code: &Code) -> bool {
    source.target.is_none() || code.input.reading() != Reading::Assembly || code.has_errors()
}
