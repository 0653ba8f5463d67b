//! The diff that sets renaming aside. It must not hide a change of data flow.

use proptest::prelude::*;

use super::*;
use crate::debugger::tests::seeded;
use crate::rewrite::{BEFORE, RowKind, Side, Strictness};

const OUT: &str = "v_lshlrev_b32 v9, 2, v0; global_store_dword v9, ";

fn compared(target: &str, old: &str, new: &str) -> Comparison {
    let sides = [old, new].map(|lines| at_once(Side::whole(program(target, lines))));
    crate::sliced::at_once(Comparison::of_programs(sides, [0; 2], Strictness::SetRenamingAside))
}

/// The mnemonic of each changed row.
fn changes_on(target: &str, old: &str, new: &str) -> Vec<&'static str> {
    let comparison = compared(target, old, new);
    let name = |side: usize, node: Option<u32>| Some(comparison.sides[side].flow.nodes[node? as usize].name());
    let changed = comparison.rows.iter().filter(|row| row.kind == RowKind::Changed);
    changed.filter_map(|row| name(AFTER, row.nodes[AFTER]).or(name(BEFORE, row.nodes[BEFORE]))).collect()
}

fn changes(old: &str, new: &str) -> Vec<&'static str> {
    changes_on("gfx942", old, new)
}

#[test]
fn one_change_stands_out_of_a_renamed_loop() {
    let kernel = |[sum, step, count]: [&str; 3], factor| {
        format!(
            "v_mov_b32 {sum}, 0; s_mov_b32 {count}, 4; .La: v_mul_u32_u24 {step}, {factor}, v0; v_add_u32 {sum}, {sum}, {step};
             s_sub_u32 {count}, {count}, 1; s_cmp_lg_u32 {count}, 0; s_cbranch_scc1 .La; {OUT}{sum}, s[10:11]; s_endpgm"
        )
    };
    let (old, new) = (kernel(["v1", "v2", "s20"], 3), kernel(["v2", "v1", "s21"], 5));
    assert_eq!((changes(&old, &new), compared("gfx942", &old, &new).set_aside()), (vec!["v_mul_u32_u24"], 6));
}

#[test]
fn the_same_text_is_a_change_if_it_reads_another_value() {
    let kernel = |one, two| format!("v_mov_b32 {one}, 1; v_not_b32 {two}, v0; {OUT}v1, s[10:11]");
    assert_eq!(changes(&kernel("v1", "v2"), &kernel("v2", "v1")), ["global_store_dword"]);
}

#[test]
fn an_input_cannot_be_renamed() {
    assert_eq!(changes("s_not_b32 s20, s8", "s_not_b32 s21, s9"), ["s_not_b32"]);
}

#[test]
fn lanes_that_are_off_keep_the_earlier_value() {
    for (narrow, widen) in [
        ("s_and_saveexec_b64 s[20:21], vcc", "s_or_b64 exec, exec, s[20:21]"),
        ("s_mov_b64 s[20:21], exec; v_cmpx_gt_u32 7, v0", "s_mov_b64 exec, s[20:21]"),
        ("s_mov_b64 exec, 15", "s_mov_b64 exec, -1"),
        (
            "s_and_saveexec_b64 s[20:21], vcc; s_and_saveexec_b64 s[22:23], s[8:9]; s_or_b64 exec, exec, s[22:23]",
            "s_or_b64 exec, exec, s[20:21]",
        ),
    ] {
        let kernel =
            |all, some| format!("v_mov_b32 {all}, 0; {narrow}; v_not_b32 {some}, v0; {widen}; {OUT}{some}, s[10:11]");
        assert!(changes(&kernel("v1", "v1"), &kernel("v2", "v2")).is_empty(), "{narrow}");
        assert_eq!(changes(&kernel("v1", "v1"), &kernel("v2", "v1")), ["global_store_dword"], "{narrow}");
    }
}

#[test]
fn a_half_that_is_kept_is_followed() {
    let kernel =
        |low, high| format!("v_mov_b16 {low}.l, 1; v_not_b16 {high}.h, v0.l; global_store_b32 v0, {high}, s[10:11]");
    assert!(changes_on("gfx1100", &kernel("v1", "v1"), &kernel("v2", "v2")).is_empty());
    assert_eq!(changes_on("gfx1100", &kernel("v1", "v1"), &kernel("v2", "v1")), ["global_store_b32"]);
}

