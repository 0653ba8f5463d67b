//! The fixes are those that LLVM 22 inserts.

use super::{Bench, FindingKind};

const fn on(target: &'static str) -> Bench {
    Bench::new(FindingKind::WaitStates, target)
}

const fn wave64(target: &'static str) -> Bench {
    Bench { is_wave64: true, ..on(target) }
}

const LOAD: &str = "global_load_dword v2, v1, s[8:9]";

#[test]
fn the_message_says_that_it_is_an_erratum() {
    let (_, message) = on("gfx1010").finds(&format!("{LOAD}; +s_waitcnt_depctr depctr_vm_vsrc(0); !s_mov_b32 s9, 0"));
    assert_eq!(
        message,
        "`s_mov_b32 s9, 0` uses s9 too soon after `global_load_dword v2, v1, s[8:9]` at line 1. LLVM works around an \
         erratum here: a vector memory or DS instruction and a scalar write of a register that it reads. Put \
         `s_waitcnt_depctr depctr_vm_vsrc(0)` before it."
    );
}

#[test]
fn gfx101_must_let_an_access_read_its_sgprs() {
    on("gfx1010").finds("ds_write_b32 v1, v1; +s_waitcnt_depctr depctr_vm_vsrc(0); !s_mov_b32 exec_lo, 1");
    for between in ["v_nop", "s_waitcnt vmcnt(0)", "s_waitcnt_depctr 0xffe3"] {
        on("gfx1010").is_silent(&format!("{LOAD}; {between}; s_mov_b32 s9, 0"));
    }
    on("gfx1030").is_silent(&format!("{LOAD}; s_mov_b32 s9, 0"));
    let (load, write) = ("s_load_dword s10, s[8:9], 0", "v_readfirstlane_b32 s8, v1");
    on("gfx1010").finds(&format!("{load}; s_nop 7; +s_mov_b32 null, 0; !{write}"));
    on("gfx1010").is_silent(&format!("{load}; s_waitcnt lgkmcnt(0); {write}"));
}

#[test]
fn the_other_errata_of_gfx10() {
    let (read, cmpx) = ("s_mov_b32 s10, exec_lo", "v_cmpx_eq_u32 v1, v1");
    on("gfx1010").finds(&format!("{read}; +s_waitcnt_depctr depctr_sa_sdst(0); !{cmpx}"));
    on("gfx1010").is_silent(&format!("{read}; v_cmp_eq_u32 vcc_lo, v1, v1; {cmpx}"));
    on("gfx1010").finds(&format!("ds_write_b32 v1, v1; s_branch on; on:; +s_waitcnt_vscnt null, 0; !{LOAD}"));
    on("gfx1010").is_silent(&format!("s_branch on; on:; ds_write_b32 v1, v1; {LOAD}"));
    on("gfx1030").finds("global_atomic_fmax v1, v1, s[8:9]; s_nop 0; +s_nop 1; !s_denorm_mode 0");
}

#[test]
fn gfx11_forwards_a_transcendental_result_late() {
    let (rcp, add, fix) = ("v_rcp_f32 v3, v1", "v_add_f32 v4, v3, v1", "+s_waitcnt_depctr depctr_va_vdst(0)");
    let others = |count| "v_mov_b32 v5, 0; ".repeat(count);
    on("gfx1100").finds(&format!("{rcp}; {}v_exp_f32 v6, v1; {fix}; !{add}", others(4)));
    on("gfx1100").is_silent(&format!("{rcp}; {}{add}", others(6)));
    on("gfx1100").is_silent(&format!("{rcp}; v_exp_f32 v6, v1; v_exp_f32 v7, v1; {add}"));
    on("gfx1100").is_silent(&format!("{rcp}; ds_write_b32 v1, v1; {add}"));
    on("gfx1150").is_silent(&format!("{rcp}; {add}"));
}

#[test]
fn gfx11_forwards_half_a_wave64_across_a_write_of_exec() {
    let program = |between: usize, after: usize, fix: &str| {
        let [between, after] = [between, after].map(|count| "v_mov_b32 v5, 0; ".repeat(count));
        format!("v_mov_b32 v2, 0; s_mov_b64 exec, 1; {between}v_mov_b32 v3, 0; {after}{fix}v_add_f32 v4, v2, v3")
    };
    wave64("gfx1100").finds(&program(2, 4, "+s_waitcnt_depctr depctr_va_vdst(0); !"));
    wave64("gfx1100").is_silent(&program(3, 0, ""));
    wave64("gfx1100").is_silent(&program(0, 5, ""));
    wave64("gfx1100").is_silent(&program(0, 0, "").replace("s_mov_b64 exec, 1", "s_nop 0"));
    on("gfx1100").is_silent(&program(0, 0, ""));
}

