//! Trap entry and return, with the built-in handler and with others.

use serde_json::json;
use wavestep_code::isa::Family;
use wavestep_code::isa::layout::ttmp::{Layout, Record, Stop};

use super::{TARGETS, assemble, finish, isa, register, run, start, try_start};
use crate::engine::machine::Machine;
use crate::runtime::events::{EventKind, Status};
use crate::state::address::CODE_BASE;
use crate::state::trap::{Cause, Change};
use crate::state::wave::WaveState;

fn kinds(machine: &Machine) -> Vec<EventKind> {
    machine.events().iter().map(|event| event.kind.clone()).collect()
}

fn story(machine: &Machine) -> String {
    machine.wave(0).unwrap().trap_story(&|pc| format!("+{}", pc - CODE_BASE)).unwrap()
}

#[test]
fn the_builtin_handler_reports_each_cause_and_halts_at_it() {
    let violation = |address| Cause::MemoryViolation { address, lane: Some(0) };
    for target in TARGETS {
        for (source, cause, code) in [
            ("s_trap 2", Cause::Trap { id: 2 }, 0x400),
            ("s_trap 7", Cause::Trap { id: 7 }, 0x800),
            (".long 0xffffffff", Cause::IllegalInstruction, 0x2000),
            ("flat_store_dword v[2:3], v0", violation(0), 0x4000),
            ("flat_store_dword v[4:5], v0", violation(1 << 62), 0x8000),
        ] {
            let launch = json!({"trap": {"doorbell": 1000}, "registers": {"v5": 1 << 30, "scc": 1, "m0": 5}});
            let machine = run(target, &format!("s_nop 0 / {source} / s_endpgm"), launch);
            let wave = machine.wave(0).unwrap();
            assert_eq!(kinds(&machine), [EventKind::Trap(cause), EventKind::Interrupt { m0: code + 1000 }], "{target}");
            assert_eq!((machine.status(), wave.pc, wave.handler_changes()), (Status::Halted, CODE_BASE + 4, vec![]));
            let trap_id = if let Cause::Trap { id } = cause { id } else { 0 };
            let stop = Layout::suggest(isa(target).family(), wave.ttmps()).stop(wave.ttmps());
            assert_eq!(stop, Stop { saved_pc: wave.pc, parked_pc: None, stopped: true, trap_id });
        }
    }
}

#[test]
fn resuming_goes_on_after_an_s_trap() {
    for handler in ["builtin", "none"] {
        let mut machine =
            run("gfx942", "s_trap 2 / s_mov_b32 s4, 1", json!({"trap": {"handler": handler, "doorbell": 5}}));
        let ending = if handler == "none" {
            "no handler, so the wave faulted"
        } else {
            "abort, interrupt to doorbell 5, wave halted"
        };
        assert_eq!(story(&machine), format!("s_trap 2 at +0: {ending}"));
        machine.resume(0).unwrap();
        let machine = finish(machine);
        assert_eq!((machine.status(), register(&machine, 0, "s4")), (Status::Completed, 1));
    }
}

#[test]
fn a_debug_trap_stops_only_for_a_debugger() {
    for target in TARGETS {
        let mut machine = start(target, "s_trap 3 / s_endpgm", json!({}));
        assert_eq!(finish(machine.clone()).status(), Status::Completed);
        machine.set_debugger(true);
        assert_eq!(finish(machine).status(), Status::Halted);
    }
}

#[test]
fn an_arithmetic_exception_traps_only_when_enabled() {
    let source = "v_rcp_f32 v1, 0 / s_getreg_b32 s4, hwreg(3, 0, 7)";
    assert_eq!(register(&run("gfx900", source, json!({})), 0, "s4"), 4);
    for (target, enable) in [("gfx900", json!({"mode": 4 << 12})), ("gfx1200", json!({"trap_ctrl": 4}))] {
        let mut machine = run(target, "v_rcp_f32 v1, 0 / s_endpgm", json!({"registers": enable}));
        assert_eq!(story(&machine), "float division by zero at +0: math error, interrupt to doorbell 0, wave halted");
        machine.resume(0).unwrap();
        assert_eq!(finish(machine).status(), Status::Completed);
    }
}

