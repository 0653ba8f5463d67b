//! The integer arithmetic against the host's, and against values worked out by hand.

use std::array::from_fn;
use std::f64::consts::FRAC_PI_2;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wavestep_code::isa::Family;

use super::elementary::ESTIMATE_ERROR;
use super::*;
use crate::state::mode::{Exceptions, Mode};
use crate::tests::valu::Random;

/// Bits with few or many ones in the fraction, so that ties, denormals and special values all turn up.
fn awkward<T: Float + std::fmt::Debug>() -> impl Strategy<Value = T> {
    let format = T::FORMAT;
    let top = format.exponent_mask() >> format.fraction_bits;
    let exponent = prop_oneof![0..=top, 0..3u64, top - 2..=top, top / 2 - 12..top / 2 + 12];
    (any::<u64>(), exponent, 0..=format.fraction_bits).prop_map(move |(random, exponent, zeros)| {
        T::from_bits(random >> zeros << zeros & !format.exponent_mask() | exponent << format.fraction_bits)
    })
}

fn same<T: Float>(ours: T, host: T) -> bool {
    ours == host || (ours.is_nan() && host.is_nan())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn f32_arithmetic_is_the_hosts(a in awkward::<F32>(), b in awkward::<F32>(), c in awkward::<F32>()) {
        let (env, x, y, z) = (Env::ieee(), a.to_host(), b.to_host(), c.to_host());
        prop_assert!(same(env.add(a, b), F32::from_host(x + y)));
        prop_assert!(same(env.mul(a, b), F32::from_host(x * y)));
        prop_assert!(same(env.fma(a, b, c), F32::from_host(libm::fmaf(x, y, z))));
        prop_assert!(same(env.convert(a), F16(half::f16::from_f32(x).to_bits().into())));
        prop_assert!(same(env.convert(a), Bf16(half::bf16::from_f32(x).to_bits().into())));
        prop_assert!(same(env.convert(a), F16::from_host(x)) && same(env.convert(a), Bf16::from_host(x)));
    }

    #[test]
    fn f64_arithmetic_is_the_hosts(a in awkward::<F64>(), b in awkward::<F64>(), c in awkward::<F64>()) {
        let (env, x, y, z) = (Env::ieee(), a.to_host(), b.to_host(), c.to_host());
        prop_assert!(same(env.sub(a, b), F64::from_host(x - y)));
        prop_assert!(same(env.fma(a, b, c), F64::from_host(libm::fma(x, y, z))));
        prop_assert!(same(env.fma(a, b, -env.mul(a, b)), F64::from_host(libm::fma(x, y, -(x * y)))));
        prop_assert!(same(env.convert(a), F32::from_host(x as f32)));
    }
}

/// Mostly of ordinary size, since the quick form declines the rest.
fn random_code(random: &mut Random, format: FloatFormat) -> u32 {
    let (bits, exponent) = (random.next(), format.one() + ((random.next() % 8) << format.fraction_bits));
    let near_one = bits & !format.exponent_mask() | (exponent - (4 << format.fraction_bits));
    let choices = [bits, bits & format.sign_bit(), bits & !format.exponent_mask(), near_one & !3, near_one, near_one];
    (random.pick(&choices) & (format.sign_bit() | format.magnitude_mask())) as u32
}

#[test]
fn the_quick_dot_adder_agrees_with_the_plain_one() {
    let (mut random, [f16, bf16, f32]) = (Random(1), [FloatFormat::F16, FloatFormat::BF16, FloatFormat::F32]);
    let halves = [([f16; 2], f32), ([f16; 2], f16), ([bf16; 2], f32), ([bf16; 2], bf16)];
    let kinds = [(Family::Gfx11, 2), (Family::Gfx12, 2), (Family::Gfx12, 4)].into_iter();
    let cases = kinds.flat_map(|kind| halves.map(|formats| (kind, formats)));
    for ((family, count), (factors, sum)) in
        cases.chain([((Family::Gfx12, 8), ([FloatFormat::FP8, FloatFormat::BF8], f32))])
    {
        let (adder, mut trusted) = (DotAdder::new(Mode::new(family, 0), factors, sum).unwrap(), 0);
        for _ in 0..6000 {
            let [a, b] = factors.map(|format| (0..count).map(|_| random_code(&mut random, format)).collect::<Vec<_>>());
            let before = random_code(&mut random, sum);
            let (product, wide) = (|at: usize| [adder.decode(0, a[at]), adder.decode(1, b[at])], adder.widened(before));
            let (after, is_doubtful) = match count {
                2 if adder.is_gfx11() => adder.add_quickly::<2, true>(from_fn(product), wide),
                2 => adder.add_quickly::<2, false>(from_fn(product), wide),
                4 => adder.add_quickly::<4, false>(from_fn(product), wide),
                _ => adder.add_quickly::<8, false>(from_fn(product), wide),
            };
            if adder.are_finite(0, &a) && adder.are_finite(1, &b) && !is_doubtful {
                assert_eq!(adder.narrowed(after), adder.add(&a, &b, before), "{adder:?}: {a:x?} {b:x?} {before:x}");
                trusted += 1;
            }
        }
        assert!(trusted > 3000, "{adder:?}: {trusted}");
    }
}

