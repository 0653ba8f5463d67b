//! Float atomics at their edges. The rules are those of AMD's rocjitsu (`shared/fp_mode.h`, `vm/amdgpu/mem_state.h`),
//! and LLVM's list of the chips with `FeatureMemoryAtomicFAddF32DenormalSupport`.

use super::check_table;

#[test]
fn memory_flushes_sums_only_on_gfx908_and_gfx90a() {
    check_table(
        "
        [gfx908 gfx90a] global_atomic_add_f32 v[2:3], v4, off | v2=0x1000 exec=1 m@0=2 v4=5 | m@0=0
        [gfx90a] global_atomic_add_f32 v[2:3], v4, off | v2=0x1000 exec=1 m@0=0x800001 v4=0x80800000 | m@0=0
        [gfx942 gfx1201] global_atomic_add_f32 v[2:3], v4, off | v2=0x1000 exec=1 m@0=2 v4=5 | m@0=7
        [gfx90a] global_atomic_add_f64 v[2:3], v[4:5], off | v2=0x1000 exec=1 m@0=2 m@4=0 v4=5 | m@0=7
        ",
    );
}

#[test]
fn of_two_nans_captured_chips_keep_the_incoming_one() {
    check_table(
        "
        [gfx1100 gfx1201] ds_add_f32 v2, v3 | exec=1 lds@0=0x7fc00001 v3=0x7f800002 | lds@0=0x7fc00002
        [gfx942] ds_add_f32 v2, v3 | exec=1 lds@0=0x7fc00001 v3=0x7f800002 | lds@0=0x7fc00001
        [gfx1201] global_atomic_add_f32 v[2:3], v4, off
            | v2=0x1000 exec=1 m@0=0x7fc00001 v4=0x7f800002 | m@0=0x7fc00002
        [gfx1100] global_atomic_add_f32 v[2:3], v4, off
            | v2=0x1000 exec=1 m@0=0x7fc00001 v4=0x7f800002 | m@0=0x7fc00001
        ",
    );
}

#[test]
fn minima_and_maxima_change_their_rules_with_gfx12() {
    check_table(
        "
        [gfx900 gfx1100] ds_min_f32 v2, v3 | exec=1 lds@0=1.0f v3=0x7f800002 | lds@0=0x7fc00002
        [gfx1201] ds_min_num_f32 v2, v3 | exec=1 lds@0=1.0f v3=0x7f800002 | lds@0=1.0f
        [gfx1201] ds_min_num_f32 v2, v3 | exec=1 lds@0=0x7fc00001 v3=0x7f800002 | lds@0=0x7fc00002
        [gfx1100] ds_max_f32 v2, v3 | exec=1 mode=0 lds@0=-1.0f v3=5 | lds@0=5
        [gfx1100] ds_max_f32 v2, v3 | exec=1 mode=0 lds@0=3 v3=5 | lds@0=3
        [gfx1201] ds_max_num_f32 v2, v3 | exec=1 mode=0 lds@0=-1.0f v3=5 | lds@0=0
        [gfx1100] ds_cmpstore_f32 v2, v3, v4 | exec=1 mode=0 lds@0=3 v3=0x80000005 | lds@0=0x80000000
        ",
    );
}
