//! The Memory panel.

mod grid;
mod maps;
mod marks;
pub(super) mod messages;
mod results;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use self::grid::{MapGrid, Zoom};
pub(super) use self::maps::MapCache;
use self::marks::last_access;
pub use self::messages::*;
use super::common::numbers::Numbers;
use super::common::{MAX_WINDOW, window};
use crate::api::state::MemoryRegion;
use crate::npy;
use crate::view::*;

impl Session {
    /// The cells of each window, and how many the region has.
    fn cells_in(
        &self,
        id: &str,
        format: NumberFormat,
        windows: &[Range<u64>],
    ) -> Result<(Vec<Vec<Cell>>, u64), Failure> {
        let debugger = self.debugger()?;
        let (machine, region, size) = (debugger.machine(), MemoryRegion::by_id(debugger, id)?, format.bytes());
        let (numbers, marks) = (Numbers::new(format, machine.isa().family()), self.marks(region));
        let cell = |index: u64| {
            let (location, own) =
                (region.location(machine, index * u64::from(size), size), index as usize..index as usize + 1);
            Cell {
                location,
                value: location.read(machine).map_or("·".into(), |bits| numbers.show(bits)),
                touch: None,
                is_watched: self.watchpoints().any(|it| it.overlaps(location, machine)),
                is_wrong: marks.errors[marks.elements(own.clone(), size, marks.errors.len())].iter().any(|&it| it > 0),
                is_unwritten: marks.any_in(marks.unwritten, own.clone(), size),
                is_input: marks.any_in(marks.inputs, own, size),
            }
        };
        let total = region.size(machine) / u64::from(size);
        let windows: Vec<_> = windows.iter().map(|asked| window(asked, total)).collect();
        let mut rows: Vec<Vec<_>> = windows.iter().map(|window| window.clone().map(cell).collect()).collect();
        for (span, touch) in last_access(debugger).iter().filter(|(span, _)| span.region == id) {
            for index in span.cells(size.into()) {
                let row = windows.partition_point(|window| window.end <= index);
                if let Some(window) = windows.get(row).filter(|window| window.contains(&index)) {
                    rows[row][(index - window.start) as usize].touch = Some(*touch);
                }
            }
        }
        Ok((rows, total))
    }
}

impl Handle for GetRegions {
    fn handle(self, session: &mut Session) -> Result<Vec<RegionView>, Failure> {
        let Ok(debugger) = session.debugger() else { return Ok(Vec::new()) };
        let touched = last_access(debugger);
        let view = |region: MemoryRegion<'_>| {
            let (view, marks) = (region.view(debugger.machine()), session.marks(region));
            let here = touched.iter().filter(|(span, _)| span.region == view.id);
            let (has_errors, has_inputs) = (!marks.errors.is_empty(), marks.inputs.is_some());
            RegionView { last_access: here.map(|(span, _)| span.bytes.start).min(), has_errors, has_inputs, ..view }
        };
        Ok(MemoryRegion::all(debugger).map(view).collect())
    }
}

impl Handle for GetMemory {
    fn handle(self, session: &mut Session) -> Result<MemoryView, Failure> {
        let (mut rows, total) = session.cells_in(&self.region, self.format, std::slice::from_ref(&self.cells))?;
        Ok(MemoryView { total, first: self.cells.start.min(total), cells: rows.remove(0) })
    }
}

impl Handle for GetMemoryRows {
    fn handle(self, session: &mut Session) -> Result<Vec<Vec<Cell>>, Failure> {
        let columns = window(&self.columns, self.width);
        let rows = self.rows.take((MAX_WINDOW / (columns.end - columns.start).max(1)) as usize);
        let starts = rows.map(|row| row.saturating_mul(self.width));
        let windows: Vec<_> =
            starts.map(|it| it.saturating_add(columns.start)..it.saturating_add(columns.end)).collect();
        Ok(session.cells_in(&self.region, self.format, &windows)?.0)
    }
}

impl Handle for DownloadRegion {
    fn handle(self, session: &mut Session) -> Result<Download, Failure> {
        let debugger = session.debugger()?;
        let (machine, area) = (debugger.machine(), MemoryRegion::by_id(debugger, &self.region)?);
        let size = area.size(machine);
        let piece = if matches!(area, MemoryRegion::Scratch(_)) { machine.scratch_bytes().into() } else { size.max(1) };
        let mut bytes = Vec::new();
        for offset in (0..size).step_by(piece as usize) {
            let piece =
                area.location(machine, offset, 1).first_byte().and_then(|start| machine.read(start, piece as usize));
            bytes.append(&mut piece.ok_or_else(|| Failure::new("It went when its wave ended. Step back to get it."))?);
        }
        Ok(Download { name: format!("{}.bin", area.name()), bytes })
    }
}

impl Handle for DownloadArray {
    fn handle(self, session: &mut Session) -> Result<Download, Failure> {
        let buffer = session.debugger()?.machine().buffer_region(&self.region);
        let buffer = buffer.ok_or_else(|| format!("This launch has no buffer `{}`.", self.region))?;
        let bytes = npy::write(buffer.element, &buffer.shape(), &buffer.bytes());
        Ok(Download { name: format!("{}.npy", buffer.name), bytes })
    }
}
