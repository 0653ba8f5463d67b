//! The launch as a form.

use leptos::prelude::*;
use wavestep_core::view::{ArgumentForm, DispatchForm, LaunchForm, LaunchView, RegisterForm};

use super::buffers::BUFFERS;
use super::dispatches::Dispatches;
use super::draft::{Change, Draft, Field, put};
use super::list::{List, list};
use crate::kit::{Select, Tone, choices, note};

const GRID_UNITS: [&str; 2] = ["work-items", "workgroups"];

#[component]
pub fn Form(launch: ReadSignal<LaunchView>) -> impl IntoView {
    let draft = Draft::new(launch);
    let Draft { form, refusal, .. } = draft;
    let unit = Signal::derive(move || {
        GRID_UNITS[usize::from(form.read().dispatch().is_some_and(|it| it.counts_workgroups))].to_owned()
    });
    let set_unit = move |unit: String| draft.edit(|form| set_grid_unit(form, unit == GRID_UNITS[1]));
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
                {axes("Grid", |form, axis| form.dispatch_mut()?.grid.get_mut(axis))}
                <Select label="Grid unit" options=choices(GRID_UNITS) value=unit on_change=set_unit />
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

/// The grid stays as large, or grows to whole workgroups.
fn set_grid_unit(form: &mut LaunchForm, counts_workgroups: bool) -> Change {
    let Some(dispatch) = form.dispatch_mut().filter(|it| it.counts_workgroups != counts_workgroups) else {
        return Ok(());
    };
    dispatch.counts_workgroups = counts_workgroups;
    for (size, side) in dispatch.grid.iter_mut().zip(&dispatch.workgroup) {
        if let (Ok(count), Ok(side @ 1..)) = (size.trim().parse::<u64>(), side.trim().parse::<u64>()) {
            *size = if counts_workgroups { count.div_ceil(side) } else { count.saturating_mul(side) }.to_string();
        }
    }
    Ok(())
}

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
    details: None,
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
    details: None,
};

fn rename_register(form: &mut LaunchForm, row: usize, name: &str) -> Change {
    let registers = form.dispatch().into_iter().flat_map(|it| &it.registers);
    if registers.enumerate().any(|(other, it)| other != row && it.name == name && !name.is_empty()) {
        return Err(format!("`{name}` has a row already."));
    }
    put(form, |form, row| Some(&mut form.dispatch_mut()?.registers.get_mut(row)?.name), row, name.into())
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
