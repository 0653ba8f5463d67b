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

fn push_digits<const BASE: u64>(out: &mut String, value: u64) {
    if value >= BASE {
        push_digits::<BASE>(out, value / BASE);
    }
    out.push(char::from(b"0123456789abcdef"[(value % BASE) as usize] & 0x7f));
}

/// Such as `[0,1,1]`.
pub fn push_list(out: &mut String, values: impl Iterator<Item = u32>) {
    for (index, value) in values.enumerate() {
        out.push(if index == 0 { '[' } else { ',' });
        push_decimal(out, value.into());
    }
    out.push(']');
}
