//! The choice of trap handler, and its source.

use serde_json::{Value, json};

use super::source::diagnostics;
use crate::input::{Input, Reading};
use crate::machine::BUILTIN_HANDLER_SOURCE;
use crate::object::Bytes;
use crate::session::protocol::*;
use crate::session::rows::{Part, Site};
use crate::session::{Handle, Session, launch_form, start};

/// The name that a pasted handler has among the launch's files.
const PASTED: &str = "handler.txt";

const KINDS: [(&str, &str); 3] = [("builtin", "Built-in handler"), ("own", "Your own handler"), ("none", "No handler")];

impl Session {
    /// The launch's `trap`, as plain JSON so that a wrong one can still be shown.
    fn trap_settings(&self) -> Value {
        let settings = self.launch_keys().ok().and_then(|mut keys| keys.remove("trap"));
        settings.filter(Value::is_object).unwrap_or_else(|| json!({}))
    }

    /// In the text of the handler.
    pub(in crate::session) fn handler_line(&self, site: Site) -> Option<u32> {
        self.plan.as_ref().ok().filter(|_| site.part == Part::Handler)?.handler()?.line_at(site.address)
    }

    fn describe_own_handler(&self, name: &str, view: &mut HandlerView) {
        let bytes = self.document.files.get(name).cloned().unwrap_or_default();
        let input = start::open_handler(name, &bytes).ok();
        view.text = input.as_ref().map_or(str::from_utf8(&bytes).ok(), Input::text).map(str::to_owned);
        let choices =
            input.iter().filter(|input| input.reading() != Reading::Assembly).flat_map(|input| input.entries(None));
        view.entries = choices.map(|entry| entry.name).collect();
        if let Err(error) = &self.plan {
            view.error = Some(error.to_string());
            view.diagnostics = if error.file == name { diagnostics(&error.text, &error.problems) } else { Vec::new() };
        }
    }
}

impl Handle for GetHandler {
    fn handle(self, session: &mut Session) -> Result<HandlerView, Failure> {
        let trap = session.trap_settings();
        let (handler, file) = (&trap["handler"], trap["handler"]["file"].as_str());
        let mut view = HandlerView {
            kind: file.map_or(handler.as_str().unwrap_or("builtin"), |_| "own").into(),
            kinds: KINDS.map(|(id, label)| Choice { id: id.into(), label: label.into() }).into(),
            entry: handler["entry"].as_str().map(str::to_owned),
            pc_line: session.followed_pc().and_then(|pc| session.handler_line(Site::of_pc(pc))),
            doorbell: launch_form::field(&trap["doorbell"]),
            ..HandlerView::default()
        };
        match file {
            Some(name) => session.describe_own_handler(name, &mut view),
            None => view.text = (view.kind == "builtin").then(|| BUILTIN_HANDLER_SOURCE.into()),
        }
        Ok(view)
    }
}

impl Handle for SetHandler {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.launch_keys()?;
        let (mut trap, files) = (session.trap_settings(), &mut session.document.files);
        match self.change {
            HandlerChange::Kind(kind) if kind == "own" => {
                files.entry(PASTED.into()).or_insert_with(|| BUILTIN_HANDLER_SOURCE.into());
                trap["handler"] = json!({"file": PASTED});
            }
            HandlerChange::Kind(kind) => trap["handler"] = kind.into(),
            HandlerChange::Text(text) => {
                let entry = trap["handler"]["entry"].as_str().filter(|entry| text.contains(entry));
                trap["handler"] =
                    entry.map_or(json!({"file": PASTED}), |entry| json!({"file": PASTED, "entry": entry}));
                files.insert(PASTED.into(), Bytes::from(text));
            }
            HandlerChange::Entry(entry) => trap["handler"] = json!({"file": trap["handler"]["file"], "entry": entry}),
            HandlerChange::Doorbell(text) => trap["doorbell"] = launch_form::number_or(&text, 0),
        }
        session.edit_launch(|keys| drop(keys.insert("trap".into(), trap)))
    }
}
