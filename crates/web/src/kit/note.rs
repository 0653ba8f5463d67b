//! Remarks within a panel.

use leptos::prelude::*;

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
    let is_paired = message.matches('`').count().is_multiple_of(2);
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => piece.to_owned().into_any(),
        _ => view! { <code>{piece.to_owned()}</code> }.into_any(),
    };
    message.split(|it| is_paired && it == '`').enumerate().map(piece).collect_view().into_any()
}
