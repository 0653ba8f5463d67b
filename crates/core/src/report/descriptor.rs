//! What `wavestep descriptor` prints.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;

use super::json::{Hex, to_json};
use crate::api::Error;
use crate::isa::Target;
use crate::isa::layout::descriptor::{Descriptor, Field};
use crate::isa::layout::tensor::{TensorDescriptor, fields};

/// One field of either kind of descriptor.
struct Row {
    name: &'static str,
    /// Where it lies, as the table has it.
    bits: String,
    value: u64,
    value_name: Option<String>,
    is_address: bool,
}

fn bits(low: u16, width: u8) -> String {
    if width == 1 { low.to_string() } else { format!("{}:{low}", low + u16::from(width) - 1) }
}

/// A buffer descriptor's fields, as a table or as JSON.
pub fn describe_descriptor(target: Target, words: [u32; 4], as_json: bool) -> String {
    let descriptor = Descriptor::new(target.family(), words);
    let rows = descriptor.fields().into_iter().map(|(field, place)| Row {
        name: place.name,
        bits: bits(place.low.into(), place.width),
        value: descriptor.get(field),
        value_name: descriptor.value_name(field),
        is_address: field == Field::BaseAddress,
    });
    let report = Report { rows: rows.collect(), tile: None, warnings: descriptor.warnings() };
    if as_json { report.json(target) } else { report.table("bits", 8) }
}

/// A tensor descriptor's fields and the tile that they name, as a table or as JSON.
pub fn describe_tensor_descriptor(target: Target, words: &[u32], as_json: bool) -> Result<String, Error> {
    if !target.features().tensor_copies {
        return Err(Error::new(format!("{} has no tensor descriptors: they are gfx1250's", target.name())));
    }
    let descriptor = TensorDescriptor::new(words)?;
    let rows = descriptor.fields().map(|field| Row {
        name: field.name,
        bits: format!("{:<6}{}", field.place().0, bits(field.place().1, field.width)),
        value: descriptor.get(field),
        value_name: descriptor.value_name(field),
        is_address: field == fields::GLOBAL_ADDR,
    });
    let tile = descriptor.tile(false).map(|tile| tile.describe());
    let report = Report { rows: rows.collect(), tile, warnings: descriptor.warnings() };
    Ok(if as_json { report.json(target) } else { report.table("group bits", 14) })
}

struct Report {
    rows: Vec<Row>,
    tile: Option<String>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct DescriptorJson {
    fields: BTreeMap<&'static str, FieldJson>,
    target: Target,
    #[serde(skip_serializing_if = "Option::is_none")]
    tile: Option<String>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum FieldJson {
    Address(Hex),
    Number(u64),
}

impl Report {
    fn json(self, target: Target) -> String {
        let value =
            |row: &Row| if row.is_address { FieldJson::Address(Hex(row.value)) } else { FieldJson::Number(row.value) };
        let fields = self.rows.iter().map(|row| (row.name, value(row))).collect();
        format!("{}\n", to_json(&DescriptorJson { fields, target, tile: self.tile, warnings: self.warnings }))
    }

    /// `heading` and `width` are those of the first column.
    fn table(self, heading: &str, width: usize) -> String {
        let mut text = format!("{heading:<width$} {:<24} value\n", "field");
        for Row { name, bits, value, value_name, is_address } in self.rows {
            let value = match (value, value_name) {
                (_, Some(name)) => format!("{value} ({name})"),
                _ if is_address => format!("{value:#x}"),
                (10.., None) => format!("{value} ({value:#x})"),
                (_, None) => value.to_string(),
            };
            let _ = writeln!(text, "{bits:<width$} {name:<24} {value}");
        }
        text.extend(self.tile.map(|tile| format!("It names {tile}.\n")));
        self.warnings.iter().fold(text, |text, warning| format!("{text}warning: {warning}\n"))
    }
}
