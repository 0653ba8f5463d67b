//! The next step in occupancy is taken, to see that it is enough and that less is not.

use proptest::prelude::*;

use super::{kernel, run};
use crate::analysis::checks::tests::assemble;
use crate::analysis::costs::{Limit, Occupancy};

/// The descriptor reserves `reserved` VGPRs, and the metadata says that the code uses `used`.
fn occupancy(target: &str, [reserved, used]: [u32; 2], items: u32, lds_bytes: u32) -> Occupancy {
    let offset = if matches!(target, "gfx90a" | "gfx950") { ".amdhsa_accum_offset 4;" } else { "" };
    let source = format!("k: s_endpgm; {}", kernel(reserved, offset, &format!(".vgpr_count: {used}, .sgpr_count: 16")));
    let program = assemble(target, &source.replace(';', "\n"));
    Occupancy::new(program.target, &program.kernels[0], items, lds_bytes).unwrap()
}

#[test]
fn the_limiter_and_the_next_step_read_as_sentences() {
    let said = |vgprs, items, lds_bytes| occupancy("gfx90a", vgprs, items, lds_bytes).sentences();
    assert_eq!(said([134, 134], 256, 0), "3 of 8 waves on a SIMD, limited by VGPRs. 6 fewer VGPRs give 4 waves.");
    assert_eq!(said([8, 8], 256, 0), "8 of 8 waves on a SIMD.");
    assert_eq!(
        said([257, 8], 256, 65536),
        "1 of 8 waves on a SIMD, limited by LDS. 32,768 fewer bytes of LDS give 2 waves."
    );
    assert_eq!(said([136, 136], 1024, 0), "no workgroup of 1,024 fits, for its VGPRs. 8 fewer VGPRs give 4 waves.");
    assert!(said([80, 8], 256, 0).contains("limited by unused VGPRs that the descriptor reserves"));
}

#[test]
fn whole_workgroups_count_where_llvm_ignores_them() {
    let found = occupancy("gfx90a", [70, 70], 1024, 0);
    assert_eq!((found.waves_per_simd, found.limited_by), (4, vec![Limit::Vgprs]));
    let pairs = occupancy("gfx900", [8, 8], 128, 0);
    assert_eq!(
        (pairs.waves_per_simd, pairs.next.unwrap().sentence()),
        (8, "Workgroups of 64 work-items give 10 waves.".into())
    );
}

#[test]
fn a_run_rounds_its_lds_once_and_in_the_targets_own_steps() {
    // Five times 25 steps of 1,280 bytes fit in 160 KiB, and five times 26 do not.
    let tail = kernel(8, ".amdhsa_accum_offset 8; .amdhsa_group_segment_fixed_size 32000;", ".vgpr_count: 8");
    let (profile, _) = run("gfx950", 256, &format!("k: s_endpgm; {tail}"));
    assert_eq!(profile.occupancy().unwrap().waves_per_simd, 5);
    assert_eq!(profile.dispatches[0].resources.unwrap().lds_bytes, 32_000);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_next_step_is_just_enough(
        target in prop::sample::select(&["gfx900", "gfx90a", "gfx950", "gfx1030", "gfx1100"][..]),
        vgprs in 4..=256_u32,
        items in prop::sample::select(&[64, 192, 256, 512][..]),
        lds_bytes in 0..32_768_u32,
    ) {
        let waves = |vgprs, items, lds_bytes| occupancy(target, [vgprs; 2], items, lds_bytes).waves_per_simd;
        let now = occupancy(target, [vgprs; 2], items, lds_bytes);
        if let Some(next) = now.next {
            let (fewer, less, items) = (vgprs - next.fewer_vgprs, lds_bytes - next.fewer_lds_bytes, next.workgroup_size.unwrap_or(items));
            prop_assert!(next.waves_per_simd > now.waves_per_simd);
            prop_assert_eq!(waves(fewer, items, less), next.waves_per_simd);
            prop_assert!(next.fewer_vgprs == 0 || waves(fewer + 1, items, less) == now.waves_per_simd);
            prop_assert!(next.fewer_lds_bytes == 0 || waves(fewer, items, less + 1) == now.waves_per_simd);
        }
    }
}
