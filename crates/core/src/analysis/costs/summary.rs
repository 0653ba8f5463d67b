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
use crate::sliced::{at_once, pause, pause_at};
use crate::syntax::Listing;

impl Profiler {
    /// Of the run so far. `place` gives the line of the user's source that the instruction at a `pc` stands for.
    pub fn profile(&self, program: &Program, place: &dyn Fn(u64) -> Option<Frame>) -> Profile {
        at_once(self.counted().profile(program, place))
    }

    pub fn counted(&self) -> Counts {
        Counts(self.counts())
    }
}

/// What a profiler had counted at some step.
pub struct Counts((Vec<Started>, Vec<Tally>));

impl Counts {
    /// As [`Profiler::profile`], in slices.
    pub async fn profile(self, program: &Program, place: &dyn Fn(u64) -> Option<Frame>) -> Profile {
        let Self((started, tallies)) = self;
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
        let advice = advice::of(&Evidence { program, counted: &counted, started: &started, totals, line_bytes });
        let lines = lines(program, &counted, line_bytes).await;
        pause().await;
        let instruction = |(index, Tally { pc, instruction, costs, samples, .. })| InstructionProfile {
            pc,
            work: Work::of(&instruction),
            spill: spills.get::<usize>(index).copied().flatten(),
            costs,
            worst: samples.into_iter().next(),
        };
        let instructions: Vec<_> = tallies.into_iter().enumerate().map(instruction).collect();
        pause().await;
        let of_work = |work| (work, instructions.iter().filter(|it| it.work == work).map(|it| &it.costs).sum());
        Profile {
            totals,
            largest: Costs::largest(instructions.iter().map(|it| &it.costs)),
            cache_line_bytes: line_bytes,
            advice,
            dispatches: started.iter().map(|it| dispatch(program, it)).collect(),
            mix: Work::ALL.into_iter().map(of_work).filter(|(_, costs)| *costs != Costs::default()).collect(),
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
        let flow = Flow::in_slices(program, &Listing::of_range(program, range)).await;
        let (marks, mut costs) = (spills::find(program, &flow), vec![None; flow.nodes.len()]);
        for tally in inside {
            let node = flow.index_at(tally.pc.wrapping_sub(CODE_BASE));
            node.into_iter().for_each(|node| costs[node] = Some(&tally.costs));
            spills.push(node.and_then(|node| marks[node]));
        }
        pause().await;
        loops.extend(loops::find(&flow, |node| costs[node]));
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
    let lines = lines.into_iter();
    lines.map(|((file, line), (tally, costs))| LineProfile { file: file.cloned(), line, pc: tally.pc, costs }).collect()
}
