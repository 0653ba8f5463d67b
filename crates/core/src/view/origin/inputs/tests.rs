//! Each case's answer follows from reading its few instructions.

use crate::view::*;

/// `a` and `b` are in s[8:9] and s[10:11], `out` in s[12:13], and v1 is each lane's offset.
const BUFFERS: &str = r#""buffers": [{"name": "a", "type": "f16", "shape": [8, 16], "init": "random"},
    {"name": "b", "type": "f32", "shape": [4, 16]}, {"name": "out", "count": 64}]"#;
const REGISTERS: &str =
    r#""registers": {"s[8:9]": {"buffer": "a"}, "s[10:11]": {"buffer": "b"}, "s[12:13]": {"buffer": "out"}}"#;
const LOADS: &str = "v_lshlrev_b32 v1, 2, v0; global_load_dword v2, v1, s[8:9]; global_load_dword v3, v1, s[10:11]";

fn session(target: &str, lines: &str, keys: &str) -> Session {
    Session::with(&(lines.replace(';', "\n") + "\ns_endpgm"), target, &format!("{{{keys}}}"))
}

fn labels(session: &mut Session, location: Location) -> String {
    session.go(RunCommand::FindInputs { location, is_at_end: false });
    let buffers = session.send(GetInputs).unwrap().buffers;
    buffers.into_iter().map(|it| it.label).collect::<Vec<_>>().join(" ")
}

fn inputs(session: &mut Session, buffer: &str, index: u64) -> String {
    let location = session.location(buffer, NumberFormat::U32, index);
    labels(session, location)
}

/// Of what lane 17 leaves in v4. It starts with a[2, 2:4] in v2, and b[1, 1], which is 0, in v3.
fn inputs_of_v4(target: &str, lines: &str) -> String {
    let lines = format!("{LOADS}; {lines}; global_store_dword v1, v4, s[12:13]");
    inputs(&mut session(target, &lines, &format!("{BUFFERS}, {REGISTERS}")), "out", 17)
}

#[track_caller]
fn check(target: &str, cases: &[(&str, &str)]) {
    for (lines, expected) in cases {
        assert_eq!(inputs_of_v4(target, lines), *expected, "{lines}");
    }
}

#[test]
fn arithmetic_depends_on_its_operands_whatever_they_hold() {
    check(
        "gfx942",
        &[
            ("v_mul_f32 v4, v2, v3", "a[2, 2:4] b[1, 1]"),
            ("v_mul_lo_u32 v4, v2, v3", "a[2, 2:4] b[1, 1]"),
            ("v_dot4_i32_i8 v4, v2, v3, 0", "a[2, 2:4] b[1, 1]"),
            ("v_mov_b32 v4, v2; v_mov_b32 v4, 1", ""),
            ("v_mov_b32 v4, v2; s_mov_b64 exec, 1; v_mov_b32 v4, v3; s_mov_b64 exec, -1", "a[2, 2:4]"),
            ("v_add_co_u32 v5, vcc, v2, v2; v_mov_b32 v4, 0; v_addc_co_u32 v4, vcc, 0, v4, vcc", "a[2, 2:4]"),
        ],
    );
}

#[test]
fn elements_that_share_a_register_are_told_apart() {
    check(
        "gfx942",
        &[
            ("v_cvt_f32_f16 v4, v2", "a[2, 2]"),
            ("v_cvt_f32_f16_sdwa v4, v2 src0_sel:WORD_1", "a[2, 3]"),
            ("v_lshrrev_b32 v4, 16, v2", "a[2, 3]"),
            ("s_mov_b32 s4, 0xffff; v_and_b32 v4, s4, v2", "a[2, 2]"),
            ("v_mov_b32 v5, 0x07060100; v_perm_b32 v4, v2, v3, v5", "a[2, 3] b[1, 1]"),
            ("v_pk_mul_f16 v4, v2, v2; v_lshrrev_b32 v4, 16, v4", "a[2, 3]"),
            ("v_pack_b32_f16 v4, v3, v2; v_lshrrev_b32 v4, 16, v4", "a[2, 2]"),
            ("v_cvt_pkrtz_f16_f32 v4, v3, v2; v_cvt_f32_f16 v4, v4", "b[1, 1]"),
            ("v_pk_add_f32 v[4:5], v[2:3], v[2:3] op_sel:[1,1]", "b[1, 1]"),
            ("v_fma_mix_f32 v4, v2, 1.0, 0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", "a[2, 3]"),
            ("v_mov_b32 v4, v2; v_mov_b32_sdwa v4, v3 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE", "a[2, 3] b[1, 1]"),
        ],
    );
    check("gfx950", &[("v_cvt_pk_bf16_f32 v4, v3, v2; v_lshlrev_b32 v4, 16, v4", "b[1, 1]")]);
    check(
        "gfx1100",
        &[
            ("v_dual_mov_b32 v2, v3 :: v_dual_add_f32 v5, v2, v2; v_mov_b32 v4, v5", "a[2, 2:4]"),
            ("v_mov_b32 v4, v2; global_load_d16_hi_b16 v4, v1, s[10:11]", "a[2, 2] b[1, 1]"),
        ],
    );
}

