//! Tensor copies, barriers in LDS, and a cluster's barrier.

use super::{Bench, assemble, checked};
use crate::analysis::checks::FindingKind;
use crate::machine::Launch;

const WAITS: Bench = Bench::new(FindingKind::MissingWait, "gfx1250");
const TWO_WAVES: Bench = Bench { work_items: 64, ..WAITS };

/// s[12:15] and s[16:23] describe 32 dwords at the start of `x` and of LDS, and v2 is each lane's place among them.
const DESCRIBE: &str = "s_mov_b64 s[12:13], 1; s_mov_b64 s[14:15], s[8:9]; s_bitset1_b32 s15, 31; \
    s_mov_b32 s16, 0x20000; s_mov_b32 s17, 0x200080; s_mov_b32 s18, 0; s_mov_b32 s19, 0x200000; \
    s_mov_b64 s[20:21], 0; s_mov_b64 s[22:23], 0; v_and_b32 v2, 31, v0; v_lshlrev_b32 v2, 2, v2";
const LOAD: &str = "tensor_load_to_lds s[12:15], s[16:23]";
const STORE: &str = "tensor_store_from_lds s[12:15], s[16:23]";
const READ: &str = "ds_load_b32 v3, v2";
const MEET: &str = "s_barrier_signal -1; s_barrier_wait -1";
/// The copy arrives at the barrier at 1024, which one arrival completes.
const ARRIVES: &str = "s_bitset1_b32 s16, 18; v_mov_b64 v[4:5], 0; ds_store_b64 v1, v[4:5] offset:1024; \
    ds_store_b64 v1, v[4:5] offset:1032; s_wait_dscnt 0; s_barrier_signal -1; s_barrier_wait -1";
const POLL: &str = "poll: ds_load_b32 v4, v1 offset:1024; s_wait_dscnt 0; v_readfirstlane_b32 s0, v4; \
    s_bitcmp1_b32 s0, 29; s_sleep 1; s_cbranch_scc0 poll";
/// Wave 1 goes on, and wave 0 jumps to `other`.
const SPLIT: &str = "s_bfe_u32 s0, ttmp8, 0x50019; s_cbranch_scc0 other";

#[test]
fn a_tensor_copy_has_no_order_with_the_waves_other_accesses() {
    WAITS.finds(&format!("{DESCRIBE}; {LOAD}; +s_wait_tensorcnt 0; !{READ}"));
    WAITS.finds(&format!("{DESCRIBE}; ds_store_b32 v2, v0; +s_wait_dscnt 0; !{STORE}"));
    WAITS.finds(&format!("{DESCRIBE}; ds_store_b32 v2, v0; s_wait_dscnt 0; {READ}; +s_wait_dscnt 0; !{LOAD}"));
    WAITS.finds(&format!("{DESCRIBE}; global_load_async_to_lds_b32 v2, v2, s[8:9]; +s_wait_asynccnt 0; !{STORE}"));
    WAITS.is_silent(&format!("{DESCRIBE}; {LOAD}; {STORE}; {LOAD}"));
}

#[test]
fn a_poll_covers_the_copies_up_to_the_one_that_arrived() {
    WAITS.is_silent(&format!("{DESCRIBE}; {ARRIVES}; {LOAD}; {POLL}; {READ}"));
    let second = format!("s_mov_b32 s13, 128; s_add_co_u32 s17, s17, 1; {LOAD}");
    WAITS.finds(&format!(
        "{DESCRIBE}; {ARRIVES}; {LOAD}; {second}; {POLL}; {READ}; +s_wait_tensorcnt 0; !{READ} offset:128"
    ));
}

#[test]
fn what_one_wave_learns_by_a_poll_passes_through_a_barrier() {
    TWO_WAVES
        .is_silent(&format!("{DESCRIBE}; {ARRIVES}; {SPLIT}; {LOAD}; s_branch on; other: {POLL}; on: {MEET}; {READ}"));
    TWO_WAVES.finds(&format!(
        "{DESCRIBE}; {ARRIVES}; {SPLIT}; {LOAD}; +s_wait_tensorcnt 0; !s_barrier_signal -1; s_barrier_wait -1; s_endpgm; \
         other: {MEET}; {READ}"
    ));
}

