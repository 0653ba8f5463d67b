//! What sets a few instructions apart, worked out from the mnemonic once, when the table is loaded.

use super::{Family, Format};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// The sizes of its A and B operands follow from its format modifiers.
        const MIXED_FORMATS = 1;
        /// An MFMA whose accumulator must not partly overlap its result.
        const WHOLE_ACCUMULATOR = 1 << 1;
        /// Its VGPRs ignore gfx1250's VGPR-MSB mode.
        const NO_BANKS = 1 << 2;
        /// It reads M0 as its lane select without using the constant bus.
        const WRITES_LANE = 1 << 3;
        /// It has a constant bus of one on every target.
        const NARROW_BUS = 1 << 4;
        /// A dot product in a pair, whose banks LLVM does not check in VOPD3.
        const DUAL_DOT = 1 << 5;
        /// As the X half of a pair, LLVM gives it VOPD3 even where VOPD would do.
        const PREFERS_LONG_PAIR = 1 << 6;

        // Images.
        const RAY_TEST = 1 << 7;
        const ATOMIC = 1 << 8;
        /// It returns one channel of four texels.
        const GATHER = 1 << 9;
        const MULTISAMPLED = 1 << 10;
        const NO_COORDINATES = 1 << 11;
        /// A level of detail, a clamp or a mip level follows the coordinates.
        const LEVEL = 1 << 12;
        const DERIVATIVES = 1 << 13;
        const HALF_DERIVATIVES = 1 << 14;

        /// M0 limits LDS only before gfx9, but LLVM lists it for DS instructions up to gfx950.
        const M0_FOR_GDS_ONLY = 1 << 15;
    }
}

impl Traits {
    pub fn of(name: &str, format: Format, family: Family) -> Self {
        let flag = |traits: Self, holds: bool| if holds { traits } else { Self::empty() };
        match format {
            Format::Vop3p => {
                let has_formats = name.ends_with("f8f6f4");
                flag(Self::MIXED_FORMATS, has_formats)
                    | flag(Self::WHOLE_ACCUMULATOR, name.starts_with("v_mfma") && !has_formats)
                    | flag(Self::NO_BANKS, name.starts_with("v_wmma_ld_scale"))
            }
            Format::Vopd => {
                flag(Self::DUAL_DOT, name.starts_with("v_dual_dot2acc"))
                    | flag(Self::PREFERS_LONG_PAIR, name == "v_dual_dot2acc_f32_bf16")
            }
            Format::Ds => {
                let needs_m0 = |part| matches!(part, "addtid" | "append" | "consume" | "gws" | "ordered");
                flag(Self::M0_FOR_GDS_ONLY, family >= Family::Gfx9 && !name.split('_').any(needs_m0))
            }
            Format::Image => {
                name.split('_').fold(Self::empty(), |traits, part| traits | Self::of_image_part(part, family))
            }
            _ => match name {
                "v_writelane_b32" => Self::WRITES_LANE,
                "v_lshlrev_b64" => Self::NARROW_BUS,
                "v_lshrrev_b64" | "v_ashrrev_i64" => flag(Self::NARROW_BUS, family < Family::Gfx1250),
                _ => Self::empty(),
            },
        }
    }

    fn of_image_part(part: &str, family: Family) -> Self {
        match part {
            "ray" => Self::RAY_TEST,
            "atomic" => Self::ATOMIC,
            "gather4" | "gather4h" => Self::GATHER,
            "msaa" if family >= Family::Gfx11 => Self::MULTISAMPLED | Self::GATHER,
            "msaa" => Self::MULTISAMPLED,
            "resinfo" => Self::NO_COORDINATES | Self::LEVEL,
            "l" | "cl" | "mip" => Self::LEVEL,
            "d" | "cd" => Self::DERIVATIVES,
            "g16" => Self::HALF_DERIVATIVES,
            _ => Self::empty(),
        }
    }
}

/// How many of an offset, a bias and a depth to compare with come before an image's other addresses.
pub fn leading_addresses(name: &str) -> u8 {
    name.split('_').filter(|part| matches!(*part, "o" | "b" | "c")).count() as u8
}
