//! Macros and repeats: text that is expanded and read again.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use super::definitions::{Macro, Parameter};
use super::expression::name;
use super::origin::{Inclusion, TextOrigin};
use super::state::{Assembler, Flow, Outcome, expect_end};
use super::statements::{Statements, quoted_length};
use crate::syntax::cursor::is_name_byte;
use crate::syntax::diagnostic::quote;
use crate::syntax::{Cursor, Diagnostic};

const MAX_DEPTH: usize = 100;
const MAX_PARAMETERS: usize = 1000;
const MAX_LINES: u64 = 8_000_000;
const MAX_BYTES: u64 = 512 << 20;

/// The text between a directive and its end.
struct Body<'a> {
    text: &'a str,
    origin: TextOrigin,
}

/// Takes the statements up to the matching end from `rest`.
fn body<'a>(rest: &mut Statements<'a>, origin: &TextOrigin, opening: &[&str], closing: &[&str]) -> Option<Body<'a>> {
    let (text, start, line) = (rest.text, rest.position, rest.line);
    let mut depth = 0usize;
    for statement in rest {
        let word = Cursor::new(&statement.text).peek_word();
        let is_among = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
        if is_among(opening) {
            depth += 1;
        } else if is_among(closing) {
            let Some(outer) = depth.checked_sub(1) else {
                return Some(Body { text: &text[start..statement.offset], origin: origin.advanced(start, line) });
            };
            depth = outer;
        }
    }
    None
}

/// One argument, or `None` if it is left out. Blanks end it as commas do, unless they are next to an operator or inside
/// brackets. It loses its double quotes, and the blanks next to operators that are outside parentheses.
fn argument<'a>(cursor: &mut Cursor<'a>) -> Option<Cow<'a, str>> {
    let is_operator = |byte: &u8| b"+-~/*=|^&!<>%".contains(byte);
    let (rest, mut parentheses, mut brackets, mut at) = (cursor.rest(), 0usize, 0usize, 0);
    let bytes = rest.as_bytes();
    // The text before `copied`, without what is dropped.
    let (mut kept, mut copied) = (String::new(), 0);
    let mut omit = |range: Range<usize>| {
        kept.push_str(&rest[copied..range.start]);
        copied = range.end;
    };
    while let Some(&byte) = bytes.get(at) {
        let mut length = 1;
        match byte {
            b'(' => parentheses += 1,
            b')' => parentheses = parentheses.saturating_sub(1),
            b'[' => brackets += 1,
            b']' => brackets = brackets.saturating_sub(1),
            b'"' => match quoted_length(&bytes[at..]) {
                Some(quoted) => {
                    length = quoted;
                    omit(at..at + 1);
                    omit(at + length - 1..at + length);
                }
                None => length = bytes.len() - at,
            },
            b'\'' if matches!(bytes[at + 1..], [b'\\', _, b'\'', ..]) => length = 4,
            b'\'' if matches!(bytes[at + 1..], [_, b'\'', ..]) => length = 3,
            b',' if parentheses + brackets == 0 => break,
            b' ' | b'\t' | b'\r' if parentheses == 0 => {
                let after = bytes[at..].trim_ascii_start();
                length = bytes.len() - after.len() - at;
                let continues = after.first().is_some_and(|next| is_operator(next) && *next != b'%');
                if continues || bytes[..at].last().is_some_and(is_operator) {
                    omit(at..at + length);
                } else if brackets == 0 {
                    break;
                }
            }
            _ => {}
        }
        at += length;
    }
    cursor.advance(at);
    let tail = rest[copied..at].trim_ascii_end();
    (at > 0).then(|| if kept.is_empty() { tail.into() } else { (kept + tail).into() })
}

