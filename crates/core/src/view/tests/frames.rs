//! Debugging in the source: the stack, breakpoints on lines, steps by line, variables, and the first NaN.
//!
//! The lines and values that these expect come from reading `transpose.hip` and `shapes.hip`.

use CallMode::{Into, Out, Over};

use crate::view::*;

const TRANSPOSE: &str = "/examples/transpose.hip";

/// A loop of three rounds on lines 11 and 12, whose instructions alternate, around a call of line 3 through a
/// function without lines.
const LOOP: &str = r#"
    s_branch start
library:
    s_call_b64 s[6:7], leaf
    s_setpc_b64 s[4:5]
start:
    .file 1 "a.hip"
    .loc 1 10
    s_mov_b32 s8, 3
again:
    .loc 1 11
    s_nop 1
    .loc 1 12
    s_sub_u32 s8, s8, 1
    .loc 1 11
    s_call_b64 s[4:5], library
    .loc 1 0
    s_cmp_lg_u32 s8, 0
    s_cbranch_scc1 again
    .loc 1 14
    s_mov_b64 exec, 0
    .loc 1 15
    s_mov_b64 exec, 1
    .loc 1 16
    s_endpgm
leaf:
    .loc 1 3
    s_barrier
    s_setpc_b64 s[6:7]
"#;

fn compiled(bytes: &[u8], launch: &str) -> Session {
    let mut document = crate::api::new_document("k.co", bytes.to_vec().into());
    document.launch = Some(launch.into());
    let mut session = Session::default();
    session.load_document(document, None, 0);
    session
}

fn transpose() -> Session {
    let launch = include_str!("../../../../../static/examples/compiled/transpose.json");
    compiled(include_bytes!("../../../../../static/examples/compiled/transpose.co"), launch)
}

