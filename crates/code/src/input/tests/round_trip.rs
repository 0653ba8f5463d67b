//! A program comes back the same from its listing and from its export.

use proptest::prelude::*;

use super::*;
use crate::isa::{Isa, Processor, WaveSize};
use crate::syntax::{Listing, export};

fn listed(program: &Program) -> String {
    let mut text = String::new();
    for row in Listing::new(program).rows() {
        row.print(&Default::default(), &mut text);
        text.push('\n');
    }
    text
}

/// Most random words have stray bits. Sparse ones are more often instructions.
fn word() -> impl Strategy<Value = u32> {
    prop_oneof![any::<u32>(), any::<[u32; 3]>().prop_map(|[a, b, c]| a & (b & c | 0xfc00_0000))]
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn any_words_survive_on_every_target(words in prop::collection::vec(word(), 1..200)) {
        let code: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let waves = |it| [WaveSize::Wave32, WaveSize::Wave64].map(|wave| Isa::new(Target::from(it), wave));
        for isa in Processor::all().iter().flat_map(waves).flatten() {
            let program = Program::from_code(isa, code.clone());
            for (source, wave) in [(listed(&program), Some(isa.wave())), (export(&program), None)] {
                let again = assemble(&source, isa.target(), wave);
                let wrong: Vec<_> =
                    again.diagnostics.iter().map(|it| (&source[it.span.clone()], &it.message)).collect();
                prop_assert_eq!(wrong, [], "{:?}", isa);
                prop_assert_eq!(again.program.bytes_at(0), &code, "{:?}", isa);
            }
        }
    }
}

#[test]
fn an_export_assembles_to_the_same_program() {
    let original = load(code_object("gfx900", "k")).program;
    let again = program(&export(&original), "gfx900");
    assert_eq!((again.sections, again.relocations), (original.sections, original.relocations));
    assert_eq!((again.kernels, again.metadata), (original.kernels, original.metadata));
}

#[test]
fn an_edited_export_still_reaches_its_data() {
    let source = export(&program(KERNEL, "gfx900")).replace("\ts_getpc", "\t.fill 2000, 4, 0xbf800000\n\ts_getpc");
    let edited = program(&source, "gfx900");
    let distance = u32::from_le_bytes(*edited.bytes_at(8008).first_chunk().unwrap());
    assert_eq!(8004 + u64::from(distance), edited.symbol("table").unwrap().address);
    assert_eq!(edited.relocations[0].target, edited.symbol("helper").unwrap().address);
}

#[test]
fn a_symbols_name_never_becomes_assembly() {
    let mut original = program("k: s_endpgm", "gfx900");
    original.symbols[0].name = "a\":\ns_trap 2 ; \\".into();
    assert_eq!(program(&export(&original), "gfx900").sections, original.sections);
}

#[test]
fn a_listing_starts_afresh_at_each_function_and_names_branch_targets() {
    let source = "s_branch 0\n.long 0xbe8000ff\n.type f,@function\nf: s_endpgm";
    let program = program(source, "gfx900");
    assert_eq!(listed(&program), "s_branch 0\n.long 0xbe8000ff\ns_endpgm\n");
    let listing = Listing::new(&program);
    assert_eq!((listing.labels_at(4).collect::<Vec<_>>(), listing.index_of(9)), (vec![".L_0004"], Some(2)));
}

#[test]
fn a_listing_follows_the_vgpr_bank() {
    let listing = Listing::new(&program("v_nop\ns_set_vgpr_msb 0x41\nv_nop", "gfx1250"));
    assert_eq!(listing.rows().map(|row| row.vgpr_msb).collect::<Vec<_>>(), [0, 0, 0x41]);
}
