//! Buffers: what a descriptor makes of an instruction, and its fields to read and edit.

mod access;
mod descriptor;
mod picture;

use leptos::prelude::*;
use wavestep_core::view::{DescriptorSource, GetBufferAccess};

use self::access::Access;
use self::descriptor::Descriptor;
use crate::app::App;
use crate::kit::{Segmented, TextField, dom};

const PARTS: &[(&str, &str)] = &[("kernel", "In the kernel"), ("builder", "Builder"), ("tensor", "Tensor builder")];
const MAX_CHIPS: usize = 24;

pub fn panel() -> AnyView {
    let app = App::get();
    let part = app.setting("buffers.part", "");
    let shown = Memo::new(move |_| match part.get().as_str() {
        "" if app.source.read().read_as.is_empty() => "builder".to_owned(),
        builder @ ("builder" | "tensor") => builder.to_owned(),
        _ => "kernel".to_owned(),
    });
    let content = move || match shown.get().as_str() {
        "builder" => view! { <Descriptor source=Signal::stored(DescriptorSource::Builder) /> }.into_any(),
        "tensor" => view! { <Descriptor source=Signal::stored(DescriptorSource::TensorBuilder) /> }.into_any(),
        _ => view! { <InKernel /> }.into_any(),
    };
    view! {
        <div class="toolbar">
            <Segmented label="Part of Buffers" options=PARTS value=shown on_change=part.setter() />
        </div>
        <div class="scroll buffers" tabindex="-1">{content}</div>
    }
    .into_any()
}

#[component]
fn InKernel() -> impl IntoView {
    let app = App::get();
    let view = app.watch(|| GetBufferAccess);
    let chosen = app.setting("buffers.registers", "");
    // Unless the user has picked another, it follows the instruction that is explained.
    let automatic = Memo::new(move |_| {
        let view = view.read();
        let in_use = view.access.as_ref().map(|access| &access.descriptor).or(view.descriptors.first());
        in_use.cloned().unwrap_or_default()
    });
    let registers =
        Memo::new(move |_| Some(chosen.get()).filter(|it| !it.is_empty()).unwrap_or_else(|| automatic.get()));
    let choose = move |name: String| chosen.set(if name == automatic.get() { "" } else { &name });
    let others = Memo::new(move |_| {
        let mut all = view.read().descriptors.clone();
        // A lone one that is shown already needs no button.
        all.truncate(if all == [registers.get()] { 0 } else { MAX_CHIPS });
        all
    });
    let chip = move |name: String| {
        let name = StoredValue::new(name);
        view! {
            <button
                class="chip mono" aria-pressed=move || dom::aria(registers.get() == name.get_value())
                on:click=move |_| choose(name.get_value())
            >
                {name.get_value()}
            </button>
        }
    };
    let drawn = Memo::new(move |_| Some(view.read().access.as_ref()?.picture.as_ref()?.words.clone()));
    view! {
        <Access view />
        <div class="row heading">
            <h3>"Descriptor in"</h3>
            <TextField
                label="Descriptor's registers" class:registers-field=true
                class:long=move || registers.read().contains(',') placeholder="s[8:11]" value=registers
                on_change=choose
            />
            {move || others.get().into_iter().map(chip).collect_view()}
        </div>
        <Show when=move || !registers.read().is_empty()>
            <Descriptor source=Signal::derive(move || DescriptorSource::Registers(registers.get())) drawn />
        </Show>
    }
}
