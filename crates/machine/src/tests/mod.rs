//! Tests that run small programs. Expected values are worked out from the manuals' pseudocode.

mod accesses;
mod allocation;
mod buffers;
mod clusters;
mod compilers;
#[cfg(not(target_arch = "wasm32"))]
mod coverage;
mod dpp;
mod fast_paths;
#[cfg(not(target_arch = "wasm32"))]
mod fidelity;
mod float_atomics;
mod footprints;
mod host;
mod launches;
mod memory;
mod observers;
mod queue;
mod scalar;
mod schedule;
mod tensors;
mod traps;
pub mod valu;

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::sync::LazyLock;

use serde_json::{Value, json};
use wavestep_code::isa::{File, Isa, Registers, Target};
use wavestep_code::object::Program;

use crate::engine::machine::Machine;
use crate::observe::observer::{Observer, Step};
use crate::runtime::events::Status;
use crate::runtime::launch::Launch;
use crate::runtime::setup::request::Inputs;
use crate::state::effects::Effects;

/// One target of each family.
const TARGETS: [&str; 13] = [
    "gfx700", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1150",
    "gfx1200", "gfx1250",
];

fn isa(target: &str) -> Isa {
    let target: Target = target.parse().unwrap();
    Isa::new(target, target.default_wave()).unwrap()
}

/// In `source`, ` / ` also ends a line.
fn try_assemble(target: &str, source: &str) -> Result<Program, String> {
    let assembly = wavestep_code::syntax::assemble(&source.replace(" / ", "\n"), target.parse().unwrap(), None);
    if assembly.diagnostics.is_empty() { Ok(assembly.program) } else { Err(format!("{:?}", assembly.diagnostics)) }
}

fn assemble(target: &str, source: &str) -> Program {
    try_assemble(target, source).unwrap_or_else(|error| panic!("on {target}: {error} in {source}"))
}

fn try_start(program: &Program, launch: Value, handler: Option<&Program>) -> Result<Machine, String> {
    let launch: Launch = serde_json::from_value(launch).map_err(|error| error.to_string())?;
    let entry = program.kernels.first().map_or(program.code_start(), |kernel| kernel.entry);
    let handler = handler.map(|handler| (handler, handler.code_start()));
    let inputs = Inputs { handler, keep_ended_bytes: usize::MAX, ..Inputs::at(entry) };
    Machine::new(program, &launch, inputs).map_err(|error| error.0)
}

fn start(target: &str, source: &str, launch: Value) -> Machine {
    try_start(&assemble(target, source), launch, None).unwrap()
}

/// Keeps what every instruction did.
#[derive(Default)]
struct Recorder(Vec<Effects>);

impl Observer for Recorder {
    fn watches_buffer_lanes(&self) -> bool {
        true
    }

    fn after(&mut self, _: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        self.0.push(effects.clone());
        ControlFlow::Continue(())
    }
}

/// Takes every stretch whole.
struct Skimmer;

impl Observer for Skimmer {
    fn admits(&mut self, stretch: &crate::Stretch<'_>) -> usize {
        stretch.length()
    }
}

/// Runs to the end four times, which must agree: at full speed, by stretches, watched, and by the reference alone. The
/// last two must also give the same record of every instruction.
fn finish(mut machine: Machine) -> Machine {
    let [(watched, records), (reference, expected)] =
        [machine.clone(), machine.clone().without_fast_paths()].map(|mut it| {
            let mut recorder = Recorder::default();
            it.run(u64::MAX, &[], Some(&mut recorder));
            (it, recorder.0)
        });
    let mut skimmed = machine.clone();
    skimmed.run(u64::MAX, &[], Some(&mut Skimmer));
    assert_same_state(&skimmed, &reference, "by stretches");
    machine.run(u64::MAX, &[], None);
    assert_same_state(&machine, &reference, "at full speed");
    assert_same_state(&watched, &reference, "watched");
    for (step, (record, expected)) in records.iter().zip(&expected).enumerate() {
        assert_eq!(record, expected, "the effects of step {step}");
        footprints::assert_agree(&record.memory, &expected.memory);
    }
    machine
}

