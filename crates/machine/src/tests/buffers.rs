//! Buffer descriptors: addresses, range checks and formats.

use serde_json::json;
use wavestep_code::isa::Family;
use wavestep_code::isa::layout::descriptor::{Descriptor, Field, FieldError, Preset};

use super::{Recorder, TARGETS, check_table, isa, start};
use crate::state::effects::out_of_range_message;

#[test]
fn addresses_and_range_checks() {
    check_table(
        "
        # Raw, with 20 bytes: a wide load keeps its leading dwords, and a store past the end is dropped.
        [gfx900] buffer_load_dwordx4 v[4:7], v1, s[8:11], 4 offen offset:4
            | s8=0x1000 s10=20 s11=0x20000 v1=4 v6=9 | v4=0x0f0e0d0c v5=0x13121110 v6=0
        [gfx1100] buffer_store_b32 v0, v1, s[8:11], 0 offen
            | s8=0x1000 s10=20 s11=0x30014000 v1*4=0 | m@16=4 m@20=0x17161514
        [gfx1250] buffer_load_b32 v2, v1, s[8:11], null offen
            | s8=0x1000 s9=0x28000000 v1*4=0 | v2.4=0x13121110 v2.5=0
        # Structured, with 2 records of 16 bytes. gfx8 counts bytes.
        [gfx700 gfx900] buffer_load_dword v2, v0, s[8:11], 0 idxen
            | s8=0x1000 s9=0x100000 s10=2 s11=0x20000 | v2.1=0x13121110 v2.2=0
        [gfx803] buffer_load_dword v2, v0, s[8:11], 0 idxen
            | s8=0x1000 s9=0x100000 s10=32 s11=0x20000 | v2.1=0x13121110 v2.2=0
        [gfx1100] buffer_load_b32 v2, v[0:1], s[8:11], 0 idxen offen
            | s8=0x1000 s9=0x100000 s10=2 s11=0x14000 v1=12 v1.0=16 | v2.0=0 v2.1=0x1f1e1d1c
        # Swizzled in groups of 8 lanes, with a stride of 8.
        [gfx900] buffer_load_dwordx2 v[2:3], off, s[8:11], 0
            | s8=0x1000 s9=0x80080000 s11=0x800000 | v2.1=0x07060504 v3.1=0x27262524 v2.8=0x43424140
        [gfx700] buffer_load_dword v1, v[2:3], s[8:11], 0 addr64 | s8=0x10 s11=0x20000 v2=0x1000 | v1=0x13121110
        # Unbound, and not a buffer.
        [gfx1030] buffer_load_dword v1, off, s[8:11], 0          | s8=0x1000 s10=20 s11=0x30000000 v1=9 | v1=0
        [gfx1100] buffer_load_b32 v1, off, s[8:11], 0            | s8=0x1000 s10=20 s11=0x70014000 v1=9 | v1=9
        [gfx900] buffer_atomic_add v1, v2, s[8:11], 0 offen glc
            | s8=0x1000 s10=4 s11=0x20000 v1=1 v2*4=0 | v1.0=0x03020100 v1.1=0 m@0=0x03020101 m@4=0x07060504
        [gfx900] buffer_atomic_add v1, off, s[8:11], 0
            | s8=0x1000 s10=4 s11=0x20000 v1=1 | v1=1 m@0=0x03020140
        [gfx900] buffer_load_dword v1, s[8:11], 0 offen lds
            | s8=0x1000 s10=20 s11=0x20000 v1*4=16 m0=64 | lds@64=0x13121110 lds@68=0
        [gfx900] buffer_store_lds_dword s[8:11], 0 lds
            | s8=0x1000 s10=20 s11=0x20000 exec=2 m0=64 | m@0=0x47464544
        [gfx900 gfx1200] s_buffer_load_dwordx2 s[4:5], s[8:11], 6 | s8=0x1000 s10=8 s5=9 | s4=0x07060504 s5=0
        ",
    );
}

