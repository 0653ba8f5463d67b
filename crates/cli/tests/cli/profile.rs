//! `run --profile`, and the resources that `list` gives.

use serde_json::{Value, json};

use crate::folder::Folder;

/// A folder with one of the page's examples as `k.s`, and its launch as `k.json`.
fn example(name: &str) -> (Folder, String) {
    let text =
        std::fs::read_to_string(format!("{}/../../static/examples/{name}.s", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let (settings, source) = text.strip_prefix("/*").unwrap().split_once("*/\n").unwrap();
    let settings: Value = serde_json::from_str(settings).unwrap();
    (Folder::new().with("k.s", source).with("k.json", settings["launch"].to_string()), source.into())
}

const RUN: &str = "run k.s -t gfx942 -l k.json --profile";

#[test]
fn the_cure_for_the_transpose_ends_its_conflicts_and_keeps_its_result() {
    let (folder, source) = example("bank-conflicts");
    let line = source.lines().position(|line| line.contains("ds_read_b32")).unwrap() + 1;
    let text = folder.succeed(RUN).stdout;
    let advice = format!(
        "line {line}: 32-way bank conflict, 62 extra cycles each of 64 times.\n    \
         Lanes are 128 bytes apart; a pitch of 132 has none.\n"
    );
    assert!(text.starts_with(&advice) && text.lines().count() <= 24, "{text}");

    let transposed: Vec<_> = (0..4096).map(|at| ((at % 64 * 64 + at / 64) as f32).to_bits()).collect();
    let mended =
        Folder::new().with("k.s", source.replace("PITCH, 128", "PITCH, 132")).with("k.json", folder.read("k.json"));
    for (folder, conflicts) in [(folder, 62 * 64), (mended, 0)] {
        let report = folder.succeed(&format!("{RUN} --check --json --out out")).json();
        assert_eq!(
            (&report["profile"]["totals"]["lds_conflict_cycles"], &report["findings"]),
            (&json!(conflicts), &json!([]))
        );
        assert_eq!(folder.words("out/out.bin"), transposed);
    }
}

#[test]
fn a_strided_load_is_named_with_the_lines_that_it_needs() {
    let report = example("strided-load").0.succeed(&format!("{RUN} --json")).json();
    let advice = report["profile"]["advice"].as_array().unwrap();
    // 64 lanes that are 64 bytes apart, in lines of 128 bytes, in 8 waves.
    assert_eq!((advice.len(), &advice[0]["kind"]), (1, &json!("scattered_access")));
    assert_eq!(advice[0]["message"], "The load touches 32 cache lines and uses 6% of their bytes, each of 8 times.");
    assert!(
        advice[0]["suggestion"]
            .as_str()
            .unwrap()
            .starts_with("Lanes are 64 bytes apart; side by side they would touch 2 lines.")
    );
}

#[test]
fn each_dispatch_has_its_own_totals_and_occupancy() {
    let compiled = |name: &str| {
        std::fs::read(format!("{}/../../static/examples/compiled/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let folder = Folder::new().with("k.co", compiled("reduction.co")).with("k.json", compiled("reduction.json"));
    let report = folder.succeed("run k.co -l k.json --profile --json").json();
    let (profile, runs) = (&report["profile"], |part: &Value| part["runs"].as_u64().unwrap());
    let dispatches = profile["dispatches"].as_array().unwrap();
    assert!(dispatches.len() == 2 && dispatches[0]["entry"] != dispatches[1]["entry"]);
    assert_eq!(json!(dispatches.iter().map(|it| runs(&it["totals"])).sum::<u64>()), report["instructions"]);
    assert_eq!(profile["occupancy"], dispatches.iter().max_by_key(|it| runs(&it["totals"])).unwrap()["occupancy"]);
    assert!(
        profile["lines"].as_array().unwrap().iter().all(|it| it["file"].as_str().unwrap().ends_with("reduction.cl"))
    );
    assert!(folder.succeed("run k.co -l k.json --json").json().get("profile").is_none());
}

#[test]
fn list_gives_the_resources_of_assembly() {
    let (folder, _) = example("bank-conflicts");
    let text = folder.succeed("list k.s -t gfx942").stdout;
    assert!(
        text.ends_with("transpose  8 VGPRs and 24 SGPRs reserved, 4,096 bytes of LDS; 8 of 8 waves on a SIMD\n"),
        "{text}"
    );
    let without_target = folder.succeed("list k.s --json").json();
    assert_eq!(
        [&without_target["entries"][0]["name"], &without_target["entries"][0]["vgprs"]],
        [&json!("transpose"), &json!(null)]
    );
}
