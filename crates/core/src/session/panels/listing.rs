//! The Listing.

use super::row_window;
use crate::isa::{File, Registers};
use crate::machine::WaveState;
use crate::session::protocol::*;
use crate::session::rows::{Part, Site};
use crate::session::{Handle, Session, places};

const MAX_HOVER_LINES: usize = 10;
/// A longer listing does not wait for its live VGPRs and wait arrows: [`Check`] adds them.
const MAX_ROWS_TO_MARK_AT_ONCE: usize = 4000;

impl Handle for GetListing {
    fn handle(self, session: &mut Session) -> Result<ListingView, Failure> {
        let window = row_window(&self.rows, session.rows.len());
        if let Some(code) = session.code.as_ref().ok().filter(|_| session.rows.len() <= MAX_ROWS_TO_MARK_AT_ONCE) {
            session.rows.annotate(code);
        }
        let mut rows: Vec<_> = window.clone().filter_map(|row| session.rows.view(row)).collect();
        let (breakpoints, debugger) = (&session.breakpoints, session.debugger().ok());
        for row in &mut rows {
            if let Some((site, _)) = session.rows.code(row.row) {
                (row.line, row.has_breakpoint) = (session.line_of(site), breakpoints.contains(&site));
                row.count = debugger.map_or(0, |debugger| debugger.count(site.pc()));
                (row.live_vgprs, row.problems) = (session.rows.live_vgprs(site), session.problems_at(site.pc()));
            }
        }
        let mut mark = |row: Option<usize>, is_followed: bool| {
            if let Some(row) = row.and_then(|row| rows.get_mut(row.checked_sub(window.start)?)) {
                row.is_pc |= is_followed;
                row.other_waves += u32::from(!is_followed);
            }
        };
        mark(session.followed_pc().and_then(|pc| session.row_of_pc(pc)), true);
        if let Some(debugger) = debugger {
            let others = debugger.machine().resident_waves().filter(|wave| wave.id != debugger.followed());
            others.filter(|wave| wave.state() != WaveState::Ended).for_each(|it| mark(session.row_of_pc(it.pc), false));
        }
        let (arrows, wait_arrows) = (session.rows.arrows(&window), session.rows.wait_arrows(&window));
        Ok(ListingView { total: session.rows.len(), rows, arrows, wait_arrows, peak: session.rows.peak() })
    }
}

impl Handle for FindInListing {
    fn handle(self, session: &mut Session) -> Result<Option<Found>, Failure> {
        Ok(session.rows.find(&self.text, self.from, self.backward))
    }
}

impl Handle for PrepareSearch {
    fn handle(self, session: &mut Session) -> Result<bool, Failure> {
        Ok(session.rows.prepare_search())
    }
}

impl Handle for FindLine {
    fn handle(self, session: &mut Session) -> Result<Option<usize>, Failure> {
        let lines = session.code.iter().flat_map(|code| &code.program().lines);
        let nearest = lines.filter(|line| line.line >= self.line).min_by_key(|line| line.line);
        Ok(nearest.and_then(|line| session.rows.row_of(Site { part: Part::Program, address: line.address })))
    }
}

impl Handle for GetLine {
    fn handle(self, session: &mut Session) -> Result<Option<u32>, Failure> {
        Ok(self.row.and_then(|row| session.line_of(session.rows.code(row)?.0)))
    }
}

impl Handle for GetHover {
    fn handle(self, session: &mut Session) -> Result<Option<Hover>, Failure> {
        let (Ok(debugger), Ok(registers)) = (session.debugger(), self.register.parse::<Registers>()) else {
            return Ok(None);
        };
        let machine = debugger.machine();
        let Some(wave) = machine.wave(debugger.followed()) else { return Ok(None) };
        let value = |lane: usize| match registers.count {
            1 | 2 => places::readings(machine, wave.value(registers, lane), 4 * u32::from(registers.count)),
            _ => registers.each().map(|it| format!("{:08x}", wave.value(it, lane))).collect::<Vec<_>>().join(" "),
        };
        let lines = match registers.file {
            File::Scalar => vec![value(0)],
            _ => by_lane(&(0..wave.registers.lane_count()).map(value).collect::<Vec<_>>()),
        };
        let alias = session.alias(registers).map(|alias| format!(" ({alias})")).unwrap_or_default();
        Ok(Some(Hover { title: format!("{registers}{alias} in wave {}", wave.id), lines }))
    }
}

/// A line for each run of lanes with one value.
fn by_lane(values: &[String]) -> Vec<String> {
    let (mut lines, mut lane) = (Vec::new(), 0);
    for run in values.chunk_by(String::eq) {
        if lines.len() == MAX_HOVER_LINES {
            lines.push(format!("and {} more lanes", values.len() - lane));
            break;
        }
        let lanes =
            if run.len() == 1 { format!("lane {lane}") } else { format!("lanes {lane}–{}", lane + run.len() - 1) };
        lines.push(format!("{lanes}: {}", run[0]));
        lane += run.len();
    }
    lines
}
