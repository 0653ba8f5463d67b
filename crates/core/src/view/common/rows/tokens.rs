//! An instruction's text in pieces, for colour and for hovering.

use crate::isa::Registers;
use crate::view::{Token, TokenKind};

pub fn split(text: &str) -> Vec<Token> {
    let (mut tokens, mut rest): (Vec<Token>, _) = (Vec::new(), text);
    while !rest.is_empty() {
        let starts_instruction = tokens.last().is_none_or(|last| last.text.ends_with(":: "));
        let (length, kind) = first_token(rest, starts_instruction);
        let (text, after) = rest.split_at(length);
        tokens.push(Token { text: text.into(), kind });
        rest = after;
    }
    tokens
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.".contains(character)
}

fn first_token(text: &str, starts_instruction: bool) -> (usize, TokenKind) {
    if text.starts_with("/*") {
        return (text.find("*/").map_or(text.len(), |end| end + 2), TokenKind::Comment);
    }
    let word = text.find(|it| !is_in_word(it)).unwrap_or(text.len());
    if word == 0 {
        let is_next = |&(at, it): &(usize, char)| is_in_word(it) || text[at..].starts_with("/*");
        return (text.char_indices().find(is_next).map_or(text.len(), |(at, _)| at), TokenKind::Plain);
    }
    match register(text, word) {
        _ if starts_instruction => (word, TokenKind::Mnemonic),
        Some(register) => register,
        None if text.starts_with(|it: char| it.is_ascii_digit()) => (word, TokenKind::Number),
        None => (word, TokenKind::Modifier),
    }
}

fn register(text: &str, word: usize) -> Option<(usize, TokenKind)> {
    let length = if text[word..].starts_with('[') { text.find(']')? + 1 } else { word };
    // Behind `s_set_vgpr_msb`, a remark names the real register.
    let remark = text[length..].strip_prefix(" /*").and_then(|rest| rest.split_once("*/")).map(|(name, _)| name);
    let parse = |name: &str| name.split('.').next()?.parse::<Registers>().ok();
    let registers = remark.and_then(parse).or(parse(&text[..length]))?;
    let first = (registers.file as u32) << 16 | u32::from(registers.first);
    let ids = first..first + u32::from(registers.count);
    Some((length, TokenKind::Register { name: registers.to_string(), ids }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn registers(text: &str) -> Vec<String> {
        let name = |token: Token| match token.kind {
            TokenKind::Register { name, .. } => Some(name),
            _ => None,
        };
        assert_eq!(split(text).iter().map(|token| &*token.text).collect::<String>(), text);
        split(text).into_iter().filter_map(name).collect()
    }

    #[test]
    fn registers_are_found_among_modifiers() {
        assert_eq!(registers("v_fma_f16 v1.h, -|v[2:3]|, vcc_lo, 0.5 op_sel:[1,0]"), ["v1", "v[2:3]", "vcc_lo"]);
        assert_eq!(registers("v_mov_b32 v1 /*v257*/, s0"), ["v257", "s0"]);
    }

    #[test]
    fn both_halves_of_a_dual_instruction_have_a_mnemonic() {
        let tokens = split("v_dual_mov_b32 v0, 1 :: v_dual_add_f32 v1, v2, v3");
        assert_eq!(tokens.iter().filter(|token| token.kind == TokenKind::Mnemonic).count(), 2);
    }
}
