//! The form's tables of buffers, arguments and registers.

use leptos::prelude::*;
use wavestep_core::view::LaunchForm;

use super::draft::Draft;
use crate::kit::{Icon, IconButton};

/// A part of the form with a row for each of its things.
pub struct List {
    pub title: &'static str,
    pub noun: &'static str,
    pub columns: &'static [&'static str],
    pub len: fn(&LaunchForm) -> usize,
    pub add: fn(&mut LaunchForm),
    pub remove: fn(&mut LaunchForm, usize),
    pub cells: fn(Draft, usize) -> Vec<AnyView>,
    /// A second line, under the cells.
    pub details: Option<fn(Draft, usize) -> AnyView>,
}

pub fn list(draft: Draft, list: &'static List) -> AnyView {
    let len = Memo::new(move |_| (list.len)(&draft.form.read()));
    let row = move |row: usize| {
        let remove = move || {
            draft.edit(|form| {
                (row < (list.len)(form)).then(|| (list.remove)(form, row));
                Ok(())
            })
        };
        view! {
            <tr>
                {(list.cells)(draft, row).into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}
                <td>
                    <IconButton icon=Icon::Close label=format!("Remove {} {}", list.noun, row + 1) on_click=remove />
                </td>
            </tr>
            {list.details.map(|details| view! { <tr class="details"><td colspan=list.columns.len()>{details(draft, row)}</td><td /></tr> })}
        }
    };
    let add = move |_| {
        draft.edit(|form| {
            (list.add)(form);
            Ok(())
        })
    };
    view! {
        <div class="row">
            <h3>{list.title}</h3>
            <button class="link" on:click=add>{format!("Add {}", list.noun)}</button>
        </div>
        <table class=list.noun aria-label=list.title hidden=move || len.get() == 0>
            <thead aria-hidden="true">
                <tr>{list.columns.iter().map(|column| view! { <td>{*column}</td> }).collect_view()}<td /></tr>
            </thead>
            <tbody><For each=move || 0..len.get() key=|row| *row children=row /></tbody>
        </table>
    }
    .into_any()
}