#[test]
fn a_select_counts_its_condition_and_its_choice_but_an_address_or_a_branch_does_not_count() {
    check(
        "gfx942",
        &[
            ("v_cmp_eq_u32 vcc, 17, v0; v_cndmask_b32 v4, v2, v3, vcc", "b[1, 1]"),
            ("v_cmp_lt_f32 vcc, 1.0, v3; s_and_b64 vcc, vcc, exec; v_cndmask_b32 v4, 0, v2, vcc", "b[1, 1]"),
            (
                "v_readlane_b32 s4, v2, 0; v_readlane_b32 s5, v3, 1; s_cmp_eq_u32 0, 1; s_cselect_b32 s4, s4, s5; v_mov_b32 v4, s4",
                "b[0, 1]",
            ),
            ("global_load_ushort v4, v3, s[8:9] offset:2", "a[0, 1]"),
            ("v_cmp_eq_f32 vcc, 1.0, v3; s_cbranch_vccnz end; v_mov_b32 v4, 1; end:", ""),
        ],
    );
}

#[test]
fn data_is_followed_between_lanes() {
    check(
        "gfx942",
        &[
            ("v_add_f32_dpp v4, v3, v3 row_shr:1", "b[1, 0:2]"),
            ("v_xor_b32 v5, 0x80, v1; ds_bpermute_b32 v4, v5, v3", "b[3, 1]"),
            ("ds_swizzle_b32 v4, v3 offset:swizzle(SWAP,2)", "b[1, 3]"),
            ("v_readfirstlane_b32 s4, v3; v_mov_b32 v4, v2; v_writelane_b32 v4, s4, 17", "b[0, 0]"),
            ("v_mfma_f32_16x16x4_f32 v[4:7], v3, v3, 0", "8 elements in b[0:4, 1:5]"),
        ],
    );
    check(
        "gfx950",
        &[
            ("v_mov_b32 v4, v2; v_permlane16_swap_b32 v4, v3", "b[0, 1]"),
            // Each lane loads four halves, of which two are a's. Lane 17 gets the second of lanes 16, 20, 24 and 28.
            (
                "v_lshlrev_b32 v5, 3, v0; ds_write_b64 v5, v[2:3]; ds_read_b64_tr_b16 v[4:5], v5",
                "2 elements in a[2, 1:10]",
            ),
        ],
    );
}

#[test]
fn data_is_followed_through_lds_scratch_and_atomics() {
    check(
        "gfx942",
        &[
            ("ds_write_b32 v1, v2; ds_read_u16 v4, v1 offset:6", "a[2, 5]"),
            ("s_mov_b32 m0, 0; global_load_lds_dword v1, s[10:11]; ds_read_b32 v4, v1 offset:4", "b[1, 2]"),
            ("scratch_store_dword off, v2, off offset:6; scratch_load_ushort v4, off, off offset:8", "a[2, 3]"),
            ("v_mov_b32 v5, 0; ds_add_rtn_u32 v4, v5, v3", "17 elements in b[0:2, 0:16]"),
            ("v_mov_b32 v5, 0; ds_wrxchg_rtn_b32 v4, v5, v3", "b[1, 0]"),
            ("s_load_dword s4, s[10:11], 8; v_mov_b32 v4, s4", "b[0, 2]"),
        ],
    );
}

