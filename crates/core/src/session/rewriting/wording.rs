//! What the page and the command line say about a comparison and its verdict.

use crate::analysis::Finding;
use crate::machine::{CODE_BASE, HANDLER_BASE, Machine, Space, Status};
use crate::object::demangle;
use crate::rewrite::{AFTER, BEFORE, Comparison, Difference, Patch, Place, Verdict, Write};
use crate::session::text::{grouped, serde_name};

pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

/// What changed, and what that costs in bytes.
pub fn summary(comparison: &Comparison) -> String {
    let [old, new] = comparison.sides.each_ref().map(|side| grouped(side.code_bytes()));
    if !comparison.is_rewrite() {
        return format!("{}. Code: {old} → {new} bytes.", counted(comparison.changes.len(), "change"));
    }
    let sites = counted(comparison.patches.len(), "site");
    match comparison.body_bytes().map(|bytes| Some(grouped(bytes)).filter(|_| bytes > 0)) {
        _ if comparison.patches.is_empty() => "No pass found anything to change.".into(),
        [None, None] => format!("{sites}, patched in place."),
        [Some(sleds), None] => format!("{sites}. {sleds} bytes of new code, all in sleds."),
        [sleds, Some(pool)] => {
            let sleds = sleds.map(|sleds| format!("{sleds} in sleds and ")).unwrap_or_default();
            format!("{sites}. Bytes of new code: {sleds}{pool} in the pool. With its padding: {old} → {new} bytes.")
        }
    }
}

/// A line for each function whose registers differ.
pub fn costs(comparison: &Comparison) -> Vec<String> {
    let change = |what: &str, [old, new]: [u32; 2]| (old != new).then(|| format!("{what} {old} → {new}"));
    let line = |cost: crate::rewrite::Cost| {
        let changes = [
            change("VGPRs used", cost.named.map(|it| it.vgprs.into())),
            cost.allocated_vgprs.and_then(|allocated| change("allocated", allocated)),
            change("SGPRs used", cost.named.map(|it| it.sgprs.into())),
        ];
        let changes = changes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let name = cost.function.map(|name| format!("{}: ", demangle(&name))).unwrap_or_default();
        (!changes.is_empty()).then(|| format!("{name}{changes}."))
    };
    comparison.costs().into_iter().filter_map(line).collect()
}

pub fn site(patch: &Patch) -> String {
    format!("{} at {}", patch.pass.name, patch.position)
}

pub fn headline(verdict: &Verdict, crosses_steppings: bool) -> String {
    let names = if crosses_steppings { ["Before, on B0,", "After, on A0,"] } else { ["Before", "After"] };
    let failure = |side: usize| {
        let end = Some(&verdict.ends[side]).filter(|end| end.status() != Status::Completed)?;
        let reason = end.message().map(|message| format!(": {}", message.trim_end_matches('.'))).unwrap_or_default();
        Some(format!("{} did not complete ({}){reason}.", names[side], serde_name(end.status())))
    };
    let failures: Vec<_> = [BEFORE, AFTER].into_iter().filter_map(failure).collect();
    let runs = if crosses_steppings { "before on B0 and after on A0" } else { "both" };
    let buffers = verdict.ends[BEFORE].regions().filter(|it| it.kind == crate::machine::RegionKind::Buffer).count();
    if !failures.is_empty() {
        format!("Not verified. {}", failures.join(" "))
    } else if !verdict.differing_buffers.is_empty() {
        format!("Different: {runs} complete, but not with the same {}.", verdict.differing_buffers.join(" and "))
    } else if buffers == 0 {
        format!("Equal, but the launch has no buffer to compare: {runs} complete.")
    } else {
        format!("Equal: {runs} complete, with the same bytes in {}.", counted(buffers, "buffer"))
    }
}

/// A register, or a buffer's element.
pub fn place(place: Place, machine: &Machine) -> String {
    match place {
        Place::Register(register) => register.to_string(),
        Place::Pc => "the PC".into(),
        Place::Memory(Space::Lds, address) => format!("LDS at {address:#x}"),
        Place::Memory(_, address) => match machine.region_at(address) {
            Some(region) => format!("{}[{}]", region.name, (address - region.address) / region.element.size() as u64),
            None => format!("memory at {address:#x}"),
        },
    }
}

pub fn first_write(difference: &Difference) -> Option<Write> {
    difference.writes[BEFORE].or(difference.writes[AFTER])
}

fn who(write: &Write) -> String {
    format!("wave {}{}", write.wave, write.lane.map(|lane| format!(", lane {lane}")).unwrap_or_default())
}

pub fn instruction(verdict: &Verdict, comparison: &Comparison, side: usize, pc: u64) -> String {
    let listed = comparison.sides[side].flow.index_at(pc.wrapping_sub(CODE_BASE));
    let unlisted = || verdict.ends[side].instruction_at(pc).map(|it| crate::syntax::instruction::text(&it));
    listed.map(|index| comparison.sides[side].text(index)).or_else(unlisted).unwrap_or_default()
}

fn whereabouts(comparison: &Comparison, side: usize, pc: u64) -> String {
    let address = pc.wrapping_sub(CODE_BASE);
    match comparison.sides[side].program.line_at(address).filter(|_| side == BEFORE || !comparison.is_rewrite()) {
        _ if pc >= HANDLER_BASE => "the trap handler".into(),
        Some(line) => format!("line {line}"),
        None => format!("{address:#06x}"),
    }
}

/// Where the first difference is, and then what each side does there.
pub fn difference(verdict: &Verdict, comparison: &Comparison) -> Option<[String; 3]> {
    let difference = verdict.difference.as_ref()?;
    let first = first_write(difference)?;
    let deed = |side: usize| {
        let name = ["Before", "After"][side];
        let Some(write) = difference.writes[side] else { return format!("{name}: nothing writes it at this point.") };
        let deed = match difference.place {
            Place::Pc if write.value == 0 => "stops the wave".into(),
            Place::Pc => format!("leads to {}", whereabouts(comparison, side, write.value)),
            _ if who(&write) == who(&first) => format!("writes {:#010x}", write.value),
            _ => format!("writes {:#010x}, in {}", write.value, who(&write)),
        };
        let text = instruction(verdict, comparison, side, write.pc);
        format!("{name}: `{text}` at {} {deed}.", whereabouts(comparison, side, write.pc))
    };
    let title =
        format!("The first difference is in {}, {}.", place(difference.place, &verdict.ends[BEFORE]), who(&first));
    Some([title, deed(BEFORE), deed(AFTER)])
}

pub fn finding(finding: &Finding, comparison: &Comparison) -> String {
    finding.message(&|pc| whereabouts(comparison, AFTER, pc))
}

pub fn located_finding(it: &Finding, comparison: &Comparison) -> String {
    format!("New {} at {}: {}", it.kind.name(), whereabouts(comparison, AFTER, it.pc), finding(it, comparison))
}

/// The symbols of a label's row, on each side.
pub fn labels(comparison: &Comparison, row: &crate::rewrite::Row) -> [Option<String>; 2] {
    [BEFORE, AFTER].map(|side| {
        let (side, index) = (&comparison.sides[side], row.nodes[side]? as usize);
        let symbols = side.program.symbols_at(side.flow.nodes[index].address).iter();
        Some(symbols.map(|symbol| format!("{}:", demangle(&symbol.name))).collect::<Vec<_>>().join(" "))
    })
}
