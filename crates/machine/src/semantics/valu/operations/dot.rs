//! Dot products of the elements packed in two registers.

use crate::semantics::float::{Bf16, DotAdder, F16, F32, Float, FloatFormat};
use crate::semantics::valu::operation::{Lane, Word, operations};

/// The sum of the products of `32 / BITS` pairs of integers.
#[inline(always)]
fn integer_dot<const BITS: u32>(a: u32, b: u32, signed: [bool; 2]) -> i32 {
    let element = |packed: u32, shift: u32, signed: bool| {
        let sign = i32::from(signed) << (BITS - 1);
        ((packed >> shift & ((1 << BITS) - 1)) as i32 ^ sign) - sign
    };
    (0..32 / BITS).map(|index| element(a, index * BITS, signed[0]) * element(b, index * BITS, signed[1])).sum()
}

/// The `iu` forms take each source's signedness from its `neg_lo` bit.
#[inline(always)]
fn signedness(e: &Lane) -> [bool; 2] {
    [e.controls.neg_lo & 1 != 0, e.controls.neg_lo & 2 != 0]
}

/// The halves of a source as `op_sel` and `op_sel_hi` pick them.
#[inline(always)]
fn picked<T: Word>(e: &Lane, source: u32, [low, high]: [T; 2]) -> [T; 2] {
    let pick = |selectors: u8| if selectors >> source & 1 == 1 { high } else { low };
    [pick(e.controls.op_sel), pick(e.controls.op_sel_hi)]
}

fn halves_dot<T: Word + Into<i128>>(e: &Lane, a: [T; 2], b: [T; 2]) -> i128 {
    picked(e, 0, a).into_iter().zip(picked(e, 1, b)).map(|(a, b)| a.into() * b.into()).sum()
}

#[inline(always)]
fn negated<T: Float>(value: T, negations: u8, source: u32) -> T {
    if negations >> source & 1 == 1 { -value } else { value }
}

/// The two factors in a source, picked and negated.
#[inline(always)]
fn factors<T: Float + Word>(e: &Lane, source: u32, pair: [T; 2]) -> [T; 2] {
    let [low, high] = picked(e, source, pair);
    [negated(low, e.controls.neg_lo, source), negated(high, e.controls.neg_hi, source)]
}

/// On the sum, `neg_hi` takes the magnitude.
#[inline(always)]
fn signed_sum<T: Float>(e: &Lane, sum: T) -> T {
    negated(if e.controls.neg_hi & 4 != 0 { sum.abs() } else { sum }, e.controls.neg_lo, 2)
}

/// Where the chip's adder is not known, the two products are added in turn, in f32.
#[inline(always)]
fn float_dot<T: Float + Word, Sum: Float>(e: &Lane, a: [T; 2], b: [T; 2], sum: Sum) -> Sum {
    let (a, b) = (factors(e, 0, a), factors(e, 1, b));
    let Some(adder) = DotAdder::new(e.mode(), [T::FORMAT; 2], Sum::FORMAT) else {
        let sum: F32 = e.fma(e.convert(a[0]), e.convert(b[0]), e.convert(negated(sum, e.controls.neg_lo, 2)));
        return e.convert(e.fma::<F32>(e.convert(a[1]), e.convert(b[1]), sum));
    };
    let (a, b) = ([a[0].bits() as u32, a[1].bits() as u32], [b[0].bits() as u32, b[1].bits() as u32]);
    let sum = signed_sum(e, sum).bits() as u32;
    if !e.is_quick() {
        return Sum::from_bits(adder.add(&a, &b, sum).into());
    }
    let products = [[adder.decode(0, a[0]), adder.decode(1, b[0])], [adder.decode(0, a[1]), adder.decode(1, b[1])]];
    let (result, is_doubtful) = match adder.widened(sum) {
        sum if adder.is_gfx11() => adder.add_quickly::<2, true>(products, sum),
        sum => adder.add_quickly::<2, false>(products, sum),
    };
    e.doubt_if(is_doubtful | !adder.are_finite(0, &a) | !adder.are_finite(1, &b));
    Sum::from_bits(adder.narrowed(result).into())
}

fn byte_dot(e: &Lane, packed: [u32; 2], formats: [FloatFormat; 2], sum: F32) -> F32 {
    let (sum, codes) = (signed_sum(e, sum), packed.map(|packed| packed.to_le_bytes().map(u32::from)));
    if let Some(adder) = DotAdder::new(e.mode(), formats, FloatFormat::F32) {
        return F32(adder.add(&codes[0], &codes[1], sum.0));
    }
    let element = |source: usize, index: usize| {
        F32::from_bits(e.encode(FloatFormat::F32, formats[source].decode(codes[source][index].into())))
    };
    (0..4).fold(sum, |sum, index| e.fma(element(0, index), element(1, index), sum))
}

