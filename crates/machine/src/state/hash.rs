//! A hash of a machine's state that is the same on every host. Changing it changes [`crate::RUN_VERSION`].

use wavestep_code::isa::{File, scalar};

use super::wave::Wave;

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// The standard library's hashers promise no particular values, and permalinks store these.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hasher(u64);

impl Hasher {
    pub fn word(&mut self, word: u64) {
        self.0 = (self.0.rotate_left(23) ^ word).wrapping_add(1).wrapping_mul(GOLDEN_RATIO);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| self.word(u64::from_le_bytes(word)));
        rest.iter().for_each(|&byte| self.word(byte.into()));
    }

    pub fn finish(self) -> u64 {
        (0..3).fold(self.0, |hash, _| (hash ^ hash >> 32).wrapping_mul(GOLDEN_RATIO).rotate_left(29))
    }

    pub fn wave(&mut self, wave: &Wave) {
        let registers = &wave.registers;
        [wave.id, wave.pc, wave.state() as u64].into_iter().for_each(|word| self.word(word));
        wave.hardware_registers().into_iter().for_each(|(_, value)| self.word(value.into()));
        self.bytes(bytemuck::cast_slice(&registers.scalar[..scalar::COUNT]));
        for file in [File::Vector, File::Accumulator] {
            // Which registers have memory is no part of the state.
            for index in (0..registers.allocated(file)).filter(|&it| registers.lanes(file, it).iter().any(|&x| x != 0))
            {
                self.word((file as u64) << 16 | u64::from(index));
                self.bytes(bytemuck::cast_slice(registers.lanes(file, index)));
            }
        }
    }
}
