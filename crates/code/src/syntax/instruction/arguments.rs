//! Cuts the text after a mnemonic into operands and modifiers, without yet choosing a form.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use super::constants::{Number, Width};
use super::parsed::{Evaluated, Evaluator};
use crate::isa::{Class, Field, Form, Immediate, Isa, Kind, Registers, Style, Value};
use crate::syntax::float::float;
use crate::syntax::{Cursor, Diagnostic};

pub type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Term {
    #[default]
    Off,
    /// With `.h` or `.l`, if the text has one.
    Register(Value, Option<bool>),
    Number(Number, Width),
    Deferred(usize),
    /// An immediate written with names, such as `hwreg(HW_REG_MODE)`.
    Named(u32),
    /// The registers of [`Arguments::addresses`].
    Addresses,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Span(u32, u32);

impl Span {
    pub fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Argument {
    pub term: Term,
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
    pub span: Span,
}

/// A temporal hint as the text names it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hint {
    /// The kind of instruction that the name is for.
    pub style: Option<Style>,
    pub says_bypass: bool,
}

/// A modifier as the text gives it.
#[derive(Clone, Copy, Debug)]
pub struct Modifier {
    pub field: Field,
    pub value: i64,
    /// The bits of the field that it sets: all, but for `dfmt` and `nfmt`.
    pub mask: u32,
    /// Whether it was a list of bits, which `value` then holds by place.
    pub is_list: bool,
    pub hint: Hint,
    pub span: Span,
}

impl Default for Modifier {
    fn default() -> Self {
        Self {
            field: Field::Op,
            value: 0,
            mask: u32::MAX,
            is_list: false,
            hint: Hint::default(),
            span: Span::default(),
        }
    }
}

/// A short list that needs no allocation.
#[derive(Clone, Copy)]
pub struct Few<T, const N: usize> {
    items: [T; N],
    length: usize,
}

impl<T: Copy + Default, const N: usize> Default for Few<T, N> {
    fn default() -> Self {
        Self { items: [T::default(); N], length: 0 }
    }
}

impl<T, const N: usize> Few<T, N> {
    /// False if it is full.
    fn push(&mut self, item: T) -> bool {
        self.items.get_mut(self.length).map(|slot| (*slot, self.length) = (item, self.length + 1)).is_some()
    }
}

impl<T, const N: usize> std::ops::Deref for Few<T, N> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[..self.length]
    }
}

#[derive(Default)]
pub struct Arguments {
    pub operands: Few<Argument, 7>,
    pub modifiers: Few<Modifier, 14>,
    /// An image's separate address registers.
    pub addresses: Vec<Registers>,
    pub span: Span,
}

/// A mnemonic with its arguments: a whole instruction, or half of a pair.
#[derive(Default)]
pub struct Statement {
    pub forms: &'static [Form],
    pub suffix: &'static str,
    pub mnemonic: std::ops::Range<usize>,
    pub arguments: Arguments,
}

pub struct Reader<'a, 'e> {
    pub isa: Isa,
    pub cursor: Cursor<'a>,
    pub evaluator: &'e mut dyn Evaluator,
    /// Where a mnemonic starts with a capital, registers and modifiers may have them too, unless a symbol has that
    /// name. Elsewhere `V0` is always a symbol.
    pub any_case: bool,
}

