//! What the user did to a run. Links store these types, so their serialised forms must stay readable.

use serde::{Deserialize, Serialize};

use super::Location;
use crate::machine::{Cause, EditError, Machine, RUN_VERSION};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recording {
    /// The version of the schedule, the address layout and the `random` generator.
    pub version: u32,
    /// Where the user was, the wave that they followed, and the hash of the state there.
    pub step: u64,
    pub wave: u64,
    pub hash: Option<String>,
    /// How many of the inlined calls at that wave's next instruction the user had not stepped into.
    #[serde(skip_serializing_if = "is_zero")]
    pub unentered: usize,
    /// In order, each with the step at which it was made.
    pub edits: Vec<(u64, Edit)>,
    /// In order, without overlap.
    pub turns: Vec<Turn>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// From `step` on, the user stepped `wave` for `count` instructions, whichever the schedule would have run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    pub step: u64,
    pub wave: u64,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Set {
        #[serde(rename = "spot")]
        location: Location,
        value: u64,
    },
    Pc {
        wave: u64,
        pc: u64,
    },
    HardwareRegister {
        wave: u64,
        name: String,
        value: u32,
    },
    InjectTrap {
        wave: u64,
        cause: Cause,
    },
    Resume {
        wave: u64,
    },
    DebuggerBit(bool),
}

/// Why a replay is not where its link was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    #[error(
        "This link was made by a release that orders waves or lays out memory differently (run version {0}; this is \
         {RUN_VERSION}), and its run does not arrive at the same state here."
    )]
    Version(u32),
    #[error(
        "This link's run does not arrive at the state that it was made in: values may differ from what its author saw."
    )]
    State,
    #[error("This link was made more than 100 million steps into its run, and opening it goes no further than that.")]
    TooLong,
}

impl Turn {
    pub(super) fn end(self) -> u64 {
        self.step.saturating_add(self.count)
    }
}

impl Edit {
    /// The wave whose state it changes, if it is one wave's.
    pub fn wave(&self) -> Option<u64> {
        match *self {
            Self::Set { location: Location::Global { .. }, .. } | Self::DebuggerBit(_) => None,
            Self::Set {
                location: Location::Register { wave, .. } | Location::Lds { wave, .. } | Location::Scratch { wave, .. },
                ..
            }
            | Self::Pc { wave, .. }
            | Self::HardwareRegister { wave, .. }
            | Self::InjectTrap { wave, .. }
            | Self::Resume { wave } => Some(wave),
        }
    }

    pub(super) fn apply(&self, machine: &mut Machine) -> Result<(), EditError> {
        match *self {
            Self::Set { location, value } => location.write(machine, value),
            Self::Pc { wave, pc } => machine.set_pc(wave, pc),
            Self::HardwareRegister { wave, ref name, value } => machine.set_hardware_register(wave, name, value),
            Self::InjectTrap { wave, cause } => machine.inject_trap(wave, cause),
            Self::Resume { wave } => machine.resume(wave),
            Self::DebuggerBit(on) => {
                machine.set_debugger(on);
                Ok(())
            }
        }
    }
}

impl Recording {
    /// Without whatever is out of order, as it may be in a link that no release wrote.
    pub fn in_order(mut self) -> Self {
        let (mut edited, mut turned) = (0, 0);
        let keep = |latest: &mut u64, start: u64, end: u64| (start >= *latest).then(|| *latest = end).is_some();
        self.edits.retain(|&(step, _)| keep(&mut edited, step, step));
        self.turns.retain(|turn| turn.count > 0 && keep(&mut turned, turn.step, turn.end()));
        self
    }

    /// How the machine, at the end of a replay, differs from what was recorded.
    pub fn compare(&self, machine: &Machine) -> Option<Mismatch> {
        let hash = u64::from_str_radix(self.hash.as_ref()?, 16).ok();
        let cause = if self.version == RUN_VERSION { Mismatch::State } else { Mismatch::Version(self.version) };
        (hash != Some(machine.state_hash())).then_some(cause)
    }

    /// The step from which the user has done nothing more.
    pub(super) fn end(&self) -> u64 {
        self.edits.last().map_or(0, |edit| edit.0).max(self.turns.last().map_or(0, |turn| turn.end()))
    }

    /// The turn that holds `step`, else the next one.
    pub(super) fn turn_from(&self, step: u64) -> Option<Turn> {
        self.turns.get(self.turns.partition_point(|turn| turn.end() <= step)).copied()
    }

    pub(super) fn add_turn(&mut self, step: u64, wave: u64) {
        match self.turns.last_mut() {
            Some(last) if last.wave == wave && last.end() == step => last.count += 1,
            _ => self.turns.push(Turn { step, wave, count: 1 }),
        }
    }

    pub(super) fn truncate(&mut self, step: u64) {
        self.edits.truncate(self.edits.partition_point(|edit| edit.0 <= step));
        self.turns.truncate(self.turns.partition_point(|turn| turn.step < step));
        if let Some(last) = self.turns.last_mut() {
            last.count = last.count.min(step - last.step);
        }
    }
}
