//! Makes a profile of what a profiler has counted.

use std::collections::BTreeMap;
use std::ops::Range;

use super::advice::{self, Counted, Evidence};
use super::loops;
use super::mix::Work;
use super::occupancy::Occupancy;
use super::profile::{DispatchProfile, InstructionProfile, LineProfile, LoopProfile, Profile};
use super::profiler::{Profiler, Started};
use super::resources::Resources;
use super::spills::{self, Spill};
use super::sums::Costs;
use super::tally::Tally;
use crate::analysis::flow::Flow;
use crate::machine::{CODE_BASE, HANDLER_BASE};
use crate::object::debug::Frame;
use crate::object::{Program, SymbolKind};
use crate::sliced::{pause, pause_at};
use crate::syntax::Listing;

impl Profiler {
    /// Of the run so far. `place` gives the line of the user's source that the instruction at a `pc` stands for.
    pub async fn profile(&self, program: &Program, place: &dyn Fn(u64) -> Option<Frame>) -> Profile {
        let (started, tallies) = self.counts().await;
        pause().await;
        let (totals, line_bytes) =
            (tallies.iter().map(|it| &it.costs).sum(), program.target.features().cache_line_bytes);
        let own = &tallies[..tallies.partition_point(|it| it.pc < HANDLER_BASE)];
        let (loops, spills) = read_functions(program, own).await;
        let mut places = Vec::new();
        for tally in own {
            pause_at(places.len()).await;
            places.push(place(tally.pc));
        }
        let counted = own.iter().zip(&spills).zip(&places);
        let counted: Vec<_> =
            counted.map(|((tally, &spill), place)| Counted { tally, spill, place: place.as_ref() }).collect();
        pause().await;
        let advice = advice::of(&Evidence { program, counted: &counted, started: &started, totals, line_bytes });
        pause().await;
        let lines = lines(program, &counted, line_bytes).await;
        pause().await;
        let (mut instructions, mut mix) =
            (Vec::with_capacity(tallies.len()), Work::ALL.map(|it| (it, Costs::default())));
        for (index, Tally { pc, instruction, costs, samples, .. }) in tallies.into_iter().enumerate() {
            pause_at(index).await;
            let (work, spill) = (Work::of(&instruction), spills.get(index).copied().flatten());
            mix.iter_mut().filter(|it| it.0 == work).for_each(|(_, sum)| sum.add(&costs));
            instructions.push(InstructionProfile { pc, work, spill, costs, worst: samples.into_iter().next() });
        }
        pause().await;
        Profile {
            totals,
            largest: Costs::largest(instructions.iter().map(|it| &it.costs)),
            cache_line_bytes: line_bytes,
            advice,
            dispatches: started.iter().map(|it| dispatch(program, it)).collect(),
            mix: mix.into_iter().filter(|(_, costs)| *costs != Costs::default()).collect(),
            instructions,
            lines,
            loops,
        }
    }
}

fn dispatch(program: &Program, &Started { entry, items, lds_bytes, totals }: &Started) -> DispatchProfile {
    let kernel = program.kernel_at(entry.wrapping_sub(CODE_BASE));
    DispatchProfile {
        kernel: kernel.map(|kernel| kernel.name.clone()),
        resources: kernel.map(|kernel| Resources::of(program.target, kernel).with_lds(lds_bytes)),
        occupancy: kernel.and_then(|kernel| Occupancy::new(program.target, kernel, items, lds_bytes)),
        totals,
    }
}

/// The loops, and each tally's spill. A program may be a whole library, so only the functions that ran are decoded.
async fn read_functions(program: &Program, mut tallies: &[Tally]) -> (Vec<LoopProfile>, Vec<Option<Spill>>) {
    let (mut loops, mut spills) = (Vec::new(), Vec::new());
    while let Some(first) = tallies.first() {
        let range = function_around(program, first.pc.wrapping_sub(CODE_BASE));
        let inside;
        (inside, tallies) =
            tallies.split_at(tallies.partition_point(|it| it.pc < CODE_BASE.saturating_add(range.end)).max(1));
        pause().await;
        let flow = Flow::in_slices(program, &Listing::in_slices(program, range).await).await;
        pause().await;
        let (marks, mut costs) = (spills::find(program, &flow), vec![None; flow.nodes.len()]);
        for tally in inside {
            pause_at(spills.len()).await;
            let node = flow.index_at(tally.pc.wrapping_sub(CODE_BASE));
            node.into_iter().for_each(|node| costs[node] = Some(&tally.costs));
            spills.push(node.and_then(|node| marks[node]));
        }
        pause().await;
        loops.extend(loops::find(&flow, |node| costs[node]).await);
    }
    (loops, spills)
}

fn function_around(program: &Program, address: u64) -> Range<u64> {
    let section = program.section_at(address).map_or(address, |section| section.address);
    let before = &program.symbols[..program.symbols.partition_point(|symbol| symbol.address <= address)];
    let function = before.iter().rfind(|symbol| symbol.kind == SymbolKind::Function);
    let range = program.function_range(function.map_or(section, |symbol| symbol.address.max(section)));
    if range.contains(&address) { range } else { program.function_range(address) }
}

/// Those of the source, or without any, those of the assembly.
async fn lines(program: &Program, counted: &[Counted<'_>], line_bytes: u32) -> Vec<LineProfile> {
    let has_source = counted.iter().any(|it| it.place.is_some());
    let mut lines = BTreeMap::<(Option<&String>, u32), (&Tally, Costs)>::new();
    for (index, &Counted { tally, place, .. }) in counted.iter().enumerate() {
        pause_at(index).await;
        let in_assembly =
            || program.line_at(tally.pc.wrapping_sub(CODE_BASE)).filter(|_| !has_source).map(|line| (None, line));
        let Some(key) = place.map(|frame| (Some(&frame.file.path), frame.line)).or_else(in_assembly) else { continue };
        let (costliest, costs) = lines.entry(key).or_insert((tally, Costs::default()));
        costs.add(&tally.costs);
        if tally.costs.weight(line_bytes) > costliest.costs.weight(line_bytes) {
            *costliest = tally;
        }
    }
    let mut in_order = Vec::with_capacity(lines.len());
    for ((file, line), (tally, costs)) in lines {
        pause_at(in_order.len()).await;
        in_order.push(LineProfile { file: file.cloned(), line, pc: tally.pc, costs });
    }
    in_order
}
