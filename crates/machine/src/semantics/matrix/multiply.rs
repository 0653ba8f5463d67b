//! Runs a matrix instruction: unpacks A, B and C, adds the products, and packs D. EXEC plays no part. Where the chip's
//! own way of adding is not known ([`super::stepped`]), they are added one by one, in the order of k.

use multiversion::multiversion;
use wavestep_code::isa::{Capture, Field, Instruction, Isa, MatrixCore, Operand, Role};

use super::offsets::Offsets;
use super::scale::Scales;
use super::shape::{Element, Matrix, Shape};
use super::stepped::{Operands, Steps};
use super::unpack::{Reader, Writer, read_slot, vector_registers};
use crate::semantics::float::{DotAdder, FloatFormat, Host};
use crate::state::registers::RegisterFile;

#[derive(Clone, Debug)]
pub struct Multiply {
    shape: Shape,
    /// Of A, B and C.
    readers: [Reader; 3],
    writer: Writer,
    /// The lane that each lane takes its A, and its B, from, if `cbsz` or `blgp` moves any.
    lane_sources: [Option<Vec<u8>>; 2],
    scales: Option<[Scales; 2]>,
    indices: Option<Indices>,
    offsets: Offsets,
    steps: Option<Steps>,
}

/// The register with the places of a sparse A's elements.
#[derive(Clone, Debug)]
pub(super) struct Indices {
    operand: Operand,
    /// The two-bit slots of the chosen set.
    slots: std::ops::Range<u32>,
}