fn looping() -> Session {
    Session::with(LOOP, "gfx900", r#"{"grid": [128], "workgroup": [128]}"#)
}

impl Session {
    fn lines(&mut self) -> Vec<u32> {
        self.send(GetStack).frames.iter().map(|frame| frame.source.as_ref().map_or(0, |source| source.line)).collect()
    }

    fn by_line(&mut self, calls: CallMode, is_backward: bool) -> Vec<u32> {
        self.go(RunCommand::StepBy(StepKind { unit: StepUnit::Line, calls, is_backward, is_round: false }));
        self.lines()
    }

    fn break_at(&mut self, file: &str, line: u32, condition: &str) -> Option<String> {
        self.send(ToggleLineBreakpoint { file: file.into(), line });
        let id = self.send(GetStops).pop().unwrap().id;
        self.send(SetCondition { id, text: condition.into() });
        self.send(GetStops).pop().unwrap().error
    }

    /// The step and the wave of each stop.
    fn stops_on(&mut self, command: RunCommand) -> Vec<(u64, u64)> {
        let stop = || Some(self.go(command.clone())).filter(|it| it.message.iter().any(|it| it.contains("breakpoint")));
        std::iter::from_fn(stop).map(|status| (status.step, status.wave)).collect()
    }

    fn variable(&mut self, path: &str, lane: usize) -> SelectedVariable {
        let open = path.match_indices('/').map(|(at, _)| path[..at].into()).collect();
        self.send(GetVariables { frame: 0, open, selected: Some((path.into(), lane)) }).selected.unwrap()
    }

    fn reopened(&mut self) -> Session {
        let link = crate::document::link::write(&self.document_in_progress(), "").unwrap();
        let mut session = Session::default();
        session.load_document(crate::document::link::read(&link).unwrap(), None, u64::MAX);
        session.settle();
        session
    }
}

#[test]
fn a_fault_leads_back_by_lines_to_the_wrong_index_and_its_writer() {
    let mut session = transpose();
    assert!(session.go(RunCommand::Run).is_failure);
    assert_eq!(session.lines(), [40]);
    let lane = session.send(GetVariables::default()).culprit.unwrap().0;
    let number = |session: &mut Session, path| session.variable(path, lane).value.parse::<i32>().unwrap();
    let [row, column, target] = ["to/0", "to/1", "target"].map(|path| number(&mut session, path));
    assert!(target == row * 80 + column && target >= 3840, "{row} {column} {target}");

    assert_eq!(session.by_line(Over, true), [40]);
    assert_eq!(number(&mut session.reopened(), "target"), target);
    let location = session.variable("target", lane).location.unwrap();
    session.go(RunCommand::WhoWrote(location));
    assert_eq!(session.lines(), [39]);
    assert_eq!([(); 4].map(|()| session.by_line(Over, true)), [[39], [38], [36], [35]]);
}

#[test]
fn a_step_that_faults_says_why_while_other_waves_can_still_run() {
    let mut session = transpose();
    session.break_at(TRANSPOSE, 40, "wave == 12");
    session.go(RunCommand::Run);
    assert_eq!(session.by_line(Over, false), [40]);
    assert!(session.send(GetStatus).message.unwrap().contains("the first byte past the end of"));
}

#[test]
fn a_step_that_comes_before_the_last_has_arrived_starts_from_its_end() {
    let mut session = transpose();
    session.go(RunCommand::Run);
    let command =
        RunCommand::StepBy(StepKind { unit: StepUnit::Line, calls: Over, is_backward: true, is_round: false });
    assert!(session.send(Go { command: command.clone() }).busy);
    session.send(Go { command });
    assert_eq!(session.by_line(Over, true), [38]);
}

#[test]
fn steps_go_over_into_and_out_of_inlined_calls_and_back_exactly() {
    let mut session = transpose();
    let moves = [Over, Over, Over, Over, Over, Over, Into, Out, Over, Over, Into, Over, Out, Over, Over];
    let mut trail = vec![];
    let lines = moves.map(|calls| {
        trail.push((session.send(GetStatus).step, session.lines()));
        session.by_line(calls, false)
    });
    let expected: [&[u32]; 15] = [
        &[28],
        &[29],
        &[30],
        &[31],
        &[33],
        &[34],
        &[23, 34],
        &[34],
        &[35],
        &[36],
        &[10, 36],
        &[11, 36],
        &[38],
        &[39],
        &[40],
    ];
    assert_eq!(lines, expected);
    for (step, lines) in trail.into_iter().rev() {
        assert_eq!((session.by_line(Over, true), session.send(GetStatus).step), (lines, step));
    }
}

#[test]
fn steps_back_need_no_record_of_steps_forward() {
    let mut session = transpose();
    session.break_at(TRANSPOSE, 36, "");
    session.go(RunCommand::Run);
    assert_eq!(session.reopened().lines(), [36]);
    let lines = [Over, Into, Into, Out].map(|calls| session.by_line(calls, true));
    assert_eq!(lines, [&[35][..], &[34], &[23, 34], &[34]]);
    let step = session.send(GetStatus).step;
    session.by_line(Out, true);
    let status = session.send(GetStatus);
    assert_eq!((status.step, status.message.unwrap().as_str()), (step, "Wave 0 is in no call to step out of."));
}

#[test]
fn steps_pass_code_without_lines_or_lanes_and_real_calls_are_on_the_stack() {
    let mut session = looping();
    let lines = [Into, Into, Into, Into, Into, Out, Over, Over].map(|calls| session.by_line(calls, false));
    assert_eq!(lines, [&[10][..], &[11], &[12], &[11], &[3, 0, 11], &[11], &[12], &[11]]);
    session.send(ToggleLineBreakpoint { file: "a.hip".into(), line: 13 });
    session.go(RunCommand::Run);
    assert_eq!((session.lines(), session.by_line(Over, false)), (vec![14], vec![16]));
    assert_eq!([Over, Into, Out].map(|calls| session.by_line(calls, true)), [&[14][..], &[3, 0, 11], &[11]]);
}

#[test]
fn all_waves_step_by_line_together() {
    let mut session = looping();
    let step =
        |is_backward| RunCommand::StepBy(StepKind { unit: StepUnit::Line, calls: Over, is_backward, is_round: true });
    let both = |session: &mut Session| {
        [1, 0].map(|wave| {
            session.send(FollowWave { wave });
            session.lines()[0]
        })
    };
    for line in [10, 11, 12, 11, 12] {
        session.go(step(false));
        assert_eq!(both(&mut session), [line; 2]);
    }
    session.go(step(true));
    assert_eq!(both(&mut session), [11; 2]);
}

#[test]
fn a_line_stops_each_wave_once_each_round_both_ways() {
    let mut session = looping();
    session.break_at("a.hip", 11, "");
    let forth = session.stops_on(RunCommand::Run);
    assert_eq!([0, 1].map(|wave| forth.iter().filter(|stop| stop.1 == wave).count()), [3, 3]);
    assert!(session.stops_on(RunCommand::RunBack).iter().eq(forth.iter().rev()));

    session.send(ClearStops);
    session.break_at("a.hip", 15, "");
    assert_eq!(session.stops_on(RunCommand::Run), []);
}

#[test]
fn a_condition_reads_variables_and_is_kept_by_links_and_undo() {
    let mut session = transpose();
    assert!(session.break_at(TRANSPOSE, 40, "to.rwo > 1").unwrap().contains("It has `row`, `column`"));
    session.send(ToggleLineBreakpoint { file: TRANSPOSE.into(), line: 40 });
    // Work-item (5, 2) of workgroup (1, 0) is lane 37 of that one's first wave.
    assert_eq!(session.break_at(TRANSPOSE, 40, "to.row == 18 && target % 80 == 5 && in[source] == 181"), None);
    session.send(ClearStops);
    session.send(Travel::Undo);
    let mut session = session.reopened();
    let message = session.go(RunCommand::Run).message.unwrap();
    assert_eq!(message, "Wave 4 is at the breakpoint at transpose.hip:40. Its condition holds in lane 37.");
    assert_eq!(session.stops_on(RunCommand::Run), []);
    assert_eq!(session.stops_on(RunCommand::RunBack).len(), 1);
}

#[test]
fn a_breakpoint_moves_to_the_next_line_with_code_or_is_refused() {
    let mut session = transpose();
    session.send(ToggleLineBreakpoint { file: TRANSPOSE.into(), line: 37 });
    assert_eq!(session.send(GetLineBreakpoints { file: TRANSPOSE.into() }), [38]);
    // The piece of line 40 that the compiler has put inside line 35 is no place to run to.
    let [earlier, later] = [39, 40].map(|line| session.send(FindSourceLine { file: TRANSPOSE.into(), line }));
    assert!(earlier < later);
    let refusal = session.try_send(ToggleLineBreakpoint { file: TRANSPOSE.into(), line: 42 }).unwrap_err();
    assert_eq!(refusal.message, "transpose.hip has no code on line 42 or after it.");
}

#[test]
fn variables_are_uniform_by_lane_or_opened() {
    let mut session = transpose();
    session.break_at(TRANSPOSE, 38, "");
    session.go(RunCommand::Run);
    let view = session.send(GetVariables { open: vec!["from".into()], ..GetVariables::default() });
    let values = |path: &str| view.rows.iter().find(|row| row.path == path).unwrap().values.clone();
    let first_row = 4 * session.send(GetStatus).wave;
    assert_eq!(values("columns"), VariableValues::Uniform("80".into()));
    let rows = (0..64).map(|lane| Some((first_row + lane / 16).to_string()));
    assert_eq!(values("from/0"), VariableValues::Lanes(rows.collect()));
    assert!(!view.is_optimised && session.variable("out", 0).note.starts_with("→ out[0]"));
}

#[test]
fn optimised_code_says_so_and_a_caller_shows_no_variables() {
    let launch = r#"{"entry": "shapes", "workgroup": [8], "args": [{"buffer": "in"}, {"buffer": "out"}, {"u32": 2}],
        "buffers": [{"name": "in", "values": [0, 3, 0, 0, 0, 0, 0, 0]}, {"name": "out", "count": 2}]}"#;
    let mut session = compiled(include_bytes!("../../../../code/src/object/debug/tests/fixtures/optimised.s"), launch);
    session.break_at("shapes.hip", 36, "");
    session.go(RunCommand::Run);
    assert_eq!(session.lines(), [36, 44]);
    assert!(session.send(GetVariables::default()).is_optimised);
    assert_eq!([0, 1].map(|lane| session.variable("value", lane).value), ["inactive", "42"]);
    assert!(session.send(GetVariables { frame: 1, ..GetVariables::default() }).absent.unwrap().contains("made a call"));
}

