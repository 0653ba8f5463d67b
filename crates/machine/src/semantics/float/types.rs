//! The bits of a float, typed by its format, and the host's type that holds it exactly.

use std::ops::{Add, Mul, Neg};

use super::unfused;
use crate::state::float_format::FloatFormat;

/// `f32` or `f64`.
pub trait Host: Copy + Default + PartialOrd + Add<Output = Self> + Mul<Output = Self> + Into<f64> {
    fn nearest(value: f64) -> Self;
    /// `self * factor + addend`, rounded once.
    fn fused(self, factor: Self, addend: Self) -> Self;
}

macro_rules! host {
    ($host:ty, $software_fma:path) => {
        impl Host for $host {
            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn fused(self, factor: Self, addend: Self) -> Self {
                if cfg!(target_family = "wasm") {
                    $software_fma(self, factor, addend)
                } else {
                    self.mul_add(factor, addend)
                }
            }
        }
    };
}

host!(f32, libm::fmaf);
host!(f64, libm::fma);

pub trait Float: Copy + PartialEq + Neg<Output = Self> {
    const FORMAT: FloatFormat;
    type Host: Host;

    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
    /// Exact, except for a NaN's payload.
    fn to_host(self) -> Self::Host;
    /// Rounds to nearest even. A NaN gives some NaN.
    fn from_host(value: Self::Host) -> Self;

    /// A fused multiply-add by the host, and whether it may have been rounded twice to a wrong result.
    #[inline(always)]
    fn host_fma(a: Self, b: Self, c: Self) -> (Self, bool) {
        // The product is exact in an f64. The second rounding can only go wrong if the first changed the sum, and left
        // it on a tie of the narrower format, which has at least 28 trailing zeros.
        let (product, addend) = (a.to_f64() * b.to_f64(), c.to_f64());
        let sum = product + addend;
        let inexact = (sum - product != addend) | (sum - addend != product);
        let result = Self::from_host(Host::nearest(sum));
        (result, inexact & (sum.to_bits() << 36 == 0))
    }

    /// What an invalid operation returns.
    #[inline(always)]
    fn default_nan() -> Self {
        -Self::from_bits(Self::FORMAT.exponent_mask()).quieted()
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self.to_host().into()
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self::from_bits(self.bits() & Self::FORMAT.magnitude_mask())
    }

    #[inline(always)]
    fn is_negative(self) -> bool {
        self.bits() & Self::FORMAT.sign_bit() != 0
    }

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.abs().bits() > Self::FORMAT.exponent_mask()
    }

    #[inline(always)]
    fn is_infinite(self) -> bool {
        self.abs().bits() == Self::FORMAT.exponent_mask()
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.abs().bits() == 0
    }

    #[inline(always)]
    fn is_signalling(self) -> bool {
        self.is_nan() & (self != self.quieted())
    }

    /// For a NaN.
    #[inline(always)]
    fn quieted(self) -> Self {
        Self::from_bits(self.bits() | 1 << (Self::FORMAT.fraction_bits - 1))
    }

    /// The exponent field, with its bias.
    #[inline(always)]
    fn exponent(self) -> i32 {
        (self.abs().bits() >> Self::FORMAT.fraction_bits) as i32
    }

    /// A denormal becomes the zero of its sign.
    #[inline(always)]
    fn flushed(self) -> Self {
        if self.exponent() == 0 { Self::from_bits(self.bits() & Self::FORMAT.sign_bit()) } else { self }
    }

    #[inline(always)]
    fn with_sign(self, negative: bool) -> Self {
        if negative { -self.abs() } else { self.abs() }
    }
}

macro_rules! float {
    ($name:ident($bits:ty): $format:ident, $host:ty { $($conversions:item)* }) => {
        /// Equality is that of the bits.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub $bits);

        impl Neg for $name {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self::from_bits(self.bits() ^ Self::FORMAT.sign_bit())
            }
        }

        impl Float for $name {
            const FORMAT: FloatFormat = FloatFormat::$format;
            type Host = $host;

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                Self(bits as $bits)
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                self.0.into()
            }

            $(#[inline(always)] $conversions)*
        }
    };
}

float!(F64(u64): F64, f64 {
    fn to_host(self) -> f64 {
        f64::from_bits(self.0)
    }

    fn from_host(value: f64) -> Self {
        Self(value.to_bits())
    }

    fn host_fma(a: Self, b: Self, c: Self) -> (Self, bool) {
        let (a, b, c) = (a.to_host(), b.to_host(), c.to_host());
        let (result, is_doubtful) =
            if cfg!(target_family = "wasm") { unfused::fma(a, b, c) } else { (a.fused(b, c), false) };
        (Self::from_host(result), is_doubtful)
    }
});

float!(F32(u32): F32, f32 {
    fn to_host(self) -> f32 {
        f32::from_bits(self.0)
    }

    fn from_host(value: f32) -> Self {
        Self(value.to_bits())
    }

    #[cfg(not(target_family = "wasm"))]
    fn host_fma(a: Self, b: Self, c: Self) -> (Self, bool) {
        (Self::from_host(a.to_host().fused(b.to_host(), c.to_host())), false)
    }
});

// These conversions have no branches, so that loops over them compile to SIMD.
float!(F16(u16): F16, f32 {
    fn to_host(self) -> f32 {
        let moved = u32::from(self.0 & 0x7fff) << 13;
        let rebiased = moved + (112 << 23);
        let denormal = f32::from_bits(rebiased + (1 << 23)) - f32::from_bits(113 << 23);
        let magnitude = if moved < 1 << 23 { denormal.to_bits() } else { rebiased };
        let special = if moved >= 31 << 23 { 0xff << 23 } else { 0 };
        f32::from_bits(u32::from(self.0 >> 15) << 31 | magnitude | special)
    }

    fn from_host(value: f32) -> Self {
        let magnitude = value.abs().to_bits();
        // Adding a half leaves multiples of the smallest f16 denormal in the low bits, rounded by the host.
        let denormal = (value.abs() + 0.5).to_bits().wrapping_sub(0.5f32.to_bits());
        let normal = (magnitude + 0xfff + (magnitude >> 13 & 1)).wrapping_sub(112 << 23) >> 13;
        let number = if magnitude < 113 << 23 { denormal } else { normal.min(0x7c00) };
        Self((value.to_bits() >> 31 << 15 | if value.is_nan() { 0x7e00 } else { number }) as u16)
    }

    fn host_fma(a: Self, b: Self, c: Self) -> (Self, bool) {
        // As in the general case, with f32 for the wider format.
        let (product, addend) = (a.to_host() * b.to_host(), c.to_host());
        let sum = product + addend;
        let inexact = (sum - product != addend) | (sum - addend != product);
        (Self::from_host(sum), inexact & (sum.to_bits() << 20 == 0))
    }
});

float!(Bf16(u16): BF16, f32 {
    fn to_host(self) -> f32 {
        f32::from_bits(u32::from(self.0) << 16)
    }

    fn from_host(value: f32) -> Self {
        let rounded = value.to_bits().wrapping_add(0x7fff + (value.to_bits() >> 16 & 1)) >> 16;
        Self(if value.is_nan() { 0x7fc0 } else { rounded as u16 })
    }
});