impl Multiply {
    pub fn new(isa: Isa, instruction: &Instruction) -> Option<Self> {
        let shape = Shape::of(isa, instruction)?;
        let reader = |matrix| {
            let reader = Reader::new(&shape, matrix, shape.operand(instruction, matrix)?);
            Some(with_signs(reader, &shape, matrix, instruction))
        };
        let scales = || Some([Scales::new(instruction, Matrix::A)?, Scales::new(instruction, Matrix::B)?]);
        let mut readers = [reader(Matrix::A)?, reader(Matrix::B)?, reader(Matrix::C)?];
        if shape.is_sparse && shape.capture == Some(Capture::Gfx1201) {
            // The signs for B go by the place of the product, and not by that of B's element.
            let of_b = std::mem::take(&mut readers[1].negates);
            readers[0].negates = [0, 1].map(|parity| readers[0].negates[parity] != of_b[parity]);
        }
        let saturates = instruction.modifier(Field::Clamp) != 0;
        Some(Self {
            readers,
            writer: Writer::new(&shape, instruction.operand(Role::Dst)?, saturates),
            steps: Steps::of(&shape, saturates),
            lane_sources: lane_sources(&shape, instruction),
            scales: if shape.scale_block.is_some() { Some(scales()?) } else { None },
            indices: if shape.is_sparse { Some(Indices::new(&shape, instruction)?) } else { None },
            offsets: Offsets::new(&shape),
            shape,
        })
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn run(&self, registers: &mut RegisterFile) {
        if let Some(steps) = &self.steps {
            return self.run_in_steps(steps, registers);
        }
        // An f64 holds every integer sum, and every scaled product, exactly.
        let inputs = [Matrix::A, Matrix::B];
        match self.shape.elements[Matrix::D as usize] {
            Element::Float(format) if format != FloatFormat::F64 && self.scales.is_none() => {
                let inputs = inputs.map(|matrix| self.read::<f32>(matrix, registers));
                finish(self, registers, inputs);
            }
            _ => {
                let inputs = inputs.map(|matrix| self.read_scaled(matrix, registers));
                finish(self, registers, inputs);
            }
        }
    }

    fn run_in_steps(&self, steps: &Steps, registers: &mut RegisterFile) {
        let places = self.indices.as_ref().map_or(Vec::new(), |indices| indices.read(registers));
        let (places, offsets) = (&places[..], &self.offsets);
        let adder = match self.shape.elements {
            [Element::Float(a), Element::Float(b), Element::Float(c), _] => DotAdder::new(registers.mode, [a, b], c),
            _ => None,
        };
        if let Some(adder) = adder {
            let [a, b, mut sums] = self.readers.each_ref().map(|reader| reader.read_codes(registers));
            steps.add_floats(adder, &Operands { a: &a, b: &b, places, offsets }, &mut sums);
            self.writer.write_codes(registers, &sums);
        } else {
            let [a, b, mut sums] = self.readers.each_ref().map(|reader| reader.read(registers));
            steps.add_integers(&Operands { a: &a, b: &b, places, offsets }, &mut sums);
            self.writer.write(registers, &sums);
        }
    }

    fn read_scaled(&self, matrix: Matrix, registers: &RegisterFile) -> Vec<f64> {
        let mut values = self.read(matrix, registers);
        if let Some((scales, steps)) = self.scales.as_ref().zip(self.shape.scale_block) {
            scales[matrix as usize].apply(&self.shape, steps, registers, &mut values);
        }
        values
    }

    fn read<V: Host>(&self, matrix: Matrix, registers: &RegisterFile) -> Vec<V> {
        let values = self.readers[matrix as usize].read(registers);
        match self.lane_sources.get(matrix as usize) {
            Some(Some(sources)) => {
                values.chunks(64).flat_map(|slot| sources.iter().map(|&lane| slot[usize::from(lane)])).collect()
            }
            _ => values,
        }
    }

    #[inline(always)]
    fn finish<V: Host>(&self, registers: &mut RegisterFile, a: &[V], b: &[V]) {
        let mut sums = self.read(Matrix::C, registers);
        let places = self.indices.as_ref().map_or(Vec::new(), |indices| indices.read(registers));
        // Products of narrower inputs are exact, so fusing them, which is slow in WebAssembly, would change nothing.
        let is_fused = matches!(self.shape.elements[0], Element::Float(FloatFormat::F32 | FloatFormat::F64));
        let sparse = |row: usize, k: usize| k / 2 * 4 + usize::from(places[self.offsets.indices[k] + row]);
        match (self.shape.n, is_fused) {
            _ if self.shape.is_sparse => self.accumulate::<V, 16>(a, b, &mut sums, sparse, add_unfused),
            (4, true) => self.accumulate::<V, 4>(a, b, &mut sums, |_, k| k, V::add_fused),
            (4, false) => self.accumulate::<V, 4>(a, b, &mut sums, |_, k| k, add_unfused),
            (_, true) => self.accumulate::<V, 16>(a, b, &mut sums, |_, k| k, V::add_fused),
            (_, false) => self.accumulate::<V, 16>(a, b, &mut sums, |_, k| k, add_unfused),
        }
        self.writer.write(registers, &sums);
    }

    /// Works on tiles of `WIDTH` columns and a few rows. `dense_k` maps a stored element of A to its row of B.
    #[inline(always)]
    fn accumulate<V: Host, const WIDTH: usize>(
        &self,
        a: &[V],
        b: &[V],
        sums: &mut [V],
        dense_k: impl Fn(usize, usize) -> usize,
        add_products: impl Fn(V, &[V; WIDTH], &mut [V; WIDTH]),
    ) {
        const ROWS: usize = 4;
        let (shape, offsets) = (&self.shape, &self.offsets);
        for tile in 0..shape.blocks * (shape.m / ROWS) * (shape.n / WIDTH) {
            let (band, column) = (tile / (shape.n / WIDTH) * ROWS, tile % (shape.n / WIDTH) * WIDTH);
            let (block, top) = (band / shape.m, band % shape.m);
            let (a, b_offsets) = (&a[offsets.a_rows[top]..], &offsets.b[block * shape.k..][..shape.k]);
            let mut running = [[V::nearest(0.0); WIDTH]; ROWS];
            for (running, offset) in running.iter_mut().zip(&offsets.d[band..band + ROWS]) {
                running.copy_from_slice(&sums[offset + column..][..WIDTH]);
            }
            for (k, &a_offset) in offsets.a[block * shape.stored_k()..][..shape.stored_k()].iter().enumerate() {
                for (row, (running, &factor)) in running.iter_mut().zip(&a[a_offset..][..ROWS]).enumerate() {
                    let elements = b[b_offsets[dense_k(top + row, k)] + column..].first_chunk();
                    add_products(factor, elements.expect("a row of B"), running);
                }
            }
            for (running, offset) in running.iter().zip(&offsets.d[band..band + ROWS]) {
                sums[offset + column..][..WIDTH].copy_from_slice(running);
            }
        }
    }
}

#[inline(always)]
fn add_unfused<V: Host, const N: usize>(factor: V, elements: &[V; N], sums: &mut [V; N]) {
    for (sum, &element) in sums.iter_mut().zip(elements) {
        *sum = factor * element + *sum;
    }
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn finish<V: Host>(multiply: &Multiply, registers: &mut RegisterFile, [a, b]: [Vec<V>; 2]) {
    multiply.finish(registers, &a, &b);
}

impl Indices {
    pub fn new(shape: &Shape, instruction: &Instruction) -> Option<Self> {
        let (count, field) = (shape.slots(Matrix::A) as u32, |field| instruction.modifier(field));
        // A register has room for several sets of indices, unless one fills it.
        let sets = (16 / count).max(1);
        let set = match field(Field::IndexKey) {
            0 if field(Field::Cbsz) & 3 == 0 => field(Field::Abid) % sets,
            key if key < sets => key,
            _ => return None,
        };
        Some(Self { operand: instruction.operand(Role::Src2)?, slots: set * count..(set + 1) * count })
    }

    /// Which of the operand's registers holds a slot of the chosen set.
    pub fn register_of(&self, slot: usize) -> u16 {
        ((self.slots.start as usize + slot) / 16) as u16
    }

    pub fn read(&self, registers: &RegisterFile) -> Vec<u8> {
        let mut places = Vec::new();
        if let Some(base) = vector_registers(&self.operand, registers) {
            for slot in self.slots.clone() {
                read_slot(&mut places, registers, base, (2 * slot, 2), |place| place as u8);
            }
        }
        places.resize(self.slots.len() * registers.lane_count(), 0);
        places
    }
}

/// `neg_lo` and `neg_hi`, or the `neg` of an f64 MFMA. For integers they say what is signed instead.
fn with_signs(mut reader: Reader, shape: &Shape, matrix: Matrix, instruction: &Instruction) -> Reader {
    let bit = |field| instruction.modifier(field) >> matrix as u32 & 1 == 1;
    match (shape.elements[matrix as usize], matrix) {
        (Element::Float(FloatFormat::F64), _) if shape.is_mfma() => {
            reader.negates = [shape.core != MatrixCore::Mfma2 && bit(Field::Blgp); 2];
        }
        (_, Matrix::C) if shape.capture == Some(Capture::Gfx1201) && shape.elements[0].bits() == 8 => {}
        (Element::Float(_), Matrix::C) if !shape.is_sparse || shape.capture == Some(Capture::Gfx1201) => {
            (reader.negates, reader.takes_magnitude) = ([bit(Field::NegLo); 2], bit(Field::NegHi));
        }
        (Element::Float(format), Matrix::A | Matrix::B) => {
            reader.negates = [bit(Field::NegLo), bit(if format.width() == 16 { Field::NegHi } else { Field::NegLo })];
        }
        _ => {}
    }
    reader
}

/// `cbsz` and `abid` broadcast one block of A to its neighbours, and `blgp` broadcasts or rotates the lanes of B. The
/// sparse, f64 and `f8f6f4` forms use those fields for other things.
pub(super) fn lane_sources(shape: &Shape, instruction: &Instruction) -> [Option<Vec<u8>>; 2] {
    if shape.is_sparse || shape.elements[0].bits() == 64 || instruction.selects_matrix_formats() {
        return [None, None];
    }
    let [cbsz, abid, blgp] = [Field::Cbsz, Field::Abid, Field::Blgp].map(|field| instruction.modifier(field) as u8);
    // The bits of a lane's number that say which block of its group of blocks it belongs to.
    let in_group = ((1 << cbsz).min(shape.blocks) - 1) * shape.n;
    let of_a = |lane: u8| (usize::from(lane) & !in_group | (usize::from(abid) * shape.n) & in_group) as u8;
    let of_b = |lane: u8| match blgp {
        1 | 2 => lane % 32 + (blgp - 1) * 32,
        3 => (lane + 16) % 64,
        _ => lane % 16 + blgp % 4 * 16,
    };
    [(cbsz != 0).then(|| (0..64).map(of_a).collect()), (blgp != 0).then(|| (0..64).map(of_b).collect())]
}
