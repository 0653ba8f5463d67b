//! Conversions between number formats, and packing with saturation.

use wavestep_code::isa::Capture;

use crate::semantics::float::{Bf16, Env, F16, F32, F64, Float, FloatFormat, Host, Number, Small};
use crate::semantics::valu::operation::{Lane, Word, operations, saturate};
use crate::state::mode::Rounding;

/// Truncates and saturates. A NaN gives 0.
#[inline(always)]
fn to_integer<From: Float, To: Word>(e: &Env, a: From) -> To {
    let min = if To::KIND.signed { -1 << (To::KIND.bits - 1) } else { 0 };
    To::load(e.to_int(a, min, min + (1 << To::KIND.bits) - 1) as u64)
}

/// For a number that is already whole. Captured chips take a NaN for the infinity of its sign.
fn whole_to_integer(e: &Env, a: F32) -> i32 {
    let integer = to_integer(e, a);
    match (a.is_nan() && e.mode().is_captured(), a.is_negative()) {
        (true, true) => i32::MIN,
        (true, false) => i32::MAX,
        (false, _) => integer,
    }
}

/// -1 to 1, or 0 to 1, spread over the range of a 16-bit integer.
fn normalised<From: Float, To: Word>(e: &Env, a: From) -> To {
    let (lowest, scale) = if To::KIND.signed { (-1.0, 32767.0) } else { (0.0, 65535.0) };
    To::load((e.input(a).to_f64().clamp(lowest, 1.0) * scale).round_ties_even() as i64 as u64)
}

/// Stands for one of the two 8-bit formats, whose details depend on the target.
trait Byte {
    fn format(e: &Lane) -> FloatFormat;
}

struct Fp8;
struct Bf8;

impl Byte for Fp8 {
    #[inline(always)]
    fn format(e: &Lane) -> FloatFormat {
        // Leaving the rare format out keeps the widths constant in a SIMD loop.
        e.doubt_if(e.controls.ue5m3);
        match (e.controls.ue5m3 && !e.is_quick(), e.mode().fnuz_fp8) {
            (true, _) => FloatFormat::UE5M3,
            (_, true) => FloatFormat::FP8_FNUZ,
            (_, false) => FloatFormat::FP8,
        }
    }
}

impl Byte for Bf8 {
    #[inline(always)]
    fn format(e: &Lane) -> FloatFormat {
        if e.mode().fnuz_fp8 { FloatFormat::BF8_FNUZ } else { FloatFormat::BF8 }
    }
}

/// To or from an 8-bit float, gfx12 keeps neither the sign nor the payload of a NaN.
fn plain_nan(e: &Env, number: Number) -> Number {
    match number {
        Number::Nan { .. } if e.mode().follows(Capture::Gfx1201) => Number::DEFAULT_NAN,
        other => other,
    }
}

#[inline(always)]
fn widen<From: Byte, To: Float>(e: &Lane, byte: u8) -> To {
    const UE5M3_NAN_AS_F32: u64 = 0x7fa3_d000;
    let (small, code) = (Small::new(From::format(e)), u32::from(byte));
    e.usually(To::from_host(Host::nearest(small.finite_value(code).into())), !small.is_finite(code), || {
        if e.controls.ue5m3 && byte == u8::MAX {
            return To::from_bits(UE5M3_NAN_AS_F32);
        }
        let number = plain_nan(e, From::format(e).decode(byte.into()));
        To::from_bits(e.with_denormals(true, || e.encode(To::FORMAT, number)))
    })
}

#[inline(always)]
fn narrow<From: Float<Host = f32>, To: Byte>(e: &Lane, a: From) -> u8 {
    let (code, is_outside) =
        Small::new(To::format(e)).code(a.flushed_if(e.mode().flushes_inputs(From::FORMAT)).to_host());
    e.usually(code as u8, is_outside, || e.encode(To::format(e), plain_nan(e, e.decode(From::FORMAT, a.bits()))) as u8)
}

fn narrow_stochastically<From: Float>(e: &Env, a: From, to: FloatFormat, random: u32) -> u64 {
    e.encode_stochastic(to, plain_nan(e, e.decode(From::FORMAT, a.bits())), random)
}

/// Saturates each of four bytes to a nibble.
fn pack_nibbles(a: u32, saturate: fn(u8) -> u8) -> u16 {
    a.to_be_bytes().into_iter().fold(0, |packed, byte| packed << 4 | u16::from(saturate(byte) & 15))
}

