//! The Buffers panel: buffer descriptors, and what they make of each lane's access.

use crate::view::message::{messages, requests};
use crate::view::{FieldView, MenuOption};

/// A key of the [`ViewState`](crate::view::ViewState).
pub const BUILDER_WORDS: &str = "buffers.words";

requests! {
    GetBufferAccess => BufferAccessView;
    GetDescriptor => DescriptorView;
    ChangeDescriptor => ();
}

messages! {
    /// The followed wave's next instruction if it uses a descriptor, else its last one that did.
    pub struct GetBufferAccess;

    #[derive(Default)]
    pub struct BufferAccessView {
        /// The first few hundred instructions that use a descriptor.
        pub sites: Vec<BufferSite>,
        /// The registers of every descriptor that the code uses.
        pub descriptors: Vec<String>,
        pub access: Option<BufferAccess>,
    }

    pub struct BufferSite {
        pub row: usize,
        pub label: String,
    }

    #[derive(Default)]
    pub struct BufferAccess {
        pub row: Option<usize>,
        /// "Next in wave 0, line 12".
        pub title: String,
        pub descriptor: String,
        /// "16 of 64 lanes are in range."
        pub summary: String,
        /// The active lanes in order, or the one access of a scalar instruction.
        pub lanes: Vec<LaneView>,
        pub lane_count: u32,
    }

    pub struct LaneView {
        pub lane: Option<u32>,
        pub verdict: RangeCheck,
        /// "Out of range, so it loads 0."
        pub outcome: String,
        pub sum: String,
        pub comparison: String,
        /// Where the hardware's behaviour is unconfirmed.
        pub caveat: Option<String>,
    }

    #[derive(Copy)]
    pub enum RangeCheck {
        Kept,
        Partial,
        Dropped,
    }

    pub enum DescriptorSource {
        /// Four SGPRs of the followed wave or of a crash dump, by the first's name or as a range.
        Registers(String),
        /// Those that the document keeps under [`BUILDER_WORDS`]. At first they are the first preset's.
        Builder,
    }

    pub struct GetDescriptor {
        pub source: DescriptorSource,
        pub trial: Trial,
    }

    /// A one-dword access to try on a descriptor, as typed. With no index, it has no `idxen`.
    #[derive(Default)]
    pub struct Trial {
        pub index: String,
        pub offset: String,
        pub soffset: String,
    }

    pub struct DescriptorView {
        /// Whose layout it is read with.
        pub target: String,
        pub words: [u32; 4],
        /// To edit and to copy.
        pub words_text: String,
        pub instructions: String,
        /// Its base, stride and size, in a line.
        pub summary: String,
        /// "x + 0", if the base is in a buffer.
        pub base: Option<String>,
        pub fields: Vec<FieldView>,
        pub warnings: Vec<String>,
        pub presets: Vec<MenuOption>,
        pub trial: Result<LaneView, String>,
    }

    /// Changing registers is an edit of the run. A value that overflows its field is refused.
    pub struct ChangeDescriptor {
        pub source: DescriptorSource,
        pub change: DescriptorChange,
    }

    pub enum DescriptorChange {
        Field { name: String, text: String },
        /// Moves the base by a number of bytes, which may be negative.
        Advance(String),
        /// An id of [`DescriptorView::presets`]. The base stays.
        Preset(String),
        Words(String),
    }
}
