//! Turns, barriers, and runs that do not depend on how they are sliced.

use serde_json::{Value, json};

use super::{Recorder, dwords, finish, register, run, start};
use crate::engine::machine::Machine;
use crate::observe::inspect::Location;
use crate::runtime::events::{Pause, Status};
use crate::runtime::setup::request::Inputs;
use crate::state::address::CODE_BASE;
use crate::state::wave::WaveState;

fn with_counter(grid: u32, workgroup: u32) -> Value {
    let buffers = [json!({"name": "x", "count": 4})];
    json!({"grid": [grid], "workgroup": [workgroup], "buffers": buffers, "registers": {"s[8:9]": {"buffer": "x"}}})
}

/// Every wave adds 1, and spins until all `s10` of them have.
const RENDEZVOUS: &str = "s_mov_b64 exec, 1 / v_mov_b32 v1, 0 / v_mov_b32 v2, 1 / global_atomic_add v1, v2, s[8:9] / \
    spin: s_load_dword s4, s[8:9], 0 / s_cmp_lt_u32 s4, s10 / s_cbranch_scc1 spin / s_barrier / s_endpgm";

fn rendezvous(workgroups: u32) -> Machine {
    let mut launch = with_counter(128 * workgroups, 128);
    launch["registers"]["s10"] = json!(2 * workgroups);
    start("gfx900", RENDEZVOUS, launch)
}

#[test]
fn waves_that_spin_on_later_workgroups_finish() {
    let mut machine = rendezvous(3);
    machine.run(u64::MAX, &[], None);
    assert_eq!((machine.status(), dwords(&machine, "x")[0]), (Status::Completed, 6));
}

#[test]
fn a_run_is_the_same_however_it_is_sliced() {
    let (mut whole, mut sliced) = (rendezvous(2), rendezvous(2));
    for slice in [1, 7, 4088, 4096, 1, 50_000, 3, 20_000, 99_999] {
        sliced.run(slice, &[], None);
        sliced.next_wave().map(|wave| sliced.step_wave(wave, None));
        let mut again = whole.clone();
        again.run(sliced.instructions(), &[], None);
        assert_eq!((again.state_hash(), again.next_wave()), (sliced.state_hash(), sliced.next_wave()));
    }
    whole.run(u64::MAX, &[], None);
    assert_eq!((whole.instructions(), sliced.status()), (sliced.instructions(), Status::Completed));
}

/// A run of one instruction asks the schedule each time, and a longer one passes turns by itself.
#[test]
fn waves_take_the_same_turns_in_a_long_run_as_in_single_steps() {
    let split = "s_barrier_signal -1 / s_add_u32 s7, s7, 1 / s_barrier_wait -1";
    // Each wave notes the time after each barrier. Wave 1 leaves early, and wave 2 needs more than a turn to get
    // to its first.
    let source = |barrier: &str, rounds: u32| {
        format!(
            "v_readfirstlane_b32 s4, v0 / s_cmp_eq_u32 s4, 64 / s_cselect_b32 s5, 1500, 1 / \
             delay: s_sub_u32 s5, s5, 1 / s_cmp_lg_u32 s5, 0 / s_cbranch_scc1 delay / \
             s_cmp_eq_u32 s4, 32 / s_cselect_b32 s5, 2, {rounds} / \
             again: {barrier} / s_sendmsg_rtn_b32 s6, sendmsg(MSG_RTN_GET_REALTIME) / v_mad_u32_u24 v1, v1, 3, s6 / \
             {barrier} / {waits} s_sub_u32 s5, s5, 1 / s_cmp_lg_u32 s5, 0 / s_cbranch_scc1 again / {barrier} / s_endpgm",
            waits = "s_nop 0 / ".repeat(100)
        )
    };
    // With many rounds, a second workgroup is let in before the first ends.
    for (target, barrier, rounds) in [("gfx1100", "s_barrier", 3), ("gfx1200", split, 3), ("gfx1100", "s_barrier", 440)]
    {
        let mut stepped = start(target, &source(barrier, rounds), json!({"grid": [128 + 70], "workgroup": [128]}));
        let (mut whole, mut most_waves) = (stepped.clone(), 0);
        for slice in [1, 30, 4500, 700, 9000].into_iter().cycle() {
            let pause = whole.run(slice, &[], None);
            (0..slice).for_each(|_| _ = stepped.run(1, &[], None));
            assert_eq!((whole.state_hash(), whole.next_wave()), (stepped.state_hash(), stepped.next_wave()));
            most_waves = most_waves.max(whole.resident_waves().count());
            if pause == Pause::Finished {
                break;
            }
        }
        assert_eq!((whole.status(), most_waves), (Status::Completed, if rounds > 3 { 7 } else { 4 }));
    }
}

#[test]
fn a_clone_shares_memory_until_it_is_written() {
    let mut machine =
        start("gfx900", "s_endpgm", json!({"buffers": [{"name": "x", "count": 1 << 20, "init": "iota"}]}));
    let (snapshot, address) = (machine.clone(), machine.regions().next().unwrap().address);
    machine.write(Location::Global(address + 4), &[9]).unwrap();
    assert_eq!(snapshot.read(Location::Global(address + 4), 1), Some(vec![1]));
    assert!(!machine.shares_page(&snapshot, address) && machine.shares_page(&snapshot, address + (1 << 20)));
    assert!(machine.bytes_not_shared_with(&snapshot) < 32 << 10);
}