operations! {
    "Adds the dot product of four pairs of unsigned bytes to an integer."
    [u32 quick "dot4_u32_u8"]
    (e, a: u32, b: u32, c: T) -> T { e.fit(i128::from(integer_dot::<8>(a, b, [false; 2])) + i128::from(c)) }

    "Adds the dot product of four pairs of signed bytes to an integer."
    [i32 quick "dot4_i32_i8 dot4c_i32_i8"]
    (e, a: u32, b: u32, c: T) -> T { e.fit(i128::from(integer_dot::<8>(a, b, [true; 2])) + i128::from(c)) }

    "Adds the dot product of four pairs of bytes to an integer. neg_lo says which sources are signed."
    [i32 quick "dot4_i32_iu8"]
    (e, a: u32, b: u32, c: T) -> T { e.fit(i128::from(integer_dot::<8>(a, b, signedness(e))) + i128::from(c)) }

    "Adds the dot product of eight pairs of unsigned nibbles to an integer."
    [u32 plain "dot8_u32_u4"]
    (e, a: u32, b: u32, c: T) -> T { e.fit(i128::from(integer_dot::<4>(a, b, [false; 2])) + i128::from(c)) }

    "Adds the dot product of eight pairs of signed nibbles to an integer."
    [i32 plain "dot8_i32_i4 dot8c_i32_i4"]
    (e, a: u32, b: u32, c: T) -> T { e.fit(i128::from(integer_dot::<4>(a, b, [true; 2])) + i128::from(c)) }

    "Adds the dot product of eight pairs of nibbles to an integer. neg_lo says which sources are signed."
    [i32 plain "dot8_i32_iu4"]
    (e, a: u32, b: u32, c: T) -> T { e.fit(i128::from(integer_dot::<4>(a, b, signedness(e))) + i128::from(c)) }

    "Adds the dot product of two pairs of unsigned 16-bit integers to an integer."
    [u16 plain "dot2_u32_u16"]
    (e, a: [T; 2], b: [T; 2], c: u32) -> u32 { e.fit(halves_dot(e, a, b) + i128::from(c)) }

    "Adds the dot product of two pairs of signed 16-bit integers to an integer."
    [i16 plain "dot2_i32_i16 dot2c_i32_i16"]
    (e, a: [T; 2], b: [T; 2], c: i32) -> i32 { e.fit(halves_dot(e, a, b) + i128::from(c)) }

    "Adds the dot product of two pairs of 16-bit floats to an f32."
    [F16 quick "dot2_f32_f16 dot2c_f32_f16 dot2acc_f32_f16", Bf16 quick "dot2_f32_bf16 dot2c_f32_bf16 dot2acc_f32_bf16"]
    (e, a: [T; 2], b: [T; 2], c: F32) -> F32 { float_dot(e, a, b, c) }

    "Adds the dot product of two pairs of 16-bit floats to a third."
    [F16 plain "dot2_f16_f16", Bf16 plain "dot2_bf16_bf16"]
    (e, a: [T; 2], b: [T; 2], c: T) -> T { float_dot(e, a, b, c) }

    "Adds the dot product of four pairs of fp8 numbers to an f32."
    [F32 plain "dot4_f32_fp8_fp8"]
    (e, a: u32, b: u32, c: T) -> T { byte_dot(e, [a, b], [FloatFormat::FP8, FloatFormat::FP8], c) }

    "Adds the dot product of four fp8 and four bf8 numbers to an f32."
    [F32 plain "dot4_f32_fp8_bf8"]
    (e, a: u32, b: u32, c: T) -> T { byte_dot(e, [a, b], [FloatFormat::FP8, FloatFormat::BF8], c) }

    "Adds the dot product of four bf8 and four fp8 numbers to an f32."
    [F32 plain "dot4_f32_bf8_fp8"]
    (e, a: u32, b: u32, c: T) -> T { byte_dot(e, [a, b], [FloatFormat::BF8, FloatFormat::FP8], c) }

    "Adds the dot product of four pairs of bf8 numbers to an f32."
    [F32 plain "dot4_f32_bf8_bf8"]
    (e, a: u32, b: u32, c: T) -> T { byte_dot(e, [a, b], [FloatFormat::BF8, FloatFormat::BF8], c) }
}
