//! No damage to text or binaries makes a reader panic or hang, and what is read holds together.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::pastes::shapes;
use super::*;
use crate::syntax::{Listing, export};

const MACROS: &str = ".macro m a, b=2\n.rept \\b\n.if \\a > 1\n1: s_branch 1b\n.endif\n.endr\n.endm\n\
    .irp x, 1, 2\nm \\x\n.endr\n\
    .set y, max(z, 3) << 2\n.fill 2, 4, 7\n.p2align 4\n.long y, e - .\nz = 1\ne: .ascii \"a\\n\"\n.comm c, 8, 8";
/// What the damage puts in, between bars.
const SPLINTERS: &str = "\"|'|\\|\n|/*|//|;|(|)|[|{|,|:|@|%|*|é|\u{a0}|-|0x|<| |ffffffffffffffff|0x7fffffffffffffff";

fn texts() -> Vec<&'static str> {
    shapes().into_iter().map(|(_, text)| text).chain([KERNEL, MACROS]).collect()
}

fn text_edit() -> impl Strategy<Value = (Index, usize, Vec<u8>)> {
    (any::<Index>(), 0..12usize, select(SPLINTERS.split('|').map(Vec::from).collect::<Vec<_>>()))
}

/// A place, a length, and the byte to fill that with.
fn binary_edit() -> impl Strategy<Value = (Index, usize, u8)> {
    (any::<Index>(), select(vec![1, 8]), prop_oneof![any::<u8>(), Just(0xff)])
}

/// Each edit replaces a few bytes at some place.
fn damaged(mut bytes: Vec<u8>, edits: Vec<(Index, usize, Vec<u8>)>) -> Vec<u8> {
    for (place, length, replacement) in edits {
        let start = place.index(bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + length), replacement);
    }
    bytes
}

fn check(bytes: Vec<u8>, forced: Option<Reading>) {
    let Ok(input) = Input::open(bytes.into(), forced, 1 << 24) else { return };
    let entry = input.entries(None).pop().map(|entry| entry.name);
    let Ok(loaded) = input.load(&choice("gfx900", entry.as_deref())) else { return };
    for problem in &loaded.problems {
        assert!(input.text().unwrap_or_default().get(problem.span.clone()).is_some());
    }
    let program = loaded.program;
    assert!(program.sections.windows(2).all(|pair| pair[0].range().end <= pair[1].address));
    if program.end() < 1 << 16 {
        let listed: usize = Listing::new(&program).rows().map(|row| row.bytes.len()).sum();
        assert_eq!(listed, program.code_sections().map(|section| section.bytes.len()).sum::<usize>());
        assert!(export(&program).contains(".amdgcn_target"));
        assert_eq!(program.loaded_sections(1 << 40).len(), program.sections.len());
        assert!(write_elf(&program).map_or(true, |image| image.starts_with(b"\x7fELF")));
    }
}

fn binaries() -> Vec<Vec<u8>> {
    let linked = code_object("gfx900", "k");
    let mut relocatable = linked.clone();
    relocatable[16] = 1;
    let bundled = bundle(&[("gfx900", &linked)]);
    vec![compressed(&bundled, true), compressed(&bundled, false), bundled, relocatable, linked]
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damaged_text(
        text in select(texts()),
        edits in prop::collection::vec(text_edit(), 1..5),
        forced in prop::option::weighted(0.3, select(open("s_nop 0").unwrap().other_readings())),
    ) {
        check(damaged(text.into(), edits), forced);
    }

    #[test]
    fn damaged_binaries(mut bytes in select(binaries()), edits in prop::collection::vec(binary_edit(), 1..4)) {
        // Most of a small file is padding, so the damage goes next to bytes that are set.
        let set: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
        for (place, length, value) in edits {
            bytes.iter_mut().skip(*place.get(&set)).take(length).for_each(|byte| *byte = value);
        }
        check(bytes, None);
    }
}

#[test]
fn endless_lists_are_refused() {
    let operands = format!(r#"asm("s_nop 0" :: {}"n"(1));"#, r#""n"(1), "#.repeat(1001));
    let parameters = format!(".macro m {}\n.endm", "a, ".repeat(1001));
    for text in [operands, parameters] {
        assert!(load(text).errors().any(|error| error.message.contains("at most 1000")));
    }
}
