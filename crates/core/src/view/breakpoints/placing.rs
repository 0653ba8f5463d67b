//! From the stored breakpoints to their instructions in the present code.

use rustc_hash::FxHashMap;

use crate::api::{CodeAddress, CodePart, stops};
use crate::debugger::{BreakPlace, Breakpoints, CodeBreakpoint, Location, Watchpoint};
use crate::document::{Breakpoint, Conditional};
use crate::view::Session;
use crate::view::state::anchors::{MAX_STOPS, by_address};

/// What placing the stops has shown, by their ids.
#[derive(Default)]
pub struct StopNotes {
    /// The first instruction of each line that has code.
    pub(super) line_starts: FxHashMap<String, CodeAddress>,
    pub(super) errors: FxHashMap<String, String>,
}

/// Names a stored item whatever else has changed since it was listed.
pub fn id_of(item: &impl serde::Serialize) -> String {
    serde_json::json!(item).to_string()
}

impl StopNotes {
    fn condition<T: serde::Serialize, C>(
        &mut self,
        stored: &Conditional<T>,
        parse: impl FnOnce(&str) -> Result<C, String>,
    ) -> Option<C> {
        let parsed = parse(Some(&stored.condition).filter(|text| !text.is_empty())?);
        parsed.map_err(|error| self.errors.insert(id_of(&stored.at), error)).ok()
    }
}

impl Session {
    /// The addresses of a source line's instructions.
    pub(in crate::view) fn line_addresses(&self, line: u32) -> impl Iterator<Item = u64> {
        let lines = self.code.iter().flat_map(|code| &code.program().lines);
        lines.filter(move |source| source.line == line).map(|source| source.address)
    }

    pub(in crate::view) fn site_of(&self, breakpoint: Breakpoint) -> Option<CodeAddress> {
        let (part, address) = match breakpoint {
            Breakpoint::Line { line, instruction } => {
                (CodePart::Program, self.line_addresses(line).nth(instruction as usize)?)
            }
            Breakpoint::Program(address) => (CodePart::Program, address),
            Breakpoint::Handler(address) => (CodePart::Handler, address),
        };
        Some(CodeAddress { part, address })
    }

    pub(super) fn breakpoint_at(&self, site: CodeAddress) -> Breakpoint {
        self.own_line(site).map_or(by_address(site), |line| Breakpoint::Line { line, instruction: 0 })
    }

    pub(in crate::view) fn watchpoints(&self) -> impl Iterator<Item = Location> {
        self.document.watchpoints.iter().map(|watchpoint| watchpoint.at).take(MAX_STOPS)
    }

    pub(in crate::view) fn stops_changed(&mut self) {
        let (mut stops, mut notes, mut sites) = (Breakpoints::default(), StopNotes::default(), Vec::new());
        let debug = self.code.as_ref().map(|code| code.program().debug.clone()).unwrap_or_default();
        for stored in self.document.breakpoints.iter().take(MAX_STOPS) {
            let Some(site) = self.site_of(stored.at) else { continue };
            let place = BreakPlace::Pc(site.pc());
            let condition = notes.condition(stored, |text| place.parse_condition(text, &debug));
            stops.code.push(CodeBreakpoint { place, condition });
            sites.push(site);
        }
        for stored in self.document.line_breakpoints.iter().take(MAX_STOPS) {
            let place = self.code.as_ref().map(|code| stops::exact_line(code, &stored.at.file, stored.at.line));
            let Ok(Ok(place)) = place else { continue };
            if let BreakPlace::Line { code, .. } = &place {
                let mut starts =
                    code.ranges.iter().map(|it| CodeAddress { part: CodePart::Program, address: it.start });
                let listed = starts.clone().find(|&site| self.rows.row_of(site).is_some());
                notes.line_starts.extend(listed.or(starts.next()).map(|site| (id_of(&stored.at), site)));
            }
            let condition = notes.condition(stored, |text| place.parse_condition(text, &debug));
            stops.code.push(CodeBreakpoint { place, condition });
        }
        for stored in self.document.watchpoints.iter().take(MAX_STOPS) {
            let condition = notes.condition(stored, |text| Watchpoint::parse_condition(text, stored.at));
            stops.watches.push(Watchpoint { location: stored.at, condition });
        }
        (self.breakpoints, self.stop_notes) = (sites, notes);
        if let Ok(debugger) = self.debugger_mut() {
            debugger.set_debug_info(debug);
            debugger.set_breakpoints(stops);
        }
    }
}
