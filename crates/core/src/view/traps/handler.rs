//! The choice of trap handler, and its source.

use serde_json::{Value, json};

use crate::api::{CodeAddress, CodePart, launch_file, start};
use crate::input::{Input, Reading};
use crate::machine::BUILTIN_HANDLER_SOURCE;
use crate::machine::launch::{Handler, HandlerFile};
use crate::object::Bytes;
use crate::view::common::launch_form;
use crate::view::source::diagnostics;
use crate::view::*;

/// The name that the first pasted handler has among the launch's files.
const PASTED: &str = "handler.txt";
/// In the menu: one of the user's own handlers, which its file's name follows.
const OWN: &str = "own:";

impl Session {
    /// The launch's `trap`, as plain JSON so that a wrong one can still be shown.
    pub(in crate::view) fn trap_settings(&self) -> Value {
        let settings = self.launch_keys().ok().and_then(|mut keys| keys.remove("trap"));
        settings.filter(Value::is_object).unwrap_or_else(|| json!({}))
    }

    /// Keeps the launch's handler in the menu, whatever the launch names later.
    pub(in crate::view) fn remember_handler(&mut self) {
        let document = &mut self.document;
        let launch = document.launch.as_deref().and_then(|text| launch_file::parse(text).ok());
        if let Some(Handler::Code(named)) = launch.map(|launch| launch.trap.handler)
            && document.files.contains_key(&named.file)
        {
            match document.handlers.iter_mut().find(|known| known.file == named.file) {
                Some(known) => *known = named,
                None => document.handlers.push(named),
            }
        }
    }

    fn handler_choices(&self) -> Vec<MenuOption> {
        let choice = |id: &str, label: &str| MenuOption { id: id.into(), label: label.into() };
        let own = self.document.handlers.iter().map(|HandlerFile { file, .. }| {
            let label = if file == PASTED { "Your own handler".into() } else { format!("Your own: {file}") };
            choice(&format!("{OWN}{file}"), &label)
        });
        let new = self.document.handlers.is_empty().then(|| choice("own", "Your own handler"));
        [choice("builtin", "Built-in handler")]
            .into_iter()
            .chain(own)
            .chain(new)
            .chain([choice("none", "No handler")])
            .collect()
    }

    /// Stores a new handler under a name that no file has yet.
    fn add_handler(&mut self, name: &str, bytes: Bytes) -> Value {
        let (stem, extension) = name.rfind('.').map_or((name, ""), |dot| name.split_at(dot));
        let mut names = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}-{number}{extension}")));
        let file = names.find(|name| !self.document.files.contains_key(name)).unwrap_or_default();
        self.document.files.insert(file.clone(), bytes);
        json!({"file": file})
    }

    fn change_trap(&mut self, change: impl FnOnce(&mut Self, &mut Value)) -> Result<(), Failure> {
        self.launch_keys()?;
        let mut trap = self.trap_settings();
        change(self, &mut trap);
        self.edit_launch(|keys| drop(keys.insert("trap".into(), trap)))
    }

    /// In the text of the handler.
    pub(in crate::view) fn handler_line(&self, site: CodeAddress) -> Option<u32> {
        self.plan.as_ref().ok().filter(|_| site.part == CodePart::Handler)?.handler()?.line_at(site.address)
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
            kind: file.map_or_else(|| handler.as_str().unwrap_or("builtin").into(), |file| format!("{OWN}{file}")),
            kinds: session.handler_choices(),
            entry: handler["entry"].as_str().map(str::to_owned),
            pc_line: session.followed_pc().and_then(|pc| session.handler_line(CodeAddress::of_pc(pc))),
            doorbell: launch_form::field(&trap["doorbell"]),
            ..HandlerView::default()
        };
        match file {
            Some(name) => session.describe_own_handler(name, &mut view),
            None => view.text = (view.kind == "builtin").then(|| BUILTIN_HANDLER_SOURCE.into()),
        }
        view.is_untouched = view.text.as_deref() == Some(BUILTIN_HANDLER_SOURCE);
        Ok(view)
    }
}

impl Handle for SetHandler {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.change_trap(|session, trap| match self.change {
            HandlerChange::Kind(kind) => {
                let own = session.document.handlers.iter().find(|it| kind.strip_prefix(OWN) == Some(&it.file));
                trap["handler"] = match own {
                    Some(own) => json!(own),
                    None if kind == "own" => session.add_handler(PASTED, BUILTIN_HANDLER_SOURCE.into()),
                    None => kind.into(),
                }
            }
            HandlerChange::Text(text) => match trap["handler"]["file"].as_str().map(str::to_owned) {
                Some(file) => {
                    let entry = trap["handler"]["entry"].as_str().filter(|entry| text.contains(entry));
                    trap["handler"] = json!(HandlerFile { file: file.clone(), entry: entry.map(str::to_owned) });
                    session.document.files.insert(file, text.into());
                }
                None => trap["handler"] = session.add_handler(PASTED, text.into()),
            },
            HandlerChange::Entry(entry) => trap["handler"] = json!({"file": trap["handler"]["file"], "entry": entry}),
            HandlerChange::Doorbell(text) => trap["doorbell"] = launch_form::number_or(&text, 0),
        })
    }
}

impl Handle for AddHandler {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.change_trap(|session, trap| trap["handler"] = session.add_handler(&self.name, self.bytes.into()))
    }
}
