//! One descriptor as words, bits and fields. Editing any of them changes the others.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::{
    ChangeDescriptor, DescriptorChange, DescriptorSource, DescriptorView, FieldView, GetDescriptor, MenuOption, Trial,
};

use super::access::explanation;
use super::picture::picture;
use crate::app::{App, Setting};
use crate::kit::{BitField, Bits, CopyButton, TextField, Tone, note, prose};

/// What the parts of the editor share.
#[derive(Clone, Copy)]
struct Form {
    app: App,
    source: Signal<DescriptorSource>,
    view: Memo<Option<DescriptorView>>,
    /// The last change that was refused: the name of its field, and why.
    refusal: RwSignal<Option<(String, String)>>,
}

impl Form {
    fn part<T: Default + PartialEq + Send + Sync + 'static>(
        self,
        pick: impl Fn(&DescriptorView) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        Memo::new(move |_| self.view.read().as_ref().map(&pick).unwrap_or_default())
    }

    fn change(self, change: DescriptorChange) {
        let field = if let DescriptorChange::Field { name, .. } = &change { name.clone() } else { String::new() };
        let reply = self.app.change(ChangeDescriptor { source: self.source.get_untracked(), change });
        spawn_local(async move { _ = self.refusal.try_set(reply.await.err().map(|failure| (field, failure.message))) });
    }

    /// A part of the descriptor as it is once all changes so far have been made.
    fn latest(self, pick: fn(DescriptorView) -> String) -> impl Future<Output = String> {
        let view = self.app.ask(GetDescriptor { source: self.source.get_untracked(), trial: Trial::default() });
        async move { view.await.map(pick).unwrap_or_default() }
    }

    /// Shown next to the field that was refused. The words, the presets and the advance share the empty name.
    fn refusal_of(self, field: String) -> impl IntoView {
        let message = move || self.refusal.get().filter(|refusal| refusal.0 == field).map(|refusal| refusal.1);
        move || message().map(|message| note(Tone::Error, &message))
    }
}

#[component]
pub fn Descriptor(
    source: Signal<DescriptorSource>,
    /// The words of a tensor descriptor whose picture stands above already.
    #[prop(optional)]
    drawn: Option<Memo<Option<Vec<u32>>>>,
) -> impl IntoView {
    let app = App::get();
    let [index, offset, soffset] =
        ["buffers.index", "buffers.offset", "buffers.soffset"].map(|key| app.setting(key, ""));
    let trial = move || Trial { index: index.get(), offset: offset.get(), soffset: soffset.get() };
    let answer = app.try_watch(move || Some(GetDescriptor { source: source.get(), trial: trial() }));
    let view = Memo::new(move |_| answer.read().as_ref()?.reply.clone().ok());
    let failure = Memo::new(move |_| answer.read().as_ref()?.reply.clone().err());
    let form = Form { app, source, view, refusal: RwSignal::new(None) };

    let (warnings, outcome) = (form.part(|view| view.warnings.clone()), form.part(|view| view.trial.clone()));
    let bits = form.part(|view| view.fields.iter().map(Bits::from).collect::<Vec<_>>());
    let names = form.part(|view| view.fields.iter().map(|field| field.name.clone()).collect::<Vec<_>>());
    let is_tensor = form.part(|view| view.trial.is_none());
    let tile = Memo::new(move |_| {
        let tile = view.read().as_ref()?.picture.clone()?;
        (drawn.and_then(|drawn| drawn.get()).as_ref() != Some(&tile.words)).then_some(tile)
    });
    let words = form.part(|view| view.words.clone());
    // A tensor descriptor's 12 or 20 rows would push its fields far from the picture, so they come last.
    let diagram = move || view! { <BitField label="Bits of the descriptor" words fields=bits /> };
    let outcome = move || match outcome.get()? {
        Ok(lane) => Some(explanation(&lane)),
        Err(why) => Some(note(Tone::Error, &why)),
    };
    let summary = form.part(|view| view.summary.clone());
    let trial_field = |label: &'static str, placeholder: &'static str, setting: Setting| {
        view! { <TextField label placeholder class:short=true value=setting.signal() on_change=setting.setter() /> }
    };
    view! {
        {move || failure.get().map(|failure| view! { <p class="dim">{prose(&failure.message)}</p> })}
        <div class="descriptor" hidden=move || view.read().is_none()>
            <Words form />
            <p>{move || prose(&summary.read())}</p>
            {move || warnings.read().iter().map(|warning| note(Tone::Warning, warning)).collect_view()}
            {move || tile.read().as_ref().map(picture)}
            {move || (!is_tensor.get()).then(diagram)}
            <div class="fields">{move || names.get().into_iter().map(|name| field(form, name)).collect_view()}</div>
            {move || is_tensor.get().then(diagram)}
            <div class="row heading" hidden=is_tensor>
                <h3>"Try a dword at"</h3>
                {trial_field("Offset to try", "offset", offset)}
                {trial_field("Index to try", "index", index)}
                {trial_field("soffset to try", "soffset", soffset)}
            </div>
            <div role="status" aria-label="Trial">{outcome}</div>
        </div>
    }
}

