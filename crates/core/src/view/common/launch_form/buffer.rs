//! A buffer's JSON as a row of the form, and back.

use serde_json::{Value, json};

use super::fields::{field, number, number_or, numbers};
use crate::machine::launch::ElementType;
use crate::view::{BufferForm, ExpectForm};

/// The type of a buffer that states none.
pub const AUTO: &str = "auto";
pub const CONTENTS: [&str; 6] = ["zero", "iota", "random", "fill", "values", "file"];
pub const EXPECTATIONS: [&str; 3] = ["nothing", "values", "file"];

pub fn from_json(buffer: &Value) -> BufferForm {
    let (given, expect) = (CONTENTS.into_iter().find(|&key| !buffer[key].is_null()), &buffer["expect"]);
    let expected = EXPECTATIONS.into_iter().find(|&key| !expect[key].is_null());
    let unstated = if given == Some("file") || expected == Some("file") { AUTO } else { ElementType::default().name() };
    let stated = serde_json::from_value(buffer["type"].clone()).ok().map(ElementType::name);
    BufferForm {
        name: field(&buffer["name"]),
        ty: stated.or(buffer["type"].as_str()).unwrap_or(unstated).into(),
        count: field(&buffer["count"]),
        shape: if buffer["shape"] == json!([]) { "[]".into() } else { field(&buffer["shape"]) },
        contents: given.or(buffer["init"].as_str()).unwrap_or("zero").into(),
        value: given.map(|key| field(&buffer[key])).unwrap_or_default(),
        is_raw: buffer["raw"] == true,
        address: field(&buffer["address"]),
        expect: ExpectForm {
            kind: expected.unwrap_or(EXPECTATIONS[0]).into(),
            value: expected.map(|key| field(&expect[key])).unwrap_or_default(),
            is_raw: expect["raw"] == true,
            rtol: field(&expect["rtol"]),
            atol: field(&expect["atol"]),
        },
    }
}

fn object<const N: usize>(keys: [(&str, Value); N]) -> Value {
    keys.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

/// `96, 64`, and also `(96, 64)` as numpy prints it, or `96x64`.
fn shape(text: &str) -> Value {
    let separators: &[char] = if text.trim().starts_with("0x") { &['(', ')'] } else { &['(', ')', 'x', '×', '*'] };
    if text.trim().is_empty() { Value::Null } else { numbers(&text.replace(separators, " ")) }
}

pub fn to_json(buffer: &BufferForm) -> Value {
    let contents = match buffer.contents.as_str() {
        "fill" => ("fill", number_or(&buffer.value, 0)),
        "values" => ("values", numbers(&buffer.value)),
        "file" => ("file", buffer.value.as_str().into()),
        "zero" | "" => ("init", Value::Null),
        pattern => ("init", pattern.into()),
    };
    let (expect, raw) = (&buffer.expect, |is_raw: bool| ("raw", is_raw.then_some(true).into()));
    let expected = match expect.kind.as_str() {
        "values" => Some(("values", numbers(&expect.value))),
        "file" => Some(("file", expect.value.as_str().into())),
        _ => None,
    };
    let expected = expected
        .map(|it| object([it, ("rtol", number(&expect.rtol)), ("atol", number(&expect.atol)), raw(expect.is_raw)]));
    object([
        ("name", buffer.name.trim().into()),
        ("type", if buffer.ty == AUTO { Value::Null } else { number(&buffer.ty) }),
        ("count", number(&buffer.count)),
        ("shape", shape(&buffer.shape)),
        ("address", number(&buffer.address)),
        contents,
        raw(buffer.is_raw),
        ("expect", expected.into()),
    ])
}
