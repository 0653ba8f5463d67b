//! Numbers into text without the cost of `fmt`, which would be most of a disassembly's time.

pub fn push_decimal(out: &mut String, value: i64) {
    if value < 0 {
        out.push('-');
    }
    push_digits::<10>(out, value.unsigned_abs());
}

pub fn push_hex(out: &mut String, value: u64) {
    out.push_str("0x");
    push_digits::<16>(out, value);
}

pub fn push_signed_hex(out: &mut String, value: i64) {
    if value < 0 {
        out.push('-');
    }
    push_hex(out, value.unsigned_abs());
}

#[inline]
fn push_digits<const BASE: u64>(out: &mut String, mut value: u64) {
    let digit = |value: u64| b"0123456789abcdef"[(value % BASE) as usize];
    if value < BASE {
        return out.push(char::from(digit(value) & 0x7f));
    }
    let (mut digits, mut first) = ([0; 20], 20);
    while value > 0 {
        first -= 1;
        digits[first] = digit(value);
        value /= BASE;
    }
    digits[first..].iter().for_each(|&digit| out.push(char::from(digit & 0x7f)));
}

/// Such as `[0,1,1]`.
pub fn push_list(out: &mut String, values: impl Iterator<Item = u32>) {
    for (index, value) in values.enumerate() {
        out.push(if index == 0 { '[' } else { ',' });
        push_decimal(out, value.into());
    }
    out.push(']');
}
