//! The fp8 and WMMA passes by their results: the input on B0 against the output on A0.

use super::*;

/// The same numbers on every run.
fn random(mut state: u32) -> impl FnMut() -> u32 {
    move || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let word = (state >> ((state >> 28) + 4) ^ state).wrapping_mul(277_803_737);
        word >> 22 ^ word
    }
}

/// Runs `conversion` on each word of the input in v2, with the next in v3 and 0x44332211 in v4, which it stores.
fn convert(conversion: &str, input: &[u32]) -> Vec<u32> {
    let lines = format!(
        "v_lshlrev_b32 v1, 2, v0; s_mov_b32 s4, {}; s_mov_b32 vcc_lo, 0x55; .Lagain: global_load_b32 v2, v1, s[8:9];
         global_load_b32 v3, v1, s[8:9] offset:4; v_mov_b32 v4, 0x44332211; s_wait_loadcnt 0; {conversion};
         global_store_b32 v1, v4, s[10:11]; v_add_nc_u32 v1, 128, v1; s_add_co_i32 s4, s4, -1; s_cmp_lg_u32 s4, 0;
         s_cbranch_scc1 .Lagain; v_mov_b32 v4, vcc_lo; global_store_b32 v1, v4, s[10:11]; s_endpgm",
        input.len().div_ceil(32)
    );
    let comparison = compare(&program("gfx1250", &lines), &[]);
    assert_eq!(comparison.patches.len(), 1);
    output_of_both(&comparison, input)
}

/// Zeros, infinities, NaNs, every tie and its neighbours from below the subnormals to past the largest, and noise.
fn hard_floats() -> Vec<u32> {
    let special = [0, 1 << 31, 1, 0x7f80_0000, 0xff80_0000, 0x7fc0_0000, 0xffc0_0001, 0x7f80_0001, 0xbf80_0000];
    let steps = (107 << 4..145 << 4).map(|step: u32| step << 19).flat_map(|tie| [tie - 1, tie, tie + 1]);
    special.into_iter().chain(steps).chain(std::iter::repeat_with(random(1)).take(100)).collect()
}

#[test]
fn every_byte_widens_as_on_b0() {
    for byte in 0..4 {
        let input: Vec<u32> = (0..256u32).map(|code| (0x5a5a_5a00 | code).rotate_left(8 * byte)).collect();
        let output = convert(&format!("v_cvt_f32_fp8_e64 v4, v2 byte_sel:{byte} clamp"), &input);
        let values = [0, 1, 8, 0x78, 0xfe].map(|code| f32::from_bits(output[code]));
        assert_eq!((values, output[0xff]), ([0.0, 0.5f32.powi(17), 0.5f32.powi(14), 1.0, 114_688.0], 0x7fa3_d000));
    }
}

#[test]
fn pairs_narrow_as_on_b0() {
    let input = [1.0f32, 1.0625, 1.1875, 1e9, f32::NAN, -1.0].map(f32::to_bits);
    let output = convert("v_cvt_pk_fp8_f32 v4.l, v2, v3 clamp", &input);
    assert_eq!(output[..5], [0x4433_7878, 0x4433_7a78, 0x4433_fe7a, 0x4433_fffe, 0x4433_00ff]);
    for operands in ["v4.l, v2, v3", "v4.h, -v2, |v3|", "v4.h, v4, 2.0", "v4.l, s4, -|v2|"] {
        convert(&format!("v_cvt_pk_fp8_f32 {operands} clamp"), &hard_floats());
    }
}

#[test]
fn stochastic_rounding_is_as_on_b0() {
    let output = convert("v_cvt_sr_fp8_f32 v4, v2, v3 byte_sel:2 clamp", &[0x3f80_0001, u32::MAX, 0x3f8f_ffff, 0]);
    assert_eq!([output[0], output[2]], [0x4479_2211, 0x4478_2211]);
    for operands in ["v4, v2, v3", "v4, |v2|, -1 byte_sel:1", "v4, v2, 0 byte_sel:3"] {
        convert(&format!("v_cvt_sr_fp8_f32 {operands} clamp"), &hard_floats());
    }
}

