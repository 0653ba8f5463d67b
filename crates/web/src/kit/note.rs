//! Remarks within a panel.

use leptos::prelude::*;

use super::VirtualNode;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tone {
    #[default]
    Info,
    Good,
    Warning,
    Error,
}

/// Each tone has a sign as well as a colour.
#[component]
pub fn Note(#[prop(optional)] tone: Tone, children: Children) -> impl IntoView {
    let (class, sign) = match tone {
        Tone::Info => ("note", "i"),
        Tone::Good => ("note good", "✓"),
        Tone::Warning => ("note warning", "!"),
        Tone::Error => ("note error", "×"),
    };
    view! {
        <div class=class role=(tone == Tone::Error).then_some("alert")>
            <span class="sign" aria-hidden="true">{sign}</span>
            <div>{children()}</div>
        </div>
    }
}

/// A note that holds only a message.
pub fn note(tone: Tone, message: &str) -> AnyView {
    let message = prose(message);
    view! { <Note tone>{message}</Note> }.into_any()
}

/// One of the core's messages, in which text between backquotes is code.
pub fn prose(message: &str) -> AnyView {
    let piece =
        |(text, is_code)| if is_code { view! { <code>{text}</code> }.into_any() } else { String::into_any(text) };
    pieces(message).map(piece).collect_view().into_any()
}

pub fn prose_nodes(message: &str) -> impl Iterator<Item = VirtualNode> {
    pieces(message).map(|(text, is_code)| VirtualNode::new(if is_code { "code" } else { "span" }).text(text))
}

fn pieces(message: &str) -> impl Iterator<Item = (String, bool)> {
    let is_paired = message.matches('`').count().is_multiple_of(2);
    message.split(move |it| is_paired && it == '`').map(str::to_owned).zip([false, true].into_iter().cycle())
}
