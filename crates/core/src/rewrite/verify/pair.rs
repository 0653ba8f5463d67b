//! Two machines that are stepped side by side.

use std::collections::VecDeque;

use crate::machine::{CODE_BASE, Machine, WaveState};
use crate::rewrite::{AFTER, BEFORE, Comparison};

/// How many steps can be taken back.
const HISTORY: usize = 512;
/// How long other waves may run to release the followed one from a barrier, in one step.
const LONGEST_WAIT: usize = 1 << 20;

#[derive(Clone)]
pub struct Pair {
    pub machines: [Machine; 2],
    /// The wave that each side follows.
    pub waves: [u64; 2],
    history: VecDeque<[Machine; 2]>,
}

/// The address of a wave's next instruction. None once it has ended.
pub fn pc_of(machine: &Machine, wave: u64) -> Option<u64> {
    machine.wave(wave).filter(|wave| wave.state() != WaveState::Ended).map(|wave| wave.pc)
}

/// The sides whose wave is in the midst of a change.
pub fn astray(comparison: &Comparison, machines: &[Machine; 2], waves: [u64; 2]) -> [bool; 2] {
    let is_astray = |side: usize, pc: u64| comparison.is_astray(side, pc.wrapping_sub(CODE_BASE));
    [BEFORE, AFTER].map(|side| pc_of(&machines[side], waves[side]).is_some_and(|pc| is_astray(side, pc)))
}

impl Pair {
    pub fn new(machines: [Machine; 2], waves: [u64; 2]) -> Self {
        Self { machines, waves, history: VecDeque::new() }
    }

    pub fn pc(&self, side: usize) -> Option<u64> {
        pc_of(&self.machines[side], self.waves[side])
    }

    /// Lets [`Pair::step_back`] return to the present state.
    pub(super) fn remember(&mut self) {
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(self.machines.clone());
    }

    /// One instruction on both sides, but a side that is in the midst of a change goes on alone.
    pub fn step_both(&mut self, comparison: &Comparison) {
        let astray = astray(comparison, &self.machines, self.waves);
        self.step(if astray == [false; 2] { [true; 2] } else { astray });
    }

    pub fn step(&mut self, sides: [bool; 2]) {
        self.remember();
        for side in [BEFORE, AFTER].into_iter().filter(|&side| sides[side]) {
            let (machine, wave) = (&mut self.machines[side], self.waves[side]);
            for _ in 0..LONGEST_WAIT {
                if machine.wave_state(wave) != Some(WaveState::AtBarrier) || machine.next_wave().is_none() {
                    break;
                }
                machine.run(1, &[], None);
            }
            machine.step_wave(wave, None);
        }
    }

    pub fn can_step_back(&self) -> bool {
        !self.history.is_empty()
    }

    pub fn step_back(&mut self) {
        if let Some(machines) = self.history.pop_back() {
            self.machines = machines;
        }
    }
}
