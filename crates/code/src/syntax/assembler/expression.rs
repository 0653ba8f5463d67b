//! Reads expressions, and works out at once what it can.

use super::operators::{Function, Operator};
use super::statements::quoted_length;
use super::symbols::{Anchor, MAX_DEPTH, Node, Place, Symbols, Term, Unresolved, Value};
use crate::isa::{File, Registers};
use crate::object::link::Reference;
use crate::syntax::diagnostic::{nearest, quote};
use crate::syntax::escapes::next_byte;
use crate::syntax::float::float;
use crate::syntax::instruction::{Evaluated, Evaluator};
use crate::syntax::{Cursor, Diagnostic};

const LONGEST_DEMANGLED: usize = 2048;

pub struct Expressions<'a> {
    pub symbols: &'a mut Symbols,
    /// What `.` stands for.
    pub here: Place,
    /// The whole of an instruction, to see which register file an index belongs to.
    pub statement: &'a str,
}

impl Expressions<'_> {
    pub fn term(&mut self, cursor: &mut Cursor<'_>) -> Result<Term, Diagnostic> {
        self.binary(cursor, 0, false, MAX_DEPTH)
    }

    /// An expression whose value is needed now.
    pub fn number(&mut self, cursor: &mut Cursor<'_>) -> Result<i64, Diagnostic> {
        let start = cursor.position();
        let term = self.term(cursor)?;
        self.symbols.number(term).map_err(|why| explain(self.symbols, &why, cursor.span_from(start), true))
    }

    fn binary(&mut self, cursor: &mut Cursor<'_>, above: u8, in_bars: bool, depth: usize) -> Result<Term, Diagnostic> {
        let start = cursor.position();
        let mut left = self.primary(cursor, depth)?;
        while let Some(operator) = Operator::at_start_of(cursor.rest())
            && operator.precedence > above
            && !(in_bars && operator.text.starts_with('|'))
        {
            cursor.advance(operator.text.len());
            let right = self.binary(cursor, operator.precedence, in_bars, depth.saturating_sub(1))?;
            let combined = self.combine(operator, left, right);
            left = combined.ok_or_else(|| Diagnostic::error(cursor.span_from(start), "division by zero"))?;
        }
        Ok(left)
    }

    fn combine(&mut self, operator: &'static Operator, left: Term, right: Term) -> Option<Term> {
        match (left, right) {
            (Term::Known(left), Term::Known(right)) => (operator.apply)(left, right).map(Term::Known),
            _ => Some(self.symbols.node(Node::Binary(operator, left, right))),
        }
    }

    fn primary(&mut self, cursor: &mut Cursor<'_>, depth: usize) -> Result<Term, Diagnostic> {
        let too_deep = || cursor.error(format!("the expression is nested more than {MAX_DEPTH} deep"));
        let depth = depth.checked_sub(1).ok_or_else(too_deep)?;
        match cursor.peek() {
            Some(b'(' | b'[') => {
                let close = if cursor.peek() == Some(b'(') { b')' } else { b']' };
                cursor.advance(1);
                let inner = self.binary(cursor, 0, false, depth)?;
                cursor.expect(close).map(|()| inner)
            }
            Some(sign @ (b'-' | b'+' | b'~' | b'!')) => {
                cursor.advance(1);
                let operand = self.primary(cursor, depth)?;
                self.unary(sign, operand).ok_or_else(|| cursor.error("expected an expression"))
            }
            Some(b'0'..=b'9') => self.literal(cursor),
            Some(b'.') if cursor.peek_word().trim_end_matches(['e', 'E']).parse::<f64>().is_ok() => {
                self.literal(cursor)
            }
            Some(b'\'') => match *quoted(cursor)? {
                [b'\\', letter @ (b'b' | b'f' | b'n' | b'r' | b't')] => {
                    Ok(Term::Known(next_byte(&[b'\\', letter]).0.unwrap_or(letter).into()))
                }
                // As in LLVM, any other escape is the character itself: `'\0'` is the digit.
                [byte] | [b'\\', byte] => Ok(Term::Known(byte.into())),
                _ => Err(cursor.error("single quotes hold one character")),
            },
            _ => self.named(cursor, depth),
        }
    }

    fn unary(&mut self, sign: u8, operand: Term) -> Option<Term> {
        let mut with = |number, text, operand| self.combine(Operator::at_start_of(text)?, Term::Known(number), operand);
        match sign {
            b'-' => with(0, "-", operand),
            b'~' => with(-1, "^", operand),
            b'!' => with(0, "==", operand).and_then(|all_ones| with(1, "&", all_ones)),
            _ => Some(operand),
        }
    }

    fn literal(&mut self, cursor: &mut Cursor<'_>) -> Result<Term, Diagnostic> {
        let word = cursor.peek_word();
        if let Some(digits) = word.strip_suffix(['f', 'b'])
            && digits.bytes().all(|byte| byte.is_ascii_digit())
            && let Some(number) = integer(digits)
        {
            cursor.advance(word.len());
            return Ok(self.symbols.term(&format!("{number}{}", &word[digits.len()..]), None));
        }
        if let Some(number) = integer(word).and_then(|number| u64::try_from(number).ok()) {
            cursor.advance(word.len());
            return Ok(Term::Known(number as i64));
        }
        // As in LLVM, a real number stands for the bits of its double.
        float(cursor)
            .map(|real| Term::Known(real.to_bits() as i64))
            .ok_or_else(|| cursor.error(format!("{} is not a number of up to 64 bits", quote(word))))
    }

    fn named(&mut self, cursor: &mut Cursor<'_>, depth: usize) -> Result<Term, Diagnostic> {
        let start = *cursor;
        let mut name = name(cursor).map_err(|_| start.error("expected an expression"))?;
        if name == "." {
            return Ok(self.symbols.node(Node::Here(self.here)));
        }
        if cursor.peek() == Some(b'(')
            && let Some(function) = Function::by_name(name)
        {
            return self.call(function, cursor, depth);
        }
        // Compiler Explorer demangles names: `f(int, float)@rel32@lo`.
        if cursor.rest().starts_with(['(', '<', ':'])
            && let Some(close) =
                start.rest().as_bytes().windows(2).take(LONGEST_DEMANGLED).position(|pair| pair == b")@")
        {
            name = &start.rest()[..=close];
            *cursor = start;
            cursor.advance(name.len());
        }
        let reference = specifier(cursor)?;
        Ok(self.symbols.term(name, reference))
    }

    fn call(&mut self, function: &'static Function, cursor: &mut Cursor<'_>, depth: usize) -> Result<Term, Diagnostic> {
        let start = cursor.position();
        cursor.advance(1);
        let mut terms = vec![self.binary(cursor, 0, false, depth)?];
        while cursor.eat(b',') {
            terms.push(self.binary(cursor, 0, false, depth)?);
        }
        cursor.expect(b')')?;
        if let Some(arity) = function.arity.filter(|&arity| arity != terms.len()) {
            let message = format!("`{}` takes {arity} arguments", function.name);
            return Err(Diagnostic::error(cursor.span_from(start), message));
        }
        Ok(self.symbols.node(Node::Call(function, terms.into())))
    }

    /// Remembers `name` in `v[name + 1]` as the name of a register.
    fn note_register_name(&mut self, cursor: &Cursor<'_>) -> Option<()> {
        let file = match self.statement.get(..cursor.position())?.trim_ascii_end().as_bytes() {
            [.., b'v', b'['] => File::Vector,
            [.., b's', b'['] => File::Scalar,
            [.., b'a', b'['] | [.., b'a', b'c', b'c', b'['] => File::Accumulator,
            _ => return None,
        };
        let id = self.symbols.find(cursor.peek_word())?;
        if self.symbols.entries[id].register.is_none() {
            let first = self.symbols.resolve_symbol(id, MAX_DEPTH).ok()?.number.try_into().ok();
            let limit = if file == File::Scalar { self.symbols.family.sgprs() } else { self.symbols.family.vgprs() };
            self.symbols.entries[id].register =
                Some(Registers { file, first: first.filter(|&it| it < limit)?, count: 1 });
        }
        Some(())
    }
}

