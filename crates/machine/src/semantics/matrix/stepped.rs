//! WMMA and SWMMAC as captured on gfx1100 and gfx1201: a few products at a time, with the sum rounded, or saturated,
//! after each such step.

use std::ops::Range;

use multiversion::multiversion;
use wavestep_code::isa::Capture;

use super::offsets::Offsets;
use super::shape::{Element, Shape};
use crate::semantics::float::{DotAdder, F32, Factor};

/// Rows and columns of D.
const SIDE: usize = 16;

#[derive(Clone, Debug)]
pub struct Steps {
    products: usize,
    count: usize,
}

/// The unpacked operands, and the way to their elements.
pub struct Operands<'a, V> {
    pub a: &'a [V],
    pub b: &'a [V],
    /// The places of a sparse A's elements. Empty for a dense one.
    pub places: &'a [u8],
    pub offsets: &'a Offsets,
}

impl<V: Copy> Operands<'_, V> {
    /// The row of B that a stored element of A is multiplied by.
    #[inline(always)]
    fn dense_k(&self, row: usize, k: usize) -> usize {
        if self.places.is_empty() { k } else { k / 2 * 4 + usize::from(self.places[self.offsets.indices[k] + row]) }
    }

    fn factors(&self, row: usize, column: usize, k: usize) -> (V, V) {
        (self.a[self.offsets.a[k] + row], self.b[self.offsets.b[self.dense_k(row, k)] + column])
    }
}

impl Steps {
    /// `None` where the steps are not known, or make no difference.
    pub fn of(shape: &Shape, saturates: bool) -> Option<Self> {
        let (bits, depth) = (shape.elements[0].bits() as usize, shape.stored_k());
        let products = match (shape.capture, shape.elements[0]) {
            (_, Element::Integer { .. }) if !saturates => return None,
            (Some(Capture::Gfx1100), Element::Integer { .. }) => 16 / bits,
            (Some(Capture::Gfx1100), _) => 2,
            (Some(Capture::Gfx1201), _) if bits == 16 => 4,
            (Some(Capture::Gfx1201), _) => depth / 2,
            _ => return None,
        };
        Some(Self { products, count: depth / products })
    }

    /// The stored elements of a row of A that each step takes.
    #[inline(always)]
    fn each(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count).map(|step| step * self.products..(step + 1) * self.products)
    }

    pub fn add_integers(&self, operands: &Operands<'_, f64>, sums: &mut [f64]) {
        for (row, column) in (0..SIDE * SIDE).map(|at| (at / SIDE, at % SIDE)) {
            let sum = &mut sums[operands.offsets.d[row] + column];
            for step in self.each() {
                let products = step.map(|k| operands.factors(row, column, k)).map(|(a, b)| a * b);
                *sum = (*sum + products.sum::<f64>()).clamp(i32::MIN.into(), i32::MAX.into());
            }
        }
    }

    /// On codes. A row goes through the SIMD loop unless that cannot vouch for it.
    pub fn add_floats(&self, adder: DotAdder, operands: &Operands<'_, u32>, sums: &mut [u32]) {
        let offsets = operands.offsets;
        let factors = lines(adder, 0, operands.a, &offsets.a).zip(lines(adder, 1, operands.b, &offsets.b));
        let done = factors.map_or(0, |(a, b)| match self.products {
            2 => add_rows_quickly::<2, true>(adder, [&a, &b], operands, sums),
            4 => add_rows_quickly::<4, false>(adder, [&a, &b], operands, sums),
            _ => add_rows_quickly::<8, false>(adder, [&a, &b], operands, sums),
        });
        for row in (0..SIDE).filter(|row| done >> row & 1 == 0) {
            self.add_row_plainly(adder, operands, row, sums);
        }
    }

    fn add_row_plainly(&self, adder: DotAdder, operands: &Operands<'_, u32>, row: usize, sums: &mut [u32]) {
        let (mut left, mut right) = ([0; 8], [0; 8]);
        for (column, sum) in sums[operands.offsets.d[row]..][..SIDE].iter_mut().enumerate() {
            for step in self.each() {
                for (index, k) in step.enumerate() {
                    (left[index], right[index]) = operands.factors(row, column, k);
                }
                *sum = adder.add(&left[..self.products], &right[..self.products], *sum);
            }
        }
    }
}