#[test]
fn single_stepping_traps_after_each_instruction() {
    for (target, enable) in [("gfx1100", json!({"mode": 1 << 11})), ("gfx1250", json!({"trap_ctrl": 1 << 9}))] {
        let mut machine = start(target, "s_mov_b32 s4, 1 / s_mov_b32 s4, 2 / s_endpgm", json!({"registers": enable}));
        for step in 1..=2 {
            machine = finish(machine);
            assert_eq!((machine.wave(0).unwrap().pc, register(&machine, 0, "s4")), (CODE_BASE + 4 * step, step));
            machine.resume(0).unwrap();
        }
        assert_eq!(finish(machine).status(), Status::Completed);
    }
}

#[test]
fn a_host_trap_reaches_a_wave_at_a_barrier_and_leaves_it_there() {
    let mut machine = start("gfx900", "s_barrier / s_mov_b32 s4, 1", json!({"workgroup": [128]}));
    machine.run(1, &[], None);
    machine.inject_trap(0, Cause::HostTrap).unwrap();
    assert_eq!(register(&machine, 0, "ttmp1") >> 16, 1 << 8);
    while machine.wave_state(0) == Some(WaveState::InHandler) {
        machine.step_wave(0, None);
    }
    machine.resume(0).unwrap();
    assert_eq!(machine.wave_state(0), Some(WaveState::AtBarrier));
    assert_eq!(register(&finish(machine), 0, "s4"), 1);
}

fn with_handler(target: &str, handler: &str) -> Machine {
    let launch = json!({"trap": {"handler": {"file": "handler.s"}, "doorbell": 2}, "registers": {"s5": 3}});
    finish(try_start(&assemble(target, "s_trap 2 / s_endpgm"), launch, Some(&assemble(target, handler))).unwrap())
}

#[test]
fn a_handlers_damage_is_listed() {
    let machine =
        with_handler("gfx803", "s_mov_b32 s5, 4 / v_writelane_b32 v1, 9, 2 / s_sethalt 1 / s_rfe_b64 ttmp[0:1]");
    let change = |register: &str, lanes, before, after| Change { register: register.into(), lanes, before, after };
    assert_eq!(machine.wave(0).unwrap().handler_changes(), [change("s5", None, 3, 4), change("v1", Some(4), 0, 9)]);
}

#[test]
fn a_handler_finds_the_queues_signal_through_the_doorbell_map() {
    let walk = "s_load_dwordx2 ttmp[2:3], ttmp[14:15], 16 / s_load_dwordx2 ttmp[2:3], ttmp[2:3], 0xc0 / \
                s_mov_b64 ttmp[4:5], 5 / s_atomic_swap_x2 ttmp[4:5], ttmp[2:3], 8 glc / s_endpgm";
    assert_eq!(
        story(&with_handler("gfx900", walk)),
        "s_trap 2 at +0: queue signal set to 0x5, the handler ended the wave"
    );
}

#[test]
fn a_trap_in_a_handler_faults_the_wave() {
    assert_eq!(with_handler("gfx1200", "s_trap 1").status(), Status::Faulted);
}

#[test]
fn a_parked_wave_resumes_in_the_kernel() {
    let mut machine = with_handler("gfx900", "s_getpc_b64 ttmp[0:1] / s_sethalt 1 / s_rfe_b64 ttmp[0:1]");
    assert_eq!(story(&machine), "s_trap 2 at +0: wave parked");
    machine.resume(0).unwrap();
    assert_eq!(machine.wave(0).unwrap().pc, CODE_BASE + 4);
}

/// The parked address has the other layout's bit for a stop set.
#[test]
fn the_layout_of_a_crash_is_recognised() {
    let mut ttmps = [0; 16];
    (ttmps[0], ttmps[1], ttmps[11]) = (0x4000_9100, 0x7f12, 0x7f12 << 7);
    for (record, six, seven) in [(Record::V2, 0x4400_0000, 0x4000_1004), (Record::V1, 0x4000_1004, 0xc400_0000)] {
        (ttmps[6], ttmps[7]) = (six, seven);
        let layout = Layout::suggest(Family::Gfx9, &ttmps);
        let stop = Stop { saved_pc: 0x7f12_4000_9100, parked_pc: Some(0x7f12_4000_1004), stopped: true, trap_id: 2 };
        assert_eq!((layout.record, layout.stop(&ttmps)), (record, stop));
    }
}

const INJECTED: [Cause; 6] = [
    Cause::HostTrap,
    Cause::Trap { id: 1 },
    Cause::Trap { id: 2 },
    Cause::Trap { id: 3 },
    Cause::MemoryViolation { address: 0, lane: None },
    Cause::IllegalInstruction,
];
const STEPS_OVER: &str = "s_getreg_b32 ttmp2, hwreg(2) / s_add_u32 ttmp0, ttmp0, 4 / s_setreg_b32 hwreg(2), ttmp2 / \
                          s_rfe_b64 ttmp[0:1]";
