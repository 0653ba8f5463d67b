//! Which kernels a verification runs, and with what launches.

use super::sides::Sides;
use crate::api::error::Error;
use crate::api::start::PreparedLaunch;
use crate::document::Document;
use crate::input::locate;
use crate::machine::launch::Stepping;
use crate::object::demangle;
use crate::rewrite::{Comparison, Tolerance, Verifier};

/// The kernel at hand runs with the document's launch. Unless it was chosen, every other kernel follows, with the launch
/// that its metadata suggests.
pub(super) fn verifier(
    comparison: &Comparison,
    sides: &Sides,
    crosses_steppings: bool,
    document: &Document,
    plan: &PreparedLaunch,
) -> Result<Verifier, Error> {
    let tolerance: Tolerance = document.compare.tolerance.parse().map_err(Error::new)?;
    let (own, first) = (sides.own, sides.entries());
    let (input, other) = (sides.codes[own].program(), sides.codes[1 - own].program());
    let by_name: rustc_hash::FxHashMap<_, _> = other.kernels.iter().map(|it| (&it.name, it.entry)).collect();
    let (mut names, mut entries) =
        (vec![input.kernel_at(first[own]).map(|it| demangle(&it.name))], vec![first.map(Some)]);
    let is_queue = plan.launch.dispatches.is_some();
    let dispatched = plan.launch.dispatched_entries().filter_map(|name| Some(locate(input, Some(name)).ok()?.0));
    let mut is_run: Vec<_> = dispatched.collect();
    match is_queue {
        true => names[0] = Some("the dispatches".into()),
        false => is_run.push(first[own]),
    }
    for kernel in input.kernels.iter().filter(|kernel| !sides.is_one_kernel && !is_run.contains(&kernel.entry)) {
        names.push(Some(demangle(&kernel.name)));
        entries
            .push([0, 1].map(|side| if side == own { Some(kernel.entry) } else { by_name.get(&kernel.name).copied() }));
    }

    let steppings = if crosses_steppings { [Stepping::B0, Stepping::A0] } else { [plan.launch.stepping; 2] };
    let (files, guess_reads_debug_info) = (document.files.clone(), document.guess_reads_debug_info);
    let (document, plan) = (Document { files, guess_reads_debug_info, ..Document::default() }, plan.clone());
    let mut codes = sides.codes.clone();
    let start = move |kernel: usize, side: usize| {
        for side in [own, side] {
            codes[side].loaded.entry = entries[kernel][side].ok_or("it has no kernel of this name")?;
        }
        let plan = if kernel == 0 { Ok(plan.clone()) } else { PreparedLaunch::new(&document, &codes[own]) };
        let machine = plan.and_then(|mut plan| {
            plan.launch.stepping = steppings[side];
            plan.with_handler_for(&document, &codes[side])?.start(&document, &codes[side], 1)
        });
        machine.map_err(|error| error.to_string())
    };
    let chosen = (sides.is_one_kernel && !is_queue).then_some(first);
    Verifier::new(comparison, names, chosen, tolerance, Box::new(start)).map_err(|(side, reason)| match side == own {
        true => Error::new(reason),
        false => Error::new(format!("the launch does not fit {}: {reason}", ["Before", "After"][side])),
    })
}
