//! The `asm("...")` statements of C and C++, with registers chosen for their operands.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::extract::Extract;
use super::found::Found;
use super::slices::{offset_in, span_in, start_of};
use super::tokens::{Token, TokenKind, Tokens};
use super::types::Reading;
use crate::isa::{File, Isa, Registers};
use crate::order::sort_by_number;
use crate::syntax::escapes::next_byte;
use crate::syntax::instruction::parse_plain;
use crate::syntax::{Assembly, Diagnostic, quote};

/// C's types are not known here, so an operand gets the first width that its instruction accepts.
const WIDTHS: [u16; 7] = [1, 2, 4, 16, 8, 3, 32];
/// How many operands of one instruction have their widths searched for. Any others get the first.
const MAX_OPEN: usize = 4;
const MAX_OPERANDS: usize = 1000;
const LONGEST_NAME: usize = 200;
/// Where the search starts, above what a launch sets.
const FIRST_FREE: [(char, File, u16); 3] =
    [('v', File::Vector, 4), ('s', File::Scalar, 4), ('a', File::Accumulator, 0)];

#[derive(Debug)]
enum Piece {
    Text(String),
    Operand(usize),
}

type Line = Vec<(Piece, Range<usize>)>;

#[derive(Debug)]
struct Operand {
    name: String,
    constraint: String,
    expression: String,
    span: Range<usize>,
}

#[derive(Debug)]
pub struct Statement {
    lines: Vec<Line>,
    operands: Vec<Operand>,
    /// The registers that it names itself, its clobbers included.
    named: Vec<Registers>,
}

pub fn read(text: &str) -> Option<Found<Vec<Statement>>> {
    let (mut tokens, mut statements, mut diagnostics) = (Tokens::new(text), Vec::new(), Vec::new());
    while let Some(token) = tokens.next() {
        if !["asm", "__asm", "__asm__"].iter().any(|word| token.is(word)) {
            continue;
        }
        while tokens.next_if(|qualifier| qualifier.kind == TokenKind::Word).is_some() {}
        if tokens.next_if(|it| it.is("(")).is_some() && tokens.peek().is_some_and(|next| next.is_text()) {
            statements.push(statement(text, &mut tokens, &mut diagnostics));
        }
    }
    let found = (!statements.is_empty()).then(|| Found::new(statements, Reading::InlineAsm, "inline asm"));
    found.map(|found| Found { diagnostics, ..found })
}

fn statement<'a>(text: &'a str, tokens: &mut Tokens<'a>, diagnostics: &mut Vec<Diagnostic>) -> Statement {
    let strings: Vec<_> = std::iter::from_fn(|| tokens.next_if(Token::is_text)).collect();
    let is_extended = tokens.peek().is_some_and(|next| next.is(":"));
    let (mut operands, mut named, mut name) = (Vec::new(), Vec::new(), "");
    while let Some(token) = tokens.next().filter(|token| !token.is(")")) {
        match token.kind {
            _ if operands.len() > MAX_OPERANDS => {
                let message = format!("an `asm` statement can have at most {MAX_OPERANDS} operands");
                diagnostics.push(Diagnostic::error(span_in(text, token.text), message));
                break;
            }
            TokenKind::Mark => {}
            TokenKind::Word if is_extended => name = token.text,
            TokenKind::Text if is_extended => {
                named.extend(token.text.trim_matches(['=', '+', '&', '{', '}']).parse::<Registers>());
                let Some(expression) = parenthesised(text, tokens) else { continue };
                let (name, constraint) = (std::mem::take(&mut name).into(), token.text.into());
                operands.push(Operand {
                    name,
                    constraint,
                    expression: expression.trim().into(),
                    span: span_in(text, token.text),
                });
            }
            _ => {
                let error = Diagnostic::error(span_in(text, token.text), "only plain strings can be read in an `asm`");
                diagnostics.push(error.with_help("paste the preprocessor's output, from `hipcc -E`"));
                break;
            }
        }
    }
    let lines = template(text, &strings, is_extended.then_some(&operands[..]));
    for (piece, _) in lines.iter().flatten() {
        let Piece::Text(piece) = piece else { continue };
        named.extend(
            piece.split([' ', '\t', ',', '|', '-', '(', ')']).filter_map(|word| word.parse::<Registers>().ok()),
        );
    }
    Statement { lines, operands, named }
}

