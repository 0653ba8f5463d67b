//! The launch file and the launch ABI.

use wavestep_code::sliced::at_once;

use serde_json::json;

use super::{assemble, dwords, finish, register, start, try_start};
use crate::engine::machine::Machine;
use crate::observe::inspect::Location;
use crate::runtime::events::Status;
use crate::runtime::launch::Launch;
use crate::runtime::setup::request::Inputs;
use crate::suggest::suggest_launch;

fn kernel(code: &str, directives: &str, metadata: &str) -> String {
    format!(
        ".text / .p2align 8 / .type k,@function / k: / {code} / .rodata / .p2align 6 / .amdhsa_kernel k / \
         {directives} / .amdhsa_next_free_vgpr 8 / .amdhsa_next_free_sgpr 32 / .end_amdhsa_kernel\n{metadata}"
    )
}

const METADATA: &str = "
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 272
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 32
    .vgpr_count: 8
    .max_flat_workgroup_size: 128
    .args:
      - {.name: out, .type_name: float*, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: n, .type_name: int, .offset: 8, .size: 4, .value_kind: by_value}
      - {.offset: 16, .size: 4, .value_kind: hidden_block_count_x}
      - {.offset: 34, .size: 2, .value_kind: hidden_remainder_x}
...
.end_amdgpu_metadata
";

#[test]
fn sgprs_and_work_item_ids_follow_the_descriptor() {
    let directives = ".amdhsa_user_sgpr_dispatch_ptr 1 / .amdhsa_user_sgpr_kernarg_segment_ptr 1 / \
        .amdhsa_system_sgpr_workgroup_id_y 1 / .amdhsa_system_sgpr_workgroup_info 1 / \
        .amdhsa_system_vgpr_workitem_id 1";
    let launch = json!({"grid": [20, 10], "workgroup": [16, 5]});
    let machine = start("gfx900", &kernel("s_endpgm", directives, ""), launch.clone());
    let packet = machine.read(Location::Global(register(&machine, 0, "s[0:1]") + 4), 16).unwrap();
    assert_eq!(packet, [16, 0, 5, 0, 1, 0, 0, 0, 20, 0, 0, 0, 10, 0, 0, 0]);
    assert_eq!(["s4", "s5", "s6", "exec"].map(|name| register(&machine, 4, name)), [0, 1, 2, 0xffff]);
    // The last workgroup is 4 wide.
    assert_eq!(
        ["s4", "s6", "v0.6", "v1.6", "exec"].map(|name| register(&machine, 5, name)),
        [1, 0x8000_0001, 2, 1, 0xf_ffff]
    );
    let machine = start("gfx1200", &kernel("s_endpgm", directives, ""), launch);
    assert_eq!(
        ["ttmp9", "ttmp7", "ttmp8", "v0.1"].map(|name| register(&machine, 5, name)),
        [0, 1, 0x4200_0000, 2 << 10 | 1]
    );
}

#[test]
fn gfx12_gives_the_id_in_z_only_to_a_kernel_that_asks_or_looks_for_it() {
    for target in ["gfx1200", "gfx1250"] {
        let ttmp7 =
            |source: &str| register(&start(target, source, json!({"grid": [1, 2, 2], "workgroup": [1]})), 3, "ttmp7");
        let asking = |axis| ttmp7(&kernel("s_endpgm", &format!(".amdhsa_system_sgpr_workgroup_id_{axis} 1"), ""));
        assert_eq!([asking('y'), asking('z'), ttmp7("s_endpgm")], [1, 0x1_0001, 0x1_0001]);
        let reading = |code| ttmp7(&kernel(code, ".amdhsa_system_sgpr_workgroup_id_y 1", ""));
        // As LLVM reads y, and as AITER's kernels read z.
        assert_eq!(["s_lshl_b32 s4, ttmp7, 16", "s_lshr_b32 s4, ttmp7, 1"].map(reading), [1; 2]);
        assert_eq!(["s_bfe_u32 s4, ttmp7, 0x100010", "s_lshr_b32 s4, ttmp7, 16"].map(reading), [0x1_0001; 2]);
        assert_eq!(ttmp7(&kernel("s_mov_b32 s4, ttmp7", "", "")), 0x1_0001);
    }
}

fn in_clusters(code: &str, sides: &str) -> wavestep_code::object::Program {
    let metadata = METADATA.replace("    .args:", &format!("    .cluster_dims: {sides}\n    .args:"));
    assemble("gfx1250", &kernel(code, ".amdhsa_system_sgpr_workgroup_id_z 1", &metadata))
}

