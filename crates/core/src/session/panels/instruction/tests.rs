//! The Instruction panel's views. Expected encodings are those of LLVM's assembler.

use crate::session::Session;
use crate::session::protocol::*;

const CODE: &str = "v_mov_b32 v1, 5\nv_add_u32 v1, v0, v1\ns_nop 0\ns_endpgm\n";
const LAUNCH: &str = r#"{"grid": [64], "workgroup": [64], "registers": {}}"#;

fn explain(session: &mut Session, subject: Subject, lane: Option<u32>) -> InstructionView {
    session.send(GetInstruction { subject, lane, block: 0 })
}

fn example(name: &str, target: &str) -> Subject {
    Subject::Mnemonic { name: name.into(), target: Some(target.into()) }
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
    let row = session.go(Motion::Step).pc_row.unwrap();
    let added = ("0x5 (5)".to_owned(), Some("0x8 (8)".to_owned()));
    assert_eq!(v1(&mut session, Subject::Next), added);
    assert_eq!(session.send(GetStatus).step, 1, "looking ahead moves nothing");
    session.go(Motion::Step);
    assert_eq!(v1(&mut session, Subject::Row(row)), added);
    session.go(Motion::Step);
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
    session.go(Motion::Step);
    session.go(Motion::Step);
    let matrices = explain(&mut session, Subject::Next, None).matrices;
    let cell = |matrix: usize, row: usize, column: usize| {
        let cell = &matrices[matrix].cells[row * matrices[matrix].columns + column];
        (cell.value.as_deref().unwrap(), cell.register.as_str(), cell.lane)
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
