//! The answer to "who wrote this?".

mod inputs;
pub(super) mod messages;
pub(super) mod trace;

pub use self::messages::*;
use super::common::numbers::Numbers;
use super::common::{lane_ranges, locations};
use super::instruction::types::{self, Types};
use crate::debugger::{self, Debugger, Input, Location, StopReason};
use crate::isa::{File, Registers, scalar};
use crate::machine::Machine;
use crate::machine::matrix::{Matrix, Part};
use crate::text::{grouped, short_number};
use crate::view::*;

/// The followed wave's next instruction, which wrote the value.
struct Writer<'a> {
    machine: &'a Machine,
    types: Types,
}

impl Writer<'_> {
    /// The lowest bytes of `bits`, as a value of this location that the instruction reads or writes.
    fn show(&self, location: Location, bits: u64, is_written: bool) -> String {
        let format = match location {
            Location::Register { registers, .. } if registers.overlaps(Registers::scalar(scalar::EXEC, 2)) => {
                Some(NumberFormat::Hex)
            }
            Location::Register { registers, .. } => self.types.of(registers, is_written),
            _ => self.types.in_memory().or_else(|| locations::element_format(self.machine, location)),
        };
        types::show(self.machine, bits, location.size(), format)
    }

    fn value(&self, machine: &Machine, location: Location, is_written: bool) -> Option<String> {
        let has_lanes =
            matches!(location, Location::Register { registers, lane: None, .. } if registers.file != File::Scalar);
        Some(self.show(location, location.read(machine).filter(|_| !has_lanes)?, is_written))
    }

    fn input(&self, Input { location, part }: Input) -> Option<OriginInput> {
        let value = self.value(self.machine, location, false);
        let value = value.or_else(|| location.first_byte().is_none().then(|| "every active lane".into()))?;
        let label = part.map(name_of).unwrap_or_default() + &locations::label_of(self.machine, location);
        let in_matrix = part.and_then(|part| Some((line_of(part), self.short_value(location)?)));
        Some(OriginInput { label, value, location: location.canonical(self.machine), in_matrix })
    }

    fn short_value(&self, location: Location) -> Option<String> {
        let Location::Register { registers, .. } = location else { return None };
        let bits = location.read(self.machine)?;
        let Some(format) = self.types.read(registers) else { return Some(format!("{bits:#x}")) };
        let numbers = Numbers::new(format, self.machine.isa().family());
        let shifts = (0..8 * location.size()).step_by(8 * format.bytes() as usize);
        Some(shifts.map(|shift| short_number(numbers.value(bits >> shift))).collect::<Vec<_>>().join(" "))
    }

    /// Takes the word out of `inputs` if other lanes changed it first, since its value before the instruction is then
    /// not what this lane read.
    fn atomic(&self, debugger: &Debugger, lane: u8, inputs: &mut Vec<Input>) -> Option<AtomicOrigin> {
        let turn = inputs.iter().find_map(|input| debugger.atomic_turn(input.location, lane))?;
        inputs.retain(|input| input.location != turn.word);
        let (label, read) = (locations::label_of(self.machine, turn.word), self.show(turn.word, turn.read, false));
        let earlier = lane_list(&turn.earlier.iter().map(|(lane, _)| *lane).collect::<Vec<_>>());
        let summary = format!("Lane {lane} read {read} from {label}, after {earlier} in this instruction.");
        let mut word = self.input(Input { location: turn.word, part: None })?;
        word.label += " before the instruction";
        let data = turn.earlier.iter().filter_map(|&(_, data)| self.input(Input { location: data?, part: None }));
        Some(AtomicOrigin { summary, inputs: [word].into_iter().chain(data).collect() })
    }
}

