use super::{Bench, FindingKind};

const fn with(target: &'static str, directives: &'static [&'static str]) -> Bench {
    Bench { directives, ..Bench::new(FindingKind::UnallocatedRegister, target) }
}

#[track_caller]
fn only_message(bench: Bench, program: &str) -> String {
    let lines: Vec<_> = program.split(';').collect();
    let [(finding, line, message)] = &bench.findings(&lines)[..] else { panic!("not one finding: {program}") };
    assert_eq!((finding.kind, lines[line - 1].starts_with('!')), (FindingKind::UnallocatedRegister, true), "{message}");
    message.clone()
}

const CDNA3: Bench = with("gfx942", &["next_free_vgpr 12", "accum_offset 8", "next_free_sgpr 10"]);

#[test]
fn the_message_names_the_register_the_limit_and_the_directive() {
    assert_eq!(
        only_message(CDNA3, "v_mov_b32 v15, 1;!v_mov_b32 v16, 1"),
        "`v_mov_b32_e32 v16, 1` writes v16, and the kernel's descriptor gives each wave 16 VGPRs. The instruction does \
         nothing. Raise `.amdhsa_accum_offset`, and `.amdhsa_next_free_vgpr` with it."
    );
    assert!(only_message(CDNA3, "v_accvgpr_read_b32 v2, a7;!v_accvgpr_read_b32 v2, a8").contains("8 AGPRs"));
    assert!(only_message(CDNA3, "s_mov_b32 s15, 0;!s_mov_b64 s[16:17], vcc").contains("16 SGPRs"));
}

#[test]
fn a_vgpr_past_accum_offset_is_a_fault_only_if_the_agpr_in_its_place_is_used_too() {
    CDNA3.is_silent("v_mov_b32 v9, 1; v_accvgpr_write_b32 a0, 1");
    let message = only_message(CDNA3, "v_mov_b32 v9, 1;!v_accvgpr_write_b32 a1, 1;v_accvgpr_read_b32 v2, a1");
    assert!(message.contains("uses a1, and the instruction at line 1 uses v9. The AGPRs start at v8"), "{message}");
    only_message(CDNA3, "v_accvgpr_write_b32 a1, 1;!v_mov_b32 v9, 1");
}

#[test]
fn such_a_source_is_not_uninitialized_as_well() {
    only_message(CDNA3, "!global_store_dword v1, v40, s[8:9]");
}

#[test]
fn banks_and_indices_count() {
    let gfx1250 = with("gfx1250", &["next_free_vgpr 272", "next_free_sgpr 1"]);
    let message = only_message(gfx1250, "s_mov_b32 s99, 0;s_set_vgpr_msb 0x40;v_mov_b32 v15, 0;!v_mov_b32 v16, 0");
    assert!(message.contains("writes v272"), "{message}");
    let message = only_message(gfx1250, "s_mov_b32 m0, 270;v_movreld_b32 v1, 0;!v_movreld_b32 v2, 0");
    assert!(message.contains("Mend the index in M0"), "{message}");
    gfx1250.is_silent("s_set_vgpr_msb 0x40; s_mov_b32 m0, 0xff; global_load_block v[8:39], v1, s[8:9]");
}
