//! Metadata to and from the YAML of an `.amdgpu_metadata` block.

use std::fmt::Write;

use rmpv::Value;
use saphyr_parser::{Event, Parser, ScalarStyle};

const MAX_DEPTH: usize = 32;
/// Keys whose values are text, even where they look like `1` or `n`.
const TEXT_KEYS: [&str; 3] = [".name", ".symbol", ".type_name"];

/// What is wrong, and on which line of the block, from 1.
pub type YamlError = (usize, String);

pub fn parse(text: &str) -> Result<Value, YamlError> {
    // The collections that are open: whether each is a map, and its items. A map's keys and values take turns.
    let mut open: Vec<(bool, Vec<Value>)> = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| (error.marker().line(), error.info().to_owned()))?;
        let value = match event {
            Event::MappingStart(..) | Event::SequenceStart(..) if open.len() < MAX_DEPTH => {
                open.push((matches!(event, Event::MappingStart(..)), Vec::new()));
                continue;
            }
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                return Err((span.start.line(), format!("it is nested more than {MAX_DEPTH} deep")));
            }
            Event::MappingEnd | Event::SequenceEnd => open.pop().map_or(Value::Nil, close),
            Event::Scalar(text, style, _, tag) => {
                let is_text = style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                if is_text || open.last().is_some_and(wants_text) { Value::from(&*text) } else { plain_scalar(&text) }
            }
            Event::Alias(_) => return Err((span.start.line(), "metadata cannot use aliases".into())),
            _ => continue,
        };
        match open.last_mut() {
            Some((_, items)) => items.push(value),
            None if value.is_map() => return Ok(value),
            None => break,
        }
    }
    Err((1, "expected a map with `amdhsa.kernels`".into()))
}

fn wants_text((is_map, items): &(bool, Vec<Value>)) -> bool {
    let key = items.last().and_then(Value::as_str);
    *is_map && (items.len() % 2 == 0 || key.is_some_and(|key| TEXT_KEYS.contains(&key)))
}

/// Keys are sorted, as LLVM sorts them.
fn close((is_map, items): (bool, Vec<Value>)) -> Value {
    if !is_map {
        return Value::Array(items);
    }
    let mut items = items.into_iter();
    let mut entries: Vec<_> = std::iter::from_fn(|| Some((items.next()?, items.next()?))).collect();
    entries.sort_by(|a, b| a.0.as_str().cmp(&b.0.as_str()));
    Value::Map(entries)
}

fn plain_scalar(text: &str) -> Value {
    let unsigned = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&text[2..], 16),
        [b'0', b'b' | b'B', ..] => u64::from_str_radix(&text[2..], 2),
        [b'0', b'o', ..] => u64::from_str_radix(&text[2..], 8),
        [b'0', ..] => u64::from_str_radix(text, 8),
        _ => text.parse(),
    };
    match text {
        "" | "~" | "null" => Value::Nil,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => {
            unsigned.map(Value::from).or_else(|_| text.parse::<i64>().map(Value::from)).unwrap_or_else(|_| text.into())
        }
    }
}

pub fn print(value: &Value, out: &mut String) {
    out.push_str("---\n");
    print_block(value, 0, out);
    out.push_str("...\n");
}

/// Writes from the current column, which is `indent`, to the end of a line.
fn print_block(value: &Value, indent: usize, out: &mut String) {
    let start_item = |index: usize, out: &mut String| out.extend(std::iter::repeat_n(' ', indent * index.min(1)));
    match value {
        Value::Map(entries) if !entries.is_empty() => {
            for (index, (key, value)) in entries.iter().enumerate() {
                start_item(index, out);
                print_scalar(key, out);
                let is_block = value.as_map().is_some_and(|it| !it.is_empty())
                    || value.as_array().is_some_and(|it| !it.is_empty());
                let _ = if is_block { write!(out, ":\n{:1$}", "", indent + 2) } else { write!(out, ": ") };
                print_block(value, indent + 2, out);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                start_item(index, out);
                out.push_str("- ");
                print_block(item, indent + 2, out);
            }
        }
        _ => {
            print_scalar(value, out);
            out.push('\n');
        }
    }
}

fn print_scalar(value: &Value, out: &mut String) {
    match value {
        Value::String(text) => print_text(text.as_str().unwrap_or_default(), out),
        Value::Integer(_) | Value::Boolean(_) | Value::F32(_) | Value::F64(_) => out.push_str(&value.to_string()),
        Value::Map(_) => out.push_str("{}"),
        Value::Array(_) => out.push_str("[]"),
        _ => out.push('~'),
    }
}

fn print_text(text: &str, out: &mut String) {
    // LLVM reads these as booleans or numbers, even in quotes, unless they are tagged.
    let words = ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", ""];
    let looks_typed = words.iter().any(|word| word.eq_ignore_ascii_case(text))
        || text.parse::<f64>().is_ok()
        || text.starts_with(|first: char| first.is_ascii_digit());
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-'));
    if is_plain && !looks_typed && !text.starts_with(['-']) && !text.starts_with("..") && !text.starts_with(".end") {
        return out.push_str(text);
    }
    out.push_str(if looks_typed { "!str \"" } else { "\"" });
    for character in text.chars() {
        if matches!(character, '"' | '\\') || character.is_control() {
            let _ = write!(out, "\\x{:02x}", u32::from(character));
        } else {
            out.push(character);
        }
    }
    out.push('"');
}
