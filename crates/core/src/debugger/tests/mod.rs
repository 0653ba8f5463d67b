mod conditions;
mod origin;
mod stepping;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::input::{Choice, Input};
use crate::machine::{CODE_BASE, Cause, Inputs, WaveState};

/// Two workgroups of two waves. Each work-item adds up three rounds of its partner's value, passed through LDS.
pub const EXCHANGE: &str = "\
    s_mov_b32 m0, -1
    v_lshlrev_b32 v1, 2, v0
    v_xor_b32 v2, 256, v1
    v_mov_b32 v3, 0
    s_mov_b32 s4, 3
again:
    v_add_u32 v4, s4, v0
    ds_write_b32 v1, v4
    s_waitcnt lgkmcnt(0)
    s_barrier
    ds_read_b32 v5, v2
    s_waitcnt lgkmcnt(0)
    v_add_u32 v3, v3, v5
    s_barrier
    s_sub_u32 s4, s4, 1
    s_cmp_lg_u32 s4, 0
    s_cbranch_scc1 again
    s_lshl_b32 s5, s2, 9
    v_add_u32 v1, s5, v1
    global_store_dword v1, v3, s[8:9]
    s_endpgm
";

pub const EXCHANGE_LAUNCH: &str = r#"{"grid": [256, 1, 1], "workgroup": [128, 1, 1],
    "buffers": [{"name": "out", "type": "u32", "count": 256}], "registers": {"s[8:9]": {"buffer": "out"}}}"#;

/// Four waves of five instructions, three rounds of eleven, and four more.
pub const EXCHANGE_STEPS: u64 = 4 * (5 + 3 * 11 + 4);

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn debugger(source: &str, launch: &str) -> Debugger {
    debugger_on("gfx900", source, launch)
}

fn debugger_on(target: &str, source: &str, launch: &str) -> Debugger {
    let choice = Choice { target: target.parse().ok(), ..Choice::default() };
    let loaded = Input::open(source.to_owned().into(), None, 1 << 20).unwrap().load(&choice).unwrap();
    assert_eq!(loaded.problems, []);
    let inputs = Inputs { keep_ended_bytes: 1, ..Inputs::at(loaded.entry) };
    let machine = Machine::new(&loaded.program, &serde_json::from_str(launch).unwrap(), inputs).unwrap();
    // Small enough for a short run to thin its snapshots, and to go on unwatched.
    let limits =
        Limits { first_interval: 16, max_snapshots: 8, max_bytes: 1 << 20, nearby_steps: 4, watched_steps: 1 << 8 };
    Debugger::with_limits(machine, limits)
}

fn stops(pcs: &[u64], watches: &[Location]) -> Breakpoints {
    let code = pcs.iter().map(|&pc| BreakPlace::Pc(pc).into()).collect();
    Breakpoints { code, watches: watches.iter().map(|&location| location.into()).collect() }
}

fn register(wave: u64, name: &str, lane: Option<u8>) -> Location {
    Location::Register { wave, registers: name.parse().unwrap(), lane }
}

impl Debugger {
    fn finish(&mut self, slice: u64) {
        while self.is_busy() {
            self.advance(slice);
        }
    }

    fn go(&mut self, command: RunCommand) -> &mut Self {
        self.begin(command);
        self.finish(1000);
        self
    }

    fn next_name(&self) -> &'static str {
        self.machine().instruction_at(self.machine().wave(self.followed()).unwrap().pc).unwrap().name()
    }

    fn out(&self, index: u64) -> Location {
        let out = self.machine().regions().find(|region| &*region.name == "out").unwrap();
        Location::Global { address: out.address + 4 * index, size: 4 }
    }

    /// Every bit of memory and of every wave, and what the page shows besides.
    fn everything(&self) -> String {
        let machine = self.machine();
        let waves: Vec<_> = (0..4).map(|id| (machine.wave_state(id), self.present.run_counts.last(id))).collect();
        let counts: Vec<_> = (0..32).map(|word| self.count(CODE_BASE + 4 * word)).collect();
        format!("{:x} {waves:?} {counts:?} {:?} {:?}", machine.state_hash(), machine.events(), machine.next_wave())
    }
}

#[derive(Clone, Debug)]
enum Act {
    Go(RunCommand),
    Follow(u64),
    Edit(Edit),
}

