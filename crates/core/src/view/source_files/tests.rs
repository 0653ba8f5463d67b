//! The expected lines are those of the source files, and `llvm-symbolizer` agrees on them.

use crate::document::{Document, saved};
use crate::view::*;

const TRANSPOSE: &[u8] = include_bytes!("../../../../../static/examples/compiled/transpose.co");
const TRANSPOSE_LAUNCH: &[u8] = include_bytes!("../../../../../static/examples/compiled/transpose.json");
const TRANSPOSE_PATH: &str = "/examples/transpose.hip";
const STORE: &str = "out[target] = tile[x][y];";

/// The checksum is `md5sum`'s of [`A_C`].
const BARE: &str = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx900"
    .file 0 "/src" "a.c" md5 0xe3121621983896f86d866ee386072e00
    .loc 0 1
    s_cmp_eq_u32 s8, 0
    s_cbranch_scc1 end
    .loc 0 2
    s_nop 0
    end:
    .loc 0 3
    s_trap 2"#;
const A_C: &str = "if (x)\n  skipped();\n\tabort(); // \x1b[2J\n";
const ABORT: &str = "abort(); // \u{fffd}[2J";

fn drop_files(session: &mut Session, files: &[(&str, &[u8])]) -> OpenedFiles {
    let bytes = files.iter().flat_map(|file| file.1).copied().collect();
    session.send(OpenFiles { files: files.iter().map(|(name, bytes)| ((*name).into(), bytes.len())).collect(), bytes })
}

fn opened(files: &[(&str, &[u8])]) -> Session {
    let mut session = Session::default();
    assert_eq!(drop_files(&mut session, files), OpenedFiles { is_other_work: true, refusal: None, notes: Vec::new() });
    session
}

fn states(session: &mut Session) -> Vec<(String, SourceState)> {
    session.send(GetSourceFiles { shown: String::new() }).into_iter().map(|file| (file.name, file.state)).collect()
}

fn marks(session: &mut Session, file: &str) -> SourceMarks {
    let mut answers = std::iter::repeat_with(|| session.send(GetSourceMarks { file: file.into() }));
    answers.find(|marks| marks.known_until.is_none()).unwrap()
}

fn fault(session: &mut Session) -> (String, Option<String>) {
    let place = session.go(RunCommand::Run).message_place.unwrap().source.unwrap();
    (place.label, place.quote)
}

fn link(session: &mut Session) -> (String, String) {
    let Link::Url { address, contents } = session.send(GetLink { base: String::new() }) else { panic!("too large") };
    (address, contents.join("\n"))
}

#[test]
fn a_fault_is_told_by_its_line_everywhere() {
    let mut session = opened(&[("t.co", TRANSPOSE), ("t.json", TRANSPOSE_LAUNCH)]);
    assert_eq!(fault(&mut session), ("transpose.hip:40".into(), Some(STORE.into())));
    assert_eq!(marks(&mut session, TRANSPOSE_PATH).current, Some(40));
    let event = session.send(GetEvents { rows: 0..1 }).events.remove(0);
    let problem = session.send(GetProblems).problems.remove(0).at.unwrap().place;
    assert_eq!((&*problem.label, &problem.source), ("transpose.hip:40", &event.place));
    assert_eq!(event.place.unwrap().quote.as_deref(), Some(STORE));

    let location = session.location("out", NumberFormat::F32, 1);
    session.go(RunCommand::WhoWrote(location));
    let origin = session.send(GetTrace).remove(0).origin;
    assert!(origin.summary.contains("at transpose.hip:40,"), "{}", origin.summary);
    assert_eq!(origin.place.unwrap().source.unwrap().quote.as_deref(), Some(STORE));
    assert!(link(&mut session).1.contains("embedded source transpose.hip: 1,443 bytes"));
}

#[test]
fn lines_and_rows_lead_to_each_other_through_inlined_calls() {
    let mut session = opened(&[("t.co", TRANSPOSE)]);
    let mut lines_of_first_row = |line| {
        let row = session.send(FindSourceLine { file: TRANSPOSE_PATH.into(), line });
        session.send(GetRowSource { row }).into_iter().map(|it| it.line).collect::<Vec<_>>()
    };
    assert_eq!([40, 23, 37].map(&mut lines_of_first_row), [vec![40], vec![23, 34], vec![]]);
}

