//! The other tests use only the best host that the processor has. These try all that it has.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::portable::Portable;
use super::{Any, Baseline, CHUNK_LANES, Host, Lanes, chunk, lanes};

fn agrees(host: impl Host, a: Lanes, b: Lanes, bits: u32) {
    let (first, second) = (chunk(a), chunk(b));
    assert_eq!(host.signs(first), Portable.signs(first));
    assert_eq!(lanes(host.either(first, second)), lanes(Portable.either(first, second)));
    assert_eq!(lanes(host.select(bits, first, second)), lanes(Portable.select(bits, first, second)));
    assert_eq!(lanes(host.mask(bits)), std::array::from_fn(|at| (bits >> at & 1).wrapping_neg()));

    let partly = Portable.select(bits, chunk(b.map(|step| step.wrapping_add(bits))), first);
    assert_eq!(lanes(host.differences(partly, bits, second)), lanes(Portable.differences(partly, bits, second)));

    let (mut narrow, mut wide, one) = (Any::none(), Any::none(), host.mask(1 << (bits % 32)));
    for mask in [one, host.mask(0)] {
        host.note(&mut narrow, mask);
        host.join([mask; 2]).into_iter().for_each(|half| host.note_wide(&mut wide, half));
    }
    assert_eq!([narrow, wide].map(|any| host.is_set(any)), [bits % 32 < CHUNK_LANES as u32; 2]);

    let joined = host.join([first, second]);
    assert_eq!(host.split(joined).map(lanes), [a, b]);
    let [mut ours, mut expected]: [[u64; CHUNK_LANES]; 2] = bytemuck::cast([joined, Portable.join([first, second])]);
    ours.sort_unstable();
    expected.sort_unstable();
    assert_eq!(ours, expected);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_host_agrees_with_the_portable_one(a: Lanes, b: Lanes, bits: u32) {
        agrees(Baseline, a, b, bits);
        #[cfg(target_arch = "x86_64")]
        {
            use super::x86::{Avx2, Avx512};
            if is_x86_feature_detected!("avx2") {
                // SAFETY: just detected.
                agrees(unsafe { Avx2::new() }, a, b, bits);
            }
            if is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512dq") {
                // SAFETY: likewise.
                agrees(unsafe { Avx512::new() }, a, b, bits);
            }
        }
    }
}