fn act() -> impl Strategy<Value = Act> {
    let plain = [
        RunCommand::Step,
        RunCommand::StepAll,
        RunCommand::StepOver,
        RunCommand::StepAllOver,
        RunCommand::StepBack,
        RunCommand::StepAllBack,
    ];
    let set = |(wave, lane, value)| Edit::Set { location: register(wave, "v3", Some(lane)), value };
    prop_oneof![
        8 => proptest::sample::select(plain.to_vec()).prop_map(Act::Go),
        2 => proptest::sample::select(vec![RunCommand::Run(None), RunCommand::RunBack]).prop_map(Act::Go),
        2 => (0..200_u64).prop_map(|step| Act::Go(RunCommand::Seek(step))),
        1 => (0..4_u64).prop_map(|wave| Act::Go(RunCommand::WhoWrote(register(wave, "v5", Some(3))))),
        3 => (0..4_u64).prop_map(Act::Follow),
        2 => (0..4_u64, 0..64_u8, 0..99_u64).prop_map(set).prop_map(Act::Edit),
        1 => (0..4_u64).prop_map(|wave| Act::Edit(Edit::InjectTrap { wave, cause: Cause::HostTrap })),
        1 => (0..4_u64).prop_map(|wave| Act::Edit(Edit::Resume { wave })),
    ]
}

/// Does the acts, and returns the state at each step visited that is still part of the run.
fn perform(acts: &[Act], slice: u64) -> (Debugger, Vec<(u64, String)>) {
    let (mut debugger, mut seen) = (debugger(EXCHANGE, EXCHANGE_LAUNCH), Vec::new());
    debugger.set_breakpoints(stops(&[CODE_BASE + 24], &[debugger.out(70)]));
    for act in acts {
        let (from, recording) = (debugger.step(), debugger.recording.clone());
        match act.clone() {
            Act::Go(command) => debugger.begin(command),
            Act::Follow(wave) => debugger.follow(wave),
            Act::Edit(edit) if debugger.edit(edit.clone()).is_ok() => seen.retain(|&(step, _)| step < from),
            Act::Edit(_) => {}
        }
        debugger.finish(slice);
        if (&recording.turns, &recording.edits) != (&debugger.recording.turns, &debugger.recording.edits) {
            seen.retain(|&(step, _)| step <= from);
        }
        seen.push((debugger.step(), debugger.everything()));
    }
    (debugger, seen)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn going_back_and_forward_again_restores_every_bit(acts in prop::collection::vec(act(), 1..30)) {
        let (mut debugger, seen) = perform(&acts, 1000);
        for (step, state) in seen.iter().rev().chain(&seen) {
            prop_assert_eq!(&debugger.go(RunCommand::Seek(*step)).everything(), state);
        }
    }

    #[test]
    fn slices_never_affect_a_run(acts in prop::collection::vec(act(), 1..30), slice in 1..9_u64) {
        let ((sliced, seen), (whole, expected)) = (perform(&acts, slice), perform(&acts, u64::MAX));
        prop_assert_eq!(seen, expected);
        prop_assert_eq!(sliced.recording(), whole.recording());
    }

    #[test]
    fn a_recording_replays_to_the_same_state(acts in prop::collection::vec(act(), 1..30)) {
        let ((original, _), mut copy) = (perform(&acts, 1000), debugger(EXCHANGE, EXCHANGE_LAUNCH));
        copy.replay(original.recording(), MAX_REPLAY);
        copy.finish(5);
        prop_assert_eq!((copy.everything(), copy.mismatch()), (original.everything(), None));
    }
}

#[test]
fn a_replay_that_arrives_elsewhere_says_so() {
    let recording = debugger(EXCHANGE, EXCHANGE_LAUNCH).go(RunCommand::Seek(9)).recording();
    for (version, expected) in [(RUN_VERSION, Mismatch::State), (77, Mismatch::Version(77))] {
        let mut other = debugger(&EXCHANGE.replace("s4, 3", "s4, 2"), EXCHANGE_LAUNCH);
        other.replay(Recording { version, ..recording.clone() }, MAX_REPLAY);
        other.finish(100);
        assert_eq!(other.mismatch(), Some(expected));
    }
}

#[test]
fn a_step_moves_only_the_followed_wave_until_it_must_wait() {
    let mut debugger = debugger(EXCHANGE, EXCHANGE_LAUNCH);
    debugger.follow(3);
    (0..9).for_each(|_| _ = debugger.go(RunCommand::Step));
    assert_eq!((debugger.step(), debugger.machine().wave_state(3)), (9, Some(WaveState::AtBarrier)));
    assert_eq!(debugger.go(RunCommand::Step).next_name(), "s_waitcnt");
    assert!(debugger.step() >= 19, "wave 2 had nine instructions to go to the barrier");
    assert_eq!(debugger.go(RunCommand::StepBack).next_name(), "ds_read_b32");
}

