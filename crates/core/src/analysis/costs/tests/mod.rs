//! Small programs whose costs can be worked out by hand. `tests/conformance/costs.py` has the published counts.

mod advice;
mod occupancy;

use super::spills::{Slot, Spill};
use super::{Costs, Metric, Profile, Profiler};
use crate::analysis::checks::tests::assemble;
use crate::machine::{CODE_BASE, Inputs, Launch, Machine, Status};
use crate::object::Program;
use crate::sliced::at_once;

/// Lines are separated by `;`. s[8:9] points at 64 KiB.
fn run(target: &str, items: u32, source: &str) -> (Profile, Program) {
    let program = assemble(target, &source.replace(';', "\n"));
    let launch = format!(
        r#"{{"grid": [{items}], "workgroup": [{items}], "buffers": [{{"name": "x", "type": "u8", "count": 65536}}],
            "registers": {{"s[8:9]": {{"buffer": "x"}}}}}}"#
    );
    let launch: Launch = serde_json::from_str(&launch).unwrap();
    let inputs = Inputs::at(program.code_start());
    let mut machine = Machine::new(&program, &launch, inputs).unwrap();
    let mut profiler = Profiler::new(&machine);
    machine.run(1 << 20, &[], Some(&mut profiler));
    assert_eq!(machine.status(), Status::Completed, "{:?}", machine.message());
    (at_once(profiler.profile(&program, &|_| None)), program)
}

fn totals(target: &str, source: &str) -> Costs {
    run(target, 64, &format!("{source}; s_endpgm")).0.totals
}

/// What follows a kernel `k` to give it a descriptor and a compiler's metadata.
fn kernel(vgprs: u32, directives: &str, metadata: &str) -> String {
    format!(
        ".rodata; .p2align 6; .amdhsa_kernel k; .amdhsa_next_free_vgpr {vgprs}; .amdhsa_next_free_sgpr 16; {directives}
         .end_amdhsa_kernel; .amdgpu_metadata;amdhsa.kernels:;  - {{ .name: k, .symbol: k.kd, {metadata} }};.end_amdgpu_metadata"
    )
}

#[test]
fn an_instruction_is_counted_anew_whenever_its_addresses_change_shape() {
    // Lanes are 4, 8, 16, 32, 64 and 128 bytes apart, for which gfx942 has 0, 2, 6, 14, 30 and 62 published.
    let doubling = |access: &str| {
        format!(
            "s_mov_b32 s0, 2; again: v_lshlrev_b32 v1, s0, v0; {access}; s_add_u32 s0, s0, 1; s_cmp_lt_u32 s0, 8; s_cbranch_scc1 again"
        )
    };
    assert_eq!(totals("gfx942", &doubling("ds_read_b32 v2, v1")).get(Metric::LdsConflictCycles), Some(114));
    let lines = totals("gfx942", &doubling("global_load_dword v2, v1, s[8:9]")).get(Metric::CacheLines);
    assert_eq!(lines, Some(2 + 4 + 8 + 16 + 32 + 64));
}

#[test]
fn the_same_shape_is_counted_anew_when_its_alignment_changes() {
    let source =
        "v_lshlrev_b32 v1, 2, v0; s_mov_b32 s0, 3; again: global_load_dword v2, v1, s[8:9]; v_add_u32 v1, 64, v1;
                  s_sub_u32 s0, s0, 1; s_cmp_lg_u32 s0, 0; s_cbranch_scc1 again";
    assert_eq!(totals("gfx942", source).get(Metric::CacheLines), Some(2 + 3 + 2));
}

