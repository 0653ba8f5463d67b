//! The code that a pass emits for one site.

use std::fmt::{Display, Write};

use super::scratch::{Allocator, Counts};
use super::{Outcome, Site};
use crate::isa::layout::setreg::{MODE, RegisterWrite};
use crate::isa::{File, Instruction, Isa, Registers};
use crate::syntax::instruction::parse_plain;

/// Collects instructions, hands out scratch registers, and sets the VGPR-MSB mode that each instruction needs.
pub struct Body<'a> {
    site: Site<'a>,
    allocator: Allocator<'a>,
    code: Vec<Instruction>,
    /// The mode after the code so far.
    vgpr_msb: Option<u8>,
    warnings: Vec<String>,
    guard: Option<Guard>,
}

/// The code of an assertion. Its first conditional branch skips the crash.
#[derive(Clone)]
pub struct Guard {
    pub condition: String,
    /// The one that is tested.
    pub register: Registers,
    /// At the crash, these SGPRs have a bit for each lane that failed. None if no VGPR is tested.
    pub failed_lanes: Option<Registers>,
    pub code: Vec<Instruction>,
}

/// A finished body. It leaves the VGPR-MSB mode as it found it.
pub(super) struct Emitted {
    pub code: Vec<Instruction>,
    pub needs: Counts,
    pub warnings: Vec<String>,
    pub guard: Option<Guard>,
}

/// One line of assembly that the rewriter made.
pub(super) fn assemble(isa: Isa, text: &str) -> Outcome<Instruction> {
    parse_plain(isa, text).map_err(|error| format!("`{text}` cannot be encoded: {}", error.message))
}

impl<'a> Body<'a> {
    pub(super) fn new(site: Site<'a>) -> Self {
        let allocator = Allocator::new(site.subject, site.index);
        Self { site, allocator, code: Vec::new(), vgpr_msb: site.node().vgpr_msb, warnings: Vec::new(), guard: None }
    }

    /// Appends instructions, one on each line or separated by `;`. VGPRs go by their real numbers, up to v1023.
    pub fn emit(&mut self, text: impl Display) -> Outcome {
        for line in text.to_string().split(['\n', ';']).filter(|line| !line.trim().is_empty()) {
            let (line, banks) = without_banks(line.trim());
            let instruction = assemble(self.site.instruction.isa(), &line)?;
            self.select(&instruction, &banks)?;
            self.code.push(instruction);
        }
        Ok(())
    }

    /// Appends an instruction that is to run in the site's own VGPR-MSB mode, such as the site's own.
    pub fn push(&mut self, instruction: Instruction) -> Outcome {
        self.restore_mode()?;
        self.code.push(instruction);
        Ok(())
    }

    /// Emits `branch`, such as `s_cbranch_scc1`, over whatever `skipped` emits.
    pub fn skip(&mut self, branch: &str, skipped: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.restore_mode()?;
        let start = self.code.len();
        skipped(self)?;
        self.restore_mode()?;
        let words: usize = self.code[start..].iter().map(|instruction| instruction.words().len()).sum();
        self.code.insert(start, assemble(self.site.instruction.isa(), &format!("{branch} {words}"))?);
        Ok(())
    }

    /// Consecutive SGPRs that hold nothing of the program's, aligned as instructions want them.
    pub fn sgprs(&mut self, count: u16) -> Outcome<Registers> {
        self.allocator.take(File::Scalar, count, u16::MAX)
    }

    /// Consecutive VGPRs whose active lanes hold nothing of the program's.
    pub fn vgprs(&mut self, count: u16) -> Outcome<Registers> {
        self.allocator.take(File::Vector, count, u16::MAX)
    }

    /// The same, for operands that ignore the VGPR-MSB mode.
    pub fn vgprs_below_256(&mut self, count: u16) -> Outcome<Registers> {
        self.allocator.take(File::Vector, count, 256)
    }

    /// Tells the user that the new code rounds otherwise. Any other change of meaning is a reason to refuse.
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// Says that the code so far is an assertion's.
    pub fn end_guard(&mut self, condition: &str, register: Registers, failed_lanes: Option<Registers>) {
        self.guard = Some(Guard { condition: condition.into(), register, failed_lanes, code: self.code.clone() });
    }

    pub(super) fn finish(mut self) -> Outcome<Emitted> {
        self.restore_mode()?;
        Ok(Emitted { code: self.code, needs: self.allocator.needs, warnings: self.warnings, guard: self.guard })
    }

    /// Sets the mode in which the instruction's VGPR operands lie in `banks`.
    fn select(&mut self, instruction: &Instruction, banks: &[u8]) -> Outcome {
        let vgprs = instruction.operands().filter(|it| it.registers().is_some_and(|it| it.file == File::Vector));
        let mut mode = self.vgpr_msb;
        for (operand, &bank) in vgprs.zip(banks) {
            match operand.msb_slot {
                Some(slot) => {
                    let old = mode.map_or_else(|| self.site.vgpr_msb(), Ok)?;
                    mode = Some(old & !(3 << (2 * slot)) | bank << (2 * slot));
                }
                None if bank == 0 => {}
                None => return Err(format!("an operand of {} cannot lie above v255", instruction.name())),
            }
        }
        self.set_mode(mode)
    }

    fn restore_mode(&mut self) -> Outcome {
        self.set_mode(self.site.node().vgpr_msb)
    }

    fn set_mode(&mut self, mode: Option<u8>) -> Outcome {
        if let Some((old, new)) = self.vgpr_msb.zip(mode).filter(|(old, new)| old != new) {
            // The hardware drops it right after a write of MODE.
            let before = self.site.index.checked_sub(1).and_then(|it| self.site.subject.flow.nodes[it].instruction);
            if self.code.last().or(before.as_ref()).and_then(RegisterWrite::of).is_some_and(|it| it.id == MODE) {
                self.code.push(assemble(self.site.instruction.isa(), "s_nop 0")?);
            }
            let text = format!("s_set_vgpr_msb {}", u16::from_le_bytes([new, old]));
            self.code.push(assemble(self.site.instruction.isa(), &text)?);
            self.vgpr_msb = mode;
        }
        Ok(())
    }
}

/// The line with each VGPR's number as an instruction holds it, and the bank of each.
fn without_banks(line: &str) -> (String, Vec<u8>) {
    let (mut text, mut banks) = (String::new(), Vec::new());
    for piece in line.split_inclusive([' ', ',']) {
        let word = piece.trim_end_matches([' ', ',']);
        match word.parse::<Registers>() {
            Ok(registers) if registers.file == File::Vector => {
                banks.push((registers.first / 256) as u8);
                let _ =
                    write!(text, "{}{}", Registers { first: registers.first % 256, ..registers }, &piece[word.len()..]);
            }
            _ => text.push_str(piece),
        }
    }
    (text, banks)
}
