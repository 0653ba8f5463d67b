//! From a condition's text to its expression. Operators bind as in C.

use super::expression::{Binary, Bits, Expression, Number, Path, Reading, Unary};
use crate::debugger::Location;
use crate::isa::Registers;
use crate::machine::float::FloatFormat;
use crate::object::debug::{DebugInfo, Shape, Type, Variable};

/// This also bounds how deep an expression nests.
const MAX_LENGTH: usize = 300;
const MAX_LISTED: usize = 12;

/// Each with how tightly it binds. No sign comes after one that it begins with.
const OPERATORS: [(&str, Binary, u8); 18] = {
    use Binary::*;
    [
        ("||", Or, 1),
        ("&&", And, 2),
        ("==", Equal, 6),
        ("!=", Unequal, 6),
        ("<=", AtMost, 7),
        (">=", AtLeast, 7),
        ("<<", ShiftLeft, 8),
        (">>", ShiftRight, 8),
        ("|", BitOr, 3),
        ("^", BitXor, 4),
        ("&", BitAnd, 5),
        ("<", Less, 7),
        (">", Greater, 7),
        ("+", Add, 9),
        ("-", Subtract, 9),
        ("*", Multiply, 10),
        ("/", Divide, 10),
        ("%", Remainder, 10),
    ]
};

/// What a condition can name, besides the wave and its registers.
pub struct Names<'a> {
    pub debug: &'a DebugInfo,
    /// Those in scope anywhere at the breakpoint.
    pub variables: &'a [Variable],
    /// A watchpoint's `value`.
    pub watched: Option<Location>,
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    names: &'a Names<'a>,
}

