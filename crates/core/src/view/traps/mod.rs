//! The Traps panel: what the trap registers say, and the user's hand in a trap.

mod dump;
mod handler;
pub(super) mod messages;
mod state;

pub use self::messages::*;
pub(super) use self::state::field_view;
use self::state::{PARKED_AT, State, decoded, fact, trap_text};
use super::registers::dump::Dump;
use crate::api::CodeAddress;
use crate::debugger::{Debugger, Edit};
use crate::input::dumped_registers;
use crate::isa::layout::ttmp;
use crate::machine::{Cause, Change, Event, EventKind, Machine, TrapRecord, Wave, WaveState};
use crate::view::*;

const CAUSES: [(&str, &str, Cause); 6] = [
    ("host", "host trap", Cause::HostTrap),
    ("breakpoint", "s_trap 1 (breakpoint)", Cause::Trap { id: 1 }),
    ("abort", "s_trap 2 (abort)", Cause::Trap { id: 2 }),
    ("debug", "s_trap 3 (debug trap)", Cause::Trap { id: 3 }),
    ("memory", "memory violation", Cause::MemoryViolation { address: 0, lane: None }),
    ("illegal", "illegal instruction", Cause::IllegalInstruction),
];

fn damage_view(summary: &str, has_returned: bool, changes: Vec<String>) -> Option<Damage> {
    Some(Damage { summary: summary.into(), has_returned, changes })
}

impl Session {
    pub(super) fn change_text(&self, change: &Change) -> String {
        let lanes = match change.lanes.map(|lanes| (lanes.trailing_zeros(), lanes.count_ones())) {
            None if change.register == "pc" => {
                let [right, wrong] = [change.before, change.after].map(|pc| self.address_fact("", pc).value);
                return format!("pc: {wrong} instead of {right}");
            }
            None => String::new(),
            Some((lane, 1)) => format!(" in lane {lane}"),
            Some((lane, count)) => format!(" in {count} lanes; lane {lane}"),
        };
        format!("{}{lanes}: {:#x} → {:#x}", change.register, change.before, change.after)
    }

    /// What the run remembers of a wave's traps, when its latest did no harm or the wave is gone.
    fn earlier_damage(&self, machine: &Machine, wave: u64) -> Option<Damage> {
        let damage = machine.handler_damage().iter().find(|damage| damage.wave == wave)?;
        let place = self.whereabouts(CodeAddress::of_pc(damage.trap_pc));
        let summary = format!("The handler damaged the kernel's state in this wave's trap at {place}:");
        damage_view(&summary, true, damage.changes.iter().map(|change| self.change_text(change)).collect())
    }

    fn damage(&self, machine: &Machine, wave: &Wave) -> Option<Damage> {
        let has_returned = wave.trap.as_ref()?.returned_to.is_some();
        let changes: Vec<_> = wave.handler_changes().iter().map(|change| self.change_text(change)).collect();
        let summary = match (has_returned, changes.is_empty()) {
            (true, false) => "The handler damaged the kernel's state:",
            (false, false) => "The handler has yet to restore:",
            (_, true) => {
                let unharmed = "This trap's handler left the kernel's state as it was: its registers and its PC.";
                let unharmed = || damage_view(unharmed, true, Vec::new()).filter(|_| has_returned);
                return self.earlier_damage(machine, wave.id).or_else(unharmed);
            }
        };
        damage_view(summary, has_returned, changes)
    }

    /// The kernel's address, as the handler has it.
    fn saved_pc(&self, record: &TrapRecord, pc: u64) -> Fact {
        let mut fact = self.address_fact("Saved PC", record.destination(pc));
        if record.destination(pc) != pc {
            fact.value += ", plus 4 for an injected trap, which takes no room";
        }
        fact
    }

    fn address_fact(&self, label: &str, pc: u64) -> Fact {
        let row = self.row_of_pc(pc);
        let place = row.map(|_| format!("{}, ", self.whereabouts(CodeAddress::of_pc(pc)))).unwrap_or_default();
        Fact { label: label.into(), value: format!("{place}{pc:#x}"), row }
    }

