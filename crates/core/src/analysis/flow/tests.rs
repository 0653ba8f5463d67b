//! Flow and liveness of small programs, whose lines are separated by `;`.

use super::{Exit, Flow};
use crate::analysis::checks::tests::assemble;
use crate::analysis::liveness::{Assume, Liveness};

fn flow(target: &str, lines: &str) -> Flow {
    Flow::new(&assemble(target, &lines.replace(';', "\n")))
}

/// Whether the register is live at the start, typically and at worst.
fn is_live(target: &str, lines: &str, register: &str) -> [bool; 2] {
    let flow = flow(target, lines);
    [Assume::Typical, Assume::Worst]
        .map(|it| Liveness::new(&flow, it).before(&flow, 0).overlaps(register.parse().unwrap()))
}

#[test]
fn padding_is_reached_only_from_a_branch_target_on() {
    let flow = flow("gfx900", "s_cbranch_scc0 .Lon; s_endpgm; s_nop 0; .Lon: s_nop 0; s_endpgm; s_nop 0");
    let reached: Vec<_> = flow.nodes.iter().map(|node| node.is_reached).collect();
    assert_eq!(reached, [true, true, false, true, true, false]);
    assert_eq!(flow.nodes[0].exit, Exit::Branch(3));
}

#[test]
fn a_jump_is_followed_through_pc_arithmetic() {
    let jump = "s_getpc_b64 s[4:5]; s_add_u32 s4, s4, 16; s_addc_u32 s5, s5, 0; s_setpc_b64 s[4:5];
        s_nop 0; s_nop 0; s_endpgm";
    assert_eq!(flow("gfx900", jump).nodes[3].exit, Exit::Jump(5));
    let lost = flow("gfx900", &jump.replace("s4, 16", "s4, s9"));
    assert!(lost.functions[0].has_unresolved_jump && lost.nodes.iter().all(|node| node.is_reached));
}

#[test]
fn the_vgpr_msb_mode_is_known_only_where_all_paths_agree() {
    let flow = flow("gfx1250", "s_cbranch_scc0 .Lon; s_set_vgpr_msb 0x41; v_nop; .Lon: s_set_vgpr_msb 4; s_endpgm");
    let modes: Vec<_> = flow.nodes.iter().map(|node| node.vgpr_msb).collect();
    assert_eq!(modes, [Some(0), Some(0), Some(0x41), None, Some(4)]);
}

#[test]
fn the_flow_and_the_listing_take_the_vgpr_msb_mode_from_a_write_of_mode() {
    let lines = "s_setreg_imm32_b32 hwreg(1, 25, 1), 0x11001; v_nop; s_setreg_imm32_b32 hwreg(1, 0, 2), 0; s_endpgm";
    let modes: Vec<_> = flow("gfx1250", lines).nodes.iter().map(|node| node.vgpr_msb).collect();
    assert_eq!(modes, [0, 0x44, 0x44, 0].map(Some));
    let listing = crate::syntax::Listing::new(&assemble("gfx1250", &lines.replace(';', "\n")));
    assert_eq!(listing.rows().map(|row| row.vgpr_msb).collect::<Vec<_>>(), [0, 0x44, 0x44, 0]);
}

#[test]
fn a_value_lives_around_a_loop_and_dies_at_a_whole_write() {
    let lines = "s_nop 0; .Lagain: v_mov_b32 v2, 0; s_cbranch_scc0 .Lend; v_add_f32 v3, v1, v2;
        s_branch .Lagain; .Lend: s_endpgm";
    assert_eq!(["v1", "v2", "scc"].map(|name| is_live("gfx900", lines, name)), [[true; 2], [false; 2], [true; 2]]);
}

#[test]
fn a_partial_write_keeps_the_old_value_alive() {
    for write in
        ["v_mov_b16 v1.h, 0", "v_writelane_b32 v1, 0, 3", "ds_load_u16_d16 v1, v0", "v_mov_b32 v1, v0 row_shl:1"]
    {
        assert_eq!(is_live("gfx1100", &format!("{write}; v_mov_b32 v2, v1; s_endpgm"), "v1"), [true; 2], "{write}");
    }
}

#[test]
fn a_write_under_another_exec_may_leave_lanes_alive() {
    let lines = "s_nop 0; s_mov_b64 exec, 1; v_mov_b32 v1, 0; s_mov_b64 exec, -1; v_mov_b32 v2, v1; s_endpgm";
    assert_eq!(is_live("gfx900", lines, "v1"), [false, true]);
}
