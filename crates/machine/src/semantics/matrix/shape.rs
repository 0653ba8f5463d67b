//! What a matrix instruction multiplies, read from its mnemonic and modifiers.

use crate::isa::{Family, Field, Instruction, Isa, Operand, Role};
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
    pub(super) family: Family,
    pub(super) lanes: usize,
    /// On gfx11 a 16-bit C or D takes one half of each register: this one.
    pub(super) half: u32,
}

/// The choices of `f8f6f4`, in the order of their codes.
const SELECTABLE: [&str; 5] = ["fp8", "bf8", "fp6", "bf6", "fp4"];

impl Shape {
    /// `None` if this is no matrix instruction, or one whose layout is not known.
    pub fn of(isa: Isa, instruction: &Instruction) -> Option<Self> {
        let (kind, rest) = instruction.name().strip_prefix("v_")?.split_once('_')?;
        let is_sparse = match kind {
            "mfma" | "wmma" => false,
            "smfmac" | "swmmac" => true,
            _ => return None,
        };
        let (scale_block, rest) = match rest.split_once('_')? {
            ("scale", rest) => (Some(32), rest),
            ("scale16", rest) => (Some(16), rest),
            _ => (None, rest),
        };
        let (output, rest) = rest.split_once('_')?;
        let ([m, n, k], inputs) = dimensions(rest)?;
        let (c, d) = match output {
            // Where the sparse form puts its narrower D is not published.
            "bf16f32" if is_sparse => return None,
            "bf16f32" => ("f32", "bf16"),
            same => (same, same),
        };
        let [a, b] = input_names(instruction, inputs)?;
        let element =
            |name, source: u32| element(name, isa.family(), instruction.modifier(Field::NegLo) >> source & 1 == 1);
        let elements = [element(a, 0)?, element(b, 1)?, element(c, 2)?, element(d, 2)?];
        let lanes = isa.wave().lanes();
        let result_bits = usize::from(instruction.operand(Role::Dst)?.dwords) * 32 * lanes;
        let blocks = if isa.family().has_agprs() { result_bits / (m * n * elements[3].bits() as usize) } else { 1 };
        Some(Self {
            blocks,
            m,
            n,
            k,
            is_sparse,
            scale_block,
            elements,
            element_names: [a, b, c, d],
            family: isa.family(),
            lanes,
            half: instruction.modifier(Field::OpSel) >> 2 & 1,
        })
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

/// Splits `16x16x4_4b_f16` or `16x16x4f16` into the numbers and what follows them.
fn dimensions(text: &'static str) -> Option<([usize; 3], &'static str)> {
    let (m, rest) = text.split_once('x')?;
    let (n, rest) = rest.split_once('x')?;
    let (k, rest) = rest.split_at(rest.find(|character: char| !character.is_ascii_digit())?);
    Some(([m.parse().ok()?, n.parse().ok()?, k.parse().ok()?], rest))
}

fn input_names(instruction: &Instruction, text: &'static str) -> Option<[&'static str; 2]> {
    // Words that start with a digit count blocks, or mark a version.
    let mut words = text.split('_').filter(|word| word.starts_with(char::is_alphabetic));
    let first = words.next()?;
    if first != "f8f6f4" {
        return Some([first, words.next().unwrap_or(first)]);
    }
    let selected = |mfma, wmma| SELECTABLE.get((instruction.modifier(mfma) | instruction.modifier(wmma)) as usize);
    Some([*selected(Field::Cbsz, Field::MatrixAFmt)?, *selected(Field::Blgp, Field::MatrixBFmt)?])
}

fn element(name: &str, family: Family, marked_signed: bool) -> Option<Element> {
    Some(match name {
        "xf32" => Element::Xf32,
        "i32" => Element::Integer { bits: 32, signed: true },
        "i8" => Element::Integer { bits: 8, signed: true },
        "iu8" => Element::Integer { bits: 8, signed: marked_signed },
        "iu4" => Element::Integer { bits: 4, signed: marked_signed },
        _ => Element::Float(FloatFormat::by_name(name, family)?),
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matrix {
    A,
    B,
    C,
    D,
}
