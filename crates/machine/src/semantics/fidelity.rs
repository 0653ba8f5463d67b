//! What the results of each family of operations rest on. `docs/fidelity.md` and the Instruction panel both show this.

use std::ops::RangeInclusive;

use Basis::{Capture, Choice, Manual};
use wavestep_code::isa::Family::{Gfx7, Gfx11, Gfx12, Gfx90a, Gfx101, Gfx103, Gfx115, Gfx908};
use wavestep_code::isa::{Family, Instruction};

use super::op::{Support, support};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// Others have published what one chip of the generation gave.
    Capture,
    /// AMD's manuals, or LLVM where they are silent.
    Manual,
    /// No source settles it.
    Choice,
}

#[derive(Debug)]
pub struct Provenance {
    pub chips: RangeInclusive<Family>,
    pub basis: Basis,
    /// What Wavestep gives.
    pub note: &'static str,
}

pub(crate) struct Group {
    #[cfg_attr(any(not(test), target_arch = "wasm32"), expect(dead_code, reason = "only the docs have it"))]
    pub title: &'static str,
    /// Separated by spaces. A mnemonic belongs here if it has all the pieces, between stars, of one of them.
    patterns: &'static str,
    /// The first that has a chip counts. The last has all.
    pub rows: &'static [Provenance],
}

const fn row(chips: RangeInclusive<Family>, basis: Basis, note: &'static str) -> Provenance {
    Provenance { chips, basis, note }
}

const fn group(title: &'static str, patterns: &'static str, rows: &'static [Provenance]) -> Group {
    Group { title, patterns, rows }
}

pub(crate) const ALL: RangeInclusive<Family> = Gfx7..=Family::NEWEST;

