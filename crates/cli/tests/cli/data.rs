//! Arrays, expected values and Triton's metadata.

use serde_json::json;

use crate::folder::Folder;

/// Stores each work-item's id in `s[8:9]`, a workgroup of 2 to a row.
const IDS: &str = "v_lshl_add_u32 v0, s2, 1, v0\nv_lshlrev_b32 v1, 2, v0\nglobal_store_dword v1, v0, s[8:9]\ns_endpgm";

fn ids(buffer: &str) -> Folder {
    let launch = format!(
        r#"{{"workgroups": [3], "workgroup": [2], "registers": {{"s[8:9]": {{"buffer": "x"}}}},
            "buffers": [{{"name": "x", {buffer}}}]}}"#
    );
    Folder::new().with("k.s", IDS).with("l.json", launch)
}

#[test]
fn a_mismatch_is_named_in_its_shape_and_travels_in_a_saved_file() {
    let folder = ids(r#""shape": [3, 2], "expect": {"values": [0, 1, 2, 3, 9, 5]}"#);
    folder.run("link k.s -t gfx900 -l l.json --save k.wavestep");
    let outcome = folder.run("run k.wavestep");
    assert_eq!(outcome.status, 1);
    assert!(
        outcome
            .stdout
            .contains("1 of the 6 elements of `x` differs from the expected values: x[2, 0] is 4 and should be 9.")
    );
}

#[test]
fn an_array_that_was_written_is_expected_as_it_is_and_is_never_overwritten() {
    let first = ids(r#""shape": [3, 2]"#);
    first.succeed("run k.s -t gfx900 -l l.json --out .");
    let folder = ids(r#""expect": {"file": "x.npy"}"#).with("x.npy", first.read("x.npy"));
    let link = folder.run("link k.s -t gfx900 -l l.json").stdout;
    let report = folder.succeed(&format!("run {link} --json")).json();
    assert_eq!([&report["comparisons"][0]["count"], &report["comparisons"][0]["mismatches"]], [6, 0]);
    assert!(folder.run("run k.s -t gfx900 -l l.json --out .").stderr.contains("would destroy the input x.npy"));
}

/// The fixture was saved by a release that took the file's 128 bytes of header for data.
#[test]
fn stored_work_keeps_the_bytes_that_it_ran_with() {
    let folder = Folder::new();
    folder.succeed("run npy-as-bytes.wavestep --out first");
    folder.run("link npy-as-bytes.wavestep --save again.wavestep");
    folder.succeed("run again.wavestep --out second");
    for bytes in [folder.read("first/x.bin"), folder.read("second/x.bin")] {
        assert_eq!((bytes.len(), &bytes[1..6]), (132, &b"NUMPY"[..]));
    }
}

const KERNEL: &str = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942"
k: s_endpgm
.rodata
.amdhsa_kernel k
.amdhsa_next_free_vgpr 1
.amdhsa_next_free_sgpr 8
.amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .kernarg_segment_size: 24, .max_flat_workgroup_size: 256, .args: [
      {.offset: 0, .size: 8, .value_kind: global_buffer},
      {.offset: 8, .size: 8, .value_kind: global_buffer},
      {.offset: 16, .size: 8, .value_kind: global_buffer}]}
.end_amdgpu_metadata
"#;

fn triton(arch: &str) -> Folder {
    let metadata = json!({
        "name": "k", "arch": arch, "num_warps": 4, "num_ctas": 1, "shared": 4096, "extern_libs": [["ocml", "/home/me"]],
        "global_scratch_size": 128, "profile_scratch_size": 0
    });
    let launch =
        r#"{"triton": "k.json", "workgroups": [5], "buffers": [{"name": "x", "count": 1}], "args": [{"buffer": "x"}]}"#;
    Folder::new().with("k.s", KERNEL).with("k.json", metadata.to_string()).with("l.json", launch)
}

#[test]
fn tritons_metadata_sets_the_workgroup_the_lds_and_the_scratch_arguments() {
    let folder = triton("gfx942");
    for (file, own, scratch) in [("k.json", "arg0", 128), ("l.json", "x", 5 * 128)] {
        let launch = folder.succeed(&format!("run k.s -l {file} --print-launch")).json();
        assert_eq!([&launch["workgroup"], &launch["lds_bytes"]], [&json!([256]), &json!(4096)]);
        assert_eq!(launch["args"], json!([{"buffer": own}, {"buffer": "global_scratch"}]));
        assert_eq!(launch["buffers"][1]["count"], scratch);

        folder.run(&format!("link k.s -l {file} --save k.wavestep"));
        assert_eq!(folder.succeed("run k.wavestep --print-launch").json(), launch);
        assert!(!String::from_utf8_lossy(&folder.read("k.wavestep")).contains("/home/me"));
    }
    assert!(triton("gfx950").run("run k.s -l l.json").stderr.contains("is for gfx950, and the program is for gfx942"));
}

#[test]
fn tritons_num_ctas_sets_the_cluster() {
    let folder =
        Folder::new().with("k.s", "s_endpgm").with("k.json", r#"{"num_warps": 1, "shared": 0, "num_ctas": 4}"#);
    let launch = folder.succeed("run k.s -t gfx1250 -l k.json --print-launch").json();
    assert_eq!(launch["cluster"], json!([4]));
}

#[test]
fn a_key_that_is_added_to_tritons_metadata_twice_is_refused() {
    let launch = r#"{"num_warps": 1, "shared": 0, "workgroups": [4], "workgroups": [1]}"#;
    let outcome = Folder::new().with("k.s", "s_endpgm").with("k.json", launch).run("run k.s -t gfx942 -l k.json");
    assert!(outcome.status == 1 && outcome.stderr.contains("`workgroups` is given twice"), "{}", outcome.stderr);
}
