//! Events: the traps, faults and interrupts of the run. Each leads to its step.

use leptos::prelude::*;
use wavestep_core::session::protocol::{EventView, GetEvents};

use crate::app::{Answer, App};
use crate::kit::text::grouped;
use crate::kit::{Scroller, VirtualList, prose, redraw_on_change};

pub fn count() -> Signal<usize> {
    let events = App::get().watch(|| GetEvents { rows: 0..0 });
    Signal::derive(move || events.read().total)
}

pub fn panel() -> AnyView {
    let app = App::get();
    let scroller = Scroller::default();
    let answer = app.try_watch(move || Some(GetEvents { rows: scroller.rows.get() }));
    let window = Memo::new(move |_| {
        let window = |answer: &Answer<GetEvents>| (answer.request.rows.start, answer.reply.clone().unwrap_or_default());
        answer.read().as_ref().map(window).unwrap_or_default()
    });
    let total = Signal::derive(move || window.read().1.total);
    let drawn = Memo::new(move |_| window.with(|(first, view)| *first..first + view.events.len()));
    let draw = move |&EventView { step, wave, ref text }: &EventView| {
        view! {
            <div role="row"><div role="gridcell">
                <button class="item" title=text.replace('`', "") on:click=move |_| app.visit(step, wave)>
                    <span class="dim">{format!("step {} ", grouped(step))}</span>{prose(text)}
                </button>
            </div></div>
        }
        .into_any()
    };
    let row = move |index: usize| {
        redraw_on_change(
            move || window.with(|(first, view)| view.events.get(index.checked_sub(*first)?).cloned()),
            draw,
        )
    };
    view! {
        <p class="empty" hidden=move || { total.get() > 0 }>"No trap, fault or interrupt so far."</p>
        <VirtualList scroller label="Events" total drawn row class:events=true attr:hidden=move || total.get() == 0 />
    }
    .into_any()
}
