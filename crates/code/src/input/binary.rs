//! Chooses one code object among those of a binary.

use std::ops::ControlFlow;

use super::choose::{list, match_target, no_such_entry};
use super::found::Found;
use super::types::{Entry, InputError, Reading, unreadable};
use crate::isa::Target;
use crate::object::{Bytes, Container, Stranger, demangle, is_called, list_functions};

pub fn open(files: &[Bytes], max_bytes: usize) -> Result<Found<Container>, InputError> {
    let mut container = Container::default();
    for file in files {
        container.add(file, max_bytes).map_err(unreadable)?;
    }
    let is_missing = |successor: &Target| container.targets().iter().all(|it| it.processor != successor.processor);
    let retired =
        container.strangers().into_iter().filter_map(|it| Some((it.clone(), it.successor().filter(is_missing)?)));
    if let Some((stranger, successor)) = retired.max_by(|one, other| one.0.name().cmp(other.0.name())) {
        container.adopt(stranger, successor);
    }
    let description = container.description;
    Ok(Found::new(container, Reading::Binary, description))
}

/// The container with a later processor's code counted as `wanted`'s, if it has none of `wanted`'s own. Beside code
/// that can be read as it is, only a processor of the same generation is taken for a relative.
pub fn with_relative(container: &Container, wanted: Target) -> Option<Container> {
    let (named, strangers) = (container.targets(), container.strangers());
    let is_near = |stranger: &&&Stranger| stranger.nearest().is_some_and(|it| it.generation() == wanted.generation());
    let is_nearest = |stranger: &&&Stranger| stranger.nearest().is_some_and(|it| it.processor == wanted.processor);
    let unplaced =
        || strangers.iter().find(|it| named.is_empty() || (it.nearest().is_none() && wanted.generation() >= 11));
    let later = || strangers.iter().filter(|stranger| stranger.successor().is_none());
    let stranger = later().find(is_nearest).or_else(|| later().find(is_near)).or_else(unplaced)?;
    let is_inside = match_target(&named, wanted).is_some() || named.iter().any(|it| it.processor == wanted.processor);
    (!is_inside).then(|| {
        let mut container = container.clone();
        container.adopt((*stranger).clone(), wanted);
        container
    })
}

/// Leaves out what cannot be read: loading it says why.
pub fn entries(container: &Container, target: Option<Target>) -> Vec<Entry> {
    let mut entries = Vec::new();
    let _ = container.visit(target, &mut |target, bytes| {
        entries.extend(entries_of(target, &bytes));
        ControlFlow::Continue(())
    });
    entries
}

/// Of one code object.
pub fn entries_of(target: Target, bytes: &[u8]) -> Vec<Entry> {
    let functions = list_functions(bytes).into_iter().flatten();
    functions.map(|(name, size)| Entry { name, target: Some(target), size }).collect()
}

pub fn choose(container: &Container, target: Target, entry: Option<&str>) -> Result<Bytes, InputError> {
    let is_alone = container.count(target) == 1;
    let (mut matches, mut names, mut failure) = (Vec::new(), Vec::new(), None);
    let visited = container.visit(Some(target), &mut |_, bytes| {
        let functions = if is_alone { Ok(Vec::new()) } else { list_functions(&bytes) };
        let functions = functions.map_err(|error| failure = Some(error)).unwrap_or_default();
        if is_alone || functions.iter().any(|(name, _)| Some(name.as_str()) == entry) {
            matches = vec![bytes];
            return ControlFlow::Break(());
        }
        // A source file without kernels leaves an empty code object.
        let has_entry = functions.iter().any(|(name, _)| entry.is_none_or(|entry| is_called(name, entry)));
        if has_entry && matches.len() < 2 {
            matches.push(bytes);
        }
        names.extend(functions.into_iter().map(|(name, _)| name));
        ControlFlow::Continue(())
    });
    visited.map_err(unreadable)?;
    let inside = |names: &[String]| list(&mut names.iter().map(|name| demangle(name)));
    match (&matches[..], entry) {
        ([bytes], _) => Ok(bytes.clone()),
        ([], _) if names.is_empty() => {
            Err(failure.map_or(unreadable(format!("there is no code for {target}")), unreadable))
        }
        ([], Some(entry)) => Err(no_such_entry(entry, &inside(&names))),
        _ => {
            names.retain(|name| entry.is_none_or(|entry| is_called(name, entry)));
            let message =
                format!("there are several code objects for {target}: choose an entry from {}", inside(&names));
            Err(InputError::NeedsChoice(message))
        }
    }
}
