//! The Instruction panel's views. Expected encodings are those of LLVM's assembler.

use crate::view::*;

const CODE: &str = "v_mov_b32 v1, 5\nv_add_u32 v1, v0, v1\ns_nop 0\ns_endpgm\n";
const LAUNCH: &str = r#"{"grid": [64], "workgroup": [64], "registers": {}}"#;

fn explain(session: &mut Session, subject: Subject, lane: Option<u32>) -> InstructionView {
    session.send(GetInstruction { subject, lane, block: 0 })
}

fn example(name: &str, target: &str) -> Subject {
    Subject::Mnemonic { name: name.into(), target: Some(target.into()) }
}

#[test]
fn the_panel_says_what_a_result_rests_on() {
    let dual = "v_dual_mov_b32 v0, v1 :: v_dual_dot2acc_f32_f16 v3, v2, v4\ns_endpgm\n";
    let mut session = Session::with(dual, "gfx1100", LAUNCH);
    let mut rests_on = |subject| explain(&mut session, subject, None).fidelity.unwrap_or_default();
    assert!(
        rests_on(Subject::Row(0)).starts_with("X: Rests on the manual. Exact. Y: Rests on a capture from gfx1100.")
    );
    assert!(rests_on(example("v_dot2_f32_f16", "gfx1200")).starts_with("Rests on a capture from gfx1201."));
    assert!(rests_on(example("v_dot2_f32_f16", "gfx942")).starts_with("Rests on our choice."));
    assert_eq!(rests_on(example("image_load", "gfx900")), "");
}

/// What `v1` holds in lane 3 before and after.
fn v1(session: &mut Session, subject: Subject) -> (String, Option<String>) {
    let values = explain(session, subject, Some(3)).values.unwrap();
    let operand = values.operands.into_iter().find(|operand| operand.name == "v1").unwrap();
    (operand.before, operand.after)
}

#[test]
fn operands_have_values_before_and_after_while_the_wave_is_next_to_the_instruction() {
    let mut session = Session::with(CODE, "gfx900", LAUNCH);
    let row = session.go(RunCommand::Step).pc_row.unwrap();
    let added = ("0x5 (5)".to_owned(), Some("0x8 (8)".to_owned()));
    assert_eq!(v1(&mut session, Subject::Next), added);
    assert_eq!(session.send(GetStatus).step, 1, "looking ahead moves nothing");
    session.go(RunCommand::Step);
    assert_eq!(v1(&mut session, Subject::Row(row)), added);
    session.go(RunCommand::Step);
    assert_eq!(v1(&mut session, Subject::Row(row)), ("0x8 (8)".to_owned(), None));
}

#[test]
fn the_fields_cover_the_words_and_name_the_operands() {
    let mut session = Session::with(CODE, "gfx900", LAUNCH);
    let view = explain(&mut session, Subject::Next, None);
    let fields: Vec<_> = view.fields.iter().map(|it| (&*it.name, it.low, it.width, &*it.value)).collect();
    assert_eq!((view.encoding.as_str(), &view.words[..]), ("VOP1", &[0x7e02_0285][..]));
    assert_eq!(fields, [("src0", 0, 9, "0x85"), ("op", 9, 8, "1"), ("vdst", 17, 8, "v1"), ("encoding", 25, 7, "0x3f")]);
}

#[test]
fn other_targets_spell_the_same_meaning_and_not_the_same_name() {
    let mut session = Session::with("v_add_u32 v1, v0, v1\nds_read_b32 v1, v2\n", "gfx900", LAUNCH);
    let first = session.send(GetStatus).pc_row.unwrap();
    let mut on = |row: usize, target: &str| {
        let spellings = session.send(GetSpellings { subject: Subject::Row(first + row) });
        let spelling = spellings.into_iter().find(|it| it.targets.iter().any(|name| name == target)).unwrap();
        format!("{} {}", spelling.text, spelling.words)
    };
    assert_eq!(on(0, "gfx1100"), "v_add_nc_u32_e32 v1, v0, v1 4A020300");
    assert_eq!(on(0, "gfx803"), " ", "there the name means an addition with a carry");
    assert_eq!(on(1, "gfx1200"), "ds_load_b32 v1, v2 D8D80000 01000002");
}

#[test]
fn a_matrix_instruction_is_drawn_with_its_values_and_their_places() {
    let code = "v_cvt_f32_u32 v1, v0\nv_mov_b32 v2, 1.0\nv_mfma_f32_16x16x4_f32 a[0:3], v1, v2, 0.5\ns_endpgm\n";
    let mut session = Session::with(code, "gfx942", LAUNCH);
    session.go(RunCommand::Step);
    session.go(RunCommand::Step);
    let matrices = explain(&mut session, Subject::Next, None).matrices;
    let cell = |matrix: usize, row: usize, column: usize| {
        let cell = &matrices[matrix].cells[row * matrices[matrix].columns + column];
        (cell.value.as_ref().unwrap()[0].as_str(), cell.register.as_str(), cell.lane)
    };
    assert_eq!(cell(0, 5, 2), ("37", "v1", 37));
    assert_eq!(cell(2, 5, 2), ("0.5", "", 0));
    // Row 5 of A is 5, 21, 37 and 53.
    assert_eq!(cell(3, 5, 2), ("116.5", "a1", 18));
}

