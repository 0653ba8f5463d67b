//! The profile's figures: each kernel's occupancy, the counts by loop and line, and the instruction mix.

use leptos::prelude::*;
use wavestep_core::view::{CostRow, KernelView, MixView, ProfileView};

use crate::app::App;
use crate::panels::place;

pub fn kernels(view: ReadSignal<ProfileView>) -> AnyView {
    let own = Memo::new(move |_| view.read().kernels.clone());
    let others = Memo::new(move |_| view.read().other_kernels.clone());
    view! {
        <section aria-label="Occupancy" hidden=move || view.with(|it| it.scope.is_empty() && it.kernels.is_empty())>
            <h3>"Resources and occupancy"</h3>
            {move || own.get().into_iter().map(kernel).collect_view()}
            <p hidden=move || !own.read().is_empty()>"Unknown, since this code has no kernel descriptor."</p>
            <details hidden=move || others.read().is_empty()>
                <summary>"Other kernels of this program"</summary>
                {move || others.get().into_iter().map(kernel).collect_view()}
            </details>
        </section>
    }
    .into_any()
}

fn kernel(KernelView { name, part, resources, waves, occupancy }: KernelView) -> AnyView {
    let (waves, most) = waves.unwrap_or_default();
    let title = name.clone();
    view! {
        <div class="kernel">
            <b class="mono clipped" title=title>{name}</b>
            <p class="dim">{part}</p>
            <p>{resources}</p>
            <div class="slots" aria-hidden="true">
                {(0..most).map(|slot| view! { <span class:filled={slot < waves} /> }).collect_view()}
            </div>
            <p>{occupancy}</p>
        </div>
    }
    .into_any()
}

pub fn counts(app: App, view: ReadSignal<ProfileView>) -> AnyView {
    let table = Memo::new(move |_| view.with(|view| (view.columns.clone(), view.rows.clone())));
    let heading = |(heading, meaning): (String, String)| view! { <th scope="col" title=meaning>{heading}</th> };
    let row = move |CostRow { title, place, depth, cells }| {
        let is_sum = !title.is_empty();
        view! {
            <tr class:sum=is_sum>
                <th scope="row" style:padding-left=format!("{}ch", depth.min(4))>
                    {title} " " {place.map(|place| place::row_link(app, place))}
                </th>
                {cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}
            </tr>
        }
    };
    view! {
        <section>
            <h3>"The costliest loops and lines"</h3>
            <div class="sideways" role="group" aria-label="Counts" tabindex="0">
                <table class="data counts" aria-label="The costliest loops and lines">
                    <thead><tr><td /> {move || table.get().0.into_iter().map(heading).collect_view()}</tr></thead>
                    <tbody>{move || table.get().1.into_iter().map(row).collect_view()}</tbody>
                </table>
            </div>
        </section>
    }
    .into_any()
}

pub fn mix(view: ReadSignal<ProfileView>) -> AnyView {
    let mix = Memo::new(move |_| view.read().mix.clone());
    let row = |MixView { label, runs, percent, bar }| {
        view! {
            <tr>
                <th scope="row">{label}</th> <td>{runs}</td> <td>{percent}</td>
                <td class="bar" style:background-size=format!("{bar}% 10px") />
            </tr>
        }
    };
    view! {
        <section>
            <h3>"Instruction mix"</h3>
            <table class="data counts mix" aria-label="Instruction mix">
                <tbody>{move || mix.get().into_iter().map(row).collect_view()}</tbody>
            </table>
        </section>
    }
    .into_any()
}
