//! Random programs full of faults: taking stretches whole, in any slices, must find and count what stepping does.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{assemble_for, launch};
use crate::analysis::checks::{Checker, FindingKind};
use crate::analysis::costs::Profiler;
use crate::analysis::hazards::{Recent, Rules};
use crate::analysis::instruction_info::InstructionInfo;
use crate::analysis::waits::Counting;
use crate::isa::WaveSize;
use crate::machine::{Effects, Inputs, Machine, Observer, Observers, Pause, Step, Stretch};
use crate::object::Program;
use crate::sliced::at_once;
use crate::syntax::instruction::parse_plain;

const TARGETS: [(&str, WaveSize); 8] = [
    ("gfx700", WaveSize::Wave64),
    ("gfx900", WaveSize::Wave64),
    ("gfx942", WaveSize::Wave64),
    ("gfx1010", WaveSize::Wave32),
    ("gfx1100", WaveSize::Wave32),
    ("gfx1100", WaveSize::Wave64),
    ("gfx1200", WaveSize::Wave32),
    ("gfx1250", WaveSize::Wave32),
];

/// `A`, `B` and `C` stand for numbers from 2 to 7. A target skips the lines that it lacks.
const LINES: &str =
    "v_mov_b32 vA, v0; v_mov_b32 vA, sB; v_xor_b32 vA, vB, vC; v_and_b32 vA, 0xff, vB; v_exp_f32 vA, vB;
    v_mov_b32 vA, 1; v_mov_b16 vA.h, vB.l; v_add_f16 vA, vB, vC; v_cndmask_b32 vA, vB, vC; v_cmp_gt_u32 B, v0;
    v_cmp_eq_u32 vA, vB; v_cmpx_lt_u32 A, v0; v_mad_u64_u32 v[2:3], null, v0, vB, v[4:5]; v_readfirstlane_b32 sA, vB;
    v_writelane_b32 vA, sB, C; v_readlane_b32 sA, vB, C; v_mov_b32_dpp vA, vB row_shr:C; v_movrels_b32 vA, vB;
    v_mfma_f32_4x4x1_16b_f32 v[4:7], vA, vB, v[4:7]; v_mfma_f32_4x4x1_16b_f32 v[4:7], vA, vB, 0;
    v_wmma_f32_16x16x16_f16 v[0:7], v[2:5], v[4:7], v[0:7]; s_mov_b32 sA, B; s_add_u32 sA, sB, sC; s_cmp_lt_u32 sA, B;
    s_mov_b32 exec_lo, -1; s_mov_b32 exec_lo, A; s_xor_b32 exec_lo, exec_lo, 0xffB0; s_mov_b32 m0, A; s_nop A; s_nop 0;
    s_set_vgpr_msb 0x41; s_set_vgpr_msb 0; s_set_gpr_idx_on s20, 1; s_set_gpr_idx_off;
    s_setreg_imm32_b32 hwreg(26, 0, 2), 2; s_waitcnt 0; s_waitcnt vmcnt(1); s_waitcnt lgkmcnt(0); s_wait_dscnt 1;
    s_wait_loadcnt 0; s_wait_alu 0; s_barrier; s_barrier_signal -1 / s_barrier_wait -1; s_load_dword sA, s[8:9], 0;
    ds_read_b32 vA, v10 offset:B0; ds_write_b32 v10, vA; global_load_dword vA, v10, s[8:9];
    global_store_dword v10, vA, s[8:9]; s_cbranch_scc1 NEXT; s_cbranch_vccz NEXT; s_cbranch_execz NEXT";

/// A loop of three rounds, in which each branch skips the next three lines.
fn program((target, wave): (&str, WaveSize), choices: &[(usize, [u8; 3])]) -> Program {
    let isa = assemble_for(target, Some(wave), "s_endpgm").isa().unwrap();
    let is_known =
        |line: &String| line.contains("NEXT") || line.split('/').all(|it| parse_plain(isa, it.trim()).is_ok());
    let filled = |line: &str, numbers: [u8; 3]| {
        ["A", "B", "C"]
            .into_iter()
            .zip(numbers)
            .fold(line.to_owned(), |line, (slot, it)| line.replace(slot, &it.to_string()))
    };
    let mut source = "v_lshlrev_b32 v10, 2, v0\ns_mov_b32 s20, 3\nagain:\n".to_owned();
    for (index, &(line, numbers)) in choices.iter().enumerate() {
        let skip = format!("line{}", choices.len().min(index + 4));
        let line = LINES.split(';').cycle().skip(line).map(|line| filled(line, numbers)).find(is_known).unwrap();
        let line = line.replace("NEXT", &skip).replace('/', "\n");
        source += &format!("line{index}: {line}\n");
    }
    source += &format!("line{}: s_sub_u32 s20, s20, 1\ns_cmp_lg_u32 s20, 0\ns_cbranch_scc1 again\n", choices.len());
    assemble_for(target, Some(wave), &source)
}

