//! What sets a few instructions apart within their class.

bitflags::bitflags! {
    /// `tables/info.txt` spells these in capitals.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u64 {
        /// It may touch the VGPRs of lanes that EXEC has switched off.
        const CROSSES_LANES = 1;
        /// What it does depends on its own address.
        const READS_PC = 1 << 1;
        const READS_CLOCK = 1 << 2;
        /// It writes its result only if SCC is set.
        const CONDITIONAL = 1 << 3;
        /// `s_and_saveexec_b64` and its kin.
        const MASKS_EXEC = 1 << 4;
        /// A scalar instruction that only clears bits, or only sets bits, of its first source. With `MASKS_EXEC`, of EXEC.
        const CLEARS_BITS = 1 << 40;
        const SETS_BITS = 1 << 41;
        /// A signed 32-bit sum or difference, which gives no carry.
        const SIGNED_SUM = 1 << 5;
        const SIGNED_DIFFERENCE = 1 << 6;
        /// A scalar shift or extraction that starts at the bit which its second source names.
        const SHIFTS_DOWN = 1 << 7;
        /// It copies one dword.
        const MOVE = 1 << 8;
        /// Its result is one of its sources, unchanged, though it is no plain `MOVE`: a wide, indexed or chosen one.
        const PASSES_ON = 1 << 63;
        /// It compares for equal or unequal.
        const EQUALITY = 1 << 9;
        /// It adds onto its destination.
        const ACCUMULATES = 1 << 10;
        /// A vector instruction that has a 64-bit operand.
        const WIDE = 1 << 11;
        const FMA64 = 1 << 12;
        /// A shift whose count is its first source.
        const REVERSED_SHIFT = 1 << 13;
        /// `op_sel` picks the byte that it writes.
        const PICKS_BYTE = 1 << 14;
        /// `v_fma_mix` and its kin: each source is 16 or 32 bits, as `op_sel_hi` says.
        const MIXED_PRECISION = 1 << 15;
        /// Its result is 16 bits, in one half of a 32-bit operand.
        const LOW_RESULT = 1 << 16;
        const HIGH_RESULT = 1 << 17;
        /// Its result is 16 bits, though in some forms its operand names a whole register.
        const SHORT_RESULT = 1 << 54;
        /// Its 16-bit result goes against its family's [`HalfWrite`](crate::isa::HalfWrite).
        const KEEPS_UPPER_HALF = 1 << 18;
        const ZEROES_UPPER_HALF = 1 << 19;
        /// It counts on `asynccnt`, and a VGPR has its address in LDS.
        const ASYNC = 1 << 20;
        /// One load that can serve several workgroups of a cluster.
        const MULTICAST = 1 << 21;
        /// M0 limits LDS only before gfx9, but LLVM lists it for DS instructions up to gfx950.
        const M0_FOR_GDS_ONLY = 1 << 22;
        /// Compilers seldom write it, so it hints that the target is wrong.
        const RARE = 1 << 23;
        /// It does its operation on each of two halves.
        const PACKED = 1 << 24;
        /// It exchanges its source and its destination.
        const SWAPS = 1 << 25;
        /// A comparison that signals on any NaN.
        const SIGNALS = 1 << 26;
        /// It tests a float's class, in place of comparing two.
        const TESTS_CLASS = 1 << 27;
        /// Its `clamp` picks the format E5M3, on the families that have that.
        const CLAMP_PICKS_FORMAT = 1 << 28;
        /// As captured on gfx1201, `clamp` and `omod` do nothing to it.
        const DROPS_OUTPUT_MODIFIERS = 1 << 29;
        /// An integer difference whose sources the hardware swaps first.
        const REVERSED_DIFFERENCE = 1 << 30;
        /// A scalar instruction whose 16-bit immediate, or literal for a 64-bit operand, has a sign.
        const SIGN_EXTENDS = 1 << 31;
        /// The 16-bit sources of a scalar or a mixed-precision instruction, which its operands' types do not tell.
        const F16_SOURCES = 1 << 59;
        const BF16_SOURCES = 1 << 55;
        /// The cache control that compilers make of a fence.
        const FENCE = 1 << 56;
        /// A scaled conversion that takes random bits to round by.
        const STOCHASTIC = 1 << 57;
        /// A scaled conversion whose scale is an E8M0 byte, and not the exponent of an f32.
        const BYTE_SCALE = 1 << 58;

        // Encoding and syntax.
        /// An MFMA whose accumulator must not partly overlap its result.
        const WHOLE_ACCUMULATOR = 1 << 32;
        /// Its VGPRs ignore gfx1250's VGPR-MSB mode.
        const NO_BANKS = 1 << 33;
        /// It has a constant bus of one.
        const NARROW_BUS = 1 << 34;
        /// As the X half of a pair, LLVM gives it VOPD3 even where VOPD would do.
        const PREFERS_LONG_PAIR = 1 << 35;
        /// LLVM applies `abs` and `neg` to its constants as floats, whatever the operand's type.
        const FOLDS_FLOAT_MODIFIERS = 1 << 36;
        /// Its 16-bit immediate cannot be written as a negative number.
        const UNSIGNED_IMMEDIATE = 1 << 37;

        // Images.
        /// It returns one channel of four texels.
        const GATHER = 1 << 42;
        const MULTISAMPLED = 1 << 43;
        const NO_COORDINATES = 1 << 44;
        /// A level of detail, a clamp or a mip level follows the coordinates.
        const LEVEL = 1 << 45;
        const DERIVATIVES = 1 << 46;
        const HALF_DERIVATIVES = 1 << 47;
        /// Each of these three is an address that comes before the others.
        const TEXEL_OFFSET = 1 << 48;
        const BIAS = 1 << 49;
        const DEPTH_COMPARE = 1 << 50;
        /// A ray test's node is a 64-bit pointer, one of eight children, or a pair.
        const WIDE_NODE = 1 << 51;
        const EIGHT_CHILDREN = 1 << 52;
        const TWO_NODES = 1 << 53;
    }
}
