//! The `v_cvt_scale` family: many floats at once to or from a narrow format, times or over a power of two.

use std::array::from_fn;

use multiversion::multiversion;
use wavestep_code::isa::info::{Flags, ScaledConversion};
use wavestep_code::isa::{Field, Instruction, Isa, Role};

use super::operand::{Part, Place, Source};
use super::operations::bits::next_random;
use super::step::record;
use crate::semantics::float::{Bf16, Env, Float, FloatFormat, Number, Small};
use crate::state::mode::{Exceptions, Rounding};
use crate::state::registers::{RegisterFile, active_lanes};

const NAN_SCALE: u32 = 255;

/// A dword of each lane. On wave32 the upper ones mean nothing.
type Lanes = [u32; 64];

#[derive(Clone, Debug)]
pub struct Conversion {
    /// Of the two formats.
    names: [&'static str; 2],
    from: FloatFormat,
    to: FloatFormat,
    count: u32,
    /// One source, or two whose elements take turns.
    data: Vec<Source>,
    random: Option<Place>,
    scale: Scale,
    destination: Place,
    /// Where in its dword a result of less than 32 bits goes. The other bits stay.
    part: Part,
}

#[derive(Clone, Copy, Debug)]
enum Scale {
    /// The exponent field of an f32 in the same lane.
    Exponent(Place),
    /// An E8M0 byte of one of the 16 lanes from `first_lane` on. Each half of the wave has its own byte.
    Byte { place: Place, first_lane: usize, bytes: [u32; 2] },
}

impl Conversion {
    pub fn new(isa: Isa, instruction: &Instruction) -> Option<Self> {
        let ScaledConversion { from: from_name, to: to_name, count } = instruction.info().conversion?;
        let (from, to) = (FloatFormat::by_name(from_name, isa.family())?, FloatFormat::by_name(to_name, isa.family())?);
        let mut operands: Vec<_> =
            [Role::Src0, Role::Src1, Role::Src2].into_iter().filter_map(|role| instruction.operand(role)).collect();
        let scale = operands.pop()?;
        let random = if instruction.is(Flags::STOCHASTIC) { Some(Place::of(&operands.pop()?)) } else { None };
        let op_sel = instruction.modifier(Field::OpSel);
        let data = operands.iter().map(|operand| {
            let part = match count * from.width() {
                8 => Part::nth(8, op_sel & 3),
                16 => Part::nth(16, op_sel & 1),
                _ => Part::WHOLE,
            };
            let sign_bits = if from.width() == 16 { 0x8000_8000 } else { 1 << 31 };
            Source::bare(Place::of(operand)).with_part(part).with_signs(0, sign_bits, operand.abs, operand.neg)
        });
        let scale = match (instruction.is(Flags::BYTE_SCALE), Place::of(&scale)) {
            (false, place) => Scale::Exponent(place),
            (true, place) => {
                let scale_sel = instruction.modifier(Field::ScaleSel);
                Scale::Byte { place, first_lane: 16 * (scale_sel as usize & 1), bytes: scale_bytes(from, scale_sel)? }
            }
        };
        let part = match count * to.width() {
            8 => Part::nth(8, op_sel >> 2),
            16 => Part::nth(16, op_sel >> 3),
            _ => Part::WHOLE,
        };
        let destination = Place::of(&instruction.operand(Role::Dst)?);
        let names = [from_name, to_name];
        Some(Self { names, from, to, count, data: data.collect(), random, scale, destination, part })
    }

    pub fn sentence(&self) -> String {
        let ([from, to], count) = (self.names, self.count);
        let values = if count == 1 { format!("one {from} value") } else { format!("{count} {from} values") };
        let scaling = if self.widens() { "multiplying" } else { "dividing" };
        let rounding = if self.random.is_some() { ", with stochastic rounding" } else { "" };
        format!("Converts {values} to {to}, {scaling} by the power of two in the last source{rounding}.")
    }

    #[inline(always)]
    fn widens(&self) -> bool {
        self.from.width() < self.to.width()
    }

    pub fn run(&self, registers: &mut RegisterFile) -> Exceptions {
        let dwords = |format: FloatFormat, count: u32| (format.width() * count).div_ceil(32) as u16;
        let read = |source: &Source| -> Vec<Lanes> {
            let dwords = dwords(self.from, self.count / self.data.len() as u32);
            (0..dwords).map(|dword| source.lanes(registers, dword)).collect()
        };
        let data: Vec<_> = self.data.iter().map(read).collect();
        let (scales, mut randoms) =
            (self.scale.exponents(registers), self.random.map(|place| place.lanes(registers, 0)));
        let mut results = vec![self.destination.lanes(registers, 0); dwords(self.to, self.count).into()];
        let kept = !(u32::MAX >> (32 - self.part.bits) << self.part.shift);
        results.as_flattened_mut().iter_mut().for_each(|dword| *dword &= kept);
        let env = Env::new(registers.mode.with_rounding(Rounding::NearestEven));
        let flushes_f16 = env.mode().flushes_inputs(FloatFormat::F16) || env.mode().flushes_outputs(FloatFormat::F16);
        let is_exacting = registers.tracks_exceptions || randoms.is_some() || flushes_f16;
        for index in 0..self.count as usize {
            let first_bit = index / data.len() * self.from.width() as usize;
            let elements = extract(&data[index % data.len()], first_bit, self.from.width());
            let (mut codes, doubts) =
                if is_exacting { ([0; 64], [u32::MAX; 64]) } else { convert_ordinary(self, &elements, &scales) };
            if doubts.iter().fold(0, |any, doubt| any | doubt) != 0 {
                for lane in active_lanes(registers.exec()).filter(|&lane| doubts[lane] != 0) {
                    codes[lane] = self.convert(&env, elements[lane], scales[lane], randoms.as_ref().map(|it| it[lane]));
                }
            }
            deposit(&mut results, self.part.shift as usize + index * self.to.width() as usize, self.to.width(), &codes);
            randoms.iter_mut().flatten().for_each(|random| *random = next_random(*random));
        }
        for (dword, values) in (0..).zip(&results) {
            self.destination.write_lanes(registers, dword, values, registers.exec());
        }
        record(registers, env.raised())
    }

