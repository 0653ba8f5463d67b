//! A program's own variables, which a run may leave changed.

use crate::machine::CODE_BASE;
use crate::object::{Program, SectionKind, demangle};

/// Each writable variable's name as in the source, its address in a run, and its size.
pub(super) fn of(program: &Program) -> impl Iterator<Item = (String, u64, u64)> {
    let sections = program.sections.iter().filter(|section| section.kind == SectionKind::Writable);
    sections.flat_map(|section| {
        let range = section.range();
        let symbols: Vec<_> =
            program.symbols.iter().filter(|it| !it.is_temporary() && range.contains(&it.address)).collect();
        let sized = symbols.iter().map(|symbol| {
            // A label with no size reaches to the next.
            let next = symbols.get(symbols.partition_point(|it| it.address <= symbol.address)).map(|it| it.address);
            let end =
                if symbol.size > 0 { symbol.address.saturating_add(symbol.size) } else { next.unwrap_or(range.end) };
            (demangle(&symbol.name), CODE_BASE + symbol.address, end.min(range.end) - symbol.address)
        });
        // HIP marks each translation unit with one such byte.
        sized.filter(|(name, ..)| !name.starts_with("__hip_cuid_")).collect::<Vec<_>>()
    })
}
