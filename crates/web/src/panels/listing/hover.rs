//! The value of the register under the pointer.

use std::ops::Range;

use leptos::prelude::*;
use wavestep_core::view::{GetHover, TokenKind};
use web_sys::Event;

use crate::app::App;
use crate::kit::dom;

#[derive(Clone, PartialEq)]
pub struct Hovered {
    name: String,
    pub ids: Range<u32>,
    /// The listing's right edge, where the tooltip hides no other use of the register, and the token's top and bottom.
    edges: [i32; 3],
}

impl Hovered {
    pub fn of(token: TokenKind, event: &Event) -> Option<Self> {
        let TokenKind::Register { name, ids, .. } = token else { return None };
        let bounds = dom::closest(event, "data-token")?.get_bounding_client_rect();
        let right = dom::closest(event, "aria-rowcount")?.get_bounding_client_rect().right();
        Some(Self { name, ids, edges: [right, bounds.top(), bounds.bottom()].map(|edge| edge as i32) })
    }
}

#[component]
pub fn Tooltip(hovered: RwSignal<Option<Hovered>>) -> impl IntoView {
    let answer = App::get().try_watch(move || Some(GetHover { register: hovered.read().as_ref()?.name.clone() }));
    move || {
        let Hovered { name, edges: [right, top, bottom], .. } = hovered.get()?;
        let answer = answer.read();
        let hover = answer.as_ref().filter(|answer| answer.request.register == name)?.reply.clone().ok()??;
        let is_above = f64::from(top) > window().inner_height().ok()?.as_f64()? / 2.0;
        Some(view! {
            <div
                role="tooltip" class="tooltip" class:above=is_above
                style:left=format!("{right}px") style:top=format!("{}px", if is_above { bottom } else { top })
            >
                <b>{hover.title}</b>
                <pre>{hover.lines.join("\n")}</pre>
            </div>
        })
    }
}