/// Keeps the address after the `s_trap` as the runtime's V2 handler does, and halts in its own code.
const PARKS: &str = "s_getreg_b32 ttmp3, hwreg(2) / s_add_u32 ttmp7, ttmp0, 4 / s_and_b32 ttmp2, ttmp1, 0xffff / \
                     s_lshl_b32 ttmp11, ttmp2, 7 / s_bitset1_b32 ttmp6, 30 / s_setreg_b32 hwreg(2), ttmp3 / \
                     s_getpc_b64 ttmp[0:1] / s_sethalt 1 / s_rfe_b64 ttmp[0:1]";

fn start_with(source: &str, handler: &str) -> Machine {
    if ["builtin", "none"].contains(&handler) {
        return start("gfx900", source, json!({"trap": {"handler": handler}}));
    }
    let launch = json!({"trap": {"handler": {"file": "handler.s"}}});
    try_start(&assemble("gfx900", source), launch, Some(&assemble("gfx900", handler))).unwrap()
}

/// Resumes the wave at most once.
fn complete(machine: Machine) -> Machine {
    let mut machine = finish(machine);
    if machine.status() != Status::Completed {
        machine.resume(0).unwrap();
    }
    finish(machine)
}

#[test]
fn an_injected_trap_skips_no_instruction() {
    for handler in ["builtin", "none", STEPS_OVER, PARKS] {
        for (cause, steps) in INJECTED.into_iter().flat_map(|cause| [(cause, 0), (cause, 1)]) {
            let mut machine = start_with("s_mov_b32 s4, 0x1234 / s_add_u32 s4, s4, 1", handler);
            machine.run(steps, &[], None);
            machine.inject_trap(0, cause).unwrap();
            let machine = complete(machine);
            assert_eq!((machine.status(), register(&machine, 0, "s4")), (Status::Completed, 0x1235), "{cause:?}");
            // On hardware, these two would skip code after a host trap.
            let is_at_fault = cause == Cause::HostTrap && [STEPS_OVER, PARKS].contains(&handler);
            assert_eq!(machine.handler_damage().len(), usize::from(is_at_fault), "{cause:?} in {handler}");
        }
    }
}

#[test]
fn a_trap_injected_into_a_stopped_wave_keeps_its_place() {
    for (handler, cause) in ["builtin", PARKS].into_iter().flat_map(|it| INJECTED.map(|cause| (it, cause))) {
        let mut machine = finish(start_with("s_trap 2 / s_mov_b32 s4, 0x1234", handler));
        machine.inject_trap(0, cause).unwrap();
        let machine = complete(machine);
        assert_eq!((machine.status(), register(&machine, 0, "s4")), (Status::Completed, 0x1234), "{cause:?}");
    }
}

#[test]
fn an_injected_fault_is_not_blamed_on_the_next_instruction() {
    let mut machine = start_with("s_nop 0", "none");
    machine.inject_trap(0, Cause::IllegalInstruction).unwrap();
    let expected = "Wave 0: illegal instruction injected by you, before `s_nop 0` at offset 0x0.";
    assert_eq!([machine.message().unwrap(), machine.explain(&machine.events()[0])], [expected; 2]);
    assert_eq!(story(&machine), "illegal instruction injected before +0: no handler, so the wave faulted");
}

#[test]
fn a_return_to_the_wrong_place_is_damage() {
    let kernel = "s_trap 3 / s_mov_b32 s4, 1 / s_endpgm";
    assert_eq!(finish(start_with(kernel, STEPS_OVER)).handler_damage(), []);
    for handler in [STEPS_OVER, PARKS] {
        let machine = finish(start_with(kernel, &handler.replace("ttmp0, 4", "ttmp0, 8")));
        let skipped = Change { register: "pc".into(), lanes: None, before: CODE_BASE + 4, after: CODE_BASE + 8 };
        assert_eq!(machine.handler_damage()[0].changes, [skipped]);
    }
}

#[test]
fn the_workgroup_ids_of_gfx12_are_the_kernels() {
    let machine = with_handler("gfx1200", "s_mov_b32 ttmp9, 7 / s_sethalt 1 / s_rfe_b64 ttmp[0:1]");
    assert_eq!(machine.handler_damage()[0].changes[0].register, "ttmp9");
}