/// A column of A or a row of B, laid out for SIMD.
#[derive(Clone, Copy, Default)]
struct Line {
    significands: [i32; SIDE],
    exponents: [i32; SIDE],
    signs: [i32; SIDE],
}

impl Line {
    #[inline(always)]
    fn get(&self, at: usize) -> Factor {
        Factor { significand: self.significands[at], exponent: self.exponents[at], sign: self.signs[at] }
    }
}

/// `None` unless all the factors are finite.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn lines(adder: DotAdder, side: usize, codes: &[u32], offsets: &[usize]) -> Option<Vec<Line>> {
    let mut lines = vec![Line::default(); offsets.len()];
    for (line, &offset) in lines.iter_mut().zip(offsets) {
        let codes: [u32; SIDE] = *codes[offset..].first_chunk()?;
        for (at, &code) in codes.iter().enumerate() {
            let Factor { significand, exponent, sign } = adder.decode(side, code);
            (line.significands[at], line.exponents[at], line.signs[at]) = (significand, exponent, sign);
        }
    }
    adder.are_finite(side, codes).then_some(lines)
}

/// Returns a bit for each row that it did, and leaves the others as they were.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn add_rows_quickly<const N: usize, const GFX11: bool>(
    adder: DotAdder,
    factors: [&[Line]; 2],
    operands: &Operands<'_, u32>,
    sums: &mut [u32],
) -> u32 {
    match adder.if_sums_f32() {
        Some(adder) => add_rows::<N, GFX11>(adder, factors, operands, sums),
        None if N < 8 => add_rows::<N, GFX11>(adder, factors, operands, sums),
        // Products of bytes have no other sum.
        None => 0,
    }
}

#[inline(always)]
fn add_rows<const N: usize, const GFX11: bool>(
    adder: DotAdder,
    [a, b]: [&[Line]; 2],
    operands: &Operands<'_, u32>,
    sums: &mut [u32],
) -> u32 {
    let offsets = operands.offsets;
    let (mut running, mut doubts) = ([[F32(0); SIDE]; SIDE], [[0; SIDE]; SIDE]);
    for (running, &offset) in running.iter_mut().zip(&offsets.d) {
        for (running, &sum) in running.iter_mut().zip(&sums[offset..][..SIDE]) {
            *running = adder.widened(sum);
        }
    }
    // With the rows inside, the processor can overlap their work.
    for (step, (a, dense)) in a.as_chunks::<N>().0.iter().zip(b.as_chunks::<N>().0).enumerate() {
        for row in 0..SIDE {
            let (mut left, mut right) = ([Factor::ZERO; N], dense.each_ref());
            for index in 0..N {
                left[index] = a[index].get(row);
            }
            for index in (0..N).filter(|_| !operands.places.is_empty()) {
                right[index] = &b[operands.dense_k(row, step * N + index)];
            }
            for column in 0..SIDE {
                let mut products = [[Factor::ZERO; 2]; N];
                for index in 0..N {
                    products[index] = [left[index], right[index].get(column)];
                }
                let (sum, is_doubtful) = adder.add_quickly::<N, GFX11>(products, running[row][column]);
                running[row][column] = sum;
                doubts[row][column] |= u32::from(is_doubtful).wrapping_neg();
            }
        }
    }
    let mut done = 0;
    for row in (0..SIDE).filter(|&row| doubts[row].iter().fold(0, |any, doubt| any | doubt) == 0) {
        for (sum, &running) in sums[offsets.d[row]..][..SIDE].iter_mut().zip(&running[row]) {
            *sum = adder.narrowed(running);
        }
        done |= 1 << row;
    }
    done
}
