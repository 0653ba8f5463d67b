//! An instruction's text in colour.

use std::ops::Range;

use leptos::prelude::*;
use wavestep_core::session::protocol::{Token, TokenKind};

/// The registers within `marked` stand out. Each token has its index as `data-token`.
pub fn code(tokens: &[Token], marked: Option<&Range<u32>>) -> AnyView {
    let span = |(index, token): (usize, &Token)| {
        let is_marked =
            |ids: &Range<u32>| marked.is_some_and(|marked| marked.start < ids.end && ids.start < marked.end);
        let class = match &token.kind {
            TokenKind::Plain => "",
            TokenKind::Mnemonic => "t-mnemonic",
            TokenKind::Number => "t-number",
            TokenKind::Modifier => "t-modifier",
            TokenKind::Comment => "dim",
            TokenKind::Label(_) => "t-label",
            TokenKind::Register { ids, .. } if is_marked(ids) => "t-register marked",
            TokenKind::Register { .. } => "t-register",
        };
        view! { <span class=class data-token=index>{token.text.clone()}</span> }
    };
    tokens.iter().enumerate().map(span).collect_view().into_any()
}
