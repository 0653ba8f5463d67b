//! This tab among others: which stored records are its own, and which one it shows after a reload.

use gloo_events::EventListener;
use js_sys::Array;
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use web_sys::Storage;

use super::is_embedded;

/// Keys of `sessionStorage`, which a duplicated tab inherits. The second is there only between one page's end and the
/// next one's start.
const SHOWN: &str = "wavestep.record";
const RELOADING: &str = "wavestep.reloading";

// `boot.ts` puts these on the global object.
#[wasm_bindgen(js_namespace = Wavestep)]
extern "C" {
    #[wasm_bindgen(js_name = claim)]
    async fn claim_lock(id: &str, was_own: bool) -> JsValue;
    #[wasm_bindgen(js_name = claimed)]
    async fn claimed_locks() -> JsValue;
}

/// Whether the record is now this tab's to write. It `was_own` if it is new, or was this tab's before a reload.
pub async fn claim(id: &str, was_own: bool) -> bool {
    claim_lock(id, was_own).await.is_truthy()
}

pub async fn claimed() -> Vec<String> {
    Array::from(&claimed_locks().await).iter().filter_map(|id| id.as_string()).collect()
}

pub fn show(id: &str) {
    _ = storage().map(|storage| storage.set_item(SHOWN, id));
}

/// The record that this tab last showed, and whether that was just before a reload.
pub fn recall() -> Option<(String, bool)> {
    let storage = storage()?;
    let (shown, is_reload) = (storage.get_item(SHOWN).ok()?, storage.get_item(RELOADING).ok()?.is_some());
    storage.remove_item(RELOADING).ok()?;
    EventListener::new(&window(), "pagehide", move |_| _ = storage.set_item(RELOADING, "")).forget();
    Some((shown?, is_reload))
}

/// A frame would share it with the tab that it is in.
fn storage() -> Option<Storage> {
    (!is_embedded()).then(|| window().session_storage().ok()?)?
}
