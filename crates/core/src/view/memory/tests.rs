use crate::view::*;

/// Lanes 0 to 5 store their numbers, but lane 4 stores 40.
const KERNEL: &str = "v_lshlrev_b32 v1, 2, v0\nv_writelane_b32 v0, 40, 4\nglobal_store_dword v1, v0, s[8:9]\ns_endpgm";
const LAUNCH: &str = r#"{"workgroup": [6], "registers": {"s[8:9]": {"buffer": "out"}},
    "buffers": [{"name": "out", "shape": [2, 4], "expect": {"values": [0, 1, 2, 3, 4, 5, 0, 7]}}]}"#;

fn compared(launch: &str) -> Session {
    let mut session = Session::with(KERNEL, "gfx900", launch);
    finish(&mut session);
    session
}

fn finish(session: &mut Session) {
    while session.send(Check { steps: 1 }).busy {}
}

fn results(session: &mut Session, selected: Option<u64>) -> ResultsView {
    session.send(GetResults { region: "out".into(), selected })
}

#[test]
fn wrong_and_unwritten_elements_are_known_before_the_user_has_run() {
    let mut session = compared(LAUNCH);
    let view = results(&mut session, Some(16));
    assert_eq!(view.summary, "2 of 8 elements end up wrong, off by up to 36.0. Nothing writes 2 elements.");
    assert_eq!(view.selected, "`out[1, 0]` ends as 40 and should be 4.");
    // out[0, 0] is written, though it keeps its value. out[1, 2] is right by chance.
    let map = session.send(GetErrorMap { region: "out".into(), width: 4, zoom: Zoom::default() });
    assert_eq!(map.errors, [0, 0, 0, 0, 255, 0, 0, 1]);
    assert_eq!(map.unwritten.iter().map(|&it| u8::from(it)).collect::<Vec<_>>(), [0, 0, 0, 0, 0, 0, 1, 1]);
    let problem = session.send(GetProblems).problems.into_iter().find(|it| it.title == "Wrong results");
    assert_eq!((problem.unwrap().buffer.as_deref(), session.settle().step), (Some("out"), 0));
}

#[test]
fn a_wrong_element_leads_to_its_last_write_from_any_step() {
    let mut session = compared(LAUNCH);
    let mut find = |place| session.send(FindMismatch { region: "out".into(), place }).unwrap();
    let [first, next, round] = [None, Some(16), Some(28)].map(|from| find(MismatchPlace::After(from)));
    assert_eq!([first.0, next.0, round.0, find(MismatchPlace::Before(Some(16))).0], [16, 28, 16, 28]);
    for _ in 0..2 {
        let status = session.go(RunCommand::WhoWroteLast(first.1));
        assert!(status.message.unwrap().starts_with("out[1, 0] was written by lane 4 of wave 0 at line 3, step 2."));
        assert_eq!(session.send(GetTrace).len(), 1);
    }
    assert!(session.go(RunCommand::WhoWroteLast(next.1)).message.unwrap().starts_with("Nothing has written out[1, 3]"));
}

#[test]
fn the_results_follow_an_edit_and_new_expected_values_keep_the_run() {
    let mut session = compared(LAUNCH);
    session.go(RunCommand::Seek(2));
    session.send(SetValue { location: Location::named(0, "v0", Some(4)), format: NumberFormat::U32, text: "4".into() });
    assert_eq!(results(&mut session, None).mismatches, None);
    finish(&mut session);
    assert_eq!(results(&mut session, None).mismatches, Some(1));

    session.send(SetLaunchJson { json: LAUNCH.replace("7]", r#"7], "atol": 7"#) });
    assert_eq!(session.settle().step, 2);
    finish(&mut session);
    assert_eq!(results(&mut session, Some(28)).selected, "`out[1, 3]` is never written: it stays 0, near enough to 7.");
    assert_eq!(session.send(GetProblems).results.unwrap(), "The expected values are met in out.");
}

#[test]
fn a_window_has_the_same_columns_of_each_row() {
    let mut session = compared(LAUNCH);
    session.go(RunCommand::Run);
    let rows = session.send(GetMemoryRows {
        region: "out".into(),
        format: NumberFormat::U32,
        width: 3,
        rows: 1..3,
        columns: 1..9,
    });
    let text = |cell: &Cell| format!("{}{}", cell.value, if cell.is_wrong { "!" } else { "" });
    assert_eq!(
        rows.iter().map(|row| row.iter().map(text).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>(),
        ["40! 5", "0!"]
    );
}
