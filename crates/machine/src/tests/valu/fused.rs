//! Fused multiply-adds against libm's. WebAssembly has none, so in a browser this tests the ways round that.

use wavestep_code::isa::File;

use super::{Random, fresh_registers, isa, parse, run};
use crate::semantics::float::{F32, F64, Float, unfused};

/// With few bits set and a narrow range of exponents, so that sums cancel, tie and underflow.
fn awkward<T: Float>(random: &mut Random, exponent: u64) -> T {
    let format = T::FORMAT;
    let sparse = random.next() & random.next() & random.next() & random.next();
    let (any, place) = (random.next(), random.next() % u64::from(format.fraction_bits));
    let fraction = random.pick(&[sparse, !sparse, any, 1 << place, !0 << place, 0]) & format.fraction_mask();
    T::from_bits(
        random.next() & format.sign_bit() | exponent << format.fraction_bits & format.exponent_mask() | fraction,
    )
}

fn operands<T: Float>(random: &mut Random) -> [T; 3] {
    let (bias, precision) = (T::FORMAT.bias as u64, u64::from(T::FORMAT.fraction_bits) + 1);
    let [a, b] = random.pick(&[[bias, bias], [bias, bias], [bias / 2, bias / 2], [0, bias], [2 * bias, bias], [1, 1]]);
    let distance = random.pick(&[0, 1, precision - 1, precision, precision + 1, 2 * precision]);
    let c = random.pick(&[(a + b + distance).saturating_sub(bias), (a + b).saturating_sub(bias + distance)]);
    [a, b, c].map(|exponent| awkward(random, exponent))
}

/// All lanes get the same operands, since one that is in doubt sends its neighbours down the exact path too.
fn check<T: Float>(text: &str, exact: impl Fn([T; 3]) -> T) {
    let (isa, mut random) = (isa("gfx1100"), Random(7));
    let (instruction, mut registers) = (parse(isa, text), fresh_registers(isa));
    for _ in 0..20_000 {
        let sources = operands::<T>(&mut random);
        for (first, source) in [2, 4, 6].into_iter().zip(sources) {
            registers.lanes_mut(File::Vector, first).fill(source.bits() as u32);
            registers.lanes_mut(File::Vector, first + 1).fill((source.bits() >> 32) as u32);
        }
        run(isa, &instruction, &mut registers);
        let [low, high] = [0, 1].map(|index| u64::from(registers.lanes(File::Vector, index)[30]));
        let (result, expected) = (T::from_bits(low | high << 32), exact(sources));
        assert!(result == expected || result.is_nan() && expected.is_nan(), "{text}: {:x?}", sources.map(T::bits));
    }
}

#[cfg_attr(target_arch = "wasm32", wasm_bindgen_test::wasm_bindgen_test)]
#[cfg_attr(not(target_arch = "wasm32"), test)]
fn fused_multiply_adds_round_once() {
    check("v_fma_f32 v0, v2, v4, v6", |sources: [F32; 3]| {
        let [a, b, c] = sources.map(F32::to_host);
        F32::from_host(libm::fmaf(a, b, c))
    });
    check("v_fma_f64 v[0:1], v[2:3], v[4:5], v[6:7]", |sources: [F64; 3]| {
        let [a, b, c] = sources.map(F64::to_host);
        F64::from_host(libm::fma(a, b, c))
    });
}

#[test]
fn the_unfused_f64_sum_is_exact_unless_it_says_otherwise() {
    let (mut random, mut trusted) = (Random(1), 0);
    for _ in 0..300_000 {
        let [a, b, c] = operands::<F64>(&mut random).map(F64::to_host);
        let (result, is_doubtful) = unfused::fma(a, b, c);
        if !is_doubtful && !result.is_nan() {
            assert_eq!(result.to_bits(), libm::fma(a, b, c).to_bits(), "{a:e} * {b:e} + {c:e}");
            trusted += 1;
        }
    }
    assert!(trusted > 75_000, "only {trusted} results were trusted");
}
