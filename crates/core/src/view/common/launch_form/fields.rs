//! The text of a form's field, to and from JSON.

use serde_json::Value;

pub fn field(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(field).collect::<Vec<_>>().join(", "),
        Value::Object(_) if value["offset"].is_null() => field(&value["buffer"]),
        Value::Object(_) => format!("{} + {}", field(&value["buffer"]), field(&value["offset"])),
        _ => value.to_string(),
    }
}

/// Text that is no JSON number stays a string: hex, `nan`, or a mistake for the launch's reader to name.
pub fn number(text: &str) -> Value {
    match text.trim() {
        "" => Value::Null,
        text => text.parse().map_or_else(|_| text.into(), Value::Number),
    }
}

pub fn number_or(text: &str, default: u64) -> Value {
    Some(number(text)).filter(|value| !value.is_null()).unwrap_or(default.into())
}

pub fn numbers(text: &str) -> Value {
    text.split(|it: char| it.is_whitespace() || ",[]".contains(it)).map(number).filter(|it| !it.is_null()).collect()
}