#[component]
fn Words(form: Form) -> impl IntoView {
    let is_builder = !matches!(form.source.get_untracked(), DescriptorSource::Registers(_));
    let (words, presets) = (form.part(|view| view.words_text.clone()), form.part(|view| view.presets.clone()));
    let preset = move |MenuOption { id, label }| {
        let choose = move |_| form.change(DescriptorChange::Preset(id.clone()));
        view! { <button class="chip" on:click=choose>{label}</button> }
    };
    let advance = RwSignal::new(String::new());
    let take_to_builder = move |_| {
        let words = form.latest(|view| view.words_text);
        let (source, part) = match form.source.get_untracked().is_tensor() {
            true => (DescriptorSource::TensorBuilder, "tensor"),
            false => (DescriptorSource::Builder, "builder"),
        };
        spawn_local(async move {
            form.app.send(ChangeDescriptor { source, change: DescriptorChange::Words(words.await) });
            form.app.set("buffers.part", part);
        });
    };
    view! {
        <div class="row" hidden=!is_builder>
            <span class="dim">"Start from"</span> {move || presets.get().into_iter().map(preset).collect_view()}
        </div>
        <div class="row">
            <TextField
                label="Descriptor's words" class:words=true value=words
                on_change=move |text| form.change(DescriptorChange::Words(text))
            />
            <span class="dim">"as " {form.part(|view| view.target.clone())}</span>
        </div>
        <div class="row">
            <CopyButton label="Copy words" text=move || form.latest(|view| view.words_text) />
            <CopyButton label="Copy instructions" text=move || form.latest(|view| view.instructions) />
            <button hidden=is_builder on:click=take_to_builder>"Open in the builder"</button>
            <span class="row" hidden=!is_builder>
                <TextField
                    label="Bytes to advance" class:short=true placeholder="bytes" value=advance
                    on_change=move |text| advance.set(text)
                />
                <button on:click=move |_| form.change(DescriptorChange::Advance(advance.get()))>
                    "Advance the base"
                </button>
            </span>
        </div>
        {form.refusal_of(String::new())}
    }
}

fn field(form: Form, name: String) -> AnyView {
    let name = StoredValue::new(name);
    let part = move |pick: fn(&DescriptorView, &FieldView) -> Option<String>| {
        form.part(move |view| {
            let field = view.fields.iter().find(|field| field.name == *name.read_value());
            field.and_then(|field| pick(view, field)).unwrap_or_default()
        })
    };
    let remark = part(|view, field| field.value_name.clone().or(view.base.clone().filter(|_| field.low == 0)));
    let meaning = part(|_, field| Some(field.meaning.clone()));
    let edit = move |text| form.change(DescriptorChange::Field { name: name.get_value(), text });
    view! {
        <span class="mono">{name.get_value()}</span>
        <TextField label=name.get_value() value=part(|_, field| Some(field.value.clone())) on_change=edit />
        <span class="meaning" title=meaning><b>{remark}</b> " " <span class="dim">{meaning}</span></span>
        {form.refusal_of(name.get_value())}
    }
    .into_any()
}
