//! Doubles as 16-bit floats, rounded once and to nearest even.

use half::{bf16, f16};

pub fn nearest_f16(value: f64) -> f16 {
    f16::from_f64_const(with_sticky_bit(value))
}

pub fn nearest_bf16(value: f64) -> bf16 {
    bf16::from_f64_const(with_sticky_bit(value))
}

/// `half` reads only the high word of a double, and so would take what lies just past a tie for the tie.
fn with_sticky_bit(value: f64) -> f64 {
    f64::from_bits(value.to_bits() | u64::from(value.to_bits() as u32 != 0) << 32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_goes_to_the_even_neighbour_and_the_doubles_beside_it_to_the_nearer() {
        let check = |largest: u16, value: fn(u16) -> f64, nearest: fn(f64) -> u16| {
            for below in 0..largest {
                let tie = value(below).midpoint(value(below + 1));
                assert_eq!([tie.next_down(), tie, tie.next_up()].map(nearest), [below, below + below % 2, below + 1]);
            }
        };
        check(f16::MAX.to_bits(), |bits| f16::from_bits(bits).into(), |it| nearest_f16(it).to_bits());
        check(bf16::MAX.to_bits(), |bits| bf16::from_bits(bits).into(), |it| nearest_bf16(it).to_bits());
    }
}