impl Evaluator for Expressions<'_> {
    fn expression(&mut self, cursor: &mut Cursor<'_>, inside_bars: bool) -> Result<Evaluated, Diagnostic> {
        self.note_register_name(cursor);
        Ok(match self.binary(cursor, 0, inside_bars, MAX_DEPTH)? {
            Term::Known(number) => Evaluated::Known(number),
            Term::Node(index) => match self.symbols.resolve(Term::Node(index)) {
                Ok(Value { anchor: Anchor::Zero, number, reference: None }) => Evaluated::Known(number),
                _ => Evaluated::Deferred(index),
            },
        })
    }

    fn is_symbol(&self, name: &str) -> bool {
        self.symbols.is_defined(name)
    }
}

pub fn explain(symbols: &Symbols, why: &Unresolved, span: std::ops::Range<usize>, needed_now: bool) -> Diagnostic {
    let name = match *why {
        Unresolved::Invalid(message) => return Diagnostic::error(span, message),
        Unresolved::Undefined(id) => &*symbols.entries[id].name,
    };
    let error =
        Diagnostic::error(span, format!("{} is not defined{}", quote(name), if needed_now { " yet" } else { "" }));
    // Only the latest symbols are tried, so that many errors among many symbols stay quick.
    let defined = symbols.entries.iter().rev().take(200).map(|entry| &*entry.name).filter(|it| symbols.is_defined(it));
    match nearest(name, defined) {
        Some(other) => error.with_help(format!("did you mean {}?", quote(other))),
        None => error,
    }
}

