//! Between registers and arrays of numbers, which hold one slot of all lanes after the other.

use multiversion::multiversion;
use wavestep_code::isa::{File, MatrixCore, Operand, Type, Value};

use super::shape::{Element, Matrix, Shape};
use crate::semantics::float::{Bf16, F16, F32, F64, Float, FloatFormat, Host, Small};
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile};

/// The first register of a vector operand, under the VGPR-MSB mode in force.
pub fn vector_registers(operand: &Operand, registers: &RegisterFile) -> Option<(File, u16)> {
    let run = operand.registers().filter(|run| run.file != File::Scalar)?;
    Some((run.file, run.first + registers.mode.vgpr_bank(operand.msb_slot)))
}

/// The value of an operand that is in no vector register.
pub fn uniform_value(operand: &Operand, registers: &RegisterFile) -> u64 {
    match operand.value {
        Value::Registers(run) => registers.read_scalar_pair(run.first),
        Value::Special(special) => registers.special(special),
        _ => operand.constant().unwrap_or(0),
    }
}

/// Adds to `out` `bits` bits of each lane, from bit `first` of an operand on, after `decode` has made numbers of them.
#[inline(always)]
pub fn read_slot<V: Copy + Default>(
    out: &mut Vec<V>,
    registers: &RegisterFile,
    (file, base): (File, u16),
    (first, bits): (u32, u32),
    decode: impl Fn(u32) -> V,
) {
    let (register, shift, mask) = (base + (first / 32) as u16, first % 32, u32::MAX >> (32 - bits));
    for row in 0..registers.rows_per_register() {
        let (low, mut values) = (registers.row(file, register, row), [V::default(); ROW_LANES]);
        if shift + bits > 32 {
            let high = registers.row(file, register + 1, row);
            for (value, (low, high)) in values.iter_mut().zip(low.0.iter().zip(&high.0)) {
                *value = decode((low >> shift | high << (32 - shift)) & mask);
            }
        } else {
            for (value, code) in values.iter_mut().zip(&low.0) {
                *value = decode(code >> shift & mask);
            }
        }
        out.extend_from_slice(&values);
    }
}

/// How to read A, B or C.
#[derive(Clone, Debug)]
pub struct Reader {
    operand: Operand,
    element: Element,
    /// Each slot's lowest bit.
    slot_bits: Vec<u32>,
    /// Whether 16-bit denormals count as 0, as on gfx90a.
    flushes: bool,
    pub takes_magnitude: bool,
    /// Whether the even slots, and the odd ones, are negated.
    pub negates: [bool; 2],
}

impl Reader {
    pub fn new(shape: &Shape, matrix: Matrix, operand: Operand) -> Self {
        let element = shape.elements[matrix as usize];
        let ty = match element {
            Element::Float(FloatFormat::F64) => Type::F64,
            Element::Float(FloatFormat::F16) => Type::F16,
            Element::Float(FloatFormat::BF16) => Type::Bf16,
            _ => Type::F32,
        };
        Self {
            operand: Operand { ty, ..operand },
            element,
            slot_bits: (0..shape.slots(matrix)).map(|slot| shape.slot_bit(matrix, slot)).collect(),
            flushes: shape.core == MatrixCore::Mfma2,
            takes_magnitude: false,
            negates: [false; 2],
        }
    }

    pub fn read<V: Host>(&self, registers: &RegisterFile) -> Vec<V> {
        let lanes = registers.lane_count();
        let mut values = Vec::with_capacity(self.slot_bits.len() * lanes);
        match vector_registers(&self.operand, registers) {
            Some(base) => read_slots(self, registers, base, &mut values),
            None => {
                let code = uniform_value(&self.operand, registers) & u64::MAX >> (64 - self.element.bits());
                values.resize(self.slot_bits.len() * lanes, V::nearest(self.element.value(code)));
            }
        }
        if self.takes_magnitude || self.negates != [false; 2] {
            for (slot, values) in values.chunks_mut(lanes).enumerate() {
                for value in values {
                    let unsigned = if self.takes_magnitude { (*value).into().abs() } else { (*value).into() };
                    *value = V::nearest(if self.negates[slot % 2] { -unsigned } else { unsigned });
                }
            }
        }
        values
    }

