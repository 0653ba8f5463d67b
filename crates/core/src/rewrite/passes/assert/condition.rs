//! An assertion's condition and options, as the user writes them.

use super::{USAGE, integer};
use crate::isa::{File, Registers};
use crate::rewrite::{Outcome, Site};

/// As written, and as in a mnemonic. A longer sign comes before its prefix.
const RELATIONS: [(&str, &str); 6] = [("==", "eq"), ("!=", "ne"), ("<=", "le"), (">=", "ge"), ("<", "lt"), (">", "gt")];

#[derive(Clone)]
pub struct Assertion {
    /// The condition as it was written.
    pub text: String,
    pub register: Registers,
    pub relation: &'static str,
    pub value: Comparand,
    /// As in a mnemonic: `u32`, `i32` or `f32`.
    pub ty: &'static str,
    pub crashes_by_store: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparand {
    Integer(i64),
    Float(f32),
    Register(Registers),
}

/// The left side, the relation as in a mnemonic, and the right side. A shift in an expression is no relation.
fn split(condition: &str) -> Option<(&str, &'static str, &str)> {
    let without_shifts = condition.replace("<<", "  ").replace(">>", "  ");
    RELATIONS.iter().find_map(|&(sign, relation)| {
        let at = without_shifts.find(sign)?;
        Some((&condition[..at], relation, &condition[at + sign.len()..]))
    })
}

impl Assertion {
    pub fn parse(condition: &str, options: &[&str], site: &Site<'_>) -> Outcome<Self> {
        let (left, relation, right) =
            split(condition).ok_or_else(|| format!("`{condition}` compares nothing: {USAGE}"))?;
        let Comparand::Register(register) = operand(left.trim(), site)? else {
            return Err(format!("`{}` is a number: put the register first, as in `v3 < 100`", left.trim()));
        };
        let value = operand(right.trim(), site)?;
        let ty = match value {
            Comparand::Integer(number) if i32::try_from(number).is_err() && u32::try_from(number).is_err() => {
                return Err(format!("{number} does not fit 32 bits"));
            }
            Comparand::Integer(..0) => "i32",
            Comparand::Float(_) => "f32",
            _ => "u32",
        };
        let mut this = Self { text: condition.into(), register, relation, value, ty, crashes_by_store: false };
        for option in options {
            match option.to_ascii_lowercase().as_str() {
                "trap" => this.crashes_by_store = false,
                "store" => this.crashes_by_store = true,
                other => {
                    let known = ["u32", "i32", "f32"].into_iter().find(|ty| *ty == other);
                    this.ty = known.ok_or_else(|| format!("`{option}` is none of trap, store, u32, i32 and f32"))?;
                }
            }
        }
        if matches!(value, Comparand::Float(_)) && this.ty != "f32" {
            return Err(format!("`{condition}` compares with a number that is no {}", this.ty));
        }
        Ok(this)
    }

    pub fn registers(&self) -> Vec<Registers> {
        let other = if let Comparand::Register(other) = self.value { Some(other) } else { None };
        [self.register].into_iter().chain(other).collect()
    }
}

/// A number or a register. In assembly also a `.set` name, `v[name + 1]` or an expression, as the site sees them.
fn operand(text: &str, site: &Site<'_>) -> Outcome<Comparand> {
    if let Some(number) = integer(text).map(Comparand::Integer).or(text.parse().ok().map(Comparand::Float)) {
        return Ok(number);
    }
    let value_of = |expression| site.subject.source?.value_at(site.node().address, expression);
    let numbered = |file, number: i64| format!("{}{number}", if file == File::Scalar { 's' } else { 'v' }).parse().ok();
    let indexed = |(prefix, file)| numbered(file, value_of(text.strip_prefix(prefix)?.strip_suffix(']')?)?);
    let named = || {
        let (register, _) = site.subject.program.register_names.iter().find(|(_, name)| name == text)?;
        let number = value_of(text).filter(|_| register.file != File::Accumulator);
        number.and_then(|number| numbered(register.file, number)).or(Some(Registers { count: 1, ..*register }))
    };
    let by_name = || [("v[", File::Vector), ("s[", File::Scalar)].into_iter().find_map(indexed).or_else(named);
    match text.parse().ok().or_else(by_name) {
        Some(register @ Registers { count: 1, file: File::Scalar | File::Vector, .. }) => {
            check_allocation(register, site).map(|()| Comparand::Register(register))
        }
        Some(_) => Err(format!("`{text}` is not one 32-bit scalar or vector register, such as v3, s4 or exec_lo")),
        None if text.is_empty() => Err(format!("one side of the condition is empty: {USAGE}")),
        None => value_of(text).map(Comparand::Integer).ok_or(format!("`{text}` is no register, number or `.set` name")),
    }
}

fn check_allocation(register: Registers, site: &Site<'_>) -> Outcome {
    let (program, function) = (site.subject.program, site.subject.flow.function_of(site.index));
    let vgprs = function.kernels.iter().map(|&kernel| program.kernels[kernel].descriptor.vgprs(program.target)).min();
    match vgprs.unwrap_or(program.target.family().vgprs().into()) {
        vgprs if register.file == File::Vector && u32::from(register.first) >= vgprs => {
            Err(format!("the kernel has no {register}, but only {vgprs} VGPRs"))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shift_is_no_relation() {
        assert_eq!(split("v1 > 1<<4"), Some(("v1 ", "gt", " 1<<4")));
        assert_eq!(split("v[8>>1]>=1<<4"), Some(("v[8>>1]", "ge", "1<<4")));
        assert_eq!(split("v1 << 4"), None);
    }
}
