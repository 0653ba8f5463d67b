//! What the page and the command line say about a verdict.

use super::results::{describe, extent, is_like_rounding, most_ulps};
use super::wording::site;
use crate::analysis::Finding;
use crate::api::source;
use crate::isa::{Registers, scalar};
use crate::machine::{CODE_BASE, HANDLER_BASE, RegionKind, Space};
use crate::object::demangle;
use crate::rewrite::{
    AFTER, BEFORE, Change, Compared, Comparison, Conclusion, Difference, DifferenceIn, FailedAssertion, Position,
    Verdict, Write,
};
use crate::text::{counted, serde_name};

pub fn headline(verdict: &Verdict, comparison: &Comparison, crosses_steppings: bool) -> String {
    let names = if crosses_steppings { ["Before, on B0,", "After, on A0,"] } else { ["Before", "After"] };
    let runs = if crosses_steppings { "before on B0 and after on A0" } else { "both" };
    let several = Some(verdict.kernels.len()).filter(|&count| count > 1);
    let in_all = several.map(|count| format!(" in all {count} kernels")).unwrap_or_default();
    let kernel = verdict.kernels[verdict.kernel].as_ref();
    let in_one = several.and(kernel).map(|name| format!(" in kernel `{name}`")).unwrap_or_default();
    let spread = most_ulps(&verdict.outputs).map(|ulps| format!(", and their results differ {}", extent(ulps)));
    let (spread, tolerance) = (spread.unwrap_or_default(), verdict.tolerance);
    let mut sentence = match &verdict.conclusion {
        Conclusion::Equal if !verdict.outputs.is_empty() => {
            format!("Within the tolerance of {tolerance}: {runs} complete{in_all}{spread}.")
        }
        Conclusion::Different(_) if is_nearly_equal(verdict) => {
            format!("Nearly equal{in_one}: {runs} complete{spread}, as other rounding would make them.")
        }
        Conclusion::Equal => format!("Equal: {runs} complete{in_all}, with the same {}.", compared(verdict.compared)),
        Conclusion::Unreached => format!(
            "Not verified: no wave reached {}. All else is {}, so give a launch that gets there.",
            counted(verdict.unreached.len() as u64, "change"),
            if verdict.outputs.is_empty() { "equal" } else { "within the tolerance" }
        ),
        Conclusion::NothingCompared => format!(
            "Not verified: nothing was compared. The runs complete{in_all}, but store to no buffer or variable: give a \
             launch in which they do."
        ),
        Conclusion::Different(names) if names.is_empty() => {
            format!("Different{in_one}: {runs} complete, but not with the same registers and LDS.")
        }
        Conclusion::Different(names) => {
            format!("Different{in_one}: {runs} complete, but not with the same {}.", names.join(" and "))
        }
        &Conclusion::Failed(failed) => format!("{}{in_one}.", failure(failed, comparison)),
        Conclusion::CannotStart(side, reason) => {
            format!("Not verified{in_one}. {} cannot start: {}.", names[*side], reason.trim_end_matches('.'))
        }
        Conclusion::Incomplete(endings) => {
            let failure = |side: usize| {
                let (status, message) = endings[side].as_ref()?;
                let reason = message.as_ref().map(|it| format!(": {}", it.trim_end_matches('.'))).unwrap_or_default();
                Some(format!(" {} did not complete ({}){reason}.", names[side], serde_name(status)))
            };
            format!("Not verified{in_one}.{}", [BEFORE, AFTER].into_iter().filter_map(failure).collect::<String>())
        }
    };
    if verdict.kernel > 0 && matches!(verdict.conclusion, Conclusion::CannotStart(..) | Conclusion::Incomplete(_)) {
        sentence += " Its launch was a guess: choose the kernel, and give it one.";
    } else if verdict.is_equal() && verdict.outside > 0 {
        sentence += " Only the chosen kernel ran, and there are changes outside it.";
    }
    sentence
}

