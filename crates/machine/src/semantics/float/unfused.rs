//! Fused multiply-adds from ordinary arithmetic, since WebAssembly has no instruction for them. Each gives a result,
//! and whether that is in doubt. Those for one number have no branches, so that they compile to SIMD.

#[cfg(target_arch = "wasm32")]
use std::arch::wasm32::*;

/// For four f32s at once, with all ones in the lanes that are in doubt. The product is exact in an f64, so only
/// rounding the sum twice can go wrong: if the first moves it onto a tie between two f32s. This also suspects every
/// denormal, whose ties lie elsewhere, and every NaN.
#[cfg(target_arch = "wasm32")]
#[inline(always)]
pub fn fma_of_chunks(sources: [v128; 3]) -> (v128, v128) {
    let terms = |[a, b, c]: [v128; 3]| {
        (f64x2_mul(f64x2_promote_low_f32x4(a), f64x2_promote_low_f32x4(b)), f64x2_promote_low_f32x4(c))
    };
    let upper = |index: usize| i64x2_shuffle::<1, 1>(sources[index], sources[index]);
    let (low_terms, high_terms) = (terms(sources), terms([upper(0), upper(1), upper(2)]));
    let (low, high) = (f64x2_add(low_terms.0, low_terms.1), f64x2_add(high_terms.0, high_terms.1));
    let result = i64x2_shuffle::<0, 2>(f32x4_demote_f64x2_zero(low), f32x4_demote_f64x2_zero(high));
    let mut is_tie = i32x4_eq(i32x4_shl(i32x4_shuffle::<0, 2, 4, 6>(low, high), 3), u32x4_splat(1 << 31));
    // A factor with few digits, such as 2.5, often leaves the exact sum there.
    if v128_any_true(is_tie) {
        let was_rounded = |sum, (a, b)| v128_or(f64x2_ne(f64x2_sub(sum, a), b), f64x2_ne(f64x2_sub(sum, b), a));
        is_tie =
            v128_and(is_tie, i32x4_shuffle::<0, 2, 4, 6>(was_rounded(low, low_terms), was_rounded(high, high_terms)));
    }
    let is_zero = f32x4_eq(result, f32x4_splat(0.0));
    let is_ordinary = v128_or(f32x4_gt(f32x4_abs(result), f32x4_splat(f32::MIN_POSITIVE)), is_zero);
    (result, v128_or(is_tie, v128_not(is_ordinary)))
}

/// After Graillat and Muller, "Emulation of the FMA and the correctly-rounded sum of three numbers in
/// rounding-to-nearest floating-point arithmetic". An overflow on the way ends in a NaN.
#[inline(always)]
pub fn fma(a: f64, b: f64, c: f64) -> (f64, bool) {
    /// Below this, a product's rounding error may underflow.
    const SMALLEST_PRODUCT: f64 = f64::from_bits(60 << 52);
    let (product, product_error) = exact_product(a, b);
    let (sum, sum_error) = exact_sum(product, c);
    let (correction, rest) = exact_sum(sum_error, product_error);
    // Only a correction of one or three times a power of two can make a tie that the rest would break.
    let may_tie = (rest != 0.0) & (correction.to_bits() << 13 == 0);
    let underflows = (product.abs() < SMALLEST_PRODUCT) & (a != 0.0) & (b != 0.0);
    // Adding a zero would lose the sign of a zero sum.
    (if correction == 0.0 { sum } else { sum + correction }, may_tie | underflows | correction.is_infinite())
}

/// The rounded sum and its error.
#[inline(always)]
fn exact_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let part = sum - a;
    (sum, (a - (sum - part)) + (b - part))
}

/// The rounded product and its error, from halves of the factors whose products are exact.
#[inline(always)]
fn exact_product(a: f64, b: f64) -> (f64, f64) {
    let ((a_high, a_low), (b_high, b_low), product) = (halves(a), halves(b), a * b);
    (product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low)
}

#[inline(always)]
fn halves(value: f64) -> (f64, f64) {
    let spread = value * f64::from((1 << 27) + 1);
    let high = spread - (spread - value);
    (high, value - high)
}
