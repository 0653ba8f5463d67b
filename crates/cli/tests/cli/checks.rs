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
