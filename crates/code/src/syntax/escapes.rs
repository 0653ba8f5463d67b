//! The backslash escapes that assembly, C, Python and Rust strings share.

/// The byte that the text at the start of `text` stands for, and the length of that text. A backslash before a line
/// break stands for nothing.
pub fn next_byte(text: &[u8]) -> (Option<u8>, usize) {
    let digits = |from: usize, radix: u32, most: usize| {
        let values = text[from..].iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        let (value, count) = values.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1));
        (Some(value as u8), from + count)
    };
    match text {
        [b'\\', b'\r', b'\n', ..] => (None, 3),
        [b'\\', b'\n', ..] => (None, 2),
        [b'\\', b'x' | b'X', ..] => digits(2, 16, 2),
        [b'\\', b'0'..=b'7', ..] => digits(1, 8, 3),
        [b'\\', letter, ..] => {
            let control = b"abtnvfr".iter().position(|known| known == letter).map(|index| 7 + index as u8);
            (Some(control.unwrap_or(*letter)), 2)
        }
        _ => (text.first().copied(), 1),
    }
}

pub fn unescape(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    while !text.is_empty() {
        let (byte, length) = next_byte(text);
        bytes.extend(byte);
        text = &text[length..];
    }
    bytes
}
