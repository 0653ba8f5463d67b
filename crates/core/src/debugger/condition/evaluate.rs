//! Whether a condition holds in a wave.

use std::cell::{Cell, OnceCell};

use super::expression::{Binary, Bits, Expression, Number, Path, Reading, Unary};
use crate::debugger::Location;
use crate::debugger::scope::Scope;
use crate::isa::File;
use crate::machine::float::FloatFormat;
use crate::machine::registers::active_lanes;
use crate::object::debug::{Scalar, Shape, Value, Variable};

/// Why a condition stops a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// With the first lane that it holds in, if it is about lanes.
    Holds(Option<u8>),
    /// It may hold, but a value is missing: "`i` is optimised out".
    Unknown(String),
}

struct Evaluator<'a> {
    scope: &'a Scope<'a>,
    variables: OnceCell<Vec<Variable>>,
    lane: usize,
    /// Whether it has looked at anything that differs between lanes.
    is_about_lane: Cell<bool>,
}

pub fn test<'a>(expression: &Expression, scope: &'a Scope<'a>) -> Option<Verdict> {
    let mut evaluator = Evaluator { scope, variables: OnceCell::new(), lane: 0, is_about_lane: Cell::new(false) };
    let mut unknown = None;
    // What is about the whole wave can hold with no lane active.
    for lane in active_lanes(scope.exec().max(1)) {
        evaluator.lane = lane;
        let (result, is_about_lane) = (evaluator.number(expression), evaluator.is_about_lane.get());
        match result {
            _ if is_about_lane && scope.exec() == 0 => {}
            Ok(number) if number.is_true() => return Some(Verdict::Holds(is_about_lane.then_some(lane as u8))),
            Ok(_) => {}
            Err(why) => unknown = unknown.or(Some(why)),
        }
        if !is_about_lane {
            break;
        }
    }
    unknown.map(Verdict::Unknown)
}

fn integer(bits: u128, width: u32, is_signed: bool) -> Number {
    let high = bits << (128 - width);
    Number::Integer(if is_signed { high as i128 >> (128 - width) } else { (high >> (128 - width)) as i128 })
}

fn float(bits: u64, format: FloatFormat) -> Number {
    Number::Float(format.to_f64(bits & u64::MAX >> (64 - format.width())))
}

fn root(path: &Path) -> &str {
    match path {
        Path::Name(name) => name,
        Path::Member(outer, _) | Path::Element(outer, _) => root(outer),
    }
}

const NEEDS_INTEGER: &str = "a float stands where an integer must";

