//! Integer arithmetic.

use super::bits::{Halves, shift_left_wide};
use crate::semantics::valu::operation::operations;

#[inline(always)]
fn unsigned_24(a: u32) -> i64 {
    (a & 0xff_ffff).into()
}

#[inline(always)]
fn signed_24(a: i32) -> i64 {
    (a << 8 >> 8).into()
}

#[inline(always)]
fn add_with_carry(a: u32, b: u32, carry: bool, saturates: bool) -> (u32, bool) {
    let sum = a.wrapping_add(b).wrapping_add(carry.into());
    let carry_out = (sum < b) | (carry & (sum == b));
    (if carry_out && saturates { u32::MAX } else { sum }, carry_out)
}

#[inline(always)]
fn sub_with_borrow(a: u32, b: u32, borrow: bool, saturates: bool) -> (u32, bool) {
    let (complement, borrow_out) = add_with_carry(!a, b, borrow, saturates);
    (!complement, borrow_out)
}

/// In halves, which is how registers hold them: joining the halves of each lane would cost more than the sum.
#[inline(always)]
fn add_wide(a: Halves, b: Halves, saturates: bool) -> (Halves, bool) {
    let low = a[0].wrapping_add(b[0]);
    let (high, carry) = add_with_carry(a[1], b[1], low < b[0], saturates);
    ([if carry && saturates { u32::MAX } else { low }, high], carry)
}

