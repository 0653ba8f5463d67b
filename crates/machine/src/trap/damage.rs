//! What handlers did to the kernel's state. It outlasts the waves, which a large launch does not keep.

use std::rc::Rc;

use crate::isa::{Family, File, Registers, scalar};
use crate::registers::RegisterFile;
use crate::{Cause, Journal, Machine};

/// Damage to yet other sets of registers is left out.
const MAX_KINDS: usize = 32;

/// The returns from the handler that left one set of registers changed. All but `count` is about the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    pub wave: u64,
    /// The step and the address of the `s_rfe`.
    pub step: u64,
    pub pc: u64,
    pub cause: Cause,
    /// The address that the trap saved.
    pub trap_pc: u64,
    pub changes: Vec<Change>,
    pub count: u64,
}

/// A register of the kernel's that a handler changed. For `pc`, `before` is where the wave should go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub register: String,
    /// For a vector register, the lanes that differ. The values are those of the lowest.
    pub lanes: Option<u64>,
    pub before: u64,
    pub after: u64,
}

pub(super) fn changes(before: &RegisterFile, after: &RegisterFile) -> Vec<Change> {
    let singles = (0..scalar::VCC).chain([scalar::M0, scalar::SCC]).map(|index| Registers::scalar(index, 1));
    // From gfx12 on, kernels read their workgroup's id from these.
    let ids = [7, 9].map(|index| Registers::scalar(scalar::TTMP0 + index, 1));
    let singles = singles.chain(ids.into_iter().filter(|_| after.family() >= Family::Gfx12));
    let pairs = [scalar::VCC, scalar::EXEC, scalar::FLAT_SCRATCH].map(|index| Registers::scalar(index, 2));
    let value = |file: &RegisterFile, registers: Registers| match registers.count {
        1 => file.scalar[usize::from(registers.first)].into(),
        _ => file.scalar_pair(registers.first),
    };
    let change =
        |register: String, lanes, before, after| (before != after).then_some(Change { register, lanes, before, after });
    let scalars = singles.chain(pairs).map(|it| change(it.to_string(), None, value(before, it), value(after, it)));
    let mode = change("mode".into(), None, before.mode.bits.into(), after.mode.bits.into());
    let vectors =
        [File::Vector, File::Accumulator].map(|file| Registers { file, first: 0, count: after.allocated(file) });
    let vectors = vectors.into_iter().flat_map(Registers::each).map(|register| {
        let [old, new] = [before, after].map(|file| file.lanes(register.file, register.first));
        let lanes: u64 = (0..old.len()).map(|lane| u64::from(old[lane] != new[lane]) << lane).sum();
        let lowest = lanes.trailing_zeros() as usize % old.len();
        change(register.to_string(), Some(lanes), old[lowest].into(), new[lowest].into())
    });
    scalars.chain([mode]).chain(vectors).flatten().collect()
}

impl Journal {
    pub(super) fn add_damage(&mut self, damage: Damage) {
        let is_alike = |known: &Damage| {
            known.changes.iter().map(|it| &it.register).eq(damage.changes.iter().map(|it| &it.register))
        };
        match self.damage.iter().position(is_alike) {
            Some(index) => Rc::make_mut(&mut self.damage)[index].count += 1,
            None if self.damage.len() < MAX_KINDS => Rc::make_mut(&mut self.damage).push(damage),
            None => {}
        }
    }
}

impl Machine {
    /// All that handlers have damaged so far, in any wave.
    pub fn handler_damage(&self) -> &[Damage] {
        &self.journal.damage
    }
}
