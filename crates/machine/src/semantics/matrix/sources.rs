//! The registers and lanes that one lane of a matrix instruction's result is computed from.

use wavestep_code::isa::{Instruction, Operand, Registers, Role};
use wavestep_code::order::sort_by_number;

use super::layout::ElementPlace;
use super::multiply::{Indices, lane_sources};
use super::scale::Scales;
use super::shape::{Matrix, Shape};
use super::unpack::vector_registers;
use crate::state::registers::RegisterFile;

/// What a source is to the multiply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// By row and column. For a sparse A, the column is that of the dense matrix.
    Element(Matrix, usize, usize),
    Index,
    Scale(Matrix),
}

/// One lane of one register, by its real number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    pub register: Registers,
    pub lane: usize,
    /// Those of the register that it takes up.
    pub bits: u32,
    pub part: Part,
}

pub struct Sources {
    shape: Shape,
    /// Of A, B, C and D.
    operands: [Operand; 4],
    lane_sources: [Option<Vec<u8>>; 2],
    indices: Option<(Indices, Operand)>,
    scales: Vec<(Matrix, Scales)>,
    /// In the order of the registers and lanes that hold them.
    results: Vec<ResultElement>,
    /// Whether every lane of D's registers holds elements, and C has each of them in the same place.
    accumulates_in_place: bool,
}

