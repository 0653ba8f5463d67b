//! Rewrites of small programs, judged by running them. A program's lines are separated by `;`.

mod assert;
mod fixes;
mod numbers;
mod placement;
mod renaming;
mod verify;

use super::{AFTER, Comparison, Refusal, Rewritten, Selection, Subject, Verifier};
use crate::analysis::Finding;
use crate::analysis::checks::tests::assemble;
use crate::machine::{Inputs, Launch, Machine};
use crate::object::{Bytes, Program, read_elf, write_elf};
use crate::sliced::at_once;

/// Words in each of the buffers `input`, at s[8:9], and `output`, at s[10:11].
const WORDS: usize = 2048;

fn program(target: &str, lines: &str) -> Program {
    assemble(target, &lines.replace(';', "\n"))
}

/// A gfx1250 kernel called `k`, with a descriptor and metadata.
fn kernel(vgprs: u32, workgroup_size: u32, lines: &str) -> Program {
    let metadata = format!(
        r#"{{"amdhsa.version": [1, 2], "amdhsa.kernels": [{{".name": "k", ".symbol": "k.kd", ".vgpr_count": {vgprs},
        ".sgpr_count": 12, ".max_flat_workgroup_size": {workgroup_size}, ".kernarg_segment_size": 0,
        ".kernarg_segment_align": 8, ".group_segment_fixed_size": 0, ".private_segment_fixed_size": 0,
        ".wavefront_size": 32, ".gfx1250_revision": "B0"}}]}}"#
    );
    let text = format!(
        ".text; .globl k; .p2align 8; .type k,@function; k:; {lines}; .rodata; .p2align 6; .amdhsa_kernel k;
         .amdhsa_next_free_vgpr {vgprs}; .amdhsa_next_free_sgpr 12; .amdhsa_wavefront_size32 1; .end_amdhsa_kernel;
         .amdgpu_metadata; {metadata}; .end_amdgpu_metadata"
    );
    program("gfx1250", &text)
}

fn selection(program: &Program, passes: &[&str]) -> Selection {
    let names: Vec<_> = passes.iter().map(|name| name.to_string()).collect();
    Selection::new(program.target, Some(&names[..]).filter(|names| !names.is_empty())).unwrap()
}

fn rewrite(program: &Program, selection: &Selection, findings: &[Finding]) -> Result<Rewritten, Vec<Refusal>> {
    at_once(Subject::new(program, None, findings)).rewrite(selection)
}

/// Also checks that the output survives as a code object, which a second rewrite leaves alone.
#[track_caller]
fn compare(program: &Program, passes: &[&str]) -> Comparison {
    let selection = selection(program, passes);
    let rewritten = rewrite(program, &selection, &[]).unwrap_or_else(|refusals| panic!("{}", refusals[0]));
    let image = Bytes::from(write_elf(&rewritten.program).unwrap());
    let by_offset = !passes.iter().any(|pass| pass.contains("line "));
    let read = if by_offset { read_elf(&image, None).unwrap() } else { rewritten.program.clone() };
    let again = rewrite(&read, &selection, &[]).unwrap_or_else(|refusals| panic!("again: {}", refusals[0]));
    assert!(!again.changed && write_elf(&again.program).unwrap() == image, "a second rewrite changes it");
    at_once(Comparison::of_rewrite(program.clone(), rewritten))
}

#[track_caller]
fn refusal(program: &Program, passes: &[&str]) -> String {
    rewrite(program, &selection(program, passes), &[]).err().expect("a refusal")[0].to_string()
}

fn start(program: &Program, stepping: &str, input: &[u32]) -> Machine {
    let stepping = if program.target.name() == "gfx1250" { stepping } else { "b0" };
    let launch = serde_json::json!({
        "workgroup": [32], "stepping": stepping, "trap": {"handler": "none"},
        "lds_bytes": if program.kernels.is_empty() { 0 } else { 1 << 17 },
        "buffers": [
            {"name": "input", "type": "u32", "count": WORDS, "values": input},
            {"name": "output", "type": "u32", "count": WORDS},
        ],
        "registers": {"s[8:9]": {"buffer": "input"}, "s[10:11]": {"buffer": "output"}},
    });
    let launch: Launch = serde_json::from_value(launch).unwrap();
    let entry = program.kernels.first().map_or(program.code_start(), |kernel| kernel.entry);
    Machine::new(program, &launch, Inputs { keep_ended_bytes: 1, ..Inputs::at(entry) }).unwrap()
}

const STEPPINGS: [&str; 2] = ["b0", "a0"];

/// Before on B0 and after on A0, in small slices.
fn verify(comparison: &Comparison, input: &[u32]) -> Verifier {
    let starts = [0, 1].map(|side| start(&comparison.sides[side].program, STEPPINGS[side], input));
    let start = Box::new(move |_, side: usize| Ok(starts[side].clone()));
    let mut verifier = Verifier::new(comparison, vec![None], None, Default::default(), start).unwrap();
    while verifier.advance(comparison, 100) {}
    verifier
}

fn run_to_end(comparison: &Comparison, side: usize, input: &[u32]) -> Machine {
    let mut machine = start(&comparison.sides[side].program, STEPPINGS[side], input);
    machine.run(u64::MAX, &[], None);
    machine
}

/// The output buffer, which must be the same before and after.
#[track_caller]
fn output_of_both(comparison: &Comparison, input: &[u32]) -> Vec<u32> {
    let verifier = verify(comparison, input);
    let verdict = verifier.verdict().unwrap();
    assert!(verdict.is_equal(), "{:?} {:x?} {:?}", verdict.conclusion, verdict.difference, verdict.unreached);
    assert_eq!(verdict.new_findings, []);
    let output = run_to_end(comparison, AFTER, input).buffer("output").unwrap();
    output.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// The output's instructions that can run, in the comparison's order.
fn listed(comparison: &Comparison) -> Vec<String> {
    let after = &comparison.sides[AFTER];
    let nodes =
        comparison.rows.iter().filter(|row| row.kind != super::RowKind::Label).filter_map(|row| row.nodes[AFTER]);
    nodes.filter(|&node| after.flow.nodes[node as usize].is_reached).map(|node| after.text(node as usize)).collect()
}
