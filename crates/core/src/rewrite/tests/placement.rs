//! Sleds, the pool, far jumps, scratch registers, modes and refusals.

use super::*;

/// Lane `n` gets `100 + n` into v4 through the LDS above 64 KiB, by two ADDTID sites.
const THROUGH_LDS: &str = "v_lshlrev_b32 v1, 2, v0; v_add_nc_u32 v3, 100, v0; s_mov_b32 m0, 0x10000;
    ds_store_addtid_b32 v3 offset:8; s_mov_b32 m0, 0x10008; ds_load_addtid_b32 v4; s_wait_dscnt 0";
const STORE: &str = "global_store_b32 v1, v4, s[10:11]; s_endpgm";
/// More code than an `s_branch` reaches over.
const FAR: &str = ".fill 33000, 4, 0xbf9f0000";

fn expect_hundreds(comparison: &Comparison) {
    assert_eq!(output_of_both(comparison, &[])[..32], (100..132).collect::<Vec<_>>());
}

#[test]
fn bodies_fill_a_sled_and_then_go_to_the_pool() {
    for (nops, bytes) in [(0, [0, 88]), (10, [0, 88]), (11, [44, 44]), (22, [88, 0])] {
        let comparison = compare(&kernel(5, 32, &format!("{THROUGH_LDS}; {STORE}; .fill {nops}, 4, 0xbf800000")), &[]);
        assert_eq!(comparison.body_bytes(), bytes, "with {nops} nops");
        expect_hundreds(&comparison);
    }
}

#[test]
fn bare_code_is_rewritten_too() {
    expect_hundreds(&compare(&program("gfx1250", &format!("{THROUGH_LDS}; {STORE}")), &[]));
}

#[test]
fn a_far_site_takes_in_its_neighbours() {
    let comparison = compare(&kernel(5, 32, &format!("{THROUGH_LDS}; {STORE}; {FAR}")), &[]);
    assert!(listed(&comparison).contains(&"s_set_pc_i64 s[12:13]".into()));
    assert_eq!(comparison.sides[AFTER].program.kernels[0].metadata.as_ref().unwrap().sgpr_count, 14);
    expect_hundreds(&comparison);
}

#[test]
fn moved_and_new_code_has_the_source_line_of_its_instruction() {
    let lines = r#".file 1 "k.hip"; .loc 1 10; v_lshlrev_b32 v1, 2, v0; .loc 1 11; v_add_nc_u32 v3, 100, v0;
        .loc 1 12; ds_store_addtid_b32 v3; .loc 1 13; v_not_b32 v2, v0; .loc 1 14; ds_load_addtid_b32 v4;
        .loc 1 15; s_wait_dscnt 0; .loc 1 16; global_store_b32 v1, v4, s[10:11]; s_endpgm"#;
    for padding in ["", ".fill 30, 4, 0xbf800000", FAR] {
        let comparison = compare(&kernel(5, 32, &format!("{lines}; {padding}")), &[]);
        let program = read_elf(&write_elf(&comparison.sides[AFTER].program).unwrap().into(), None).unwrap();
        let listing = crate::syntax::Listing::new(&program);
        let line_of = |name: &str| {
            let row = listing.rows().find(|row| row.decoded.as_ref().is_ok_and(|it| it.name() == name)).unwrap();
            program.debug.frames(row.address)[0].line
        };
        assert_eq!(["ds_store_b32", "v_not_b32", "ds_load_b32", "global_store_b32"].map(line_of), [12, 13, 14, 16]);
    }
}

/// A site with a branch on each side. `filler` lies between each two of the instructions before it.
fn hemmed_in(filler: &str, after: &str) -> String {
    let set_up = ["v_lshlrev_b32 v1, 2, v0", "v_add_nc_u32 v3, 0x1064, v0", "v_subrev_nc_u32 v3, 0x1000, v3"];
    let set_up = set_up.into_iter().chain(["s_mov_b32 m0, 0", "v_mov_b32 v4, 0x1234", "ds_store_b32 v1, v3"]);
    format!(
        "{}; s_branch .Lsite; .Lsite: ds_load_addtid_b32 v4; s_branch .Lon; .Lon: s_wait_dscnt 0; {STORE}; {after}",
        set_up.collect::<Vec<_>>().join(&format!(";{filler};"))
    )
}

fn count(comparison: &Comparison, mnemonic: &str) -> usize {
    listed(comparison).iter().filter(|line| line.starts_with(mnemonic)).count()
}

