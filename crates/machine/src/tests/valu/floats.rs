//! The fast paths of every instruction on floats against the exact code, with numbers from the whole of each format.

use rustc_hash::FxHashSet;
use wavestep_code::isa::{File, Instruction, Isa, Role, scalar};
use wavestep_code::syntax::instruction::text;

use super::{Random, USUAL_MODE, differences, fresh_registers, isa, run_quickly, vary};
use crate::semantics::float::FloatFormat;
use crate::semantics::valu::op::{lower, signature};
use crate::semantics::valu::operation::uses_floats;
use crate::state::mode::Mode;
use crate::state::registers::RegisterFile;

/// Near 1, at the ends of the range, or anywhere, and with few or many bits set, so that results tie.
fn number(random: &mut Random, format: FloatFormat) -> u64 {
    let (top, bias) = (format.exponent_mask() >> format.fraction_bits, format.bias as u64);
    let (any, step, place) = (random.next(), random.next() % 4, random.next() % u64::from(format.fraction_bits));
    let near_one = (bias + any % 24).saturating_sub(14).min(top);
    let exponent = random.pick(&[near_one, near_one, near_one, bias + step / 2, any % top, step / 2, top - step]);
    let any = random.next();
    let fraction = random.pick(&[any, any, any << place, 1 << place, !0 << place, 0]);
    random.next() & format.sign_bit() | exponent << format.fraction_bits | fraction & format.fraction_mask()
}

/// A source of 64 bits: floats side by side, or an integer that makes a likely exponent.
fn source(random: &mut Random, format: Option<FloatFormat>) -> u64 {
    let (any, width) = (random.next(), format.map_or(64, FloatFormat::width));
    match format {
        Some(format) => (0..64 / width).fold(0, |all, index| all | number(random, format) << (index * width)),
        None => random.pick(&[any, any % 8, (any % 600).wrapping_sub(300)]),
    }
}

/// The formats of the three sources, unless no float goes in or comes out.
fn formats(isa: Isa, instruction: &Instruction) -> Option<[Option<FloatFormat>; 3]> {
    if let Some(conversion) = instruction.info().conversion {
        let from = FloatFormat::by_name(conversion.from, isa.family()).filter(|it| it.width() >= 16);
        return Some([from, Some(FloatFormat::F32), Some(FloatFormat::F32)]);
    }
    let (sources, result) = signature(instruction)?;
    uses_floats(sources, result).then(|| [0, 1, 2].map(|index| sources.get(index)?.float))
}

pub fn random_registers(instruction: &Instruction, random: &mut Random) -> Option<RegisterFile> {
    let isa = instruction.isa();
    let (formats, mut registers) = (formats(isa, instruction)?, fresh_registers(isa));
    for (role, format) in [(Role::Dst, 2), (Role::Src0, 0), (Role::Src1, 1), (Role::Src2, 2)] {
        let Some(run) = instruction.operand(role).and_then(|it| it.registers()) else { continue };
        let values: Vec<u64> = (0..registers.lane_count()).map(|_| source(random, formats[format])).collect();
        for (dword, register) in run.each().enumerate() {
            let mut dwords = values.iter().map(|value| (value >> (dword % 2 * 32)) as u32);
            match register.file {
                File::Scalar => registers.scalar[usize::from(register.first)] = dwords.next()?,
                file => registers.lanes_mut(file, register.first).iter_mut().zip(dwords).for_each(|(a, b)| *a = b),
            }
        }
    }
    // An operation's own handler gives way if any active lane is in doubt, so it needs few of them to be tested.
    let (few, other_mode) = (random.next() & random.next() & random.next(), random.next() as u32 & 0x3f0);
    registers.write_mask(scalar::EXEC, random.pick(&[u64::MAX, few]));
    registers.write_mask(scalar::VCC, random.next() & random.next());
    registers.mode.bits = random.pick(&[USUAL_MODE, USUAL_MODE, 0x3c0, other_mode, USUAL_MODE | Mode::FP16_OVERFLOW]);
    Some(registers)
}

/// One form of each vector mnemonic, but of only some compares.
pub fn samples(isa: Isa) -> impl Iterator<Item = Instruction> {
    let mut seen = FxHashSet::default();
    let is_wanted = |name: &str| !name.starts_with("v_cmp") || name.contains("_nge_") || name.contains("_class_");
    isa.samples().filter(move |it| it.format().is_vector_alu() && is_wanted(it.name()) && seen.insert(it.name()))
}

#[cfg_attr(target_arch = "wasm32", wasm_bindgen_test::wasm_bindgen_test)]
#[cfg_attr(not(target_arch = "wasm32"), test)]
fn fast_paths_agree_with_exact_arithmetic() {
    let mut random = Random(1);
    for isa in ["gfx803", "gfx942", "gfx950", "gfx1100", "gfx1200", "gfx1250"].map(isa) {
        for (sample, round) in samples(isa).flat_map(|sample| (0..8).map(move |round| (sample, round))) {
            let instruction = if round % 2 == 0 { sample } else { vary(isa, &sample, &mut random) };
            let Some((op, mut fast)) = lower(isa, &instruction).zip(random_registers(&instruction, &mut random)) else {
                continue;
            };
            let mut exact = fast.clone();
            run_quickly(isa, &op, &mut fast);
            // Only the exact code knows the exceptions.
            exact.tracks_exceptions = true;
            op.execute(&mut exact);
            exact.exceptions = fast.exceptions;
            let differences = differences(&fast, &exact);
            assert!(differences.is_empty(), "{}, MODE {:#x}: {differences:x?}", text(&instruction), fast.mode.bits);
        }
    }
}
