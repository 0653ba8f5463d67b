//! Which kernels a verification runs, and with what launches.

use crate::api::code::Code;
use crate::api::error::Error;
use crate::api::start::PreparedLaunch;
use crate::document::Document;
use crate::input::locate;
use crate::machine::launch::Stepping;
use crate::object::demangle;
use crate::rewrite::{AFTER, BEFORE, Comparison, Verifier};

impl super::Rewriting {
    /// The kernel at hand runs with the document's launch. Unless it was chosen, every other kernel follows, with the
    /// launch that its metadata suggests.
    pub(super) fn verifier(
        &self,
        comparison: &Comparison,
        document: &Document,
        code: &Code,
        plan: &PreparedLaunch,
    ) -> Result<Verifier, Error> {
        let (input, output) = (code.program(), &comparison.sides[AFTER].program);
        let own = input.kernel_at(code.loaded.entry).map(|kernel| &kernel.name);
        let by_name: rustc_hash::FxHashMap<_, _> = output.kernels.iter().map(|it| (&it.name, it.entry)).collect();
        let moved = own.and_then(|name| by_name.get(name).copied());
        let first = [code.loaded.entry, self.entry_after.or(moved).unwrap_or(code.loaded.entry)];
        let (mut names, mut entries) = (vec![own.map(|name| demangle(name))], vec![first.map(Some)]);
        let (is_chosen, is_queue) = (code.choice.entry.is_some(), plan.launch.dispatches.is_some());
        let dispatched = plan.launch.dispatched_entries().filter_map(|name| Some(locate(input, Some(name)).ok()?.0));
        let mut is_run: Vec<_> = dispatched.collect();
        match is_queue {
            true => names[0] = Some("the dispatches".into()),
            false => is_run.push(code.loaded.entry),
        }
        for kernel in input.kernels.iter().filter(|kernel| !is_chosen && !is_run.contains(&kernel.entry)) {
            names.push(Some(demangle(&kernel.name)));
            entries.push([Some(kernel.entry), by_name.get(&kernel.name).copied()]);
        }

        let mut codes = [code.clone(), code.clone()];
        codes[AFTER].loaded.program = output.clone();
        let steppings = if self.crosses_steppings { [Stepping::B0, Stepping::A0] } else { [plan.launch.stepping; 2] };
        let (files, guess_reads_debug_info) = (document.files.clone(), document.guess_reads_debug_info);
        let (document, plan) = (Document { files, guess_reads_debug_info, ..Document::default() }, plan.clone());
        let start = move |kernel: usize, side: usize| {
            for side in [BEFORE, side] {
                codes[side].loaded.entry = entries[kernel][side].ok_or("it has no kernel of this name")?;
            }
            let plan = if kernel == 0 { Ok(plan.clone()) } else { PreparedLaunch::new(&document, &codes[BEFORE]) };
            let machine = plan.and_then(|mut plan| {
                plan.launch.stepping = steppings[side];
                plan.start(&document, &codes[side], 1)
            });
            machine.map_err(|error| error.to_string())
        };
        Verifier::new(comparison, names, (is_chosen && !is_queue).then_some(first), Box::new(start)).map_err(Error::new)
    }
}
