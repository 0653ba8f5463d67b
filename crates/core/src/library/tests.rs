//! What the examples in the documentation leave out.

use std::thread;

use super::*;

fn program(source: &str) -> Program {
    Program::read(source, &Options::new().target("gfx942".parse().unwrap())).unwrap()
}

/// A private field could take any of these away unnoticed.
const _: () = {
    const fn is_portable<T: Clone + std::fmt::Debug + Send + Sync + Unpin + 'static>() {}
    is_portable::<(Diagnostic, Error, Instruction, Launch, Options, Program, Run, Status, Target, WaveSize)>();
};

#[test]
fn programs_and_runs_move_between_threads() {
    let (program, launch) = (program("s_nop 0\ns_endpgm"), Launch::default());
    let run = thread::scope(|scope| scope.spawn(|| program.run(&launch)).join().unwrap()).unwrap();
    assert_eq!((run.status(), run.instructions(), run.message()), (Status::Completed, 2, None));
}

#[test]
fn a_run_that_does_not_complete_is_no_error() {
    let launch = Launch::from_json(r#"{"max_instructions": 100}"#).unwrap();
    assert_eq!(program("again: s_branch again").run(&launch).unwrap().status(), Status::Limit);
    assert_eq!(program("s_trap 2").run(&launch).unwrap().status(), Status::Halted);
}

#[test]
fn a_launch_may_choose_the_entry() {
    let launch = Launch::from_json(r#"{"entry": "second"}"#).unwrap();
    assert_eq!(program("first: s_trap 2\nsecond: s_endpgm").run(&launch).unwrap().status(), Status::Completed);
}

#[test]
fn the_entry_of_the_options_outranks_that_of_the_launch() {
    let options = Options::new().target("gfx942".parse().unwrap()).entry("first");
    let program = Program::read("first: s_trap 2\nsecond: s_endpgm", &options).unwrap();
    let launch = Launch::from_json(r#"{"entry": "second"}"#).unwrap();
    assert_eq!(program.run(&launch).unwrap().status(), Status::Halted);
}

#[test]
fn raw_words_that_are_no_instruction_are_marked() {
    let options = Options::new().target("gfx1100".parse().unwrap()).wave(WaveSize::Wave64);
    let program = Program::from_machine_code([0xff; 4], &options).unwrap();
    let listed = program.instructions().remove(0);
    assert_eq!((listed.text.as_str(), listed.is_valid, program.wave().lanes()), (".long 0xffffffff", false, 64));
}
