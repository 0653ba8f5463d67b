//! The arithmetic of location expressions.
//!
//! LLVM describes a value that it has optimised away by the integer operations that would compute it. Those wrap at
//! the width of the registers that they start from, which DWARF's 64-bit stack would not.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    Xor,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    /// Holds for the orderings that are true here: less, equal and greater.
    Compare([bool; 3]),
}

#[derive(Clone, Copy, Debug)]
pub struct Number {
    /// Zero above the width.
    pub bits: u64,
    /// In bits. A constant has none, and takes that of what it is combined with.
    pub width: Option<u32>,
    /// Whether a conversion to a wider type extends its sign.
    is_signed: bool,
}

/// The low `width` bits, which are from 1 to 64, with zeros or with their sign above them.
fn extend(bits: u64, width: u32, is_signed: bool) -> u64 {
    let (high, spare) = (bits << (64 - width), 64 - width);
    if is_signed { (high as i64 >> spare) as u64 } else { high >> spare }
}

impl Number {
    pub fn constant(bits: u64) -> Self {
        Self { bits, width: None, is_signed: false }
    }

    pub fn of_width(bits: u64, width: u32) -> Self {
        Self { bits: extend(bits, width, false), width: Some(width), is_signed: false }
    }

    pub fn convert(self, width: u32, is_signed: bool) -> Self {
        Self { is_signed, ..Self::of_width(extend(self.bits, self.width.unwrap_or(64), self.is_signed), width) }
    }

    /// `None` if the result is undefined, or depends on a signedness that the expression does not give.
    pub fn apply(self, operator: Operator, other: Self) -> Option<Self> {
        let own_width = self.width.max(other.width);
        let width = own_width.unwrap_or(64);
        let [a, b] = [self, other].map(|it| extend(it.bits, width, false));
        let [signed_a, signed_b] = [a, b].map(|it| extend(it, width, true) as i64);
        let shift = || u32::try_from(b).ok().filter(|&shift| shift < width);
        let bits = match operator {
            Operator::And => a & b,
            Operator::Or => a | b,
            Operator::Xor => a ^ b,
            Operator::Add => a.wrapping_add(b),
            Operator::Subtract => a.wrapping_sub(b),
            Operator::Multiply => a.wrapping_mul(b),
            Operator::Divide => signed_a.checked_div(signed_b)? as u64,
            Operator::Remainder => signed_a.checked_rem(signed_b)? as u64,
            Operator::ShiftLeft => a << shift()?,
            Operator::ShiftRight => a >> shift()?,
            Operator::ShiftRightSigned => (signed_a >> shift()?) as u64,
            Operator::Compare(holds) => {
                let [unsigned, signed] = [a.cmp(&b), signed_a.cmp(&signed_b)].map(|it| holds[(it as i8 + 1) as usize]);
                (unsigned == signed).then_some(signed)?.into()
            }
        };
        Some(Self { bits: extend(bits, width, false), width: own_width, is_signed: self.is_signed })
    }
}
