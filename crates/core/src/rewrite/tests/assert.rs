//! The `assert` pass, on a target of each family.

use super::*;
use crate::isa::{File, Processor, Registers, scalar};
use crate::machine::{Cause, EventKind};

/// SCC is 1 and lanes 0 to 3 are active at line 8, which branches on SCC.
const LINES: &str = "s_mov_b32 s4, 7; v_mov_b32 v1, 2.0; v_mov_b32 v2, -5; s_mov_b32 vcc_lo, 9; s_mov_b32 exec_lo, 15;
    s_cmp_eq_u32 s4, 7
    s_cbranch_scc1 .Lon; v_mov_b32 v1, 0; .Lon: s_endpgm";

fn targets() -> impl Iterator<Item = &'static str> {
    Processor::all().chunk_by(|a, b| a.family == b.family).map(|family| family[family.len() - 1].name)
}

fn run(target: &str, tail: &str, settings: &str) -> [Machine; 2] {
    let comparison = compare(&program(target, &format!("{LINES}; {tail}")), &[&format!("assert:line 8, {settings}")]);
    [0, 1].map(|side| run_to_end(&comparison, side, &[]))
}

fn state(machine: &Machine) -> Vec<u64> {
    let wave = machine.wave(0).unwrap();
    let named = [scalar::SCC, scalar::VCC, scalar::EXEC, scalar::M0].map(|first| Registers::scalar(first, 1));
    let registers = named.into_iter().chain(Registers::scalar(0, 5).each()).chain(Registers::vector(0, 3).each());
    let lanes =
        |register: Registers| (0..if register.file == File::Scalar { 1 } else { 32 }).map(move |it| (register, it));
    registers.flat_map(lanes).map(|(register, lane)| wave.value(register, lane)).collect()
}

#[test]
fn a_condition_that_holds_leaves_the_state_untouched() {
    for target in targets() {
        for settings in
            ["s4 == 7", "s4 != 1000, store", "v0 < 4", "v1 > 1.5", "v2 < -4", "s4 > v0", "v2 < s4, i32", "scc == 1"]
        {
            let [before, after] = run(target, "", settings);
            assert_eq!((after.events(), state(&after)), (&[][..], state(&before)), "{settings} on {target}");
        }
    }
}

#[test]
fn a_condition_that_fails_crashes_in_the_chosen_way() {
    for target in targets() {
        for condition in ["s4 >= 8", "v0 < 3", "v1 != 2, f32", "v2 < 4"] {
            let cause = |way: &str| run(target, "", &format!("{condition}, {way}"))[AFTER].events()[0].kind.clone();
            assert_eq!(cause("trap"), EventKind::Trap(Cause::Trap { id: 2 }), "{condition} on {target}");
            let null_store = Cause::MemoryViolation { address: 0, lane: Some(0) };
            assert_eq!(cause("store"), EventKind::Trap(null_store), "{condition} on {target}");
        }
    }
}

#[test]
fn the_verdict_has_the_assertion_and_the_lane_that_failed() {
    for target in targets() {
        for (way, tail) in [("trap", ""), ("store", ".fill 33000, 4, 0x7e000000")] {
            let passes = ["s4 == 7", "v0 < 2", "v0 < 1"].map(|condition| format!("assert:line 8, {condition}, {way}"));
            let program = program(target, &format!("{LINES}; {tail}"));
            let rewritten = rewrite(&program, &selection(&program, &passes.each_ref().map(String::as_str)), &[]);
            let comparison = at_once(Comparison::of_rewrite(program, rewritten.unwrap()));
            let failed = verify(&comparison, &[]).verdict().unwrap().failed_assertion().unwrap();
            assert_eq!((failed.patch, failed.wave, failed.lane, failed.value), (1, 0, Some(2), 2), "{way} on {target}");
        }
    }
}

#[test]
fn no_guard_takes_a_tested_register_for_scratch() {
    for target in targets() {
        let unused =
            ["s5", "s6", "s7", "s12", "v3", "v4"].map(|register| format!("assert:line 9, {register} == 0, f32"));
        let passes: Vec<_> = ["assert:line 8, s4 > v0"].into_iter().chain(unused.iter().map(String::as_str)).collect();
        let program = program(target, &LINES.replace("s_cbranch_scc1 .Lon", "s_nop 0"));
        let comparison = at_once(Comparison::of_rewrite(
            program.clone(),
            rewrite(&program, &selection(&program, &passes), &[]).unwrap(),
        ));
        assert_eq!(run_to_end(&comparison, AFTER, &[]).events(), [], "{target}");
    }
}

#[test]
fn far_jumps_keep_scc_and_a_moved_branch_its_target() {
    for target in ["gfx803", "gfx1100", "gfx1250"] {
        let [before, after] = run(target, ".fill 33000, 4, 0x7e000000", "s4 == 8, trap");
        assert_ne!(after.status(), before.status(), "on {target}");
        let [before, after] = run(target, ".fill 33000, 4, 0x7e000000", "s4 == 7");
        assert_eq!((after.status(), state(&after)), (before.status(), state(&before)), "on {target}");
    }
}

#[test]
fn wrong_settings_say_what_is_wrong() {
    let reason = |settings: &str| refusal(&program("gfx900", LINES), &[&format!("assert:{settings}")]);
    assert_eq!(reason("line 99, s4 == 7"), "assert: line 99 has no instruction");
    assert_eq!(reason("0x2, s4 == 7"), "assert: no instruction starts at `0x2`");
    assert!(reason("line 1, s[4:5] == 7").contains("is not one 32-bit"));
    assert_eq!(reason("line 1 instruction 2, s4 == 7"), "assert: line 1 has no instruction 2, but 1 to 1");
    assert!(refusal(&kernel(8, 32, "s_endpgm"), &["assert:k, v16 == 0"]).contains("the kernel has no v16"));
    assert!(reason("line 1").contains("write a place and a condition"));
}
