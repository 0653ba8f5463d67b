//! The Breakpoints panel: breakpoints and watchpoints.

pub(super) mod messages;
pub(super) mod placing;

pub use self::messages::*;
use self::placing::id_of;
use super::common::locations;
use super::state::anchors::MAX_STOPS;
use crate::api::includes::base_name;
use crate::api::stops;
use crate::debugger::Location;
use crate::document::{Anchored, Breakpoint, Conditional, LineBreakpoint, Lost};
use crate::text::clipped;
use crate::view::*;

const MAX_QUOTE: usize = 120;

impl Session {
    /// What is wrong with a stored breakpoint that is not in the listing.
    fn absence(&self, breakpoint: Breakpoint) -> String {
        match (breakpoint, self.site_of(breakpoint)) {
            (Breakpoint::Line { line, .. }, None) => format!("line {line}, which has no instruction at present"),
            (_, site) => format!("{}, outside this listing", site.map(|it| self.whereabouts(it)).unwrap_or_default()),
        }
    }

    fn stop_view<T: serde::Serialize>(&self, stored: &Conditional<T>, kind: StopKind, label: String) -> StopView {
        let (id, condition) = (id_of(&stored.at), stored.condition.clone());
        let error = self.stop_notes.errors.get(&id).cloned();
        StopView { id, kind, label, row: None, line: None, source: None, condition, error }
    }
}

fn add<T>(items: &mut Vec<T>, item: T) -> Result<(), Failure> {
    if items.len() >= MAX_STOPS {
        return Err(format!("There can be at most {MAX_STOPS}: remove some first.").into());
    }
    items.push(item);
    Ok(())
}

impl Handle for ToggleBreakpoint {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let site = session.rows.site_from(self.row).ok_or_else(|| Failure::new("There is no instruction here."))?;
        let stored = &session.document.breakpoints;
        let mut others: Vec<_> = stored.iter().filter(|it| session.site_of(it.at) != Some(site)).cloned().collect();
        if others.len() == stored.len() {
            add(&mut others, session.breakpoint_at(site).into())?;
        }
        session.document.breakpoints = others;
        session.stops_changed();
        Ok(())
    }
}

impl Handle for ToggleLineBreakpoint {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let mut at = LineBreakpoint { file: self.file, line: self.line };
        // One whose code has gone must come off too.
        if session.document.line_breakpoints.iter().all(|stored| stored.at != at) {
            at.line = stops::find_line(session.code()?, &at.file, at.line)?.line;
        }
        let stored = &mut session.document.line_breakpoints;
        if stored.extract_if(.., |stored| stored.at == at).count() == 0 {
            add(stored, at.into())?;
        }
        session.stops_changed();
        Ok(())
    }
}

impl Handle for GetLineBreakpoints {
    fn handle(self, session: &mut Session) -> Result<Vec<u32>, Failure> {
        let stored = session.document.line_breakpoints.iter().take(MAX_STOPS);
        let mut lines: Vec<_> = stored.filter(|it| it.at.file == self.file).map(|it| it.at.line).collect();
        lines.sort_unstable();
        Ok(lines)
    }
}

impl Handle for SetCondition {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        fn find<'a, T: serde::Serialize>(stored: &'a mut [Conditional<T>], id: &str) -> Option<&'a mut String> {
            stored.iter_mut().find(|it| id_of(&it.at) == id).map(|it| &mut it.condition)
        }
        let document = &mut session.document;
        let condition = find(&mut document.breakpoints, &self.id)
            .or(find(&mut document.line_breakpoints, &self.id))
            .or(find(&mut document.watchpoints, &self.id));
        // A field hands its text in as it goes away with its breakpoint.
        condition.into_iter().for_each(|condition| *condition = self.text.trim().into());
        session.stops_changed();
        Ok(())
    }
}

