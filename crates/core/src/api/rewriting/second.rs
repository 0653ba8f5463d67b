//! The second program of a comparison: how it is read, and which of its kernels stands for the first one's.

use crate::api::code::Code;
use crate::api::error::Error;
use crate::api::includes::{self, Files};
use crate::document::Source;
use crate::input::{Choice, MAX_BYTES, locate};
use crate::isa::{Target, WaveSize};
use crate::object::{demangle, write_elf};
use crate::sliced::{at_once, pause};

/// The first program's target and wave size, as far as a second one that names these `targets` leaves them open.
pub fn inherited(code: &Code, targets: &[Target]) -> (Option<Target>, Option<WaveSize>) {
    let program = code.program();
    let is_open = targets.is_empty() || targets.contains(&program.target);
    (is_open.then_some(program.target), targets.is_empty().then_some(program.wave))
}

fn kernel_name(code: &Code) -> Option<&String> {
    code.program().kernel_at(code.loaded.entry).map(|kernel| &kernel.name)
}

/// What another version may call the entry. A new parameter changes a mangled name, so the last is without them.
pub fn entry_names(code: &Code) -> Vec<String> {
    let plain = kernel_name(code).and_then(|name| Some(demangle(name).split_once('(')?.0.to_owned()));
    code.choice.entry.iter().chain(kernel_name(code)).cloned().chain(plain).collect()
}

/// What a second program's source leaves open is as in the first.
pub async fn load_other(source: &Source, code: &Code, files: &Files) -> Result<Code, Error> {
    let named = |error| Error::new(format!("{}: {error}", source.name));
    pause().await;
    let mut input = Code::open(source, MAX_BYTES).map_err(named)?;
    includes::supply(&mut input, files);
    let mut source = source.clone();
    if let (None, (target @ Some(_), wave)) = (source.target, inherited(code, &input.targets())) {
        (source.target, source.wave) = (target, wave);
    }
    let names = if source.entry.is_none() { entry_names(code) } else { Vec::new() };
    pause().await;
    for name in names {
        if let Ok(other) = Code::with_choice(input.clone(), Choice { entry: Some(name), ..source.choice() }).await {
            return other.check(&source.name).map(|()| other);
        }
    }
    let other = Code::guess(input, &source).await.map_err(named)?;
    other.check(&source.name).map(|()| other)
}

/// Assembly that needs other files becomes a code object, so that it stays as it is when they change.
pub fn self_contained(source: Source, code: &Code, files: &Files) -> Result<Source, Error> {
    if !files.keys().any(|key| includes::describe(key).is_some()) {
        return Ok(source);
    }
    let other = at_once(load_other(&source, code, files))?;
    if !files.keys().any(|key| includes::is_used(key, &other.input, &other.loaded)) {
        return Ok(source);
    }
    let (bytes, program) = (write_elf(other.program())?.into(), other.program());
    Ok(Source { bytes, reading: None, target: Some(program.target), wave: Some(program.wave), ..source })
}

/// Gives both the range to compare: all of their code, or one kernel if that was chosen or if their names do not say
/// which kernels belong together. Says whether it is one kernel.
pub fn pair_kernels(own: &mut Code, other: &mut Code) -> bool {
    let found = entry_names(own).into_iter().find_map(|name| locate(other.program(), Some(&name)).ok());
    if let Some(found) = found.filter(|_| other.choice.entry.is_none()) {
        (other.loaded.entry, other.loaded.range) = found;
    }
    let has_several = [&*own, &*other].iter().any(|code| code.program().kernels.len() > 1);
    let is_renamed = kernel_name(own).zip(kernel_name(other)).is_some_and(|(own, other)| own != other);
    if own.choice.entry.is_none() && !(has_several && is_renamed) {
        other.loaded.range = 0..u64::MAX;
        return false;
    }
    for code in [own, other].into_iter().filter(|code| code.choice.entry.is_none() && kernel_name(code).is_some()) {
        code.loaded.range = code.program().function_range(code.loaded.entry);
    }
    true
}
