//! The examples, which the build gathers from `static/examples/` into one file.

use js_sys::{Array, Object};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use wavestep_core::view::OpenExample;
use web_sys::Response;

use crate::kit::dom::property;

#[derive(Clone, Default)]
pub struct Example {
    /// What to look at, in a line.
    pub summary: String,
    pub document: OpenExample,
}

pub async fn fetch() -> Result<Vec<Example>, JsValue> {
    let response: Response =
        JsFuture::from(leptos::prelude::window().fetch_with_str("examples.json")).await?.unchecked_into();
    let examples: Array = JsFuture::from(response.json()?).await?.dyn_into()?;
    Ok(examples.iter().filter_map(|example| read(&example)).collect())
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
        text: text("source")?,
        target: text("target"),
        wave: property(example, "wave").as_f64().map(|lanes| lanes as u32),
        launch: text("launch"),
        passes: passes.iter().filter_map(|pass| pass.as_string()).collect(),
        ..OpenExample::default()
    };
    document.view.extend(Object::keys(&view).iter().filter_map(setting));
    Some(Example { summary: text("summary")?, document })
}
