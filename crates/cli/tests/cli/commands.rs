//! The command line as scripts use it.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::folder::{Folder, Outcome};

#[test]
fn disasm_lists_offsets_words_and_text() {
    let folder = Folder::new().with("in.txt", "7e0002ff 00001234 bf82fffd");
    let expected = json!([
        {"offset": 0, "words": ["0x7e0002ff", "0x00001234"], "text": "v_mov_b32_e32 v0, 0x1234", "source": []},
        {"offset": 8, "words": ["0xbf82fffd"], "text": "s_branch 65533", "source": []},
    ]);
    assert_eq!(folder.succeed("disasm in.txt --target gfx900 --json").json()["instructions"], expected);
}

#[test]
fn every_form_of_output_reads_back_as_the_same_code() {
    let mut folder =
        Folder::new().with("in.s", "top: v_mov_b32 v0, 0x1234\n.long 0xffffffff\ns_cbranch_scc0 top\ns_endpgm");
    folder.succeed("asm in.s -t gfx900 -o in.co");
    for printing in ["disasm in.co", "disasm in.co --source", "asm in.co"] {
        let printed = folder.succeed(printing).stdout;
        folder = folder.with("printed.txt", printed);
        folder.succeed("asm printed.txt -t gfx900 --format raw -o out.bin");
        assert_eq!(folder.words("out.bin"), [0x7e00_02ff, 0x1234, 0xffff_ffff, 0xbf84_fffc, 0xbf81_0000], "{printing}");
    }
}

#[test]
fn asm_reports_every_bad_line_lists_the_good_ones_and_writes_nothing() {
    let folder = Folder::new().with("in.s", "s_nop 0\n  s_nopp 0\ns_endpgm\ns_branch nowhere");
    let outcome = folder.run("asm in.s -t gfx900 -o out.co --json");
    let lines =
        |key: &str| outcome.json()[key].as_array().unwrap().iter().map(|it| it["line"].clone()).collect::<Value>();
    assert_eq!((outcome.status, lines("errors")), (1, json!([2, 4])));
    assert_eq!(outcome.json()["instructions"][1], json!({"line": 3, "offset": 4, "words": ["0xbf810000"]}));
    assert!(!folder.has("out.co"));
    assert!(folder.run("asm in.s -t gfx900").stderr.contains("--> in.s:2:3"));
}

#[test]
fn errors_stay_short_and_cannot_drive_the_terminal() {
    let line = format!("s_mov_b32 s0, \x1b[2J{}\n", "x".repeat(5000));
    let outcome = Folder::new().with("in.s", line.repeat(100)).run("asm in.s -t gfx900");
    assert!(outcome.status == 1 && outcome.stderr.len() < 20_000 && !outcome.stderr.contains('\x1b'));
}

#[test]
fn failures_are_json_too_and_wrong_usage_is_status_2() {
    let folder = Folder::new();
    let outcome = folder.run("run missing.s --json");
    assert_eq!((outcome.status, &outcome.json()["status"]), (1, &json!("error")));
    assert_eq!(folder.run("run scale.s --wave 48").status, 2);
}

