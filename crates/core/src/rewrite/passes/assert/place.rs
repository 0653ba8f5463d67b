//! Where an assertion goes.

use super::{USAGE, integer};
use crate::analysis::flow::Flow;
use crate::object::Program;
use crate::rewrite::Outcome;

/// The nodes that a line of the text made: several for a macro's call, or in a repeat.
fn nodes_of_line(program: &Program, flow: &Flow, line: i64) -> impl Iterator<Item = usize> {
    let below = |address| flow.nodes.partition_point(|node| node.address < address);
    let statements = program.lines.iter().filter(move |it| i64::from(it.line) == line);
    statements.flat_map(move |it| below(it.address)..below(it.address + u64::from(it.size)))
}

/// A node's place as it is stored: by its line if it has one, so that it can follow edits.
pub fn name_of_place(program: &Program, flow: &Flow, index: usize) -> String {
    let (address, function) = (flow.nodes[index].address, flow.function_of(index));
    let line = program.line_at(address);
    let ordinal = line.and_then(|line| nodes_of_line(program, flow, line.into()).position(|node| node == index));
    let offset = address.checked_sub(flow.nodes[function.nodes.start].address);
    match (line.zip(ordinal), function.name.as_ref().filter(|name| !name.contains(',')).zip(offset)) {
        (Some((line, 0)), _) => format!("line {line}"),
        (Some((line, ordinal)), _) => format!("line {line} instruction {}", ordinal + 1),
        (None, Some((name, offset))) => format!("{name}+{offset:#x}"),
        (None, None) => format!("{:#x}", address - program.code_start()),
    }
}

/// Hex digits with no prefix, as listings and messages print an address: `001C`, `offset 161C`.
fn listed_address(place: &str) -> Option<u64> {
    let digits = place.strip_prefix("offset ").unwrap_or(place).trim().trim_end_matches(':');
    u64::from_str_radix(digits, 16).ok().filter(|_| digits.len() >= 4)
}

/// `line N`, perhaps with `instruction K`; a symbol, perhaps with `+offset`; an offset from the start of the code; or an
/// address as a listing prints it.
pub fn find_place(program: &Program, flow: &Flow, place: &str) -> Outcome<usize> {
    let (lower, offset) = (place.to_ascii_lowercase(), |text| u64::try_from(integer(text)?).ok());
    let (line, ordinal) = lower.split_once("instruction").unwrap_or((&lower, "1"));
    let is_padded = place.len() >= 4 && place.starts_with('0') && !lower.starts_with("0x");
    let index = if let Some((line, ordinal)) = line.strip_prefix("line").and_then(integer).zip(offset(ordinal)) {
        let nodes: Vec<_> = nodes_of_line(program, flow, line).collect();
        let nth = usize::try_from(ordinal).ok().and_then(|ordinal| nodes.get(ordinal.checked_sub(1)?));
        Some(*nth.ok_or_else(|| match nodes.len() {
            0 => format!("line {line} has no instruction"),
            count => format!("line {line} has no instruction {ordinal}, but 1 to {count}"),
        })?)
    } else if let Some(offset) = offset(place).filter(|_| !is_padded) {
        flow.index_at(program.code_start().saturating_add(offset))
    } else {
        let (name, offset) =
            place.rsplit_once('+').and_then(|(name, it)| Some((name, offset(it)?))).unwrap_or((place, 0));
        let of_symbol = program.symbol(name.trim()).map(|symbol| symbol.address.saturating_add(offset));
        let address = of_symbol.or_else(|| listed_address(&lower));
        flow.index_at(address.ok_or_else(|| format!("there is no symbol `{name}`: {USAGE}"))?)
    };
    let index = index.filter(|&index| flow.nodes[index].instruction.is_some());
    index.ok_or_else(|| format!("no instruction starts at `{place}`"))
}

/// The same for a place that is typed beside a listing, where a number is first of all one of that listing's addresses.
pub fn find_typed_place(program: &Program, flow: &Flow, place: &str) -> Outcome<usize> {
    let lower = place.to_ascii_lowercase();
    let address = lower.strip_prefix("0x").map_or(listed_address(&lower), |hex| u64::from_str_radix(hex, 16).ok());
    match address.filter(|&address| program.symbol(place).is_none() && program.section_at(address).is_some()) {
        Some(address) if address >= program.code_start() => find_place(program, flow, &format!("{address:017x}"))
            .map_err(|_| format!("no instruction starts at `{place}`")),
        _ => find_place(program, flow, place),
    }
}