pub fn parse<'a>(text: &'a str, names: &'a Names<'a>) -> Result<Expression, String> {
    if text.len() > MAX_LENGTH {
        return Err(format!("A condition can have at most {MAX_LENGTH} characters."));
    }
    let mut parser = Parser { text, rest: text, names };
    let expression = parser.expression(0)?;
    match parser.rest.trim() {
        "" => Ok(expression),
        rest if rest.starts_with('=') => Err("To compare, write `==`.".into()),
        _ => Err(parser.expected("an operator such as `==` or `&&`")),
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut kept = Vec::new();
    for name in names.map(|name| format!("`{name}`")) {
        if kept.len() == MAX_LISTED {
            return kept.join(", ") + " and more";
        } else if !kept.contains(&name) {
            kept.push(name);
        }
    }
    kept.join(", ")
}

impl<'a> Parser<'a> {
    fn eat(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, sign: &str) -> Result<(), String> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("Expected {what} at the end."),
            rest => format!("Expected {what} before `{rest}`."),
        }
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let word;
        (word, self.rest) =
            rest.split_at(rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len()));
        word
    }

    /// What has been read since `rest` was left.
    fn since(&self, rest: &'a str) -> &'a str {
        self.text[self.text.len() - rest.len()..self.text.len() - self.rest.len()].trim()
    }

    /// With the operators that bind more tightly than `outer`.
    fn expression(&mut self, outer: u8) -> Result<Expression, String> {
        let mut left = self.operand()?;
        loop {
            let next = OPERATORS.iter().find(|it| self.rest.trim_start().starts_with(it.0));
            let Some(&(sign, operator, strength)) = next.filter(|it| it.2 > outer) else { return Ok(left) };
            self.eat(sign);
            let right = self.expression(strength)?;
            let is_equality = matches!(operator, Binary::Equal | Binary::Unequal);
            left = if is_equality && matches!(left, Expression::Workgroup(None)) && self.eat(",") {
                let is_there = self.workgroup_id(right, strength)?;
                if operator == Binary::Equal { is_there } else { Expression::Unary(Unary::Not, is_there.into()) }
            } else {
                check_types(operator, &left, &right).and(check_types(operator, &right, &left))?;
                Expression::binary(operator, left, right)
            };
        }
    }

    /// The rest of `workgroup == x,y` or `workgroup == x,y,z`.
    fn workgroup_id(&mut self, x: Expression, strength: u8) -> Result<Expression, String> {
        let y = self.expression(strength)?;
        let z = if self.eat(",") { self.expression(strength)? } else { Expression::integer(0) };
        let is = |axis, id| Expression::binary(Binary::Equal, Expression::Workgroup(Some(axis)), id);
        Ok(Expression::binary(Binary::And, is(0, x), Expression::binary(Binary::And, is(1, y), is(2, z))))
    }

    fn operand(&mut self) -> Result<Expression, String> {
        for (sign, operator) in [("-", Unary::Negate), ("!", Unary::Not), ("~", Unary::Invert)] {
            if self.eat(sign) {
                return Ok(Expression::Unary(operator, self.operand()?.into()));
            }
        }
        if self.eat("(") {
            let inner = self.expression(0)?;
            return self.expect(")").map(|()| inner);
        }
        if self.rest.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return self.number();
        }
        let start = self.rest;
        let (is_followed, is_built_in) = (self.eat("*"), self.eat("$"));
        let name = self.word();
        match self.names.variables.iter().rfind(|variable| variable.name == name && !is_built_in) {
            Some(variable) => self.variable(variable, start, is_followed),
            None if name.is_empty() => Err(self.expected("a number or a name")),
            None if is_followed => Err(format!("`{name}` is no pointer that is in scope here.")),
            None => self.built_in(name),
        }
    }

    fn number(&mut self) -> Result<Expression, String> {
        let start = self.rest;
        let is_hex = self.word().to_ascii_lowercase().starts_with("0x");
        if self.rest.starts_with('.') {
            self.eat(".");
            self.word();
        }
        if !is_hex && self.since(start).ends_with(['e', 'E']) && (self.eat("-") || self.eat("+")) {
            self.word();
        }
        let text = self.since(start).to_ascii_lowercase();
        let digits = text.trim_end_matches(['u', 'l']);
        let integer = if is_hex { u64::from_str_radix(&digits[2..], 16) } else { digits.parse() };
        let float = || text.strip_suffix('f').map_or_else(|| text.parse(), |it| it.parse::<f32>().map(f64::from));
        let number = integer.map(|it| Number::Integer(it.into())).or_else(|_| float().map(Number::Float));
        number.map(Expression::Number).map_err(|_| format!("`{text}` is not a number."))
    }

    fn built_in(&mut self, name: &'a str) -> Result<Expression, String> {
        Ok(match (name, self.names.watched) {
            ("wave", _) => Expression::Wave,
            ("lane", _) => Expression::Lane,
            ("true" | "false", _) => Expression::Number((name == "true").into()),
            ("workgroup", _) if self.eat(".") => {
                let word = self.word();
                let axis = ["x", "y", "z"].iter().position(|axis| *axis == word);
                Expression::Workgroup(Some(axis.ok_or("A workgroup has `.x`, `.y` and `.z`.")?))
            }
            ("workgroup", _) => Expression::Workgroup(None),
            ("isnan" | "isinf", _) => {
                self.expect("(")?;
                let inner = self.expression(0)?;
                self.expect(")")?;
                if matches!(inner, Expression::Bits(_, Reading::Plain)) {
                    return Err(NEEDS_FLOAT_TYPE.into());
                }
                Expression::Unary(if name == "isnan" { Unary::IsNan } else { Unary::IsInfinite }, inner.into())
            }
            ("value", Some(location)) => self.bits(Bits::Watched(location), location.size())?,
            _ => {
                let registers = self.registers(name)?;
                self.bits(Bits::Registers(registers), 4 * u32::from(registers.count))?
            }
        })
    }

    fn registers(&mut self, name: &str) -> Result<Registers, String> {
        let range = self.rest.split_inclusive(']').next().filter(|range| range.starts_with('[')).unwrap_or_default();
        self.rest = &self.rest[range.len()..];
        match format!("{name}{range}").parse::<Registers>() {
            Ok(registers) if registers.count <= 2 => Ok(registers),
            Ok(registers) => Err(format!("`{registers}` is wider than 64 bits: name one register or a pair.")),
            Err(_) => {
                let own = ["wave", "lane", "workgroup"].into_iter().chain(self.names.watched.map(|_| "value"));
                let all = own.chain(self.names.variables.iter().map(|variable| &*variable.name));
                // The list is cut short, so the likeliest go first.
                let (near, far): (Vec<_>, Vec<_>) = all.partition(|known| known.chars().next() == name.chars().next());
                let known = listed(near.into_iter().chain(far));
                Err(format!("There is no `{name}` here. There are registers, and {known}."))
            }
        }
    }

    fn bits(&mut self, bits: Bits, bytes: u32) -> Result<Expression, String> {
        if !self.eat(".") {
            return Ok(Expression::Bits(bits, Reading::Plain));
        }
        let name = self.word();
        let float = |format: FloatFormat| (Reading::Float(format), format.width());
        let (reading, width) = match name {
            "f64" => float(FloatFormat::F64),
            "f32" => float(FloatFormat::F32),
            "f16" => float(FloatFormat::F16),
            "bf16" => float(FloatFormat::BF16),
            "i8" | "i16" | "i32" | "i64" | "u8" | "u16" | "u32" | "u64" => {
                let width = name[1..].parse().unwrap_or(32);
                (Reading::Integer { width, is_signed: name.starts_with('i') }, width)
            }
            _ => return Err(format!("`{name}` is not a type. Write one such as `i32`, `u16`, `f32` or `bf16`.")),
        };
        if width > 8 * bytes {
            return Err(format!("`{name}` needs {width} bits, and this has {}.", 8 * bytes));
        }
        Ok(Expression::Bits(bits, reading))
    }

    /// With its members and indices. `is_followed` says that a `*` came before it.
    fn variable(&mut self, variable: &Variable, start: &'a str, is_followed: bool) -> Result<Expression, String> {
        let mut part = (Path::Name(variable.name.clone()), variable.ty.clone());
        loop {
            let text = self.since(start);
            part = if self.eat("[") {
                let index = self.expression(0)?;
                self.expect("]")?;
                self.element(part, index, text)?
            } else if self.eat("->") || self.eat(".") {
                let is_pointer = matches!(part.1.shape, Shape::Pointer { .. });
                let record = if is_pointer { self.element(part, Expression::integer(0), text)? } else { part };
                self.member(record, text)?
            } else {
                break;
            };
        }
        let text = self.since(start);
        let (path, ty) = if is_followed { self.element(part, Expression::integer(0), text[1..].trim())? } else { part };
        match ty.shape {
            Shape::Scalar(_) | Shape::Pointer { .. } | Shape::Enum { .. } => Ok(Expression::Variable(path)),
            _ => Err(format!("`{text}` is no number but `{}`: name one of its members or elements.", ty.name)),
        }
    }

    fn element(&self, (path, ty): (Path, Type), index: Expression, text: &str) -> Result<(Path, Type), String> {
        let (Shape::Array { element, .. } | Shape::Pointer { target: element, .. }) = ty.shape else {
            return Err(format!("`{text}` is neither an array nor a pointer."));
        };
        Ok((Path::Element(path.into(), index.into()), self.names.debug.type_of(element)))
    }

    fn member(&mut self, (path, ty): (Path, Type), text: &str) -> Result<(Path, Type), String> {
        let Shape::Record { members } = &ty.shape else { return Err(format!("`{text}` has no members.")) };
        let name = self.word();
        let member = members.iter().find(|member| member.name == name).ok_or_else(|| {
            format!("`{text}` has no `{name}`. It has {}.", listed(members.iter().map(|member| &*member.name)))
        })?;
        Ok((Path::Member(path.into(), name.into()), self.names.debug.type_of(member.type_id)))
    }
}

const NEEDS_FLOAT_TYPE: &str = "A register is unsigned unless you give its type, as in `v1.f32`.";

/// Refuses what would compare a register's bits with a number of another kind, and so quietly never hold.
fn check_types(operator: Binary, one: &Expression, other: &Expression) -> Result<(), String> {
    use Binary::*;
    let (is_negative, number) = match other {
        Expression::Unary(Unary::Negate, inner) => (true, &**inner),
        _ => (false, other),
    };
    let is_signed_test = match operator {
        Equal | Unequal | Greater | AtMost => is_negative,
        Less | AtLeast => is_negative || matches!(number, Expression::Number(Number::Integer(0))),
        _ => false,
    };
    match (one, number) {
        (Expression::Bits(_, Reading::Plain), Expression::Number(Number::Float(_))) => Err(NEEDS_FLOAT_TYPE.into()),
        (Expression::Bits(_, Reading::Plain), Expression::Number(_)) if is_signed_test => {
            Err("A register is unsigned unless you give its type, as in `v1.i32`.".into())
        }
        _ => Ok(()),
    }
}
