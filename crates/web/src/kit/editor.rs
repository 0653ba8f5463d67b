//! The text editor: CodeMirror, behind `js/editor/editor.ts`.

use gloo_timers::callback::Timeout;
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wavestep_core::session::protocol::DiagnosticView;
use web_sys::{HtmlElement, KeyboardEvent};

use super::dom;

/// Typing is handed in after a pause of this long, and of a millisecond more for each of these many characters.
const PAUSE_MS: u32 = 120;
const CHARACTERS_PER_MS: u32 = 5000;

// `boot.ts` puts the class on the global object.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = WavestepEditor)]
    type Handle;

    #[wasm_bindgen(constructor, js_class = WavestepEditor)]
    fn new(host: &HtmlElement, label: &str, hint: &str, edited: &JsValue, moved: &JsValue) -> Handle;
    #[wasm_bindgen(method)]
    fn text(this: &Handle) -> String;
    #[wasm_bindgen(method, js_name = hasFocus)]
    fn has_focus(this: &Handle) -> bool;
    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &Handle, text: &str);
    #[wasm_bindgen(method, js_name = setProblems)]
    fn set_problems(this: &Handle, json: &str);
    #[wasm_bindgen(method, js_name = setWords)]
    fn set_words(this: &Handle, words: &str);
    #[wasm_bindgen(method, js_name = markLines)]
    fn mark_lines(this: &Handle, current: u32, selected: u32);
    #[wasm_bindgen(method)]
    fn reveal(this: &Handle, line: u32);
    #[wasm_bindgen(method, js_name = goTo)]
    fn go_to(this: &Handle, line: u32, column: u32);
    #[wasm_bindgen(method)]
    fn destroy(this: &Handle);
}

pub struct Edit {
    pub text: String,
    /// The user pasted over everything, with text that has little in common with the old.
    pub is_new: bool,
}

/// The owner's hold on a [`CodeEditor`]. An effect that calls it runs again once the editor exists.
#[derive(Clone, Copy)]
pub struct Editor {
    handle: RwSignal<Option<Handle>, LocalStorage>,
    /// Set while there is typing that has not been handed in.
    pause: StoredValue<Option<Timeout>, LocalStorage>,
}

impl Default for Editor {
    fn default() -> Self {
        Self { handle: RwSignal::new_local(None), pause: StoredValue::new_local(None) }
    }
}

impl Editor {
    /// Starts afresh, without undo history, unless the text is the one that is there.
    pub fn set_text(self, text: &str) {
        self.pause.try_set_value(None);
        self.call(|handle| handle.set_text(text));
    }

    /// Like [`Editor::set_text`], but not while the user is in the editor, when the text is an echo of their typing.
    pub fn follow(self, text: &str) {
        if self.call(Handle::has_focus) == Some(false) {
            self.set_text(text);
        }
    }

    pub fn set_problems(self, problems: &[DiagnosticView]) {
        self.call(|handle| handle.set_problems(&serde_json::to_string(problems).unwrap_or_default()));
    }

    /// What completion offers.
    pub fn set_words(self, words: &[String]) {
        self.call(|handle| handle.set_words(&words.join(" ")));
    }

    pub fn mark_lines(self, current: Option<u32>, selected: Option<u32>) {
        self.call(|handle| handle.mark_lines(current.unwrap_or(0), selected.unwrap_or(0)));
    }

    pub fn reveal(self, line: u32) {
        self.call(|handle| handle.reveal(line));
    }

    /// Puts the cursor there, and the focus.
    pub fn go_to(self, line: u32, column: u32) {
        self.call(|handle| handle.go_to(line, column));
    }

    fn call<T>(self, action: impl FnOnce(&Handle) -> T) -> Option<T> {
        self.handle.try_with(|handle| handle.as_ref().map(action))?
    }
}

/// It fills its parent. Typing is handed in after a pause, on leaving, and before a debugger key.
#[component]
pub fn CodeEditor(
    editor: Editor,
    label: &'static str,
    /// Shown while there is no text.
    #[prop(optional)]
    hint: &'static str,
    #[prop(into)] on_edit: Callback<Edit>,
    /// Hears the line that the user puts the cursor on.
    #[prop(optional, into)]
    on_line: Option<Callback<u32>>,
) -> impl IntoView {
    let host = NodeRef::<html::Div>::new();
    let hand_in = move |is_new| {
        editor.pause.try_set_value(None);
        untrack(|| editor.call(Handle::text)).map(|text| on_edit.try_run(Edit { text, is_new }));
    };
    let flush = move || {
        if editor.pause.try_with_value(Option::is_some) == Some(true) {
            hand_in(false);
        }
    };
    let edited = move |is_new: bool, length: u32| match is_new {
        true => hand_in(true),
        false => editor.pause.set_value(Some(Timeout::new(PAUSE_MS + length / CHARACTERS_PER_MS, flush))),
    };
    let moved = move |line: u32| {
        if let Some(on_line) = on_line {
            on_line.run(line);
        }
    };
    host.on_load(move |host| {
        let (edited, moved) = (Closure::<dyn Fn(bool, u32)>::new(edited), Closure::<dyn Fn(u32)>::new(moved));
        editor.handle.try_set(Some(Handle::new(&host, label, hint, &edited.into_js_value(), &moved.into_js_value())));
    });
    on_cleanup(move || _ = untrack(|| editor.call(Handle::destroy)));
    let on_key = move |event: KeyboardEvent| {
        if dom::is_function_key(&event) {
            flush();
        }
    };
    view! { <div node_ref=host class="editor" on:focusout=move |_| flush() on:keydown=on_key /> }
}
