//! The place of an instruction, as every panel shows it.

use leptos::prelude::*;
use wavestep_core::view::{RowLink, SourcePlace};

use crate::app::App;
use crate::kit::prose;

/// `transpose.hip:40`, which opens that line, and selects `row` of the listing if there is one.
fn link(app: App, SourcePlace { at, label, quote }: SourcePlace, row: Option<usize>) -> AnyView {
    let title = quote.unwrap_or_else(|| at.file.clone());
    let show = move |_| {
        app.show_source(&at.file, at.line);
        row.into_iter().for_each(|row| app.select_row(Some(row)));
    };
    view! { <button class="link place" title=title on:click=show>{label}</button> }.into_any()
}

/// An instruction by its line of source, or else by its row.
pub fn row_link(app: App, RowLink { row, label, source }: RowLink) -> AnyView {
    if let Some(source) = source {
        return link(app, source, row);
    }
    match row {
        Some(_) => {
            view! { <button class="link place" on:click=move |_| app.select_row(row)>{label}</button> }.into_any()
        }
        None => label.into_any(),
    }
}

/// A message about an instruction. Where it names the instruction's place is a link, and otherwise one leads it.
pub fn message(app: App, text: &str, place: Option<RowLink>) -> AnyView {
    let Some(place) = place else { return prose(text) };
    let is_whole = |(at, label): &(usize, &str)| {
        text[..*at].matches('`').count().is_multiple_of(2)
            && !text[at + label.len()..].starts_with(char::is_alphanumeric)
    };
    match text.match_indices(&place.label).find(is_whole).map(|(at, label)| (at, at + label.len())) {
        Some((start, end)) => view! { {prose(&text[..start])} {row_link(app, place)} {prose(&text[end..])} }.into_any(),
        None => view! { {row_link(app, place)} ": " {prose(text)} }.into_any(),
    }
}

/// The line's text, if it is known.
pub fn quote(place: &SourcePlace) -> AnyView {
    place.quote.clone().map(|quote| view! { <code class="quote">{quote}</code> }).into_any()
}
