use super::{Bench, Kind};

const BENCH: Bench = Bench::new(Kind::UninitializedRead, "gfx900");
const STORE_V4: &str = "global_store_dword v1, v4, s[8:9]";

#[test]
fn the_message_names_the_first_read_and_where_the_value_went() {
    let (_, message) =
        BENCH.finds(&format!("+v_mov_b32 v7, 1; !v_xor_b32 v3, v7, v1; v_add_f32 v4, 1.0, v3; {STORE_V4}"));
    assert_eq!(
        message,
        "`v_xor_b32_e32 v3, v7, v1` reads v7, which nothing has written, and the value reaches global memory in \
         `global_store_dword v1, v4, s[8:9]` at line 3. Write v7 first, or set it under the launch's `registers`."
    );
}

#[test]
fn a_value_that_changes_nothing_is_harmless() {
    for harmless in [
        "v_mov_b32 v4, v7; v_mov_b32 v4, 0",
        "v_xor_b32 v4, v7, v7",
        "v_and_b32 v4, v7, v1",
        "s_mov_b64 vcc, exec; v_cndmask_b32 v4, v7, v0, vcc",
        "v_lshlrev_b32 v4, 16, v7; v_and_b32 v4, 0xffff, v4",
        "v_mov_b32 v2, v0; v_mad_u64_u32 v[4:5], s[10:11], v0, v0, v[2:3]",
        "v_writelane_b32 v7, s8, 3; v_readlane_b32 s10, v7, 3; v_mov_b32 v4, s10",
        "s_andn2_b64 s[10:11], s[12:13], exec; s_and_b64 vcc, s[10:11], exec; s_cbranch_vccz on; on:; v_mov_b32 v4, 0",
    ] {
        BENCH.is_silent(&format!("{harmless}; {STORE_V4}"));
    }
    BENCH.is_silent("v_lshlrev_b32 v4, 16, v7; global_store_short v1, v4, s[8:9]");
}

#[test]
fn it_goes_lane_by_lane() {
    let in_low_lanes = "s_mov_b64 exec, 0xffff; v_mov_b32 v4, 0";
    BENCH.is_silent(&format!("{in_low_lanes}; {STORE_V4}"));
    let (_, message) = BENCH.finds(&format!("+v_mov_b32 v4, 0; {in_low_lanes}; s_mov_b64 exec, 0x1ffff; !{STORE_V4}"));
    assert!(message.contains("nothing has written in lane 16"), "{message}");
    BENCH.finds(&format!(
        "+v_mov_b32 v4, 0; {in_low_lanes}; !v_readlane_b32 s10, v4, 20; v_mov_b32 v4, s10; {STORE_V4}"
    ));
}

#[test]
fn addresses_and_branches_count() {
    for (program, consequence) in [
        ("+v_mov_b32 v7, 0; !v_and_b32 v2, 0xfc, v7; global_load_dword v4, v2, s[8:9]", "becomes an address"),
        ("+s_mov_b32 s20, 0; !s_load_dword s10, s[8:9], s20", "becomes an address"),
        ("+s_mov_b32 s20, 0; !s_cmp_lt_u32 s20, 5; s_cbranch_scc1 on; on:", "decides a branch"),
        ("+s_mov_b32 s20, 0; !s_cmp_eq_u32 s20, 5; s_cbranch_scc1 on; on:", "decides a branch"),
        ("+s_cmp_eq_u32 0, 0; !s_cbranch_scc1 on; on:", "decides a branch"),
        ("+v_mov_b32 v7, 0; !v_cmp_eq_u32 vcc, 9, v7; s_and_b64 exec, exec, vcc", "decides which lanes are active"),
    ] {
        let (_, message) = BENCH.finds(program);
        assert!(message.contains(consequence), "{message}");
    }
}

#[test]
fn a_value_is_followed_through_lds() {
    let (spill, reload) = ("ds_write_b32 v1, v7", "ds_read_b32 v4, v1; s_waitcnt lgkmcnt(0)");
    BENCH.finds(&format!("+v_mov_b32 v7, 0; !{spill}; {reload}; {STORE_V4}"));
    BENCH.is_silent(&format!("{spill}; ds_write_b32 v1, v0; {reload}; {STORE_V4}"));
}

#[test]
fn an_accumulator_that_was_never_cleared_is_found() {
    Bench { work_items: 64, ..Bench::new(Kind::UninitializedRead, "gfx942") }.finds(&format!(
        "+v_mov_b64 v[4:5], 0; +v_mov_b64 v[6:7], 0; s_nop 1; !v_mfma_f32_16x16x4_f32 v[4:7], v1, v1, v[4:7]; s_nop 9;
         {STORE_V4}"
    ));
}

#[test]
fn an_indexed_write_defines_the_register_that_it_picks() {
    BENCH.is_silent(&format!("s_set_gpr_idx_on 2, gpr_idx(DST); v_mov_b32 v2, 0; s_set_gpr_idx_off; {STORE_V4}"));
    Bench { target: "gfx1030", ..BENCH }.is_silent(&format!("s_mov_b32 m0, 2; v_movreld_b32 v2, 0; {STORE_V4}"));
}
