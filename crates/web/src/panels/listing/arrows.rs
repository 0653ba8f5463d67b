//! Arrows of branches and waits, drawn a row at a time so that they scroll with a virtual list.

use std::cmp::Ordering;

use wavestep_core::view::Arrow;

/// How many columns each kind has, for which the style sheet makes room. Deeper arrows share the last.
const BRANCH_COLUMNS: u32 = 5;
const WAIT_COLUMNS: u32 = 3;
/// In pixels.
const COLUMN_WIDTH: u32 = 4;

/// An SVG path of the pieces of these arrows that lie in a row.
pub fn path<'a>(arrows: impl Iterator<Item = &'a Arrow>, row: usize) -> String {
    path_in(BRANCH_COLUMNS, arrows, row)
}

/// The same, in the narrower space of the arrows to waits.
pub fn wait_path<'a>(arrows: impl Iterator<Item = &'a Arrow>, row: usize) -> String {
    path_in(WAIT_COLUMNS, arrows, row)
}

fn path_in<'a>(columns: u32, arrows: impl Iterator<Item = &'a Arrow>, row: usize) -> String {
    let mut pieces: Vec<_> = arrows.filter_map(|arrow| piece(arrow, row, columns)).collect();
    pieces.dedup();
    pieces.concat()
}

fn piece(arrow: &Arrow, row: usize, columns: u32) -> Option<String> {
    let right = 4 + COLUMN_WIDTH * columns;
    // A line of one pixel is sharp in the middle of one.
    let x = format!("{}.5", right - 7 - COLUMN_WIDTH * arrow.column.min(columns - 1));
    let line = match (row.cmp(&arrow.from.min(arrow.to)), row.cmp(&arrow.from.max(arrow.to))) {
        (Ordering::Less, _) | (_, Ordering::Greater) => return None,
        (Ordering::Equal, Ordering::Equal) => format!("M{right} 16H{x}V10H{right}"),
        (Ordering::Equal, _) => format!("M{x} 20V10H{right}"),
        (_, Ordering::Equal) => format!("M{x} 0V10H{right}"),
        _ => format!("M{x} 0V20"),
    };
    Some(if row == arrow.to { line + "m-4-3l4 3l-4 3" } else { line })
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn a_backward_branch_has_its_head_at_the_top() {
        let rows = [1, 2, 3, 4, 5].map(|row| path([Arrow { from: 4, to: 2, column: 0 }].iter(), row));
        assert_eq!(rows, ["", "M17.5 20V10H24m-4-3l4 3l-4 3", "M17.5 0V20", "M17.5 0V10H24", ""]);
    }

    #[wasm_bindgen_test]
    fn deep_nesting_stays_within_the_gutter() {
        assert_eq!(path([Arrow { from: 0, to: 9, column: 70 }].iter(), 5), "M1.5 0V20");
    }
}
