//! Moves, logic, shifts and bit fields.

use std::hint::select_unpredictable as select;

use crate::semantics::valu::operation::operations;

/// A 64-bit integer, the low half first.
pub type Halves = [u32; 2];

/// One step of the hardware's linear-feedback shift register.
pub fn next_random(state: u32) -> u32 {
    state << 1 ^ if state >> 31 == 1 { 197 } else { 0 }
}

/// Bit `4a + 2b + c` of the table, for each bit position of the three sources.
#[inline(always)]
fn look_up_bits(table: u8, a: u32, b: u32, c: u32) -> u32 {
    let entry = |index: u8| 0u32.wrapping_sub(u32::from(table >> index & 1));
    let pick = |selector: u32, if_clear: u32, if_set: u32| if_clear ^ (if_clear ^ if_set) & selector;
    let by_b =
        |first: u8| pick(b, pick(c, entry(first), entry(first + 1)), pick(c, entry(first + 2), entry(first + 3)));
    pick(a, by_b(0), by_b(4))
}

/// The low `width % 32` bits.
#[inline(always)]
fn low_bits(width: u32) -> u32 {
    1u32.wrapping_shl(width) - 1
}

/// The low 32 bits of `high:low`, shifted right by `distance % 32`.
#[inline(always)]
fn funnel(high: u32, low: u32, distance: u32) -> u32 {
    low.wrapping_shr(distance) | (high << 1).wrapping_shl(!distance)
}

#[inline(always)]
pub fn shift_left_wide([low, high]: Halves, distance: u32) -> Halves {
    let (moved, joined) =
        (low.wrapping_shl(distance), high.wrapping_shl(distance) | (low >> 1).wrapping_shr(!distance));
    [select(distance & 32 == 0, moved, 0), select(distance & 32 == 0, joined, moved)]
}

#[inline(always)]
fn shift_right_wide([low, high]: Halves, distance: u32) -> Halves {
    let (moved, joined) = (high.wrapping_shr(distance), funnel(high, low, distance));
    [select(distance & 32 == 0, joined, moved), select(distance & 32 == 0, moved, 0)]
}

#[inline(always)]
fn permuted_byte(high: u32, low: u32, selector: u32) -> u32 {
    // From 8 to 11 it is the sign of an odd byte, spread over all bits.
    let place = if selector < 8 { selector } else { selector * 2 + 1 };
    let byte = (if place & 4 == 0 { low } else { high }) >> (place % 4 * 8);
    let sign = ((byte << 24) as i32 >> 31) as u32;
    let mask = |is_so: bool| if is_so { 0xff } else { 0 };
    byte & mask(selector < 8) | sign & mask(selector / 4 == 2) | mask(selector > 12)
}

/// The bits of one half of a 64-bit lane mask that belong to lanes below `lane`.
#[inline(always)]
fn lanes_below(lane: u32, first_lane: u32) -> u32 {
    let count = lane.saturating_sub(first_lane);
    if count >= 32 { u32::MAX } else { low_bits(count) }
}

