//! The benchmark's baseline: what each kernel computes, written as one would for a CPU.
//!
//! `host-loops KERNEL DIRECTORY` reads the buffers that a run left there, checks `out.bin` against its own result, and
//! prints its best time in seconds. The benchmark compiles it by itself, with the vectorisers off.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

const TURNS: usize = 5;

fn saxpy(out: &mut [f32], a: &[f32], b: &[f32]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = 2.5 * a + b;
    }
}

/// The order of the loops walks memory in sequence.
fn matmul(out: &mut [f32], a: &[f32], b: &[f32]) {
    let size = out.len().isqrt();
    for (sums, factors) in out.chunks_exact_mut(size).zip(a.chunks_exact(size)) {
        sums.fill(0.0);
        for (factor, row) in factors.iter().zip(b.chunks_exact(size)) {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += factor * value);
        }
    }
}

fn reduce(out: &mut [u32], a: &[u32]) {
    for (out, values) in out.iter_mut().zip(a.chunks_exact(2048)) {
        *out = values.iter().fold(0, |sum, &value| sum.wrapping_add(value));
    }
}

fn mandelbrot(out: &mut [u32], _: &[u32]) {
    const PITCH: f32 = 2.5 / 512.0;
    for (index, steps) in out.iter_mut().enumerate() {
        let (re, im) = ((index % 512) as f32 * PITCH - 2.0, (index / 512) as f32 * PITCH - 1.25);
        let (mut x, mut y, mut count) = (0.0f32, 0.0f32, 0);
        while count < 128 && x * x + y * y <= 4.0 {
            (x, y, count) = (x * x - y * y + re, 2.0 * x * y + im, count + 1);
        }
        *steps = count;
    }
}

fn hash(out: &mut [u32], a: &[u32]) {
    for (out, &key) in out.iter_mut().zip(a) {
        *out = (0..64).fold(key, |value, round| {
            let product = value.wrapping_add(round).wrapping_mul(0x9e37_79b1);
            product >> 7 ^ product.rotate_right(15)
        });
    }
}

fn read<T, const SIZE: usize>(directory: &Path, name: &str, element: fn([u8; SIZE]) -> T) -> Vec<T> {
    let bytes = std::fs::read(directory.join(name).with_extension("bin")).expect("the run writes every buffer");
    bytes.as_chunks().0.iter().map(|&bytes| element(bytes)).collect()
}

/// Scaling by 2^112 moves an f16's exponent to f32's bias. The inputs are all finite.
fn widen(bytes: [u8; 2]) -> f32 {
    let bits = u32::from(u16::from_le_bytes(bytes));
    f32::from_bits(bits >> 15 << 31 | (bits & 0x7fff) << 13) * 2f32.powi(112)
}

/// The best time of `work`, whose result must be `close` to the emulator's.
fn measure<T: Copy + Default>(emulated: &[T], close: fn(T, T) -> bool, work: impl Fn(&mut [T])) -> f64 {
    let mut out = vec![T::default(); emulated.len()];
    let turn = |_| {
        let start = Instant::now();
        work(black_box(&mut out));
        start.elapsed().as_secs_f64()
    };
    let best = (0..TURNS).map(turn).fold(f64::INFINITY, f64::min);
    let wrong = out.iter().zip(emulated).position(|(&ours, &theirs)| !close(ours, theirs));
    assert_eq!(wrong, None, "the emulator's result differs at this element");
    best
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let (kernel, directory) = (arguments[1].as_str(), Path::new(&arguments[2]));
    // The host's floats are not fused, and its sums are in another order.
    let floats = |work: fn(&mut [f32], &[f32], &[f32]), [a, b]: [Vec<f32>; 2]| {
        measure(&read(directory, "out", f32::from_le_bytes), |x, y| (x - y).abs() < 1e-3, |out| work(out, &a, &b))
    };
    let integers = |work: fn(&mut [u32], &[u32])| {
        let [out, a] = ["out", "a"].map(|name| read(directory, name, u32::from_le_bytes));
        measure(&out, |x, y| x == y, |out| work(out, &a))
    };
    let singles = || ["a", "b"].map(|name| read(directory, name, f32::from_le_bytes));
    let seconds = match kernel {
        "saxpy" => floats(saxpy, singles()),
        "matmul" => floats(matmul, singles()),
        "reduce" => integers(reduce),
        "mandelbrot" => integers(mandelbrot),
        "hash" => integers(hash),
        _ => {
            let [a, b] = ["a", "b"].map(|name| read(directory, name, widen));
            let size = b.len().isqrt();
            floats(matmul, [a, (0..b.len()).map(|index| b[index % size * size + index / size]).collect()])
        }
    };
    println!("{seconds}");
}
