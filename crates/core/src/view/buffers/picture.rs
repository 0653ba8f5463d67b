//! The picture of a tensor copy: the tile on its tensor, and its rows in LDS.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::isa::layout::tensor::{Run, TensorDescriptor, Tile};
use crate::machine::{Machine, RegionKind};
use crate::view::common::locations;
use crate::view::{Band, LdsPart, LdsPartKind, LdsRow, TilePicture};

const MOST_TURNS: u64 = 16;
/// With more rows in LDS, only some are drawn.
const MOST_ROWS: u64 = 8;
const MOST_RUNS_IN_A_ROW: usize = 32;

/// `None` if it copies nothing. `lds_bytes` is what the workgroup has, if there is one.
pub fn draw(
    descriptor: &TensorDescriptor,
    stores: bool,
    machine: Option<&Machine>,
    lds_bytes: Option<u32>,
) -> Option<TilePicture> {
    let tile = descriptor.tile(stores).filter(|tile| tile.bytes() > 0)?;
    let before = machine.and_then(|machine| corner_in_buffer(&tile, machine));
    let corner = machine.and_then(|machine| locations::pointer(machine, tile.global));
    let corner = corner.unwrap_or_else(|| format!("{:#x}", tile.global));
    let whole = if before.is_some() { "The tensor" } else { "The tensor from the tile's corner on" };
    let plane = if tile.axes.len() > 2 { ", in dimensions 0 and 1" } else { "" };
    let [columns, rows] = [0, 1].map(|axis| bands(&tile, axis, before.map_or(0, |before| before[axis])));
    let barrier = tile.barrier.map(|address| format!(" Then it arrives at the barrier at LDS + {address:#x}."));
    Some(TilePicture {
        words: descriptor.words().into(),
        stores,
        tensor_caption: format!("{whole}{plane}. The corner is at {corner}."),
        columns,
        rows,
        lds_caption: format!("LDS + {:#x} to {:#x}.{}", tile.lds, tile.lds_end()? - 1, barrier.unwrap_or_default()),
        lds_rows: lds_rows(&tile, lds_bytes.map_or(u64::MAX, u64::from)),
    })
}

/// The corner's column and row, if the tensor seems to start where its buffer does. A descriptor does not say.
fn corner_in_buffer(tile: &Tile, machine: &Machine) -> Option<[u64; 2]> {
    let buffer = machine.region_at(tile.global).filter(|region| region.kind == RegionKind::Buffer)?;
    let element = (tile.global - buffer.address) / tile.element_bytes;
    let Some(rows) = tile.axes.get(1) else { return Some([element, 0]) };
    let in_plane = tile.axes.get(2).map_or(Some(element), |planes| element.checked_rem(planes.stride))?;
    let column = in_plane.checked_rem(rows.stride)?;
    (column + tile.axes[0].extent <= rows.stride).then(|| [column, in_plane / rows.stride])
}

/// What the tile covers along one axis, counted from its corner.
fn spans(tile: &Tile, axis: usize) -> Vec<Range<u64>> {
    match (tile.axes.get(axis), &tile.row_indices) {
        (Some(_), Some(rows)) if axis == 1 => rows.iter().map(|&row| row..row + 1).collect(),
        (along, _) => {
            let start = |turn| tile.corner(turn).get(axis).copied().unwrap_or(0);
            let side = along.map_or(1, |along| along.side);
            (0..tile.turns.min(MOST_TURNS)).map(start).map(|start| start..start + side).collect()
        }
    }
}

/// Cuts an axis wherever the tile or the tensor starts or ends. The tensor has `before` elements before the corner.
fn bands(tile: &Tile, axis: usize, before: u64) -> Vec<Band> {
    let spans: Vec<_> = spans(tile, axis).into_iter().map(|span| before + span.start..before + span.end).collect();
    let end = before + tile.axes.get(axis).map_or(1, |along| along.extent);
    let cuts: BTreeSet<_> = spans.iter().flat_map(|span| [span.start, span.end]).chain([0, end]).collect();
    let side = spans[0].end - spans[0].start;
    let band = |(&start, &stop): (&u64, &u64)| Band {
        elements: stop - start,
        // A long stretch is drawn shorter, and a sliver wider, so that all can be seen.
        weight: (100 * (stop - start).min(2 * side) / side).clamp(20, 150) as u32,
        in_tile: spans.iter().any(|span| span.contains(&start)),
        in_tensor: start < end,
    };
    cuts.iter().zip(cuts.iter().skip(1)).map(band).collect()
}

/// The first rows and the last, and those on both sides of the tensor's edge.
fn chosen_rows(tile: &Tile) -> BTreeSet<u64> {
    let count = tile.rows().saturating_mul(tile.turns);
    let edge = tile.axes.get(1).map_or(0, |rows| rows.side.min(rows.extent));
    let first = 0..if count <= MOST_ROWS { count } else { 3 };
    first.chain([edge.saturating_sub(1), edge, count - 1]).filter(|&row| row < count).collect()
}

fn lds_rows(tile: &Tile, limit: u64) -> Vec<LdsRow> {
    let mut next = 0;
    let draw = |number: u64| {
        let (turn, row) = (number / tile.rows(), number % tile.rows());
        let runs: Vec<_> = tile.row(turn, &tile.corner(turn), row).take(MOST_RUNS_IN_A_ROW).collect();
        LdsRow {
            label: if tile.turns > 1 { format!("turn {turn}, row {row}") } else { format!("row {row}") },
            address: runs[0].lds,
            follows_gap: std::mem::replace(&mut next, number + 1) != number,
            is_cut: runs.iter().map(|run| run.bytes).sum::<u64>() < tile.row_bytes(),
            parts: runs.iter().flat_map(|run| parts(tile, run, limit)).filter(|part| part.bytes > 0).collect(),
        }
    };
    chosen_rows(tile).into_iter().map(draw).collect()
}

/// A run, and any padding after it.
fn parts(tile: &Tile, run: &Run, limit: u64) -> [LdsPart; 3] {
    let kept = run.bytes.min(limit.saturating_sub(run.lds));
    let done = (run.lds - tile.lds).saturating_add(run.bytes);
    let gap = tile.padding.filter(|padding| done % (padding.interval + padding.amount) == padding.interval);
    [
        LdsPart { kind: if run.global.is_some() { LdsPartKind::Data } else { LdsPartKind::Outside }, bytes: kept },
        LdsPart { kind: LdsPartKind::PastEnd, bytes: run.bytes - kept },
        LdsPart { kind: LdsPartKind::Padding, bytes: gap.map_or(0, |padding| padding.amount) },
    ]
}
