//! The answer to "who wrote this?".

use super::instruction::types::{self, Types};
use crate::debugger::{self, Arrival, Debugger, Input, Spot};
use crate::isa::{File, Registers, scalar};
use crate::machine::Machine;
use crate::machine::matrix::Part;
use crate::session::protocol::*;
use crate::session::rows::Site;
use crate::session::text::grouped;
use crate::session::{Session, places};

/// The followed wave's next instruction, which wrote the value.
struct Writer<'a> {
    machine: &'a Machine,
    types: Types,
}

impl Writer<'_> {
    /// The lowest bytes of `bits`, as a value of this spot that the instruction reads or writes.
    fn show(&self, spot: Spot, bits: u64, is_written: bool) -> String {
        let format = match spot {
            Spot::Register { registers, .. } if registers.overlaps(Registers::scalar(scalar::EXEC, 2)) => {
                Some(Format::Hex)
            }
            Spot::Register { registers, .. } => self.types.of(registers, is_written),
            _ => self.types.in_memory().or_else(|| places::element_format(self.machine, spot)),
        };
        types::show(self.machine, bits, spot.size(), format)
    }

    fn value(&self, machine: &Machine, spot: Spot, is_written: bool) -> Option<String> {
        let has_lanes = matches!(spot, Spot::Register { registers, lane: None, .. } if registers.file != File::Scalar);
        Some(self.show(spot, spot.read(machine).filter(|_| !has_lanes)?, is_written))
    }

    fn input(&self, Input { spot, part }: Input) -> Option<OriginInput> {
        let value = self.value(self.machine, spot, false);
        let value = value.or_else(|| spot.location().is_none().then(|| "every active lane".into()))?;
        let label = part.map(name_of).unwrap_or_default() + &places::label_of(self.machine, spot);
        Some(OriginInput { label, value, place: places::place_of(self.machine, spot)? })
    }

    /// Takes the word out of `inputs` if other lanes changed it first, since its value before the instruction is then
    /// not what this lane read.
    fn atomic(&self, debugger: &Debugger, lane: u8, inputs: &mut Vec<Input>) -> Option<AtomicOrigin> {
        let turn = inputs.iter().find_map(|input| debugger.atomic_turn(input.spot, lane))?;
        inputs.retain(|input| input.spot != turn.word);
        let (label, read) = (places::label_of(self.machine, turn.word), self.show(turn.word, turn.read, false));
        let earlier = lane_list(&turn.earlier.iter().map(|(lane, _)| *lane).collect::<Vec<_>>());
        let summary = format!("Lane {lane} read {read} from {label}, after {earlier} in this instruction.");
        let mut word = self.input(Input { spot: turn.word, part: None })?;
        word.label += " before the instruction";
        let data = turn.earlier.iter().filter_map(|&(_, data)| self.input(Input { spot: data?, part: None }));
        Some(AtomicOrigin { summary, inputs: [word].into_iter().chain(data).collect() })
    }
}

impl Session {
    pub(in crate::session) fn origin(&self) -> Option<Origin> {
        let debugger = self.debugger().ok()?;
        let &Arrival::Origin(spot, origin) = debugger.arrival()? else { return None };
        let (machine, step) = (debugger.machine(), grouped(debugger.step()));
        let label = places::label_of(machine, spot);
        let plain = |sentence: String| {
            let value = Writer { machine, types: Types::default() }.value(machine, spot, false);
            let summary = sentence + &value.map(|value| format!(" It is {value}.")).unwrap_or_default();
            Some(Origin { summary, ..Origin::default() })
        };
        let lane = match origin {
            debugger::Origin::Launch => return plain(format!("Nothing has written {label} since the launch.")),
            debugger::Origin::Edit => return plain(format!("You set {label} yourself, at step {step}.")),
            debugger::Origin::InjectedTrap => {
                return plain(format!("The hardware wrote {label} when you injected a trap, at step {step}."));
            }
            debugger::Origin::Instruction { lane } => lane,
        };
        let wave = machine.wave(debugger.followed())?;
        let types = machine.instruction_at(wave.pc).map(|instruction| Types::in_wave(&instruction, &wave));
        let writer = Writer { machine, types: types.unwrap_or_default() };
        let mut after = machine.clone();
        after.step_wave(wave.id, None);
        let became = writer.value(&after, spot, true).map(|value| format!(" It became {value}.")).unwrap_or_default();
        let who = lane.map_or(format!("wave {}", wave.id), |lane| format!("lane {lane} of wave {}", wave.id));
        let (site, row) = (self.whereabouts(Site::of_pc(wave.pc)), self.row_of_pc(wave.pc));
        let mut inputs = debugger.inputs(spot, lane);
        Some(Origin {
            summary: format!("{label} was written by {who} at {site}, step {step}.{became}"),
            row,
            instruction: row.map(|row| self.rows.text(row)).unwrap_or_default(),
            atomic: lane.and_then(|lane| writer.atomic(debugger, lane, &mut inputs)),
            inputs: inputs.into_iter().filter_map(|input| writer.input(input)).collect(),
        })
    }
}

