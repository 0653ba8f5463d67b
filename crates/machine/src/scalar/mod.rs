//! What the scalar instructions do, other than those that reach memory.

mod alu;
mod float;
mod hints;
mod op;
mod operands;
mod system;

use std::sync::LazyLock;

pub use op::ScalarOp;
use operands::Operands;
pub use operands::{Plain, Source};
use rustc_hash::FxHashMap;
pub use system::SystemOp;

use super::op::Op;
use super::registers::RegisterFile;
use crate::isa::{Instruction, scalar};

/// An operation: its names on all generations, the sentence that says what it does, and the doing. A name that lacks a
/// type, such as `s_and`, stands for each type that no other row claims.
type Row<T> = (&'static str, &'static str, T);

#[derive(Clone, Copy)]
enum Meaning {
    Nothing,
    /// Its place in [`alu::ROWS`].
    Alu(usize),
    Float(float::Function),
    Branch(Condition),
    System(system::Function),
}

/// The register that decides a branch, if any, and whether it is taken when that is 0.
type Condition = (Option<u16>, bool);

const BRANCHES: &[Row<Condition>] = &[
    ("s_branch", "Jumps to the label.", (None, true)),
    ("s_cbranch_scc0", "Jumps to the label if SCC is 0.", (Some(scalar::SCC), true)),
    ("s_cbranch_scc1", "Jumps to the label if SCC is 1.", (Some(scalar::SCC), false)),
    ("s_cbranch_vccz", "Jumps to the label if no bit of VCC is set.", (Some(scalar::VCC), true)),
    ("s_cbranch_vccnz", "Jumps to the label if any bit of VCC is set.", (Some(scalar::VCC), false)),
    ("s_cbranch_execz", "Jumps to the label if no lane is active.", (Some(scalar::EXEC), true)),
    ("s_cbranch_execnz", "Jumps to the label if any lane is active.", (Some(scalar::EXEC), false)),
];

#[derive(Clone, Copy, Debug)]
pub struct Branch {
    tested: Plain,
    if_zero: bool,
    pub target: u64,
    /// The target's place in the same block, if it has one.
    pub index: Option<usize>,
}

impl Branch {
    fn new((register, if_zero): Condition, instruction: &Instruction, target: u64) -> Self {
        let wide = register != Some(scalar::SCC) && instruction.isa().wave().lanes() == 64;
        let tested = register.map_or(Plain::default(), |first| Plain::registers(first as u8, wide));
        Self { tested, if_zero, target, index: None }
    }

    #[inline(always)]
    pub fn is_taken(&self, registers: &RegisterFile) -> bool {
        (self.tested.read(registers) == 0) == self.if_zero
    }
}

static MEANINGS: LazyLock<FxHashMap<&str, (&str, Meaning)>> = LazyLock::new(|| {
    let mut meanings = FxHashMap::default();
    let mut add = |names: &'static str, sentence, meaning| {
        names.split_ascii_whitespace().for_each(|name| _ = meanings.insert(name, (sentence, meaning)));
    };
    hints::ROWS.iter().for_each(|&(names, sentence)| add(names, sentence, Meaning::Nothing));
    alu::ROWS.iter().enumerate().for_each(|(row, &(names, sentence, _))| add(names, sentence, Meaning::Alu(row)));
    float::ROWS.iter().for_each(|&(names, sentence, function)| add(names, sentence, Meaning::Float(function)));
    BRANCHES.iter().for_each(|&(names, sentence, condition)| add(names, sentence, Meaning::Branch(condition)));
    system::ROWS.iter().for_each(|&(names, sentence, function)| add(names, sentence, Meaning::System(function)));
    meanings
});

fn find(name: &str) -> Option<(&'static str, Meaning)> {
    let untyped =
        name.rsplit_once('_').filter(|(_, suffix)| matches!(*suffix, "b32" | "b64" | "u32" | "u64" | "i32" | "i64"));
    MEANINGS.get(name).or_else(|| MEANINGS.get(untyped?.0)).copied()
}

pub fn describe(instruction: &Instruction) -> Option<&'static str> {
    find(instruction.name()).map(|(sentence, _)| sentence)
}

pub fn lower(instruction: &Instruction, pc: u64) -> Option<Op> {
    let target = pc.wrapping_add_signed(instruction.branch_distance().unwrap_or(0));
    Some(match find(instruction.name())?.1 {
        Meaning::Nothing => Op::Nothing,
        Meaning::Alu(row) => Op::Scalar(ScalarOp::new(row, instruction)),
        Meaning::Float(function) => Op::System(SystemOp::float(function, instruction)),
        Meaning::Branch(condition) => Op::Branch(Branch::new(condition, instruction, target)),
        Meaning::System(function) => Op::System(SystemOp::new(function, instruction, target)),
    })
}
