//! What the vector ALU instructions do.
//!
//! An [`operation`] is the arithmetic of one lane. [`lowering`] turns an instruction into one or two [`step`]s, each an
//! operation with its [`operand`]s resolved: a packed or VOPD instruction is two. A step applies EXEC, DPP and the
//! modifiers around its operation, which it runs lane by lane or, where it can, as a SIMD loop ([`kernel`]). A simple
//! step also has a fast path, [`direct`]. The few instructions that do not fit this mould are in [`wave`], [`scaled`]
//! and [`super::matrix`].

mod direct;
mod dpp;
mod kernel;
mod lowering;
mod operand;
mod operation;
mod operations;
mod scaled;
mod step;
#[cfg(test)]
pub(super) mod tests;
mod wave;

use std::rc::Rc;

pub use self::direct::{Direct, Preparation};
pub use self::dpp::dpp_source;
pub use self::operation::Kind;
pub use self::operations::{have_same_meaning, other_names};
use self::scaled::Conversion;
use self::step::Step;
use self::wave::WaveWide;
use super::float::Exceptions;
use super::matrix::Multiply;
use super::quick::Quick;
use super::registers::RegisterFile;
use crate::isa::{Instruction, Isa, Special, Value};

/// A vector ALU instruction with its meaning and operands resolved.
#[derive(Clone, Debug)]
pub struct VectorOp {
    work: Work,
    reads_lds_direct: bool,
}

#[derive(Clone, Debug)]
enum Work {
    /// One step, or two of which the second reads nothing that the first writes.
    InTurn(Vec<Rc<Step>>),
    /// Both steps must read before either writes.
    Together(Box<[Step; 2]>),
    WaveWide(Box<WaveWide>),
    Scaled(Box<Conversion>),
    Matrix(Box<Multiply>),
}

/// For VOP1, VOP2, VOPC, VOP3, VOP3P and VOPD, matrix instructions included. `None` means that it has no semantics.
/// `a0` asks for the errata of gfx1250's first stepping.
pub fn lower(isa: Isa, instruction: &Instruction, a0: bool) -> Option<VectorOp> {
    let work = lowering::lower(isa, instruction, a0)
        .or_else(|| Some(Work::WaveWide(Box::new(WaveWide::new(instruction)?))))
        .or_else(|| Some(Work::Scaled(Box::new(Conversion::new(isa, instruction)?))))
        .or_else(|| Some(Work::Matrix(Box::new(Multiply::new(isa, instruction)?))))?;
    let reads_lds_direct = instruction.operands().any(|operand| operand.value == Value::Special(Special::LdsDirect));
    Some(VectorOp { work, reads_lds_direct })
}

/// The sentence that says what a vector instruction does.
pub fn describe(isa: Isa, instruction: &Instruction) -> Option<String> {
    match lower(isa, instruction, false)?.work {
        Work::InTurn(_) | Work::Together(_) => lowering::describe(instruction),
        Work::WaveWide(wave_wide) => Some(wave_wide.sentence().into()),
        Work::Scaled(conversion) => Some(conversion.sentence()),
        Work::Matrix(multiply) => Some(multiply.shape().sentence()),
    }
}

/// The types of the sources and of the result of an instruction's operation.
pub fn signature(instruction: &Instruction) -> Option<(&'static [Kind], Kind)> {
    operations::find(instruction).map(|(operation, _)| (operation.sources, operation.result))
}

impl VectorOp {
    /// Runs it on one wave. Returns the exceptions that it raised, which it has also added to the sticky flags.
    pub fn execute(&self, registers: &mut RegisterFile) -> Exceptions {
        self.execute_from(0, registers)
    }

    /// Its kernels, and how many VGPRs must have memory for them. Each step is two parts: one for each row.
    pub fn quicken(&self, isa: Isa) -> (Vec<Quick>, u16) {
        let Work::InTurn(steps) = &self.work else { return (vec![Quick::declining()], 0) };
        let mut all = Vec::new();
        for (first_part, step) in (0..).step_by(2).zip(steps) {
            let Some(kernels) = direct::lower(step, isa, first_part) else {
                all.push(Quick::declining().at_part(first_part));
                break;
            };
            all.extend(kernels);
        }
        (all, steps.iter().map(|step| direct::vgprs_needed(step)).max().unwrap_or(0))
    }

    /// Runs what is left after its kernels have done the parts before this one.
    pub fn execute_from(&self, part: u8, registers: &mut RegisterFile) -> Exceptions {
        match &self.work {
            Work::InTurn(steps) => {
                let first_rows = [usize::from(part % 2), 0];
                let rest = steps[usize::from(part / 2)..].iter().zip(first_rows);
                return rest.map(|(step, first_row)| step.run_from(first_row, registers)).collect();
            }
            Work::Together(steps) => return step::run_together(&steps[..], registers),
            Work::Scaled(conversion) => return conversion.run(registers),
            Work::WaveWide(wave_wide) => wave_wide.run(registers),
            Work::Matrix(multiply) => multiply.run(registers),
        }
        Exceptions::empty()
    }

    /// If so, give [`RegisterFile::set_special`] the value from LDS first.
    pub fn reads_lds_direct(&self) -> bool {
        self.reads_lds_direct
    }
}
