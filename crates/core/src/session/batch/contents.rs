//! What `wavestep list` prints: the targets and entries of an input, without decoding any code.

use std::io::{self, Write};

use serde_json::json;

use super::{Error, Setup, Target, printable};
use crate::input::Entry;
use crate::object::demangle;

pub struct Contents {
    description: &'static str,
    targets: Vec<Target>,
    /// Those that can be read only as a relative.
    other_targets: Vec<String>,
    entries: Vec<Entry>,
}

impl Setup {
    /// With the entries of one target, or of all.
    pub fn contents(&self, target: Option<Target>) -> Result<Contents, Error> {
        let input = self.open()?;
        let other_targets = input.strangers().iter().map(|stranger| stranger.name().into()).collect();
        Ok(Contents {
            other_targets,
            description: input.description(),
            targets: input.targets(),
            entries: input.entries(target),
        })
    }
}

impl Contents {
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let targets: Vec<_> = self.targets.iter().map(Target::to_string).collect();
        let others = self.other_targets.iter().map(|name| format!("{name} (only as a relative)"));
        let all: Vec<_> = targets.iter().cloned().chain(others).collect();
        let named = if all.is_empty() { "no target that it names".into() } else { all.join(", ") };
        writeln!(out, "{}, for {named}", self.description)?;
        let width = targets.iter().map(String::len).max().unwrap_or(0);
        self.entries.iter().try_for_each(|entry| {
            let target = entry.target.map(String::from).unwrap_or_default();
            let size = if entry.size > 0 { entry.size.to_string() } else { String::new() };
            writeln!(out, "{target:<width$} {size:>8}  {}", printable(&demangle(&entry.name)))
        })
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let [description, targets, others] = [json!(self.description), json!(self.targets), json!(self.other_targets)];
        write!(out, r#"{{"description":{description},"targets":{targets},"other_targets":{others},"entries":["#)?;
        for (index, Entry { name, target, size }) in self.entries.iter().enumerate() {
            let size = Some(size).filter(|&&size| size > 0);
            let entry = json!({"name": name, "demangled": demangle(name), "target": target, "size": size});
            write!(out, "{}\n{entry}", if index == 0 { "" } else { "," })?;
        }
        writeln!(out, "]}}")
    }
}
