//! The fixtures are `shapes.hip` as LLVM 22 compiles it: see `fixtures/regenerate.py`.

mod damage;
mod expressions;
mod lines;
mod values;

use super::*;
use crate::isa::{File, Isa, Registers};
use crate::object::{Bytes, Program, read_elf, write_elf};
use crate::syntax::{Assembly, assemble};

/// gfx900, `-O0`, DWARF 4, relocatable, compressed with zlib.
const PLAIN: &[u8] = include_bytes!("fixtures/plain.o");
/// gfx1100, `-O2`, DWARF 5 with the source, linked after another unit, compressed with zstd.
const OPTIMISED: &[u8] = include_bytes!("fixtures/optimised.co");
/// The compiler's text for that.
const OPTIMISED_TEXT: &str = include_str!("fixtures/optimised.s");

const LOAD_BASE: u64 = 0x7000_0000;

fn read(bytes: &'static [u8]) -> Program {
    read_elf(&Bytes::from_static(bytes), None).unwrap()
}

fn assembled(text: &str, target: &str) -> Assembly {
    assemble(text, target.parse().unwrap(), None)
}

#[track_caller]
fn program(text: &str, target: &str) -> Program {
    let assembly = assembled(text, target);
    assert_eq!(assembly.diagnostics, []);
    assembly.program
}

fn through_a_file(program: &Program) -> Program {
    read_elf(&write_elf(program).unwrap().into(), None).unwrap()
}

fn kernel(program: &Program) -> u64 {
    program.symbol("shapes").unwrap().address
}

fn spelt(frames: &[Frame]) -> String {
    let spell =
        |it: &Frame| format!("{}@{}:{}:{}", it.function.as_deref().unwrap_or(""), it.file.path, it.line, it.column);
    frames.iter().map(spell).collect::<Vec<_>>().join(" ")
}

/// A wave whose values show where they were read: `sN` holds 64 × N, `vN` 1000 × N + the lane, and each dword of
/// scratch its own offset + the lane. Global memory holds the program.
struct Wave<'a>(&'a Program);

impl WaveReader for Wave<'_> {
    fn isa(&self) -> Isa {
        self.0.isa().unwrap()
    }

    fn load_base(&self) -> u64 {
        LOAD_BASE
    }

    fn register(&self, register: Registers, lane: usize) -> Option<u32> {
        let number = u32::from(register.first);
        match register.file {
            File::Scalar => Some(64 * number),
            File::Vector => Some(1000 * number + lane as u32),
            File::Accumulator => None,
        }
    }

    fn read(&self, space: AddressSpace, address: u64, lane: usize, bytes: &mut [u8]) -> bool {
        let sections = if space == AddressSpace::Scratch { Vec::new() } else { self.0.loaded_sections(LOAD_BASE) };
        let byte = |at: u64| match space {
            AddressSpace::Scratch => Some(((at & !3).wrapping_add(lane as u64) >> (8 * (at & 3))) as u8),
            _ => {
                let at = at.checked_sub(LOAD_BASE)?;
                let section = sections.iter().find(|section| section.range().contains(&at))?;
                Some(section.bytes.get((at - section.address) as usize).copied().unwrap_or(0))
            }
        };
        (0..).zip(bytes).all(|(at, into)| byte(address.wrapping_add(at)).map(|byte| *into = byte).is_some())
    }
}

/// Each as `TYPE NAME = VALUE`, in lane 3.
fn shown(program: &Program, variables: &[Variable]) -> Vec<String> {
    let lane = Lane { debug: &program.debug, wave: &Wave(program), index: 3 };
    let text = |it: &Variable| lane.text(&lane.locate(it)).unwrap_or_else(|why| why.to_string());
    variables.iter().map(|it| format!("{} {} = {}", it.ty.name, it.name, text(it))).collect()
}
