//! Runs a rewrite's input and output in step, and compares what they write wherever both are at one address.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::found::{Found, RecentSteps};
use super::pair::{astray, pc_of};
use super::{Difference, DifferenceIn, Write};
use crate::analysis::liveness::{Assume, Liveness};
use crate::isa::info::{Class, Flags, Flow, Info};
use crate::isa::{File, Registers, scalar};
use crate::machine::{CODE_BASE, Effects, Machine, Observer, Pause, Space, Step, WaveState};
use crate::rewrite::{AFTER, BEFORE, Comparison, FailedAssertion};

/// About how many instructions of an ordinary run take as long as a stride.
pub const STRIDE_COST: u64 = 16;
/// No body is this long: a side that takes more steps is lost.
const LONGEST_STRIDE: usize = 1 << 16;

pub struct Lockstep {
    machines: [Machine; 2],
    liveness: Liveness,
    /// What the input writes counts even if nothing reads it, since it is all that there is to compare.
    is_strict: bool,
    recent: RecentSteps<[u64; 2]>,
    /// Whether the input has written any register or memory.
    pub has_compared: bool,
}

/// What one side did in a stride.
pub struct Trace<'a> {
    comparison: &'a Comparison,
    side: usize,
    /// Each register with its last writer's address and active lanes.
    registers: BTreeMap<Registers, (u64, u64)>,
    /// Each byte with its value, and with the start of its write.
    bytes: BTreeMap<(Space, u64), (u8, u64, Write)>,
    exec: u64,
    last_pc: Option<u64>,
    failed: Option<FailedAssertion>,
}

/// Whether the result depends on the time or on the instruction's address, and so may differ without harm.
fn is_incidental(info: &Info) -> bool {
    info.is(Flags::READS_CLOCK | Flags::READS_PC) || info.class == Class::GetReg || info.flow == Flow::Call
}

impl Observer for Trace<'_> {
    fn before(&mut self, step: &Step<'_>) {
        self.exec = step.wave.registers.exec();
        if self.side == AFTER && self.failed.is_none() {
            self.failed = self.comparison.failed_assertion(step.wave, step.pc);
        }
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        self.last_pc = Some(step.pc);
        let flow = &self.comparison.sides[self.side].flow;
        let mode = flow.index_at(step.pc.wrapping_sub(CODE_BASE)).and_then(|index| flow.nodes[index].vgpr_msb);
        if let Some(mode) = mode.filter(|_| !is_incidental(step.instruction.info())) {
            let written = step.instruction.accesses(mode).filter(|it| it.writes).flat_map(|it| it.registers.each());
            self.registers.extend(written.map(|register| (register, (step.pc, self.exec))));
        }
        for access in effects.memory.writes() {
            let write = Write { wave: step.wave.id, lane: access.lane, pc: step.pc, value: access.value };
            for (offset, byte) in (0..access.size.into()).zip(access.value.to_le_bytes()) {
                self.bytes.insert((access.space, access.address.wrapping_add(offset)), (byte, access.address, write));
            }
        }
        ControlFlow::Continue(())
    }
}

impl Lockstep {
    pub fn new(comparison: &Comparison, machines: [Machine; 2], is_strict: bool) -> Self {
        let liveness = Liveness::new(&comparison.sides[BEFORE].flow, Assume::Typical);
        Self { machines, liveness, is_strict, recent: RecentSteps::default(), has_compared: false }
    }

    /// None while there is more to do. Then the first difference, if there is one.
    pub fn advance(&mut self, comparison: &Comparison, budget: u64) -> Option<Option<Found>> {
        for _ in 0..budget.div_ceil(STRIDE_COST) {
            let Some(wave) = self.machines[BEFORE].next_wave() else { return Some(None) };
            self.recent.note(wave, self.machines.each_ref().map(Machine::instructions));
            let was_in_step = astray(comparison, &self.machines, [wave; 2]) == [false; 2];
            let traces = stride(comparison, &mut self.machines, wave);
            if traces.iter().all(|trace| trace.last_pc.is_none()) {
                return Some(None);
            }
            self.has_compared |= !traces[BEFORE].registers.is_empty() || !traces[BEFORE].bytes.is_empty();
            let failed = traces[AFTER].failed;
            let is_in_step = astray(comparison, &self.machines, [wave; 2]) == [false; 2];
            let in_writes = || memory_difference(&traces).or_else(|| self.register_difference(&traces, wave));
            let in_path = || self.path_difference(&traces, wave).filter(|_| is_in_step || failed.is_some());
            let difference = (was_in_step && is_in_step && failed.is_none()).then(in_writes).flatten();
            if let Some(difference) = difference.or_else(in_path) {
                let stops = self.recent.of(wave);
                return Some(Some(Found { difference, failed, waves: [wave; 2], stops, is_in_step: true }));
            }
            if pc_of(&self.machines[BEFORE], wave).is_none() {
                self.recent.forget(wave);
            }
        }
        None
    }

