//! The Breakpoints panel: breakpoints and watchpoints.

use super::common::locations;
use super::message::{messages, requests};
use super::state::anchors::{MAX_STOPS, by_address};
use crate::api::{CodeAddress, CodePart};
use crate::debugger::{Breakpoints, Location};
use crate::document::{Anchored, Breakpoint, Lost};
use crate::text::clipped;
use crate::view::*;

requests! {
    ToggleBreakpoint => ();
    SetWatchpoint => ();
    RemoveStop => ();
    GetStops => Vec<StopView>;
    ClearStops => ();
}

messages! {
    pub struct ToggleBreakpoint {
        pub row: usize,
    }

    /// A watchpoint stops a run at each instruction that writes the value. Clearing one clears all that overlap it.
    pub struct SetWatchpoint {
        pub location: Location,
        pub is_watched: bool,
    }

    pub struct GetStops;

    pub struct RemoveStop {
        pub id: String,
    }

    pub struct ClearStops;

    #[derive(Eq, Hash)]
    pub struct StopView {
        pub id: String,
        pub kind: StopKind,
        pub label: String,
        pub row: Option<usize>,
        pub line: Option<u32>,
    }

    #[derive(Copy, Eq, Hash)]
    pub enum StopKind {
        Breakpoint,
        Watchpoint,
        /// A breakpoint or an assertion whose instruction is gone.
        Lost,
    }
}

const MAX_QUOTE: usize = 120;

impl Session {
    /// The addresses of a source line's instructions.
    pub(super) fn line_addresses(&self, line: u32) -> impl Iterator<Item = u64> {
        let lines = self.code.iter().flat_map(|code| &code.program().lines);
        lines.filter(move |source| source.line == line).map(|source| source.address)
    }

    pub(super) fn site_of(&self, breakpoint: Breakpoint) -> Option<CodeAddress> {
        let (part, address) = match breakpoint {
            Breakpoint::Line { line, instruction } => {
                (CodePart::Program, self.line_addresses(line).nth(instruction as usize)?)
            }
            Breakpoint::Program(address) => (CodePart::Program, address),
            Breakpoint::Handler(address) => (CodePart::Handler, address),
        };
        Some(CodeAddress { part, address })
    }

    fn breakpoint_at(&self, site: CodeAddress) -> Breakpoint {
        self.own_line(site).map_or(by_address(site), |line| Breakpoint::Line { line, instruction: 0 })
    }

    /// What is wrong with a stored breakpoint that is not in the listing.
    fn absence(&self, breakpoint: Breakpoint) -> String {
        match (breakpoint, self.site_of(breakpoint)) {
            (Breakpoint::Line { line, .. }, None) => format!("line {line}, which has no instruction at present"),
            (_, site) => format!("{}, outside this listing", site.map(|it| self.whereabouts(it)).unwrap_or_default()),
        }
    }

    pub(super) fn watchpoints(&self) -> impl Iterator<Item = Location> {
        self.document.watchpoints.iter().copied().take(MAX_STOPS)
    }

    pub(super) fn stops_changed(&mut self) {
        let stored = self.document.breakpoints.iter().take(MAX_STOPS);
        self.breakpoints = stored.filter_map(|&breakpoint| self.site_of(breakpoint)).collect();
        let breakpoints = self.breakpoints.iter().copied().map(CodeAddress::pc).collect();
        let stops = Breakpoints { addresses: breakpoints, watches: self.watchpoints().collect() };
        if let Ok(debugger) = self.debugger_mut() {
            debugger.set_breakpoints(stops);
        }
    }
}

fn add<T>(items: &mut Vec<T>, item: T) -> Result<(), Failure> {
    if items.len() >= MAX_STOPS {
        return Err(format!("There can be at most {MAX_STOPS}: remove some first.").into());
    }
    items.push(item);
    Ok(())
}

/// Names a stored item whatever else has changed since it was listed.
fn id_of(item: &impl serde::Serialize) -> String {
    serde_json::json!(item).to_string()
}

impl Handle for ToggleBreakpoint {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let site = session.rows.site_from(self.row).ok_or_else(|| Failure::new("There is no instruction here."))?;
        let stored = &session.document.breakpoints;
        let mut others: Vec<_> = stored.iter().copied().filter(|&it| session.site_of(it) != Some(site)).collect();
        if others.len() == stored.len() {
            add(&mut others, session.breakpoint_at(site))?;
        }
        session.document.breakpoints = others;
        session.stops_changed();
        Ok(())
    }
}

impl Handle for SetWatchpoint {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let debugger = session.debugger.as_ref().map_err(Failure::new)?;
        let (location, watchpoints) = (self.location.canonical(debugger.machine()), &mut session.document.watchpoints);
        if !self.is_watched {
            watchpoints.retain(|watched| !watched.overlaps(location, debugger.machine()));
        } else if watchpoints.iter().all(|watched| watched.canonical(debugger.machine()) != location) {
            add(watchpoints, location)?;
        }
        session.stops_changed();
        Ok(())
    }
}

impl Handle for RemoveStop {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let document = &mut session.document;
        document.breakpoints.retain(|it| id_of(it) != self.id);
        document.watchpoints.retain(|it| id_of(it) != self.id);
        document.lost.retain(|it| id_of(it) != self.id);
        session.stops_changed();
        Ok(())
    }
}

impl Handle for ClearStops {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.document.breakpoints.clear();
        session.document.watchpoints.clear();
        session.document.lost.retain(|lost| matches!(lost.item, Anchored::Assertion(_)));
        session.stops_changed();
        Ok(())
    }
}

impl Handle for GetStops {
    fn handle(self, session: &mut Session) -> Result<Vec<StopView>, Failure> {
        let breakpoint = |stored: &Breakpoint| {
            let site = session.site_of(*stored);
            let row = site.and_then(|site| session.rows.row_of(site));
            let label = match site.zip(row) {
                Some((site, row)) => format!("{}: {}", session.whereabouts(site), session.rows.text(row)),
                None => session.absence(*stored),
            };
            let line = site.and_then(|site| session.line_of(site));
            StopView { id: id_of(stored), kind: StopKind::Breakpoint, label, row, line }
        };
        let unplaced = |id, kind, label| StopView { id, kind, label, row: None, line: None };
        let watchpoint = |location: Location| {
            let machine = session.debugger().ok()?.machine();
            let owner = match location {
                Location::Register { wave, .. } | Location::Scratch { wave, .. } => format!(" of wave {wave}"),
                Location::Lds { wave, .. } => {
                    format!(" of workgroup {}", machine.grid().workgroup_of(wave).unwrap_or(wave))
                }
                Location::Global { .. } => String::new(),
            };
            Some(unplaced(id_of(&location), StopKind::Watchpoint, locations::label_of(machine, location) + &owner))
        };
        let lost = |lost: &Lost| {
            let what = match &lost.item {
                Anchored::Breakpoint(_) => "breakpoint".into(),
                Anchored::Assertion(pass) => format!("assertion{}", pass.split_once(',').map_or("", |it| it.1)),
            };
            unplaced(id_of(lost), StopKind::Lost, format!("{what} at {}", clipped(&lost.anchor.code, MAX_QUOTE)))
        };
        let breakpoints = session.document.breakpoints.iter().take(MAX_STOPS).map(breakpoint);
        let lost = session.document.lost.iter().take(MAX_STOPS).map(lost);
        Ok(breakpoints.chain(session.watchpoints().filter_map(watchpoint)).chain(lost).collect())
    }
}
