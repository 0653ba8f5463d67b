//! The launch as a form.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::{
    ArgumentForm, BufferForm, DispatchForm, GetLaunch, LaunchForm, LaunchView, RegisterForm, SetLaunchForm,
    UploadBuffer,
};
use web_sys::File;

use super::dispatches::Dispatches;
use crate::app::App;
use crate::kit::{Edit, FileButton, Icon, IconButton, Select, TextField, Tone, choices, note};

/// Finds one field of the form, given its row.
type Field = fn(&mut LaunchForm, usize) -> Option<&mut String>;

/// The form as the user has it. It runs ahead of the worker's, and keeps rows in an order and a state that JSON cannot.
#[derive(Clone, Copy)]
struct Draft {
    app: App,
    launch: ReadSignal<LaunchView>,
    form: RwSignal<LaunchForm>,
    edits_in_flight: StoredValue<u32>,
    /// The launch that the form stands for.
    json: StoredValue<String>,
    refusal: RwSignal<Option<String>>,
}

/// A change to the form, which may be refused with a reason.
type Change = Result<(), String>;

impl Draft {
    fn edit(self, change: impl FnOnce(&mut LaunchForm) -> Change) {
        let mut form = self.form.get_untracked();
        let refusal = change(&mut form).err();
        self.refusal.set(refusal.clone());
        if refusal.is_some() {
            return;
        }
        self.form.set(form.clone());
        self.edits_in_flight.update_value(|count| *count += 1);
        let (sent, echo) = (self.app.change(SetLaunchForm { form }), self.app.ask(GetLaunch));
        spawn_local(async move {
            let (refusal, echo) = (sent.await.err(), echo.await);
            self.edits_in_flight.try_update_value(|count| *count -= 1);
            self.json.try_set_value(echo.map(|launch| launch.json).unwrap_or_default());
            self.refusal.try_update(|shown| *shown = refusal.map(|it| it.message).or(shown.take()));
        });
    }

    /// Takes over a launch that was changed by other means than this form.
    fn adopt(self, launch: &LaunchView) {
        let is_news = self.edits_in_flight.get_value() == 0 && *self.json.read_value() != launch.json;
        if let Some(form) = launch.form.clone().filter(|_| is_news) {
            self.json.set_value(launch.json.clone());
            self.form.update(|shown| *shown = LaunchForm { selected: shown.selected, ..form });
            self.refusal.set(None);
        }
    }

    fn value(self, field: Field, row: usize) -> Signal<String> {
        Memo::new(move |_| field(&mut self.form.get(), row).cloned().unwrap_or_default()).into()
    }

    /// A field whose text is put into the form by `set`.
    fn checked_text(
        self,
        label: String,
        placeholder: &'static str,
        value: Signal<String>,
        set: impl Fn(&mut LaunchForm, String) -> Change + Copy + Send + Sync + 'static,
    ) -> AnyView {
        let on_change = move |text| self.edit(|form| set(form, text));
        let on_draft = Callback::new(move |text| {
            let mut form = self.form.get_untracked();
            if set(&mut form, text).is_ok() {
                self.app.send_typed(Edit::Draft, SetLaunchForm { form }, None);
            }
        });
        view! { <TextField label value on_change on_draft placeholder reverts=true /> }.into_any()
    }

    fn text(self, label: String, placeholder: &'static str, field: Field, row: usize) -> AnyView {
        self.checked_text(label, placeholder, self.value(field, row), move |form, text| put(form, field, row, text))
    }

    fn select(self, label: String, options: fn(&LaunchView) -> &Vec<String>, field: Field, row: usize) -> AnyView {
        let (value, on_change) = (self.value(field, row), move |id| self.edit(|form| put(form, field, row, id)));
        let options = Memo::new(move |_| choices(options(&self.launch.read())));
        view! { <Select label options value on_change /> }.into_any()
    }
}

fn put(form: &mut LaunchForm, field: Field, row: usize, text: String) -> Change {
    field(form, row).into_iter().for_each(|field| field.clone_from(&text));
    Ok(())
}