#[test]
fn a_workgroup_knows_its_cluster_and_its_place_there() {
    let program =
        in_clusters("s_getreg_b32 s4, hwreg(28, 21, 4) / s_getreg_b32 s5, hwreg(28, 6, 4) / s_endpgm", "[2, 3, 1]");
    let machine = finish(try_start(&program, json!({"grid": [4, 6, 2], "workgroup": [1]}), None).unwrap());
    // The workgroup at 3, 5, 1 is the last of the last cluster, and that at 2, 1, 0 the third of the second.
    let ids = |wave| ["ttmp9", "ttmp7", "ttmp6", "s4", "s5"].map(|name| register(&machine, wave, name));
    assert_eq!([ids(47), ids(6)], [[1, 0x1_0001, 0x502_1021, 5, 1], [1, 0, 0x502_1010, 2, 1]]);
    let entry = program.code_start();
    for launch in [Launch::default(), at_once(suggest_launch(&program, entry))] {
        assert_eq!(Machine::new(&program, &launch, Inputs::at(entry)).unwrap().grid().counts, [2, 3, 1]);
    }
}

#[test]
fn the_workgroups_of_a_cluster_are_admitted_together() {
    let launch = json!({"grid": [4, 4], "workgroup": [1]});
    let mut machine = try_start(&in_clusters("s_endpgm", "[2, 2, 1]"), launch, None).unwrap();
    let resident = |machine: &Machine| machine.resident_waves().map(|wave| wave.workgroup).collect::<Vec<_>>();
    assert_eq!(resident(&machine), [0, 1, 4, 5]);
    machine.run(4, &[], None);
    assert_eq!(resident(&machine), [2, 3, 6, 7]);
    // Stepping a wave out of turn brings in the rest of its cluster.
    machine.step_wave(14, None);
    assert_eq!(resident(&machine), [2, 3, 6, 7, 10, 11, 15]);
    assert_eq!(machine.wave_state(8), Some(crate::WaveState::Pending));
    let machine = finish(machine);
    assert_eq!((machine.status(), machine.instructions()), (Status::Completed, 16));
}

#[test]
fn clusters_that_cannot_run_say_why() {
    let error = |sides, grid| {
        try_start(&in_clusters("s_endpgm", sides), json!({"grid": [grid], "workgroup": [32]}), None).unwrap_err()
    };
    assert!(
        error("[2, 1, 1]", 96)
            .ends_with("has [3, 1, 1]: make `workgroups` a multiple of [2, 1, 1], or `grid` of [64, 1, 1]")
    );
    assert!(error("[17, 1, 1]", 32 * 17).ends_with("a cluster has at most 16"));
}

#[test]
fn preloaded_arguments_skip_the_prologue() {
    let directives = ".amdhsa_user_sgpr_kernarg_segment_ptr 1 / .amdhsa_user_sgpr_kernarg_preload_length 2 / \
        .amdhsa_user_sgpr_kernarg_preload_offset 1 / .amdhsa_accum_offset 8";
    let source = kernel("s_trap 2 / .p2align 8 / s_endpgm", directives, "");
    let machine = finish(start("gfx942", &source, json!({"args": [{"u8": 1}, {"i32": -2}, {"f32": 1}]})));
    assert_eq!((machine.status(), register(&machine, 0, "s[2:3]")), (Status::Completed, 0x3f80_0000_ffff_fffe));
}

#[test]
fn hidden_arguments_go_where_the_metadata_says() {
    let source = kernel("s_endpgm", ".amdhsa_user_sgpr_kernarg_segment_ptr 1", METADATA);
    let machine = start("gfx900", &source, json!({"grid": [300], "workgroup": [128]}));
    let arguments = machine.read(Location::Global(register(&machine, 0, "s[0:1]")), 36).unwrap();
    assert_eq!((arguments[16], arguments[34]), (2, 44));
}

#[test]
fn a_suggested_launch_runs() {
    let code =
        "s_load_dwordx2 s[4:5], s[0:1], 0 / v_lshlrev_b32 v1, 2, v0 / global_store_dword v1, v0, s[4:5] / s_endpgm";
    for (source, buffer) in
        [(kernel(code, ".amdhsa_user_sgpr_kernarg_segment_ptr 1", METADATA), "out"), (code.into(), "arg0")]
    {
        let program = assemble("gfx900", &source);
        let entry = program.code_start();
        let machine =
            finish(Machine::new(&program, &at_once(suggest_launch(&program, entry)), Inputs::at(entry)).unwrap());
        assert_eq!((machine.status(), dwords(&machine, buffer)[63]), (Status::Completed, 63));
    }
}

