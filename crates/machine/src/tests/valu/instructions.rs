//! Runs `instructions.txt`, whose header explains it, and `captures.txt`.

use std::ops::Range;

use wavestep_code::isa::{File, Instruction, Isa, Registers, Stepping};

use super::{fresh_registers, integer, isa, parse, rows};
use crate::semantics::valu::op::lower;
use crate::semantics::valu::{operations, wave};
use crate::state::mode::Exceptions;
use crate::state::registers::RegisterFile;

const TABLE: &str = concat!(include_str!("instructions.txt"), include_str!("captures.txt"));

struct Case {
    isa: Isa,
    a0: bool,
    instruction: Instruction,
    row: &'static str,
    before: &'static str,
    after: &'static str,
}

fn cases() -> impl Iterator<Item = Case> {
    let mut target = "";
    rows(TABLE).filter_map(move |row| {
        if let Some(heading) = row.strip_prefix('[') {
            target = heading.trim_end_matches(']');
            return None;
        }
        let (text, values) = row.split_once(" ; ").unwrap();
        let (before, after) = values.split_once("->").unwrap();
        let isa = isa(target.trim_end_matches(" a0"));
        Some(Case { isa, a0: target.ends_with(" a0"), instruction: parse(isa, text.trim()), row, before, after })
    })
}

/// The names of the operations that this table runs.
pub fn operations_tested() -> impl Iterator<Item = &'static str> {
    let parts = cases().flat_map(|case| case.instruction.halves().unwrap_or([case.instruction; 2]));
    parts.filter_map(|part| Some(operations::find(&part)?.0.names))
}

/// Makes `registers` say what a word such as `v1@3=7` says.
fn assign(registers: &mut RegisterFile, word: &str) {
    let (name, value) = word.split_once('=').unwrap();
    let (name, lanes): (_, Range<usize>) = match name.split_once('@') {
        Some((name, lane)) => (name, lane.parse().unwrap()..lane.parse::<usize>().unwrap() + 1),
        None => (name, 0..registers.lane_count()),
    };
    let bits = |lane: usize| match value.strip_prefix("lane+") {
        Some(first) => lane as u128 + integer(first).unwrap(),
        None => integer(value).unwrap_or_else(|| value.parse::<f32>().unwrap().to_bits().into()),
    };
    match name {
        "mode" => registers.mode.bits = bits(0) as u32,
        "msb" => registers.mode.set_vgpr_msb(bits(0) as u8),
        "flags" => {
            (registers.tracks_exceptions, registers.exceptions) = (true, Exceptions::from_bits_retain(bits(0) as u8))
        }
        _ => {
            for (dword, register) in name.parse::<Registers>().unwrap().each().enumerate() {
                let value = |lane| (bits(lane) >> (32 * dword)) as u32;
                match register.file {
                    File::Scalar => registers.scalar[usize::from(register.first)] = value(0),
                    file => {
                        lanes.clone().for_each(|lane| registers.lanes_mut(file, register.first)[lane] = value(lane))
                    }
                }
            }
        }
    }
}

#[cfg_attr(target_arch = "wasm32", wasm_bindgen_test::wasm_bindgen_test)]
#[cfg_attr(not(target_arch = "wasm32"), test)]
fn instructions_leave_the_registers_as_the_table_says() {
    let mut faults = Vec::new();
    for case in cases() {
        let mut registers = fresh_registers(case.isa);
        case.before.split_whitespace().for_each(|word| assign(&mut registers, word));
        let isa = case.isa.with_stepping(if case.a0 { Stepping::A0 } else { Stepping::B0 });
        super::run_quickly(isa, &lower(isa, &case.instruction).expect(case.row), &mut registers);
        for word in case.after.split_whitespace() {
            let mut expected = registers.clone();
            assign(&mut expected, word);
            let differences = super::differences(&registers, &expected);
            faults.extend(differences.first().map(|difference| format!("{}: {word}: {difference:x?}", case.row)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_wave_wide_instruction_is_in_the_table() {
    for entry in wave::ENTRIES {
        let first_name = entry.names.split(' ').next();
        assert!(cases().any(|case| case.instruction.name().strip_prefix("v_") == first_name), "{}", entry.names);
    }
}
