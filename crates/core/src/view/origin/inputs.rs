//! The answer to "which inputs fed this?".

#[cfg(test)]
mod tests;

use std::rc::Rc;

use crate::debugger::{FedBuffer, MAX_FOLLOWED_MIB, MAX_WATCHED_STEPS, Provenance};
use crate::machine::{Machine, Region};
use crate::text::{counted, grouped};
use crate::view::common::locations;
use crate::view::*;

/// The last answer, which takes a pass over all its elements to put into words.
#[derive(Default)]
pub struct InputsCache(Option<(Rc<Provenance>, InputsView)>);

/// As a slice in numpy's notation, with the count unless they fill it.
fn label(buffer: &Region, fed: &FedBuffer) -> String {
    let (bounds, count) =
        (if fed.bounds.is_empty() { &[(0, 0)] } else { &fed.bounds[..] }, fed.elements.count_ones(..) as u64);
    let range = |&(lowest, highest): &(u64, u64)| match highest - lowest {
        0 => lowest.to_string(),
        _ => format!("{lowest}:{}", highest + 1),
    };
    let slice = format!("{}[{}]", buffer.name, bounds.iter().map(range).collect::<Vec<_>>().join(", "));
    match bounds.iter().map(|(lowest, highest)| highest + 1 - lowest).product::<u64>() {
        size if size == count => slice,
        _ => format!("{} elements in {slice}", grouped(count)),
    }
}

fn view(machine: &Machine, provenance: &Provenance) -> InputsView {
    let buffer = |fed: &FedBuffer| {
        let region = machine.region_at(fed.address)?;
        let offset = (fed.elements.minimum()? * region.element.size()) as u64;
        Some(InputBuffer { region: region.name.to_string(), label: label(region, fed), offset })
    };
    let name = locations::label_of(machine, provenance.location);
    let summary = match provenance.buffers.iter().map(|fed| fed.elements.count_ones(..)).sum() {
        0 if provenance.stopped_at.is_some() => format!("No element of a buffer was found to feed {name}."),
        0 => format!("No element of a buffer fed {name}. Addresses and branches do not count."),
        count => format!("{name} was fed by {}:", counted(count as u64, "element")),
    };
    let stopped = provenance.stopped_at.map(|step| {
        format!(
            "This is incomplete: the search got back to step {} only, and marks elements as they were there. It watches \
             up to {} steps, and follows up to {MAX_FOLLOWED_MIB} MiB.",
            grouped(step),
            grouped(MAX_WATCHED_STEPS)
        )
    });
    let edited = provenance.has_edits.then(|| "It also depends on a value that you set.".into());
    InputsView { summary, buffers: provenance.buffers.iter().filter_map(buffer).collect(), caveat: stopped.or(edited) }
}

impl Handle for GetInputs {
    fn handle(self, session: &mut Session) -> Result<Option<InputsView>, Failure> {
        let (debugger, InputsCache(cached)) = (session.debugger.as_ref().ok(), &mut session.trace.inputs);
        let answer = debugger.and_then(|debugger| Some((debugger.machine(), debugger.provenance()?)));
        cached.take_if(|(known, _)| answer.is_none_or(|(_, provenance)| !Rc::ptr_eq(known, provenance)));
        Ok(answer.map(|(machine, it)| cached.get_or_insert_with(|| (it.clone(), view(machine, it))).1.clone()))
    }
}

impl Handle for ClearInputs {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.debugger_mut().map(|debugger| debugger.forget_provenance())
    }
}