#[test]
fn on_gfx11_a_wave64_mask_is_at_risk_until_it_is_next_written() {
    let mask = "s_mov_b64 s[10:11], 0; v_cndmask_b32 v3, v1, v1, s[10:11]";
    let (write, read) = ("s_mov_b32 s10, 1", "s_mov_b32 s12, s10");
    let fix = "+s_waitcnt_depctr depctr_sa_sdst(0)";
    wave64("gfx1100").finds(&format!("{mask}; {write}; {fix}; !{read}; {write}; {read}"));
    wave64("gfx1100").is_silent(&format!("{write}; v_mov_b32 v3, s10; {write}; {read}"));
    let (compare, select) = ("v_cmp_eq_u32 vcc, v1, v1", "v_cndmask_b32 v3, v1, v1, vcc");
    wave64("gfx1150").finds(&format!("{compare}; {select}; {compare}; +s_waitcnt_depctr depctr_va_vcc(0); !{select}"));
}

#[test]
fn on_gfx12_a_pair_that_valu_has_read_is_at_risk_for_good() {
    let (expose, read) = ("s_mov_b32 s11, 0; v_mov_b32 v3, s11", "v_mov_b32 v3, s10");
    let (scalar, vector) = ("s_mov_b32 s10, 1", "v_readfirstlane_b32 s10, v1");
    on("gfx1200").finds(&format!("{expose}; {scalar}; +s_wait_alu depctr_sa_sdst(0); !s_mov_b32 s12, s10"));
    on("gfx1200").finds(&format!("{expose}; {vector}; +s_wait_alu depctr_va_sdst(0); !{read}"));
    on("gfx1200").is_silent(&format!("{expose}; {vector}; s_mov_b32 s12, s10; {read}"));
    on("gfx1200").is_silent(&format!("{expose}; {scalar}; s_load_b32 s12, s[8:9], 0; {read}"));
    on("gfx1200").is_silent(&format!("{scalar}; {read}"));
    on("gfx1250").is_silent(&format!("{expose}; {scalar}; {read}"));
    on("gfx1200").finds(
        "v_cmp_eq_u32 vcc_lo, v1, v1; v_cndmask_b32 v3, v1, v1, vcc_lo; v_mov_b32 v3, s8; v_cmp_eq_u32 vcc_lo, v1, v1;
         s_mov_b32 s8, 0; +s_wait_alu depctr_sa_sdst(0) depctr_va_vcc(0); !v_cndmask_b32 v3, s8, v1, vcc_lo",
    );
}

#[test]
fn the_errata_of_gfx1250() {
    on("gfx1250").finds("v_mul_f32 v3, v1, v1; +s_wait_alu 0; !s_getreg_b32 s10, hwreg(HW_REG_WAVE_EXCP_FLAG_USER)");
    let (write, read) = ("s_mov_b32 s102, 0", "s_mov_b32 s10, src_flat_scratch_base_lo");
    on("gfx1250").finds(&format!("{write}; +s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0); !{read}"));
    on("gfx1250").is_silent(&format!("{write}; .rept 10; s_mov_b32 s11, 0; .endr; {read}"));
}

#[test]
fn under_xnack_a_clause_must_keep_its_sources() {
    let onto_address = "global_load_dword v1, v1, s[8:9]";
    on("gfx90a:xnack+").finds(&format!("{LOAD}; +s_nop 0; !{onto_address}"));
    on("gfx90a:xnack+").is_silent(&format!("{LOAD}; global_load_dword v3, v1, s[8:9]"));
    on("gfx90a").is_silent(&format!("{LOAD}; {onto_address}"));
    on("gfx900:xnack+").finds("s_load_dword s10, s[8:9], 0; +s_nop 0; !s_load_dword s8, s[8:9], 0");
}

#[test]
fn gfx1250_drops_s_set_vgpr_msb_right_after_a_write_of_mode() {
    for write in
        ["s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1", "s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 0, 2), m0"]
    {
        on("gfx1250").finds(&format!("{write}; +s_nop 0; !s_set_vgpr_msb 0x40"));
        on("gfx1250").is_silent(&format!("{write}; s_wait_xcnt 0; s_set_vgpr_msb 0x40"));
        on("gfx1251").is_silent(&format!("{write}; s_set_vgpr_msb 0x40"));
    }
    on("gfx1250").is_silent("s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 0; s_set_vgpr_msb 0x40");
}
