//! Each rule on a small program, wrong and mended.
//!
//! A program's lines are separated by `;`. The faulty one starts with `!`, and each line of its fix with `+`.

mod allocation;
mod errata;
mod expert;
mod global;
mod hazards;
mod lds;
mod stretches;
mod tensors;
mod unchecked;
mod undefined;
mod waits;

use super::{Checker, Finding, FindingKind, Fix};
use crate::input::{Choice, Input};
use crate::isa::WaveSize;
use crate::machine::{CODE_BASE, Inputs, Launch, Machine, Status};
use crate::object::Program;

pub fn assemble(target: &str, source: &str) -> Program {
    assemble_for(target, None, source)
}

pub fn assemble_for(target: &str, wave: Option<WaveSize>, source: &str) -> Program {
    let input = Input::open(source.as_bytes().to_vec().into(), None, usize::MAX).unwrap();
    let loaded = input.load(&Choice { target: Some(target.parse().unwrap()), wave, entry: None }).unwrap();
    assert_eq!(loaded.errors().map(|error| format!("{error:?}")).collect::<Vec<_>>(), [""; 0], "in\n{source}");
    loaded.program
}

/// s[8:9] points at a buffer, v1 is 0 and M0 is 0x8000. `more` has further keys of the launch.
pub fn launch(work_items: u32, more: &str) -> Launch {
    let json = format!(
        r#"{{"grid": [{work_items}], "workgroup": [{work_items}], {more}
            "buffers": [{{"name": "x", "type": "u32", "count": 1024}}],
            "registers": {{"s[8:9]": {{"buffer": "x"}}, "v1": 0, "m0": "0x8000"}}}}"#
    );
    serde_json::from_str(&json).unwrap()
}

pub fn run(program: &Program, launch: &Launch) -> Vec<Finding> {
    checked(program, launch).findings()
}

fn checked(program: &Program, launch: &Launch) -> Checker {
    let inputs = Inputs::at(program.code_start());
    let mut machine = Machine::new(program, launch, inputs).unwrap();
    let mut checker = Checker::new(&machine);
    machine.run(1 << 20, &[], Some(&mut checker));
    assert_eq!(machine.status(), Status::Completed, "{:?}", machine.message());
    assert!(checker.groups.slots.is_empty(), "state outlives its workgroup");
    checker
}

#[derive(Clone, Copy)]
struct Bench {
    kind: FindingKind,
    target: &'static str,
    is_wave64: bool,
    work_items: u32,
    more: &'static str,
    /// Those of its kernel descriptor, if it has one, without `.amdhsa_`.
    directives: &'static [&'static str],
}

impl Bench {
    const fn new(kind: FindingKind, target: &'static str) -> Self {
        Self { kind, target, is_wave64: false, work_items: 32, more: "", directives: &[] }
    }

    /// Each finding with its line and its message.
    fn findings(self, lines: &[&str]) -> Vec<(Finding, usize, String)> {
        let source: String = lines.iter().map(|line| format!("{}\n", line.trim_start_matches(['!', '+']))).collect();
        let block: String = self.directives.iter().map(|directive| format!(".amdhsa_{directive}\n")).collect();
        let source = match self.directives {
            [] => source + "s_endpgm\n",
            _ => format!("k: {source}s_endpgm\n.rodata\n.amdhsa_kernel k\n{block}.end_amdhsa_kernel\n"),
        };
        let program = assemble_for(self.target, self.is_wave64.then_some(WaveSize::Wave64), &source);
        let line = |pc| program.line_at(pc - CODE_BASE).unwrap() as usize;
        let described = |it: Finding| (it.clone(), line(it.pc), it.message(&|pc| format!("line {}", line(pc))));
        run(&program, &launch(self.work_items, self.more)).into_iter().map(described).collect()
    }

    #[track_caller]
    fn is_silent(self, program: &str) {
        let findings = self.findings(&program.split(';').map(str::trim).collect::<Vec<_>>());
        let messages: Vec<_> = findings.into_iter().map(|finding| finding.2).collect();
        assert_eq!(messages, [""; 0], "on {}: {program}", self.target);
    }

    /// Without its fix the program has just the one finding, which asks for that fix. Gives it, with its message.
    #[track_caller]
    fn finds(self, program: &str) -> (Finding, String) {
        let (fix, wrong): (Vec<_>, Vec<_>) = program.split(';').map(str::trim).partition(|line| line.starts_with('+'));
        let faulty = wrong.iter().position(|line| line.starts_with('!')).unwrap() + 1;
        let mut findings = self.findings(&wrong);
        let found: Vec<_> = findings.iter().map(|(finding, line, _)| (finding.kind, *line)).collect();
        assert_eq!(found, [(self.kind, faulty)], "on {}: {program}\n{findings:#?}", self.target);
        let (finding, _, message) = findings.remove(0);
        if matches!(self.kind, FindingKind::MissingWait | FindingKind::WaitStates) {
            let fix: Vec<_> = fix.iter().map(|line| &line[1..]).collect();
            assert_eq!(finding.fix_lines(), fix, "on {}: {program}", self.target);
        }
        self.is_silent(program);
        (finding, message)
    }
}

