//! `insert-waits` and `insert-nops`, on kernels from which one line at a time is deleted.

use super::{rewrite, selection};
use crate::analysis::Finding;
use crate::analysis::checks::tests::{assemble, assemble_for, launch, run};
use crate::isa::{Target, WaveSize};
use crate::object::Program;
use crate::rewrite::Rewritten;

/// Two waves swap values through LDS, three times. Each line with a list of generations before a bar is needed on those
/// and left out on the others, and so is each `wait` everywhere.
const EXCHANGE: &str = "
    s_load_dword s10, s[8:9], 0
    v_lshlrev_b32 v2, 2, v0
    v_xor_b32 v3, 256, v2
    v_mov_b32 v8, v0
    wait km 0
    s_add_u32 s10, s10, 3
again:
    v_mov_b32 v9, v2
    gfx1010 | s_waitcnt_vscnt null, 0
    global_load_dword v4, v9, s[8:9]
    global_load_dword v5, v2, s[8:9] offset:512
    gfx1250 | s_wait_xcnt 1
    v_mov_b32 v9, s10
    wait load 1
    v_rcp_f32 v4, v4
    gfx942 gfx950 | s_nop 0
    gfx1100 | s_waitcnt_depctr depctr_va_vdst(0)
    gfx1250 | v_nop
    v_xor_b32 v8, v8, v4
    wait load 0
    v_xor_b32 v8, v8, v5
    gfx900 gfx908 gfx90a gfx942 gfx950 | s_nop 1
    v_xor_b32 v8, v8, v9 row_mirror
    ds_write_b32 v2, v8
    wait ds 0
    barrier
    ds_read_b32 v6, v3
    ds_read_b32 v7, v3
    wait ds 1
    v_xor_b32 v8, v8, v6
    wait ds 0
    barrier
    v_xor_b32 v8, v8, v7
    ds_write_b32 v2, v8 offset:1024
    s_sub_u32 s10, s10, 1
    gfx1200 | s_wait_alu depctr_sa_sdst(0)
    s_cmp_lg_u32 s10, 0
    s_cbranch_scc1 again
    s_endpgm";

const TARGETS: [&str; 11] = [
    "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1200", "gfx1250",
];

/// A line as the target spells it, and whether it is one of those that can be deleted.
fn spelled(line: &str, target: &str) -> (String, bool) {
    let is_gfx12 = target.starts_with("gfx12");
    match (line.split_whitespace().collect::<Vec<_>>().as_slice(), line.split_once('|')) {
        (words, Some((_, line))) if words.contains(&target) => (line.into(), true),
        (_, Some(_)) => (String::new(), false),
        (["wait", counter, count], _) if is_gfx12 => (format!("s_wait_{counter}cnt {count}"), true),
        (["wait", "load", count], _) => (format!("s_waitcnt vmcnt({count})"), true),
        (["wait", _, count], _) => (format!("s_waitcnt lgkmcnt({count})"), true),
        (["barrier"], _) => {
            (if is_gfx12 { "s_barrier_signal -1\ns_barrier_wait -1" } else { "s_barrier" }.into(), false)
        }
        ([], _) if target == "gfx1250" => ("s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1".into(), false),
        _ => (line.into(), false),
    }
}

fn apply(pass: &str, program: &Program, findings: &[Finding]) -> Rewritten {
    rewrite(program, &selection(program, &[pass]), findings).unwrap()
}

#[test]
fn deleting_any_one_wait_or_nop_is_found_and_mended() {
    let launch = launch(128, "");
    for target in TARGETS {
        let lines: Vec<_> = EXCHANGE.lines().map(|line| spelled(line, target)).collect();
        let without = |deleted: Option<usize>| {
            let kept = lines.iter().enumerate().filter(|(index, _)| Some(*index) != deleted);
            assemble(target, &kept.map(|(_, (line, _))| format!("{line}\n")).collect::<String>())
        };
        assert_eq!(run(&without(None), &launch), [], "{target}");
        for pass in ["insert-waits", "insert-nops"] {
            assert!(apply(pass, &without(None), &[]).patches.is_empty(), "{pass} on {target}");
        }
        for (index, (line, _)) in lines.iter().enumerate().filter(|(_, (_, is_needed))| *is_needed) {
            let wrong = without(Some(index));
            let findings = run(&wrong, &launch);
            let kind = findings.first().unwrap_or_else(|| panic!("nothing is found on {target} without {line}")).kind;
            let pass = if kind.name() == "missing_wait" { "insert-waits" } else { "insert-nops" };
            assert_eq!(run(&apply(pass, &wrong, &findings).program, &launch), [], "{target}: {line}");
        }
    }
}