impl Handle for SetWatchpoint {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let debugger = session.debugger.as_ref().map_err(Failure::new)?;
        let (location, watchpoints) = (self.location.canonical(debugger.machine()), &mut session.document.watchpoints);
        if !self.is_watched {
            watchpoints.retain(|watched| !watched.at.overlaps(location, debugger.machine()));
        } else if watchpoints.iter().all(|watched| watched.at.canonical(debugger.machine()) != location) {
            add(watchpoints, location.into())?;
        }
        session.stops_changed();
        Ok(())
    }
}

impl Handle for RemoveStop {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let document = &mut session.document;
        document.breakpoints.retain(|it| id_of(&it.at) != self.id);
        document.line_breakpoints.retain(|it| id_of(&it.at) != self.id);
        document.watchpoints.retain(|it| id_of(&it.at) != self.id);
        document.lost.retain(|it| id_of(it) != self.id);
        session.stops_changed();
        Ok(())
    }
}

impl Handle for ClearStops {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.document.breakpoints.clear();
        session.document.line_breakpoints.clear();
        session.document.watchpoints.clear();
        session.document.lost.retain(|lost| matches!(lost.item, Anchored::Assertion(_)));
        session.stops_changed();
        Ok(())
    }
}

impl Handle for GetStops {
    fn handle(self, session: &mut Session) -> Result<Vec<StopView>, Failure> {
        let breakpoint = |stored: &Conditional<Breakpoint>| {
            let site = session.site_of(stored.at);
            let row = site.and_then(|site| session.rows.row_of(site));
            let label = match site.zip(row) {
                Some((site, row)) => format!("{}: {}", session.whereabouts(site), session.rows.text(row)),
                None => session.absence(stored.at),
            };
            let line = site.and_then(|site| session.line_of(site));
            StopView { row, line, ..session.stop_view(stored, StopKind::Breakpoint, label) }
        };
        let on_line = |stored: &Conditional<LineBreakpoint>| {
            let (LineBreakpoint { file, line }, site) =
                (&stored.at, session.stop_notes.line_starts.get(&id_of(&stored.at)));
            let absence = if site.is_none() { ", which has no code at present" } else { "" };
            let label = format!("{}:{line}{absence}", clipped(base_name(file), MAX_QUOTE));
            let (row, source) =
                (site.and_then(|&site| session.rows.row_of(site)), Some(FileLine { file: file.clone(), line: *line }));
            StopView { row, source, ..session.stop_view(stored, StopKind::Breakpoint, label) }
        };
        let watchpoint = |stored: &Conditional<Location>| {
            let (machine, location) = (session.debugger().ok()?.machine(), stored.at);
            let owner = match location {
                Location::Register { wave, .. } | Location::Scratch { wave, .. } => format!(" of wave {wave}"),
                Location::Lds { wave, .. } => {
                    format!(" of workgroup {}", machine.grid().workgroup_of(wave).unwrap_or(wave))
                }
                Location::Global { .. } => String::new(),
            };
            Some(session.stop_view(stored, StopKind::Watchpoint, locations::label_of(machine, location) + &owner))
        };
        let lost = |lost: &Lost| {
            let what = match &lost.item {
                Anchored::Breakpoint(_) => "breakpoint".into(),
                Anchored::Assertion(pass) => format!("assertion{}", pass.split_once(',').map_or("", |it| it.1)),
            };
            let label = format!("{what} at {}", clipped(&lost.anchor.code, MAX_QUOTE));
            session.stop_view(&Conditional::from(lost), StopKind::Lost, label)
        };
        let breakpoints = session.document.breakpoints.iter().take(MAX_STOPS).map(breakpoint);
        let lost = session.document.lost.iter().take(MAX_STOPS).map(lost);
        let on_lines = session.document.line_breakpoints.iter().take(MAX_STOPS).map(on_line);
        let watchpoints = session.document.watchpoints.iter().take(MAX_STOPS).filter_map(watchpoint);
        Ok(on_lines.chain(breakpoints).chain(watchpoints).chain(lost).collect())
    }
}
