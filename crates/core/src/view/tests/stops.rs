//! Breakpoints and watchpoints stay with what they were set on.

use super::*;

fn labels(session: &mut Session) -> Vec<String> {
    session.send(GetStops).into_iter().map(|stop| stop.label).collect()
}

fn watch(session: &mut Session, location: Location, is_watched: bool) -> Vec<String> {
    session.send(SetWatchpoint { location, is_watched });
    labels(session)
}

#[test]
fn a_breakpoint_follows_its_instruction_in_hex_and_in_a_macro() {
    let in_macro = |body| format!(".macro m\n{body}\n.endm\nm");
    let cases = [
        ("bf800001 bf810000".to_owned(), "bf800007 bf800001 bf810000".to_owned(), "bf800001".to_owned()),
        (in_macro("s_nop 1\ns_endpgm"), in_macro("s_nop 7\ns_nop 1\ns_endpgm"), in_macro("s_nop 1")),
    ];
    for (text, longer, shorter) in cases {
        let mut session = Session::with(&text, "gfx900", "{}");
        session.send(ToggleBreakpoint { row: 1 });
        session.send(SetText { text: longer.into() });
        assert_eq!(session.send(GetStops)[0].row, Some(2));
        session.send(SetText { text: shorter.into() });
        assert_eq!(labels(&mut session), ["breakpoint at s_endpgm"]);
    }
}

#[test]
fn an_assertion_follows_its_instruction_within_a_line_of_hex() {
    let mut session = Session::with("bf800001 bf810000", "gfx900", "{}");
    session.send(SetPasses { passes: Some(vec!["assert:line 1 instruction 2, v0 < 64".into()]) });
    for text in ["bf800001", "bf800007 bf800001 bf810000"] {
        session.send(SetText { text: text.into() });
    }
    assert_eq!(session.document.passes, Some(vec!["assert:line 1 instruction 3, v0 < 64".into()]));
}

#[test]
fn a_breakpoint_follows_its_instruction_in_the_handler() {
    let mut session = Session::with("s_endpgm", "gfx900", "{}");
    session.send(SetHandler { change: HandlerChange::Text("s_nop 1\ns_sethalt 1".into()) });
    session.send(ToggleBreakpoint { row: 3 });
    for text in ["s_\ns_nop 1\ns_sethalt 1", "s_nop 0\ns_nop 1\ns_sethalt 1"] {
        session.send(SetHandler { change: HandlerChange::Text(text.into()) });
    }
    assert_eq!(labels(&mut session), ["line 3 of the trap handler: s_sethalt 1"]);
}

#[test]
fn removing_a_stop_twice_does_not_bring_it_back() {
    let mut session = exchange();
    [1, 2].into_iter().for_each(|row| session.send(ToggleBreakpoint { row }));
    let stops = session.send(GetStops);
    [0, 0].into_iter().for_each(|index| session.send(RemoveStop { id: stops[index].id.clone() }));
    assert_eq!(session.send(GetStops), stops[1..]);
}

#[test]
fn a_watch_belongs_to_its_lane_its_workgroup_and_its_bytes() {
    let mut session = exchange();
    let lane = |lane| Location::named(0, "v0", Some(lane));
    watch(&mut session, lane(5), true);
    assert_eq!(session.registers(NumberFormat::Hex).vectors[0].watched, 1 << 5);
    assert_eq!(watch(&mut session, lane(9), false), ["v0 in lane 5 of wave 0"]);
    session.send(ClearStops);

    let first = session.location("@lds", NumberFormat::U32, 1);
    watch(&mut session, first, true);
    session.send(FollowWave { wave: 1 });
    let same = session.location("@lds", NumberFormat::U32, 1);
    assert_eq!(watch(&mut session, same, true), ["LDS + 0x4 of workgroup 0"]);
    session.send(FollowWave { wave: 2 });
    let (word, byte) = (session.location("@lds", NumberFormat::U32, 1), session.location("@lds", NumberFormat::U8, 5));
    assert_eq!(watch(&mut session, word, true), ["LDS + 0x4 of workgroup 0", "LDS + 0x4 of workgroup 1"]);
    assert_eq!(watch(&mut session, byte, false), ["LDS + 0x4 of workgroup 0"]);
}

#[test]
fn a_watch_moves_with_its_buffer() {
    let launch = |count| format!(r#"{{"buffers": [{{"name": "a", "count": {count}}}, {{"name": "b", "count": 8}}]}}"#);
    let mut session = Session::with("s_endpgm", "gfx900", &launch(8));
    let element = session.location("b", NumberFormat::U32, 1);
    let before = watch(&mut session, element, true);
    let swapped = r#"{"buffers": [{"name": "b", "count": 8}, {"name": "a", "count": 8}]}"#.to_owned();
    for json in ["{".into(), launch(1 << 20), swapped] {
        session.send(SetLaunchJson { json });
    }
    assert_eq!(labels(&mut session), before);
}
