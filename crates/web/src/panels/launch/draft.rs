//! The form's state, and the fields that edit it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::{GetLaunch, LaunchForm, LaunchView, SetLaunchForm};

use crate::app::App;
use crate::kit::{Edit, Select, TextField, choices};

/// Finds one field of the form, given its row.
pub type Field = fn(&mut LaunchForm, usize) -> Option<&mut String>;

/// The form as the user has it. It runs ahead of the worker's, and keeps rows in an order and a state that JSON cannot.
#[derive(Clone, Copy)]
pub struct Draft {
    pub app: App,
    pub launch: ReadSignal<LaunchView>,
    pub form: RwSignal<LaunchForm>,
    edits_in_flight: StoredValue<u32>,
    /// The launch that the form stands for.
    json: StoredValue<String>,
    pub refusal: RwSignal<Option<String>>,
}

/// A change to the form, which may be refused with a reason.
pub type Change = Result<(), String>;

impl Draft {
    pub fn new(launch: ReadSignal<LaunchView>) -> Self {
        let (form, refusal) = (RwSignal::default(), RwSignal::default());
        let (edits_in_flight, json) = (StoredValue::default(), StoredValue::default());
        let draft = Self { app: App::get(), launch, form, edits_in_flight, json, refusal };
        draft.adopt(&launch.read_untracked());
        Effect::new(move || draft.adopt(&launch.read()));
        draft
    }

    pub fn edit(self, change: impl FnOnce(&mut LaunchForm) -> Change) {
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

    pub fn value(self, field: Field, row: usize) -> Signal<String> {
        Memo::new(move |_| field(&mut self.form.get(), row).cloned().unwrap_or_default()).into()
    }

    /// A field whose text is put into the form by `set`.
    pub fn checked_text(
        self,
        label: String,
        placeholder: impl Into<Signal<String>>,
        value: Signal<String>,
        set: impl Fn(&mut LaunchForm, String) -> Change + Copy + Send + Sync + 'static,
    ) -> AnyView {
        let (on_change, placeholder) = (move |text| self.edit(|form| set(form, text)), placeholder.into());
        let on_draft = Callback::new(move |text| {
            let mut form = self.form.get_untracked();
            if set(&mut form, text).is_ok() {
                self.app.send_typed(Edit::Draft, SetLaunchForm { form }, None);
            }
        });
        view! { <TextField label value on_change on_draft placeholder reverts=true /> }.into_any()
    }

    pub fn text(self, label: String, placeholder: &'static str, field: Field, row: usize) -> AnyView {
        self.checked_text(label, placeholder, self.value(field, row), move |form, text| put(form, field, row, text))
    }

    pub fn select(self, label: String, options: fn(&LaunchView) -> &Vec<String>, field: Field, row: usize) -> AnyView {
        let (value, on_change) = (self.value(field, row), move |id| self.edit(|form| put(form, field, row, id)));
        let options = Memo::new(move |_| choices(options(&self.launch.read())));
        view! { <Select label options value on_change /> }.into_any()
    }
}

pub fn put(form: &mut LaunchForm, field: Field, row: usize, text: String) -> Change {
    field(form, row).into_iter().for_each(|field| field.clone_from(&text));
    Ok(())
}
