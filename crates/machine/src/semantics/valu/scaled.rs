//! The `v_cvt_scale` family: many floats at once to or from a narrow format, times or over a power of two.

use wavestep_code::isa::info::{Flags, ScaledConversion};
use wavestep_code::isa::{Field, Instruction, Isa, Role};

use super::operand::{Part, Place, Source};
use super::operations::bits::next_random;
use super::step::record;
use crate::semantics::float::{Env, FloatFormat, Number};
use crate::state::mode::{Exceptions, Rounding};
use crate::state::registers::{RegisterFile, active_lanes};

/// The widest operand has 32 f32s. One dword more lets a reader always take two.
const MAX_DWORDS: usize = 33;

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

    fn widens(&self) -> bool {
        self.from.width() < self.to.width()
    }

    pub fn run(&self, registers: &mut RegisterFile) -> Exceptions {
        let dwords = |format: FloatFormat, count: u32| (format.width() * count).div_ceil(32) as u16;
        let read = |source: &Source| -> Vec<[u32; 64]> {
            let dwords = dwords(self.from, self.count / self.data.len() as u32);
            (0..dwords).map(|dword| source.lanes(registers, dword)).collect()
        };
        let data: Vec<_> = self.data.iter().map(read).collect();
        let (scales, randoms) = (self.scale.exponents(registers), self.random.map(|place| place.lanes(registers, 0)));
        let mut results = vec![self.destination.lanes(registers, 0); dwords(self.to, self.count).into()];
        let env = Env::new(registers.mode.with_rounding(Rounding::NearestEven));
        for lane in active_lanes(registers.exec()) {
            let converted = self.convert(&env, &data, lane, scales[lane], randoms.map(|randoms| randoms[lane]));
            let kept = !(u32::MAX >> (32 - self.part.bits) << self.part.shift);
            for (result, converted) in results.iter_mut().zip(converted) {
                result[lane] = result[lane] & kept | converted << self.part.shift;
            }
        }
        for (dword, values) in (0..).zip(&results) {
            self.destination.write_lanes(registers, dword, values, registers.exec());
        }
        record(registers, env.raised())
    }

    /// One lane's result.
    fn convert(
        &self,
        env: &Env,
        data: &[Vec<[u32; 64]>],
        lane: usize,
        scale: u8,
        mut random: Option<u32>,
    ) -> [u32; MAX_DWORDS] {
        let power = if self.widens() { i32::from(scale) - 127 } else { 127 - i32::from(scale) };
        let mut result = [0; MAX_DWORDS];
        for index in 0..self.count as usize {
            let (source, bit) = (&data[index % data.len()], index / data.len() * self.from.width() as usize);
            let dword = |at: usize| source.get(at).map_or(0, |values| u64::from(values[lane]));
            let element = (dword(bit / 32) | dword(bit / 32 + 1) << 32) >> (bit % 32) & ((1 << self.from.width()) - 1);
            let number =
                if scale == u8::MAX { Number::DEFAULT_NAN } else { env.decode(self.from, element).scaled(power) };
            let code = match random {
                Some(random) => env.encode_stochastic(self.to, number, random),
                None => env.encode(self.to, number),
            };
            random = random.map(next_random);
            let bit = index * self.to.width() as usize;
            result[bit / 32] |= (code << (bit % 32)) as u32;
            result[bit / 32 + 1] |= (code << (bit % 32) >> 32) as u32;
        }
        result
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
    fn exponents(self, registers: &RegisterFile) -> [u8; 64] {
        match self {
            Self::Exponent(place) => place.lanes(registers, 0).map(|scale| (scale >> 23) as u8),
            Self::Byte { place, first_lane, bytes } => {
                let scales = place.lanes(registers, 0);
                std::array::from_fn(|lane| (scales[first_lane + lane % 16] >> (8 * bytes[lane / 16 % 2])) as u8)
            }
        }
    }
}