fn specifier(cursor: &mut Cursor<'_>) -> Result<Option<Reference>, Diagnostic> {
    if !cursor.eat(b'@') {
        return Ok(None);
    }
    let rest = cursor.rest();
    let text = &rest[..rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '@').unwrap_or(rest.len())];
    let reference = Reference::by_specifier(text).ok_or_else(|| {
        let known =
            "use rel32@lo, rel32@hi, rel64, abs32@lo, abs32@hi, abs64, gotpcrel, gotpcrel32@lo or gotpcrel32@hi";
        cursor.error(format!("unknown relocation specifier {}", quote(text))).with_help(known)
    })?;
    cursor.advance(text.len());
    Ok(Some(reference))
}

/// A symbol's name, bare or in double quotes.
pub fn name<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str, Diagnostic> {
    let rest = cursor.rest();
    if cursor.peek() == Some(b'"')
        && let Some(length) = quoted_length(rest.as_bytes()).filter(|&length| length > 2)
    {
        cursor.advance(length);
        return Ok(&rest[1..length - 1]);
    }
    if cursor.peek_word().is_empty() { Err(cursor.error("expected a name")) } else { Ok(cursor.word()) }
}

pub fn integer(word: &str) -> Option<u128> {
    let word = word.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', _, ..] => (&word[1..], 8),
        _ => (word, 10),
    };
    u128::from_str_radix(digits, radix).ok()
}

/// A real number with an optional sign. It may be written as a decimal integer, `inf` or `nan`.
pub fn real(cursor: &mut Cursor<'_>) -> Option<f64> {
    let mut ahead = *cursor;
    let is_negative = !ahead.eat(b'+') && ahead.eat(b'-');
    let magnitude = float(&mut ahead).or_else(|| ahead.word().parse().ok())?;
    *cursor = ahead;
    Some(if is_negative { -magnitude } else { magnitude })
}

/// What stands between the quotes at the cursor, as it is written.
pub fn quoted<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [u8], Diagnostic> {
    let rest = cursor.rest().as_bytes();
    let length = matches!(cursor.peek(), Some(b'"' | b'\'')).then(|| quoted_length(rest)).flatten();
    let length = length.ok_or_else(|| cursor.error("expected text between quotes"))?;
    cursor.advance(length);
    Ok(&rest[1..length - 1])
}

/// The bytes of the quoted text at the cursor.
pub fn unescape(cursor: &mut Cursor<'_>) -> Result<Vec<u8>, Diagnostic> {
    let (mut text, mut bytes) = (quoted(cursor)?, Vec::new());
    while !text.is_empty() {
        let (mut byte, mut length) = next_byte(text);
        // A hex escape takes every digit that follows, and the last two count.
        if let [b'\\', b'x' | b'X', ..] = text {
            for digit in text[length..].iter().map_while(|&digit| char::from(digit).to_digit(16)) {
                (byte, length) = (byte.map(|byte| byte << 4 | digit as u8), length + 1);
            }
        }
        bytes.extend(byte);
        text = &text[length..];
    }
    Ok(bytes)
}
