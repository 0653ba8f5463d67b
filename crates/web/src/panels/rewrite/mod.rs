//! The Rewrite mode: the passes, and the program before and after them.

mod assertion;
mod passes;

use leptos::prelude::*;
use wavestep_core::view::DownloadRewritten;

use super::before_after::{BeforeAfter, comparison, figures};
use crate::app::App;

pub fn panel() -> AnyView {
    let app = App::get();
    let both = BeforeAfter::watch(app, "rewrite.row");
    let download = view! {
        <button disabled=move || !both.view.read().is_ready on:click=move |_| app.download(DownloadRewritten)>
            "Download code object"
        </button>
    };
    view! {
        <div class="pane beside">
            <section class="pane passes" aria-label="Passes">{passes::list(both)}</section>
            {figures(both, "rewrite.only-changes", "true")}
        </div>
        <section class="pane" aria-label="Comparison">{comparison(both, ().into_any(), download.into_any())}</section>
    }
    .into_any()
}
