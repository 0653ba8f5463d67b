//! The Traps panel: what the trap registers say, and the user's hand in a trap.

mod handler;
pub(super) mod messages;

pub use self::messages::*;
use super::registers::dump::Dump;
use crate::api::CodeAddress;
use crate::debugger::{Debugger, Edit};
use crate::input::dumped_registers;
use crate::isa::Family;
use crate::isa::layout::BitField;
use crate::isa::layout::hardware::{self, Register};
use crate::isa::layout::ttmp::{self, Layout, Phase, Record};
use crate::machine::{Cause, Change, Event, EventKind, Machine, TrapRecord, Wave, WaveState};
use crate::text::serde_name;
use crate::view::*;

const CAUSES: [(&str, &str, Cause); 6] = [
    ("host", "host trap", Cause::HostTrap),
    ("breakpoint", "s_trap 1 (breakpoint)", Cause::Trap { id: 1 }),
    ("abort", "s_trap 2 (abort)", Cause::Trap { id: 2 }),
    ("debug", "s_trap 3 (debug trap)", Cause::Trap { id: 3 }),
    ("memory", "memory violation", Cause::MemoryViolation { address: 0, lane: None }),
    ("illegal", "illegal instruction", Cause::IllegalInstruction),
];

const PASTE_HINT: &str =
    "Paste values such as `ttmp0: 0x1010 ttmp1: 0x00027f00 trapsts: 0x100`, or a whole register dump.";

/// A handler that parks a wave moves the kernel's PC out of `ttmp[0:1]`, and puts an address of its own there.
const PARKED_AT: &str = "Parked at";

pub(super) fn field_view(field: BitField, bits: impl Into<u128>) -> FieldView {
    let value = field.get(bits);
    FieldView {
        name: field.name.into(),
        low: field.low.into(),
        width: field.width.into(),
        value: if value < 10 { value.to_string() } else { format!("{value:#x}") },
        is_zero: value == 0,
        value_name: None,
        meaning: field.meaning.into(),
    }
}

/// The trap registers of a wave or of a dump, which may lack some.
struct State {
    family: Family,
    ttmps: Vec<Option<u32>>,
    hardware: Vec<(Register, u32)>,
    layout: Layout,
    suggested: Layout,
}

impl State {
    fn new(family: Family, chosen: Option<&str>, value: impl Fn(&str) -> Option<u32>) -> Self {
        let count = Layout::new(family, Record::V2).count();
        let ttmps: Vec<_> = (0..count).map(|index| value(&format!("ttmp{index}"))).collect();
        let suggested = Layout::suggest(family, &ttmps.iter().map(|it| it.unwrap_or(0)).collect::<Vec<_>>());
        let record = [Record::V1, Record::V2].into_iter().find(|record| Some(&*serde_name(record)) == chosen);
        let hardware = Register::all(family).filter_map(|register| Some((register, value(register.name())?))).collect();
        Self {
            family,
            ttmps,
            hardware,
            layout: record.map_or(suggested, |record| Layout::new(family, record)),
            suggested,
        }
    }

    fn stop(&self) -> ttmp::Stop {
        self.layout.stop(&self.ttmps.iter().map(|it| it.unwrap_or(0)).collect::<Vec<_>>())
    }

    fn hardware(&self, wanted: Register) -> u32 {
        self.hardware.iter().find(|(register, _)| *register == wanted).map_or(0, |register| register.1)
    }

    /// What the registers alone say went wrong. An arithmetic flag counts only if its trap is enabled.
    fn causes(&self) -> Vec<String> {
        let (flags, arithmetic) = if Register::all(self.family).any(|it| it == Register::Trapsts) {
            let flags = self.hardware(Register::Trapsts);
            (flags, flags & hardware::MODE_ENABLES.get(self.hardware(Register::Mode)) as u32)
        } else {
            (
                self.hardware(Register::ExcpFlagPriv),
                self.hardware(Register::ExcpFlagUser) & self.hardware(Register::TrapCtrl),
            )
        };
        let exceptions =
            hardware::exception_names(self.family, flags).into_iter().chain(hardware::arithmetic_names(arithmetic));
        let trap = Some(self.stop().trap_id).filter(|&id| id != 0).map(trap_text);
        trap.into_iter().chain(exceptions.map(str::to_owned)).collect()
    }

    fn ttmp(&self, index: usize, word: u32) -> DecodedRegister {
        let field = |field: &ttmp::Field| {
            let writer = match field.phase {
                Phase::Launch => "Set at launch.",
                Phase::Entry => "Set on entering the handler.",
                Phase::Stop => "Part of the handler's record of a stop.",
            };
            let view = field_view(field.bits, word);
            let name =
                field.bits.name.ends_with("trap_id").then(|| ttmp::trap_name(field.bits.get(word) as u8)).flatten();
            FieldView { meaning: format!("{} {writer}", view.meaning), value_name: name.map(str::to_owned), ..view }
        };
        DecodedRegister {
            name: format!("ttmp{index}"),
            word,
            fields: self.layout.fields(index).into_iter().map(field).collect(),
        }
    }

