//! What the parts of a comparison share, and the slices of its runs.

use leptos::prelude::*;
use wavestep_core::view::{AdvanceRewrite, FindChange, GetPair, GetRewrite, PairView, RewriteView};

use crate::app::{App, Setting};

/// The worker looks at its clock after about so many instructions.
const STEPS_IN_A_PIECE: u64 = 2048;
/// How far a run goes that nobody asked for, since a link can start it.
const UNASKED_STEPS: u64 = 1_000_000;

#[derive(Clone, Copy)]
pub struct BeforeAfter {
    pub app: App,
    pub view: ReadSignal<RewriteView>,
    /// The selected row of the comparison.
    pub row: Setting,
    /// None unless the two sides are being stepped.
    pub(super) pair: Memo<Option<PairView>>,
    pub(super) is_stepping: RwSignal<bool>,
    /// The user has asked for the run under way.
    pub(super) is_run_wanted: RwSignal<bool>,
    pub(super) lane: RwSignal<Option<u32>>,
}

impl BeforeAfter {
    /// `row_key` is the setting that holds the selection.
    pub fn watch(app: App, row_key: &'static str) -> Self {
        let (view, is_stepping, lane) = (app.watch(|| GetRewrite), RwSignal::new(false), RwSignal::new(None));
        let watched = app.watch(move || GetPair { lane: lane.get() });
        let pair = Memo::new(move |_| watched.get().filter(|_| is_stepping.get()));
        let (row, is_run_wanted) = (app.setting(row_key, ""), RwSignal::new(false));
        let both = Self { app, view, row, pair, is_stepping, is_run_wanted, lane };
        Effect::new(move || {
            app.opened.track();
            is_run_wanted.set(false);
        });
        // Each slice changes the view's count, which brings on the next.
        Effect::new(move || {
            if both.may_run() == Some(true) {
                app.send(AdvanceRewrite { steps: STEPS_IN_A_PIECE });
            }
            if view.read().verdict.is_none() {
                is_stepping.set(false);
            }
        });
        both
    }

    pub(super) fn select(self, row: Option<usize>) {
        self.row.set(&row.map(|row| row.to_string()).unwrap_or_default());
    }

    /// Whether there is a run that may go on, or `None` if there is no run.
    pub(super) fn may_run(self) -> Option<bool> {
        self.view.read().work.map(|work| work < UNASKED_STEPS || self.is_run_wanted.get())
    }

    pub(super) fn go_to_change(self, from: Option<usize>, backward: bool) {
        let found = self.app.ask(FindChange { from, backward });
        self.app.report(async move { found.await.map(|found| self.select(found.map(|found| found.row))) });
    }
}
