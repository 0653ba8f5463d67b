//! The Memory panel.

pub(super) mod messages;

use std::ops::Range;

pub use self::messages::*;
use super::common::numbers::Numbers;
use super::common::{MAX_WINDOW, window};
use crate::api::state::MemoryRegion;
use crate::debugger::{Debugger, Location};
use crate::machine::{AccessKind, Machine};
use crate::view::*;

/// Bytes of an area.
struct Span {
    area: String,
    bytes: Range<u64>,
}

impl Span {
    fn of(machine: &Machine, location: Location) -> Option<Self> {
        MemoryRegion::of(machine, location)
            .map(|(area, offset)| Self { area: area.id(), bytes: offset..offset + u64::from(location.size()) })
    }

    /// The cells of this size that it touches.
    fn cells(&self, size: u64) -> Range<u64> {
        self.bytes.start / size..self.bytes.end.div_ceil(size)
    }
}

/// What the followed wave's last memory instruction touched.
fn last_access(debugger: &Debugger) -> Vec<(Span, Touch)> {
    let machine = debugger.machine();
    let Some(step) = debugger.last().and_then(|last| last.memory_step).filter(|_| !debugger.is_busy()) else {
        return Vec::new();
    };
    let effects = debugger.effects_of(step);
    let touched = effects.memory.accesses().iter().filter_map(|access| {
        let touch = if access.kind == AccessKind::Read { Touch::Read } else { Touch::Written };
        Some((Span::of(machine, Location::of_access(machine, debugger.followed(), access))?, touch))
    });
    touched.collect()
}

/// `None` once the wave or workgroup that owned it is gone.
fn read_cell(machine: &Machine, area: MemoryRegion<'_>, format: NumberFormat, cell: u64) -> Option<u64> {
    area.location(machine, cell * u64::from(format.bytes()), format.bytes()).read(machine)
}

impl Handle for GetRegions {
    fn handle(self, session: &mut Session) -> Result<Vec<RegionView>, Failure> {
        let Ok(debugger) = session.debugger() else { return Ok(Vec::new()) };
        let touched = last_access(debugger);
        let view = |area: MemoryRegion<'_>| {
            let view = area.view(debugger.machine());
            let here = touched.iter().filter(|(span, _)| span.area == view.id);
            RegionView { last_access: here.map(|(span, _)| span.bytes.start).min(), ..view }
        };
        Ok(MemoryRegion::all(debugger).map(view).collect())
    }
}

impl Handle for GetMemory {
    fn handle(self, session: &mut Session) -> Result<MemoryView, Failure> {
        let debugger = session.debugger()?;
        let (machine, area, size) =
            (debugger.machine(), MemoryRegion::by_id(debugger, &self.region)?, self.format.bytes());
        let (numbers, total) =
            (Numbers::new(self.format, machine.isa().family()), area.size(machine) / u64::from(size));
        let window = window(&self.cells, total);
        let cell = |index: u64| {
            let location = area.location(machine, index * u64::from(size), size);
            Cell {
                location,
                value: location.read(machine).map_or("·".into(), |bits| numbers.show(bits)),
                touch: None,
                is_watched: session.watchpoints().any(|it| it.overlaps(location, machine)),
            }
        };
        let mut cells: Vec<_> = window.clone().map(cell).collect();
        for (span, touch) in last_access(debugger).iter().filter(|(span, _)| span.area == self.region) {
            for index in span.cells(size.into()).filter(|index| window.contains(index)) {
                cells[(index - window.start) as usize].touch = Some(*touch);
            }
        }
        Ok(MemoryView { total, first: window.start, cells })
    }
}

impl Handle for GetHeatMap {
    fn handle(self, session: &mut Session) -> Result<HeatMap, Failure> {
        let debugger = session.debugger()?;
        let (machine, area, size) =
            (debugger.machine(), MemoryRegion::by_id(debugger, &self.region)?, u64::from(self.format.bytes()));
        let (numbers, total) = (Numbers::new(self.format, machine.isa().family()), area.size(machine) / size);
        let cells_per_point = total.div_ceil(u64::from(self.points).clamp(1, 4 * MAX_WINDOW)).max(1);
        let sample = |point| read_cell(machine, area, self.format, point * cells_per_point);
        let is_finite = |&bits: &u64| numbers.value(bits).is_finite();
        let samples: Vec<_> =
            (0..total.div_ceil(cells_per_point)).map(|point| sample(point).filter(is_finite)).collect();

        let by_value = |a: &u64, b: &u64| numbers.value(*a).total_cmp(&numbers.value(*b));
        let known = samples.iter().flatten().copied();
        let [low, high] = [known.clone().min_by(by_value), known.max_by(by_value)].map(Option::unwrap_or_default);
        let above_low = |bits| numbers.value(bits) / 2.0 - numbers.value(low) / 2.0;
        let level = |bits| (above_low(bits) / above_low(high) * 255.0).round() as u8;

        let touched = last_access(debugger).into_iter().filter(|(span, _)| span.area == self.region);
        let mut touched: Vec<_> =
            touched.flat_map(|(span, _)| span.cells(size * cells_per_point)).map(|it| it as u32).collect();
        touched.dedup();
        let levels = samples.into_iter().map(|sample| sample.map(level)).collect();
        Ok(HeatMap { cells_per_point, levels, low: numbers.show(low), high: numbers.show(high), touched })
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