/// The text of `<...>`, in which `!` protects the next character, and the length of the whole.
fn bracketed(text: &str) -> Option<(String, usize)> {
    let (mut letters, mut inner) = (text.strip_prefix('<')?.chars(), String::new());
    loop {
        match letters.next()? {
            '>' => return Some((inner, text.len() - letters.as_str().len())),
            '!' => inner.push(letters.next()?),
            letter => inner.push(letter),
        }
    }
}

fn parameters(cursor: &mut Cursor<'_>) -> Result<Vec<Parameter>, Diagnostic> {
    let mut parameters = Vec::new();
    while !cursor.at_end() {
        if parameters.len() == MAX_PARAMETERS {
            return Err(cursor.error(format!("a macro can have at most {MAX_PARAMETERS} parameters")));
        }
        let mut parameter = Parameter { name: name(cursor)?.into(), ..Parameter::default() };
        if cursor.eat(b':') {
            match cursor.peek_word() {
                "req" => parameter.required = true,
                "vararg" => parameter.variadic = true,
                _ => return Err(cursor.error("expected `req` or `vararg`")),
            }
            cursor.word();
        }
        if cursor.eat(b'=') {
            parameter.default = argument(cursor).unwrap_or_default().into();
        }
        parameters.push(parameter);
        cursor.eat(b',');
    }
    Ok(parameters)
}

/// What the backslashes in a body stand for.
struct Bindings<'a> {
    values: &'a [(&'a str, &'a str)],
    /// For `\@`.
    all_calls: u64,
    /// For `\+`.
    own_calls: u64,
    alternate: bool,
}

impl Bindings<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.values.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
    }

    /// Stops early once the text is past the limit, which the caller then reports.
    fn substitute(&self, mut body: &str) -> String {
        let word_length = |text: &str| text.bytes().position(|byte| !is_name_byte(byte)).unwrap_or(text.len());
        let starts = |byte: u8| byte == b'\\' || (self.alternate && is_name_byte(byte));
        let mut out = String::with_capacity(body.len());
        while let Some(at) = body.bytes().position(starts).filter(|_| out.len() as u64 <= MAX_BYTES) {
            out.push_str(&body[..at]);
            let after = body[at..].strip_prefix('\\').unwrap_or(&body[at..]);
            let word = &after[..word_length(after)];
            let (text, used): (Cow<'_, str>, usize) = match (after.as_bytes(), self.get(word)) {
                ([b'@', ..], _) => (self.all_calls.to_string().into(), 1),
                ([b'+', ..], _) => (self.own_calls.to_string().into(), 1),
                ([b'(', b')', ..], _) => ("".into(), 2),
                (_, Some(value)) => {
                    (value.into(), word.len() + usize::from(self.alternate && after[word.len()..].starts_with('&')))
                }
                _ => (body[at..body.len() - after.len() + word.len()].into(), word.len()),
            };
            out.push_str(&text);
            body = &after[used..];
        }
        out + body
    }
}

impl Assembler {
    pub(super) fn define_macro(
        &mut self,
        span: Range<usize>,
        mut cursor: Cursor<'_>,
        rest: &mut Statements<'_>,
        origin: &TextOrigin,
    ) -> Outcome {
        let body = body(rest, origin, &[".macro"], &[".endm", ".endmacro"]);
        let body = body.ok_or_else(|| Diagnostic::error(span, "this macro has no `.endm`"))?;
        let start = cursor;
        let name = name(&mut cursor)?;
        cursor.eat(b',');
        let parameters = parameters(&mut cursor)?;
        if self.macros.contains_key(name) {
            return Err(start
                .error(format!("the macro {} is already defined", quote(name)))
                .with_help("`.purgem` it first"));
        }
        let defined = Macro { name: name.into(), parameters, body: body.text.into(), calls: Cell::new(0) };
        self.macros.insert(name.into(), Rc::new(defined));
        Ok(())
    }

