//! The Instruction panel.

mod matrices;
pub(super) mod messages;
mod reference;
mod spellings;
#[cfg(test)]
mod tests;
pub(super) mod types;
mod values;

pub use self::messages::*;
pub(super) use self::reference::without_suffix;
use self::values::WaveSnapshots;
use super::common::rows;
use crate::isa::{Extension, Instruction, Isa, Target};
use crate::machine::matrix::Shape;
use crate::machine::{self, Support};
use crate::syntax::instruction::text;
use crate::view::*;

/// One processor for each generation of the instruction set.
const TARGETS: [&str; 14] = [
    "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1100",
    "gfx1150", "gfx1200", "gfx1250",
];

/// The reference shows this target until there is a program.
const FIRST_TARGET: &str = "gfx942";

/// An instruction, and its row if it is in the listing.
struct Found {
    instruction: Instruction,
    row: Option<usize>,
}

fn default_isa(name: &str) -> Result<Isa, Failure> {
    let target: Target = name.parse().map_err(Failure::new)?;
    Isa::new(target, target.default_wave()).map_err(Failure::new)
}

impl Session {
    pub(super) fn reference_isa(&self, target: Option<&str>) -> Result<Isa, Failure> {
        match (target, &self.code) {
            (None, Ok(code)) => code.program().isa().map_err(Failure::new),
            _ => default_isa(target.or(self.document.source.target.map(Target::name)).unwrap_or(FIRST_TARGET)),
        }
    }

    fn find_instruction(&self, subject: &Subject) -> Result<Found, Failure> {
        let row = match subject {
            Subject::Mnemonic { name, target } => {
                let isa = self.reference_isa(target.as_deref())?;
                let instruction = isa.samples_of(name).next();
                let lacking = || format!("{} has no instruction of this name.", isa.target().name());
                return Ok(Found { instruction: instruction.ok_or_else(lacking)?, row: None });
            }
            Subject::Row(row) => self.rows.site_from(*row).and_then(|site| self.rows.row_of(site)),
            Subject::Next => self.debugger().ok().and_then(|debugger| {
                let wave = debugger.machine().wave(debugger.followed())?;
                self.row_of_pc(wave.pc)
            }),
        };
        let (_, code) = row.and_then(|row| self.rows.code(row)).ok_or(Failure::new(NOTHING_SELECTED))?;
        let instruction = code.decoded.map_err(|error| format!("These words are no instruction: {error}."))?;
        Ok(Found { instruction, row })
    }
}

const NOTHING_SELECTED: &str = "Select an instruction in the listing, or look one up in the reference.";

impl Handle for GetInstruction {
    fn handle(self, session: &mut Session) -> Result<InstructionView, Failure> {
        let Found { instruction, row } = session.find_instruction(&self.subject)?;
        let listed = row.and_then(|row| session.rows.code(row));
        let moment = listed.as_ref().and_then(|(site, _)| WaveSnapshots::new(session.debugger().ok()?, site.pc()));
        let listed_msb = listed.map_or(0, |(_, code)| code.vgpr_msb);
        let vgpr_msb = moment.as_ref().and_then(WaveSnapshots::vgpr_msb).unwrap_or(listed_msb);
        let shape = Shape::of(instruction.isa(), &instruction);
        let draw = |shape| matrices::draw(shape, &instruction, self.block, vgpr_msb, moment.as_ref());
        let view = row.and_then(|row| session.rows.view(row));
        Ok(InstructionView {
            tokens: view.map_or_else(|| rows::tokens::split(&text(&instruction)), |view| view.tokens),
            sentence: sentence(&instruction),
            fidelity: machine::describe_fidelity(&instruction),
            flaw: instruction.flaw().map(|flaw| flaw.to_string()),
            encoding: encoding_name(&instruction),
            words: instruction.words().to_vec(),
            fields: instruction.bit_fields().into_iter().map(|field| encoding_field(&instruction, field)).collect(),
            values: moment.as_ref().map(|moment| moment.values(&instruction, vgpr_msb, self.lane, shape.is_some())),
            matrices: shape.as_ref().map(draw).unwrap_or_default(),
            blocks: shape.map_or(0, |shape| shape.blocks),
        })
    }
}

pub(super) fn sentence(instruction: &Instruction) -> String {
    let isa = instruction.isa();
    machine::describe(isa, instruction).unwrap_or_else(|| match machine::support(isa, instruction) {
        Support::OutOfScope(kind) => format!("Wavestep does not run {kind} instructions: a run stops here."),
        _ => "Wavestep does not know what this instruction does: a run stops here.".into(),
    })
}

fn encoding_name(instruction: &Instruction) -> String {
    let format = format!("{:?}", instruction.format()).to_uppercase();
    match instruction.extension() {
        Extension::None => format,
        extension => format!("{format} with {}", format!("{extension:?}").to_uppercase()),
    }
}

fn encoding_field(instruction: &Instruction, (name, low, width): (&str, u32, u32)) -> EncodingField {
    let bit = |place: u32| u128::from(instruction.words()[place as usize / 32] >> (place % 32) & 1);
    let number = (low..low + width).rev().fold(0, |number, place| number << 1 | bit(place));
    // The halves of a VOPD pair give their operands the same fields, so those are shown as numbers.
    let mut operands = instruction.operands().filter(|_| instruction.halves().is_none());
    let registers = operands.find(|operand| operand.field.name() == name).and_then(|operand| operand.registers());
    let value = match registers {
        Some(registers) if width > 1 => registers.to_string(),
        _ if number < 10 => number.to_string(),
        _ => format!("{number:#x}"),
    };
    EncodingField { name: name.into(), low, width, value }
}
