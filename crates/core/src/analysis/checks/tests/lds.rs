use super::{Bench, FindingKind};

const fn on(kind: FindingKind, target: &'static str) -> Bench {
    Bench { work_items: 128, ..Bench::new(kind, target) }
}

const RACE: Bench = on(FindingKind::LdsRace, "gfx900");
/// v2 is the address of the work-item's own dword, and v3 that of one in another wave.
const ADDRESSES: &str = "v_lshlrev_b32 v2, 2, v0; v_xor_b32 v3, 256, v2";

#[test]
fn a_race_is_one_finding_that_names_both_sides() {
    let (finding, message) =
        RACE.finds(&format!("{ADDRESSES}; !ds_write_b32 v2, v0; s_waitcnt lgkmcnt(0); +s_barrier; ds_read_b32 v4, v3"));
    assert_eq!(finding.count, 2);
    assert_eq!(
        message,
        "`ds_write_b32 v2, v0` in wave 1 writes LDS at 0x100, which `ds_read_b32 v4, v3` at line 5 reads in wave 0, \
         with no barrier between them. Put `s_waitcnt lgkmcnt(0)` and `s_barrier` between the two, or give each wave \
         its own addresses."
    );
}

#[test]
fn a_barrier_orders_only_what_was_waited_for() {
    let bench = on(FindingKind::MissingWait, "gfx900");
    bench.finds(&format!("{ADDRESSES}; ds_write_b32 v2, v0; +s_waitcnt lgkmcnt(0); !s_barrier; ds_read_b32 v4, v3"));
    bench.finds(&format!("{ADDRESSES}; ds_read_b32 v4, v3; +s_waitcnt lgkmcnt(0); !s_barrier; ds_write_b32 v2, v0"));
    bench.is_silent(&format!("{ADDRESSES}; ds_write_b32 v2, v0; s_barrier; ds_read_b32 v4, v2"));
}

#[test]
fn a_copy_may_stay_in_flight_over_a_barrier_if_nobody_reads_it_yet() {
    let fill = "global_load_async_to_lds_b32 v2, v1, s[8:9]";
    on(FindingKind::MissingWait, "gfx1250").finds(&format!(
        "{ADDRESSES}; {fill}; {fill} offset:512; +s_wait_asynccnt 1; !s_barrier_signal -1; s_barrier_wait -1;
         ds_load_b32 v4, v3"
    ));
}

#[test]
fn a_split_barrier_orders_what_precedes_the_signal_before_what_follows_the_wait() {
    let bench = on(FindingKind::LdsRace, "gfx1200");
    let (write, read) = ("ds_store_b32 v2, v0; s_wait_dscnt 0", "ds_load_b32 v4, v3");
    let (signal, wait) = ("s_barrier_signal -1", "s_barrier_wait -1");
    bench.is_silent(&format!("{ADDRESSES}; {write}; {signal}; {wait}; {read}"));
    for middle in [format!("{signal}; {write}; {wait}; {read}"), format!("{write}; {signal}; {read}; {wait}")] {
        let program = format!("{ADDRESSES}; {middle}");
        let findings = bench.findings(&program.split(';').collect::<Vec<_>>());
        assert_eq!(findings.iter().map(|it| it.0.kind).collect::<Vec<_>>(), [FindingKind::LdsRace], "{middle}");
    }
}

#[test]
fn atomics_equal_values_and_neighbouring_bytes_do_not_race() {
    RACE.is_silent("ds_add_u32 v1, v0");
    RACE.is_silent("ds_write_b32 v1, v1; ds_read_b32 v4, v1");
    RACE.is_silent("ds_write_b16 v1, v1; ds_write_b16 v1, v1 offset:2; ds_read_b32 v4, v1");
    RACE.is_silent("v_lshrrev_b32 v2, 6, v0; ds_write_b8 v2, v0; ds_read_u8 v4, v2");
    RACE.finds("v_mov_b32 v2, v0; +v_mov_b32 v2, 7; !ds_write_b32 v1, v2");
    RACE.finds(&format!("{ADDRESSES}; !ds_add_u32 v2, v3; s_waitcnt lgkmcnt(0); +s_barrier; ds_read_b32 v4, v3"));
}

#[test]
fn a_wave_that_polls_a_flag_is_ordered_after_its_writer() {
    RACE.is_silent(
        "ds_write_b32 v1, v1; s_waitcnt 0; s_barrier;
         v_readfirstlane_b32 s10, v0; s_cmp_eq_u32 s10, 0; s_cbranch_scc1 poll;
         ds_write_b32 v1, v0 offset:4; ds_write_b32 v1, v0; s_endpgm;
         poll:; ds_read_b32 v4, v1; s_waitcnt lgkmcnt(0); v_cmp_eq_u32 vcc, 0, v4; s_cbranch_vccnz poll;
         ds_read_b32 v4, v1 offset:4",
    );
}

