//! A cluster's barrier. `launches.rs` has the ids and the admission.

use serde_json::json;

use super::{assemble, finish, register, run, start, try_start};
use crate::{Machine, Status};

const RANK: &str = "s_getreg_b32 s2, hwreg(28, 21, 4)";
const MEET: &str = "s_barrier_signal -3 / s_barrier_wait -3";

/// Two clusters of three workgroups, each of one wave.
fn in_threes(source: &str) -> Machine {
    start("gfx1250", source, json!({"grid": [6], "workgroup": [1], "cluster": [3]}))
}

#[test]
fn no_workgroup_goes_on_until_all_of_its_cluster_have_signalled() {
    let machine = finish(in_threes(
        "s_barrier_signal_isfirst -3 / s_cselect_b32 s4, 1, 0 / s_get_barrier_state s5, -3 / s_barrier_wait -3 / \
         s_get_shader_cycles_u64 s[6:7] / s_endpgm",
    ));
    let of_waves = |name| (0..6).map(|wave| register(&machine, wave, name)).collect::<Vec<_>>();
    assert_eq!(of_waves("s4"), [1, 0, 0, 1, 0, 0]);
    assert_eq!(of_waves("s5")[..3], [0x1_0031, 0x2_0031, 0x31]);
    // The last to arrive keeps its turn.
    assert_eq!(of_waves("s6"), [14, 16, 12, 32, 34, 30]);
}

#[test]
fn a_run_in_single_steps_takes_the_same_course() {
    let mut sliced = in_threes(&format!("{MEET} / s_nop 0 / {MEET} / {MEET} / s_endpgm"));
    let whole = sliced.clone();
    while sliced.status() == Status::Running {
        sliced.run(1, &[], None);
        let mut at_once = whole.clone();
        at_once.run(sliced.instructions(), &[], None);
        assert_eq!((sliced.state_hash(), sliced.next_wave()), (at_once.state_hash(), at_once.next_wave()));
    }
    assert_eq!((sliced.status(), sliced.instructions()), (Status::Completed, 48));
}

#[test]
fn a_workgroup_that_has_ended_is_not_waited_for() {
    for rank in 0..3 {
        let source =
            format!("{RANK} / s_cmp_eq_u32 s2, {rank} / s_cbranch_scc1 out / {MEET} / {MEET} / out: / s_endpgm");
        assert_eq!(finish(in_threes(&source)).status(), Status::Completed);
    }
}

#[test]
fn a_deadlock_names_the_workgroup_that_never_signalled() {
    // The others signal twice, which counts as once.
    let machine = finish(in_threes(&format!(
        "{RANK} / s_cmp_eq_u32 s2, 1 / s_cbranch_scc1 on / s_barrier_signal -3 / s_barrier_signal -3 / on: / \
         s_barrier_wait -3 / s_endpgm"
    )));
    assert_eq!(machine.status(), Status::Deadlock);
    assert!(machine.message().unwrap().contains("its cluster's barrier, which lacks the signal of workgroup 1."));
}

#[test]
fn outside_a_cluster_its_barrier_does_nothing() {
    assert_eq!(run("gfx1250", "s_barrier_wait -3 / s_endpgm", json!({"grid": [64]})).status(), Status::Completed);
}

#[test]
fn the_key_sets_the_default_grid_and_is_named_when_it_is_wrong() {
    assert_eq!(start("gfx1250", "s_endpgm", json!({"cluster": [2, 3]})).grid().counts, [2, 3, 1]);
    let error = |target, sides| try_start(&assemble(target, "s_endpgm"), json!({"cluster": sides}), None).unwrap_err();
    assert!(
        error("gfx1200", [2, 1]).starts_with("`cluster` asks for clusters of [2, 1, 1] workgroups, and this target")
    );
    assert!(error("gfx1250", [17, 1]).ends_with("at most 16"));
    assert!(error("gfx1250", [0, 1]).starts_with("`cluster` has a size of 0"));
}
