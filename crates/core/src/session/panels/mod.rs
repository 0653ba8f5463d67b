//! The answers to the protocol's requests, in a file for each panel.

mod buffers;
mod controls;
mod descriptor;
mod entries;
mod export;
mod fix;
mod handler;
mod includes;
mod instruction;
mod kernel;
mod launch;
mod listing;
mod memory;
mod origin;
mod problems;
mod registers;
mod rewrite;
mod share;
mod source;
mod stops;
mod targets;
#[cfg(test)]
mod tests;
mod traps;
mod waves;

use std::ops::Range;

/// No screen shows more rows or cells than this.
const MAX_WINDOW: u64 = 1 << 14;

/// The part of a window that exists.
fn window(asked: &Range<u64>, total: u64) -> Range<u64> {
    let start = asked.start.min(total);
    start..asked.end.clamp(start, total.min(start + MAX_WINDOW))
}

fn row_window(asked: &Range<usize>, total: usize) -> Range<usize> {
    let rows = window(&(asked.start as u64..asked.end as u64), total as u64);
    rows.start as usize..rows.end as usize
}