fn parenthesised<'a>(text: &'a str, tokens: &mut Tokens<'a>) -> Option<&'a str> {
    let start = offset_in(text, tokens.next_if(|token| token.is("("))?.text) + 1;
    let mut depth = 1;
    let close = tokens.find(|token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth == 0
    })?;
    Some(&text[start..offset_in(text, close.text)])
}

/// `operands` is `None` for a basic statement, in which `%` is a character like any other.
fn template(text: &str, strings: &[Token<'_>], operands: Option<&[Operand]>) -> Vec<Line> {
    let (mut lines, mut line) = (Vec::new(), Line::new());
    for string in strings {
        let mut rest = string.text;
        while !rest.is_empty() {
            let special = |it: char| {
                it == '\n' || (it == '\\' && string.kind == TokenKind::Text) || (it == '%' && operands.is_some())
            };
            let (piece, length) = match (rest.find(special).unwrap_or(rest.len()), rest.as_bytes()[0]) {
                (0, b'%') => placeholder(rest, operands.unwrap_or_default(), offset_in(text, strings[0].text)),
                (0, _) => escape(rest),
                (plain, _) => (Piece::Text(rest[..plain].into()), plain),
            };
            match piece {
                Piece::Text(piece) if piece == "\n" => lines.push(std::mem::take(&mut line)),
                piece => line.push((piece, span_in(text, &rest[..length]))),
            }
            rest = &rest[length..];
        }
    }
    lines.push(line);
    lines
}

/// What the escape or line break at the start of `text` stands for, and its length.
fn escape(text: &str) -> (Piece, usize) {
    let (byte, length) = next_byte(text.as_bytes());
    let piece = Piece::Text(byte.map(char::from).into_iter().collect());
    (piece, if text.is_char_boundary(length) { length } else { 1 })
}

/// What the `%` at the start of `text` stands for, and its length. `unique` differs between statements.
fn placeholder(text: &str, operands: &[Operand], unique: usize) -> (Piece, usize) {
    let after = text[1..].strip_prefix(|modifier: char| modifier.is_ascii_lowercase()).unwrap_or(&text[1..]);
    let digits = after.bytes().take_while(u8::is_ascii_digit).count();
    let by_name = || {
        let (name, _) = start_of(after.strip_prefix('[')?, LONGEST_NAME).split_once(']')?;
        Some((operands.iter().position(|operand| operand.name == name)?, name.len() + 2))
    };
    let by_number = after[..digits].parse().ok().filter(|&index: &usize| index < operands.len());
    match (text.as_bytes().get(1), by_number.map(|index| (index, digits)).or_else(by_name)) {
        (Some(b'%'), _) => (Piece::Text("%".into()), 2),
        (Some(b'='), _) => (Piece::Text(unique.to_string()), 2),
        (_, Some((index, length))) => {
            // A constraint that is a number means the same register as that operand.
            let tied = operands[index].constraint.parse().ok().filter(|&other: &usize| other < operands.len());
            (Piece::Operand(tied.unwrap_or(index)), text.len() - after.len() + length)
        }
        _ => (Piece::Text("%".into()), 1),
    }
}

impl Operand {
    fn file(&self) -> Option<File> {
        let letters = self.constraint.replace('r', "s").replace("VA", "v");
        FIRST_FREE.iter().find(|(letter, ..)| letters.contains(*letter)).map(|it| it.1)
    }

    /// The register that the constraint names, or the constant.
    fn fixed(&self) -> Option<&str> {
        let named = self.constraint.split(['{', '}']).nth(1);
        named.or(self.file().is_none().then_some(&self.expression))
    }
}

impl Statement {
    /// The width of each operand.
    fn widths(&self, isa: Isa) -> Vec<u16> {
        let mut widths = vec![None; self.operands.len()];
        for line in &self.lines {
            let used = line
                .iter()
                .filter_map(|(piece, _)| if let Piece::Operand(index) = piece { Some(*index) } else { None });
            let mut open: Vec<_> =
                used.filter(|&it| widths[it].is_none() && self.operands[it].fixed().is_none()).collect();
            sort_by_number(&mut open, |&index| index as u64);
            open.dedup();
            let mut trial = widths.clone();
            let fits = |choice: usize| {
                for (place, &index) in open.iter().enumerate() {
                    trial[index] = Some(WIDTHS[choice / WIDTHS.len().pow(place.min(MAX_OPEN) as u32) % WIDTHS.len()]);
                }
                parse_plain(isa, &self.trial_text(line, &trial)).is_ok()
            };
            if !open.is_empty() && (0..WIDTHS.len().pow(open.len().min(MAX_OPEN) as u32)).any(fits) {
                widths = trial;
            }
        }
        widths.into_iter().map(|width| width.unwrap_or(1)).collect()
    }

    fn trial_text(&self, line: &Line, widths: &[Option<u16>]) -> String {
        let spell = |(piece, _): &(Piece, _)| match *piece {
            Piece::Text(ref text) => text.clone(),
            Piece::Operand(index) => self.operands[index].fixed().map_or_else(
                || {
                    let file = self.operands[index].file().unwrap_or(File::Vector);
                    let first = if file == File::Scalar { 0 } else { 32 * (index % 8) as u16 };
                    Registers { file, first, count: widths[index].unwrap_or(1) }.to_string()
                },
                String::from,
            ),
        };
        line.iter().map(spell).collect::<String>().split([';', '/']).next().unwrap_or_default().into()
    }
}

/// Gives each C expression its own registers, clear of those that the statements name.
struct Allocator {
    taken: Vec<Registers>,
    given: Vec<(Registers, String)>,
}

impl Allocator {
    fn registers(&mut self, operand: &Operand, count: u16) -> Option<Registers> {
        let &(_, file, start) = FIRST_FREE.iter().find(|it| Some(it.1) == operand.file())?;
        let same = |(it, name): &&(Registers, String)| (it.file, it.count, name) == (file, count, &operand.expression);
        if let Some((registers, _)) = self.given.iter().find(same) {
            return Some(*registers);
        }
        let end = if file == File::Scalar { 100 } else { 256 };
        let mut places = (start..=end - count)
            .step_by(count.next_power_of_two().min(4).into())
            .map(|first| Registers { file, first, count });
        let free = places.find(|place| self.taken.iter().all(|taken| !taken.overlaps(*place)))?;
        self.taken.push(free);
        self.given.push((free, operand.expression.clone()));
        Some(free)
    }
}

/// All the statements as one program, or only as many as take about `limit` bytes.
pub fn assemble(text: &str, statements: &[Statement], isa: Isa, limit: usize) -> Assembly {
    let named: FxHashSet<_> = statements.iter().flat_map(|statement| &statement.named).copied().collect();
    let mut allocator = Allocator { taken: named.into_iter().collect(), given: Vec::new() };
    let (mut extract, mut problems) = (Extract::default(), Vec::new());
    for statement in statements.iter().take(limit / 256) {
        let mut spell = |(operand, width): (&Operand, u16)| {
            let chosen = || allocator.registers(operand, width).map(|registers| registers.to_string());
            operand.fixed().map(String::from).or_else(chosen).unwrap_or_else(|| {
                problems.push(Diagnostic::error(
                    operand.span.clone(),
                    format!("no register is left for {}", quote(&operand.expression)),
                ));
                String::new()
            })
        };
        let spellings: Vec<_> = statement.operands.iter().zip(statement.widths(isa)).map(&mut spell).collect();
        for line in &statement.lines {
            for (piece, span) in line {
                match piece {
                    Piece::Text(piece) => extract.push(piece, span.clone()),
                    Piece::Operand(index) => extract.push(&spellings[*index], span.clone()),
                }
            }
            if let Some((_, span)) = line.last() {
                extract.push_line("", span.end..span.end);
            }
        }
    }
    let mut assembly = extract.assemble(text, isa.target(), Some(isa.wave()));
    assembly.diagnostics.extend(problems);
    assembly.program.register_names.extend(allocator.given);
    assembly
}
