//! What `wavestep descriptor` prints.

use std::fmt::Write;

use serde_json::{Map, Value, json};

use crate::isa::Target;
use crate::isa::layout::descriptor::{Descriptor, Field};

/// A buffer descriptor's fields, as a table or as JSON.
pub fn describe_descriptor(target: Target, words: [u32; 4], as_json: bool) -> String {
    let descriptor = Descriptor::new(target.family(), words);
    if as_json { format!("{}\n", to_json(target, descriptor)) } else { table(descriptor) }
}

fn to_json(target: Target, descriptor: Descriptor) -> Value {
    let value = |field| match field {
        Field::BaseAddress => json!(format!("{:#x}", descriptor.get(field))),
        _ => json!(descriptor.get(field)),
    };
    let fields: Map<_, _> = descriptor.fields().into_iter().map(|(field, at)| (at.name.into(), value(field))).collect();
    json!({"target": target, "fields": fields, "warnings": descriptor.warnings()})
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
