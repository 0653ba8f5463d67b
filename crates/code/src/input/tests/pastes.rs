//! One small gfx900 program, in each shape that tools print.

use super::*;
use crate::syntax::Severity;

const WORDS: [u32; 5] = [0xbf85_0003, 0xbe83_00ff, 0x6162_6364, 0x7e02_0302, 0xbf81_0000];

/// Each entry of `shapes.txt`, as its title and its text.
pub fn shapes() -> Vec<(&'static str, &'static str)> {
    include_str!("shapes.txt").split("==== ").skip(1).filter_map(|entry| entry.split_once('\n')).collect()
}

pub fn words(loaded: &Loaded) -> Vec<u32> {
    loaded.program.bytes_at(0).as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

pub fn places(loaded: &Loaded) -> Vec<(Severity, u32, u32)> {
    loaded.problems.iter().map(|problem| (problem.severity, problem.line, problem.column)).collect()
}

#[test]
fn every_shape_gives_the_same_words() {
    for (title, shape) in shapes() {
        let for_windows = format!("\u{feff}{}", shape.replace('\n', "\r\n"));
        let wide: Vec<u8> = for_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [shape.as_bytes(), shape.trim_end().as_bytes(), &wide] {
            let loaded = open(bytes).and_then(|input| input.load(&choice("gfx900", None))).expect(title);
            assert_eq!((words(&loaded), loaded.problems), (WORDS.into(), Vec::new()), "{title}");
        }
    }
}

#[test]
fn small_numbers_that_source_code_assigns_are_not_hex() {
    let error = open("void reset() {\n  width = 0;\n  height = 10;\n  mask = 0x1f;\n  depth = 1;\n}").unwrap_err();
    assert!(error.to_string().contains("not machine code"), "{error}");
    let loaded = open("word = 0xbf810000").unwrap().load(&choice("gfx900", None)).unwrap();
    assert_eq!(words(&loaded), [0xbf81_0000]);
}

#[test]
fn the_source_of_a_kernel_is_told_to_be_compiled() {
    let cases = [
        ("int t[4] = {5, 6, 7, 8};\n__global__ void k(int* s_out) {\n  s_out[0] = t[1];\n}", "hipcc"),
        ("@triton.jit\ndef add(x):\n    shape = [64, 64]", "hsaco"),
        ("define amdgpu_kernel void @k() {\n  ret void\n}", "llc"),
        ("__kernel void k(global int* out) { out[0] = 1; }", "clang"),
    ];
    for (source, tool) in cases {
        assert!(open(source).unwrap_err().to_string().contains(tool), "{source}");
    }
    assert_eq!(words(&load("; __global__ void k() {}\ns_endpgm")), [0xbf81_0000]);
}

#[test]
fn folded_repeats_are_unfolded() {
    assert_eq!(words(&load("\ts_nop 0 ; bf800000\n\t(then repeated 2 times)")), [0xbf80_0000; 3]);
    assert_eq!(words(&load("000000 bf800000 bf800000\n*\n000018 bf810000\n00001c")).len(), 7);
    assert_eq!(
        words(&load("s_nop 0 // 0000: BF800000\n\t...\ns_nop 0 // 000C: BF800000")),
        [0xbf80_0000, 0, 0, 0xbf80_0000]
    );
}

#[test]
fn symbols_named_like_registers_make_no_crash_dump() {
    let input = open("a0 = 0x10\na1 = 0x20\n.long a0 + a1").unwrap();
    assert_eq!((input.reading(), input.registers()), (Reading::Assembly, &[][..]));
}

#[test]
fn the_byte_order_can_be_forced() {
    let input = Input::open("000081bf".into(), Some(Reading::HexBytes), MAX_BYTES).unwrap();
    assert_eq!(words(&input.load(&choice("gfx900", None)).unwrap()), [0xbf81_0000]);
}

#[test]
fn addresses_show_where_a_small_constant_was_a_literal() {
    assert_eq!(words(&load("0x7f00 <+0>: s_addc_u32 s1, s1, 0\n0x7f08 <+8>: s_endpgm")), [0x8201_ff01, 0, 0xbf81_0000]);
}

#[test]
fn damage_is_reported_where_it_is() {
    let cases = [
        ("bf800000 bf80000\nbf810000", 1, 10),
        ("bf800000 0xZZ", 1, 10),
        ("7f c0 8c bf 04 00", 1, 16),
        ("000000: bf800000\n000010: bf810000", 2, 1),
        ("int k[] = {0xbf800000,\n NOP};", 2, 2),
        ("// größe\nasm(\"s_nop 0\\n\"\n  \"\\t.long 1/0\");", 3, 12),
    ];
    for (text, line, column) in cases {
        assert_eq!(places(&load(text)), [(Severity::Error, line, column)], "{text}");
    }
}

#[test]
fn several_arrays_need_a_choice() {
    let input = open("int a[] = {0xbf800000};\nunsigned char b[] = {0, 0, 0x81, 0xbf};").unwrap();
    assert!(matches!(input.load(&choice("gfx900", None)), Err(InputError::NeedsChoice(why)) if why.ends_with("a, b")));
    let loaded = input.load(&choice("gfx900", Some("b"))).unwrap();
    assert_eq!((words(&loaded), loaded.program.line_at(0)), (vec![0xbf81_0000], Some(2)));
}

#[test]
fn a_repeated_name_does_not_become_that_of_another_array() {
    for (names, expected) in [(["a", "a_3", "a"], "a, a_3, a_3_3"), (["a", "a", "a_2"], "a, a_2_2, a_2")] {
        let text = names.map(|name| format!("int {name}[] = {{0xbf800000}};\n")).concat();
        let loaded = open(text.as_str()).unwrap().load(&choice("gfx900", None));
        assert!(matches!(loaded, Err(InputError::NeedsChoice(why)) if why.ends_with(expected)), "{expected}");
    }
}

#[test]
fn long_long_and_a_suffix_give_an_element_its_size() {
    assert_eq!(words(&load("unsigned long long a[] = {0xbf800001, 0xbf810000};")), [0xbf80_0001, 0, 0xbf81_0000, 0]);
    assert_eq!(words(&load("let a = [0x0001u16, 0xbf80];")), [0xbf80_0001]);
}

#[test]
fn one_long_is_as_wide_as_its_values() {
    for values in ["0xbf800001, 0xbf810000", "0xbf810000bf800001"] {
        assert_eq!(words(&load(format!("unsigned long a[] = {{{values}}};"))), [0xbf80_0001, 0xbf81_0000], "{values}");
    }
}

#[test]
fn numpys_dtype_gives_an_element_its_size() {
    for dtype in ["dtype=np.uint16", "np.uint16", "dtype='uint16'"] {
        assert_eq!(words(&load(format!("a = np.array([0x0001, 0xbf80], {dtype})"))), [0xbf80_0001], "{dtype}");
    }
}

#[test]
fn a_repeated_list_is_not_taken_for_one_of_its_repeats() {
    assert!(load("a = [0xbf800001] * 3").problems[0].message.contains("repeating a list"));
}

#[test]
fn a_slash_right_after_its_opening_does_not_end_a_comment() {
    assert_eq!(words(&load("int a[] = { /*/ 0xbf800000, /**/ 0xbf810000 };")), [0xbf81_0000]);
}

#[test]
fn operands_get_registers_of_the_width_that_they_need() {
    let loaded = load(r#"asm("global_load_dwordx2 %0, %1, off\nv_mov_b32 v4, %2" : "=v"(out) : "v"(p), "s"(n));"#);
    let names: Vec<_> = loaded.program.register_names.iter().map(|(it, name)| format!("{name} {it}")).collect();
    assert_eq!((names, loaded.problems), (vec!["out v[6:7]".into(), "p v[8:9]".into(), "n s4".into()], vec![]));
}

#[test]
fn hipcc_output_is_split_by_target() {
    let part = |id: &str, code: &str| {
        format!("# __CLANG_OFFLOAD_BUNDLE____START__ {id}\n{code}\n# __CLANG_OFFLOAD_BUNDLE____END__ {id}\n")
    };
    let gpu = |name: &str, code| part(&format!("hip-amdgcn-amd-amdhsa--{name}"), code);
    let input = open(gpu("gfx900", "s_nop 1") + &gpu("gfx906", "s_nop 2") + &part("host-x86_64-pc-linux-gnu-", "retq"))
        .unwrap();
    assert_eq!(input.targets(), [target("gfx900"), target("gfx906")]);
    let loaded = input.load(&choice("gfx906", None)).unwrap();
    assert_eq!((words(&loaded), loaded.program.line_at(0)), (vec![0xbf80_0002], Some(5)));
}

#[test]
fn a_crash_dump_gives_the_first_waves_registers() {
    let wave = "wave_1: pc=0x7f04 (stopped)\n\nsystem registers:\n   m0: 00000005    ttmp6: 0000a000\n\n\
        vector registers:\n v1: [0] 00000001 [1] 00000002\n     [2] 00000003\n";
    let input = open(format!(
        "{wave}\nDisassembly for function k():\n => 0x7f04 <+4>:    s_trap 2\n{}",
        wave.replace("m0", "s9")
    ))
    .unwrap();
    let found: Vec<_> = input.registers().iter().map(|it| (it.name.as_str(), &it.values[..])).collect();
    assert_eq!(found, [("pc", &[0x7f04][..]), ("m0", &[5]), ("ttmp6", &[0xa000]), ("v1", &[1, 2, 3])]);
    assert_eq!(words(&input.load(&choice("gfx900", None)).unwrap()), [0xbf92_0002]);
    assert_eq!(open(wave).unwrap().registers().len(), 4);
}

#[test]
fn typed_register_values_may_be_decimal_and_have_the_manuals_names() {
    let values = |text| dumped_registers(text).into_iter().map(|it| (it.name, it.values[0])).collect::<Vec<_>>();
    let expected = [("trapsts".to_owned(), 0x800), ("ttmp0".into(), 1 << 24), ("m0".into(), 7)];
    assert_eq!(values("SQ_WAVE_TRAPSTS=0x800 ttmp0=16777216, m0 = 7"), expected);
    assert_eq!(values("HW_REG_TRAPSTS: 2048\nSQ_WAVE_TTMP0: 01000000\n$m0 0X7"), expected);
    assert_eq!(values("ttmp0: 10000000 ttmp1: 00000000")[0].1, 0x1000_0000);
    assert_eq!(words(&load("a0 10 80 bf\na1 10 80 bf")), [0xbf80_10a0, 0xbf80_10a1]);
}

#[test]
fn assembly_is_assembly_whatever_its_comments_hold() {
    let comments = [
        "; 3f800000",
        "/* Or with\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n*/",
        "// 0000: BF800000",
        "; was s_nop 0 ; encoding: [0x00,0x00,0x80,0xbf]",
        "\n/* Like this:\n```\ns_nop 0\n```\n*/",
        "\n/*\ns_nop 0 // 0000: BF800000\ns_nop 0 // 0004: BF800000\ns_nop 0 // 0008: BF800000\n*/",
        "\n/*\nload\n|\nadd\n|\nstore\n|\nend\n*/",
    ];
    for comment in comments {
        let loaded = load(format!("v_mov_b32 v1, 1.0 {comment}\ns_endpgm"));
        assert_eq!(open(format!("s_nop 0 {comment}")).unwrap().targets(), []);
        assert_eq!((words(&loaded), loaded.problems), (vec![0x7e02_02f2, 0xbf81_0000], vec![]), "{comment}");
    }
}

#[test]
fn a_drivers_listing_states_its_chip_and_its_wave_size() {
    let listing = "shader main\n  asic(GFX10_3)\n  type(CS)\n  wave_size(64)\n  s_nop 0 // 0000: BF800000\n  s_endpgm // 0004: BF810000\nend";
    let loaded = open(listing).unwrap().load(&Choice::default()).unwrap();
    assert_eq!((loaded.program.target.name(), loaded.program.wave.lanes(), loaded.problems), ("gfx1030", 64, vec![]));
    let chosen = Choice { wave: Some(crate::isa::WaveSize::Wave32), ..Choice::default() };
    assert_eq!(open(listing).unwrap().load(&chosen).unwrap().program.wave.lanes(), 32);
}

#[test]
fn metadata_survives_line_numbers_and_quote_marks() {
    let numbered = KERNEL.lines().zip(1..).map(|(line, number)| format!("{number:6}\t{line}\n")).collect();
    for text in [numbered, KERNEL.replace('\n', "\n> ")] {
        let loaded = load(&text);
        assert_eq!((loaded.problems, loaded.program.kernels), (vec![], load(KERNEL).program.kernels), "{text}");
    }
}

#[test]
fn a_profilers_row_that_cannot_be_read_is_an_error() {
    let rows = "s_nop\t0\t9\t4 clk\nnext\ns_branch\tnext\t9\t4 clk\ns_endpgm\t\t9\t1 clk";
    assert_eq!(words(&load(rows)), [0xbf80_0000, 0xbf82_ffff, 0xbf81_0000]);
    assert_eq!(load(rows.replace("s_nop", "?")).errors().map(|it| it.line).collect::<Vec<_>>(), [1]);
}

#[test]
fn sp3_source_is_named() {
    for text in [
        "shader copy\nasic(GFX9)\ntype(CS)\n  s_endpgm\nend",
        "var MASK = 0x4\nfunction f\n  s_and_b32 s0, s0, MASK\nend",
    ] {
        assert!(open(text).unwrap_err().to_string().contains("source for sp3"), "{text}");
    }
    assert_eq!(words(&load("/*\nshader main\n*/\nvar = 1\ns_nop var")), [0xbf80_0001]);
}

#[test]
fn the_likeliest_target_of_bare_words_is_the_one_that_they_were_made_for() {
    let body = "s_load_dwordx2 s[4:5], s[0:1], 0x0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v2, s4\nv_mov_b32 v3, s5\n\
        v_cmp_gt_u32 vcc, 7, v0\ns_and_saveexec_b64 s[6:7], vcc\nv_xor_b32 v1, s2, v0\n\
        flat_store_dword v[2:3], v1\ns_endpgm";
    for name in ["gfx700", "gfx803", "gfx1010", "gfx1100"] {
        let code = assemble(body, target(name), Some(crate::isa::WaveSize::Wave64)).program.sections[0].bytes.clone();
        let best = Input::open(code, Some(Reading::Raw), MAX_BYTES).unwrap().candidates(None).remove(0);
        assert_eq!((best.target.name(), best.wave.lanes()), (name, 64));
    }
}
