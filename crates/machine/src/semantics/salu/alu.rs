//! The scalar integer ALU.

use wavestep_code::isa::scalar;

use super::definition::Definition;
use super::operands::Operands;
use crate::state::mode::Mode;
use crate::state::registers::RegisterFile;

/// Takes the first two sources, zero-extended, and gives what the destination gets.
pub type Function = fn(&mut Alu<'_>, u64, u64) -> u64;

/// What an operation can reach besides its sources.
pub struct Alu<'a> {
    pub operands: &'a Operands,
    /// The width of its widest operand.
    pub bits: u8,
    pub registers: &'a mut RegisterFile,
}

impl Alu<'_> {
    fn bits(&self) -> u64 {
        self.bits.into()
    }

    fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    fn signed(&self, value: u64) -> i64 {
        (value << (64 - self.bits())) as i64 >> (64 - self.bits())
    }

    /// A shift count or a bit's number.
    fn place(&self, value: u64) -> u64 {
        value & (self.bits() - 1)
    }

    #[inline(always)]
    fn old(&self) -> u64 {
        self.operands.old(self.registers)
    }

    fn scc(&self) -> u64 {
        self.registers.scalar[usize::from(scalar::SCC)].into()
    }

    fn m0(&mut self) -> &mut u32 {
        &mut self.registers.scalar[usize::from(scalar::M0)]
    }

    /// Sets SCC, and passes the result on.
    fn flag(&mut self, scc: bool, result: u64) -> u64 {
        self.registers.scalar[usize::from(scalar::SCC)] = scc.into();
        result
    }

    fn test(&mut self, scc: bool) -> u64 {
        self.flag(scc, 0)
    }

    fn nonzero(&mut self, result: u64) -> u64 {
        self.flag(result & self.mask() != 0, result)
    }

    /// For an exact sum or difference of 32-bit values.
    fn carry(&mut self, exact: u64) -> u64 {
        self.flag(exact >> 32 != 0, exact)
    }

    fn overflow(&mut self, exact: i64) -> u64 {
        self.flag(i32::try_from(exact).is_err(), exact as u64)
    }

    fn exec(&self) -> u64 {
        self.registers.scalar_pair(scalar::EXEC) & self.mask()
    }

    /// Gives the new EXEC.
    fn write_exec(&mut self, exec: u64) -> u64 {
        self.registers.scalar[usize::from(scalar::EXEC)] = exec as u32;
        if self.bits() == 64 {
            self.registers.scalar[usize::from(scalar::EXEC) + 1] = (exec >> 32) as u32;
        }
        self.nonzero(exec)
    }

    /// Gives the old EXEC.
    fn save_exec(&mut self, exec: u64) -> u64 {
        let old = self.exec();
        self.write_exec(exec);
        old
    }

    /// The field that `spec` describes, moved to the top of 64 bits, and how far to shift it down.
    fn field(&self, value: u64, spec: u64) -> Option<(u64, u64)> {
        let width = (spec >> 16 & 0x7f).min(self.bits() - self.place(spec));
        (width > 0).then(|| (value >> self.place(spec) << (64 - width), 64 - width))
    }

    fn leading(&self, value: u64) -> u64 {
        if value & self.mask() == 0 { u64::MAX } else { (value << (64 - self.bits())).leading_zeros().into() }
    }

    fn trailing(&self, value: u64) -> u64 {
        if value & self.mask() == 0 { u64::MAX } else { value.trailing_zeros().into() }
    }

    fn set_mode(&mut self, mask: u32, bits: u64) -> u64 {
        self.registers.mode.bits = self.registers.mode.bits & !mask | bits as u32 & mask;
        0
    }

    fn set_m0(&mut self, mask: u32, bits: u64) -> u64 {
        *self.m0() = *self.m0() & !mask | bits as u32 & mask;
        0
    }

    /// The source, `offset` registers further on. Past the SGPRs, s0 is read instead.
    fn read_relative(&self, offset: u32) -> u64 {
        let first = self.operands.sources[0].first_register().map(|first| u64::from(first) + u64::from(offset));
        self.registers.read_scalar_pair(first.filter(|&first| first < scalar::M0.into()).unwrap_or(0) as u16)
    }

    /// Writes the destination, `offset` registers further on. Past the SGPRs, nothing is written. Gives what the
    /// destination itself then holds.
    fn write_relative(&mut self, offset: u32, value: u64) -> u64 {
        let (first, count) = self.operands.destination;
        let first = u64::from(first) + u64::from(offset);
        if first + u64::from(count) <= scalar::M0.into() {
            Operands { destination: (first as u8, count), ..*self.operands }.write(self.registers, value);
        }
        self.old()
    }
}

