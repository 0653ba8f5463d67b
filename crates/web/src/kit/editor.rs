//! The text editor: CodeMirror, behind `js/editor/editor.ts`.

use gloo_timers::callback::Timeout;
use js_sys::{Array, Function, JsString, Promise};
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use wavestep_core::view::DiagnosticView;
use web_sys::{Blob, HtmlElement};

use super::busy::Busy;
use super::dom::now;
use super::frames::in_spare_frame;
use super::typing::{Edit, TypingState};

/// Typing is handed in after a pause of this long, and of a millisecond more for each of these many characters.
const PAUSE_MS: u32 = 120;
const CHARACTERS_PER_MS: u32 = 5000;
/// Typing that follows other typing within this time is undone with it.
const BURST_MS: f64 = 1000.0;

// `boot.ts` puts the class on the global object.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = WavestepEditor)]
    type Handle;

    #[wasm_bindgen(constructor, js_class = WavestepEditor)]
    fn new(host: &HtmlElement, label: &str, hint: &str, edited: &JsValue, in_spare_frame: &JsValue) -> Handle;
    #[wasm_bindgen(method)]
    fn listen(this: &Handle, moved: &JsValue, clicked: &JsValue, replaced: &JsValue);
    #[wasm_bindgen(method)]
    fn text(this: &Handle) -> String;
    #[wasm_bindgen(method)]
    fn blob(this: &Handle) -> Blob;
    #[wasm_bindgen(method, js_name = hasFocus)]
    fn has_focus(this: &Handle) -> bool;
    #[wasm_bindgen(method)]
    fn load(this: &Handle, text: &Promise, keeps_place: bool) -> Promise;
    #[wasm_bindgen(method, js_name = setPasting)]
    fn set_pasting(this: &Handle, pasting: &str);
    #[wasm_bindgen(method, js_name = setProblems)]
    fn set_problems(this: &Handle, problems: &Array);
    #[wasm_bindgen(method, js_name = setWords)]
    fn set_words(this: &Handle, words: &str);
    #[wasm_bindgen(method, js_name = markLines)]
    fn mark_lines(this: &Handle, current: u32, selected: u32);
    #[wasm_bindgen(method, js_name = markBreakpoints)]
    fn mark_breakpoints(this: &Handle, lines: Vec<u32>);
    #[wasm_bindgen(method)]
    fn reveal(this: &Handle, line: u32);
    #[wasm_bindgen(method, js_name = goTo)]
    fn go_to(this: &Handle, line: u32, column: u32);
    #[wasm_bindgen(method)]
    fn destroy(this: &Handle);
}

/// What the editor of the program's source tells besides its text.
#[derive(Clone, Copy)]
pub struct SourceHooks {
    /// The line that the user puts the cursor on.
    pub on_line: Callback<u32>,
    /// The line whose number is clicked.
    pub on_number: Callback<u32>,
    /// Text that is pasted over everything, and has little in common with the old. The editor leaves it out.
    pub on_replace: Callback<JsString>,
}

/// What a paste means besides the usual.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pasting {
    Usual,
    /// There is no text, and whatever is pasted belongs to the present work.
    Fills,
    /// The text is a stand-in, and a paste takes its place.
    Replaces,
}

/// The owner's hold on a [`CodeEditor`]. An effect that calls it runs again once the editor exists.
#[derive(Clone, Copy)]
pub struct Editor {
    handle: RwSignal<Option<Handle>, LocalStorage>,
    state: StoredValue<Option<TypingState>>,
}

impl Default for Editor {
    fn default() -> Self {
        Self { handle: RwSignal::new_local(None), state: StoredValue::new(None) }
    }
}

impl Editor {
    pub fn text(self) -> String {
        untrack(|| self.call(Handle::text)).unwrap_or_default()
    }

    /// The same, for a text that may be too long to copy on the page's thread.
    pub fn blob(self) -> Option<Blob> {
        untrack(|| self.call(Handle::blob))
    }

    /// Shows a string or a blob once it has come, and holds typing until then, which would be typing in the old
    /// text. It starts at the top unless it `keeps_place`.
    pub fn load(self, text: impl Future<Output = Option<JsValue>> + 'static, keeps_place: bool) {
        // `text` asks only after this, so that what it brings has the latest typing.
        self.state.try_get_value().flatten().into_iter().for_each(TypingState::hand_in);
        let text = wasm_bindgen_futures::future_to_promise(async move { Ok(text.await.unwrap_or_default()) });
        if let Some(loaded) = self.call(|handle| handle.load(&text, keeps_place)) {
            let busy = Busy::begin();
            spawn_local(async move {
                _ = JsFuture::from(loaded).await;
                drop(busy);
            });
        }
    }