    pub(super) fn call_macro(&mut self, called: &Macro, mut cursor: Cursor<'_>, span: Range<usize>) -> Outcome {
        let given = self.arguments(called, &mut cursor)?;
        let mut values = Vec::with_capacity(given.len());
        for (parameter, value) in called.parameters.iter().zip(&given) {
            if value.is_none() && parameter.required {
                let message = format!("{} needs a value for {}", quote(&called.name), quote(&parameter.name));
                return Err(Diagnostic::error(span, message));
            }
            values.push((parameter.name.as_str(), value.as_deref().unwrap_or(&parameter.default)));
        }
        let text = self.bindings(&values, called.calls.replace(called.calls.get() + 1)).substitute(&called.body);
        self.expansion.calls += 1;
        let call = self.origin.locate(span.clone());
        let inclusion = self.origin.inclusion.map(|it| Inclusion { counts_lines: false, ..it });
        let open_conditions = self.conditions.len();
        self.expand(
            &text,
            &TextOrigin { offset: None, line: self.origin.line, counts_lines: false, call, inclusion },
            span,
        )?;
        self.resume_after_exit(open_conditions);
        Ok(())
    }

    /// An `.exitm` leaves the innermost macro or repeat, and the conditions that were opened in it.
    fn resume_after_exit(&mut self, open_conditions: usize) {
        if self.flow == Flow::LeaveMacro {
            self.conditions.truncate(open_conditions);
            self.flow = Flow::Continue;
        }
    }

