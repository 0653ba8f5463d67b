//! The distances are those of the manuals' tables, and of what LLVM 22 inserts.

use super::{Bench, FindingKind};

const fn on(target: &'static str) -> Bench {
    Bench::new(FindingKind::WaitStates, target)
}

/// Each row has a target, the first instruction, the second, and how many wait states they need.
#[track_caller]
fn need_wait_states(rows: &[(&'static str, &str, &str, u8)]) {
    for &(target, first, second, states) in rows {
        let set_up = "v_mov_b32 v2, s8; s_mov_b64 s[10:11], s[8:9]; s_mov_b64 vcc, 0;
            .irp n, 4, 5, 6, 7; v_mov_b32 v\\n, 0; .endr; s_nop 7";
        let fix = match states {
            0 => String::new(),
            1..=16 => format!("+s_nop {}; !", states - 1),
            _ => format!("+s_nop 15; +s_nop {}; !", states - 17),
        };
        let program = format!("{set_up}; {first}; {fix}{second}");
        if states == 0 { on(target).is_silent(&program) } else { _ = on(target).finds(&program) }
    }
}

const DPP: &str = "v_mov_b32_dpp v3, v2 row_shr:1 row_mask:0xf bank_mask:0xf";

#[test]
fn the_message_names_both_instructions_the_rule_and_the_fix() {
    let (_, message) = on("gfx803").finds(&format!("v_mov_b32 v2, v0; s_mov_b32 s10, 0; +s_nop 0; !{DPP}"));
    assert_eq!(
        message,
        format!(
            "`{DPP}` uses v2 too soon after `v_mov_b32_e32 v2, v0` at line 1. The hardware needs 2 wait states \
             between a VALU write of a VGPR and a DPP instruction that reads it, and gets 1. Put `s_nop 0` before it."
        )
    );
}

#[test]
fn a_hazard_follows_the_branch_that_is_taken() {
    on("gfx900").finds(&format!("v_mov_b32 v2, v0; s_branch there; s_nop 7; there:; +s_nop 0; !{DPP}"));
}

#[test]
fn the_gcn_table() {
    let (to_s10, load) = ("v_readfirstlane_b32 s10, v2", "global_load_dword v3, v1, s[10:11]");
    let (cmpx, setreg) = ("v_cmpx_eq_u32 vcc, v1, v1", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0");
    let store = "global_store_dwordx4 v1, v[4:7], s[8:9]";
    let fill_lds = "v_lshlrev_b32 v3, 2, v0; ds_write_b32 v3, v1";
    let m0_and_descriptor = "s_mov_b32 s10, 256; s_mov_b32 s11, 0x20000; s_mov_b32 m0, 0";
    need_wait_states(&[
        ("gfx900", to_s10, load, 5),
        ("gfx1030", to_s10, load, 0),
        ("gfx900", "v_mov_b32 v2, 0", DPP, 2),
        ("gfx1030", "v_mov_b32 v2, 0", DPP, 0),
        ("gfx803", cmpx, DPP, 5),
        ("gfx700", "v_cmp_eq_u32 vcc, v1, v1", "v_div_fmas_f32 v3, v1, v1, v1", 4),
        ("gfx700", to_s10, "v_readlane_b32 s12, v1, s10", 4),
        ("gfx900", to_s10, "v_writelane_b32 v1, s10, 0", 0),
        ("gfx900", store, "v_mov_b32 v6, 1", 1),
        ("gfx942", store, "v_mov_b32 v6, 1", 2),
        ("gfx900", "global_store_dwordx2 v1, v[4:5], s[8:9]", "v_mov_b32 v4, 1", 0),
        ("gfx900", setreg, "s_getreg_b32 s12, hwreg(HW_REG_MODE)", 2),
        ("gfx900", setreg, "s_getreg_b32 s12, hwreg(HW_REG_STATUS)", 0),
        ("gfx700", setreg, setreg, 1),
        ("gfx803", setreg, setreg, 2),
        ("gfx803", "s_mov_b32 m0, 0", "s_ttracedata", 1),
        ("gfx900", "s_mov_b32 m0, 0", "s_movrels_b32 s12, s8", 1),
        ("gfx803", "s_mov_b32 m0, 0", "s_movrels_b32 s12, s8", 0),
        ("gfx900", "s_mov_b32 m0, 0", "ds_read_addtid_b32 v3", 1),
        ("gfx942", "s_mov_b32 m0, 0", "global_load_lds_dword v1, s[8:9]", 1),
        ("gfx900", &format!("{fill_lds}; {m0_and_descriptor}"), "buffer_store_lds_dword s[8:11], 0 lds", 1),
        ("gfx942", m0_and_descriptor, "buffer_load_dword v1, s[8:11], 0 offen lds", 0),
    ]);
    on("gfx900").finds(
        "s_getpc_b64 s[10:11]; s_add_u32 s10, s10, 20; s_setreg_imm32_b32 hwreg(HW_REG_TRAPSTS, 0, 1), 0; +s_nop 0;
         !s_rfe_b64 s[10:11]; s_nop 0; s_nop 0",
    );
}

#[test]
fn the_additions_of_gfx942_and_gfx950() {
    let (add, cmpx) = ("v_add_co_u32 v3, vcc, v1, v1", "v_cmpx_eq_u32 vcc, v1, v1");
    need_wait_states(&[
        ("gfx942", add, "v_mov_b32 v3, vcc_lo", 2),
        ("gfx942", add, "v_cndmask_b32 v3, v1, v1, vcc", 0),
        ("gfx950", "v_cmp_eq_u32 s[10:11], v1, v1", "v_cndmask_b32 v3, v1, v1, s[10:11]", 0),
        ("gfx950", "v_cmp_eq_u32 s[10:11], v1, v1", "v_add_u32 v3, s10, v1", 2),
        ("gfx942", add, "v_addc_co_u32 v3, vcc, v1, v1, vcc", 0),
        ("gfx90a", add, "v_mov_b32 v3, vcc_lo", 0),
        ("gfx942", cmpx, "v_readlane_b32 s12, v1, 0", 4),
        ("gfx942", "v_mov_b32 v3, 0", "v_readfirstlane_b32 s12, v3", 1),
        ("gfx942", "v_mov_b32_sdwa v4, v1 dst_sel:WORD_1", "v_mov_b32 v3, v4", 1),
        ("gfx942", "v_mad_u16 v4, v1, v1, v1 op_sel:[0,0,0,1]", "v_mov_b32 v3, v4", 1),
        ("gfx942", "v_rcp_f32 v4, v1", "v_mov_b32 v3, v4", 1),
        ("gfx942", "v_rcp_f32 v4, v1", "v_exp_f32 v3, v4", 0),
        ("gfx950", "v_mov_b32 v4, 0", "v_permlane32_swap_b32 v4, v5", 2),
        ("gfx950", cmpx, "v_permlane32_swap_b32 v4, v5", 4),
    ]);
}

#[test]
fn mfma_on_gfx908() {
    let (small, large) =
        ("v_mfma_f32_4x4x1f32 a[0:3], v1, v1, a[4:7]", "v_mfma_f32_32x32x2f32 a[0:15], v1, v1, a[16:31]");
    need_wait_states(&[
        ("gfx908", "v_mov_b32 v1, 0", small, 2),
        ("gfx908", "v_cmpx_eq_u32 vcc, v1, v1", small, 4),
        ("gfx908", large, small, 2),
        ("gfx908", small, "v_mfma_f32_4x4x1f32 a[0:3], v1, v1, a[0:3]", 0),
        ("gfx908", small, "v_mfma_f32_4x4x1f32 a[8:11], a0, v1, a[8:11]", 4),
        ("gfx908", small, "v_accvgpr_read_b32 v3, a1", 4),
        ("gfx908", large, "v_accvgpr_read_b32 v3, a1", 18),
        ("gfx908", large, "v_accvgpr_write_b32 a1, 0", 15),
        ("gfx908", large, "v_accvgpr_write_b32 a16, 0", 13),
        ("gfx908", "v_accvgpr_write_b32 a4, 0", small, 1),
        ("gfx908", "v_accvgpr_write_b32 a4, 0", "v_accvgpr_read_b32 v3, a4", 3),
        ("gfx908", "v_accvgpr_read_b32 v3, a4", "ds_write_b32 v1, v3", 2),
    ]);
}

#[test]
fn mfma_from_gfx90a_on() {
    let half = "v_mfma_f32_16x16x16f16 v[8:11], v[4:5], v[4:5], v[12:15]";
    let single = "v_mfma_f32_16x16x4f32 v[8:11], v4, v4, v[12:15]";
    let double = "v_mfma_f64_16x16x4f64 v[8:15], v[4:5], v[4:5], v[8:15]";
    let onto = |c| format!("v_mfma_f32_16x16x16f16 v[16:19], v[4:5], v[4:5], {c}");
    let (read, dot) = ("v_mov_b32 v3, v9", "v_dot4_i32_i8 v9, v4, v4, v9");
    need_wait_states(&[
        ("gfx90a", "v_mov_b32 v5, 0", half, 2),
        ("gfx90a", half, read, 11),
        ("gfx942", half, read, 7),
        ("gfx950", half, read, 8),
        ("gfx942", single, read, 10),
        ("gfx942", double, read, 11),
        ("gfx950", double, read, 19),
        ("gfx942", double, "ds_write_b32 v1, v9", 18),
        ("gfx950", double, "v_mov_b32 v9, 0", 11),
        ("gfx90a", double, "v_fma_f64 v[6:7], v[4:5], v[4:5], v[4:5]", 2),
        ("gfx942", half, "v_mov_b32 v9, 0", 7),
        ("gfx942", half, "v_mov_b32 v12, 0", 3),
        ("gfx942", single, "v_mov_b32 v12, 0", 0),
        ("gfx90a", single, "v_mov_b32 v12, 0", 7),
        ("gfx942", half, &onto("v[8:11]"), 0),
        ("gfx90a", half, &onto("v[10:13]"), 8),
        ("gfx942", half, &onto("v[10:13]"), 5),
        ("gfx950", half, &onto("v[10:13]"), 6),
        ("gfx942", half, "v_mfma_f32_16x16x16f16 v[16:19], v[8:9], v[4:5], 0", 7),
        ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[8:11], v[16:23], v[16:23], 0", read, 12),
        ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[8:11], v[16:19], v[16:19], 0 cbsz:4 blgp:4", read, 8),
        ("gfx90a", dot, read, 3),
        ("gfx90a", dot, dot, 0),
        ("gfx90a", dot, "v_dot4_i32_i8 v3, v9, v4, 0", 3),
    ]);
}

#[test]
fn wmma_and_permlane_count_vector_instructions_only() {
    let wmma = |d, a| format!("v_wmma_f32_16x16x16_f16 v[{d}], v[{a}], v[24:31], v[8:15]");
    let first = wmma("8:15", "16:23");
    on("gfx1100").finds(&format!("{first}; s_nop 7; +v_nop; !{}", wmma("32:39", "8:15")));
    on("gfx1100").is_silent(&format!("{first}; {first}; v_mov_b32 v3, v8"));
    on("gfx1010").finds("v_cmpx_eq_u32 v1, v1; v_nop; +v_mov_b32 v1, v1; !v_permlane16_b32 v3, v1, 0, 0");
    on("gfx1100").finds("v_cmpx_eq_u32 v1, v1; +v_nop; !v_permlane16_b32 v3, v1, 0, 0");
}

#[test]
fn gfx1250_goes_by_the_stepping() {
    let (b0, a0) = (on("gfx1250"), Bench { more: r#""stepping": "a0","#, ..on("gfx1250") });
    let integer = "v_wmma_i32_16x16x64_iu8 v[8:15], v[16:23], v[24:31], v[8:15]";
    let half = "v_wmma_f32_16x16x32_f16 v[8:15], v[16:23], v[24:31], v[8:15]";
    let nops = |count| "+v_nop; ".repeat(count);
    b0.finds(&format!("{integer}; {}!v_mov_b32 v3, v8", nops(4)));
    a0.finds(&format!("{integer}; {}!v_mov_b32 v3, v8", nops(8)));
    a0.finds(&format!("{half}; v_mov_b32 v3, v16; {}!v_mov_b32 v16, 0", nops(3)));
    b0.finds(&format!("{half}; {}!v_wmma_f32_16x16x32_f16 v[32:39], v[8:15], v[24:31], 0", nops(5)));
    b0.is_silent(&format!("{half}; {half}"));
    b0.finds("v_rcp_f32 v3, v1; +v_nop; !v_mov_b32 v4, v3");
    b0.finds("v_rcp_f32 v3, v1; +v_nop; !v_mov_b32 v1, 0");
}

#[test]
fn from_gfx942_an_sgpr_offset_leaves_a_wide_store_one_wait_state_short() {
    let store = "s_mov_b32 s10, 64; s_mov_b32 s11, 0x20000; s_mov_b32 s12, 0; v_mov_b32 v4, 0; v_mov_b32 v5, 0;
        v_mov_b32 v6, 0; buffer_store_dwordx3 v[4:6], off, s[8:11], s12";
    for target in ["gfx942", "gfx950"] {
        on(target).finds(&format!("{store}; +s_nop 0; !v_mov_b32 v5, 1"));
    }
    on("gfx90a").is_silent(&format!("{store}; v_mov_b32 v5, 1"));
}

#[test]
fn gfx1250_reads_a_wmmas_c_while_other_instructions_run() {
    let wmma = "v_wmma_bf16f32_16x16x32_bf16 v[30:33], v[2:9], v[10:17], v[20:27]";
    on("gfx1250").finds(&format!("{wmma}; v_nop; +v_nop; +v_nop; +v_nop; !v_mov_b32 v27, 1"));
    on("gfx1250").is_silent(&format!("{wmma}; v_mov_b32 v28, v27"));
}

#[test]
fn dpp_waits_only_for_the_source_that_it_moves() {
    need_wait_states(&[
        ("gfx942", "v_mov_b32 v2, 0", "v_mul_f32_dpp v3, v2, v4 row_newbcast:0", 2),
        ("gfx942", "v_mov_b32 v2, 0", "v_mul_f32_dpp v3, v4, v2 row_newbcast:0", 0),
    ]);
}

#[test]
fn an_mfma_in_between_has_waited_for_the_passes_of_the_first() {
    let multiply = |result| format!("v_mfma_f32_16x16x16f16 {result}, v[4:5], v[4:5], 0");
    let (two, three) = (["v[8:11]", "v[12:15]"].map(multiply), ["v[8:11]", "v[12:15]", "v[16:19]"].map(multiply));
    let read = "v_mov_b32 v3, v8";
    need_wait_states(&[("gfx942", &two.join(";"), read, 3), ("gfx942", &three.join(";"), read, 0)]);
}
