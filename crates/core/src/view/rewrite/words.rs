//! Which words differ between the two instructions of a row.

use similar::{Algorithm, DiffTag};

use crate::rewrite::{AFTER, BEFORE, OperandPair};
use crate::view::{Token, TokenKind, WordMark};

fn register_name(token: &Token) -> Option<&str> {
    if let TokenKind::Register { name, .. } = &token.kind { Some(name) } else { None }
}

fn is_word(token: &Token) -> bool {
    token.text.contains(|it| !", ".contains(it))
}

/// A mark for each token. `operands` say which registers stand for each other. Unrelated instructions get none.
pub fn marks(tokens: [&[Token]; 2], operands: &[OperandPair]) -> [Vec<WordMark>; 2] {
    let names = Vec::from_iter(operands.iter().map(|it| (it.registers.map(|it| it.to_string()), it.differs)));
    let keys = [BEFORE, AFTER].map(|side| {
        let is_operand = |token: &Token| names.iter().any(|(names, _)| Some(&*names[side]) == register_name(token));
        Vec::from_iter(tokens[side].iter().map(|token| if is_operand(token) { "" } else { &*token.text }))
    });
    let unmatched = |token| if is_word(token) { WordMark::Changed } else { WordMark::Same };
    let mut marks = tokens.map(|tokens| Vec::from_iter(tokens.iter().map(unmatched)));
    let operations = similar::capture_diff_slices(Algorithm::Myers, &keys[BEFORE], &keys[AFTER]);
    for (old, new) in
        operations.iter().filter(|it| it.tag() == DiffTag::Equal).flat_map(|it| it.old_range().zip(it.new_range()))
    {
        let pair = [&tokens[BEFORE][old], &tokens[AFTER][new]];
        let found = names.iter().filter(|(names, _)| pair.map(register_name) == names.each_ref().map(|it| Some(&**it)));
        let mark = match found.map(|&(_, differs)| differs).max() {
            Some(true) => WordMark::Changed,
            _ if pair[BEFORE].text == pair[AFTER].text => WordMark::Same,
            Some(false) => WordMark::SetAside,
            None => WordMark::Changed,
        };
        (marks[BEFORE][old], marks[AFTER][new]) = (mark, mark);
    }
    let changed = marks[AFTER].iter().filter(|&&mark| mark == WordMark::Changed).count();
    let words = tokens[AFTER].iter().filter(|token| is_word(token)).count();
    let is_related = marks[AFTER].first() == Some(&WordMark::Same) || 2 * changed <= words;
    if is_related { marks } else { Default::default() }
}
