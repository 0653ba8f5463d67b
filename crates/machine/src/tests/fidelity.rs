//! Holds the table in `docs/fidelity.md` to the one that the Instruction panel reads.

use std::fmt::Write;

use wavestep_code::isa::Family;

use super::{TARGETS, isa};
use crate::semantics::fidelity::{ALL, Basis, GROUPS, provenance};
use crate::semantics::op::{Support, support};

const HEAD: &str = "| operations | chips | rests on | what Wavestep gives |\n| --- | --- | --- | --- |\n";

fn table() -> String {
    let name = |family: &Family| match family {
        Family::Gfx101 => "gfx10.1".into(),
        Family::Gfx103 => "gfx10.3".into(),
        Family::Gfx115 => "gfx11.5".into(),
        Family::Gfx12 => "gfx12.0".into(),
        other => format!("{other:?}").to_lowercase(),
    };
    let mut table = String::from(HEAD);
    for group in GROUPS {
        for (index, row) in group.rows.iter().enumerate() {
            let chips = match (row.chips.start(), row.chips.end()) {
                _ if row.chips == ALL => if index == 0 { "all" } else { "others" }.into(),
                (first, last) if first == last => name(first),
                (first, last) => format!("{} to {}", name(first), name(last)),
            };
            let title = if index == 0 { group.title } else { "" };
            let basis = match row.basis {
                Basis::Capture => "capture",
                Basis::Manual => "manual",
                Basis::Choice => "our choice",
            };
            writeln!(table, "| {title} | {chips} | {basis} | {} |", row.note).unwrap();
        }
    }
    table
}

#[test]
fn the_page_has_the_table() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/fidelity.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (before, rest) = page.split_once(HEAD).unwrap();
    let fresh = format!("{before}{}\n{}", table(), rest.split_once("\n\n").unwrap().1);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, fresh).unwrap();
    }
    assert!(page == fresh, "run `UPDATE_DOCS=1 cargo test -p wavestep-machine fidelity`");
}

#[test]
fn every_instruction_has_a_row_and_every_row_an_instruction() {
    let mut unused: Vec<_> = GROUPS.iter().flat_map(|group| group.rows).collect();
    for isa in TARGETS.map(isa) {
        for sample in isa.samples().filter(|sample| support(isa, sample) == Support::Executes) {
            let row = provenance(&sample).unwrap_or_else(|| panic!("{}", sample.name()));
            unused.retain(|other| !std::ptr::eq(*other, row));
        }
    }
    assert!(unused.is_empty(), "{unused:#?}");
}

#[test]
fn an_instruction_finds_the_row_of_its_family_and_chip() {
    let cases = [
        ("gfx1151", "v_wmma_f32_16x16x16_f16", Basis::Capture, "small integers"),
        ("gfx1250", "v_wmma_f32_16x16x32_f16", Basis::Choice, "order of k"),
        ("gfx942", "v_smfmac_i32_16x16x64_i8", Basis::Manual, "whole sum"),
        ("gfx1200", "v_dot2_bf16_bf16", Basis::Capture, "rounded down"),
        ("gfx1200", "v_dot4_u32_u8", Basis::Manual, "Exact."),
        ("gfx1100", "v_cvt_pk_u16_u32", Basis::Manual, "Exact."),
        ("gfx1100", "v_cmp_f_i32", Basis::Manual, "Exact."),
        ("gfx1100", "v_frexp_exp_i32_f32", Basis::Capture, "first NaN"),
        ("gfx1100", "v_ldexp_f32", Basis::Capture, "first NaN"),
        ("gfx1100", "v_exp_f32", Basis::Choice, "f64 result"),
        ("gfx1200", "s_maximum_f32", Basis::Capture, "median"),
        ("gfx90a", "global_atomic_add_f32", Basis::Manual, "in memory flushes"),
        ("gfx1030", "flat_atomic_fmax", Basis::Manual, "signalling"),
    ];
    for (target, name, basis, words) in cases {
        let row = provenance(&isa(target).samples_of(name).find(|sample| sample.name() == name).unwrap()).unwrap();
        assert!(row.basis == basis && row.note.contains(words), "{name} on {target}: {row:?}");
    }
}
