//! A view that is drawn again only when what it shows has changed.

use leptos::prelude::*;

/// Draws what `pick` gives, and again only when that differs. The elements are kept, and with them the focus.
pub fn redraw_on_change<T: PartialEq + Send + Sync + 'static>(
    pick: impl Fn() -> Option<T> + Send + Sync + 'static,
    draw: impl Fn(&T) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let picked = Memo::new(move |_| pick());
    (move || picked.read().as_ref().map(&draw)).into_any()
}