    fn register_difference(&self, traces: &[Trace<'_>; 2], wave: u64) -> Option<Difference> {
        let waves = [self.machines[BEFORE].wave(wave)?, self.machines[AFTER].wave(wave)?];
        let flow = &traces[BEFORE].comparison.sides[BEFORE].flow;
        let is_result = |register| {
            register != Registers::scalar(scalar::SCC, 1) && traces[BEFORE].registers.contains_key(&register)
        };
        let is_live = |register| {
            let next = flow.index_at(waves[BEFORE].pc.wrapping_sub(CODE_BASE));
            next.is_some_and(|next| self.liveness.before(flow, next).overlaps(register))
        };
        let differing = |(&register, &(_, exec)): (&Registers, &(u64, u64))| {
            let is_scalar = register.file == File::Scalar;
            let mut lanes = (0..64u8).filter(|&lane| if is_scalar { lane == 0 } else { exec >> lane & 1 == 1 });
            let value = |side: usize, lane: u8| waves[side].value(register, lane.into());
            let lane = lanes.find(|&lane| value(BEFORE, lane) != value(AFTER, lane));
            let lane = lane.filter(|_| (self.is_strict && is_result(register)) || is_live(register))?;
            let write = |side: usize| {
                let (pc, _) = *traces[side].registers.get(&register)?;
                Some(Write { wave, lane: Some(lane).filter(|_| !is_scalar), pc, value: value(side, lane) })
            };
            Some(Difference { place: DifferenceIn::Register(register), shift: 0, writes: [BEFORE, AFTER].map(write) })
        };
        traces.iter().flat_map(|trace| &trace.registers).find_map(differing)
    }

    fn path_difference(&self, traces: &[Trace<'_>; 2], wave: u64) -> Option<Difference> {
        let is_stopped = |machine: &Machine| machine.wave_state(wave) == Some(WaveState::Faulted);
        let next = self.machines.each_ref().map(|machine| pc_of(machine, wave).filter(|_| !is_stopped(machine)));
        let (comparison, failed) = (traces[AFTER].comparison, traces[AFTER].failed);
        let lane = failed.and_then(|failed| failed.lane);
        let write = |side: usize| Some(Write { wave, lane, pc: traces[side].last_pc?, value: next[side].unwrap_or(0) });
        let after = if comparison.is_rewrite() { next[AFTER] } else { next[AFTER].map(|pc| comparison.origin(pc)) };
        let differs = next[BEFORE] != after || failed.is_some();
        differs.then(|| Difference { place: DifferenceIn::Pc, shift: 0, writes: [BEFORE, AFTER].map(write) })
    }
}

fn memory_difference(traces: &[Trace<'_>; 2]) -> Option<Difference> {
    let differs = |key| traces[BEFORE].bytes.get(key).map(|it| it.0) != traces[AFTER].bytes.get(key).map(|it| it.0);
    let (key, &(_, address, _)) = traces.iter().flat_map(|trace| &trace.bytes).find(|&(key, _)| differs(key))?;
    let writes = traces.each_ref().map(|trace| trace.bytes.get(key).map(|it| it.2));
    Some(Difference { place: DifferenceIn::Memory(key.0, address), shift: 0, writes })
}

/// Takes a wave of both sides to the next address that they share, or as far as barriers let it go.
pub fn stride<'a>(comparison: &'a Comparison, machines: &mut [Machine; 2], wave: u64) -> [Trace<'a>; 2] {
    let mut traces = [BEFORE, AFTER].map(|side| {
        let (registers, bytes) = Default::default();
        Trace { comparison, side, registers, bytes, exec: 0, last_pc: None, failed: None }
    });
    let mut sides = Some(astray(comparison, machines, [wave; 2])).filter(|it| *it != [false; 2]).unwrap_or([true; 2]);
    for _ in 0..LONGEST_STRIDE {
        let mut step =
            |side: usize| sides[side] && machines[side].step_wave(wave, Some(&mut traces[side])) != Pause::Finished;
        if !(step(BEFORE) | step(AFTER)) {
            break;
        }
        sides = astray(comparison, machines, [wave; 2]);
    }
    traces
}
