//! No change loses work for good: it can be undone, and what it ends is set aside.

use super::*;

const ARRAYS: &str = "uint32_t first[] = {0xbf800000, 0xbf810000};\nuint32_t second[] = {0x7e000281, 0xbf810000};";

fn set(session: &mut Session, name: &str, text: &str) -> Result<(), Failure> {
    let location = Location::named(0, name, None);
    session.try_send(SetValue { location, format: NumberFormat::U32, text: text.into() })
}

fn edited() -> Session {
    let mut session = exchange();
    session.go(RunCommand::Seek(5));
    set(&mut session, "s4", "1").unwrap();
    session
}

fn keep(session: &mut Session, fresh_id: &str) -> Kept {
    session.settle();
    session.send(Keep { fresh_id: fresh_id.into() })
}

fn undo(session: &mut Session) -> String {
    session.send(Travel::Undo).unwrap().step
}

fn pick(session: &mut Session, name: &str) {
    session.send(PickEntry { name: name.into(), target: None });
}

#[test]
fn every_kind_of_change_is_undone_and_redone_to_the_byte() {
    let changes: [fn(&mut Session); 9] = [
        |it| it.send(SetText { text: "s_endpgm".into() }),
        |it| it.send(SetTarget { target: Some("gfx1100".into()) }),
        |it| it.send(ReplaceLaunch { json: None }),
        |it| it.send(SetHandler { change: HandlerChange::Text("s_endpgm".into()) }),
        |it| it.send(ToggleBreakpoint { row: 2 }),
        |it| it.send(SetPasses { passes: Some(vec!["insert-nops".into()]) }),
        |it| set(it, "s9", "7").unwrap(),
        |it| _ = it.go(RunCommand::Restart),
        |it| it.send(OpenFile { name: String::new(), bytes: ARRAYS.into() }),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut session = edited();
        let before = keep(&mut session, "a");
        change(&mut session);
        let after = keep(&mut session, "b");
        assert_ne!(before, after, "{index}");
        undo(&mut session);
        assert_eq!(keep(&mut session, "c"), before, "{index}");
        session.send(Travel::Redo);
        assert_eq!(keep(&mut session, "d"), after, "{index}");
    }
}

#[test]
fn a_burst_of_typing_is_one_step_and_moving_about_is_none() {
    let mut session = exchange();
    for comment in ["; a", "; ab", "; abc"] {
        session.send(RequestFlag::GoesOnTyping);
        session.send(SetText { text: format!("{EXCHANGE}{comment}").into() });
    }
    session.go(RunCommand::Seek(9));
    assert_eq!(undo(&mut session), "the edit of the source");
    assert_eq!((session.send(GetText).bytes, session.settle().step), (EXCHANGE.into(), 9));
    assert_eq!(session.send(GetHistory).undo, None);
}

#[test]
fn a_run_and_its_edit_outlast_a_moments_error_even_through_a_reload() {
    let mut session = edited();
    let registers = session.registers(NumberFormat::Hex);
    session.send(SetText { text: format!("{EXCHANGE}/").into() });
    let Kept { id, ownership, file, amendment, .. } = keep(&mut session, "a");
    let mut reloaded = Session::default();
    reloaded.send(Reopen { id, ownership, file, amendment });
    for mut session in [session, reloaded] {
        session.send(SetText { text: format!("{EXCHANGE}// note").into() });
        assert_eq!((session.settle().step, session.registers(NumberFormat::Hex)), (5, registers.clone()));
    }
}

#[test]
fn other_code_says_what_became_of_the_edits() {
    let mut session = edited();
    session.send(SetText { text: format!("s_nop 0\n{EXCHANGE}").into() });
    assert!(session.settle().message.unwrap().starts_with("This is a new run. Your edit belongs"));
}

#[test]
fn an_edit_in_the_past_asks_before_it_forgets_a_later_one() {
    let mut session = edited();
    session.go(RunCommand::Seek(2));
    assert!(set(&mut session, "s9", "1").unwrap_err().kind == FailureKind::Question);
    session.send(RequestFlag::IsConfirmed);
    set(&mut session, "s9", "1").unwrap();
    assert_eq!(session.send(GetTimeline).iter().map(|mark| mark.step).collect::<Vec<_>>(), [2]);
}

#[test]
fn cutting_all_and_pasting_it_back_changes_nothing() {
    let text = format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n{EXCHANGE}");
    let mut session = Session::with(&text, "gfx900", EXCHANGE_LAUNCH);
    session.send(ToggleBreakpoint { row: 11 });
    session.go(RunCommand::Run);
    let before = keep(&mut session, "a").file;
    session.send(SetText { text: Vec::new() });
    assert!(session.send(GetSource).awaits_text);
    session.send(SetText { text: text.into() });
    assert_eq!(keep(&mut session, "a").file, before);
}

