//! Makes a program of the part of an input that the user chose.

use std::ops::Range;

use super::blob::Blob;
use super::{Choice, Content, Input, InputError, Loaded, Problem, binary, inline_asm, unreadable};
use crate::isa::{Isa, Target, WaveSize};
use crate::object::{Program, SectionKind, demangle, is_called};
use crate::syntax::{Assembly, Diagnostic, Severity, quote};

impl Input {
    pub fn load(&self, choice: &Choice) -> Result<Loaded, InputError> {
        let entry = choice.entry.as_deref();
        let target = self.choose_target(choice)?;
        let Assembly { mut program, mut diagnostics } = self.build(target, choice.wave, entry, usize::MAX)?;
        diagnostics.extend(self.found.diagnostics.iter().cloned());
        let is_valid = diagnostics.iter().all(|problem| problem.severity != Severity::Error);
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
        let problems = match &self.text {
            Some(text) => text.place(diagnostics),
            None => diagnostics.into_iter().map(unplaced).collect(),
        };
        Ok(Loaded { program, entry, range, problems })
    }

    fn choose_target(&self, choice: &Choice) -> Result<Target, InputError> {
        let named = self.targets();
        let inside = || list(named.iter().map(Target::to_string));
        let is_fixed = matches!(self.found.content, Content::Binary(_)) || named.len() > 1;
        match (choice.target, &named[..]) {
            _ if matches!(self.found.content, Content::Nothing) => Err(unreadable(NO_CODE)),
            (Some(wanted), _) if is_fixed => match_target(&named, wanted).ok_or_else(|| {
                InputError::NeedsChoice(format!("{wanted} is not one of the targets inside: choose from {}", inside()))
            }),
            (Some(target), _) | (None, &[target]) => Ok(target),
            (None, []) => {
                if let Content::Code(blobs) = &self.found.content {
                    choose_blob(blobs, choice.entry.as_deref())?;
                }
                let likely = self.candidates(choice.entry.as_deref()).into_iter().take(4).map(|it| {
                    if it.wave == it.target.default_wave() {
                        it.target.to_string()
                    } else {
                        format!("{} (wave64)", it.target)
                    }
                });
                let likely = list(likely.collect::<Vec<_>>().into_iter());
                Err(InputError::NeedsTarget(format!(
                    "the input names no target, so choose one; the likeliest are {likely}"
                )))
            }
            _ => {
                Err(InputError::NeedsChoice(format!("there are several targets inside: choose one from {}", inside())))
            }
        }
    }

    /// Reads only about `limit` bytes of code or text.
    pub(super) fn build(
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
                let program = binary::load(container, target, entry)?;
                let skipped =
                    container.skipped.iter().take(5).map(|why| format!("part of the file was left out: {why}"));
                let undefined = (!program.undefined.is_empty()).then(|| {
                    let names = list(program.undefined.iter().map(|name| demangle(name)));
                    format!("the code refers to symbols that it does not define: {names}")
                });
                let diagnostics = skipped.chain(undefined).map(|message| warning(0..0, message)).collect();
                Ok(Assembly { program, diagnostics })
            }
            Content::Code(blobs) => Ok(choose_blob(blobs, entry)?.program(isa, limit)),
            Content::Sources(sources) => {
                let source = sources.iter().find(|source| source.target == Some(target)).unwrap_or(&sources[0]);
                Ok(source.assemble(text, target, wave, limit))
            }
            Content::InlineAsm(statements) => Ok(inline_asm::assemble(text, statements, isa, limit)),
            Content::Listing(paste) => Ok(paste.assemble(text, isa, wave, limit)),
            Content::Nothing => Err(unreadable(NO_CODE)),
        }
    }
}

const NO_CODE: &str = "this dump has registers and no code";

pub fn warning(span: Range<usize>, message: impl Into<String>) -> Diagnostic {
    Diagnostic { severity: Severity::Warning, ..Diagnostic::error(span, message) }
}

/// The one of `named` that `wanted` means: itself, the only one whose features fit, or the generic one of its family.
pub fn match_target(named: &[Target], wanted: Target) -> Option<Target> {
    let agree = |a: Option<bool>, b: Option<bool>| a.is_none() || b.is_none() || a == b;
    let fitting = named.iter().copied().filter(|it| agree(it.xnack, wanted.xnack) && agree(it.sramecc, wanted.sramecc));
    let own: Vec<_> = fitting.clone().filter(|it| it.processor == wanted.processor).collect();
    let covers = |it: &Target| {
        let (generic, chip) = (it.processor, wanted.processor);
        generic.is_generic()
            && generic.version[0] == chip.version[0]
            && (generic.family == chip.family || chip.version[0] == 11)
    };
    match own[..] {
        [] => fitting.into_iter().find(covers),
        [only] => Some(only),
        _ => own.contains(&wanted).then_some(wanted),
    }
}

/// Names for a message: a readable number of them, and how many more there are.
pub fn list(names: impl ExactSizeIterator<Item = String>) -> String {
    const MOST: usize = 30;
    let more = names.len().saturating_sub(MOST);
    let shown: Vec<_> = names.take(MOST).map(|name| quote(&name).replace('`', "")).collect();
    shown.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

pub fn no_such_entry(entry: &str, inside: &str) -> InputError {
    let others = if inside.is_empty() { "nothing inside has a name".into() } else { format!("choose from {inside}") };
    InputError::NeedsChoice(format!("there is no {} in the input: {others}", quote(entry)))
}

fn choose_blob<'a>(blobs: &'a [Blob], entry: Option<&str>) -> Result<&'a Blob, InputError> {
    let inside = || list(blobs.iter().filter_map(|blob| blob.name.clone()).collect::<Vec<_>>().into_iter());
    match (blobs, entry) {
        ([only], None) => Ok(only),
        (_, None) => {
            Err(InputError::NeedsChoice(format!("there are several arrays: choose an entry from {}", inside())))
        }
        (_, Some(name)) => {
            blobs.iter().find(|it| it.name.as_deref() == entry).ok_or_else(|| no_such_entry(name, &inside()))
        }
    }
}

/// Where to start, and what to list.
fn locate(program: &Program, entry: Option<&str>) -> Result<(u64, Range<u64>), InputError> {
    let everything = 0..program.end();
    let Some(entry) = entry else {
        return Ok((program.kernels.first().map_or(program.code_start(), |kernel| kernel.entry), everything));
    };
    let in_code = |address| program.section_at(address).is_some_and(|section| section.kind == SectionKind::Code);
    let symbols: Vec<_> = program.symbols.iter().filter(|symbol| in_code(symbol.address)).collect();
    let name = entry.strip_suffix(".kd").unwrap_or(entry);
    let mut matches: Vec<_> = symbols.iter().filter(|symbol| symbol.name == name).take(1).collect();
    if matches.is_empty() {
        matches = symbols.iter().filter(|symbol| is_called(&symbol.name, name)).collect();
    }
    match matches[..] {
        [only] => Ok((only.address, program.function_range(only.address))),
        [] => {
            let public: Vec<_> = symbols.iter().filter(|symbol| !symbol.is_temporary()).collect();
            Err(no_such_entry(entry, &list(public.iter().map(|symbol| demangle(&symbol.name)))))
        }
        _ => {
            let overloads = list(matches.iter().map(|symbol| demangle(&symbol.name)));
            Err(InputError::NeedsChoice(format!("{} could be any of {overloads}: give the whole name", quote(entry))))
        }
    }
}
