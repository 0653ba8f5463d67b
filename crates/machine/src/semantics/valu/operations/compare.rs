//! Compares. One operation serves all the conditions of a type, as a condition is a set of relations.

use std::hint::select_unpredictable as select;

use crate::semantics::float::{F16, F32, F64, Float};
use crate::semantics::valu::operation::operations;
use crate::state::mode::Exceptions;

/// A condition's place here is its set of relations: 1 for less, 2 for equal, 4 for greater and 8 for unordered.
const CONDITIONS: [&str; 16] =
    ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"];

pub fn relations(condition: &str) -> Option<u8> {
    let condition = match condition {
        "ne" => "lg",
        "t" => "tru",
        other => other,
    };
    CONDITIONS.iter().position(|&known| known == condition).map(|place| place as u8)
}

/// The sentence that says when a compare with these relations is true.
pub fn describe_relations(relations: u8, of_floats: bool) -> String {
    let words = ["is less", "is equal", "is greater", "either is a NaN"].into_iter().take(3 + usize::from(of_floats));
    let cases: Vec<_> = (0..).zip(words).filter(|(bit, _)| relations >> bit & 1 == 1).map(|(_, word)| word).collect();
    match cases.first() {
        None => "It is never true.".into(),
        Some(first) if first.starts_with("is") => format!("It is true if the first {}.", cases.join(", or ")),
        Some(first) => format!("It is true if {first}."),
    }
}

#[inline(always)]
fn holds<T: PartialOrd>(relations: u8, a: T, b: T, can_be_unordered: bool) -> bool {
    let (less, equal) = (a < b, a == b);
    let greater = if can_be_unordered { a > b } else { !(less | equal) };
    let unordered = can_be_unordered & !((a <= b) | (a > b));
    // Masks rather than branches, which would keep this from becoming SIMD.
    let counts = |is_so: bool, bit: u8| u32::from(is_so).wrapping_neg() & (u32::from(relations) << (31 - bit));
    (counts(less, 0) | counts(equal, 1) | counts(greater, 2) | counts(unordered, 3)) >> 31 == 1
}

/// The bit of `v_cmp_class`'s mask: two kinds of NaN, then from -infinity to +infinity.
#[inline(always)]
fn class<T: Float>(a: T) -> u32 {
    let size = u32::from(!a.is_zero()) + u32::from(a.exponent() != 0) + u32::from(a.is_infinite());
    let number = select(a.is_negative(), 5 - size, 6 + size);
    select(a.is_nan(), u32::from(a.is_quiet_nan()), number)
}

operations! {
    "Compares two integers, and writes each active lane's answer to a mask."
    [u32 compare "cmp_u32", i32 compare "cmp_i32", u16 quick "cmp_u16", i16 quick "cmp_i16", u64 hot "cmp_u64",
     i64 hot "cmp_i64"]
    (e, a: T, b: T) -> bool { holds(e.controls.table, a, b, false) }

    "Compares two numbers, and writes each active lane's answer to a mask."
    [F32 hot "cmp_f32", F16 quick "cmp_f16", F64 wide "cmp_f64"]
    (e, a: T, b: T) -> bool {
        e.raise_if(e.controls.clamp & (a.is_nan() | b.is_nan()), Exceptions::INVALID);
        let (a, b) = e.comparands(a, b);
        holds(e.controls.table, a, b, true)
    }

    "Tests whether a number is in one of the classes that the second source lists, and writes the answers to a mask."
    [F32 quick "cmp_class_f32", F16 plain "cmp_class_f16", F64 hot "cmp_class_f64"]
    (_, a: T, classes: u16) -> bool { u32::from(classes) >> class(a) & 1 == 1 }
}