#[test]
fn content_outranks_the_name_bin() {
    let folder = Folder::new().with("text.bin", "s_endpgm\n").with("raw.bin", [0, 0, 0x81, 0xbf]);
    folder.succeed("asm text.bin -t gfx900 -o object.bin");
    for name in ["text.bin", "raw.bin", "object.bin"] {
        assert_eq!(folder.succeed(&format!("asm {name} -t gfx900")).stdout, "0xbf810000,\n");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new().with("in.bin", 0xbf80_0000_u32.to_le_bytes().repeat(20_000));
    let mut child = folder.command("disasm in.bin -t gfx900").stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_launch_file_of_version_1_runs() {
    let folder = Folder::new();
    let report = folder.succeed("run scale.s --launch v1.launch.json --out out --registers --json").json();
    assert_eq!((&report["status"], &report["instructions"]), (&json!("completed"), &json!(9)));
    assert_eq!(report["waves"][0]["registers"]["v1"][3], "0x30");
    assert_eq!((folder.words("out/out.bin"), folder.read("out/ramp.bin")), (vec![9, 3, 6, 9, 48], vec![0, 1, 2]));
}

/// In both, the user stepped to the multiplication and set lane 1 of v1 to 100.
#[test]
fn a_link_and_a_saved_file_of_version_1_replay_their_edit() {
    let folder = Folder::new();
    for input in [&String::from_utf8(folder.read("v1.link")).unwrap(), "v1.link", "v1.wavestep"] {
        let outcome = folder.run(&format!("run {input} --out out"));
        assert_eq!((outcome.status, folder.words("out/out.bin")), (0, vec![9, 3, 300, 9, 48]));
        // A release whose state differs at that step must raise the run version.
        assert!(outcome.stderr.is_empty() || outcome.stderr.contains("run version 1;"), "{}", outcome.stderr);
    }
}

#[test]
fn a_link_carries_the_launch_and_its_files() {
    let folder = Folder::new();
    let Outcome { stdout: link, stderr, .. } =
        folder.run("link scale.s --launch v1.launch.json --base https://example.org/tool/");
    let size = folder.read("scale.s").len();
    assert!(stderr.contains(&format!("  source scale.s: {size} bytes\n  launch: ")), "{stderr}");
    assert!(stderr.contains(&format!("  file scale.s: {size} bytes\n")), "{stderr}");
    assert!(link.starts_with("https://example.org/tool/#"));
    folder.succeed(&format!("run {link} --out out"));
    assert_eq!(folder.read("out/source.bin"), folder.read("scale.s"));
    assert!(folder.run(&format!("run {}", &link[..link.len() - 9])).stderr.contains("cut short"));
}

#[test]
fn a_launch_error_shows_its_line() {
    let folder = Folder::new().with("launch.json", "\u{feff}{\r\n  \"grid\": [4],\r\n  \"workgrop\": [4]\r\n}");
    let stderr = folder.run("run scale.s --launch launch.json").stderr;
    assert!(stderr.contains("unknown key `workgrop`") && stderr.contains("launch.json:3:"), "{stderr}");
}

#[test]
fn a_buffers_name_cannot_lead_out_of_the_folder() {
    let launch = r#"{"buffers": [{"name": "../up", "type": "u8", "values": [5]}]}"#;
    let folder = Folder::new().with("in.s", "s_endpgm").with("launch.json", launch);
    folder.succeed("run in.s -t gfx900 --launch launch.json --out out");
    assert_eq!((folder.has("up.bin"), folder.read("out/..%2Fup.bin")), (false, vec![5]));
}

#[test]
fn a_kernel_that_does_not_complete_exits_1_with_its_events() {
    let outcome = Folder::new().with("in.s", "s_nop 0\ns_trap 2\ns_endpgm").run("run in.s -t gfx900 --json");
    let (report, event) = (outcome.json(), &outcome.json()["events"][0]);
    assert_eq!((outcome.status, &report["status"]), (1, &json!("halted")));
    assert_eq!([&event["kind"], &event["id"], &event["line"]], [&json!("trap"), &json!(2), &json!(2)]);
}

#[test]
fn check_finds_a_load_that_its_descriptor_drops() {
    let launch = r#"{"buffers": [{"name": "x", "count": 64}],
        "registers": {"s[8:9]": {"buffer": "x"}, "s10": 16, "s11": "0x20000"}}"#;
    let source = "v_lshlrev_b32 v0, 2, v0\nbuffer_load_dword v1, v0, s[8:11], 0 offen\ns_waitcnt 0\ns_endpgm";
    let folder = Folder::new().with("in.s", source).with("launch.json", launch);
    let findings = &folder.succeed("run in.s -t gfx900 --launch launch.json --check --json").json()["findings"];
    assert_eq!(
        [&findings[0]["kind"], &findings[0]["line"], &findings[1]],
        [&json!("out_of_range"), &json!(2), &Value::Null]
    );
}

#[test]
fn descriptor_names_the_fields() {
    let fields = &Folder::new().succeed("descriptor -t gfx900 0x1000 00107000 0x40 0x20000 --json").json()["fields"];
    assert_eq!(
        [&fields["base_address"], &fields["stride"], &fields["num_records"]],
        [&json!("0x700000001000"), &json!(16), &json!(64)]
    );
}

#[test]
fn descriptor_reads_a_tensors_groups() {
    let (folder, words) = (Folder::new(), "1 0 340 80007000 20000 80000 50000 100000 8 18 0 0");
    let report = folder.succeed(&format!("descriptor -t gfx1250 --tensor {words} --json")).json();
    assert_eq!([&report["fields"]["tile_dim0"], &report["warnings"]], [&json!(16), &json!([])]);
    assert!(folder.run(&format!("descriptor -t gfx942 --tensor {words}")).stderr.contains("no tensor descriptors"));
}

#[test]
fn an_instruction_with_odd_bits_is_listed_reads_back_and_runs() {
    let folder = Folder::new().with("in.txt", "f4840000 f8000000 7e060287 bfb00000");
    let entry = &folder.succeed("disasm in.txt -t gfx1100 --json").json()["instructions"][0];
    assert_eq!((&entry["text"], &entry["reading"]), (&json!(".long 0xf4840000, 0xf8000000"), &json!("s_dcache_inv")));
    assert_eq!(folder.succeed("run in.txt -t gfx1100 --json").json()["status"], "completed");

    let listing = folder.succeed("disasm in.txt -t gfx1100").stdout;
    assert!(listing.contains("\ts_dcache_inv ") && listing.contains("; bits 0xf8000000 of word 1"), "{listing}");
    let folder = folder.with("printed.s", listing);
    folder.succeed("asm printed.s --format raw -o out.bin");
    assert_eq!(folder.words("out.bin"), [0xf484_0000, 0xf800_0000, 0x7e06_0287, 0xbfb0_0000]);
}

#[test]
fn disasm_escapes_the_quotes_of_a_swizzle() {
    let folder = Folder::new().with("in.txt", "d87a407c 00000000");
    let listing = folder.succeed("disasm in.txt --target gfx900 --json").json();
    assert_eq!(listing["instructions"][0]["text"], r#"ds_swizzle_b32 v0, v0 offset:swizzle(BITMASK_PERM,"ipp11")"#);
}

#[test]
fn asm_keeps_its_json_fields_when_the_whole_input_is_refused() {
    let outcome = Folder::new().with("in.s", "").run("asm in.s --target gfx900 --json");
    let report = outcome.json();
    assert_eq!((outcome.status, &report["instructions"], &report["errors"][0]["line"]), (1, &json!([]), &json!(0)));
}

fn two_kernels() -> String {
    let kernel = |name: &str, body: &str| {
        let descriptor = ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n.end_amdhsa_kernel";
        format!(
            ".text\n.p2align 8\n{name}:\n{body}\n.size {name}, .-{name}\n.data\n.amdhsa_kernel {name}\n{descriptor}\n"
        )
    };
    kernel("_ZN4demo4fillEv", "s_endpgm") + &kernel("stop", "s_trap 2\ns_endpgm")
}

#[test]
fn list_names_what_entry_then_picks() {
    let folder = Folder::new().with("in.s", two_kernels());
    folder.succeed("asm in.s -t gfx900 -o in.co");
    let first = json!({"name": "_ZN4demo4fillEv", "demangled": "demo::fill()", "target": "gfx900", "size": 4});
    let listed = folder.succeed("list in.co --json").json();
    first.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&listed["entries"][0][key], value, "{key}"));
    assert!(
        folder
            .succeed("list in.co")
            .stdout
            .contains("SIMD\ngfx900        8  stop          4 VGPRs and 8 SGPRs reserved;")
    );
    assert_eq!(folder.succeed("run in.co --entry fill --json").json()["entry"], "_ZN4demo4fillEv");
    assert!(folder.run("run in.co --entry other").stderr.contains("`wavestep list INPUT`"));
}