/// It admits nothing, and applies the rules for hazards to every step, with nothing remembered.
#[derive(Default)]
struct Stepper {
    waves: BTreeMap<u64, (Recent, bool)>,
    hazards: BTreeMap<u64, u64>,
}

impl Observer for Stepper {
    fn before(&mut self, step: &Step<'_>) {
        let (isa, registers) = (step.dispatch.isa(), &step.wave.registers);
        let (rules, (recent, is_in_handler)) =
            (Rules::new(isa, isa.target().is_a0()), self.waves.entry(step.wave.id).or_default());
        if !std::mem::replace(is_in_handler, registers.privileged) && registers.privileged {
            *recent = Recent::default();
        }
        let inst = Rc::new(InstructionInfo::in_wave(step.pc, *step.instruction, registers));
        let spacing = rules.spacing(&inst, &Counting::of(&inst));
        if recent.meet(&rules, &inst, &spacing).is_some() {
            *self.hazards.entry(step.pc).or_default() += 1;
        }
        recent.issue(&rules, &inst, &spacing);
    }
}

/// Counts the instructions that are stepped.
struct Steps(u64);

impl Observer for Steps {
    fn admits(&mut self, stretch: &Stretch<'_>) -> usize {
        stretch.length()
    }

    fn after(&mut self, _: &Step<'_>, _: &Effects) -> ControlFlow<()> {
        self.0 += 1;
        ControlFlow::Continue(())
    }
}

fn watch(program: &Program, slice: u64, other: &mut dyn Observer) -> (Machine, Checker, Profiler) {
    let mut machine = Machine::new(program, &launch(128, ""), Inputs::at(program.code_start())).unwrap();
    let (mut checker, mut profiler) = (Checker::new(&machine), Profiler::new(&machine));
    while machine.run(slice, &[], Some(&mut Observers(vec![&mut checker, &mut profiler, other]))) != Pause::Finished {}
    (machine, checker, profiler)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 160, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn stretches_give_what_steps_do(
        target in prop::sample::select(&TARGETS[..]),
        choices in prop::collection::vec((0..1000_usize, [2..8_u8, 2..8, 2..8]), 4..40),
        slice in prop_oneof![2..40_u64, Just(u64::MAX)],
    ) {
        let (program, mut stepper) = (program(target, &choices), Stepper::default());
        let outcome = |(machine, checker, profiler): (Machine, Checker, Profiler)| {
            (checker.findings(), checker.unchecked().to_vec(), at_once(profiler.profile(&program, &|_| None)), machine.state_hash())
        };
        let (stepped, fast) = (outcome(watch(&program, u64::MAX, &mut stepper)), outcome(watch(&program, slice, &mut Steps(0))));
        prop_assert_eq!(&fast, &stepped);
        let hazards = fast.0.iter().filter(|it| it.kind == FindingKind::WaitStates).map(|it| (it.pc, it.count));
        prop_assert_eq!(hazards.collect::<BTreeMap<_, _>>(), stepper.hazards);
    }
}

#[test]
fn arithmetic_on_defined_values_is_stepped_only_the_first_time() {
    let source = "s_mov_b32 s0, 100\nagain: v_add_u32 v1, v1, v0\ns_sub_u32 s0, s0, 1\ns_cmp_lg_u32 s0, 0\n\
        s_cbranch_scc1 again\ns_endpgm";
    let mut steps = Steps(0);
    let (machine, ..) = watch(&assemble_for("gfx900", None, source), u64::MAX, &mut steps);
    // The second wave steps only to its end.
    assert_eq!((machine.instructions(), steps.0), (2 * 402, 6 + 1));
}

#[test]
fn a_slice_ends_early_where_checking_is_hard() {
    let source = "again: v_mfma_f32_32x32x8_f16 v[16:31], v[2:3], v[4:5], 0\ns_branch again";
    let program = assemble_for("gfx942", None, source);
    let mut machine = Machine::new(&program, &launch(64, ""), Inputs::at(program.code_start())).unwrap();
    let mut checker = Checker::new(&machine);
    checker.begin_slice(10_000);
    assert_eq!(machine.run(10_000, &[], Some(&mut checker)), Pause::Observer { wave: 0 });
    assert!((1..20).contains(&machine.instructions()), "{}", machine.instructions());
}