/// What a pass puts into code that need not run.
fn inserted(pass: &str, target: &str, lines: &str) -> Vec<String> {
    let wave = target.parse::<Target>().unwrap().supports(WaveSize::Wave64).then_some(WaveSize::Wave64);
    let program = assemble_for(target, wave, &lines.replace(';', "\n"));
    let is_inserted = |line: &String| line.starts_with("s_wait") && !lines.contains(line);
    super::listed(&super::compare(&program, &[pass])).into_iter().filter(is_inserted).collect()
}

#[test]
fn the_export_counter_is_followed_where_no_run_can_go() {
    let waits = |target, lines| inserted("insert-waits", target, lines);
    assert_eq!(waits("gfx900", "ds_add_u32 v1, v2 gds; v_mov_b32 v2, 0"), ["s_waitcnt expcnt(0)"]);
    assert_eq!(waits("gfx900", "ds_add_u32 v1, v2 gds; s_waitcnt lgkmcnt(0); s_mov_b64 exec, 0"), [""; 0]);
    let loads = "lds_direct_load v2; lds_direct_load v3; v_mov_b32 v4, v2";
    assert_eq!(waits("gfx1100", loads), ["s_waitcnt expcnt(1)"]);
    assert_eq!(waits("gfx1200", "ds_direct_load v2; v_mov_b32 v4, v2"), ["s_wait_expcnt 0x0"]);
}

#[test]
fn a_flat_load_may_reach_lds_only_in_a_program_that_takes_its_address() {
    let load = "flat_load_dword v2, v[0:1]; v_mov_b32 v4, v2";
    assert_eq!(inserted("insert-waits", "gfx900", load), ["s_waitcnt vmcnt(0)"]);
    let lines = format!("s_mov_b64 s[4:5], src_shared_base; {load}");
    assert_eq!(inserted("insert-waits", "gfx900", &lines), ["s_waitcnt vmcnt(0) lgkmcnt(0)"]);
}

#[test]
fn a_detour_makes_no_hazard_of_its_own_on_gfx101() {
    let source =
        "ds_read_b32 v2, v1\nds_read_b32 v3, v1\nv_mov_b32 v4, v2\nglobal_store_dword v1, v0, s[8:9]\ns_endpgm";
    assert_eq!(run(&apply("insert-waits", &assemble("gfx1010", source), &[]).program, &launch(32, "")), []);
}

#[test]
fn the_passes_mend_paths_that_no_run_took_and_then_have_nothing_to_do() {
    let source = "
            s_cmp_eq_u32 0, 0
            v_mov_b32 v2, 0
            s_cbranch_scc1 join
            ds_read_b32 v3, v1
            s_nop 7
        join:
            v_mov_b32_dpp v3, v2 row_shr:1 row_mask:0xf bank_mask:0xf
            s_endpgm";
    for pass in ["insert-waits", "insert-nops"] {
        let once = apply(pass, &assemble("gfx803", source), &[]);
        assert_eq!(once.patches.len(), 1, "{pass}");
        assert!(apply(pass, &once.program, &[]).patches.is_empty(), "{pass}");
    }
}

#[test]
fn nops_mend_what_the_stepping_of_the_run_needs() {
    let source = "v_wmma_i32_16x16x64_iu8 v[8:15], v[16:23], v[24:31], 0\nv_mov_b32 v3, v8\ns_endpgm";
    let (program, on_a0) = (assemble("gfx1250", source), launch(32, r#""stepping": "a0","#));
    let for_b0 = apply("insert-nops", &program, &[]).program;
    assert_eq!((run(&for_b0, &launch(32, "")).len(), run(&for_b0, &on_a0).len()), (0, 1));
    assert_eq!(run(&apply("insert-nops", &program, &run(&program, &on_a0)).program, &on_a0), []);
}
