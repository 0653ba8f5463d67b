//! A source file to read and not to edit: CodeMirror, behind `js/viewer.ts`.

use js_sys::{Array, Promise};
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use wavestep_core::view::Heat;
use web_sys::HtmlElement;

use super::busy::Busy;
use super::note::{Tone, note};

#[wasm_bindgen]
extern "C" {
    type ViewerHandle;

    // `boot.ts` puts it on the global object.
    #[wasm_bindgen(js_namespace = Wavestep, js_name = openViewer)]
    fn open_viewer(host: &HtmlElement, path: &str, text: &str, hooks: &Array) -> Promise;
    #[wasm_bindgen(method, js_name = markCode)]
    fn mark_code(this: &ViewerHandle, with_code: Vec<u32>, run: Vec<u32>, current: u32);
    #[wasm_bindgen(method, js_name = markChoice)]
    fn mark_choice(this: &ViewerHandle, selected: u32, hovered: u32);
    #[wasm_bindgen(method, js_name = markBreakpoints)]
    fn mark_breakpoints(this: &ViewerHandle, lines: Vec<u32>);
    #[wasm_bindgen(method, js_name = markHeat)]
    fn mark_heat(this: &ViewerHandle, lines: &Array);
    #[wasm_bindgen(method)]
    fn reveal(this: &ViewerHandle, line: u32);
    #[wasm_bindgen(method)]
    fn destroy(this: &ViewerHandle);
}

/// Lines count from 1.
#[derive(Clone, Copy)]
pub struct ViewerHooks {
    /// The line that the user puts the cursor on.
    pub on_line: Callback<u32>,
    /// The line whose number is clicked.
    pub on_number: Callback<u32>,
    /// The line under the pointer, or 0.
    pub on_hover: Callback<u32>,
}

/// The owner's hold on a [`CodeViewer`]. An effect that calls it runs again once the text is shown.
#[derive(Clone, Copy)]
pub struct Viewer(RwSignal<Option<ViewerHandle>, LocalStorage>);

impl Default for Viewer {
    fn default() -> Self {
        Self(RwSignal::new_local(None))
    }
}

impl Viewer {
    /// The lines to tint, those to shade, and that of the next instruction.
    pub fn mark_code(self, with_code: &[u32], run: &[u32], current: Option<u32>) {
        self.call(|handle| handle.mark_code(with_code.into(), run.into(), current.unwrap_or(0)));
    }

    pub fn mark_choice(self, selected: Option<u32>, hovered: Option<u32>) {
        self.call(|handle| handle.mark_choice(selected.unwrap_or(0), hovered.unwrap_or(0)));
    }

    pub fn mark_breakpoints(self, lines: Vec<u32>) {
        self.call(|handle| handle.mark_breakpoints(lines));
    }

    /// The lines are in order.
    pub fn mark_heat(self, lines: &[(u32, Heat)]) {
        let line = |(line, Heat { bar, text, title }): &(u32, Heat)| {
            Array::of4(&(*line).into(), &(*bar).into(), &text.into(), &title.into())
        };
        self.call(|handle| handle.mark_heat(&lines.iter().map(line).collect()));
    }

    pub fn reveal(self, line: Option<u32>) {
        self.call(|handle| line.into_iter().for_each(|line| handle.reveal(line)));
    }

    fn call(self, action: impl FnOnce(&ViewerHandle)) {
        self.0.try_with(|handle| handle.as_ref().map(action));
    }
}

/// It fills its parent, and shows one text for as long as it lives. `path` tells the language.
#[component]
pub fn CodeViewer<F: Future<Output = String> + 'static>(
    viewer: Viewer,
    path: String,
    text: F,
    hooks: ViewerHooks,
) -> impl IntoView {
    let (host, has_failed) = (NodeRef::<html::Div>::new(), RwSignal::new(false));
    let busy = Busy::begin();
    host.on_load(move |host| {
        let hook =
            |hook: Callback<u32>| Closure::<dyn Fn(u32)>::new(move |line| _ = hook.try_run(line)).into_js_value();
        let hooks: Array = [hooks.on_line, hooks.on_number, hooks.on_hover].map(hook).into_iter().collect();
        spawn_local(async move {
            let _busy = busy;
            match JsFuture::from(open_viewer(&host, &path, &text.await, &hooks)).await {
                // Its tab may have been left meanwhile.
                Ok(handle) => {
                    viewer.0.try_set(Some(handle.unchecked_into())).iter().flatten().for_each(ViewerHandle::destroy)
                }
                Err(_) => _ = has_failed.try_set(true),
            }
        });
    });
    on_cleanup(move || untrack(|| viewer.call(ViewerHandle::destroy)));
    let failure = "The part of Wavestep that shows source did not load. Check the connection, and reload.";
    view! {
        {move || has_failed.get().then(|| note(Tone::Error, failure))}
        <div node_ref=host class="editor" />
    }
}
