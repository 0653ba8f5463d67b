//! Races in global memory. Each wave has a part of its own, and the waves run in many orders.

use serde_json::json;

use super::{Checker, Finding, FindingKind, assemble};
use crate::machine::{CODE_BASE, DispatchRequest, Inputs, Launch, Machine, Status};

/// What each wave does. Waves 0 and 1 are one workgroup, and 2 and 3 another.
type Parts<'a> = [&'a str; 4];

/// A word of a part is an operation, the offset of its byte, and for some `=` and a value.
fn spelled(word: &str, label: usize) -> String {
    let (operation, rest) = word.split_once(':').unwrap_or((word, "0"));
    let (offset, value) = rest.split_once('=').unwrap_or((rest, "1"));
    let at = format!("s[8:9] offset:{offset}");
    let instruction = match operation {
        "barrier" => "s_barrier".into(),
        "store" => format!("global_store_dword v1, v2, {at}"),
        "store8" => format!("global_store_byte v1, v2, {at}"),
        "load" => format!("global_load_dword v4, v1, {at}"),
        "load8" => format!("global_load_ubyte v4, v1, {at}"),
        "scalar" => format!("s_load_dword s12, s[8:9], {offset}"),
        "to_lds" => format!("global_load_lds_dword v1, {at}"),
        "store_loaded" => format!("v_add_u32 v2, v2, v4\nglobal_store_dword v1, v2, {at}"),
        "masked_store" => format!("s_mov_b64 exec, 0\nglobal_store_dword v1, v4, {at}\ns_mov_b64 exec, 1"),
        "test_loaded" => format!("v_cmp_eq_u32 vcc, 0, v4\ns_cbranch_vccz on{label}\non{label}:"),
        "add" => format!("global_atomic_add v1, v2, {at}"),
        "add_float" => format!("global_atomic_add_f32 v4, v1, v2, {at} sc0"),
        "ticket" => format!("global_atomic_add v4, v1, v2, {at} sc0"),
        "atomic_store" => format!("global_store_dword v1, v2, {at} sc1"),
        "atomic_load" => format!("global_load_dword v4, v1, {at} sc1"),
        "wait" => format!(
            "spin{label}: s_sleep 1\nglobal_load_dword v4, v1, {at} sc1\ns_waitcnt 0\nv_cmp_lt_u32 vcc, v4, v2\n\
             s_cbranch_vccnz spin{label}"
        ),
        _ => panic!("no such operation: {word}"),
    };
    format!("v_mov_b32 v2, {value}\n{instruction}\ns_waitcnt 0\n")
}

fn launch(workgroups: u32) -> Launch {
    let launch = json!({
        "grid": [128 * workgroups], "workgroup": [128], "buffers": [{"name": "x", "count": 4096}],
        "registers": {"s[8:9]": {"buffer": "x"}, "v1": 0, "m0": 0}
    });
    serde_json::from_value(launch).unwrap()
}

fn source(parts: Parts<'_>) -> String {
    let mut source = "v_readfirstlane_b32 s10, v0\ns_lshr_b32 s10, s10, 6\ns_lshl1_add_u32 s10, s2, s10\n\
                      s_mov_b64 exec, 1\n"
        .to_owned();
    for (wave, part) in parts.iter().enumerate() {
        let code: String =
            part.split_whitespace().zip(100 * wave..).map(|(word, label)| spelled(word, label)).collect();
        source += &format!("s_cmp_eq_u32 s10, {wave}\ns_cbranch_scc0 not{wave}\n{code}s_endpgm\nnot{wave}:\n");
    }
    source + "s_endpgm"
}

fn random(mut state: u32) -> impl FnMut(u32) -> u32 {
    move |limit| {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (state >> 16) % limit
    }
}