#[component]
pub fn Form(launch: ReadSignal<LaunchView>) -> impl IntoView {
    let (form, refusal) = (RwSignal::default(), RwSignal::default());
    let (edits_in_flight, json) = (StoredValue::default(), StoredValue::default());
    let draft = Draft { app: App::get(), launch, form, edits_in_flight, json, refusal };
    draft.adopt(&launch.read_untracked());
    Effect::new(move || draft.adopt(&launch.read()));
    let stepping: Field = |form, _| Some(&mut form.stepping);
    let lds_bytes: Field = |form, _| Some(&mut form.dispatch_mut()?.lds_bytes);
    let axes = move |name: &str, field: Field| {
        let axes = ["x", "y", "z"].into_iter().enumerate();
        axes.map(|(index, axis)| draft.text(format!("{name} {axis}"), "1", field, index)).collect_view()
    };
    // One that another target refuses must stay in reach, to be cleared.
    let has_cluster = move || form.read().dispatches.iter().any(|it| it.cluster.iter().any(|side| !side.is_empty()));
    let shows_cluster = move || launch.read().has_clusters || has_cluster();
    view! {
        <div class="scroll padded launch">
            {list(draft, &BUFFERS)}
            <Dispatches launch form />
            <div class="sizes">
                <span>"Grid"</span>
                {axes("Grid", |form, axis| form.dispatch_mut()?.grid.get_mut(axis))} <span class="dim">"work-items"</span>
                <span>"Workgroup"</span>
                {axes("Workgroup", |form, axis| form.dispatch_mut()?.workgroup.get_mut(axis))} <span />
                <Show when=shows_cluster>
                    <span>"Cluster"</span>
                    {axes("Cluster", |form, axis| form.dispatch_mut()?.cluster.get_mut(axis))}
                    <span class="dim">"workgroups"</span>
                </Show>
            </div>
            {list(draft, &ARGUMENTS)}
            {list(draft, &REGISTERS)}
            <h3>"More"</h3>
            <div class="more">
                <span>"Extra LDS bytes"</span>
                {draft.text("Extra LDS bytes".into(), "0", lds_bytes, 0)}
                <span>"Instruction limit"</span>
                {draft.text("Instruction limit".into(), "1000000000", |form, _| Some(&mut form.max_instructions), 0)}
                <Show when=move || !launch.read().steppings.is_empty()>
                    <span>"Stepping"</span> {draft.select("Stepping".into(), |launch| &launch.steppings, stepping, 0)}
                </Show>
            </div>
        </div>
        {move || refusal.read().as_deref().map(|refusal| note(Tone::Error, refusal))}
    }
}

/// A part of the form with a row for each of its things.
struct List {
    title: &'static str,
    noun: &'static str,
    columns: &'static [&'static str],
    len: fn(&LaunchForm) -> usize,
    add: fn(&mut LaunchForm),
    remove: fn(&mut LaunchForm, usize),
    cells: fn(Draft, usize) -> Vec<AnyView>,
}

static BUFFERS: List = List {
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
            ..BufferForm::default()
        });
    },
    remove: |form, row| _ = form.buffers.remove(row),
    cells: buffer_cells,
};

static ARGUMENTS: List = List {
    title: "Arguments",
    noun: "argument",
    columns: &["", "kind", "value"],
    len: |form| form.dispatch().map_or(0, |it| it.arguments.len()),
    add: |form| {
        let (kind, value) = form.buffers.last().map_or(("u32", "0"), |buffer| ("buffer", &buffer.name));
        let argument = ArgumentForm { kind: kind.into(), value: value.into(), ..ArgumentForm::default() };
        form.dispatch_mut().into_iter().for_each(|it| it.arguments.push(argument.clone()));
    },
    remove: |form, row| _ = form.dispatch_mut().map(|it| it.arguments.remove(row)),
    cells: argument_cells,
};

static REGISTERS: List = List {
    title: "Initial registers",
    noun: "register",
    columns: &["register", "value"],
    len: |form| form.dispatch().map_or(0, |it| it.registers.len()),
    add: |form| {
        let Some(DispatchForm { registers, .. }) = form.dispatch_mut() else { return };
        let is_free = |name: &String| registers.iter().all(|register| register.name != *name);
        let name = (1..).map(|number| format!("v{number}")).find(is_free).unwrap_or_default();
        registers.push(RegisterForm { name, value: "0".into() });
    },
    remove: |form, row| _ = form.dispatch_mut().map(|it| it.registers.remove(row)),
    cells: |draft, row| {
        let name = |part| format!("Register {} {part}", row + 1);
        let own_name = draft.value(|form, row| Some(&mut form.dispatch_mut()?.registers.get_mut(row)?.name), row);
        vec![
            draft.checked_text(name("name"), "s[8:9]", own_name, move |form, name| {
                rename_register(form, row, name.trim())
            }),
            draft.text(
                name("value"),
                "7, or x + 16, or 0, 4, 8",
                |form, row| Some(&mut form.dispatch_mut()?.registers.get_mut(row)?.value),
                row,
            ),
        ]
    },
};

