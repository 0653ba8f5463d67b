//! Each scalar operation, in a line or two.

use super::check_table;

#[test]
fn moves() {
    check_table(
        "
        s_mov_b32 s4, -1                   | s5=7 | s4=-1 s5=7
        s_mov_b64 s[4:5], -2               | | s[4:5]=0xffffffff_fffffffe
        s_mov_b64 s[4:5], 1.0              | | s[4:5]=0x3ff00000_00000000
        s_movk_i32 s4, 0x8000              | | s4=0xffff8000
        s_cmov_b32 s4, 5                   | s4=9 scc=0 | s4=9
        s_cmov_b64 s[4:5], 5               | s5=9 scc=1 | s[4:5]=5
        s_cmovk_i32 s4, 0xfffe             | scc=1 | s4=-2
        s_cselect_b32 s4, 1, 2             | scc=0 | s4=2
        s_cselect_b64 s[4:5], -1, 2        | scc=1 | s4=-1 s5=-1
        s_movrels_b32 s4, s8               | m0=3 s11=7 | s4=7
        s_movreld_b64 s[4:5], s[8:9]       | m0=2 s4=1 s8=5 s9=6 | s4=1 s6=5 s7=6
        s_movrelsd_2_b32 s4, s8            | m0=0x10002 s10=7 | s4=0 s5=7
        s_mov_b32 s4, scc                  | scc=1 | s4=1
        [gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1150 gfx1200 gfx1250]
            s_mov_b64 s[4:5], src_shared_base | | s[4:5]=0x20000000_00000000
        s_mov_b32 ttmp4, 1                 | | ttmp4=0
        [gfx900 gfx1100] s_mov_b32 s4, ttmp4 | ttmp4=5 s4=1 | s4=0
        [gfx1200] s_mov_b32 s4, ttmp4      | ttmp4=5 | s4=5
        ",
    );
}

#[test]
fn integer_arithmetic() {
    check_table(
        "
        s_add_u32 s4, s5, 2                | s5=-1 | s4=1 scc=1
        s_add_u32 s4, s5, 2                | s5=0x7fffffff scc=1 | s4=0x80000001 scc=0
        s_sub_u32 s4, 1, 2                 | | s4=-1 scc=1
        s_addc_u32 s4, -1, 0               | scc=1 | s4=0 scc=1
        s_subb_u32 s4, -1, -1              | scc=1 | s4=-1 scc=1
        s_subb_u32 s4, 5, 4                | scc=1 | s4=0 scc=0
        s_add_i32 s4, s5, 1                | s5=0x7fffffff | s4=0x80000000 scc=1
        s_add_i32 s4, -1, 1                | scc=1 | s4=0 scc=0
        s_sub_i32 s4, s5, 1                | s5=0x80000000 | s4=0x7fffffff scc=1
        s_addk_i32 s4, 0xffff              | s4=0x80000000 | s4=0x7fffffff scc=1
        s_add_nc_u64 s[4:5], s[4:5], 1     | s4=-1 | s[4:5]=0x100000000 scc=0
        s_sub_nc_u64 s[4:5], s[4:5], 1     | s5=1 | s[4:5]=0xffffffff
        s_lshl1_add_u32 s4, 3, 1           | | s4=7 scc=0
        s_lshl2_add_u32 s4, s5, 1          | s5=0x40000000 | s4=1 scc=1
        s_lshl3_add_u32 s4, 3, 1           | | s4=25
        s_lshl4_add_u32 s4, 3, 1           | | s4=49
        s_mul_i32 s4, -3, 5                | | s4=-15
        s_mul_u64 s[4:5], s[6:7], s[6:7]   | s6=3 s7=1 | s[4:5]=0x6_00000009
        s_mulk_i32 s4, 0xfffe              | s4=-4 | s4=8
        s_mul_hi_u32 s4, -1, -1            | | s4=-2
        s_mul_hi_i32 s4, -1, 2             | | s4=-1
        s_abs_i32 s4, s5                   | s5=0x80000000 | s4=0x80000000 scc=1
        s_absdiff_i32 s4, 2, 5             | | s4=3 scc=1
        s_absdiff_i32 s4, s5, 1            | s5=0x80000000 | s4=0x7fffffff
        s_min_u32 s4, -1, 1                | | s4=1 scc=0
        s_max_u32 s4, -1, 1                | | s4=-1 scc=1
        s_min_i32 s4, -1, 1                | | s4=-1 scc=1
        s_max_i32 s4, -1, 1                | | s4=1 scc=0
        ",
    );
}

