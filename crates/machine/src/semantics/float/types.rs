//! The bits of a float, typed by its format, and the host's type that holds it exactly.

use std::hint::select_unpredictable as select;
use std::ops::{Add, Mul, Neg, Sub};

use super::small::Small;
use super::unfused;
use crate::state::float_format::FloatFormat;

/// Adding this rounds a number of modest size to a whole one, and leaves that in the low bits of the sum.
pub(super) const WHOLE_SHIFT: f64 = (3u64 << 51) as f64;

/// `f32` or `f64`.
pub trait Host: Copy + Default + PartialOrd + Add<Output = Self> + Mul<Output = Self> + Into<f64> {
    fn nearest(value: f64) -> Self;
    /// Adds this times each factor to its sum, rounding once.
    fn add_fused<const N: usize>(self, factors: &[Self; N], sums: &mut [Self; N]);

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }
}

macro_rules! host {
    ($host:ty, $float:ident, $software_fma:path) => {
        impl Host for $host {
            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn add_fused<const N: usize>(self, factors: &[Self; N], sums: &mut [Self; N]) {
                let (addends, mut is_doubtful) = (*sums, false);
                for at in 0..N {
                    let float = $float::from_host;
                    let (sum, doubt) = $float::host_fma(float(self), float(factors[at]), float(addends[at]));
                    sums[at] = sum.to_host();
                    is_doubtful |= doubt | (!HAS_FMA & sums[at].is_nan());
                }
                if is_doubtful {
                    *sums = std::array::from_fn(|at| $software_fma(self, factors[at], addends[at]));
                }
            }
        }
    };
}

host!(f32, F32, libm::fmaf);
host!(f64, F64, libm::fma);

/// Whether `mul_add` is an instruction of the host.
const HAS_FMA: bool = !cfg!(target_family = "wasm");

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
    fn host_fma(a: Self, b: Self, c: Self) -> (Self, bool);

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
        top::<Self>(self.bits()) & top::<Self>(Self::FORMAT.sign_bit()) != 0
    }

    #[inline(always)]
    fn is_nan(self) -> bool {
        rank(self) > top::<Self>(Self::FORMAT.exponent_mask())
    }

    #[inline(always)]
    fn is_infinite(self) -> bool {
        rank(self) == top::<Self>(Self::FORMAT.exponent_mask())
    }

    #[inline(always)]
    fn is_finite(self) -> bool {
        self.exponent() <= 2 * Self::FORMAT.bias
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        rank(self) == 0
    }

    #[inline(always)]
    fn is_quiet_nan(self) -> bool {
        top::<Self>(self.abs().bits()) >= top::<Self>(Self::default_nan().abs().bits())
    }

    #[inline(always)]
    fn is_signalling(self) -> bool {
        self.is_nan() & !self.is_quiet_nan()
    }

    /// For a NaN.
    #[inline(always)]
    fn quieted(self) -> Self {
        Self::from_bits(self.bits() | 1 << (Self::FORMAT.fraction_bits - 1))
    }

    /// The exponent field, with its bias.
    #[inline(always)]
    fn exponent(self) -> i32 {
        top::<Self>(self.abs().bits()) >> (Self::FORMAT.fraction_bits % 32)
    }

    /// A denormal becomes the zero of its sign.
    #[inline(always)]
    fn flushed(self) -> Self {
        self.flushed_if(true)
    }

    #[inline(always)]
    fn flushed_if(self, flushes: bool) -> Self {
        let cleared = select(flushes, Self::FORMAT.magnitude_mask(), 0);
        Self::from_bits(self.bits() & !cleared | select(self.exponent() == 0, 0, self.bits()))
    }

    /// The other number if the condition holds. This works on dwords, as [`top`] does.
    #[inline(always)]
    fn unless(self, condition: bool, other: Self) -> Self {
        let dword = |shift: u32| select(condition, (other.bits() >> shift) as u32, (self.bits() >> shift) as u32);
        Self::from_bits(u64::from(dword(0)) | u64::from(dword(32)) << 32)
    }

    #[inline(always)]
    fn with_sign(self, negative: bool) -> Self {
        let sign = select(negative, top::<Self>(Self::FORMAT.sign_bit()) as u32, 0);
        Self::from_bits(self.abs().bits() | u64::from(sign) << (Self::FORMAT.width().max(32) - 32))
    }
}

