//! WMMA against what a gfx1100 and a gfx1201 gave, as AMD's rocjitsu records it in `tests/fixtures/float_dot` and
//! `tests/rdna_*_test.cpp`.

use super::*;

/// A in v0 to v7, B in v8 to v15, C in v16 to v23, D in v24 to v31 and indices in v32, each with one value throughout.
fn uniform(target: &str, text: &str, values: [u32; 5]) -> u32 {
    let mut bench = Bench::new(isa(target), text);
    (0..33).for_each(|index| bench.registers.lanes_mut(File::Vector, index).fill(values[usize::from(index / 8)]));
    bench.run().registers.lanes(File::Vector, 24)[0]
}

#[test]
fn gfx11_misses_sums_of_small_integers() {
    let first_row =
        [0xbfff_ffc0, 0xc277_fffe, 0xc1a0_0002, 0xc2c2_0000, 0xc217_ffff, 0x42f6_0000, 0xc2f8_0000, 0x4258_0000];
    for (target, d) in [("gfx1100", "v[16:23]"), ("gfx1100/64", "v[16:19]"), ("gfx1151", "v[16:23]")] {
        for format in ["f16", "bf16"] {
            let mut bench = Bench::new(isa(target), &format!("v_wmma_f32_16x16x16_{format} {d}, v[0:7], v[8:15], {d}"));
            for (matrix, factor, range) in [(Matrix::A, 7, 17), (Matrix::B, 11, 17), (Matrix::C, 13, 129)] {
                bench.fill(matrix, |[_, row, column]| (row * 16 + column) as i32 * factor % range - range / 2);
            }
            assert_eq!(bench.run().registers.lanes(File::Vector, 16)[..8], first_row, "{target} {format}");
        }
    }
}

#[test]
fn gfx12_adds_in_an_order_that_depends_on_the_wave_size() {
    // The factors as they lie in lanes 0, 16 and so on.
    let a = "c6e1 b1ea d31d 2d4f 4a45 d1f1 3362 c244 4a75 443e 5623 4ec3 57c7 b82e cf34 3660";
    let b = "d36c c886 2f3d 30a3 d070 b2cb 4759 cf27 4ed4 3c97 ae37 b63f 35f0 3a25 b0d8 405a";
    let cases = [
        ("gfx1201", "v[16:23], v[0:3], v[8:11], v[16:23]", 0x43df_c44b),
        ("gfx1201/64", "v[16:19], v[0:1], v[8:9], v[16:19]", 0x43df_c44a),
    ];
    for (target, operands, expected) in cases {
        let mut bench = Bench::new(isa(target), &format!("v_wmma_f32_16x16x16_f16 {operands}"));
        let per_lane = 256 / bench.registers.lane_count();
        for (first, codes) in [(0, a), (8, b)] {
            for (at, code) in codes.split(' ').enumerate() {
                let lanes = bench.registers.lanes_mut(File::Vector, first + (at % per_lane / 2) as u16);
                lanes[at / per_lane * 16] |= u32::from_str_radix(code, 16).unwrap() << (at % 2 * 16);
            }
        }
        bench.set_code(Matrix::C, [0; 3], 0xbf6b_a3b9);
        assert_eq!(bench.run().registers.lanes(File::Vector, 16)[0], expected, "{target}");
    }
}

#[test]
fn narrow_results_signs_and_nans_are_as_captured() {
    let (dense, sparse) = ("v[24:31], v[0:1], v[8:9], v[16:23]", "v[0:3], v[8:15], v32 index_key:1");
    let indices = 0xeedd_c988;
    let cases = [
        (format!("v_wmma_f32_16x16x16_fp8_bf8 {dense}"), [0x0138_40b8, 0x407b_3c01, 0xbf00_0000, 0, 0], 0x4860_01e0),
        (format!("v_wmma_f32_16x16x16_bf8_bf8 {dense}"), [0x7c7c_7c7c, 0, 0xffc5_4321, 0, 0], 0xffc0_0a3d),
        (
            format!("v_wmma_f32_16x16x16_fp8_fp8 {dense} neg_lo:[0,0,1]"),
            [0x3838_3838, 0x3838_3838, 0x3f80_0000, 0, 0],
            0x4188_0000,
        ),
        ("v_wmma_f32_16x16x16_f16 v[24:31], v[0:3], v[8:11], -1".into(), [0; 5], 0xffff_ffff),
        (
            format!("v_swmmac_f32_16x16x32_f16 v[24:31], {sparse} neg_hi:[0,1,0]"),
            [0xbc00_3c00, 0x4200_4000, 0, 0xbf00_0000, indices],
            0x422e_0000,
        ),
        // Each step adds 1 to 256, and is truncated to bf16.
        (
            format!("v_swmmac_bf16_16x16x32_bf16 v[24:27], {sparse}"),
            [0x3f00_3f00, 0x3f00_3f00, 0, 0x4380_4380, 0x4444_4444],
            0x4380_4380,
        ),
    ];
    for (text, values, expected) in cases {
        assert_eq!(uniform("gfx1201", &text, values), expected, "{text}");
    }
    let text = "v_wmma_f16_16x16x16_f16 v[24:31], v[0:7], v[8:15], v[16:23] op_sel:[0,0,1]";
    assert_eq!(uniform("gfx1100", text, [0xbc00_3c00, 0x4200_4000, 0xc000_3c00, 0x1357_9bdf, 0]), 0xc900_9bdf);
}

/// Worked out by hand from the steps that rocjitsu's README gives.
#[test]
fn a_clamped_integer_sum_saturates_after_each_step() {
    // 1 is added at k = 0, which saturates, and taken away at this k. Within the same step the two cancel.
    let cases = [
        ("gfx1100", "16_iu8 v[16:23], v[0:3], v[8:11], v[16:23]", 1, 2),
        ("gfx1100", "16_iu4 v[16:23], v[0:1], v[8:9], v[16:23]", 3, 4),
        ("gfx1201", "16_iu8 v[16:23], v[0:1], v[8:9], v[16:23]", 7, 8),
        ("gfx1201/64", "16_iu8 v[16:19], v0, v8, v[16:19]", 7, 8),
        ("gfx1201", "32_iu4 v[16:23], v[0:1], v[8:9], v[16:23]", 15, 16),
    ];
    for (target, rest, same_step, later_step) in cases {
        for (taken_at, expected) in [(same_step, i32::MAX), (later_step, i32::MAX - 1)] {
            let mut bench = Bench::new(isa(target), &format!("v_wmma_i32_16x16x{rest} neg_lo:[1,1,0] clamp"));
            bench.fill(Matrix::A, |[_, _, k]| i32::from(k == 0) - i32::from(k == taken_at));
            bench.fill(Matrix::B, |_| 1).fill(Matrix::C, |_| i32::MAX).run();
            assert_eq!(bench.result([0; 3]), f64::from(expected), "{target} {rest} {taken_at}");
        }
    }
}
