//! Where a memory instruction goes, and what each lane moves.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryInfo {
    pub space: Space,
    pub element: Element,
    pub pattern: Pattern,
    pub atomic: Option<AtomicOp>,
}

/// The space that an instruction's address is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    #[default]
    Global,
    /// Global memory, LDS or scratch, as each lane's address says.
    Flat,
    Scratch,
    /// Through a buffer descriptor.
    Buffer,
    Lds,
    /// Through an image descriptor.
    Image,
    /// Through a tensor descriptor.
    Tensor,
}

/// What one lane loads or stores at one address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Element {
    /// 0 where the instruction alone does not say, as for a formatted access.
    pub bytes: u32,
    pub signed: bool,
    pub part: Part,
}

/// Which part of a register an element is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    #[default]
    Whole,
    Low,
    High,
}

/// How addresses and registers go together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pattern {
    /// One element at each lane's address.
    #[default]
    Plain,
    /// Two elements, at offsets that count in `stride` elements.
    TwoAddresses { stride: u32 },
    /// ADDTID: a lane's address is the base plus 4 times its number.
    ByLane,
    /// The data comes from a second place in LDS.
    WithinLds,
    /// Those of 32 registers that M0 picks.
    Block,
    /// Converted as a format says.
    Formatted { channels: u32 },
    /// Lanes load rows of elements of this many bits, and each gets a column.
    Transposed { bits: u32 },
}

/// What an atomic leaves in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AtomicOp {
    Swap,
    Add,
    Sub,
    ReverseSub,
    ClampedSub,
    ConditionalSub,
    Wrap,
    Inc,
    Dec,
    UnsignedMin,
    UnsignedMax,
    SignedMin,
    SignedMax,
    And,
    Or,
    Xor,
    MaskedOr,
    /// Stores the first data if the value equals the second.
    CompareSwap,
    /// `ds_cmpst`, whose two data operands are the other way round.
    ReverseCompareSwap,
    ConditionalExchange,
    FloatCompareSwap,
    ReverseFloatCompareSwap,
    FloatAdd,
    FloatMin,
    FloatMax,
    PackedAddF16,
    PackedAddBf16,
    OrderedAdd,
    /// Counts arrivals at a barrier in LDS.
    BarrierArrive,
}
