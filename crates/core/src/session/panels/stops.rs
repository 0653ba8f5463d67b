//! Breakpoints and watchpoints.

use crate::debugger::{Spot, Stops};
use crate::document::Breakpoint;
use crate::session::protocol::*;
use crate::session::rows::{Part, Site};
use crate::session::{Handle, Session, places};

/// More than anyone sets by hand. A link's further ones are ignored, since each slows every step.
const MAX_STOPS: usize = 256;

impl Session {
    /// The addresses of a source line's instructions.
    fn line_addresses(&self, line: u32) -> impl Iterator<Item = u64> {
        let lines = self.code.iter().flat_map(|code| &code.program().lines);
        lines.filter(move |source| source.line == line).map(|source| source.address)
    }

    fn site_of(&self, breakpoint: Breakpoint) -> Option<Site> {
        let (part, address) = match breakpoint {
            Breakpoint::Line { line, instruction } => {
                (Part::Program, self.line_addresses(line).nth(instruction as usize)?)
            }
            Breakpoint::Program(address) => (Part::Program, address),
            Breakpoint::Handler(address) => (Part::Handler, address),
        };
        Some(Site { part, address })
    }

    fn breakpoint_at(&self, site: Site) -> Breakpoint {
        let by_line = self.line_of(site).and_then(|line| {
            let instruction = self.line_addresses(line).position(|address| address == site.address)? as u32;
            Some(Breakpoint::Line { line, instruction })
        });
        let by_address = if site.part == Part::Program { Breakpoint::Program } else { Breakpoint::Handler };
        by_line.unwrap_or(by_address(site.address))
    }

    pub(super) fn watchpoints(&self) -> impl Iterator<Item = Spot> {
        self.document.watchpoints.iter().copied().take(MAX_STOPS)
    }

    pub(in crate::session) fn stops_changed(&mut self) {
        let stored = self.document.breakpoints.iter().take(MAX_STOPS);
        self.breakpoints = stored.filter_map(|&breakpoint| self.site_of(breakpoint)).collect();
        let breakpoints = self.breakpoints.iter().copied().map(Site::pc).collect();
        let stops = Stops { breakpoints, watches: self.watchpoints().collect() };
        if let Ok(debugger) = self.debugger_mut() {
            debugger.set_stops(stops);
        }
    }
}

/// Removes the items that `is_same` picks or, if there are none, adds `item`.
fn toggle<T: Copy>(items: &[T], item: T, is_same: impl Fn(T) -> bool) -> Result<Vec<T>, Failure> {
    let mut others: Vec<T> = items.iter().copied().filter(|&other| !is_same(other)).collect();
    if others.len() == items.len() {
        if items.len() >= MAX_STOPS {
            return Err(format!("There can be at most {MAX_STOPS}: remove some first.").into());
        }
        others.push(item);
    }
    Ok(others)
}

impl Handle for ToggleBreakpoint {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let site = session.rows.site_from(self.row).ok_or_else(|| Failure::new("There is no instruction here."))?;
        let is_here = |breakpoint| session.site_of(breakpoint) == Some(site);
        session.document.breakpoints = toggle(&session.document.breakpoints, session.breakpoint_at(site), is_here)?;
        session.stops_changed();
        Ok(())
    }
}

impl Handle for ToggleWatchpoint {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let debugger = session.debugger()?;
        let spot = places::spot_of(debugger, &self.place)?;
        // The list of stops names LDS and scratch without their wave.
        let is_same =
            |other: Spot| places::place_of(debugger.machine(), other).as_ref() == Some(&self.place) || other == spot;
        session.document.watchpoints = toggle(&session.document.watchpoints, spot, is_same)?;
        session.stops_changed();
        Ok(())
    }
}

impl Handle for ClearStops {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.document.breakpoints.clear();
        session.document.watchpoints.clear();
        session.stops_changed();
        Ok(())
    }
}

impl Handle for GetStops {
    fn handle(self, session: &mut Session) -> Result<StopsView, Failure> {
        let breakpoint = |site| {
            let row = session.rows.row_of(site)?;
            let label = format!("{}: {}", session.whereabouts(site), session.rows.text(row));
            Some(BreakpointView { row, line: session.line_of(site), label })
        };
        let watchpoint = |spot| {
            let machine = session.debugger().ok()?.machine();
            let label = match spot {
                Spot::Register { wave, .. } => format!("{} of wave {wave}", places::label_of(machine, spot)),
                _ => places::label_of(machine, spot),
            };
            Some(WatchpointView { place: places::place_of(machine, spot)?, label })
        };
        Ok(StopsView {
            breakpoints: session.breakpoints.iter().copied().filter_map(breakpoint).collect(),
            watchpoints: session.watchpoints().filter_map(watchpoint).collect(),
        })
    }
}
