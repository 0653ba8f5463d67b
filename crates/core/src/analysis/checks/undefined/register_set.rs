//! Sets of registers, with a bit for each.

use crate::isa::Registers;

/// Enough for the longest operand that starts at the last VGPR.
const WORDS_OF_FILE: usize = 17;

/// The word with the first of these registers, and the bits of them all, unless they go on into another.
#[inline(always)]
fn place(registers: Registers) -> Option<(usize, u64)> {
    let (word, bit) = (usize::from(registers.first / 64), registers.first % 64);
    let fits = word < WORDS_OF_FILE && registers.count < 64 && bit + registers.count <= 64;
    fits.then(|| (registers.file as usize * WORDS_OF_FILE + word, ((1 << registers.count) - 1) << bit))
}

#[derive(Clone)]
pub struct RegisterSet([u64; 3 * WORDS_OF_FILE]);

/// A few registers, as the words of a [`RegisterSet`] that have any.
#[derive(Default)]
pub struct Few(Vec<(usize, u64)>);

impl FromIterator<Registers> for Few {
    /// Of single registers.
    fn from_iter<I: IntoIterator<Item = Registers>>(registers: I) -> Self {
        let mut all = RegisterSet::EMPTY;
        registers.into_iter().for_each(|register| _ = all.try_add(register));
        Self(all.0.into_iter().enumerate().filter(|word| word.1 != 0).collect())
    }
}

impl RegisterSet {
    pub const EMPTY: Self = Self([0; _]);

    /// For several registers, this may say no though it has them.
    #[inline(always)]
    pub fn has(&self, registers: Registers) -> bool {
        place(registers).is_some_and(|(word, bits)| self.0[word] & bits == bits)
    }

    /// Several registers may have to be added one by one.
    #[inline(always)]
    pub fn try_add(&mut self, registers: Registers) -> bool {
        place(registers).map(|(word, bits)| self.0[word] |= bits).is_some()
    }

    #[inline]
    pub fn remove(&mut self, register: Registers) {
        place(register).into_iter().for_each(|(word, bits)| self.0[word] &= !bits);
    }

    #[inline(always)]
    pub fn has_all(&self, few: &Few) -> bool {
        few.0.iter().all(|&(word, bits)| self.0[word] & bits == bits)
    }

    #[inline(always)]
    pub fn add_all(&mut self, few: &Few) {
        few.0.iter().for_each(|&(word, bits)| self.0[word] |= bits);
    }
}