#[test]
fn logic_and_exec() {
    check_table(
        "
        s_not_b32 s4, -1                   | scc=1 | s4=0 scc=0
        s_not_b64 s[4:5], s[6:7]           | s6=-1 | s4=0 s5=-1 scc=1
        s_and_b32 s4, 12, 10               | | s4=8 scc=1
        s_or_b32 s4, 12, 10                | | s4=14
        s_xor_b64 s[4:5], 12, 12           | scc=1 | s[4:5]=0 scc=0
        s_nand_b32 s4, 12, 10              | | s4=-9
        s_nor_b32 s4, 12, 10               | | s4=-15
        s_xnor_b32 s4, 12, 10              | | s4=-7
        s_andn2_b32 s4, 12, 10             | | s4=4
        s_orn2_b32 s4, 12, 10              | | s4=-3
        s_and_saveexec_b64 s[4:5], 12      | exec=10 | s[4:5]=10 exec=8 scc=1
        s_and_saveexec_b32 s4, 5           | exec=0x1_0000000a | s4=10 exec=0x1_00000000 scc=0
        s_or_saveexec_b64 s[4:5], 12       | exec=10 | s4=10 exec=14
        s_xor_saveexec_b64 s[4:5], 12      | exec=10 | s4=10 exec=6
        s_nand_saveexec_b32 s4, 12         | exec=10 | s4=10 exec_lo=-9
        s_nor_saveexec_b32 s4, 12          | exec=10 | exec_lo=-15
        s_xnor_saveexec_b32 s4, 12         | exec=10 | exec_lo=-7
        s_andn1_saveexec_b64 s[4:5], 12    | exec=10 | s4=10 exec=2
        s_andn2_saveexec_b64 s[4:5], 12    | exec=10 | s4=10 exec=4
        s_orn1_saveexec_b32 s4, 12         | exec=10 | exec_lo=-5
        s_orn2_saveexec_b32 s4, 12         | exec=10 | exec_lo=-3
        s_andn1_wrexec_b64 s[4:5], 12      | exec=10 | s4=2 exec=2
        s_andn2_wrexec_b64 s[4:5], 12      | exec=10 | s4=4 exec=4
        ",
    );
}

