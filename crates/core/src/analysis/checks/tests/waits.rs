use super::{Bench, FindingKind};

const fn on(target: &'static str) -> Bench {
    Bench::new(FindingKind::MissingWait, target)
}

const LOAD_V2: &str = "global_load_dword v2, v1, s[8:9]";
const LOAD_V3: &str = "global_load_dword v3, v1, s[8:9]";
const STORE: &str = "global_store_dword v1, v1, s[8:9]";

#[test]
fn the_message_names_both_instructions_the_register_and_the_fix() {
    let (_, message) = on("gfx900").finds(&format!("{LOAD_V2}; {LOAD_V3}; +s_waitcnt vmcnt(1); !v_mov_b32 v4, v2"));
    assert_eq!(
        message,
        "`v_mov_b32_e32 v4, v2` reads v2 before `global_load_dword v2, v1, s[8:9]` at line 1 is waited for. \
         Put `s_waitcnt vmcnt(1)` before it."
    );
}

#[test]
fn a_site_is_reported_once_with_a_count_and_a_fix_for_every_time() {
    let (finding, _) = on("gfx900").finds(&format!(
        "s_mov_b32 s10, 3; {LOAD_V2}; {LOAD_V3}; again:; +s_waitcnt vmcnt(0); !v_mov_b32 v4, v2; v_mov_b32 v5, v2;
         {LOAD_V2}; s_sub_u32 s10, s10, 1; s_cmp_lg_u32 s10, 0; s_cbranch_scc1 again"
    ));
    assert_eq!(finding.count, 3);
}

#[test]
fn stores_share_the_counter_of_loads_until_gfx10() {
    for (target, fix) in
        [("gfx900", "s_waitcnt vmcnt(1)"), ("gfx1030", "s_waitcnt vmcnt(0)"), ("gfx1200", "s_wait_loadcnt 0")]
    {
        on(target).finds(&format!("{LOAD_V2}; {STORE}; +{fix}; !v_mov_b32 v4, v2"));
    }
}

#[test]
fn scalar_loads_return_in_any_order_and_do_not_count_for_lds() {
    let (first, second) = ("s_load_dword s10, s[8:9], 0", "s_load_dword s11, s[8:9], 4");
    on("gfx803").finds(&format!("{first}; {second}; s_waitcnt lgkmcnt(1); +s_waitcnt lgkmcnt(0); !s_mov_b32 s12, s10"));
    on("gfx803").finds(&format!("{first}; +s_waitcnt lgkmcnt(0); !{first}"));
    on("gfx900").finds(&format!("ds_read_b32 v2, v1; {first}; +s_waitcnt lgkmcnt(0); !v_mov_b32 v4, v2"));
    on("gfx900")
        .finds(&format!("{first}; ds_read_b32 v2, v1; ds_read_b32 v3, v1; +s_waitcnt lgkmcnt(1); !v_mov_b32 v4, v2"));
}

#[test]
fn gfx12_splits_the_counters() {
    let loads = format!("s_load_b32 s10, s[8:9], 0; ds_load_b32 v3, v1; {LOAD_V2}");
    on("gfx1200")
        .finds(&format!("{loads}; s_wait_dscnt 0; +s_wait_loadcnt 0; +s_wait_kmcnt 0; !v_add3_u32 v4, s10, v2, v3"));
    on("gfx1200").is_silent(&format!("{loads}; s_wait_loadcnt_dscnt 0; v_add_nc_u32 v4, v2, v3"));
    on("gfx1200").finds(&format!("{loads}; s_wait_loadcnt_dscnt 0x100; +s_wait_loadcnt 0; !v_add_nc_u32 v4, v2, v3"));
    on("gfx1100").is_silent(&format!("{LOAD_V2}; s_waitcnt_vmcnt null, 0; v_mov_b32 v4, v2"));
}

#[test]
fn a_full_counter_stalls_issue() {
    let reads = |count| format!("ds_read_b32 v2, v1; .rept {count}; ds_read_b32 v3, v1; .endr");
    on("gfx900").is_silent(&format!("{}; v_mov_b32 v4, v2", reads(15)));
    on("gfx900").finds(&format!("{}; +s_waitcnt lgkmcnt(14); !v_mov_b32 v4, v2", reads(14)));
    on("gfx1030").finds(&format!("{}; +s_waitcnt lgkmcnt(15); !v_mov_b32 v4, v2", reads(15)));
}

