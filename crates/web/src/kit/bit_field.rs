//! Words drawn as their bits, in labelled fields.

use leptos::prelude::*;
use wavestep_core::view::FieldView;

use super::dom::classes;

const LETTERS_IN_A_BIT: u32 = 2;

/// A field: `width` bits from bit `low` on, counting through all the words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bits {
    pub name: String,
    pub low: u32,
    pub width: u32,
    /// Shown under the name, and in full on hovering.
    pub value: String,
}

impl From<&FieldView> for Bits {
    fn from(field: &FieldView) -> Self {
        Self { name: field.name.clone(), low: field.low, width: field.width, value: field.value.clone() }
    }
}

/// One row for each word, highest bit on the left.
#[component]
pub fn BitField(
    #[prop(into)] label: String,
    #[prop(into)] words: Signal<Vec<u32>>,
    #[prop(into)] fields: Signal<Vec<Bits>>,
) -> impl IntoView {
    let row = move |(index, word): (usize, u32)| {
        let fields = fields.read();
        let base = index as u32 * 32;
        let cells = runs(&fields, base).into_iter().map(|run| cell(&run, run.field.map(|at| &fields[at]), word, base));
        view! { <div class="word">{cells.collect_view()}</div> }
    };
    view! {
        <div class="bit-field" role="group" aria-label=label>
            {move || words.get().into_iter().enumerate().map(row).collect_view()}
        </div>
    }
}

/// Neighbouring bits of one word that belong to one field, or to none.
#[derive(Debug, PartialEq)]
struct Run {
    field: Option<usize>,
    high: u32,
    low: u32,
}

fn runs(fields: &[Bits], base: u32) -> Vec<Run> {
    let mut runs = Vec::<Run>::new();
    for bit in (0..32).rev() {
        let field = fields.iter().position(|field| (field.low..field.low + field.width).contains(&(base + bit)));
        match runs.last_mut() {
            Some(run) if run.field == field => run.low = bit,
            _ => runs.push(Run { field, high: bit, low: bit }),
        }
    }
    runs
}

fn cell(run: &Run, field: Option<&Bits>, word: u32, base: u32) -> AnyView {
    let Bits { name, value, .. } = field.cloned().unwrap_or_default();
    let width = run.high - run.low + 1;
    let place = if width == 1 {
        format!("bit {}", base + run.low)
    } else {
        format!("bits {}:{}", base + run.high, base + run.low)
    };
    let title = if field.is_some() { format!("{name} = {value}, {place}") } else { place };
    let digit = |bit: u32| view! { <span>{word >> bit & 1}</span> };
    // A name breaks at its underscores, and is turned on its side if a word still does not fit.
    let is_narrow = name.split('_').any(|word| word.len() as u32 > LETTERS_IN_A_BIT * width);
    let (name, class) =
        (name.replace('_', "_\u{200b}"), classes(&[("unused", field.is_none()), ("narrow", is_narrow)]));
    view! {
        <div class=class style:grid-column=format!("span {width}") title=title>
            <div class="digits">{(run.low..=run.high).rev().map(digit).collect_view()}</div>
            <div class="name">{name}</div>
            <div class="value">{value}</div>
        </div>
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn a_field_that_crosses_words_appears_in_both() {
        let fields = [Bits { low: 0, width: 48, ..Bits::default() }, Bits { low: 48, width: 14, ..Bits::default() }];
        let run = |field, high, low| Run { field, high, low };
        assert_eq!(runs(&fields, 0), [run(Some(0), 31, 0)]);
        assert_eq!(runs(&fields, 32), [run(None, 31, 30), run(Some(1), 29, 16), run(Some(0), 15, 0)]);
    }
}
