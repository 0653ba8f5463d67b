//! The families, and the features of each as differences from its parent's.

use super::costs::Figure::{Inferred, Known, Unknown};
use super::costs::{ComputeUnit, IssueCycles, LdsBanks};
use super::features::{Agprs, BufferRules, Capture, Errata, Features, HalfWrite, Hazards, MatrixCore};

macro_rules! families {
    ($($family:ident: $features:ident,)*) => {
        /// Processors that behave alike. Ask [`Family::features`] what one does. The order, by generation and then by
        /// age, is only for bit layouts, where `Gfx11..=Family::NEWEST` reads as "from gfx11 on".
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Family {
            $($family,)*
        }

        impl Family {
            /// Oldest first.
            pub const ALL: &[Self] = &[$(Self::$family,)*];

            #[inline(always)]
            pub const fn features(self) -> &'static Features {
                match self {
                    $(Self::$family => &$features,)*
                }
            }
        }
    };
}

families! {
    Gfx7: GFX7,
    Gfx8: GFX8,
    Gfx9: GFX9,
    Gfx908: GFX908,
    Gfx90a: GFX90A,
    Gfx942: GFX942,
    Gfx950: GFX950,
    Gfx101: GFX101,
    Gfx103: GFX103,
    Gfx11: GFX11,
    Gfx115: GFX115,
    Gfx12: GFX12,
    Gfx1250: GFX1250,
}

impl Family {
    /// A range of layouts that ends here takes in later families too.
    pub const NEWEST: Self = Self::ALL[Self::ALL.len() - 1];

    /// The major version, 7 to 12. It says how bits are laid out, and nothing about behaviour.
    pub const fn generation(self) -> u8 {
        self.features().generation
    }

    pub const fn has_agprs(self) -> bool {
        !matches!(self.features().agprs, Agprs::None)
    }

    pub const fn sgprs(self) -> u16 {
        self.features().sgprs
    }

    pub const fn vgprs(self) -> u16 {
        self.features().vgprs
    }
}

const GFX7: Features = Features {
    name: "gfx7",
    architecture: Some("GCN"),
    generation: 7,

    wave32: false,
    wave64: true,
    sgprs: 104,
    sgpr_granule: Some(8),
    ttmps: 12,
    readable_ttmps: false,
    vgprs: 256,
    vgpr_granule: [4, 4],
    vgprs_in_simd: 256,
    agprs: Agprs::None,
    shared_vgprs: false,
    dynamic_vgprs: false,
    aligned_vgpr_tuples: false,
    vgpr_msb: false,
    gpr_indexing: false,
    half_write: HalfWrite::ZeroesUpper,

    constant_bus: 1,
    literal64: false,
    vop3_literal: false,
    packed_f32_reads_one_sgpr: false,
    pk_fmac_repeats_constant: false,
    vopd_shares_sources: false,
    dpp_wave_controls: true,
    dpp_row_share: false,
    dpp_swaps_shift_sources: true,
    vskip: true,
    message_operations: true,
    longest_nop: 8,
    jumps_by_add_nc_u64: false,
    true16: false,

    architected_scratch: false,
    flat_scratch_is_address: false,
    packed_workitem_ids: false,
    workgroup_ids_in_ttmps: false,
    kernarg_preload: false,
    preload_prologue: false,
    prefetch_bits: 0,
    workgroup_processors: false,
    split_barriers: false,
    named_barriers: false,
    clusters: false,
    tensor_copies: false,
    steppings: false,

    address_bits: 48,
    lds_bytes: 64 << 10,
    default_lds_bytes: 64 << 10,
    m0_limits_lds: true,
    addtid_base_bits: 16,
    atomic_add_flushes: false,
    atomic_min_max_num: false,
    smem_offset_unit: 4,
    signed_vector_offsets: false,
    lane_in_private_address: false,
    swizzle_rotate_and_fft: false,
    half_wave_permutes: false,
    sram_ecc_by_default: false,
    packed_d16_images: true,
    buffer_rules: BufferRules::Gfx7,

    ieee_mode: true,
    fp16_overflow: false,
    fnuz_fp8: false,
    fp8_e5m3: false,
    min_max_flushes: false,
    median_tells_zeros_apart: false,
    full_trig_range: false,
    capture: None,
    matrix_core: None,

    store_counter: false,
    split_counters: false,
    translation_counter: false,
    expert_scheduling: false,
    hazards: Hazards::WAIT_STATES,
    errata: Errata::STALE_VCCZ,

    compute_unit: ComputeUnit {
        simds: 4,
        waves_in_simd: 10,
        sgprs_in_simd: Some(512),
        vgpr_granule: 4,
        lds_bytes: 64 << 10,
        lds_granule: 512,
        barriers: 16,
    },
    lds_banks: LdsBanks::Gcn,
    cache_line_bytes: 64,
    // The two multiply-adds differ from card to card.
    issue_cycles: IssueCycles {
        plain: Known(4),
        fma32: Unknown,
        transcendental: Known(16),
        multiply: Known(16),
        shift64: Known(8),
        conversion: Inferred(16),
        fma64: Unknown,
        wmma: Unknown,
    },
    dual_issue: false,
};

