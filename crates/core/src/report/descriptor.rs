//! What `wavestep descriptor` prints.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;

use super::json::{Hex, to_json};
use crate::isa::Target;
use crate::isa::layout::descriptor::{Descriptor, Field};

/// A buffer descriptor's fields, as a table or as JSON.
pub fn describe_descriptor(target: Target, words: [u32; 4], as_json: bool) -> String {
    let descriptor = Descriptor::new(target.family(), words);
    if as_json { format!("{}\n", to_json(&descriptor_json(target, descriptor))) } else { table(descriptor) }
}

#[derive(Serialize)]
struct DescriptorJson {
    fields: BTreeMap<&'static str, FieldJson>,
    target: Target,
    warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum FieldJson {
    Address(Hex),
    Number(u64),
}

fn descriptor_json(target: Target, descriptor: Descriptor) -> DescriptorJson {
    let value = |field| match field {
        Field::BaseAddress => FieldJson::Address(Hex(descriptor.get(field))),
        _ => FieldJson::Number(descriptor.get(field)),
    };
    let fields = descriptor.fields().into_iter().map(|(field, at)| (at.name, value(field))).collect();
    DescriptorJson { fields, target, warnings: descriptor.warnings() }
}

fn table(descriptor: Descriptor) -> String {
    let mut text = format!("{:<8} {:<24} value\n", "bits", "field");
    for (field, place) in descriptor.fields() {
        let bits = if place.width == 1 { place.low.to_string() } else { format!("{}:{}", place.high(), place.low) };
        let value = match (descriptor.get(field), descriptor.value_name(field)) {
            (value, Some(name)) => format!("{value} ({name})"),
            (value, None) if field == Field::BaseAddress => format!("{value:#x}"),
            (value @ 10.., None) => format!("{value} ({value:#x})"),
            (value, None) => value.to_string(),
        };
        let _ = writeln!(text, "{bits:<8} {:<24} {value}", place.name);
    }
    descriptor.warnings().iter().fold(text, |text, warning| format!("{text}warning: {warning}\n"))
}