#[test]
fn shifts_and_bit_fields() {
    check_table(
        "
        s_lshl_b32 s4, 2, 63               | | s4=0 scc=0
        s_lshl_b64 s[4:5], 1, 63           | | s5=0x80000000 scc=1
        s_lshr_b32 s4, -1, 36              | | s4=0x0fffffff
        s_ashr_i32 s4, -16, 2              | | s4=-4
        s_ashr_i64 s[4:5], s[6:7], 32      | s7=-2 | s4=-2 s5=-1
        s_bfm_b32 s4, 4, 30                | | s4=0xc0000000
        s_bfm_b64 s[4:5], 4, 30            | | s[4:5]=0x3_c0000000
        s_bfe_u32 s4, s5, 0x80004          | s5=0x12345 | s4=0x34
        s_bfe_u32 s4, -1, 4                | scc=1 | s4=0 scc=0
        s_bfe_u32 s4, -1, 0x200000         | | s4=-1
        s_bfe_i32 s4, s5, 0x40004          | s5=0x90 | s4=-7
        s_bfe_i32 s4, s5, 0x10001c         | s5=0x80000000 | s4=-8
        s_bfe_i64 s[4:5], s[6:7], 0x200000 | s6=-2 | s4=-2 s5=-1
        s_bfe_u64 s[4:5], s[6:7], 0x8001c  | s[6:7]=0xa_b0000000 | s[4:5]=0xab
        s_bitset0_b32 s4, 33               | s4=7 | s4=5
        s_bitset1_b64 s[4:5], 33           | s4=7 | s4=7 s5=2
        s_brev_b32 s4, 3                   | | s4=0xc0000000
        s_brev_b64 s[4:5], 3               | | s4=0 s5=0xc0000000
        s_bcnt0_i32_b64 s4, 7              | | s4=61
        s_bcnt1_i32_b32 s4, -1             | | s4=32 scc=1
        s_ff0_i32_b32 s4, -1               | | s4=-1
        s_ff0_i32_b64 s4, s[6:7]           | s6=-1 | s4=32
        s_ff1_i32_b32 s4, 0                | | s4=-1
        s_ff1_i32_b64 s4, s[6:7]           | s7=4 | s4=34
        s_flbit_i32_b32 s4, s5             | s5=0xcccc | s4=16
        s_flbit_i32_b64 s4, 1              | | s4=63
        s_flbit_i32 s4, s5                 | s5=0xffff3333 | s4=16
        s_flbit_i32 s4, -1                 | | s4=-1
        s_flbit_i32_i64 s4, -2             | | s4=63
        s_sext_i32_i8 s4, s5               | s5=0x180 | s4=-128
        s_sext_i32_i16 s4, s5              | s5=0x18000 | s4=-32768
        s_wqm_b32 s4, s5                   | s5=0x80000102 | s4=0xf0000f0f
        s_quadmask_b64 s[4:5], s[6:7]      | s6=0x102 s7=0x80000000 | s[4:5]=0x8005
        s_bitreplicate_b64_b32 s[4:5], s6  | s6=0x80000005 | s[4:5]=0xc0000000_00000033
        s_pack_ll_b32_b16 s4, s5, s6       | s5=0x11112222 s6=0x33334444 | s4=0x44442222
        s_pack_lh_b32_b16 s4, s5, s6       | s5=0x11112222 s6=0x33334444 | s4=0x33332222
        s_pack_hl_b32_b16 s4, s5, s6       | s5=0x11112222 s6=0x33334444 | s4=0x44441111
        s_pack_hh_b32_b16 s4, s5, s6       | s5=0x11112222 s6=0x33334444 | s4=0x33331111
        ",
    );
}

#[test]
fn compares() {
    check_table(
        "
        s_cmp_eq_u64 s[4:5], 0             | s5=1 scc=1 | scc=0
        s_cmp_lg_u32 s4, 1                 | | scc=1
        s_cmp_lt_u32 1, -1                 | | scc=1
        s_cmp_le_u32 1, 1                  | | scc=1
        s_cmp_gt_u32 -1, 1                 | | scc=1
        s_cmp_ge_u32 1, 1                  | | scc=1
        s_cmp_lt_i32 -1, 1                 | | scc=1
        s_cmp_le_i32 1, -1                 | scc=1 | scc=0
        s_cmp_gt_i32 1, 1                  | scc=1 | scc=0
        s_cmp_ge_i32 1, -1                 | | scc=1
        s_cmpk_eq_i32 s4, 0xffff           | s4=-1 | scc=1 s4=-1
        s_cmpk_eq_u32 s4, 0xffff           | s4=0xffff | scc=1
        s_cmpk_lt_i32 s4, 0xffff           | s4=-2 | scc=1
        s_bitcmp0_b32 4, 33                | | scc=1
        s_bitcmp1_b64 s[4:5], 33           | s5=2 | scc=1
        ",
    );
}