    /// The bits of each float of at most 32 bits, so that a NaN keeps its payload.
    pub fn read_codes(&self, registers: &RegisterFile) -> Vec<u32> {
        read_codes(self, registers)
    }
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn read_codes(reader: &Reader, registers: &RegisterFile) -> Vec<u32> {
    let (rows, bits) = (registers.rows_per_register(), reader.element.bits());
    let (mask, sign) = (u32::MAX >> (32 - bits), 1 << (bits - 1));
    let kept = if reader.takes_magnitude { mask ^ sign } else { mask };
    let base = vector_registers(&reader.operand, registers);
    let uniform =
        LaneRow([if base.is_none() { uniform_value(&reader.operand, registers) as u32 } else { 0 }; ROW_LANES]);
    let mut codes = Vec::with_capacity(reader.slot_bits.len() * rows);
    for (slot, &first) in reader.slot_bits.iter().enumerate() {
        let flipped = if reader.negates[slot % 2] { sign } else { 0 };
        for row in 0..rows {
            let (dwords, shift) = match base {
                Some((file, base)) => (registers.row(file, base + (first / 32) as u16, row), first % 32),
                None => (&uniform, 0),
            };
            let mut values = dwords.0;
            for value in &mut values {
                *value = *value >> shift & kept ^ flipped;
            }
            codes.push(values);
        }
    }
    codes.into_flattened()
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn read_slots<V: Host>(reader: &Reader, registers: &RegisterFile, base: (File, u16), out: &mut Vec<V>) {
    macro_rules! each_slot {
        ($bits:expr, $decode:expr) => {
            for &first in &reader.slot_bits {
                let at = (
                    if $bits == 32 {
                        first & !31
                    } else if $bits == 16 {
                        first & !15
                    } else {
                        first
                    },
                    $bits,
                );
                read_slot(
                    out,
                    registers,
                    base,
                    at,
                    #[inline(always)]
                    $decode,
                );
            }
        };
    }
    let bits = reader.element.bits();
    match reader.element {
        Element::Float(FloatFormat::F16) if !reader.flushes => each_slot!(16, |code| narrow::<F16, V>(code, false)),
        Element::Float(FloatFormat::F16) => each_slot!(16, |code| narrow::<F16, V>(code, true)),
        Element::Float(FloatFormat::BF16) => each_slot!(16, |code| narrow::<Bf16, V>(code, reader.flushes)),
        Element::Float(FloatFormat::F32) => each_slot!(32, |code| V::nearest(F32(code).to_f64())),
        Element::Xf32 => each_slot!(32, |code| V::nearest(F32(code & Element::XF32_BITS).to_f64())),
        Element::Float(FloatFormat::F64) => {
            for first in &reader.slot_bits {
                let [low, high] = [0, 1].map(|dword| registers.lanes(base.0, base.1 + (first / 32) as u16 + dword));
                let join = |(&low, &high): (&u32, &u32)| f64::from_bits(u64::from(low) | u64::from(high) << 32);
                out.extend(low.iter().zip(high).map(join).map(V::nearest));
            }
        }
        Element::Integer { signed, .. } => {
            let sign = u32::from(signed) << (bits - 1);
            each_slot!(bits, |code| V::nearest(((code ^ sign).wrapping_sub(sign) as i32).into()));
        }
        Element::Float(format) => {
            let small = Small::new(format);
            each_slot!(bits, |code| V::nearest(small.value(code).into()));
        }
    }
}

#[inline(always)]
fn narrow<T: Float, V: Host>(code: u32, flushes: bool) -> V {
    let is_flushed = flushes & (code & T::FORMAT.exponent_mask() as u32 == 0);
    V::nearest(T::from_bits((if is_flushed { code & 0x8000 } else { code }).into()).to_f64())
}

/// How to write D.
#[derive(Clone, Debug)]
pub struct Writer {
    operand: Operand,
    element: Element,
    slot_bits: Vec<u32>,
    saturates: bool,
}

impl Writer {
    pub fn new(shape: &Shape, operand: Operand, saturates: bool) -> Self {
        let slot_bits = (0..shape.slots(Matrix::D)).map(|slot| shape.slot_bit(Matrix::D, slot)).collect();
        Self { operand, element: shape.elements[Matrix::D as usize], slot_bits, saturates }
    }

    pub fn write_codes(&self, registers: &mut RegisterFile, codes: &[u32]) {
        let Some((file, base)) = vector_registers(&self.operand, registers) else { return };
        for (&first, codes) in self.slot_bits.iter().zip(codes.chunks(registers.lane_count())) {
            let kept = !(u32::MAX >> (32 - self.element.bits()) << (first % 32));
            let lanes = registers.lanes_mut(file, base + (first / 32) as u16);
            if kept == 0 {
                lanes.copy_from_slice(codes);
                continue;
            }
            for (lane, code) in lanes.iter_mut().zip(codes) {
                *lane = *lane & kept | code << (first % 32);
            }
        }
    }

    #[inline(always)]
    pub fn write<V: Host>(&self, registers: &mut RegisterFile, values: &[V]) {
        let Some((file, base)) = vector_registers(&self.operand, registers) else { return };
        for (&first, values) in self.slot_bits.iter().zip(values.chunks(registers.lane_count())) {
            let (register, shift) = (base + (first / 32) as u16, first % 32);
            let lanes = registers.lanes_mut(file, register);
            let half = |old: u32, code: u64| old & !(0xffff << shift) | (code as u32) << shift;
            match self.element {
                Element::Float(FloatFormat::F16) => store(lanes, values, |old, value| half(old, code::<F16>(value))),
                Element::Float(FloatFormat::BF16) => store(lanes, values, |old, value| half(old, code::<Bf16>(value))),
                Element::Float(FloatFormat::F64) => {
                    store(lanes, values, |_, value| code::<F64>(value) as u32);
                    store(registers.lanes_mut(file, register + 1), values, |_, value| {
                        (code::<F64>(value) >> 32) as u32
                    });
                }
                Element::Integer { .. } if self.saturates => store(lanes, values, |_, value| value as i32 as u32),
                Element::Integer { .. } => store(lanes, values, |_, value| value as i64 as u32),
                _ => store(lanes, values, |_, value| code::<F32>(value) as u32),
            }
        }
    }
}

#[inline(always)]
fn store<V: Host>(lanes: &mut [u32], values: &[V], new: impl Fn(u32, f64) -> u32) {
    for (lane, &value) in lanes.iter_mut().zip(values) {
        *lane = new(*lane, value.into());
    }
}

/// Every NaN becomes the default one, as hosts differ in their payloads.
#[inline(always)]
fn code<T: Float>(value: f64) -> u64 {
    if value.is_nan() { T::default_nan() } else { T::from_host(Host::nearest(value)) }.bits()
}
