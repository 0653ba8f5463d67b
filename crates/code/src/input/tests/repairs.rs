//! Text that a web page damaged gives the program of the whole text, or says where that cannot be told.

use super::pastes::{places, words};
use super::*;
use crate::syntax::Severity;

const COMMENTED: &str = "\
// Counts down. Each turn is one s_sub_u32 and a branch, as in the manual.
//
// CHECK: s_mov_b32 s6, 3
// CHECK-NEXT: s_branch
.set TURNS, 3
.macro pause n
s_nop \\n
.again_\\@:
s_cbranch_execz .again_\\@
.endm
.text
    s_mov_b32 s6, TURNS ; the count
again: // here we go
    s_sub_u32 s6, s6, 1// one fewer
    pause 1;
    s_nop 4
    /* s_trap 3 // never */
    ds_read_b32 v0, v1 offset:16
    s_cbranch_scc0 again
    // Done
    s_endpgm
";

const ARRAYS: &str = "\
// The shaders, see http://example.org/x
//
#ifndef SHADERS_H
#define SHADERS_H
// The only one
static const unsigned int k[] = {
    /* s_nop 0 // not this */
    0xbe8000ff, 0x00001234, // s_mov_b32 s0, 0x1234
    0xbf800000, // s_nop 0
    0xbf810000 // s_endpgm
};
#endif // SHADERS_H
";

const INLINE_ASM: &str = "\
#include <hip/hip_runtime.h>
// Waits a little.
__global__ void k() { // no arguments
    asm volatile(\"s_nop \\
        1 // one\\n\" // first
        \"s_nop 2\");
}
";

fn on_one_line(text: &str) -> String {
    text.replace("\\\n", "").split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_repaired(damaged: &str, whole: &str) {
    let (input, expected) = (open(damaged).unwrap(), load(whole));
    let (loaded, text) = (input.load(&choice("gfx900", None)).unwrap(), input.text().unwrap());
    assert_eq!(places(&loaded), [(Severity::Warning, 0, 0)], "{:?}\n{text}", loaded.problems);
    assert!(loaded.problems[0].message.contains("was repaired"));
    assert_eq!(
        (&loaded.program.sections, &loaded.program.kernels),
        (&expected.program.sections, &expected.program.kernels),
        "{text}"
    );
    assert_eq!(loaded.program.metadata, expected.program.metadata, "{text}");
    // The editor holds the repaired text, which needs no second repair.
    let again = load(text);
    assert_eq!(
        (again.program.sections, again.program.lines, again.problems),
        (loaded.program.sections, loaded.program.lines, vec![])
    );
}

#[test]
fn lost_line_breaks_are_put_back() {
    for whole in
        [KERNEL, COMMENTED, ARRAYS, INLINE_ASM, "s_nop 0\nout:\ns_branch out", "0xbf800000, // wait\n0xbf810000,"]
    {
        assert_repaired(&on_one_line(whole), whole);
        assert_repaired(&format!("\u{feff}{}\r\n", on_one_line(whole).replace(" .", "\u{a0} .")), whole);
    }
    assert_repaired(&format!("Raw file\n{}\nCopy", on_one_line(COMMENTED)), COMMENTED);
    assert_repaired("s_nop 0 | s_nop 1 | s_endpgm", "s_nop 0\ns_nop 1\ns_endpgm");
}

#[test]
fn metadata_gets_its_indents_back() {
    let whole = "s_endpgm\n.amdgpu_metadata\n---\namdhsa.kernels:\n  - .args:\n      - .name: x\n        .size: 8\n      \
        - .offset: 8\n        .type_name: 'unsigned int'\n    .language_version:\n      - 2\n      - 0\n    .name: a\n  \
        - .name: b\n    .args:\n      - .size: 4\n  - .name: c\n    .symbol: c.kd\namdhsa.version:\n  - 1\n  - 2\n...\n\
        .end_amdgpu_metadata";
    assert_repaired(&on_one_line(whole), whole);
}

#[test]
fn bars_between_lines_are_taken_out_with_the_page_around_them() {
    for whole in [KERNEL, COMMENTED, ARRAYS, INLINE_ASM] {
        for bars in ["\n|\n", "\r\n|\r\n|\r\n"] {
            let rows: Vec<_> = whole.trim().lines().collect();
            assert_repaired(&format!("someone's file\n14 lines\n{}\nSign in", rows.join(bars)), whole);
        }
    }
}

#[test]
fn a_repair_that_would_be_a_guess_is_an_error_at_its_place() {
    let cases = [
        ("s_nop 0 s_nop 1 // this was s_nop 2 s_endpgm", 3),
        ("s_nop 0 s_nop 1 // now add v_add_u32 v1, v2, v3x s_endpgm", 2),
        ("// // Title // s_nop 0 s_nop 1 s_endpgm", 3),
        ("int k[] = { 0xbf800000, // 0xbf800001, 0xbf810000 };", 3),
    ];
    for (text, line) in cases {
        let loaded = load(text);
        let errors: Vec<_> =
            loaded.errors().map(|it| (it.line, it.message.contains("line breaks were lost"))).collect();
        assert_eq!(errors, [(line, true)], "{}", open(text).unwrap().text().unwrap());
    }
}

#[test]
fn code_that_seems_commented_out_is_pointed_at() {
    let loaded = load("s_nop 0 s_nop 1 // s_trap 2 s_endpgm");
    assert_eq!((words(&loaded).len(), places(&loaded)[1]), (3, (Severity::Warning, 2, 16)));
}

#[test]
fn a_sound_line_stays_as_it_is() {
    for text in [
        "a: b: s_endpgm // or s_trap",
        "s_endpgm ; s_nop 0",
        "s_endpgm ; and then s_nop 0",
        "int k[] = {0xbf810000}; // k",
    ] {
        assert_eq!((open(text).unwrap().text(), words(&load(text))), (Some(text), vec![0xbf81_0000]));
    }
}
