//! Each suggestion is followed, to see that it does what it says.

use super::{kernel, run, totals};
use crate::analysis::costs::{AdviceKind, Metric};

fn advice(target: &str, items: u32, source: &str) -> Vec<(AdviceKind, String)> {
    let (profile, _) = run(target, items, &format!("{source}; s_endpgm"));
    profile.advice.into_iter().map(|it| (it.kind, format!("{} {}", it.message, it.suggestion))).collect()
}

#[track_caller]
fn only(source: &str) -> String {
    let mut all = advice("gfx942", 64, source);
    assert_eq!(all.len(), 1, "{all:?}");
    all.remove(0).1
}

fn conflicts(source: &str) -> u64 {
    totals("gfx942", source).count(Metric::LdsConflictCycles)
}

#[test]
fn padding_keeps_a_wide_access_aligned() {
    let rows = |pitch| format!("v_mul_u32_u24 v1, {pitch}, v0; ds_read_b128 v[4:7], v1");
    assert!(
        only(&rows(256))
            .ends_with("56 extra cycles in its one run. Lanes are 256 bytes apart; a pitch of 272 has none.")
    );
    assert_eq!(conflicts(&rows(272)), 0);
}

#[test]
fn a_pitch_that_moves_the_conflict_to_the_writer_is_passed_over() {
    // A tile of 16 by 16 is written along its rows and read down its columns. v2 and v3 are the two offsets.
    let tile = |moving: &str| {
        format!(
            "v_and_b32 v1, 15, v0; v_lshrrev_b32 v4, 4, v0; v_lshlrev_b32 v2, 2, v0; v_lshlrev_b32 v3, 6, v1;
             v_lshl_add_u32 v3, v4, 2, v3; {} ds_write_b32 v2, v0; ds_read_b32 v5, v3",
            ["v2", "v3"].map(|it| moving.replace("vX", it)).concat()
        )
    };
    let said = only(&tile(""));
    assert!(said.ends_with("a layout with 8 bytes of padding after every 128 has none."), "{said}");
    assert_eq!(conflicts(&tile("v_lshrrev_b32 v6, 7, vX; v_lshl_add_u32 vX, v6, 3, vX;")), 0);
}

#[test]
fn a_swizzle_is_suggested_where_padding_does_not_fit() {
    let full = kernel(8, ".amdhsa_accum_offset 8; .amdhsa_group_segment_fixed_size 65536;", ".vgpr_count: 8");
    let (profile, _) = run("gfx942", 64, &format!("k: v_lshlrev_b32 v1, 7, v0; ds_read_b32 v2, v1; s_endpgm; {full}"));
    assert!(profile.advice[0].suggestion.ends_with("the swizzle `offset ^ (offset / 128 % 32 * 4)` has none."));
    let swizzled = "v_lshlrev_b32 v1, 7, v0; v_bfe_u32 v3, v1, 7, 5; v_lshlrev_b32 v3, 2, v3; v_xor_b32 v1, v1, v3";
    assert_eq!(conflicts(&format!("{swizzled}; ds_read_b32 v2, v1")), 0);
}

#[test]
fn no_cure_is_promised_for_addresses_that_follow_no_pattern() {
    let hashed =
        "v_mul_u32_u24 v1, 0x9e3779, v0; v_mul_lo_u32 v1, v1, v1; v_lshrrev_b32 v1, 20, v1; v_lshlrev_b32 v1, 2, v1";
    let said = only(&format!("{hashed}; ds_read_b32 v2, v1"));
    assert!(said.contains("No padding or XOR swizzle that was tried"), "{said}");
}

#[test]
fn fields_that_are_loaded_one_by_one_are_one_wide_load() {
    let loads: String =
        (0..4).map(|field| format!("; global_load_dword v{}, v1, s[8:9] offset:{}", field + 4, 4 * field)).collect();
    let said = only(&format!("v_lshlrev_b32 v1, 4, v0{loads}"));
    assert!(said.ends_with("one load of 16 bytes would touch 8 lines where 4 touch 32."), "{said}");
    let wide = "v_lshlrev_b32 v1, 4, v0; global_load_dwordx4 v[4:7], v1, s[8:9]";
    assert_eq!((totals("gfx942", wide).count(Metric::CacheLines), advice("gfx942", 64, wide)), (8, Vec::new()));
}

#[test]
fn a_dense_access_can_only_be_misaligned() {
    let said = only("v_lshlrev_b32 v1, 2, v0; global_store_dword v1, v0, s[8:9] offset:4");
    assert!(said.ends_with("It starts 4 bytes into a line; aligned to 128 bytes it would touch 2 lines."), "{said}");
}

#[test]
fn idle_lanes_are_laid_to_the_workgroup_only_if_that_is_the_cause() {
    let work = "v_add_f32 v1, v1, v1; ".repeat(8);
    let said = advice("gfx942", 16, &work).remove(0).1;
    assert!(
        said.ends_with("A workgroup of 16 work-items fills 25% of its waves' lanes; a multiple of 64 fills them all."),
        "{said}"
    );
    let said = only(&format!("s_mov_b64 exec, 15; {work}"));
    assert!(
        said.starts_with("6% of the lanes are active, over 8 runs of 8 vector instructions. An instruction"),
        "{said}"
    );
    assert_eq!(advice("gfx942", 64, &work), []);
}

#[test]
fn doubles_are_named_only_where_they_are_slow() {
    let kinds = |target| {
        advice(target, 64, "v_fma_f64 v[2:3], v[2:3], v[2:3], v[2:3]").into_iter().map(|it| it.0).collect::<Vec<_>>()
    };
    assert_eq!((kinds("gfx1030"), kinds("gfx942")), (vec![AdviceKind::SlowDoubles], Vec::new()));
}
