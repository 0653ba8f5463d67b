//! The operations and the code around them against tables of values, and the fast paths against the plain one.

mod arithmetic;
mod floats;
mod fused;
mod instructions;
mod properties;

use wavestep_code::isa::{File, Registers};
use wavestep_code::isa::{Instruction, Isa, Target, WaveSize, scalar};
use wavestep_code::syntax::instruction::parse_plain;

use crate::engine::handlers::valu::lower;
use crate::engine::lower::accelerate;
use crate::engine::micro_op::{self, Context, Temporaries};
use crate::semantics::op::Op;
use crate::semantics::valu::op::{self, VectorOp};
use crate::state::memory::Memory;
use crate::state::mode::Mode;
use crate::state::registers::RegisterFile;

/// One processor of each family, and those with instructions of their own.
const TARGETS: [&str; 15] = [
    "gfx900", "gfx1100", "gfx1200", "gfx1250", "gfx950", "gfx942", "gfx90a", "gfx908", "gfx906", "gfx1030", "gfx1010",
    "gfx1150", "gfx1251", "gfx803", "gfx700",
];

/// What compilers set: denormals kept, DX10_CLAMP and IEEE.
const USUAL_MODE: u32 = 0x3f0;

/// From a processor's name, with `/64` after it for wave64 where that is not the default.
pub fn isa(name: &str) -> Isa {
    let target: Target = name.trim_end_matches("/64").parse().unwrap();
    Isa::new(target, if name.ends_with("/64") { WaveSize::Wave64 } else { target.default_wave() }).unwrap()
}

pub fn every_isa() -> impl Iterator<Item = Isa> {
    TARGETS.into_iter().chain(["gfx1100/64", "gfx1200/64"]).map(isa)
}

pub fn parse(isa: Isa, text: &str) -> Instruction {
    parse_plain(isa, text).unwrap_or_else(|error| panic!("{text}: {error:?}"))
}

/// With all lanes active.
pub fn fresh_registers(isa: Isa) -> RegisterFile {
    let mut registers = RegisterFile::new(isa);
    registers.mode = Mode::new(isa.family(), USUAL_MODE);
    registers.write_mask(scalar::EXEC, u64::MAX);
    registers
}

/// As a run does it: with the SIMD loops, by its micro-ops as far as they go, and then on the general path.
pub fn run_quickly(isa: Isa, op: &VectorOp, registers: &mut RegisterFile) {
    let op = accelerated(op);
    let ((micro_ops, vgprs), mut temporaries) = (lower::lower(&op, isa), Temporaries::ZERO);
    let mut context = Context { lds: &mut [], memory: &mut Memory::default(), temporaries: &mut temporaries };
    registers.reserve_vgprs(vgprs);
    if let Some(declined) = micro_op::run(&micro_ops, registers, &mut context) {
        op.execute_from(declined.part, registers);
    }
}

fn accelerated(op: &VectorOp) -> VectorOp {
    let mut op = Op::Vector(op.clone());
    accelerate(&mut op);
    let Op::Vector(op) = op else { unreachable!() };
    op
}

pub fn run(isa: Isa, instruction: &Instruction, registers: &mut RegisterFile) {
    let op = op::lower(isa, instruction).unwrap_or_else(|| panic!("no meaning: {}", instruction.name()));
    run_quickly(isa, &op, registers);
}

/// The rows of a table, without comments. An indented line carries on the row before.
fn rows(table: &str) -> impl Iterator<Item = &str> {
    let breaks = table.match_indices('\n').map(|(at, _)| at).filter(|&at| !table[at + 1..].starts_with(' '));
    let rows = breaks.chain([table.len()]).scan(0, |start, end| Some(&table[std::mem::replace(start, end)..end]));
    rows.map(|row| row.split('#').next().unwrap().trim()).filter(|row| !row.is_empty())
}

fn integer(text: &str) -> Option<u128> {
    let text = text.replace('_', "");
    match text.strip_prefix("0x") {
        Some(digits) => u128::from_str_radix(digits, 16).ok(),
        None => text.parse::<i128>().ok().map(|value| value as u128),
    }
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[(self.next() % choices.len() as u64) as usize]
    }
}

/// The registers that differ, each with its first differing pair of values. No register stands for the flags.
pub fn differences(a: &RegisterFile, b: &RegisterFile) -> Vec<(Registers, u32, u32)> {
    let mut found = Vec::new();
    let mut compare = |register, a: &[u32], b: &[u32]| {
        if a != b {
            found.extend(a.iter().zip(b).find(|(a, b)| a != b).map(|(&a, &b)| (register, a, b)));
        }
    };
    compare(Registers::scalar(0, 0), &[a.exceptions.bits().into()], &[b.exceptions.bits().into()]);
    for index in 0..scalar::COUNT {
        compare(Registers::scalar(index as u16, 1), &a.scalar[index..=index], &b.scalar[index..=index]);
    }
    for file in [File::Vector, File::Accumulator] {
        for first in 0..a.allocated(file).max(b.allocated(file)) {
            compare(Registers { file, first, count: 1 }, a.lanes(file, first), b.lanes(file, first));
        }
    }
    found
}

/// The sample with a few bits flipped, as long as it stays the same valid instruction.
pub fn vary(isa: Isa, sample: &Instruction, random: &mut Random) -> Instruction {
    (0..12).fold(*sample, |instruction, _| {
        let mut words = [0x3fc0_4100; 6];
        words[..instruction.words().len()].copy_from_slice(instruction.words());
        let bit = random.next() as usize % (8 * instruction.size());
        words[bit / 32] ^= 1 << (bit % 32);
        let varied = isa.decode(bytemuck::cast_slice(&words)).ok();
        varied.filter(|varied| varied.name() == sample.name() && varied.flaw().is_none()).unwrap_or(instruction)
    })
}
