//! How a buffer ends up: against its expected values, and how much of it nothing writes.

use crate::analysis::differences::abs_error;
use crate::api::expectation::{Expectation, show};
use crate::api::results::{Results, UNASKED_STEPS};
use crate::api::state::MemoryRegion;
use crate::machine::{self, Region};
use crate::text::{grouped, serde_name, short_float};
use crate::view::pace::BACKGROUND_SLICE_MS;
use crate::view::*;

/// The page's setting that shows the error map.
const SHOWS_ERRORS: &str = "memory.error-map";

impl Session {
    pub(in crate::view) fn expectations(&self) -> &[Expectation] {
        self.plan.as_ref().map_or(&[], |plan| plan.expectations())
    }

    fn shows_error_map(&self) -> bool {
        self.document.view.get(SHOWS_ERRORS).is_some_and(|it| it == "true")
    }

    /// Carries the background run on. Says whether it has more to do, and whether there is news.
    pub(in crate::view) fn advance_results(&mut self, budget: u64) -> (bool, bool) {
        let slice = self.slice(BACKGROUND_SLICE_MS);
        let is_wanted = !self.expectations().is_empty() || self.shows_error_map();
        let (true, Ok(debugger), Ok(plan)) = (is_wanted, &self.debugger, &self.plan) else {
            return (false, false);
        };
        let mut has_news = self.results.advance(debugger, plan.expectations(), budget);
        while self.results.is_busy(debugger) && slice.has_time() {
            has_news |= self.results.advance(debugger, plan.expectations(), budget);
        }
        if has_news {
            self.map_cache = Default::default();
        }
        (self.results.is_busy(debugger), has_news)
    }

    /// Why the results are not known.
    pub(in crate::view) fn results_pending(&self) -> String {
        match self.debugger().is_ok_and(|debugger| self.results.is_busy(debugger)) {
            true => "Running to the end for the results…".into(),
            false => format!("The run takes over {} steps: run it to the end for its results.", grouped(UNASKED_STEPS)),
        }
    }
}

fn summary(results: &Results, buffer: &Region) -> String {
    let (count, compared) =
        (buffer.shape().count(), results.compared(&buffer.name).map(|it| it.comparison.differences));
    let ending = match results.end.status() {
        machine::Status::Completed => None,
        status => Some(format!("The run ends as `{}`.", serde_name(status))),
    };
    let verdict = compared.map(|found| {
        let verdict = match found.mismatches {
            0 => format!("All {} elements end up right", grouped(count)),
            1 => format!("1 of {} elements ends up wrong", grouped(count)),
            wrong => format!("{} of {} elements end up wrong", grouped(wrong), grouped(count)),
        };
        match found.max_abs_error {
            0.0 => format!("{verdict}."),
            f64::INFINITY => format!("{verdict}, with a NaN or an infinity on one side."),
            error => format!("{verdict}, off by up to {}.", short_float(error)),
        }
    });
    let unwritten = match results.unwritten(buffer.address).map(|set| set.count_ones(..) as u64) {
        None => Some("Looking for elements that nothing writes…".into()),
        Some(0) => compared.is_none().then(|| "Every element is written.".into()),
        Some(all) if all == count => Some("Nothing writes this buffer.".into()),
        Some(1) => Some("Nothing writes 1 element.".into()),
        Some(some) => Some(format!("Nothing writes {} elements.", grouped(some))),
    };
    [ending, verdict, unwritten].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// What becomes of one element.
fn fate(session: &Session, results: &Results, buffer: &Region, index: u64) -> Option<String> {
    let name = buffer.shape().element_name(&buffer.name, index);
    let is_unwritten = results.unwritten(buffer.address).is_some_and(|set| set.contains(index as usize));
    let Some(expectation) = session.expectations().iter().find(|it| it.buffer == *buffer.name) else {
        return is_unwritten.then(|| format!("Nothing writes `{name}`."));
    };
    let [actual, expected] = expectation.pair(&results.end, index)?;
    let is_wrong = results.compared(&buffer.name)?.errors.get(index as usize).is_some_and(|&level| level > 0);
    let verdict = match is_wrong {
        true => format!(" and should be {}", show(expected)),
        false if abs_error(actual, expected) == 0.0 => ", as expected".into(),
        false => format!(", near enough to {}", show(expected)),
    };
    Some(format!(
        "`{name}` {} {}{verdict}.",
        if is_unwritten { "is never written: it stays" } else { "ends as" },
        show(actual)
    ))
}

impl Handle for GetResults {
    fn handle(self, session: &mut Session) -> Result<ResultsView, Failure> {
        let is_expected = session.expectations().iter().any(|it| it.buffer == self.region);
        let buffer = session.debugger()?.machine().buffer_region(&self.region);
        let Some(buffer) = buffer.filter(|_| is_expected || session.shows_error_map()) else {
            return Ok(ResultsView::default());
        };
        let Some(results) = session.final_results() else {
            return Ok(ResultsView { summary: session.results_pending(), ..ResultsView::default() });
        };
        let index = self.selected.filter(|&offset| offset < buffer.size).map(|it| it / buffer.element.size() as u64);
        Ok(ResultsView {
            mismatches: results.compared(&self.region).map(|it| it.comparison.differences.mismatches),
            summary: summary(results, buffer),
            selected: index.and_then(|index| fate(session, results, buffer, index)).unwrap_or_default(),
        })
    }
}

impl Handle for FindMismatch {
    fn handle(self, session: &mut Session) -> Result<Option<(u64, Location)>, Failure> {
        let debugger = session.debugger()?;
        let Some(buffer) = debugger.machine().buffer_region(&self.region) else { return Ok(None) };
        let (region, size) = (MemoryRegion::Global(buffer), buffer.element.size() as u64);
        let errors = session.marks(region).errors;
        let (index_of, is_wrong) =
            (|offset: u64| (offset / size).min(errors.len() as u64) as usize, |&at: &usize| errors[at] > 0);
        let found = match self.place {
            MismatchPlace::After(offset) => {
                let start = offset.map_or(0, |offset| (index_of(offset) + 1).min(errors.len()));
                (start..errors.len()).chain(0..start).find(is_wrong)
            }
            MismatchPlace::Before(offset) => {
                let end = offset.map_or(0, index_of);
                (end..errors.len()).chain(0..end).rfind(is_wrong)
            }
            MismatchPlace::InPoint(grid, point) => {
                let cells = grid.cells(point).flatten().take_while(|&at| at < errors.len());
                cells.filter(is_wrong).min_by_key(|&at| !errors[at])
            }
        };
        let offset = found.map(|index| index as u64 * size);
        Ok(offset.map(|offset| (offset, region.location(debugger.machine(), offset, size as u32))))
    }
}
