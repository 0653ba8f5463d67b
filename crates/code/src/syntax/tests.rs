//! Words that LLVM's assembler would not write. The readings are those of its disassembler, or of the manuals where
//! that has none.

use super::{Listing, assemble, export};
use crate::isa::{Flaw, Isa, Target};
use crate::object::Program;

const S_NOP: u32 = 0xbf80_0000;

fn program(target: &str, words: &[u32]) -> Program {
    let target: Target = target.parse().unwrap();
    let code: Vec<u8> = words.iter().chain(&[S_NOP]).flat_map(|word| word.to_le_bytes()).collect();
    Program::from_code(Isa::new(target, target.default_wave()).unwrap(), code)
}

/// The words must make one row, and survive an export.
fn listing(target: &str, words: &[u32]) -> Listing {
    let program = program(target, words);
    let listing = Listing::new(&program);
    assert_eq!((listing.len(), listing.row(0).unwrap().words().collect()), (2, words.to_vec()), "{target}");
    assert_eq!(assemble(&export(&program), program.target, None).program.bytes_at(0), program.bytes_at(0));
    listing
}

#[test]
fn odd_bits_leave_an_instruction_readable() {
    for (target, words, reading) in [
        ("gfx1100", &[0xf484_0000, 0xf800_0000][..], "s_dcache_inv"),
        ("gfx1030", &[0xf491_0100, 0xfa00_0010], "s_memtime s[4:5]"),
        ("gfx900", &[0xc000_4141, 0x1200_0000], "s_load_dword s5, s[2:3], s9"),
        ("gfx900", &[0xbe85_016d], "s_mov_b64 s[4:5], ttmp[0:1]"),
        ("gfx1200", &[0xf400_41c1, 0xf800_0000], "s_load_b128 s[4:7], s[2:3], 0x0"),
        ("gfx900", &[0xdc50_0000, 0x017f_0002], "flat_load_dword v1, v[2:3]"),
        ("gfx942", &[0xd3d8_0001, 0x0000_0102], "v_accvgpr_read_b32 v1, a2"),
        ("gfx1100", &[0xe051_0000, 0x8001_0100], "buffer_load_b32 v1, off, s[4:7], 0"),
        ("gfx1250", &[0x7e00_0101], "v_nop"),
    ] {
        let listing = listing(target, words);
        let (row, mut shown) = (listing.row(0).unwrap(), String::new());
        assert!(row.show(&Default::default(), &mut shown), "{reading}");
        assert_eq!((shown.as_str(), row.reading().as_deref()), (reading, Some(reading)));
        let instruction = row.decoded.unwrap();
        assert_eq!((instruction.flaw().map(Flaw::mark), instruction.undefined_field()), (Some("odd bits"), None));
    }
}

#[test]
fn a_reading_leaves_out_the_bits_of_a_constant_that_nothing_reads() {
    for (target, words, reading) in [
        ("gfx900", &[0x3e02_04ff, 0x0077_1234][..], Some("v_add_f16_e32 v1, 0x1234, v2")),
        ("gfx900", &[0x0202_04ff, 0x0077_1234], None),
        // `op_sel` picks the high half.
        ("gfx1030", &[0xd70d_0801, 0x0002_04ff, 0x0077_1234], None),
        ("gfx900", &[0xbf8c_0ff2], Some("s_waitcnt vmcnt(2)")),
        ("gfx1100", &[0xbf87_8001], Some("s_delay_alu instid0(VALU_DEP_1)")),
        ("gfx900", &[0xd87a_e103, 0x0100_0002], Some("ds_swizzle_b32 v1, v2 offset:swizzle(FFT,3)")),
        ("gfx900", &[0xd87a_407d, 0x0100_0002], Some("ds_swizzle_b32 v1, v2 offset:swizzle(BITMASK_PERM,\"ipp11\")")),
    ] {
        assert_eq!(listing(target, words).row(0).unwrap().reading().as_deref(), reading, "{words:x?}");
    }
}

#[test]
fn words_that_are_no_instruction_are_as_long_as_their_format() {
    for (target, words) in [
        // Unknown opcodes: SMEM, VOP1 with a literal, with a 64-bit one and with DPP, VOP3 with a literal, and VOPD.
        ("gfx1100", &[0xf7fc_0000, 0xf800_0000][..]),
        ("gfx900", &[0x7e01_feff, 0x7e00_0280]),
        ("gfx1250", &[0x7e01_fefe, 0x7e00_0280, 0x7e00_0280]),
        ("gfx900", &[0x7e01_fefa, 0x7e00_0280]),
        ("gfx1030", &[0xd7ff_0000, 0x0001_fe00, 0x7e00_0280]),
        ("gfx1100", &[0xcbfe_0100, 0x0000_00ff, 0x7e00_0280]),
        // VOP3 has no literal before gfx10.
        ("gfx900", &[0xd101_0000, 0x0000_00ff]),
        // `v_madak_f32` with a source that does not exist, and an image with a word of addresses.
        ("gfx900", &[0x3000_00e0, 0x7e00_0280]),
        ("gfx1030", &[0xf1fc_0003, 0x0000_0000, 0x7e00_0280]),
    ] {
        assert!(listing(target, words).row(0).unwrap().decoded.is_err(), "{words:x?}");
    }
}

#[test]
fn a_field_with_no_known_meaning_is_named() {
    for (target, words, field) in [
        // `row_share` on gfx9, and `wave_shl` on gfx10.
        ("gfx900", &[0x7e02_02fa, 0xff01_5102][..], "dpp_ctrl"),
        ("gfx1030", &[0x7e02_02fa, 0xff01_3002], "dpp_ctrl"),
        ("gfx900", &[0x7e02_02f9, 0x0007_0602], "src0_sel"),
        ("gfx1100", &[0xd581_0001, 0x2000_0102], "src0.neg"),
        ("gfx1030", &[0xd532_1001, 0x0002_0702], "src1.high"),
        ("gfx942", &[0xd81b_0000, 0x0000_0201], "gds"),
        ("gfx950", &[0xd3ad_0500, 0x0402_1904], "cbsz"),
    ] {
        assert_eq!(listing(target, words).row(0).unwrap().decoded.unwrap().undefined_field(), Some(field));
    }
}

#[test]
fn an_export_keeps_both_the_odd_bits_and_the_label_of_an_address() {
    // `s_add_nc_u64 s[4:5], s[4:5], table@rel64+4`, with s5 for the destination.
    let source = "s_get_pc_i64 s[4:5]\n.long 0xa985fe04\n.quad table@rel64+4\ns_endpgm\n.rodata\ntable: .long 7";
    let original = assemble(source, "gfx1250".parse().unwrap(), None).program;
    let exported = export(&original);
    assert!(exported.contains("table@rel64"), "{exported}");
    assert_eq!(assemble(&exported, original.target, None).program.sections, original.sections);
}

/// The words are those of LLVM 22.
#[test]
fn a_literal_just_past_a_tie_is_rounded_to_the_nearer_half() {
    let source = "v_add_f16 v0, 1.0004882822, v1\nv_dot2_bf16_bf16 v0, v1, v2, 1.003906251\ns_nop 0";
    let expected = program("gfx1100", &[0x6400_02ff, 0x3c01, 0xd667_0000, 0x03fe_0501, 0x3f81]);
    assert_eq!(assemble(source, expected.target, None).program.bytes_at(0), expected.bytes_at(0));
}