/// Bit i of the result is `bit(i)`.
fn gather(bit: impl Fn(u64) -> bool) -> u64 {
    (0..64).map(|index| u64::from(bit(index)) << index).sum()
}

fn low(value: u64) -> u64 {
    value & 0xffff
}

#[rustfmt::skip]
pub const ROWS: &[Definition<Function>] = &[
    ("s_mov_b32 s_mov_b64 s_movk_i32", "Copies the source.", |_, a, _| a),
    ("s_cmov_b32 s_cmov_b64 s_cmovk_i32",
        "Copies the source if SCC is 1.", |x, a, _| if x.scc() != 0 { a } else { x.old() }),
    ("s_cselect_b32 s_cselect_b64", "Takes the first source if SCC is 1, and else the second.",
        |x, a, b| if x.scc() != 0 { a } else { b }),
    ("s_movrels_b32 s_movrels_b64", "Copies the SGPR that lies M0 registers past the source.",
        |x, _, _| { let m0 = *x.m0(); x.read_relative(m0) }),
    ("s_movreld_b32 s_movreld_b64", "Copies the source to the SGPR that lies M0 registers past the destination.",
        |x, a, _| { let m0 = *x.m0(); x.write_relative(m0, a) }),
    ("s_movrelsd_2_b32", "Copies between SGPRs, with the source moved on by M0[9:0] and the destination by M0[25:16].",
        |x, _, _| { let m0 = *x.m0(); x.write_relative(m0 >> 16 & 0x3ff, x.read_relative(m0 & 0x3ff)) }),

    ("s_add_u32 s_add_co_u32", "Adds, with the carry in SCC.", |x, a, b| x.carry(a + b)),
    ("s_sub_u32 s_sub_co_u32", "Subtracts, with the borrow in SCC.", |x, a, b| x.carry(a.wrapping_sub(b))),
    ("s_addc_u32 s_add_co_ci_u32", "Adds the sources and SCC, with the carry in SCC.",
        |x, a, b| x.carry(a + b + x.scc())),
    ("s_subb_u32 s_sub_co_ci_u32", "Subtracts the second source and SCC from the first, with the borrow in SCC.",
        |x, a, b| x.carry(a.wrapping_sub(b + x.scc()))),
    ("s_add_i32 s_add_co_i32", "Adds. SCC says whether the signed sum overflowed.",
        |x, a, b| x.overflow(x.signed(a) + x.signed(b))),
    ("s_sub_i32 s_sub_co_i32", "Subtracts. SCC says whether the signed difference overflowed.",
        |x, a, b| x.overflow(x.signed(a) - x.signed(b))),
    ("s_addk_i32 s_addk_co_i32", "Adds a signed 16-bit constant to the register. SCC says whether the sum overflowed.",
        |x, a, _| x.overflow(x.signed(x.old()) + x.signed(a))),
    ("s_add_nc_u64", "Adds 64-bit integers, and leaves SCC alone.", |_, a, b| a.wrapping_add(b)),
    ("s_sub_nc_u64", "Subtracts 64-bit integers, and leaves SCC alone.", |_, a, b| a.wrapping_sub(b)),
    ("s_lshl1_add_u32", "Adds twice the first source to the second, with any carry in SCC.",
        |x, a, b| x.carry(2 * a + b)),
    ("s_lshl2_add_u32", "Adds 4 times the first source to the second, with any carry in SCC.",
        |x, a, b| x.carry(4 * a + b)),
    ("s_lshl3_add_u32", "Adds 8 times the first source to the second, with any carry in SCC.",
        |x, a, b| x.carry(8 * a + b)),
    ("s_lshl4_add_u32", "Adds 16 times the first source to the second, with any carry in SCC.",
        |x, a, b| x.carry(16 * a + b)),
    ("s_mul_i32 s_mul_u64", "Multiplies, and keeps the low half of the product.", |_, a, b| a.wrapping_mul(b)),
    ("s_mulk_i32", "Multiplies the register by a signed 16-bit constant.", |x, a, _| x.old() * a),
    ("s_mul_hi_u32", "Gives the high half of the unsigned product.", |_, a, b| (a * b) >> 32),
    ("s_mul_hi_i32", "Gives the high half of the signed product.",
        |x, a, b| ((x.signed(a) * x.signed(b)) >> 32) as u64),
    ("s_abs_i32", "Gives the absolute value. SCC says whether it is not 0.",
        |x, a, _| x.nonzero(x.signed(a).unsigned_abs())),
    ("s_absdiff_i32", "Gives the absolute value of the wrapped difference. SCC says whether it is not 0.",
        |x, a, b| x.nonzero(x.signed(a.wrapping_sub(b)).unsigned_abs())),
    ("s_min_u32", "Gives the unsigned minimum. SCC says whether the first source is the smaller.",
        |x, a, b| x.flag(a < b, a.min(b))),
    ("s_max_u32", "Gives the unsigned maximum. SCC says whether the first source is at least as large.",
        |x, a, b| x.flag(a >= b, a.max(b))),
    ("s_min_i32", "Gives the signed minimum. SCC says whether the first source is the smaller.",
        |x, a, b| if x.signed(a) < x.signed(b) { x.flag(true, a) } else { x.flag(false, b) }),
    ("s_max_i32", "Gives the signed maximum. SCC says whether the first source is at least as large.",
        |x, a, b| if x.signed(a) >= x.signed(b) { x.flag(true, a) } else { x.flag(false, b) }),

    ("s_not_b32 s_not_b64", "Inverts every bit. SCC says whether the result is not 0.", |x, a, _| x.nonzero(!a)),
    ("s_and_b32 s_and_b64", "Gives a AND b. SCC says whether that is not 0.", |x, a, b| x.nonzero(a & b)),
    ("s_or_b32 s_or_b64", "Gives a OR b. SCC says whether that is not 0.", |x, a, b| x.nonzero(a | b)),
    ("s_xor_b32 s_xor_b64", "Gives a XOR b. SCC says whether that is not 0.", |x, a, b| x.nonzero(a ^ b)),
    ("s_nand_b32 s_nand_b64", "Gives NOT (a AND b). SCC says whether that is not 0.", |x, a, b| x.nonzero(!(a & b))),
    ("s_nor_b32 s_nor_b64", "Gives NOT (a OR b). SCC says whether that is not 0.", |x, a, b| x.nonzero(!(a | b))),
    ("s_xnor_b32 s_xnor_b64", "Gives NOT (a XOR b). SCC says whether that is not 0.", |x, a, b| x.nonzero(!(a ^ b))),
    ("s_andn2_b32 s_andn2_b64 s_and_not1_b32 s_and_not1_b64",
        "Gives a AND NOT b. SCC says whether that is not 0.", |x, a, b| x.nonzero(a & !b)),
    ("s_orn2_b32 s_orn2_b64 s_or_not1_b32 s_or_not1_b64",
        "Gives a OR NOT b. SCC says whether that is not 0.", |x, a, b| x.nonzero(a | !b)),

    ("s_and_saveexec_b32 s_and_saveexec_b64",
        "Saves EXEC, then keeps only the source's lanes active. SCC says whether any are.",
        |x, a, _| x.save_exec(a & x.exec())),
    ("s_or_saveexec_b32 s_or_saveexec_b64",
        "Saves EXEC, then makes the source's lanes active too. SCC says whether any are.",
        |x, a, _| x.save_exec(a | x.exec())),
    ("s_xor_saveexec_b32 s_xor_saveexec_b64",
        "Saves EXEC, then flips the source's lanes in it. SCC says whether any are active.",
        |x, a, _| x.save_exec(a ^ x.exec())),
    ("s_nand_saveexec_b32 s_nand_saveexec_b64",
        "Saves EXEC, then sets it to NOT (source AND EXEC). SCC says whether it is not 0.",
        |x, a, _| x.save_exec(!(a & x.exec()))),
    ("s_nor_saveexec_b32 s_nor_saveexec_b64",
        "Saves EXEC, then sets it to NOT (source OR EXEC). SCC says whether it is not 0.",
        |x, a, _| x.save_exec(!(a | x.exec()))),
    ("s_xnor_saveexec_b32 s_xnor_saveexec_b64",
        "Saves EXEC, then sets it to NOT (source XOR EXEC). SCC says whether it is not 0.",
        |x, a, _| x.save_exec(!(a ^ x.exec()))),
    ("s_andn1_saveexec_b32 s_andn1_saveexec_b64 s_and_not0_saveexec_b32 s_and_not0_saveexec_b64",
        "Saves EXEC, then turns the source's lanes off. SCC says whether any are left.",
        |x, a, _| x.save_exec(!a & x.exec())),
    ("s_andn2_saveexec_b32 s_andn2_saveexec_b64 s_and_not1_saveexec_b32 s_and_not1_saveexec_b64",
        "Saves EXEC, then sets it to source AND NOT EXEC. SCC says whether it is not 0.",
        |x, a, _| x.save_exec(a & !x.exec())),
    ("s_orn1_saveexec_b32 s_orn1_saveexec_b64 s_or_not0_saveexec_b32 s_or_not0_saveexec_b64",
        "Saves EXEC, then sets it to EXEC OR NOT source. SCC says whether it is not 0.",
        |x, a, _| x.save_exec(!a | x.exec())),
    ("s_orn2_saveexec_b32 s_orn2_saveexec_b64 s_or_not1_saveexec_b32 s_or_not1_saveexec_b64",
        "Saves EXEC, then sets it to source OR NOT EXEC. SCC says whether it is not 0.",
        |x, a, _| x.save_exec(a | !x.exec())),
    ("s_andn1_wrexec_b32 s_andn1_wrexec_b64 s_and_not0_wrexec_b32 s_and_not0_wrexec_b64",
        "Sets EXEC and the destination to EXEC AND NOT source. SCC says whether that is not 0.",
        |x, a, _| x.write_exec(!a & x.exec())),
    ("s_andn2_wrexec_b32 s_andn2_wrexec_b64 s_and_not1_wrexec_b32 s_and_not1_wrexec_b64",
        "Sets EXEC and the destination to source AND NOT EXEC. SCC says whether that is not 0.",
        |x, a, _| x.write_exec(a & !x.exec())),

    ("s_lshl_b32 s_lshl_b64",
        "Shifts left. SCC says whether the result is not 0.", |x, a, b| x.nonzero(a << x.place(b))),
    ("s_lshr_b32 s_lshr_b64", "Shifts right, bringing in zeros. SCC says whether the result is not 0.",
        |x, a, b| x.nonzero(a >> x.place(b))),
    ("s_ashr_i32 s_ashr_i64", "Shifts right, keeping the sign. SCC says whether the result is not 0.",
        |x, a, b| x.nonzero((x.signed(a) >> x.place(b)) as u64)),
    ("s_bfm_b32 s_bfm_b64", "Makes a mask of as many ones as the first source says, shifted left by the second.",
        |x, a, b| ((1 << x.place(a)) - 1) << x.place(b)),
    ("s_bfe_u32 s_bfe_u64",
        "Extracts the bit field whose start is in the second source's low bits and whose width is in its bits 22:16.",
        |x, a, b| x.nonzero(x.field(a, b).map_or(0, |(top, down)| top >> down))),
    ("s_bfe_i32 s_bfe_i64",
        "Extracts and sign-extends the bit field whose start is in the second source's low bits and whose \
         width is in its bits 22:16.",
        |x, a, b| x.nonzero(x.field(a, b).map_or(0, |(top, down)| (top as i64 >> down) as u64))),
    ("s_bitset0_b32 s_bitset0_b64",
        "Clears the bit of the destination that the source numbers.", |x, a, _| x.old() & !(1 << x.place(a))),
    ("s_bitset1_b32 s_bitset1_b64",
        "Sets the bit of the destination that the source numbers.", |x, a, _| x.old() | 1 << x.place(a)),
    ("s_brev_b32 s_brev_b64", "Reverses the order of the bits.", |x, a, _| a.reverse_bits() >> (64 - x.bits())),
    ("s_bcnt0_i32_b32 s_bcnt0_i32_b64", "Counts the zero bits. SCC says whether there are any.",
        |x, a, _| x.nonzero(x.bits() - u64::from(a.count_ones()))),
    ("s_bcnt1_i32_b32 s_bcnt1_i32_b64",
        "Counts the one bits. SCC says whether there are any.", |x, a, _| x.nonzero(a.count_ones().into())),
    ("s_ff0_i32_b32 s_ff0_i32_b64",
        "Gives the number of the lowest zero bit, or -1 if there is none.", |x, a, _| x.trailing(!a)),
    ("s_ff1_i32_b32 s_ff1_i32_b64 s_ctz_i32_b32 s_ctz_i32_b64",
        "Gives the number of the lowest one bit, or -1 if there is none.", |x, a, _| x.trailing(a)),
    ("s_flbit_i32_b32 s_flbit_i32_b64 s_clz_i32_u32 s_clz_i32_u64",
        "Counts the zeros above the highest one bit, or gives -1 if there is none.",
        |x, a, _| x.leading(a)),
    ("s_flbit_i32 s_flbit_i32_i64 s_cls_i32 s_cls_i32_i64",
        "Counts the leading bits that equal the sign bit, or gives -1 if all do.",
        |x, a, _| x.leading(if x.signed(a) < 0 { !a } else { a })),
    ("s_sext_i32_i8", "Sign-extends the low byte.", |_, a, _| a as i8 as u64),
    ("s_sext_i32_i16", "Sign-extends the low 16 bits.", |_, a, _| a as i16 as u64),
    ("s_wqm_b32 s_wqm_b64", "Sets each group of four bits in which any is set. SCC says whether the result is not 0.",
        |x, a, _| x.nonzero(gather(|bit| a >> (bit & !3) & 15 != 0))),
    ("s_quadmask_b32 s_quadmask_b64",
        "Gives one bit for each group of four, set if any of them is. SCC says whether the result is not 0.",
        |x, a, _| x.nonzero(gather(|bit| bit < 16 && a >> (4 * bit) & 15 != 0))),
    ("s_bitreplicate_b64_b32", "Doubles every bit.", |_, a, _| gather(|bit| a >> (bit / 2) & 1 != 0)),
    ("s_pack_ll_b32_b16", "Packs the low halves of the sources, the first lowest.", |_, a, b| low(a) | b << 16),
    ("s_pack_lh_b32_b16", "Packs the first source's low half below the second's high half.",
        |_, a, b| low(a) | b >> 16 << 16),
    ("s_pack_hl_b32_b16", "Packs the first source's high half below the second's low half.",
        |_, a, b| a >> 16 | b << 16),
    ("s_pack_hh_b32_b16", "Packs the high halves of the sources, the first lowest.", |_, a, b| a >> 16 | b >> 16 << 16),

    ("s_cmp_eq_u32 s_cmp_eq_u64 s_cmp_eq_i32 s_cmpk_eq_u32 s_cmpk_eq_i32",
        "Sets SCC to whether the sources are equal.", |x, a, b| x.test(a == b)),
    ("s_cmp_lg_u32 s_cmp_lg_u64 s_cmp_lg_i32 s_cmpk_lg_u32 s_cmpk_lg_i32",
        "Sets SCC to whether the sources differ.", |x, a, b| x.test(a != b)),
    ("s_cmp_lt_u32 s_cmpk_lt_u32", "Sets SCC to whether a < b, unsigned.", |x, a, b| x.test(a < b)),
    ("s_cmp_le_u32 s_cmpk_le_u32", "Sets SCC to whether a <= b, unsigned.", |x, a, b| x.test(a <= b)),
    ("s_cmp_gt_u32 s_cmpk_gt_u32", "Sets SCC to whether a > b, unsigned.", |x, a, b| x.test(a > b)),
    ("s_cmp_ge_u32 s_cmpk_ge_u32", "Sets SCC to whether a >= b, unsigned.", |x, a, b| x.test(a >= b)),
    ("s_cmp_lt_i32 s_cmpk_lt_i32", "Sets SCC to whether a < b, signed.", |x, a, b| x.test(x.signed(a) < x.signed(b))),
    ("s_cmp_le_i32 s_cmpk_le_i32", "Sets SCC to whether a <= b, signed.", |x, a, b| x.test(x.signed(a) <= x.signed(b))),
    ("s_cmp_gt_i32 s_cmpk_gt_i32", "Sets SCC to whether a > b, signed.", |x, a, b| x.test(x.signed(a) > x.signed(b))),
    ("s_cmp_ge_i32 s_cmpk_ge_i32", "Sets SCC to whether a >= b, signed.", |x, a, b| x.test(x.signed(a) >= x.signed(b))),
    ("s_bitcmp0_b32 s_bitcmp0_b64", "Sets SCC to whether the bit that the second source numbers is 0 in the first.",
        |x, a, b| x.test(a >> x.place(b) & 1 == 0)),
    ("s_bitcmp1_b32 s_bitcmp1_b64", "Sets SCC to whether the bit that the second source numbers is 1 in the first.",
        |x, a, b| x.test(a >> x.place(b) & 1 != 0)),

    ("s_round_mode", "Sets MODE's rounding: bits 1:0 for f32, and 3:2 for f64 and f16.", |x, a, _| x.set_mode(0x0f, a)),
    ("s_denorm_mode", "Sets which denormals MODE keeps: bits 1:0 for f32, and 3:2 for f64 and f16.",
        |x, a, _| x.set_mode(0xf0, a << 4)),
    ("s_set_vgpr_msb",
        "Picks the bank of 256 VGPRs for each operand of later instructions: two bits each for src0, src1, src2 \
         and the destination.",
        |x, a, _| { x.registers.mode.set_vgpr_msb(a as u8); 0 }),
    ("s_set_gpr_idx_on", "Starts adding the source to the VGPR numbers of the chosen operands. Both are kept in M0.",
        |x, a, b| x.set_m0(0xf0ff, b << 12 | a & 0xff) | x.set_mode(Mode::GPR_INDEXING, u64::MAX)),
    ("s_set_gpr_idx_off", "Stops adding an index to VGPR numbers.", |x, _, _| x.set_mode(Mode::GPR_INDEXING, 0)),
    ("s_set_gpr_idx_idx", "Changes the index that is added to VGPR numbers, in M0[7:0].", |x, a, _| x.set_m0(0xff, a)),
    ("s_set_gpr_idx_mode", "Changes which operands' VGPR numbers are indexed, in M0[15:12].",
        |x, a, _| x.set_m0(0xf000, a << 12)),
    ("s_alloc_vgpr", "Asks for this many VGPRs. SCC says whether the wave got them, which here it always does.",
        |x, _, _| x.test(true)),
];