operations! {
    "Converts a number to f32."
    [F16 hot "cvt_f32_f16", F64 quick "cvt_f32_f64"]
    (e, a: T) -> F32 { e.convert(a) }

    "Converts a bf16 number to f32."
    [Bf16 quick "cvt_f32_bf16"]
    (_, a: T) -> F32 { F32(a.0 << 16) }

    "Converts an f32 number to another format."
    [F16 hot "cvt_f16_f32", F64 quick "cvt_f64_f32"]
    (e, a: F32) -> T { e.convert(a) }

    "Converts an integer to f32."
    [u32 hot "cvt_f32_u32", i32 hot "cvt_f32_i32"]
    (e, a: T) -> F32 { e.int_to_float(a.into()) }

    "Converts an integer to f64."
    [u32 quick "cvt_f64_u32", i32 quick "cvt_f64_i32"]
    (e, a: T) -> F64 { e.int_to_float(a.into()) }

    "Converts an integer to f16."
    [u16 quick "cvt_f16_u16", i16 quick "cvt_f16_i16"]
    (e, a: T) -> F16 { e.int_to_float(a.into()) }

    "Converts the unsigned byte 0 to f32."
    [u32 quick "cvt_f32_ubyte0"]
    (e, a: T) -> F32 { e.int_to_float((a & 0xff).into()) }

    "Converts the unsigned byte 1 to f32."
    [u32 quick "cvt_f32_ubyte1"]
    (e, a: T) -> F32 { e.int_to_float((a >> 8 & 0xff).into()) }

    "Converts the unsigned byte 2 to f32."
    [u32 quick "cvt_f32_ubyte2"]
    (e, a: T) -> F32 { e.int_to_float((a >> 16 & 0xff).into()) }

    "Converts the unsigned byte 3 to f32."
    [u32 quick "cvt_f32_ubyte3"]
    (e, a: T) -> F32 { e.int_to_float((a >> 24).into()) }

    "Converts a signed nibble to that many sixteenths."
    [i32 plain "cvt_off_f32_i4"]
    (_, a: T) -> F32 { F32::from_host((a << 28 >> 28) as f32 / 16.0) }

    "Converts an f32 number to an integer, toward zero and with saturation. A NaN gives 0."
    [u32 quick "cvt_u32_f32", i32 quick "cvt_i32_f32"]
    (e, a: F32) -> T { to_integer(e, a) }

    "Converts an f64 number to an integer, toward zero and with saturation. A NaN gives 0."
    [u32 quick "cvt_u32_f64", i32 quick "cvt_i32_f64"]
    (e, a: F64) -> T { to_integer(e, a) }

    "Converts an f16 number to an integer, toward zero and with saturation. A NaN gives 0."
    [u16 quick "cvt_u16_f16", i16 quick "cvt_i16_f16"]
    (e, a: F16) -> T { to_integer(e, a) }

    "Converts a number to an integer, rounding down."
    [i32 plain "cvt_flr_i32_f32 cvt_floor_i32_f32"]
    (e, a: F32) -> T { whole_to_integer(e, e.round_to_integer(a, Rounding::Down)) }

    "Converts a number to the nearest integer, rounding a tie up."
    [i32 plain "cvt_rpi_i32_f32 cvt_nearest_i32_f32"]
    (e, a: F32) -> T { whole_to_integer(e, e.evaluate(a, |_, x| (x + 0.5).floor())) }

    "Extends a 16-bit integer to 32 bits."
    [u16 quick "cvt_u32_u16", i16 quick "cvt_i32_i16"]
    (_, a: T) -> i32 { a.into() }

    "Converts a number to a normalised 16-bit integer."
    [u16 plain "cvt_norm_u16_f16", i16 plain "cvt_norm_i16_f16"]
    (e, a: F16) -> T { normalised(e, a) }

    "Converts two f32 numbers to normalised 16-bit integers, and packs them."
    [u16 plain "cvt_pknorm_u16_f32 cvt_pk_norm_u16_f32", i16 plain "cvt_pknorm_i16_f32 cvt_pk_norm_i16_f32"]
    (e, a: F32, b: F32) -> [T; 2] { [normalised(e, a), normalised(e, b)] }

    "Converts two f16 numbers to normalised 16-bit integers, and packs them."
    [u16 plain "cvt_pknorm_u16_f16 cvt_pk_norm_u16_f16", i16 plain "cvt_pknorm_i16_f16 cvt_pk_norm_i16_f16"]
    (e, a: F16, b: F16) -> [T; 2] { [normalised(e, a), normalised(e, b)] }

    "Converts two numbers to 16-bit integers, toward zero and with saturation, and packs them."
    [u16 plain "cvt_pk_u16_f32", i16 plain "cvt_pk_i16_f32"]
    (e, a: F32, b: F32) -> [T; 2] { [to_integer(e, a), to_integer(e, b)] }

    "Converts two numbers to f16, rounding toward zero, and packs them."
    [F16 quick "cvt_pkrtz_f16_f32 cvt_pk_rtz_f16_f32"]
    (e, a: F32, b: F32) -> [T; 2] { [e.convert_toward_zero(a), e.convert_toward_zero(b)] }

    "Converts two numbers to 16 bits, rounding to nearest even, and packs them."
    [F16 quick "cvt_pk_f16_f32", Bf16 hot "cvt_pk_bf16_f32"]
    (e, a: F32, b: F32) -> [T; 2] {
        e.with_rounding(Rounding::NearestEven, #[inline(always)] || [e.convert(a), e.convert(b)])
    }

    "Converts a number to 16 bits, with the second source as random bits for the rounding."
    [F16 plain "cvt_sr_f16_f32", Bf16 plain "cvt_sr_bf16_f32"]
    (e, a: F32, random: u32) -> T { T::from_bits(narrow_stochastically(e, a, T::FORMAT, random)) }

    "Converts two numbers to 16 bits, with the halves of the third source as random bits for the rounding."
    [F16 plain "cvt_sr_pk_f16_f32", Bf16 plain "cvt_sr_pk_bf16_f32"]
    (e, a: F32, b: F32, random: [u16; 2]) -> [T; 2] {
        [(a, random[0]), (b, random[1])]
            .map(|(value, random)| T::from_bits(narrow_stochastically(e, value, T::FORMAT, u32::from(random) << 16)))
    }

    "Converts a number to a byte with saturation, and puts it in the byte of the last source that the second names."
    [u32 quick "cvt_pk_u8_f32 cvt_pkaccum_u8_f32"]
    (e, a: F32, place: T, bytes: T) -> T {
        let byte: u8 = to_integer(e, e.round_to_integer(a, e.mode().rounding(F32::FORMAT)));
        bytes & !(0xff << (place % 4 * 8)) | T::from(byte) << (place % 4 * 8)
    }

    "Saturates two unsigned integers to 16 bits, and packs them."
    [u16 plain "cvt_pk_u16_u32"]
    (_, a: u32, b: u32) -> [T; 2] { [saturate(a.into()), saturate(b.into())] }

    "Saturates two signed integers to 16 bits, and packs them."
    [i16 plain "cvt_pk_i16_i32"]
    (_, a: i32, b: i32) -> [T; 2] { [saturate(a.into()), saturate(b.into())] }

    "Saturates two signed 16-bit integers to unsigned bytes, and packs them."
    [u8 plain "sat_pk_u8_i16"]
    (_, a: [i16; 2]) -> [T; 2] { a.map(|half| saturate(half.into())) }

    "Saturates four signed bytes to nibbles, and packs them."
    [u32 plain "sat_pk4_i4_i8"]
    (_, a: T) -> u16 { pack_nibbles(a, |byte| (byte as i8).clamp(-8, 7) as u8) }

    "Saturates four unsigned bytes to nibbles, and packs them."
    [u32 plain "sat_pk4_u4_u8"]
    (_, a: T) -> u16 { pack_nibbles(a, |byte| byte.min(15)) }

    "Shifts two signed integers right by the third source, saturates them to bytes, and packs them."
    [u8 plain "ashr_pk_u8_i32", i8 plain "ashr_pk_i8_i32"]
    (_, a: i32, b: i32, shift: u32) -> [T; 2] { [a, b].map(|value| saturate(value.wrapping_shr(shift).into())) }

    "Converts an 8-bit float to f32."
    [Fp8 quick "cvt_f32_fp8", Bf8 quick "cvt_f32_bf8"]
    (e, a: u8) -> F32 { widen::<T, _>(e, a) }

    "Converts an 8-bit float to f16."
    [Fp8 plain "cvt_f16_fp8", Bf8 plain "cvt_f16_bf8"]
    (e, a: u8) -> F16 { widen::<T, _>(e, a) }

    "Converts two 8-bit floats to f32."
    [Fp8 quick "cvt_pk_f32_fp8", Bf8 quick "cvt_pk_f32_bf8"]
    (e, a: [u8; 2]) -> [F32; 2] { [widen::<T, _>(e, a[0]), widen::<T, _>(e, a[1])] }

    "Converts two 8-bit floats to f16."
    [Fp8 plain "cvt_pk_f16_fp8", Bf8 plain "cvt_pk_f16_bf8"]
    (e, a: [u8; 2]) -> [F16; 2] { a.map(|byte| widen::<T, _>(e, byte)) }

    "Converts two f32 numbers to 8-bit floats, into one half of the destination."
    [Fp8 quick "cvt_pk_fp8_f32", Bf8 quick "cvt_pk_bf8_f32"]
    (e, a: F32, b: F32) -> [u8; 2] { [narrow::<_, T>(e, a), narrow::<_, T>(e, b)] }

    "Converts two f16 numbers to 8-bit floats, into one half of the destination."
    [Fp8 plain "cvt_pk_fp8_f16", Bf8 plain "cvt_pk_bf8_f16"]
    (e, a: [F16; 2]) -> [u8; 2] { a.map(|value| narrow::<_, T>(e, value)) }

    "Converts an f32 number to one byte of the destination, with the second source as random bits for the rounding."
    [Fp8 plain "cvt_sr_fp8_f32", Bf8 plain "cvt_sr_bf8_f32"]
    (e, a: F32, random: u32) -> u8 { narrow_stochastically(e, a, T::format(e), random) as u8 }

    "Converts an f16 number to one byte of the destination, with the second source as random bits for the rounding."
    [Fp8 plain "cvt_sr_fp8_f16", Bf8 plain "cvt_sr_bf8_f16"]
    (e, a: F16, random: u32) -> u8 { narrow_stochastically(e, a, T::format(e), random) as u8 }
}
