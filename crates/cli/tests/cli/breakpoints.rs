//! `run --break`, and the call stacks of a run's report.

use serde_json::{Value, json};

use crate::folder::Folder;

const RUN: &str = "run k.co --launch k.json";

fn transpose() -> Folder {
    let folder = Folder::new().with("k.co", include_bytes!("../../../../static/examples/compiled/transpose.co"));
    folder.with("k.json", include_bytes!("../../../../static/examples/compiled/transpose.json"))
}

fn lines(frames: &Value) -> Vec<u64> {
    frames.as_array().unwrap().iter().map(|frame| frame["line"].as_u64().unwrap()).collect()
}

#[test]
fn a_stop_has_its_frames_and_the_variables_of_the_frame_that_matched() {
    let report = transpose().succeed(&format!("{RUN} --break transpose.hip:23 --json")).json();
    assert_eq!((&report["status"], lines(&report["stop"]["source"])), (&json!("stopped"), vec![23, 34]));
    let variables = &report["stop"]["variables"];
    assert_eq!(variables[0]["values"][17], "{row = 1, column = 1}");
    assert_eq!(variables[1], json!({"name": "width", "type": "int", "values": vec!["80"; 64]}));
}

#[test]
fn a_stop_for_people_shows_a_uniform_value_once() {
    let folder = transpose();
    let output = folder.command(RUN).args(["--break", "transpose.hip:40 if target == 83"]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    for part in [
        "holds in lane 19.",
        "  #0 transpose at transpose.hip:40\n",
        "  rows: int = 48\n",
        "  to.row: int =\n    lane  0: 0 0",
        "\nstopped after",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[test]
fn a_wrong_place_says_what_there_is() {
    for (place, status, part) in [
        ("transpose.hip:37", 1, "The next line that has is 38"),
        ("other.hip:3", 1, "It has transpose.hip"),
        ("transpose.hip", 2, "FILE:LINE"),
    ] {
        let outcome = transpose().run(&format!("{RUN} --break {place}"));
        assert!(outcome.status == status && outcome.stderr.contains(part), "{}", outcome.stderr);
    }
}

#[test]
fn a_trap_and_a_finding_inside_a_call_name_the_caller() {
    let source = ".file 1 \"a.c\"\n.loc 1 9\ns_call_b64 s[4:5], f\ns_endpgm\n\
        f:\n.loc 1 2\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_trap 2";
    let folder = Folder::new().with("in.s", source);
    let report = folder.run("run in.s -t gfx900 --check --json").json();
    assert_eq!([&report["events"][0], &report["findings"][0]].map(|it| lines(&it["stack"])), [[9], [9]]);
    assert!(folder.run("run in.s -t gfx900").stdout.contains("  #0 f at a.c:2\n  #1 a.c:9\n"));
}