/// The hash leaves out the workgroups that have ended.
fn assert_same_state(machine: &Machine, reference: &Machine, how: &str) {
    let outcome =
        |it: &Machine| (it.state_hash(), it.events().to_vec(), it.lds_overrun(), it.queue.schedule.ended.len());
    for (group, expected) in machine.queue.schedule.ended.iter().zip(&reference.queue.schedule.ended) {
        assert!(group.lds == expected.lds, "{how}, the LDS of workgroup {} differs", group.index);
        for (wave, expected) in group.waves.iter().zip(&expected.waves) {
            assert_eq!(valu::differences(&wave.registers, &expected.registers), [], "{how}, in wave {}", wave.id);
            assert_eq!((wave.pc, wave.hardware_registers()), (expected.pc, expected.hardware_registers()), "{how}");
        }
    }
    assert_eq!(outcome(machine), outcome(reference), "{how}");
}

fn run(target: &str, source: &str, launch: Value) -> Machine {
    finish(start(target, source, launch))
}

fn run_wave64(target: &str, source: &str, launch: Value) -> Machine {
    let wave = Some(wavestep_code::isa::WaveSize::Wave64);
    let assembly = wavestep_code::syntax::assemble(&source.replace(" / ", "\n"), target.parse().unwrap(), wave);
    assert!(assembly.diagnostics.is_empty(), "{:?}", assembly.diagnostics);
    finish(try_start(&assembly.program, launch, None).unwrap())
}

/// One register or a pair, by name. A vector register takes its lane after a dot, as in `v1.3`.
fn register(machine: &Machine, wave: u64, name: &str) -> u64 {
    let wave = machine.wave(wave).unwrap();
    if let Some((_, value)) = wave.hardware_registers().into_iter().find(|register| register.0 == name) {
        return value.into();
    }
    let (name, lane) = name.split_once('.').unwrap_or((name, "0"));
    let word = |register: Registers| match register.file {
        File::Scalar => wave.registers.scalar[usize::from(register.first)],
        file => wave.registers.lanes(file, register.first)[lane.parse::<usize>().unwrap()],
    };
    name.parse::<Registers>().unwrap().each().enumerate().map(|(part, it)| u64::from(word(it)) << (32 * part)).sum()
}

fn dwords(machine: &Machine, buffer: &str) -> Vec<u32> {
    machine.buffer(buffer).unwrap().as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
}

/// A decimal or hex integer, which may be negative, or a float's bits if it ends in `f` and has a point.
fn number(text: &str) -> u64 {
    match (text.strip_prefix("0x"), text.strip_suffix('f')) {
        (Some(digits), _) => u64::from_str_radix(&digits.replace('_', ""), 16).unwrap(),
        (_, Some(float)) => float.parse::<f32>().unwrap().to_bits().into(),
        _ => text.parse::<i32>().unwrap() as u32 as u64,
    }
}

/// The address of the buffer `m` in [`check_table`].
const MEMORY: u64 = 0x1000;

/// Whether a target has every mnemonic of `source`.
fn has_mnemonics(target: &str, source: &str) -> bool {
    static NAMES: LazyLock<HashMap<&str, HashSet<&str>>> = LazyLock::new(|| {
        TARGETS.into_iter().map(|it| (it, isa(it).samples().map(|sample| sample.name()).collect())).collect()
    });
    let mut words = source.split(" / ").filter_map(|line| line.split_whitespace().find(|word| !word.ends_with(':')));
    words.all(|word| {
        word.starts_with('.')
            || NAMES[target].contains(
                word.rsplit_once("_e")
                    .filter(|it| matches!(it.1, "32" | "64"))
                    .map_or(word, |it| it.0)
                    .trim_end_matches("_dpp"),
            )
    })
}

