//! The Buffers panel: buffer and tensor descriptors, and what they make of an access.

use crate::view::message::{messages, requests};
use crate::view::{FieldView, MenuOption};

/// Keys of the [`ViewState`](crate::view::ViewState).
pub const BUILDER_WORDS: &str = "buffers.words";
pub const TENSOR_BUILDER_WORDS: &str = "buffers.tensor";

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
        /// The active lanes in order, or the one access of a scalar instruction. A tensor copy has none.
        pub lanes: Vec<LaneView>,
        pub lane_count: u32,
        /// Of a tensor copy that moves something.
        pub picture: Option<TilePicture>,
    }

    pub struct TilePicture {
        /// Of the descriptor that it draws.
        pub words: Vec<u32>,
        pub stores: bool,
        pub tensor_caption: String,
        /// Dimensions 0 and 1.
        pub columns: Vec<Band>,
        pub rows: Vec<Band>,
        pub lds_caption: String,
        pub lds_rows: Vec<LdsRow>,
    }

    /// A stretch of one dimension in which neither the tile nor the tensor starts or ends.
    pub struct Band {
        pub elements: u64,
        /// How large to draw it, beside the others.
        pub weight: u32,
        pub in_tile: bool,
        pub in_tensor: bool,
    }

    /// One row of a tile, where it lies in LDS.
    pub struct LdsRow {
        pub label: String,
        pub address: u64,
        /// Rows before it are left out.
        pub follows_gap: bool,
        /// It has more parts than these.
        pub is_cut: bool,
        pub parts: Vec<LdsPart>,
    }

    pub struct LdsPart {
        pub kind: LdsPartKind,
        pub bytes: u64,
    }

    #[derive(Copy)]
    pub enum LdsPartKind {
        Data,
        /// It stands for elements outside the tensor.
        Outside,
        Padding,
        PastEnd,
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
        /// Four SGPRs of the followed wave or of a crash dump, by the first's name or as a range. For a tensor
        /// descriptor, two or four groups with commas between them.
        Registers(String),
        /// Those that the document keeps under [`BUILDER_WORDS`]. At first they are the first preset's.
        Builder,
        /// Likewise under [`TENSOR_BUILDER_WORDS`].
        TensorBuilder,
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
        pub words: Vec<u32>,
        /// To edit and to copy.
        pub words_text: String,
        pub instructions: String,
        /// Its base, stride and size, or its tile, in a line.
        pub summary: String,
        /// "x + 0", if the base is in a buffer.
        pub base: Option<String>,
        pub fields: Vec<FieldView>,
        pub warnings: Vec<String>,
        pub presets: Vec<MenuOption>,
        /// For a buffer descriptor.
        pub trial: Option<Result<LaneView, String>>,
        /// For a tensor descriptor, as a load uses it.
        pub picture: Option<TilePicture>,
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

impl DescriptorSource {
    pub fn is_tensor(&self) -> bool {
        match self {
            Self::Registers(names) => names.contains(','),
            Self::Builder => false,
            Self::TensorBuilder => true,
        }
    }
}
