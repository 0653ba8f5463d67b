use crate::view::*;

const LAUNCH: &str = r#"{"buffers": [{"name": "x", "type": "f16", "count": 256, "fill": 1.5},
    {"name": "n", "type": "i8", "count": 256, "fill": -3}],
    "registers": {"s[8:9]": {"buffer": "x"}, "s[10:11]": {"buffer": "n"}}}"#;

fn session(lines: &str) -> Session {
    Session::with(&(lines.replace(';', "\n") + "\ns_endpgm"), "gfx942", LAUNCH)
}

fn ask(session: &mut Session, request: GetRegisters, name: &str) -> String {
    let view = session.send(GetRegisters { rows: 0..300, lanes: 1..2, ..request });
    let scalars = view.scalars.into_iter().map(|it| (it.register, it.pointer.unwrap_or(it.value)));
    let vectors = view.vectors.into_iter().map(|mut it| (it.register, it.pointers.pop().flatten().or(it.values.pop())));
    let mut all = scalars.chain(vectors.map(|(register, value)| (register, value.unwrap())));
    let (register, value) = all.find(|(register, _)| register.name == name).unwrap();
    format!("{:?} {value}", register.ty)
}

/// In lane 1.
fn shown(session: &mut Session, name: &str) -> String {
    ask(session, GetRegisters::default(), name)
}

#[test]
fn a_register_has_the_type_of_what_wrote_it() {
    for (lines, name, expected) in [
        ("v_cvt_f32_u32 v1, v0", "v1", "Written(F32) 1.0"),
        ("v_cvt_pkrtz_f16_f32 v1, 1.0, -2.0", "v1", "Written(F16) 1.0 -2.0"),
        ("v_cvt_f64_u32 v[2:3], v0", "v2", "Written(F64) 1.0"),
        ("v_cvt_f64_u32 v[2:3], v0", "v3", "HighHalf 3ff00000"),
        ("v_cvt_f64_u32 v[2:3], v0; v_add_f32 v3, 1.0, 1.0", "v2", "Guessed(I32) 0"),
        ("v_mov_b32 v3, 2.0; v_pk_add_f32 v[4:5], v[2:3], v[2:3]", "v5", "Written(F32) 4.0"),
        ("v_min_i32 v1, -7, v0", "v1", "Written(I32) -7"),
        ("v_max_u32 v1, -1, v0", "v1", "Written(U32) 4294967295"),
        ("v_cmp_gt_u32 s[4:5], 2, v0", "s[4:5]", "Mask(Hex64) 0000000000000003"),
        ("s_mov_b64 s[4:5], exec", "s[4:5]", "Mask(Hex64) ffffffffffffffff"),
        ("v_mad_u64_u32 v[2:3], vcc, v0, 4, s[8:9]", "v2", "Pointer x[2]"),
        ("v_mov_b32 v3, s9; v_add_co_u32 v2, vcc, s8, v0", "v2", "Pointer x[0] + 1 byte"),
        ("v_mov_b32 v3, s9; v_add_u32 v2, 1, v0", "v2", "Written(U32) 2"),
        ("s_getpc_b64 s[4:5]", "s[4:5]", "Pointer offset 0004"),
        // Loads have their buffer's type, or else that of their first use.
        ("global_load_dword v1, v1, s[8:9]", "v1", "Written(F16) 1.5 1.5"),
        ("global_load_sbyte v1, v1, s[10:11]", "v1", "Written(I32) -3"),
        ("ds_read_b32 v1, v1; s_nop 0; v_exp_f32 v2, v1", "v1", "Written(F32) 0.0"),
        // Moves pass a type on, even once its source has another.
        (
            "v_mul_f32 v1, 0, v0; v_accvgpr_write_b32 a0, v1; v_mov_b32 v1, 7; v_accvgpr_read_b32 v2, a0",
            "v2",
            "Written(F32) 0.0",
        ),
        ("v_mul_f32 v1, 0, v0; v_readfirstlane_b32 s4, v1; s_cselect_b32 s5, 0, s4", "s5", "Written(F32) 0.0"),
        ("v_mul_f32 v1, 0, v0; v_swap_b32 v1, v2", "v2", "Written(F32) 0.0"),
        ("v_cvt_f64_u32 v[2:3], v0; v_mov_b32 v4, v2; v_mov_b32 v5, v3", "v4", "Written(F64) 1.0"),
        ("v_mul_f32 v1, 0, v0; s_mov_b64 exec, 0; v_add_u32 v1, 1, v1", "v1", "Written(F32) 0.0"),
        ("v_mov_b32 v1, 0x7fffffff", "v1", "Guessed(Hex) 7fffffff"),
    ] {
        let mut session = session(lines);
        session.go(RunCommand::Run);
        assert_eq!(shown(&mut session, name), expected, "{lines}");
    }
}