    fn wave_view(&self, debugger: &Debugger, wave: &Wave, layout: Option<&str>) -> TrapsView {
        let (machine, hardware) = (debugger.machine(), wave.hardware_registers());
        let state = State::new(machine.isa().family(), layout, |name| match name.parse() {
            Ok(registers) => Some(wave.value(registers, 0) as u32),
            Err(_) => hardware.iter().find(|register| register.0 == name).map(|register| register.1),
        });
        let is_its_trap = |event: &&Event| event.wave == wave.id && matches!(event.kind, EventKind::Trap(_));
        let event = machine.events().iter().rfind(is_its_trap);
        let mut view = state.view(format!("wave {}", wave.id));
        view.controls = Some(self.trap_controls(debugger, wave, event));
        let Some(record) = &wave.trap else {
            view.hint = Some("This wave has not trapped. Run to a trap, or inject one here.".into());
            return view;
        };
        view.story = wave.trap_story(&|pc| self.whereabouts(CodeAddress::of_pc(pc)));
        let needs_no_more = record.is_injected || matches!(record.cause, Cause::Trap { .. });
        view.explanation = event.filter(|_| !needs_no_more).map(|event| self.with_places(&machine.explain(event)));
        view.place = event.map(|event| self.link_to(event.pc));
        view.damage = self.damage(machine, wave);

        let cause = match (record.cause, state.causes()) {
            (Cause::Trap { id }, _) => trap_text(id),
            (Cause::MemoryViolation { .. }, flagged) if !flagged.is_empty() => {
                format!("memory violation: {}", flagged.join(" and "))
            }
            (cause, _) => cause.name(),
        };
        let (stop, has_entered) = (state.stop(), wave.registers.privileged || record.returned_to.is_some());
        let (origin, place) =
            if record.is_injected { (", injected by you", "Injected before") } else { ("", "Trapped at") };
        view.facts = vec![fact("Cause", cause + origin), self.address_fact(place, record.pc)];
        // The record of an earlier stop stays in the ttmps until the handler writes another.
        let kept_pc = stop.parked_pc.filter(|_| record.is_parked());
        view.facts.extend(has_entered.then(|| self.saved_pc(record, kept_pc.unwrap_or(stop.saved_pc))));
        view.facts.extend(kept_pc.and(record.returned_to).map(|pc| self.address_fact(PARKED_AT, pc)));
        view.facts.extend(record.interrupt.map(|m0| fact("Interrupt", ttmp::interrupt_text(m0))));
        view.facts.extend(record.signal.map(|value| fact("Signal", ttmp::signal_text(value))));
        // An older handler interrupts with whatever m0 held, which is no payload.
        if let Some(m0) = record.interrupt.filter(|&m0| ttmp::INTERRUPT[1..].iter().any(|code| code.get(m0) != 0)) {
            let registers = vec![decoded("m0", m0, &ttmp::INTERRUPT)];
            view.groups.insert(0, RegisterGroup { title: "Interrupt payload".into(), registers });
        }
        view
    }

    fn trap_controls(&self, debugger: &Debugger, wave: &Wave, trap: Option<&Event>) -> TrapControls {
        let toggled = debugger.edits().iter().rev().find_map(|(step, edit)| match edit {
            Edit::DebuggerBit(on) if *step <= debugger.step() => Some(*on),
            _ => None,
        });
        TrapControls {
            trap_step: trap.map(|trap| trap.index),
            causes: CAUSES.map(|(id, label, _)| MenuOption { id: id.into(), label: label.into() }).into(),
            can_inject: !matches!(wave.state(), WaveState::InHandler | WaveState::Faulted | WaveState::Ended),
            can_resume: matches!(wave.state(), WaveState::Halted | WaveState::Faulted),
            debugger_bit: toggled.unwrap_or(self.plan.as_ref().is_ok_and(|plan| plan.launch.trap.debugger)),
        }
    }

    /// Why the wave of the source's dump stopped, as far as that says.
    pub(super) fn dump_story(&self) -> Option<String> {
        dump::view(self.dump()?, self.text()?, String::new(), self.isa().family(), None).story
    }
}

impl Handle for GetTraps {
    fn handle(self, session: &mut Session) -> Result<TrapsView, Failure> {
        let (target, layout) = (session.isa().target(), self.layout.as_deref());
        let of_dump = |dump, text: &str, what: &str| {
            dump::view(dump, text, format!("{what}, as {}", target.name()), target.family(), layout)
        };
        if let Some(text) = self.pasted {
            return Ok(of_dump(Dump(&dumped_registers(&text)), &text, "pasted values"));
        }
        let wave = session.debugger().ok().map(|debugger| (debugger, debugger.machine().wave(debugger.followed())));
        let hinting = |hint: &str| TrapsView { hint: Some(hint.into()), ..TrapsView::default() };
        Ok(match (session.dump(), wave) {
            (Some(dump), _) => of_dump(dump, session.text().unwrap_or_default(), "crash dump"),
            (_, Some((debugger, Some(wave)))) => session.wave_view(debugger, &wave, layout),
            (_, Some((debugger, None))) => TrapsView {
                damage: session.earlier_damage(debugger.machine(), debugger.followed()),
                ..hinting("This wave has ended and its registers are gone. Step back to see them.")
            },
            _ => hinting("Nothing can run at present. Pasted values are decoded without a run."),
        })
    }
}

impl Handle for InjectTrap {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let known = CAUSES.into_iter().find(|cause| cause.0 == self.cause);
        let (.., cause) = known.ok_or_else(|| format!("There is no trap `{}`.", self.cause))?;
        session.edit_run(|wave| Edit::InjectTrap { wave, cause })
    }
}

impl Handle for ResumeWave {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.edit_run(|wave| Edit::Resume { wave })
    }
}

impl Handle for SetDebuggerBit {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.edit_run(|_| Edit::DebuggerBit(self.on))
    }
}