#[test]
fn a_far_site_between_branches_jumps_from_a_sled_or_from_where_other_code_was() {
    let nothing_moves = ".fill 4, 4, 0xbfa00000";
    let data = ".type table,@object; table: .fill 33000, 4, 0; .size table, 132000";
    let reason = refusal(&kernel(5, 32, &hemmed_in(nothing_moves, data)), &[]);
    assert!(reason.contains("no room here for a jump that far"), "{reason}");
    let with_sled = compare(&kernel(5, 32, &hemmed_in(nothing_moves, &format!(".fill 5, 4, 0xbf800000; {data}"))), &[]);
    let with_island = compare(&kernel(5, 32, &hemmed_in("", data)), &[]);
    for (comparison, far_jumps) in [(with_sled, 2), (with_island, 4)] {
        assert_eq!(count(&comparison, "s_set_pc_i64"), far_jumps);
        expect_hundreds(&comparison);
    }
}

#[test]
fn with_no_sgpr_to_spare_a_far_site_chains_branches_through_padding() {
    let keep_all: String = (0..53).map(|pair| format!("s_cmp_eq_u64 s[{}:{}], 0;", 2 * pair, 2 * pair + 1)).collect();
    let lines = hemmed_in("", "").replace(".Lon:", &format!(".Lon: {keep_all}"));
    let functions = |padding: usize| {
        let function = |name| {
            format!(
                ".type {name},@function; {name}: .fill 25000, 4, 0xbfb00000; .size {name}, 100000;
                 .fill {padding}, 4, 0xbf9f0000;"
            )
        };
        kernel(5, 32, &format!("{lines}; {}", ["f", "g", "h"].map(function).concat()))
    };
    assert!(refusal(&functions(1), &[]).contains("no run of 2 scratch SGPRs"));
    let comparison = compare(&functions(2), &[]);
    // The program's own two, and three each way.
    assert_eq!([count(&comparison, "s_branch"), count(&comparison, "s_set_pc_i64")], [8, 0]);
    expect_hundreds(&comparison);
}

#[test]
fn a_new_vgpr_raises_the_descriptor_and_the_metadata() {
    let comparison = compare(&kernel(16, 32, &format!("{THROUGH_LDS}; {STORE}")), &[]);
    let program = &comparison.sides[AFTER].program;
    let kernel = &program.kernels[0];
    assert_eq!((kernel.descriptor.vgprs(program.target), kernel.metadata.as_ref().unwrap().vgpr_count), (32, 17));
    assert!(program.metadata.as_ref().unwrap().to_string().contains("\"A0\""));
}

#[test]
fn a_kernel_that_cannot_grow_lends_a_dead_vgpr_or_is_refused() {
    let comparison = compare(&kernel(128, 1024, &format!("{THROUGH_LDS}; {STORE}")), &[]);
    assert_eq!(comparison.sides[AFTER].program.kernels[0].metadata.as_ref().unwrap().vgpr_count, 128);
    expect_hundreds(&comparison);

    let read_all: String = (0..32).map(|n| format!("ds_store_b128 v0, v[{}:{}];", 4 * n, 4 * n + 3)).collect();
    let reason = refusal(&kernel(128, 1024, &format!("ds_store_addtid_b32 v3; {read_all} s_endpgm")), &[]);
    assert!(
        reason.starts_with("addtid at k+0x0") && reason.contains("workgroup of 1024 would no longer fit"),
        "{reason}"
    );
}

#[test]
fn a_called_function_gets_no_new_vgpr() {
    let lines = "s_call_i64 s[30:31], f; s_endpgm; .type f,@function; f: ds_store_addtid_b32 v3; s_set_pc_i64 s[30:31]";
    assert!(refusal(&kernel(5, 32, lines), &[]).contains("outside any kernel"));
}

#[test]
fn bodies_set_and_restore_the_vgpr_msb_mode() {
    let lines = format!(
        "v_lshlrev_b32 v1, 2, v0; s_mov_b32 m0, 0x10000; s_set_vgpr_msb 0x40; v_add_nc_u32 v3, 100, v0;
         s_set_vgpr_msb 0x4084; ds_store_addtid_b32 v3; ds_load_addtid_b32 v4; s_wait_dscnt 0; v_mov_b32 v5, v0;
         s_set_vgpr_msb 0x840a; v_max_u32 v4, v4, v5; s_set_vgpr_msb 0x0a00; {STORE}"
    );
    expect_hundreds(&compare(&kernel(520, 32, &lines), &[]));
    let unknown = "s_cbranch_scc0 .Lon; s_set_vgpr_msb 0x40; .Lon: ds_load_addtid_b32 v4; s_endpgm";
    assert!(refusal(&kernel(520, 32, unknown), &[]).contains("VGPR-MSB mode is not known"));
}

