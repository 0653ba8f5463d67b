//! What a matrix instruction multiplies.

use serde::Deserialize;

/// Products of an `m` × `k` matrix A and a `k` × `n` matrix B, added to C to give D.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MatrixInfo {
    pub m: u8,
    pub n: u8,
    pub k: u8,
    /// Of A, B, C and D.
    pub types: [MatrixType; 4],
    /// Whether A holds only two of every four elements of a row, with their places in an index register.
    pub is_sparse: bool,
    /// How many steps of k share a scale, in the scaled forms.
    pub scale_block: Option<u8>,
    /// Of an MFMA: how many passes of four cycles it takes. See [`Instruction::passes`](crate::isa::Instruction).
    pub(in crate::isa) passes: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MatrixType {
    F64,
    #[default]
    F32,
    /// An f32 of which only 10 bits of the fraction count.
    Xf32,
    F16,
    Bf16,
    Fp8,
    Bf8,
    Fp4,
    /// fp8, bf8, fp6, bf6 or fp4, as a modifier says.
    F8f6f4,
    I32,
    I8,
    /// Signed or unsigned, as a modifier says.
    Iu8,
    Iu4,
}

impl MatrixInfo {
    /// The type of A, which decides the unit and the rate.
    pub fn input(&self) -> MatrixType {
        self.types[0]
    }

    pub fn has_integer_inputs(&self) -> bool {
        matches!(self.input(), MatrixType::I8 | MatrixType::Iu8 | MatrixType::Iu4)
    }
}
