//! What `wavestep list` prints: the targets and entries of an input, without decoding any code.

use std::io::{self, Write};

use serde::Serialize;

use super::json::to_json;
use crate::api::{Contents, Target};
use crate::input::Entry;
use crate::object::demangle;
use crate::text::printable;

pub fn write_contents_text(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let targets: Vec<_> = contents.targets.iter().map(Target::to_string).collect();
    let others = contents.other_targets.iter().map(|name| format!("{name} (only as a relative)"));
    let all: Vec<_> = targets.iter().cloned().chain(others).collect();
    let named = if all.is_empty() { "no target that it names".into() } else { all.join(", ") };
    writeln!(out, "{}, for {named}", contents.description)?;
    let width = targets.iter().map(String::len).max().unwrap_or(0);
    contents.entries.iter().try_for_each(|entry| {
        let target = entry.target.map(String::from).unwrap_or_default();
        let size = if entry.size > 0 { entry.size.to_string() } else { String::new() };
        writeln!(out, "{target:<width$} {size:>8}  {}", printable(&demangle(&entry.name)))
    })
}

#[derive(Serialize)]
struct EntryJson<'a> {
    demangled: String,
    name: &'a str,
    size: Option<u64>,
    target: Option<Target>,
}

pub fn write_contents_json(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let [description, targets, others] =
        [to_json(&contents.description), to_json(&contents.targets), to_json(&contents.other_targets)];
    write!(out, r#"{{"description":{description},"targets":{targets},"other_targets":{others},"entries":["#)?;
    for (index, Entry { name, target, size }) in contents.entries.iter().enumerate() {
        let size = Some(*size).filter(|&size| size > 0);
        let entry = to_json(&EntryJson { demangled: demangle(name), name, size, target: *target });
        write!(out, "{}\n{entry}", if index == 0 { "" } else { "," })?;
    }
    writeln!(out, "]}}")
}