#[test]
fn the_shaded_lines_are_those_of_the_followed_wave_at_the_present_step() {
    let mut session = opened(&[("a.s", BARE.as_bytes()), ("l.json", br#"{"grid": [128], "workgroup": [64]}"#)]);
    for _ in 0..2 {
        session.go(RunCommand::Seek(3));
        let at_end = marks(&mut session, "/src/a.c");
        assert_eq!((at_end.with_code, at_end.run), (vec![1, 2, 3], vec![1, 3]));
        session.go(RunCommand::Seek(1));
        assert_eq!(marks(&mut session, "/src/a.c").run, [1]);
    }
    session.send(FollowWave { wave: 1 });
    assert!(marks(&mut session, "/src/a.c").run.is_empty());

    // An edit in the past makes another run, in which the branch is not taken.
    session.send(FollowWave { wave: 0 });
    session.go(RunCommand::Seek(3));
    marks(&mut session, "/src/a.c");
    session.go(RunCommand::Seek(0));
    let location = Location::named(0, "s8", None);
    session.edit_run(|_| crate::debugger::Edit::Set { location, value: 1 }).unwrap();
    session.go(RunCommand::Seek(3));
    assert_eq!(marks(&mut session, "/src/a.c").run, [1, 2]);
}

#[test]
fn a_wave_has_not_run_what_its_namesake_in_an_earlier_dispatch_has() {
    let program = include_bytes!("../../../../../static/examples/compiled/reduction.co");
    let launch = include_bytes!("../../../../../static/examples/compiled/reduction.json");
    let mut session = opened(&[("r.co", program), ("r.json", launch)]);
    assert_eq!(session.go(RunCommand::Run).state, "completed");
    // `partial_sums` loads on line 23, and `total` stores on line 41.
    let SourceMarks { with_code, run, .. } = marks(&mut session, "/examples/reduction.cl");
    assert_eq!([23, 41].map(|line| (with_code.contains(&line), run.contains(&line))), [(true, false), (true, true)]);
}

#[test]
fn a_dropped_file_joins_and_is_quoted_only_if_it_is_the_right_one() {
    let mut session = opened(&[("a.s", BARE.as_bytes())]);
    assert_eq!(states(&mut session), [("a.c".into(), SourceState::Missing)]);
    assert_eq!(fault(&mut session), ("a.c:3".into(), None));
    let step = session.send(GetStatus).step;

    let joined = OpenedFiles { is_other_work: false, refusal: None, notes: Vec::new() };
    assert_eq!(drop_files(&mut session, &[("a.c", b"one\ntwo\nthree\n")]), joined);
    assert_eq!((states(&mut session)[0].1, fault(&mut session).1), (SourceState::Differs, None));

    let resaved = format!("\u{feff}{}", A_C.replace('\n', "\r\n"));
    assert_eq!(drop_files(&mut session, &[("a.c", resaved.as_bytes())]), joined);
    assert_eq!((states(&mut session)[0].1, fault(&mut session).1), (SourceState::Right, Some(ABORT.into())));
    assert_eq!(session.send(GetSourceText { file: "/src/a.c".into() }), A_C);

    for (name, text) in [("a.c", "wrong again"), ("b.h", "unsigned code[] = {0xbf800000, 0xbf810000};")] {
        let outcome = drop_files(&mut session, &[(name, text.as_bytes())]);
        assert!(!outcome.is_other_work && outcome.refusal.is_some());
    }
    assert_eq!((states(&mut session)[0].1, session.send(GetStatus).step), (SourceState::Right, step));

    session.send(Travel::Undo);
    assert_eq!(states(&mut session)[0].1, SourceState::Differs);
}

#[test]
fn links_and_saved_files_carry_the_source_and_links_no_other_file() {
    let mut session = opened(&[("a.c", A_C.as_bytes()), ("a.s", BARE.as_bytes())]);
    session.document.files.insert("source:*/secret.h".into(), "secret".into());
    let ((address, contents), file) = (link(&mut session), session.send(Save).bytes);
    assert!(contents.contains("source file a.c: 38 bytes") && !contents.contains("secret"), "{contents}");
    for bytes in [address.as_bytes(), &file] {
        assert_eq!(fault(&mut opened(&[("", bytes)])).1.as_deref(), Some(ABORT));
    }
}

#[test]
fn source_does_not_replace_a_program_without_debug_information() {
    let mut session = Session::with("s_nop 7", "gfx900", "{}");
    let refusal = drop_files(&mut session, &[("k.hip", b"__global__ void k() {}")]).refusal.unwrap();
    assert!(refusal.contains("compile it with -g") && refusal.contains("hipcc"), "{refusal}");
    assert!(drop_files(&mut session, &[("k.h", b"unsigned code[] = {0xbf800000, 0xbf810000};")]).is_other_work);
}

#[test]
fn a_header_without_source_gives_way_to_its_caller() {
    let fixture = |name| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../code/src/object/debug/tests/fixtures");
        std::fs::read(format!("{folder}/{name}")).unwrap()
    };
    let mut session = opened(&[("plain.o", &fixture("plain.o"))]);
    let files = session.send(GetSourceFiles { shown: String::new() });
    let header = files.into_iter().find(|file| file.name == "scale.h").unwrap().path;
    let row = session.send(FindSourceLine { file: header, line: 6 }).unwrap();
    let site = session.rows.code(row).unwrap().0;
    assert_eq!(session.whereabouts(site), "shapes.hip:42");
    drop_files(&mut session, &[("scale.h", &fixture("scale.h"))]);
    assert_eq!(session.whereabouts(site), "scale.h:6");
    assert_eq!(states(&mut session)[1], ("scale.h".into(), SourceState::Unverified));
}

#[test]
fn a_trap_in_a_library_function_is_told_by_the_line_of_the_call() {
    let text = r#".file 1 "a.c"
        .file 2 "/opt/rocm/include/hip/hip_assert.h"
        .loc 1 7
        s_call_b64 s[30:31], fail
        s_endpgm
        fail:
        .loc 2 90
        s_trap 2"#;
    let mut session = Session::with(text, "gfx900", "{}");
    assert_eq!(fault(&mut session).0, "a.c:7");
    assert_eq!(session.send(GetProblems).problems.remove(0).at.unwrap().place.label, "a.c:7");
    assert_eq!((marks(&mut session, "a.c").current, states(&mut session).len()), (Some(7), 1));
}

#[test]
fn the_guessed_launch_takes_names_and_types_unless_the_work_is_older_than_that() {
    let form = opened(&[("t.co", TRANSPOSE)]).send(GetLaunch).form.unwrap();
    let labels: Vec<_> = form.dispatches[0].arguments.iter().map(|argument| &*argument.label).collect();
    assert_eq!(labels, ["const float *in", "float *out", "int rows", "int columns"]);
    assert_eq!(
        (&*form.buffers[1].name, &*form.buffers[1].ty, &*form.dispatches[0].arguments[2].kind),
        ("out", "f32", "i32")
    );

    let mut older = Document::default();
    older.source.bytes = TRANSPOSE.into();
    let form = opened(&[("t.wavestep", &saved::write(&older).unwrap())]).send(GetLaunch).form.unwrap();
    assert_eq!((&*form.buffers[1].name, &*form.buffers[1].ty), ("arg1", "u32"));
}

#[test]
fn an_exported_rewrite_keeps_its_lines_and_its_source() {
    let mut session = opened(&[("t.co", TRANSPOSE)]);
    session.document.passes = Some(vec!["assert:transpose+0x0, s0 == s0".into()]);
    session.send(SetView { key: "mode".into(), value: Some("rewrite".into()) });
    for kind in ["co", "s"] {
        let Download { name, bytes } = session.send(Export { kind: kind.into() });
        assert!(name.contains("rewritten"));
        let mut exported = opened(&[(&name, &bytes), ("t.json", TRANSPOSE_LAUNCH)]);
        assert_eq!(fault(&mut exported), ("transpose.hip:40".into(), Some(STORE.into())), "{kind}");
    }
}
