//! Damaged debug information gives some answer, and never an error, a panic or a hang.

use proptest::prelude::*;
use proptest::sample::Index as Choice;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn ask_everything(program: &mut Program) {
    let (code, pool) = (program.code_start()..program.end(), program.free_address());
    program.append_code(".text.rewrite", vec![0; 4]);
    program.debug.add_moves([Move { range: pool..pool + 4, origin: kernel(program) + 0x48 }]);
    let debug = &program.debug;
    for line in ["shapes.hip", "scale.h"].iter().flat_map(|file| debug.code_by_line(code.clone(), file)) {
        let address = line.ranges[0].start;
        debug.is_optimised(address);
        for frame in 0..debug.frames(address).len() {
            shown(program, &debug.variables(address, frame));
        }
    }
    shown(program, &[debug.globals(kernel(program)), debug.parameters(kernel(program))].concat());
    through_a_file(program).debug.frames(pool);
}

fn edits() -> impl Strategy<Value = Vec<(Choice, u8)>> {
    prop::collection::vec((any::<Choice>(), prop_oneof![Just(0), Just(0x80), Just(0xff), any::<u8>()]), 1..8)
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn in_the_contents_of_a_section(is_plain: bool, section: Choice, edits in edits()) {
        let mut program = read(if is_plain { PLAIN } else { OPTIMISED });
        let sections = program.debug.sections();
        let copy = |(index, old): (usize, &DebugSection)| {
            let mut bytes = old.bytes().to_vec();
            for (place, byte) in edits.iter().filter(|_| index == section.index(sections.len())) {
                *place.get_mut(&mut bytes) = *byte;
            }
            DebugSection::new(&old.name, || bytes.into())
        };
        program.debug = DebugInfo::new(sections.iter().enumerate().map(copy).collect(), 0);
        ask_everything(&mut program);
    }

    #[test]
    fn in_compressed_data_and_relocations(is_plain: bool, section: Choice, edits in edits()) {
        use object::read::elf::{FileHeader, SectionHeader};
        let (whole, order) = (if is_plain { PLAIN } else { OPTIMISED }, object::LittleEndian);
        let table = object::elf::FileHeader64::parse(whole).unwrap().sections(order, whole).unwrap();
        let is_debug = |it: &&_| memchr::memmem::find(table.section_name(order, it).unwrap(), b".debug_").is_some();
        let ranges: Vec<_> = table.iter().filter(is_debug).filter_map(|it| it.file_range(order)).collect();
        let (&(start, size), mut bytes) = (section.get(&ranges), whole.to_vec());
        for (place, byte) in edits {
            bytes[start as usize + place.index(size as usize)] = byte;
        }
        ask_everything(&mut read_elf(&bytes.into(), None).unwrap());
    }

    #[test]
    fn in_the_lines_of_the_compilers_text(deleted in prop::collection::vec(any::<Choice>(), 1..4)) {
        let mut lines: Vec<_> = OPTIMISED_TEXT.lines().collect();
        let start = lines.iter().position(|line| line.contains(".debug_loclists")).unwrap();
        let end = lines.iter().position(|line| line.contains(".amdgpu_metadata")).unwrap();
        for line in deleted {
            *line.get_mut(&mut lines[start + 1..end]) = "";
        }
        let Assembly { mut program, diagnostics, .. } = assembled(&lines.join("\n"), "gfx1100");
        prop_assert!(diagnostics.iter().all(|it| !it.is_error()), "{diagnostics:?}");
        ask_everything(&mut program);
    }
}
