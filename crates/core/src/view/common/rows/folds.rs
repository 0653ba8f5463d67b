//! The runs of rows that are not the user's code: padding, and the trap handler.

use std::ops::Range;

use super::{PartRows, Rows};
use crate::api::{CodeAddress, CodePart};
use crate::syntax::Row;

/// A few `s_nop` in a row are there for a hazard, and worth seeing.
const SHORTEST_PADDING: usize = 6;

#[derive(Debug)]
pub struct Fold {
    /// The row above these stays in view: the first of the padding, or the handler's heading.
    pub body: Range<usize>,
    pub instructions: usize,
    /// An instruction that any wave runs if it comes this way.
    pub gate: CodeAddress,
}

impl Fold {
    pub fn head(&self) -> usize {
        self.body.start - 1
    }
}

fn is_padding(row: &Row<'_>) -> bool {
    row.instruction().map_or(row.bytes == [0; 4], |instruction| instruction.class().is_padding())
}

impl PartRows {
    /// A label takes a row, and so ends a run.
    fn padding(&self) -> Vec<Fold> {
        let mut folds: Vec<Fold> = Vec::new();
        let is_short = |fold: &mut Fold| fold.instructions + 1 < SHORTEST_PADDING;
        for (index, code) in self.listing.rows().enumerate().filter(|(_, code)| is_padding(code)) {
            let (row, gate) = (self.row_of_index(index), CodeAddress { part: self.part, address: code.address });
            match folds.last_mut().filter(|fold| fold.body.end == row) {
                Some(fold) => {
                    *fold = Fold { body: fold.body.start..row + 1, instructions: fold.instructions + 1, gate }
                }
                None => {
                    folds.pop_if(is_short);
                    folds.push(Fold { body: row + 1..row + 1, instructions: 0, gate });
                }
            }
        }
        folds.pop_if(is_short);
        folds
    }

    fn whole(&self) -> Option<Fold> {
        let gate = CodeAddress { part: self.part, address: self.listing.row(0)?.address };
        Some(Fold { body: self.first_row..self.end(), instructions: self.listing.len(), gate })
    }
}

impl Rows {
    /// In order.
    pub fn folds(&self) -> &[Fold] {
        self.folds.get_or_init(|| {
            let padding = self.part_rows(CodePart::Program).into_iter().flat_map(PartRows::padding);
            padding.chain(self.part_rows(CodePart::Handler).and_then(PartRows::whole)).collect()
        })
    }
}