#[test]
fn a_buffer_access_past_the_end_names_its_lane() {
    let (_, message) = Bench::new(FindingKind::OutOfRange, "gfx900").finds(
        "s_mov_b32 s10, 68; +s_mov_b32 s10, 128; s_mov_b32 s11, 0x20000; v_lshlrev_b32 v2, 2, v0;
         !buffer_load_dword v3, v2, s[8:11], 0 offen",
    );
    assert!(message.starts_with("Lane 17 and 14 others are out of the descriptor's range"), "{message}");
}

#[test]
fn an_offset_that_switches_a_lane_off_needs_no_fix_unless_another_is_a_mistake() {
    let fix = |second_offset: &str| {
        let program = format!(
            "s_mov_b32 s10, 64; s_mov_b32 s11, 0x20000; v_mov_b32 v2, 0x80000000; s_cmp_eq_u32 0, 0; again:;
             buffer_store_dword v1, v2, s[8:11], 0 offen; v_mov_b32 v2, {second_offset}; s_cmp_eq_u32 src_scc, 0;
             s_cbranch_scc0 again"
        );
        Bench::new(FindingKind::OutOfRange, "gfx900").findings(&program.split(';').collect::<Vec<_>>()).remove(0).0.fix
    };
    assert_eq!(fix("-1"), Fix::Unneeded);
    assert!(matches!(fix("64"), Fix::Advice(_)));
}

#[test]
fn an_access_past_the_end_of_lds_is_found_unless_it_is_far_past() {
    let bench = Bench::new(FindingKind::OutOfRange, "gfx900");
    let (_, message) = bench.finds("v_mov_b32 v2, 0xfffc; +v_mov_b32 v2, 0x7fffffff; !ds_write_b32 v2, v1 offset:4");
    assert!(message.contains("0x10000 in lane 0, and the workgroup has 65536 bytes"), "{message}");
}

#[test]
fn a_wmma_of_gfx11_needs_a_and_b_in_every_16_lanes() {
    let bench = Bench::new(FindingKind::MatrixOperand, "gfx1100");
    let program = |register: &str, last: u32| {
        format!(
            "v_mov_b32 {register}, v0; +v_and_b32 {register}, 15, v0; !v_wmma_i32_16x16x16_iu4 v[8:{last}], v[2:3], v[4:5], 0"
        )
    };
    let (_, message) = bench.finds(&program("v5", 15));
    assert!(
        message.contains("the same B in every 16 lanes, but v5 holds 0x0 in lane 0 and 0x10 in lane 16"),
        "{message}"
    );
    let wave64 = Bench { is_wave64: true, work_items: 64, ..bench };
    let (_, message) = wave64.finds(&format!("v_and_b32 v0, 0x2f, v0; {}", program("v2", 11)));
    assert!(message.contains("the same A in every 16 lanes") && message.contains("in lane 32"), "{message}");
    Bench { target: "gfx1200", ..bench }.is_silent("v_wmma_i32_16x16x16_iu4 v[8:15], v0, v0, 0");
}

#[test]
fn the_second_address_and_the_last_dword_of_an_access_to_lds_count_too() {
    for (access, last_that_fits) in [
        ("ds_read2_b32 v[4:5], v2 offset1:3", 0xfff0),
        ("ds_write2st64_b64 v2, v[0:1], v[0:1] offset0:2", 0xfbf8),
        ("ds_read_b128 v[4:7], v2", 0xfff0),
    ] {
        let program = format!("v_mov_b32 v2, {last_that_fits} + 4; +v_mov_b32 v2, {last_that_fits}; !{access}");
        let (_, message) = Bench { work_items: 1, ..Bench::new(FindingKind::OutOfRange, "gfx900") }.finds(&program);
        assert!(message.contains("goes to 0x10000 in lane 0"), "{message}");
    }
}

#[test]
fn new_findings_are_those_that_the_input_lacks() {
    let findings = |source: &str| run(&assemble("gfx900", source), &launch(32, ""));
    let fault = "ds_read_b32 v2, v1\nv_mov_b32 v3, v2\n";
    let (before, after) = (findings(fault), findings(&format!("s_nop 0\n{fault}{fault}")));
    let new = super::new_findings(&before, after, &|pc| pc - 4);
    assert_eq!(new.iter().map(|it| it.pc - CODE_BASE).collect::<Vec<_>>(), [24]);
}