/// The results do not pass, though they differ by no more than rounding explains.
pub fn is_nearly_equal(verdict: &Verdict) -> bool {
    let is_different = matches!(&verdict.conclusion, Conclusion::Different(names) if !names.is_empty());
    is_different && verdict.outputs.iter().all(is_like_rounding)
}

fn compared(Compared { buffers, variables, registers }: Compared) -> String {
    let counts = [(buffers, "buffer"), (variables, "variable")].into_iter().filter(|&(count, _)| count > 0);
    match counts.map(|(count, noun)| counted(count as u64, noun)).collect::<Vec<_>>().join(" and ") {
        memory if memory.is_empty() => "registers and LDS".into(),
        memory if registers => format!("bytes in {memory}, and where nothing is stored the same registers and LDS"),
        memory => format!("bytes in {memory}"),
    }
}

/// "v3 < 90 failed at line 27, wave 1, lane 26".
fn failure(FailedAssertion { patch, wave, lane, .. }: FailedAssertion, comparison: &Comparison) -> String {
    let patch = &comparison.patches[patch];
    let condition = patch.guard.as_ref().map_or("", |guard| &guard.condition);
    let place = patch.position.line.map_or_else(|| patch.position.to_string(), |line| format!("line {line}"));
    format!("{condition} failed at {place}, {}", who(wave, lane))
}

/// A register, or an element of a buffer or a variable.
pub fn place(place: DifferenceIn, verdict: &Verdict, comparison: &Comparison) -> String {
    let address = match place {
        DifferenceIn::Register(register) => return register.to_string(),
        DifferenceIn::Pc => return "the PC".into(),
        DifferenceIn::Memory(Space::Lds, address) => return format!("LDS at {address:#x}"),
        DifferenceIn::Memory(_, address) => address,
    };
    let Some(region) = verdict.pair.as_ref().and_then(|pair| pair.machines[BEFORE].region_at(address)) else {
        return format!("memory at {address:#x}");
    };
    if region.kind == RegionKind::Buffer {
        return region.element_name(address);
    }
    let symbols = comparison.sides[BEFORE].program.symbols.iter().filter(|_| region.kind == RegionKind::Variables);
    let symbol = symbols.rev().find(|it| (region.address..=address).contains(&(CODE_BASE + it.address)));
    let whole = (region.name.to_string(), region.address);
    let (name, start) = symbol.map_or(whole, |symbol| (demangle(&symbol.name), CODE_BASE + symbol.address));
    format!("{name}[{}]", (address - start) / region.element.size() as u64)
}

pub fn first_write(difference: &Difference) -> Option<Write> {
    difference.writes[BEFORE].or(difference.writes[AFTER])
}

fn who(wave: u64, lane: Option<u8>) -> String {
    format!("wave {wave}{}", lane.map(|lane| format!(", lane {lane}")).unwrap_or_default())
}

pub fn instruction(verdict: &Verdict, comparison: &Comparison, side: usize, pc: u64) -> String {
    let listed = comparison.sides[side].flow.index_at(pc.wrapping_sub(CODE_BASE));
    let unlisted = || verdict.pair.as_ref()?.machines[side].instruction_at(pc);
    let unlisted = || unlisted().map(|it| crate::syntax::instruction::text(&it));
    listed.map(|index| comparison.sides[side].text(index)).or_else(unlisted).unwrap_or_default()
}

fn whereabouts(comparison: &Comparison, side: usize, pc: u64) -> String {
    let address = pc.wrapping_sub(CODE_BASE);
    let program = &comparison.sides[side].program;
    let own = match program.line_at(address).filter(|_| side == BEFORE || !comparison.is_rewrite()) {
        _ if pc >= HANDLER_BASE => return "the trap handler".into(),
        Some(line) => format!("line {line}"),
        None => format!("offset {address:04X}"),
    };
    match source::own_frame(&program.debug.frames(address), |file| file.text.is_some()) {
        Some(frame) => format!("{own} ({})", source::label(frame)),
        None => own,
    }
}

