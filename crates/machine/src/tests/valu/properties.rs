//! What must hold for every vector instruction of every target, with random operands, modifiers and registers.

use std::collections::BTreeSet;

use wavestep_code::isa::info::Flags;
use wavestep_code::isa::{Extension, File, Format, Instruction, Isa, Registers, Role, Value, scalar};
use wavestep_code::syntax::instruction::text;

use super::differences;
use super::vary;
use super::{Random, USUAL_MODE, every_isa, fresh_registers};
use crate::semantics::valu::op::{describe, lower};
use crate::semantics::valu::operations;
use crate::semantics::valu::step::{self, Step};
use crate::state::registers::RegisterFile;

/// The instructions whose meaning is not published, or that only make sense before another. `v_illegal` is a trap.
const WITHOUT_MEANING: [&str; 5] = [
    "v_illegal",
    "v_mfma_ld_scale_b32",
    "v_swmmac_bf16f32_16x16x64_bf16",
    "v_wmma_ld_scale16_paired_b64",
    "v_wmma_ld_scale_paired_b32",
];

fn vector_samples(isa: Isa) -> impl Iterator<Item = Instruction> {
    let formats = [Format::Vop1, Format::Vop2, Format::Vopc, Format::Vop3, Format::Vop3p, Format::Vopd];
    isa.samples().filter(move |sample| formats.contains(&sample.format()) && !sample.name().starts_with("v_interp"))
}

/// Mostly numbers that are ordinary in every float format, so that the fast paths are taken, with few bits set so
/// that they meet in ties. With `wild`, anything.
fn awkward(random: &mut Random, wild: bool) -> u32 {
    let sparse = (random.next() & random.next()) as u32;
    match random.next() % 8 {
        0 if wild => random.pick(&[0x7f80_0000, 0xff80_0001, u32::MAX, 0x7c00_fc00, 0x7ff0_0000, 0x7f7f_7bff]),
        1 if wild => random.next() as u32,
        2 => sparse & 0x807f_83ff,
        3 => random.pick(&[0, 1, 31, 1 << 31, 0x3f80_0000, 0x3c00_3c00]),
        _ => sparse & 0x83ff_8fff | 0x3c00_3000,
    }
}

fn random_registers(isa: Isa, instruction: &Instruction, random: &mut Random) -> RegisterFile {
    let (mut registers, wild) = (fresh_registers(isa), random.next().is_multiple_of(3));
    for register in instruction.accesses(0).flat_map(|access| access.registers.each()) {
        match register.file {
            File::Scalar => registers.scalar[usize::from(register.first)] = awkward(random, true),
            file => registers.lanes_mut(file, register.first).fill_with(|| awkward(random, wild)),
        }
    }
    let (some_lanes, some_denormals) = (random.next(), random.next() as u32 & 0x3f0);
    registers.write_mask(scalar::EXEC, random.pick(&[u64::MAX, some_lanes, some_lanes << 32]));
    registers.mode.bits = random.pick(&[USUAL_MODE, USUAL_MODE, some_denormals, some_denormals | 0x80_0009]);
    registers
}

/// Calls `check` with a variation of each form of each mnemonic, but of only some compares and matrix multiplies.
fn for_random_cases(mut check: impl FnMut(Isa, &Instruction, RegisterFile)) {
    let mut random = Random(1);
    for isa in every_isa() {
        for sample in vector_samples(isa) {
            let is_one_of_many = ["v_cmp", "mfma", "mma"].iter().any(|word| sample.name().contains(word));
            if !is_one_of_many || random.next().is_multiple_of(4) {
                let instruction = vary(isa, &sample, &mut random);
                check(isa, &instruction, random_registers(isa, &instruction, &mut random));
            }
        }
    }
}

#[test]
fn all_but_a_few_instructions_have_a_meaning_and_a_sentence() {
    let mut missing = BTreeSet::new();
    for isa in every_isa() {
        missing.extend(vector_samples(isa).filter(|it| describe(isa, it).is_none()).map(|sample| sample.name()));
    }
    assert_eq!(missing, BTreeSet::from(WITHOUT_MEANING));
}