#[test]
fn a_large_grid_keeps_one_workgroup_resident() {
    let program = super::assemble("gfx1100", "s_endpgm");
    let launch = serde_json::from_value(json!({"grid": [1 << 24], "workgroup": [256]})).unwrap();
    let mut machine = Machine::new(&program, &launch, Inputs::at(program.code_start())).unwrap();
    machine.run(1001, &[], None);
    assert_eq!((machine.resident_waves().count(), machine.wave_state(1000)), (8, Some(WaveState::Ended)));
    assert!(machine.wave(0).is_none());
    assert_eq!(register(&machine, 80_000, "s2"), 10_000);
}

#[test]
fn any_wave_can_be_stepped_out_of_turn() {
    let mut machine = start("gfx900", "s_mov_b32 s4, s2 / s_endpgm", json!({"grid": [256]}));
    assert_eq!(machine.step_wave(2, None), Pause::Budget);
    let states = [0, 1, 2].map(|wave| machine.wave_state(wave).unwrap());
    assert_eq!(
        (states, register(&machine, 2, "s4")),
        ([WaveState::Running, WaveState::Pending, WaveState::Running], 2)
    );
    let mut machine = finish(machine);
    assert_eq!((machine.instructions(), machine.step_wave(2, None)), (8, Pause::Finished));
}

#[test]
fn a_breakpoint_stops_each_wave_before_its_instruction() {
    for watched in [false, true] {
        let mut machine = start("gfx900", "s_nop 0 / s_mov_b32 s4, 1 / s_endpgm", json!({"grid": [128]}));
        for wave in 0..2 {
            let mut recorder = Recorder::default();
            let pause = machine.run(100, &[CODE_BASE + 4], if watched { Some(&mut recorder) } else { None });
            assert_eq!((pause, register(&machine, wave, "s4")), (Pause::Breakpoint { wave }, 0));
            machine.run(1, &[], None);
        }
    }
}

#[test]
fn a_barrier_orders_lds_between_waves_and_ignores_those_that_ended() {
    let exchange = |barrier| {
        format!(
            "v_readfirstlane_b32 s4, v0 / s_cmp_eq_u32 s4, 64 / s_cbranch_scc1 end / v_lshlrev_b32 v1, 2, v0 / \
             ds_store_b32 v1, v0 / {barrier} / v_xor_b32 v1, 128, v1 / ds_load_b32 v2, v1 / end: s_endpgm"
        )
    };
    for (target, barrier) in
        [("gfx1100", "s_barrier"), ("gfx1200", "s_barrier_signal -1 / s_nop 0 / s_barrier_wait -1")]
    {
        let machine = run(target, &exchange(barrier), json!({"workgroup": [96]}));
        assert_eq!((register(&machine, 0, "v2.1"), register(&machine, 1, "v2.1")), (33, 1));
    }
}

#[test]
fn a_named_barrier_waits_for_its_own_members() {
    let source =
        "s_mov_b32 m0, 0x20001 / s_barrier_join m0 / s_barrier_signal_isfirst m0 / s_barrier_wait 1 / s_endpgm";
    let machine = run("gfx1250", source, json!({"workgroup": [64]}));
    assert_eq!((machine.status(), [0, 1].map(|wave| register(&machine, wave, "scc"))), (Status::Completed, [1, 0]));
    assert_eq!(run("gfx1250", source, json!({"workgroup": [32]})).status(), Status::Deadlock);
}

#[test]
fn runs_that_cannot_finish_say_why() {
    for (source, status, message) in [
        ("s_barrier_wait -1 / s_endpgm", Status::Deadlock, "Wave 0 waits in `s_barrier_wait 0xffff` at offset 0x0"),
        ("l: s_add_co_u32 s4, s4, 1 / s_branch l", Status::Limit, "The run reached its limit of 1000 instructions"),
        ("s_sethalt 1 / s_endpgm", Status::Halted, "Wave 0 halted itself before `s_endpgm`"),
        ("s_setpc_b64 s[4:5]", Status::Halted, "Wave 0 ran off its code or jumped astray"),
        ("export mrt0 off, off, off, off", Status::Unsupported, "Wave 0 stopped at `export mrt0 off, off, off, off`"),
        // `v_mov_b32_dpp` with gfx9's `wave_shl:1`.
        (".long 0x7e0202fa, 0xff013002", Status::Unsupported, "Wave 0 stopped at `v_mov_b32_dpp v1, v2 wave_shl:1"),
        // The same in VOP3, with a `neg` that the text cannot show.
        (
            ".long 0xd5810001, 0x20000102",
            Status::Unsupported,
            "Wave 0 stopped at `v_mov_b32_e64 v1, v2` at offset 0x0: its `src0.neg` has no known meaning on gfx1200.",
        ),
    ] {
        let machine = run("gfx1200", source, json!({"workgroup": [64], "max_instructions": 1000}));
        assert_eq!(machine.status(), status);
        assert!(machine.message().unwrap().starts_with(message), "{:?}", machine.message());
    }
}
