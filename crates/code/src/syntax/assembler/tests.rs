//! Expected words and descriptors are those that `llvm-mc` 22 gives for the same source.

use super::*;
use crate::object::descriptor;
use crate::syntax::Severity;

fn build(target: &str, source: &str) -> Assembly {
    assemble(source, target.parse().unwrap(), None)
}

fn program(target: &str, source: &str) -> Program {
    let assembly = build(target, source);
    assert_eq!(assembly.diagnostics, []);
    assembly.program
}

fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn words(source: &str) -> Vec<u32> {
    words_of(program("gfx90a", source).bytes_at(0))
}

/// Each problem as the text that it points at, and its message.
fn problems(source: &str) -> Vec<String> {
    let shown = |it: &Diagnostic| format!("{}: {}", &source[it.span.clone()], it.message);
    build("gfx90a", source).diagnostics.iter().map(shown).collect()
}

#[test]
fn expressions_have_gnu_precedence() {
    assert_eq!(words(".long 1+2<<3, 1|2+4, 2<3, !5, 3&&4, 7/-2, 'a', 010"), [17, 7, !0, 0, 1, !2, 97, 8]);
    assert_eq!(words(".quad -8>>1"), [0xffff_fffc, 0x7fff_ffff]);
    assert_eq!(words(".long max(1,5,3), or(1,2), alignto(5,4), totalnumvgprs(3,5)"), [5, 3, 8, 11]);
}

#[test]
fn the_older_names_of_the_version_are_there_only_where_the_source_lacks_them() {
    assert_eq!(words(".ifndef .option.machine_version_major\n.long .option.machine_version_major\n.endif"), [9]);
    assert_eq!(words(".set .option.machine_version_minor, 5\n.long .option.machine_version_minor"), [5]);
    assert_eq!(words(".long UC_VERSION_GFX11 + UC_VERSION_W64_BIT"), [0x2006]);
}

#[test]
fn a_symbol_outranks_a_register_in_capitals() {
    assert_eq!(words(".set S1, 7\nS_MOV_B32 s0, S1"), [0xbe80_0087]);
}

#[test]
fn the_rarer_data_directives_give_their_bytes() {
    assert_eq!(words(".dc.b 1, 2\n.dc 3\n.dcb.l 2, 9\n.ds.w 2"), [0x0003_0201, 9, 9, 0]);
    assert_eq!(words(".octa 0x500000000000000000000007\n.float nan"), [7, 0, 0x5000_0000, 0, 0x7fff_ffff]);
    assert_eq!(words(".ascii \"ab\" \"cd\""), [0x6463_6261]);
    assert_eq!(words(".altmacro\n.macro m a\n.long a\n.endm\nm <8 !>!> 1>"), [4]);
}

#[test]
fn a_symbol_may_be_named_like_a_flag_that_the_instruction_lacks() {
    assert_eq!(words(".set noda, 8\ns_load_dword s0, s[2:3], noda"), [0xc002_0001, 8]);
}

#[test]
fn floats_may_be_hexadecimal() {
    assert_eq!(
        words(".float 0x1.8p1, -0x1p-149, 2\n.double 0x1.00000000000008001p0"),
        [0x4040_0000, 0x8000_0001, 0x4000_0000, 1, 0x3ff0_0000]
    );
}

#[test]
fn a_forward_reference_gets_the_first_definition() {
    assert_eq!(words(".long w\n.set w, 1\n.long w\n.set w, 2\n.long w"), [1, 1, 2]);
    assert_eq!(words(".long x\nx = y + 1\ny = z * 2\nz = 5"), [11]);
}

#[test]
fn branches_reach_named_and_numbered_labels() {
    let source = "top: s_branch top\ns_branch 1f\n1: s_branch 1b\ns_branch 1f\ns_nop 0\n1:";
    assert_eq!(words(source), [0xbf82_ffff, 0xbf82_0000, 0xbf82_ffff, 0xbf82_0001, 0xbf80_0000]);
}

#[test]
fn a_distance_between_labels_is_always_a_literal() {
    assert_eq!(words("a: s_nop 0\nb: s_mov_b32 s1, b - a"), [0xbf80_0000, 0xbe81_00ff, 4]);
}

#[test]
fn macros_take_defaults_names_and_the_rest() {
    let definition = ".macro m a:req, b=7, c:vararg\n.long \\a, \\b\n.ifnb \\c\n.long \\c\n.endif\n.endm\n";
    let calls = "m 1\nm 1 + 2 3\nm 1,,3,4\nm b=5, a=6";
    assert_eq!(words(&format!("{definition}{calls}")), [1, 7, 3, 3, 1, 7, 3, 4, 6, 5]);
    assert_eq!(words(".macro m n\n.long \\n\\()0, \\@\n.exitm\n.long 9\n.endm\nm 3\nm 4"), [30, 0, 40, 1]);
}

#[test]
fn an_empty_string_replaces_a_default() {
    assert_eq!(words(".macro m a:req, b=5\n.long 1\\a\\b\n.endm\nm 2, \"\"\nm \"\"\nm 2,"), [12, 15, 125]);
}

