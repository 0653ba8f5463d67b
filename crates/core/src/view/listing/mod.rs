//! The Listing.

mod folding;
pub(super) mod messages;

use self::folding::Folds;
pub use self::messages::*;
use super::common::row_window;
use super::instruction::types::{self, Types};
use crate::api::{CodeAddress, CodePart};
use crate::debugger::Debugger;
use crate::isa::{File, Registers};
use crate::machine::WaveState;
use crate::view::*;

const MAX_HOVER_LINES: usize = 10;
/// A longer listing does not wait for its live VGPRs and wait arrows: [`Check`] adds them.
const MAX_ROWS_TO_MARK_AT_ONCE: usize = 4000;

impl Handle for GetListing {
    fn handle(self, session: &mut Session) -> Result<ListingView, Failure> {
        if let Some(code) = session.code.as_ref().ok().filter(|_| session.rows.len() <= MAX_ROWS_TO_MARK_AT_ONCE) {
            session.rows.annotate(code);
        }
        let (breakpoints, debugger) = (&session.breakpoints, session.debugger().ok());
        let followed = session.followed_pc().and_then(|pc| session.row_of_pc(pc));
        let others =
            debugger.iter().flat_map(|it| it.machine().resident_waves().filter(|wave| wave.id != it.followed()));
        let others = others.filter(|wave| wave.state() != WaveState::Ended);
        let others: Vec<_> = others.filter_map(|wave| session.row_of_pc(wave.pc)).collect();
        let selected = session.document.view.get(SELECTED_ROW).and_then(|row| row.parse().ok());
        let folds = Folds::new(session, others.iter().copied().chain(followed), selected);
        let folding = folds.folding();
        let total = session.rows.len().checked_sub(1).map_or(0, |last| folding.position_of(last) + 1);
        let positions = row_window(&self.rows, total);
        let mut rows: Vec<_> = positions.clone().filter_map(|at| session.rows.view(folding.row_at(at))).collect();
        let dumped = session.dump_site();
        for row in &mut rows {
            (row.is_pc, row.fold) = (followed == Some(row.row), folds.view_at(row.row));
            row.other_waves = others.iter().filter(|&&other| other == row.row).count() as u32;
            if let Some((site, code)) = session.rows.code(row.row) {
                (row.line, row.has_breakpoint) = (session.line_of(site), breakpoints.contains(&site));
                row.source = session.file_lines(site);
                row.count = debugger.map_or(0, |debugger| debugger.count(site.pc()));
                let live = session.rows.live(site);
                row.live_vgprs = live.map(|live| live[0]);
                [_, row.live_agprs, row.live_sgprs] = live.unwrap_or_default();
                row.heat = session.heat_at(site);
                row.waste = code.instruction().and_then(|instruction| session.waste_at(site, instruction));
                row.problems = session.problems_at(site.pc());
                row.note = row.note.take().or_else(|| (dumped == Some(site)).then(|| "the dump stopped here".into()));
            }
        }
        let window = folding.row_at(positions.start)..folding.row_at(positions.end);
        let (arrows, wait_arrows) = (session.rows.arrows(&window), session.rows.wait_arrows(&window));
        Ok(ListingView {
            total,
            first: positions.start,
            rows,
            folding,
            followed: followed.zip(debugger.filter(|it| !it.is_busy()).map(Debugger::step)),
            selected,
            selected_fold: selected.and_then(|row| folds.head_above(row)),
            arrows,
            wait_arrows,
            peak: session.rows.peak(),
            most_live: session.rows.most_live(),
            heat_heading: session.heat_heading(),
        })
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
        Ok(nearest.and_then(|line| session.rows.row_of(CodeAddress { part: CodePart::Program, address: line.address })))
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
        // It has the type that it has in Registers, or else the one that the wave's next instruction will read it in.
        let written = session.known_format(debugger, &wave, registers);
        let read = || Types::in_wave(&machine.instruction_at(wave.pc)?, &wave).read(registers);
        let format = written.or_else(read);
        let value = |lane: usize| match registers.count {
            1 | 2 => types::show(machine, wave.value(registers, lane), 4 * u32::from(registers.count), format),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_is_found_with_or_without_its_zeros() {
        let mut session = Session::with(&"s_nop 0\n".repeat(20), "gfx900", r#"{"trap": {"handler": "none"}}"#);
        let mut find = |text: &str| session.send(FindInListing { text: text.into(), from: 0, backward: false });
        for text in ["0x2c", "0X2C", "0x002c", "0x00000000002c"] {
            assert_eq!(find(text), Some(Found { row: 11, ordinal: 1, matches: 1 }), "{text}");
        }
        assert_eq!(find("0x50"), None);
    }

    #[test]
    fn the_peak_counts_agprs() {
        let source = "v_mov_b32 v1, 0\nv_mov_b32 v2, 0\nv_add_u32 v1, v1, v2\n\
                      v_mfma_f32_4x4x1_16b_f32 a[0:3], v1, v1, 0\nglobal_store_dwordx4 v1, a[0:3], s[0:1]\ns_endpgm";
        let view = Session::with(source, "gfx942", "{}").send(GetListing { rows: 0..6 });
        assert_eq!(view.peak, Some(Peak { vgprs: 1, agprs: 4, row: 4 }));
        assert_eq!((view.rows[2].live_agprs, view.rows[4].live_agprs), (0, 4));
    }

    #[test]
    fn live_sgprs_are_the_numbered_ones() {
        let source = "s_mov_b32 s101, s0\nv_cndmask_b32 v0, 0, v0, vcc\ns_cmp_eq_u32 s101, s70\ns_endpgm";
        let view = Session::with(source, "gfx942", "{}").send(GetListing { rows: 0..4 });
        assert_eq!(view.rows.iter().map(|row| row.live_sgprs).collect::<Vec<_>>(), [2, 2, 2, 0]);
        assert_eq!(view.most_live, [1, 0, 2]);
    }

    #[test]
    fn a_hovered_register_has_the_type_that_the_last_instruction_gave_it() {
        let mut session = Session::with("v_cvt_pkrtz_f16_f32 v1, 1.0, 2.0\ns_endpgm", "gfx900", "{}");
        session.go(RunCommand::Step);
        let lines = session.send(GetHover { register: "v1".into() }).unwrap().lines;
        assert_eq!(lines, ["lanes 0–63: 0x40003c00 (1.0, 2.0)"]);
    }
}