fn rename_register(form: &mut LaunchForm, row: usize, name: &str) -> Change {
    let registers = form.dispatch().into_iter().flat_map(|it| &it.registers);
    if registers.enumerate().any(|(other, it)| other != row && it.name == name && !name.is_empty()) {
        return Err(format!("`{name}` has a row already."));
    }
    put(form, |form, row| Some(&mut form.dispatch_mut()?.registers.get_mut(row)?.name), row, name.into())
}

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

fn argument_cells(draft: Draft, row: usize) -> Vec<AnyView> {
    let name = |part| format!("Argument {} {part}", row + 1);
    let label = Memo::new(move |_| {
        let selected = draft.form.read().selected;
        Some(draft.launch.read().form.as_ref()?.dispatches.get(selected)?.arguments.get(row)?.label.clone())
    });
    let kind = draft.value(|form, row| Some(&mut form.dispatch_mut()?.arguments.get_mut(row)?.kind), row);
    let kinds = Memo::new(move |_| choices(&draft.launch.read().argument_kinds));
    let set_kind = move |kind| draft.edit(|form| set_argument_kind(form, row, kind));
    vec![
        view! { <span class="mono dim clipped" title=label>{row + 1} " " {label}</span> }.into_any(),
        view! { <Select label=name("kind") options=kinds value=kind on_change=set_kind /> }.into_any(),
        draft.text(
            name("value"),
            "x + 16",
            |form, row| Some(&mut form.dispatch_mut()?.arguments.get_mut(row)?.value),
            row,
        ),
    ]
}

/// Between a pointer and a number the old value makes no sense, so it gives way to one that does.
fn set_argument_kind(form: &mut LaunchForm, row: usize, kind: String) -> Change {
    let first_buffer = form.buffers.first().map(|buffer| buffer.name.clone()).unwrap_or_default();
    let Some(argument) = form.dispatch_mut().and_then(|it| it.arguments.get_mut(row)) else { return Ok(()) };
    if kind == "buffer" {
        argument.value = first_buffer;
    } else if argument.kind == "buffer" {
        argument.value = if kind == "bytes" { "00" } else { "0" }.into();
    }
    argument.kind = kind;
    Ok(())
}

fn buffer_cells(draft: Draft, row: usize) -> Vec<AnyView> {
    let name = move |part| format!("Buffer {} {part}", row + 1);
    let contents: Field = |form, row| Some(&mut form.buffers.get_mut(row)?.contents);
    let value: Field = |form, row| Some(&mut form.buffers.get_mut(row)?.value);
    let kind = draft.value(contents, row);
    let own_name = draft.value(|form, row| Some(&mut form.buffers.get_mut(row)?.name), row);
    let upload = move |file: File| {
        if let Some(buffer) = own_name.try_get_untracked().filter(|_| draft.app.admits(&file)) {
            draft.app.report(
                draft.app.change_with(UploadBuffer { buffer, file_name: file.name(), bytes: Vec::new() }, file.into()),
            );
        }
    };
    let detail = move || match kind.read().as_str() {
        "fill" => draft.text(name("value"), "0", value, row),
        "values" => draft.text(name("value"), "1, 2, 3", value, row),
        "file" => {
            view! { {draft.text(name("file"), "", value, row)} <FileButton label="Choose a file" on_file=upload /> }
                .into_any()
        }
        _ => ().into_any(),
    };
    let choice = draft.select(name("contents"), |launch| &launch.buffer_contents, contents, row);
    vec![
        draft.checked_text(name("name"), "", own_name, move |form, name| rename_buffer(form, row, name.trim())),
        draft.select(
            name("type"),
            |launch| &launch.buffer_types,
            |form, row| Some(&mut form.buffers.get_mut(row)?.ty),
            row,
        ),
        draft.text(name("count"), "", |form, row| Some(&mut form.buffers.get_mut(row)?.count), row),
        view! { <div class="row">{choice} {detail}</div> }.into_any(),
        draft.text(name("address"), "any", |form, row| Some(&mut form.buffers.get_mut(row)?.address), row),
    ]
}

fn list(draft: Draft, list: &'static List) -> AnyView {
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

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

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
