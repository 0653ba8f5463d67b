//! Which instruction a run has stopped at.

use crate::machine::{CallStack, Machine, Status, WaveState};

/// The instruction that [`Machine::message`] speaks of when the run has ended badly, and the calls around it. Among
/// waves that have halted or faulted, `wave` chooses another than the first.
pub fn ending_at(machine: &Machine, wave: Option<u64>) -> Option<(u64, CallStack)> {
    let state = match machine.status() {
        Status::Halted => WaveState::Halted,
        Status::Faulted => WaveState::Faulted,
        Status::Deadlock | Status::Limit | Status::Unsupported => {
            let trouble = machine.troubles().pop()?;
            return Some((trouble.pc, machine.wave(trouble.wave)?.calls.clone()));
        }
        _ => return None,
    };
    let wave = machine.resident_waves().find(|it| wave.map_or(it.state() == state, |id| it.id == id))?;
    Some((wave.kernel_pc(), wave.calls.clone()))
}
