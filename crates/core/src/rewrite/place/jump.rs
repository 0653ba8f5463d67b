//! Jumps of any length, and branches moved to another address.

use crate::isa::info::Flow;
use crate::isa::{Field, File, Format, Instruction, Isa, Registers, scalar};
use crate::rewrite::body::assemble;
use crate::rewrite::scratch::{Allocator, Counts, settling};
use crate::rewrite::{Outcome, Subject};

/// How far `s_branch` goes each way, in bytes from the instruction after it.
pub const REACH: u64 = 128 << 10;

/// The 16-bit distance of a branch at `from`, if `to` is within its reach.
pub fn short_distance(from: u64, to: u64) -> Option<u16> {
    i16::try_from((to.wrapping_sub(from) as i64 - 4) / 4).ok().map(i16::cast_unsigned)
}

/// Machine code that grows from a known address.
pub struct Code<'a> {
    subject: &'a Subject<'a>,
    pub isa: Isa,
    pub start: u64,
    pub bytes: Vec<u8>,
    /// The scratch registers of its far jumps.
    pub needs: Counts,
    /// In order: the address from which it stands for each instruction of the input, and that instruction's.
    pub origins: Vec<(u64, u64)>,
}

impl<'a> Code<'a> {
    pub fn new(subject: &'a Subject<'a>, isa: Isa, start: u64) -> Self {
        Self { subject, isa, start, bytes: Vec::new(), needs: Counts::default(), origins: Vec::new() }
    }

    pub fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    pub fn extend(&mut self, instructions: &[Instruction]) {
        self.bytes.extend(instructions.iter().flat_map(Instruction::words).flat_map(|word| word.to_le_bytes()));
    }

    pub fn emit(&mut self, text: &str) -> Outcome {
        self.extend(&[assemble(self.isa, text)?]);
        Ok(())
    }

    /// Repeats a one-word instruction up to the address `end`.
    pub fn pad(&mut self, text: &str, end: u64) -> Outcome {
        while self.end() < end {
            self.emit(text)?;
        }
        Ok(())
    }

    /// Goes to `target`, and keeps every register that is live at the node `state`.
    pub fn jump(&mut self, target: u64, state: usize) -> Outcome {
        match short_distance(self.end(), target) {
            Some(distance) => self.emit(&format!("s_branch {distance}")),
            None => self.far_jump(target, state),
        }
    }

    pub fn far_jump(&mut self, target: u64, state: usize) -> Outcome {
        let mut scratch = Allocator::new(self.subject, state);
        let pair = scratch.take(File::Scalar, 2, u16::MAX)?;
        let is_scc_live =
            || self.subject.liveness().before(&self.subject.flow, state).overlaps(Registers::scalar(scalar::SCC, 1));
        let saves_scc = !self.isa.features().jumps_by_add_nc_u64 && is_scc_live();
        let saved_scc = saves_scc.then(|| scratch.take(File::Scalar, 1, u16::MAX)).transpose()?;
        // Earlier instructions may not be done with a register that is merely dead.
        let settling = settling(self.isa).filter(|_| scratch.reuses);
        settling.map_or(Ok(()), |wait| self.emit(wait))?;
        if self.isa.features().jumps_by_add_nc_u64 {
            // Never `s_add_pc_i64`, which faults on A0.
            self.emit(&format!("s_get_pc_i64 {pair}"))?;
            self.emit(&format!("s_add_nc_u64 {pair}, {pair}, {:#x}", target.wrapping_sub(self.end())))?;
            self.emit(&format!("s_set_pc_i64 {pair}"))?;
        } else {
            self.jump_by_halves(target, pair, saved_scc, settling)?;
        }
        self.needs = self.needs.max(scratch.needs);
        Ok(())
    }

    fn jump_by_halves(
        &mut self,
        target: u64,
        pair: Registers,
        saved_scc: Option<Registers>,
        settling: Option<&str>,
    ) -> Outcome {
        let [low, high] = [0, 1].map(|half| Registers::scalar(pair.first + half, 1));
        saved_scc.map_or(Ok(()), |saved| self.emit(&format!("s_cselect_b32 {saved}, 1, 0")))?;
        self.emit(&format!("s_getpc_b64 {pair}"))?;
        let distance = target.wrapping_sub(self.end());
        settling.map_or(Ok(()), |wait| self.emit(wait))?;
        self.emit(&format!("s_add_u32 {low}, {low}, {:#x}", distance as u32))?;
        self.emit(&format!("s_addc_u32 {high}, {high}, {}", (distance >> 32) as i32))?;
        settling.map_or(Ok(()), |wait| self.emit(wait))?;
        saved_scc.map_or(Ok(()), |saved| self.emit(&format!("s_cmp_lg_u32 {saved}, 0")))?;
        self.emit(&format!("s_setpc_b64 {pair}"))
    }

    /// Appends the instruction of the node `index`. A branch keeps its target.
    pub fn relocate(&mut self, index: usize, instruction: Instruction) -> Outcome {
        let flow = &self.subject.flow;
        let Some(distance) = instruction.branch_distance() else {
            self.extend(&[instruction]);
            return Ok(());
        };
        let target = flow.nodes[index].address.wrapping_add_signed(distance);
        let state = flow.index_at(target).unwrap_or(index);
        let aimed = |distance: u16| instruction.with_field(Field::Simm16, distance.into());
        match (short_distance(self.end(), target), instruction.info().flow) {
            (Some(distance), _) => self.extend(&[aimed(distance)]),
            (None, Flow::Jump) => self.jump(target, state)?,
            (None, Flow::Branch) if instruction.format() == Format::Sopp => {
                let mut far = Self::new(self.subject, self.isa, self.end() + 8);
                far.jump(target, state)?;
                self.extend(&[aimed(1)]);
                self.jump(far.end(), index)?;
                self.bytes.extend(far.bytes);
                self.needs = self.needs.max(far.needs);
            }
            (None, _) => return Err(format!("{} would no longer reach its target", instruction.name())),
        }
        Ok(())
    }
}