impl Session {
    pub(super) fn origin(&self) -> Option<OriginView> {
        let debugger = self.debugger().ok()?;
        let &StopReason::Origin(location, origin) = debugger.stop_reason()? else { return None };
        let (machine, step) = (debugger.machine(), grouped(debugger.step()));
        let label = locations::label_of(machine, location);
        let plain = |sentence: String| {
            let value = Writer { machine, types: Types::default() }.value(machine, location, false);
            let summary = sentence + &value.map(|value| format!(" It is {value}.")).unwrap_or_default();
            Some(OriginView { summary, ..OriginView::default() })
        };
        let lane = match origin {
            debugger::ValueSource::Launch => return plain(format!("Nothing has written {label} since the launch.")),
            debugger::ValueSource::Edit => return plain(format!("You set {label} yourself, at step {step}.")),
            debugger::ValueSource::InjectedTrap => {
                return plain(format!("The hardware wrote {label} when you injected a trap, at step {step}."));
            }
            debugger::ValueSource::Instruction { lane } => lane,
        };
        let wave = machine.wave(debugger.followed())?;
        let types = machine.instruction_at(wave.pc).map(|instruction| Types::in_wave(&instruction, &wave));
        let writer = Writer { machine, types: types.unwrap_or_default() };
        let mut after = machine.clone();
        after.step_wave(wave.id, None);
        let became =
            writer.value(&after, location, true).map(|value| format!(" It became {value}.")).unwrap_or_default();
        let who = lane.map_or(format!("wave {}", wave.id), |lane| format!("lane {lane} of wave {}", wave.id));
        let place = self.link_in(wave.pc, &wave.calls);
        let (site, row) = (&place.label, place.row);
        let mut inputs = debugger.inputs(location, lane);
        Some(OriginView {
            summary: format!("{label} was written by {who} at {site}, step {step}.{became}"),
            row,
            instruction: row.map(|row| self.rows.text(row)).unwrap_or_default(),
            place: Some(place),
            atomic: lane.and_then(|lane| writer.atomic(debugger, lane, &mut inputs)),
            inputs: inputs.into_iter().filter_map(|input| writer.input(input)).collect(),
        })
    }
}

/// "lane 3", "lanes 0–5, 8".
fn lane_list(lanes: &[u8]) -> String {
    let ranges = lane_ranges(lanes.iter().map(|&lane| lane.into()));
    format!("{} {ranges}", if lanes.len() == 1 { "lane" } else { "lanes" })
}

/// What goes before the register that holds a part of a matrix instruction's input.
fn name_of(part: Part) -> String {
    match part {
        Part::Element(matrix, row, column) => format!("{matrix:?}[{row}][{column}]: "),
        Part::Index => "indices: ".into(),
        Part::Scale(matrix) => format!("scale of {matrix:?}: "),
    }
}