fn non_finite_messages(lines: &str) -> Vec<String> {
    let mut session = Session::with(&(lines.replace(';', "\n") + "\ns_endpgm"), "gfx942", "{}");
    session.go(RunCommand::Run);
    let next = || session.go(RunCommand::RunToNonFinite).message.filter(|message| message.starts_with("Wave"));
    let short = |message: String| message["Wave 0 is about to write ".len()..message.find(", with").unwrap()].into();
    std::iter::from_fn(next).map(short).collect()
}

#[test]
fn the_first_nan_or_infinity_goes_by_the_type_of_the_result() {
    let reciprocal = "v_sub_u32 v1, 5, v0; v_cvt_f32_i32 v1, v1; v_rcp_f32 v2, v1; v_sub_f32 v3, v2, v2";
    assert_eq!(non_finite_messages(reciprocal), ["infinity to v2 in lane 5", "a NaN to v3 in lane 5"]);
    assert_eq!(non_finite_messages(&format!("s_mov_b64 exec, 0x1f; {reciprocal}")), [""; 0]);
    assert_eq!(
        non_finite_messages("v_mov_b32 v1, 0xc7c35000; v_cvt_f16_f32 v2, v1"),
        ["minus infinity to v2 in lane 0"]
    );
    assert_eq!(non_finite_messages("v_sqrt_f64 v[2:3], -1.0; v_add_u32 v1, -1, 0"), ["a NaN to v[2:3] in lane 0"]);
}

