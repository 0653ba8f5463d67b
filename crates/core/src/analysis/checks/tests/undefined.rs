use super::{Bench, FindingKind};

const BENCH: Bench = Bench::new(FindingKind::UninitializedRead, "gfx900");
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
fn the_distance_of_a_relative_jump_counts() {
    let bench = Bench::new(FindingKind::UninitializedRead, "gfx1250");
    let (_, message) = bench.finds("+s_mov_b64 s[20:21], 0; !s_add_pc_i64 s[20:21]");
    assert!(message.contains("decides where a jump goes"), "{message}");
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
    Bench { work_items: 64, ..Bench::new(FindingKind::UninitializedRead, "gfx942") }.finds(&format!(
        "+v_mov_b64 v[4:5], 0; +v_mov_b64 v[6:7], 0; s_nop 1; !v_mfma_f32_16x16x4_f32 v[4:7], v1, v1, v[4:7]; s_nop 9;
         {STORE_V4}"
    ));
}

#[test]
fn an_indexed_write_defines_the_register_that_it_picks() {
    BENCH.is_silent(&format!("s_set_gpr_idx_on 2, gpr_idx(DST); v_mov_b32 v2, 0; s_set_gpr_idx_off; {STORE_V4}"));
    Bench { target: "gfx1030", ..BENCH }.is_silent(&format!("s_mov_b32 m0, 2; v_movreld_b32 v2, 0; {STORE_V4}"));
}

/// Lanes 0 to 15 of v2 are written, lanes 16 to 23 come from v7, and the others from v6. Only lane 0 is active after
/// it.
fn with_two_origins(moved: &str) -> Vec<String> {
    let program = format!(
        "v_mov_b32 v2, v6; s_mov_b64 exec, 0xffffff; v_mov_b32 v2, v7; s_mov_b64 exec, 0xffff; v_mov_b32 v2, 0;
         s_mov_b64 exec, 0xffffffff; v_mov_b32 v3, 80; v_mov_b32 v4, 0; {moved}; s_waitcnt 0;
         s_mov_b64 exec, 1; {STORE_V4}"
    );
    let findings = Bench { target: "gfx1030", ..BENCH }.findings(&program.split(';').collect::<Vec<_>>());
    findings.into_iter().map(|(.., message)| message.split(',').nth(1).unwrap().into()).collect()
}

#[test]
fn a_move_between_lanes_passes_on_the_lane_that_it_reads() {
    let (v6, v7) = ([" v6` reads v6"], [" v7` reads v7"]);
    assert_eq!(with_two_origins("ds_swizzle_b32 v4, v2 offset:swizzle(BROADCAST, 32, 3)"), [""; 0]);
    assert_eq!(with_two_origins("ds_swizzle_b32 v4, v2 offset:swizzle(BROADCAST, 32, 30)"), v6);
    assert_eq!(with_two_origins("ds_bpermute_b32 v4, v3, v2"), v7);
    assert_eq!(with_two_origins("v_permlanex16_b32 v4, v2, 2, 0"), v7);
    assert_eq!(with_two_origins("v_permlanex16_b32 v4, v2, 9, 0"), v6);
    assert_eq!(with_two_origins("v_readlane_b32 s10, v2, 17; v_mov_b32 v4, s10"), v7);
    assert_eq!(with_two_origins("v_mov_b32 v4, v2 row_mirror"), [""; 0]);
}

#[test]
fn a_spilled_sgpr_is_named_and_not_the_vgpr_that_held_it() {
    let (_, message) = BENCH.finds(
        "+s_mov_b32 s20, 0; !v_writelane_b32 v7, s20, 3; v_readlane_b32 s10, v7, 3;
         s_load_dword s10, s[8:9], s10",
    );
    assert!(message.contains("reads s20"), "{message}");
}

#[test]
fn a_lane_that_dpp_skips_stays_unwritten() {
    let (_, message) = BENCH.finds(&format!("+v_mov_b32 v4, 0; s_nop 1; v_mov_b32 v4, v1 row_shr:1; !{STORE_V4}"));
    assert!(message.contains("nothing has written in lane 0"), "{message}");
    BENCH.is_silent(&format!("v_mov_b32 v4, v1 row_shr:1 bound_ctrl:1; {STORE_V4}"));
}

#[test]
fn a_write_of_one_half_leaves_the_other_unwritten() {
    let load = "global_load_short_d16 v4, v1, s[8:9]; s_waitcnt 0";
    let (_, message) = BENCH.finds(&format!("+v_mov_b32 v4, 0; {load}; !{STORE_V4}"));
    assert!(message.contains("half of which nothing has written"), "{message}");
    BENCH.is_silent(&format!("{load}; global_store_short v1, v4, s[8:9]"));
    BENCH.is_silent(&format!("{load}; global_load_short_d16_hi v4, v1, s[8:9]; s_waitcnt 0; {STORE_V4}"));
    Bench { target: "gfx90a", ..BENCH }.is_silent(&format!("{load}; {STORE_V4}"));
    Bench { target: "gfx1100", ..BENCH }.finds(&format!("+v_mov_b16 v4.h, 0; v_mov_b16 v4.l, 0; !{STORE_V4}"));
}

#[test]
fn a_matrix_element_is_undefined_only_if_its_row_or_column_is() {
    // A's row i is in lanes i, i + 16, i + 32 and i + 48. D's rows 0 to 3 are v4 to v7 of lanes 0 to 15.
    let multiply = |stored: &str| {
        format!(
            "s_bitset0_b64 exec, 33; v_mov_b32 v2, 1.0; s_mov_b64 exec, -1; v_mov_b32 v3, 1.0; s_nop 1;
             !v_mfma_f32_16x16x4_f32 v[4:7], v2, v3, 0; s_nop 9; global_store_dword v1, {stored}, s[8:9]"
        )
    };
    let bench = Bench { work_items: 64, ..Bench::new(FindingKind::UninitializedRead, "gfx942") };
    bench.is_silent(&multiply("v4"));
    let (_, message) = bench.finds(&format!("+v_mov_b32 v2, 0; {}", multiply("v5")));
    assert!(message.contains("reads v2, which nothing has written in lane 33"), "{message}");
}