#[test]
fn the_sentence_of_a_compare_names_its_condition() {
    let isa = super::isa("gfx900");
    let sentence = |text| describe(isa, &super::parse(isa, text)).unwrap();
    assert!(sentence("v_cmp_ngt_f32 vcc, v0, v1").ends_with("if the first is less, or is equal, or either is a NaN."));
    assert!(sentence("v_cmpx_gt_u32 vcc, v0, v1").ends_with("if the first is greater. The mask goes to EXEC."));
}

#[cfg_attr(target_arch = "wasm32", wasm_bindgen_test::wasm_bindgen_test)]
#[cfg_attr(not(target_arch = "wasm32"), test)]
fn fast_paths_agree_with_the_plain_one() {
    for_random_cases(|isa, instruction, mut fast| {
        let Some(op) = lower(isa, instruction) else { return };
        let (mut general, mut plain) = (fast.clone(), fast.clone());
        super::run_quickly(isa, &op, &mut fast);
        super::accelerated(&op).execute(&mut general);
        // Both steps read before either writes, whichever order lowering has found safe.
        match op.steps_in_turn() {
            Some(steps) => {
                step::run_together(&steps.iter().map(|step| Step::clone(step)).collect::<Vec<_>>(), &mut plain)
            }
            None => op.execute(&mut plain),
        };
        let differences = [fast, general].map(|it| differences(&it, &plain)).concat();
        assert!(differences.is_empty(), "{}: {differences:x?}", text(instruction));
    });
}

#[test]
fn instructions_touch_only_the_registers_that_the_tables_list() {
    let mut faults = BTreeSet::new();
    for_random_cases(|isa, instruction, before| {
        let Some(op) = lower(isa, instruction).filter(|_| !instruction.name().contains("rel")) else { return };
        let is_listed = |register: Registers, is_write: bool| {
            let mut accesses = instruction.accesses(0).filter(|it| if is_write { it.writes } else { it.reads });
            accesses.any(|access| access.registers.overlaps(register))
        };
        // A twin that differs in scalar registers that are not listed must give the same results.
        let (mut after, mut twin) = (before.clone(), before.clone());
        let unlisted = [scalar::VCC, scalar::VCC + 1, scalar::M0].into_iter();
        let unlisted: Vec<u16> = unlisted.filter(|&index| !is_listed(Registers::scalar(index, 1), false)).collect();
        unlisted.iter().for_each(|&index| twin.scalar[usize::from(index)] ^= u32::MAX);
        op.execute(&mut after);
        op.execute(&mut twin);
        let stray_write = differences(&before, &after).into_iter().any(|(register, ..)| !is_listed(register, true));
        let is_result = |register: Registers| register.file != File::Scalar || !unlisted.contains(&register.first);
        let reads_vccz = instruction.operands().any(|it| matches!(it.value, Value::Special(_)));
        let stray_read =
            !reads_vccz && differences(&after, &twin).into_iter().any(|(register, ..)| is_result(register));
        if stray_write || stray_read {
            faults.insert(format!("{}: {}", isa.target(), text(instruction)));
        }
    });
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Otherwise the analyses would take the half that execution keeps for dead.
#[test]
fn the_tables_know_every_result_of_16_bits() {
    let mut wrong = BTreeSet::new();
    for isa in every_isa() {
        for sample in vector_samples(isa).filter(|it| it.halves().is_none() && !it.is(Flags::PACKED)) {
            let Some((operation, _)) = operations::find(&sample) else { continue };
            let Some(result) = sample.uses(0).find(|it| it.is(Role::Dst) && it.is_vector()) else { continue };
            if sample.extension() != Extension::Sdwa && operation.result.bits >= 16 {
                let keeps = operation.result.bits == 16 && (sample.keeps_upper_half() || sample.is(Flags::HIGH_RESULT));
                wrong.extend((sample.keeps_half(&result) != keeps).then(|| sample.name()));
            }
        }
    }
    assert_eq!(wrong, BTreeSet::new());
}