/// Whether there is a race, which must be so or not whichever way the waves take turns.
#[track_caller]
fn races(parts: Parts<'_>) -> bool {
    let program = assemble("gfx942", &source(parts));
    let start = Machine::new(&program, &launch(2), Inputs::at(program.code_start())).unwrap();
    let verdicts = [0, 1, 2, 3, 4, 5].map(|seed| {
        let (mut machine, mut checker, mut random) = (start.clone(), Checker::new(&start), random(seed));
        for turn in 0..1000 {
            let (wave, steps) = match seed {
                0 => (turn % 4, 100),
                1 => (3 - turn % 4, 100),
                _ => (random(4), random(12)),
            };
            (0..steps).for_each(|_| _ = machine.step_wave(wave.into(), Some(&mut checker)));
            if machine.status() != Status::Running {
                break;
            }
        }
        assert_eq!(machine.status(), Status::Completed, "{parts:?}");
        let findings = checker.findings();
        assert!(findings.iter().all(|it| it.kind == FindingKind::GlobalRace), "{findings:#?}");
        !findings.is_empty()
    });
    assert_eq!(verdicts, [verdicts[0]; 6], "the order decides in {parts:?}");
    verdicts[0]
}

#[test]
fn a_change_races_with_any_access_of_another_wave() {
    for other in ["load", "load8", "scalar", "to_lds", "store:0=2", "store:0=0", "add", "ticket", "atomic_load"] {
        assert!(races(["store", other, "", ""]) && races(["store", "", "", other]), "{other}");
        assert!(!races([&format!("store {other}"), "", "", ""]), "{other}");
    }
    assert!(races(["add", "", "load", ""]) && races(["atomic_store", "", "load", ""]));
    assert!(!races(["load", "scalar", "to_lds", "load8"]));
    assert!(!races(["add", "ticket", "atomic_store:0=7", "atomic_load"]));
}

#[test]
fn it_goes_byte_by_byte() {
    assert!(!races(["store8:0", "store8:1", "store8:2", "load8:3"]));
    assert!(races(["store8:0", "store8:1", "store8:2", "load8:1"]));
    assert!(races(["store:2=0x1000000", "", "load:4", ""]) && !races(["store:2=0x100", "", "load:4", ""]));
}

#[test]
fn equal_values_do_not_race() {
    assert!(!races(["store", "store", "store", "store"]));
    assert!(!races(["store load", "store load", "store barrier", "barrier load"]));
    assert!(!races(["store:0=0", "", "load", ""]));
    assert!(races(["store", "store", "store", "load"]));
    assert!(races(["store:0=2 store", "", "store", ""]));
    assert!(races(["load store", "", "store", ""]));
}

#[test]
fn a_barrier_orders_only_its_own_workgroup() {
    assert!(!races(["store barrier", "barrier load", "", ""]));
    assert!(races(["barrier store", "barrier load", "", ""]));
    assert!(races(["store barrier", "barrier", "barrier load", "barrier"]));
    assert!(races(["load barrier", "load barrier", "load barrier store", "load barrier"]));
}

#[test]
fn a_flag_hands_over_what_came_before_it() {
    for set in ["store:8", "atomic_store:8", "add:8", "ticket:8"] {
        assert!(!races([&format!("store {set}"), "", "wait:8 load", ""]), "{set}");
        assert!(!races([&format!("load {set}"), "", "wait:8 store", ""]), "{set}");
        assert!(!races(["store barrier", &format!("barrier {set}"), "wait:8 barrier", "barrier load"]), "{set}");
        assert!(races([&format!("{set} store"), "", "wait:8 load", ""]), "{set}");
        assert!(races([&format!("{set} load"), "", "wait:8 store", ""]), "{set}");
        assert!(races(["store", set, "wait:8 load", ""]), "{set}");
        assert!(races([&format!("store {set}"), "", "wait:8", "load"]), "{set}");
    }
    assert!(!races(["store store:8", "wait:8 store:12", "wait:12 add:16", "wait:16 load"]));
    assert!(!races(["store add:8", "store:4 add:8", "wait:8=2 load load:4", ""]));
}

#[test]
fn an_atomic_orders_nothing_at_another_address_or_without_its_answer_or_on_floats() {
    assert!(races(["store ticket:8", "", "ticket:12 load", ""]));
    assert!(races(["store add:8", "", "add:8 load", ""]));
    assert!(races(["store add_float:8=1.0", "", "add_float:8=1.0 load", ""]));
    assert!(races(["store:8=0 ticket:8", "", "ticket:8", ""]));
}