    /// Shows a text, but not while the user is in the editor, when it is an echo of their typing.
    pub fn follow(self, text: &str) {
        if self.call(Handle::has_focus) == Some(false) {
            self.load(std::future::ready(Some(text.into())), false);
        }
    }

    /// Loads the text even while the user is in the editor, each time that `keeps_place` is set.
    pub fn reload_on<F: Future<Output = Option<String>> + 'static>(
        self,
        keeps_place: RwSignal<bool>,
        text: impl Fn() -> F + 'static,
    ) {
        let reload = move |&keeps_place: &bool, _: Option<&bool>, _: Option<()>| {
            let text = text();
            self.load(async move { text.await.map(JsValue::from) }, keeps_place);
        };
        Effect::watch(move || keeps_place.get(), reload, false);
    }

    pub fn set_pasting(self, pasting: Pasting) {
        self.call(|handle| handle.set_pasting(["usual", "fills", "replaces"][pasting as usize]));
    }

    pub fn set_problems(self, problems: &[DiagnosticView]) {
        let row = |it: &DiagnosticView| {
            let text = it.help.iter().fold(it.message.clone(), |message, help| message + "\n" + help);
            Array::of5(&it.line.into(), &it.column.into(), &it.end_column.into(), &it.is_error.into(), &text.into())
        };
        self.call(|handle| handle.set_problems(&problems.iter().map(row).collect()));
    }

    /// What completion offers.
    pub fn set_words(self, words: &[String]) {
        self.call(|handle| handle.set_words(&words.join(" ")));
    }

    pub fn mark_lines(self, current: Option<u32>, selected: Option<u32>) {
        self.call(|handle| handle.mark_lines(current.unwrap_or(0), selected.unwrap_or(0)));
    }

    pub fn mark_breakpoints(self, lines: Vec<u32>) {
        self.call(|handle| handle.mark_breakpoints(lines));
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

/// It fills its parent. `on_edit` hears of typing after a pause, on leaving, and before anything reads the work.
#[component]
pub fn CodeEditor(
    editor: Editor,
    label: &'static str,
    /// Shown while there is no text.
    #[prop(optional)]
    hint: &'static str,
    #[prop(into)] on_edit: Callback<Edit>,
    #[prop(optional)] hooks: Option<SourceHooks>,
) -> impl IntoView {
    let host = NodeRef::<html::Div>::new();
    // What the next report will be, and when the last key of the present burst came.
    let (next, last_key) = (StoredValue::new(Edit::New), StoredValue::new(None::<f64>));
    let state = TypingState::new(move |is_draft| on_edit.run(if is_draft { Edit::Draft } else { next.get_value() }));
    editor.state.set_value(Some(state));
    let pause = StoredValue::new_local(None);
    let edited = move |length: u32, is_key: bool| {
        let is_in_burst = is_key && last_key.get_value().is_some_and(|last| now() - last < BURST_MS);
        if !state.is_typing() || !is_in_burst {
            next.set_value(if is_in_burst { Edit::Continued } else { Edit::New });
        }
        last_key.set_value(is_key.then(now));
        state.typed();
        let wait = if is_key { PAUSE_MS } else { 0 } + length / CHARACTERS_PER_MS;
        let busy = Busy::begin();
        pause.set_value(Some(Timeout::new(wait, move || {
            state.hand_in();
            drop(busy);
        })));
    };
    host.on_load(move |host| {
        let edited = Closure::<dyn Fn(u32, bool)>::new(edited).into_js_value();
        let defer = |action: Function| in_spare_frame(Box::new(move || _ = action.call0(&JsValue::NULL)));
        let handle = Handle::new(&host, label, hint, &edited, &Closure::<dyn Fn(Function)>::new(defer).into_js_value());
        if let Some(SourceHooks { on_line, on_number, on_replace }) = hooks {
            let [moved, clicked] = [on_line, on_number]
                .map(|hook| Closure::<dyn Fn(u32)>::new(move |line| hook.run(line)).into_js_value());
            let replaced = move |text| on_replace.run(text);
            handle.listen(&moved, &clicked, &Closure::<dyn Fn(JsString)>::new(replaced).into_js_value());
        }
        editor.handle.try_set(Some(handle));
    });
    on_cleanup(move || _ = untrack(|| editor.call(Handle::destroy)));
    view! { <div node_ref=host class="editor" on:focusout=move |_| state.hand_in() /> }
}
