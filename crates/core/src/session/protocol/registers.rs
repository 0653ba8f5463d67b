//! The Registers panel: the followed wave's registers.

use std::ops::Range;

use super::{Place, messages, requests};

requests! {
    GetRegisters => RegistersView;
    SetValue => ();
}

messages! {
    /// How bits are shown and how typed text is read. In a register, a narrow format shows all the values packed in it,
    /// lowest first, and a 64-bit one joins the register with the next.
    #[derive(Copy, Default, Eq)]
    pub enum Format {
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
    }

    pub struct GetRegisters {
        pub format: Format,
        /// Which of [`RegistersView::vector_count`] rows and which lanes are on screen.
        pub rows: Range<usize>,
        pub lanes: Range<u32>,
    }

    #[derive(Default)]
    pub struct RegistersView {
        pub wave: u64,
        pub lane_count: u32,
        /// "at a barrier", "ended" and so on, unless it is simply free to run.
        pub state: Option<String>,
        /// They are those of a crash dump in the source, and cannot be edited or traced.
        pub is_dump: bool,
        /// Why there are no registers to show.
        pub absent: Option<String>,
        /// Lane masks: a lane whose bit is clear in `exec` is inactive.
        pub exec: u64,
        pub vcc: u64,
        /// pc, exec, vcc, scc, m0 and mode, always in hex.
        pub specials: Vec<ScalarView>,
        /// The next instruction's operands and the last one's results, then the other SGPRs that the code uses, and
        /// ttmps that are not 0. They move in aligned pairs, and a pair that holds an address is one entry.
        pub scalars: Vec<ScalarView>,
        /// How many of the vector rows are such operands and results. The other VGPRs and AGPRs in use follow.
        pub leading_count: usize,
        pub vector_count: usize,
        pub vectors: Vec<VectorView>,
    }

    #[derive(Default)]
    pub struct RegisterName {
        /// For [`Place::Register`].
        pub name: String,
        /// Its name from `.set`.
        pub alias: Option<String>,
        /// The next instruction reads it, or writes it.
        pub next_reads: bool,
        pub next_writes: bool,
        pub is_watched: bool,
    }

    pub struct ScalarView {
        pub register: RegisterName,
        pub value: String,
        /// "x + 16", for a pair that holds an address. Its value is then in hex.
        pub pointer: Option<String>,
        /// By the wave's last instruction.
        pub just_written: bool,
    }

    pub struct VectorView {
        pub register: RegisterName,
        /// For the lanes asked for.
        pub values: Vec<String>,
        /// Likewise, if this register and the next hold addresses; otherwise empty.
        pub pointers: Vec<Option<String>>,
        /// The lanes that the wave's last instruction wrote.
        pub just_written: u64,
        /// Those that a watchpoint covers.
        pub watched: u64,
    }

    /// Edits a register (every lane, if none is named) or memory. The edit becomes part of the run, and what had been
    /// run beyond this step is forgotten. `0x…` gives raw bits in any format, and a register takes `buffer + offset`.
    pub struct SetValue {
        pub place: Place,
        pub format: Format,
        pub text: String,
    }
}

impl Format {
    pub const FOR_REGISTERS: [Self; 9] =
        [Self::Hex, Self::I32, Self::U32, Self::F32, Self::F64, Self::F16, Self::Bf16, Self::Fp8, Self::Bf8];

    pub const ALL: [Self; 17] = {
        use Format::*;
        [Hex8, Hex, Hex64, U8, I8, U16, I16, U32, I32, U64, I64, Fp8, Bf8, F16, Bf16, F32, F64]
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
        }
    }

    pub fn from_label(label: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.label() == label)
    }

    /// The size of one value.
    pub fn bytes(self) -> u32 {
        match self {
            Self::Fp8 | Self::Bf8 | Self::Hex8 | Self::U8 | Self::I8 => 1,
            Self::F16 | Self::Bf16 | Self::U16 | Self::I16 => 2,
            Self::Hex | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 | Self::Hex64 | Self::U64 | Self::I64 => 8,
        }
    }
}