/// Wave 0 runs the first part and ends. Wave 1 then runs the second.
fn in_turn(first: &str, second: &str) -> String {
    format!(
        "v_readfirstlane_b32 s10, v0; s_cmp_eq_u32 s10, 0; s_cbranch_scc0 second; {first}; s_endpgm; second:; {second}"
    )
}

fn races(program: &str) -> bool {
    let findings = RACE.findings(&program.split(';').collect::<Vec<_>>());
    assert!(findings.iter().all(|it| it.0.kind == FindingKind::LdsRace), "{findings:#?}");
    !findings.is_empty()
}

#[test]
fn a_write_of_one_half_does_not_hide_that_of_the_other() {
    assert!(races(&in_turn("ds_write_b16 v1, v0; ds_write_b16 v1, v0 offset:2", "ds_read_u16 v4, v1")));
}

#[test]
fn atomics_do_not_hide_the_write_that_was_to_precede_them() {
    assert!(races(&in_turn("ds_write_b32 v1, v1; ds_add_u32 v1, v0", "ds_add_u32 v1, v0")));
}

#[test]
fn a_wave_that_wrote_the_same_value_reads_it_whoever_came_last() {
    RACE.is_silent("ds_write_b32 v1, v1; s_sleep 1; ds_read_b32 v4, v1");
}

#[test]
fn an_atomic_that_returns_is_ordered_after_all_that_preceded_earlier_ones() {
    let (write, read) = ("ds_write_b32 v1, v0 offset:4", "ds_read_b32 v5, v1 offset:4");
    let count = "ds_add_rtn_u32 v4, v1, v0; s_waitcnt lgkmcnt(0)";
    assert!(!races(&in_turn(&format!("{write}; {count}"), &format!("{count}; {read}"))));
    assert!(races(&in_turn(&format!("{count}; {write}"), &format!("{count}; {read}"))));
    assert!(races(&in_turn(&format!("{write}; {count}"), &format!("ds_add_u32 v1, v0; {read}"))));
}

#[test]
fn the_flag_may_be_in_global_memory() {
    assert!(!races(&in_turn(
        "ds_write_b32 v1, v0; s_waitcnt lgkmcnt(0); global_store_dword v1, v0, s[8:9]",
        "global_load_dword v4, v1, s[8:9] glc; s_waitcnt vmcnt(0); v_cmp_eq_u32 vcc, 0, v4; s_cbranch_vccnz second;
         ds_read_b32 v4, v1"
    )));
}

#[test]
fn races_that_one_barrier_mends_are_one_finding() {
    let (writes, reads) =
        ("ds_write_b32 v2, v0; ds_write_b32 v2, v0 offset:512", "ds_read_b32 v4, v3; ds_read_b32 v5, v3 offset:512");
    let count = |program: String| RACE.findings(&program.split(';').collect::<Vec<_>>()).len();
    assert_eq!(count(format!("{ADDRESSES}; {writes}; {reads}")), 1);
    let again = "ds_write_b32 v2, v0 offset:1024; ds_read_b32 v6, v3 offset:1024";
    assert_eq!(count(format!("{ADDRESSES}; {writes}; {reads}; {again}")), 2);
}

#[test]
fn a_read_that_comes_too_early_is_a_race_and_no_uninitialized_read() {
    RACE.finds(&format!(
        "{ADDRESSES}; !ds_write_b32 v2, v0; s_waitcnt 0; +s_barrier; ds_read_b32 v4, v3; s_waitcnt 0;
         global_store_dword v2, v4, s[8:9]"
    ));
}

#[test]
fn a_counter_at_another_address_orders_nothing() {
    let count = |offset| format!("ds_add_rtn_u32 v4, v1, v0 offset:{offset}; s_waitcnt lgkmcnt(0)");
    assert!(races(&in_turn(
        &format!("ds_write_b32 v1, v0; {}", count(4)),
        &format!("{}; ds_read_b32 v5, v1", count(8))
    )));
}

#[test]
fn the_first_guess_of_a_compare_and_swap_may_be_stale() {
    let guess = "ds_read_b32 v4, v1; s_waitcnt 0; v_add_u32 v5, 1, v4";
    assert!(!races(&format!("{guess}; ds_cmpst_rtn_b32 v6, v1, v4, v5")));
    assert!(races(&in_turn("ds_cmpst_rtn_b32 v6, v1, v1, v0", guess)));
}

#[test]
fn a_copy_must_be_waited_for_even_if_it_brings_the_same_data() {
    let copy = "global_load_lds_dword v1, s[8:9]";
    Bench::new(FindingKind::MissingWait, "gfx942").finds(&format!(
        "s_mov_b32 m0, 0; s_nop 0; {copy}; s_waitcnt 0; {copy}; +s_waitcnt vmcnt(0); !ds_read_b32 v4, v1"
    ));
}
