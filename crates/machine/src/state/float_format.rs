//! Floating-point formats as data: from bits to an exact number, and back with one rounding.

use wavestep_code::isa::Family;

use super::mode::Rounding;

/// Which codes of a format are no finite numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Specials {
    /// The top exponent holds the infinities and NaNs.
    Ieee,
    /// The one magnitude of all ones is NaN.
    TopIsNan,
    /// The code of -0 is NaN (AMD's FNUZ).
    NegativeZeroIsNan,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFormat {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    pub bias: i32,
    signed: bool,
    specials: Specials,
}

/// Exactly `significand` times two to the `exponent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finite {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Finite(Finite),
    Infinite {
        negative: bool,
    },
    /// The payload is the fraction, moved to the top of the word, where its quiet bit is bit 63.
    Nan {
        negative: bool,
        payload: u64,
    },
}

impl Number {
    /// What an invalid operation returns. AMD's has the sign bit set.
    pub const DEFAULT_NAN: Self = Self::Nan { negative: true, payload: 1 << 63 };

    /// Times two to the `power`.
    pub fn scaled(self, power: i32) -> Self {
        match self {
            Self::Finite(finite) => Self::Finite(Finite { exponent: finite.exponent.saturating_add(power), ..finite }),
            other => other,
        }
    }
}

impl Finite {
    /// The exponent of the leading bit.
    pub fn magnitude(self) -> i32 {
        self.exponent.saturating_add(127 - self.significand.leading_zeros() as i32)
    }

    /// The same number, with its leading bit at bit 125, which leaves room for a sum.
    pub(crate) fn normalised(self) -> Self {
        let shift = self.significand.leading_zeros().saturating_sub(2);
        Self { significand: self.significand << shift, exponent: self.exponent - shift as i32, ..self }
    }
}

/// Shifts right, and sets bit 0 if any set bit is lost.
pub(crate) fn shift_sticky(value: u128, distance: u32) -> u128 {
    let kept = value.checked_shr(distance).unwrap_or(0);
    kept | u128::from(kept.checked_shl(distance).unwrap_or(0) != value)
}

impl FloatFormat {
    pub const F64: Self = Self::new(11, 52, Specials::Ieee);
    pub const F32: Self = Self::new(8, 23, Specials::Ieee);
    pub const F16: Self = Self::new(5, 10, Specials::Ieee);
    pub const BF16: Self = Self::new(8, 7, Specials::Ieee);
    pub const FP8: Self = Self::new(4, 3, Specials::TopIsNan);
    pub const BF8: Self = Self::new(5, 2, Specials::Ieee);
    pub const FP8_FNUZ: Self = Self { bias: 8, ..Self::new(4, 3, Specials::NegativeZeroIsNan) };
    pub const BF8_FNUZ: Self = Self { bias: 16, ..Self::new(5, 2, Specials::NegativeZeroIsNan) };
    pub const UE5M3: Self = Self { signed: false, ..Self::new(5, 3, Specials::TopIsNan) };
    pub const FP6: Self = Self::new(2, 3, Specials::None);
    pub const BF6: Self = Self::new(3, 2, Specials::None);
    pub const FP4: Self = Self::new(2, 1, Specials::None);

    const fn new(exponent_bits: u32, fraction_bits: u32, specials: Specials) -> Self {
        Self { exponent_bits, fraction_bits, bias: (1 << (exponent_bits - 1)) - 1, signed: true, specials }
    }

    /// E4M3 as this family has it.
    pub fn fp8(family: Family) -> Self {
        if family.features().fnuz_fp8 { Self::FP8_FNUZ } else { Self::FP8 }
    }

    /// E5M2 as this family has it.
    pub fn bf8(family: Family) -> Self {
        if family.features().fnuz_fp8 { Self::BF8_FNUZ } else { Self::BF8 }
    }

    /// The format that a word of a mnemonic, such as `bf16` or `fp6`, stands for.
    pub fn by_name(name: &str, family: Family) -> Option<Self> {
        Some(match name {
            "f64" => Self::F64,
            "f32" => Self::F32,
            "f16" => Self::F16,
            "bf16" => Self::BF16,
            "fp8" => Self::fp8(family),
            "bf8" => Self::bf8(family),
            "fp6" => Self::FP6,
            "bf6" => Self::BF6,
            "fp4" | "f4" => Self::FP4,
            _ => return None,
        })
    }

    pub const fn width(self) -> u32 {
        self.signed as u32 + self.exponent_bits + self.fraction_bits
    }

    /// 0 if the format has no sign.
    pub const fn sign_bit(self) -> u64 {
        (self.signed as u64) << (self.exponent_bits + self.fraction_bits)
    }

