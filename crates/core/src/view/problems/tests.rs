//! The Problems panel.

use super::*;

const UNWAITED: &str = "
    v_lshlrev_b32 v1, 2, v0
    ds_read_b32 v2, v1
    ds_read_b32 v3, v1
    s_waitcnt lgkmcnt(1)
    v_add_u32 v2, v2, v3
    s_endpgm";

fn check(session: &mut Session) -> ProblemsView {
    while session.send(Check { steps: 50_000 }).busy {}
    session.send(GetProblems)
}

#[test]
fn a_problem_links_both_instructions_and_is_marked_in_the_listing_and_on_the_timeline() {
    let mut session = Session::with(UNWAITED, "gfx900", r#"{"grid": [128], "workgroup": [64]}"#);
    assert_eq!(session.send(GetProblems).state, CheckState::Checking);
    let view = check(&mut session);
    assert_eq!((view.state, view.checked, view.total), (CheckState::Done, 12, 1));
    let problem = &view.problems[0];
    let at = problem.at.as_ref().unwrap();
    assert_eq!((at.place.row, at.count, at.step), (Some(4), 2, 4));
    assert!(problem.message.contains(&Phrase::Link(RowLink { row: Some(2), label: "line 4".into(), source: None })));
    assert!(problem.message.contains(&Phrase::Code("s_waitcnt lgkmcnt(0)".into())));
    assert_eq!((problem.fix, view.fixable), (Some(crate::machine::CODE_BASE + 24), 1));

    assert_eq!(session.send(GetListing { rows: 4..5 }).rows[0].problems[0].title, "Missing wait");
    assert_eq!(session.send(GetTimeline)[0].step, 4);

    session.send(SetText { text: UNWAITED.replace("(1)", "(0)").into() });
    assert_eq!(check(&mut session).total, 0);
}

#[test]
fn a_problems_step_follows_the_order_in_which_the_user_steps_the_waves() {
    let mut session = Session::with(UNWAITED, "gfx900", r#"{"grid": [128], "workgroup": [128]}"#);
    check(&mut session);
    session.send(FollowWave { wave: 1 });
    session.go(RunCommand::Step);
    assert_eq!(check(&mut session).problems[0].at.as_ref().unwrap().step, 5);
}

#[test]
fn an_endless_run_is_checked_only_as_far_as_the_user_wants() {
    let mut session = Session::with("again: s_branch again", "gfx900", "{}");
    let view = check(&mut session);
    assert_eq!((view.state, view.checked), (CheckState::Stopped, 1_000_000));
    session.send(CheckToEnd { goes_on: true });
    assert!(session.send(Check { steps: 99 }).busy);
    session.send(CheckToEnd { goes_on: false });
    assert_eq!(check(&mut session).checked, 1_000_100);
}

#[test]
fn the_listing_has_live_vgprs_and_each_loads_arrow_to_its_wait() {
    let source = UNWAITED.replace("s_endpgm", "s_waitcnt lgkmcnt(0)\nds_write_b32 v1, v2\ns_endpgm");
    let view = Session::with(&source, "gfx900", "{}").send(GetListing { rows: 0..8 });
    let live: Vec<_> = view.rows.iter().map(|row| row.live_vgprs.unwrap()).collect();
    assert_eq!(live, [1, 1, 2, 3, 3, 2, 2, 0]);
    assert_eq!(view.peak, Some(Peak { vgprs: 3, agprs: 0, row: 3 }));
    assert_eq!(view.wait_arrows.iter().map(|it| (it.from, it.to)).collect::<Vec<_>>(), [(1, 3), (2, 5)]);
}

#[test]
fn an_arrow_goes_round_a_loop_to_its_wait() {
    let source = "top: s_waitcnt lgkmcnt(0)\nds_read_b32 v2, v1\ns_branch top";
    let view = Session::with(source, "gfx900", "{}").send(GetListing { rows: 0..9 });
    assert_eq!(view.wait_arrows.iter().map(|it| (it.from, it.to)).collect::<Vec<_>>(), [(2, 1)]);
}

fn titles(session: &mut Session) -> Vec<String> {
    let view = check(session);
    assert_eq!(view.total, view.problems.len());
    view.problems.into_iter().map(|problem| problem.title).collect()
}

const NULL_STORE: &str = "v_mov_b32 v2, 0\nv_mov_b32 v3, 0\nglobal_store_dword v[2:3], v0, off\ns_endpgm";

#[test]
fn whatever_keeps_a_launch_from_its_proper_end_is_a_problem() {
    let stuck = "s_barrier_wait -1\ns_endpgm";
    for (source, target, launch, title) in [
        (NULL_STORE, "gfx900", "{}", "Halted"),
        (NULL_STORE, "gfx900", r#"{"trap": {"handler": "none"}}"#, "Faulted"),
        ("s_sethalt 1\ns_endpgm", "gfx900", "{}", "Halted"),
        (stuck, "gfx1200", r#"{"workgroup": [64]}"#, "Deadlock"),
        ("again: s_branch again", "gfx900", r#"{"max_instructions": 1000000}"#, "Instruction limit"),
        ("exp mrt0 v0, v0, v0, v0\ns_endpgm", "gfx900", "{}", "Unsupported instruction"),
        ("s_endpgm", "gfx900", r#"{"workgroup": [2000]}"#, "The launch cannot start"),
        ("s_endpgm", "gfx900", r#"{"grid": "#, "The launch cannot start"),
        ("s_endpgm", "gfx900", r#"{"grid": [4], "workgroup": [256]}"#, "Grid smaller than a workgroup"),
        ("v_mov_b32 v1, 0x10000\nds_write_b32 v1, v0\ns_endpgm", "gfx900", "{}", "Out of range"),
    ] {
        assert_eq!(titles(&mut Session::with(source, target, launch)), [title], "{source} with {launch}");
    }
    assert_eq!(titles(&mut Session::with("s_trap 3\ns_endpgm", "gfx900", r#"{"grid": [100]}"#)), [""; 0]);
}

#[test]
fn waves_that_halt_in_one_place_are_one_problem_which_leads_to_the_first() {
    let mut session = Session::with(NULL_STORE, "gfx900", r#"{"grid": [512], "workgroup": [64]}"#);
    let at = check(&mut session).problems.remove(0).at.unwrap();
    assert_eq!((&*at.place.label, at.count, at.wave, at.step), ("line 3", 8, 0, 2));
}

#[test]
fn the_users_own_run_shows_a_fault_that_the_checks_have_not_come_to() {
    let mut session = Session::with(NULL_STORE, "gfx900", "{}");
    session.send(CheckToEnd { goes_on: false });
    session.go(RunCommand::Run);
    assert_eq!(titles(&mut session), ["Halted"]);
    assert_eq!(session.send(GetProblems).state, CheckState::Stopped);
}

#[test]
fn a_fault_is_a_problem_even_if_the_handler_ends_the_wave() {
    let mut session = Session::with(NULL_STORE, "gfx900", "{}");
    session.send(SetHandler { change: HandlerChange::Text("s_endpgm".into()) });
    assert_eq!(session.go(RunCommand::Run).state, "completed");
    assert_eq!(titles(&mut session), ["Memory violation"]);
}

#[test]
fn a_handlers_damage_is_a_problem_after_its_waves_are_gone() {
    let mut session = Session::with("s_trap 3\ns_nop 0\ns_endpgm", "gfx900", r#"{"grid": [19200], "workgroup": [64]}"#);
    let handler = "s_add_u32 ttmp0, ttmp0, 8\ns_rfe_b64 ttmp[0:1]";
    session.send(SetHandler { change: HandlerChange::Text(handler.into()) });
    let problem = check(&mut session).problems.remove(0);
    let at = problem.at.unwrap();
    assert_eq!((&*problem.title, &*at.place.label, at.count), ("Handler damage", "line 2 of the trap handler", 300));
    let Phrase::Words(changes) = &problem.message[2] else { panic!("{:?}", problem.message) };
    assert!(changes.contains("pc: line 3, ") && changes.contains(" instead of line 2, "), "{changes}");
}

#[test]
fn a_guessed_launch_stays_one_until_the_user_changes_its_work() {
    let described = format!(
        "k: {UNWAITED}
        .rodata
        .p2align 6
        .amdhsa_kernel k
          .amdhsa_next_free_vgpr 4
          .amdhsa_next_free_sgpr 1
        .end_amdhsa_kernel
        .amdgpu_metadata
        amdhsa.kernels:
          - .name: k
            .symbol: k.kd
            .args:
              - {{ .offset: 0, .size: 8, .value_kind: global_buffer, .type_name: 'float*' }}
              - {{ .offset: 8, .size: 4, .value_kind: by_value, .type_name: float }}
        .end_amdgpu_metadata"
    );
    for source in [UNWAITED, &described] {
        let mut session = Session::with(source, "gfx900", "{}");
        let marks = |session: &mut Session| -> Vec<_> {
            check(session).problems.into_iter().map(|it| (it.title, it.rests_on_guess)).collect()
        };
        let guessed = [("Guessed launch".to_owned(), false), ("Missing wait".to_owned(), true)];
        session.send(ReplaceLaunch { json: None });
        assert_eq!(marks(&mut session), guessed);
        let written = session.send(GetLaunch).json;
        session.send(SetLaunchJson { json: written });
        session.send(SetHandler { change: HandlerChange::Text("s_endpgm".into()) });
        assert_eq!(marks(&mut session), guessed);
        session.edit_launch(|keys| _ = keys.insert("grid".into(), serde_json::json!([512]))).unwrap();
        assert_eq!(marks(&mut session), [("Missing wait".to_owned(), false)]);
    }
}

#[test]
fn a_rule_that_is_not_checked_is_named_with_its_place() {
    let view = check(&mut Session::with("s_nop 0\nbuffer_wbinvl1\ns_endpgm", "gfx900", r#"{"grid": [128]}"#));
    let [(place, rule)] = &view.unchecked[..] else { panic!("{:?}", view.unchecked) };
    assert_eq!((view.total, &*place.label), (0, "line 2"));
    assert!(rule.starts_with("Waves synchronise through global memory"), "{rule}");
}

#[test]
fn lanes_that_are_masked_on_purpose_are_a_note_and_no_problem() {
    let store = "buffer_store_dword v0, v1, s[8:11], 0 offen\n";
    let launch = r#"{"registers": {"s[8:9]": 0, "s10": 64, "s11": "0x20000", "v1": "0x80000000"}}"#;
    let view = check(&mut Session::with(&store.repeat(3), "gfx900", launch));
    let (place, sentence) = view.masked.unwrap();
    assert_eq!((view.total, view.problems.len(), place.row), (0, 0, Some(0)));
    assert!(sentence.contains("here and in 2 more instructions"), "{sentence}");
}

#[test]
fn a_global_race_names_its_element_and_links_the_other_access() {
    let source = "s_cmp_eq_u32 s2, 0\ns_cbranch_scc0 read\nglobal_store_dword v1, v0, s[8:9]\nread:
        global_load_dword v2, v1, s[8:9]";
    let launch = r#"{"grid": [128], "workgroup": [64], "buffers": [{"name": "x", "shape": [2, 4]}],
        "registers": {"s[8:9]": {"buffer": "x"}, "v1": 24}}"#;
    let problem = check(&mut Session::with(source, "gfx900", launch)).problems.remove(0);
    assert_eq!((&*problem.title, &*problem.at.unwrap().place.label), ("Global race", "line 5"));
    assert!(problem.message.contains(&Phrase::Code("x[1, 2]".into())), "{:?}", problem.message);
    assert!(problem.message.iter().any(|it| matches!(it, Phrase::Link(link) if link.label == "line 3")));
}

#[test]
fn a_dump_gives_its_own_cause_and_its_code_is_checked_only_once_it_is_stepped() {
    let dump = "wave_1: pc=0x1004 (stopped, reason: ASSERT_TRAP)\nm0: 00000000 mode: 000003c0\n\
        Disassembly for function f:\n    0x1000 <+0>: ds_write_b32 v1, v2\n => 0x1008 <+8>: s_trap 2\n";
    let mut session = Session::default();
    session.send(OpenExample { text: dump.into(), target: Some("gfx900".into()), ..OpenExample::default() });
    let view = check(&mut session);
    assert_eq!((view.state, view.total, &*view.problems[0].title), (CheckState::Dump, 1, "Crash dump"));
    assert!(matches!(&view.problems[0].message[0], Phrase::Words(words) if words.contains("s_trap 2 (abort)")));
    assert_eq!(session.send(GetTimeline), []);

    session.go(RunCommand::Step);
    let view = check(&mut session);
    assert_eq!((view.state, &*view.problems[0].title), (CheckState::Done, "Guessed launch"));
}
