//! The Traps and Buffers panels.

use crate::view::*;

const ABORT: &str = "v_mov_b32 v1, 5\ns_trap 2\nv_add_u32 v1, 1, v1\ns_endpgm";

/// Parks as the runtime's V2 handler does, but spoils `s7` on its way.
const CARELESS_HANDLER: &str = "
    s_mov_b32 s7, 1
    s_mov_b32 ttmp7, ttmp0
    s_and_b32 ttmp2, ttmp1, 0xffff
    s_lshl_b32 ttmp11, ttmp2, 7
    s_bitset1_b32 ttmp6, 30
    s_getpc_b64 ttmp[0:1]
    s_add_u32 ttmp0, ttmp0, 12
    s_sethalt 1
    s_rfe_b64 ttmp[0:1]
    s_trap 2";

impl Session {
    fn traps(&mut self) -> TrapsView {
        self.send(GetTraps { pasted: None, layout: None })
    }
}

fn facts(view: &TrapsView) -> Vec<String> {
    view.facts.iter().map(|fact| format!("{}: {}", fact.label, fact.value)).collect()
}

fn field<'a>(view: &'a TrapsView, register: &str, name: &str) -> Option<&'a str> {
    let register = view.groups.iter().flat_map(|group| &group.registers).find(|it| it.name == register)?;
    register.fields.iter().find(|field| field.name == name).map(|field| &*field.value)
}