#[test]
fn each_array_has_its_own_target_launch_and_breakpoints() {
    let mut session = Session::default();
    session.send(OpenFile { name: String::new(), bytes: ARRAYS.into() });
    session.send(SetTarget { target: Some("gfx803".into()) });
    session.send(SetLaunchJson { json: r#"{"grid": [640]}"#.into() });
    session.send(ToggleBreakpoint { row: 2 });
    let stops = session.send(GetStops);
    pick(&mut session, "second");
    assert!(session.send(GetSource).target_is_guess && session.send(GetLaunch).is_default);
    assert_eq!(session.send(GetStops), []);
    pick(&mut session, "first");
    assert_eq!((session.send(GetSource).target.unwrap(), session.send(GetStops)), ("gfx803".into(), stops));
    let exported: serde_json::Value =
        serde_json::from_slice(&session.send(Export { kind: "json".into() }).bytes).unwrap();
    assert_eq!(exported, serde_json::json!({"entry": "first", "grid": [640]}));
}

#[test]
fn editing_as_assembly_makes_new_work_with_the_same_breakpoints() {
    let mut session = Session::default();
    session.send(OpenFile { name: String::new(), bytes: ARRAYS.into() });
    session.send(ToggleBreakpoint { row: 2 });
    assert_eq!(keep(&mut session, "header").title, "first");
    session.send(EditAsAssembly);
    assert_eq!(keep(&mut session, "assembly").id, "assembly");
    assert!(session.send(GetStops)[0].label.ends_with(": s_endpgm"));
    undo(&mut session);
    assert_eq!((keep(&mut session, "other").id, session.send(GetText).bytes), ("header".into(), ARRAYS.into()));
}

#[test]
fn the_users_handler_outlasts_the_built_in_one_and_a_launch_file() {
    let (mut session, own) = (exchange(), "s_nop 5\ns_endpgm");
    let mut change = |change| session.send(SetHandler { change });
    change(HandlerChange::Text(own.into()));
    change(HandlerChange::Kind("builtin".into()));
    change(HandlerChange::Text("s_endpgm".into()));
    let labels: Vec<_> = session.send(GetHandler).kinds.into_iter().map(|kind| kind.label).collect();
    assert_eq!(labels, ["Built-in handler", "Your own handler", "Your own: handler-2.txt", "No handler"]);
    session.send(SetHandler { change: HandlerChange::Kind("own:handler.txt".into()) });
    session.send(ReplaceLaunch { json: Some(r#"{"grid": [64]}"#.into()) });
    assert_eq!(session.send(GetHandler).text.as_deref(), Some(own));
}

#[test]
fn large_inputs_are_given_once_and_amended() {
    let mut session = Session::with(&format!("{EXCHANGE};{}", "x".repeat(300_000)), "gfx900", EXCHANGE_LAUNCH);
    let first = keep(&mut session, "a");
    session.go(RunCommand::Seek(7));
    let Kept { id, ownership, file, amendment, .. } = keep(&mut session, "b");
    assert!(file.is_empty() && amendment.len() < 1000 && id == "a");
    let mut copy = Session::default();
    copy.send(Reopen { id, ownership, file: first.file, amendment });
    assert_eq!((copy.settle().step, copy.send(Save).bytes), (7, session.send(Save).bytes));
}

#[test]
fn only_a_change_makes_an_example_the_users_own() {
    let mut session = exchange();
    session.go(RunCommand::Run);
    assert_eq!(keep(&mut session, "a").ownership, Ownership::Borrowed);
    session.send(ToggleBreakpoint { row: 0 });
    assert_eq!(keep(&mut session, "a").ownership, Ownership::Own);
}

#[test]
fn a_paste_is_called_after_what_it_holds() {
    for (text, title) in
        [(".text\n; Adds  two.\ns_endpgm", "Adds two."), ("scale: s_endpgm", "scale"), ("", "an empty page")]
    {
        let mut session = Session::default();
        session.send(OpenFile { name: String::new(), bytes: text.into() });
        assert_eq!(session.send(GetSource).title, title);
    }
}

#[test]
fn a_wave_size_that_the_descriptor_lacks_and_a_wide_scc_are_refused() {
    let kernel = "k: s_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n\
                  .amdhsa_wavefront_size32 1\n.end_amdhsa_kernel";
    let mut session = Session::with(kernel, "gfx1100", "{}");
    assert!(session.try_send(SetWave { wave: Some(64) }).unwrap_err().message.contains("says wave32"));
    assert!(set(&mut session, "scc", "2").unwrap_err().message.contains("one bit"));
    set(&mut session, "scc", "1").unwrap();
}

fn code(session: &Session) -> Option<Vec<u8>> {
    session.code.as_ref().ok().filter(|code| !code.has_errors()).map(|code| code.program().bytes_at(0).to_vec())
}

#[test]
fn a_dropped_file_is_used_undone_and_shared() {
    let mut session = Session::default();
    let source = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n.include \"lib/a.inc\"";
    session.send(OpenFile { name: "k.s".into(), bytes: source.into() });
    assert!(code(&session).is_none());
    for count in [1, 2] {
        session.send(OpenFiles { files: vec![("a.inc".into(), 7)], bytes: format!("s_nop {count}").into() });
        assert_eq!(code(&session).unwrap(), [count, 0, 0x80, 0xbf]);
    }
    session.send(Travel::Undo);
    session.send(SetText { text: format!("{source}\n// note").into() });
    let (Link::Url { address, .. }, saved) = (session.send(GetLink { base: String::new() }), session.send(Save)) else {
        panic!("the link is small")
    };
    for bytes in [address.into(), saved.bytes] {
        let mut other = Session::default();
        other.send(OpenFile { name: String::new(), bytes });
        assert_eq!([code(&session), code(&other)].map(Option::unwrap), [[1, 0, 0x80, 0xbf]; 2]);
    }
}