/// The dword with the sign and the exponent. Registers hold the halves of an f64 apart, so a test that looks at dwords
/// takes half the SIMD instructions of one that joins them.
#[inline(always)]
fn top<T: Float>(bits: u64) -> i32 {
    (if T::FORMAT.width() == 64 { bits >> 32 } else { bits }) as i32
}

/// The top dword of the magnitude, made odd if any bit below it is set.
#[inline(always)]
fn rank<T: Float>(value: T) -> i32 {
    top::<T>(value.abs().bits()) | i32::from((T::FORMAT.width() == 64) & (value.bits() as u32 != 0))
}

/// A sum, and whether it was rounded.
#[inline(always)]
fn rounded_sum<V: Host + Sub<Output = V>>(a: V, b: V) -> (V, bool) {
    let sum = a + b;
    (sum, (sum - a != b) | (sum - b != a))
}

macro_rules! float {
    ($name:ident($bits:ty): $format:ident, $host:ty { $($conversions:item)* }) => {
        /// Equality is that of the bits. Sixteen of them take up a dword, as they do in a SIMD loop.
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
                Self((bits & u64::MAX >> (64 - Self::FORMAT.width())) as $bits)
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
        let (result, is_doubtful) = if HAS_FMA { (a.mul_add(b, c), false) } else { unfused::fma(a, b, c) };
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

    fn host_fma(a: Self, b: Self, c: Self) -> (Self, bool) {
        if HAS_FMA {
            return (Self::from_host(a.to_host().mul_add(b.to_host(), c.to_host())), false);
        }
        // The product is exact in an f64. The second rounding can only go wrong if the first changed the sum, and left
        // it on a tie of the narrower format, which has at least 28 trailing zeros.
        let (sum, is_inexact) = rounded_sum(a.to_f64() * b.to_f64(), c.to_f64());
        (Self::from_host(sum as f32), is_inexact & (sum.to_bits() << 36 == 0))
    }
});

float!(F16(u32): F16, f32 {
    fn to_host(self) -> f32 {
        let magnitude = self.0 & 0x7fff;
        let special = select(magnitude >= 0x7c00, 0xff << 23, 0);
        f32::from_bits(self.0 >> 15 << 31 | Small::new(Self::FORMAT).widened(magnitude).to_bits() | special)
    }

    fn from_host(value: f32) -> Self {
        let magnitude = select(value.is_nan(), 0x7e00, Small::new(Self::FORMAT).narrowed(value).min(0x7c00));
        Self(value.to_bits() >> 31 << 15 | magnitude)
    }

    fn host_fma(a: Self, b: Self, c: Self) -> (Self, bool) {
        // As an f32 is worked out in f64.
        let (sum, is_inexact) = rounded_sum(a.to_host() * b.to_host(), c.to_host());
        (Self::from_host(sum), is_inexact & (sum.to_bits() << 20 == 0))
    }
});

float!(Bf16(u32): BF16, f32 {
    fn to_host(self) -> f32 {
        f32::from_bits(self.0 << 16)
    }

    fn from_host(value: f32) -> Self {
        let rounded = value.to_bits().wrapping_add(0x7fff + (value.to_bits() >> 16 & 1)) >> 16;
        Self(select(value.is_nan(), 0x7fc0, rounded))
    }

    fn host_fma(a: Self, b: Self, c: Self) -> (Self, bool) {
        // A product may be out of an f32's range, so there are two roundings before the last.
        let (wide, is_inexact) = rounded_sum(a.to_f64() * b.to_f64(), c.to_f64());
        let sum = wide as f32;
        (Self::from_host(sum), (is_inexact | (f64::from(sum) != wide)) & (sum.to_bits() & 0xffff == 0x8000))
    }
});