#[test]
fn a_value_is_followed_through_a_sum_in_lds_and_a_transposing_load() {
    BENCH.finds(&format!(
        "ds_write_b32 v1, v1; +v_mov_b32 v7, 0; !ds_add_u32 v1, v7; ds_add_u32 v1, v0; ds_read_b32 v4, v1;
         s_waitcnt 0; {STORE_V4}"
    ));
    Bench { target: "gfx1250", ..BENCH }.finds(&format!(
        ".irp at, 4, 8, 12; ds_store_b32 v1, v1 offset:\\at; .endr; +v_mov_b32 v9, 0; !ds_store_b32 v1, v9;
         ds_load_tr16_b128 v[4:7], v1; s_wait_dscnt 0; {STORE_V4}"
    ));
}

#[test]
fn dpp_moves_the_second_source_of_a_reversed_subtraction() {
    let program = "v_writelane_b32 v2, 7, 1; +v_writelane_b32 v2, 7, 0; s_nop 1;
        !v_subrev_u32_dpp v3, v1, v2 quad_perm:[1,0,3,2]; s_mov_b64 exec, 2; global_store_dword v1, v3, s[8:9]";
    let (_, message) = Bench::new(FindingKind::UninitializedRead, "gfx900").finds(program);
    assert!(message.contains("reads v2, which nothing has written in lane 0"), "{message}");
}

#[test]
fn lds_starts_unwritten_byte_by_byte() {
    let read = |instruction: &str| format!("!{instruction} offset:8; s_waitcnt 0; {STORE_V4}");
    let (_, message) = BENCH.finds(&format!("+ds_write_b32 v1, v0 offset:8; {}", read("ds_read_b32 v4, v1")));
    assert!(message.contains("reads LDS at 0x8, which nothing has written, and the value reaches global"), "{message}");
    BENCH.finds(&format!(
        "ds_write_b16 v1, v0 offset:8; +ds_write_b16 v1, v0 offset:10; {}",
        read("ds_read_b32 v4, v1")
    ));
    BENCH.is_silent(&format!("ds_write_b16 v1, v0 offset:8; {}", read("ds_read_u16 v4, v1")));
    BENCH
        .is_silent(&format!("ds_write_b8 v1, v0; ds_read_b32 v4, v1; s_waitcnt 0; v_and_b32 v4, 0xff, v4; {STORE_V4}"));
}

#[test]
fn an_atomic_on_unwritten_lds_gives_junk_unless_it_replaces_it() {
    let read = format!("ds_read_b32 v4, v1; s_waitcnt 0; {STORE_V4}");
    for atomic in
        ["ds_add_u32 v1, v0", "ds_max_u32 v1, v0", "ds_min_i32 v1, v0", "ds_or_b32 v1, v0", "ds_cmpst_b32 v1, v1, v0"]
    {
        BENCH.finds(&format!("+ds_write_b32 v1, v1; !{atomic}; {read}"));
    }
    BENCH.finds(&format!("+ds_write_b32 v1, v1; !ds_wrxchg_rtn_b32 v4, v1, v0; s_waitcnt 0; {STORE_V4}"));
    BENCH.finds(&format!("+v_mov_b32 v7, 0; ds_write_b32 v1, v1; !ds_max_u32 v1, v7; {read}"));
    BENCH.is_silent(&format!("v_mov_b32 v4, v0; ds_wrxchg_rtn_b32 v4, v1, v4; s_waitcnt 0; {read}"));
    BENCH.is_silent(&format!("ds_and_b32 v1, v1; {read}"));
}

#[test]
fn a_spill_under_a_narrowed_exec_leaves_the_other_lanes_unwritten() {
    let (_, message) = Bench { target: "gfx1100", ..BENCH }.finds(&format!(
        "s_mov_b32 exec_lo, 0xffff; +s_mov_b32 exec_lo, -1; scratch_store_b32 off, v0, off offset:8;
         s_mov_b32 exec_lo, -1; !scratch_load_b32 v4, off, off offset:8; s_waitcnt 0; {STORE_V4}"
    ));
    assert!(message.contains("reads byte 8 of lane 16's scratch, which nothing has written"), "{message}");
}

#[test]
fn a_copy_of_unwritten_lds_to_memory_is_found() {
    Bench { target: "gfx1250", ..BENCH }
        .finds("+ds_store_b32 v1, v0; s_wait_dscnt 0; !global_store_async_from_lds_b32 v1, v1, s[8:9]");
}

#[test]
fn a_result_of_16_bits_defines_only_the_half_that_it_writes() {
    let (gfx10, add) = (Bench { target: "gfx1030", ..BENCH }, "v_add_f16 v4, v0, v0");
    gfx10.finds(&format!("+v_mov_b32 v4, 0; {add}; !{STORE_V4}"));
    gfx10.is_silent(&format!("{add}; v_mul_f16 v4, v4, v4; global_store_short v1, v4, s[8:9]"));
    gfx10.is_silent(&format!("{add}; v_fma_f16 v4, v0, v0, v0 op_sel:[0,0,0,1]; {STORE_V4}"));
    BENCH.is_silent(&format!("{add}; {STORE_V4}"));
    BENCH.finds(&format!("+v_mov_b32 v4, 0; v_fma_f16 v4, v0, v0, v0; !{STORE_V4}"));
}
