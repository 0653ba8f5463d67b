//! Finds the literals that compilers add to the PC to reach data and other functions.

use rustc_hash::FxHashMap;

use super::{Listing, Row};
use crate::isa::info::{Class, PointerStep};
use crate::isa::{Instruction, Registers, Role, Value};
use crate::object::Program;

/// How far after the PC is read the additions may come.
const WINDOW: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Low,
    High,
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PcRelative {
    pub target: u64,
    pub half: Half,
    /// From the PC that was read to the literal.
    pub addend: u64,
}

/// By the address of the instruction that has the literal.
pub fn find_pc_relative(program: &Program, listing: &Listing) -> FxHashMap<u64, PcRelative> {
    let mut found = FxHashMap::default();
    for (index, row) in listing.rows().enumerate() {
        let Some(pair) = row.decoded.ok().and_then(|instruction| pair_of_pc(&instruction)) else { continue };
        let pc = row.address + row.bytes.len() as u64;
        let following = (index + 1..=index + WINDOW).filter_map(|index| listing.row(index));
        let additions = additions(pair, following);
        let distance =
            additions.iter().fold(0, |sum, &(_, half, bits)| sum | if half == Half::High { bits << 32 } else { bits });
        let target = pc.wrapping_add(distance);
        if program.section_at(target).is_some() {
            found.extend(additions.iter().map(|&(at, half, _)| (at, PcRelative { target, half, addend: at + 4 - pc })));
        }
    }
    found
}

fn pair_of_pc(instruction: &Instruction) -> Option<Registers> {
    (instruction.info().class == Class::GetPc).then(|| instruction.operand(Role::Dst)?.registers())?
}

/// The address, half and literal of the instructions that add all 64 bits of a distance to `pair`, or none.
fn additions<'a>(pair: Registers, rows: impl Iterator<Item = Row<'a>>) -> Vec<(u64, Half, u64)> {
    let [low, high] = [0, 1].map(|index| Registers::scalar(pair.first + index, 1));
    let mut found = Vec::new();
    for row in rows {
        let Ok(instruction) = row.decoded else { break };
        let adds_to = |registers| instruction.operand(Role::Src0).and_then(|it| it.registers()) == Some(registers);
        match (
            instruction.info().pointer_step,
            instruction.operand(Role::Src1).map(|operand| operand.value),
            found.len(),
        ) {
            (Some(PointerStep::Low { subtracts: false }), Some(Value::Literal(bits)), 0) if adds_to(low) => {
                found.push((row.address, Half::Low, bits.into()));
            }
            (Some(PointerStep::High { subtracts: false }), Some(Value::Literal(bits)), 1) if adds_to(high) => {
                found.push((row.address, Half::High, bits.into()));
                return found;
            }
            (Some(PointerStep::Whole { subtracts: false }), Some(Value::Literal64(bits)), 0) if adds_to(pair) => {
                return vec![(row.address, Half::Both, bits)];
            }
            // gfx12 reads only 48 bits of the PC.
            (Some(PointerStep::Extend), ..) => {}
            _ if instruction.accesses(0).any(|access| access.writes && access.registers.overlaps(pair)) => break,
            _ => {}
        }
    }
    Vec::new()
}
