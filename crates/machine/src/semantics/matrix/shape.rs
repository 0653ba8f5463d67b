//! What a matrix instruction multiplies, by its info and its modifiers.

use wavestep_code::isa::info::{Class, MatrixInfo, MatrixType};
use wavestep_code::isa::{Capture, Field, Instruction, Isa, MatrixCore, Operand, Role};

use crate::semantics::float::FloatFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Float(FloatFormat),
    /// An f32 of which only 10 bits of the fraction count.
    Xf32,
    Integer {
        bits: u32,
        signed: bool,
    },
}

impl Element {
    pub(super) const XF32_BITS: u32 = !0x1fff;

    pub fn bits(self) -> u32 {
        match self {
            Self::Float(format) => format.width(),
            Self::Xf32 => 32,
            Self::Integer { bits, .. } => bits,
        }
    }

    /// The number that an element's bits stand for.
    pub fn value(self, code: u64) -> f64 {
        match self {
            Self::Float(format) => format.to_f64(code),
            Self::Xf32 => FloatFormat::F32.to_f64(code & u64::from(Self::XF32_BITS)),
            Self::Integer { bits, signed: true } => ((code << (64 - bits)) as i64 >> (64 - bits)) as f64,
            Self::Integer { .. } => code as f64,
        }
    }
}

/// `blocks` independent products of an `m` × `k` matrix A and a `k` × `n` matrix B.
#[derive(Clone, Debug)]
pub struct Shape {
    pub blocks: usize,
    pub m: usize,
    pub n: usize,
    pub k: usize,
    /// Whether A holds only two of every four elements of a row, with their places in an index register.
    pub is_sparse: bool,
    /// How many steps of k share a scale, in the scaled forms.
    pub scale_block: Option<usize>,
    /// Of A, B, C and D.
    pub elements: [Element; 4],
    pub element_names: [&'static str; 4],
    pub(super) core: MatrixCore,
    pub(super) capture: Option<Capture>,
    pub(super) lanes: usize,
    /// On gfx11 a 16-bit C or D takes one half of each register: this one.
    pub(super) half: u32,
}

/// The choices of `f8f6f4`, in the order of their codes.
const SELECTABLE: [&str; 5] = ["fp8", "bf8", "fp6", "bf6", "fp4"];

impl Shape {
    /// `None` if this is no matrix instruction, or one whose layout is not known.
    pub fn of(isa: Isa, instruction: &Instruction) -> Option<Self> {
        let MatrixInfo { m, n, k, types, is_sparse, scale_block, .. } = instruction.info().matrix?;
        // Where the sparse form puts a D that is narrower than its C is not published.
        if is_sparse && types[2] != types[3] {
            return None;
        }
        let ([m, n, k], scale_block) = ([m, n, k].map(usize::from), scale_block.map(usize::from));
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| element(isa, instruction, types[index], index));
        let [a, b, c, d] = [a?, b?, c?, d?];
        let elements = [a.1, b.1, c.1, d.1];
        let core = isa.features().matrix_core?;
        let lanes = isa.wave().lanes();
        let result_bits = usize::from(instruction.operand(Role::Dst)?.dwords) * 32 * lanes;
        let blocks =
            if instruction.class() == Class::Mfma { result_bits / (m * n * elements[3].bits() as usize) } else { 1 };
        Some(Self {
            blocks,
            m,
            n,
            k,
            is_sparse,
            scale_block,
            elements,
            element_names: [a.0, b.0, c.0, d.0],
            core,
            capture: isa.features().capture,
            lanes,
            half: instruction.modifier(Field::OpSel) >> 2 & 1,
        })
    }

    pub(super) fn is_mfma(&self) -> bool {
        match self.core {
            MatrixCore::Mfma1 | MatrixCore::Mfma2 | MatrixCore::Mfma3 | MatrixCore::Mfma4 => true,
            MatrixCore::Wmma1 | MatrixCore::Wmma2 | MatrixCore::Wmma3 => false,
        }
    }

    /// The operand that holds a matrix. The sparse forms add onto their destination.
    pub fn operand(&self, instruction: &Instruction, matrix: Matrix) -> Option<Operand> {
        instruction.operand(match matrix {
            Matrix::A => Role::Src0,
            Matrix::B => Role::Src1,
            Matrix::C if !self.is_sparse => Role::Src2,
            Matrix::C | Matrix::D => Role::Dst,
        })
    }

    /// How many elements of a row of A are in registers.
    pub fn stored_k(&self) -> usize {
        if self.is_sparse { self.k / 2 } else { self.k }
    }

    pub fn sentence(&self) -> String {
        let (&Self { m, n, k, blocks, .. }, [a, b, c, _]) = (self, self.element_names);
        let sparse = if self.is_sparse { "2:4 sparse " } else { "" };
        let mut sentence = format!("Multiplies A, {m}×{k} {sparse}{a}, by B, {k}×{n} {b}, and adds C, {m}×{n} {c}");
        if blocks > 1 {
            sentence += &format!(", for each of {blocks} blocks");
        }
        if let Some(steps) = self.scale_block {
            sentence += &format!(", with a scale for every {steps} steps of k");
        }
        sentence + "."
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matrix {
    A,
    B,
    C,
    D,
}

/// The name and the element of matrix `index`, counted from A.
fn element(isa: Isa, instruction: &Instruction, ty: MatrixType, index: usize) -> Option<(&'static str, Element)> {
    let signed = instruction.modifier(Field::NegLo) >> index & 1 == 1;
    let float = |name| Some((name, Element::Float(FloatFormat::by_name(name, isa.family())?)));
    match ty {
        MatrixType::F64 => float("f64"),
        MatrixType::F32 => float("f32"),
        MatrixType::F16 => float("f16"),
        MatrixType::Bf16 => float("bf16"),
        MatrixType::Fp8 => float("fp8"),
        MatrixType::Bf8 => float("bf8"),
        MatrixType::Fp4 => float("f4"),
        MatrixType::F8f6f4 => {
            let [mfma, wmma] = *[[Field::Cbsz, Field::MatrixAFmt], [Field::Blgp, Field::MatrixBFmt]].get(index)?;
            float(SELECTABLE.get((instruction.modifier(mfma) | instruction.modifier(wmma)) as usize)?)
        }
        MatrixType::Xf32 => Some(("xf32", Element::Xf32)),
        MatrixType::I32 => Some(("i32", Element::Integer { bits: 32, signed: true })),
        MatrixType::I8 => Some(("i8", Element::Integer { bits: 8, signed: true })),
        MatrixType::Iu8 => Some(("iu8", Element::Integer { bits: 8, signed })),
        MatrixType::Iu4 => Some(("iu4", Element::Integer { bits: 4, signed })),
    }
}
