//! With a clock, long work takes many requests, and comes to what it would have come to at once.

use std::cell::Cell;

use crate::view::*;

/// A millisecond passes at each look.
fn clock() -> f64 {
    thread_local!(static NOW: Cell<f64> = const { Cell::new(0.0) });
    NOW.replace(NOW.get() + 1.0)
}

/// One session without a clock, and one with.
fn sessions(text: &str) -> [Session; 2] {
    let mut sessions = [(); 2].map(|()| Session::with(text, "gfx942", r#"{"lds_bytes": 256}"#));
    sessions[1].clock = Some(clock);
    sessions
}

fn blocks(count: usize, register: &str) -> String {
    let block = format!("ds_read_b32 {register}, v0\ns_waitcnt 0\ns_cbranch_scc1 0\nv_add_u32 v1, v1, {register}\n");
    block.repeat(count) + "s_endpgm"
}

#[test]
fn a_run_stops_when_its_time_is_up_and_arrives_at_the_same_states() {
    let sessions = sessions("s_mov_b32 s0, 300000\nagain: s_sub_u32 s0, s0, 1\ns_cbranch_scc0 again\ns_endpgm");
    let [plain, timed] = sessions.map(|mut session| {
        let first = session.send(Go { command: RunCommand::Run });
        while session.send(Advance { steps: 10_000 }).busy {}
        let links = [RunCommand::StepBack, RunCommand::Seek(123_456)].map(|command| {
            session.go(command);
            session.send(GetLink { base: String::new() })
        });
        (first, links)
    });
    assert!(timed.0.busy && timed.0.step > 10 * plain.0.step, "{:?}", timed.0);
    assert_eq!(timed.1, plain.1);
}

#[test]
fn a_long_listing_gets_its_marks_and_its_profile_over_many_requests() {
    let [plain, timed] = sessions(&blocks(1100, "v2")).map(|mut session| {
        let slices = (0..).take_while(|_| session.send(Check { steps: 1 << 16 }).busy).count();
        (slices, session.send(GetListing { rows: 0..20 }), session.send(GetProfile))
    });
    assert!(timed.0 > plain.0 + 10, "{} requests, and {} without a clock", timed.0, plain.0);
    assert!(timed.1.peak.is_some());
    assert_eq!((timed.1, timed.2), (plain.1, plain.2));
}

#[test]
fn a_diff_says_that_it_is_under_way_and_an_edit_starts_it_anew() {
    let [plain, timed] = sessions(&blocks(100, "v2")).map(|mut session| {
        session.send(SetView { key: "mode".into(), value: Some("compare".into()) });
        session.send(SetText { text: blocks(1000, "v3").into() });
        let first = session.send(GetRewrite);
        session.send(SetText { text: blocks(101, "v4").into() });
        while session.send(AdvanceRewrite { steps: 500 }) {}
        (first, session.send(GetRewrite), session.send(GetComparison { rows: 480..520 }))
    });
    assert!(plain.0.is_ready && timed.0.is_diffing && timed.0.errors.is_empty() && timed.1.verdict.is_some());
    assert_eq!((timed.1, timed.2), (plain.1, plain.2));
}
