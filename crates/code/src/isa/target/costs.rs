//! What decides a kernel's costs on a family: the room in a compute unit, the LDS's banks, and issue rates.
//! `docs/profile.md` has the sources.

/// A number, with how far its sources vouch for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    /// Documented or measured.
    Known(u64),
    /// Carried over from another chip or instruction, or disputed.
    Inferred(u64),
    Unknown,
}

impl Figure {
    pub fn value(self) -> Option<u64> {
        match self {
            Self::Known(value) | Self::Inferred(value) => Some(value),
            Self::Unknown => None,
        }
    }

    #[must_use]
    pub fn map(self, change: impl FnOnce(u64) -> u64) -> Self {
        match self {
            Self::Known(value) => Self::Known(change(value)),
            Self::Inferred(value) => Self::Inferred(change(value)),
            Self::Unknown => Self::Unknown,
        }
    }

    #[must_use]
    pub fn inferred_if(self, is_inferred: bool) -> Self {
        match self {
            Self::Known(value) if is_inferred => Self::Inferred(value),
            figure => figure,
        }
    }
}

/// What the workgroups on one CU share. Where there are workgroup processors, this is one of those.
#[derive(Clone, Copy, Debug)]
pub struct ComputeUnit {
    pub simds: u32,
    pub waves_in_simd: u32,
    /// `None` if SGPRs limit nothing.
    pub sgprs_in_simd: Option<u32>,
    /// The step in which a wave of the default size gets VGPRs. The descriptor's may be finer.
    pub vgpr_granule: u32,
    pub lds_bytes: u32,
    pub lds_granule: u32,
    /// A workgroup of more than one wave takes one.
    pub barriers: u32,
}

/// Whose rules say which lanes the LDS serves together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LdsBanks {
    /// Inferred from gfx90a and gfx942.
    Gcn,
    Gfx90a,
    Gfx942,
    Gfx950,
    /// Inferred from gfx1100.
    Rdna,
    Gfx1100,
    Gfx12,
    Unknown,
}

/// For how many cycles one instruction holds its unit, at the default wave size.
#[derive(Clone, Copy, Debug)]
pub struct IssueCycles {
    /// 32 bits or fewer, or packed.
    pub plain: Figure,
    pub fma32: Figure,
    pub transcendental: Figure,
    pub multiply: Figure,
    pub shift64: Figure,
    pub conversion: Figure,
    pub fma64: Figure,
    /// With 16-bit inputs.
    pub wmma: Figure,
}