const GFX8: Features = Features {
    name: "gfx8",
    generation: 8,
    sgprs: 102,
    sgpr_granule: Some(16),
    gpr_indexing: true,
    smem_offset_unit: 1,
    packed_d16_images: false,
    buffer_rules: BufferRules::Gfx8,
    hazards: GFX7.hazards.union(Hazards::DPP_AND_MESSAGES),
    errata: Errata::XNACK_REPLAYS_CLAUSES,
    compute_unit: ComputeUnit { sgprs_in_simd: Some(800), ..GFX7.compute_unit },
    ..GFX7
};

const GFX9: Features = Features {
    name: "gfx9",
    generation: 9,
    ttmps: 16,
    half_write: HalfWrite::KeepsUpperWithOpSel,
    longest_nop: 16,
    flat_scratch_is_address: true,
    m0_limits_lds: false,
    swizzle_rotate_and_fft: true,
    packed_d16_images: true,
    buffer_rules: BufferRules::Gfx9,
    fp16_overflow: true,
    hazards: GFX8.hazards.union(Hazards::M0_ADDRESSING),
    min_max_flushes: true,
    full_trig_range: true,
    issue_cycles: IssueCycles { fma32: Known(4), ..GFX8.issue_cycles },
    ..GFX8
};

const GFX908: Features = Features {
    name: "gfx908",
    architecture: Some("CDNA1"),
    agprs: Agprs::OwnFile,
    sram_ecc_by_default: true,
    matrix_core: Some(MatrixCore::Mfma1),
    atomic_add_flushes: true,
    issue_cycles: IssueCycles { fma64: Known(8), ..GFX9.issue_cycles },
    ..GFX9
};

const GFX90A: Features = Features {
    name: "gfx90a",
    architecture: Some("CDNA2"),
    vgpr_granule: [8, 8],
    vgprs_in_simd: 512,
    agprs: Agprs::SharedFile,
    aligned_vgpr_tuples: true,
    dpp_row_share: true,
    packed_workitem_ids: true,
    kernarg_preload: true,
    preload_prologue: true,
    matrix_core: Some(MatrixCore::Mfma2),
    errata: GFX908.errata.union(Errata::SHIFT64_HIGH_REGISTER),
    compute_unit: ComputeUnit { waves_in_simd: 8, vgpr_granule: 8, ..GFX908.compute_unit },
    lds_banks: LdsBanks::Gfx90a,
    issue_cycles: IssueCycles { multiply: Inferred(4), shift64: Known(4), fma64: Known(4), ..GFX908.issue_cycles },
    ..GFX908
};

const GFX942: Features = Features {
    name: "gfx942",
    architecture: Some("CDNA3"),
    architected_scratch: true,
    fnuz_fp8: true,
    matrix_core: Some(MatrixCore::Mfma3),
    hazards: GFX90A.hazards.union(Hazards::VALU_FORWARDING),
    errata: Errata::XNACK_REPLAYS_CLAUSES,
    atomic_add_flushes: false,
    lds_banks: LdsBanks::Gfx942,
    cache_line_bytes: 128,
    ..GFX90A
};

const GFX950: Features = Features {
    name: "gfx950",
    architecture: Some("CDNA4"),
    lds_bytes: 160 << 10,
    buffer_rules: BufferRules::Gfx950,
    fnuz_fp8: false,
    matrix_core: Some(MatrixCore::Mfma4),
    hazards: GFX942.hazards.union(Hazards::PERMLANE_SWAP),
    compute_unit: ComputeUnit { lds_bytes: 160 << 10, lds_granule: 1280, ..GFX942.compute_unit },
    lds_banks: LdsBanks::Gfx950,
    issue_cycles: IssueCycles { transcendental: Inferred(8), ..GFX942.issue_cycles },
    ..GFX942
};

const GFX101: Features = Features {
    name: "gfx101",
    architecture: Some("RDNA1"),
    generation: 10,
    wave32: true,
    sgprs: 106,
    sgpr_granule: None,
    vgpr_granule: [8, 4],
    vgprs_in_simd: 1024,
    shared_vgprs: true,
    gpr_indexing: false,
    half_write: HalfWrite::KeepsUpper,
    constant_bus: 2,
    vop3_literal: true,
    dpp_wave_controls: false,
    dpp_row_share: true,
    workgroup_processors: true,
    half_wave_permutes: true,
    buffer_rules: BufferRules::Gfx10,
    store_counter: true,
    hazards: Hazards::CMPX_PERMLANE,
    errata: GFX9.errata.union(Errata::RDNA1).union(Errata::FP_ATOMIC_TO_DENORM_MODE),
    vskip: false,
    median_tells_zeros_apart: true,
    compute_unit: ComputeUnit {
        waves_in_simd: 20,
        sgprs_in_simd: None,
        vgpr_granule: 8,
        lds_bytes: 128 << 10,
        barriers: 32,
        ..GFX9.compute_unit
    },
    lds_banks: LdsBanks::Rdna,
    cache_line_bytes: 128,
    issue_cycles: IssueCycles {
        plain: Known(1),
        fma32: Known(1),
        transcendental: Known(4),
        multiply: Known(4),
        shift64: Known(2),
        conversion: Inferred(1),
        fma64: Inferred(16),
        wmma: Unknown,
    },
    ..GFX9
};

