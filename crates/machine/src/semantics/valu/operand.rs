//! Where sources and destinations are, and what their selectors and modifiers do to the bits.

use std::hint::black_box;

use multiversion::multiversion;
use wavestep_code::isa::{File, Operand, Role, Special, Value, scalar};

use super::operation::ValueType;
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile};

/// Each lane's bit in a row's mask. Going through this table lets mask handling compile to SIMD.
pub static LANE_BITS: [u32; ROW_LANES] = {
    let (mut bits, mut lane) = ([0; ROW_LANES], 0);
    while lane < ROW_LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// Some neighbouring bits of a dword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub shift: u32,
    pub bits: u32,
    pub signed: bool,
}

impl Part {
    pub const WHOLE: Self = Self::nth(32, 0);

    pub const fn nth(bits: u32, index: u32) -> Self {
        Self { shift: bits * index, bits, signed: false }
    }

    /// From SDWA's `BYTE_0` to `BYTE_3`, `WORD_0`, `WORD_1` and `DWORD`.
    pub fn from_sdwa(selector: u32, signed: bool) -> Self {
        match selector {
            0..4 => Self { signed, ..Self::nth(8, selector) },
            4..6 => Self { signed, ..Self::nth(16, selector - 4) },
            _ => Self::WHOLE,
        }
    }

    #[inline(always)]
    fn low_mask(self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }

    /// The low bits of a value, extended to 32.
    #[inline(always)]
    fn extend(self, value: u32) -> u32 {
        let sign = u32::from(self.signed) << (self.bits - 1);
        (value & self.low_mask() ^ sign).wrapping_sub(sign)
    }

    #[inline(always)]
    pub fn extract(self, dword: u32) -> u32 {
        self.extend(dword >> self.shift)
    }
}

/// A VGPR or AGPR as the text names it.
#[derive(Clone, Copy, Debug)]
pub struct Vector {
    pub file: File,
    pub index: u16,
    /// Which bits of the VGPR-MSB mode, or of the GPR indexing mode, apply.
    slot: u8,
    /// The bits of M0 that `v_movrel` adds to the number.
    pub relative: Option<Part>,
}

impl Vector {
    const DESTINATION_SLOT: u8 = 3;

    /// The register that is meant now, unless indexing has led outside the file.
    #[inline(always)]
    fn resolve(&self, registers: &RegisterFile) -> Option<u16> {
        if self.relative.is_none() && !registers.mode.moves_vgprs() { Some(self.index) } else { self.moved(registers) }
    }

    #[inline(never)]
    fn moved(&self, registers: &RegisterFile) -> Option<u16> {
        let (mode, m0) = (registers.mode, registers.scalar[usize::from(scalar::M0)]);
        let is_indexed = mode.indexes_gprs() && m0 >> (12 + self.slot) & 1 == 1;
        let offset = self.relative.map_or(if is_indexed { m0 & 0xff } else { 0 }, |part| part.extract(m0));
        let index = u32::from(self.index + mode.vgpr_bank(Some(self.slot))).saturating_add(offset);
        (offset == 0 || index < registers.family().vgprs().into()).then_some(index as u16)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Vector(Vector),
    Scalar(u16),
    Special(Special),
    Constant(u64),
}

impl Place {
    pub fn of(operand: &Operand) -> Self {
        let slot = operand.msb_slot.unwrap_or(match operand.role {
            Role::Src0 => 0,
            Role::Src1 => 1,
            Role::Src2 => 2,
            _ => Vector::DESTINATION_SLOT,
        });
        match operand.value {
            Value::Registers(run) if run.file == File::Scalar => Self::Scalar(run.first),
            Value::Registers(run) => Self::Vector(Vector { file: run.file, index: run.first, slot, relative: None }),
            Value::Special(special) => Self::Special(special),
            _ => Self::Constant(operand.constant().unwrap_or(0)),
        }
    }