    /// With the registers decoded, and nothing yet about the trap.
    fn view(&self, title: String) -> TrapsView {
        let ttmps = self.ttmps.iter().enumerate().filter_map(|(index, word)| Some(self.ttmp(index, (*word)?)));
        let hardware =
            self.hardware.iter().map(|&(register, word)| decoded(register.name(), word, &register.fields(self.family)));
        let groups = [("Trap temporaries", ttmps.collect::<Vec<_>>()), ("Hardware registers", hardware.collect())];
        let groups = groups.into_iter().filter(|group| !group.1.is_empty());
        let choice = |record: Record| {
            let remark = if record == self.suggested.record { " (suggested)" } else { "" };
            MenuOption { id: serde_name(record), label: format!("{record:?} record{remark}") }
        };
        let has_v1 = Layout::new(self.family, Record::V1).record == Record::V1;
        TrapsView {
            title,
            layouts: if has_v1 { vec![choice(Record::V1), choice(Record::V2)] } else { Vec::new() },
            layout: serde_name(self.layout.record),
            groups: groups.map(|(title, registers)| RegisterGroup { title: title.into(), registers }).collect(),
            ..TrapsView::default()
        }
    }
}

fn decoded(name: &str, word: u32, fields: &[BitField]) -> DecodedRegister {
    DecodedRegister { name: name.into(), word, fields: fields.iter().map(|&field| field_view(field, word)).collect() }
}

fn trap_text(id: u8) -> String {
    ttmp::trap_name(id).map_or(format!("s_trap {id}"), |name| format!("s_trap {id} ({name})"))
}

fn fact(label: &str, value: String) -> Fact {
    Fact { label: label.into(), value, row: None }
}

fn dump_view(dump: Dump<'_>, title: String, family: Family, layout: Option<&str>) -> TrapsView {
    let state = State::new(family, layout, |name| dump.value(name).map(|value| value as u32));
    let (mut view, stop, causes) = (state.view(title), state.stop(), state.causes().join(" and "));
    let saved_pc = state.ttmps[0].and(state.ttmps[1]).map(|_| stop.saved_pc).filter(|&pc| pc != 0);
    let (kernel_pc, parked_at) = (stop.parked_pc.or(saved_pc), stop.parked_pc.and(saved_pc));
    let addresses = [("Saved PC", kernel_pc), (PARKED_AT, parked_at), ("Wave's PC", dump.value("pc"))];
    view.facts.extend((!causes.is_empty()).then(|| fact("Cause", causes.clone())));
    view.facts.extend(addresses.into_iter().filter_map(|(label, pc)| Some(fact(label, format!("{:#x}", pc?)))));
    let ending = match (stop.parked_pc, saved_pc) {
        (Some(pc), _) => format!(": the handler stopped the wave at {pc:#x} and parked it"),
        (_, Some(pc)) if stop.stopped => format!(": the handler stopped the wave at {pc:#x}"),
        (_, Some(pc)) => format!(", with the PC saved as {pc:#x}"),
        _ if stop.stopped => ": the handler stopped the wave".into(),
        _ => String::new(),
    };
    match (causes.is_empty(), stop.stopped) {
        (false, _) => view.story = Some(causes + &ending),
        (true, true) => view.story = Some(format!("an exception that these registers do not name{ending}")),
        _ if view.groups.is_empty() => {
            view.hint = Some(format!("There is no ttmp or status register here. {PASTE_HINT}"))
        }
        _ => view.hint = Some("These values record no trap.".into()),
    }
    view
}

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
}

impl Handle for GetTraps {
    fn handle(self, session: &mut Session) -> Result<TrapsView, Failure> {
        let (target, layout) = (session.isa().target(), self.layout.as_deref());
        let of_dump =
            |dump, what: &str| dump_view(dump, format!("{what}, as {}", target.name()), target.family(), layout);
        if let Some(text) = self.pasted {
            return Ok(of_dump(Dump(&dumped_registers(&text)), "pasted values"));
        }
        let wave = session.debugger().ok().map(|debugger| (debugger, debugger.machine().wave(debugger.followed())));
        let hinting = |hint: &str| TrapsView { hint: Some(hint.into()), ..TrapsView::default() };
        Ok(match (session.dump(), wave) {
            (Some(dump), _) => of_dump(dump, "crash dump"),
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