impl Evaluator<'_> {
    fn number(&self, expression: &Expression) -> Result<Number, String> {
        let wave = self.scope.wave;
        Ok(match expression {
            Expression::Number(number) => *number,
            Expression::Wave => Number::Integer(wave.id.into()),
            Expression::Lane => Number::Integer(self.lane() as i128),
            Expression::Workgroup(None) => Number::Integer(wave.workgroup.into()),
            Expression::Workgroup(Some(axis)) => {
                Number::Integer(self.scope.machine.grid().position(wave.workgroup)[*axis].into())
            }
            Expression::Bits(bits, reading) => match (self.bits(*bits)?, *reading) {
                (bits, Reading::Plain) => Number::Integer(bits.into()),
                (bits, Reading::Integer { width, is_signed }) => integer(bits.into(), width, is_signed),
                (bits, Reading::Float(format)) => float(bits, format),
            },
            Expression::Variable(path) => self.variable(path)?,
            Expression::Unary(operator, inner) => match (operator, self.number(inner)?) {
                (Unary::Not, number) => (!number.is_true()).into(),
                (Unary::IsNan, number) => number.float().is_nan().into(),
                (Unary::IsInfinite, number) => number.float().is_infinite().into(),
                (Unary::Negate, Number::Float(value)) => Number::Float(-value),
                (Unary::Negate, Number::Integer(value)) => Number::Integer(value.wrapping_neg()),
                (Unary::Invert, Number::Integer(value)) => Number::Integer(!value),
                (Unary::Invert, Number::Float(_)) => return Err(NEEDS_INTEGER.into()),
            },
            Expression::Binary(operator @ (Binary::And | Binary::Or), sides) => {
                // Either side can settle it, even if the other has no value.
                let (decisive, mut result) = (*operator == Binary::Or, Ok(()));
                for side in sides.iter() {
                    match self.number(side) {
                        Ok(number) if number.is_true() == decisive => return Ok(decisive.into()),
                        other => result = result.and(other.map(drop)),
                    }
                }
                result.map(|()| (!decisive).into())?
            }
            Expression::Binary(operator, sides) => apply(*operator, self.number(&sides[0])?, self.number(&sides[1])?)?,
        })
    }

    fn lane(&self) -> usize {
        self.is_about_lane.set(true);
        self.lane
    }

    fn bits(&self, bits: Bits) -> Result<u64, String> {
        match bits {
            Bits::Registers(registers) if registers.file == File::Scalar => Ok(self.scope.wave.value(registers, 0)),
            Bits::Registers(registers) => Ok(self.scope.wave.value(registers, self.lane())),
            Bits::Watched(location) => {
                let has_lanes = matches!(location, Location::Register { lane: None, .. });
                let location = if has_lanes { location.in_lane(self.lane() as u32) } else { location };
                location.read(self.scope.machine).ok_or_else(|| "`value` is gone with its wave".into())
            }
        }
    }

    fn variable(&self, path: &Path) -> Result<Number, String> {
        let value = self.locate(path)?;
        let (bits, width) =
            self.scope.lane(self.lane()).bits(&value).map_err(|why| format!("`{}`: {why}", root(path)))?;
        Ok(match (&value.ty.shape, width) {
            (Shape::Scalar(Scalar::Float), 64) => float(bits as u64, FloatFormat::F64),
            (Shape::Scalar(Scalar::Float), 32) => float(bits as u64, FloatFormat::F32),
            (Shape::Scalar(Scalar::Float), 16) => float(bits as u64, FloatFormat::F16),
            (Shape::Scalar(Scalar::BFloat16), 16) => float(bits as u64, FloatFormat::BF16),
            (Shape::Scalar(Scalar::Signed) | Shape::Enum { is_signed: true, .. }, _) => integer(bits, width, true),
            (Shape::Scalar(Scalar::Unsigned | Scalar::Bool) | Shape::Enum { .. } | Shape::Pointer { .. }, _) => {
                integer(bits, width, false)
            }
            _ => return Err(format!("`{}`: not understood", root(path))),
        })
    }

    fn locate(&self, path: &Path) -> Result<Value, String> {
        let lane = self.scope.lane(self.lane());
        let (outer, index) = match path {
            Path::Name(name) => {
                let variables = self.variables.get_or_init(|| self.scope.variables());
                let variable = variables.iter().find(|variable| variable.name == *name);
                return variable.map(|it| lane.locate(it)).ok_or_else(|| format!("`{name}`: not in scope yet"));
            }
            Path::Member(outer, name) => {
                let outer = self.locate(outer)?;
                let index = match &outer.ty.shape {
                    Shape::Record { members } => members.iter().position(|member| member.name == *name),
                    _ => None,
                };
                (outer, index.map(|index| index as u64))
            }
            Path::Element(outer, index) => match self.number(index)? {
                Number::Integer(index) => (self.locate(outer)?, Some(index as u64)),
                Number::Float(_) => return Err(NEEDS_INTEGER.into()),
            },
        };
        let child = index.and_then(|index| lane.child(&outer, index));
        child.map(|child| child.1).ok_or_else(|| format!("`{}`: no such member or element", root(path)))
    }
}

fn apply(operator: Binary, left: Number, right: Number) -> Result<Number, String> {
    use Binary::*;
    let (x, y) = (left.float(), right.float());
    let integers = if let (Number::Integer(a), Number::Integer(b)) = (left, right) { Some((a, b)) } else { None };
    let order = integers.map_or(x.partial_cmp(&y), |(a, b)| Some(a.cmp(&b)));
    let shift = |count: i128| count.try_into().unwrap_or(u32::MAX);
    Ok(match (operator, integers) {
        (Equal, _) => order.is_some_and(|it| it.is_eq()).into(),
        (Unequal, _) => order.is_none_or(|it| it.is_ne()).into(),
        (Less, _) => order.is_some_and(|it| it.is_lt()).into(),
        (AtMost, _) => order.is_some_and(|it| it.is_le()).into(),
        (Greater, _) => order.is_some_and(|it| it.is_gt()).into(),
        (AtLeast, _) => order.is_some_and(|it| it.is_ge()).into(),
        (Add, None) => Number::Float(x + y),
        (Subtract, None) => Number::Float(x - y),
        (Multiply, None) => Number::Float(x * y),
        (Divide, None) => Number::Float(x / y),
        (_, None) => return Err(NEEDS_INTEGER.into()),
        (Divide | Remainder, Some((_, 0))) => return Err("it divides by zero".into()),
        (_, Some((a, b))) => Number::Integer(match operator {
            Add => a.wrapping_add(b),
            Subtract => a.wrapping_sub(b),
            Multiply => a.wrapping_mul(b),
            Divide => a.wrapping_div(b),
            Remainder => a.wrapping_rem(b),
            ShiftLeft => a.unbounded_shl(shift(b)),
            ShiftRight => a.unbounded_shr(shift(b)),
            BitOr => a | b,
            BitXor => a ^ b,
            _ => a & b,
        }),
    })
}
