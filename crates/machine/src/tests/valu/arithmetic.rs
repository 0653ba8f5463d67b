//! Runs `arithmetic.txt`, whose header explains it. The same bits must come out natively and in a browser.

use std::collections::HashSet;

use wavestep_code::isa::{File, Instruction, Isa, Role, Type, scalar};
use wavestep_code::syntax::instruction::parse_plain;

use super::{TARGETS, fresh_registers, integer, isa, rows, run};
use crate::semantics::float::FloatFormat;
use crate::semantics::valu::operation::{Operation, ValueType};
use crate::semantics::valu::operations;

const TABLE: &str = include_str!("arithmetic.txt");

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

/// The instruction on the first target that has it, with its sources in v4, v8 and v12.
fn instruction(name: &str, modifiers: &str) -> (Isa, Instruction) {
    let mnemonic = format!("v_{name}");
    let find = |isa: Isa| Some((isa, isa.samples_of(&mnemonic).find(|sample| sample.name() == mnemonic)?));
    let sample = TARGETS.into_iter().map(isa).find_map(find);
    let (isa, sample) = sample.unwrap_or_else(|| panic!("no target has v_{name}"));
    let operands = sample.operands().map(|operand| {
        let first = [Role::Dst, Role::Src0, Role::Src1, Role::Src2].iter().position(|&role| role == operand.role);
        match (first.unwrap_or(0) * 4, operand.dwords) {
            _ if operand.ty == Type::Mask => ["vcc_lo", "vcc"][isa.wave().lanes() / 64].into(),
            (first, 1) => format!("v{first}"),
            (first, dwords) => format!("v[{first}:{}]", first + usize::from(dwords) - 1),
        }
    });
    let text = format!("v_{name} {} {modifiers}", operands.collect::<Vec<String>>().join(", "));
    (isa, parse_plain(isa, &text).unwrap_or_else(|error| panic!("{text}: {error:?}")))
}

/// An integer, a float in the kind's format, or two of either as `low,high`.
fn value(text: &str, kind: ValueType) -> u64 {
    if let Some((low, high)) = text.split_once(',') {
        let half = ValueType { bits: kind.bits / 2, ..kind };
        return value(low, half) | value(high, half) << half.bits;
    }
    let bits = integer(text).map(|bits| bits as u64).unwrap_or_else(|| {
        let number: f64 = text.parse().unwrap_or_else(|_| panic!("no value: {text}"));
        match kind.float.unwrap() {
            FloatFormat::F64 => number.to_bits(),
            FloatFormat::F32 => (number as f32).to_bits().into(),
            FloatFormat::F16 => half::f16::from_f64(number).to_bits().into(),
            _ => half::bf16::from_f64(number).to_bits().into(),
        }
    });
    bits & u64::MAX >> (64 - kind.bits)
}

/// Returns the operation, and what was wrong, if anything.
fn check(name: &str, inputs: &str, outputs: &str) -> (&'static Operation, Option<String>) {
    let (inputs, modifiers) = inputs.split_once('|').unwrap_or((inputs, ""));
    let (isa, instruction) = instruction(name, modifiers);
    let operation = operations::find(&instruction).unwrap().0;
    let mut registers = fresh_registers(isa);
    let mut sources = (1..).zip(operation.sources);
    for word in inputs.split_whitespace() {
        match word.strip_prefix("mode=") {
            Some(bits) => registers.mode.bits = integer(bits).unwrap() as u32,
            None if word == "set" => registers.write_mask(scalar::VCC, u64::MAX),
            None => {
                let (place, &kind) = sources.next().unwrap();
                registers.lanes_mut(File::Vector, 4 * place).fill(value(word, kind) as u32);
                registers.lanes_mut(File::Vector, 4 * place + 1).fill((value(word, kind) >> 32) as u32);
            }
        }
    }
    run(isa, &instruction, &mut registers);
    let [low, high] = [0, 1].map(|index| u64::from(registers.lanes(File::Vector, index)[5]));
    let result = (low | high << 32) & u64::MAX >> ((64 - operation.result.bits) % 64);
    let is_right = outputs.split_whitespace().all(|word| match word {
        "set" => registers.vcc() == registers.all_lanes(),
        "clear" => registers.vcc() == 0,
        _ => result == value(word, operation.result),
    });
    (operation, (!is_right).then(|| format!("{name}:{inputs} gave {result:#x}, vcc {:#x}", registers.vcc())))
}

#[cfg_attr(target_arch = "wasm32", wasm_bindgen_test::wasm_bindgen_test)]
#[cfg_attr(not(target_arch = "wasm32"), test)]
fn every_operation_gives_the_values_in_the_table() {
    let (mut tested, mut faults) = (HashSet::new(), Vec::new());
    for row in rows(TABLE) {
        let (names, cases) = row.split_once(':').unwrap();
        for (name, case) in names.split(' ').flat_map(|name| cases.split(';').map(move |case| (name, case))) {
            let (inputs, outputs) = case.split_once("->").unwrap();
            let (operation, fault) = check(name, inputs, outputs);
            tested.insert(operation.names);
            faults.extend(fault);
        }
    }
    tested.extend(super::instructions::operations_tested());
    let untested = operations::all().filter(|operation| !tested.contains(operation.names));
    faults.extend(untested.map(|operation| format!("{} has no test", operation.names)));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
