//! No command destroys an input, and no write leaves half a file.

use std::fs;

use crate::folder::Folder;

#[track_caller]
fn assert_spared(folder: &Folder, arguments: &str, input: &str) {
    let before = folder.read(input);
    let outcome = folder.run(arguments);
    assert!(outcome.status == 1 && outcome.stderr.contains("would destroy the input"), "{}", outcome.stderr);
    assert_eq!(folder.read(input), before);
}

#[test]
fn no_output_replaces_an_input() {
    let launch = r#"{"buffers": [{"name": "x", "count": 1}, {"name": "y", "file": "y.bin"}]}"#;
    let folder = Folder::new().with("launch.json", launch).with("y.bin", [7, 0, 0, 0]);
    fs::hard_link(folder.path("scale.s"), folder.path("twin.s")).unwrap();
    assert_spared(&folder, "asm scale.s -o ./scale.s", "scale.s");
    assert_spared(&folder, "asm scale.s -o twin.s", "twin.s");
    assert_spared(&folder, "link scale.s --launch launch.json --save launch.json", "launch.json");
    assert_spared(&folder, "run scale.s --launch launch.json --out .", "y.bin");
    assert!(!folder.has("x.bin"));
    folder.succeed("asm scale.s -o in.co");
    assert_spared(&folder, "asm in.co --format raw -o in.co", "in.co");
    let library = [b"!<arch>\n".to_vec(), folder.read("in.co")].concat();
    assert_spared(&folder.with("in.a", library), "asm in.a -o in.a", "in.a");
}

#[cfg(unix)]
#[test]
fn an_input_is_known_through_a_symlink_and_on_standard_input() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("scale.s", folder.path("alias.s")).unwrap();
    assert_spared(&folder, "asm scale.s -o alias.s", "scale.s");
    assert_spared(&folder, "asm alias.s -o scale.s", "scale.s");
    let piped = folder.command("asm - -o scale.s").stdin(fs::File::open(folder.path("scale.s")).unwrap()).output();
    assert!(String::from_utf8(piped.unwrap().stderr).unwrap().contains("would destroy the input"));
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_symlink_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new().with("plain", "");
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    symlink("real.co", folder.path("out.co")).unwrap();
    folder.succeed("asm scale.s -o out.co");
    assert_eq!(mode("real.co"), mode("plain"));
    fs::set_permissions(folder.path("real.co"), fs::Permissions::from_mode(0o750)).unwrap();
    folder.succeed("asm scale.s -o out.co --format hex");
    assert!(folder.path("out.co").is_symlink() && folder.read("real.co").starts_with(b"0x"));
    assert_eq!(mode("real.co"), 0o750);
    assert!(folder.succeed("asm scale.s -o /dev/stdout --format hex").stdout.starts_with("0x"));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new().with("out.co", "old");
    let count = || fs::read_dir(folder.path("")).unwrap().count();
    let before = count();
    let script = r#"trap '' XFSZ; ulimit -f 1; exec "$0" asm scale.s -o out.co"#;
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_wavestep")]).current_dir(folder.path("")).output();
    assert_eq!((output.unwrap().status.code(), folder.read("out.co"), count()), (Some(1), b"old".into(), before));
}

/// The link stands for a file system that ignores case.
#[cfg(unix)]
#[test]
fn no_output_replaces_another() {
    let launch = r#"{"buffers": [{"name": "x", "values": [1]}, {"name": "y", "values": [2]}]}"#;
    let folder = Folder::new().with("k.s", "s_endpgm").with("l.json", launch);
    std::os::unix::fs::symlink("x.bin", folder.path("y.bin")).unwrap();
    let outcome = folder.run("run k.s -t gfx900 -l l.json --out .");
    assert!(outcome.status == 1 && outcome.stderr.contains("would destroy the output"), "{}", outcome.stderr);
    assert_eq!(folder.words("x.bin"), [1]);
}
