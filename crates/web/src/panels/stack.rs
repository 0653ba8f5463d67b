//! Call stack: the followed wave's calls, inlined ones too. A click shows that frame.

use leptos::prelude::*;
use wavestep_core::view::{FileLine, FrameView, GetStack};

use crate::app::App;
use crate::kit::dom::aria;
use crate::kit::text::grouped;

/// Brings a place into view, in the listing and in the source.
pub fn show(app: App, row: Option<usize>, source: Option<&FileLine>) {
    app.select_row(row);
    // Whoever is reading the assembly keeps it.
    if let Some(at) = source.filter(|_| app.lines.shown.read_untracked().is_some()) {
        app.show_source(&at.file, at.line);
    }
}

pub fn panel() -> AnyView {
    let app = App::get();
    let stack = app.watch(|| GetStack);
    let shown = Memo::new(move |_| app.selected_frame().min(stack.read().frames.len().saturating_sub(1)));
    let item = move |(index, FrameView { function, place, source, row, is_inlined })| {
        let choose = move |_| {
            app.select_frame(index);
            show(app, row, source.as_ref());
        };
        view! {
            <li>
                <button class="item mono" aria-current=move || aria(shown.get() == index) on:click=choose>
                    {function.map(|function| view! { <b>{function}</b> " " })}
                    <span>{place}</span>
                    {is_inlined.then(|| view! { " " <span class="dim">"inlined"</span> })}
                </button>
            </li>
        }
    };
    let is_empty = move || stack.read().frames.is_empty();
    let trap = move || {
        let trap = stack.read().trap.clone()?;
        Some(view! { <p class="dim">{format!("The wave is in a trap: {trap}.")}</p> })
    };
    let more = move || {
        let count = Some(stack.read().left_out).filter(|&count| count > 0)?;
        Some(view! { <p class="dim">{format!("and {} outer calls", grouped(count as u64))}</p> })
    };
    view! {
        <p class="empty" hidden=move || !is_empty()>"The followed wave is not running, so it has no call stack."</p>
        <div class="scroll stack" hidden=is_empty>
            {trap}
            <ul>
                <For
                    each=move || stack.get().frames.into_iter().enumerate() key=|frame| format!("{frame:?}")
                    children=item
                />
            </ul>
            {more}
        </div>
    }
    .into_any()
}