#[test]
fn a_trap_is_told_in_a_sentence_and_the_wave_can_be_resumed() {
    let mut session = Session::with(ABORT, "gfx900", r#"{"trap": {"doorbell": 5}}"#);
    session.go(RunCommand::Run);
    let view = session.traps();
    assert_eq!(view.story.as_deref(), Some("s_trap 2 at line 2: abort, interrupt to doorbell 5, wave halted"));
    assert_eq!([field(&view, "ttmp1", "trap_id"), field(&view, "m0", "abort")], [Some("2"), Some("1")]);
    assert_eq!((view.facts[1].row, view.damage.unwrap().changes), (Some(1), vec![]));
    session.send(ResumeWave);
    assert_eq!(session.go(RunCommand::Run).state, "completed");
}

#[test]
fn a_pasted_handler_runs_and_its_damage_and_parking_show() {
    let mut session = Session::with(ABORT, "gfx900", "{}");
    session.send(SetHandler { change: HandlerChange::Text("s_nop 0\ns_nopp".into()) });
    assert_eq!(session.send(GetHandler).diagnostics[0].line, 2);
    session.send(SetHandler { change: HandlerChange::Text(CARELESS_HANDLER.into()) });
    session.go(RunCommand::Run);
    let view = session.traps();
    assert_eq!(view.story.as_deref(), Some("s_trap 2 at line 2: wave parked"));
    assert!(facts(&view)[2].starts_with("Saved PC: line 2, "));
    assert!(facts(&view)[3].starts_with("Parked at: line 11 of the trap handler, "));
    assert_eq!(view.damage.unwrap().changes[0], "s7: 0x0 → 0x1");
}

#[test]
fn the_debugger_bit_decides_whether_an_injected_debug_trap_stops_the_wave() {
    for (on, state) in [(false, "completed"), (true, "halted")] {
        let mut session = Session::with("s_nop 0\ns_nop 0\ns_endpgm", "gfx1100", "{}");
        session.send(SetDebuggerBit { on });
        session.send(InjectTrap { cause: "debug".into() });
        assert_eq!(session.traps().controls.map(|it| (it.debugger_bit, it.can_inject)), Some((on, false)));
        assert_eq!(session.go(RunCommand::Run).state, state);
    }
}

#[test]
fn an_injected_trap_is_told_as_the_users_own() {
    let mut session = Session::with("v_mov_b32 v1, 5\nv_mov_b32 v2, 0x1234\ns_endpgm", "gfx900", "{}");
    session.go(RunCommand::Step);
    session.send(InjectTrap { cause: "memory".into() });
    let message = session.go(RunCommand::Run).message.unwrap();
    assert!(message.starts_with("Wave 0: memory violation injected by you, before `v_mov_b32"), "{message}");
    let view = session.traps();
    assert!(view.story.as_ref().unwrap().starts_with("memory violation injected before line 2: "));
    assert!(facts(&view)[1].starts_with("Injected before: line 2, ") && view.explanation.is_none());

    session.send(ResumeWave);
    session.send(InjectTrap { cause: "debug".into() });
    assert_eq!(session.go(RunCommand::Run).state, "completed");
    assert_eq!(session.send(GetHover { register: "v2".into() }).unwrap().lines, ["lanes 0–63: 0x1234 (4660)"]);
    let view = session.traps();
    assert!(facts(&view)[2].starts_with("Saved PC: line 2, ") && facts(&view)[2].contains("plus 4"));
    assert_eq!(view.damage.unwrap().changes, [""; 0]);
}

#[test]
fn damage_outlasts_its_wave() {
    let mut session = Session::with("s_nop 0\ns_endpgm", "gfx900", r#"{"grid": [19200], "workgroup": [64]}"#);
    session.send(SetHandler { change: HandlerChange::Text("s_mov_b32 s7, 1\ns_rfe_b64 ttmp[0:1]".into()) });
    session.send(InjectTrap { cause: "host".into() });
    assert_eq!(session.go(RunCommand::Run).state, "completed");
    let view = session.traps();
    assert!(view.hint.unwrap().contains("registers are gone"));
    assert_eq!(view.damage.unwrap().changes, ["s7: 0x0 → 0x1"]);
}

#[test]
fn pasted_values_are_decoded_with_no_program_in_the_layout_that_fits() {
    let mut session = Session::default();
    session.send(SetTarget { target: Some("gfx900".into()) });
    // Parked by V1 after s_trap 7: ttmp7 is parked, stopped and 7 << 25, and ttmp11 holds 0x7f00 << 7.
    let pasted = Some("ttmp0=0x2040 ttmp1=0x7f80 ttmp6=0x1010 ttmp7=0xce000000 ttmp11=0x3f8000".to_owned());
    let view = session.send(GetTraps { pasted: pasted.clone(), layout: None });
    assert_eq!(view.story.as_deref(), Some("s_trap 7: the handler stopped the wave at 0x7f0000001010 and parked it"));
    assert_eq!(
        (&*view.layout, field(&view, "ttmp7", "stopped"), field(&view, "ttmp8", "workgroup_x")),
        ("v1", Some("1"), None)
    );
    assert_eq!(field(&session.send(GetTraps { pasted, layout: Some("v2".into()) }), "ttmp6", "stopped"), Some("0"));
}

#[test]
fn a_crash_dump_in_the_source_shows_in_registers_and_traps() {
    let mut session = Session::default();
    let text = "exec: 0000000000000005 trapsts: 10000100\n\
                s0: 3f800000 ttmp0: 00001010 ttmp1: 00007f00\nv0: [0] 40000000 [1] 40400000";
    session.send(SetText { text: text.into() });
    assert_eq!(facts(&session.traps()), ["Cause: access to an unmapped page", "Saved PC: 0x7f0000001010"]);
    let view =
        session.send(GetRegisters { format: Some(NumberFormat::F32), choices: Vec::new(), rows: 0..9, lanes: 0..3 });
    assert_eq!((view.exec, &*view.scalars[0].value), (5, "1.0"));
    assert_eq!(view.vectors[0].values, ["2.0", "3.0", "·"]);
    assert_eq!(session.send(GetSource).error, None);
}

fn short_buffer() -> Session {
    let launch = r#"{"buffers": [{"name": "x", "count": 64, "fill": 7}],
        "registers": {"s[8:9]": {"buffer": "x"}, "s10": 64, "s11": "0x20000"}}"#;
    let source = "v_lshlrev_b32 v0, 2, v0\nbuffer_load_dword v1, v0, s[8:11], 0 offen\ns_waitcnt 0\ns_endpgm";
    Session::with(source, "gfx942", launch)
}

#[test]
fn each_lane_says_why_it_was_kept_or_dropped_before_and_after_the_load() {
    let mut session = short_buffer();
    let before = session.send(GetBufferAccess);
    assert_eq!((before.access, &*before.descriptors[0]), (None, "s[8:11]"));
    let visit = RunCommand::VisitRow(before.sites[0].row);
    for (command, when) in [(visit.clone(), "Next"), (RunCommand::Run, "Last"), (visit, "Next")] {
        session.go(command);
        let access = session.send(GetBufferAccess).access.unwrap();
        assert_eq!(access.title, format!("{when} in wave 0, line 2"));
        assert_eq!(access.lanes[15].outcome, "In range: it reads 0x7 (7).");
        assert_eq!(access.lanes[17].outcome, "Out of range, so it loads 0.");
        assert_eq!(access.lanes[17].comparison, "offset + soffset + size (72) > num_records (64)");
    }
}

#[test]
fn editing_a_field_edits_the_registers() {
    let mut session = short_buffer();
    session.go(RunCommand::Step);
    let change = DescriptorChange::Field { name: "num_records".into(), text: "0x100".into() };
    session.send(ChangeDescriptor { source: DescriptorSource::Registers("s8".into()), change });
    assert_eq!(session.send(GetBufferAccess).access.unwrap().summary, "Every active lane is in range.");
}

#[test]
fn the_builder_needs_no_program_and_refuses_an_overflow() {
    let mut session = Session::default();
    session.send(SetTarget { target: Some("gfx1250".into()) });
    let source = || DescriptorSource::Builder;
    session.send(ChangeDescriptor { source: source(), change: DescriptorChange::Preset("roc_roller".into()) });
    let words = session.send(GetDescriptor { source: source(), trial: Trial::default() }).words_text;
    assert_eq!(words, "0x00000000 0x38000000 0x00ffffff 0x00000000");
    session.send(ChangeDescriptor { source: source(), change: DescriptorChange::Advance("4096".into()) });
    let change = DescriptorChange::Field { name: "stride".into(), text: "16384".into() };
    let overflow = session.try_send(ChangeDescriptor { source: source(), change });
    assert!(overflow.unwrap_err().message.contains("overflows stride"));
    let trial = Trial { offset: "0x7fffffff".into(), ..Trial::default() };
    let view = session.send(GetDescriptor { source: source(), trial });
    assert!(view.instructions.starts_with("s_mov_b32 s8, 0x00001000\n"));
    assert_eq!(view.trial.unwrap().unwrap().verdict, RangeCheck::Dropped);
}