#[test]
fn floats() {
    check_table(
        "
        s_add_f32 s4, 1.0, 0.5             | | s4=1.5f
        s_add_f32 s4, 1.0, s5              | s5=1e-10f mode=0xf1 | s4=0x3f800001
        s_sub_f16 s4, 1.0, 0.5             | s4=-1 | s4=0x3800
        s_mul_f32 s4, s5, 0.5              | s5=0x00800000 | s4=0x00400000
        s_mul_f32 s4, s5, 0.5              | s5=0x00800000 mode=0 | s4=0
        s_fmac_f32 s4, s5, s5              | s4=-1.0f s5=0x3f800001 | s4=0x34800000
        s_fmaak_f32 s4, s5, s6, 0x41200000 | s5=2.0f s6=3.0f | s4=16.0f
        s_fmamk_f32 s4, s5, 0x41200000, s6 | s5=2.0f s6=3.0f | s4=23.0f
        s_min_f32 s4, s5, 2.0              | s5=0x7fc00000 | s4=2.0f
        s_max_f16 s4, 1.0, 2.0             | | s4=0x4000
        s_minimum_f32 s4, s5, 2.0          | s5=0x7fc00000 | s4=0x7fc00000
        s_maximum_f32 s4, s5, 0            | s5=0x80000000 | s4=0
        s_ceil_f32 s4, s5                  | s5=-1.5f | s4=-1.0f
        s_floor_f32 s4, s5                 | s5=-1.5f | s4=-2.0f
        s_trunc_f16 s4, -0.5               | | s4=0x8000
        s_rndne_f32 s4, s5                 | s5=2.5f | s4=2.0f
        s_cvt_f32_i32 s4, -3               | | s4=-3.0f
        s_cvt_f32_u32 s4, -1               | | s4=0x4f800000
        s_cvt_i32_f32 s4, s5               | s5=1e20f | s4=0x7fffffff
        s_cvt_u32_f32 s4, -1.0             | s4=1 | s4=0
        s_cvt_f16_f32 s4, s5               | s5=65520.0f | s4=0x7c00
        s_cvt_f32_f16 s4, s5               | s5=0x40003c00 | s4=1.0f
        s_cvt_hi_f32_f16 s4, s5            | s5=0x40003c00 | s4=2.0f
        s_cvt_pk_rtz_f16_f32 s4, s5, 1.0   | s5=65520.0f | s4=0x3c007bff
        ",
    );
}

/// The manual's order of relations is a truth table: less is bit 0, equal 1, greater 2 and unordered 3.
#[test]
fn float_compares() {
    let relations = ["lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt"];
    for (relation, truth) in relations.into_iter().zip(1..) {
        for (bit, value) in ["0.5f", "1.0f", "2.0f", "0x7fc00000"].into_iter().enumerate() {
            check_table(&format!("[gfx1200] s_cmp_{relation}_f32 s4, 1.0 | s4={value} | scc={}", truth >> bit & 1));
        }
        check_table(&format!("[gfx1150] s_cmp_{relation}_f16 0.5, 1.0 | | scc={}", truth & 1));
    }
}

#[test]
fn branches_and_calls() {
    check_table(
        "
        s_branch 1 / s_mov_b32 s4, 1                  | | s4=0
        s_cbranch_scc0 1 / s_mov_b32 s4, 1            | scc=1 | s4=1
        s_cbranch_scc1 1 / s_mov_b32 s4, 1            | scc=1 | s4=0
        s_cbranch_vccz 1 / s_mov_b32 s4, 1            | | s4=0
        [gfx900] s_cbranch_vccnz 1 / s_mov_b32 s4, 1  | vcc_hi=1 | s4=0
        [gfx1100] s_cbranch_vccnz 1 / s_mov_b32 s4, 1 | vcc_hi=1 | s4=1
        s_cbranch_execz 1 / s_mov_b32 s4, 1           | exec=0 | s4=0
        s_cbranch_execnz 1 / s_mov_b32 s4, 1          | exec=0 | s4=1
        s_cbranch_cdbgsys 1 / s_mov_b32 s4, 1         | status=0x200000 | s4=0
        s_cbranch_cdbguser 1 / s_mov_b32 s4, 1        | status=0x200000 | s4=1
        s_cbranch_cdbgsys_or_user 1 / s_mov_b32 s4, 1 | status=0x100000 | s4=0
        s_cbranch_cdbgsys_and_user 1 / s_mov_b32 s4, 1 | status=0x100000 | s4=1
        s_endpgm / s_mov_b32 s4, 1                    | | s4=0
        s_setkill 1 / s_mov_b32 s4, 1                 | | s4=0
        s_nop 0 / s_getpc_b64 s[4:5]                  | | s[4:5]=0x7f00_00000008
        s_setpc_b64 s[6:7] / s_mov_b32 s4, 1          | s[6:7]=0x7f00_00000008 | s4=0
        s_swappc_b64 s[6:7], s[6:7] / s_mov_b32 s4, 1 | s[6:7]=0x7f00_00000008 | s4=0 s6=4
        s_call_b64 s[6:7], 1 / s_mov_b32 s4, 1        | | s4=0 s6=4
        s_add_pc_i64 4 / s_mov_b32 s4, 1              | | s4=0
        # One lane goes to the label, and all of them meet again.
        s_cbranch_i_fork s[8:9], b / v_mov_b32 v1, 1 / s_branch j / b: v_mov_b32 v1, 2 / j: s_cbranch_join s10
            | s8=2 | v1.0=1 v1.1=2 v1.2=1
        ",
    );
}

