//! A, B, C and D of a matrix instruction, as tables whose cells name their register and lane.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wavestep_core::view::{InstructionView, MatrixCell, MatrixView};
use web_sys::{Element, FocusEvent, HtmlElement, KeyboardEvent};

use crate::app::{App, Setting};
use crate::kit::{Checkbox, Select, dom, numbered};

pub fn matrices(shown: Memo<InstructionView>, block: Setting) -> AnyView {
    let places = App::get().setting("instruction.places", "false");
    let matrices = Memo::new(move |_| shown.read().matrices.clone());
    let blocks = Memo::new(move |_| shown.read().blocks);
    let shown_block = Signal::derive(move || (block.parsed().unwrap_or(0) % blocks.get().max(1)).to_string());
    let focused = RwSignal::new(None);
    let title_of = |event: &FocusEvent| dom::closest(event, "data-cell")?.get_attribute("title");
    Effect::new(move || matrices.with(|_| focused.set(None)));
    view! {
        <section hidden=move || blocks.get() == 0>
            <div class="row">
                <h3>"Matrices"</h3> <span class="dim">"D = A × B + C"</span>
                <span class="spacer" />
                <span hidden=move || shown.read().values.is_none()>
                    <Checkbox label="Show registers and lanes" checked=places.flag() on_change=places.flag_setter() />
                </span>
                <span hidden=move || blocks.get() < 2>
                    <Select
                        label="Block" options=Signal::derive(move || numbered("block", blocks.get()))
                        value=shown_block on_change=block.setter()
                    />
                </span>
            </div>
            <div
                class="matrices" on:keydown=move |event| _ = move_focus(&event) on:focusout=move |_| focused.set(None)
                on:focusin=move |event: FocusEvent| focused.set(title_of(&event))
            >
                {move || matrices.read().iter().map(|matrix| table(matrix, places.is("true"))).collect_view()}
            </div>
            <p class="mono focused-cell" role="status" aria-label="Element">{move || focused.get()}</p>
        </section>
    }
    .into_any()
}

/// The arrow keys go from cell to cell, and from a matrix to its first.
fn move_focus(event: &KeyboardEvent) -> Option<()> {
    let columns = dom::closest_number(event, "data-columns")? as isize;
    let distance = match event.key().as_str() {
        "ArrowLeft" => -1,
        "ArrowRight" => 1,
        "ArrowUp" => -columns,
        "ArrowDown" => columns,
        _ => return None,
    };
    event.prevent_default();
    let to = dom::closest_number(event, "data-cell").map_or(Some(0), |from| from.checked_add_signed(distance))?;
    let matrix: Element = dom::closest(event, "data-columns")?;
    matrix.query_selector(&format!("[data-cell='{to}']")).ok()??.unchecked_into::<HtmlElement>().focus().ok()
}

fn table(MatrixView { name, summary, columns, cells }: &MatrixView, shows_places: bool) -> AnyView {
    let row = |(row, cells): (usize, &[MatrixCell])| {
        let cell = |(column, it)| cell(it, row * columns + column, &format!("{name}[{row}][{column}]"), shows_places);
        view! { <tr><th scope="row">{row}</th> {cells.iter().enumerate().map(cell).collect_view()}</tr> }
    };
    let heads = (0..*columns).map(|column| view! { <th scope="col">{column}</th> });
    view! {
        <div class="matrix" role="group" aria-label=format!("Matrix {name}") tabindex="0" data-columns=*columns>
            <p><b>{name.clone()}</b> " " <span class="dim">{summary.clone()}</span></p>
            <table>
                <thead><tr><td /> {heads.collect_view()}</tr></thead>
                <tbody>{cells.chunks(*columns).enumerate().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

/// Each group of 16 lanes has its own tint, which shows the layout at a glance.
fn cell(
    MatrixCell { value, register, lane, bits }: &MatrixCell,
    index: usize,
    element: &str,
    shows_places: bool,
) -> AnyView {
    let (value, short) = value.clone().map(|[whole, short]| (whole, short)).unzip();
    if register.is_empty() {
        return view! { <td title=value>{short}</td> }.into_any();
    }
    let part = bits.as_ref().map(|bits| format!("{}:{}", bits.end - 1, bits.start));
    let title = format!(
        "{element}{}: {register}, lane {lane}{}",
        value.as_ref().map(|value| format!(" = {value}")).unwrap_or_default(),
        part.map(|part| format!(", bits {part}")).unwrap_or_default()
    );
    let text = short.filter(|_| !shows_places).unwrap_or_else(|| format!("{register}{{{lane}}}"));
    view! { <td title=title tabindex="-1" data-cell=index data-lanes=lane / 16>{text}</td> }.into_any()
}
