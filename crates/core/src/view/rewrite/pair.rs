//! Stepping the two sides of a comparison.

use crate::api::rewriting::verdict as words;
use crate::isa::{File, Registers};
use crate::machine::{CODE_BASE, Location, Space};
use crate::rewrite::{AFTER, BEFORE, Comparison, DifferenceIn, Pair, Verdict};
use crate::text::{counted, serde_name};
use crate::view::*;

const MAX_VALUES: usize = 64;

impl Handle for StepPair {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.with_rewriting(|rewriting, _| {
            let (comparison, pair) = rewriting.pair_mut().ok_or_else(|| Failure::new("Verify first."))?;
            match self {
                Self::Both => pair.step_both(comparison),
                Self::Before => pair.step([true, false]),
                Self::After => pair.step([false, true]),
                Self::Back => pair.step_back(),
            }
            Ok(())
        })
    }
}

/// The registers of the instruction that a side has just come from, if that is the one above, and of its next one.
fn operands(comparison: &Comparison, pair: &Pair, side: usize) -> Vec<Registers> {
    let flow = &comparison.sides[side].flow;
    let next = pair.pc(side).and_then(|pc| flow.index_at(pc.wrapping_sub(CODE_BASE)));
    let accesses = |index: usize| {
        let node = flow.nodes[index];
        node.instruction.into_iter().flat_map(move |it| it.accesses(node.vgpr_msb.unwrap_or(0)))
    };
    let written = next.and_then(|next| next.checked_sub(1)).into_iter().flat_map(accesses).filter(|it| it.writes);
    written.chain(next.into_iter().flat_map(accesses)).flat_map(|access| access.registers.each()).collect()
}

fn register_value(pair: &Pair, register: Registers, lane: usize) -> PairValue {
    let waves = [BEFORE, AFTER].map(|side| pair.machines[side].wave(pair.waves[side]));
    let value = |side: usize, lane: usize| {
        Some(waves[side].as_ref().filter(|wave| lane < wave.registers.lane_count())?.value(register, lane))
    };
    let (lanes, lane) = if register.file == File::Scalar { (1, 0) } else { (64, lane) };
    let difference = match (0..lanes).filter(|&lane| value(BEFORE, lane) != value(AFTER, lane)).count() {
        0 => String::new(),
        _ if lanes == 1 => "differs".into(),
        count => format!("differs in {}", counted(count as u64, "lane")),
    };
    let values = [BEFORE, AFTER].map(|side| value(side, lane).map(|bits| format!("{bits:#010x}")).unwrap_or_default());
    PairValue { name: register.to_string(), values, difference }
}

fn memory_value(verdict: &Verdict, comparison: &Comparison, pair: &Pair) -> Option<PairValue> {
    let difference = verdict.difference?;
    let DifferenceIn::Memory(space, address) = difference.place else { return None };
    let addresses = [address, address.wrapping_add(difference.shift)];
    let values = [BEFORE, AFTER].map(|side| {
        let in_lds = Location::Lds { wave: pair.waves[side], offset: address as u32 };
        let location = if space == Space::Lds { in_lds } else { Location::Global(addresses[side]) };
        let bytes = (1..=4).rev().find_map(|size| pair.machines[side].read(location, size));
        let number = |bytes: Vec<u8>| bytes.iter().rev().fold(0, |high, &byte| high << 8 | u32::from(byte));
        bytes.map(|bytes| format!("{:#010x}", number(bytes))).unwrap_or_default()
    });
    let name = words::place(difference.place, verdict, comparison);
    let difference = if values[BEFORE] == values[AFTER] { "" } else { "differs" }.into();
    Some(PairValue { name, values, difference })
}

impl Handle for GetPair {
    fn handle(self, session: &mut Session) -> Result<Option<PairView>, Failure> {
        let (comparison, verdict) = (session.comparison()?, session.rewriting()?.verdict());
        let Some((verdict, pair)) = verdict.and_then(|verdict| Some((verdict, verdict.pair.as_ref()?))) else {
            return Ok(None);
        };
        let first_lane = verdict.difference.as_ref().and_then(words::first_write).and_then(|write| write.lane);
        let lanes = pair.machines[BEFORE].isa().wave().lanes() as u32;
        let lane = self.lane.or(first_lane.map(u32::from)).unwrap_or(0).min(lanes - 1);

        let guard = verdict.failed_assertion().and_then(|failed| comparison.patches[failed.patch].guard.as_ref());
        let mut registers = match verdict.difference.map(|difference| difference.place) {
            Some(DifferenceIn::Register(register)) => vec![register],
            _ => guard.map(|guard| guard.register).into_iter().collect(),
        };
        for register in [BEFORE, AFTER].into_iter().flat_map(|side| operands(comparison, pair, side)) {
            if !registers.contains(&register) && registers.len() < MAX_VALUES {
                registers.push(register);
            }
        }
        let in_memory = memory_value(verdict, comparison, pair);
        let values = in_memory.into_iter().chain(registers.iter().map(|&it| register_value(pair, it, lane as usize)));
        let state = |side: usize| {
            let state = pair.machines[side].wave_state(pair.waves[side]).map(serde_name).unwrap_or_default();
            format!("wave {}, {}", pair.waves[side], state.replace('_', " "))
        };
        Ok(Some(PairView {
            states: [BEFORE, AFTER].map(state),
            rows: [BEFORE, AFTER].map(|side| comparison.row_at(side, pair.pc(side)?.wrapping_sub(CODE_BASE))),
            can_step_back: pair.can_step_back(),
            lane,
            values: values.collect(),
        }))
    }
}
