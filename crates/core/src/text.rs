//! Small helpers for text that is shown to the user.

use std::borrow::Cow;

/// With control characters made visible, so that a symbol's name cannot drive a terminal or start a new line.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars().map(|it| if it.is_control() { char::REPLACEMENT_CHARACTER } else { it }).collect()
}

/// As [`printable`], but tabs and line ends stay, and CRLF is one line end.
pub fn printable_lines(text: &str) -> String {
    let shown = |it: char| if it.is_control() && !matches!(it, '\n' | '\t') { char::REPLACEMENT_CHARACTER } else { it };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// At most `limit` characters, by leaving out the middle.
pub fn clipped(text: &str, limit: usize) -> Cow<'_, str> {
    let mut starts = text.char_indices().map(|(at, _)| at);
    match (starts.nth(limit / 2), starts.nth_back((limit / 2).saturating_sub(2)), starts.next()) {
        (Some(head), Some(tail), Some(_)) => format!("{}…{}", &text[..head], &text[tail..]).into(),
        _ => text.into(),
    }
}

/// A diagnostic's message, which starts in lower case, as a sentence that stands alone. A first word that is a name,
/// such as `gfx942` or `s_nop`, stays as it is.
pub fn as_sentence(message: &str) -> String {
    let mut sentence = message.to_owned();
    let first_word = message.split([' ', ',', ':']).next().unwrap_or_default();
    if first_word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        sentence.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    }
    if !sentence.ends_with(['.', '?']) {
        sentence.push('.');
    }
    sentence
}

/// The word that stands for an enum's variant in JSON.
pub fn serde_name(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().into()
}

/// `1,204`.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// To three significant digits, as suits an error. It rounds no digit before the point, since 2000.0 would pass for exact.
pub fn short_float(value: f64) -> String {
    let keeps_units = (1e3..1e16).contains(&value.abs());
    format!("{:?}", if keeps_units { value.round() } else { format!("{value:.2e}").parse().unwrap_or(value) })
}

/// For a narrow cell: a whole number as it is, and any other with a point and about three significant digits.
pub fn short_number(value: f64) -> String {
    match value.abs() {
        size if size < 1e6 && value.fract() == 0.0 => value.to_string(),
        0.001..1000.0 => short_float(value),
        1000.0..1e6 => format!("{value:.1}"),
        _ => format!("{value:.2e}"),
    }
}

/// `1 wave`, `1,204 waves`.
pub fn counted(count: u64, noun: &str) -> String {
    let ending = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { ending })
}

/// In at most six characters: `58,112`, `131k`, `4.19M`.
pub fn brief(number: u64) -> String {
    if number < 100_000 {
        return grouped(number);
    }
    let steps = (number.saturating_add(number / 2000).ilog10() / 3) as usize;
    let scaled = number as f64 / 1000_f64.powi(steps as i32);
    let decimals = usize::from(scaled < 99.95) + usize::from(scaled < 9.995);
    format!("{scaled:.decimals$}{}", ["", "k", "M", "G", "T", "P", "E"][steps])
}

/// Appends at least `width` hex digits. Listings print millions, and this is several times as fast as `write!`.
pub fn push_hex(out: &mut String, value: u64, width: u32, alphabet: &[u8; 16]) {
    let digits = (64 - value.leading_zeros()).div_ceil(4).max(width);
    out.extend((0..digits).rev().map(|digit| char::from(alphabet[(value >> (4 * digit)) as usize & 15] & 0x7f)));
}

pub const LOWER: &[u8; 16] = b"0123456789abcdef";
pub const UPPER: &[u8; 16] = b"0123456789ABCDEF";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_text_loses_its_middle() {
        assert_eq!(clipped("größe", 6), "größe");
        assert_eq!(clipped("0123456789", 6), "012…89");
    }

    #[test]
    fn a_message_becomes_a_sentence_and_a_name_keeps_its_case() {
        assert_eq!(
            ["the text was repaired", "gfx900 is a guess."].map(as_sentence),
            ["The text was repaired.", "gfx900 is a guess."]
        );
    }

    #[test]
    fn numbers_are_grouped_in_threes() {
        assert_eq!([7, 1004, 58_000_112].map(grouped), ["7", "1,004", "58,000,112"]);
    }

    #[test]
    fn a_short_float_shows_no_digit_that_it_does_not_have() {
        assert_eq!([0.012_345, 1998.2, 1.2345e30].map(short_float), ["0.0123", "1998.0", "1.23e30"]);
    }

    #[test]
    fn a_large_number_keeps_three_digits() {
        assert_eq!([99_999, 131_072, 999_700, 4_194_304].map(brief), ["99,999", "131k", "1.00M", "4.19M"]);
    }

    #[test]
    fn a_short_number_looks_whole_only_if_it_is() {
        let numbers = [116.0, 1.0000001, -0.12345678, 12345.678, 0.00001234, 3e9, f64::NAN];
        assert_eq!(numbers.map(short_number), ["116", "1.0", "-0.123", "12345.7", "1.23e-5", "3.00e9", "NaN"]);
    }

    #[test]
    fn escapes_do_not_reach_the_terminal() {
        assert_eq!(printable("a\x1b[2J\nb"), "a\u{fffd}[2J\u{fffd}b");
    }
}
