use super::{assemble, checked, launch};

#[track_caller]
fn named(target: &str, work_items: u32, program: &str) -> Vec<&'static str> {
    let program = assemble(target, &(program.replace(';', "\n") + "\ns_endpgm"));
    checked(&program, &launch(work_items, "")).unchecked().iter().map(|it| it.rule).collect()
}

const NONE: [&str; 0] = [];

#[test]
fn a_rule_is_named_once_and_only_where_the_run_meets_it() {
    assert_eq!(named("gfx1200", 64, "global_inv; global_inv"), ["memory_order"]);
    assert_eq!(named("gfx1200", 32, "global_inv"), NONE);
    assert_eq!(named("gfx1200", 64, "s_branch on; global_inv; on:"), NONE);
    assert_eq!(named("gfx900", 64, "s_call_b64 s[4:5], on; on:"), ["hazards_across_calls"]);
}

#[test]
fn the_state_of_the_wave_decides() {
    let branch = |wait| format!("s_mov_b64 vcc, 0; s_load_dword s4, s[8:9], 0; {wait}; s_cbranch_vccz on; on:");
    assert_eq!(named("gfx700", 64, &branch("s_nop 0")), ["stale_vccz"]);
    assert_eq!(named("gfx700", 64, &branch("s_waitcnt lgkmcnt(0)")), NONE);
    let (replay, atomic) = ("s_setreg_imm32_b32 hwreg(1, 25, 1), 1", "global_atomic_add_u32 v1, v1, s[8:9]");
    assert_eq!(named("gfx1250", 32, atomic), NONE);
    assert_eq!(named("gfx1250", 32, &format!("{replay}; {atomic}")), ["xcnt_before_atomic"]);
    assert_eq!(named("gfx1250", 32, &format!("v_nop; {replay}")), ["valu_before_mode_write"]);
    let load = |mode| format!("s_setreg_imm32_b32 hwreg(26, 0, 2), {mode}; ds_load_b32 v2, v1");
    assert_eq!(named("gfx1200", 32, &load(0)), NONE);
    assert_eq!(named("gfx1200", 32, &load(1)), ["expert_load_over_source", "scheduling_mode"]);
}

#[test]
fn reading_all_of_ttmp7_is_named_on_a_grid_with_depth() {
    let named = |depth: u32, read: &str| {
        let source = format!(
            "k: {read}\ns_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_system_sgpr_workgroup_id_y 1\n\
             .amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel"
        );
        let launch = serde_json::from_str(&format!(r#"{{"workgroups": [1, 2, {depth}]}}"#)).unwrap();
        checked(&assemble("gfx1200", &source), &launch).unchecked().iter().map(|it| it.rule).collect::<Vec<_>>()
    };
    assert_eq!(named(2, "s_mov_b32 s4, ttmp7"), ["id_in_z"]);
    assert_eq!([named(1, "s_mov_b32 s4, ttmp7"), named(2, "s_and_b32 s4, ttmp7, 0xffff")], [NONE; 2]);
}