operations! {
    "Copies a value."
    [u32 hot "mov_b32 accvgpr_read_b32 accvgpr_write_b32 accvgpr_mov_b32", u16 hot "mov_b16", u64 hot "mov_b64"]
    (_, a: T) -> T { a }

    "Copies a value, with M0 added to the number of the source register, the destination, or both."
    [u32 quick "movrels_b32 movreld_b32 movrelsd_b32 movrelsd_2_b32"]
    (_, a: T) -> T { a }

    "Swaps two registers."
    [u32 quick "swap_b32 swaprel_b32", u16 plain "swap_b16"]
    (_, a: T) -> T { a }

    "Takes the second source in the lanes whose mask bit is set, and the first in the others."
    [u32 hot "cndmask_b32", u16 quick "cndmask_b16"]
    (e, a: T, b: T) -> T { if e.carry { b } else { a } }

    "Inverts every bit."
    [u32 quick "not_b32", u16 quick "not_b16"]
    (_, a: T) -> T { !a }

    "Takes the bitwise AND."
    [u32 hot "and_b32", u16 quick "and_b16"]
    (_, a: T, b: T) -> T { a & b }

    "Takes the bitwise OR."
    [u32 hot "or_b32", u16 quick "or_b16"]
    (_, a: T, b: T) -> T { a | b }

    "Takes the bitwise XOR."
    [u32 hot "xor_b32", u16 quick "xor_b16"]
    (_, a: T, b: T) -> T { a ^ b }

    "Takes the bitwise XOR, inverted."
    [u32 quick "xnor_b32"]
    (_, a: T, b: T) -> T { !(a ^ b) }

    "Takes the bitwise OR of three values."
    [u32 hot "or3_b32"]
    (_, a: T, b: T, c: T) -> T { a | b | c }

    "Takes the bitwise XOR of three values."
    [u32 hot "xor3_b32"]
    (_, a: T, b: T, c: T) -> T { a ^ b ^ c }

    "ANDs the first two sources, and ORs in the third."
    [u32 hot "and_or_b32"]
    (_, a: T, b: T, c: T) -> T { a & b | c }

    "Takes the second source's bits where the first has ones, and the third's elsewhere."
    [u32 hot "bfi_b32"]
    (_, a: T, b: T, c: T) -> T { a & b | !a & c }

    "Applies the truth table `bitop3` to each bit of three sources."
    [u32 hot "bitop3_b32", u16 quick "bitop3_b16"]
    (e, a: T, b: T, c: T) -> T {
        T::load(look_up_bits(e.controls.table, a.store() as u32, b.store() as u32, c.store() as u32).into())
    }

    "Applies the truth table `bitop3` to each bit of two sources and a zero."
    [u32 hot "bitop2_b32"]
    (e, a: T, b: T) -> T { look_up_bits(e.controls.table, a, b, 0) }

    "Shifts the second source left by the first."
    [u32 hot<0b001> "lshlrev_b32", u16 quick "lshlrev_b16"]
    (_, a: u16, b: T) -> T { b.wrapping_shl(a.into()) }

    "Shifts the 64-bit second source left by the first."
    [Halves hot<0b001> "lshlrev_b64"]
    (_, a: u16, b: T) -> T { shift_left_wide(b, a.into()) }

    "Shifts the second source right by the first, bringing in zeros."
    [u32 hot<0b001> "lshrrev_b32", u16 quick "lshrrev_b16"]
    (_, a: u16, b: T) -> T {
        // At the top of a dword, since LLVM miscompiles a SIMD shift of 16-bit lanes for WebAssembly: it lets in the
        // bits of the other half.
        let spare = u32::BITS - T::BITS;
        T::load((((b.store() as u32) << spare >> (u32::from(a) % T::BITS)) >> spare).into())
    }

    "Shifts the second source right by the first, bringing in zeros."
    [Halves hot<0b001> "lshrrev_b64"]
    (_, a: u16, b: T) -> T { shift_right_wide(b, a.into()) }

    "Shifts the second source right by the first, bringing in its sign."
    [i32 hot<0b001> "ashrrev_i32", i16 quick "ashrrev_i16", i64 quick "ashrrev_i64"]
    (_, a: u16, b: T) -> T { b.wrapping_shr(a.into()) }

    "Shifts the first source left by the second."
    [u32 quick "lshl_b32", u64 quick "lshl_b64"]
    (_, a: T, b: u32) -> T { a.wrapping_shl(b) }

    "Shifts the first source right by the second, bringing in zeros."
    [u32 plain "lshr_b32", u64 plain "lshr_b64"]
    (_, a: T, b: u32) -> T { a.wrapping_shr(b) }

    "Shifts the first source right by the second, bringing in its sign."
    [i32 plain "ashr_i32", i64 plain "ashr_i64"]
    (_, a: T, b: u32) -> T { a.wrapping_shr(b) }

    "Shifts the first source left by the second, and ORs in the third."
    [u32 hot<0b010> "lshl_or_b32"]
    (_, a: T, b: T, c: T) -> T { a.wrapping_shl(b) | c }

    "Joins the first source above the second, and shifts them right by the third."
    [u32 hot<0b100> "alignbit_b32"]
    (_, a: T, b: T, c: u16) -> T { funnel(a, b, c.into()) }

    "Joins the first source above the second, and shifts them right by as many bytes as the third says."
    [u32 quick "alignbyte_b32"]
    (_, a: T, b: T, c: u16) -> T { funnel(a, b, T::from(c) * 8) }

    "Extracts the unsigned bit field whose offset and width are the second and third sources."
    [u32 hot<0b110> "bfe_u32"]
    (_, a: T, b: T, c: T) -> T { a.wrapping_shr(b) & low_bits(c) }

    "Extracts the signed bit field whose offset and width are the second and third sources."
    [i32 quick "bfe_i32"]
    (_, a: T, b: u32, c: u32) -> T {
        if c % 32 == 0 { 0 } else { a.wrapping_shr(b).wrapping_shl(c.wrapping_neg()).wrapping_shr(c.wrapping_neg()) }
    }

    "Makes a mask with the first source's number of ones, at the second source's offset."
    [u32 plain "bfm_b32"]
    (_, a: T, b: T) -> T { low_bits(a).wrapping_shl(b) }

    "Reverses the order of the bits."
    [u32 quick "bfrev_b32"]
    (_, a: T) -> T { a.reverse_bits() }

    "Picks each byte of the result from the first two sources, as the third source's bytes say."
    [u32 hot<0b100> "perm_b32"]
    (_, a: T, b: T, c: T) -> T {
        (0..4).fold(0, |all, index| all | permuted_byte(a, b, c >> (8 * index) & 0xff) << (8 * index))
    }

    "Counts the ones in the first source, and adds the second."
    [u32 quick "bcnt_u32_b32"]
    (_, a: T, b: T) -> T { a.count_ones().wrapping_add(b) }

    "Counts the zeros above the highest one, or gives -1 if there is none."
    [u32 quick "ffbh_u32 clz_i32_u32"]
    (_, a: T) -> T { if a == 0 { T::MAX } else { a.leading_zeros() } }

    "Counts the zeros below the lowest one, or gives -1 if there is none."
    [u32 quick "ffbl_b32 ctz_i32_b32"]
    (_, a: T) -> T { if a == 0 { T::MAX } else { a.trailing_zeros() } }

    "Counts the leading bits that equal the sign, or gives -1 if all do."
    [i32 plain "ffbh_i32 cls_i32"]
    (_, a: T) -> u32 { if a == a >> 31 { u32::MAX } else { (a ^ a >> 31).leading_zeros() } }

    "Counts the ones that the low half of a lane mask has for lanes below this one, and adds the second source."
    [u32 quick "mbcnt_lo_u32_b32"]
    (e, a: T, b: T) -> T { (a & lanes_below(e.index, 0)).count_ones().wrapping_add(b) }

    "Counts the ones that the high half of a lane mask has for lanes below this one, and adds the second source."
    [u32 quick "mbcnt_hi_u32_b32"]
    (e, a: T, b: T) -> T { (a & lanes_below(e.index, 32)).count_ones().wrapping_add(b) }

    "Gives the `ds_bpermute` address of the lane that the first source names within this lane's group."
    [u32 plain "permlane_idx_gen_b32"]
    (e, a: T, width: T) -> T {
        let within = width.wrapping_sub(1) & 63;
        (e.index & !within | a & within) * 4
    }

    "Advances a pseudo-random number."
    [u32 plain "prng_b32"]
    (_, a: T) -> T { next_random(a) }
}
