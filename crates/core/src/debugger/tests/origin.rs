//! "Who wrote this?", and what that instruction read.

use super::*;
use crate::debugger::Input;
use crate::machine::matrix::{Matrix, Part};

/// Runs one wave of 64 to its end, and goes to the writer of one lane. Gives its mnemonic and its vector inputs.
fn trace(target: &str, lines: &str, name: &str, lane: u8) -> (&'static str, Vec<String>) {
    let (debugger, inputs) = inputs_of(target, lines, register(0, name, Some(lane)));
    let label = |input: Input| match input.location {
        Location::Register { registers, lane, .. } => Some(format!("{registers}.{}", lane?)),
        Location::Lds { offset, .. } => Some(format!("lds{offset}")),
        _ => Some("memory".into()),
    };
    (debugger.next_name(), inputs.into_iter().filter_map(label).collect())
}

fn inputs_of(target: &str, lines: &str, location: Location) -> (Debugger, Vec<Input>) {
    let launch = r#"{"grid": [64], "workgroup": [64]}"#;
    let mut debugger = debugger_on(target, &format!("{}\ns_endpgm", lines.replace(';', "\n")), launch);
    let stop_reason = debugger.go(RunCommand::Run(None)).go(RunCommand::WhoWrote(location)).stop_reason().cloned();
    let Some(StopReason::Origin(_, ValueSource::Instruction { lane })) = stop_reason else {
        panic!("{lines}: {stop_reason:?}")
    };
    let inputs = debugger.inputs(location, lane);
    (debugger, inputs)
}

#[track_caller]
fn reads(target: &str, lines: &str, lane: u8, expected: &[&str]) {
    assert_eq!(trace(target, lines, "v4", lane).1, expected, "{lines}");
}

#[test]
fn a_move_between_lanes_leads_to_the_lane_that_it_read() {
    reads("gfx900", "v_add_u32 v4, v2, v3 row_shr:3", 21, &["v2.18", "v3.21"]);
    reads("gfx900", "v_add_u32 v4, v2, v3 row_shr:3 bound_ctrl:1", 17, &["v3.17"]);
    reads("gfx900", "v_mov_b32 v4, v2 row_bcast:31 row_mask:0xc", 50, &["v2.31"]);
    reads("gfx1030", "v_mov_b32 v4, v2 dpp8:[7,6,5,4,3,2,1,0]", 9, &["v2.14"]);
    reads("gfx1030", "v_permlanex16_b32 v4, v2, 0x50, 0", 1, &["v2.21"]);
    reads("gfx1200", "v_mov_b32 v2, 3; v_permlane16_var_b32 v4, v2, v2", 20, &["v2.19", "v2.20"]);
    reads("gfx950", "v_permlane32_swap_b32 v4, v2", 40, &["v2.8"]);
    reads("gfx950", "v_permlane32_swap_b32 v2, v4", 8, &["v2.40"]);
    reads("gfx900", "ds_swizzle_b32 v4, v2 offset:swizzle(SWAP, 4)", 33, &["v2.37"]);
    reads("gfx900", "v_mov_b32 v2, 40; ds_bpermute_b32 v4, v2, v2", 3, &["v2.3", "v2.10"]);
    reads("gfx900", "v_lshlrev_b32 v2, 2, v0; ds_permute_b32 v4, v2, v3 offset:8", 7, &["v2.5", "v3.5"]);
    reads("gfx900", "v_writelane_b32 v4, s2, 6", 6, &[]);
    assert_eq!(trace("gfx900", "v_readlane_b32 s10, v2, 45", "s10", 0).1, ["v2.45"]);
}

#[test]
fn the_writer_is_found_though_the_value_stayed_the_same() {
    let writer = |target, lines: &str, lane| trace(target, &format!("v_not_b32 v4, -1; {lines}"), "v4", lane).0;
    assert_eq!([0, 1].map(|lane| writer("gfx900", "v_mov_b32 v4, v2 row_shr:1", lane)), ["v_not_b32", "v_mov_b32"]);
    assert_eq!(writer("gfx1030", "s_mov_b32 m0, 3; v_movreld_b32 v1, 0", 0), "v_movreld_b32");
    assert_eq!(writer("gfx1030", "s_mov_b32 m0, 3; v_movreld_b32 v4, 0", 0), "v_not_b32");
    assert_eq!(writer("gfx900", "buffer_atomic_add v4, off, s[8:11], 0", 0), "v_not_b32");
    let multiply = "s_mov_b64 exec, 1; v_mfma_f32_4x4x1_16b_f32 v[4:7], v2, v3, 0";
    assert_eq!(writer("gfx942", multiply, 9), "v_mfma_f32_4x4x1_16b_f32");
}