#[test]
fn a_run_says_when_it_picked_the_kernel() {
    let outcome = Folder::new().with("in.s", two_kernels()).run("run in.s -t gfx900");
    assert!(outcome.status == 0 && outcome.stderr.contains("the first of 2 kernels runs: demo::fill()"));
}

#[test]
fn a_report_and_a_listing_name_a_place_alike() {
    let folder = Folder::new().with("in.s", two_kernels());
    folder.succeed("asm in.s -t gfx900 -o in.co");
    assert!(folder.run("run in.co --entry stop").stdout.starts_with("offset 0x100: "));
    assert!(folder.succeed("disasm in.co --entry stop").stdout.contains("// 000000000100: BF920002"));
}

#[test]
fn the_printed_launch_gives_the_same_run() {
    let folder = Folder::new();
    folder.succeed("run scale.s --out guessed");
    let launch = folder.succeed("run scale.s --print-launch").stdout;
    let folder = folder.with("launch.json", launch);
    folder.succeed("run scale.s --launch launch.json --out given");
    assert_eq!(folder.read("given/arg1.bin"), folder.read("guessed/arg1.bin"));
}

#[test]
fn a_link_holds_one_code_object_and_not_the_library_around_it() {
    let folder = Folder::new();
    folder.succeed("asm scale.s -o in.co");
    let library = [b"!<arch>\n".to_vec(), vec![0; 17 << 20], folder.read("in.co")].concat();
    let folder = folder.with("in.a", library);
    let link = folder.run("link in.a").stdout;
    assert_eq!(folder.succeed(&format!("disasm {link}")).stdout, folder.succeed("disasm in.co").stdout);
}

#[test]
fn a_listing_of_any_words_reads_back_as_those_words() {
    let words = (1..3000_u32).map(|index| index.wrapping_mul(0x9e37_79b9).rotate_left(index));
    // Most of the others are far from any instruction, and few are branches that stay inside.
    let sparse = words.clone().map(|word| word & (word << 7 | 0xff80_0000));
    let branches = words.clone().take(300).map(|word| 0xbf80_0000 | word & 0x3f_000f);
    let code: Vec<u8> = words.chain(sparse).chain(branches).flat_map(u32::to_le_bytes).collect();
    for target in ["gfx803", "gfx942", "gfx1100", "gfx1250"] {
        let folder = Folder::new().with("in.bin", &code);
        let listing = folder.succeed(&format!("disasm in.bin -t {target}")).stdout;
        let folder = folder.with("listing.txt", listing);
        folder.succeed("asm listing.txt --format raw -o out.bin");
        assert!(folder.read("out.bin") == code, "{target}");
    }
}