/// All the inputs that belong with a part.
fn line_of(part: Part) -> String {
    match part {
        Part::Element(Matrix::A, row, _) => format!("row {row} of A"),
        Part::Element(Matrix::B, _, column) => format!("column {column} of B"),
        part => name_of(part).trim_end_matches(": ").into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAUNCH: &str = r#"{"buffers": [{"name": "out", "type": "u32", "count": 64, "fill": 100}],
        "registers": {"s[8:9]": {"buffer": "out"}}}"#;

    fn ran(lines: &str) -> Session {
        let mut session = Session::with(&(lines.replace(';', "\n") + "\ns_endpgm"), "gfx942", LAUNCH);
        session.go(RunCommand::Run);
        session
    }

    fn register(name: &str, lane: u32) -> Location {
        Location::named(0, name, Some(lane))
    }

    fn ask(session: &mut Session, location: Location) -> OriginView {
        session.go(RunCommand::WhoWrote(location));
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
        session.send(FollowInput { location: register("v1", 3) });
        while session.send(Advance { steps: 9 }).busy {}
        assert!(ask(&mut session, register("v1", 3)).summary.ends_with("line 1, step 0. It became 0x5 (5)."));
        assert_eq!(session.send(GetTrace).len(), 2);
    }

    #[test]
    fn a_double_click_gets_the_same_answer_too() {
        let mut session = ran("v_mov_b32 v1, 5; v_add_u32 v1, v1, v0; s_nop 0");
        assert!(session.send(Go { command: RunCommand::WhoWrote(register("v1", 3)) }).busy);
        assert!(ask(&mut session, register("v1", 3)).summary.ends_with("step 1. It became 0x8 (8)."));
    }

    #[test]
    fn a_value_that_nothing_wrote_is_stated_too() {
        let mut session = ran("s_nop 0");
        let location = session.location("out", NumberFormat::U32, 17);
        for _ in 0..2 {
            let expected = "Nothing has written out[17] since the launch. It is 0x64 (100).";
            assert_eq!(ask(&mut session, location).summary, expected);
        }
    }

    #[test]
    fn an_atomic_names_what_its_lane_read_and_the_lanes_before_it() {
        // Lanes 0, 1, 2 and 5 add their numbers to 100.
        let mut session = ran("v_mov_b32 v1, 0; s_mov_b64 exec, 0x27; global_atomic_add v2, v1, v0, s[8:9] sc0");
        let element = session.location("out", NumberFormat::U32, 0);
        let word = ask(&mut session, element);
        assert_eq!(word.summary, "out[0] was written by lane 5 of wave 0 at line 3, step 2. It became 0x6c (108).");
        assert_eq!(chips(&word.inputs)[0], "v0 in lane 5 = 0x5 (5)");
        assert!(word.inputs.iter().all(|input| input.label != "out[0]"));
        let atomic = word.atomic.unwrap();
        assert_eq!(atomic.summary, "Lane 5 read 0x67 (103) from out[0], after lanes 0–2 in this instruction.");
        let others = ["v0 in lane 0 = 0x0 (0)", "v0 in lane 1 = 0x1 (1)", "v0 in lane 2 = 0x2 (2)"];
        assert_eq!(chips(&atomic.inputs), [&["out[0] before the instruction = 0x64 (100)"][..], &others].concat());

        session.go(RunCommand::Run);
        let returned = ask(&mut session, register("v2", 2));
        assert!(returned.summary.ends_with("It became 0x65 (101)."), "{}", returned.summary);
        assert!(returned.atomic.unwrap().summary.starts_with("Lane 2 read 0x65 (101) from out[0], after lanes 0–1"));
        session.go(RunCommand::Run);
        let first = ask(&mut session, register("v2", 0));
        assert_eq!((&*chips(&first.inputs)[0], first.atomic), ("out[0] = 0x64 (100)", None));
    }

    #[test]
    fn a_matrix_instruction_lists_its_accumulator_a_row_and_a_column() {
        // Row 5 of A is 5, 21, 37 and 53. Lane 18 of a1 holds D[5][2].
        let mut session = ran("v_cvt_f32_u32 v1, v0; v_mov_b32 v2, 0.5; v_mfma_f32_16x16x4_f32 a[0:3], v1, v2, a[0:3]");
        let inputs = ask(&mut session, register("a1", 18)).inputs.into_iter();
        let (lines, values): (Vec<_>, Vec<_>) = inputs.map(|input| input.in_matrix.unwrap()).unzip();
        assert_eq!(values, ["0", "5", "21", "37", "53", "0.5", "0.5", "0.5", "0.5"]);
        assert_eq!([0, 4, 8].map(|at| &*lines[at]), ["C[5][2]", "row 5 of A", "column 2 of B"]);
    }

    #[test]
    fn packed_floats_are_shown_as_such() {
        let mut session = ran("v_mov_b32 v2, 1.0; v_mov_b32 v3, 2.0; v_pk_add_f32 v[4:5], v[2:3], v[2:3]");
        let origin = ask(&mut session, register("v5", 0));
        assert!(origin.summary.ends_with("It became 0x40800000 (4.0)."), "{}", origin.summary);
        assert_eq!(chips(&origin.inputs)[0], "v[2:3] in lane 0 = 0x400000003f800000 (1.0, 2.0)");
    }
}