#[test]
fn what_no_source_gives_is_unknown_and_what_is_carried_over_is_inferred() {
    let conflicts =
        |target, source| totals(target, &format!("v_lshlrev_b32 v1, 3, v0; {source}")).text(Metric::LdsConflictCycles);
    assert_eq!(conflicts("gfx942", "ds_read_b32 v2, v1"), "2");
    assert_eq!(conflicts("gfx900", "ds_read_b32 v2, v1"), "~2");
    assert_eq!(conflicts("gfx942", "ds_read2_b32 v[2:3], v1 offset1:1"), "~4");
    assert_eq!(conflicts("gfx942", "ds_read_b64 v[2:3], v1 offset:4"), "unknown");
    assert_eq!(conflicts("gfx942", "ds_read_b32 v2, v1; ds_bpermute_b32 v2, v1, v1"), "2+");
    assert_eq!(conflicts("gfx942", "v_mov_b32 v1, 0; ds_write_b32 v1, v0"), "~0");
    assert_eq!(
        conflicts(
            "gfx942",
            "s_mov_b64 s[0:1], src_shared_base; v_mov_b32 v3, s1; v_mov_b32 v2, v1; flat_load_dword v4, v[2:3]"
        ),
        "unknown"
    );
    assert_eq!(conflicts("gfx942", "v_mov_b32 v2, v1"), "");
}

#[test]
fn a_copy_to_lds_has_cache_lines_and_unknown_banks() {
    let costs = totals("gfx942", "s_mov_b32 m0, 0; v_lshlrev_b32 v1, 2, v0; global_load_lds_dword v1, s[8:9]");
    assert_eq!(
        [Metric::CacheLines, Metric::Bytes, Metric::LdsCycles].map(|it| costs.text(it)),
        ["2", "256", "unknown"]
    );
}

#[test]
fn loops_nest_and_a_branch_back_that_closes_no_circle_is_none() {
    let source = "s_branch start
        tail: s_endpgm
        start: s_mov_b32 s0, 3
        outer: s_mov_b32 s1, 4
        inner: v_add_f32 v1, v1, v1
        s_sub_u32 s1, s1, 1
        s_cmp_lg_u32 s1, 0
        s_cbranch_scc1 inner
        s_sub_u32 s0, s0, 1
        s_cmp_lg_u32 s0, 0
        s_cbranch_scc1 outer
        s_branch tail";
    let (profile, program) = run("gfx942", 64, source);
    let line = |pc| program.line_at(pc - CODE_BASE).unwrap();
    let loops = profile
        .loops
        .iter()
        .map(|it| (line(it.header), line(it.branch), it.depth, it.rounds, it.costs.count(Metric::Runs)));
    assert_eq!(loops.collect::<Vec<_>>(), [(4, 11, 0, 3, 3 * 4 + 12 * 4), (5, 8, 1, 12, 12 * 4)]);
    assert_eq!(profile.loops[0].costs.get(Metric::Flops), Some(12 * 64));
}

#[test]
fn spills_go_by_their_shapes_unless_the_compiler_counted_none() {
    let spills = |counts: &str| {
        let code = "k: v_mov_b32 v2, 0; scratch_store_dword off, v0, off offset:4; scratch_store_dword v2, v0, off;
            v_writelane_b32 v1, s8, 3; v_readlane_b32 s0, v1, 3; v_readlane_b32 s0, v0, 3; scratch_load_dword v0, off, off offset:4";
        let directives =
            ".amdhsa_accum_offset 4; .amdhsa_private_segment_fixed_size 8; .amdhsa_enable_private_segment 1;";
        let (profile, _) = run("gfx942", 64, &format!("{code}; s_endpgm; {}", kernel(4, directives, counts)));
        let marked = profile.instructions.iter().enumerate();
        marked
            .filter_map(|(index, it)| it.spill.map(|Spill { is_reload, slot }| (index, is_reload, slot)))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        spills(".vgpr_spill_count: 1, .sgpr_spill_count: 1"),
        [(1, false, Slot::Scratch), (3, false, Slot::Lane), (4, true, Slot::Lane), (6, true, Slot::Scratch)]
    );
    assert_eq!(spills(".vgpr_spill_count: 0, .sgpr_spill_count: 0"), []);
}