#[test]
fn estimates_are_within_their_bound() {
    type Function = fn(&Env, f64) -> f64;
    let ranges: [(Function, f64, f64); 6] = [
        (Env::exp2, -160.0, 160.0),
        (Env::log2, 0.5, 2.0),
        (Env::log2, 1e-45, 1e-38),
        (Env::sin, -FRAC_PI_2, FRAC_PI_2),
        (Env::tanh, -1.0, 1.0),
        (Env::tanh, 0.0, 100.0),
    ];
    let (exact, quick) = (Env::ieee(), Env::quick(Env::ieee().mode()));
    for (function, from, to) in ranges {
        for x in (0..=6400).map(|step| from + (to - from) * f64::from(step) / 6400.0) {
            let (expected, estimate) = (function(&exact, x), function(&quick, x));
            assert!((estimate - expected).abs() <= ESTIMATE_ERROR * expected.abs(), "{x}: {estimate} for {expected}");
        }
    }
}

#[test]
fn every_f16_widens_exactly() {
    for bits in 0..=u16::MAX {
        let expected = F32::from_host(half::f16::from_bits(bits).to_f32());
        assert!(same(F32::from_host(F16(bits.into()).to_host()), expected), "{bits:#x}");
        assert!(same(Env::ieee().convert(F16(bits.into())), expected), "{bits:#x}");
    }
}

#[test]
fn narrow_formats_have_their_published_ranges() {
    let ranges = [
        (FloatFormat::FP8, 448.0, -9),
        (FloatFormat::BF8, 57344.0, -16),
        (FloatFormat::FP8_FNUZ, 240.0, -10),
        (FloatFormat::BF8_FNUZ, 57344.0, -17),
        (FloatFormat::UE5M3, 114688.0, -17),
        (FloatFormat::FP6, 7.5, -3),
        (FloatFormat::BF6, 28.0, -4),
        (FloatFormat::FP4, 6.0, -1),
    ];
    for (format, largest, smallest_power) in ranges {
        assert_eq!((format.to_f64(format.largest()), format.to_f64(1)), (largest, libm::scalbn(1.0, smallest_power)));
        for bits in 0..1 << format.width() {
            let (value, expected) = (Small::new(format).value(bits as u32), format.to_f64(bits) as f32);
            assert!(same(F32::from_host(value), F32::from_host(expected)), "{format:?}: {bits:#x}");
        }
        for bits in (0..1 << format.width()).filter(|&bits| !format.to_f64(bits).is_nan()) {
            assert_eq!(Env::ieee().encode(format, format.decode(bits)), bits, "{format:?}");
        }
    }
}

#[test]
fn each_rounding_mode_goes_its_way() {
    let (one, tiny, huge) = (F32(0x3f80_0000), F32(0x3080_0000), F32(0x7f7f_ffff));
    let expected = [
        [0x3f80_0000, 0xbf80_0000, 0x7f80_0000, 0],
        [0x3f80_0001, 0xbf80_0000, 0x7f80_0000, 0],
        [0x3f80_0000, 0xbf80_0001, 0x7f7f_ffff, 0x8000_0000],
        [0x3f80_0000, 0xbf80_0000, 0x7f7f_ffff, 0],
    ];
    for (field, expected) in (0..).zip(expected) {
        let env = Env::new(Mode::new(Family::Gfx9, field));
        let results = [env.add(one, tiny), env.sub(-one, tiny), env.add(huge, huge), env.sub(one, one)];
        assert_eq!(results.map(|result| result.0), expected, "rounding {field}");
    }
}

#[test]
fn exceptions_are_those_of_ieee_754() {
    let raised = |a: u32, b: u32| {
        let env = Env::ieee();
        env.mul(F32(a), F32(b));
        env.raised()
    };
    assert_eq!(raised(0x4000_0000, 0x4040_0000), Exceptions::empty());
    assert_eq!(raised(0x3f80_0001, 0x3f80_0001), Exceptions::INEXACT);
    assert_eq!(raised(0x7f00_0000, 0x7f00_0000), Exceptions::OVERFLOW | Exceptions::INEXACT);
    assert_eq!(raised(0x0080_0001, 0x3f00_0000), Exceptions::UNDERFLOW | Exceptions::INEXACT);
    assert_eq!(raised(1, 0x4000_0000), Exceptions::INPUT_DENORMAL);
    assert_eq!(raised(0, 0x7f80_0000), Exceptions::INVALID);
    assert_eq!(raised(0x7f80_0001, 0), Exceptions::INVALID);
    assert_eq!(raised(0x7fc0_0000, 0), Exceptions::empty());
}