/// A sentence under the headline.
pub struct Detail {
    pub text: String,
    /// The side and the PC of the instruction that it is about.
    pub at: Option<(usize, u64)>,
}

/// How far each result differs, where the first difference is, and what each side does there. For a failed assertion,
/// the value that failed.
pub fn details(verdict: &Verdict, comparison: &Comparison) -> Vec<Detail> {
    let outputs = verdict.outputs.iter().map(|output| Detail { text: describe(output), at: None });
    outputs.chain(first_difference(verdict, comparison)).collect()
}

fn first_difference(verdict: &Verdict, comparison: &Comparison) -> Vec<Detail> {
    if let Some(FailedAssertion { patch, value, .. }) = verdict.failed_assertion() {
        // By then the guard has tested SCC, and so changed it.
        let tested = comparison.patches[patch].guard.iter().map(|guard| guard.register);
        let tested = tested.filter(|&register| register != Registers::scalar(scalar::SCC, 1));
        let at = Some((BEFORE, CODE_BASE + comparison.patches[patch].position.address));
        return tested.map(|it| Detail { text: format!("There {it} is {value} ({value:#010x})."), at }).collect();
    }
    let Some((difference, first)) = verdict.difference.and_then(|it| Some((it, first_write(&it)?))) else {
        return Vec::new();
    };
    let deed = |side: usize| {
        let name = ["Before", "After"][side];
        let Some(write) = difference.writes[side] else { return format!("{name}: nothing writes it at this point.") };
        let deed = match difference.place {
            DifferenceIn::Pc if write.value == 0 => "stops the wave".into(),
            DifferenceIn::Pc => format!("leads to {}", whereabouts(comparison, side, write.value)),
            _ if (write.wave, write.lane) == (first.wave, first.lane) => format!("writes {:#010x}", write.value),
            _ => format!("writes {:#010x}, in {}", write.value, who(write.wave, write.lane)),
        };
        let text = instruction(verdict, comparison, side, write.pc);
        format!("{name}: `{text}` at {} {deed}.", whereabouts(comparison, side, write.pc))
    };
    let (place, who) = (place(difference.place, verdict, comparison), who(first.wave, first.lane));
    let of_side = |side: usize| Detail { text: deed(side), at: difference.writes[side].map(|write| (side, write.pc)) };
    let start = Detail { text: format!("The first difference is in {place}, {who}."), at: None };
    vec![start, of_side(BEFORE), of_side(AFTER)]
}

/// Where a change to the code is, on its side.
pub fn position(change: Change, comparison: &Comparison) -> Option<(usize, Position)> {
    match change {
        Change::Patch(patch) => Some((BEFORE, comparison.patches[patch].position.clone())),
        Change::Code { side, row } => {
            let (own, node) = (&comparison.sides[side], comparison.rows[row].nodes[side]?);
            Some((side, Position::of(&own.program, &own.flow, node as usize)))
        }
        Change::Data(_) => None,
    }
}

pub fn unreached(change: Change, comparison: &Comparison) -> Detail {
    let position = position(change, comparison);
    let at = position.as_ref().map(|(side, at)| (*side, CODE_BASE + at.address));
    let what = match (change, position) {
        (Change::Patch(patch), _) => site(&comparison.patches[patch]),
        (Change::Data(data), _) => comparison.data[data].what.clone(),
        (_, position) => position.map(|(side, at)| format!("{at}, {}", ["before", "after"][side])).unwrap_or_default(),
    };
    Detail { text: format!("Never reached: {what}"), at }
}

pub fn finding(finding: &Finding, comparison: &Comparison) -> String {
    finding.message(&|pc| whereabouts(comparison, AFTER, pc))
}

pub fn located_finding(it: &Finding, comparison: &Comparison) -> Detail {
    let text =
        format!("New {} at {}: {}", it.kind.name(), whereabouts(comparison, AFTER, it.pc), finding(it, comparison));
    Detail { text, at: Some((AFTER, it.pc)) }
}
