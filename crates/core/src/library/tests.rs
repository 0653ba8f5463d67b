//! What the examples in the documentation leave out.

use std::thread;

use super::*;

fn program(source: &str) -> Program {
    Program::read(source, &Options::new().target("gfx942".parse().unwrap())).unwrap()
}

/// A private field could take any of these away unnoticed.
const _: () = {
    const fn is_portable<T: Clone + std::fmt::Debug + Send + Sync + Unpin + 'static>() {}
    is_portable::<(Diagnostic, Error, Instruction, Launch, Options, Program, Run, Status, Target, WaveSize)>();
    is_portable::<(Argument, Breakpoint, Buffer, CancelToken, Checks, LaunchBuilder, Location, RunOptions)>();
    is_portable::<(Pass, Rewrite, RewriteOptions, StopReason, Verification, WaveState, Writer)>();
};

#[test]
fn programs_and_runs_move_between_threads() {
    let (program, launch) = (program("s_nop 0\ns_endpgm"), Launch::default());
    let run = thread::scope(|scope| scope.spawn(|| program.run(&launch)).join().unwrap()).unwrap();
    assert_eq!((run.status(), run.instructions(), run.message()), (Status::Completed, 2, None));
}

#[test]
fn a_run_that_does_not_complete_is_no_error() {
    let launch = Launch::from_json(r#"{"max_instructions": 100}"#).unwrap();
    assert_eq!(program("again: s_branch again").run(&launch).unwrap().status(), Status::Limit);
    assert_eq!(program("s_trap 2").run(&launch).unwrap().status(), Status::Halted);
}

#[test]
fn a_launch_may_choose_the_entry() {
    let launch = Launch::from_json(r#"{"entry": "second"}"#).unwrap();
    assert_eq!(program("first: s_trap 2\nsecond: s_endpgm").run(&launch).unwrap().status(), Status::Completed);
}

#[test]
fn the_entry_of_the_options_outranks_that_of_the_launch() {
    let options = Options::new().target("gfx942".parse().unwrap()).entry("first");
    let program = Program::read("first: s_trap 2\nsecond: s_endpgm", &options).unwrap();
    let launch = Launch::from_json(r#"{"entry": "second"}"#).unwrap();
    assert_eq!(program.run(&launch).unwrap().status(), Status::Halted);
}

#[test]
fn raw_words_that_are_no_instruction_are_marked() {
    let options = Options::new().target("gfx1100".parse().unwrap()).wave(WaveSize::Wave64);
    let program = Program::from_machine_code([0xff; 4], &options).unwrap();
    let listed = program.instructions().remove(0);
    assert_eq!((listed.text.as_str(), listed.is_valid, program.wave().lanes()), (".long 0xffffffff", false, 64));
}

#[test]
fn a_built_launch_does_what_its_json_does() {
    let program = program("s_load_dwordx4 s[8:11], s[0:1], 0\ns_waitcnt lgkmcnt(0)\ns_endpgm");
    let json = r#"{"grid": [100, 2], "workgroup": [64], "lds_bytes": 16,
        "buffers": [{"name": "a", "type": "i16", "values": [-1, 2]}, {"name": "b", "type": "bf16", "count": 3, "init": "iota"},
            {"name": "c", "type": "f32", "count": 2, "init": "random", "address": "0x600000000000"}],
        "args": [{"buffer": "c", "offset": 4}, {"i32": -2}, {"f32": 1.5}],
        "registers": {"s20": 7, "v2": [3, 4], "s[22:23]": {"buffer": "a", "offset": 2}}}"#;
    let built = Launch::builder()
        .grid([100, 2])
        .workgroup([64])
        .lds_bytes(16)
        .buffer(Buffer::new("a", &[-1_i16, 2]))
        .buffer(Buffer::iota("b", ElementType::Bf16, 3))
        .buffer(Buffer::random("c", ElementType::F32, 2).at(0x6000_0000_0000))
        .argument(Argument::pointer("c", 4))
        .argument(-2_i32)
        .argument(1.5_f32)
        .register("s20", 7)
        .register_lanes("v2", [3, 4])
        .register_pointer("s[22:23]", "a", 2);
    let [from_json, built] = [Launch::from_json(json), built.build()].map(|launch| {
        let mut debugger = program.debug(&launch.unwrap()).unwrap();
        debugger.step();
        let scalars = ["s[8:9]", "s10", "s11", "s20", "s[22:23]"]
            .map(|name| debugger.read(&Location::register(0, name)).unwrap());
        assert_eq!(scalars, [0x6000_0000_0004, 0xffff_fffe, 0x3fc0_0000, 7, 0x7000_0000_0002]);
        assert_eq!((debugger.wave_count(), &debugger.read_lanes(0, "v2").unwrap()[..3]), (4, &[3, 4, 0][..]));
        ["a", "b", "c"].map(|name| debugger.buffer(name).unwrap())
    });
    assert_eq!(from_json, built);
}

#[test]
fn each_refusal_has_its_kind() {
    let program = program("s_endpgm");
    let unknown = Launch::builder().argument(Argument::pointer("x", 0)).build().unwrap();
    let errors = [
        ("sm_90".parse::<Target>().unwrap_err(), ErrorKind::Target),
        (Program::read("s_branch nowhere", &Options::new().target(program.target())).unwrap_err(), ErrorKind::Input),
        (Launch::from_json("{").unwrap_err(), ErrorKind::Launch),
        (
            Launch::builder().buffer(Buffer::zeros("x", ElementType::F64, u64::MAX)).build().unwrap_err(),
            ErrorKind::Launch,
        ),
        (program.run(&unknown).unwrap_err(), ErrorKind::Launch),
        (program.debug(&unknown).unwrap_err(), ErrorKind::Launch),
        (program.rewrite(&RewriteOptions::new().pass("none")).unwrap_err(), ErrorKind::Rewrite),
        (program.rewrite(&RewriteOptions::new().pass("assert:line 9, v0 < 1")).unwrap_err(), ErrorKind::Rewrite),
    ];
    for (error, kind) in errors {
        assert_eq!((error.kind(), error.diagnostics().is_empty()), (kind, false), "{error}");
    }
}

#[test]
fn state_that_does_not_exist_is_refused_and_changes_nothing() {
    let launch = Launch::builder().buffer(Buffer::zeros("x", ElementType::U8, 16)).build().unwrap();
    let mut debugger = program("s_mov_b32 s4, 0x12345\ns_endpgm").debug(&launch).unwrap();
    let absent = [
        Location::register(1, "s4"),
        Location::register(1, "pc"),
        Location::register(0, "q7"),
        Location::register(0, "s[4:7]"),
        Location::lane(0, "v0", 64),
        Location::buffer("y", 0, 1),
        Location::buffer("x", 13, 4),
        Location::buffer("x", u64::MAX, 4),
        Location::buffer("x", 0, 0),
        Location::buffer("x", 0, 9),
        Location::global(8, 4),
        Location::lds(1, 0, 4),
        Location::lds(0, u32::MAX, 4),
        Location::scratch(0, 64, 0, 4),
        Location::scratch(0, 0, u32::MAX, 4),
    ];
    for location in absent {
        let errors =
            [debugger.read(&location).err(), debugger.write(&location, 1).err(), debugger.who_wrote(&location).err()];
        assert_eq!(errors.map(|error| error.map(|it| it.kind())), [Some(ErrorKind::State); 3], "{location:?}");
    }
    for (location, bits) in
        [(Location::buffer("x", 0, 1), 256), (Location::register(0, "s4"), 1 << 32), (Location::register(0, "scc"), 2)]
    {
        assert!(debugger.write(&location, bits).is_err(), "{location:?}");
    }
    for breakpoint in [Breakpoint::Offset(4), Breakpoint::Offset(u64::MAX), Breakpoint::Line(3)] {
        assert!(debugger.add_breakpoint(breakpoint).is_err());
    }
    assert!(debugger.read(&Location::register(0, "v0")).is_err() && debugger.follow_wave(1).is_err());
    assert_eq!((debugger.steps(), debugger.buffer("x").unwrap()), (0, vec![0; 16]));
}

#[test]
fn breakpoints_stop_a_run_both_ways_and_an_edit_stays_in_it() {
    let program =
        program("s_mov_b32 s4, 3\nagain: s_sub_u32 s4, s4, 1\ns_cmp_lg_u32 s4, 0\ns_cbranch_scc1 again\ns_endpgm");
    let (mut debugger, s4) = (program.debug(&Launch::builder().build().unwrap()).unwrap(), Location::register(0, "s4"));
    let at_compare = Breakpoint::Offset(program.instructions()[2].offset);
    debugger.add_breakpoint(at_compare.clone()).unwrap();
    for left in [2, 1, 0] {
        assert_eq!((debugger.run(), debugger.read(&s4).unwrap()), (StopReason::Breakpoint, left));
    }
    assert_eq!(
        (debugger.run(), debugger.status(), debugger.position()),
        (StopReason::End, Some(Status::Completed), None)
    );
    assert_eq!((debugger.run_back(), debugger.steps()), (StopReason::Breakpoint, 8));
    assert!(debugger.remove_breakpoint(&at_compare) && !debugger.remove_breakpoint(&at_compare));

    debugger.write(&s4, 1).unwrap();
    assert_eq!((debugger.run_back(), debugger.step_back()), (StopReason::Start, StopReason::Start));
    assert_eq!((debugger.seek(u64::MAX), debugger.steps()), (StopReason::End, 14));
    debugger.restart();
    debugger.add_breakpoint(Breakpoint::Write(s4)).unwrap();
    assert_eq!((debugger.run(), debugger.steps()), (StopReason::Write, 1));
    assert_eq!((debugger.seek(u64::MAX), debugger.steps()), (StopReason::End, 11));
}

#[test]
fn the_pc_and_lds_can_be_edited() {
    let mut debugger =
        program("s_trap 2\nds_read_b32 v1, v0\ns_endpgm").debug(&Launch::builder().build().unwrap()).unwrap();
    let pc = Location::register(0, "pc");
    debugger.write(&pc, debugger.read(&pc).unwrap() + 4).unwrap();
    debugger.write(&Location::lds(0, 0, 4), 77).unwrap();
    debugger.run();
    assert_eq!((debugger.status(), debugger.read(&Location::lane(0, "v1", 0))), (Some(Status::Completed), Ok(77)));
}

#[test]
fn a_debugger_finds_what_a_run_does_and_checks_again_after_an_edit() {
    let (program, launch) =
        (program("v_mov_b32 v1, s40\nds_write_b32 v1, v1\ns_endpgm"), Launch::builder().build().unwrap());
    let run = program.run_with(&launch, &RunOptions::new().check(true)).unwrap();
    let mut debugger = program.debug(&launch).unwrap();
    assert_eq!(
        (run.findings()[0].kind.name(), &debugger.check().unwrap().findings[..]),
        ("uninitialized_read", run.findings())
    );
    debugger.write(&Location::register(0, "s40"), 8).unwrap();
    assert_eq!(debugger.check().unwrap().findings, []);
}

#[test]
fn another_thread_cancels_a_debugger_which_then_goes_on() {
    let launch = Launch::builder().max_instructions(u64::MAX).build().unwrap();
    let (program, token) = (program("again: s_branch again"), CancelToken::new());
    let mut debugger = program.debug(&launch).unwrap();
    debugger.set_cancel_token(token.clone());
    thread::scope(|scope| {
        scope.spawn(|| token.cancel());
        assert_eq!(debugger.run(), StopReason::Cancelled);
    });
    let options = RewriteOptions::new().pass("insert-waits").launch(launch).cancel_token(token);
    for error in [debugger.check().unwrap_err(), program.rewrite(&options).unwrap_err()] {
        assert_eq!(error.kind(), ErrorKind::Cancelled);
    }
    let steps = debugger.steps();
    debugger.set_cancel_token(CancelToken::new());
    assert_eq!((debugger.step(), debugger.steps()), (StopReason::Done, steps + 1));
}

#[test]
fn a_patched_program_runs_and_a_false_assertion_fails_its_verification() {
    let program = program("v_mov_b32 v1, 7\nglobal_store_byte v0, v1, s[8:9]\ns_endpgm");
    let x = Buffer::zeros("x", ElementType::U8, 4);
    let launch = Launch::builder().workgroup([4]).buffer(x).register_pointer("s[8:9]", "x", 0).build().unwrap();
    for (bound, verdict, status) in
        [(4, Verdict::Equal, Status::Completed), (3, Verdict::AssertionFailed, Status::Halted)]
    {
        let options = RewriteOptions::new().pass(format!("assert:line 2, v0 < {bound}")).launch(launch.clone());
        let rewrite = program.rewrite(&options.verify(true)).unwrap();
        assert_eq!((rewrite.verification().unwrap().verdict, rewrite.patches()[0].position.offset), (verdict, Some(4)));
        assert_eq!(rewrite.program().unwrap().run(&launch).unwrap().status(), status);
    }
}

#[test]
fn offsets_count_from_the_chosen_entry() {
    let source = ".type a,@function\n.type b,@function\na: s_endpgm\nb: s_nop 0\ns_endpgm";
    let file = program(source).code_object().unwrap();
    let chosen = Program::read(file, &Options::new().entry("b")).unwrap();
    assert_eq!(chosen.instructions().iter().map(|it| it.offset).collect::<Vec<_>>(), [0, 4]);
    assert_eq!(chosen.debug(&Launch::default()).unwrap().position().unwrap().offset, Some(0));
}
