//! Waves: every wave of the launch by cluster and workgroup, with its state.

use leptos::prelude::*;
use wavestep_core::view::{FollowWave, GetWaves, WaveStateView, WaveView, WorkgroupView};
use web_sys::{KeyboardEvent, MouseEvent};

use crate::app::App;
use crate::kit::dom::{self, aria};
use crate::kit::text::{counted, grouped};
use crate::kit::{Scroller, TextField, VirtualList, VirtualNode, keyed_rows, manual_link};

/// In pixels, as in the style sheet.
const WAVE_WIDTH: f64 = 18.0;
const CHARACTER_WIDTH: f64 = 6.7;
const LABEL_MARGINS: f64 = 18.0;

#[component]
pub fn Waves() -> impl IntoView {
    let app = App::get();
    let scroller = Scroller::default();
    let summary = app.watch(|| GetWaves { workgroups: 0..0 });
    let label_width =
        Memo::new(move |_| (summary.read().longest_label as f64 * CHARACTER_WIDTH + LABEL_MARGINS).ceil());
    let per_row = Memo::new(move |_| {
        let width = label_width.get() + f64::from(summary.read().waves_per_workgroup) * WAVE_WIDTH;
        let (fitting, cluster) = (((scroller.width.get() / width) as u64).max(1), summary.read().cluster_size);
        // A row never has parts of two clusters.
        if cluster > 1 {
            (1..=fitting.min(cluster)).rfind(|&count| cluster.is_multiple_of(count)).unwrap_or(1)
        } else {
            fitting
        }
    });
    let view = app.watch(move || {
        let rows = scroller.rows.get();
        GetWaves { workgroups: rows.start as u64 * per_row.get()..rows.end as u64 * per_row.get() }
    });
    let total = Memo::new(move |_| summary.read().workgroup_count.div_ceil(per_row.get()) as usize);
    let row_of = move |workgroup: u64| (workgroup / per_row.get()) as usize;
    let drawn = Memo::new(move |_| {
        view.with(|view| {
            view.workgroups
                .first()
                .zip(view.workgroups.last())
                .map_or(0..0, |(first, last)| row_of(first.index)..row_of(last.index) + 1)
        })
    });
    let followed_row = Memo::new(move |_| row_of(summary.read().followed_workgroup));
    Effect::new(move || scroller.reveal(followed_row.get()));
    let pick = move |row: usize| {
        let (view, per_row) = (view.read(), per_row.get());
        let workgroups: Vec<_> =
            view.workgroups.iter().filter(|it| it.index / per_row == row as u64).cloned().collect();
        let holds_followed = workgroups.iter().any(|workgroup| workgroup.index == view.followed_workgroup);
        Some((workgroups, holds_followed.then_some(view.followed), view.cluster_size))
    };
    let rows = keyed_rows(drawn, pick, |(workgroups, followed, cluster_size)| {
        VirtualNode::row().children(workgroups.iter().flat_map(|it| workgroup(it, *followed, *cluster_size)))
    });
    let follow = move |wave: Option<u64>| {
        if let Some(wave) = wave {
            app.send(FollowWave { wave });
        }
    };
    let on_click = move |event: MouseEvent| follow(dom::closest_number(&event, "data-wave").map(|wave| wave as u64));
    let on_key = move |event: KeyboardEvent| {
        let (followed, in_row) = untrack(|| {
            summary.with(|summary| (summary.followed, per_row.get() * u64::from(summary.waves_per_workgroup)))
        });
        let wave = match event.key().as_str() {
            "ArrowLeft" => followed.checked_sub(1),
            "ArrowRight" => followed.checked_add(1),
            "ArrowUp" => followed.checked_sub(in_row),
            "ArrowDown" => followed.checked_add(in_row),
            _ => return,
        };
        follow(wave.filter(|&wave| wave < summary.read_untracked().wave_count));
        event.prevent_default();
    };
    let dispatch = move || summary.read().dispatch.clone();
    let clusters = move || summary.read().clusters.clone();
    let counts = move || {
        summary.with(|it| format!("{} in {}", counted(it.wave_count, "wave"), counted(it.workgroup_count, "workgroup")))
    };
    view! {
        <section
            class="pane waves" aria-label="Waves" style=("--label", move || format!("{}px", label_width.get() as u32))
        >
            <div class="toolbar">
                <h2>"Waves"</h2>
                <span class="dim" title=counts>{move || counted(summary.read().wave_count, "wave")}</span>
                <span class="spacer" />
                <label>
                    "Follow "
                    <TextField
                        label="Follow wave" value=Signal::derive(move || grouped(summary.read().followed))
                        reverts=true on_change=move |text: String| follow(app.number_in(&text))
                    />
                </label>
                {manual_link("Waves", "tour/#run-it-both-ways")}
            </div>
            <p class="dispatch clipped" title=dispatch hidden=move || dispatch().is_none()>{dispatch}</p>
            <p class="dispatch clipped" title=clusters hidden=move || clusters().is_none()>{clusters}</p>
            <VirtualList scroller label="Workgroups" total drawn rows on:click=on_click on:keydown=on_key />
        </section>
    }
}

fn workgroup(workgroup: &WorkgroupView, followed: Option<u64>, cluster_size: u64) -> impl Iterator<Item = VirtualNode> {
    let wave = move |&WaveView { wave, state }: &WaveView| {
        let name = format!("wave {wave}, {}", state.label());
        let (class, sign) = look(state);
        VirtualNode::cell(class)
            .attr("data-wave", wave.to_string())
            .attr("aria-label", name.clone())
            .attr("title", name)
            .attr("aria-selected", aria(followed == Some(wave)))
            .text(sign)
    };
    let (cluster, rank) = (workgroup.index / cluster_size.max(1), workgroup.index % cluster_size.max(1));
    let label = match (cluster_size > 1, cluster % 2) {
        (false, _) => VirtualNode::span(""),
        (true, parity) => VirtualNode::span(["", "odd-cluster"][parity as usize])
            .attr("title", format!("rank {rank} of cluster {cluster}"))
            .attr("data-rank", rank.to_string()),
    };
    let label = label.attr("role", "rowheader").text(workgroup.label.clone());
    [label].into_iter().chain(workgroup.waves.iter().map(wave))
}

fn look(state: WaveStateView) -> (&'static str, &'static str) {
    match state {
        WaveStateView::NotStarted => ("waiting", ""),
        WaveStateView::Running => ("running", "▸"),
        WaveStateView::AtBarrier => ("held", "‖"),
        WaveStateView::AtClusterBarrier => ("held", "C"),
        WaveStateView::InHandler => ("held", "T"),
        WaveStateView::Halted => ("stopped", "■"),
        WaveStateView::Faulted => ("stopped", "×"),
        WaveStateView::Ended => ("ended", "✓"),
    }
}
