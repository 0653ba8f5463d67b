//! Holds what each instruction does against the registers that the tables say it reads and writes, on which liveness,
//! the checks and the rewrites rely.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::json;
use wavestep_code::isa::layout::descriptor::{Descriptor, Field, Preset};
use wavestep_code::isa::{File, Instruction, Isa, Registers, Role, WaveSize, scalar};
use wavestep_code::object::Program;
use wavestep_code::syntax::instruction::text;

use super::{isa, try_start};
use crate::engine::machine::Machine;
use crate::semantics::op::{Support, support};
use crate::state::address::CODE_BASE;
use crate::state::hash::Hasher;
use crate::state::registers::RegisterFile;

/// These reach registers that only their run can tell, or are about the wave's state as a whole.
const INDIRECT: [&str; 7] =
    ["movrel", "swaprel", "s_cbranch_g_fork", "s_cbranch_i_fork", "s_cbranch_join", "s_trap", "s_getreg"];

fn words(registers: &RegisterFile, register: Registers) -> &[u32] {
    match register.file {
        File::Scalar => &registers.scalar[usize::from(register.first)..][..1],
        file => registers.lanes(file, register.first),
    }
}

fn words_mut(registers: &mut RegisterFile, register: Registers) -> &mut [u32] {
    match register.file {
        File::Scalar => &mut registers.scalar[usize::from(register.first)..][..1],
        file => registers.lanes_mut(file, register.first),
    }
}

fn everything(machine: &Machine) -> impl Iterator<Item = Registers> + use<> {
    let agprs = if machine.isa().family().has_agprs() { 256 } else { 0 };
    let files = [(File::Scalar, scalar::COUNT as u16), (File::Vector, 256), (File::Accumulator, agprs)];
    files.into_iter().flat_map(|(file, count)| Registers { file, first: 0, count }.each())
}

fn registers(machine: &mut Machine) -> &mut RegisterFile {
    &mut Rc::make_mut(&mut machine.queue.schedule.resident[0]).waves[0].registers
}

/// Random but for SCC, and for M0 and FLAT_SCRATCH, which must stay valid addresses.
fn scrambled(machine: &Machine, seed: u64) -> Machine {
    let (mut machine, mut random) = (machine.clone(), Hasher::default());
    for register in everything(&machine) {
        for word in words_mut(registers(&mut machine), register) {
            random.word(seed);
            *word = match register.name() {
                Some("scc") => seed as u32 & 1,
                Some("m0") => 0x7fff - 4 * seed as u32,
                Some("flat_scratch_lo" | "flat_scratch_hi") => *word,
                _ => random.finish() as u32,
            };
        }
    }
    machine
}

/// Points a memory instruction at the buffer at address 0.
fn aim(machine: &mut Machine, instruction: &Instruction) {
    let descriptor = Descriptor::preset(machine.isa(), Preset::Raw).with(Field::NumRecords, 1 << 15).unwrap().words();
    for operand in
        instruction.operands().filter(|it| matches!(it.role, Role::Address | Role::Base | Role::ScalarOffset))
    {
        let is_descriptor = operand.role == Role::Base && operand.dwords == 4;
        for (register, word) in operand.registers().into_iter().flat_map(Registers::each).zip(descriptor) {
            words_mut(registers(machine), register).fill(if is_descriptor { word } else { 0 });
        }
    }
}

fn step(mut machine: Machine, pc: u64) -> Machine {
    machine.set_pc(0, pc).unwrap();
    machine.step_wave(0, None);
    machine
}

/// What is wrong with the list of one instruction's registers. `states` differ in every register.
fn faults(states: &[Machine; 2], pc: u64, instruction: &Instruction) -> Option<String> {
    let listed = |writes_only: bool| -> BTreeSet<_> {
        instruction.accesses(0).filter(|it| it.writes || !writes_only).flat_map(|it| it.registers.each()).collect()
    };
    let (touched, written) = (listed(false), listed(true));
    let [mut first, mut second] = states.clone();
    aim(&mut first, instruction);
    for &register in &touched {
        words_mut(registers(&mut second), register).copy_from_slice(words(registers(&mut first), register));
    }
    let [after, other] = [first.clone(), second].map(|machine| step(machine, pc));
    let [old, new, other_new] = [&first, &after, &other].map(|machine| machine.wave(0).unwrap().into_owned());
    let differs = |a: &RegisterFile, b: &RegisterFile, register| words(a, register) != words(b, register);
    if let Some(register) =
        everything(&first).find(|it| differs(&old.registers, &new.registers, *it) && !written.contains(it))
    {
        return Some(format!("writes {register}"));
    }
    let same_memory = instruction.format().is_scalar_alu()
        || instruction.format().is_vector_alu()
        || after.buffer("x") == other.buffer("x");
    if new.pc != other_new.pc
        || !same_memory
        || written.iter().any(|&it| differs(&new.registers, &other_new.registers, it))
    {
        return Some("reads a register that is not listed".into());
    }
    None
}

fn check(target: &str) {
    let isa = isa(target);
    // Some instructions are about both halves of EXEC, which only a wave64 has.
    let isa = Isa::new(isa.target(), WaveSize::Wave64).unwrap_or(isa);
    let samples = isa.samples().filter(|it| support(isa, it) == Support::Executes);
    let samples: Vec<_> = samples.filter(|it| !INDIRECT.iter().any(|name| it.name().contains(name))).collect();
    let words = samples.iter().flat_map(|it| it.words().to_vec()).chain([0]);
    let code: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();
    let buffer = json!({"name": "x", "count": 1 << 13, "init": "random", "address": 0});
    let launch = json!({"buffers": [buffer], "trap": {"handler": "none"}});
    let machine = try_start(&Program::from_code(isa, code), launch, None).unwrap();
    let (states, mut pc, mut found) = ([1, 2].map(|seed| scrambled(&machine, seed)), CODE_BASE, Vec::new());
    for instruction in &samples {
        found.extend(faults(&states, pc, instruction).map(|fault| format!("{}: {fault}", text(instruction))));
        pc += instruction.size() as u64;
    }
    assert!(samples.len() > 500 && found.is_empty(), "on {target}:\n{}", found.join("\n"));
}

#[test]
fn gcn() {
    ["gfx700", "gfx803"].into_iter().for_each(check);
}

#[test]
fn cdna() {
    check("gfx950");
}

#[test]
fn rdna() {
    ["gfx1010", "gfx1150", "gfx1250"].into_iter().for_each(check);
}
