//! Picking one of an input's kernels or arrays. Each keeps a launch and stops of its own.

use crate::api::code::Code;
use crate::document::{Breakpoint, Conditional, Document, KernelSetup};
use crate::input::Reading;
use crate::isa::Target;
use crate::view::common::row_window;
use crate::view::*;

impl Session {
    pub(in crate::view) fn chosen_entry(&self, code: &Code) -> Option<EntryView> {
        let program = code.program();
        let is_chosen = |entry: &&EntryView| match &code.choice.entry {
            Some(name) => *name == entry.name || *name == entry.label,
            None => program.symbols_at(code.loaded.entry).iter().any(|symbol| symbol.name == entry.name),
        };
        let is_for_target =
            |entry: &&EntryView| entry.target.as_ref().is_none_or(|it| *it == program.target.to_string());
        let mut named = self.opened.entries().iter().filter(is_chosen);
        named.clone().find(is_for_target).or(named.next()).cloned()
    }

    /// Puts the present kernel's set-up away and takes out the other's. The caller loads the code.
    pub(in crate::view) fn switch_kernel(&mut self, name: String, target: Option<Target>) {
        self.document = self.with_kernel(name, target);
    }

    fn with_kernel(&self, name: String, target: Option<Target>) -> Document {
        let key = |name: &str, target: Option<&str>| format!("{name} {}", target.unwrap_or_default());
        let present = self.code.as_ref().ok().and_then(|code| self.chosen_entry(code));
        let old_key = present.map_or_else(String::new, |entry| key(&entry.name, entry.target.as_deref()));
        let new_key = key(&name, target.map(String::from).as_deref());
        // One text has one target and one set of lines. Each array has its own.
        let reading = self.opened.input.as_ref().map_or(Reading::Assembly, |input| input.reading());
        let (mut document, is_array) = (self.document.clone(), reading == Reading::Arrays);
        let has_own_passes = reading != Reading::Assembly;
        let by_address = |it: &mut Conditional<Breakpoint>| !matches!(it.at, Breakpoint::Line { .. });
        let left = KernelSetup {
            target: document.source.target.take_if(|_| is_array),
            wave: document.source.wave.take_if(|_| is_array || target.is_some()),
            launch: document.launch.take(),
            passes: document.passes.take_if(|_| has_own_passes),
            breakpoints: document.breakpoints.extract_if(.., by_address).collect(),
            watchpoints: std::mem::take(&mut document.watchpoints),
        };
        if left != KernelSetup::default() {
            document.kernels.insert(old_key, left);
        }
        let setup = document.kernels.remove(&new_key).unwrap_or_default();
        let source = &mut document.source;
        (source.entry, source.target) = (Some(name), target.or(setup.target).or(source.target));
        source.wave = setup.wave.or(source.wave);
        document.passes = setup.passes.or(document.passes.take());
        document.breakpoints.extend(setup.breakpoints);
        (document.launch, document.watchpoints) = (setup.launch, setup.watchpoints);
        document
    }
}

impl Begin for PickEntry {
    fn begin(self, session: &Session) -> Result<Later<()>, Failure> {
        let document =
            session.with_kernel(self.name, self.target.map(Target::try_from).transpose().map_err(Failure::new)?);
        Ok(session.after_decoding(document.source.clone(), |session, _| {
            session.document = document;
            session.forget_launch_entry();
            session.kernel_changed();
            Ok(())
        }))
    }
}

impl Handle for GetEntries {
    fn handle(self, session: &mut Session) -> Result<EntriesView, Failure> {
        let filter = self.filter.to_ascii_lowercase();
        let matches = |entry: &&EntryView| {
            let text = format!("{} {} {}", entry.label, entry.name, entry.target.as_deref().unwrap_or_default());
            let text = text.to_ascii_lowercase();
            filter.split_whitespace().all(|word| text.contains(word))
        };
        let entries: Vec<_> = session.opened.entries().iter().filter(matches).collect();
        let shown = entries[row_window(&self.rows, entries.len())].iter().copied().cloned().collect();
        Ok(EntriesView { total: entries.len(), entries: shown })
    }
}
