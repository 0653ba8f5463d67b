//! From addresses to lines and back. The expected frames are `llvm-symbolizer`'s, and the rows `llvm-dwarfdump`'s.

use std::fmt::Write;
use std::ops::Range;

use super::*;
use crate::input::{Choice, Input, MAX_BYTES};
use crate::object::debug::moves;
use crate::syntax::{Severity, export};

const PLAIN_FRAMES: &str = include_str!("fixtures/plain.frames");
const OPTIMISED_FRAMES: &str = include_str!("fixtures/optimised.frames");
const HEADER: &str = include_str!("fixtures/scale.h");

/// In the form of the `.frames` files.
fn all_frames(program: &Program) -> String {
    let mut text = String::new();
    for name in ["_Z5widenil", "shapes"] {
        let (range, mut last) = (program.function_range(program.symbol(name).unwrap().address), None);
        for address in range.clone().step_by(4) {
            let frames = spelt(&program.debug.frames(address));
            if last.replace(frames.clone()).as_ref() != Some(&frames) {
                writeln!(text, "{name}+{:#x} {frames}", address - range.start).unwrap();
            }
        }
    }
    text
}

fn own_code(program: &Program) -> Range<u64> {
    program.function_range(kernel(program))
}

#[test]
fn every_form_has_the_frames_that_llvm_gives() {
    let forms = [
        (read(PLAIN), PLAIN_FRAMES),
        (read(OPTIMISED), OPTIMISED_FRAMES),
        (program(OPTIMISED_TEXT, "gfx1100"), OPTIMISED_FRAMES),
    ];
    for (program, expected) in forms {
        assert_eq!(all_frames(&program), expected);
        assert_eq!(all_frames(&through_a_file(&program)), expected);
    }
}

#[test]
fn a_code_object_keeps_its_frames_in_a_library_and_out_of_it() {
    let input = Input::open([b"!<arch>\n", PLAIN, OPTIMISED].concat().into(), None, MAX_BYTES).unwrap();
    for (target, expected) in [("gfx900", PLAIN_FRAMES), ("gfx1100", OPTIMISED_FRAMES)] {
        let choice = Choice { target: target.parse().ok(), ..Choice::default() };
        assert_eq!(all_frames(&input.load(&choice).unwrap().program), expected);
        assert_eq!(all_frames(&read_elf(&input.embedded(&choice).unwrap(), None).unwrap()), expected);
    }
}

#[test]
fn only_the_unit_that_is_asked_about_is_read() {
    let program = read(OPTIMISED);
    let units_read = || program.debug.index().unwrap().units_read();
    assert_eq!(units_read(), 0);
    all_frames(&program);
    program.debug.find_line(own_code(&program), "shapes.hip", 42).unwrap();
    program.debug.variables(kernel(&program), 0);
    assert_eq!(units_read(), 1);
    let second = program.symbol("second").unwrap().address;
    assert_eq!((spelt(&program.debug.frames(second)).as_str(), units_read()), ("second@/project/second.hip:3:8", 2));

    let unread = DebugInfo::new(vec![DebugSection::new(".debug_info", || unreachable!("it was unpacked"))], 0);
    assert!(!unread.clone().is_empty());
}

#[test]
fn rows_mark_statements_and_the_end_of_the_prologue() {
    for program in [read(OPTIMISED), program(OPTIMISED_TEXT, "gfx1100")] {
        let start = program.symbol("_Z5widenil").unwrap().address;
        let row = |offset| {
            let LineRow { range, state, .. } = program.debug.row(start + offset).unwrap();
            (range.start - start..range.end - start, state.is_statement, state.ends_prologue)
        };
        let expected = [(0..0x10, true, false), (0x10..0x14, true, true), (0x14..0x38, false, false)];
        assert_eq!([4, 0x10, 0x20].map(row), expected);
        assert!(program.debug.is_optimised(start));
    }
    assert!(!read(PLAIN).debug.is_optimised(0));
}

#[test]
fn a_line_has_the_code_of_its_inlined_calls_and_an_empty_one_gives_way_to_the_next() {
    let program = read(OPTIMISED);
    let find = |file, line| program.debug.find_line(own_code(&program), file, line);
    let code = |line, start, end| Ok(LineCode { line, ranges: vec![Range { start, end }] });
    assert_eq!(find("shapes.hip", 42), code(42, 0x1b48, 0x1b64));
    assert_eq!(
        find("/project/shapes.hip", 43),
        code(44, 0x1b3c, 0x1b48).map(|it| LineCode { ranges: vec![0x1b3c..0x1b48, 0x1b64..0x1b8c], ..it })
    );
    assert_eq!(find("project\\scale.h", 7), code(7, 0x1b50, 0x1b54));
    assert_eq!(find("shapes.hip", 47), Err(NoCode::PastLastLine));
    for wrong in ["apes.hip", "/shapes.hip", "other/shapes.hip", "second.hip", ""] {
        assert_eq!(find(wrong, 1), Err(NoCode::NoSuchFile), "{wrong}");
    }
    assert_eq!(DebugInfo::default().find_line(0..4, "a.c", 1), Err(NoCode::NoDebugInfo));
}