/// What [`Sources::first`] has found in the rows of A and the columns of B of each block.
#[derive(Default)]
pub struct Searched(Vec<Option<Option<Source>>>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Factor {
    A,
    B,
    /// Indices and scales.
    Other,
}

/// An element of D, or the half of one that lies in one register.
struct ResultElement {
    /// The register, counted from the operand's first, and the lane.
    cell: (u16, usize),
    bits: u32,
    /// Its block, row and column.
    at: [usize; 3],
}

/// The registers that an element lies in, counted from its operand's first, each with the element's bits there.
fn registers_of(shape: &Shape, matrix: Matrix, at: ElementPlace) -> impl Iterator<Item = (u16, u32)> + use<> {
    let width = shape.elements[matrix as usize].bits();
    let bits = ((1_u128 << width) - 1) << at.bit;
    (0..(at.bit + width).div_ceil(32)).map(move |index| (at.register + index as u16, (bits >> (32 * index)) as u32))
}

impl Sources {
    /// `None` if this is no matrix instruction that runs.
    pub fn new(instruction: &Instruction) -> Option<Self> {
        let shape = Shape::of(instruction.isa(), instruction)?;
        let [a, b, c, d] = [Matrix::A, Matrix::B, Matrix::C, Matrix::D].map(|it| shape.operand(instruction, it));
        let (mut results, mut is_aligned) = (Vec::new(), true);
        for element in 0..shape.blocks * shape.m * shape.n {
            let [block, row, column] = [element / (shape.m * shape.n), element / shape.n % shape.m, element % shape.n];
            let at = shape.locate(Matrix::D, block, row, column);
            is_aligned &= at == shape.locate(Matrix::C, block, row, column);
            let part = |(register, bits)| ResultElement { cell: (register, at.lane), bits, at: [block, row, column] };
            results.extend(registers_of(&shape, Matrix::D, at).map(part));
        }
        sort_by_number(&mut results, |it| u64::from(it.cell.0) << 8 | it.cell.1 as u64);
        let scales = [Matrix::A, Matrix::B].into_iter().filter_map(|it| Some((it, Scales::new(instruction, it)?)));
        let cells = results.chunk_by(|a, b| a.cell == b.cell).count();
        let is_full =
            d?.registers().is_some_and(|it| cells == usize::from(it.count) * instruction.isa().wave().lanes());
        Some(Self {
            accumulates_in_place: is_aligned && is_full,
            operands: [a?, b?, c?, d?],
            lane_sources: lane_sources(&shape, instruction),
            indices: shape
                .is_sparse
                .then(|| Indices::new(&shape, instruction).zip(instruction.operand(Role::Src2)))
                .flatten(),
            scales: scales.collect(),
            results,
            shape,
        })
    }

    /// For each element in that lane of that register of D: C, then A and B in the order of k, then indices and scales.
    /// Elements that share a register repeat it.
    pub fn of<'a>(&'a self, file: &'a RegisterFile, result: Registers, lane: usize) -> impl Iterator<Item = Source> {
        self.of_bits(file, result, lane, u32::MAX)
    }

    /// The register of C that is the first source of each lane of this register of D, in the same lane, if one is.
    pub fn accumulator(&self, file: &RegisterFile, result: Registers) -> Option<Registers> {
        let [c, d] = [Matrix::C, Matrix::D].map(|it| vector_registers(&self.operands[it as usize], file));
        let ((file, first), index) = (c.filter(|_| self.accumulates_in_place)?, result.first.checked_sub(d?.1)?);
        Some(Registers { file, first: first + index, count: 1 })
    }

    /// The bits of that lane of that register that hold elements of D. gfx11's 16-bit results leave a half alone.
    pub fn result_bits(&self, file: &RegisterFile, result: Registers, lane: usize) -> u32 {
        self.results_in(file, result, lane).fold(0, |bits, element| bits | element.bits)
    }

    fn results_in(&self, file: &RegisterFile, result: Registers, lane: usize) -> impl Iterator<Item = &ResultElement> {
        let first = vector_registers(&self.operands[Matrix::D as usize], file).map_or(0, |(_, first)| first);
        let cell = (result.first.wrapping_sub(first), lane);
        self.results[self.results.partition_point(|it| it.cell < cell)..].iter().take_while(move |it| it.cell == cell)
    }

    /// As [`Self::of`], for the elements that have any of these bits.
    pub fn of_bits<'a>(
        &'a self,
        file: &'a RegisterFile,
        result: Registers,
        lane: usize,
        bits: u32,
    ) -> impl Iterator<Item = Source> {
        let elements = self.results_in(file, result, lane).filter(move |it| it.bits & bits != 0);
        elements.flat_map(move |&ResultElement { at: [block, row, column], .. }| {
            let rest = [Factor::A, Factor::B, Factor::Other].into_iter();
            let rest = rest.flat_map(move |factor| self.factors(file, factor, [block, row, column]));
            self.element(file, Matrix::C, block, [row, column], column).chain(rest)
        })
    }

    /// The first of [`Self::of`] that is wanted. Each row of A and column of B is searched once for all the calls that
    /// share `searched`.
    pub fn first(
        &self,
        file: &RegisterFile,
        (result, lane): (Registers, usize),
        is_wanted: &dyn Fn(&Source) -> bool,
        searched: &mut Searched,
    ) -> Option<Source> {
        let Shape { blocks, m, n, is_sparse, .. } = self.shape;
        searched.0.resize(blocks * (m + n), None);
        self.results_in(file, result, lane).find_map(|&ResultElement { at: at @ [block, row, column], .. }| {
            let search = |factor| self.factors(file, factor, at).into_iter().find(is_wanted);
            let mut once =
                |factor, line: usize| *searched.0[block * (m + n) + line].get_or_insert_with(|| search(factor));
            (self.element(file, Matrix::C, block, [row, column], column).find(is_wanted))
                .or_else(|| once(Factor::A, row))
                // Each row of a sparse A picks other elements of B.
                .or_else(|| if is_sparse { search(Factor::B) } else { once(Factor::B, m + column) })
                .or_else(|| search(Factor::Other))
        })
    }

    /// `at` is the row and the stored column, and `column` the one to name.
    fn element(
        &self,
        file: &RegisterFile,
        matrix: Matrix,
        block: usize,
        [row, stored]: [usize; 2],
        column: usize,
    ) -> impl Iterator<Item = Source> + use<> {
        let at = self.shape.locate(matrix, block, row, stored);
        let moved = self.lane_sources.get(matrix as usize).and_then(Option::as_ref);
        let lane = moved.map_or(at.lane, |sources| sources[at.lane].into());
        let base = vector_registers(&self.operands[matrix as usize], file);
        registers_of(&self.shape, matrix, at).filter_map(move |(index, bits)| {
            let (file, first) = base?;
            let register = Registers { file, first: first + index, count: 1 };
            Some(Source { register, lane, bits, part: Part::Element(matrix, row, column) })
        })
    }

    fn factors(&self, file: &RegisterFile, factor: Factor, [block, row, column]: [usize; 3]) -> Vec<Source> {
        let shape = &self.shape;
        let places = self.indices.as_ref().filter(|_| factor != Factor::Other).map(|(indices, _)| indices.read(file));
        let dense = |k: usize| {
            let slot = || shape.index_slot(row, k);
            places
                .as_ref()
                .map_or(k, |places| k / 2 * 4 + usize::from(places[slot().index * shape.lanes + slot().lane]))
        };
        let element = |k| match factor {
            Factor::A => self.element(file, Matrix::A, block, [row, k], dense(k)),
            _ => self.element(file, Matrix::B, block, [dense(k), column], column),
        };
        if factor != Factor::Other {
            return (0..shape.stored_k()).flat_map(element).collect();
        }
        let mut sources = Vec::new();
        let mut add = |operand: &Operand, index: u16, lane: usize, bits: u32, part: Part| {
            let register =
                vector_registers(operand, file).map(|(file, first)| Registers { file, first: first + index, count: 1 });
            sources.extend(register.map(|register| Source { register, lane, bits, part }));
        };
        if let Some((indices, operand)) = &self.indices {
            for slot in (0..shape.stored_k()).map(|k| shape.index_slot(row, k)) {
                add(operand, indices.register_of(slot.index), slot.lane, u32::MAX, Part::Index);
            }
        }
        for (matrix, scales) in &self.scales {
            for block in 0..shape.k / shape.scale_block.unwrap_or(shape.k) {
                let (lane, byte) = scales.place(shape, if *matrix == Matrix::A { row } else { column }, block);
                add(&scales.operand, byte as u16 / 4, lane, 0xff << (byte % 4 * 8), Part::Scale(*matrix));
            }
        }
        sources
    }
}
