//! What the code alone says about waits and hazards, over every path through it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::checks::Fix;
use super::flow::{Exit, Flow};
use super::hazards::{Recent, Rules};
use super::instruction_info::InstructionInfo;
use super::waits::{Counting, DEPENDENCY_MODE, InFlight, Issue, LDS, REPLAY_MODE, Wait};
use crate::isa::info::{BarrierAction, Class};
use crate::isa::layout::setreg::{MODE, RegisterWrite, SCHED_MODE};
use crate::isa::{Format, Isa, Operand, Special, Value};
use crate::sliced::{at_once, pause};

/// States settle within a few visits. Only a maze of branches would take more, and then time that is not linear.
const MOST_VISITS: u8 = 16;

/// What is known of a wave at some point of the code.
trait State: Clone + Default {
    /// Adds what may hold on another path, and says whether that is anything new.
    fn join(&mut self, other: &Self) -> bool;
}

impl State for InFlight {
    fn join(&mut self, other: &Self) -> bool {
        self.add_path(other)
    }
}

impl State for Recent {
    fn join(&mut self, other: &Self) -> bool {
        self.add_path(other)
    }
}

/// Calls `step` with each node that can run until the states settle: its last call has the state of all paths. A callee
/// inherits its callers' states, and is trusted to leave nothing behind.
async fn walk<S: State>(flow: &Flow, step: &mut dyn FnMut(&mut S, usize)) {
    let blocks = flow.blocks();
    let (mut entries, mut visits) = (vec![S::default(); blocks.len()], vec![0; blocks.len()]);
    let mut pending: BTreeSet<_> = (0..blocks.len()).filter(|&it| flow.nodes[blocks[it].start].is_reached).collect();
    while let Some(block) = pending.pop_first() {
        pause().await;
        visits[block] += 1;
        let (mut state, last) = (entries[block].clone(), blocks[block].end - 1);
        blocks[block].clone().for_each(|index| step(&mut state, index));
        let next: Vec<_> = match flow.nodes[last].exit {
            Exit::Call(callee) => callee.into_iter().collect(),
            _ => flow.successors(last).collect(),
        };
        let next = next.into_iter().map(|index| blocks.partition_point(|block| block.end <= index));
        pending.extend(next.filter(|&block| visits[block] < MOST_VISITS && entries[block].join(&state)));
    }
}

fn inst_at(flow: &Flow, index: usize) -> Option<Rc<InstructionInfo>> {
    let node = &flow.nodes[index];
    Some(Rc::new(InstructionInfo::new(node.address, node.instruction?, node.vgpr_msb.unwrap_or(0))))
}

const ANY_ISSUE: Issue = Issue {
    step: 0,
    lanes: u64::MAX,
    reaches_lds: false,
    reaches_memory: true,
    is_in_replay_mode: false,
    is_in_expert_mode: false,
};

/// What an access may do, by what else the program does. A flat one can reach LDS only if something takes LDS's
/// address.
fn likely_issue(flow: &Flow) -> Issue {
    let instructions = || flow.nodes.iter().filter_map(|node| node.instruction);
    let sets_replay_mode =
        |write: RegisterWrite| write.id == MODE && write.after(None, REPLAY_MODE) == Some(REPLAY_MODE);
    let is_aperture = |operand: Operand| operand.value == Value::Special(Special::SharedBase);
    Issue {
        reaches_lds: instructions().any(|it| it.operands().any(is_aperture)),
        is_in_replay_mode: instructions().filter_map(|it| RegisterWrite::of(&it)).any(sets_replay_mode),
        ..ANY_ISSUE
    }
}

/// A value from an SGPR leaves the mode as it was: only a run can tell.
fn is_in_expert_mode_after(inst: &InstructionInfo, before: bool) -> bool {
    const EXPERT: u32 = 2;
    let write =
        RegisterWrite::of(&inst.instruction).filter(|it| it.id == SCHED_MODE && inst.features().expert_scheduling);
    let mode = write.and_then(|write| write.after(Some(if before { EXPERT } else { 0 }), DEPENDENCY_MODE));
    mode.map_or(before, |mode| mode != 0)
}

/// By node: the waits that registers need, and those that barriers need after a DS store.
pub fn missing_waits(flow: &Flow) -> BTreeMap<usize, Fix> {
    let (mut fixes, issue) = (BTreeMap::new(), likely_issue(flow));
    at_once(walk(flow, &mut |in_flight: &mut InFlight, index| {
        let Some(inst) = inst_at(flow, index) else { return };
        let counting = Counting::of(&inst);
        let mut wait = in_flight.clash(&inst, &counting, u64::MAX).map_or(Wait::NONE, |clash| clash.wait);
        if matches!(inst.info().barrier, Some(BarrierAction::SignalAndWait | BarrierAction::Signal)) {
            let stores = in_flight.accesses().iter().filter(|it| it.queue == LDS && it.result.is_none());
            wait = stores.fold(wait, |wait, store| wait.and(store.wait()));
        }
        fixes.remove(&index);
        fixes.extend((wait != Wait::NONE).then_some((index, Fix::Wait(wait))));
        in_flight.wait(wait);
        let is_in_expert_mode = is_in_expert_mode_after(&inst, in_flight.is_in_expert_mode());
        in_flight.issue(&inst, &counting, Issue { is_in_expert_mode, ..issue });
    }));
    fixes
}

/// By node: the padding that it needs on every stepping.
pub fn missing_padding(flow: &Flow, isa: Isa) -> BTreeMap<usize, Fix> {
    let (mut fixes, rules) = (BTreeMap::new(), Rules::new(isa, false));
    at_once(walk(flow, &mut |recent: &mut Recent, index| {
        let Some(inst) = inst_at(flow, index) else { return };
        let spacing = rules.spacing(&inst, &Counting::of(&inst));
        fixes.remove(&index);
        fixes.extend(recent.meet(&rules, &inst, &spacing).map(|hazard| (index, Fix::Padding(hazard.fix))));
        recent.issue(&rules, &inst, &spacing);
    }));
    fixes
}

/// The address of each load that some wait covers, and that of the wait. Of several, it is the nearest below the load.
pub async fn covering_waits(flow: &Flow) -> BTreeMap<u64, u64> {
    let mut covers = BTreeMap::new();
    walk(flow, &mut |in_flight: &mut InFlight, index| {
        let is_alu = |format: Format| format.is_vector_alu() || format.is_scalar_alu();
        let node = &flow.nodes[index];
        if node.instruction.is_none_or(|it| is_alu(it.format())) && node.class() != Some(Class::Wait) {
            return;
        }
        let Some(inst) = inst_at(flow, index) else { return };
        let counting = Counting::of(&inst);
        for load in in_flight.covered_by(counting.wait).filter(|it| it.result.is_some() || it.inst.copies_lds) {
            let (load, known) = (load.inst.pc, covers.entry(load.inst.pc).or_insert(inst.pc));
            *known = std::cmp::min_by_key(*known, inst.pc, |wait| wait.wrapping_sub(load));
        }
        in_flight.issue(&inst, &counting, ANY_ISSUE);
    })
    .await;
    covers
}
