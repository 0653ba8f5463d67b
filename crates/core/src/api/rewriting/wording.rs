//! What the page and the command line say about a comparison.

use crate::object::demangle;
use crate::rewrite::{AFTER, BEFORE, Comparison, Patch};
use crate::text::grouped;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

/// What changed, and what that costs in bytes.
pub fn summary(comparison: &Comparison) -> String {
    let [(functions, old), (_, new)] = comparison.sides.each_ref().map(|side| side.code_size());
    let of_all = if functions > 1 { format!(" of all {functions} functions") } else { String::new() };
    let size = |new| format!("Code{of_all}: {} → {} bytes.", grouped(old), grouped(new));
    let sites = counted(comparison.patches.len(), "site");
    match comparison.body_bytes() {
        _ if !comparison.is_derived() => {
            format!("{}. {}", counted(comparison.changes.len() + comparison.data.len(), "change"), size(new))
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

/// A line for each change outside the code.
pub fn data_changes(comparison: &Comparison) -> impl ExactSizeIterator<Item = String> {
    comparison.data.iter().map(|change| format!("Changed: {}", change.what))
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

/// The symbols of a label's row, on each side.
pub fn labels(comparison: &Comparison, row: &crate::rewrite::Row) -> [Option<String>; 2] {
    [BEFORE, AFTER].map(|side| {
        let (side, index) = (&comparison.sides[side], row.nodes[side]? as usize);
        let symbols = side.program.symbols_at(side.flow.nodes[index].address).iter();
        Some(symbols.map(|symbol| format!("{}:", demangle(&symbol.name))).collect::<Vec<_>>().join(" "))
    })
}
