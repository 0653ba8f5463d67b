use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{parse_plain, text};
use crate::isa::{DecodeError, Field, Form, Instruction, Isa, Processor, Registers, Role, Target, WaveSize};

fn isa(name: &str) -> Isa {
    let target: Target = name.parse().unwrap();
    Isa::new(target, target.default_wave()).unwrap()
}

/// One processor of each family, at each of its wave sizes.
fn families() -> Vec<Isa> {
    let firsts =
        Processor::all().chunk_by(|a, b| a.family == b.family).map(|family| Target::from(&family[family.len() - 1]));
    firsts
        .flat_map(|target| [WaveSize::Wave32, WaveSize::Wave64].map(|wave| Isa::new(target, wave)))
        .flatten()
        .collect()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn decode(isa: Isa, words: &[u32]) -> Result<Instruction, DecodeError> {
    isa.decode(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
}

fn assemble(target: &str, line: &str) -> Instruction {
    parse_plain(isa(target), line).unwrap_or_else(|error| panic!("{line}: {error:?}"))
}

#[test]
fn lines_give_the_words_and_text_that_llvm_gives() {
    for case in include_str!("cases.txt").lines().filter(|line| !line.starts_with('#')) {
        let [target, line, words, ref printed @ ..] = case.split(" ; ").collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        let words: Vec<u32> = words.split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
        assert_eq!(assemble(target, line).words(), words, "{case}");
        assert_eq!(assemble(target, &line.to_uppercase()).words(), words, "in capitals: {case}");
        let decoded = decode(isa(target), &words).unwrap();
        assert_eq!((text(&decoded).as_str(), decoded.flaw()), (*printed.first().unwrap_or(&line), None));
    }
}

#[test]
fn other_spellings_give_the_words_that_llvm_gives() {
    for case in include_str!("spellings.txt").lines().filter(|line| !line.starts_with('#')) {
        let [target, line, words] = case.split(" ; ").collect::<Vec<_>>()[..] else { panic!("{case}") };
        let ours: Vec<String> = assemble(target, line).words().iter().map(|word| format!("{word:08x}")).collect();
        assert_eq!(ours.join(" "), words, "{case}");
    }
}

#[test]
fn every_processor_has_a_table() {
    for processor in Processor::all() {
        assert_eq!(assemble(processor.name, "s_nop 0").words(), [0xbf80_0000], "{}", processor.name);
    }
}

#[test]
fn every_form_has_a_sample_that_survives_text_and_words() {
    for isa in families() {
        let forms: usize = isa.mnemonics().map(|name| isa.forms(name).len()).sum();
        assert_eq!(isa.samples().count(), forms, "{isa:?}");
        let goes_both_ways =
            |form: &Form| !(form.shape.input_only || form.shape.output_only || form.prefers_long_pair());
        for sample in isa.samples().filter(|sample| goes_both_ways(sample.form())) {
            let line = text(&sample);
            let decoded = decode(isa, sample.words()).unwrap_or_else(|error| panic!("{isa:?} {line}: {error}"));
            assert_eq!(decoded.flaw(), None, "{isa:?} {line}");
            assert_eq!(
                parse_plain(isa, &line).map(|again| again.words().to_vec()),
                Ok(sample.words().to_vec()),
                "{isa:?} {line}"
            );
        }
    }
}

#[test]
fn damaged_instructions_keep_their_bits_or_say_why_not() {
    for isa in families() {
        let samples: Vec<Instruction> = isa.samples().collect();
        let damage = prop::collection::vec((0..160usize, 1..256u32), 1..4);
        let outcome = TestRunner::new(seeded(3000)).run(
            &(prop::sample::select(samples), damage, any::<[u32; 5]>()),
            |(sample, damage, mut words)| {
                words[..sample.words().len()].copy_from_slice(sample.words());
                for (bit, pattern) in damage {
                    words[bit / 32 % sample.words().len()] ^= pattern << (bit % 32);
                }
                if let Ok(decoded) = decode(isa, &words) {
                    let line = text(&decoded);
                    prop_assert_eq!(decoded.words(), &words[..decoded.words().len()]);
                    prop_assert!(
                        decoded.bit_fields().iter().all(|field| field.1 + field.2 <= 8 * decoded.size() as u32)
                    );
                    if decoded.flaw().is_none() {
                        let again = parse_plain(isa, &line).map(|again| again.words().to_vec());
                        prop_assert_eq!(again, Ok(decoded.words().to_vec()), "{:?} {}", isa, line);
                    }
                }
                Ok(())
            },
        );
        outcome.unwrap();
    }
}

#[test]
fn damaged_lines_never_panic() {
    let lines: Vec<(&str, &str)> = include_str!("cases.txt")
        .lines()
        .filter_map(|case| {
            Some((case.split(" ; ").next().filter(|target| target.starts_with("gfx"))?, case.split(" ; ").nth(1)?))
        })
        .collect();
    let pieces = vec![
        "",
        "[",
        "]",
        "(",
        ")",
        ":",
        "::",
        ",",
        "|",
        "-",
        "é",
        "\"",
        ".h",
        "99999999999999999999",
        "v[",
        "1e999",
        "0x",
        " ",
    ];
    let cases = (prop::sample::select(lines), 0..200usize, 0..4usize, prop::sample::select(pieces));
    proptest!(seeded(20_000), |(((target, line), at, length, piece) in cases)| {
        let start = at % line.len();
        let damaged = [&line[..start], piece, &line[line.len().min(start + length)..]].concat();
        if let Err(error) = parse_plain(isa(target), &damaged) {
            prop_assert!(damaged.get(error.span).is_some());
        }
    });
}

#[test]
fn errors_say_where_why_and_what_to_do() {
    let lines = [
        ("gfx900", "v_mvo_b32 v0, v1"),
        ("gfx900", "global_load_b32 v0, v1, s[0:1]"),
        ("gfx900", "v_add_nc_u32 v0, v1, v2"),
        ("gfx900", "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"),
        ("gfx900", "v_add_f32 v0, s1, s2"),
        ("gfx900", "v_fma_f32 v0, 3.5, v1, v2"),
        ("gfx900", "v_add_f32 v0, v1"),
        ("gfx900", "v_add_f32 v0, v1, v256"),
        ("gfx900", "s_mov_b64 s[1:2], 0"),
        ("gfx900", "s_mov_b32 s102, 0"),
        ("gfx900", "s_add_u32 s0, 1000, 2000"),
        ("gfx900", "s_waitcnt vmcnt(64)"),
        ("gfx900", "s_getreg_b32 s0, hwreg(HW_REG_HW_ID1)"),
        ("gfx900", "global_load_dword v0, v[2:3], off offset:4096"),
        ("gfx900", "global_load_dword v0, v[2:3], off dlc"),
        ("gfx900", "global_atomic_add v0, v[2:3], v1, off"),
        ("gfx900", "v_add_f16 v0, 70000.0, v1"),
        ("gfx90a", "v_add_f64 v[1:2], v[4:5], v[6:7]"),
        ("gfx942", "v_mfma_f32_32x32x8_f16 v[0:15], v[20:21], v[22:23], v[2:17]"),
        ("gfx1030", "v_cmp_eq_u32 vcc, v0, v1"),
        ("gfx1030", "image_load v[0:1], v2, s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_1D"),
        ("gfx1100", "v_add_f16_e32 v200.l, v1.l, v2.l"),
        ("gfx1100", "v_dual_mul_f32 v0, v1, v2 :: v_dual_add_f32 v2, v3, v4"),
        ("gfx1100", "v_dual_mul_f32 v0, v1, v2 :: v_dual_add_f32 v3, v5, v4"),
        ("gfx1200", "global_store_b32 v0, v1, s[0:1] th:TH_LOAD_NT"),
        ("gfx1250", "v_mov_b32 v300, 0"),
    ];
    let report = lines.map(|(target, line)| {
        let error = parse_plain(isa(target), line).expect_err(line);
        let help = error.help.map(|help| format!("\n    help: {help}")).unwrap_or_default();
        format!("{target}: {line}\n    `{}`: {}{help}", &line[error.span], error.message)
    });
    insta::assert_snapshot!(report.join("\n"));
}

#[test]
fn a_misspelt_modifier_gets_the_nearest_that_the_instruction_takes() {
    let help = |line| parse_plain(isa("gfx900"), line).unwrap_err().help;
    assert_eq!(help("global_load_dword v0, v[2:3], off ofset:4").unwrap(), "did you mean `offset`?");
    assert_eq!(help("ds_read2_b32 v[0:1], v2 ofset1:4").unwrap(), "did you mean `offset1`?");
    assert_eq!(help("v_mov_b32 v0, v1 quad_prem:[0,1,2,3]").unwrap(), "did you mean `quad_perm`?");
    assert_eq!(help("v_mov_b32 v0, v1 ofset:4"), None);
}

#[test]
fn words_that_are_no_instruction_say_why() {
    assert_eq!(decode(isa("gfx900"), &[0xffff_ffff, 0]), Err(DecodeError::UnknownOpcode));
    assert_eq!(decode(isa("gfx900"), &[0x7e00_02ff]), Err(DecodeError::Truncated));
    // s_mov_b64 to M0.
    assert_eq!(decode(isa("gfx900"), &[0xbefc_0180]), Err(DecodeError::BadOperand(Field::Sdst)));
}

#[test]
fn a_message_has_no_operation_from_gfx11_on() {
    let error = parse_plain(isa("gfx1100"), "s_sendmsg sendmsg(8, 6, 0)").unwrap_err();
    assert!(error.help.unwrap().contains("part of its id"));
}

/// The places are those of the manuals' VOP3A, SDWA and VOPD tables.
#[test]
fn fields_that_share_bits_or_names_are_told_apart() {
    let has = |target, line, expected: &[(&str, u32, u32)]| {
        let fields = assemble(target, line).bit_fields();
        assert!(expected.iter().all(|field| fields.contains(field)), "{line}: {fields:?}");
    };
    for target in ["gfx942", "gfx1200"] {
        has(target, "v_fma_f32 v1, -v2, v3, -v4", &[("src0.neg", 61, 1), ("src1.neg", 62, 1), ("src2.neg", 63, 1)]);
    }
    has("gfx900", "v_add_u32_sdwa v1, sext(v2), v3", &[("src0.sext", 51, 1)]);
    let pair = [("srcx0", 0, 9), ("opy", 17, 5), ("opx", 22, 4), ("srcy0", 32, 9), ("vdsty", 49, 7), ("vdstx", 56, 8)];
    has("gfx1200", "v_dual_mov_b32 v1, 1.0 :: v_dual_add_f32 v2, v0, v3", &pair);
}

#[test]
fn from_gfx9_on_few_ds_instructions_read_m0() {
    for (target, line, reads_m0) in [
        ("gfx803", "ds_write_b32 v1, v2", true),
        ("gfx900", "ds_write_b32 v1, v2", false),
        ("gfx900", "ds_write_b32 v1, v2 gds", true),
        ("gfx942", "ds_read2_b32 v[2:3], v124", false),
        ("gfx942", "ds_read_addtid_b32 v1", true),
        ("gfx942", "ds_append v1", true),
    ] {
        assert_eq!(accesses(&assemble(target, line), 0)[0].contains("m0"), reads_m0, "{line} on {target}");
    }
}

#[test]
fn unused_bits_do_not_stop_decoding() {
    // v_add_f32_e64 v0, v1, v2 with a constant in the unused src2, as AMD's own shader compiler writes it.
    let instruction = decode(isa("gfx900"), &[0xd101_0000, 0x0202_0501]).unwrap();
    assert_eq!(text(&instruction), "v_add_f32_e64 v0, v1, v2");
    assert!(instruction.flaw().unwrap().to_string().contains("0x02000000 of word 1"));
}

fn accesses(instruction: &Instruction, vgpr_msb: u8) -> [String; 2] {
    let list = |wanted: fn(&crate::isa::Access) -> bool| {
        let mut registers: Vec<Registers> =
            instruction.accesses(vgpr_msb).filter(wanted).map(|access| access.registers).collect();
        registers.sort();
        registers.dedup();
        registers.iter().map(Registers::to_string).collect::<Vec<_>>().join(" ")
    };
    [list(|access| access.reads), list(|access| access.writes)]
}

#[test]
fn accesses_include_implicit_registers() {
    for (target, line, expected) in [
        ("gfx900", "s_addc_u32 s0, s1, 2", ["s1 scc", "s0 scc"]),
        ("gfx900", "s_cmov_b32 s0, s1", ["s0 s1 scc", "s0"]),
        ("gfx900", "v_cmpx_eq_u32 vcc, v1, v2", ["exec v1 v2", "vcc exec"]),
        ("gfx900", "v_mac_f32 v0, v1, v2", ["exec v0 v1 v2", "v0"]),
        ("gfx900", "v_mov_b32 v0, v1 row_shl:1", ["exec v1", "v0"]),
        ("gfx803", "ds_write_b32 v0, v1", ["m0 exec v0 v1", ""]),
        ("gfx900", "buffer_atomic_add v0, off, s[4:7], 0 glc", ["s[4:7] exec v0", "v0"]),
        ("gfx1030", "s_cbranch_vccz 3", ["vcc_lo", ""]),
        ("gfx1100", "v_dual_cndmask_b32 v0, v1, v2 :: v_dual_mov_b32 v3, s4", ["s4 vcc_lo exec_lo v1 v2", "v0 v3"]),
    ] {
        assert_eq!(accesses(&assemble(target, line), 0), expected, "{line}");
    }
}

#[test]
fn the_vgpr_msb_mode_gives_each_position_its_bank() {
    const SRC0_1_SRC1_2_DST_3: u8 = 0b11_00_10_01;
    let store = assemble("gfx1250", "ds_store_b32 v4, v5");
    assert_eq!(accesses(&store, SRC0_1_SRC1_2_DST_3), ["exec_lo v260 v517", ""]);
    let mut line = String::new();
    let substitutions = super::Substitutions { vgpr_msb: SRC0_1_SRC1_2_DST_3, ..Default::default() };
    super::print(&assemble("gfx1250", "v_fmamk_f32 v1, v2, 0x10, v3"), &substitutions, &mut line);
    assert_eq!(line, "v_fmamk_f32 v1 /*v769*/, v2 /*v258*/, 0x10, v3");
}

#[test]
fn offsets_are_in_bytes_and_constants_have_their_types_bits() {
    assert_eq!(assemble("gfx700", "s_load_dword s0, s[0:1], 0x9").offset(), 36);
    assert_eq!(assemble("gfx1200", "global_load_b32 v0, v1, s[0:1] offset:-4").offset(), -4);
    let constant = |line| assemble("gfx1030", line).operand(Role::Src0).unwrap().constant();
    assert_eq!(constant("v_add_f16 v0, 1.0, v1"), Some(0x3c00));
    assert_eq!(constant("v_ceil_f64 v[0:1], 1.5"), Some(1.5f64.to_bits()));
    assert_eq!(constant("s_mov_b64 s[0:1], -2"), Some(u64::MAX - 1));
}

#[test]
fn a_stray_bit_changes_no_operand() {
    const UNUSED_NEG: u32 = 1 << 8;
    let line = "v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], v[4:11], v[12:19], a[0:3], v1, v2 op_sel_hi:[0,0,0]";
    let mut words = assemble("gfx950", line).words().to_vec();
    words[0] |= UNUSED_NEG;
    let decoded = decode(isa("gfx950"), &words).unwrap();
    assert_eq!((text(&decoded).as_str(), decoded.flaw().is_some()), (line, true));
}
