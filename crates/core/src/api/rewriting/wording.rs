//! What the page and the command line say about a comparison.

use crate::object::demangle;
use crate::rewrite::{AFTER, BEFORE, Comparison, Patch, Row};
use crate::text::{counted, grouped};

/// What changed, and what that costs in bytes.
pub fn summary(comparison: &Comparison) -> String {
    let [(functions, old), (_, new)] = comparison.sides.each_ref().map(|side| side.code_size());
    let of_all = if functions > 1 { format!(" of all {functions} functions") } else { String::new() };
    let size = |new| format!("Code{of_all}: {} → {} bytes.", grouped(old), grouped(new));
    let sites = counted(comparison.patches.len() as u64, "site");
    match comparison.body_bytes() {
        _ if !comparison.is_derived() => {
            let changes = match (counted(comparison.changes.len() as u64, "change"), comparison.data.len()) {
                (in_code, 0) => in_code,
                (in_code, others) => format!("{in_code} in the code, and {} outside it", grouped(others as u64)),
            };
            format!("{changes}.{} {}", what_is_set_aside(comparison), size(new))
        }
        _ if comparison.patches.is_empty() => "No pass found anything to change.".into(),
        _ if !comparison.is_rewrite() => format!("{sites}, added to the source. {}", size(new)),
        [0, 0] => format!("{sites}, patched in place."),
        [sleds, 0] => format!("{sites}. {} bytes of new code, all in sleds.", grouped(sleds)),
        [sleds, pool] => {
            let sleds = if sleds > 0 { format!("{} in sleds and ", grouped(sleds)) } else { String::new() };
            format!("{sites}. Bytes of new code: {sleds}{} in the pool. {}", grouped(pool), size(old + pool))
        }
    }
}

fn what_is_set_aside(comparison: &Comparison) -> String {
    let mut text = match comparison.set_aside() {
        0 => String::new(),
        1 => " Set aside: 1 instruction that differs only in register names or an address.".into(),
        count => format!(
            " Set aside: {} instructions that differ only in register names or an address.",
            grouped(count as u64)
        ),
    };
    if comparison.has_opaque_changes() {
        text += " Renaming counts as a change in a function that indexes registers or jumps to an unknown address.";
    }
    text
}

/// What the text of a changed row does not show: that it has only moved, or that a register may hold another value.
pub fn remark(comparison: &Comparison, row: &Row) -> Option<String> {
    if let Some(address) = comparison.moved_from(row) {
        return Some(format!("moved from {address:04X}"));
    }
    if comparison.hands_over_renamed(row) {
        return Some("the code there may read renamed registers".into());
    }
    let operands = comparison.operands(row);
    let hidden = operands.iter().find(|it| it.differs && it.registers[BEFORE] == it.registers[AFTER])?;
    Some(format!("{} may hold another value", hidden.registers[AFTER]))
}

/// A line for each change outside the code.
pub fn data_changes(comparison: &Comparison) -> impl ExactSizeIterator<Item = String> {
    comparison.data.iter().map(|change| format!("Changed: {}", change.what))
}

/// A line for each function whose registers differ.
pub async fn costs(comparison: &Comparison) -> Vec<String> {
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
    // The most that any of several functions uses would seem to contradict the kernel's own figures.
    let is_telling = comparison.is_derived() || comparison.sides.iter().all(|side| side.code_size().0 <= 1);
    comparison.costs().await.into_iter().filter(|_| is_telling).filter_map(line).collect()
}

pub fn site(patch: &Patch) -> String {
    format!("{} at {}", patch.pass.name, patch.position)
}

/// The symbols of a label's row, on each side.
pub fn labels(comparison: &Comparison, row: &Row) -> [Option<String>; 2] {
    [BEFORE, AFTER].map(|side| {
        let (side, index) = (&comparison.sides[side], row.nodes[side]? as usize);
        let symbols = side.program.symbols_at(side.flow.nodes[index].address).iter();
        Some(symbols.map(|symbol| format!("{}:", demangle(&symbol.name))).collect::<Vec<_>>().join(" "))
    })
}
