//! `.include`, `.incbin`, `-I` and `--defsym`.

use crate::folder::Folder;

const SOURCE: &str = r#"
.include "target.inc"
.include "parts/macros.inc"
.ifdef NEVER
.include "secret.inc"
.include "absent.inc"
.endif
    pause N
    table words
    s_endpgm
"#;
const WORDS: &str = "0xbf800003,\n0xbf800002,\n0xbf810000,\n";

fn project() -> Folder {
    Folder::new()
        .with("src/k.s", SOURCE)
        .with("src/target.inc", "\u{feff}.amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\r\n")
        .with("src/secret.inc", "s_trap 2")
        .with(
            "lib/parts/macros.inc",
            ".include \"pause.inc\"\n.macro table name\n.incbin \"\\name\\().bin\", 4, 4\n.endm",
        )
        .with("lib/parts/pause.inc", ".macro pause n\ns_nop \\n\n.endm")
        .with("src/words.bin", [1, 0, 0x80, 0xbf, 2, 0, 0x80, 0xbf, 9])
}

#[test]
fn files_are_found_beside_the_source_beside_one_another_and_in_the_given_folders() {
    assert_eq!(project().succeed("asm src/k.s -I lib --defsym N=0x3").stdout, WORDS);
    let stderr = project().run("asm src/k.s --defsym N=3").stderr;
    assert!(stderr.contains("the file `parts/macros.inc` is missing") && stderr.contains("k.s:3:"), "{stderr}");
    assert_eq!(project().run("asm src/k.s --defsym N").status, 2);
}

#[test]
fn a_link_brings_the_files_that_it_uses_and_takes_none_from_its_reader() {
    let outcome = project().run("link src/k.s -Ilib --defsym N=3");
    assert!(outcome.stderr.contains("included file pause.inc: 29 bytes") && !outcome.stderr.contains("secret"));
    let elsewhere = Folder::new().with("secret.inc", "").with("absent.inc", "").with("empty.json", "{}");
    assert_eq!(elsewhere.succeed(&format!("asm {}", outcome.stdout)).stdout, WORDS);
    elsewhere.succeed(&format!("run {} --launch empty.json", outcome.stdout));
    assert!(
        elsewhere.run(&format!("asm {} --defsym NEVER=1", outcome.stdout)).stderr.contains("`secret.inc` is missing")
    );
}

#[test]
fn an_error_names_the_included_file_and_its_line() {
    let folder = Folder::new().with("k.s", "s_nop 0\n.include \"a.inc\"").with("a.inc", "s_nop 0\n\ns_nopp 1");
    let error = &folder.run("asm k.s -t gfx900 --json").json()["errors"][0];
    assert!(error["line"] == 2 && error["message"].as_str().unwrap().ends_with("at line 3 of `a.inc`"), "{error}");
    let endless = folder.with("a.inc", ".include \"a.inc\"\n.include \"a.inc\"").run("asm k.s -t gfx900");
    assert!(endless.stderr.contains("nested more than 100 deep"), "{}", endless.stderr);
}

#[test]
fn an_included_file_is_an_input_too() {
    let folder = project();
    assert!(folder.run("asm src/k.s -I lib --defsym N=3 -o src/words.bin").stderr.contains("would destroy the input"));
}
