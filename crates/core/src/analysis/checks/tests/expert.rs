//! gfx12's expert scheduling mode. The waits are those that LLVM inserts with `-amdgpu-expert-scheduling-mode`.

use super::{Bench, FindingKind, assemble};
use crate::analysis::flow::Flow;
use crate::analysis::paths::missing_waits;
use crate::isa::Family;

const ON: &str = "s_setreg_imm32_b32 hwreg(26, 0, 2), 2";
const OFF: &str = "s_setreg_imm32_b32 hwreg(26, 0, 2), 0";
const STORE: &str = "global_store_b32 v1, v2, s[8:9]";

fn on_both(test: impl Fn(Bench)) {
    ["gfx1200", "gfx1250"].into_iter().for_each(|target| test(Bench::new(FindingKind::MissingWait, target)));
}

#[test]
fn an_access_waits_for_the_valu_instruction_that_writes_its_registers() {
    on_both(|bench| {
        let (_, message) = bench.finds(&format!("{ON}; v_mov_b32 v2, 1; +s_wait_alu depctr_va_vdst(0); !{STORE}"));
        assert!(message.contains("In expert scheduling mode the hardware does not wait"), "{message}");
        bench.finds(&format!(
            "{ON}; v_mov_b32 v2, 1; v_mov_b32 v3, 1; +s_wait_alu depctr_va_vdst(1); !ds_load_b32 v2, v1"
        ));
        bench.is_silent(&format!("{ON}; v_mov_b32 v2, 1; v_mov_b32 v3, v2"));
        bench.is_silent(&format!("v_mov_b32 v2, 1; {STORE}"));
        bench.is_silent(&format!("{ON}; {OFF}; v_mov_b32 v2, 1; {STORE}"));
    });
}

#[test]
fn only_instructions_of_the_same_pipe_count_as_later() {
    on_both(|bench| {
        for first in ["v_rcp_f32 v2, 1.0", "v_add_f64 v[2:3], 1.0, 1.0"] {
            let program = format!("{ON}; {first}; v_mov_b32 v4, 1; s_wait_alu depctr_va_vdst(1)");
            bench.finds(&format!("{program}; +s_wait_alu depctr_va_vdst(0); !{STORE}"));
        }
    });
}

#[test]
fn a_write_waits_for_the_access_that_reads_its_register() {
    on_both(|bench| {
        let stores = format!("v_mov_b32 v2, 1; v_mov_b32 v3, 1; {ON}; ds_store_b32 v1, v2; ds_store_b32 v1, v3");
        bench.finds(&format!("{stores}; +s_wait_alu depctr_vm_vsrc(1); !v_mov_b32 v2, 9"));
        bench.finds(&format!("{stores}; +s_wait_alu depctr_vm_vsrc(0); !global_load_b32 v3, v1, s[8:9]"));
        bench.finds(&format!(
            "{stores}; s_wait_dscnt 1; v_mov_b32 v2, 9; +s_wait_alu depctr_vm_vsrc(0); !v_mov_b32 v3, 9"
        ));
        bench.is_silent(&format!("{stores}; ds_load_b32 v2, v1"));
        bench.is_silent(&format!(
            "v_mov_b32 v2, 1; {ON}; {STORE}; global_load_b32 v3, v1, s[8:9]; s_wait_loadcnt 0; v_mov_b32 v2, 9"
        ));
    });
}

#[test]
fn a_wait_for_another_kind_of_access_excuses_only_the_next_instruction() {
    on_both(|bench| {
        let program = format!("v_mov_b32 v2, 1; {ON}; {STORE}; s_wait_dscnt 0");
        bench.is_silent(&format!("{program}; v_mov_b32 v2, 9"));
        bench.finds(&format!("{program}; v_mov_b32 v3, 9; +s_wait_alu depctr_vm_vsrc(0); !v_mov_b32 v2, 9"));
    });
}

#[test]
fn a_load_waits_for_the_wmma_that_reads_its_register() {
    let wmma = "v_wmma_f32_16x16x16_f16 v[8:15], v[16:19], v[20:23], v[8:15]";
    let program = format!("{ON}; {wmma}; +s_wait_alu depctr_va_vdst(0); !ds_load_b128 v[16:19], v1");
    Bench::new(FindingKind::MissingWait, "gfx1200").finds(&program);
}

#[test]
fn any_later_valu_instruction_shows_that_a_wmma_has_read_its_sources_but_not_that_it_is_done() {
    let bench = Bench::new(FindingKind::MissingWait, "gfx1200");
    let start = format!(
        "{ON}; v_wmma_f32_16x16x16_f16 v[8:15], v[16:19], v[20:23], v[8:15]; v_mov_b32 v2, 0; v_mov_b32 v3, 0;
         s_wait_alu depctr_va_vdst(2)"
    );
    bench.is_silent(&format!("{start}; ds_load_b128 v[16:19], v1"));
    bench.finds(&format!("{start}; +s_wait_alu depctr_va_vdst(0); !ds_load_b128 v[8:11], v1"));
}

#[test]
fn on_gfx1250_a_wide_wmma_keeps_its_place_among_all_pipes() {
    let bench = Bench::new(FindingKind::MissingWait, "gfx1250");
    let wmma = "v_wmma_f32_16x16x32_f16 v[8:15], v[16:23], v[24:31], v[8:15]";
    let start = format!("{ON}; v_rcp_f32 v2, 1.0; {wmma}; v_mov_b32 v3, 0");
    bench.finds(&format!("{start}; +s_wait_alu depctr_va_vdst(2); !{STORE}"));
    bench.finds(&format!("{start}; +s_wait_alu depctr_va_vdst(1); !ds_load_b128 v[8:11], v1"));
    let narrow = start.replace("f32_16x16x32", "f16_16x16x32").replace("v[8:15]", "v[8:11]");
    bench.finds(&format!("{narrow}; +s_wait_alu depctr_va_vdst(0); !{STORE}"));
}

#[test]
fn the_code_alone_shows_the_waits_as_far_as_the_mode_reaches() {
    let pair = format!("v_mov_b32 v2, 1\n{STORE}\n");
    let program = assemble("gfx1200", &format!("{pair}{ON}\ns_cbranch_scc1 on\non:\n{pair}{OFF}\n{pair}s_endpgm"));
    let waits = missing_waits(&Flow::new(&program));
    let lines: Vec<_> = waits.iter().map(|(&node, fix)| (node, fix.lines(Family::Gfx12).join("; "))).collect();
    assert_eq!(lines, [(5, "s_wait_alu depctr_va_vdst(0)".into())]);
}
