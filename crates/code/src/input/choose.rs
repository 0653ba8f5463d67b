//! Matches the user's target and entry to what an input holds, and words the error when a choice is left.

use std::ops::Range;

use super::blob::Blob;
use super::types::InputError;
use crate::isa::Target;
use crate::object::{Program, SectionKind, Symbol, demangle, is_called};
use crate::syntax::quote;

pub const NO_CODE: &str = "this dump has registers and no code";
/// One processor of each family. Text that fits several is more likely for a chip in wide use.
pub const BY_USE: &str =
    "gfx942 gfx1100 gfx1200 gfx90a gfx950 gfx1030 gfx1250 gfx1150 gfx908 gfx906 gfx900 gfx1010 gfx803 gfx700";
/// A list in a message takes no more names once it is this long.
const LIST_BYTES: usize = 600;

/// The one of `named` that `wanted` means: itself, the only one whose features fit, or the generic one of its family.
pub fn match_target(named: &[Target], wanted: Target) -> Option<Target> {
    let agree = |a: Option<bool>, b: Option<bool>| a.is_none() || b.is_none() || a == b;
    let fitting = named.iter().copied().filter(|it| agree(it.xnack, wanted.xnack) && agree(it.sramecc, wanted.sramecc));
    let own: Vec<_> = fitting.clone().filter(|it| it.processor == wanted.processor).collect();
    let covers = |it: &Target| it.processor.covers(wanted.processor);
    match own[..] {
        [] => fitting.into_iter().find(covers),
        [only] => Some(only),
        _ => own.contains(&wanted).then_some(wanted),
    }
}

/// Names for a message: a readable number of them, and how many more there are.
pub fn list(names: &mut dyn ExactSizeIterator<Item = String>) -> String {
    let mut shown = String::new();
    while shown.len() < LIST_BYTES
        && let Some(name) = names.next()
    {
        shown.extend([if shown.is_empty() { "" } else { ", " }, &quote(&name).replace('`', "")]);
    }
    match names.len() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

pub fn no_such_entry(entry: &str, inside: &str) -> InputError {
    let others = if inside.is_empty() { "nothing inside has a name".into() } else { format!("choose from {inside}") };
    InputError::NeedsChoice(format!("there is no {} in the input: {others}", quote(entry)))
}

pub fn choose_blob<'a>(blobs: &'a [Blob], entry: Option<&str>) -> Result<&'a Blob, InputError> {
    let inside = || list(&mut blobs.iter().filter_map(|blob| blob.name.clone()).collect::<Vec<_>>().into_iter());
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
pub fn locate(program: &Program, entry: Option<&str>) -> Result<(u64, Range<u64>), InputError> {
    let everything = 0..program.end();
    let Some(entry) = entry else {
        return Ok((program.kernels.first().map_or(program.code_start(), |kernel| kernel.entry), everything));
    };
    let in_code = |address| program.section_at(address).is_some_and(|section| section.kind == SectionKind::Code);
    let symbols: Vec<_> = program.symbols.iter().filter(|symbol| in_code(symbol.address)).collect();
    let name = entry.strip_suffix(".kd").unwrap_or(entry);
    let called = |is_meant: &dyn Fn(&str) -> bool| {
        Some(symbols.iter().copied().filter(|symbol| is_meant(&symbol.name)).collect::<Vec<_>>())
            .filter(|matches| !matches.is_empty())
    };
    // A name that is given in full outranks the longer ones that end in it.
    let matches = (called(&|own| own == name).map(|exact| vec![exact[0]]))
        .or_else(|| called(&|own| is_called(own, name) && demangle(own) == name))
        .or_else(|| called(&|own| is_called(own, name)));
    let names = |symbols: &[&Symbol]| list(&mut symbols.iter().map(|symbol| demangle(&symbol.name)));
    match matches.as_deref() {
        Some([only]) => Ok((only.address, program.function_range(only.address))),
        Some(overloads) => {
            let (entry, overloads) = (quote(entry), names(overloads));
            Err(InputError::NeedsChoice(format!("{entry} could be any of {overloads}: give the whole name")))
        }
        None => {
            let public: Vec<_> = symbols.into_iter().filter(|symbol| !symbol.is_temporary()).collect();
            Err(no_such_entry(entry, &names(&public)))
        }
    }
}
