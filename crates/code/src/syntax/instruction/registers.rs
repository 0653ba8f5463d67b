//! Register operands in text.

use super::arguments::{Reader, Result, Term, parse_digits};
use super::digits::push_decimal;
use crate::isa::{File, Registers, SPECIALS, Special, Value, scalar};

/// The prefix of numbered registers, with their file, first place there and count.
type Bank = (&'static str, File, u16, u16);

const FILES: [Bank; 5] = [
    ("v", File::Vector, 0, 1024),
    ("s", File::Scalar, 0, scalar::VCC),
    ("acc", File::Accumulator, 0, 256),
    ("a", File::Accumulator, 0, 256),
    ("ttmp", File::Scalar, scalar::TTMP0, 16),
];

pub fn push_registers(out: &mut String, registers: Registers) {
    let is_numbered = registers.file != File::Scalar || registers.first < scalar::VCC;
    if let Some(name) = (!is_numbered).then(|| registers.name()).flatten() {
        return out.push_str(name);
    }
    let (prefix, number) = registers.prefix_and_number();
    out.push_str(prefix);
    if registers.count == 1 {
        return push_decimal(out, number.into());
    }
    out.push('[');
    push_decimal(out, number.into());
    out.push(':');
    push_decimal(out, (number + registers.count - 1).into());
    out.push(']');
}

pub fn special_name(special: Special) -> &'static str {
    SPECIALS.iter().find(|pair| pair.0 == special).map_or("", |pair| pair.1)
}

fn named(word: &str) -> Option<Value> {
    // The `src_` of a special source may be left out, and so `scc` is `src_scc`.
    let special = SPECIALS.iter().find(|(_, name)| *name == word || name.strip_prefix("src_") == Some(word));
    special.map(|pair| Value::Special(pair.0)).or_else(|| Registers::by_name(word).map(Value::Registers))
}

fn split_half(word: &str) -> (&str, Option<bool>) {
    match word.as_bytes() {
        [.., b'.', half @ (b'l' | b'h')] => (&word[..word.len() - 2], Some(*half == b'h')),
        _ => (word, None),
    }
}

/// A word like `v12` as its file and number; for the bare prefix of `v[..]` the number is `None`.
fn numbered(word: &str) -> Option<(Bank, Option<u64>)> {
    let letters = word.bytes().take_while(u8::is_ascii_lowercase).count();
    let file = *FILES.iter().find(|file| file.0 == &word[..letters])?;
    if letters == word.len() {
        Some((file, None))
    } else {
        Some((file, Some(parse_digits(&word.as_bytes()[letters..], 10)?)))
    }
}

/// As one run, if they are consecutive.
pub fn join(list: &[Registers]) -> Option<Registers> {
    let (&first, rest) = list.split_first()?;
    rest.iter().try_fold(first, |run, next| {
        (next.file == run.file && next.first == run.first + run.count)
            .then_some(Registers { count: run.count + next.count, ..run })
    })
}

impl Reader<'_, '_> {
    pub fn starts_register(&self, keyword: &str) -> bool {
        match numbered(split_half(keyword).0) {
            Some((_, number)) => number.is_some() || self.byte_after(keyword.len()) == Some(b'['),
            None => self.cursor.peek() == Some(b'[') || named(keyword).is_some(),
        }
    }

    /// `keyword` is the word here.
    pub fn register(&mut self, keyword: &str) -> Result<Option<Term>> {
        match self.cursor.peek() {
            Some(b'[') => self.joined_list().map(Some),
            Some(letter) if letter.is_ascii_alphabetic() => self.single_register(keyword),
            _ => Ok(None),
        }
    }

    fn single_register(&mut self, keyword: &str) -> Result<Option<Term>> {
        let start = self.cursor.position();
        let (word, mut half) = split_half(keyword);
        let Some(((prefix, file, base, size), number)) = numbered(word) else {
            return Ok(named(keyword)
                .inspect(|_| self.cursor.advance(keyword.len()))
                .map(|value| Term::Register(value, None)));
        };
        if number.is_none() && self.byte_after(keyword.len()) != Some(b'[') {
            return Ok(None);
        }
        self.cursor.advance(keyword.len());
        let (first, last) = match number {
            Some(number) => (i128::from(number), i128::from(number)),
            None => {
                self.cursor.advance(1);
                let first = self.integer()?;
                let last = if self.cursor.eat(b':') { self.integer()? } else { first };
                self.cursor.expect(b']')?;
                if let ("", Some(high)) = split_half(&self.keyword()) {
                    half = Some(high);
                    self.cursor.advance(2);
                }
                (first.into(), last.into())
            }
        };
        if first > last {
            return Err(self.error_from(start, "a register range goes from the lower number to the higher"));
        }
        if first < 0 || last >= size.into() {
            return Err(self
                .error_from(start, format!("there is no register {prefix}{}", if first < 0 { first } else { last })));
        }
        let registers = Registers { file, first: base + first as u16, count: (last - first + 1) as u16 };
        Ok(Some(Term::Register(Value::Registers(registers), half)))
    }

    pub fn register_list(&mut self) -> Result<Vec<Registers>> {
        const LONGEST: usize = 32;
        self.cursor.advance(1);
        let mut list = Vec::new();
        while list.is_empty() || (list.len() < LONGEST && self.cursor.eat(b',')) {
            // An entry may be a list of one.
            let is_nested = self.cursor.eat(b'[');
            match self.single_register(&self.keyword())? {
                Some(Term::Register(Value::Registers(registers), None)) => list.push(registers),
                _ => return Err(self.cursor.error("expected a register in this list")),
            }
            if is_nested {
                self.cursor.expect(b']')?;
            }
        }
        self.cursor.expect(b']')?;
        Ok(list)
    }

    /// `[s4, s5]` is `s[4:5]`.
    fn joined_list(&mut self) -> Result<Term> {
        let start = self.cursor.position();
        let mut ahead = self.cursor;
        ahead.advance(1);
        if let Some(special @ Value::Special(_)) = named(ahead.word()).filter(|_| ahead.eat(b']')) {
            self.cursor = ahead;
            return Ok(Term::Register(special, None));
        }
        let run = join(&self.register_list()?)
            .ok_or_else(|| self.error_from(start, "the registers in a list must be consecutive"))?;
        Ok(Term::Register(Value::Registers(run), None))
    }
}
