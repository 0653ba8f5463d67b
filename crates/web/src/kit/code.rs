//! An instruction's text in colour.

use std::ops::Range;

use wavestep_core::view::{Token, TokenKind};

use super::VirtualNode;

/// The registers within `marked` stand out. Registers and labels have their indices as `data-token`.
pub fn code(tokens: &[Token], marked: Option<&Range<u32>>) -> Vec<VirtualNode> {
    let span = |(index, token): (usize, &Token)| {
        let is_marked =
            |ids: &Range<u32>| marked.is_some_and(|marked| marked.start < ids.end && ids.start < marked.end);
        let class = match &token.kind {
            TokenKind::Plain => return VirtualNode::plain(token.text.clone()),
            TokenKind::Mnemonic => "t-mnemonic",
            TokenKind::Number => "t-number",
            TokenKind::Modifier => "t-modifier",
            TokenKind::Comment => "dim",
            TokenKind::Label(_) => "t-label",
            TokenKind::Register { ids, .. } if is_marked(ids) => "t-register marked",
            TokenKind::Register { .. } => "t-register",
        };
        let responds = matches!(token.kind, TokenKind::Label(_) | TokenKind::Register { .. });
        VirtualNode::span(class).attr_if("data-token", responds.then(|| index.to_string())).text(token.text.clone())
    };
    tokens.iter().enumerate().map(span).collect()
}