#[test]
fn deliberate_infinities_and_the_inside_of_a_division_do_not_count() {
    let reduction = "v_mov_b32 v1, 0xff800000; v_max_f32 v2, v1, v1; v_add_f32 v3, 0xff800000, v0; v_exp_f32 v4, v2";
    assert_eq!(non_finite_messages(reduction), [""; 0]);
    let divide = "v_div_scale_f32 v3, s[0:1], v2, v2, v1; v_rcp_f32 v4, v3; v_div_scale_f32 v5, vcc, v1, v2, v1;
        v_mul_f32 v6, v5, v4; v_fma_f32 v3, -v3, v6, v5; v_div_fmas_f32 v3, v3, v4, v6; v_div_fixup_f32 v7, v3, v2, v1";
    let quotient = |top, bottom| non_finite_messages(&format!("v_mov_b32 v1, {top}; v_mov_b32 v2, {bottom}; {divide}"));
    assert_eq!(quotient("0", "4.0"), [""; 0]);
    assert_eq!(quotient("4.0", "0"), ["infinity to v7 in lane 0"]);
    assert_eq!(quotient("0", "0"), ["a NaN to v7 in lane 0"]);
}

#[test]
fn a_print_leads_to_its_line_and_a_lone_shared_array_has_its_values() {
    let launch = include_str!("../../../../../static/examples/compiled/reduction.json");
    let mut session = compiled(include_bytes!("../../../../../static/examples/compiled/reduction.co"), launch);
    session.go(RunCommand::Run);
    let call = session.send(GetOutput { rows: 0..1 }).calls.remove(0);
    session.send(VisitStep { step: call.step, wave: call.wave });
    assert_eq!(session.settle().pc_source.unwrap().line, 32);
    assert_eq!(session.send(GetStack).frames[0].place, "reduction.cl:32");
    let rows = session.send(GetVariables { frame: 0, open: Default::default(), selected: None }).rows;
    // The sum of 0 to 127, and then that of the odd ones.
    let work = &rows.iter().find(|row| row.name == "work").unwrap().values;
    assert!(
        matches!(work, VariableValues::Uniform(text) if text.starts_with("{8128") && text.contains("4096")),
        "{work:?}"
    );
}
