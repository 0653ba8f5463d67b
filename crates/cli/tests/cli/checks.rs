//! What `run --check` says besides its findings.

use serde_json::json;

use crate::folder::Folder;

#[test]
fn a_rule_that_is_not_checked_is_named_in_both_reports() {
    let folder = Folder::new().with("in.s", "s_nop 0\ns_alloc_vgpr 32\ns_endpgm").with("plain.s", "s_endpgm");
    let report = folder.succeed("run in.s -t gfx1200 --check --json").json();
    let (findings, rule) = (&report["findings"], &report["unchecked"][0]);
    assert_eq!([findings, &rule["rule"], &rule["line"]], [&json!([]), &json!("dynamic_vgprs"), &json!(2)]);
    assert!(folder.succeed("run in.s -t gfx1200 --check").stdout.contains("line 2: not checked: dynamic_vgprs: VGPRs"));
    assert_eq!(folder.succeed("run plain.s -t gfx1200 --check --json").json()["unchecked"], json!([]));
}

#[test]
fn fail_on_findings_runs_the_checks_and_fails_on_the_kinds_that_it_is_given() {
    let folder = Folder::new().with("in.s", "ds_read_b32 v1, v0\nv_mov_b32 v2, v1").with("plain.s", "s_endpgm");
    let status = |arguments: &str| folder.run(&format!("run -t gfx900 {arguments}")).status;
    assert_eq!(
        [status("--check in.s"), status("--fail-on-findings in.s"), status("--fail-on-findings plain.s")],
        [0, 1, 0]
    );
    let kinds =
        ["lds_race", "lds_race,missing_wait", "races"].map(|it| status(&format!("in.s --fail-on-findings={it}")));
    assert_eq!(kinds, [0, 1, 2]);
    let report = folder.run("run in.s -t gfx900 --fail-on-findings --json").json();
    assert_eq!([&report["status"], &report["findings"][0]["kind"]], ["completed", "missing_wait"]);
}

#[test]
fn lanes_that_are_masked_on_purpose_fail_nothing() {
    let launch = r#"{"registers": {"s[8:9]": 0, "s10": 64, "s11": "0x20000", "v1": "0x80000000"}}"#;
    let folder = Folder::new().with("in.s", "buffer_store_dword v0, v1, s[8:11], 0 offen").with("launch.json", launch);
    let command = "run in.s -t gfx900 -l launch.json --fail-on-findings";
    assert!(folder.succeed(command).stdout.starts_with("line 1: note: Lanes have offsets of 2 GiB or more here, "));
    assert_eq!(folder.succeed(&format!("{command} --json")).json()["findings"][0]["deliberate"], true);
}
