//! Whether a line's text says what its words do. If not, the text was edited or the target is wrong.

use std::borrow::Cow;

use super::line::{Code, Style};
use crate::input::choose::BY_USE;
use crate::input::slices::span_in;
use crate::isa::{Instruction, Isa, Target, WaveSize};
use crate::syntax::instruction::{self, is_mnemonic, parse_plain, without_ignored_bits};
use crate::syntax::{Cursor, Diagnostic, Statements};

/// How many lines are tried on other targets.
const SAMPLE: usize = 256;
/// So many lines with another mnemonic than their words, if they are also a third of all, are no edits.
const MANY: usize = 4;
const MOST_OPERANDS: usize = 8;

pub enum Agreement {
    Same,
    /// The text is another instruction.
    Differs,
    /// The text is no instruction by itself. It may use a symbol, or another dialect, or have a mistake.
    Unreadable(Diagnostic),
}

impl Code {
    /// Without block comments, and with a table's cells joined.
    pub fn source<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let own = &text[self.text.clone()];
        match self.operands.clone() {
            Some(operands) => format!("{own} {}", &text[operands]).into(),
            None if self.style == Style::Trace && own.contains('"') => {
                own.replace("\\\"", "\"").replace("\"\"", "\"").into()
            }
            None if own.contains("/*") => Statements::new(own).next().map_or(own.into(), |statement| statement.text),
            None => own.into(),
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    pub fn decode(&self, isa: Isa) -> Option<Instruction> {
        isa.decode(&self.bytes()).ok()
    }

    pub fn agreement(&self, isa: Isa, source: &str) -> Agreement {
        if let Some(list) = source.strip_prefix(".long") {
            let word = |text: &str| u32::from_str_radix(text.trim().strip_prefix("0x")?, 16).ok();
            let is_same = list.split(',').map(word).eq(self.words.iter().copied().map(Some));
            return if is_same { Agreement::Same } else { Agreement::Differs };
        }
        match self.agreement_in_wave(isa, source) {
            Agreement::Same => Agreement::Same,
            // The kernels of one listing may differ in wave size.
            _ if other_wave(isa).is_some_and(|other| self.is_same(other, source)) => Agreement::Same,
            agreement => agreement,
        }
    }

    fn is_same(&self, isa: Isa, source: &str) -> bool {
        matches!(self.agreement_in_wave(isa, source), Agreement::Same)
    }

    fn agreement_in_wave(&self, isa: Isa, source: &str) -> Agreement {
        // Other dialects leave out the encoding's suffix, and do not mark literals or halves.
        let plain = |text: &str| {
            ["_e32", "_e64", "lit(", "lit64(", ")", ".l", " "]
                .iter()
                .fold(text.to_owned(), |text, mark| text.replace(mark, ""))
        };
        let parsed = parse_plain(isa, source);
        if source.is_empty() || parsed.as_ref().is_ok_and(|parsed| parsed.words() == self.words) {
            return Agreement::Same;
        }
        let decoded =
            self.decode(isa).map(|it| [it, without_ignored_bits(&it)].map(|it| plain(&instruction::text(&it))));
        let is_decoded = |text: &str| decoded.as_ref().is_some_and(|readings| readings.contains(&plain(text)));
        match parsed {
            _ if is_decoded(source) => Agreement::Same,
            Ok(parsed) if is_decoded(&instruction::text(&parsed)) => Agreement::Same,
            Ok(_) if self.has_unmarked_literal(isa, source) => Agreement::Same,
            Ok(_) => Agreement::Differs,
            Err(problem) => Agreement::Unreadable(problem),
        }
    }

    /// Some disassemblers print a literal that has an inline constant's value as that constant.
    fn has_unmarked_literal(&self, isa: Isa, source: &str) -> bool {
        let is_number = |word: &&str| word.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit());
        source.split([' ', '\t', ',']).filter(is_number).take(MOST_OPERANDS).any(|number| {
            let span = span_in(source, number);
            let marked = format!("{}lit({number}){}", &source[..span.start], &source[span.end..]);
            parse_plain(isa, &marked).is_ok_and(|parsed| parsed.words() == self.words)
        })
    }

