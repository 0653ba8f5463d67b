//! The examples, which the build gathers from `static/examples/` into one file.

use js_sys::{Array, Object};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use wavestep_core::view::OpenExample;
use web_sys::{Blob, Response};

use crate::kit::dom::property;

#[derive(Clone, Default)]
pub struct Example {
    /// As in its address.
    pub name: String,
    /// What it teaches.
    pub group: &'static str,
    /// What to look at, in a line.
    pub summary: String,
    pub document: OpenExample,
    /// The address of its code object, if it is a compiled one.
    pub file: Option<String>,
}

async fn get(address: &str) -> Result<Response, JsValue> {
    let response: Response = JsFuture::from(leptos::prelude::window().fetch_with_str(address)).await?.unchecked_into();
    if response.ok() { Ok(response) } else { Err(response.into()) }
}

pub async fn fetch_file(address: &str) -> Result<Blob, JsValue> {
    JsFuture::from(get(address).await?.blob()?).await?.dyn_into()
}

/// A list in one of the site's files.
pub async fn fetch_json(address: &str) -> Result<Array, JsValue> {
    JsFuture::from(get(address).await?.json()?).await?.dyn_into()
}

pub async fn fetch() -> Result<Vec<Example>, JsValue> {
    Ok(fetch_json("examples.json").await?.iter().filter_map(|example| read(&example)).collect())
}

/// The browser parses the JSON, which spares the page a parser of its own.
fn read(example: &JsValue) -> Option<Example> {
    let text = |key| property(example, key).as_string();
    let passes = property(example, "passes").dyn_into::<Array>().unwrap_or_default();
    let view = property(example, "view").dyn_into::<Object>().unwrap_or_default();
    let setting = |key: JsValue| {
        let key = key.as_string()?;
        property(&view, &key).as_string().map(|value| (key, value))
    };
    let mut document = OpenExample {
        name: text("title")?,
        text: text("source").unwrap_or_default(),
        target: text("target"),
        wave: property(example, "wave").as_f64().map(|lanes| lanes as u32),
        launch: text("launch"),
        passes: passes.iter().filter_map(|pass| pass.as_string()).collect(),
        ..OpenExample::default()
    };
    document.view.extend(Object::keys(&view).iter().filter_map(setting));
    // The examples are read once, and stay for as long as the page does.
    let group = text("group")?.leak();
    Some(Example { name: text("name")?, group, summary: text("summary")?, document, file: text("file") })
}
