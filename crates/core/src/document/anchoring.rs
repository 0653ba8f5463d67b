//! Keeps breakpoints and assertions with their instructions as the code changes.
//!
//! One whose instruction goes is set aside as [`Lost`], for the panels to show, and returns when the instruction does.

use serde::{Deserialize, Serialize};

use super::Source;
use super::lines::{Anchor, LineMap};
use super::{Breakpoint, Conditional, Document};

/// The oldest beyond these are dropped.
const MAX_LOST: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lost {
    pub anchor: Anchor,
    pub item: Anchored,
}

/// As it was when its instruction went.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Anchored {
    Breakpoint(Conditional<Breakpoint>),
    /// An entry of [`Document::passes`].
    Assertion(String),
}

/// Lines that things are attached to: those of the source, or of a listing.
pub trait Lines {
    /// Whether an item belongs to these lines.
    fn holds(&self, item: &Anchored) -> bool;
    /// Its index among the old lines.
    fn index_of(&self, item: &Anchored) -> Option<usize>;
    /// The item on one of the new lines.
    fn moved(&self, item: &Anchored, index: usize) -> Anchored;
}

struct SourceLines;

/// What stands before, in and after the number of `assert:line 12, v3 < 100`.
fn split_at_line(pass: &str) -> Option<(&str, u32, &str)> {
    let (head, rest) = pass.split_at(pass.find(|it: char| it.is_ascii_digit())?);
    let (digits, tail) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit())?);
    head.replace(' ', "").eq_ignore_ascii_case("assert:line").then_some((head, digits.parse().ok()?, tail))
}

impl Lines for SourceLines {
    fn holds(&self, item: &Anchored) -> bool {
        self.index_of(item).is_some()
    }

    fn index_of(&self, item: &Anchored) -> Option<usize> {
        (item.line()? as usize).checked_sub(1)
    }

    fn moved(&self, item: &Anchored, index: usize) -> Anchored {
        item.on_line(index as u32 + 1)
    }
}

impl Anchored {
    fn line(&self) -> Option<u32> {
        match self {
            Self::Breakpoint(Conditional { at: Breakpoint::Line { line, .. }, .. }) => Some(*line),
            Self::Breakpoint(_) => None,
            Self::Assertion(pass) => Some(split_at_line(pass)?.1),
        }
    }

    /// One that has no line stays as it is.
    fn on_line(&self, line: u32) -> Self {
        match self {
            Self::Breakpoint(old @ Conditional { at: Breakpoint::Line { instruction, .. }, .. }) => {
                Self::Breakpoint(old.moved_to(Breakpoint::Line { line, instruction: *instruction }))
            }
            Self::Breakpoint(_) => self.clone(),
            Self::Assertion(pass) => Self::Assertion(
                split_at_line(pass).map_or_else(|| pass.clone(), |(head, _, tail)| format!("{head}{line}{tail}")),
            ),
        }
    }
}

impl Document {
    /// Replaces the source's text, which read as `old`, and moves what is attached to its lines.
    pub fn edit_text(&mut self, old: &str, edited: Source) {
        if self.has_anchors_in(&SourceLines) {
            self.move_anchors(&SourceLines, &LineMap::new(old, &String::from_utf8_lossy(&edited.bytes)));
        }
        self.source = edited;
    }

    fn anchored(&self) -> impl Iterator<Item = Anchored> {
        let breakpoints = self.breakpoints.iter().cloned().map(Anchored::Breakpoint);
        breakpoints.chain(self.passes.iter().flatten().cloned().map(Anchored::Assertion))
    }

    pub fn has_anchors_in(&self, lines: &dyn Lines) -> bool {
        self.anchored().any(|item| lines.holds(&item)) || self.lost.iter().any(|lost| lines.holds(&lost.item))
    }

    pub fn move_anchors(&mut self, lines: &dyn Lines, map: &LineMap<'_>) {
        let (mut items, mut lost) = (Vec::new(), Vec::new());
        for item in self.anchored() {
            match lines.index_of(&item).map(|index| map.follow(index)) {
                None => items.push(item),
                Some(Ok(index)) => items.push(lines.moved(&item, index)),
                Some(Err(anchor)) => lost.push(Lost { anchor, item }),
            }
        }
        self.lost.retain(|lost| {
            let index = lines.holds(&lost.item).then(|| map.find(&lost.anchor)).flatten();
            items.extend(index.map(|index| lines.moved(&lost.item, index)));
            index.is_none()
        });
        self.lost.append(&mut lost);
        self.lost.drain(..self.lost.len().saturating_sub(MAX_LOST));

        self.breakpoints.clear();
        self.passes.iter_mut().for_each(Vec::clear);
        for item in items {
            match item {
                Anchored::Breakpoint(it) if self.breakpoints.iter().any(|known| known.at == it.at) => {}
                Anchored::Breakpoint(it) => self.breakpoints.push(it),
                Anchored::Assertion(pass) => self.passes.get_or_insert_default().push(pass),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "s_nop 0\nv_mov_b32 v3, 1\ns_endpgm";

    fn at(line: u32) -> Conditional<Breakpoint> {
        Conditional { at: Breakpoint::Line { line, instruction: 0 }, condition: "wave == 1".into() }
    }

    fn source(text: &str) -> Source {
        Source { bytes: text.to_owned().into(), ..Source::default() }
    }

    #[test]
    fn breakpoints_and_assertions_move_with_their_lines_and_survive_a_cut() {
        let passes = |line| Some(vec!["insert-waits".to_owned(), format!("assert:line {line}, v3 < 2")]);
        let mut document = Document { breakpoints: vec![at(2), at(3)], passes: passes(2), ..Document::default() };
        let longer = format!("s_nop 7\n{TEXT}");
        document.edit_text(TEXT, source(&longer));
        assert_eq!((&document.breakpoints[..], &document.passes), (&[at(3), at(4)][..], &passes(3)));

        document.edit_text(&longer, source(""));
        let lost: Vec<_> = document.lost.iter().map(|lost| &*lost.anchor.code).collect();
        assert_eq!((lost, document.breakpoints.len()), (vec!["v_mov_b32 v3, 1", "s_endpgm", "v_mov_b32 v3, 1"], 0));

        document.edit_text("", source(TEXT));
        assert_eq!((document.breakpoints, document.passes, document.lost), (vec![at(2), at(3)], passes(2), vec![]));
    }
}
