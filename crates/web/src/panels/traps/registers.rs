//! Trap registers, each with the fields that are set. The selected one opens into its bits and their meanings.

use leptos::prelude::*;
use wavestep_core::view::{DecodedRegister, FieldView, TrapsView};

use crate::app::{App, Setting};
use crate::kit::{BitField, Bits, dom, redraw_on_change};

#[component]
pub fn Registers(traps: ReadSignal<TrapsView>) -> impl IntoView {
    let selected = App::get().setting("traps.selected", "");
    // Rows are kept while their values change, so that stepping keeps the focus.
    let names = Memo::new(move |_| {
        let names = |registers: &[DecodedRegister]| registers.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
        traps.read().groups.iter().map(|group| (group.title.clone(), names(&group.registers))).collect::<Vec<_>>()
    });
    let group = move |(title, names): (String, Vec<String>)| {
        view! {
            <div class="decoded" role="group" aria-label=title.clone()>
                <p class="dim">{title.clone()}</p>
                {names.into_iter().map(|name| row(traps, name, selected)).collect_view()}
            </div>
        }
    };
    view! { <For each=move || names.get() key=Clone::clone children=group /> }
}

fn row(traps: ReadSignal<TrapsView>, name: String, selected: Setting) -> AnyView {
    let name = StoredValue::new(name);
    let register = Memo::new(move |_| {
        traps.read().groups.iter().flat_map(|group| &group.registers).find(|it| it.name == *name.read_value()).cloned()
    });
    let is_open = Memo::new(move |_| selected.is(&name.read_value()));
    let toggle = move |_| selected.set(&if is_open.get() { String::new() } else { name.get_value() });
    view! {
        <button class="item mono" aria-expanded=move || dom::aria(is_open.get()) on:click=toggle>
            {redraw_on_change(move || register.get(), summary)}
        </button>
        {redraw_on_change(move || register.get().filter(|_| is_open.get()), details)}
    }
    .into_any()
}

fn value(field: &FieldView) -> String {
    field.value_name.as_ref().map_or(field.value.clone(), |name| format!("{} ({name})", field.value))
}

fn summary(register: &DecodedRegister) -> AnyView {
    let field = |field: &FieldView| {
        let text = if field.width == 1 { field.name.clone() } else { format!("{} {}", field.name, value(field)) };
        view! { <span class="field" title=field.meaning.clone()>{text}</span> " " }
    };
    let (set, clear): (Vec<_>, Vec<_>) = register.fields.iter().partition(|field| !field.is_zero);
    let names = clear.iter().map(|field| field.name.as_str()).collect::<Vec<_>>().join(", ");
    view! {
        <span class="t-register">{register.name.clone()}</span> " "
        <span class:dim=register.word == 0>{format!("{:08x}", register.word)}</span> " "
        <span class="fields">
            <span class="dim clipped" hidden=!set.is_empty() || clear.is_empty()>{format!("all 0: {names}")}</span>
            {set.iter().copied().map(field).collect_view()}
        </span>
    }
    .into_any()
}

fn details(register: &DecodedRegister) -> AnyView {
    let line = |field: &FieldView| {
        let (name, meaning) = (field.name.clone(), field.meaning.clone());
        view! { <tr><th class="mono">{name}</th><td class="mono">{value(field)}</td><td>{meaning}</td></tr> }
    };
    let fields: Vec<_> = register.fields.iter().map(Bits::from).collect();
    view! {
        <div class="details">
            <BitField label=format!("Bits of {}", register.name) words=vec![register.word] fields />
            <p class="dim" hidden=!register.fields.is_empty()>"It has no fields: a handler uses it as it likes."</p>
            <table class="data"><tbody>{register.fields.iter().map(line).collect_view()}</tbody></table>
        </div>
    }
    .into_any()
}
