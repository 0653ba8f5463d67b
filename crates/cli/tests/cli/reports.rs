//! What a run's report says, and what stops a run before it starts.

use serde_json::json;

use crate::folder::Folder;

fn kernel(source: &str, launch: serde_json::Value) -> Folder {
    Folder::new().with("in.s", source).with("launch.json", launch.to_string())
}

const RUN: &str = "run in.s -t gfx900 --launch launch.json";

#[test]
fn an_overrun_in_many_waves_takes_one_line() {
    let launch =
        json!({"grid": [512], "buffers": [{"name": "x", "count": 1}], "registers": {"s[4:5]": {"buffer": "x"}}});
    let stdout = kernel("global_store_dword v0, v0, s[4:5]\ns_endpgm", launch).run(RUN).stdout;
    let lines: Vec<_> = stdout.lines().collect();
    assert!(lines.len() == 2 && lines[0].ends_with("(in 8 waves)") && lines[1].starts_with("halted"), "{stdout}");
}

#[test]
fn a_grid_smaller_than_its_workgroup_is_remarked_on() {
    let folder = kernel("s_endpgm", json!({"grid": [4], "workgroup": [256]}));
    assert!(folder.succeed(RUN).stdout.starts_with("warning: In x, `grid` is 4 and `workgroup` is 256"));
    assert_eq!(folder.succeed(&format!("{RUN} --json")).json()["warnings"][0]["kind"], "small_grid");
    assert!(
        kernel("s_endpgm", json!({"grid": [300], "workgroup": [256]})).succeed(RUN).stdout.starts_with("completed")
    );
}

#[test]
fn an_access_past_the_lds_is_remarked_on_without_the_checks() {
    let warnings = |code: &str, flag: &str| {
        let launch = json!({"buffers": [{"name": "x", "count": 64}], "registers": {"s[4:5]": {"buffer": "x"}}});
        let folder = kernel(&format!("v_lshlrev_b32 v0, 2, v0\n{code}\ns_endpgm"), launch);
        folder.succeed(&format!("{RUN} --json {flag}")).json()["warnings"].as_array().unwrap().clone()
    };
    // Code without a descriptor has 64 KiB.
    let past = warnings("ds_write_b32 v0, v0 offset:65528", "");
    let message = past[0]["message"].as_str().unwrap();
    assert!(
        past[0]["line"] == 2 && message.contains("lane 2: ") && message.contains("0x10000, past the 65536"),
        "{message}"
    );
    assert_eq!(warnings("s_mov_b32 m0, 65288\nglobal_load_dword v0, s[4:5] lds", "")[0]["kind"], "past_lds");
    for harmless in ["ds_write_b32 v0, v0 offset:65280", "v_mov_b32 v1, -16\nds_read_b32 v1, v1"] {
        assert!(warnings(harmless, "").is_empty(), "{harmless}");
    }
    assert!(warnings("ds_write_b32 v0, v0 offset:65528", "--check").is_empty(), "it is a finding");
}

#[test]
fn limits_are_checked_before_any_file_is_read() {
    let missing = |name: usize| json!({"name": name.to_string(), "file": "missing.bin"});
    let many = json!({"buffers": (0..1025).map(missing).collect::<Vec<_>>()});
    assert!(kernel("s_endpgm", many).run(RUN).stderr.contains("the limit is 1024"));
    let large = json!({"buffers": [missing(0), {"name": "x", "count": 1 << 30}]});
    assert!(kernel("s_endpgm", large).run(RUN).stderr.contains("limit of 2 GiB"));
}

#[test]
fn arguments_end_at_their_limit() {
    let arguments =
        |size: usize| kernel("s_endpgm", json!({"args": [{"bytes": "00".repeat(size)}, {"u32": 1}]})).run(RUN);
    assert_eq!(arguments((1 << 20) - 4).status, 0);
    assert!(arguments(1 << 20).stderr.contains("`args[1]`: the arguments reach 1048580 bytes"));
}

#[test]
fn a_flag_chooses_the_reading() {
    let folder = Folder::new().with("in.txt", "s_nop 0 // 0000: BF800000\ns_nop 7 // 0004: BF800001");
    let last =
        |flag: &str| folder.run(&format!("asm in.txt -t gfx900 {flag}")).stdout.lines().last().map(str::to_owned);
    assert_eq!([last(""), last("--reading listing")].map(Option::unwrap), ["0xbf800007,", "0xbf800001,"]);
    assert_eq!(folder.run("asm in.txt --reading prose").status, 2);
}
