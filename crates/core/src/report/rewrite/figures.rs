//! The table of resources and costs.

use std::io::{self, Write};

use crate::api::rewriting::figures::Figure;

pub fn write_table(figures: &[Figure], out: &mut dyn Write) -> io::Result<()> {
    let width =
        figures.iter().flat_map(|it| &it.texts).map(|text| text.chars().count()).fold("Before".len(), usize::max);
    let mut line = |label: &str, [old, new]: [&str; 2], change: &str| {
        writeln!(out, "{}", format!("{label:<22} {old:>width$}  {new:>width$}  {change}").trim_end())
    };
    for (number, group) in figures.chunk_by(|one, other| one.group == other.group).enumerate() {
        line(group[0].group.label(), if number == 0 { ["Before", "After"] } else { ["", ""] }, "")?;
        for figure in group {
            line(&format!("  {}", figure.label), figure.texts.each_ref().map(String::as_str), &figure.change())?;
        }
    }
    Ok(())
}
