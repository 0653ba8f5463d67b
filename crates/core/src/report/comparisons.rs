//! How a run's buffers compare with their expected values.

use std::io::{self, Write};

use serde::Serialize;

use crate::api::{BufferComparison, Run};
use crate::text::printable;

#[derive(Serialize)]
pub struct ComparisonJson<'a> {
    buffer: &'a str,
    count: u64,
    first: Option<u64>,
    first_element: Option<&'a str>,
    /// JSON has no infinity, so that is null.
    max_abs_error: f64,
    max_ulps: u64,
    message: &'a str,
    mismatches: u64,
}

pub fn json(run: &Run) -> Vec<ComparisonJson<'_>> {
    let comparisons = run.comparisons().iter();
    let entries = comparisons.map(|BufferComparison { buffer, differences, first_element, message }| ComparisonJson {
        buffer,
        count: differences.compared,
        first: differences.first,
        first_element: first_element.as_deref(),
        max_abs_error: differences.max_abs_error,
        max_ulps: differences.max_ulps,
        message,
        mismatches: differences.mismatches,
    });
    entries.collect()
}

pub fn write_text(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    run.comparisons().iter().try_for_each(|comparison| {
        let verdict = if comparison.differences.mismatches > 0 { "mismatch" } else { "match" };
        writeln!(out, "{verdict}: {}", printable(&comparison.message))
    })
}
