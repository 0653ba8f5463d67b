//! A vector ALU instruction of any shape, bound to its meaning.

use std::rc::Rc;

use wavestep_code::isa::{Instruction, Isa, Special, Value};

use super::lowering::{self, Steps};
use super::operation::{Operation, ValueType};
use super::operations;
use super::row::RowLoop;
use super::scaled::Conversion;
use super::step::{self, Step};
use super::wave::WaveWide;
use crate::semantics::matrix::Multiply;
use crate::state::mode::Exceptions;
use crate::state::registers::RegisterFile;

/// A vector ALU instruction with its meaning and operands resolved.
#[derive(Clone, Debug)]
pub struct VectorOp {
    body: Body,
    reads_lds_direct: bool,
}

#[derive(Clone, Debug)]
enum Body {
    Steps(Steps),
    WaveWide(Box<WaveWide>),
    Scaled(Box<Conversion>),
    Matrix(Box<Multiply>),
}

/// For VOP1, VOP2, VOPC, VOP3, VOP3P and VOPD, matrix instructions included. `None` means that it has no semantics.
pub fn lower(isa: Isa, instruction: &Instruction) -> Option<VectorOp> {
    let body = lowering::lower(isa, instruction)
        .map(Body::Steps)
        .or_else(|| Some(Body::WaveWide(Box::new(WaveWide::new(instruction)?))))
        .or_else(|| Some(Body::Scaled(Box::new(Conversion::new(isa, instruction)?))))
        .or_else(|| Some(Body::Matrix(Box::new(Multiply::new(isa, instruction)?))))?;
    let reads_lds_direct = instruction.operands().any(|operand| operand.value == Value::Special(Special::LdsDirect));
    Some(VectorOp { body, reads_lds_direct })
}

/// The sentence that says what a vector instruction does.
pub fn describe(isa: Isa, instruction: &Instruction) -> Option<String> {
    match lower(isa, instruction)?.body {
        Body::Steps(_) => lowering::describe(instruction),
        Body::WaveWide(wave_wide) => Some(wave_wide.sentence().into()),
        Body::Scaled(conversion) => Some(conversion.sentence()),
        Body::Matrix(multiply) => Some(multiply.shape().sentence()),
    }
}

/// The types of the sources and of the result of an instruction's operation.
pub fn signature(instruction: &Instruction) -> Option<(&'static [ValueType], ValueType)> {
    operations::find(instruction).map(|(operation, _)| (operation.sources, operation.result))
}

impl VectorOp {
    /// Runs it on one wave. Returns the exceptions that it raised, which it has also added to the sticky flags.
    pub fn execute(&self, registers: &mut RegisterFile) -> Exceptions {
        self.execute_from(0, registers)
    }

    /// Gives each of its steps the loop that `choose` has for its operation. Without one, a step goes lane by lane.
    pub(crate) fn attach_row_loops(&mut self, choose: impl Fn(&Operation) -> Option<RowLoop>) {
        let attach = |step: &mut Step| step.row_loop = choose(step.operation);
        match &mut self.body {
            Body::Steps(Steps::InTurn(steps)) => steps.iter_mut().map(Rc::make_mut).for_each(attach),
            Body::Steps(Steps::Together(steps)) => steps.iter_mut().for_each(attach),
            _ => {}
        }
    }

    /// Its steps, if they can run one after the other.
    pub(crate) fn steps_in_turn(&self) -> Option<&[Rc<Step>]> {
        if let Body::Steps(Steps::InTurn(steps)) = &self.body { Some(steps) } else { None }
    }

    pub(crate) fn as_wave_wide(&self) -> Option<&WaveWide> {
        if let Body::WaveWide(wave_wide) = &self.body { Some(wave_wide) } else { None }
    }

    /// Runs it from this part on. Each step is two parts: one for each row.
    pub fn execute_from(&self, part: u8, registers: &mut RegisterFile) -> Exceptions {
        match &self.body {
            Body::Steps(Steps::InTurn(steps)) => {
                let first_rows = [usize::from(part % 2), 0];
                let rest = steps[usize::from(part / 2)..].iter().zip(first_rows);
                return rest.map(|(step, first_row)| step.run_from(first_row, registers)).collect();
            }
            Body::Steps(Steps::Together(steps)) => return step::run_together(&steps[..], registers),
            Body::Scaled(conversion) => return conversion.run(registers),
            Body::WaveWide(wave_wide) => wave_wide.run(registers),
            Body::Matrix(multiply) => multiply.run(registers),
        }
        Exceptions::empty()
    }

    /// If so, give [`RegisterFile::set_special`] the value from LDS first.
    pub fn reads_lds_direct(&self) -> bool {
        self.reads_lds_direct
    }
}
