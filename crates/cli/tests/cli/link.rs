//! Where a link leads, and how it reaches the browser.

use crate::folder::{Folder, Outcome};

const PAGE: &str = "https://example.org/tool/";

/// A kernel whose launch has a file of this many bytes that do not compress.
fn with_data(bytes: usize) -> Folder {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    let data: Vec<_> = std::iter::successors(Some(1), next).map(|state| (state >> 56) as u8).take(bytes).collect();
    let launch = r#"{"buffers": [{"name": "data", "type": "u8", "file": "data.bin"}]}"#;
    Folder::new().with("k.s", "s_endpgm").with("k.json", launch).with("data.bin", data)
}

#[test]
fn the_environment_names_the_page_unless_a_flag_does() {
    let folder = Folder::new();
    for (named, flags, page) in [
        (PAGE, "", PAGE),
        (PAGE, "--base https://example.com/", "https://example.com/"),
        ("", "", "http://127.0.0.1:8080/"),
    ] {
        let link = Outcome::of(folder.command(&format!("link scale.s {flags}")).env("WAVESTEP_URL", named)).stdout;
        assert!(link.starts_with(&format!("{page}#ws=")), "{link}");
    }
}

#[test]
fn the_advice_for_work_that_is_too_large_for_a_link_works() {
    let folder = with_data(1 << 20);
    let command = format!("link k.s -t gfx942 -l k.json --base {PAGE}");
    let refusal = folder.run(&command);
    assert_eq!((refusal.status, &*refusal.stdout), (1, ""));
    assert!(refusal.stderr.contains("add `--save NAME.wavestep`") && refusal.stderr.contains(PAGE));
    assert_eq!(folder.run(&format!("{command} --save NAME.wavestep")).status, 0);
    folder.succeed("run NAME.wavestep --out out");
    assert!(folder.read("out/data.bin") == folder.read("data.bin"));
}

#[cfg(unix)]
mod browser {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;

    use super::*;

    /// What the command prints, and the argument that a stand-in for the browser gets.
    fn open(folder: &Folder, flags: &str) -> (String, String) {
        // The shell writes the script, since a file that this process has had open for writing may be busy. The pipe
        // waits for the browser, which the command does not.
        let script = r#"mkfifo opened && printf '#!/bin/sh\nprintf %%s "$1" > opened\n' > browser && chmod +x browser"#;
        assert!(Command::new("sh").args(["-c", script]).current_dir(folder.path("")).status().unwrap().success());
        let mut command = folder.command(&format!("link k.s -t gfx942 -l k.json --base {PAGE} --open {flags}"));
        let outcome = Outcome::of(command.env("BROWSER", folder.path("browser")).env("TMPDIR", folder.path("")));
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        (outcome.stdout.trim().into(), fs::read_to_string(folder.path("opened")).unwrap())
    }

    #[test]
    fn it_gets_the_link() {
        let (link, opened) = open(&with_data(16), "");
        assert!(link.starts_with(PAGE));
        assert_eq!(opened, link);
    }

    #[test]
    fn a_link_too_long_for_an_argument_goes_through_a_private_file() {
        let folder = with_data(200_000);
        let (link, opened) = open(&folder, "");
        assert!(link.len() > 128 << 10);
        assert!(fs::read_to_string(&opened).unwrap().contains(&format!(r#"content="0; url={link}">"#)));
        assert_eq!(fs::metadata(&opened).unwrap().permissions().mode() & 0o077, 0);
    }

    #[test]
    fn for_a_saved_file_it_gets_the_page_to_drop_it_on() {
        assert_eq!(open(&with_data(16), "--save k.wavestep").1, PAGE);
    }

    #[test]
    fn what_cannot_be_opened_is_an_error() {
        let folder = Folder::new();
        let fail = |base: &str| {
            let mut command = folder.command(&format!("link scale.s --open --base {base}"));
            let outcome = Outcome::of(command.env("BROWSER", folder.path("missing")));
            assert_eq!(outcome.status, 1);
            outcome
        };
        let no_browser = fail(PAGE);
        assert!(no_browser.stdout.starts_with(PAGE) && no_browser.stderr.contains("Set BROWSER"));
        assert!(fail("example.org").stderr.contains("must start with http"));
    }
}
