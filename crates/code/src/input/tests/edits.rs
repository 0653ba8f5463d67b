//! Edits to a listing's text give the code that the same edits to its source would.

use super::pastes::{places, words};
use super::*;
use crate::syntax::Severity;

/// As `llvm-objdump` prints it, with no labels.
const LOOP: &str = "\
s_mov_b32 s6, 3 // 1000: BE860083
v_add_u32_e32 v1, 10, v1 // 1004: 6802028A
s_nop 2 // 1008: BF800002
s_cbranch_scc1 65533 // 100C: BF85FFFD <k+0x4>
s_cbranch_vccz 1 // 1010: BF860001 <k+0x18>
s_nop 5 // 1014: BF800005
s_endpgm // 1018: BF810000
";
const SOURCE: &str = "s_mov_b32 s6, 3 \na:\nv_add_u32_e32 v1, 10, v1 \ns_nop 2 \ns_cbranch_scc1 a\ns_cbranch_vccz b\ns_nop 5 \nb:\ns_endpgm";

#[track_caller]
fn assert_same_code(listing: &str, source: &str) {
    let loaded = load(listing);
    assert_eq!(
        (loaded.errors().next(), loaded.program.bytes_at(0)),
        (None, program(source, "gfx900").bytes_at(0)),
        "{listing}"
    );
}

fn load_as(text: &'static str, reading: Option<Reading>, name: &str) -> Loaded {
    Input::open(text.into(), reading, MAX_BYTES).unwrap().load(&choice(name, None)).unwrap()
}

#[test]
fn branches_follow_their_instructions_through_edits() {
    let edits = [
        ("s6, 3 ", "s6, 0x12345 "),
        ("v1, 10,", "v1, 1000,"),
        ("s_nop 2", "s_nop 7\ns_nop 2"),
        ("s_nop 5", "// s_nop 5"),
        ("s_nop 2", "/*\ns_nop 2\n*/ ;"),
        ("s_nop 2", "s_sleep 2"),
        ("s_nop 2", ".set N, 4\ns_nop N"),
        ("s_nop 2", "N = 4\ns_nop N"),
    ];
    for (old, new) in edits {
        assert_same_code(&LOOP.replace(old, new), &SOURCE.replace(old, new));
    }
    let line = |index| format!("{}\n", LOOP.lines().nth(index).unwrap());
    let swapped = LOOP.replace(&(line(0) + &line(1)), &(line(1) + &line(0)));
    assert_same_code(&swapped, &SOURCE.replace("s_mov_b32 s6, 3", "").replace("s_nop 2", "s_mov_b32 s6, 3\ns_nop 2"));
    assert_same_code(&LOOP.replace(&line(1), ""), &SOURCE.replace("v_add_u32_e32 v1, 10, v1", ""));
    assert_same_code(
        &LOOP.replace(&line(1), "v_nop\nv_nop\n"),
        &SOURCE.replace("v_add_u32_e32 v1, 10, v1", "v_nop\nv_nop"),
    );
}

#[test]
fn a_branch_goes_to_the_label_that_its_text_names() {
    let listing = "top:\ns_nop 0 ; bf800000\nmid:\ns_nop 1 ; bf800001\ns_branch top ; bf82fffd\n";
    assert_eq!(words(&load(listing.replace("branch top", "branch mid")))[2], 0xbf82_fffe);
    let twice = listing.replace("s_nop 1", "v_nop\ns_nop 1").repeat(2);
    assert_eq!(words(&load(twice)), [0xbf80_0000, 0x7e00_0000, 0xbf80_0001, 0xbf82_fffc].repeat(2));
    let misspelt = "top:\ns_nop 0 // 0000: BF800000\ns_branch tpo // 0004: BF82FFFE";
    assert_eq!(places(&load(misspelt)), [(Severity::Error, 3, 10)]);
    let cut_off = "s_nop 0 // 0010: BF800000\ns_branch top // 0014: BF82FFFA";
    assert_eq!((words(&load(cut_off))[1], places(&load(cut_off))), (0xbf82_fffa, vec![]));
}

#[test]
fn a_call_still_reaches_its_function() {
    let listing = "s_getpc_b64 s[4:5] // 0000: BE841C00\ns_add_u32 s4, s4, 0x14 // 0004: 8004FF04 00000014\n\
        s_addc_u32 s5, s5, 0 // 000C: 8205FF05 00000000\ns_setpc_b64 s[4:5] // 0014: BE801D04\ns_endpgm // 0018: BF810000";
    assert_eq!(words(&load(listing))[1..5], [0x8004_ff04, 0x14, 0x8205_ff05, 0]);
    assert_eq!(words(&load(listing.replace("s_setpc", "s_nop 0\ns_setpc")))[1..5], [0x8004_ff04, 0x18, 0x8205_ff05, 0]);
}

#[test]
fn a_mistake_in_our_own_listing_is_an_error() {
    let ours = format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n{LOOP}");
    for (old, new) in [("s6, 3", "s6, 3x"), ("s_nop 2", "s_nopp 2"), ("s_nop 2", "nop\ns_nop 2")] {
        assert_eq!(load(ours.replace(old, new)).errors().count(), 1, "{new}");
    }
}

#[test]
fn a_mistake_in_another_disassemblers_listing_is_an_error() {
    for (old, new, line) in [("s6, 3", "s6, 3x", 1), ("s_nop 2", "s_nopp 2", 3), ("10, v1", "10, vv1", 2)] {
        assert_eq!(places(&load(LOOP.replace(old, new))), [(Severity::Error, line, 1)], "{new}");
    }
    let long = format!("{}{}", "s_nop 0 ; bf800000\n".repeat(95), "s_slep 1 ; bf800001\n".repeat(5));
    assert_eq!(load(long).errors().map(|error| error.line).collect::<Vec<_>>(), [96, 97, 98, 99, 100]);
}

#[test]
fn a_listing_in_another_dialect_opens_by_its_words() {
    let foreign = LOOP.replace("s_nop ", "s_nop count:").replace("10,", "#10,").replace("s6, 3", "s6, #3");
    assert_same_code(&foreign, SOURCE);
}

#[test]
fn lines_that_agree_on_another_target_are_no_edits() {
    let errors: Vec<_> = load_as(LOOP, None, "gfx1100").errors().cloned().collect();
    assert!(matches!(&errors[..], [only] if only.message.starts_with("the target seems wrong")), "{errors:?}");
    assert_eq!(words(&load_as(LOOP, Some(Reading::ListingText), "gfx1100"))[6], 0xbfb0_0000);
    assert_eq!(words(&load_as(LOOP, Some(Reading::Listing), "gfx1100"))[6], 0xbf81_0000);
}

#[test]
fn the_words_count_if_the_user_says_so() {
    let edited = "s_nop 0 // 0000: BF800000\n  s_nop 7 // 0004: BF800001";
    for (reading, word) in [(None, 0xbf80_0007), (Some(Reading::Listing), 0xbf80_0001)] {
        let loaded = load_as(edited, reading, "gfx900");
        assert_eq!((words(&loaded)[1], places(&loaded)), (word, vec![(Severity::Warning, 2, 3)]));
    }
}

#[test]
fn the_text_shows_the_wave_size() {
    let loaded = load_as("v_cmp_eq_i32_e32 vcc, v0, v0 // 0000: 7C840100\ns_endpgm // 0004: BFB00000", None, "gfx1100");
    assert_eq!((loaded.program.wave.lanes(), loaded.problems), (64, vec![]));
}