/// Loads A from v16, B from v32, C from v48 and scales from v4, and stores D from v64. Each sum is exact, so that one
/// rounding and two give the same.
fn multiply(wmma: &str, a: fn(u32) -> u32, b: fn(u32) -> u32, c: fn(u32) -> u32) {
    let mut next = random(7);
    let scales: fn(u32) -> u32 = |bits| 0x7e7e_7e7e + (bits & 0x0101_0101);
    let rows = [(16..32, a), (32..48, b), (48..64, c), (4..8, scales)];
    let rows: Vec<_> = rows.into_iter().flat_map(|(registers, make)| registers.map(move |it| (it, make))).collect();
    let input: Vec<u32> = rows.iter().flat_map(|(_, make)| [(); 32].map(|()| make(next()))).collect();
    let load = |(row, (register, _)): (usize, &(u32, _))| {
        format!("global_load_b32 v{register}, v1, s[8:9] offset:{};", 128 * row)
    };
    let loads: String = rows.iter().enumerate().map(load).collect();
    let clears: String = (64..80).map(|register| format!("v_mov_b32 v{register}, 0;")).collect();
    let stores: String =
        (0..16).map(|row| format!("global_store_b32 v1, v{}, s[10:11] offset:{};", 64 + row, 128 * row)).collect();
    let nops = "v_nop;".repeat(8);
    let lines = format!("v_lshlrev_b32 v1, 2, v0; {clears} {loads} s_wait_loadcnt 0; {wmma}; {nops} {stores} s_endpgm");
    let comparison = compare(&program("gfx1250", &lines), &[]);
    assert_eq!(comparison.patches.len(), 1, "{wmma}");
    assert!(output_of_both(&comparison, &input).iter().filter(|&&word| word != 0).count() > 100, "{wmma}");
}

/// Bytes that are ±1 or ±1.5 in E4M3, and ±0.5 or ±1 in E5M2.
fn bytes(bits: u32) -> u32 {
    0x3838_3838 | bits & 0x8484_8484
}

fn floats(bits: u32) -> u32 {
    f32::from(bits as i8).to_bits()
}

#[test]
fn deep_products_split_along_k() {
    let halves = |bits| 0x4400_4400 | bits & 0x8300_8300;
    for kinds in ["fp8_fp8", "fp8_bf8", "bf8_fp8", "bf8_bf8"] {
        for c in ["v[48:55]", "v[48:55] neg_lo:[0,0,1] neg_hi:[0,0,1]", "1.0 matrix_a_reuse"] {
            multiply(&format!("v_wmma_f32_16x16x128_{kinds} v[64:71], v[16:31], v[32:47], {c}"), bytes, bytes, floats);
        }
        multiply(&format!("v_wmma_f16_16x16x128_{kinds} v[64:67], v[16:31], v[32:47], v[48:51]"), bytes, bytes, halves);
    }
}

#[test]
fn tall_products_split_along_m() {
    for c in ["v[48:63]", "v[48:63] neg_lo:[0,0,1]", "1.0"] {
        multiply(&format!("v_wmma_f32_32x16x128_f4 v[64:79], v[16:31], v[32:39], {c}"), |it| it, |it| it, floats);
    }
}

#[test]
fn scales_of_sixteen_become_two_products() {
    type Finite = fn(u32) -> u32;
    let formats: [(&str, u32, Finite); 3] = [("FP8", 16, bytes), ("FP6", 12, |it| it), ("FP4", 8, |it| it)];
    for (of_a, a_size, a) in formats {
        for ((of_b, b_size, b), rest) in
            formats.into_iter().zip(["", "matrix_a_scale:MATRIX_SCALE_ROW1", "neg_lo:[0,0,1]"])
        {
            let wmma = format!(
                "v_wmma_scale16_f32_16x16x128_f8f6f4 v[64:71], v[16:{}], v[32:{}], v[48:55], v[4:5], v[6:7] \
                 matrix_a_fmt:MATRIX_FMT_{of_a} matrix_b_fmt:MATRIX_FMT_{of_b} {rest}",
                15 + a_size,
                31 + b_size
            );
            multiply(&wmma, a, b, floats);
        }
    }
}

#[test]
fn an_infinity_in_b_meets_none_of_the_zeros() {
    let wmma = "v_wmma_scale16_f32_16x16x128_f8f6f4 v[64:71], v[16:31], v[32:47], v[48:55], v[4:5], v[6:7] \
                matrix_b_fmt:MATRIX_FMT_BF8";
    // A is 1, and some of B are infinite.
    multiply(wmma, |_| 0x3838_3838, |bits| if bits % 64 == 0 { 0x3838_387c } else { 0x3838_3838 }, floats);
}

#[test]
fn a_product_that_two_cannot_stand_for_is_refused() {
    let reason = |line: &str| refusal(&program("gfx1250", line), &[]);
    assert!(reason("v_wmma_f32_16x16x128_fp8_fp8 v[8:15], v[0:15], v[16:31], 0").contains("overlaps A or B"));
    let scaled = "v_wmma_scale16_f32_16x16x128_f8f6f4 v[64:71], v[16:31], v[32:47], 0, s[4:5], v[6:7]";
    assert!(reason(scaled).contains("a scale is not in VGPRs"));
}

#[test]
fn only_valu_instructions_fill_the_slots_after_an_integer_product() {
    let nops = |between: &str| {
        let lines =
            format!("v_wmma_i32_16x16x64_iu8 v[16:23], v[0:7], v[8:15], 0; {between}; v_mov_b32 v3, 0; s_endpgm");
        listed(&compare(&program("gfx1250", &lines), &[])).iter().filter(|line| *line == "v_nop").count()
    };
    assert_eq!(["s_nop 0", "v_mov_b32 v30, 0; s_mov_b32 s0, 0", "s_cbranch_scc0 0"].map(nops), [8, 7, 0]);
}