#[test]
fn types_are_right_after_a_jump_over_a_long_loop_and_on_stepping_back() {
    let mut session = session(
        "v_mul_f32 v1, 0, v0; s_mov_b32 s4, 100000;\
         again: v_mov_b32 v3, v1; v_mul_f16 v2, 0, v2; v_min_i32 v2, 0, v2; s_sub_u32 s4, s4, 1; s_cbranch_scc0 again",
    );
    let both = |session: &mut Session| ["v2", "v3"].map(|name| shown(session, name));
    session.send(Go { command: RunCommand::Seek(2 + 5 * 90_000 + 3) });
    while session.send(Advance { steps: 1 << 20 }).busy {}
    assert_eq!(both(&mut session), ["Written(I32) 0", "Written(F32) 0.0"]);
    session.go(RunCommand::StepBack);
    assert_eq!(both(&mut session), ["Written(F16) 0.0 0.0", "Written(F32) 0.0"]);
    session.go(RunCommand::Step);
    assert_eq!(both(&mut session)[0], "Written(I32) 0");
    session.go(RunCommand::Seek(0));
    assert_eq!(both(&mut session), ["Guessed(I32) 0", "Guessed(I32) 0"]);
}

#[test]
fn each_wave_and_each_course_of_the_run_has_its_own_types() {
    let source = "s_cmp_eq_u32 s2, 0\ns_cbranch_scc1 done\nv_mul_f32 v1, 0, v0\ndone: s_nop 0\ns_nop 0\ns_endpgm";
    let mut session = Session::with(source, "gfx942", r#"{"grid": [128], "workgroup": [64]}"#);
    session.go(RunCommand::Run);
    assert_eq!(shown(&mut session, "v1"), "Guessed(I32) 0");
    session.send(FollowWave { wave: 1 });
    assert_eq!(shown(&mut session, "v1"), "Written(F32) 0.0");
    session.go(RunCommand::Seek(0));
    session.send(SetValue { location: Location::named(1, "s2", None), format: NumberFormat::U32, text: "0".into() });
    session.go(RunCommand::Run);
    session.send(FollowWave { wave: 1 });
    assert_eq!(shown(&mut session, "v1"), "Guessed(I32) 0");
}

#[test]
fn a_choice_for_one_register_comes_before_that_for_all() {
    let mut session = session("v_mov_b32 v1, 1.0; v_mov_b32 v2, 1.0");
    session.go(RunCommand::Run);
    let choices = vec![("v1".into(), NumberFormat::Bf16)];
    let request = GetRegisters { format: Some(NumberFormat::Hex), choices, ..GetRegisters::default() };
    let shown = ["v1", "v2"].map(|name| ask(&mut session, request.clone(), name));
    assert_eq!(shown, ["Chosen(Bf16) 0.0 1.0", "Common(Hex) 3f800000"]);
}

#[test]
fn a_dump_shows_where_its_wave_stopped_and_says_that_it_has_more() {
    let wave = |number| {
        format!(
            "wave_{number}: pc=0x1004 (stopped)\n s0: 0000000{number} s1: 00000000\n\
             Disassembly for function f:\n    0x1000 <+0>: s_nop 0\n => 0x1004 <+4>: s_trap 2\n"
        )
    };
    let mut session = Session::with(&(wave(1) + &wave(2)), "gfx900", "{}");
    let status = session.send(GetStatus);
    assert_eq!(status.pc_line, Some(5));
    assert!(status.message.unwrap().starts_with("The dump's wave stopped at line 5."));
    assert!(session.send(GetSource).notes.iter().any(|note| note.starts_with("This dump has 2 waves")));
}
