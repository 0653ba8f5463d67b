//! Layouts against AMD's tables, and every matrix instruction against a plain product.

mod captures;

use std::collections::HashSet;

use wavestep_code::isa::{Family, File, Instruction, Isa, Role};

use super::*;
use crate::semantics::float::{Env, FloatFormat};
use crate::state::registers::RegisterFile;
use crate::tests::valu::{Random, every_isa, fresh_registers, isa, parse, run};

/// One instruction and its registers, reached by matrix element.
struct Bench {
    isa: Isa,
    instruction: Instruction,
    shape: Shape,
    registers: RegisterFile,
}

impl Bench {
    fn new(isa: Isa, text: &str) -> Self {
        let instruction = parse(isa, text);
        Self { isa, instruction, shape: Shape::of(isa, &instruction).unwrap(), registers: fresh_registers(isa) }
    }

    /// Each bit of an element, as its register, lane and place.
    fn bits(&self, matrix: Matrix, at: [usize; 3]) -> Vec<(File, u16, usize, u32)> {
        let run = self.shape.operand(&self.instruction, matrix).unwrap().registers().unwrap();
        let ElementPlace { register, lane, bit } = self.shape.locate(matrix, at[0], at[1], at[2]);
        let width = self.shape.elements[matrix as usize].bits();
        assert!(u32::from(register) * 32 + bit + width <= u32::from(run.count) * 32, "{}", self.instruction.name());
        (bit..bit + width).map(|bit| (run.file, run.first + register + bit as u16 / 32, lane, bit % 32)).collect()
    }

    fn set(&mut self, matrix: Matrix, at: [usize; 3], value: i32) {
        let code = match self.shape.elements[matrix as usize] {
            Element::Integer { .. } => value as u64,
            Element::Xf32 => (value as f32).to_bits().into(),
            Element::Float(format) => Env::ieee().encode(format, FloatFormat::F64.decode(f64::from(value).to_bits())),
        };
        self.set_code(matrix, at, code);
    }

    fn set_code(&mut self, matrix: Matrix, at: [usize; 3], code: u64) {
        for (place, (file, register, lane, bit)) in self.bits(matrix, at).into_iter().enumerate() {
            let dword = &mut self.registers.lanes_mut(file, register)[lane];
            *dword = *dword & !(1 << bit) | ((code >> place & 1) as u32) << bit;
        }
    }

    fn result(&self, at: [usize; 3]) -> f64 {
        let bits = self.bits(Matrix::D, at).into_iter().rev();
        let code = bits.fold(0, |code, (file, register, lane, bit)| {
            code << 1 | u64::from(self.registers.lanes(file, register)[lane] >> bit & 1)
        });
        self.shape.elements[Matrix::D as usize].value(code)
    }

    fn places(&self, matrix: Matrix) -> Vec<[usize; 3]> {
        let (rows, columns) = self.shape.size(matrix);
        (0..self.shape.blocks * rows * columns)
            .map(|at| [at / columns / rows, at / columns % rows, at % columns])
            .collect()
    }

    fn fill(&mut self, matrix: Matrix, value: impl Fn([usize; 3]) -> i32) -> &mut Self {
        self.places(matrix).into_iter().for_each(|at| self.set(matrix, at, value(at)));
        self
    }

    fn run(&mut self) -> &Self {
        run(self.isa, &self.instruction, &mut self.registers);
        self
    }
}

/// The sample with its operands in registers of their own.
fn spread_out(sample: &Instruction, file: char) -> String {
    let operands = (0..).step_by(32).zip(sample.operands()).map(|(first, operand)| {
        let file = if matches!(operand.role, Role::Dst | Role::Src2) { file } else { 'v' };
        format!("{file}[{first}:{}]", first + operand.dwords - 1)
    });
    format!("{} {}", sample.name(), operands.collect::<Vec<_>>().join(", "))
}

#[test]
fn every_matrix_instruction_multiplies_what_its_layout_describes() {
    let mut seen = HashSet::new();
    for isa in every_isa() {
        for sample in isa.samples().filter(|sample| Shape::of(isa, sample).is_some()) {
            if seen.insert((sample.name(), isa.family().generation(), isa.wave())) {
                let file = if isa.family() == Family::Gfx908 { 'a' } else { 'v' };
                check_product(Bench::new(isa, &spread_out(&sample, file)));
            }
        }
    }
    assert!(seen.len() > 150);
}