#[test]
fn a_flat_load_needs_the_counter_of_the_memory_that_it_reaches() {
    let global = "v_mov_b32 v8, s8; v_mov_b32 v9, s9";
    let lds = "s_mov_b64 s[10:11], src_shared_base; v_mov_b32 v8, 0; v_mov_b32 v9, s11";
    let load = "flat_load_dword v2, v[8:9]";
    on("gfx803").finds(&format!("{global}; {load}; s_waitcnt lgkmcnt(0); +s_waitcnt vmcnt(0); !v_mov_b32 v4, v2"));
    on("gfx900").finds(&format!("{lds}; {load}; s_waitcnt vmcnt(0); +s_waitcnt lgkmcnt(0); !v_mov_b32 v4, v2"));
    on("gfx900").finds(&format!("{lds}; {LOAD_V3}; {load}; +s_waitcnt vmcnt(0); !v_mov_b32 v4, v3"));
    on("gfx1030").finds(&format!("{lds}; {LOAD_V3}; {load}; +s_waitcnt vmcnt(1); !v_mov_b32 v4, v3"));
}

#[test]
fn a_late_load_would_undo_a_write_unless_they_keep_their_order() {
    let (_, message) = on("gfx900").finds(&format!("{LOAD_V2}; +s_waitcnt vmcnt(0); !v_mov_b32 v2, 0"));
    assert!(message.contains("overwrites v2"), "{message}");
    on("gfx900").finds(&format!("{LOAD_V2}; +s_waitcnt vmcnt(0); !ds_read_b32 v2, v1"));
    on("gfx900").is_silent(&format!("{LOAD_V2}; {LOAD_V2}; ds_read_b32 v3, v1; ds_read_b32 v3, v1"));
    on("gfx1200").finds(&format!("{LOAD_V2}; +s_wait_loadcnt 0; !{LOAD_V2}"));
}

#[test]
fn other_lanes_and_the_other_half_are_free() {
    let in_lane_0 = format!("s_mov_b64 exec, 1; {LOAD_V2}; s_mov_b64 exec, 2");
    on("gfx900").is_silent(&format!("{in_lane_0}; v_mov_b32 v2, 0"));
    on("gfx900").finds(&format!("{in_lane_0}; +s_waitcnt vmcnt(0); !v_readlane_b32 s10, v2, 0"));
    let high = "global_load_d16_hi_b16 v2, v1, s[8:9]";
    on("gfx1200").finds(&format!("{high}; v_mov_b16 v3.l, v2.l; +s_wait_loadcnt 0; !v_mov_b16 v3.l, v2.h"));
}

#[test]
fn only_an_atomic_that_returns_writes_its_data() {
    let atomic = "s_mov_b32 s10, 64; s_mov_b32 s11, 0x20000; v_mov_b32 v2, 1; buffer_atomic_add v2, off, s[8:11], 0";
    on("gfx900").is_silent(&format!("{atomic}; v_mov_b32 v4, v2"));
    on("gfx900").finds(&format!("{atomic} glc; +s_waitcnt vmcnt(0); !v_mov_b32 v4, v2"));
}

#[test]
fn registers_go_by_their_real_numbers() {
    let high_load = format!("s_set_vgpr_msb 0x40; {LOAD_V2}; s_set_vgpr_msb 0; v_mov_b32 v4, v2; s_set_vgpr_msb 1");
    on("gfx1250").finds(&format!("{high_load}; +s_wait_loadcnt 0; !v_mov_b32 v4, v2"));
    on("gfx1030").finds(&format!("{LOAD_V3}; s_mov_b32 m0, 2; +s_waitcnt vmcnt(0); !v_movrels_b32 v4, v1"));
}

#[test]
fn lds_that_a_load_fills_needs_the_wait_for_that_load() {
    let fill = "global_load_lds_dword v1, s[8:9]";
    let (_, message) = on("gfx942").finds(&format!(
        "{fill}; {fill} offset:512; ds_read_b32 v2, v1; +s_waitcnt vmcnt(1); !ds_read_b32 v3, v1 offset:0x8000"
    ));
    assert!(message.contains("reads LDS at 0x8000"), "{message}");
    on("gfx900").is_silent("ds_write_b32 v1, v0; ds_read_b32 v2, v1; ds_write_b32 v1, v1");
}

#[test]
fn asynchronous_copies_have_a_counter_of_their_own() {
    let (fill, drain) =
        ("global_load_async_to_lds_b32 v1, v1, s[8:9]", "global_store_async_from_lds_b32 v1, v1, s[8:9]");
    on("gfx1250").finds(&format!("{fill}; {fill} offset:4; s_wait_loadcnt 0; +s_wait_asynccnt 1; !ds_load_b32 v2, v1"));
    on("gfx1250").finds(&format!(
        "ds_store_b32 v1, v1; s_wait_dscnt 0; {drain}; ds_load_b32 v2, v1; +s_wait_asynccnt 0; !ds_store_b32 v1, v0"
    ));
}

const REPLAY: &str = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1; v_mov_b32 v5, 0";
const LOAD_BY_V5: &str = "global_load_b32 v4, v5, s[8:9]";