/// On gfx9, word 3 has `data_format` from bit 15, `num_format` from bit 12, and 0xfac to select x, y, z and w.
#[test]
fn formats() {
    check_table(
        "
        [gfx900] buffer_load_format_xyzw v[4:7], off, s[8:11], 0
            | s8=0x1000 s10=16 s11=0x50fac m@0=0x0033ff00 | v4=0 v5=1.0f v6=0.2f
        [gfx900] buffer_load_format_xy v[4:5], off, s[8:11], 0
            | s8=0x1000 s10=16 s11=0x29fac m@0=0x7fff8000 | v4=-1.0f v5=1.0f
        [gfx900] buffer_load_format_xyz v[4:6], off, s[8:11], 0
            | s8=0x1000 s10=16 s11=0x1b00d m@0=0xfe01 | v4=-2.0f v5=1.0f v6=0
        [gfx900] buffer_load_format_xy v[4:5], off, s[8:11], 0   | s8=0x1000 s10=4 s11=0x5c00c v4=9 | v4=0 v5=1
        [gfx900] buffer_load_format_xyz v[4:6], off, s[8:11], 0
            | s8=0x1000 s10=16 s11=0x37fac m@0=0x702003c0 | v4=1.0f v5=2.0f v6=0.5f
        [gfx900] buffer_store_format_xyzw v[4:7], off, s[8:11], 0
            | s8=0x1000 s10=16 s11=0x50fac v4=2.0f v5=-1.0f v6=0.2f v7=0x7fc00000 | m@0=0x003300ff
        [gfx900] buffer_store_format_xy v[4:5], off, s[8:11], 0
            | s8=0x1000 s10=16 s11=0x1dfac v4=-200 v5=5 | m@0=0x03020580
        [gfx900] buffer_store_format_xy v[4:5], off, s[8:11], 0
            | s8=0x1000 s10=16 s11=0x2ffac v4=1.0f v5=-2.0f | m@0=0xc0003c00
        [gfx900] buffer_load_format_d16_xyz v[4:5], off, s[8:11], 0
            | s8=0x1000 s10=16 s11=0x52fac v5=-1 | v4=0x3c000000 v5=0xffff4000
        [gfx803] buffer_load_format_d16_xy v[4:5], off, s[8:11], 0 | s8=0x1000 s10=16 s11=0x52fac | v4=0 v5=0x3c00
        [gfx900] buffer_store_format_d16_hi_x v4, off, s[8:11], 0
            | s8=0x1000 s10=16 s11=0x27fac v4=0x3c000000 | m@0=1.0f
        [gfx1100] tbuffer_load_format_xyzw v[4:7], off, s[8:11], 0 format:[BUF_FMT_16_16_UINT]
            | s8=0x1000 s10=16 s11=0x30014000 | v4=0x100 v5=0x302 v6=0 v7=1
        [gfx900] tbuffer_store_format_x v4, off, s[8:11], 0 format:[BUF_DATA_FORMAT_8,BUF_NUM_FORMAT_USCALED]
            | s8=0x1000 s10=16 s11=0x20000 v4=7.0f | m@0=0x03020107
        ",
    );
}

#[test]
fn each_lane_explains_its_sum_and_its_check() {
    let registers = json!({"s[8:9]": {"buffer": "x"}, "s10": 68, "s11": 0x3001_4000});
    let source = "v_lshlrev_b32 v1, 2, v0 / buffer_load_b32 v2, v1, s[8:11], 0 offen";
    let mut recorder = Recorder::default();
    start("gfx1100", source, json!({"buffers": [{"name": "x", "count": 64}], "registers": registers})).run(
        2,
        &[],
        Some(&mut recorder),
    );
    let lanes = &recorder.0[1].buffer_lanes;
    assert_eq!(lanes[16].comparison(), "offset + soffset + size (68) <= num_records (68)");
    assert_eq!(lanes[17].sum(), "base 0x700000000000 + soffset 0 + offset 68 = 0x700000000044");
    assert_eq!(
        out_of_range_message(lanes).unwrap(),
        "Lane 17 and 14 others are out of the descriptor's range: offset + soffset + size (72) > num_records (68). \
         A load gives 0 there, and a store is dropped."
    );
    assert_eq!(out_of_range_message(&lanes[..17]), None);
}

#[test]
fn presets_are_sound_and_rocrollers_has_its_words() {
    for isa in TARGETS.map(isa) {
        for preset in [Preset::Raw, Preset::Structured] {
            assert_eq!(Descriptor::preset(isa, preset).warnings(), [""; 0], "{preset:?} on {}", isa.target());
        }
        let expected = match isa.family() {
            Family::Gfx1250 => [0, 0x3800_0000, 0x00ff_ffff, 0],
            family => [0, 0, 0x7fff_ff9c, if family >= Family::Gfx101 { 0x1000_5000 } else { 0x2_0000 }],
        };
        assert_eq!(Descriptor::preset(isa, Preset::RocRoller).words(), expected);
    }
}

#[test]
fn the_builder_flags_overflow_and_another_generations_words() {
    let top = Descriptor::new(Family::Gfx942, [u32::MAX, 0xffff, 4, 0x2_0000]);
    assert!(matches!(top.advanced(1), Err(FieldError::Overflow { value: 0x1_0000_0000_0000, .. })));
    assert_eq!(top.with(Field::OobSelect, 1), Err(FieldError::Absent("oob_select")));
    let unset = Descriptor { bits: 0, family: Family::Gfx9 }.warnings();
    assert!(matches!(&unset[..], [only] if only.contains("not have been set")), "{unset:?}");
    let warnings = Descriptor { family: Family::Gfx11, ..top }.warnings();
    assert!(warnings.last().unwrap().contains("gfx9 or CDNA"), "{warnings:?}");
}