#[test]
fn a_matrix_element_leads_to_its_row_and_its_column() {
    // D[9][5] is v5 of lane 37. A[i][k] is in lane i + 16 k, and B[k][j] in lane j + 16 k.
    let multiply = "v_mfma_f32_16x16x4_f32 v[4:7], v2, v3, v[8:11]";
    let expected = ["v9.37", "v2.9", "v2.25", "v2.41", "v2.57", "v3.5", "v3.21", "v3.37", "v3.53"];
    assert_eq!(trace("gfx942", multiply, "v5", 37).1, expected);
    let (_, inputs) = inputs_of("gfx942", multiply, register(0, "v5", Some(37)));
    assert_eq!(inputs[2].part, Some(Part::Element(Matrix::A, 9, 1)));
    // Lane 21 is column 1 of block 5, and every block takes its A from block 2.
    reads("gfx942", "v_mfma_f32_4x4x1_16b_f32 v[4:7], v2, v3, 0 cbsz:4 abid:2", 21, &["v2.8", "v3.21"]);
}

#[test]
fn a_sparse_or_scaled_element_leads_to_its_indices_or_scales() {
    let parts = |target, line| {
        let (_, inputs) = inputs_of(target, line, register(0, "v4", Some(0)));
        inputs.into_iter().filter_map(|input| input.part).collect::<Vec<_>>()
    };
    // Each group of four has its two elements in places 2 and 3.
    let sparse = parts("gfx942", "v_mov_b32 v1, 0xee; v_smfmac_f32_16x16x32_f16 v[4:7], v[2:3], v[8:11], v1");
    let rows_of_b =
        sparse.iter().filter_map(|part| if let Part::Element(Matrix::B, k, _) = part { Some(*k) } else { None });
    assert_eq!(rows_of_b.collect::<Vec<_>>(), [2, 6, 10, 14, 18, 22, 26, 30]);
    assert!(sparse.contains(&Part::Index));
    let scaled = parts("gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4 v[4:7], v[8:15], v[16:23], 0, v1, v2");
    assert_eq!(scaled.iter().filter(|part| **part == Part::Scale(Matrix::B)).count(), 4);
}

#[test]
fn only_what_went_into_the_value_is_offered() {
    reads("gfx1100", "v_dual_mov_b32 v5, v2 :: v_dual_mov_b32 v4, v3", 1, &["v3.1"]);
    reads("gfx1030", "s_mov_b32 m0, 5; v_movrels_b32 v4, v2", 1, &["v7.1"]);
    reads("gfx900", "v_lshlrev_b32 v1, 3, v0; ds_read_b64 v[3:4], v1", 2, &["lds20", "v1.2"]);
    reads("gfx900", "ds_read_u16_d16_hi v4, v1", 2, &["lds0", "v1.2", "v4.2"]);
    reads("gfx900", "ds_add_rtn_u32 v4, v1, v2 offset:12", 2, &["lds12", "v1.2"]);
    // Lane 3 gets element 3 of the eight that lanes 0 and 1 load.
    reads("gfx1250", "v_lshlrev_b32 v1, 4, v0; ds_load_tr16_b128 v[4:7], v1", 3, &["lds4", "lds20"]);
}

#[test]
fn an_injected_trap_is_the_origin_of_the_saved_pc() {
    let (mut debugger, saved) = (debugger(EXCHANGE, EXCHANGE_LAUNCH), register(0, "ttmp0", None));
    debugger.go(RunCommand::Seek(2)).edit(Edit::InjectTrap { wave: 0, cause: Cause::HostTrap }).unwrap();
    assert_eq!(
        debugger.go(RunCommand::WhoWrote(saved)).stop_reason(),
        Some(&StopReason::Origin(saved, ValueSource::InjectedTrap))
    );
}
