//! A launch file's text, to and from a [`Launch`].

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::input::Problem;
use crate::isa::Registers;
use crate::machine::launch::{Handler, Launch};
use crate::syntax::{Severity, quote};

pub fn parse(text: &str) -> Result<Launch, Problem> {
    let json = super::launch_text::strict(text);
    if !json.trim_start().starts_with('{') {
        let start = text.len() - text.trim_start().len();
        let help = r#"the least is {}, and a usual one starts {"grid": [256, 1, 1], "workgroup": [64, 1, 1]"#;
        return Err(problem(text, start, "a launch is one JSON object".into(), Some(help)));
    }
    serde_json::from_str(&json).and_then(|UniqueKeys| serde_json::from_str(&json)).map_err(|error| {
        let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let last = (line_start + error.column().saturating_sub(1)).min(text.len());
        let at = (0..=last).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0);
        let message = error.to_string();
        let reason = message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason);
        match key_before(json.get(..at).unwrap_or_default())
            .filter(|_| error.is_data() && !reason.contains(" field `") && !reason.ends_with(TWICE))
        {
            Some(key) => problem(text, at, format!("`{key}`: {reason}"), None),
            None => problem(text, at, reason.replace(" field `", " key `"), error.is_syntax().then_some(JSON_RULES)),
        }
    })
}

/// Whether [`parse`] would refuse this JSON for a key that it has twice.
pub(super) fn repeats_a_key(text: &str) -> bool {
    serde_json::from_str::<UniqueKeys>(&super::launch_text::strict(text)).is_err_and(|error| error.is_data())
}

const TWICE: &str = "is given twice: keep one";

/// Any JSON in which no object has a key twice, or two names of one register. A map would quietly keep the last.
struct UniqueKeys;

impl<'a> Deserialize<'a> for UniqueKeys {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($ty:ty)?)),*) => { $(fn $method<E>(self $(, _: $ty)?) -> Result<Self, E> { Ok(self) })* };
}

impl<'a> Visitor<'a> for UniqueKeys {
    type Value = Self;

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut seen = BTreeSet::new();
        while let Some(key) = entries.next_key::<String>()? {
            if !seen.insert(key.parse::<Registers>().map_or_else(|_| key.to_ascii_lowercase(), |it| it.to_string())) {
                return Err(de::Error::custom(format!("{} {TWICE}", quote(&key))));
            }
            entries.next_value::<Self>()?;
        }
        Ok(self)
    }
}

const JSON_RULES: &str = r#"keys, words and hex numbers need straight double quotes, as in {"lds_bytes": "0x40"}"#;

/// The key whose value is being read at the end of `text`.
fn key_before(text: &str) -> Option<&str> {
    let quoted = text.rmatch_indices(':').find_map(|(colon, _)| text[..colon].trim_end().strip_suffix('"'))?;
    quoted.rsplit('"').next()
}

fn problem(text: &str, at: usize, message: String, help: Option<&str>) -> Problem {
    let before = &text[..at];
    let line = before.matches('\n').count() as u32 + 1;
    let column = before.chars().rev().take_while(|&it| it != '\n').count() as u32 + 1;
    Problem { severity: Severity::Error, line, column, span: at..at, message, help: help.map(str::to_owned) }
}

/// The names of the files that it needs.
pub fn files(launch: &Launch) -> impl Iterator<Item = &str> {
    let handler = match &launch.trap.handler {
        Handler::Code(code) => Some(code.file.as_str()),
        _ => None,
    };
    let expected = launch.buffers.iter().filter_map(|buffer| buffer.expect.as_ref()?.file.as_deref());
    buffer_files(launch).chain(expected).chain(handler)
}

pub fn buffer_files(launch: &Launch) -> impl Iterator<Item = &str> {
    launch.buffers.iter().filter_map(|buffer| buffer.file.as_deref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_names_its_line_and_key() {
        let error = parse("{\r\n  \"grid\": [64],\r\n  \"lds_bytes\": \"plenty\",\r\n  \"args\": []\r\n}").unwrap_err();
        assert_eq!(error.line, 3);
        assert!(error.message.starts_with("`lds_bytes`: \"plenty\" is not a number"), "{}", error.message);
    }

    #[test]
    fn a_key_that_is_given_twice_is_refused_where_it_comes_again() {
        let cases = [
            ("{\"registers\": {\"s4\": 1,\n\"s4\": 2}}", "s4"),
            ("{\"registers\": {\"s4\": 1,\n\"s[4:4]\": 2}}", "s[4:4]"),
            ("{\"args\": [{\"u32\": 1,\n\"u32\": 2}]}", "u32"),
            ("{\"grid\": [1],\n\"grid\": [2]}", "grid"),
        ];
        for (text, key) in cases {
            let error = parse(text).unwrap_err();
            assert_eq!((error.line, error.message), (2, format!("`{key}` is given twice: keep one")));
        }
        assert!(parse(r#"{"registers": {"s4": 1, "s[4:5]": 2}, "args": [{"u32": 1}, {"u32": 1}]}"#).is_ok());
    }

    #[test]
    fn a_misspelt_key_is_named() {
        assert!(parse(r#"{"workgrop": [64]}"#).unwrap_err().message.starts_with("unknown key `workgrop`"));
    }

    #[test]
    fn byte_order_marks_and_utf16_are_read() {
        let text = "\u{feff}{\"entry\": \"größe\"}";
        let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &wide] {
            assert_eq!(parse(&crate::input::decode_text(bytes)).unwrap().entry.as_deref(), Some("größe"));
        }
    }
}
