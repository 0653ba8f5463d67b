//! The way from a panel to its section of the manual.

use leptos::prelude::*;

use super::Icon;

/// `place` is a page of `docs/` as a folder, and perhaps an anchor: `tour/#the-graph`. It opens beside the work.
pub fn manual_link(panel: &str, place: &str) -> AnyView {
    let (title, href) = (format!("{panel} in the manual"), format!("manual/{place}"));
    view! { <a class="manual-link" title=title href=href target="_blank">{Icon::Help.view()}</a> }.into_any()
}
