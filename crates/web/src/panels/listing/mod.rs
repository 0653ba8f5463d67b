//! The Listing: one row for each instruction, with the PCs, breakpoints, branches, waits, live registers and costs.

pub(super) mod arrows;
mod hover;
mod row;
mod search;

use leptos::prelude::*;
use wavestep_core::view::{GetListing, ListingView, Peak, RunCommand, ToggleBreakpoint, TokenKind, UNFOLDED};
use web_sys::{Event, KeyboardEvent, MouseEvent};

use self::hover::{Hovered, Tooltip};
use self::row::{InstructionRow, ShownSource};
pub use self::search::SEARCH_FIELD;
use self::search::Search;
use crate::app::App;
use crate::kit::text::counted;
use crate::kit::{Checkbox, Scroller, VirtualList, dom, keyed_children};
use crate::panels::profile::shows_bars;

/// The `id` of the list.
pub const ROWS: &str = "listing-rows";
/// Unless the user says otherwise, a listing narrower than this many pixels leaves out the machine words.
const ROOM_FOR_WORDS: f64 = 660.0;

#[component]
pub fn Listing() -> impl IntoView {
    let app = App::get();
    let scroller = Scroller::default();
    let view = app.watch(move || GetListing { rows: scroller.rows.get() });
    let total = Memo::new(move |_| view.read().total);
    let drawn = Memo::new(move |_| view.with(|view| view.first..view.first + view.rows.len()));
    let selected = Memo::new(move |_| app.selected_row());
    let hovered = RwSignal::new(None::<Hovered>);
    let words = app.setting("listing.words", "");
    let shows_words = Memo::new(move |_| words.parsed().unwrap_or(scroller.width.get() >= ROOM_FOR_WORDS));
    follow(app, scroller, view);
    // An element under the pointer may come to show another row.
    Effect::new(move || drawn.with(|_| hovered.maybe_update(|hovered| hovered.take().is_some())));
    let source = Memo::new(move |_| {
        let file = app.lines.shown.get()?;
        let selected = app.selected_line().filter(|at| at.file == file).map(|at| at.line);
        Some(ShownSource { file, linked: app.lines.hovered.get().or(selected) })
    });
    let pick = move || {
        let hovered = hovered.read();
        InstructionRow::all(&view.read(), selected.get(), hovered.as_ref().map(|it| &it.ids), source.read().as_ref())
    };
    let rows = keyed_children(pick, InstructionRow::draw);
    let on_click = move |event: MouseEvent| {
        let Some(row) = dom::closest_number(&event, "data-row") else { return };
        match token_at(&view.read_untracked(), &event) {
            _ if dom::closest(&event, "data-gutter").is_some() => app.send(ToggleBreakpoint { row }),
            _ if dom::closest(&event, "data-fold").is_some() => _ = fold(app, view, row, |is_open| !is_open),
            _ if dom::closest(&event, "data-problem").is_some() => app.set("dock", ""),
            _ if dom::closest(&event, "data-waste").is_some() => {
                app.select_row(Some(row));
                app.show_tab("profile");
            }
            Some(TokenKind::Label(Some(target))) => app.select_row(Some(target)),
            _ => app.select_row(Some(row)),
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let from = selected.get_untracked().or(app.status.read_untracked().pc_row).unwrap_or(0);
        match event.key().as_str() {
            " " => app.send(ToggleBreakpoint { row: from }),
            "Enter" => app.go(RunCommand::RunToRow(from)),
            "Escape" => app.select_row(None),
            "ArrowRight" if fold(app, view, from, |_| true) => {}
            "ArrowLeft" if fold(app, view, from, |_| false) => {}
            _ => {
                let folding = view.read_untracked().folding.clone();
                let Some(position) = scroller.row_after(&event, folding.position_of(from)) else { return };
                app.select_row(Some(folding.row_at(position)));
            }
        }
        event.prevent_default();
    };
    let on_hover = move |event: MouseEvent| {
        let now = token_at(&view.read_untracked(), &event).and_then(|token| Hovered::of(token, &event));
        hovered.maybe_update(|hovered| std::mem::replace(hovered, now.clone()) != now);
        app.lines.hover(dom::closest_number(&event, "data-line").map(|line| line as u32));
    };
    let on_leave = move |_: MouseEvent| {
        hovered.set(None);
        app.lines.hover(None);
    };
    let peak = Memo::new(move |_| view.read().peak);
    let go_to_peak = move |_| app.select_row(peak.get_untracked().map(|peak| peak.row));
    let peak_link = move |Peak { vgprs, agprs, .. }| {
        let label = format!("Peak {}{}", counted(vgprs.into(), "VGPR"), row::and_agprs(agprs));
        view! { <button class="link" title="Go to the most live registers" on:click=go_to_peak>{label}</button> }
    };
    let digits = Memo::new(move |_| view.read().rows.iter().map(|row| row.address.len()).max().unwrap_or(0));
    let (has_bars, has_agprs) = (shows_bars(app), Memo::new(move |_| view.read().most_live[1] > 0));
    let heading = Memo::new(move |_| view.read().heat_heading.clone());
    let active =
        move || selected.get().filter(|&row| view.read().rows.iter().any(|drawn| drawn.row == row)).map(row::id);
    view! {
        <section
            class="pane listing" class:wordless=move || !shows_words.get()
            class:with-heat=has_bars class:with-agprs=has_agprs
            class:with-source=move || app.lines.shown.read().is_some() aria-label="Listing"
            style=("--digits", move || digits.get().to_string())
        >
            <div class="toolbar">
                <Checkbox label="Words" checked=shows_words on_change=words.flag_setter() />
                {move || peak.get().map(peak_link)}
                <span class="spacer" />
                <Search />
            </div>
            <p class="empty" hidden=move || { total.get() > 0 }>"The instructions appear here."</p>
            <VirtualList
                scroller label="Instructions" total drawn rows header=move || row::header(heading)
                attr:id=ROWS attr:aria-activedescendant=active attr:hidden=move || total.get() == 0
                on:click=on_click on:keydown=on_key on:mouseover=on_hover on:mouseleave=on_leave
            />
            <Tooltip hovered />
        </section>
    }
}

/// Keeps the PC on screen as it moves, and the selection. Both come with the view, so that they agree with its folds.
fn follow(app: App, scroller: Scroller, view: ReadSignal<ListingView>) {
    let reveal = move |row: usize| scroller.reveal(view.read_untracked().folding.position_of(row));
    let (followed, selected) = (Memo::new(move |_| view.read().followed), Memo::new(move |_| view.read().selected));
    Effect::new(move || {
        app.opened.track();
        reveal(untrack(|| app.selected_row()).unwrap_or(0));
    });
    Effect::new(move || {
        app.opened.track();
        followed.get().into_iter().for_each(|(row, _)| reveal(row));
    });
    Effect::new(move || selected.get().into_iter().for_each(reveal));
    // Otherwise it would close under the pointer at the next click.
    let entered = Memo::new(move |_| view.read().selected_fold);
    Effect::new(move || entered.get().into_iter().for_each(|head| set_unfolded(app, head, true)));
}

fn set_unfolded(app: App, head: usize, is_open: bool) {
    let (known, head) = (app.setting_now(UNFOLDED), head.to_string());
    let others = known.split_whitespace().filter(|other| *other != head);
    app.set(UNFOLDED, &others.chain(is_open.then_some(&*head)).collect::<Vec<_>>().join(" "));
}

/// Opens or closes the fold below a row, and says whether that was a change.
fn fold(app: App, view: ReadSignal<ListingView>, head: usize, opens: fn(bool) -> bool) -> bool {
    let is_open =
        view.with_untracked(|view| Some(view.rows.iter().find(|row| row.row == head)?.fold.as_ref()?.is_open));
    let Some(is_open) = is_open.filter(|&is_open| opens(is_open) != is_open) else { return false };
    app.select_row(Some(head));
    set_unfolded(app, head, !is_open);
    true
}

fn token_at(view: &ListingView, event: &Event) -> Option<TokenKind> {
    let row = dom::closest_number(event, "data-row")?;
    let tokens = &view.rows.iter().find(|drawn| drawn.row == row)?.tokens;
    Some(tokens.get(dom::closest_number(event, "data-token")?)?.kind.clone())
}
