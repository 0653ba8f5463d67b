//! Floating-point numbers in source.

use super::Cursor;

/// Reads `1.5`, `.5`, `1e3` or `0x1.8p-3`, without a sign. An integer is left where it is.
pub fn float(cursor: &mut Cursor<'_>) -> Option<f64> {
    let rest = cursor.rest();
    let bytes = rest.as_bytes();
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let exponent = if is_hex { b'p' } else { b'e' };
    if !matches!(bytes.first()?, b'0'..=b'9' | b'.') {
        return None;
    }
    let belongs = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || byte == b'.',
    };
    let token = &rest[..(0..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len())];
    let value = match is_hex {
        true => hexadecimal(&token[2..])?,
        false => token.contains(['.', 'e', 'E']).then(|| token.parse().ok())??,
    };
    cursor.advance(token.len());
    Some(value)
}

/// What follows the `0x`.
fn hexadecimal(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = None;
    for digit in whole.chars().chain(fraction.chars()) {
        let (digit, so_far) = (u64::from(digit.to_digit(16)?), significand.get_or_insert(0u64));
        if *so_far >> 60 == 0 {
            *so_far = *so_far << 4 | digit;
        } else {
            // Digits past a double's precision only break ties.
            (*so_far, exponent) = (*so_far | u64::from(digit != 0), exponent + 4);
        }
    }
    // In two steps, since the power alone may be out of range where the number is not.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    Some(significand? as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}
