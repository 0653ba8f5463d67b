//! Assembly that is put together from pieces of the user's text, and the way back to them.

use super::slices::{count_lines, lines};
use crate::isa::{Target, WaveSize};
use crate::syntax::{Assembly, assemble};

#[derive(Debug, Default)]
pub struct Extract {
    source: String,
    /// Where each piece starts in `source`, and what it stands for in the user's text.
    pieces: Vec<(usize, std::ops::Range<usize>)>,
}

impl Extract {
    pub fn push(&mut self, piece: &str, origin: std::ops::Range<usize>) {
        self.pieces.push((self.source.len(), origin));
        self.source.push_str(piece);
    }

    pub fn push_line(&mut self, piece: &str, origin: std::ops::Range<usize>) {
        self.push(piece, origin);
        self.source.push('\n');
    }

    fn original(&self, offset: usize) -> usize {
        let before = &self.pieces[..self.pieces.partition_point(|piece| piece.0 <= offset)];
        before.last().map_or(0, |(start, origin)| (origin.start + offset - start).min(origin.end))
    }

    /// The result's lines and spans are those of `text`.
    pub fn assemble(&self, text: &str, target: Target, wave: Option<WaveSize>) -> Assembly {
        let mut assembly = assemble(&self.source, target, wave);
        for problem in &mut assembly.diagnostics {
            let last = self.original(problem.span.end.saturating_sub(1).max(problem.span.start));
            problem.span = self.original(problem.span.start)..last + 1;
        }
        let (mut at, mut number) = (0, 1);
        let original_line = |(offset, line): (usize, &str)| {
            let next = self.original(offset + line.len() - line.trim_ascii_start().len()).clamp(at, text.len());
            number += count_lines(&text.as_bytes()[at..next]);
            at = next;
            number
        };
        let numbers: Vec<u32> = lines(&self.source).map(original_line).collect();
        for line in &mut assembly.program.lines {
            line.line = numbers[line.line as usize - 1];
        }
        assembly
    }
}
