//! Setting and clearing breakpoints.

use super::{Debugger, refused};
use crate::api::{CodeAddress, CodePart, stops};
use crate::debugger::{BreakPlace, Breakpoints, CodeBreakpoint, Watchpoint};
use crate::library::error::Error;
use crate::library::stop::Breakpoint;

impl Debugger {
    /// Stops [`run`](Self::run) and [`run_back`](Self::run_back) there, in any wave.
    pub fn add_breakpoint(&mut self, breakpoint: Breakpoint) -> Result<(), Error> {
        self.add(breakpoint, None)
    }

    /// Like [`add_breakpoint`](Self::add_breakpoint), but it stops only where the condition holds in an active lane, or
    /// cannot be tested. A condition is a C expression of `wave`, `workgroup`, `lane`, registers and variables, such as
    /// `lane == 5 && i > 100`.
    pub fn add_breakpoint_if(&mut self, breakpoint: Breakpoint, condition: &str) -> Result<(), Error> {
        self.add(breakpoint, Some(condition))
    }

    fn add(&mut self, breakpoint: Breakpoint, condition: Option<&str>) -> Result<(), Error> {
        let (job, mut resolved) = (&self.locator.job, Breakpoints::default());
        let at = |address| Some(BreakPlace::Pc(CodeAddress { part: CodePart::Program, address }.pc()));
        let place = match breakpoint {
            Breakpoint::Offset(offset) => {
                let (listing, address) = (job.listing(), self.locator.start.wrapping_add(offset));
                let row = listing.index_of(address).and_then(|index| listing.row(index));
                row.filter(|row| row.address == address)
                    .ok_or_else(|| refused(format!("No instruction starts at offset {offset:#x}.")))?;
                at(address)
            }
            Breakpoint::Line(line) => {
                let first = job.code.program().lines.iter().find(|it| it.line == line);
                at(first.ok_or_else(|| refused(format!("Line {line} has no instruction.")))?.address)
            }
            Breakpoint::Source { ref file, line } => Some(stops::exact_line(&job.code, file, line).map_err(refused)?),
            Breakpoint::Write(ref location) => {
                let location = location.value_in(self.machine()).map_err(refused)?;
                let condition = condition.map(|text| Watchpoint::parse_condition(text, location));
                resolved.watches.push(Watchpoint { location, condition: condition.transpose().map_err(refused)? });
                None
            }
        };
        if let Some(place) = place {
            let condition = condition.map(|text| place.parse_condition(text, self.inner.debug_info()));
            resolved.code.push(CodeBreakpoint { condition: condition.transpose().map_err(refused)?, place });
        }
        self.remove_breakpoint(&breakpoint);
        self.breakpoints.push((breakpoint, resolved));
        self.apply_breakpoints();
        Ok(())
    }

    /// Says whether there was such a breakpoint.
    pub fn remove_breakpoint(&mut self, breakpoint: &Breakpoint) -> bool {
        let removed = self.breakpoints.extract_if(.., |(known, _)| known == breakpoint).count();
        self.apply_breakpoints();
        removed > 0
    }

    fn apply_breakpoints(&mut self) {
        let all = || self.breakpoints.iter().map(|(_, resolved)| resolved);
        let code = all().flat_map(|it| it.code.clone()).collect();
        let watches = all().flat_map(|it| it.watches.clone()).collect();
        self.inner.set_breakpoints(Breakpoints { code, watches });
    }
}
