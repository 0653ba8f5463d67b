//! The Graph: basic blocks, shaded by how often they ran. `js/graph.ts` lays them out and draws them.

use js_sys::Promise;
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use wavestep_core::view::{GetGraph, GetGraphBlocks};
use web_sys::HtmlElement;

use super::listing::ROWS;
use crate::app::App;
use crate::kit::busy::Busy;
use crate::kit::{Tone, dom, note, text};

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    type GraphHandle;

    // `boot.ts` puts it on the global object.
    #[wasm_bindgen(js_namespace = Wavestep, js_name = openGraph)]
    fn open_graph(host: &HtmlElement, on_pick: &JsValue) -> Promise;
    #[wasm_bindgen(method)]
    fn show(this: &GraphHandle, blocks: &str) -> Promise;
    #[wasm_bindgen(method)]
    fn mark(this: &GraphHandle, runs: Vec<f64>, current: Option<usize>, selected: Option<usize>);
    #[wasm_bindgen(method)]
    fn press(this: &GraphHandle, key: &str);
    #[wasm_bindgen(method)]
    fn destroy(this: &GraphHandle);
}

#[derive(Clone, Copy, PartialEq)]
enum Drawing {
    Awaited,
    /// With the key of its blocks.
    Shown(u64),
    Failed,
}

/// The setting that says whether the Listing or the Graph is shown.
pub const CODE_TAB: &str = "code.tab";
const FAILURE: &str = "The graph could not be drawn. Check the connection, and reload.";
const KEYS: &str = "Drag or use the arrow keys to pan. Ctrl+wheel, + and − zoom. n and p go to the next and the previous \
                    block, t follows a branch, and Enter or a click shows a block in the listing.";

pub fn panel() -> AnyView {
    let app = App::get();
    let view = app.watch(move || GetGraph { selected: app.selected_row() });
    let (host, drawing) = (NodeRef::<html::Div>::new(), RwSignal::new(Drawing::Awaited));
    let handle = open(app, host, drawing);
    let key = Memo::new(move |_| view.with(|view| (!view.runs.is_empty()).then_some(view.key)));
    Effect::new(move || {
        let Some((handle, wanted)) = handle.get().zip(key.get()) else { return };
        drawing.set(Drawing::Awaited);
        let blocks = app.ask(GetGraphBlocks);
        app.report(async move {
            let shown = JsFuture::from(handle.show(&blocks.await?)).await;
            if key.try_get_untracked() == Some(Some(wanted)) {
                drawing.set(shown.map_or(Drawing::Failed, |_| Drawing::Shown(wanted)));
            }
            Ok(())
        });
    });
    Effect::new(move || {
        let view = view.get();
        if let Some(handle) = handle.get().filter(|_| drawing.get() == Drawing::Shown(view.key)) {
            handle.mark(view.runs.iter().map(|&runs| runs as f64).collect(), view.current, view.selected);
        }
    });

    let button = move |label: &'static str, name: &'static str, key: &'static str| {
        let press = move |_| {
            if key == "w" {
                app.select_row(None);
            }
            handle.get_untracked().into_iter().for_each(|handle| handle.press(key));
        };
        view! { <button class="quiet" aria-label=name title=format!("{name} ({key})") on:click=press>{label}</button> }
    };
    let status = move || {
        let blocks = text::counted(view.read().runs.len() as u64, "block");
        match (drawing.get(), &view.read().function) {
            (Drawing::Awaited, _) => format!("Laying out {blocks}…"),
            (_, Some(function)) => format!("{blocks} in {function}"),
            (_, None) => blocks,
        }
    };
    let line = |kind: &'static str, name: &'static str| {
        view! { <span><svg aria-hidden="true"><path class=format!("edge {kind}") d="M0 6H22" /></svg>{name}</span> }
    };
    view! {
        <section class="pane graph" aria-label="Graph">
            <div class="toolbar">
                <span class="spacer" />
                {button("Wave", "Go to the wave's block", "w")}
                {button("Hottest", "Go to the hottest block", "h")}
                {button("−", "Zoom out", "-")}
                {button("+", "Zoom in", "+")}
                {button("Fit", "Fit the graph", "0")}
            </div>
            {move || (drawing.get() == Drawing::Failed).then(|| note(Tone::Error, FAILURE))}
            {move || view.get().absent.map(|why| view! { <p class="empty">{why}</p> })}
            <div node_ref=host class="drawing" hidden=move || key.read().is_none() aria-description=KEYS />
            <div class="legend dim" hidden=move || key.read().is_none() title=KEYS>
                {line("next", "falls through")}{line("taken", "taken")}{line("back", "back")}
                <span class="clipped" role="status" aria-label="Blocks">{status}</span>
            </div>
        </section>
    }
    .into_any()
}

fn open(app: App, host: NodeRef<html::Div>, drawing: RwSignal<Drawing>) -> RwSignal<Option<GraphHandle>, LocalStorage> {
    let (handle, busy) = (RwSignal::new_local(None), Busy::begin());
    host.on_load(move |host| {
        let on_pick = Closure::<dyn Fn(usize)>::new(move |row| {
            app.select_row(Some(row));
            app.set(CODE_TAB, "");
            request_animation_frame(|| dom::focus(ROWS));
        });
        spawn_local(async move {
            let _busy = busy;
            match JsFuture::from(open_graph(&host, &on_pick.into_js_value())).await {
                // Its tab may have been left meanwhile.
                Ok(opened) => {
                    handle.try_set(Some(opened.unchecked_into())).iter().flatten().for_each(GraphHandle::destroy)
                }
                Err(_) => _ = drawing.try_set(Drawing::Failed),
            }
        });
    });
    on_cleanup(move || handle.try_get_untracked().flatten().iter().for_each(GraphHandle::destroy));
    handle
}