    /// The place of this one's second dword.
    pub fn upper(self) -> Self {
        match self {
            Self::Vector(register) => Self::Vector(Vector { index: register.index + 1, ..register }),
            Self::Scalar(index) => Self::Scalar(index + 1),
            Self::Constant(value) => Self::Constant(value >> 32),
            Self::Special(_) => Self::Constant(0),
        }
    }

    /// The 64 bits of a place that is no vector register.
    pub fn uniform(self, registers: &RegisterFile) -> u64 {
        match self {
            Self::Scalar(index) => registers.read_scalar_pair(index),
            Self::Constant(value) => value,
            Self::Special(special) => registers.special(special),
            Self::Vector(_) => 0,
        }
    }

    pub fn uniform_dword(self, registers: &RegisterFile) -> u32 {
        self.uniform(registers) as u32
    }

    /// The first dword of one lane.
    pub fn lane(self, registers: &RegisterFile, lane: usize) -> u32 {
        match self {
            Self::Vector(at) => registers.lanes(at.file, at.resolve(registers).unwrap_or(0))[lane],
            _ => self.uniform_dword(registers),
        }
    }

    /// Indexing that leads outside the file reads v0.
    #[inline(always)]
    fn read(self, registers: &RegisterFile, dword: u16, row: usize, values: &mut LaneRow) {
        match self {
            Self::Vector(at) => *values = *registers.row(at.file, at.resolve(registers).unwrap_or(0) + dword, row),
            _ => values.0.fill(self.uniform(registers).checked_shr(32 * u32::from(dword)).unwrap_or(0) as u32),
        }
    }

    pub fn lanes(self, registers: &RegisterFile, dword: u16) -> [u32; 64] {
        Source::bare(self).lanes(registers, dword)
    }