#[test]
fn stepping_all_waves_is_undone_by_stepping_all_back() {
    let mut debugger = debugger(EXCHANGE, EXCHANGE_LAUNCH);
    assert_eq!(debugger.go(RunCommand::StepAll).go(RunCommand::StepAll).step(), 8);
    assert_eq!(debugger.go(RunCommand::StepAllBack).step(), 4);
}

#[test]
fn breakpoints_are_met_in_the_same_places_both_ways() {
    let mut debugger = debugger(EXCHANGE, EXCHANGE_LAUNCH);
    debugger.set_breakpoints(stops(&[CODE_BASE + 24], &[]));
    let mut visits = |command: RunCommand| {
        let visit =
            || debugger.go(command.clone()).stop_reason().is_some().then(|| (debugger.step(), debugger.followed()));
        std::iter::from_fn(visit).collect::<Vec<_>>()
    };
    let (forward, mut backward) = (visits(RunCommand::Run(None)), visits(RunCommand::RunBack));
    backward.reverse();
    assert_eq!((forward.len(), &forward), (4 * 3, &backward));
    assert_eq!((debugger.step(), debugger.furthest(), debugger.is_end_known()), (0, EXCHANGE_STEPS, true));
}

#[test]
fn a_watchpoint_stops_after_the_write_and_in_reverse_before_it() {
    let mut debugger = debugger(EXCHANGE, EXCHANGE_LAUNCH);
    let location = debugger.out(200);
    debugger.set_breakpoints(stops(&[], &[location]));
    // Work-item 72 of its group has partner 8, whose rounds give 11, 10 and 9.
    assert_eq!(location.read(debugger.go(RunCommand::Run(None)).machine()), Some(30));
    assert_eq!((debugger.followed(), debugger.stop_reason()), (3, Some(&StopReason::Watchpoint(location))));
    assert_eq!(location.read(debugger.go(RunCommand::Run(None)).go(RunCommand::RunBack).machine()), Some(0));
    assert_eq!(debugger.next_name(), "global_store_dword");
}

#[test]
fn a_value_is_traced_through_memory_registers_and_lds_to_another_wave() {
    let mut debugger = debugger(EXCHANGE, EXCHANGE_LAUNCH);
    let chain = [
        (debugger.go(RunCommand::Run(None)).out(5), "global_store_dword", 0),
        (register(0, "v3", Some(5)), "v_add_u32", 0),
        (register(0, "v5", Some(5)), "ds_read_b32", 0),
        (Location::Lds { wave: 0, offset: 4 * 69, size: 4 }, "ds_write_b32", 1),
    ];
    for (location, name, wave) in chain {
        debugger.go(RunCommand::WhoWrote(location));
        assert_eq!((debugger.next_name(), debugger.followed()), (name, wave));
        assert_eq!(
            debugger.stop_reason(),
            Some(&StopReason::Origin(location, ValueSource::Instruction { lane: Some(5) }))
        );
    }
}

#[test]
fn the_writer_of_a_lane_is_one_that_had_it_active() {
    let source = "v_mov_b32 v1, 0\nv_writelane_b32 v1, 0, 9\ns_mov_b64 exec, 2\nv_and_b32 v1, 0, v1\ns_nop 0\ns_endpgm";
    for (lane, name) in [(0, "v_mov_b32"), (9, "v_writelane_b32"), (1, "v_and_b32")] {
        let mut debugger = debugger(source, "{}");
        assert_eq!(
            debugger.go(RunCommand::Run(None)).go(RunCommand::WhoWrote(register(0, "v1", Some(lane)))).next_name(),
            name
        );
    }
}

#[test]
fn a_value_may_come_from_an_edit_or_from_the_launch() {
    let mut debugger = debugger(EXCHANGE, EXCHANGE_LAUNCH);
    let (edited, untouched) = (register(0, "v2", Some(1)), register(0, "v0", Some(1)));
    debugger.go(RunCommand::Seek(4)).edit(Edit::Set { location: edited, value: 0 }).unwrap();
    assert_eq!(debugger.go(RunCommand::Seek(60)).go(RunCommand::WhoWrote(untouched)).step(), 60);
    assert_eq!(debugger.stop_reason(), Some(&StopReason::Origin(untouched, ValueSource::Launch)));
    assert_eq!(debugger.go(RunCommand::WhoWrote(edited)).step(), 4);
    assert_eq!(debugger.stop_reason(), Some(&StopReason::Origin(edited, ValueSource::Edit)));
}

