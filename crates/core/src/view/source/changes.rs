//! The requests that give the session another source, or read the same one otherwise.

use crate::api;
use crate::document::{Document, Source, saved};
use crate::input::{MAX_BYTES_IN_PAGE, Reading};
use crate::isa::{Target, WaveSize};
use crate::syntax;
use crate::view::state::input::Opened;
use crate::view::*;

impl Begin for SetText {
    fn begin(self, session: &Session) -> Result<Later<()>, Failure> {
        let (mut document, named_before) = (session.document.clone(), session.named_targets.clone());
        let work = async move {
            let source = &mut document.source;
            source.bytes = self.text.into();
            source.reading.take_if(|reading| matches!(reading, Reading::Raw | Reading::Binary));
            let opened = Opened::new(source);
            // Text that names a new target outranks what was chosen for the old text.
            let named = opened.named_targets();
            if !named.is_empty() && named != named_before {
                (source.target, source.wave) = (None, None);
            }
            (opened.ready_for(&document).await, document.source)
        };
        Ok(Later::new(work, |session, (opened, source)| {
            session.keep_as_opened(&source.bytes);
            session.change_source(false, |session| session.take_edit(source, opened));
            Ok(())
        }))
    }
}

impl Session {
    fn take_edit(&mut self, source: Source, opened: Opened) {
        let old = std::mem::replace(&mut self.opened, opened);
        let old_bytes = self.document.source.bytes.clone();
        let old = old.text(&old_bytes).unwrap_or_default();
        self.document.edit_text(old, source);
        let named = self.opened.named_targets();
        if !named.is_empty() {
            self.named_targets = named;
        }
        // The editor is to show how a paste was repaired.
        if old.trim().is_empty() && self.text().map(str::as_bytes) != Some(&self.document.source.bytes) {
            self.text_revision += 1;
        }
    }
}

impl Begin for OpenFile {
    fn begin(self, _: &Session) -> Result<Later<()>, Failure> {
        if self.bytes.len() > MAX_BYTES_IN_PAGE && !saved::is_saved_file(&self.bytes) {
            let (size, limit) = (self.bytes.len().div_ceil(1 << 20), MAX_BYTES_IN_PAGE >> 20);
            return Err(
                format!("The file has {size} MB and the page opens up to {limit}: use the command line.").into()
            );
        }
        let bytes = self.bytes.into();
        let stored = api::stored_document(&bytes).transpose().map_err(Failure::new)?;
        let is_pasted = self.name.is_empty() && stored.is_none() && !bytes.is_empty();
        let document = stored.unwrap_or_else(|| api::new_document(&self.name, bytes));
        let ownership = match (is_pasted, document.bulk()) {
            (true, _) => Ownership::Own,
            (false, 0) => Ownership::Borrowed,
            (false, _) => Ownership::Opened,
        };
        Ok(Session::opening(document, ownership))
    }
}

impl Handle for OpenExample {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let (target, wave) = (parse_target(self.target)?, parse_wave(self.wave)?);
        let bytes = if self.code_object.is_empty() { self.text.into() } else { self.code_object.into() };
        let document = Document {
            launch: self.launch,
            passes: Some(self.passes).filter(|passes| !passes.is_empty()),
            view: self.view,
            ..Document::new(Source { name: self.name, bytes, target, wave, ..Source::default() })
        };
        session.open_document(document, None, Ownership::Borrowed);
        Ok(())
    }
}

impl Session {
    fn source_for(&self, target: Option<Target>) -> Source {
        let entry = self.code.as_ref().ok().and_then(|code| code.choice.entry.as_deref());
        let mut candidates = self.opened.candidates(entry).into_iter();
        let likely = candidates.find(|candidate| Some(candidate.target.family()) == target.map(Target::family));
        let unusual = likely.map(|likely| likely.wave).filter(|&wave| Some(wave) != target.map(Target::default_wave));
        let source = &self.document.source;
        let wave = source.wave.or(unusual).filter(|&wave| target.is_none_or(|target| target.supports(wave)));
        Source { target, wave, ..source.clone() }
    }
}

fn parse_target(id: Option<String>) -> Result<Option<Target>, Failure> {
    id.map(Target::try_from).transpose().map_err(Failure::new)
}

fn parse_wave(lanes: Option<u32>) -> Result<Option<WaveSize>, Failure> {
    Ok(lanes.map(|lanes| WaveSize::try_from(lanes as usize)).transpose()?)
}

impl Begin for SetTarget {
    fn begin(self, session: &Session) -> Result<Later<()>, Failure> {
        Ok(session.after_decoding(session.source_for(parse_target(self.target)?), |session, source| {
            session.document.source = source;
            session.target_changed();
            Ok(())
        }))
    }
}

impl Begin for SetWave {
    fn begin(self, session: &Session) -> Result<Later<()>, Failure> {
        let source = Source { wave: parse_wave(self.wave)?, ..session.document.source.clone() };
        Ok(session.after_decoding(source, |session, source| {
            let waves = session.opened.ready_wave().zip(source.wave);
            if let Some((wave, _)) = waves.filter(|(loaded, chosen)| loaded != chosen) {
                let advice = "To change that, edit `.amdhsa_wavefront_size32` in its assembly.";
                return Err(format!("This kernel's descriptor says wave{}. {advice}", wave.lanes()).into());
            }
            session.document.source = source;
            session.target_changed();
            Ok(())
        }))
    }
}

impl Begin for SetReading {
    fn begin(self, session: &Session) -> Result<Later<()>, Failure> {
        let mut document = session.document.clone();
        document.source.reading = serde_json::from_value(self.reading.into()).map_err(Failure::new)?;
        Ok(Session::after_opening(document, |session, document, opened| {
            (session.document.source, session.opened) = (document.source, opened);
            session.source_changed();
            Ok(())
        }))
    }
}

impl Handle for EditAsAssembly {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let code = session.code()?;
        code.check("").map_err(Failure::new)?;
        let program = code.program();
        let source = Source {
            name: format!("{}, as assembly", session.title()),
            bytes: syntax::export(program).into(),
            reading: None,
            entry: code.choice.entry.clone().filter(|name| program.symbol(name).is_some()),
            target: Some(program.target),
            wave: Some(program.wave),
        };
        session.records.begin(None, Ownership::Own);
        session.change_source(true, |session| {
            session.opened = Opened::new(&source);
            session.named_targets = session.opened.named_targets();
            let document = &mut session.document;
            (document.source, document.kernels, document.lost) = (source, Default::default(), Vec::new());
        });
        Ok(())
    }
}
