//! A, B, C and D of a matrix instruction, as tables whose cells name their register and lane.

use leptos::prelude::*;
use wavestep_core::view::{InstructionView, MatrixCell, MatrixView};

use crate::app::{App, Setting};
use crate::kit::{Checkbox, Select, numbered};

pub fn matrices(shown: Memo<InstructionView>, block: Setting) -> AnyView {
    let places = App::get().setting("instruction.places", "false");
    let matrices = Memo::new(move |_| shown.read().matrices.clone());
    let blocks = Memo::new(move |_| shown.read().blocks);
    let shown_block = Signal::derive(move || (block.parsed().unwrap_or(0) % blocks.get().max(1)).to_string());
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
            <div class="matrices">
                {move || matrices.read().iter().map(|matrix| table(matrix, places.is("true"))).collect_view()}
            </div>
        </section>
    }
    .into_any()
}

fn table(MatrixView { name, summary, columns, cells }: &MatrixView, shows_places: bool) -> AnyView {
    let row = |(row, cells): (usize, &[MatrixCell])| {
        let cell = |(column, it)| cell(it, &format!("{name}[{row}][{column}]"), shows_places);
        view! { <tr><th scope="row">{row}</th> {cells.iter().enumerate().map(cell).collect_view()}</tr> }
    };
    let heads = (0..*columns).map(|column| view! { <th scope="col">{column}</th> });
    view! {
        <div class="matrix" role="group" aria-label=format!("Matrix {name}") tabindex="0">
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
fn cell(MatrixCell { value, register, lane, bits }: &MatrixCell, element: &str, shows_places: bool) -> AnyView {
    if register.is_empty() {
        return view! { <td>{value.clone()}</td> }.into_any();
    }
    let part = bits.as_ref().map(|bits| format!("{}:{}", bits.end - 1, bits.start));
    let title = format!(
        "{element}{}: {register}, lane {lane}{}",
        value.as_ref().map(|value| format!(" = {value}")).unwrap_or_default(),
        part.map(|part| format!(", bits {part}")).unwrap_or_default()
    );
    let text = value.clone().filter(|_| !shows_places).unwrap_or_else(|| format!("{register}{{{lane}}}"));
    view! { <td title=title data-lanes=lane / 16>{text}</td> }.into_any()
}