#[test]
fn data_is_followed_through_other_waves_a_long_loop_and_an_earlier_dispatch() {
    // Each dispatch reverses its 128 elements through LDS, and then waits for longer than is recorded at once.
    let lines = "v_lshlrev_b32 v1, 2, v0; global_load_dword v2, v1, s[8:9]; ds_write_b32 v1, v2; s_barrier;\
        v_sub_u32 v3, 508, v1; ds_read_b32 v2, v3; s_mov_b32 s4, 2000;\
        again: s_sub_u32 s4, s4, 1; s_cbranch_scc0 again; global_store_dword v1, v2, s[10:11]";
    let dispatch = |from, to, offset| {
        let registers =
            format!(r#""s[8:9]": {{"buffer": "{from}", "offset": {offset}}}, "s[10:11]": {{"buffer": "{to}"}}"#);
        format!(r#"{{"workgroup": [128], "registers": {{{registers}}}}}"#)
    };
    let buffers = r#"{"name": "x", "count": 130}, {"name": "y", "count": 128}, {"name": "z", "count": 128}"#;
    let keys =
        format!(r#""buffers": [{buffers}], "dispatches": [{}, {}]"#, dispatch("x", "y", 8), dispatch("y", "z", 0));
    let mut session = session("gfx942", lines, &keys);
    assert_eq!(inputs(&mut session, "z", 5), "x[7]");

    let (location, end) = (session.location("z", NumberFormat::U32, 6), session.settle().step);
    let progress = session.send(Go { command: RunCommand::FindInputs { location, is_at_end: false } });
    assert!(progress.busy && progress.fraction.is_some());
    session.send(Pause);
    assert_eq!((session.settle().step, session.send(GetInputs)), (end, None));
    assert_eq!(labels(&mut session, location), "x[8]");
}

#[test]
fn an_element_of_a_matrix_product_is_fed_by_a_row_and_a_column() {
    let lines = "v_and_b32 v1, 15, v0; v_lshrrev_b32 v2, 4, v0; v_lshl_add_u32 v3, v1, 4, v2; v_lshlrev_b32 v3, 2, v3;\
        v_lshlrev_b32 v4, 2, v0; s_mov_b32 s4, 3;\
        again: global_load_dword v6, v3, s[8:9]; global_load_dword v7, v4, s[10:11]; v_add_u32 v3, 16, v3;\
        v_add_u32 v4, 256, v4; v_mfma_f32_16x16x4_f32 a[0:3], v6, v7, a[0:3]; s_sub_u32 s4, s4, 1; s_cbranch_scc0 again;\
        v_lshl_add_u32 v5, v2, 6, v1; v_lshlrev_b32 v5, 2, v5; global_store_dword v5, a1, s[12:13] offset:64";
    let buffers = ["a", "b", "out"].map(|name| format!(r#"{{"name": "{name}", "type": "f32", "shape": [16, 16]}}"#));
    let mut session = session("gfx942", lines, &format!(r#""buffers": [{}], {REGISTERS}"#, buffers.join(",")));
    assert_eq!(inputs(&mut session, "out", 5 * 16 + 11), "a[5, 0:16] b[0:16, 11]");
    assert_eq!(session.send(GetInputs).unwrap().summary, "out[5, 11] was fed by 32 elements:");
    let cells = session.send(GetMemory { region: "b".into(), format: NumberFormat::U16, cells: 20..26 }).cells;
    assert_eq!(cells.iter().map(|cell| u8::from(cell.is_input)).collect::<Vec<_>>(), [0, 0, 1, 1, 0, 0]);
    assert_eq!(inputs(&mut session, "out", 0), "out[0, 0]");
}

#[test]
fn an_answer_is_asked_about_what_it_writes_and_an_edit_ends_the_way_back() {
    let lines = format!("{LOADS}; v_add_f32 v2, v2, v3; s_nop 0");
    let mut session = session("gfx942", &lines, &format!("{BUFFERS}, {REGISTERS}"));
    let [v2, v3] = ["v2", "v3"].map(|name| Location::named(0, name, Some(17)));
    session.go(RunCommand::Seek(5));
    assert_eq!(session.go(RunCommand::WhoWrote(v2)).step, 3);
    assert_eq!((&*labels(&mut session, v2), session.settle().step), ("a[2, 2:4] b[1, 1]", 3));

    session.send(SetValue { location: v3, format: NumberFormat::F32, text: "1".into() });
    assert_eq!(session.send(GetInputs), None);
    session.go(RunCommand::Step);
    assert_eq!(labels(&mut session, v2), "a[2, 2:4]");
    assert!(session.send(GetInputs).unwrap().caveat.unwrap().contains("you set"));

    session.send(ClearInputs);
    assert_eq!(session.send(GetInputs), None);
}

#[test]
fn data_is_followed_through_tensor_copies() {
    let example = include_str!("../../../../../../static/examples/tiled-copy.s");
    let (header, text) = example.trim_start_matches("/*").split_once("*/").unwrap();
    let launch = serde_json::from_str::<serde_json::Value>(header).unwrap()["launch"].to_string();
    let mut session = Session::with(text, "gfx1250", &launch);
    assert_eq!([7, 311].map(|index| inputs(&mut session, "dst", index)), ["src[7]", "src[311]"]);
}
