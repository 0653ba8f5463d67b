//! Step and Step back undo each other, and neither loses an edit.

use super::*;

const CALLING: &str = "s_call_b64 s[4:5], helper\ns_nop 1\ns_endpgm\nhelper:\ns_barrier\ns_nop 2\ns_setpc_b64 s[4:5]";
const TWO_WAVES: &str = r#"{"grid": [128], "workgroup": [128]}"#;

const PAIRS: [(RunCommand, RunCommand); 4] = [
    (RunCommand::Step, RunCommand::StepBack),
    (RunCommand::StepOver, RunCommand::StepBack),
    (RunCommand::StepAll, RunCommand::StepAllBack),
    (RunCommand::StepAllOver, RunCommand::StepAllBack),
];

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_step_back_undoes_a_step(acts in prop::collection::vec(act(), 0..20), pair in 0..PAIRS.len()) {
        let ((mut debugger, _), (forth, back)) = (perform(&acts, 1000), PAIRS[pair].clone());
        let (before, edits) = ((debugger.position(), debugger.everything()), debugger.edits().to_vec());
        if debugger.go(forth).position() != before.0 {
            // Whose turn it is may have changed, since the step is now part of the run.
            prop_assert_eq!((debugger.go(back).position(), &debugger.everything()[..16]), (before.0, &before.1[..16]));
        }
        prop_assert_eq!(debugger.edits(), edits);
    }

    #[test]
    fn a_step_returns_to_an_edit(acts in prop::collection::vec(act(), 0..20), is_round: bool) {
        let ((mut debugger, _), (forth, back)) = (perform(&acts, 1000), PAIRS[2 * usize::from(is_round)].clone());
        prop_assume!(debugger.edit(Edit::Set { location: debugger.out(0), value: 77 }).is_ok());
        debugger.user_steps = Default::default();
        let before = (debugger.step(), debugger.everything(), debugger.edits().to_vec());
        if debugger.go(back).step() != before.0 {
            prop_assert_eq!((debugger.go(forth).step(), debugger.everything(), debugger.edits().to_vec()), before);
        }
    }
}

#[test]
fn all_waves_step_over_a_call_together_and_back() {
    let mut debugger = debugger(CALLING, TWO_WAVES);
    let pcs = |debugger: &Debugger| [0, 1].map(|id| debugger.machine().wave(id).unwrap().pc - CODE_BASE);
    assert_eq!((pcs(debugger.go(RunCommand::StepAllOver)), debugger.step()), ([4, 4], 8));
    assert_eq!(debugger.go(RunCommand::StepAllBack).step(), 0);
    assert_eq!(pcs(debugger.go(RunCommand::StepAll)), [12, 12]);
}

#[test]
fn undoing_a_round_returns_to_the_wave_that_a_breakpoint_left() {
    let mut debugger = debugger(CALLING, TWO_WAVES);
    debugger.set_breakpoints(stops(&[CODE_BASE + 12], &[]));
    debugger.follow(1);
    assert_eq!(debugger.go(RunCommand::StepAllOver).followed(), 0);
    assert_eq!((debugger.go(RunCommand::StepAllBack).step(), debugger.followed()), (0, 1));
    debugger.go(RunCommand::StepAll).follow(0);
    assert_eq!(debugger.go(RunCommand::StepAllBack).followed(), 0);
}

#[test]
fn a_run_to_an_address_keeps_the_followed_wave() {
    let mut debugger = debugger(EXCHANGE, EXCHANGE_LAUNCH);
    debugger.follow(3);
    debugger.go(RunCommand::Run(Some(CODE_BASE + 24)));
    assert_eq!((debugger.followed(), debugger.machine().wave(3).unwrap().pc), (3, CODE_BASE + 24));
    debugger.go(RunCommand::Run(Some(CODE_BASE)));
    assert_eq!((debugger.followed(), debugger.stop_reason()), (3, Some(&StopReason::Missed)));
}

#[test]
fn words_that_are_no_instruction_end_a_step() {
    let launch = r#"{"grid": [128], "workgroup": [128], "trap": {"handler": "none"}}"#;
    assert_eq!(debugger(".long 0xffffffff", launch).go(RunCommand::StepOver).step(), 1);
}