    #[inline(always)]
    fn power(&self, scale: u32) -> i32 {
        if self.widens() { scale as i32 - 127 } else { 127 - scale as i32 }
    }

    fn convert(&self, env: &Env, element: u32, scale: u32, random: Option<u32>) -> u32 {
        let number = match scale {
            NAN_SCALE => Number::DEFAULT_NAN,
            _ => env.decode(self.from, element.into()).scaled(self.power(scale)),
        };
        random.map_or_else(|| env.encode(self.to, number), |random| env.encode_stochastic(self.to, number, random))
            as u32
    }
}

/// One element of each lane by the host's arithmetic, and the lanes that it cannot vouch for: those where an f32 on the
/// way is neither zero nor normal, or the result is out of range.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn convert_ordinary(conversion: &Conversion, elements: &Lanes, scales: &Lanes) -> (Lanes, Lanes) {
    let (from, to) = (conversion.from, conversion.to);
    let (mut values, mut codes, mut doubts) = ([0.0; 64], [0; 64], [0; 64]);
    // f32 and bf16 are the formats whose exponent needs no change.
    if from.exponent_bits == 8 {
        for lane in 0..64 {
            values[lane] = f32::from_bits(elements[lane] << (32 - from.width()));
        }
    } else {
        let small = Small::new(from);
        for lane in 0..64 {
            (values[lane], doubts[lane]) =
                (small.finite_value(elements[lane]), (!small.is_finite(elements[lane])).into());
        }
    }
    for (lane, value) in values.iter_mut().enumerate() {
        let factor = f32::from_bits(((127 + conversion.power(scales[lane])) as u32 & 0xff) << 23);
        let (source, product) = (value.abs(), value.abs() * factor);
        let is_ordinary = (source >= f32::MIN_POSITIVE) & (product > f32::MIN_POSITIVE) & (product < f32::INFINITY);
        doubts[lane] |= u32::from(!is_ordinary & (source != 0.0) | (scales[lane] == NAN_SCALE));
        *value *= factor;
    }
    match to {
        FloatFormat::F32 => codes = bytemuck::cast(values),
        FloatFormat::BF16 => {
            for lane in 0..64 {
                codes[lane] = Bf16::from_host(values[lane]).0;
                doubts[lane] |= u32::from(!Bf16(codes[lane]).is_finite());
            }
        }
        _ => {
            let small = Small::new(to);
            for lane in 0..64 {
                let (code, is_outside) = small.code(values[lane]);
                codes[lane] = code;
                doubts[lane] |= u32::from(is_outside);
            }
        }
    }
    (codes, doubts)
}

/// Some bits of each lane of an operand, which may lie in two of its dwords.
fn extract(dwords: &[Lanes], first_bit: usize, width: u32) -> Lanes {
    let (shift, mask) = (first_bit as u32 % 32, u32::MAX >> (32 - width));
    let (low, high) = (&dwords[first_bit / 32], &dwords[(first_bit + width as usize - 1) / 32]);
    from_fn(|lane| (low[lane] >> shift | high[lane] << 1 << (31 - shift)) & mask)
}

/// The reverse, into bits that are 0.
fn deposit(dwords: &mut [Lanes], first_bit: usize, width: u32, codes: &Lanes) {
    let shift = first_bit as u32 % 32;
    dwords[first_bit / 32].iter_mut().zip(codes).for_each(|(dword, code)| *dword |= code << shift);
    if shift + width > 32 {
        dwords[first_bit / 32 + 1].iter_mut().zip(codes).for_each(|(dword, code)| *dword |= code >> (32 - shift));
    }
}

/// The scale byte of each half of the wave, as Composable Kernel lists them. Bit 0 of `scale_sel` picks the lanes.
fn scale_bytes(from: FloatFormat, scale_sel: u32) -> Option<[u32; 2]> {
    let choices: &[[u32; 2]] = match from.width() {
        8 => &[[0, 0], [2, 2], [1, 1], [3, 3], [0, 1], [2, 3]],
        _ => &[[0, 1], [2, 3], [0, 2], [1, 3]],
    };
    choices.get(scale_sel as usize / 2).copied()
}

impl Scale {
    fn exponents(self, registers: &RegisterFile) -> Lanes {
        match self {
            Self::Exponent(place) => place.lanes(registers, 0).map(|scale| scale >> 23 & 0xff),
            Self::Byte { place, first_lane, bytes } => {
                let scales = place.lanes(registers, 0);
                from_fn(|lane| scales[first_lane + lane % 16] >> (8 * bytes[lane / 16 % 2]) & 0xff)
            }
        }
    }
}