fn check_product(mut bench: Bench) {
    // Small enough for every format to hold the elements and their sums exactly.
    let element = |matrix: u64, [block, row, column]: [usize; 3]| {
        Random(matrix << 32 | (block << 16 | row << 8 | column) as u64).pick(&[0, 0, 1, 2])
    };
    for (index, matrix) in (0..).zip([Matrix::A, Matrix::B, Matrix::C]) {
        bench.fill(matrix, |at| element(index, at));
    }
    for role in [Role::Src2, Role::Src3, Role::Src4] {
        // Of every four, a sparse A has the elements at 1 and 3. Scales are 1.
        let bits = if role == Role::Src2 { bench.shape.is_sparse.then_some(0xdddd_dddd) } else { Some(0x7f7f_7f7f) };
        if let Some((bits, operand)) = bits.zip(bench.instruction.operand(role)) {
            operand
                .registers()
                .unwrap()
                .indices()
                .for_each(|index| bench.registers.lanes_mut(File::Vector, index).fill(bits));
        }
    }
    bench.run();
    for at @ [block, row, column] in bench.places(Matrix::D) {
        let dense = |k| if bench.shape.is_sparse { 2 * k + 1 } else { k };
        let products =
            (0..bench.shape.stored_k()).map(|k| element(0, [block, row, k]) * element(1, [block, dense(k), column]));
        assert_eq!(bench.result(at), f64::from(products.sum::<i32>() + element(2, at)), "{}", bench.instruction.name());
    }
}

/// Spot checks of the layouts, written out apart from the formulas. They are not confirmed on hardware.
#[test]
fn elements_lie_where_amd_says() {
    let cases = [
        ("gfx942", "v_mfma_f32_32x32x8_f16", Matrix::A, [0, 3, 7], (1, 35, 16)),
        ("gfx942", "v_mfma_f32_32x32x8_f16", Matrix::D, [0, 13, 2], (5, 34, 0)),
        ("gfx942", "v_mfma_f32_16x16x1_4b_f32", Matrix::B, [2, 0, 5], (0, 37, 0)),
        ("gfx942", "v_mfma_f32_16x16x1_4b_f32", Matrix::D, [2, 6, 5], (10, 21, 0)),
        ("gfx942", "v_mfma_f32_4x4x1_16b_f32", Matrix::D, [9, 2, 1], (2, 37, 0)),
        ("gfx942", "v_mfma_f64_16x16x4_f64", Matrix::D, [0, 6, 5], (2, 37, 0)),
        ("gfx942", "v_mfma_f64_4x4x4_4b_f64", Matrix::D, [3, 2, 1], (0, 45, 0)),
        ("gfx942", "v_mfma_f64_4x4x4_4b_f64", Matrix::A, [3, 2, 1], (0, 30, 0)),
        ("gfx950", "v_mfma_f32_16x16x128_f8f6f4", Matrix::A, [0, 1, 81], (4, 17, 8)),
        ("gfx1100", "v_wmma_f16_16x16x16_f16", Matrix::D, [0, 5, 2], (2, 18, 0)),
        ("gfx1100/64", "v_wmma_f32_16x16x16_f16", Matrix::D, [0, 7, 2], (1, 50, 0)),
        ("gfx1200", "v_wmma_f32_16x16x16_f16", Matrix::A, [0, 1, 13], (2, 17, 16)),
        ("gfx1200", "v_wmma_f16_16x16x16_f16", Matrix::D, [0, 11, 2], (1, 18, 16)),
        ("gfx1200/64", "v_wmma_f32_16x16x16_f16", Matrix::D, [0, 6, 2], (2, 34, 0)),
    ];
    for (target, name, matrix, [block, row, column], (register, lane, bit)) in cases {
        let sample = isa(target).samples().find(|sample| sample.name() == name).unwrap();
        let found = Shape::of(isa(target), &sample).unwrap().locate(matrix, block, row, column);
        assert_eq!(found, ElementPlace { register, lane, bit }, "{name} {matrix:?}");
    }
}

