//! Conditions on breakpoints and watchpoints, both ways.

use super::*;

/// `ds_write_b32`, which each of the four waves runs three times, with s4 at 3, 2 and 1.
const WRITE: u64 = CODE_BASE + 28;

fn parse(text: &str) -> Result<CodeBreakpoint, String> {
    let place = BreakPlace::Pc(WRITE);
    Ok(CodeBreakpoint { condition: Some(place.parse_condition(text, &DebugInfo::default())?), place })
}

/// Each stop's wave and s4, which must be the same going back.
fn stops_with(stops: Breakpoints) -> Vec<(u64, u64)> {
    let mut debugger = debugger(EXCHANGE, EXCHANGE_LAUNCH);
    debugger.set_breakpoints(stops);
    let [forth, mut back] = [RunCommand::Run(None), RunCommand::RunBack].map(|command| {
        let mut found = Vec::new();
        while debugger.go(command.clone()).stop_reason().is_some() {
            let wave = debugger.followed();
            found.push((wave, register(wave, "s4", None).read(debugger.machine()).unwrap()));
        }
        found
    });
    back.reverse();
    assert_eq!(forth, back);
    forth
}

fn stops_if(text: &str) -> Vec<(u64, u64)> {
    stops_with(Breakpoints { code: vec![parse(text).unwrap()], watches: vec![] })
}

#[test]
fn a_condition_picks_by_wave_workgroup_lane_and_value() {
    assert_eq!(stops_if("wave == 3"), [(3, 3), (3, 2), (3, 1)]);
    assert_eq!(stops_if("workgroup == 1,0,0 && s4 == 2 && wave % 2 == 0"), [(2, 2)]);
    assert_eq!(stops_if("workgroup != 1,0 && s4 < 2 && !(wave & 1)"), [(0, 1)]);
    // Lane 5 of a workgroup's second wave is work-item 69.
    assert_eq!(stops_if("lane == 5 && v0 + s4 == 0x47"), [(1, 2), (3, 2)]);
    assert_eq!(stops_if("m0.i32 == -1 && isnan(m0.f32) && 1 + 2 * 3 == 7 && 2.5e-1 < 1 && wave + s4 == 1"), [(0, 1)]);
    assert_eq!(stops_if("lane == 64 || s[4:5] >> 32 == 77"), []);
}

#[test]
fn a_condition_that_cannot_be_tested_stops_and_says_why() {
    let mut debugger = debugger(EXCHANGE, EXCHANGE_LAUNCH);
    debugger.set_breakpoints(Breakpoints { code: vec![parse("6 / (s4 - 2) == 0").unwrap()], watches: vec![] });
    let verdict = Verdict::Unknown("it divides by zero".into());
    assert_eq!(debugger.go(RunCommand::Run(None)).stop_reason(), Some(&StopReason::Breakpoint(Some(verdict))));
}

#[test]
fn a_watchpoint_tests_the_value_that_was_written() {
    let location = register(1, "v4", None);
    let condition = Some(Watchpoint::parse_condition("lane == 1 && value == 67", location).unwrap());
    assert_eq!(stops_with(Breakpoints { code: vec![], watches: vec![Watchpoint { location, condition }] }), [(1, 2)]);
}

#[test]
fn a_mistyped_condition_says_what_to_write() {
    for (text, part) in [
        ("wave = 3", "write `==`"),
        ("wav == 3", "There is no `wav` here"),
        ("wave ==", "a number or a name at the end"),
        ("(lane < 3", "Expected `)`"),
        ("lane 3", "before `3`"),
        ("v1 > 0.5", "`v1.f32`"),
        ("v1 < 0", "`v1.i32`"),
        ("v1.f64 > 1", "needs 64 bits"),
        ("s[0:3] == 0", "wider than 64 bits"),
        ("12ab > é", "`12ab` is not a number"),
        (&"(".repeat(5000), "at most 300"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.contains(part), "{text}: {error}");
    }
}
