//! The text of a value that has no members.

use half::{bf16, f16};

use super::types::{Scalar, Shape};

/// Of the low `width` bits, which are from 1 to 128. Floats have the fewest digits that read back exactly.
pub fn scalar_text(shape: &Shape, bits: u128, width: u32) -> Option<String> {
    let signed = (bits << (128 - width)) as i128 >> (128 - width);
    Some(match (shape, width) {
        (Shape::Scalar(Scalar::Bool), _) => (bits != 0).to_string(),
        (Shape::Scalar(Scalar::Signed), _) => signed.to_string(),
        (Shape::Scalar(Scalar::Unsigned), _) => bits.to_string(),
        (Shape::Scalar(Scalar::Float), 16) => {
            short_float(f16::from_bits(bits as u16).into(), |it| f16::from_f32(it).into())
        }
        (Shape::Scalar(Scalar::BFloat16), 16) => {
            short_float(bf16::from_bits(bits as u16).into(), |it| bf16::from_f32(it).into())
        }
        (Shape::Scalar(Scalar::Float), 32) => format!("{:?}", f32::from_bits(bits as u32)),
        (Shape::Scalar(Scalar::Float), 64) => format!("{:?}", f64::from_bits(bits as u64)),
        (Shape::Pointer { .. }, _) => format!("{bits:#x}"),
        (Shape::Enum { is_signed, values }, _) => {
            let number = if *is_signed { signed } else { bits as i128 };
            values.iter().find(|value| value.1 == number).map_or_else(|| number.to_string(), |value| value.0.clone())
        }
        _ => return None,
    })
}

/// `round` gives the nearest value of the 16-bit type.
fn short_float(value: f32, round: fn(f32) -> f32) -> String {
    // Whole numbers are clearest as they are: 65504, and not 65500.
    let digits = if value.fract() == 0.0 && value.abs() < 1e6 { 0..0 } else { 0..5 };
    let mut shorter = digits.filter_map(|digits| format!("{value:.digits$e}").parse().ok());
    format!("{:?}", shorter.find(|&short| round(short) == value).unwrap_or(value))
}
