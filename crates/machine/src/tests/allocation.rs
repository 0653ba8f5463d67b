//! Registers past what the kernel descriptor allocates. The rules are those of the RDNA4 manual, 3.3.2.2.

use serde_json::json;

use super::{finish, get, set, settings, start};
use crate::runtime::events::Status;

/// `directives` lack their `.amdhsa_`, and `case` is a line of [`super::check_table`]. v0 to v3 start as 10 to 13.
#[track_caller]
fn check(target: &str, directives: &[&str], case: &str) {
    let [code, before, after] = case.split('|').collect::<Vec<_>>()[..] else { panic!("malformed: {case}") };
    let block: String = directives.iter().map(|directive| format!(".amdhsa_{directive} / ")).collect();
    let source = format!(
        "k: {code} / s_endpgm / .rodata / .amdhsa_kernel k / {block}.amdhsa_next_free_sgpr 16 / \
         .amdhsa_group_segment_fixed_size 512 / .end_amdhsa_kernel"
    );
    let mut machine = start(target, &source, json!({}));
    settings("v0=10 v1=11 v2=12 v3=13")
        .chain(settings(before))
        .for_each(|(name, value)| set(&mut machine, name, value));
    let machine = finish(machine);
    assert_eq!(machine.status(), Status::Completed, "{case}");
    settings(after).for_each(|(name, value)| assert_eq!(get(&machine, name), value, "{name} on {target}: {case}"));
}

const WAVE32: &[&str] = &["next_free_vgpr 5", "wavefront_size32 1"];

#[test]
fn a_source_reads_the_first_vgprs() {
    for case in [
        "v_mov_b32 v4, v7 / v_mov_b32 v5, v8         | v7=7 v8=8 | v4=7 v5=10 v8=8",
        "v_lshlrev_b64 v[4:5], 0, v[40:41]           | | v4=10 v5=11",
        "v_lshlrev_b64 v[4:5], 0, v[7:8]             | v7=7 | v4=10 v5=11 v7=7",
        "v_add_nc_u32 v0, 1, v9 / v_mov_b32 v4, v9   | | v0=11 v4=11",
        "v_readlane_b32 s4, v9, 3                    | | s4=10",
        "v_dual_mov_b32 v4, v42 :: v_dual_mov_b32 v5, v43 | | v4=12 v5=13",
        "v_movrels_b32 v4, v3                        | m0=5 v8=8 | v4=10",
        "v_movrels_b32 v4, v3                        | m0=-1 | v4=10",
        "ds_store_b96 v4, v[7:9]                     | v7=7 | lds@0=7 lds@4=10 lds@8=10",
    ] {
        check("gfx1100", WAVE32, case);
    }
}

#[test]
fn an_instruction_with_a_result_there_does_nothing() {
    for case in [
        "v_mov_b32 v8, 1                      | | v8=0",
        "v_add_co_u32 v8, s4, -1, v1          | s4=5 | s4=5",
        "v_lshlrev_b64 v[7:8], 0, v[0:1]      | v7=7 | v7=7",
        "v_swap_b32 v1, v8                    | | v1=11",
        "v_movreld_b32 v3, v1                 | m0=5 | v8=0 v3=13",
        "ds_add_rtn_u32 v8, v4, v1            | | lds@0=0",
        "global_load_b32 v8, v[4:5], off      | | v8=0",
    ] {
        check("gfx1100", WAVE32, case);
    }
}

#[test]
fn each_family_counts_its_own_way() {
    let copy = |first: u32| format!("v_mov_b32 v{0}, 1 / v_mov_b32 v{1}, 1 | | v{0}=1 v{1}=0", first - 1, first);
    check("gfx900", &["next_free_vgpr 9"], &copy(12));
    check("gfx942", &["next_free_vgpr 20", "accum_offset 12"], &copy(24));
    check("gfx1030", &["next_free_vgpr 8", "wavefront_size32 0", "shared_vgpr_count 1"], &copy(16));
    check("gfx1250", &["next_free_vgpr 17"], &copy(32));
    let agprs = "v_accvgpr_write_b32 a11, v1 / v_accvgpr_write_b32 a12, v1 | | a11=11 a12=0";
    check("gfx942", &["next_free_vgpr 20", "accum_offset 12"], agprs);
    check("gfx908", &["next_free_vgpr 12"], agprs);
}

#[test]
fn modes_that_move_registers_are_followed() {
    let banked = "s_set_vgpr_msb 0x41 / v_mov_b32 v15, v16 / v_mov_b32 v16, v15 | v272=7 | v271=10 v272=7";
    check("gfx1250", &["next_free_vgpr 272"], banked);
    let indexed =
        "s_set_gpr_idx_on s4, gpr_idx(SRC0) / v_mov_b32 v4, v2 / v_mov_b32 v5, v3 | s4=5 v7=7 v8=8 | v4=7 v5=10";
    check("gfx900", &["next_free_vgpr 8"], indexed);
}