#[test]
fn stepping_over_a_call_comes_out_after_it() {
    let source = "s_call_b64 s[4:5], helper\ns_nop 1\ns_endpgm\nhelper:\nv_mov_b32 v1, 7\ns_setpc_b64 s[4:5]";
    let mut debugger = debugger(source, "{}");
    assert_eq!(debugger.go(RunCommand::StepOver).next_name(), "s_nop");
    assert_eq!(debugger.go(RunCommand::Restart).go(RunCommand::Step).next_name(), "v_mov_b32");
}

#[test]
fn an_edit_forgets_the_future_but_stepping_in_the_past_does_not() {
    let mut debugger = debugger(EXCHANGE, EXCHANGE_LAUNCH);
    debugger.go(RunCommand::Run(None)).go(RunCommand::Seek(2)).follow(1);
    assert_eq!(debugger.go(RunCommand::Step).furthest(), EXCHANGE_STEPS);
    debugger.edit(Edit::Set { location: register(1, "s20", None), value: 1 }).unwrap();
    assert_eq!((debugger.furthest(), debugger.is_end_known()), (debugger.step(), false));
}

#[test]
fn a_long_run_goes_unwatched_however_small_its_slices() {
    for command in [RunCommand::Run(None), RunCommand::Seek(2000)] {
        let mut debugger = debugger(&EXCHANGE.replace("s4, 3", "s4, 50"), EXCHANGE_LAUNCH);
        debugger.begin(command);
        (0..1000).for_each(|_| debugger.advance(1));
        assert_eq!((debugger.step(), debugger.present.run_counts.waves.len()), (1000, 0));
        debugger.finish(1);
        assert_ne!(debugger.present.run_counts.waves, []);
    }
}

#[test]
fn a_long_run_at_full_speed_keeps_exact_counts_and_can_be_stepped_back() {
    let mut debugger = debugger(&EXCHANGE.replace("s4, 3", "s4, 50"), EXCHANGE_LAUNCH);
    let (first, looped, length) = (CODE_BASE, CODE_BASE + 24, 4 * (5 + 50 * 11 + 4));
    for step in [length, 1000, 1777] {
        debugger.go(if step == length { RunCommand::Run(None) } else { RunCommand::Seek(step) });
        let starts = (0..100).scan(first, |pc, _| {
            let next = *pc + debugger.machine().instruction_at(*pc)?.size() as u64;
            Some(std::mem::replace(pc, next))
        });
        assert_eq!(starts.map(|pc| debugger.count(pc)).sum::<u64>(), step);
    }
    debugger.go(RunCommand::Run(None)).follow(3);
    assert_eq!((debugger.count(first), debugger.count(looped), debugger.last().is_some()), (4, 200, true));
    debugger.follow(0);
    assert_eq!(debugger.go(RunCommand::StepBack).next_name(), "s_endpgm");
}

#[test]
fn overwriting_a_large_buffer_once_does_not_thin_the_history() {
    // Each of 96 waves changes a page of its own. That is more than a test's history may hold.
    let source = "s_lshl_b32 s4, s2, 14\nv_mov_b32 v1, s4\nglobal_store_dword v1, v0, s[8:9]\ns_endpgm";
    let launch = r#"{"grid": [6144], "workgroup": [64], "registers": {"s[8:9]": {"buffer": "x"}},
        "buffers": [{"name": "x", "type": "u32", "count": 393216, "init": "iota"}]}"#;
    let mut debugger = debugger(source, launch);
    let end = debugger.go(RunCommand::Run(None)).step();
    assert!(debugger.history.bytes() > 1 << 20);
    let longest_replay = (0..=end).map(|step| step - debugger.history.before(step).step()).max().unwrap();
    assert!(longest_replay < end / 4, "{longest_replay} of {end} steps");
}

#[test]
fn the_checks_count_a_register_that_the_user_set_as_written() {
    let mut debugger = debugger("s_nop 0\nglobal_store_dword v0, v7, s[8:9]\ns_endpgm", EXCHANGE_LAUNCH);
    let count = |debugger: &Debugger| {
        let mut checker = crate::analysis::Checker::new(debugger.machine());
        debugger.beginning().check(debugger.script(), u64::MAX, &[], &mut checker, None);
        checker.findings()[0].count
    };
    assert_eq!(count(&debugger), 4);
    debugger.go(RunCommand::Step).edit(Edit::Set { location: register(0, "v7", None), value: 1 }).unwrap();
    assert_eq!(count(&debugger), 3);
}
