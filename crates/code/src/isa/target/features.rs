//! What a family has and how much of it. `family.rs` holds the values.

use super::costs::{ComputeUnit, IssueCycles, LdsBanks};

/// The features and limits of one family.
#[derive(Debug)]
pub struct Features {
    /// As `tables/encodings.txt` names the family.
    pub name: &'static str,
    /// AMD's name for it, if that is public.
    pub architecture: Option<&'static str>,
    pub generation: u8,

    // Registers.
    pub wave32: bool,
    pub wave64: bool,
    /// How many SGPRs an instruction can name.
    pub sgprs: u16,
    /// The step in which a kernel gets SGPRs, VCC and the like among them. `None` if every wave has them all.
    pub sgpr_granule: Option<u16>,
    pub ttmps: u16,
    /// Whether a ttmp can be read outside a trap handler. Otherwise it reads as 0.
    pub readable_ttmps: bool,
    /// How many VGPRs a wave can have.
    pub vgprs: u16,
    /// The step in which a descriptor counts VGPRs, for wave32 and for wave64.
    pub vgpr_granule: [u32; 2],
    /// How many VGPRs one SIMD has, at the default wave size. See also [`Processor::vgprs_in_simd`](super::Processor).
    pub vgprs_in_simd: u32,
    pub agprs: Agprs,
    /// Whether the two halves of a wave64 can have further VGPRs in common.
    pub shared_vgprs: bool,
    /// Whether a kernel can take its VGPRs with `s_alloc_vgpr`.
    pub dynamic_vgprs: bool,
    /// Whether a run of VGPRs or AGPRs must start at an even one.
    pub aligned_vgpr_tuples: bool,
    /// Whether `s_set_vgpr_msb` reaches the VGPRs past v255.
    pub vgpr_msb: bool,
    /// Whether `s_set_gpr_idx_on` makes M0 index VGPRs.
    pub gpr_indexing: bool,
    pub half_write: HalfWrite,

    // Operands.
    /// How many different SGPRs and literals one vector instruction may read.
    pub constant_bus: usize,
    pub literal64: bool,
    pub vop3_literal: bool,
    /// Whether packed f32 arithmetic takes both halves from the first SGPR of a pair.
    pub packed_f32_reads_one_sgpr: bool,
    /// Whether the inline constant of `v_pk_fmac_f16` fills both halves.
    pub pk_fmac_repeats_constant: bool,
    /// Whether both halves of a VOPD pair may read one register, and two moves any registers.
    pub vopd_shares_sources: bool,
    /// Whether DPP has `wave_shl` and its kin, and `row_bcast`. Otherwise it has `row_xmask`.
    pub dpp_wave_controls: bool,
    /// Whether DPP has `row_share`, which CDNA calls `row_newbcast`.
    pub dpp_row_share: bool,
    /// Whether DPP moves the second source of a reversed shift.
    pub dpp_swaps_shift_sources: bool,
    /// Whether MODE has VSKIP.
    pub vskip: bool,
    /// Whether a message has an operation and a stream beside a 4-bit id. Otherwise the id has 8 bits.
    pub message_operations: bool,
    /// The most wait states that one `s_nop` gives.
    pub longest_nop: u8,
    /// Whether a far jump adds to the PC in one instruction, which leaves SCC alone.
    pub jumps_by_add_nc_u64: bool,
    /// Whether operands can name half a VGPR, as in `v0.l`.
    pub true16: bool,

    // Launch.
    /// Whether a wave starts with its own scratch address, rather than work it out.
    pub architected_scratch: bool,
    /// Whether FLAT_SCRATCH is an address. Otherwise it is a size and an offset.
    pub flat_scratch_is_address: bool,
    /// Whether v0 has all three work-item ids, ten bits each.
    pub packed_workitem_ids: bool,
    /// Whether a kernel reads its workgroup's id from ttmp7 and ttmp9.
    pub workgroup_ids_in_ttmps: bool,
    pub kernarg_preload: bool,
    /// Whether a kernel that preloads arguments starts with 256 bytes for older firmware, which waves skip.
    pub preload_prologue: bool,
    /// The width of the descriptor's INST_PREF_SIZE, or 0.
    pub prefetch_bits: u32,
    /// Whether a workgroup can span two compute units.
    pub workgroup_processors: bool,
    /// Whether a barrier is a signal and a wait, in place of `s_barrier`.
    pub split_barriers: bool,
    pub named_barriers: bool,
    pub clusters: bool,
    /// Copies of tiles between memory and LDS, through a tensor descriptor.
    pub tensor_copies: bool,
    /// Whether [`Stepping`](super::Stepping) makes a difference.
    pub steppings: bool,

    // Memory.
    /// Of a virtual address.
    pub address_bits: u32,
    /// The most that one workgroup can have.
    pub lds_bytes: u32,
    /// How much LDS code without a descriptor gets. This is our choice.
    pub default_lds_bytes: u32,
    pub m0_limits_lds: bool,
    /// How many bits of M0 are the base of an ADDTID access to LDS. A first stepping has 16.
    pub addtid_base_bits: u32,
    /// Whether an atomic sum of f32s in memory flushes denormals.
    pub atomic_add_flushes: bool,
    /// Whether an atomic minimum or maximum passes over a signalling NaN too.
    pub atomic_min_max_num: bool,
    /// The bytes that 1 in a scalar load's constant offset stands for.
    pub smem_offset_unit: u8,
    /// Whether the VGPR offset beside an SGPR base is sign-extended.
    pub signed_vector_offsets: bool,
    /// Whether a flat address of private memory holds the lane's number.
    pub lane_in_private_address: bool,
    pub swizzle_rotate_and_fft: bool,
    /// Whether the halves of a wave64 keep to themselves in `ds_permute` and `ds_bpermute`.
    pub half_wave_permutes: bool,
    /// Whether we take SRAM ECC to be on where the target id does not say.
    pub sram_ecc_by_default: bool,
    /// Whether two 16-bit channels of an image share a VGPR.
    pub packed_d16_images: bool,
    pub buffer_rules: BufferRules,

