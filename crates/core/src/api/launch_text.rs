//! A launch as people write it: read leniently, and printed with a line for each key.

use serde_json::{Map, Value, json};

use crate::machine::Launch;

/// Keys whose values are words of ours, in which case and spaces mean nothing.
const WORDS: [&str; 4] = ["\"type\"", "\"init\"", "\"stepping\"", "\"handler\""];

/// Blanks a banner or fence around the object, comments, and commas before a closing bracket. Every byte keeps its
/// place, so that errors point at the original.
pub fn strict(text: &str) -> String {
    let banner = banner_length(text);
    let (mut out, mut rest) = (String::with_capacity(text.len()), text);
    // The last token but for colons, and where it starts.
    let mut last = (0, "");
    while let Some(first) = rest.chars().next() {
        let comment = if out.len() < banner { Some(banner) } else { comment_length(rest) };
        let length = comment.unwrap_or_else(|| if first == '"' { string_length(rest) } else { first.len_utf8() });
        let (token, start) = (&rest[..length], out.len());
        rest = &rest[length..];
        if comment.is_some() || first.is_whitespace() {
            out.extend(token.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
            continue;
        }
        match token.strip_prefix('"').and_then(|word| word.strip_suffix('"')).filter(|_| WORDS.contains(&last.1)) {
            Some(word) => {
                out +=
                    &format!("\"{}\"{}", word.trim().to_ascii_lowercase(), " ".repeat(word.len() - word.trim().len()))
            }
            None => out += token,
        }
        if last.1 == "," && matches!(first, ']' | '}') {
            out.replace_range(last.0..last.0 + 1, " ");
        }
        last = if first == ':' { last } else { (start, token) };
    }
    out
}

/// The JSON starts a line outside comments, or follows a comment's end.
fn banner_length(text: &str) -> usize {
    let (mut length, mut is_in_comment) = (0, false);
    for part in text.split_inclusive('\n').flat_map(|line| line.split_inclusive("*/")) {
        if !is_in_comment && part.trim_start().starts_with(['{', '[']) {
            return length;
        }
        is_in_comment = (is_in_comment || part.trim_start().starts_with("/*")) && !part.ends_with("*/");
        length += part.len();
    }
    0
}

fn comment_length(text: &str) -> Option<usize> {
    if let Some(inside) = text.strip_prefix("/*") {
        return Some(inside.find("*/").map_or(text.len(), |end| end + 4));
    }
    ["//", "#", "```"].iter().any(|mark| text.starts_with(mark)).then(|| text.find('\n').unwrap_or(text.len()))
}

fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    let is_end = |byte| {
        let was_escaped = std::mem::take(&mut is_escaped);
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    text.bytes().position(is_end).map_or(text.len(), |end| end + 1)
}

/// In the order in which they are written.
pub const LAUNCH_KEYS: [&str; 14] = [
    "entry",
    "triton",
    "grid",
    "workgroups",
    "workgroup",
    "cluster",
    "lds_bytes",
    "buffers",
    "args",
    "registers",
    "dispatches",
    "trap",
    "max_instructions",
    "stepping",
];

/// Likewise, of the objects within a launch. Any others follow.
const INNER_KEYS: [&str; 10] =
    ["name", "type", "count", "shape", "buffer", "file", "init", "fill", "values", "handler"];

pub fn of(launch: &Launch) -> String {
    pretty(json!(launch).as_object().unwrap_or(&Map::new()))
}

/// As a person would write it: a line for each key, buffer and argument.
pub fn pretty(launch: &Map<String, Value>) -> String {
    let line = |(key, value): (&String, &Value)| match value {
        Value::Array(items) if items.iter().any(Value::is_object) => {
            let items: Vec<_> = items.iter().map(one_line).collect();
            format!("\n  {}: [\n    {}\n  ]", json!(key), items.join(",\n    "))
        }
        _ => format!("\n  {}: {}", json!(key), one_line(value)),
    };
    format!("{{{}\n}}\n", in_order(launch).map(line).collect::<Vec<_>>().join(","))
}

fn in_order(object: &Map<String, Value>) -> impl Iterator<Item = (&String, &Value)> {
    let known = || INNER_KEYS.into_iter().chain(LAUNCH_KEYS);
    let others = object.iter().filter(move |(key, _)| known().all(|known| known != *key));
    known().filter_map(|key| object.get_key_value(key)).chain(others)
}

fn one_line(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(one_line).collect::<Vec<_>>().join(", ")),
        Value::Object(object) => {
            let keys = in_order(object).map(|(key, value)| format!("{}: {}", json!(key), one_line(value)));
            format!("{{{}}}", keys.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::strict;

    #[test]
    fn what_people_add_to_json_is_passed_over() {
        let text = "Größen:\n```json\n{ // why\n\"a\": [1, 2,], /* \" */ \
                    \"file\": \"A//b,]\\\"#\",\u{a0}\"type\": \" F32\",\n}\n```";
        let expected = json!({"a": [1, 2], "file": "A//b,]\"#", "type": "f32"});
        assert_eq!(serde_json::from_str::<Value>(&strict(text)).unwrap(), expected);
    }

    #[test]
    fn the_object_may_start_on_the_line_of_a_comment() {
        for text in ["/* c */ {\"a\": [\n{}\n]}", "/* c\n d */{\"a\": [\n{}\n]}"] {
            assert_eq!(serde_json::from_str::<Value>(&strict(text)).unwrap(), json!({"a": [{}]}));
        }
    }

    #[test]
    fn an_object_in_a_leading_comment_is_passed_over() {
        let text = "/*\n{\"a\": 1}\n[old]\n*/\n{\"a\": 2}";
        assert_eq!(serde_json::from_str::<Value>(&strict(text)).unwrap(), json!({"a": 2}));
    }

    proptest! {
        #![proptest_config(crate::debugger::tests::seeded(500))]

        #[test]
        fn every_byte_keeps_its_place(text in r#"([{}\[\],:"\\/*# \nxé]|"type")*"#) {
            prop_assert_eq!(strict(&text).len(), text.len());
        }
    }
}