#[test]
fn files_have_their_text_and_know_a_changed_copy() {
    for program in [read(OPTIMISED), program(OPTIMISED_TEXT, "gfx1100")] {
        let files = program.debug.files(own_code(&program));
        let [_, header] = &files[..] else { panic!("{files:?}") };
        assert_eq!((header.directory(), header.name()), ("/project/./", "scale.h"));
        assert_eq!(header.md5, Some(0x70b3a216733bc0b28eb856488a38720d_u128.to_be_bytes()));
        assert_eq!(header.text.as_deref(), Some(HEADER.as_bytes()));
        for same in [HEADER.into(), HEADER.replace('\n', "\r\n"), format!("\u{feff}{HEADER}")] {
            assert_eq!(header.check(same.as_bytes()), Checksum::Matches);
        }
        for other in [format!("\n{HEADER}"), HEADER.replace("^ 5", "^ 6"), HEADER.replace('\n', "\r"), String::new()] {
            assert_eq!(header.check(other.as_bytes()), Checksum::Differs);
        }
    }
    assert_eq!(read(PLAIN).debug.files(0..4)[0].check(b""), Checksum::Unknown);
}

#[test]
fn loc_alone_gives_lines() {
    let text = ".file 1 \"a.c\"\n.file 3 \"lib\" \"b.h\"\ns_nop 0\n.loc 1 7 3\ns_nop 1\ns_nop 2\n\
        .loc 1 8\n.loc 3 400 0 is_stmt 0 discriminator 2\ns_nop 3\n.loc 9 1\ns_nop 4\n.loc 1 2\ns_endpgm";
    let program = program(text, "gfx900");
    for program in [through_a_file(&program), program] {
        let frames: Vec<_> = (0..7).map(|word| spelt(&program.debug.frames(4 * word))).collect();
        assert_eq!(frames, ["", "@a.c:7:3", "@a.c:7:3", "@lib/b.h:400:0", "", "@a.c:2:0", ""]);
        assert!(!program.debug.row(20).unwrap().state.is_statement);
    }
}

#[test]
fn an_edit_to_the_compilers_text_keeps_the_lines() {
    let inserted = program(&OPTIMISED_TEXT.replace("\nshapes:\n", "\nshapes:\ns_nop 0\n"), "gfx1100");
    let frames = inserted.debug.frames(kernel(&inserted) + 0x4c);
    assert_eq!(frames.iter().map(|frame| frame.line).collect::<Vec<_>>(), [6, 11, 42]);

    for (old, new) in [(".Ltmp0:\n", ""), (".debug_abbrev,\"\",@progbits\n", ".debug_abbrev\n.byte 1 2\n")] {
        let Assembly { program, diagnostics, .. } = assembled(&OPTIMISED_TEXT.replace(old, new), "gfx1100");
        assert_eq!(diagnostics.iter().map(|it| it.severity).collect::<Vec<_>>(), [Severity::Warning]);
        assert_eq!(spelt(&program.debug.frames(kernel(&program) + 0x48)), "@/project/./scale.h:6:19");
    }
}

#[test]
fn a_program_as_assembly_keeps_its_files_and_lines() {
    for (original, target) in [(read(PLAIN), "gfx900"), (read(OPTIMISED), "gfx1100")] {
        let text = export(&original);
        // LLVM gives no second number to a file that is number 0 already.
        assert_eq!(text.matches("\"/project/shapes.hip\"").count(), 1);
        let again = program(&text, target);
        let row = |program: &Program, address| program.debug.row(address).map(|row| (row.file, row.state));
        for address in own_code(&original).step_by(4) {
            assert_eq!(row(&again, address), Some(row(&original, address).unwrap()));
        }
    }
}

#[test]
fn a_length_may_be_of_code_that_comes_later() {
    let program = program(".section .debug_loclists\n.uleb128 b-a\n.text\na: .fill 50, 4, 0\nb:", "gfx900");
    let mut bytes = gimli::EndianSlice::new(program.debug.sections()[0].bytes(), gimli::LittleEndian);
    assert_eq!((gimli::leb128::read::unsigned(&mut bytes), bytes.len()), (Ok(200), 0));
}

#[test]
fn moved_code_keeps_its_frames_through_two_rewrites() {
    for mut program in [read(OPTIMISED), program(OPTIMISED_TEXT, "gfx1100")] {
        let mut origin = kernel(&program) + 0x48;
        let (frames, variables) = (program.debug.frames(origin), program.debug.variables(origin, 1));
        for _ in 0..2 {
            let pool = program.free_address();
            program.append_code(".text.rewrite", vec![0; 12]);
            program.debug.add_moves([Move { range: pool..pool + 8, origin }]);
            program = through_a_file(&program);
            assert_eq!([pool + 4, pool + 8].map(|at| program.debug.frames(at)), [frames.clone(), Vec::new()]);
            assert_eq!(program.debug.variables(pool, 1), variables);
            let line = program.debug.find_line(pool..pool + 4, "scale.h", 6).unwrap();
            assert!(line.contains(origin) && line.contains(pool + 4));
            assert_eq!(spelt(&as_other_tools_read_it(&program).frames(pool + 4)), spelt(&frames));
            origin = pool;
        }
    }
}

/// Without the section of moves, and with the unit that stands in for it taken for a compiler's.
fn as_other_tools_read_it(program: &Program) -> DebugInfo {
    let copy = |section: &DebugSection| {
        let mut bytes = section.bytes().to_vec();
        while let Some(at) = memchr::memmem::find(&bytes, moves::PRODUCER.as_bytes()) {
            bytes[at] = b'?';
        }
        DebugSection::new(&section.name, || bytes.into())
    };
    DebugInfo::new(program.debug.sections().iter().filter(|it| it.name != moves::SECTION).map(copy).collect(), 0)
}