    /// Writes one dword of the lanes in `active`, if this is a vector register.
    pub fn write_lanes(self, registers: &mut RegisterFile, dword: u16, values: &[u32; 64], active: u64) {
        if let Self::Vector(register) = self {
            let rows: [LaneRow; 2] = bytemuck::cast(*values);
            for (row, values) in rows.iter().enumerate().take(registers.rows_per_register()) {
                Destination::whole(register).write(registers, dword, row, values, (active >> (row * ROW_LANES)) as u32);
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub place: Place,
    /// Whether the bits are used as they are.
    pub is_bare: bool,
    part: Part,
    /// The dword with the sign in it, the bits that `abs` clears there, and those that `neg` flips.
    top: u16,
    clear: u32,
    flip: u32,
}

impl Source {
    pub const fn bare(place: Place) -> Self {
        Self { place, is_bare: true, part: Part::WHOLE, top: 0, clear: 0, flip: 0 }
    }

    #[inline(always)]
    pub fn part(&self) -> Part {
        self.part
    }

    #[inline(always)]
    pub fn with_part(self, part: Part) -> Self {
        Self { part, is_bare: self.is_bare && part == Part::WHOLE, ..self }
    }

    /// `abs` and then `neg`, on these sign bits of the dword `top`.
    pub fn with_signs(self, top: u16, sign_bits: u32, abs: bool, neg: bool) -> Self {
        let (clear, flip) = (if abs { sign_bits } else { 0 }, if neg { sign_bits } else { 0 });
        Self { top, clear, flip, is_bare: self.is_bare && !abs && !neg, ..self }
    }

    /// Whether the selector or the modifiers change this dword.
    pub fn changes(&self, dword: u16) -> bool {
        self.part != Part::WHOLE || dword == self.top && self.clear | self.flip != 0
    }

    /// Applies the selector and the modifiers.
    #[inline(always)]
    pub fn modify(&self, dword: u16, row: &mut LaneRow) {
        if !self.is_bare {
            row.0.iter_mut().for_each(|value| *value = self.modified(dword, *value));
        }
    }

    #[inline(always)]
    pub fn modified(&self, dword: u16, value: u32) -> u32 {
        let (clear, flip) = if dword == self.top { (self.clear, self.flip) } else { (0, 0) };
        self.part.extract(value) & !clear ^ flip
    }

    #[inline(always)]
    pub fn read(&self, registers: &RegisterFile, dword: u16, row: usize, values: &mut LaneRow) {
        read_source(self, registers, dword, row, values);
    }

    /// One dword of a row: the register itself if that will do, and otherwise read into `room`.
    #[inline(always)]
    pub fn row<'a>(&self, registers: &'a RegisterFile, dword: u16, row: usize, room: &'a mut LaneRow) -> &'a LaneRow {
        match self.place {
            Place::Vector(at) if self.is_bare => {
                registers.row(at.file, at.resolve(registers).unwrap_or(0) + dword, row)
            }
            _ => {
                self.read(registers, dword, row, room);
                room
            }
        }
    }

    /// One dword of every lane. On wave32 the upper lanes mean nothing.
    pub fn lanes(&self, registers: &RegisterFile, dword: u16) -> [u32; 64] {
        let mut rows = [LaneRow::ZERO; 2];
        for (row, values) in rows.iter_mut().enumerate().take(registers.rows_per_register()) {
            self.read(registers, dword, row, values);
        }
        bytemuck::cast(rows)
    }
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn read_source(source: &Source, registers: &RegisterFile, dword: u16, row: usize, values: &mut LaneRow) {
    source.place.read(registers, dword, row, values);
    source.modify(dword, black_box(values));
}

#[derive(Clone, Copy, Debug)]
pub struct Destination {
    pub register: Vector,
    /// If it is signed, the bits above it get its sign.
    pub part: Part,
    /// Whether the bits outside the part stay as they were. Otherwise they become 0.
    pub preserves: bool,
}

impl Destination {
    /// For a step whose result is a mask or a scalar.
    pub const UNUSED: Self = Self::whole(Vector { file: File::Vector, index: 0, slot: 0, relative: None });

    pub const fn whole(register: Vector) -> Self {
        Self { register, part: Part::WHOLE, preserves: false }
    }

    /// Whether a source in the same register reads any bit that this writes.
    pub fn overlaps(&self, source: &Source, kind: ValueType) -> bool {
        let read = source.part.shift..source.part.shift + source.part.bits.min(kind.bits);
        !self.preserves || read.start < self.part.shift + self.part.bits && self.part.shift < read.end
    }

    /// Indexing that leads outside the file writes nothing.
    #[inline(always)]
    pub fn write(&self, registers: &mut RegisterFile, dword: u16, row: usize, values: &LaneRow, active: u32) {
        write_destination(self, registers, dword, row, values, active);
    }

    /// A lane's dword once the value is in its part.
    #[inline(always)]
    pub fn merged(&self, old: u32, value: u32) -> u32 {
        let kept = if self.preserves { !(self.part.low_mask() << self.part.shift) } else { 0 };
        old & kept | self.part.extend(value) << self.part.shift
    }

    #[inline(always)]
    fn merge(&self, old: &mut LaneRow, values: &LaneRow, active: u32) {
        let mut new = LaneRow::ZERO;
        for ((new, &old), &value) in new.0.iter_mut().zip(&old.0).zip(&values.0) {
            *new = self.merged(old, value);
        }
        blend_row(old, black_box(&new), active);
    }
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn write_destination(
    to: &Destination,
    registers: &mut RegisterFile,
    dword: u16,
    row: usize,
    new: &LaneRow,
    active: u32,
) {
    if let Some(index) = to.register.resolve(registers) {
        let old = registers.row_mut(to.register.file, index + dword, row);
        if to.part == Part::WHOLE { blend_row(old, new, active) } else { to.merge(old, new, active) }
    }
}

/// Copies the active lanes.
#[inline(always)]
fn blend_row(old: &mut LaneRow, new: &LaneRow, active: u32) {
    if active == u32::MAX {
        *old = *new;
        return;
    }
    for ((old, new), bit) in old.0.iter_mut().zip(&new.0).zip(&LANE_BITS) {
        *old ^= (*old ^ new) & u32::from(active & bit != 0).wrapping_neg();
    }
}