#[test]
fn gfx1250_keeps_an_accesss_sources_until_it_is_translated() {
    let (_, message) =
        on("gfx1250").finds(&format!("{REPLAY}; {LOAD_BY_V5}; {LOAD_V2}; +s_wait_xcnt 1; !v_mov_b32 v5, 0"));
    assert!(message.contains("overwrites v5") && message.contains("page fault"), "{message}");
    on("gfx1250").finds(&format!("{REPLAY}; {STORE}; s_wait_loadcnt 0; +s_wait_xcnt 0; !s_mov_b32 exec_lo, 1"));
    on("gfx1250").finds("s_load_b32 s10, s[8:9], 0; s_load_b32 s11, s[8:9], 4; +s_wait_xcnt 0; !s_mov_b32 s8, 0");
    on("gfx1250").is_silent(&format!("v_mov_b32 v5, 0; {LOAD_BY_V5}; v_mov_b32 v5, 0"));
}

#[test]
fn much_else_ends_a_translation() {
    let by_order = [format!("{LOAD_V2}; s_wait_loadcnt 0"), "global_load_b32 v5, v1, s[8:9]; s_wait_loadcnt 0".into()];
    let by_itself = [
        "s_wait_storecnt 0",
        "s_wait_kmcnt 0",
        "s_cbranch_execz on; on:",
        "s_load_b32 s10, s[8:9], 0",
        "s_set_vgpr_msb 0",
    ];
    for between in by_order.iter().map(String::as_str).chain(by_itself) {
        on("gfx1250").is_silent(&format!("{REPLAY}; global_store_b32 v1, v5, s[8:9]; {between}; v_mov_b32 v5, 0"));
    }
    on("gfx1250").is_silent(&format!("{REPLAY}; global_inv; global_prefetch_b8 v5, s[8:9]; s_mov_b32 exec_lo, 1"));
    on("gfx1250").is_silent("s_load_b32 s10, s[8:9], 0; s_wait_kmcnt 0; s_mov_b32 s8, 0");
}

#[test]
fn a_barrier_answers_whether_it_is_first_as_a_scalar_load_would() {
    let (signal, wait, select) = ("s_barrier_signal_isfirst -1", "s_barrier_wait -1", "s_cselect_b32 s10, 1, 0");
    on("gfx1200").finds(&format!("{signal}; +s_wait_kmcnt 0; !{select}; {wait}"));
    on("gfx1200").is_silent(&format!("{signal}; {wait}; {select}"));
}

#[test]
fn on_gfx12_the_old_wait_is_for_everything() {
    on("gfx1200").is_silent(&format!("s_load_b32 s10, s[8:9], 0; {LOAD_V2}; s_waitcnt 0xffff; v_add_f32 v4, s10, v2"));
}

#[test]
fn a_half_is_free_only_where_the_hardware_leaves_it_alone() {
    let (low, high) = ("global_load_short_d16 v2, v1, s[8:9]", "ds_read_u16_d16_hi v2, v1");
    on("gfx900").is_silent(&format!("{low}; {high}"));
    on("gfx90a").finds(&format!("{low}; +s_waitcnt vmcnt(0); !{high}"));
    on("gfx900").finds(&format!("{high}; +s_waitcnt lgkmcnt(0); !v_add_f16 v2, v1, v1"));
}

#[test]
fn a_read_of_one_lane_needs_only_that_lane() {
    on("gfx900").is_silent(&format!("s_mov_b64 exec, 1; {LOAD_V2}; v_readlane_b32 s10, v2, 5"));
}

#[test]
fn a_load_stays_in_flight_through_a_call() {
    on("gfx900").finds(&format!(
        "{LOAD_V2}; s_call_b64 s[30:31], callee; s_endpgm; callee:; +s_waitcnt vmcnt(0); !v_mov_b32 v4, v2;
         s_setpc_b64 s[30:31]"
    ));
}

#[test]
fn lds_direct_reads_what_a_load_fills() {
    on("gfx900").finds(
        "s_mov_b32 m0, 0; s_nop 0; global_load_dword v1, s[8:9] lds; +s_waitcnt vmcnt(0); !v_mov_b32 v4, lds_direct",
    );
}

#[test]
fn registers_follow_the_vgpr_msb_mode_that_a_write_of_mode_sets() {
    let (bench, load) = (
        Bench::new(FindingKind::MissingWait, "gfx1250"),
        "s_setreg_imm32_b32 hwreg(1, 0, 2), 0x1000; ds_load_b32 v2, v1",
    );
    bench.is_silent(&format!("{load}; v_mov_b32 v3, v2"));
    bench.finds(&format!("{load}; s_setreg_imm32_b32 hwreg(1, 0, 2), 0x4000; +s_wait_dscnt 0; !v_mov_b32 v3, v2"));
}
