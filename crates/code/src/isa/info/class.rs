//! What kind of work an instruction does, where it runs, and where the wave goes next.

use serde::Deserialize;

use crate::isa::encoding::Format;

/// The unit that an instruction is issued to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    #[default]
    ScalarAlu,
    ScalarMemory,
    VectorAlu,
    /// Buffer, image, flat, global and scratch instructions.
    VectorMemory,
    Ds,
    Graphics,
}

impl Unit {
    pub(super) fn of(format: Format) -> Self {
        match format {
            format if format.is_scalar_alu() => Self::ScalarAlu,
            format if format.is_vector_alu() => Self::VectorAlu,
            Format::Smem => Self::ScalarMemory,
            Format::Ds => Self::Ds,
            Format::Interp | Format::LdsDirect | Format::Export => Self::Graphics,
            _ => Self::VectorMemory,
        }
    }

    pub fn is_scalar(self) -> bool {
        matches!(self, Self::ScalarAlu | Self::ScalarMemory)
    }

    pub fn is_memory(self) -> bool {
        matches!(self, Self::ScalarMemory | Self::VectorMemory | Self::Ds)
    }
}

/// Instructions that hazards, waits and costs treat alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// Scalar arithmetic and moves.
    #[default]
    Salu,
    SaluFloat,
    /// [`Flow`] says which kind.
    Branch,
    GetPc,
    /// `s_nop`.
    Nop,
    CodeEnd,
    /// [`Waits`] says for what.
    Wait,
    /// [`BarrierAction`] says which kind.
    Barrier,
    Message,
    ThreadTrace,
    GetReg,
    SetReg,
    SetDenormMode,
    SetVgprMsb,
    SetVskip,
    /// `s_set_gpr_idx_on` and its kin.
    SetGprIndex,
    AllocVgpr,
    Clause,
    Delay,
    Version,
    /// Any other control of the wave, such as its priority or its sleep.
    Control,

    Valu,
    /// `v_nop`.
    ValuNop,
    Compare,
    /// A comparison that writes EXEC.
    CompareExec,
    Transcendental,
    /// An f64 sum, product or `v_fma_f64`.
    Double,
    Dot,
    DivFmas,
    ReadLane,
    ReadFirstLane,
    WriteLane,
    Permlane,
    AccvgprRead,
    AccvgprWrite,
    /// Dense or sparse, as is `Wmma`. [`MatrixInfo`](super::MatrixInfo) has the shape.
    Mfma,
    Wmma,
    /// Loads the scales for the next matrix instruction.
    MatrixScale,
    Interpolate,
    Illegal,

    // For these, `MemoryInfo` says where and how much.
    Load,
    Store,
    Atomic,
    /// Copies from memory to LDS, past the registers.
    LoadToLds,
    StoreFromLds,
    /// `ds_append` and `ds_consume`.
    Append,
    Consume,
    Prefetch,
    CacheControl,
    /// An arrival at gfx1250's barrier in LDS.
    LdsBarrier,
    /// These three move data between lanes through the LDS unit, and touch no LDS.
    Swizzle,
    Permute,
    BackwardPermute,
    /// Any other instruction of a memory unit that moves no data, such as `ds_nop`.
    MemoryControl,
    Gds,
    Image,
    RayTracing,
    Export,
    /// `lds_param_load` and `lds_direct_load`.
    ParameterLoad,
}

impl Class {
    pub fn is_exchange(self) -> bool {
        matches!(self, Self::Swizzle | Self::Permute | Self::BackwardPermute)
    }

    /// Whether compilers fill the room between functions with it.
    pub fn is_padding(self) -> bool {
        matches!(self, Self::Nop | Self::CodeEnd)
    }
}

/// What sets an instruction's issue cycles apart, where its class and its operands do not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rate {
    #[default]
    Plain,
    Fma32,
    /// Of 32-bit integers.
    Multiply,
    Shift64,
    Conversion,
    /// It is slower than a plain one, by how much no source says.
    Unknown,
}

/// Where the wave goes after an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flow {
    #[default]
    Next,
    /// By a 16-bit distance.
    Jump,
    /// Likewise, or on to the next instruction.
    Branch,
    /// By a distance in an operand: `s_add_pc_i64`.
    JumpBy,
    /// To an address in registers.
    JumpTo,
    /// By a 16-bit distance, or to an address in registers.
    Call,
    /// To wherever the branch stack of the fork and join instructions says.
    Fork,
    /// Into the trap handler, and perhaps back.
    Trap,
    TrapReturn,
    End,
}

impl Flow {
    /// Whether it takes the next PC from registers, or calls. These lead to other functions.
    pub fn is_far(self) -> bool {
        matches!(self, Self::JumpBy | Self::JumpTo | Self::Call | Self::TrapReturn)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BarrierAction {
    /// `s_barrier`.
    SignalAndWait,
    Signal,
    Wait,
    Init,
    Join,
    Leave,
    GetState,
    Wake,
}

/// By gfx12's names. Before it, `vmcnt` is `Load` and `lgkmcnt` is `Ds`, and they also do the work of most others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Counter {
    Load,
    Export,
    Ds,
    Store,
    Scalar,
    Sample,
    Bvh,
    Async,
    Tensor,
    /// gfx1250's accesses whose addresses are not yet translated.
    Translation,
    /// The two that gfx12's expert scheduling mode leaves to `s_wait_alu`: vector ALU instructions that have not written
    /// their results, and accesses that have not read their VGPRs.
    ValuResult,
    AccessSource,
}

/// What a wait instruction waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waits {
    /// The operand is a count.
    One(Counter),
    /// The operand has a count for this one in its high byte, and one for `Ds` in its low byte.
    AndDs(Counter),
    /// The three counts of `s_waitcnt`.
    Legacy,
    /// The ALU's dependency counters.
    Alu,
    /// Everything, whatever the operand says.
    Idle,
    /// Something that no counter counts.
    Event,
}

/// Which of an instruction's registers M0 picks, whatever the mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Indexing {
    Source,
    Destination,
    Both,
    /// Both, each by an index of its own in one half of M0.
    Each,
}

/// One of the scalar instructions by which code adds a distance to a 64-bit address, such as the PC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerStep {
    /// On the low dword, giving a carry.
    Low {
        subtracts: bool,
    },
    /// On the high dword, taking the carry.
    High {
        subtracts: bool,
    },
    Whole {
        subtracts: bool,
    },
    /// Sign-extends the 48 bits of the PC that gfx12 reads.
    Extend,
}