#[test]
fn cbsz_and_blgp_broadcast_blocks() {
    let mut bench = Bench::new(isa("gfx942"), "v_mfma_f32_16x16x1_4b_f32 a[0:15], v0, v1, 1.0 cbsz:1 abid:1 blgp:3");
    bench
        .fill(Matrix::A, |[block, ..]| [1, 2, 3, 4][block])
        .fill(Matrix::B, |[block, ..]| [10, 20, 30, 40][block])
        .run();
    assert_eq!([0, 1, 2, 3].map(|block| bench.result([block, 0, 0])), [41.0, 61.0, 161.0, 41.0]);
}

#[test]
fn neg_flips_signs_of_floats_and_marks_integers_as_signed() {
    let cases = [
        ("gfx942", "v_mfma_f64_16x16x4_f64 v[0:7], v[8:9], v[10:11], v[0:7] neg:[1,0,1]", 4.0 + 3.0),
        ("gfx1200", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[0:7] neg_lo:[1,0,0] neg_hi:[0,0,1]", 3.0),
        ("gfx1200", "v_wmma_i32_16x16x16_iu8 v[0:7], v[8:9], v[12:13], v[0:7]", 16.0 * 255.0 - 3.0),
        ("gfx1200", "v_wmma_i32_16x16x16_iu8 v[0:7], v[8:9], v[12:13], v[0:7] neg_lo:[1,0,0]", -16.0 - 3.0),
    ];
    for (target, text, expected) in cases {
        let mut bench = Bench::new(isa(target), text);
        bench.fill(Matrix::A, |_| -1).fill(Matrix::B, |_| 1).fill(Matrix::C, |_| -3).run();
        assert_eq!(bench.result([0, 2, 3]), expected, "{text}");
    }
}

#[test]
fn integer_sums_wrap_unless_clamped() {
    for (modifier, expected) in [("", i32::MIN + 15), ("clamp", i32::MAX)] {
        let mut bench =
            Bench::new(isa("gfx1200"), &format!("v_wmma_i32_16x16x16_iu8 v[0:7], v[8:9], v[12:13], v[0:7] {modifier}"));
        bench.fill(Matrix::A, |_| 1).fill(Matrix::B, |_| 1).fill(Matrix::C, |_| i32::MAX).run();
        assert_eq!(bench.result([0, 0, 0]), f64::from(expected));
    }
}

#[test]
fn each_block_of_k_has_its_own_scale() {
    // In both, row 1 of A is doubled for the second 32 steps of k, and B is halved throughout.
    let mfma = "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[8:11], v[16:23], 0, v40, v41 op_sel:[1,0,0] \
                op_sel_hi:[0,0,0] cbsz:4";
    let wmma = "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:15], v[16:31], 0, v40, v41 matrix_a_fmt:MATRIX_FMT_FP4 \
                matrix_a_scale:MATRIX_SCALE_ROW1";
    for (target, text) in [("gfx950", mfma), ("gfx1250", wmma)] {
        let mut bench = Bench::new(isa(target), text);
        bench.registers.lanes_mut(File::Vector, 40).fill(0x7f7f_7f7f);
        bench.registers.lanes_mut(File::Vector, 40)[17] = 0x7f7f_807f;
        bench.registers.lanes_mut(File::Vector, 41).fill(0x7e7e_7e7e);
        bench.fill(Matrix::A, |_| 1).fill(Matrix::B, |[_, k, _]| k as i32 / 32).run();
        assert_eq!([0, 1].map(|row| bench.result([0, row, 5])), [96.0, 112.0], "{target}");
    }
}

#[test]
fn abid_picks_the_set_of_sparse_indices() {
    let mut bench = Bench::new(isa("gfx942"), "v_smfmac_f32_16x16x32_f16 v[0:3], v[4:5], v[8:11], v12 abid:1");
    // In the second byte: places 0 and 1 of the first four, and 2 and 3 of the next.
    bench.registers.lanes_mut(File::Vector, 12).fill(0xe400);
    bench.fill(Matrix::A, |[_, _, k]| i32::from(k < 4)).fill(Matrix::B, |[_, k, _]| 1 << (k % 8)).run();
    assert_eq!(bench.result([0, 0, 0]), f64::from(1 + 2 + 64 + 128));
}
