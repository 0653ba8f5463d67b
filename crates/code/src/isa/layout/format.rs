//! The element formats of typed buffer instructions.

use crate::isa::Family;

/// How a channel's bits stand for a number, in the order of `num_format`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numeric {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Float = 7,
}

pub(super) const NUMBER_NAMES: [&str; 8] =
    ["unorm", "snorm", "uscaled", "sscaled", "uint", "sint", "reserved", "float"];

const NUMERICS: [Numeric; 7] = {
    use Numeric::*;
    [Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float]
};

const ALL: u8 = 0xbf;
const NO_FLOAT: u8 = 0x3f;
const WHOLE: u8 = 0xb0;

/// By `data_format`: the channels' widths from the lowest bit, and a bit for each `num_format` that gfx10 and that
/// gfx11 combine with it. Their `format` numbers count those combinations in this order, from 1.
const CHANNELS: [(&[u8], u8, u8); 15] = [
    (&[], 0, 0),
    (&[8], NO_FLOAT, NO_FLOAT),
    (&[16], ALL, ALL),
    (&[8, 8], NO_FLOAT, NO_FLOAT),
    (&[32], WHOLE, WHOLE),
    (&[16, 16], ALL, ALL),
    (&[11, 11, 10], ALL, 0x80),
    (&[10, 11, 11], ALL, 0x80),
    (&[2, 10, 10, 10], NO_FLOAT, 0x33),
    (&[10, 10, 10, 2], NO_FLOAT, NO_FLOAT),
    (&[8, 8, 8, 8], NO_FLOAT, NO_FLOAT),
    (&[32, 32], WHOLE, WHOLE),
    (&[16, 16, 16, 16], ALL, ALL),
    (&[32, 32, 32], WHOLE, WHOLE),
    (&[32, 32, 32, 32], WHOLE, WHOLE),
];

/// As AMD names a `data_format`: the widths from the highest bit.
pub(super) fn channels_name(data_format: usize) -> String {
    let widths = CHANNELS.get(data_format).map_or(&[][..], |row| row.0);
    let names: Vec<_> = widths.iter().rev().map(u8::to_string).collect();
    if names.is_empty() { "invalid".into() } else { names.join("_") }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    data_format: usize,
    pub numeric: Numeric,
}

impl Format {
    /// Before gfx10, `code` has the data format in bits 3:0 and the number format in bits 6:4.
    pub fn decode(family: Family, code: u32) -> Option<Self> {
        let mut pairs =
            (1..CHANNELS.len()).flat_map(|data_format| NUMERICS.map(|numeric| Self { data_format, numeric }));
        if family < Family::Gfx101 {
            return pairs.find(|format| format.data_format as u32 | (format.numeric as u32) << 4 == code);
        }
        let exists = |format: &Self| {
            let (_, gfx10, gfx11) = CHANNELS[format.data_format];
            (if family < Family::Gfx11 { gfx10 } else { gfx11 }) >> format.numeric as u8 & 1 != 0
        };
        pairs.filter(exists).nth(code.checked_sub(1)? as usize)
    }

    /// The width of each channel, x first, which is also their order from the lowest bit.
    pub fn channels(self) -> &'static [u8] {
        CHANNELS[self.data_format].0
    }

    /// An element's size in bytes.
    pub fn size(self) -> u32 {
        self.channels().iter().map(|&width| u32::from(width)).sum::<u32>() / 8
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}_{}", channels_name(self.data_format), NUMBER_NAMES[self.numeric as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers are LLVM's `BUF_FMT_*`.
    #[test]
    fn unified_formats_count_each_generations_combinations() {
        let name = |family, code| Format::decode(family, code).map(|format| format.to_string());
        for (family, code, expected) in [
            (Family::Gfx103, 5, "8_uint"),
            (Family::Gfx103, 22, "32_float"),
            (Family::Gfx103, 36, "10_11_11_float"),
            (Family::Gfx103, 56, "8_8_8_8_unorm"),
            (Family::Gfx103, 77, "32_32_32_32_float"),
            (Family::Gfx11, 30, "10_11_11_float"),
            (Family::Gfx11, 42, "8_8_8_8_unorm"),
            (Family::Gfx12, 63, "32_32_32_32_float"),
            (Family::Gfx9, 0x79, "2_10_10_10_float"),
        ] {
            assert_eq!(name(family, code).as_deref(), Some(expected));
        }
        assert_eq!(name(Family::Gfx11, 0), None);
        assert_eq!(name(Family::Gfx103, 78), None);
    }
}