/// Runs each line of `table` on every target that has its mnemonics, of which there must be one. It must assemble on
/// all of those, so that an operand which some of them refuse cannot thin out the test unnoticed.
///
/// A line is `instructions | name=value ... | name=value ...`, with the values before and after. A name is a register,
/// or `m@N` or `lds@N` for the dword at byte N. Global memory is 1 KiB at [`MEMORY`], and it and LDS start with byte
/// N holding N. A line that starts with targets in brackets is for those alone. One that starts with `|` carries on
/// the line before.
fn check_table(table: &str) {
    let pattern: Vec<u8> = (0..1024).map(|byte| byte as u8).collect();
    let table = table.lines().map(str::trim).collect::<Vec<_>>().join("\n").replace("\n|", " |");
    // A list of targets may have a line to itself.
    let ending = |line: &str| if line.starts_with('[') && !line.contains('|') { " " } else { "\n" };
    let table: String = table.lines().flat_map(|line| [line, ending(line)]).collect();
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (only, case) = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).unwrap_or(("", line));
        let [source, before, after] = case.split('|').collect::<Vec<_>>()[..] else { panic!("malformed: {line}") };
        let targets = if only.is_empty() { TARGETS.to_vec() } else { only.split(' ').collect() };
        let programs: Vec<_> = targets.iter().map(|target| try_assemble(target, source)).collect();
        let refusing = targets
            .iter()
            .zip(&programs)
            .filter(|(target, program)| program.is_err() && (!only.is_empty() || has_mnemonics(target, source)));
        let refusing: Vec<_> = refusing.map(|(target, _)| target).collect();
        assert!(refusing.is_empty(), "{line} does not assemble on {refusing:?}: mend it, or name its targets");
        assert!(programs.iter().any(Result::is_ok), "{line}: {:?}", programs.last().unwrap().as_ref().err());
        for program in programs.into_iter().flatten() {
            let buffer = json!({"name": "m", "type": "u8", "count": 1024, "init": "iota", "address": MEMORY});
            let mut machine = try_start(&program, json!({"buffers": [buffer]}), None).unwrap();
            machine.write(super::Location::Lds { wave: 0, offset: 0 }, &pattern).unwrap();
            if program.target.generation() < 9 && source.contains("ds_") {
                set(&mut machine, "m0", u32::MAX.into());
            }
            settings(before).for_each(|(name, value)| set(&mut machine, name, value));
            let machine = finish(machine);
            assert_eq!(machine.status(), Status::Completed, "{line} on {}: {:?}", program.target, machine.message());
            for (name, value) in settings(after) {
                let found = get(&machine, name);
                assert!(found == value, "{line}\non {}: {name} is {found:#x}", program.target);
            }
        }
    }
}

fn settings(text: &str) -> impl Iterator<Item = (&str, u64)> {
    text.split_whitespace().map(|item| item.split_once('=').unwrap()).map(|(name, value)| (name, number(value)))
}

fn location(name: &str) -> Option<super::Location> {
    let (space, offset) = name.split_once('@').map(|(space, offset)| (space, number(offset)))?;
    Some(match space {
        "m" => super::Location::Global(MEMORY + offset),
        _ => super::Location::Lds { wave: 0, offset: offset as u32 },
    })
}

/// `v1*4=8` gives lane N the value 8 + 4 N.
fn set(machine: &mut Machine, name: &str, value: u64) {
    if let Some(location) = location(name) {
        return machine.write(location, &(value as u32).to_le_bytes()).unwrap();
    }
    if let Some((name, step)) = name.split_once('*') {
        let lanes = 0..machine.isa().wave().lanes();
        return lanes.for_each(|lane| set(machine, &format!("{name}.{lane}"), value + lane as u64 * number(step)));
    }
    let (name, lane) = name.split_once('.').map_or((name, None), |(name, lane)| (name, lane.parse().ok()));
    match name.parse() {
        Ok(registers) => machine.set_register(0, registers, lane, value).unwrap(),
        Err(_) => machine.set_hardware_register(0, name, value as u32).unwrap(),
    }
}

fn get(machine: &Machine, name: &str) -> u64 {
    let bytes = location(name).map(|location| machine.read(location, 4).unwrap());
    bytes.map_or_else(|| register(machine, 0, name), |bytes| u32::from_le_bytes(bytes.try_into().unwrap()).into())
}
