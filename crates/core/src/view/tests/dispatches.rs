//! Several dispatches on one timeline, and what they print.

use crate::view::*;

/// `double` has two waves and `add` one. Each changes `x[lane]` through v1.
const KERNELS: &str = "
double: v_lshlrev_b32 v2, 2, v0
    global_load_dword v1, v2, s[8:9]
    s_waitcnt 0
    v_lshlrev_b32 v1, 1, v1
    global_store_dword v2, v1, s[8:9]
    s_endpgm
add: v_lshlrev_b32 v2, 2, v0
    global_load_dword v3, v2, s[8:9]
    s_waitcnt 0
    v_add_u32 v3, 1, v3
    global_store_dword v2, v3, s[8:9]
    s_endpgm";

const LAUNCH: &str = r#"{"buffers": [{"name": "x", "count": 128, "init": "iota"}], "dispatches": [
    {"entry": "double", "workgroup": [128], "registers": {"s[8:9]": {"buffer": "x"}}},
    {"entry": "add", "workgroup": [64], "registers": {"s[8:9]": {"buffer": "x"}}}]}"#;

fn ended() -> Session {
    let mut session = Session::with(KERNELS, "gfx900", LAUNCH);
    assert_eq!(session.go(RunCommand::Run).state, "completed");
    session
}

fn x(session: &mut Session, index: u64) -> Option<u64> {
    session.location("x", NumberFormat::U32, index).read(session.debugger().unwrap().machine())
}

#[test]
fn who_wrote_crosses_into_the_dispatch_before_but_registers_do_not() {
    let mut session = ended();
    assert_eq!([x(&mut session, 5), x(&mut session, 100)], [Some(11), Some(200)]);
    let location = session.location("x", NumberFormat::U32, 100);
    let status = session.go(RunCommand::WhoWrote(location));
    assert_eq!((status.step, status.wave), (10, 1));

    session.go(RunCommand::Seek(15));
    assert_eq!(session.go(RunCommand::WhoWrote(Location::named(0, "v1", Some(0)))).step, 15);
    assert_eq!(session.go(RunCommand::WhoWrote(Location::named(0, "v3", Some(0)))).step, 13);
}

#[test]
fn a_step_crosses_into_the_next_dispatch_and_back() {
    let mut session = Session::with(KERNELS, "gfx900", LAUNCH);
    session.send(FollowWave { wave: 1 });
    session.go(RunCommand::Seek(11));
    let waves = |session: &mut Session| {
        let view = session.send(GetWaves { workgroups: 0..1 });
        (view.wave_count, view.followed, view.dispatch.unwrap())
    };
    assert_eq!(session.go(RunCommand::Step).step, 12);
    assert_eq!(waves(&mut session), (1, 0, "dispatch 1: add".into()));
    assert_eq!(session.go(RunCommand::StepBack).step, 11);
    assert_eq!(waves(&mut session), (2, 1, "dispatch 0: double".into()));
    assert!(session.send(GetTimeline).iter().any(|mark| mark.kind == MarkKind::Dispatch && mark.step == 12));
}

#[test]
fn the_form_repeats_reorders_and_removes_dispatches() {
    let mut session = ended();
    for (index, edit, expected) in [
        (1, DispatchEdit::MoveEarlier, 12),
        (0, DispatchEdit::Repeat, 14),
        (2, DispatchEdit::Remove, 7),
        (1, DispatchEdit::SetKernel("double".into()), 12),
    ] {
        session.send(EditDispatches { index, edit });
        session.go(RunCommand::Run);
        assert_eq!(x(&mut session, 5), Some(expected));
    }
    let launch = session.send(GetLaunch);
    session.send(SetLaunchForm { form: launch.form.unwrap() });
    assert_eq!(session.send(GetLaunch).json, launch.json);
}

#[test]
fn a_real_kernels_output_follows_time_travel() {
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/../../static/examples/compiled/reduction");
    let read = |extension| std::fs::read(format!("{examples}.{extension}")).unwrap();
    let mut session = Session::default();
    session.send(OpenFiles { files: vec![("reduction.co".into(), read("co").len())], bytes: read("co") });
    session.send(SetLaunchJson { json: String::from_utf8(read("json")).unwrap() });
    assert_eq!(session.go(RunCommand::Run).state, "completed");
    let output = session.send(GetOutput { rows: 0..100 });
    let last = output.calls.last().unwrap();
    // The sum of 0 to 1023.
    assert!(last.text.contains("523776") && last.who.starts_with("dispatch 1"), "{last:?}");
    session.go(RunCommand::Seek(last.step - 1));
    let earlier = session.send(GetOutput { rows: 0..0 });
    assert_eq!((earlier.total, earlier.printed), (output.total, output.total - 1));
}
