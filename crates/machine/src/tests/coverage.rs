//! Writes `docs/coverage.md` from the instruction tables and the emulator.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::{TARGETS, isa};
use crate::semantics::op::{Support, describe, support};

const HEADER: &str = "# Which instructions execute

<!-- Generated. Refresh it with `UPDATE_DOCS=1 cargo test -p wavestep-machine coverage`. -->

Every instruction can be assembled and disassembled. One that does not execute stops a run with the status
`unsupported`, by name. A mnemonic counts as executing only if all of its encodings do.

The share leaves out the kinds that Wavestep does not model: image, export, interpolation, ray-tracing and GDS
instructions, and gfx1250's `tensor_save` and `tensor_stop`, which serve context switches. Each row stands for its
family.

| target | mnemonics that execute | missing | share | not modelled |
| --- | --- | --- | --- | --- |
";

fn page() -> String {
    let mut page = String::from(HEADER);
    let mut missing_on: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for target in TARGETS.into_iter().chain(["gfx906"]) {
        let (mut executing, mut missing, mut unmodelled) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for instruction in isa(target).samples() {
            let support = support(isa(target), &instruction);
            assert!(
                support != Support::Executes || describe(isa(target), &instruction).is_some(),
                "{}",
                instruction.name()
            );
            match support {
                Support::Executes => executing.insert(instruction.name()),
                Support::Missing => missing.insert(instruction.name()),
                Support::OutOfScope(_) => unmodelled.insert(instruction.name()),
            };
        }
        let count = executing.difference(&missing).count();
        let share = 100.0 * count as f64 / (count + missing.len()) as f64;
        assert!(share >= 98.0, "{target} lacks {missing:?}");
        writeln!(page, "| {target} | {count} | {} | {share:.1}% | {} |", missing.len(), unmodelled.len()).unwrap();
        missing.into_iter().for_each(|name| missing_on.entry(name).or_default().push(target));
    }
    page.push_str("\n## Missing\n\n| instruction | targets |\n| --- | --- |\n");
    missing_on.iter().for_each(|(name, targets)| writeln!(page, "| `{name}` | {} |", targets.join(", ")).unwrap());
    page
}

#[test]
fn the_page_is_fresh() {
    let (path, page) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/coverage.md"), page());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page,
        "run `UPDATE_DOCS=1 cargo test -p wavestep-machine coverage`"
    );
}
