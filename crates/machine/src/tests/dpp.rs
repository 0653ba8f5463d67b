//! Which source DPP moves. The expected values follow LLVM's `isSrc1DPPRevOpcode`.

use super::check_table;

/// Lane 0 has 1 and 200, and its neighbour 2 and 400.
fn check(targets: &str, instruction: &str, lane_0: u32) {
    check_table(&format!("{targets}{instruction} | v1*1=1 v2*200=200 vcc=0 | v3={lane_0:#x}"));
}

const SWAP: &str = "quad_perm:[1,0,3,2]";

#[test]
fn an_integer_subrev_moves_its_second_source() {
    for name in ["v_subrev_u16", "v_subrev_nc_u32"] {
        check("", &format!("{name}_dpp v3, v1, v2 {SWAP}"), 399);
    }
    check("[gfx900 gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1250] ", &format!("v_subrev_u32_dpp v3, v1, v2 {SWAP}"), 399);
    check("[gfx900 gfx908 gfx90a gfx942 gfx950] ", &format!("v_subrev_co_u32_dpp v3, vcc, v1, v2 {SWAP}"), 399);
    check("[gfx803] ", &format!("v_subbrev_u32_dpp v3, vcc, v1, v2, vcc {SWAP}"), 399);
    check("[gfx942] ", &format!("v_subbrev_co_u32_dpp v3, vcc, v1, v2, vcc {SWAP}"), 399);
    check("", &format!("v_subrev_co_ci_u32_dpp v3, vcc_lo, v1, v2, vcc_lo {SWAP}"), 399);
    check("", &format!("v_subrev_nc_u32_e64_dpp v3, v1, v2 {SWAP}"), 399);
    check("", "v_subrev_nc_u32_dpp v3, v1, v2 dpp8:[1,0,3,2,5,4,7,6]", 399);
    check("", "v_subrev_nc_u32_dpp v3, v1, v2 row_shr:1 bound_ctrl:1", u32::MAX);
}

#[test]
fn a_reversed_shift_moves_its_second_source_before_gfx11() {
    for (name, before, after) in [("v_lshlrev_b32", 800, 800), ("v_lshrrev_b32", 200, 50), ("v_ashrrev_i32", 200, 50)] {
        check("[gfx803 gfx942 gfx1010 gfx1030] ", &format!("{name}_dpp v3, v1, v2 {SWAP}"), before);
        check("[gfx1100 gfx1200 gfx1250] ", &format!("{name}_dpp v3, v1, v2 {SWAP}"), after);
    }
    check("[gfx900] ", "v_lshlrev_b16_dpp v3, v1, v2 quad_perm:[2,3,0,1]", 1200);
}

#[test]
fn a_float_subrev_moves_its_first_source() {
    // gfx7 has no DPP.
    let targets = super::TARGETS[1..].join(" ");
    check_table(&format!(
        "[{targets}] v_subrev_f32_dpp v3, v1, v2 {SWAP} | v1=1.0f v1.1=2.0f v2=8.0f v2.1=16.0f | v3=6.0f"
    ));
}
