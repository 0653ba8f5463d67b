//! Everything that has gone wrong in a run, each thing once, where [`Machine::message`] names only the first.

use std::collections::BTreeMap;

use crate::engine::machine::Machine;
use crate::runtime::events::{EventKind, LdsOverrun, Status};
use crate::state::trap::Cause;
use crate::state::wave::WaveState;

/// What becomes of the part of a tile that lies past the end of LDS.
pub const TILE_PAST_LDS: &str = "A tensor load drops that part, and a tensor store sends zeros for it.";

/// One thing that went wrong at one instruction. All but `count` is about the first time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trouble {
    pub title: &'static str,
    pub message: String,
    pub pc: u64,
    pub step: u64,
    pub wave: u64,
    pub count: u64,
}

/// `None` for a trap that a correct kernel may take and go on from.
fn title_of(cause: Cause) -> Option<&'static str> {
    match cause {
        Cause::MemoryViolation { .. } => Some("Memory violation"),
        Cause::IllegalInstruction => Some("Illegal instruction"),
        Cause::Arithmetic { .. } => Some("Arithmetic exception"),
        Cause::Trap { id: 2 } => Some("Abort"),
        Cause::Trap { .. } | Cause::SingleStep | Cause::HostTrap => None,
    }
}

impl Machine {
    pub fn explain_overrun(&self, LdsOverrun { wave, pc, lane, address, limit }: LdsOverrun) -> String {
        let reach = if limit < self.lds_bytes() { "M0 allows" } else { "the workgroup has" };
        let Some(lane) = lane else {
            let copy = self.cite(pc);
            return format!(
                "Wave {wave}: {copy} goes to {address:#x}, past the {limit} bytes of LDS that {reach}. {TILE_PAST_LDS}"
            );
        };
        format!(
            "Wave {wave}, lane {lane}: {} goes to {address:#x}, past the {limit} bytes of LDS that {reach}. A load \
             gives 0 there, and a store is dropped.",
            self.cite(pc)
        )
    }

    /// The waves that are halted or faulted, then the faults that waves got past, then what else stopped the run.
    pub fn troubles(&self) -> Vec<Trouble> {
        let mut troubles = self.stopped_waves();
        let passed = self.passed_faults(&troubles);
        troubles.extend(passed);
        let title = match self.status() {
            Status::Deadlock => "Deadlock",
            Status::Limit => "Instruction limit",
            _ => "Unsupported instruction",
        };
        troubles.extend(self.stuck_at().zip(self.message()).map(|((wave, pc), message)| {
            let message = message + " Nothing after this was run or checked.";
            Trouble { title, message, pc, step: self.instructions(), wave, count: 1 }
        }));
        troubles
    }

    fn stopped_waves(&self) -> Vec<Trouble> {
        let mut by_place: BTreeMap<_, Trouble> = BTreeMap::new();
        for wave in self.resident_waves() {
            let title = match wave.state() {
                WaveState::Halted => "Halted",
                WaveState::Faulted => "Faulted",
                _ => continue,
            };
            let record = wave.trap.as_ref().filter(|record| record.holds(wave));
            let pc = record.map_or(wave.pc, |record| record.pc);
            let first = || {
                let mut traps = self.events().iter().filter(|it| matches!(it.kind, EventKind::Trap(_)));
                let trap = traps.rfind(|it| record.is_some() && (it.wave, it.pc) == (wave.id, pc));
                let step = trap.map_or(self.instructions(), |trap| trap.index);
                Trouble { title, message: self.why_stopped(wave), pc, step, wave: wave.id, count: 0 }
            };
            by_place.entry((pc, title, record.is_some_and(|it| it.is_injected))).or_insert_with(first).count += 1;
        }
        by_place.into_values().collect()
    }

    /// Those after which the handler ended the wave or let it go on, or the user resumed it.
    fn passed_faults(&self, stopped: &[Trouble]) -> Vec<Trouble> {
        let mut by_place: BTreeMap<_, Trouble> = BTreeMap::new();
        for event in self.events().iter().filter(|event| !event.is_injected) {
            let EventKind::Trap(cause) = event.kind else { continue };
            let Some(title) = title_of(cause) else { continue };
            let (pc, step, wave) = (event.pc, event.index, event.wave);
            let first = || Trouble { title, message: self.explain(event), pc, step, wave, count: 0 };
            by_place.entry((pc, title)).or_insert_with(first).count += 1;
        }
        for stop in stopped {
            by_place.retain(|_, it| it.pc != stop.pc || it.count > stop.count);
        }
        by_place.into_values().collect()
    }
}
