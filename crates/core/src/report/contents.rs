//! What `wavestep list` prints: the targets and entries of an input, and what each kernel takes of a compute unit.

use std::io::{self, Write};

use serde::Serialize;

use super::json::to_json;
use super::profile::ResourcesJson;
use crate::api::{Contents, KernelCosts, Target};
use crate::input::Entry;
use crate::object::demangle;
use crate::text::printable;

/// Longer names push their resources out of line.
const MAX_ALIGNED_NAME: usize = 40;

pub fn write_contents_text(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let targets: Vec<_> = contents.targets.iter().map(Target::to_string).collect();
    let others = contents.other_targets.iter().map(|name| format!("{name} (only as a relative)"));
    let all: Vec<_> = targets.iter().cloned().chain(others).collect();
    let named = if all.is_empty() { "no target that it names".into() } else { all.join(", ") };
    writeln!(out, "{}, for {named}", contents.description)?;
    let width = targets.iter().map(String::len).max().unwrap_or(0);
    let names: Vec<_> =
        contents.entries.iter().map(|(entry, _)| printable(&demangle(&entry.name)).into_owned()).collect();
    let name_width = names.iter().map(String::len).filter(|&length| length <= MAX_ALIGNED_NAME).max().unwrap_or(0);
    contents.entries.iter().zip(&names).try_for_each(|((entry, costs), name)| {
        let target = entry.target.map(String::from).unwrap_or_default();
        let size = if entry.size > 0 { entry.size.to_string() } else { String::new() };
        let named = costs.as_ref().map_or(name.clone(), |costs| format!("{name:<name_width$}  {}", costs_text(costs)));
        writeln!(out, "{target:<width$} {size:>8}  {named}")
    })
}

fn costs_text(KernelCosts { resources, occupancy }: &KernelCosts) -> String {
    let occupancy = occupancy.as_ref().map_or("occupancy unknown".into(), |occupancy| occupancy.summary());
    format!("{}; {occupancy}", resources.summary())
}

#[derive(Serialize)]
struct EntryJson<'a> {
    demangled: String,
    name: &'a str,
    size: Option<u64>,
    target: Option<Target>,
    #[serde(flatten)]
    resources: ResourcesJson,
}

pub fn write_contents_json(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let [description, targets, others] =
        [to_json(&contents.description), to_json(&contents.targets), to_json(&contents.other_targets)];
    write!(out, r#"{{"description":{description},"targets":{targets},"other_targets":{others},"entries":["#)?;
    for (index, (Entry { name, target, size }, costs)) in contents.entries.iter().enumerate() {
        let size = Some(*size).filter(|&size| size > 0);
        let occupancy = costs.as_ref().and_then(|costs| costs.occupancy.as_ref());
        let resources = ResourcesJson::new(costs.as_ref().map(|costs| costs.resources), occupancy);
        let entry = to_json(&EntryJson { demangled: demangle(name), name, size, target: *target, resources });
        write!(out, "{}\n{entry}", if index == 0 { "" } else { "," })?;
    }
    writeln!(out, "]}}")
}
