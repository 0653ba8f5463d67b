//! The form's buffers: each one's type, size and contents, and its expected values.

use leptos::prelude::*;
use wavestep_core::view::{BufferForm, DispatchForm, ExpectForm, LaunchForm, Shape};
use web_sys::File;

use super::draft::{Change, Draft, Field, put};
use super::list::List;
use crate::kit::FileButton;

const COUNT: Field = |form, row| Some(&mut form.buffers.get_mut(row)?.count);
const CONTENTS: Field = |form, row| Some(&mut form.buffers.get_mut(row)?.contents);
const SHAPE: Field = |form, row| Some(&mut form.buffers.get_mut(row)?.shape);

pub static BUFFERS: List = List {
    title: "Buffers",
    noun: "buffer",
    columns: &["name", "type", "count", "contents", "address"],
    len: |form| form.buffers.len(),
    add: |form| {
        let is_free = |name: &String| form.buffers.iter().all(|buffer| buffer.name != *name);
        let name = (1..).map(|number| format!("buffer{number}")).find(is_free).unwrap_or_default();
        form.buffers.push(BufferForm {
            name,
            ty: "u32".into(),
            count: "1024".into(),
            contents: "zero".into(),
            expect: ExpectForm { kind: "nothing".into(), ..ExpectForm::default() },
            ..BufferForm::default()
        });
    },
    remove: |form, row| _ = form.buffers.remove(row),
    cells: buffer_cells,
    details: Some(buffer_details),
};

/// The arguments and registers that point into the buffer go on doing so, which takes a name that is its alone.
fn rename_buffer(form: &mut LaunchForm, row: usize, name: &str) -> Change {
    if form.buffers.iter().enumerate().any(|(other, buffer)| other != row && buffer.name == name) {
        return Err(format!("There is a buffer `{name}` already."));
    }
    if !name.starts_with(|it: char| it.is_alphabetic() || it == '_') || name.contains(['+', ',', '[']) {
        return Err("A buffer's name starts with a letter, and has no `+`, `,` or `[`.".into());
    }
    let Some(buffer) = form.buffers.get_mut(row) else { return Ok(()) };
    let old = std::mem::replace(&mut buffer.name, name.into());
    let pointers = form.dispatches.iter_mut().flat_map(|DispatchForm { arguments, registers, .. }| {
        let arguments = arguments.iter_mut().filter(|argument| argument.kind == "buffer").map(|it| &mut it.value);
        arguments.chain(registers.iter_mut().map(|register| &mut register.value))
    });
    for pointer in pointers {
        if pointer.split('+').next().map(str::trim) == Some(&old) {
            *pointer = pointer.replacen(&old, name, 1);
        }
    }
    Ok(())
}

fn buffer_cells(draft: Draft, row: usize) -> Vec<AnyView> {
    let name = move |part| format!("Buffer {} {part}", row + 1);
    let own_name = draft.value(|form, row| Some(&mut form.buffers.get_mut(row)?.name), row);
    vec![
        draft.checked_text(name("name"), "", own_name, move |form, name| rename_buffer(form, row, name.trim())),
        draft.select(
            name("type"),
            |launch| &launch.buffer_types,
            |form, row| Some(&mut form.buffers.get_mut(row)?.ty),
            row,
        ),
        size_field(draft, name("count"), row, [COUNT, SHAPE], |shape| shape.count().to_string()),
        draft.select(name("contents"), |launch| &launch.buffer_contents, CONTENTS, row),
        draft.text(name("address"), "any", |form, row| Some(&mut form.buffers.get_mut(row)?.address), row),
    ]
}

/// What its contents are, its shape, and its expected values.
fn buffer_details(draft: Draft, row: usize) -> AnyView {
    let name = move |part| format!("Buffer {} {part}", row + 1);
    let (contents, data): (_, Field) =
        (draft.value(CONTENTS, row), |form, row| Some(&mut form.buffers.get_mut(row)?.value));
    let data = move || {
        let field = match contents.read().as_str() {
            "fill" => draft.text(name("value"), "0", data, row),
            "values" => draft.text(name("value"), "1, 2, 3", data, row),
            "file" => file_field(draft, name("file"), data, row, false),
            _ => return None,
        };
        Some(view! { <div class="row values">{field}</div> })
    };
    let expected: Field = |form, row| Some(&mut form.buffers.get_mut(row)?.expect.kind);
    let value: Field = |form, row| Some(&mut form.buffers.get_mut(row)?.expect.value);
    let kind = draft.value(expected, row);
    let source = move || {
        let source = match kind.read().as_str() {
            "values" => draft.text(name("expected values"), "1, 2, 3", value, row),
            "file" => file_field(draft, name("expected file"), value, row, true),
            _ => return None,
        };
        let rtol = draft.text(name("rtol"), "0", |form, row| Some(&mut form.buffers.get_mut(row)?.expect.rtol), row);
        let atol = draft.text(name("atol"), "0", |form, row| Some(&mut form.buffers.get_mut(row)?.expect.atol), row);
        Some(view! { <div class="row values">{source}</div> <label>"rtol" {rtol}</label> <label>"atol" {atol}</label> })
    };
    let axes = |shape: &Shape| shape.to_string().trim_matches(['[', ']']).into();
    view! {
        <div class="row">
            {data}
            <label class="shape">"shape" {size_field(draft, name("shape"), row, [SHAPE, COUNT], axes)}</label>
            <label>"expect" {draft.select(name("expectation"), |launch| &launch.expectations, expected, row)}</label>
            {source}
        </div>
    }
    .into_any()
}

/// The count or the shape. Each takes the other's place, and an empty one shows what the buffer has come to.
fn size_field(
    draft: Draft,
    label: String,
    row: usize,
    [own, other]: [Field; 2],
    show: fn(&Shape) -> String,
) -> AnyView {
    let resolved = Signal::derive(move || draft.launch.read().shapes.get(row).map(show).unwrap_or_default());
    draft.checked_text(label, resolved, draft.value(own, row), move |form, text| {
        if !text.trim().is_empty() {
            put(form, other, row, String::new())?;
        }
        put(form, own, row, text)
    })
}

fn file_field(draft: Draft, label: String, field: Field, row: usize, is_expected: bool) -> AnyView {
    let buffer = draft.value(|form, row| Some(&mut form.buffers.get_mut(row)?.name), row);
    let upload = move |file: File| _ = buffer.try_get_untracked().map(|name| draft.app.upload(name, is_expected, file));
    view! { {draft.text(label, "", field, row)} <FileButton label="Choose" on_file=upload /> }.into_any()
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;
    use wavestep_core::view::ArgumentForm;

    use super::*;

    #[wasm_bindgen_test]
    fn pointers_follow_a_renamed_buffer() {
        let pointer = |value: &str| ArgumentForm { kind: "buffer".into(), value: value.into(), label: String::new() };
        let mut form = LaunchForm {
            buffers: vec![BufferForm { name: "x".into(), ..BufferForm::default() }],
            dispatches: vec![DispatchForm {
                arguments: ["x", "x + 0x10", "x2"].map(pointer).into(),
                ..DispatchForm::default()
            }],
            ..LaunchForm::default()
        };
        rename_buffer(&mut form, 0, "in").unwrap();
        assert_eq!(form.dispatches[0].arguments, ["in", "in + 0x10", "x2"].map(pointer));
    }
}
