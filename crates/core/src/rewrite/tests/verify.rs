//! Verdicts on rewrites that are wrong, and on unrelated programs.

use super::*;
use crate::isa::Registers;
use crate::machine::{CODE_BASE, Space};
use crate::rewrite::{BEFORE, Change, Conclusion, Difference, DifferenceIn, RowKind, Side, Strictness};
use crate::syntax::instruction::parse_plain;

const LINES: &str = "v_lshlrev_b32 v1, 2, v0; v_add_nc_u32 v3, 100, v0; s_mov_b32 m0, 0; ds_store_addtid_b32 v3;
    s_barrier_signal -1; s_barrier_wait -1; ds_load_addtid_b32 v4; s_wait_dscnt 0; global_store_b32 v1, v4, s[10:11];
    s_branch .Lend; ds_load_addtid_b32 v5; .Lend: s_endpgm";

/// The rewrite of [`LINES`], with one instruction of its bodies replaced.
fn spoiled(right: &str, wrong: &str) -> Comparison {
    let program = program("gfx1250", LINES);
    let mut rewritten = rewrite(&program, &selection(&program, &[]), &[]).ok().unwrap();
    let side = at_once(Side::whole(rewritten.program.clone()));
    let node = side.flow.nodes[(0..side.flow.nodes.len()).find(|&index| side.text(index) == right).unwrap()];
    let wrong = parse_plain(program.isa().unwrap(), wrong).unwrap();
    rewritten.program.overwrite([(node.address, bytemuck::cast_slice(wrong.words()))]).unwrap();
    at_once(Comparison::of_rewrite(program, rewritten))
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
    assert_eq!(difference.place, DifferenceIn::Register(Registers::vector(4, 1)));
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
    assert_eq!(difference.place, DifferenceIn::Memory(Space::Lds, 0));
    assert_eq!(writes(&comparison, difference).map(|write| write.unwrap().2), [100, 0]);
}

#[test]
fn a_site_that_no_wave_came_to_is_not_verified() {
    let comparison = compare(&program("gfx1250", LINES), &[]);
    let verifier = verify(&comparison, &[]);
    let verdict = verifier.verdict().unwrap();
    assert_eq!((&verdict.conclusion, &verdict.unreached[..]), (&Conclusion::Unreached, &[Change::Patch(2)][..]));
}

#[test]
fn a_kernel_that_stores_nothing_is_judged_by_its_registers_and_lds() {
    let lines = "v_lshlrev_b32 v1, 2, v0; v_add_nc_u32 v2, 0x10000, v1; ds_store_b32 v2, v0; s_mov_b32 m0, 0x10000;
        ds_load_addtid_b32 v4; s_wait_dscnt 0; s_endpgm";
    let verdict = |passes| {
        let verifier = verify(&compare(&program("gfx1250", lines), passes), &[]);
        verifier.verdict().map(|it| (it.conclusion.clone(), it.difference.map(|it| it.place))).unwrap()
    };
    assert_eq!(verdict(&["addtid"]), (Conclusion::Equal, None));
    assert_eq!(
        verdict(&["clause"]),
        (Conclusion::Different(vec![]), Some(DifferenceIn::Register(Registers::vector(4, 1))))
    );
}

#[test]
fn two_equal_addresses_are_written_once_with_the_first_data() {
    let lines = "ds_storexchg_2addr_rtn_b32 v[2:3], v2, v4, v5 offset0:1 offset1:1; s_endpgm";
    let code = listed(&compare(&program("gfx1250", lines), &[]));
    assert_eq!(code[1..4], ["ds_storexchg_rtn_b32 v2, v2, v4 offset:4", "s_wait_dscnt 0x0", "v_mov_b32_e32 v3, v2"]);
}

fn two_programs(old: &str, new: &str) -> Comparison {
    let sides = [old, new].map(|lines| at_once(Side::whole(program("gfx942", lines))));
    crate::sliced::at_once(Comparison::of_programs(sides, [0; 2], Strictness::Exact))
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
fn two_programs_pass_only_if_each_change_ran_and_something_was_stored() {
    let conclusion = |lines: &str| {
        verify(&two_programs(lines, &lines.replace("41", "42")), &[]).verdict().unwrap().conclusion.clone()
    };
    let store = "v_mov_b32 v1, 0; global_store_dword v1, v0, s[10:11]";
    assert_eq!(conclusion(&format!("v_mov_b32 v2, 41; {store}")), Conclusion::Equal);
    assert_eq!(conclusion("v_mov_b32 v2, 41; s_endpgm"), Conclusion::NothingCompared);
    assert_eq!(conclusion(&format!("{store}; s_mov_b64 exec, 0; v_mov_b32 v2, 41")), Conclusion::Unreached);
    assert_eq!(conclusion(&format!("{store}; s_endpgm; .rodata; .long 41")), Conclusion::Unreached);
}

#[test]
fn a_branch_to_another_instruction_is_a_change() {
    let lines = "s_cbranch_scc1 .La; .La: s_nop 1; .Lb: s_endpgm";
    assert_eq!(two_programs(lines, &lines.replacen(".La", ".Lb", 1)).changes, [0]);
    assert_eq!(two_programs(lines, &lines.replacen(";", "; s_nop 2;", 1)).changes, [1]);
}

#[test]
fn both_sides_step_back_from_the_first_difference() {
    let lines = "v_lshlrev_b32 v1, 2, v0; v_mov_b32 v2, 41; global_store_dword v1, v2, s[10:11]; s_endpgm";
    let unrelated = two_programs(lines, &lines.replace("41", "42"));
    for (comparison, steps) in [(unrelated, 2), (spoiled("ds_store_b32 v6, v3", "ds_store_b32 v6, v0"), 3)] {
        let mut verifier = verify(&comparison, &[]);
        let pair = verifier.pair_mut().unwrap();
        for index in (0..steps).rev() {
            pair.step_back();
            let address = |side: usize| Some(CODE_BASE + comparison.sides[side].flow.nodes[index].address);
            assert_eq!([BEFORE, AFTER].map(|side| pair.pc(side)), [BEFORE, AFTER].map(address));
        }
        assert!(!pair.can_step_back());
    }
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
