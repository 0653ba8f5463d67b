//! The number formats that the user can choose.

use crate::view::message::messages;

messages! {
    /// How bits are shown and how typed text is read. In a register, a narrow format shows all the values packed in it,
    /// lowest first, and a 64-bit one joins the register with the next.
    #[derive(Copy, Default, Eq)]
    pub enum NumberFormat {
        #[default]
        Hex,
        I32,
        U32,
        F32,
        F64,
        F16,
        Bf16,
        /// E4M3.
        Fp8,
        /// E5M2.
        Bf8,
        Hex8,
        U8,
        I8,
        U16,
        I16,
        Hex64,
        U64,
        I64,
        /// The 8-bit floats of a buffer, which are the same on every target.
        E4m3,
        E5m2,
        E4m3Fnuz,
        E5m2Fnuz,
    }
}

impl NumberFormat {
    pub const FOR_REGISTERS: [Self; 16] = {
        use NumberFormat::*;
        [Hex, I32, U32, F32, F64, F16, Bf16, Fp8, Bf8, I8, U8, I16, U16, I64, U64, Hex64]
    };

    pub const ALL: [Self; 21] = {
        use NumberFormat::*;
        [
            Hex8, Hex, Hex64, U8, I8, U16, I16, U32, I32, U64, I64, Fp8, Bf8, E4m3, E5m2, E4m3Fnuz, E5m2Fnuz, F16,
            Bf16, F32, F64,
        ]
    };

    pub fn label(self) -> &'static str {
        match self {
            Self::Hex => "hex",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
            Self::Fp8 => "fp8",
            Self::Bf8 => "bf8",
            Self::Hex8 => "hex8",
            Self::U8 => "u8",
            Self::I8 => "i8",
            Self::U16 => "u16",
            Self::I16 => "i16",
            Self::Hex64 => "hex64",
            Self::U64 => "u64",
            Self::I64 => "i64",
            Self::E4m3 => "e4m3",
            Self::E5m2 => "e5m2",
            Self::E4m3Fnuz => "e4m3fnuz",
            Self::E5m2Fnuz => "e5m2fnuz",
        }
    }

    pub fn from_label(label: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.label() == label)
    }

    pub fn is_float(self) -> bool {
        use NumberFormat::*;
        matches!(self, F64 | F32 | F16 | Bf16 | Fp8 | Bf8 | E4m3 | E5m2 | E4m3Fnuz | E5m2Fnuz)
    }

    /// The size of one value.
    pub fn bytes(self) -> u32 {
        match self {
            Self::Fp8 | Self::Bf8 | Self::Hex8 | Self::U8 | Self::I8 => 1,
            Self::E4m3 | Self::E5m2 | Self::E4m3Fnuz | Self::E5m2Fnuz => 1,
            Self::F16 | Self::Bf16 | Self::U16 | Self::I16 => 2,
            Self::Hex | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 | Self::Hex64 | Self::U64 | Self::I64 => 8,
        }
    }
}