#[test]
fn buffers_get_their_contents() {
    let buffers = json!([
        {"name": "a", "type": "f16", "count": 2, "init": "iota"},
        {"name": "b", "type": "f32", "values": [1, "0x7fc00001", "-inf"], "count": 4},
        {"name": "c", "type": "i8", "count": 4, "fill": -2},
        {"name": "d", "type": "f32", "count": 64, "init": "random"},
    ]);
    let machine = start("gfx900", "s_endpgm", json!({"buffers": buffers}));
    assert_eq!(dwords(&machine, "a"), [0x3c00_0000]);
    assert_eq!(dwords(&machine, "b"), [0x3f80_0000, 0x7fc0_0001, 0xff80_0000, 0]);
    assert_eq!(dwords(&machine, "c"), [0xfefe_fefe]);
    let random: Vec<f32> = dwords(&machine, "d").into_iter().map(f32::from_bits).collect();
    assert!(
        random.iter().all(|it| it.abs() <= 1.0)
            && random.iter().any(|&it| it < -0.5)
            && random.iter().any(|&it| it > 0.5)
    );
}

#[test]
fn a_launch_survives_being_written_and_read() {
    let json = json!({
        "entry": "k", "grid": [1000, 1, 1], "lds_bytes": 4, "stepping": "a0", "max_instructions": "0x100000000",
        "buffers": [{"name": "x", "type": "u64", "values": ["0xffffffffffffffff", -1], "address": "0x700000001000"}],
        "args": [{"buffer": "x", "offset": 3}, {"f32": 2.5}, {"bytes": "00ff"}],
        "registers": {"m0": "0x10000", "s[8:9]": {"buffer": "x"}, "v2": [0, 4]},
        "trap": {"handler": {"file": "h.s", "entry": "e"}, "debugger": true, "doorbell": 5},
    });
    assert_eq!(json!(serde_json::from_value::<Launch>(json.clone()).unwrap()), json);
}

#[test]
fn a_register_outranks_a_range_that_holds_it() {
    let machine = start("gfx900", "s_endpgm", json!({"registers": {"s[8:11]": 5, "s10": 64, "s[10:11]": -1}}));
    assert_eq!(["s8", "s9", "s10", "s11"].map(|name| register(&machine, 0, name)), [5, 0, 64, 0xffff_ffff]);
}

#[test]
fn a_bad_launch_is_refused_with_its_reason() {
    let program = assemble("gfx900", &kernel("s_endpgm", ".amdhsa_user_sgpr_kernarg_segment_ptr 1", METADATA));
    let buffer = |name: &str, address: u64| json!({"name": name, "count": 4, "address": address});
    for (launch, reason) in [
        (json!({"gird": [1]}), "unknown field `gird`"),
        (json!({"grid": [0]}), "`grid` has a size of 0"),
        (json!({"grid": [4e9, 4e9, 4e9]}), "the limit is 2^44"),
        (json!({"workgroup": [256]}), "at most 128"),
        (json!({"lds_bytes": -1}), "this target has 65536"),
        (json!({"args": [{"buffer": "x"}]}), "`args[0]`: no buffer is named `x`"),
        (json!({"args": [{"u64": 0}, {"f64": 1}]}), "it has 8 bytes, but the kernel takes 4"),
        (json!({"args": [{"u64": 0}, {"u8": 256}]}), "256 does not fit in u8"),
        (json!({"args": [{"u64": 0}, {"u32": 0}, {"u32": 0}]}), "the kernel takes 2"),
        (json!({"buffers": [{"name": "x", "count": "0xffffffffffffffff"}]}), "limit of 2 GiB"),
        (json!({"buffers": [{"name": "x", "fill": 1, "init": "iota"}]}), "give only one of"),
        (json!({"buffers": [buffer("x", 4096), buffer("y", 4100)]}), "it overlaps `x`"),
        (json!({"buffers": [buffer("x", 4096), buffer("x", 8192)]}), "two buffers have this name"),
        (json!({"buffers": [{"name": "x", "type": "f16", "values": [65504, "inf", -65520]}]}), "-65520 does not fit"),
        (json!({"registers": {"a0": 1}}), "this target has no a0"),
        (json!({"registers": {"s0": [1]}}), "only a vector register"),
        (json!({"trap": {"doorbell": 1024}}), "end at 1023"),
    ] {
        let error = try_start(&program, launch, None).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}