/// "lane 3", "lanes 0–5, 8".
fn lane_list(lanes: &[u8]) -> String {
    let run = |run: &[u8]| match run {
        [first, .., last] => format!("{first}–{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<_> = lanes.chunk_by(|lane, next| lane + 1 == *next).map(run).collect();
    format!("{} {}", if lanes.len() == 1 { "lane" } else { "lanes" }, runs.join(", "))
}

/// What goes before the register that holds a part of a matrix instruction's input.
fn name_of(part: Part) -> String {
    match part {
        Part::Element(matrix, row, column) => format!("{matrix:?}[{row}][{column}]: "),
        Part::Index => "indices: ".into(),
        Part::Scale(matrix) => format!("scale of {matrix:?}: "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAUNCH: &str = r#"{"buffers": [{"name": "out", "type": "u32", "count": 64, "fill": 100}],
        "registers": {"s[8:9]": {"buffer": "out"}}}"#;

    fn ran(lines: &str) -> Session {
        let mut session = Session::with(&(lines.replace(';', "\n") + "\ns_endpgm"), "gfx942", LAUNCH);
        session.go(Motion::Run);
        session
    }

    fn register(name: &str, lane: u32) -> Place {
        Place::Register { wave: 0, name: name.into(), lane: Some(lane) }
    }

    fn ask(session: &mut Session, place: Place) -> Origin {
        session.go(Motion::WhoWrote(place));
        session.send(GetTrace).pop().unwrap().origin
    }

    fn chips(inputs: &[OriginInput]) -> Vec<String> {
        inputs.iter().map(|input| format!("{} = {}", input.label, input.value)).collect()
    }

    #[test]
    fn the_same_question_gets_the_same_answer_and_an_input_leads_further_back() {
        let mut session = ran("v_mov_b32 v1, 5; v_add_u32 v1, v1, v0");
        for _ in 0..3 {
            let expected = "v1 in lane 3 was written by lane 3 of wave 0 at line 2, step 1. It became 0x8 (8).";
            assert_eq!(ask(&mut session, register("v1", 3)).summary, expected);
            assert_eq!(session.send(GetTrace).len(), 1);
        }
        session.send(FollowInput { place: register("v1", 3) });
        while session.send(Advance { steps: 9 }).busy {}
        assert!(ask(&mut session, register("v1", 3)).summary.ends_with("line 1, step 0. It became 0x5 (5)."));
        assert_eq!(session.send(GetTrace).len(), 2);
    }

    #[test]
    fn a_double_click_gets_the_same_answer_too() {
        let mut session = ran("v_mov_b32 v1, 5; v_add_u32 v1, v1, v0; s_nop 0");
        assert!(session.send(Go { motion: Motion::WhoWrote(register("v1", 3)) }).busy);
        assert!(ask(&mut session, register("v1", 3)).summary.ends_with("step 1. It became 0x8 (8)."));
    }

    #[test]
    fn a_value_that_nothing_wrote_is_stated_too() {
        let (mut session, place) = (ran("s_nop 0"), Place::Memory { region: "out".into(), offset: 68, bytes: 4 });
        for _ in 0..2 {
            let expected = "Nothing has written out[17] since the launch. It is 0x64 (100).";
            assert_eq!(ask(&mut session, place.clone()).summary, expected);
        }
    }

    #[test]
    fn an_atomic_names_what_its_lane_read_and_the_lanes_before_it() {
        // Lanes 0, 1, 2 and 5 add their numbers to 100.
        let mut session = ran("v_mov_b32 v1, 0; s_mov_b64 exec, 0x27; global_atomic_add v2, v1, v0, s[8:9] sc0");
        let word = ask(&mut session, Place::Memory { region: "out".into(), offset: 0, bytes: 4 });
        assert_eq!(word.summary, "out[0] was written by lane 5 of wave 0 at line 3, step 2. It became 0x6c (108).");
        assert_eq!(chips(&word.inputs)[0], "v0 in lane 5 = 0x5 (5)");
        assert!(word.inputs.iter().all(|input| input.label != "out[0]"));
        let atomic = word.atomic.unwrap();
        assert_eq!(atomic.summary, "Lane 5 read 0x67 (103) from out[0], after lanes 0–2 in this instruction.");
        let others = ["v0 in lane 0 = 0x0 (0)", "v0 in lane 1 = 0x1 (1)", "v0 in lane 2 = 0x2 (2)"];
        assert_eq!(chips(&atomic.inputs), [&["out[0] before the instruction = 0x64 (100)"][..], &others].concat());

        session.go(Motion::Run);
        let returned = ask(&mut session, register("v2", 2));
        assert!(returned.summary.ends_with("It became 0x65 (101)."), "{}", returned.summary);
        assert!(returned.atomic.unwrap().summary.starts_with("Lane 2 read 0x65 (101) from out[0], after lanes 0–1"));
        session.go(Motion::Run);
        let first = ask(&mut session, register("v2", 0));
        assert_eq!((&*chips(&first.inputs)[0], first.atomic), ("out[0] = 0x64 (100)", None));
    }

    #[test]
    fn packed_floats_are_shown_as_such() {
        let mut session = ran("v_mov_b32 v2, 1.0; v_mov_b32 v3, 2.0; v_pk_add_f32 v[4:5], v[2:3], v[2:3]");
        let origin = ask(&mut session, register("v5", 0));
        assert!(origin.summary.ends_with("It became 0x40800000 (4.0)."), "{}", origin.summary);
        assert_eq!(chips(&origin.inputs)[0], "v[2:3] in lane 0 = 0x400000003f800000 (1.0, 2.0)");
    }
}
