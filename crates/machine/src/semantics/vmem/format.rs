//! Converts between a buffer's element format and registers.

use wavestep_code::isa::info::Part;
use wavestep_code::isa::layout::descriptor::{Descriptor, Field as DescriptorField};
use wavestep_code::isa::layout::format::{Format, Numeric};
use wavestep_code::isa::{Field, Instruction, Role};

use crate::semantics::float;
use crate::semantics::float::{Env, F16, F32};

/// A format or typed instruction.
#[derive(Clone, Copy, Debug)]
pub struct Formatted {
    pub stores: bool,
    /// Whether a load's one channel goes to LDS, in place of a register.
    pub to_lds: bool,
    pub channels: usize,
    part: Part,
    /// Whether 16-bit channels share registers. Most of gfx8 gives each its own.
    packed: bool,
    /// The instruction's own format.
    typed: Option<u32>,
}

impl Formatted {
    pub fn new(instruction: &Instruction, stores: bool, channels: usize, part: Part) -> Self {
        let data = instruction.operand(if stores { Role::Data } else { Role::Dst });
        let dwords = data.map_or(0, |data| u32::from(data.dwords).saturating_sub(instruction.modifier(Field::Tfe)));
        let packed = part != Part::Whole && (channels == 1 || (dwords as usize) < channels);
        let typed = instruction.takes(Field::Format).then(|| instruction.modifier(Field::Format));
        Self { stores, to_lds: instruction.copies_lds(), channels, part, packed, typed }
    }

    pub fn describe(&self, place: &str) -> String {
        let whose = if self.typed.is_some() { "instruction" } else { "descriptor" };
        let (channels, width) = (&"xyzw"[..self.channels], if self.part == Part::Whole { 32 } else { 16 });
        if self.stores {
            format!(
                "Converts the {width}-bit channels {channels} to the {whose}'s format, and stores the element to \
                 {place}."
            )
        } else {
            let goal = if self.to_lds { ", which go straight to LDS, lane after lane from M0" } else { "" };
            format!(
                "Loads an element of the {whose}'s format from {place}, and converts its channels {channels} to \
                 {width} bits{goal}."
            )
        }
    }

    pub fn format(&self, descriptor: Descriptor) -> Option<Format> {
        self.typed.map_or_else(|| descriptor.format(), |code| Format::decode(descriptor.family, code))
    }

    /// The register that has a channel, and the part of it.
    pub fn place(&self, channel: usize) -> (usize, Part) {
        match self.part {
            _ if !self.packed => (channel, Part::Whole),
            Part::Low if channel.is_multiple_of(2) => (channel / 2, Part::Low),
            _ => (channel / 2, Part::High),
        }
    }

    /// One channel of a load. `element` is `None` if it was out of range.
    pub fn unpack(&self, descriptor: Descriptor, format: Format, element: Option<u128>, channel: usize) -> u32 {
        const ONE: u64 = 1;
        const FIRST_CHANNEL: u64 = 4;
        use DescriptorField::*;
        let present = format.channels().len();
        let select = match self.typed {
            Some(_) if channel < present => FIRST_CHANNEL + channel as u64,
            Some(_) => u64::from(channel == 3),
            None => descriptor.get([DstSelX, DstSelY, DstSelZ, DstSelW][channel]),
        };
        let whole = matches!(format.numeric, Numeric::Uint | Numeric::Sint);
        let value = match (select.checked_sub(FIRST_CHANNEL).map(|index| index as usize), element) {
            (Some(index), Some(element)) if index < present => decode(format, element, index),
            _ if select == ONE && whole => 1,
            _ if select == ONE => 1f32.to_bits(),
            _ => 0,
        };
        match self.part {
            Part::Whole => value,
            _ if whole => value & 0xffff,
            _ => Env::ieee().convert::<F32, F16>(F32(value)).0,
        }
    }

    /// The element that a store makes of its channels' registers. Channels that it lacks are 0.
    pub fn pack(&self, format: Format, registers: impl Fn(usize) -> u32) -> u128 {
        let (mut element, mut shift) = (0, 0);
        for (channel, &width) in format.channels().iter().enumerate().take(self.channels) {
            let (index, part) = self.place(channel);
            let half = (registers(index) >> if part == Part::High { 16 } else { 0 }) as u16;
            let value = match format.numeric {
                _ if self.part == Part::Whole => registers(index),
                Numeric::Uint => half.into(),
                Numeric::Sint => half as i16 as u32,
                _ => Env::ieee().convert::<F16, F32>(F16(half.into())).0,
            };
            element |= u128::from(encode(format.numeric, width.into(), value) & u32::MAX >> (32 - width)) << shift;
            shift += width;
        }
        element
    }
}

/// The floats of 10 and 11 bits are an f16 without its sign and its last bits.
const SMALL_FLOAT_BITS: u32 = 15;

fn decode(format: Format, element: u128, channel: usize) -> u32 {
    let (shift, width) = (format.channels()[..channel].iter().sum::<u8>(), u32::from(format.channels()[channel]));
    let top = ((element >> shift) as u32) << (32 - width);
    let (unsigned, signed, max) =
        (top >> (32 - width), top as i32 >> (32 - width), f64::from(u32::MAX >> (32 - width)));
    let float = |value: f64| (value as f32).to_bits();
    match format.numeric {
        Numeric::Unorm => float(f64::from(unsigned) / max),
        Numeric::Snorm => float((f64::from(signed) / ((max - 1.0) / 2.0)).max(-1.0)),
        Numeric::Uscaled => float(unsigned.into()),
        Numeric::Sscaled => float(signed.into()),
        Numeric::Sint => signed as u32,
        Numeric::Float if width < 32 => {
            Env::ieee().convert::<F16, F32>(F16(unsigned << SMALL_FLOAT_BITS.saturating_sub(width) & 0xffff)).0
        }
        Numeric::Uint | Numeric::Float => unsigned,
    }
}

/// Values saturate, and NaN becomes 0 in all but floats. Floats are cut toward zero.
fn encode(numeric: Numeric, width: u32, value: u32) -> u32 {
    let (max, float) = (u32::MAX >> (32 - width), f64::from(f32::from_bits(value)));
    let (unsigned_max, signed_max) = (f64::from(max), f64::from(max / 2));
    let env = Env::ieee();
    let half = || env.convert_toward_zero::<F16>(F32(value)).0;
    match numeric {
        Numeric::Unorm => (float.clamp(0.0, 1.0) * unsigned_max).round_ties_even() as u32,
        Numeric::Snorm => (float.clamp(-1.0, 1.0) * signed_max).round_ties_even() as i32 as u32,
        Numeric::Uscaled => float.clamp(0.0, unsigned_max) as u32,
        Numeric::Sscaled => float.clamp(-signed_max - 1.0, signed_max) as i32 as u32,
        Numeric::Uint => value.min(max),
        Numeric::Sint => (value as i32).clamp(!(max / 2) as i32, (max / 2) as i32) as u32,
        Numeric::Float if width == 32 => value,
        Numeric::Float if width == 16 => half(),
        Numeric::Float if float < 0.0 => 0,
        Numeric::Float => (half() & float::FloatFormat::F16.magnitude_mask() as u32) >> (SMALL_FLOAT_BITS - width),
    }
}
