//! How far two arrays differ, element by element and in their own types.

use crate::machine::launch::ElementType;

/// Runs of this many elements are passed over at once if their bytes are equal.
const RUN: usize = 64;

/// Little-endian elements.
#[derive(Clone, Copy, Debug)]
pub struct Elements<'a> {
    pub ty: ElementType,
    pub bytes: &'a [u8],
}

impl Elements<'_> {
    pub fn count(self) -> usize {
        self.bytes.len() / self.ty.size()
    }

    #[inline]
    pub fn bits(self, index: usize) -> u64 {
        let size = self.ty.size();
        match self.bytes[index * size..][..size] {
            [a] => a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref bytes => u64::from_le_bytes(bytes.try_into().unwrap_or_default()),
        }
    }

    /// At most `count` of them, from `first` on.
    pub fn part(self, first: usize, count: usize) -> Self {
        let rest = self.bytes.get(first * self.ty.size()..).unwrap_or_default();
        Self { bytes: &rest[..rest.len().min(count.saturating_mul(self.ty.size()))], ..self }
    }
}

/// As in numpy's `allclose`: an element may be off by `atol + rtol * |expected|`. A NaN equals any NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    pub rtol: f64,
    pub atol: f64,
}

/// What comparing has found so far. Long arrays can be added in parts, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Differences {
    pub compared: u64,
    /// How many are outside the tolerance.
    pub mismatches: u64,
    /// The flat index of the first of those.
    pub first: Option<u64>,
    /// Of all elements, within the tolerance or not. Infinite if a NaN or an infinity stands against something else.
    pub max_abs_error: f64,
    /// The flat index of the first element with that error, unless it is 0.
    pub worst: Option<u64>,
    /// The most steps from one value of the actual type to the next that lie between two finite elements.
    pub max_ulps: u64,
}

impl Differences {
    /// Compares the next elements, as many as the shorter has. `on_mismatch` gets each one's flat index and error.
    pub fn add(
        &mut self,
        actual: Elements<'_>,
        expected: Elements<'_>,
        tolerance: Tolerance,
        on_mismatch: &mut dyn FnMut(u64, f64),
    ) {
        let count = actual.count().min(expected.count());
        for start in (0..count).step_by(RUN) {
            if actual.ty == expected.ty && actual.part(start, RUN).bytes == expected.part(start, RUN).bytes {
                continue;
            }
            for at in start..count.min(start + RUN) {
                let (own, other) = (actual.bits(at), expected.bits(at));
                let (error, index) = (abs_error((actual.ty, own), (expected.ty, other)), self.compared + at as u64);
                if error == 0.0 {
                    continue;
                }
                if error > self.max_abs_error {
                    (self.max_abs_error, self.worst) = (error, Some(index));
                }
                if error.is_finite() {
                    self.max_ulps = self.max_ulps.max(ulps((actual.ty, own), (expected.ty, other)));
                }
                if error.is_infinite() || error > tolerance.atol + tolerance.rtol * expected.ty.value(other).abs() {
                    self.mismatches += 1;
                    self.first.get_or_insert(index);
                    on_mismatch(index, error);
                }
            }
        }
        self.compared += count as u64;
    }
}

/// An element's type and bits.
pub type Element = (ElementType, u64);

/// Never NaN, and 0 only for equal values: 64-bit integers are subtracted exactly.
#[inline]
pub fn abs_error((ty, bits): Element, (other_ty, other_bits): Element) -> f64 {
    if let (Some(own), Some(other)) = (ty.integer(bits), other_ty.integer(other_bits)) {
        return own.abs_diff(other) as f64;
    }
    let (own, other) = (ty.value(bits), other_ty.value(other_bits));
    if own == other || own.is_nan() && other.is_nan() {
        return 0.0;
    }
    (own - other).abs().min(f64::INFINITY)
}

/// From a finite element to the value of its type that is nearest to another.
#[inline]
pub fn ulps((ty, bits): Element, (other_ty, other_bits): Element) -> u64 {
    let Some(format) = ty.float_format() else { return abs_error((ty, bits), (other_ty, other_bits)) as u64 };
    let nearest = if ty == other_ty { Some(other_bits) } else { ty.float_bits(other_ty.value(other_bits)) };
    let rank = |bits: u64| {
        let magnitude = (bits & format.magnitude_mask()) as i64;
        if bits & format.sign_bit() == 0 { magnitude } else { -magnitude }
    };
    nearest.map_or(0, |nearest| rank(bits).abs_diff(rank(nearest)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use ElementType::*;

    fn floats(values: &[f32]) -> Elements<'_> {
        Elements { ty: F32, bytes: bytemuck::cast_slice(values) }
    }

    fn compare(actual: Elements<'_>, expected: Elements<'_>, rtol: f64, atol: f64) -> (Differences, Vec<u64>) {
        let (mut found, mut wrong) = (Differences::default(), Vec::new());
        for first in (0..actual.count()).step_by(2) {
            let (actual, expected) = (actual.part(first, 2), expected.part(first, 2));
            found.add(actual, expected, Tolerance { rtol, atol }, &mut |index, _| wrong.push(index));
        }
        (found, wrong)
    }

    #[test]
    fn the_relative_tolerance_is_of_the_expected_value() {
        let (actual, expected) = ([0.0, 1.0, 2.0, 9.0], [-0.0, 2.0, 1.0, 9.25]);
        let (found, wrong) = compare(floats(&actual), floats(&expected), 0.5, 0.0);
        assert_eq!((wrong, found.first, found.max_abs_error, found.worst), (vec![2], Some(2), 1.0, Some(1)));
        assert_eq!(compare(floats(&actual), floats(&expected), 0.0, 0.25).1, [1, 2]);
    }

    #[test]
    fn no_tolerance_lets_a_nan_or_an_infinity_pass_for_something_else() {
        let (nan, inf) = (f32::NAN, f32::INFINITY);
        let (found, wrong) =
            compare(floats(&[nan, inf, nan, 1.0, inf]), floats(&[-nan, inf, 1.0, inf, -inf]), 9.0, 9.0);
        assert_eq!((wrong, found.max_abs_error, found.max_ulps), (vec![2, 3, 4], f64::INFINITY, 0));
    }

    #[test]
    fn ulps_count_through_zero_and_in_the_actual_type() {
        let least = f32::from_bits(1);
        assert_eq!(compare(floats(&[least]), floats(&[-least]), 0.0, 0.0).0.max_ulps, 2);
        // 1.0 in bf16, whose next value is 1 + 1/128.
        let one = Elements { ty: Bf16, bytes: &[0x80, 0x3f] };
        assert_eq!(compare(one, floats(&[1.0 + 3.0 / 128.0]), 0.0, 0.0).0.max_ulps, 3);
    }

    #[test]
    fn large_integers_are_compared_exactly() {
        let [own, other] = [u64::MAX, u64::MAX - 1].map(u64::to_le_bytes);
        let (found, _) = compare(Elements { ty: U64, bytes: &own }, Elements { ty: U64, bytes: &other }, 0.0, 0.0);
        assert_eq!((found.mismatches, found.max_abs_error), (1, 1.0));
    }
}