#[test]
fn the_reference_works_with_no_program_and_finds_other_targets_names() {
    let mut session = Session::default();
    let mut first = |target: &str, query: &str| {
        let view = session.send(GetReference { target: Some(target.into()), query: query.into(), rows: 0..1 });
        view.entries.first().map(|entry| entry.name.clone())
    };
    assert_eq!(first("gfx1100", "DS_READ_B32").as_deref(), Some("ds_load_b32"));
    assert_eq!(first("gfx900", "v_add_nc_u32").as_deref(), Some("v_add_u32"));
    assert_eq!(first("gfx900", "median f32").as_deref(), Some("v_med3_f32"));
    assert_eq!(first("gfx900", "wmma"), None);
    assert!(session.try_send(GetInstruction { subject: Subject::Next, lane: None, block: 0 }).is_err());
    let view = explain(&mut session, example("v_wmma_f32_16x16x16_f16", "gfx1200"), None);
    assert_eq!(
        view.matrices[0].cells[1],
        MatrixCell { value: None, register: "v8".into(), lane: 0, bits: Some(16..32) }
    );
}

#[test]
fn every_mnemonic_can_be_explained() {
    let mut session = Session::default();
    for target in ["gfx950", "gfx1250"] {
        for entry in
            session.send(GetReference { target: Some(target.into()), query: String::new(), rows: 0..9999 }).entries
        {
            assert!(entry.sentence.ends_with('.'), "{entry:?}");
            let view = session.ask(GetInstruction { subject: example(&entry.name, target), lane: None, block: 0 });
            assert!(!view.unwrap().fields.is_empty(), "{}", entry.name);
        }
    }
}

/// The readings of each operand of the last line in lane 0: what it reads, or what it has written.
fn readings(target: &str, registers: &str, line: &str) -> Vec<String> {
    let launch = format!(r#"{{"buffers": [{{"name": "x", "count": 8}}], "registers": {{{registers}}}}}"#);
    let mut session = Session::with(&format!("{line}\ns_endpgm"), target, &launch);
    let operands = explain(&mut session, Subject::Next, Some(0)).values.unwrap().operands;
    let reading = |it: OperandValue| {
        let value = it.after.unwrap_or(it.before);
        Some(value.split_once(" (")?.1.trim_end_matches(')').to_owned())
    };
    operands.into_iter().filter_map(reading).collect()
}

#[test]
fn operands_are_shown_in_their_own_types() {
    let check = |target, registers, line, expected: &[&str]| {
        assert_eq!(readings(target, registers, line), expected, "{line}");
    };
    let floats = r#""v2": 1.0, "v3": 2.5"#;
    check("gfx942", floats, "v_pk_add_f32 v[4:5], v[2:3], v[2:3]", &["2.0, 5.0", "1.0, 2.5"]);
    check("gfx942", floats, "v_cvt_pkrtz_f16_f32 v4, v2, v3", &["1.0, 2.5", "1.0", "2.5"]);
    check("gfx950", floats, "v_cvt_pk_bf16_f32 v4, v2, v3", &["1.0, 2.5", "1.0", "2.5"]);
    check("gfx942", floats, "v_cvt_f64_f32 v[4:5], v3", &["2.5", "2.5"]);
    check("gfx942", floats, "v_add_u32 v4, 1, v2", &["1065353217", "1065353216"]);
    check(
        "gfx1100",
        floats,
        "v_dual_add_f32 v4, v2, v2 :: v_dual_add_nc_u32 v5, 0, v3",
        &["2.0", "1.0", "1075838976", "1075838976"],
    );
    let halves = r#""v2": "0x40003c00", "v3": 1.0"#;
    check("gfx942", halves, "v_pk_mul_f16 v4, v2, v2", &["1.0, 4.0", "1.0, 2.0"]);
    check("gfx942", halves, "v_dot2_f32_f16 v4, v2, v2, v3", &["6.0", "1.0, 2.0", "1.0"]);
    check("gfx942", halves, "v_fma_mix_f32 v4, v2, v3, v3 op_sel_hi:[1,0,0]", &["2.0", "1.0, 2.0", "1.0"]);
    check("gfx942", r#""v2": "0xfffe0003""#, "v_pk_add_i16 v4, v2, v2", &["6, -4", "3, -2"]);
    check("gfx950", r#""v2": "0x4038""#, "v_cvt_pk_f32_fp8 v[4:5], v2", &["1.0, 2.0", "1.0, 2.0, 0.0, 0.0"]);
    check("gfx942", r#""v2": 1e-30, "v3": 3"#, "v_ldexp_f32 v4, v2, v3", &["8e-30", "1e-30", "3"]);
    // As an f64, the product would be 2.0.
    let wide = r#""v2": "0x80000000""#;
    check("gfx942", wide, "v_mad_i64_i32 v[4:5], vcc, v2, v2, 0", &["4611686018427387904", "-2147483648"]);
    let pointer = r#""v[2:3]": {"buffer": "x"}, "v6": 1.5"#;
    check("gfx942", pointer, "v_lshl_add_u64 v[4:5], 2, 2, v[2:3]", &["x[2]", "x[0]"]);
    check("gfx942", pointer, "global_atomic_add_f32 v[2:3], v6, off", &["x[0]", "1.5"]);
    check("gfx1200", r#""s4": -3"#, "s_cvt_f32_i32 s4, s4", &["-3.0"]);
}

#[test]
fn the_reference_finds_a_mnemonic_as_a_listing_prints_it() {
    let mut session = Session::default();
    for query in ["v_mov_b32_e32", "V_MOV_B32_E64", "v_mov_b32_sdwa", "v_mov_b32_e64_dpp", "v_mov_b32_e32 v0, s1"] {
        let view = session.send(GetReference { target: Some("gfx900".into()), query: query.into(), rows: 0..1 });
        assert_eq!(view.entries[0].name, "v_mov_b32", "{query}");
    }
}
