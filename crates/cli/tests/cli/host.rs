//! What kernels print, and what several dispatches leave.

use serde_json::json;

use crate::folder::Folder;

/// Prints `s20` as two characters for ever, by OpenCL's protocol, unless `s21` is 0.
const PRINTER: &str = "
.amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"
k:  s_load_dwordx2 s[2:3], s[0:1], 0
    v_mov_b32 v1, 0
    v_mov_b32 v2, 0
    v_mov_b32 v4, 1
    v_mov_b32 v5, s20
    s_waitcnt 0
again:
    v_add_u32 v3, 8, v2
    global_store_dword v1, v3, s[2:3]
    global_store_dwordx2 v2, v[4:5], s[2:3] offset:8
    v_mov_b32 v2, v3
    s_cmp_eq_u32 s21, 0
    s_cbranch_scc0 again
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 24
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.printf: ['1:1:4:%s']
amdhsa.kernels:
- {.name: k, .symbol: k.kd, .args: [{.offset: 0, .size: 8, .value_kind: hidden_printf_buffer}]}
.end_amdgpu_metadata
";

#[test]
fn printed_text_cannot_command_the_terminal() {
    let launch = json!({"workgroup": [1], "registers": {"s20": "0x631b"}});
    let folder = Folder::new().with("in.s", PRINTER).with("launch.json", launch.to_string());
    assert!(folder.succeed("run in.s --launch launch.json").stdout.starts_with("\u{fffd}c\ncompleted"));
    assert_eq!(folder.succeed("run in.s --launch launch.json --json").json()["output"][0]["text"], "\x1bc");
}

#[test]
fn endless_output_is_counted_past_its_limit() {
    let launch = json!({"workgroup": [1], "registers": {"s20": 65, "s21": 1}, "max_instructions": 6 + 6 * 100_007});
    let folder = Folder::new().with("in.s", PRINTER).with("launch.json", launch.to_string());
    let report = folder.run("run in.s --launch launch.json --json").json();
    assert_eq!((report["output"].as_array().unwrap().len(), &report["output_left_out"]), (100_000, &json!(7)));
}

#[test]
fn variables_last_through_the_dispatches_and_are_written_beside_the_buffers() {
    let source = "
        s_getpc_b64 s[8:9]
        s_add_u32 s8, s8, total@rel32@lo+4
        s_addc_u32 s9, s9, total@rel32@hi+12
        v_mov_b32 v1, s20
        global_atomic_add v0, v1, s[8:9]
        s_endpgm
        .data
        total: .long 100
        other: .long 5, 6";
    let add = |amount| json!({"workgroup": [1], "registers": {"s20": amount}});
    let launch = json!({"buffers": [{"name": "other", "values": [9]}], "dispatches": [add(20), add(3)]});
    let folder = Folder::new().with("in.s", source).with("launch.json", launch.to_string());
    folder.succeed("run in.s -t gfx900 --launch launch.json --out out");
    let written = ["total", "other", "other.variable"].map(|name| folder.words(&format!("out/{name}.bin")));
    assert_eq!(written, [vec![123], vec![9], vec![5, 6]]);
}
