//! The values of an instruction's operands before and after it runs.

use super::types::{self, Types};
use crate::debugger::Debugger;
use crate::isa::{Access, File, Instruction, Registers, scalar};
use crate::machine::{Machine, Wave, WaveState};
use crate::text::grouped;
use crate::view::*;

/// The followed wave on either side of an instruction or, if it is somewhere else, as it is now.
pub struct WaveSnapshots<'a> {
    machine: &'a Machine,
    sentence: String,
    pub before: Wave,
    pub after: Option<Wave>,
}

impl<'a> WaveSnapshots<'a> {
    pub fn new(debugger: &'a Debugger, pc: u64) -> Option<Self> {
        let (machine, id) = (debugger.machine(), debugger.followed());
        let wave_in = |machine: &Machine| machine.wave(id).map(|wave| wave.into_owned());
        let after_step = |mut machine: Machine| {
            let steps = machine.instructions();
            machine.step_wave(id, None);
            wave_in(&machine).filter(|_| machine.instructions() > steps)
        };
        let now = wave_in(machine)?;
        let (sentence, before, after) = match debugger.last() {
            _ if now.pc == pc && now.state() != WaveState::Ended => {
                (format!("Wave {id} runs this next."), now, after_step(machine.clone()))
            }
            Some(last) if last.pc == pc && !debugger.is_busy() => {
                let then = debugger.machine_at(last.step);
                (format!("Wave {id} ran this last, at step {}.", grouped(last.step)), wave_in(&then)?, after_step(then))
            }
            _ => (format!("Wave {id} is somewhere else, so these are its present values."), now, None),
        };
        Some(Self { machine, sentence, before, after })
    }

    /// The mode that the instruction really runs under, if the wave is at it.
    pub fn vgpr_msb(&self) -> Option<u8> {
        self.after.as_ref().map(|_| self.before.registers.mode.vgpr_msb())
    }

    /// Leaves out the vector registers of an instruction that `is_drawn` as matrices.
    pub fn values(&self, instruction: &Instruction, vgpr_msb: u8, lane: Option<u32>, is_drawn: bool) -> OperandValues {
        let (exec, lanes) = (self.before.registers.exec(), self.before.registers.lane_count() as u32);
        let lane = lane.unwrap_or(exec.trailing_zeros()) % lanes;
        let (types, mut pieces) = (Types::new(instruction, vgpr_msb), pieces(instruction, vgpr_msb));
        pieces.retain(|piece| piece.registers.file == File::Scalar || !is_drawn);
        let has_lanes = pieces.iter().any(|piece| piece.registers.file != File::Scalar);
        let operand = |Access { registers, reads, writes }| OperandValue {
            name: registers.to_string(),
            reads,
            writes,
            before: self.show(&self.before, registers, lane, types.of(registers, false)),
            after: self
                .after
                .as_ref()
                .filter(|_| writes)
                .map(|after| self.show(after, registers, lane, types.of(registers, true))),
        };
        OperandValues {
            moment: self.sentence.clone(),
            lane,
            lane_count: if has_lanes { lanes } else { 0 },
            is_lane_active: exec >> lane & 1 == 1,
            has_after: self.after.is_some(),
            operands: pieces.into_iter().map(operand).collect(),
        }
    }

    fn show(&self, wave: &Wave, registers: Registers, lane: u32, format: Option<NumberFormat>) -> String {
        let bits = wave.value(registers, lane as usize);
        match (registers.file, registers.first) {
            (File::Scalar, scalar::SCC) => bits.to_string(),
            (File::Scalar, scalar::EXEC | scalar::VCC) => format!("{bits:#x}"),
            _ => types::show(self.machine, bits, 4 * u32::from(registers.count), format),
        }
    }
}

/// Each register or pair that is used, once.
fn pieces(instruction: &Instruction, vgpr_msb: u8) -> Vec<Access> {
    let mut pieces: Vec<Access> = Vec::new();
    for access in instruction.accesses(vgpr_msb) {
        let all = access.registers;
        for registers in if all.count == 2 { vec![all] } else { all.each().collect() } {
            match pieces.iter_mut().find(|piece| piece.registers == registers) {
                Some(piece) => (piece.reads, piece.writes) = (piece.reads | access.reads, piece.writes | access.writes),
                None => pieces.push(Access { registers, ..access }),
            }
        }
    }
    pieces
}
