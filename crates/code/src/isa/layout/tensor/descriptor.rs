//! A tensor descriptor's words, read and written by field.

use super::fields::*;
use crate::isa::{Instruction, Registers, Role};

/// The words of groups 0 and 1, and of all four groups.
pub const SHORT_WORDS: usize = 12;
pub const LONG_WORDS: usize = 20;

/// The groups of SGPRs that hold a tensor copy's descriptor. Any other instruction has none.
pub fn groups_of(instruction: &Instruction) -> Vec<Registers> {
    if !instruction.is_tensor_copy() {
        return Vec::new();
    }
    let roles = [Role::Src0, Role::Src1, Role::Src2, Role::Src3];
    roles.into_iter().map_while(|role| instruction.operand(role)?.registers()).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TensorError {
    #[error("a tensor descriptor has 12 or 20 words, and this has {0}")]
    Length(usize),
    #[error("{value:#x} overflows {}, which has {} bits and holds at most {:#x}", .field.name, .field.width, .field.max())]
    Overflow { field: Field, value: u64 },
}

/// Two or four groups of SGPRs, one after the other. Absent groups read as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TensorDescriptor {
    words: [u32; LONG_WORDS],
    is_long: bool,
}

impl TensorDescriptor {
    pub fn new(given: &[u32]) -> Result<Self, TensorError> {
        if ![SHORT_WORDS, LONG_WORDS].contains(&given.len()) {
            return Err(TensorError::Length(given.len()));
        }
        let mut words = [0; LONG_WORDS];
        words[..given.len()].copy_from_slice(given);
        Ok(Self { words, is_long: given.len() == LONG_WORDS })
    }

    /// From the SGPRs of [`groups_of`], whose values `read` gives.
    pub fn read(groups: &[Registers], read: impl Fn(u16) -> u32) -> Self {
        let mut words = [0; LONG_WORDS];
        let indices = groups.iter().flat_map(|group| group.indices());
        words.iter_mut().zip(indices).for_each(|(word, index)| *word = read(index));
        Self { words, is_long: groups.len() > 2 }
    }

    pub(super) fn zeros(is_long: bool) -> Self {
        Self { words: [0; LONG_WORDS], is_long }
    }

    pub fn words(&self) -> &[u32] {
        &self.words[..if self.is_long { LONG_WORDS } else { SHORT_WORDS }]
    }

    /// Whether it has groups 2 and 3.
    pub fn is_long(&self) -> bool {
        self.is_long
    }

    /// Whether groups 0 and 1 refer to fields of the other two.
    pub fn needs_all_groups(&self) -> bool {
        [GATHER_MODE, ITERATE_ENABLE, TILE_DIM2].into_iter().any(|field| self.is_set(field))
    }

    pub fn with_all_groups(self) -> Self {
        Self { is_long: true, ..self }
    }

    /// The words from a field's first on, as one number.
    fn window(&self, field: Field) -> u128 {
        let words = self.words[usize::from(field.low / 32)..].iter().take(4);
        words.rev().fold(0, |bits, &word| bits << 32 | u128::from(word))
    }

    fn has(&self, field: Field) -> bool {
        match field.presence {
            Presence::Always => true,
            Presence::Gathering => self.is_set(GATHER_MODE),
            _ if self.is_set(GATHER_MODE) => false,
            Presence::Dense => true,
            Presence::Single => !self.is_set(ITERATE_ENABLE),
            Presence::Iterating => self.is_set(ITERATE_ENABLE),
        }
    }

    /// 0 if its bits belong to another field in this descriptor's mode.
    pub fn get(&self, field: Field) -> u64 {
        if self.has(field) { (self.window(field) >> (field.low % 32)) as u64 & field.max() } else { 0 }
    }

    pub fn is_set(&self, field: Field) -> bool {
        self.get(field) != 0
    }

    pub fn with(self, field: Field, value: u64) -> Result<Self, TensorError> {
        if value > field.max() {
            return Err(TensorError::Overflow { field, value });
        }
        Ok(self.with_bits(field, value))
    }

    pub(super) fn with_bits(mut self, field: Field, value: u64) -> Self {
        let shift = field.low % 32;
        let bits = self.window(field) & !(u128::from(field.max()) << shift) | u128::from(value) << shift;
        let words = self.words[usize::from(field.low / 32)..].iter_mut();
        words.zip([0, 32, 64, 96]).for_each(|(word, shift)| *word = (bits >> shift) as u32);
        self
    }

    /// All that groups 2 and 3 have room for, if it gathers.
    pub fn row_indices(&self) -> impl Iterator<Item = Field> {
        row_indices(if self.is_set(GATHER_INDEX_SIZE) { 32 } else { 16 }).filter(|&field| self.has(field))
    }

    /// Those that its length and its mode give it, from the lowest bit.
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        let all = NAMED.iter().copied().filter(|&field| self.has(field)).chain(self.row_indices());
        all.filter(|field| self.is_long || field.low < GROUP_STARTS[2])
    }

    /// Assembly that builds it in these groups of SGPRs.
    pub fn instructions(&self, groups: &[Registers]) -> String {
        let lines = groups.iter().flat_map(|group| group.each()).zip(self.words());
        lines.map(|(register, word)| format!("s_mov_b32 {register}, {word:#010x}\n")).collect()
    }
}
