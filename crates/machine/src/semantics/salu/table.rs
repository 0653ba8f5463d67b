//! The way from a scalar mnemonic to its meaning.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use wavestep_code::isa::Instruction;

use super::branch::{self, Branch, Condition};
use super::op::ScalarOp;
use super::system::{self, SystemOp};
use super::{alu, float, hints};

#[derive(Clone, Copy)]
enum Meaning {
    Nothing,
    /// Its place in [`alu::ROWS`].
    Alu(usize),
    Float(float::Function),
    Branch(Condition),
    System(system::Function),
}

static MEANINGS: LazyLock<FxHashMap<&str, (&str, Meaning)>> = LazyLock::new(|| {
    let mut meanings = FxHashMap::default();
    let mut add = |names: &'static str, sentence, meaning| {
        names.split_ascii_whitespace().for_each(|name| _ = meanings.insert(name, (sentence, meaning)));
    };
    hints::ROWS.iter().for_each(|&(names, sentence)| add(names, sentence, Meaning::Nothing));
    alu::ROWS.iter().enumerate().for_each(|(row, &(names, sentence, _))| add(names, sentence, Meaning::Alu(row)));
    float::ROWS.iter().for_each(|&(names, sentence, function)| add(names, sentence, Meaning::Float(function)));
    branch::ROWS.iter().for_each(|&(names, sentence, condition)| add(names, sentence, Meaning::Branch(condition)));
    system::ROWS.iter().for_each(|&(names, sentence, function)| add(names, sentence, Meaning::System(function)));
    meanings
});

fn find(name: &str) -> Option<(&'static str, Meaning)> {
    MEANINGS.get(name).copied()
}

pub fn describe(instruction: &Instruction) -> Option<&'static str> {
    find(instruction.name()).map(|(sentence, _)| sentence)
}

/// A scalar instruction with its operands resolved.
pub enum Scalar {
    Nothing,
    Alu(ScalarOp),
    Branch(Branch),
    System(SystemOp),
}

pub fn lower(instruction: &Instruction, pc: u64) -> Option<Scalar> {
    let target = pc.wrapping_add_signed(instruction.branch_distance().unwrap_or(0));
    Some(match find(instruction.name())?.1 {
        Meaning::Nothing => Scalar::Nothing,
        Meaning::Alu(row) => Scalar::Alu(ScalarOp::new(row, instruction)),
        Meaning::Float(function) => Scalar::System(SystemOp::float(function, instruction)),
        Meaning::Branch(condition) => Scalar::Branch(Branch::new(condition, instruction, target)),
        Meaning::System(function) => Scalar::System(SystemOp::new(function, instruction, target)),
    })
}
