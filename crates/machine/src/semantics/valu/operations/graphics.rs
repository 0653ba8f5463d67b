//! Arithmetic that was made for video and shading: byte differences, averages, cube maps and lighting.

use crate::semantics::float::{Env, F32, Float};
use crate::semantics::valu::operation::{Lane, operations};

fn byte_pairs(a: u32, b: u32) -> impl Iterator<Item = (u8, u8)> {
    a.to_le_bytes().into_iter().zip(b.to_le_bytes())
}

fn difference(a: u32, b: u32) -> u32 {
    byte_pairs(a, b).map(|(a, b)| u32::from(a.abs_diff(b))).sum()
}

/// The sum of the absolute differences of those bytes whose reference is not 0.
pub fn masked_difference(a: u32, reference: u32) -> u32 {
    byte_pairs(a, reference).filter(|&(_, b)| b != 0).map(|(a, b)| u32::from(a.abs_diff(b))).sum()
}

/// Four 16-bit sums, for the windows at bytes 0 to 3.
fn sliding(e: &Lane, window: u64, reference: u32, sums: u64, difference: fn(u32, u32) -> u32) -> u64 {
    (0..4).fold(0, |all, index| {
        let sum = difference((window >> (8 * index)) as u32, reference) + u32::from((sums >> (16 * index)) as u16);
        all | u64::from(e.fit::<u16>(sum.into())) << (16 * index)
    })
}

/// Where a direction meets a cube map.
struct Face {
    number: u8,
    major: F32,
    s: F32,
    t: F32,
}

fn face(e: &Env, direction: [F32; 3]) -> Face {
    // Whatever MODE says, captured chips compare denormals as zeros, and copy them as they are.
    let is_captured = e.mode().is_captured();
    let [x, y, z] = direction.map(|value| if is_captured { e.pass(value) } else { e.input(value) });
    let compared = |value: F32| if is_captured { value.flushed() } else { value }.to_host();
    let (size, is_below_zero) = (|value: F32| compared(value).abs(), |value: F32| compared(value) < 0.0);
    let flipped = |value: F32, by: F32| if is_below_zero(by) { -value } else { value };
    let (axis, major, s, t) = if size(z) >= size(x) && size(z) >= size(y) {
        (2, z, flipped(x, z), -y)
    } else if size(y) >= size(x) {
        (1, y, x, flipped(z, y))
    } else {
        (0, x, flipped(-z, x), -y)
    };
    Face { number: 2 * axis + u8::from(is_below_zero(major)), major, s, t }
}

/// A hex digit for each byte, as the MI200 manual lists them.
const SCREEN_PARTITIONS: &[u8; 256] = b"\
    137f5fff7ffffffff26efafffbffffffdf4cff5fffdfffff9bf8fffafffeffff\
    ffff4cdf6fffeffffffff89bf99ffdffffff7f13ff9fffbfffff6ef26ff6fff7\
    bfffffff23bfaffff7fffffff19df5ffffefffffef8cffaffffdffff67f4fff5\
    9fffdfffffff8ceff66ffefffffff467ff6fff7fffffbf239ff9fffbffff9df1";

operations! {
    "Adds the absolute differences of four pairs of bytes to the third source."
    [u32 plain "sad_u8"]
    (e, a: T, b: T, c: T) -> T { e.fit(i128::from(difference(a, b)) + i128::from(c)) }

    "Adds the absolute differences of four pairs of bytes to the upper half of the third source."
    [u32 plain "sad_hi_u8"]
    (e, a: T, b: T, c: T) -> T { e.fit(i128::from(difference(a, b) << 16) + i128::from(c)) }

    "Adds the absolute differences of two pairs of 16-bit integers to the third source."
    [u16 plain "sad_u16"]
    (e, a: [T; 2], b: [T; 2], c: u32) -> u32 {
        e.fit(i128::from(a[0].abs_diff(b[0])) + i128::from(a[1].abs_diff(b[1])) + i128::from(c))
    }

    "Adds the absolute difference of two integers to the third source."
    [u32 plain "sad_u32"]
    (e, a: T, b: T, c: T) -> T { e.fit(i128::from(a.abs_diff(b)) + i128::from(c)) }

    "Adds the absolute differences of bytes to the third source, leaving out those where the second source has 0."
    [u32 plain "msad_u8"]
    (e, a: T, b: T, c: T) -> T { e.fit(i128::from(masked_difference(a, b)) + i128::from(c)) }

    "Accumulates four sums of absolute byte differences, sliding along the first source."
    [u64 plain "qsad_pk_u16_u8"]
    (e, a: T, b: u32, c: T) -> T { sliding(e, a, b, c, difference) }

    "Accumulates four masked sums of absolute byte differences, sliding along the first source."
    [u64 plain "mqsad_pk_u16_u8"]
    (e, a: T, b: u32, c: T) -> T { sliding(e, a, b, c, masked_difference) }

    "Averages four pairs of bytes, rounding up where the third source's byte is odd."
    [u32 plain "lerp_u8"]
    (_, a: T, b: T, c: T) -> T {
        let average = |shift: u32| ((a >> shift & 0xff) + (b >> shift & 0xff) + (c >> shift & 1)) >> 1 << shift;
        [0, 8, 16, 24].into_iter().map(average).sum::<T>()
    }

    "Gives the number of the cube map face that a direction points at."
    [F32 plain "cubeid_f32"]
    (e, x: T, y: T, z: T) -> T { T::from_host(face(e, [x, y, z]).number.into()) }

    "Gives twice the largest component of a direction."
    [F32 plain "cubema_f32"]
    (e, x: T, y: T, z: T) -> T {
        let major = face(e, [x, y, z]).major;
        if e.mode().is_captured() { e.with_denormals(false, || e.fma(major, F32::from_host(2.0), F32(0))) } else { e.ldexp(major, 1) }
    }

    "Gives a direction's S coordinate on its cube map face."
    [F32 plain "cubesc_f32"]
    (e, x: T, y: T, z: T) -> T { face(e, [x, y, z]).s }

    "Gives a direction's T coordinate on its cube map face."
    [F32 plain "cubetc_f32"]
    (e, x: T, y: T, z: T) -> T { face(e, [x, y, z]).t }

    "Gives a bit for each of four shader engines that a rectangle of the screen touches, from the source's low byte."
    [u32 plain "screen_partition_4se_b32"]
    (_, a: T) -> T { char::from(SCREEN_PARTITIONS[a as usize & 0xff]).to_digit(16).unwrap_or(0) }

    "Multiplies for the lighting equation: the lowest number results if the second or third source is out of range."
    [F32 plain "mullit_f32"]
    (e, a: T, b: T, c: T) -> T {
        let is_lit = b.to_host() > f32::MIN && e.input(c).to_host() > 0.0;
        if !is_lit { T::from_host(f32::MIN) } else if a.is_zero() || b.is_zero() { F32(0) } else { e.mul(a, b) }
    }
}