    // Arithmetic.
    /// Whether MODE has the IEEE and DX10_CLAMP bits.
    pub ieee_mode: bool,
    /// Whether MODE has FP16_OVFL.
    pub fp16_overflow: bool,
    /// Whether 8-bit floats are the FNUZ formats. Otherwise they are OCP's.
    pub fnuz_fp8: bool,
    /// Whether `clamp` on an fp8 conversion picks the format E5M3.
    pub fp8_e5m3: bool,
    /// Whether minima and maxima flush denormals as MODE says.
    pub min_max_flushes: bool,
    /// Whether a median tells -0 from +0.
    pub median_tells_zeros_apart: bool,
    /// Whether `v_sin` and `v_cos` take more than 256 turns.
    pub full_trig_range: bool,
    pub capture: Option<Capture>,
    pub matrix_core: Option<MatrixCore>,

    // Waits and hazards.
    /// Whether stores count apart from loads.
    pub store_counter: bool,
    /// Whether each kind of access has a counter and a wait instruction of its own.
    pub split_counters: bool,
    /// Whether software must wait for address translation, with `s_wait_xcnt`.
    pub translation_counter: bool,
    /// Whether SCHED_MODE can leave the dependencies between units to software.
    pub expert_scheduling: bool,
    pub hazards: Hazards,
    pub errata: Errata,

    // Costs.
    pub compute_unit: ComputeUnit,
    /// See also [`Processor::lds_banks`](super::Processor).
    pub lds_banks: LdsBanks,
    /// Of the cache that is nearest to the vector lanes.
    pub cache_line_bytes: u32,
    pub issue_cycles: IssueCycles,
    /// Whether a SIMD can start two operations for each of 32 lanes in one cycle.
    pub dual_issue: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agprs {
    None,
    OwnFile,
    /// They lie above the VGPRs in one file, from the descriptor's `accum_offset`.
    SharedFile,
}

/// What a 16-bit result does to the upper half of its VGPR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HalfWrite {
    ZeroesUpper,
    /// Only an instruction that can pick a half leaves the other alone.
    KeepsUpperWithOpSel,
    KeepsUpper,
}

/// Whose rules a buffer access follows for swizzling and range checks. `layout/buffer.rs` spells each out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferRules {
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx950,
    Gfx10,
    Gfx11,
    Gfx12,
    Gfx1250,
}

/// The chip whose recorded results a family follows where they depart from the manuals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capture {
    Gfx1100,
    Gfx1201,
}

/// The version of the matrix instructions, numbered as Triton does: MFMA 1 to 4 are CDNA's, and WMMA 1 to 3 those of
/// gfx11, gfx12 and gfx1250.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixCore {
    Mfma1,
    Mfma2,
    Mfma3,
    Mfma4,
    Wmma1,
    Wmma2,
    Wmma3,
}

bitflags::bitflags! {
    /// Groups of rows in the manuals' tables of hazards. Those of matrix instructions go by [`MatrixCore`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Hazards: u8 {
        /// Software inserts wait states. Without this, only vector instructions count as distance.
        const WAIT_STATES = 1;
        /// Before DPP, vector memory, messages and a return from a trap, and a second state between two `s_setreg`.
        const DPP_AND_MESSAGES = 1 << 1;
        /// Between a write of M0 and its use as an index or an LDS address.
        const M0_ADDRESSING = 1 << 2;
        /// Between vector instructions, for results that are not forwarded.
        const VALU_FORWARDING = 1 << 3;
        /// Before `v_permlane16_swap` and `v_permlane32_swap`.
        const PERMLANE_SWAP = 1 << 4;
        const CMPX_PERMLANE = 1 << 5;
        /// A transcendental instruction runs beside the next one.
        const TRANS_COEXECUTION = 1 << 6;
    }

    /// Faults that LLVM works around, by its names for them where it has one.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Errata: u16 {
        const STALE_VCCZ = 1;
        /// With `xnack+`, accesses in a row are replayed together after a page fault.
        const XNACK_REPLAYS_CLAUSES = 1 << 1;
        const SHIFT64_HIGH_REGISTER = 1 << 2;
        /// VMEMtoScalarWrite, SMEMtoVectorWrite, VcmpxExecWAR, LdsBranchVmemWAR and Offset3fBug, and that `v_nop` is
        /// discarded too early to count as distance.
        const RDNA1 = 1 << 3;
        const FP_ATOMIC_TO_DENORM_MODE = 1 << 4;
        const VALU_TRANS_USE = 1 << 5;
        /// In wave64 only.
        const VALU_PARTIAL_FORWARDING = 1 << 6;
        /// In wave64 only.
        const VALU_MASK_WRITE = 1 << 7;
        const VALU_READ_SGPR = 1 << 8;
        const GETREG_WAIT_IDLE = 1 << 9;
        const SCRATCH_BASE_FORWARDING = 1 << 10;
    }
}
