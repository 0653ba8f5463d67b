//! The Registers panel: the followed wave's registers.

use std::ops::Range;

use crate::view::message::{messages, requests};
use crate::view::{Location, NumberFormat, RowLink};

requests! {
    GetRegisters => RegistersView;
    SetValue => ();
    SetSpecial => ();
}

messages! {
    #[derive(Default)]
    pub struct GetRegisters {
        /// One for all. Without it, each register has its own.
        pub format: Option<NumberFormat>,
        /// What the user has chosen for single registers, by their names.
        pub choices: Vec<(String, NumberFormat)>,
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
        /// The SGPRs in use, and ttmps that are not 0. A pair that holds one value is one entry.
        pub scalars: Vec<ScalarView>,
        /// The vector row to keep in view: the last instruction's result, else an operand of the next.
        pub active_row: Option<usize>,
        /// Whether the code gives names to registers.
        pub has_aliases: bool,
        /// There is a row for each VGPR and AGPR in use.
        pub vector_count: usize,
        pub vectors: Vec<VectorView>,
    }

    /// How a register is shown, and why.
    #[derive(Copy)]
    pub enum RegisterType {
        /// By the user, for this register or for all.
        Chosen(NumberFormat),
        Common(NumberFormat),
        /// By the instruction that made the value, the buffer that it came from, or the instruction that uses it.
        Written(NumberFormat),
        Mask(NumberFormat),
        /// With the next register, it holds an address in some region.
        Pointer,
        /// The register before it shows the whole value.
        HighHalf,
        Guessed(NumberFormat),
    }

    pub struct RegisterName {
        pub name: String,
        pub ty: RegisterType,
        /// With all its lanes. `pc`, `mode` and the registers of a crash dump have none.
        pub location: Option<Location>,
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
        /// "x[4]", for a pair that holds an address. Its value is then in hex.
        pub pointer: Option<String>,
        /// The instruction at that address.
        pub code: Option<RowLink>,
        /// By the wave's last instruction.
        pub just_written: bool,
    }

    pub struct VectorView {
        pub register: RegisterName,
        /// For the lanes asked for.
        pub values: Vec<String>,
        /// Likewise, for a [`RegisterType::Pointer`]; otherwise empty.
        pub pointers: Vec<Option<String>>,
        /// The lanes that the wave's last instruction wrote.
        pub just_written: u64,
        /// Those that a watchpoint covers.
        pub watched: u64,
    }

    /// Edits a register (every lane, if none is named) or memory. The edit becomes part of the run, and what had been
    /// run beyond this step is forgotten. `0x…` gives raw bits in any format, and a register takes `x[4]`.
    pub struct SetValue {
        pub location: Location,
        pub format: NumberFormat,
        pub text: String,
    }

    /// Likewise, for `pc` or a hardware register of the followed wave. The text is in hex.
    pub struct SetSpecial {
        pub name: String,
        pub text: String,
    }
}

impl RegisterType {
    pub const UNKNOWN: Self = Self::Guessed(NumberFormat::Hex);

    /// In which its values are written and typed.
    pub fn format(self) -> NumberFormat {
        match self {
            Self::Chosen(it) | Self::Common(it) | Self::Written(it) | Self::Mask(it) | Self::Guessed(it) => it,
            Self::Pointer => NumberFormat::Hex64,
            Self::HighHalf => NumberFormat::Hex,
        }
    }
}

impl RegisterName {
    /// One that is not a place in a wave.
    pub(super) fn plain(name: String, ty: RegisterType) -> Self {
        Self { name, ty, location: None, alias: None, next_reads: false, next_writes: false, is_watched: false }
    }
}
