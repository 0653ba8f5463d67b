//! A remark within a panel.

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
