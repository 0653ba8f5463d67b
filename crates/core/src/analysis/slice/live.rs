//! The bits of registers and the bytes of memory that the value in question depends on.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::isa::Registers;
use crate::machine::{Machine, Space, WaveState};

/// A dword for each lane. A scalar register has lane 0 only.
pub type Lanes = [u32; 64];

/// Bits of one lane of one register that an instruction read.
pub type Need = (Registers, usize, u32);

/// The bytes in one word of a [`ByteSet`].
const CHUNK: u64 = 64;
/// No more than one of the machine's pages, so that its two ends show whether any of it was written.
const BLOCK: u64 = 4096;

/// Bytes by their addresses. Up to 8 are named at once, by an address and a bit for each.
#[derive(Default)]
struct ByteSet(FxHashMap<u64, u64>);

impl ByteSet {
    fn words(address: u64, bytes: u8) -> impl Iterator<Item = (u64, u64)> {
        let (chunk, wide) = (address / CHUNK, u128::from(bytes) << (address % CHUNK));
        [(chunk, wide as u64), (chunk + 1, (wide >> 64) as u64)].into_iter().filter(|word| word.1 != 0)
    }

    fn insert(&mut self, address: u64, bytes: u8) {
        Self::words(address, bytes).for_each(|(chunk, bits)| *self.0.entry(chunk).or_default() |= bits);
    }

    fn take(&mut self, address: u64, bytes: u8) -> u8 {
        let mut taken = 0;
        for (chunk, bits) in Self::words(address, bytes) {
            let Entry::Occupied(mut word) = self.0.entry(chunk) else { continue };
            taken |= u128::from(word.get() & bits) << (CHUNK * (chunk - address / CHUNK));
            *word.get_mut() &= !bits;
            if *word.get() == 0 {
                word.remove();
            }
        }
        (taken >> (address % CHUNK)) as u8
    }
}

#[derive(Default)]
pub struct Live {
    /// The one that `waves` and `local` belong to.
    dispatch: usize,
    /// Register by register. None is kept that has no live bit.
    waves: FxHashMap<u64, FxHashMap<Registers, Box<Lanes>>>,
    /// A workgroup's LDS or a wave's scratch, by its number.
    local: FxHashMap<(Space, u64), ByteSet>,
    global: ByteSet,
    /// The lowest and the highest address that has been live in each block of global memory.
    blocks: FxHashMap<u64, [u64; 2]>,
}

impl Live {
    /// Registers, LDS and scratch do not outlast their dispatch.
    pub fn enter_dispatch(&mut self, dispatch: usize) {
        if std::mem::replace(&mut self.dispatch, dispatch) != dispatch {
            self.waves.clear();
            self.local.clear();
        }
    }

    /// At its start, where nothing has written its registers.
    pub fn forget_wave(&mut self, wave: u64) {
        self.waves.remove(&wave);
        self.local.remove(&(Space::Scratch, wave));
    }

    pub fn has(&self, wave: u64, registers: Registers) -> bool {
        self.waves.get(&wave).is_some_and(|own| registers.each().any(|register| own.contains_key(&register)))
    }

    pub fn add(&mut self, wave: u64, needs: &[Need]) {
        for &(register, lane, bits) in needs.iter().filter(|need| need.2 != 0) {
            self.waves.entry(wave).or_default().entry(register).or_insert_with(|| Box::new([0; 64]))[lane] |= bits;
        }
    }

    /// Kills the bits that `written` gives for each lane of one register, and returns those that were live, if any.
    pub fn take(&mut self, wave: u64, register: Registers, written: &dyn Fn(usize) -> u32) -> Option<Lanes> {
        let own = self.waves.get_mut(&wave)?;
        let (live, mut taken) = (own.get_mut(&register)?, [0; 64]);
        for (lane, (live, taken)) in live.iter_mut().zip(&mut taken).enumerate().filter(|(_, (live, _))| **live != 0) {
            *taken = *live & written(lane);
            *live ^= *taken;
        }
        if **live == [0; 64] {
            own.remove(&register);
        }
        if own.is_empty() {
            self.waves.remove(&wave);
        }
        (taken != [0; 64]).then_some(taken)
    }

    /// `owner` is the workgroup for LDS, and the wave for scratch.
    pub fn add_bytes(&mut self, (space, owner): (Space, u64), address: u64, bytes: u8) {
        match space {
            _ if bytes == 0 => {}
            Space::Global => {
                self.global.insert(address, bytes);
                for end in [bytes.trailing_zeros(), bytes.ilog2()].map(|byte| address + u64::from(byte)) {
                    let [lowest, highest] = self.blocks.entry(end / BLOCK).or_insert([end; 2]);
                    (*lowest, *highest) = (end.min(*lowest), end.max(*highest));
                }
            }
            _ => self.local.entry((space, owner)).or_default().insert(address, bytes),
        }
    }

    /// Kills these bytes, and returns those that were live.
    pub fn take_bytes(&mut self, (space, owner): (Space, u64), address: u64, bytes: u8) -> u8 {
        if space == Space::Global {
            return self.global.take(address, bytes);
        }
        let Entry::Occupied(mut set) = self.local.entry((space, owner)) else { return 0 };
        let taken = set.get_mut().take(address, bytes);
        if set.get().0.is_empty() {
            set.remove();
        }
        taken
    }

    /// The live bytes of global memory, in no order: an address, and a bit for each of the 64 bytes from there.
    pub fn into_global_bytes(self) -> impl Iterator<Item = (u64, u64)> {
        self.global.0.into_iter().map(|(chunk, bits)| (chunk * CHUNK, bits))
    }

    /// How much global memory those are spread over.
    pub fn global_extent(&self) -> u64 {
        self.global.0.len() as u64 * CHUNK
    }

    /// How many things [`Self::may_change_between`] looks at.
    pub fn size(&self) -> usize {
        self.blocks.len() + self.waves.len() + self.local.len()
    }

    /// Whether anything live may have been written between two states of the run. Most of a long run has not.
    pub fn may_change_between(&self, earlier: &Machine, later: &Machine) -> bool {
        let dispatches = [earlier, later].map(|machine| machine.dispatch().index());
        let may_have_run = |wave| {
            let is_idle = || {
                earlier.wave_state(wave) == Some(WaveState::Ended) || later.wave_state(wave) == Some(WaveState::Pending)
            };
            dispatches[1] >= self.dispatch && (dispatches != [self.dispatch; 2] || !is_idle())
        };
        let has_writer = |&(space, owner): &(Space, u64)| match space {
            Space::Lds if dispatches == [self.dispatch; 2] => later.grid().waves_of(owner).any(may_have_run),
            _ => may_have_run(owner),
        };
        self.waves.keys().copied().any(may_have_run)
            || self.local.keys().any(has_writer)
            || self.blocks.values().flatten().any(|&address| !later.shares_page(earlier, address))
    }
}
