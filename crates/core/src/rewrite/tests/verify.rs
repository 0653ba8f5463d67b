//! Verdicts on rewrites that are wrong, and on unrelated programs.

use super::*;
use crate::isa::Registers;
use crate::machine::{CODE_BASE, Space};
use crate::rewrite::{BEFORE, Difference, Place, RowKind, Side};
use crate::syntax::instruction::parse_plain;

const LINES: &str = "v_lshlrev_b32 v1, 2, v0; v_add_nc_u32 v3, 100, v0; s_mov_b32 m0, 0; ds_store_addtid_b32 v3;
    s_barrier_signal -1; s_barrier_wait -1; ds_load_addtid_b32 v4; s_wait_dscnt 0; global_store_b32 v1, v4, s[10:11];
    s_branch .Lend; ds_load_addtid_b32 v5; .Lend: s_endpgm";

/// The rewrite of [`LINES`], with one instruction of its bodies replaced.
fn spoiled(right: &str, wrong: &str) -> Comparison {
    let program = program("gfx1250", LINES);
    let mut rewritten = rewrite(&program, &selection(&program, &[]), &[]).ok().unwrap();
    let side = Side::new(rewritten.program.clone(), 0..u64::MAX);
    let node = side.flow.nodes[(0..side.flow.nodes.len()).find(|&index| side.text(index) == right).unwrap()];
    let wrong = parse_plain(program.isa().unwrap(), wrong).unwrap();
    rewritten.program.overwrite([(node.address, bytemuck::cast_slice(wrong.words()))]).unwrap();
    Comparison::of_rewrite(program, rewritten)
}

/// Each side's instruction, lane and value.
fn writes(comparison: &Comparison, difference: Difference) -> [Option<(String, u8, u64)>; 2] {
    [BEFORE, AFTER].map(|side| {
        let (write, side) = (difference.writes[side]?, &comparison.sides[side]);
        Some((side.text(side.flow.index_at(write.pc - CODE_BASE)?), write.lane?, write.value))
    })
}

#[test]
fn a_wrong_load_is_found_at_its_register_and_lane() {
    let comparison = spoiled("v_and_b32_e32 v4, 0xfffff, v4", "v_and_b32 v4, 0xfffdf, v4");
    let mut verifier = verify(&comparison, &[]);
    let difference = verifier.verdict().unwrap().difference.unwrap();
    assert_eq!(difference.place, Place::Register(Registers::vector(4, 1)));
    let expected = [Some(("ds_load_addtid_b32 v4".into(), 8, 108)), Some(("ds_load_b32 v4, v4".into(), 8, 100))];
    assert_eq!(writes(&comparison, difference), expected);

    let pair = verifier.pair_mut().unwrap();
    assert_eq!([pair.pc(BEFORE), pair.pc(AFTER)], [difference.writes[BEFORE].map(|write| write.pc); 2]);
    (0..8).for_each(|_| pair.step_both(&comparison));
    let values = pair.machines.each_ref().map(|machine| machine.wave(0).unwrap().value(Registers::vector(4, 1), 8));
    assert_eq!((values, pair.pc(BEFORE)), ([108, 100], pair.pc(AFTER)));
}

#[test]
fn a_wrong_store_is_found_in_lds() {
    let comparison = spoiled("ds_store_b32 v6, v3", "ds_store_b32 v6, v0");
    let difference = verify(&comparison, &[]).verdict().unwrap().difference.unwrap();
    assert_eq!(difference.place, Place::Memory(Space::Lds, 0));
    assert_eq!(writes(&comparison, difference).map(|write| write.unwrap().2), [100, 0]);
}

#[test]
fn a_site_that_no_wave_came_to_is_listed() {
    let comparison = compare(&program("gfx1250", LINES), &[]);
    let verifier = verify(&comparison, &[]);
    assert_eq!((verifier.verdict().unwrap().is_equal(), &verifier.verdict().unwrap().unreached), (true, &vec![2]));
}

fn two_programs(old: &str, new: &str) -> Comparison {
    Comparison::of_programs([old, new].map(|lines| Side::new(program("gfx942", lines), 0..u64::MAX)))
}

#[test]
fn unrelated_programs_are_compared_by_what_they_store() {
    let old = "v_lshlrev_b32 v1, 2, v0; v_min_u32 v2, 20, v0; global_store_dword v1, v2, s[10:11]; s_endpgm";
    let new = "v_min_u32 v7, 20, v0; v_mul_u32_u24 v0, 4, v0; global_store_dword v0, v7, s[10:11]; s_endpgm";
    output_of_both(&two_programs(old, new), &[]);
    let comparison = two_programs(old, &new.replace("20", "21"));
    let difference = verify(&comparison, &[]).verdict().unwrap().difference.unwrap();
    assert_eq!(
        writes(&comparison, difference).map(|write| write.map(|it| (it.1, it.2))),
        [Some((21, 20)), Some((21, 21))]
    );
}

#[test]
fn a_long_diff_finds_only_what_changed() {
    let lines = |skipped: std::ops::Range<u32>| -> String {
        (0..5000).filter(|number| !skipped.contains(number)).map(|number| format!("s_movk_i32 s0, {number};")).collect()
    };
    let comparison = two_programs(&lines(2040..2060), &lines(4000..4001));
    let changed = comparison.rows.iter().filter(|row| row.kind == RowKind::Changed).count();
    assert_eq!((comparison.changes.len(), changed), (2, 21));
}
