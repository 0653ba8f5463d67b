//! A whole region as a picture: of its values, or of a buffer's errors.

use fixedbitset::FixedBitSet;

use super::marks::{Marks, last_access};
use crate::api::state::MemoryRegion;
use crate::view::common::numbers::Numbers;
use crate::view::*;

/// A heat map is sampled again after every step.
const HEAT_POINTS: u64 = 1 << 14;
const ERROR_POINTS: u64 = 1 << 16;

/// The last error map with its region, since one takes a pass over the whole buffer. New results empty it.
#[derive(Default)]
pub struct MapCache(Option<(String, ErrorMap)>);

/// For each point, whether it has an element of the set. Empty if there is no set.
fn points_with(marks: &Marks<'_>, set: Option<&FixedBitSet>, grid: MapGrid, cell_bytes: u32) -> Vec<bool> {
    let has_any = |point| grid.cells(point).any(|cells| marks.any_in(set, cells, cell_bytes));
    set.map(|_| grid.points().map(has_any).collect()).unwrap_or_default()
}

impl Handle for GetHeatMap {
    fn handle(self, session: &mut Session) -> Result<HeatMap, Failure> {
        let debugger = session.debugger()?;
        let (machine, region, size) =
            (debugger.machine(), MemoryRegion::by_id(debugger, &self.region)?, self.format.bytes());
        let numbers = Numbers::new(self.format, machine.isa().family());
        let grid = MapGrid::new(region.size(machine) / u64::from(size), self.width, HEAT_POINTS, self.zoom);
        // There is none once the wave or workgroup that owned it is gone.
        let sample = |point| region.location(machine, grid.first_cell(point) * u64::from(size), size).read(machine);
        let finite = |bits| Some((numbers.value(bits), bits)).filter(|(value, _)| value.is_finite());
        let samples: Vec<_> = grid.points().map(|point| sample(point).and_then(finite)).collect();

        let by_value = |a: &(f64, u64), b: &(f64, u64)| a.0.total_cmp(&b.0);
        let known = samples.iter().flatten().copied();
        let [low, high] = [known.clone().min_by(by_value), known.max_by(by_value)].map(Option::unwrap_or_default);
        let above_low = |value: f64| value / 2.0 - low.0 / 2.0;
        let level = |(value, _)| (above_low(value) / above_low(high.0) * 255.0).round() as u8;

        let touched = last_access(debugger).into_iter().filter(|(span, _)| span.region == self.region);
        let touched = touched.flat_map(|(span, _)| span.cells(size.into()));
        let mut touched: Vec<_> = touched.filter_map(|cell| grid.point_of(cell)).collect();
        touched.dedup();
        let marks = session.marks(region);
        Ok(HeatMap {
            grid,
            levels: samples.into_iter().map(|sample| sample.map(level)).collect(),
            low: numbers.show(low.1),
            high: numbers.show(high.1),
            touched,
            inputs: points_with(&marks, marks.inputs, grid, size),
        })
    }
}

/// The largest error of each point, spread over all the levels from 1 up.
fn error_levels(errors: &[u8], grid: MapGrid) -> Vec<u8> {
    let largest = |point| grid.cells(point).map(|cells| errors[cells].iter().fold(0, |a, &b| b.max(a))).max();
    let levels: Vec<u8> = grid.points().map(|point| largest(point).unwrap_or(0)).collect();
    let finite = levels.iter().filter(|level| (1..u8::MAX).contains(level)).map(|&level| u32::from(level));
    let (low, high) = (finite.clone().min().unwrap_or(0), finite.max().unwrap_or(0));
    let spread = |level: u8| match u32::from(level) {
        0 => 0,
        level if level >= high => u8::MAX,
        level => (1 + (level - low) * 254 / (high - low)) as u8,
    };
    levels.into_iter().map(spread).collect()
}

impl Handle for GetErrorMap {
    fn handle(self, session: &mut Session) -> Result<ErrorMap, Failure> {
        let (cached, results) = (session.map_cache.0.as_ref(), session.final_results());
        let Some(buffer) = results.and_then(|it| it.end.buffer_region(&self.region)) else {
            return Ok(ErrorMap::default());
        };
        let (marks, size) = (session.marks(MemoryRegion::Global(buffer)), buffer.element.size() as u32);
        let grid = MapGrid::new(buffer.shape().count(), self.width, ERROR_POINTS, self.zoom);
        if let Some((_, map)) = cached.filter(|(region, map)| *region == self.region && map.grid == grid) {
            return Ok(map.clone());
        }
        let unwritten = results.and_then(|it| it.unwritten(buffer.address)).filter(|set| !set.is_clear());
        let errors = if marks.errors.is_empty() { Vec::new() } else { error_levels(marks.errors, grid) };
        let map = ErrorMap { grid, errors, unwritten: points_with(&marks, unwritten, grid, size) };
        session.map_cache.0 = Some((self.region, map.clone()));
        Ok(map)
    }
}
