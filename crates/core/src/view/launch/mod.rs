//! The Launch panel.

mod dispatches;
pub(super) mod messages;
mod metadata;
mod uploads;

use serde_json::{Map, Value};

pub use self::messages::*;
use super::common::launch_form::{self, buffer};
use crate::api::arguments::argument_labels;
use crate::api::{launch_file, launch_text, triton};
use crate::input::{decode_text, locate};
use crate::machine::launch::ElementType;
use crate::view::*;

impl Session {
    /// The user's launch file, or the suggested one.
    pub(super) fn launch_text(&self) -> String {
        self.document.launch.clone().unwrap_or_else(|| {
            let suggested = self.plan.as_ref().map(|plan| serde_json::json!(plan.launch)).unwrap_or_default();
            launch_text::pretty(suggested.as_object().unwrap_or(&Map::new()))
        })
    }

    pub(super) fn launch_keys(&self) -> Result<Map<String, Value>, Failure> {
        serde_json::from_str(&launch_text::strict(&self.launch_text()))
            .map_err(|error| format!("Mend the launch's JSON first: {error}").into())
    }

    /// Changes some of the launch's keys, and starts the run again.
    pub(super) fn edit_launch(&mut self, edit: impl FnOnce(&mut Map<String, Value>)) -> Result<(), Failure> {
        let mut keys = self.launch_keys()?;
        edit(&mut keys);
        self.document.launch = Some(launch_text::pretty(&keys));
        self.launch_changed();
        Ok(())
    }

    /// The picker's choice replaces the launch's.
    pub(super) fn forget_launch_entry(&mut self) {
        if let Ok(mut keys) = self.launch_keys()
            && keys.remove("entry").is_some_and(|entry| entry.as_str() != self.document.source.entry.as_deref())
            && let Some(text) = &mut self.document.launch
        {
            *text = launch_text::pretty(&keys);
        }
    }

    /// For a file that works on the command line too, where nothing else says which kernel it is for.
    pub(super) fn exported_launch(&self) -> String {
        let entry = self.code.as_ref().ok().and_then(|code| self.chosen_entry(code));
        match (self.launch_keys(), entry.filter(|_| self.opened.entries().len() > 1)) {
            (Ok(mut keys), Some(entry)) if !keys.contains_key("entry") && !keys.contains_key("dispatches") => {
                keys.insert("entry".into(), entry.name.into());
                launch_text::pretty(&keys)
            }
            _ => self.launch_text(),
        }
    }

    fn set_launch(&mut self, text: Option<String>) {
        let text =
            text.filter(|text| !text.trim().is_empty()).map(|text| triton::as_launch(text.clone()).unwrap_or(text));
        let is_elsewhere = |name: &&str| {
            let is_known = self.opened.entries().iter().any(|it| it.name == *name || it.label == *name);
            is_known && self.code.as_ref().is_ok_and(|code| locate(code.program(), Some(name)).is_err())
        };
        let launch = text.as_deref().and_then(|text| launch_file::parse(text).ok()).unwrap_or_default();
        let entry = launch.entry.clone().or(launch.dispatched_entries().next().filter(is_elsewhere).map(Into::into));
        let Some(entry) = entry.filter(|entry| Some(entry) != self.document.source.entry.as_ref()) else {
            self.document.launch = text;
            return self.launch_changed();
        };
        let target = self.code.as_ref().ok().map(|code| code.program().target.to_string());
        let named = self.opened.entries().iter().filter(|it| it.name == entry || it.label == entry);
        match named.min_by_key(|it| it.target != target).cloned() {
            Some(known) => self.switch_kernel(known.name, known.target.and_then(|it| it.parse().ok())),
            None => self.document.source.entry = Some(entry),
        }
        self.document.launch = text;
        self.kernel_changed();
    }

    fn launch_form(&self) -> Option<LaunchForm> {
        let mut form = launch_form::from_json(&self.launch_keys().ok()?.into());
        for dispatch in &mut form.dispatches {
            let kernel = self.code.iter().zip(self.entry_of(dispatch));
            let labels = kernel.flat_map(|(code, entry)| argument_labels(code.program(), entry));
            dispatch.arguments.iter_mut().zip(labels).for_each(|(argument, label)| argument.label = label);
        }
        Some(form)
    }

    fn buffer_shapes(&self) -> Option<Vec<Shape>> {
        let (buffers, machine) = (&self.plan.as_ref().ok()?.launch.buffers, self.debugger().ok()?.machine());
        buffers.iter().map(|buffer| Some(machine.buffer_region(&buffer.name)?.shape())).collect()
    }
}

impl Handle for GetLaunch {
    fn handle(self, session: &mut Session) -> Result<LaunchView, Failure> {
        let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        let code = session.code.as_ref().ok();
        let has_steppings = code.is_some_and(|code| code.program().target.features().steppings);
        let is_launch_at_fault = code.is_some_and(|code| !code.has_errors());
        let types = ElementType::ALL.map(ElementType::name);
        Ok(LaunchView {
            form: session.launch_form(),
            json: session.launch_text(),
            shapes: session.buffer_shapes().unwrap_or_default(),
            kernels: session.dispatchable_kernels(),
            is_default: session.document.launch.is_none(),
            is_guess: session.launch_is_guess(),
            error: session.debugger.as_ref().err().filter(|_| is_launch_at_fault).map(ToString::to_string),
            buffer_types: owned(&[&types[..], &[buffer::AUTO]].concat()),
            buffer_contents: owned(&buffer::CONTENTS),
            expectations: owned(&buffer::EXPECTATIONS),
            argument_kinds: owned(&[&["buffer"][..], &types, &["bytes"]].concat()),
            has_clusters: code.is_some_and(|code| code.program().target.features().clusters),
            steppings: owned(if has_steppings { &["b0", "a0"] } else { &[] }),
        })
    }
}

impl Handle for SetLaunchForm {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        launch_form::check(&self.form)?;
        session.edit_launch(|keys| launch_form::merge(&self.form, keys))
    }
}

impl Handle for SetLaunchJson {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.set_launch(Some(decode_text(self.json.as_bytes())));
        Ok(())
    }
}

impl Handle for ReplaceLaunch {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let handler = session.trap_settings().get("handler").filter(|handler| handler.is_object()).cloned();
        session.set_launch(self.json.map(|text| decode_text(text.as_bytes())));
        let mut trap = session.trap_settings();
        if let Some(handler) = handler.filter(|_| trap["handler"].is_null() && session.launch_keys().is_ok()) {
            trap["handler"] = handler;
            session.edit_launch(|keys| drop(keys.insert("trap".into(), trap)))?;
        }
        Ok(())
    }
}