operations! {
    "Adds two integers."
    [u32 hot "add_u32 add_nc_u32", i32 quick "add_i32 add_nc_i32", u16 quick "add_u16 add_nc_u16",
     i16 quick "add_i16 add_nc_i16", u64 hot "add_nc_u64"]
    (e, a: T, b: T) -> T { if e.controls.clamp { a.saturating_add(b) } else { a.wrapping_add(b) } }

    "Subtracts the second source from the first."
    [u32 hot "sub_u32 sub_nc_u32", i32 quick "sub_i32 sub_nc_i32", u16 quick "sub_u16 sub_nc_u16",
     i16 quick "sub_i16 sub_nc_i16", u64 quick "sub_nc_u64"]
    (e, a: T, b: T) -> T { if e.controls.clamp { a.saturating_sub(b) } else { a.wrapping_sub(b) } }

    "Subtracts the first source from the second."
    [u32 hot "subrev_u32 subrev_nc_u32", u16 quick "subrev_u16"]
    (e, a: T, b: T) -> T { if e.controls.clamp { b.saturating_sub(a) } else { b.wrapping_sub(a) } }

    "Adds two integers, and writes each lane's carry to a mask."
    [u32 low_sum "add_co_u32"]
    (e, a: T, b: T) -> (T, bool) { add_with_carry(a, b, false, e.controls.clamp) }

    "Subtracts the second source from the first, and writes each lane's borrow to a mask."
    [u32 hot "sub_co_u32"]
    (e, a: T, b: T) -> (T, bool) { sub_with_borrow(a, b, false, e.controls.clamp) }

    "Subtracts the first source from the second, and writes each lane's borrow to a mask."
    [u32 quick "subrev_co_u32"]
    (e, a: T, b: T) -> (T, bool) { sub_with_borrow(b, a, false, e.controls.clamp) }

    "Adds two integers and a carry from a mask, and writes the new carry to a mask."
    [u32 high_sum "addc_co_u32 add_co_ci_u32"]
    (e, a: T, b: T) -> (T, bool) { add_with_carry(a, b, e.carry, e.controls.clamp) }

    "Subtracts the second source and a borrow from the first, and writes the new borrow to a mask."
    [u32 hot "subb_co_u32 sub_co_ci_u32"]
    (e, a: T, b: T) -> (T, bool) { sub_with_borrow(a, b, e.carry, e.controls.clamp) }

    "Subtracts the first source and a borrow from the second, and writes the new borrow to a mask."
    [u32 quick "subbrev_co_u32 subrev_co_ci_u32"]
    (e, a: T, b: T) -> (T, bool) { sub_with_borrow(b, a, e.carry, e.controls.clamp) }

    "Adds three integers."
    [u32 hot "add3_u32"]
    (_, a: T, b: T, c: T) -> T { a.wrapping_add(b).wrapping_add(c) }

    "Shifts the first source left by the second, and adds the third."
    [u32 hot<0b010> "lshl_add_u32"]
    (_, a: T, b: T, c: T) -> T { a.wrapping_shl(b).wrapping_add(c) }

    "Shifts the first source left by up to 7 bits, and adds the third."
    [Halves hot<0b010> "lshl_add_u64"]
    (_, a: T, b: u32, c: T) -> T { add_wide(shift_left_wide(a, b & 7), c, false).0 }

    "Adds two integers, and shifts the sum left by the third source."
    [u32 hot<0b100> "add_lshl_u32"]
    (_, a: T, b: T, c: T) -> T { a.wrapping_add(b).wrapping_shl(c) }

    "Adds the third source to the XOR of the first two."
    [u32 quick "xad_u32"]
    (_, a: T, b: T, c: T) -> T { (a ^ b).wrapping_add(c) }

    "Multiplies two integers, and keeps the low half of the product."
    [u32 hot "mul_lo_u32 mul_lo_i32", u16 quick "mul_lo_u16", u64 quick "mul_u64"]
    (_, a: T, b: T) -> T { a.wrapping_mul(b) }

    "Multiplies two integers, and keeps the high half of the product."
    [u32 hot "mul_hi_u32", i32 quick "mul_hi_i32"]
    (_, a: T, b: T) -> T { (i64::from(a).wrapping_mul(b.into()) >> 32) as T }

    "Multiplies the low 24 bits of two unsigned integers."
    [u32 hot "mul_u32_u24"]
    (e, a: T, b: T) -> T { e.fit((unsigned_24(a) * unsigned_24(b)).into()) }

    "Multiplies the low 24 bits of two signed integers."
    [i32 quick "mul_i32_i24"]
    (e, a: T, b: T) -> T { e.fit((signed_24(a) * signed_24(b)).into()) }

    "Multiplies the low 24 bits of two unsigned integers, and keeps what lies above bit 31."
    [u32 quick "mul_hi_u32_u24"]
    (_, a: T, b: T) -> T { ((unsigned_24(a) * unsigned_24(b)) >> 32) as T }

    "Multiplies the low 24 bits of two signed integers, and keeps what lies above bit 31."
    [i32 quick "mul_hi_i32_i24"]
    (_, a: T, b: T) -> T { ((signed_24(a) * signed_24(b)) >> 32) as T }

    "Multiplies the low 24 bits of two unsigned integers, and adds the third source."
    [u32 hot "mad_u32_u24"]
    (e, a: T, b: T, c: T) -> T { e.fit((unsigned_24(a) * unsigned_24(b) + i64::from(c)).into()) }

    "Multiplies the low 24 bits of two signed integers, and adds the third source."
    [i32 quick "mad_i32_i24"]
    (e, a: T, b: T, c: T) -> T { e.fit((signed_24(a) * signed_24(b) + i64::from(c)).into()) }

    "Multiplies two integers, and adds the third source."
    [u16 quick "mad_u16 mad_legacy_u16", i16 quick "mad_i16 mad_legacy_i16", u32 hot "mad_u32"]
    (e, a: T, b: T, c: T) -> T { e.fit(i128::from(a) * i128::from(b) + i128::from(c)) }

    "Multiplies two unsigned 16-bit integers, and adds a 32-bit one."
    [u32 quick "mad_u32_u16"]
    (e, a: u16, b: u16, c: T) -> T { e.fit((i64::from(a) * i64::from(b) + i64::from(c)).into()) }

    "Multiplies two signed 16-bit integers, and adds a 32-bit one."
    [i32 quick "mad_i32_i16"]
    (e, a: i16, b: i16, c: T) -> T { e.fit((i64::from(a) * i64::from(b) + i64::from(c)).into()) }

    "Multiplies two unsigned 32-bit integers to 64 bits, and adds the third source. A mask gets the carry."
    [Halves hot "mad_u64_u32 mad_co_u64_u32 mad_nc_u64_u32"]
    (e, a: u32, b: u32, c: T) -> (T, bool) { add_wide(T::load(u64::from(a) * u64::from(b)), c, e.controls.clamp) }

    "Multiplies two signed 32-bit integers to 64 bits, and adds the third source. A mask gets bit 64 of the sum."
    [i64 hot "mad_i64_i32 mad_co_i64_i32 mad_nc_i64_i32"]
    (e, a: i32, b: i32, c: T) -> (T, bool) {
        let product = T::from(a) * T::from(b);
        let sum = if e.controls.clamp { product.saturating_add(c) } else { product.wrapping_add(c) };
        (sum, product & c | (product | c) & sum < 0)
    }

    "Takes the smaller of two integers."
    [u32 hot "min_u32", i32 hot "min_i32", u16 quick "min_u16", i16 quick "min_i16", u64 plain "min_u64",
     i64 plain "min_i64"]
    (_, a: T, b: T) -> T { a.min(b) }

    "Takes the larger of two integers."
    [u32 hot "max_u32", i32 hot "max_i32", u16 quick "max_u16", i16 quick "max_i16", u64 plain "max_u64",
     i64 plain "max_i64"]
    (_, a: T, b: T) -> T { a.max(b) }

    "Takes the smallest of three integers."
    [u32 quick "min3_u32", i32 quick "min3_i32", u16 plain "min3_u16", i16 plain "min3_i16"]
    (_, a: T, b: T, c: T) -> T { a.min(b).min(c) }

    "Takes the largest of three integers."
    [u32 quick "max3_u32", i32 quick "max3_i32", u16 plain "max3_u16", i16 plain "max3_i16"]
    (_, a: T, b: T, c: T) -> T { a.max(b).max(c) }

    "Takes the median of three integers."
    [u32 quick "med3_u32", i32 quick "med3_i32", u16 plain "med3_u16", i16 plain "med3_i16"]
    (_, a: T, b: T, c: T) -> T { a.min(b).max(a.max(b).min(c)) }

    "Takes the smaller of two integers, and then the larger of that and the third."
    [u32 plain "minmax_u32", i32 quick "minmax_i32"]
    (_, a: T, b: T, c: T) -> T { a.min(b).max(c) }

    "Takes the larger of two integers, and then the smaller of that and the third."
    [u32 plain "maxmin_u32", i32 quick "maxmin_i32"]
    (_, a: T, b: T, c: T) -> T { a.max(b).min(c) }

    "Adds two integers with saturation, and takes the smaller of the sum and the third."
    [u32 plain "add_min_u32", i32 plain "add_min_i32", u16 plain "add_min_u16", i16 plain "add_min_i16"]
    (_, a: T, b: T, c: T) -> T { a.saturating_add(b).min(c) }

    "Adds two integers with saturation, and takes the larger of the sum and the third."
    [u32 plain "add_max_u32", i32 plain "add_max_i32", u16 plain "add_max_u16", i16 plain "add_max_i16"]
    (_, a: T, b: T, c: T) -> T { a.saturating_add(b).max(c) }
}