#[test]
fn a_body_follows_the_mode_that_s_setreg_sets_and_keeps_its_distance() {
    let lines = format!(
        "v_lshlrev_b32 v1, 2, v0; v_add_nc_u32 v3, 100, v0; ds_store_b32 v1, v3; s_mov_b32 m0, 0;
         s_setreg_imm32_b32 hwreg(1, 0, 2), 0x1000; ds_load_addtid_b32 v4; s_wait_dscnt 0;
         s_setreg_imm32_b32 hwreg(1, 0, 2), 0x4000; v_mov_b32 v4, v4; s_setreg_imm32_b32 hwreg(1, 0, 2), 0; {STORE}"
    );
    for far in ["", FAR] {
        let comparison = compare(&kernel(272, 32, &format!("{lines}; {far}")), &[]);
        expect_hundreds(&comparison);
        let listed = listed(&comparison);
        assert!(!listed.windows(2).any(|pair| pair[0].starts_with("s_setreg") && pair[1].starts_with("s_set_vgpr")));
    }
}

#[test]
fn a_clause_or_a_delay_over_a_site_becomes_a_nop() {
    let lines = "s_delay_alu instid0(VALU_DEP_1); v_nop; s_clause 1; ds_load_b32 v1, v0;
        s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1); v_nop; ds_load_addtid_b32 v4;
        s_clause 1; ds_load_b32 v2, v0; ds_load_addtid_b32 v4; s_endpgm";
    let listed = listed(&compare(&program("gfx1250", lines), &["addtid"]));
    let count = |name: &str| listed.iter().filter(|line| line.starts_with(name)).count();
    assert_eq!([count("s_delay_alu"), count("s_clause"), count("s_nop")], [1, 1, 2]);
}

#[test]
fn two_addresses_are_loaded_in_the_order_that_keeps_the_address() {
    let lines = "v_lshlrev_b32 v1, 3, v0; v_add_nc_u32 v3, 100, v0; ds_store_2addr_b32 v1, v0, v3 offset1:1;
        v_mov_b32 v4, v1; ds_load_2addr_b32 v[4:5], v4 offset0:1; s_wait_dscnt 0; v_lshlrev_b32 v1, 2, v0";
    expect_hundreds(&compare(&program("gfx1250", &format!("{lines}; {STORE}")), &["ds-2addr"]));
    let knot = program("gfx1250", "ds_storexchg_2addr_rtn_b32 v[4:5], v1, v5, v4 offset1:1; s_endpgm");
    assert!(refusal(&knot, &[]).contains("would overwrite the other's"));
}

#[test]
fn an_entry_stub_leads_into_its_kernel() {
    let comparison = compare(&kernel(5, 32, &format!("{THROUGH_LDS}; {STORE}")), &["entry-vmem", "addtid"]);
    assert_eq!(comparison.sides[AFTER].program.kernels[0].entry % 256, 0);
    assert_eq!(listed(&comparison)[..2], ["global_prefetch_b8 v0, s[0:1] scope:SCOPE_SE", "v_nop"]);
    expect_hundreds(&comparison);
}

#[test]
fn dropping_isfirst_is_refused_only_if_scc_is_read() {
    let before = |next: &str| program("gfx1250", &format!("s_barrier_signal_isfirst -1; {next}; s_endpgm"));
    assert!(refusal(&before("s_cselect_b32 s0, 1, 0"), &[]).contains("SCC may be read"));
    assert_eq!(compare(&before("s_cmp_eq_u32 s0, 0; s_cselect_b32 s0, 1, 0"), &[]).patches.len(), 1);
}

#[test]
fn a_dead_tensor_mask_is_not_saved() {
    let listed = listed(&compare(&program("gfx1250", "tensor_load_to_lds s[0:3], s[8:15]; s_endpgm"), &[]));
    assert_eq!(listed[1..3], ["s_pack_hh_b32_b16 s8, 0, s8", "tensor_load_to_lds s[0:3], s[8:15]"]);
}