impl<'a> Reader<'a, '_> {
    pub fn span_from(&self, start: usize) -> Span {
        let range = self.cursor.span_from(start);
        Span(range.start as u32, range.end as u32)
    }

    pub fn error_from(&self, start: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.cursor.span_from(start), message)
    }

    /// The word here, to be compared with lower-case keywords.
    pub fn keyword(&self) -> Cow<'a, str> {
        let word = self.cursor.peek_word();
        if self.any_case && !self.evaluator.is_symbol(word) { lower_case(word) } else { word.into() }
    }

    /// The first byte of the token after the next `bytes` bytes.
    pub fn byte_after(&self, bytes: usize) -> Option<u8> {
        self.cursor.rest().as_bytes()[bytes..].iter().copied().find(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))
    }

    /// Moves past `name(`, if that is here.
    pub fn opens(&mut self, name: &str) -> bool {
        let found = self.cursor.peek_word().eq_ignore_ascii_case(name) && self.byte_after(name.len()) == Some(b'(');
        if found {
            self.cursor.word();
            self.cursor.advance(1);
        }
        found
    }

    /// Reads up to the end, or to the `::` of a pair.
    pub fn arguments(&mut self, forms: &[Form], arguments: &mut Arguments) -> Result<()> {
        let first = self.cursor.position();
        while !self.cursor.at_end() && !self.cursor.rest().starts_with("::") {
            let start = self.cursor.position();
            let kind = forms[0].shape.operands.get(arguments.operands.len()).map(|spec| spec.kind);
            let keyword = self.keyword();
            let fits = if let Some(modifier) = self.modifier(&keyword, forms, arguments.operands.len())? {
                arguments.modifiers.push(modifier)
            } else {
                let (mut argument, is_second) = (Argument::default(), arguments.operands.len() == 1);
                argument.term = match kind {
                    Some(Kind::Immediate(style)) => self.immediate_operand(style, &keyword, &mut argument)?,
                    Some(Kind::Source(class))
                        if class.contains(Class::IMAGE) && is_second && self.cursor.peek() == Some(b'[') =>
                    {
                        arguments.addresses = self.register_list()?;
                        Term::Addresses
                    }
                    _ => self.operand(&keyword, &mut argument)?,
                };
                argument.span = self.span_from(start);
                arguments.operands.push(argument)
            };
            if !fits {
                return Err(self.error_from(start, "no instruction has this many operands or modifiers"));
            }
            self.cursor.eat(b',');
        }
        arguments.span = self.span_from(first);
        Ok(())
    }

    fn immediate_operand(&mut self, style: Immediate, keyword: &str, argument: &mut Argument) -> Result<Term> {
        match self.named_immediate(style)? {
            Some(value) => Ok(Term::Named(value)),
            // A label may look like a register.
            None if style == Immediate::Branch => self.number(false),
            None => self.operand(keyword, argument),
        }
    }

    fn operand(&mut self, keyword: &str, argument: &mut Argument) -> Result<Term> {
        if let Some(term) = self.register(keyword)? {
            return Ok(term);
        }
        if keyword == "off" {
            self.cursor.word();
            return Ok(Term::Off);
        }
        let mut closers = Few::<u8, 3>::default();
        if self.opens("sext") {
            argument.sext = closers.push(b')');
        }
        if self.opens("neg") {
            argument.neg = closers.push(b')');
        } else if self.cursor.peek() == Some(b'-') && self.negates_register_or_abs() {
            argument.neg = self.cursor.eat(b'-');
        }
        if self.opens("abs") {
            argument.abs = closers.push(b')');
        } else if self.cursor.eat(b'|') {
            argument.abs = closers.push(b'|');
        }
        let term = match self.register(&self.keyword())? {
            Some(term) => term,
            None => self.number(closers.last() == Some(&b'|'))?,
        };
        closers.iter().rev().try_for_each(|&closer| self.cursor.expect(closer))?;
        Ok(term)
    }

    /// Before anything else, a minus sign is part of the number.
    fn negates_register_or_abs(&mut self) -> bool {
        let saved = self.cursor;
        self.cursor.advance(1);
        let found = self.cursor.peek() == Some(b'|') || self.starts_register(&self.keyword()) || self.opens("abs");
        self.cursor = saved;
        found
    }

    fn number(&mut self, inside_bars: bool) -> Result<Term> {
        let width = match self.cursor.peek() {
            Some(b'l' | b'L') if self.opens("lit") => Width::Literal32,
            Some(b'l' | b'L') if self.opens("lit64") => Width::Literal64,
            _ => Width::Shortest,
        };
        let term = match self.float() {
            Some(float) => Term::Number(Number::Float(float), width),
            None => match self.expression(inside_bars && width == Width::Shortest)? {
                Evaluated::Known(integer) => Term::Number(Number::Integer(integer), width),
                Evaluated::Deferred(handle) => Term::Deferred(handle),
            },
        };
        if width != Width::Shortest {
            self.cursor.expect(b')')?;
        }
        Ok(term)
    }

    fn float(&mut self) -> Option<f64> {
        let mut cursor = self.cursor;
        let is_negative = cursor.eat(b'-');
        let magnitude = float(&mut cursor)?;
        self.cursor = cursor;
        Some(if is_negative { -magnitude } else { magnitude })
    }

    fn expression(&mut self, inside_bars: bool) -> Result<Evaluated> {
        match self.lone_integer(inside_bars) {
            Some(integer) => Ok(Evaluated::Known(integer)),
            None if self.cursor.at_end() => Err(self.cursor.error("an operand is missing here")),
            None => self.evaluator.expression(&mut self.cursor, inside_bars),
        }
    }

    /// A decimal or hexadecimal number with no operator after it.
    fn lone_integer(&mut self, inside_bars: bool) -> Option<i64> {
        let mut cursor = self.cursor;
        let negative = cursor.eat(b'-');
        let magnitude = match cursor.word().as_bytes() {
            [b'0', b'x' | b'X', digits @ ..] if !digits.is_empty() => parse_digits(digits, 16)?,
            digits @ ([b'0'] | [b'1'..=b'9', ..]) => parse_digits(digits, 10)?,
            _ => return None,
        };
        let ends = |next: u8| {
            matches!(next, b',' | b']' | b')' | b'}' | b':')
                || next.is_ascii_alphabetic()
                || (next == b'|' && inside_bars)
        };
        cursor.peek().is_none_or(ends).then(|| {
            self.cursor = cursor;
            if negative { (magnitude as i64).wrapping_neg() } else { magnitude as i64 }
        })
    }

    /// An expression whose value must be known by now.
    pub fn integer(&mut self) -> Result<i64> {
        let start = self.cursor.position();
        match self.expression(false)? {
            Evaluated::Known(integer) => Ok(integer),
            Evaluated::Deferred(_) => Err(self.unknown_value(self.cursor.span_from(start))),
        }
    }

    pub fn unknown_value(&self, span: Range<usize>) -> Diagnostic {
        Diagnostic::error(span, "this is neither a name that belongs here nor a number that is known at this point")
            .with_help("check the spelling, or define the symbol with `.set` before this line")
    }

    pub fn integer_in(&mut self, range: RangeInclusive<u32>) -> Result<u32> {
        let start = self.cursor.position();
        let fitting = u32::try_from(self.integer()?).ok().filter(|integer| range.contains(integer));
        fitting.ok_or_else(|| {
            self.error_from(start, format!("expected a number from {} to {}", range.start(), range.end()))
        })
    }

    /// The number of the word here, if it is one of `names`.
    pub fn name_among<'n>(&mut self, names: impl IntoIterator<Item = (&'n str, u32)>) -> Option<u32> {
        let word = self.cursor.peek_word();
        let value = names.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word))?.1;
        self.cursor.word();
        Some(value)
    }

    /// The place in `names` of the word here, or a number for one.
    pub fn choice(&mut self, names: &[&str]) -> Result<u32> {
        match self.name_among(names.iter().copied().zip(0..)) {
            Some(place) => Ok(place),
            None => self
                .integer_in(0..=names.len() as u32 - 1)
                .map_err(|error| error.with_help(format!("write one of {}", names.join(", ")))),
        }
    }

    /// `[a,b,..]`, packed with `bits` bits for each, and how many there were.
    pub fn packed_list(&mut self, bits: u32, lengths: RangeInclusive<u32>) -> Result<(u32, u32)> {
        let start = self.cursor.position();
        self.cursor.expect(b'[')?;
        let (mut packed, mut length) = (0, 0);
        while length == 0 || (length < *lengths.end() && self.cursor.eat(b',')) {
            packed |= self.integer_in(0..=(1 << bits) - 1)? << (bits * length);
            length += 1;
        }
        self.cursor.expect(b']')?;
        if !lengths.contains(&length) {
            return Err(self.error_from(start, format!("this list needs {} entries", lengths.start())));
        }
        Ok((packed, length))
    }
}

pub fn lower_case(word: &str) -> Cow<'_, str> {
    if word.bytes().any(|byte| byte.is_ascii_uppercase()) { word.to_ascii_lowercase().into() } else { word.into() }
}

pub fn parse_digits(digits: &[u8], radix: u32) -> Option<u64> {
    digits.iter().try_fold(0u64, |value, &digit| {
        value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    })
}