#[test]
fn a_callee_may_read_or_write_any_register() {
    let kernel = |name| {
        format!(
            ".type k,@function; k: v_mov_b32 {name}, 1; v_not_b32 v8, {name}; s_call_b64 s[30:31], f; {OUT}{name}, s[10:11];
             s_endpgm; .type f,@function; f: s_setpc_b64 s[30:31]"
        )
    };
    assert_eq!(changes(&kernel("v1"), &kernel("v2")), ["v_not_b32", "s_call_b64", "global_store_dword"]);
}

#[test]
fn nothing_is_renamed_where_registers_are_indexed() {
    let kernel = |name| format!("s_mov_b32 {name}, 1; s_movrels_b32 s8, s20");
    assert_eq!(changes(&kernel("s21"), &kernel("s22")), ["s_mov_b32"]);
    assert!(compared("gfx942", &kernel("s21"), &kernel("s22")).has_opaque_changes());
}

#[test]
fn a_distance_to_a_symbol_is_set_aside_unless_it_leads_elsewhere() {
    let kernel = |padding, symbol| {
        format!(
            "s_getpc_b64 s[4:5]; s_add_u32 s4, s4, {symbol}@rel32@lo+4; s_addc_u32 s5, s5, {symbol}@rel32@hi+12; s_endpgm;
             .rodata; .zero {padding}; a: .long 0; b: .long 0"
        )
    };
    assert!(changes(&kernel(4, "a"), &kernel(16, "a")).is_empty());
    assert_eq!(changes(&kernel(4, "a"), &kernel(4, "b"))[0], "s_add_u32");
}

#[test]
fn the_line_that_was_taken_out_of_an_unrolled_loop_is_the_only_change() {
    let kernel = |first: usize, skipped: usize| -> String {
        let each = |line: &dyn Fn(usize) -> String| (0..8).filter(|&it| it != skipped).map(line).collect::<String>();
        each(&|it| format!("ds_read_b32 v{}, v0 offset:{};", first + it, 4 * it))
            + &each(&|it| format!("v_not_b32 v{0}, v{0};", first + it))
            + &each(&|it| format!("ds_write_b32 v0, v{} offset:{};", first + it, 4 * it))
    };
    assert_eq!(changes(&kernel(10, 8), &kernel(20, 3)), ["ds_read_b32", "v_not_b32", "ds_write_b32"]);
}

/// Each instruction is a kind and three of four registers. Masked regions and a loop are among the kinds.
fn random_kernel(instructions: &[(usize, [usize; 3])], names: [usize; 4]) -> String {
    let mut lines: String = (0..4).map(|it| format!("v_mad_u32_u24 v{}, v0, {}, 1;", names[it], 3 + 2 * it)).collect();
    let mut open = Vec::new();
    for (number, &(kind, registers)) in instructions.iter().enumerate() {
        let ([to, one, other], mask) =
            (registers.map(|it| names[it]), format!("s[{}:{}]", 20 + 2 * number, 21 + 2 * number));
        lines += &match kind {
            0 => format!("v_sub_u32 v{to}, v{one}, v{other};"),
            1 => format!("v_mad_u32_u24 v{to}, v{one}, 3, {number};"),
            2 => format!("v_cmp_gt_u32 vcc, {}, v0; s_and_saveexec_b64 {mask}, vcc;", 28 - number),
            3 => format!("s_mov_b32 s{}, 1; .L{number}:", 20 + 2 * number),
            _ => open.pop().unwrap_or_default(),
        };
        open.extend((kind == 2).then(|| format!("s_or_b64 exec, exec, {mask};")));
        open.extend(
            (kind == 3).then(|| format!("s_sub_u32 s{0}, s{0}, 1; s_cbranch_scc0 .L{number};", 20 + 2 * number)),
        );
    }
    lines.extend(open.into_iter().rev());
    format!("{lines} {OUT}v{}, s[10:11]; s_endpgm", names[0])
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn without_a_change_the_results_are_equal(
        instructions in prop::collection::vec((0..5_usize, prop::array::uniform3(0..4_usize)), 1..12),
        (at, operand, register) in (any::<prop::sample::Index>(), 0..3_usize, 0..4_usize),
    ) {
        let (old, names) = (random_kernel(&instructions, [1, 2, 3, 4]), [3, 1, 5, 2]);
        prop_assert!(changes(&old, &random_kernel(&instructions, names)).is_empty());
        let mut spoiled = instructions.clone();
        at.get_mut(&mut spoiled).1[operand] = register;
        let comparison = compared("gfx942", &old, &random_kernel(&spoiled, names));
        let [old, new] = [BEFORE, AFTER].map(|side| run_to_end(&comparison, side, &[]).buffer("output"));
        prop_assert!(!comparison.changes.is_empty() || old == new);
    }
}
