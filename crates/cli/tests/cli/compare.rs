//! `wavestep compare` as scripts use it.

use serde_json::json;

use crate::folder::Folder;

const SOURCE: &str = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"
v_lshlrev_b32 v1, 2, v0
v_mov_b32 v2, 1.0
global_store_dword v1, v2, s[8:9]
s_endpgm
";
const LAUNCH: &str = r#"{"workgroup": [4], "buffers": [{"name": "out", "type": "f32", "count": 8}],
    "registers": {"s[8:9]": {"buffer": "out"}}}"#;

/// The later version names no target, and takes its value from an included file.
fn folder() -> Folder {
    let later = SOURCE.split_once('\n').unwrap().1.replace("v2", "v5").replace("1.0", "ONE");
    (Folder::new().with("old.s", SOURCE).with("launch.json", LAUNCH))
        .with("new/new.s", format!(".include \"one.inc\"\n{later}"))
        .with("new/one.inc", ".set ONE, 0x3f800001")
}

#[test]
fn one_ulp_fails_unless_it_is_allowed() {
    let folder = folder();
    let outcome = folder.run("compare old.s new/new.s --launch launch.json --json");
    let report = outcome.json();
    assert_eq!((outcome.status, &report["verdict"]), (1, &json!("different")));
    assert_eq!([&report["changes"], &report["set_aside"]], [&json!(1); 2]);
    assert_eq!(report["figures"]["runs"], json!({"before": 4, "after": 4, "inferred": false, "unknown": false}));
    let result = json!({"name": "out", "type": "f32", "elements": 8, "differing": 4, "beyond_tolerance": 4,
        "max_abs_error": f64::from(f32::EPSILON), "max_ulps": 1, "worst": "out[0]"});
    assert_eq!(report["results"], json!([result]));
    let report = folder.succeed("compare old.s new/new.s --launch launch.json --json --tolerance 1ulp").json();
    assert_eq!(report["verdict"], "within_tolerance");
    assert_eq!(folder.run("compare old.s new/new.s --tolerance 1").status, 2);
}

#[test]
fn the_diff_marks_what_it_sets_aside() {
    let text = folder().succeed("compare old.s new/new.s --no-run --diff").stdout;
    let diff = "  0000  v_lshlrev_b32_e32 v1, 2, v0
- 0004  v_mov_b32_e32 v2, 1.0
+ 0004  v_mov_b32_e32 v5, 0x3f800001
~ 0008  global_store_dword v1, v2, s[8:9]
";
    assert!(text.starts_with(diff), "{text}");
}

#[test]
fn one_program_is_not_enough() {
    assert!(folder().run("compare old.s").stderr.contains("name a second one"));
}

/// Each holds `scale.s` and a copy with a renamed register. Version 1 knew only the exact diff.
#[test]
fn stored_comparisons_open_as_they_were() {
    let folder = Folder::new();
    for (input, before, changes) in
        [("v1.compare.link", "scale.s", 2), ("v2.link", "renamed.s", 0), ("v2.wavestep", "renamed.s", 0)]
    {
        let report = folder.succeed(&format!("compare {input} --json")).json();
        assert_eq!([&report["before"]["name"], &report["changes"]], [&json!(before), &json!(changes)], "{input}");
        assert_eq!(report["verdict"], "equal");
    }
    assert_eq!(folder.succeed("rewrite v1.compare.link --verify --json").json()["changed"], true);
}
