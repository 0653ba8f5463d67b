//! The Registers panel: the followed wave's registers.

use std::ops::Range;

use crate::view::message::{messages, requests};
use crate::view::{Location, NumberFormat};

requests! {
    GetRegisters => RegistersView;
    SetValue => ();
    SetSpecial => ();
}

messages! {
    pub struct GetRegisters {
        pub format: NumberFormat,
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
        pub name: String,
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