    /// Whether the text has the mnemonic of the words.
    pub fn names_its_words(&self, isa: Isa, source: &str) -> bool {
        let mnemonic = Cursor::new(source).peek_word().to_ascii_lowercase();
        self.decode(isa).is_some_and(|it| mnemonic.starts_with(it.name()) || it.name().starts_with(&mnemonic))
    }

    /// Whether the text is one instruction and the words another, operands aside.
    pub fn clashes(&self, isa: Isa, source: &str) -> bool {
        is_mnemonic(Cursor::new(source).peek_word())
            && !self.names_its_words(isa, source)
            && !matches!(self.agreement(isa, source), Agreement::Same)
    }
}

fn other_wave(isa: Isa) -> Option<Isa> {
    Isa::new(isa.target(), if isa.wave() == WaveSize::Wave32 { WaveSize::Wave64 } else { WaveSize::Wave32 }).ok()
}

fn families() -> impl Iterator<Item = Isa> {
    BY_USE.split(' ').flat_map(str::parse::<Target>).flat_map(|target| Isa::new(target, target.default_wave()))
}

/// Lines that have both text and words.
pub struct Sample<'a>(Vec<(&'a Code, Cow<'a, str>)>);

impl<'a> Sample<'a> {
    /// Spread over all of them.
    pub fn new(text: &'a str, codes: impl Iterator<Item = &'a Code> + Clone) -> Self {
        let codes = codes.filter(|code| !code.words.is_empty() && !code.text.is_empty());
        let step = codes.clone().count().div_ceil(SAMPLE).max(1);
        Self(codes.step_by(step).map(|code| (code, code.source(text))).collect())
    }

    pub fn disagreements(&self, isa: Isa) -> usize {
        self.0.iter().filter(|(code, source)| !matches!(code.agreement(isa, source), Agreement::Same)).count()
    }

    /// Whether the numbers in the comments are encodings at all, as a float's bits are not.
    pub fn has_encodings(&self) -> bool {
        let is_encoded = |isa, (code, source): &(&Code, Cow<'_, str>)| {
            code.names_its_words(isa, source) || matches!(code.agreement(isa, source), Agreement::Same)
        };
        self.0.is_empty()
            || families().any(|isa| 2 * self.0.iter().filter(|it| is_encoded(isa, it)).count() >= self.0.len())
    }

    /// The wave size that more of the lines are written for, if it is not that of `isa`.
    pub fn other_wave(&self, isa: Isa) -> Option<WaveSize> {
        let agreeing = |isa| self.0.iter().filter(|(code, source)| code.is_same(isa, source)).count();
        other_wave(isa).filter(|&other| agreeing(other) > agreeing(isa)).map(|other| other.wave())
    }

    /// An error if the lines that disagree are no edits: they agree on another target, or are too many.
    pub fn check_target(&self, isa: Isa, is_named: bool) -> Option<Diagnostic> {
        let clashing: Vec<_> = self.0.iter().filter(|(code, source)| code.clashes(isa, source)).collect();
        let (first, _) = clashing.first()?;
        let are_many = clashing.len() >= MANY && 3 * clashing.len() >= self.0.len();
        let better = families().map(|other| (self.disagreements(other), other)).min_by_key(|it| it.0);
        let better = better.filter(|&(count, _)| count + clashing.len().div_ceil(2) <= self.disagreements(isa));
        let better = better.filter(|_| are_many || !is_named).map(|(_, other)| other.target().name());
        let (count, all, target) = (clashing.len(), self.0.len(), isa.target().name());
        let message =
            format!("the target seems wrong: on {target}, {count} of {all} lines tried disagree with their words");
        let choice = better.map_or("another target".into(), |better| format!("{better}, where they agree"));
        let help = format!(
            "choose {choice}; or choose the reading: `listing-text` is by its text, and `listing` by its words"
        );
        (are_many || better.is_some()).then(|| Diagnostic::error(first.text.clone(), message).with_help(help))
    }
}