const GFX103: Features = Features {
    name: "gfx103",
    architecture: Some("RDNA2"),
    hazards: Hazards::empty(),
    errata: Errata::FP_ATOMIC_TO_DENORM_MODE,
    compute_unit: ComputeUnit { waves_in_simd: 16, vgpr_granule: 16, lds_granule: 1024, ..GFX101.compute_unit },
    issue_cycles: IssueCycles { fma64: Known(16), ..GFX101.issue_cycles },
    ..GFX101
};

const GFX11: Features = Features {
    name: "gfx11",
    architecture: Some("RDNA3"),
    generation: 11,
    pk_fmac_repeats_constant: true,
    message_operations: false,
    true16: true,
    architected_scratch: true,
    packed_workitem_ids: true,
    prefetch_bits: 6,
    buffer_rules: BufferRules::Gfx11,
    capture: Some(Capture::Gfx1100),
    matrix_core: Some(MatrixCore::Wmma1),
    hazards: Hazards::CMPX_PERMLANE,
    errata: Errata::VALU_TRANS_USE.union(Errata::VALU_PARTIAL_FORWARDING).union(Errata::VALU_MASK_WRITE),
    dpp_swaps_shift_sources: false,
    issue_cycles: IssueCycles { fma64: Inferred(32), wmma: Known(32), ..GFX103.issue_cycles },
    dual_issue: true,
    ..GFX103
};

const GFX115: Features = Features {
    name: "gfx115",
    architecture: Some("RDNA3.5"),
    errata: GFX11.errata.difference(Errata::VALU_TRANS_USE),
    issue_cycles: IssueCycles { wmma: Inferred(32), ..GFX11.issue_cycles },
    ..GFX11
};

const GFX12: Features = Features {
    name: "gfx12",
    architecture: Some("RDNA4"),
    generation: 12,
    readable_ttmps: true,
    shared_vgprs: false,
    dynamic_vgprs: true,
    vopd_shares_sources: true,
    workgroup_ids_in_ttmps: true,
    prefetch_bits: 8,
    split_barriers: true,
    half_wave_permutes: false,
    buffer_rules: BufferRules::Gfx12,
    ieee_mode: false,
    capture: Some(Capture::Gfx1201),
    matrix_core: Some(MatrixCore::Wmma2),
    split_counters: true,
    expert_scheduling: true,
    errata: Errata::VALU_READ_SGPR,
    atomic_min_max_num: true,
    lds_banks: LdsBanks::Gfx12,
    issue_cycles: IssueCycles { wmma: Known(16), ..GFX115.issue_cycles },
    ..GFX115
};

const GFX1250: Features = Features {
    name: "gfx1250",
    architecture: None,
    wave64: false,
    vgprs: 1024,
    vgpr_granule: [16, 16],
    aligned_vgpr_tuples: true,
    vgpr_msb: true,
    literal64: true,
    packed_f32_reads_one_sgpr: true,
    jumps_by_add_nc_u64: true,
    kernarg_preload: true,
    workgroup_processors: false,
    named_barriers: true,
    clusters: true,
    tensor_copies: true,
    steppings: true,
    address_bits: 57,
    lds_bytes: 320 << 10,
    signed_vector_offsets: true,
    lane_in_private_address: true,
    buffer_rules: BufferRules::Gfx1250,
    fp8_e5m3: true,
    capture: None,
    matrix_core: Some(MatrixCore::Wmma3),
    translation_counter: true,
    hazards: GFX12.hazards.union(Hazards::TRANS_COEXECUTION),
    errata: Errata::GETREG_WAIT_IDLE.union(Errata::SCRATCH_BASE_FORWARDING),
    default_lds_bytes: 320 << 10,
    addtid_base_bits: 20,
    median_tells_zeros_apart: false,
    compute_unit: ComputeUnit { lds_bytes: 320 << 10, lds_granule: 2048, barriers: 16, ..GFX12.compute_unit },
    lds_banks: LdsBanks::Unknown,
    // LLVM gives only latencies for the vector ALU.
    issue_cycles: IssueCycles {
        plain: Unknown,
        fma32: Unknown,
        transcendental: Unknown,
        multiply: Unknown,
        shift64: Unknown,
        conversion: Unknown,
        fma64: Unknown,
        wmma: Inferred(8),
    },
    ..GFX12
};