#[test]
fn a_wave_whose_stores_are_all_masked_may_load_what_its_workgroup_changes() {
    assert!(!races(["load store_loaded", "store:8 load masked_store", "", ""]));
    assert!(races(["load store_loaded", "load masked_store store_loaded:8", "", ""]));
    assert!(races(["load store_loaded", "load test_loaded masked_store", "", ""]));
    assert!(races(["load store_loaded", "", "load masked_store", ""]));
}

#[test]
fn the_order_of_the_waves_decides_nothing_in_random_programs() {
    let words = ["load", "load:4", "load:8", "store", "store:4", "store:4=0", "store:8=0", "store:8=2", "add:12"];
    let mut random = random(1);
    let racy = (0..150).filter(|_| {
        let mut some = || (0..random(5) / 2).map(|_| words[random(9) as usize]).collect::<Vec<_>>().join(" ");
        let first = [(); 2].map(|()| format!("{} barrier {}", some(), some()));
        races([&first[0], &first[1], &some(), ""])
    });
    assert!((30..120).contains(&racy.count()));
}

fn findings(source: &str, workgroups: u32, dispatches: usize) -> Vec<Finding> {
    let (program, launch) = (assemble("gfx942", &source.replace(';', "\n")), launch(workgroups));
    let requests: Vec<_> = (0..dispatches).map(|_| DispatchRequest::of(&launch, program.code_start())).collect();
    let mut machine = Machine::with_queue(&program, &launch, &requests, Inputs::at(program.code_start())).unwrap();
    let mut checker = Checker::new(&machine);
    machine.run(1 << 20, &[], Some(&mut checker));
    assert_eq!(machine.status(), Status::Completed);
    checker.findings()
}

#[test]
fn the_message_names_the_element_and_both_accesses() {
    let found =
        findings("v_lshlrev_b32 v1, 2, v0; v_mov_b32 v2, s2; global_store_dword v1, v2, s[8:9] offset:12", 2, 1);
    assert_eq!(
        found.iter().map(|it| it.message(&|pc| format!("{}", pc - CODE_BASE))).collect::<Vec<_>>(),
        ["`global_store_dword v1, v2, s[8:9] offset:12` in wave 2 of workgroup 1 writes `x[3]`, which \
          `global_store_dword v1, v2, s[8:9] offset:12` at 8 writes in wave 0 of workgroup 0, and nothing orders the \
          two. No barrier orders workgroups: give each its own addresses, use atomics, or split the work into two \
          dispatches."]
    );
}

#[test]
fn the_end_of_a_dispatch_orders_it_and_each_has_its_own_findings() {
    let increment =
        "global_load_dword v2, v1, s[8:9]; s_waitcnt 0; v_add_u32 v2, 1, v2; global_store_dword v1, v2, s[8:9]";
    assert_eq!(findings(&format!("v_lshlrev_b32 v1, 2, v0; {increment}"), 1, 2), []);
    let found = findings("global_store_dword v1, v0, s[8:9]", 1, 2);
    assert_eq!(found.iter().map(|it| (it.dispatch, it.count)).collect::<Vec<_>>(), [(0, 1), (1, 1)]);
}

#[test]
fn a_ticket_orders_more_waves_than_a_clock_tells_apart() {
    let (store, ticket) = ("global_store_dword v3, v2, s[8:9] offset:4", "global_atomic_add v4, v1, v2, s[8:9] sc0");
    let last_reads = |first: &str, late: &str| {
        let source = format!(
            "v_cmpx_eq_u32 vcc, 0, v0; s_cbranch_execz end; v_mov_b32 v2, 1; v_lshlrev_b32 v3, 2, s2;
             s_cmp_eq_u32 s2, 250; s_cbranch_scc1 odd; {store}; odd: {first}; {ticket}; {late}; s_waitcnt 0;
             v_cmp_eq_u32 vcc, 299, v4; s_cbranch_vccz end; global_load_dword v5, v1, s[8:9] offset:1004; end: s_endpgm"
        );
        findings(&source, 300, 1).len()
    };
    assert_eq!((last_reads(store, ""), last_reads("", store)), (0, 1));
}
