//! The examples, which the build gathers from `static/examples/` into one file.

use serde::Deserialize;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use wavestep_core::session::protocol::{OpenExample, ViewState};
use web_sys::Response;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Example {
    pub title: String,
    /// What to look at, in a line.
    pub summary: String,
    source: String,
    target: Option<String>,
    wave: Option<u32>,
    launch: Option<String>,
    passes: Vec<String>,
    view: ViewState,
}

impl From<Example> for OpenExample {
    fn from(example: Example) -> Self {
        let Example { title, source, target, wave, launch, passes, view, .. } = example;
        Self { name: title, text: source, target, wave, launch, passes, view }
    }
}

pub async fn fetch() -> Result<Vec<Example>, JsValue> {
    let response: Response =
        JsFuture::from(leptos::prelude::window().fetch_with_str("examples.json")).await?.unchecked_into();
    let json = JsFuture::from(response.text()?).await?.as_string().unwrap_or_default();
    serde_json::from_str(&json).map_err(|error| error.to_string().into())
}
