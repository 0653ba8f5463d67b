//! Makes a program of the part of an input that the user chose.

use super::choose::{NO_CODE, choose_blob, list, locate};
use super::content::Content;
use super::found::Found;
use super::open::Input;
use super::types::{Choice, InputError, Loaded, Problem, unreadable};
use super::{binary, inline_asm};
use crate::isa::{Isa, Target, WaveSize};
use crate::object::{Bytes, Container, Program, Stranger, demangle, read_elf};
use crate::sliced::{at_once, pause};
use crate::syntax::{Assembly, Diagnostic};

/// How many of a binary's unreadable parts are named.
const MAX_SKIPPED: usize = 5;

impl Input {
    pub fn load(&self, choice: &Choice) -> Result<Loaded, InputError> {
        at_once(self.load_in_slices(choice))
    }

    pub async fn load_in_slices(&self, choice: &Choice) -> Result<Loaded, InputError> {
        if let Some(relative) = self.with_relative(choice.target) {
            return relative.load(choice);
        }
        let entry = choice.entry.as_deref();
        if choice.target.is_none() {
            self.rank(entry).await;
        }
        let target = self.choose_target(choice)?;
        let Assembly { mut program, mut diagnostics, included } =
            self.build(target, choice.wave, entry, usize::MAX).await?;
        pause().await;
        diagnostics.extend(self.found.diagnostics.iter().cloned());
        diagnostics.extend(self.text.iter().flat_map(|text| &text.doubts).cloned());
        let stranger = self.stranger(target);
        diagnostics.extend(stranger.map(|it| Diagnostic::warning(0..0, it.warning(target))));
        let is_valid = !diagnostics.iter().any(Diagnostic::is_error);
        let (entry, range) = match locate(&program, entry) {
            // An entry that is missing because of an error must not hide that error.
            Err(_) if !is_valid => locate(&program, None)?,
            located => located?,
        };
        let described = program.kernel_at(entry).map(|kernel| kernel.descriptor.wave(target));
        program.wave = choice.wave.or(described).unwrap_or(program.wave);
        let unplaced = |Diagnostic { severity, message, help, .. }| Problem {
            severity,
            line: 0,
            column: 0,
            span: 0..0,
            message,
            help,
        };
        let problems: Vec<_> = match &self.text {
            Some(text) => text.place(diagnostics),
            None => diagnostics.into_iter().map(unplaced).collect(),
        };
        let repaired = self.text.as_ref().and_then(|text| text.note).map(|note| Diagnostic::warning(0..0, note));
        Ok(Loaded {
            included,
            built_for: stranger.map(|it| it.name().into()),
            program,
            entry,
            range,
            problems: repaired.map(unplaced).into_iter().chain(problems).collect(),
        })
    }

    /// The code object that `choice` picks, if the input holds more than that.
    pub fn embedded(&self, choice: &Choice) -> Option<Bytes> {
        if let Some(relative) = self.with_relative(choice.target) {
            return relative.embedded(choice);
        }
        let Content::Binary(container) = &self.found.content else { return None };
        let target = self.choose_target(choice).ok().filter(|_| !container.is_lone())?;
        binary::choose(container, target, choice.entry.as_deref()).ok()
    }

    /// The input with a later processor's code counted as that of the target, if the target can only mean that.
    pub(super) fn with_relative(&self, target: Option<Target>) -> Option<Self> {
        let Content::Binary(container) = &self.found.content else { return None };
        let content = Content::Binary(binary::with_relative(container, target?)?);
        Some(Self { found: Found::new(content, self.reading(), self.description()).into(), ..self.clone() })
    }

    /// The processor that the code is for, if it is read as a relative's.
    fn stranger(&self, target: Target) -> Option<&Stranger> {
        let Content::Binary(container) = &self.found.content else { return None };
        container.adopted.iter().find(|it| it.1.processor == target.processor).map(|it| &it.0)
    }

    /// Reads only about `limit` bytes of code or text.
    pub(super) async fn build(
        &self,
        target: Target,
        wave: Option<WaveSize>,
        entry: Option<&str>,
        limit: usize,
    ) -> Result<Assembly, InputError> {
        let isa = Isa::new(target, wave.unwrap_or(target.default_wave())).map_err(unreadable)?;
        let text = self.clean_text();
        match &self.found.content {
            Content::Binary(container) => {
                let program = read_elf(&binary::choose(container, target, entry)?, Some(target)).map_err(unreadable)?;
                let diagnostics = warnings_of_binary(container, &program);
                Ok(Assembly { program, diagnostics, included: Vec::new() })
            }
            Content::Code(blobs) => Ok(choose_blob(blobs, entry)?.program(isa, limit)),
            Content::Sources(sources) => {
                let source = sources.iter().find(|source| source.target == Some(target)).unwrap_or(&sources[0]);
                Ok(source.assemble(&self.environment, text, target, wave, limit).await)
            }
            Content::InlineAsm(statements) => Ok(inline_asm::assemble(text, statements, isa, limit)),
            Content::Listing(paste) => Ok(paste.assemble(text, isa, wave, limit)),
            Content::Nothing => Err(unreadable(NO_CODE)),
        }
    }
}

fn warnings_of_binary(container: &Container, program: &Program) -> Vec<Diagnostic> {
    let skipped = container.skipped.iter().take(MAX_SKIPPED).map(|why| format!("part of the file was left out: {why}"));
    let undefined = (!program.undefined.is_empty()).then(|| {
        let names = list(&mut program.undefined.iter().map(|name| demangle(name)));
        format!("the code refers to symbols that it does not define: {names}")
    });
    skipped.chain(undefined).map(|message| Diagnostic::warning(0..0, message)).collect()
}