/// The first group that has a mnemonic counts.
#[rustfmt::skip]
pub(crate) static GROUPS: &[Group] = &[
    group("Tensor copies", "tensor_", &[
        row(ALL, Manual, "Exact, and finished at once. Where sources are silent or disagree, as at the edge of an \
            iterated tile and past the end of LDS, the manual's page on tensor copies lists our choices."),
    ]),
    group("Multicast loads", "cluster_load", &[
        row(ALL, Choice, "Each is a plain load by the wave that issues it, whatever its mask. Hardware gives the same if \
            every workgroup in the mask makes the same load."),
    ]),
    group("`global_atomic_ordered_add_b64`", "_ordered_add", &[
        row(ALL, Manual, "Exact. The driver sets where the id wraps, and 12 bits is our choice."),
    ]),
    group("Integer matrix multiplies", "mma*_i32_ mfma*_i32_", &[
        row(Gfx11..=Gfx115, Capture, "Exact. `clamp` saturates after every two products of bytes, or four of nibbles."),
        row(Gfx12..=Gfx12, Capture, "Exact. `clamp` saturates after each half of the products."),
        row(ALL, Manual, "Exact. `clamp` saturates the whole sum."),
    ]),
    group("Float matrix multiplies", "mma mfma", &[
        row(Gfx11..=Gfx115, Capture, "Two products at a time, each step as in `v_dot2`. Even a sum of small integers \
            can be off in its last bits. A 16-bit D is rounded after each step."),
        row(Gfx12..=Gfx12, Capture, "Four products at a time, or eight of 8-bit floats, each step as in `v_dot2`. A \
            16-bit D is rounded after each step."),
        row(ALL, Choice, "Products are added to C one by one in the order of k, in f32, or in f64 for the f64 and \
            scaled forms. A 16-bit D is rounded at the end. Hardware adds several at once, so last bits can differ."),
    ]),
    group("Float dot products", "v_*dot*_f v_*dot*_bf", &[
        row(Gfx11..=Gfx115, Capture, "Terms are cut to 24 bits below the largest product, and each product whose sign \
            is not the sum's loses one more unit: 4 × 1 − 4 × 1 is −2^−22. f32 and bf16 denormals are flushed. A NaN \
            factor gives `0xffc00a3d`."),
        row(Gfx12..=Gfx12, Capture, "Terms are rounded down to 24 bits below the largest product, and their total is \
            rounded once. Denormals are kept. A NaN factor gives `0xffc00a3d`."),
        row(ALL, Choice, "Each product is added in turn with an f32 fused multiply-add."),
    ]),
    group("Float atomics", "atomic*_f atomic*_bf ds_*_f16 ds_*_bf16 ds_*_f32 ds_*_f64", &[
        row(Gfx12..=Gfx12, Capture, "A sum of two NaNs is the incoming one. Minima and maxima pass over any NaN. LDS \
            flushes denormals as MODE says, and memory keeps them."),
        row(Gfx11..=Gfx115, Capture, "In LDS a sum of two NaNs is the incoming one. In minima and maxima a signalling \
            NaN wins. LDS flushes denormals as MODE says; that memory keeps them is from LLVM."),
        row(Gfx908..=Gfx90a, Manual, "As on the other chips, but an f32 sum in memory flushes denormals, as LLVM has it."),
        row(ALL, Manual, "Sums round to nearest even. Before gfx12 a signalling NaN wins a minimum or maximum. LDS \
            flushes denormals as MODE says; that memory keeps them is our choice."),
    ]),
    group("Stochastic rounding", "cvt*_sr_", &[
        row(Gfx12..=Gfx12, Capture, "The top 20 bits of the random source, or 21 for bf8, are added below the result's \
            last place, a denormal's too, and the sum is truncated."),
        row(ALL, Choice, "The top bits of the random source are added below the last place of a normal result, and the \
            sum is truncated. The packed 16-bit forms use its lower half for the first number."),
    ]),
    group("Scaled conversions", "cvt_scale", &[
        row(ALL, Choice, "Rounded as in the manuals. A scale of 255 gives NaN, and fp6 and fp4 take their largest \
            number for an infinity or a NaN. `scale_sel` is as Composable Kernel lists it and AITER uses it."),
    ]),
    group("Conversions of fp8 and bf8", "cvt*_fp8 cvt*_bf8", &[
        row(Gfx12..=Gfx12, Capture, "Every NaN becomes `0xff` in fp8, `0xfe` in bf8 and `0xffc00000` in f32. An \
            infinity becomes NaN in fp8, even with FP16_OVFL."),
        row(ALL, Manual, "Rounded to nearest even. That an infinity becomes NaN in fp8, even with FP16_OVFL, is our \
            choice."),
    ]),
    group("Other float conversions, `v_pack_b32_f16`", "cvt*_f cvt*_bf v_pack_", &[
        row(Gfx11..=Gfx12, Capture, "Correctly rounded. `v_cvt_floor_i32_f32` and `v_cvt_nearest_i32_f32` take a NaN for \
            the infinity of its sign. `v_pack_b32_f16` quiets a NaN as arithmetic does."),
        row(ALL, Manual, "Correctly rounded. As an integer, a NaN is 0."),
    ]),
    group("Float minima, maxima and medians", "min*_f max*_f min*_bf max*_bf med3*_f", &[
        row(Gfx11..=Gfx12, Capture, "−0 is below +0, in a median too. Inputs are flushed as MODE says, and the result is \
            not. `v_minimum` and `v_maximum` give the first NaN."),
        row(Gfx101..=Gfx103, Manual, "As on the other chips, but a median tells −0 from +0, as captured."),
        row(ALL, Manual, "−0 is below +0, but a median drops the first source that equals the largest. `v_minimum` and \
            `v_maximum` prefer a signalling NaN."),
    ]),
    group("Cube maps", "v_cube", &[
        row(Gfx11..=Gfx12, Capture, "Whatever MODE says, a denormal is compared as zero and copied as it is. \
            `v_cubema_f32` gives +0 for it."),
        row(ALL, Manual, "Denormals are flushed as MODE says."),
    ]),
    group("`v_rcp`, `v_rsq`, `v_sqrt`, `v_exp`, `v_log`, `v_sin`, `v_cos`, `v_tanh`",
        "_rcp_ _rsq_ _sqrt_ v_exp_ v_s_exp_ _log_ v_sin_ v_cos_ v_tanh_", &[
        row(ALL, Choice, "The f64 result, rounded to nearest whatever MODE says. Hardware is within about one unit in \
            the last place of that for f32, and its f64 forms are only a first guess."),
    ]),
    group("`v_div_scale`, `v_div_fmas`, `v_div_fixup`", "v_div_", &[
        row(Gfx11..=Gfx12, Capture, "`v_div_scale` compares exponents, and scales a huge denominator down. `v_div_fmas` \
            multiplies or divides by 2^64 (2^128 for f64). `v_div_fixup` overflows if the quotient is not finite."),
        row(ALL, Choice, "As captured on gfx11 and gfx12, since the manuals' pseudocode does not divide. Division as \
            compilers expand it is correctly rounded."),
    ]),
    group("`v_fma_mixlo`, `v_fma_mixhi`", "_mixlo_ _mixhi_", &[
        row(ALL, Choice, "Rounded to f32 and then to 16 bits, as in the manuals. Other accounts have one rounding."),
    ]),
    group("Float compares", "cmp*_f16 cmp*_f32 cmp*_f64", &[
        row(Gfx12..=Gfx12, Capture, "Inputs are flushed as MODE says, except by `v_cmp_class`."),
        row(ALL, Manual, "Inputs are flushed as MODE says, except by `v_cmp_class`."),
    ]),
    group("Other float arithmetic", "v_*_f16 v_*_bf16 v_*_f32 v_*_f64 s_*_f16 s_*_f32", &[
        row(Gfx11..=Gfx12, Capture, "Correctly rounded. A result is flushed if it is tiny when rounded to full \
            precision, and `v_fma_dx9_zero_f32` always flushes. The first NaN source is returned, and an invalid \
            operation gives `0xffc00000`."),
        row(ALL, Manual, "Correctly rounded, and then flushed as MODE says. That the first NaN source is returned, and \
            that an invalid operation gives `0xffc00000`, is our choice."),
    ]),
    group("All other instructions", "_", &[row(ALL, Manual, "Exact.")]),
];

impl Group {
    fn has(&self, name: &str) -> bool {
        let matches = |pattern: &str| pattern.split('*').try_fold(name, |rest, piece| Some(rest.split_once(piece)?.1));
        self.patterns.split(' ').any(|pattern| matches(pattern).is_some())
    }
}

/// Says what an instruction's result rests on, if it executes.
pub fn describe_fidelity(instruction: &Instruction) -> Option<String> {
    if support(instruction.isa(), instruction) != Support::Executes {
        return None;
    }
    let of = |instruction: &Instruction| {
        let row = provenance(instruction)?;
        let source = match row.basis {
            Capture if instruction.isa().features().capture == Some(wavestep_code::isa::Capture::Gfx1201) => {
                "a capture from gfx1201"
            }
            Capture => "a capture from gfx1100",
            Manual => "the manual",
            Choice => "our choice",
        };
        Some(format!("Rests on {source}. {}", row.note))
    };
    match instruction.halves().map(|halves| halves.each_ref().map(of)) {
        Some([x, y]) if x == y => x,
        Some([x, y]) => Some(format!("X: {} Y: {}", x?, y?)),
        None => of(instruction),
    }
}

pub(crate) fn provenance(instruction: &Instruction) -> Option<&'static Provenance> {
    let group = GROUPS.iter().find(|group| group.has(instruction.name()))?;
    group.rows.iter().find(|row| row.chips.contains(&instruction.isa().family()))
}
