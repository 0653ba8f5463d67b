//! What expressions can compute, with LLVM's precedence and results.

use crate::isa::Family;
use crate::syntax::kernel_block::{extra_sgprs, max_prefetch, total_vgprs};

#[derive(Debug)]
pub struct Operator {
    pub text: &'static str,
    /// Higher binds tighter. This is GNU's order, not C's: `|` and `&` bind tighter than `+`.
    pub precedence: u8,
    /// `None` is a division by zero.
    pub apply: fn(i64, i64) -> Option<i64>,
}

const fn operator(text: &'static str, precedence: u8, apply: fn(i64, i64) -> Option<i64>) -> Operator {
    Operator { text, precedence, apply }
}

/// A true comparison is -1.
fn comparison(holds: bool) -> Option<i64> {
    Some(-i64::from(holds))
}

/// Longer spellings come before their prefixes.
static OPERATORS: [Operator; 20] = [
    operator("+", 4, |a, b| Some(a.wrapping_add(b))),
    operator("-", 4, |a, b| Some(a.wrapping_sub(b))),
    operator("*", 6, |a, b| Some(a.wrapping_mul(b))),
    operator("/", 6, |a, b| (b != 0).then(|| a.wrapping_div(b))),
    operator("%", 6, |a, b| (b != 0).then(|| a.wrapping_rem(b))),
    operator("<<", 6, |a, b| Some(a.wrapping_shl(b as u32))),
    operator(">>", 6, |a, b| Some((a as u64).wrapping_shr(b as u32) as i64)),
    operator("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    operator("&&", 2, |a, b| Some((a != 0 && b != 0).into())),
    operator("==", 3, |a, b| comparison(a == b)),
    operator("!=", 3, |a, b| comparison(a != b)),
    operator("<>", 3, |a, b| comparison(a != b)),
    operator("<=", 3, |a, b| comparison(a <= b)),
    operator(">=", 3, |a, b| comparison(a >= b)),
    operator("<", 3, |a, b| comparison(a < b)),
    operator(">", 3, |a, b| comparison(a > b)),
    operator("|", 5, |a, b| Some(a | b)),
    operator("&", 5, |a, b| Some(a & b)),
    operator("^", 5, |a, b| Some(a ^ b)),
    operator("!", 5, |a, b| Some(a | !b)),
];

impl Operator {
    pub fn at_start_of(text: &str) -> Option<&'static Self> {
        let first = text.bytes().next().filter(|first| b"+-*/%<>|&=!^".contains(first))?;
        OPERATORS.iter().find(|operator| operator.text.as_bytes()[0] == first && text.starts_with(operator.text))
    }
}

/// The functions that compilers use for register counts which depend on other functions.
#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    /// `None` for any number from one on.
    pub arity: Option<usize>,
    pub apply: fn(Family, &[i64]) -> Option<i64>,
}

const fn function(name: &'static str, arity: Option<usize>, apply: fn(Family, &[i64]) -> Option<i64>) -> Function {
    Function { name, arity, apply }
}

static FUNCTIONS: [Function; 7] = [
    function("max", None, |_, all| all.iter().copied().max()),
    function("min", None, |_, all| all.iter().copied().min()),
    function("or", None, |_, all| all.iter().copied().reduce(|a, b| a | b)),
    function("alignto", Some(2), |_, it| Some((it[0] as u64).checked_next_multiple_of(it[1] as u64)? as i64)),
    function("totalnumvgprs", Some(2), |family, it| Some(total_vgprs(family, it[0] as u32, it[1] as u32) as i64)),
    function("extrasgprs", Some(3), |family, it| Some(extra_sgprs(family, it[0] != 0, it[1] != 0, it[2] != 0).into())),
    function("instprefsize", Some(1), |family, it| {
        Some((it[0] as u64).div_ceil(128).min(max_prefetch(family).into()) as i64)
    }),
];

impl Function {
    pub fn by_name(name: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name == name)
    }
}