#[test]
fn an_argument_loses_its_quotes_and_the_blanks_at_its_operators() {
    let compare = ".macro m a\n.ifc \\a,1+(2 + 3)\n.long 1\n.endif\n.endm\n";
    assert_eq!(words(&format!("{compare}m 1 + (2 + 3)\nm \"1\"+(\"2\" + 3)")), [1, 1]);
    assert_eq!(words(".macro m a, b\n.long \\a, \\b\n.endm\nm ',', ' '"), [44, 32]);
}

#[test]
fn a_repeat_skips_values_left_out_at_the_end() {
    assert_eq!(words(".irp x,1,,2,,\n.long 1\\x\n.endr\n.irp x,\"\"\n.long 2\\x\n.endr"), [11, 1, 12, 2]);
}

#[test]
fn the_count_of_calls_is_the_same_in_every_round() {
    assert_eq!(words(".macro m\n.endm\nm\n.irp x,1,2\n.long \\@\nm\n.endr"), [1, 1]);
}

#[test]
fn escapes_in_strings_and_characters_differ() {
    assert_eq!(words(r#".ascii "\x123\x0041\n\101""#), [0x410a_4123]);
    assert_eq!(words(r".byte '\a', '\0', '\n', '\''"), [0x270a_3061]);
    assert_eq!(words(".ifnes \"\\x41\", \"A\"\n.long 1\n.endif"), [1]);
}

#[test]
fn a_single_float_is_rounded_once() {
    assert_eq!(words(".float 7.038531e-26, -16777217.0000000001"), [0x15ae_43fd, 0xcb80_0001]);
}

#[test]
fn a_real_number_may_start_with_its_point() {
    assert_eq!(words(".quad .5, .5e-0"), [0, 0x3fe0_0000, 0, 0x3fe0_0000]);
}

#[test]
fn blocks_may_hold_floats() {
    assert_eq!(words(".dcb.s 2, 2.0\n.dcb.d 1, 1.0\n.ds.x 1"), [0x4000_0000, 0x4000_0000, 0, 0x3ff0_0000, 0, 0, 0]);
}

#[test]
fn a_numbered_label_goes_by_its_value() {
    assert_eq!(words("1: s_nop 0\n01: s_branch 1b\ns_branch 01b")[1..], [0xbf82_ffff, 0xbf82_fffe]);
}

#[test]
fn sections_that_cannot_be_laid_out_are_refused() {
    assert_eq!(problems(".pushsection .text, 1"), [".text: subsections are not supported"]);
    assert_eq!(problems(".tbss"), [".tbss: `.tbss` is not supported"]);
}

#[test]
fn a_huge_register_is_named_as_it_is_written() {
    let found = problems("v_mov_b32 v18446744073709551615, 0");
    assert!(found[0].ends_with("there is no register v18446744073709551615"), "{found:?}");
}

#[test]
fn numbers_in_metadata_may_have_any_base() {
    use crate::syntax::yaml::parse;
    assert_eq!(parse("a: [010, 0X10, 0b11, 0o17, 0]").unwrap(), parse("a: [8, 16, 3, 15, 0x0]").unwrap());
}

#[test]
fn repeats_nest() {
    assert_eq!(words(".irp x,1,2\n.irpc y,45\n.long \\x\\y\n.endr\n.endr"), [14, 15, 24, 25]);
    assert_eq!(words("i = 0\n.rept 3\n.long i\ni = i + 1\n.endr"), [0, 1, 2]);
}

#[test]
fn an_exit_in_a_repeat_leaves_only_the_repeat() {
    assert_eq!(words(".macro m\n.rept 3\n.long 1\n.exitm\n.endr\n.long 2\n.endm\nm\n.long 3"), [1, 2, 3]);
    assert_eq!(words(".irp x,1,2,3\n.if \\x == 2\n.exitm\n.endif\n.long \\x\n.endr\n.long 4"), [1, 4]);
}

#[test]
fn only_one_branch_of_a_condition_is_read() {
    let source = ".if 0\n.if 1\nnonsense\n.endif\n.elseif .amdgcn.gfx_generation_stepping == 10\n\
        .long 3\n.else\n.long 4\n.endif";
    assert_eq!(words(source), [3]);
}

#[test]
fn comments_end_at_the_right_place() {
    assert_eq!(words(".long 1 /* a\nb */, 2 // c\n# d /* e\n.ascii \";//x\" ; f /* g"), [1, 2, 0x782f_2f3b]);
}

#[test]
fn code_is_padded_with_nops() {
    assert_eq!(words(".long 1\n.p2align 4\n.long 2"), [1, 0xbf80_0000, 0xbf80_0000, 0xbf80_0000, 2]);
}

#[test]
fn the_next_free_registers_follow_the_code() {
    assert_eq!(words("v_mov_b32 v7, s9\n.long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr")[1..], [8, 10]);
}

#[test]
fn references_reach_data_directly_and_through_the_table() {
    let source = "s_getpc_b64 s[0:1]\ns_add_u32 s2, s0, x@rel32@lo+4\ns_add_u32 s3, s0, x@gotpcrel32@lo+12\n\
        .rodata\n.long 0\nx: .long 9";
    let program = program("gfx90a", source);
    let (code, x) = (words_of(program.bytes_at(0)), program.symbol("x").unwrap().address);
    assert_eq!(4 + u64::from(code[2]), x);
    let slot = 4 + u64::from(code[4]);
    let table = program.loaded_sections(1 << 32).pop().unwrap();
    assert_eq!((table.address, &table.bytes[..]), (slot, &((1 << 32) + x).to_le_bytes()[..]));
}

#[test]
fn descriptors_count_registers_as_each_generation_does() {
    let expected = [
        ("gfx700", 0x00ac_0048, 0),
        ("gfx802", 0x00ac_02c8, 0),
        ("gfx900", 0x00ac_0088, 0),
        ("gfx942", 0x00ac_0084, 0),
        ("gfx1100", 0xe0ac_0004, 0x400),
        ("gfx1200", 0xe00c_0004, 0x400),
        ("gfx1250", 0xc00c_0002, 0x400),
    ];
    for (target, rsrc1, properties) in expected {
        let offset = if target == "gfx942" { ".amdhsa_accum_offset 4" } else { "" };
        let block = format!(".amdhsa_next_free_vgpr later\n.amdhsa_next_free_sgpr 11\n{offset}");
        let source = format!("k: s_endpgm\n.rodata\n.amdhsa_kernel k\n{block}\n.end_amdhsa_kernel\nlater = 33");
        let kernel = &program(target, &source).kernels[0];
        assert_eq!(
            (kernel.entry, &words_of(&kernel.descriptor.0)[12..15]),
            (0, &[rsrc1, 0x80, properties][..]),
            "{target}"
        );
    }
}

#[test]
fn the_descriptor_sets_the_wave_size_of_the_code_above_it() {
    let block = ".amdhsa_wavefront_size32 0\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1";
    let source = format!("k: v_cmp_eq_u32 vcc, 0, v0\n.rodata\n.amdhsa_kernel k\n{block}\n.end_amdhsa_kernel");
    assert_eq!(program("gfx1030", &source).wave, WaveSize::Wave64);
}

#[test]
fn an_old_header_becomes_a_kernel() {
    let fields = "enable_sgpr_kernarg_segment_ptr = 1\nuser_sgpr_count = 2\nkernarg_segment_byte_size = 24";
    let program = program("gfx803", &format!("k:\n.amd_kernel_code_t\n{fields}\n.end_amd_kernel_code_t\ns_endpgm"));
    let kernel = &program.kernels[0];
    assert_eq!((kernel.entry, program.symbol("k").unwrap().address), (256, 256));
    assert_eq!(
        [descriptor::KERNARG_SEGMENT_PTR, descriptor::KERNARG_SIZE].map(|it| kernel.descriptor.get(it)),
        [1, 24]
    );
}

#[test]
fn set_names_are_remembered_for_registers() {
    let names = program("gfx90a", ".set sum, 6\nv_mov_b32 v[sum+1], 0").register_names;
    assert_eq!(names, [("v6".parse().unwrap(), "sum".into())]);
}

#[test]
fn every_bad_line_is_reported_and_the_good_ones_stay() {
    let source = "s_nop 0\n.long 1/0\ns_branch nowhere\n.lnog 1\na:\na:\n.cv_file 1\ns_endpgm\n.if 1";
    let expected = [
        "1/0: division by zero",
        "nowhere: `nowhere` is not defined",
        ".lnog: unknown directive `.lnog`",
        "a: `a` is already defined",
        ".cv_file: unknown directive `.cv_file`",
        ".if: this has no `.endif`",
    ];
    assert_eq!(problems(source), expected);
    let assembly = build("gfx90a", source);
    assert_eq!([2, 4].map(|index| assembly.diagnostics[index].severity), [Severity::Error, Severity::Warning]);
    assert_eq!(assembly.program.lines.iter().map(|line| line.line).collect::<Vec<_>>(), [1, 8]);
}

#[test]
fn an_error_in_a_macro_points_at_the_call() {
    let found = problems(".macro put x\n.byte \\x\n.endm\nput 300");
    assert_eq!(found, ["put: 300 does not fit 1 bytes, where this line expands to `.byte 300`"]);
}

#[test]
fn runaways_are_refused() {
    let cases = [
        (".macro m\nm\nm\n.endm\nm".into(), "nested"),
        (".rept 100000\n.rept 100000\n.endr\n.endr".into(), "limit"),
        (".fill 100000000000, 4, 0".into(), "limit"),
        (format!(".long {}1", "(".repeat(100_000)), "nested"),
        ("a = b\nb = a\n.long a".to_owned(), "defined by itself"),
    ];
    for (source, reason) in cases {
        assert!(matches!(&problems(&source)[..], [only] if only.contains(reason)), "{reason}");
    }
}
