//! An instruction's text, cut into pieces that can be swapped for others.

use std::fmt;

#[derive(Clone, Debug)]
pub struct Line {
    /// The X half of a dual-issue pair, with its `::`, where this is the Y half.
    pub before: String,
    pub mnemonic: String,
    pub operands: Vec<String>,
    pub modifiers: Vec<String>,
    pub after: String,
}

/// Splits at blanks and commas outside brackets.
fn pieces(text: &str) -> Vec<String> {
    let mut depth = 0;
    let separates = |letter| {
        depth += i32::from(matches!(letter, '[' | '(')) - i32::from(matches!(letter, ']' | ')'));
        depth == 0 && matches!(letter, ' ' | ',')
    };
    text.split(separates).filter(|piece| !piece.is_empty()).map(String::from).collect()
}

fn is_modifier(piece: &str) -> bool {
    const FLAGS: [&str; 13] =
        ["glc", "sc0", "gds", "lds", "tfe", "offen", "idxen", "addr64", "done", "row_en", "unorm", "r128", "slc"];
    FLAGS.contains(&piece) || piece.split_once(':').is_some_and(|(name, _)| !name.contains(['[', '(']))
}

impl Line {
    pub fn new(text: &str) -> Self {
        let mut pieces = pieces(text).into_iter();
        let mnemonic = pieces.next().unwrap_or_default();
        let (modifiers, mut operands): (Vec<_>, Vec<_>) =
            pieces.partition(|piece| is_modifier(piece) || (piece == "a16" && mnemonic.starts_with("image_")));
        if operands.len() > 1 && operands.iter().all(|piece| piece.ends_with(')')) {
            operands = vec![operands.join(" ")]; // The counters of a wait are one operand.
        }
        Self { before: String::new(), mnemonic, operands, modifiers, after: String::new() }
    }

    /// Half 0 or 1 of a dual-issue pair. The other half stays in the text.
    pub fn half(text: &str, half: usize) -> Self {
        match (text.split_once(" :: "), half) {
            (Some((x, y)), 0) => Self { after: format!(" :: {y}"), ..Self::new(x) },
            (Some((x, y)), _) => Self { before: format!("{x} :: "), ..Self::new(y) },
            (None, _) => Self::new(text),
        }
    }

    /// The mnemonic without `_e32`, `_dpp` and the like.
    pub fn name(&self) -> &str {
        let suffixes = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];
        suffixes.iter().find_map(|suffix| self.mnemonic.strip_suffix(suffix)).unwrap_or(&self.mnemonic)
    }

    pub fn with_operand(&self, index: usize, text: &str) -> Self {
        let mut line = self.clone();
        line.operands[index] = text.into();
        line
    }

    pub fn without_modifier(&self, name: &str) -> Self {
        let mut line = self.clone();
        line.modifiers.retain(|modifier| modifier_name(modifier) != name);
        line
    }

    /// The line with this modifier at each possible place, since LLVM insists on their order.
    pub fn with_modifier<'a>(&self, text: &'a str) -> impl Iterator<Item = Self> + use<'a> {
        let line = self.without_modifier(modifier_name(text));
        (0..=line.modifiers.len()).rev().map(move |place| {
            let mut line = line.clone();
            line.modifiers.insert(place, text.into());
            line
        })
    }
}

pub fn modifier_name(modifier: &str) -> &str {
    modifier.split(':').next().unwrap_or_default()
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { before, mnemonic, operands, modifiers, after } = self;
        write!(out, "{before}{mnemonic} {} {}{after}", operands.join(", "), modifiers.join(" "))
    }
}

/// A numbered register operand such as `v8`, `s[16:19]` or `v24.l`.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub file: char,
    pub first: u32,
    pub count: u32,
    pub half: bool,
}

impl Register {
    pub fn parse(text: &str) -> Option<Self> {
        let file = text.chars().next().filter(|file| matches!(file, 'v' | 's' | 'a'))?;
        let numbers = text[1..].trim_end_matches(".l").trim_matches(['[', ']']);
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
        Some(Self { file, first, count: last + 1 - first, half: text.ends_with(".l") })
    }
}

impl fmt::Display for Register {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, first, count, half } = *self;
        match count {
            1 => write!(out, "{file}{first}{}", if half && file == 'v' { ".l" } else { "" }),
            _ => write!(out, "{file}[{first}:{}]", first + count - 1),
        }
    }
}