    fn bindings<'a>(&self, values: &'a [(&'a str, &'a str)], own_calls: u64) -> Bindings<'a> {
        Bindings { values, all_calls: self.expansion.calls, own_calls, alternate: self.expansion.alternate }
    }

    /// One for each parameter, `None` where none is given.
    fn arguments<'a>(
        &mut self,
        called: &Macro,
        cursor: &mut Cursor<'a>,
    ) -> Result<Vec<Option<Cow<'a, str>>>, Diagnostic> {
        let mut values = vec![None; called.parameters.len()];
        let mut index = 0;
        while !cursor.at_end() {
            let mut ahead = *cursor;
            let word = ahead.word();
            if !word.is_empty() && ahead.eat(b'=') && ahead.peek() != Some(b'=') {
                let unknown = || cursor.error(format!("{} has no parameter {}", quote(&called.name), quote(word)));
                index = called.parameters.iter().position(|parameter| parameter.name == word).ok_or_else(unknown)?;
                *cursor = ahead;
            }
            let too_many = || cursor.error(format!("{} takes {} arguments", quote(&called.name), values.len()));
            let parameter = called.parameters.get(index).ok_or_else(too_many)?;
            values[index] = self.argument_for(parameter, cursor)?;
            cursor.eat(b',');
            index += 1;
        }
        Ok(values)
    }

    fn argument_for<'a>(
        &mut self,
        parameter: &Parameter,
        cursor: &mut Cursor<'a>,
    ) -> Result<Option<Cow<'a, str>>, Diagnostic> {
        let rest = cursor.rest();
        if parameter.variadic {
            cursor.advance(rest.len());
            return Ok((!rest.is_empty()).then(|| rest.trim_ascii_end().into()));
        }
        if self.expansion.alternate {
            if cursor.eat(b'%') {
                return Ok(Some(self.expressions().number(cursor)?.to_string().into()));
            }
            if let Some((text, length)) = bracketed(rest) {
                cursor.advance(length);
                return Ok(Some(text.into()));
            }
        }
        Ok(argument(cursor))
    }

    /// `.rept`, `.irp` and `.irpc`.
    pub(super) fn repeat(
        &mut self,
        (directive, span): (&str, Range<usize>),
        mut cursor: Cursor<'_>,
        rest: &mut Statements<'_>,
        origin: &TextOrigin,
    ) -> Outcome {
        let body = body(rest, origin, &[".rept", ".rep", ".irp", ".irpc"], &[".endr"]);
        let body = body.ok_or_else(|| Diagnostic::error(span.clone(), format!("this `{directive}` has no `.endr`")))?;
        let (variable, items) =
            if directive.starts_with(".irp") { items(directive, &mut cursor)? } else { ("", Vec::new()) };
        let start = cursor;
        let count = if variable.is_empty() { self.expressions().number(&mut cursor)? } else { items.len() as i64 };
        let count = u64::try_from(count).map_err(|_| start.error("the count is negative"))?;
        expect_end(&cursor)?;
        let outer = self.expansion.repeats;
        let total = (outer + 1).saturating_mul(count);
        if total.saturating_mul(body.text.lines().count().max(1) as u64) > MAX_LINES {
            return Err(self.runaway(span));
        }
        self.expansion.repeats = total.saturating_sub(1);
        let made = TextOrigin { offset: None, call: self.origin.locate(span.clone()), ..body.origin.clone() };
        let substitutes = !variable.is_empty() || body.text.contains("\\+");
        let (mut outcome, open_conditions) = (Ok(()), self.conditions.len());
        // LLVM writes out every round before it reads the first, so no round changes what the next expands to.
        let at_start = self.bindings(&[], 0);
        for index in 0..count {
            let reported = self.diagnostics.len();
            outcome = if substitutes {
                let binding = items.get(index as usize).map(|item| (variable, &**item));
                let bindings = Bindings { values: binding.as_slice(), own_calls: index, ..at_start };
                self.expand(&bindings.substitute(body.text), &made, span.clone())
            } else {
                self.expand(body.text, &body.origin, span.clone())
            };
            // A body that is wrong once is not reported again and again.
            let failed = self.diagnostics[reported..].iter().any(Diagnostic::is_error);
            if failed || self.flow != Flow::Continue {
                break;
            }
        }
        self.resume_after_exit(open_conditions);
        self.expansion.repeats = outer;
        outcome
    }

    pub(super) fn expand(&mut self, text: &str, origin: &TextOrigin, span: Range<usize>) -> Outcome {
        self.expansion.lines += 1.max(memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64);
        self.expansion.bytes += text.len() as u64;
        if self.expansion.lines > MAX_LINES || self.expansion.bytes > MAX_BYTES {
            return Err(self.runaway(span));
        }
        if self.expansion.depth == MAX_DEPTH {
            self.flow = Flow::Stop;
            let error =
                Diagnostic::error(span, format!("macros and included files are nested more than {MAX_DEPTH} deep"));
            return Err(error.with_help("a macro that calls itself needs an `.if` that ends the calls"));
        }
        self.expansion.depth += 1;
        self.run(text, origin);
        self.expansion.depth -= 1;
        Ok(())
    }

    fn runaway(&mut self, span: Range<usize>) -> Diagnostic {
        self.flow = Flow::Stop;
        let limit = format!("{} million lines or {} MB", MAX_LINES / 1_000_000, MAX_BYTES >> 20);
        Diagnostic::error(span, format!("macros and repeats expand to more than the limit of {limit}"))
    }

    pub(super) fn leave_macro(&mut self, span: Range<usize>) -> Outcome {
        if self.expansion.depth == 0 {
            return Err(Diagnostic::error(span, "`.exitm` is outside a macro"));
        }
        self.flow = Flow::LeaveMacro;
        Ok(())
    }
}

/// The variable of an `.irp` or `.irpc`, and its values. Those left out at the end do not count.
fn items<'a>(directive: &str, cursor: &mut Cursor<'a>) -> Result<(&'a str, Vec<Cow<'a, str>>), Diagnostic> {
    let variable = name(cursor)?;
    cursor.eat(b',');
    let mut given = Vec::new();
    while !cursor.at_end() {
        given.push(argument(cursor));
        cursor.eat(b',');
    }
    given.truncate(given.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
    let mut items: Vec<_> = given.into_iter().map(Option::unwrap_or_default).collect();
    if directive == ".irpc" {
        items = items.concat().chars().map(|letter| letter.to_string().into()).collect();
    }
    Ok((variable, items))
}