    pub const fn exponent_mask(self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    pub const fn fraction_mask(self) -> u64 {
        (1 << self.fraction_bits) - 1
    }

    pub const fn magnitude_mask(self) -> u64 {
        self.exponent_mask() | self.fraction_mask()
    }

    pub const fn one(self) -> u64 {
        (self.bias as u64) << self.fraction_bits
    }

    /// The bits of the largest finite number.
    #[inline]
    pub const fn largest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.exponent_mask() - 1,
            Specials::TopIsNan => self.magnitude_mask() - 1,
            Specials::NegativeZeroIsNan | Specials::None => self.magnitude_mask(),
        }
    }

    pub fn decode(self, bits: u64) -> Number {
        let (negative, magnitude) = (bits & self.sign_bit() != 0, bits & self.magnitude_mask());
        let fraction = bits & self.fraction_mask();
        if magnitude > self.largest() {
            return match self.specials {
                Specials::Ieee if fraction == 0 => Number::Infinite { negative },
                Specials::Ieee => Number::Nan { negative, payload: fraction << (64 - self.fraction_bits) },
                _ => Number::DEFAULT_NAN,
            };
        }
        if self.specials == Specials::NegativeZeroIsNan && negative && magnitude == 0 {
            return Number::DEFAULT_NAN;
        }
        let field = (magnitude >> self.fraction_bits) as i32;
        let significand = (fraction | u64::from(field != 0) << self.fraction_bits).into();
        Number::Finite(Finite { negative, significand, exponent: field.max(1) - self.bias - self.fraction_bits as i32 })
    }

    /// The value of these bits, which an f64 always holds exactly.
    pub fn to_f64(self, bits: u64) -> f64 {
        let (negative, magnitude) = match self.decode(bits) {
            Number::Finite(finite) => {
                (finite.negative, libm::scalbn(finite.significand as u64 as f64, finite.exponent))
            }
            Number::Infinite { negative } => (negative, f64::INFINITY),
            Number::Nan { negative, .. } => (negative, f64::NAN),
        };
        if negative { -magnitude } else { magnitude }
    }

    /// The bits of the nearest value. One that is too large gives [`Self::infinity`].
    pub fn nearest(self, value: f64) -> u64 {
        match Self::F64.decode(value.to_bits()) {
            Number::Finite(finite) => match self.round(finite, Rounding::NearestEven).0 {
                magnitude if magnitude > self.largest() => self.infinity(finite.negative),
                magnitude => self.with_sign(finite.negative, magnitude),
            },
            Number::Infinite { negative } => self.infinity(negative),
            Number::Nan { negative, payload } => self.nan(negative, payload),
        }
    }

    /// The bits of the rounded magnitude, which are above [`Self::largest`] on overflow, and whether they are inexact.
    pub(crate) fn round(self, value: Finite, rounding: Rounding) -> (u64, bool) {
        if value.significand == 0 {
            return (0, false);
        }
        let lowest = 1 - self.bias;
        let binade = value.magnitude().max(lowest);
        if binade >= lowest + (1 << self.exponent_bits) {
            return (u64::MAX, true);
        }
        // Two bits more than the result has: the one that is worth a half, and a sticky one.
        let excess = (binade - self.fraction_bits as i32 - 2).saturating_sub(value.exponent);
        let extended = match u32::try_from(excess) {
            Ok(excess) => shift_sticky(value.significand, excess),
            Err(_) => value.significand << excess.unsigned_abs(),
        } as u64;
        let (kept, rest) = (extended >> 2, extended & 3);
        let away = match rounding {
            Rounding::NearestEven => rest + (kept & 1) > 2,
            _ => rest != 0 && rounding.leads_away_from_zero(value.negative),
        };
        ((((binade - lowest) as u64) << self.fraction_bits) + kept + u64::from(away), rest != 0)
    }

    /// Whether it would still be below the smallest normal number if it were rounded with no limit to the exponent.
    pub(crate) fn is_tiny(self, value: Finite, rounding: Rounding) -> bool {
        let doubled = Finite { exponent: value.exponent.saturating_add(1), ..value };
        self.round(doubled, rounding).0 < 2 << self.fraction_bits
    }

    /// Adds the sign, as far as the format has one for this magnitude.
    #[inline]
    pub(crate) fn with_sign(self, negative: bool, magnitude: u64) -> u64 {
        let has_no_such_zero = magnitude == 0 && self.specials == Specials::NegativeZeroIsNan;
        match (negative, self.signed) {
            (true, false) => 0,
            (true, true) if !has_no_such_zero => self.sign_bit() | magnitude,
            _ => magnitude,
        }
    }

    /// Infinity, or what stands in for it: NaN in the signed 8-bit formats, and otherwise the largest number.
    pub fn infinity(self, negative: bool) -> u64 {
        match self.specials {
            Specials::Ieee => self.with_sign(negative, self.exponent_mask()),
            Specials::TopIsNan | Specials::NegativeZeroIsNan if self.signed => self.nan(negative, 0),
            _ => self.with_sign(negative, self.largest()),
        }
    }

    /// A quiet NaN with as much of the payload as fits, or the largest number in a format without NaNs.
    pub(crate) fn nan(self, negative: bool, payload: u64) -> u64 {
        let sign = if negative { self.sign_bit() } else { 0 };
        match self.specials {
            Specials::Ieee => sign | self.exponent_mask() | (payload | 1 << 63) >> (64 - self.fraction_bits),
            Specials::NegativeZeroIsNan => self.sign_bit(),
            Specials::TopIsNan | Specials::None => sign | self.magnitude_mask(),
        }
    }
}
