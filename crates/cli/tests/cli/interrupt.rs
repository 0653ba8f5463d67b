//! Long work on a terminal: its progress, and Ctrl-C.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Output, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use serde_json::Value;

use crate::folder::Folder;

/// The side that shows what is printed, and the side that a program prints to.
fn terminal() -> (File, File) {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let path = ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
    (screen.into(), File::options().write(true).open(path).unwrap())
}

/// Presses Ctrl-C as soon as the command shows how many instructions have run.
fn interrupt(folder: &Folder, arguments: &str) -> Output {
    let (screen, device) = terminal();
    let child = folder.command(arguments).env("TERM", "xterm").stdout(Stdio::piped()).stderr(device).spawn().unwrap();
    let (mut screen, mut shown) = (BufReader::new(screen), Vec::new());
    while !shown.ends_with(b" instructions in") {
        assert!(screen.read_until(b'n', &mut shown).unwrap() > 0);
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    child.wait_with_output().unwrap()
}

#[test]
fn ctrl_c_ends_a_run_with_its_report_and_buffers() {
    let source = "v_mov_b32 v1, 7\nglobal_store_byte v0, v1, s[8:9]\nagain: s_add_u32 s4, s4, 1\ns_branch again";
    let launch = r#"{"workgroup": [2], "buffers": [{"name": "x", "type": "u8", "count": 3}],
        "registers": {"s[8:9]": {"buffer": "x"}}, "max_instructions": 100000000000}"#;
    let folder = Folder::new().with("in.s", source).with("launch.json", launch);
    let output = interrupt(&folder, "run in.s -t gfx900 --launch launch.json --out out --json");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), report["status"].as_str()), (Some(1), Some("interrupted")));
    assert_eq!(folder.read("out/x.bin"), [7, 7, 0]);
}

#[test]
fn ctrl_c_ends_a_verification_and_nothing_is_written() {
    let folder = Folder::new().with("in.s", "again: s_add_u32 s4, s4, 1\ns_branch again").with("launch.json", "{}");
    let output = interrupt(&folder, "rewrite in.s -t gfx1250 --launch launch.json --verify -o out.co --json");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), report["message"].as_str()), (Some(1), Some("interrupted")));
    assert!(!folder.has("out.co"));
}
