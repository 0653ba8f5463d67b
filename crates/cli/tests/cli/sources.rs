//! Places in the source that a program was compiled from, and its files on disk.

use serde_json::json;

use crate::folder::Folder;

/// The checksum is `md5sum`'s of [`SOURCE`].
const PROGRAM: &str = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx900"
    .file 0 "/gone/lib" "a.c" md5 0xe3121621983896f86d866ee386072e00
    .file 1 "/gone" "unused.h" md5 0xe3121621983896f86d866ee386072e00
    .loc 0 1 4
    ds_read_b32 v1, v0
    .loc 0 2
    v_mov_b32 v2, v1
    .loc 0 3 2
    s_trap 2"#;
const SOURCE: &str = "if (x)\n  skipped();\n\tabort(); // \x1b[2J\n";
const QUOTE: &str = "\n    3 | abort(); // \u{fffd}[2J\n";

fn folder() -> Folder {
    Folder::new().with("k.s", PROGRAM)
}

#[test]
fn json_has_the_frames_of_instructions_events_and_findings() {
    let frame = |line, column| json!([{"file": "/gone/lib/a.c", "line": line, "column": column, "function": null}]);
    assert_eq!(folder().succeed("disasm k.s --json").json()["instructions"][0]["source"], frame(1, 4));
    let report = folder().run("run k.s --check --json").json();
    assert_eq!(report["events"][0]["source"], frame(3, 2));
    let wait = report["findings"].as_array().unwrap().iter().find(|it| it["kind"] == "missing_wait").unwrap();
    assert_eq!((&wait["source"], &wait["other_source"]), (&frame(2, 0), &frame(1, 4)));
}

#[test]
fn the_copy_that_matches_is_quoted() {
    let folder = folder().with("lib/a.c", "one\ntwo\nthree\n").with("src/a.c", SOURCE.replace('\n', "\r\n"));
    let wrong = folder.run("run k.s");
    assert!(wrong.stdout.starts_with("a.c:3: Wave 0") && !wrong.stdout.contains("three"), "{}", wrong.stdout);
    assert!(wrong.stderr.contains("/gone/lib/a.c has changed since it was compiled"), "{}", wrong.stderr);

    let right = folder.run("run k.s -I src --check");
    assert!(right.stdout.contains(QUOTE) && !right.stderr.contains("changed"), "{}{}", right.stdout, right.stderr);
    assert!(right.stdout.contains("a.c:2 (assembly line 7): missing_wait"), "{}", right.stdout);
    assert!(right.stdout.contains("\n    2 | skipped();\n"), "{}", right.stdout);
}

#[test]
fn a_link_brings_its_source_and_reads_none() {
    let [with, without] = [folder().with("a.c", SOURCE).with("unused.h", SOURCE), folder()];
    let (full, bare) = (with.run("link k.s"), without.run("link k.s"));
    assert!(full.stderr.contains("source file a.c: 38 bytes") && !full.stderr.contains("unused"), "{}", full.stderr);
    assert!(without.run(&format!("run {}", full.stdout)).stdout.contains(QUOTE));
    let opened = with.run(&format!("run {}", bare.stdout)).stdout;
    assert!(opened.starts_with("a.c:3: ") && !opened.contains(QUOTE), "{opened}");
}

#[test]
fn a_file_that_is_no_source_stays_out_of_a_link() {
    let folder = Folder::new().with("k.s", ".file 1 \"notes.txt\"\n.loc 1 1\ns_trap 2").with("notes.txt", "private");
    assert!(!folder.run("link k.s -t gfx900").stderr.contains("notes.txt"));
    assert!(!folder.run("run k.s -t gfx900").stdout.contains("private"));
}
