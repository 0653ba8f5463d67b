//! What the code says of the value that an instruction leaves in a register.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::debugger::Write;
use crate::isa::info::{Flags, Flow};
use crate::isa::{File, Instruction, Registers, scalar};
use crate::view::instruction::types::Types;
use crate::view::{NumberFormat, Session};

/// How many rows below an instruction its result's first use is looked for.
const MOST_ROWS_TO_USE: usize = 400;

/// A format, and the register's place in the operand that has it. A lane mask is `Hex` or `Hex64`.
pub type Part = (NumberFormat, u16);

#[derive(Clone, Copy, Default)]
pub struct Written {
    /// What the instruction itself makes. Loads, constants and operations on bits have none.
    pub made: Option<Part>,
    /// What the next instruction to use it takes it for.
    pub used: Option<Part>,
    /// The register's place in the result.
    pub index: u16,
    /// The integer to which a load widens less than a dword.
    pub widened: Option<NumberFormat>,
    /// It is a result that addresses are not made of, so it is none even if the next register holds the rest of one.
    pub is_no_address: bool,
}

/// Each is worked out once for a program.
#[derive(Default)]
pub struct WrittenCache(RefCell<FxHashMap<(u64, Registers), Written>>);

/// A scalar instruction without a type of its own makes a mask of a mask.
fn mask_made_by(instruction: &Instruction, result: Registers) -> Option<NumberFormat> {
    let masks = [scalar::EXEC, scalar::VCC].map(|first| Registers::scalar(first, 2));
    let reads_mask = instruction.accesses(0).any(|it| it.reads && masks.iter().any(|mask| mask.overlaps(it.registers)));
    let fits = usize::from(result.count) * 32 == instruction.isa().wave().lanes();
    (instruction.info().unit.is_scalar() && fits && (reads_mask || instruction.is(Flags::MASKS_EXEC)))
        .then_some(if result.count == 2 { NumberFormat::Hex64 } else { NumberFormat::Hex })
}

impl Session {
    pub(super) fn written(&self, write: Write) -> Written {
        let mut known = self.written.0.borrow_mut();
        *known.entry((write.pc, write.register)).or_insert_with(|| self.read_write(write).unwrap_or_default())
    }

    fn read_write(&self, Write { pc, vgpr_msb, register, .. }: Write) -> Option<Written> {
        let instruction = self.debugger().ok()?.machine().instruction_at(pc)?;
        let results = || instruction.accesses(vgpr_msb).filter(|it| it.writes).map(|it| it.registers);
        let result = results().find(|result| result.overlaps(register))?;
        let (index, memory) = (register.first - result.first, instruction.info().memory);
        let own = Types::new(&instruction, vgpr_msb).around(register, true);
        let has_carry = results().any(|other| other != result && other.file == File::Scalar);
        let narrow = memory.map(|memory| memory.element).filter(|element| (1..4).contains(&element.bytes));
        Some(Written {
            made: own.or_else(|| Some((mask_made_by(&instruction, result)?, index))),
            used: self.row_of_pc(pc).and_then(|row| self.first_use(row + 1, register)),
            index,
            widened: narrow.map(|element| if element.signed { NumberFormat::I32 } else { NumberFormat::U32 }),
            is_no_address: result.count == 1 && own.is_some() && !has_carry,
        })
    }

    /// It reads on down the listing, past branches that may not be taken.
    fn first_use(&self, from: usize, register: Registers) -> Option<Part> {
        for (_, row) in (from..from + MOST_ROWS_TO_USE).filter_map(|row| self.rows.code(row)) {
            let instruction = row.instruction()?;
            let uses = || instruction.accesses(row.vgpr_msb).filter(|it| it.registers.overlaps(register));
            let read = uses().any(|it| it.reads).then(|| Types::new(instruction, row.vgpr_msb).around(register, false));
            let goes_on = matches!(instruction.info().flow, Flow::Next | Flow::Branch);
            if read.flatten().is_some() || uses().any(|it| it.writes) || !goes_on {
                return read.flatten();
            }
        }
        None
    }
}
