//! `wavestep rewrite` as scripts use it.

use serde_json::{Value, json};

use crate::folder::Folder;

const SOURCE: &str = "v_lshlrev_b32 v1, 2, v0
v_add_nc_u32 v2, 0x10000, v1
ds_store_b32 v2, v0
s_mov_b32 m0, 0x10000
ds_load_addtid_b32 v4
s_wait_dscnt 0
global_store_b32 v1, v4, s[8:9]
s_endpgm
";

/// The exit status, the standard output, and whether `out.co` was written.
fn rewrite(source: &str, flags: &[&str]) -> (i32, String, bool) {
    let launch = r#"{"workgroup": [32], "buffers": [{"name": "out", "type": "u32", "count": 32}],
        "registers": {"s[8:9]": {"buffer": "out"}}}"#;
    let other = source.replace("v2, v0", "v2, v1");
    let folder = Folder::new().with("in.s", source).with("other.s", other).with("launch.json", launch);
    let output = folder.command("rewrite in.s --target gfx1250 --launch launch.json").args(flags).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap(), folder.has("out.co"))
}

#[test]
fn the_diff_follows_the_trampoline() {
    let (status, text, is_written) = rewrite(SOURCE, &["--diff", "--verify", "-o", "out.co"]);
    assert_eq!((status, is_written), (0, true));
    assert_eq!(text, include_str!("../fixtures/addtid.diff.txt"));
}

#[test]
fn a_failed_verification_names_the_first_difference() {
    let (status, text, _) = rewrite(SOURCE, &["--pass", "clause", "--verify", "--json"]);
    let report: Value = serde_json::from_str(&text).unwrap();
    let difference = &report["difference"];
    assert_eq!((status, &report["verified"], &report["changed"]), (1, &json!(false), &json!(false)));
    assert_eq!(
        [&difference["place"], &difference["lane"], &difference["after"]["value"]],
        [&json!("v4"), &json!(1), &json!("0x0")]
    );
}

#[test]
fn another_program_is_compared_by_its_buffers() {
    let (status, text, _) = rewrite(SOURCE, &["--against", "other.s", "--verify"]);
    assert!(status == 1 && text.contains("The first difference is in out[1], wave 0, lane 1."), "{text}");
}

#[test]
fn a_refusal_names_its_site_and_writes_nothing() {
    let (status, text, is_written) =
        rewrite("v_nop\nds_load_2addr_stride64_b64 v[4:7], v1 offset1:200", &["-o", "out.co", "--json"]);
    let report: Value = serde_json::from_str(&text).unwrap();
    assert_eq!((status, is_written, &report["errors"][0]["offset"]), (1, false, &json!(4)));
}

#[test]
fn an_unknown_pass_is_wrong_usage() {
    assert_eq!(rewrite(SOURCE, &["--pass", "adtid", "--json"]).0, 2);
}

#[test]
fn a_dash_is_not_taken_for_a_file_to_write() {
    assert_eq!(rewrite(SOURCE, &["-o", "-"]).0, 2);
}

/// An input of this size is mapped, not read.
#[test]
fn a_large_file_can_be_rewritten_in_place() {
    let folder = Folder::new().with("in.s", "s_clause 1\ns_endpgm\n.section .rodata\n.zero 1100000");
    folder.succeed("asm in.s -t gfx1250 -o in.co");
    let expected = folder.succeed("rewrite in.co -o out.co --diff").stdout;
    assert!(expected.contains("s_clause 0x1"), "{expected}");
    assert_eq!(folder.succeed("rewrite in.co -o in.co --diff").stdout, expected);
    assert!(folder.read("in.co") == folder.read("out.co"));
}

#[test]
fn a_rewrite_that_fails_to_verify_is_written_but_not_over_its_input() {
    let folder = Folder::new().with("in.s", "v_mov_b32 v1, v0\ns_endpgm");
    folder.succeed("asm in.s -t gfx1250 -o in.co");
    let original = folder.read("in.co");
    for output in ["out.co", "in.co"] {
        let outcome = folder.run(&format!("rewrite in.co --pass assert:0x4,v0<20 --verify --json -o {output}"));
        assert_eq!((outcome.status, &outcome.json()["verified"]), (1, &json!(false)));
    }
    assert!(folder.read("in.co") == original && folder.read("out.co") != original);
}

#[test]
fn a_failed_assertion_is_named() {
    let (status, text, _) = rewrite(SOURCE, &["--pass", "assert:line 7, v0 < 20", "--verify", "--json"]);
    let report: Value = serde_json::from_str(&text).unwrap();
    assert_eq!((status, &report["message"]), (1, &json!("v0 < 20 failed at line 7, wave 0, lane 20.")));
    assert_eq!([&report["failed_assertion"]["lane"], &report["difference"]["lane"]], [&json!(20); 2]);
}

#[test]
fn a_change_that_no_wave_reached_does_not_pass() {
    let (status, text, _) =
        rewrite(&SOURCE.replace("s_endpgm", "s_cbranch_execnz 1\ns_clause 0\ns_endpgm"), &["--verify"]);
    assert!(status == 1 && text.contains("Never reached: clause at offset 0x38 (line 9)"), "{text}");
}

/// No jump could leave this code, which is longer than a branch reaches and has no SGPR to spare.
#[test]
fn waits_go_into_the_source() {
    let source = "s_load_b32 s4, s[0:1], 0 ; mine\n  s_add_co_u32 s5, s5, s4\n.rept 34000\nv_nop\n.endr
        .set i, 0\n.rept 106\nv_add_nc_u32 v1, s[i], v1\n.set i, i + 1\n.endr\ns_endpgm\n";
    let folder = Folder::new().with("in.s", source);
    folder.succeed("rewrite in.s -t gfx1250 --pass insert-waits -o out.s");
    assert!(folder.read("out.s") == source.replace("mine", "mine\n  s_wait_kmcnt 0").as_bytes());
}

#[test]
fn an_output_that_would_lose_a_relocation_is_not_written() {
    let (status, _, is_written) = rewrite("s_add_co_u32 s4, s4, factor@rel32@lo+4\ns_endpgm", &["-o", "out.co"]);
    assert_eq!((status, is_written), (1, false));
}