#[test]
fn modes_and_hardware_registers() {
    check_table(
        "
        s_round_mode 0xd                          | mode=0xf0 | mode=0xfd
        s_denorm_mode 3                           | mode=0xf1 | mode=0x31
        [gfx1250] s_setreg_imm32_b32 hwreg(1, 25, 1), 0x1001 / v_mov_b32 v1, 5 | | v1=0 v257=5 mode=0x20010f0
        [gfx1250] s_set_vgpr_msb 0x40 / s_setreg_imm32_b32 hwreg(1, 25, 1), 1 / v_mov_b32 v1, 5 | | v1=5
        [gfx1250] s_setreg_imm32_b32 hwreg(1, 0, 2), 0x4000 / v_mov_b32 v1, v2 | v258=5 | v1=5
        [gfx1251] s_setreg_imm32_b32 hwreg(1, 25, 1), 0x1001 / v_mov_b32 v1, 5 | | v1=5 v257=0
        [gfx1250] s_setreg_b32 hwreg(1, 25, 1), s4 / v_mov_b32 v1, 5 | s4=0x1001 | v1=5 v257=0
        [gfx1250] s_setreg_b32 hwreg(1, 12, 2), s4 / v_mov_b32 v1, 5 | s4=1 | v1=0 v257=5
        s_set_vgpr_msb 0x40 / v_mov_b32 v1, 5     | | v1=0 v257=5
        s_set_gpr_idx_on 2, gpr_idx(DST) / v_mov_b32 v1, 5 / s_set_gpr_idx_off / v_mov_b32 v1, 6 | | v3=5 v1=6 m0=0x8002
        s_set_gpr_idx_idx 7 / s_set_gpr_idx_mode gpr_idx(SRC1) | m0=0x10f0ff | m0=0x102007
        s_alloc_vgpr 32                           | | scc=1
        s_getreg_b32 s4, hwreg(1, 4, 4)           | mode=0x5a | s4=5
        s_setreg_b32 hwreg(1, 2, 2), s4           | s4=7 mode=0xf0 | mode=0xfc
        s_setreg_imm32_b32 hwreg(1, 0, 8), 0x12   | mode=0x3f0 | mode=0x312
        s_getreg_b32 s4, hwreg(2, 9, 2)           | exec=0 vcc=1 | s4=1
        [gfx900] s_setreg_b32 hwreg(2, 0, 1), s4  | s4=1 | scc=0
        [gfx900] s_getreg_b32 s4, hwreg(15)       | | s4=0x20001000
        [gfx1030] s_setreg_b32 hwreg(20), s4      | s4=8 | flat_scratch_lo=8
        [gfx900] s_setprio 2 / s_getreg_b32 s4, hwreg(2, 3, 2) | | s4=2
        s_setvskip 2, 1 / v_mov_b32 v1, 5 / s_setvskip 0, 0 / v_mov_b32 v2, 6 | | v1=0 v2=6
        s_nop 0 / s_nop 0 / s_memtime s[4:5]      | | s[4:5]=2
        s_sendmsg_rtn_b64 s[4:5], sendmsg(MSG_RTN_GET_TBA) | | s[4:5]=0x7f_80000000
        s_get_waveid_in_workgroup s4              | s4=1 | s4=0
        s_get_barrier_state s4, -1                | | s4=0x11
        ",
    );
}

#[test]
fn a_subvector_loop_runs_each_active_half_in_turn() {
    let source = "s_subvector_loop_begin s8, done / body: s_add_u32 s9, s9, 1 / v_mov_b32 v1, s9 / \
                  s_subvector_loop_end s8, body / done: s_nop 0";
    for (exec, passes) in [(u64::MAX, [1, 2]), (1, [1, 0]), (1 << 32, [0, 1]), (0, [0, 0])] {
        let launch = serde_json::json!({"registers": {"exec": format!("{exec:#x}")}});
        let machine = super::run_wave64("gfx1010", source, launch);
        let values = ["v1.0", "v1.32", "exec"].map(|name| super::register(&machine, 0, name));
        assert_eq!(values, [passes[0], passes[1], exec]);
    }
}