#[test]
fn an_arrival_by_hand_does_not_wait_for_a_copy() {
    let arrive = "!ds_atomic_barrier_arrive_rtn_b64 v[6:7], v1, v[4:5] offset:1024";
    TWO_WAVES.finds(&format!(
        "{DESCRIBE}; {ARRIVES}; s_bitset0_b32 s16, 18; {SPLIT}; {LOAD}; s_mov_b32 exec_lo, 1; v_mov_b32 v4, 1; \
         +s_wait_tensorcnt 0; {arrive}; s_endpgm; other: {POLL}; {READ}"
    ));
}

#[test]
fn undefined_values_are_followed_through_a_copy() {
    let bench = Bench { kind: FindingKind::UninitializedRead, ..WAITS };
    bench.finds(&format!("{DESCRIBE}; +{LOAD}; !{STORE}"));
    bench.finds(&format!("{DESCRIBE}; !s_mov_b32 s13, s50; +s_mov_b32 s13, 0; {LOAD}"));
    // The zeros for what lies outside the tensor are values too.
    bench.is_silent(&format!("{DESCRIBE}; s_mov_b32 s17, 0x10000; {LOAD}; s_mov_b32 s17, 0x200000; {STORE}"));
}

#[test]
fn a_tile_past_the_end_of_lds_is_out_of_range() {
    let bench = Bench { kind: FindingKind::OutOfRange, ..WAITS };
    let (_, message) = bench.finds(&format!("{DESCRIBE}; s_mov_b32 s13, 327600; +s_mov_b32 s13, 327552; !{LOAD}"));
    assert!(message.contains("takes LDS up to 0x50030, and the workgroup has 327680 bytes"), "{message}");
}

/// The findings, and then the rules that are not checked.
fn in_clusters(cluster: u32, program: &str) -> Vec<&'static str> {
    let launch = format!(
        r#"{{"workgroups": [2], "workgroup": [64], "cluster": [{cluster}], "buffers": [{{"name": "x", "count": 64}}],
            "registers": {{"s[8:9]": {{"buffer": "x"}}, "v1": 0}}}}"#
    );
    let launch: Launch = serde_json::from_str(&launch).unwrap();
    let checker = checked(&assemble("gfx1250", &(program.replace(';', "\n") + "\ns_endpgm")), &launch);
    checker.findings().iter().map(|it| it.kind.name()).chain(checker.unchecked().iter().map(|it| it.rule)).collect()
}

#[test]
fn a_clusters_barrier_orders_its_workgroups() {
    // The first wave of the second workgroup stores, and all waves load.
    let store = "s_getreg_b32 s2, hwreg(28, 21, 4); s_add_co_u32 s2, s2, ttmp9; s_bfe_u32 s3, ttmp8, 0x50019; \
        s_cmp_gt_u32 s2, s3; s_cbranch_scc0 stored; v_mov_b32 v2, 5; global_store_b32 v1, v2, s[8:9]; \
        s_wait_storecnt 0; stored:";
    let wider = "s_cmp_eq_u32 s3, 1; s_cbranch_scc0 wait; s_barrier_signal -3; wait: s_barrier_wait -3";
    let load = "global_load_b32 v3, v1, s[8:9]";
    assert_eq!(in_clusters(2, &format!("{store}; {MEET}; {wider}; {load}")), [""; 0]);
    assert_eq!(in_clusters(2, &format!("{store}; {MEET}; {load}")), ["global_race"]);
    assert_eq!(in_clusters(1, &format!("{store}; {MEET}; {wider}; {load}")), ["global_race"]);
    // Without the workgroup's barrier, the wave that signals does not speak for the one that stored.
    assert_eq!(in_clusters(2, &format!("{store}; {wider}; {load}"))[0], "global_race");
}

#[test]
fn a_multicast_is_named_as_not_checked() {
    let load = |mask| format!("s_mov_b32 m0, {mask}; cluster_load_b32 v3, v1, s[8:9]");
    assert_eq!((in_clusters(2, &load(3)), in_clusters(2, &load(0x10000))), (vec!["multicast"], vec![]));
    assert_eq!(in_clusters(2, &format!("{DESCRIBE}; s_or_b32 s16, s16, 3; {LOAD}")), ["multicast"]);
}
