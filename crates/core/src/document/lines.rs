//! Follows lines from one version of a text to the next, so that what is attached to an instruction stays with it.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp, DiffTag};

/// How far to look for a line's neighbours, past comments and blank lines.
const NEIGHBOURHOOD: usize = 64;

/// A line that an edit took away, with enough to know it again. Links store it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Anchor {
    /// From 0.
    pub index: usize,
    /// The instruction on it, and those before and after it.
    pub code: String,
    pub neighbours: [String; 2],
}

pub struct LineMap<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    operations: Vec<DiffOp>,
    /// The lines that are only in the new text, each with its code.
    added: Vec<(usize, String)>,
}

impl<'a> LineMap<'a> {
    pub fn new(old: &'a str, new: &'a str) -> Self {
        let [old, new] = [old, new].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
        let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
        let added = operations.iter().filter(|it| it.tag() != DiffTag::Equal).flat_map(DiffOp::new_range);
        Self { added: with_code(&new, added), old, new, operations }
    }

    /// Where a line is now, be it unchanged, moved or edited. An error with no code was no instruction's line.
    pub fn follow(&self, index: usize) -> Result<usize, Anchor> {
        let Some(operation) = self.operations.iter().find(|it| it.old_range().contains(&index)) else {
            return Err(Anchor::default());
        };
        let (old, new) = (operation.old_range(), operation.new_range());
        if operation.tag() == DiffTag::Equal {
            return Ok(new.start + index - old.start);
        }
        let anchor = Anchor { index, code: code(self.old[index]), neighbours: neighbours(&self.old, index) };
        self.find(&anchor).or_else(|| self.edited(&anchor, old, new)).ok_or(anchor)
    }

    /// The added line that is this one again. Many lines of a kernel are alike, so its surroundings must agree.
    pub fn find(&self, anchor: &Anchor) -> Option<usize> {
        let twins: Vec<_> = self.added.iter().filter(|it| it.1 == anchor.code).map(|it| it.0).collect();
        let needed = if twins.len() > 1 { 2 } else { usize::from(self.added.len() > 1) };
        let agrees = |&index: &usize| {
            neighbours(&self.new, index).iter().zip(&anchor.neighbours).filter(|(new, old)| new == old).count()
                >= needed
        };
        twins.into_iter().filter(agrees).min_by_key(|index| index.abs_diff(anchor.index))
    }

    /// Among the lines that replaced its own: the one with its mnemonic, or one that differs by a few keystrokes.
    fn edited(&self, anchor: &Anchor, old: Range<usize>, new: Range<usize>) -> Option<usize> {
        let (old, new) = (with_code(&self.old, old), with_code(&self.new, new));
        let alike = |lines: &[(usize, String)]| {
            let alike = lines.iter().filter(|it| mnemonic(&it.1) == mnemonic(&anchor.code));
            alike.map(|it| it.0).take(2).collect::<Vec<_>>()
        };
        match (&alike(&old)[..], &alike(&new)[..], &old[..], &new[..]) {
            ([_], &[only], ..) => Some(only),
            (.., [_], [(only, code)]) if is_retyped(&anchor.code, code) => Some(*only),
            _ => None,
        }
    }
}

fn with_code(lines: &[&str], indices: impl Iterator<Item = usize>) -> Vec<(usize, String)> {
    indices.map(|index| (index, code(lines[index]))).filter(|it| !it.1.is_empty()).collect()
}

/// A line without its labels and comment, and with single spaces.
fn code(line: &str) -> String {
    let end = [";", "//", "/*"].iter().filter_map(|mark| line.find(mark)).min().unwrap_or(line.len());
    line[..end].split_whitespace().skip_while(|word| word.ends_with(':')).collect::<Vec<_>>().join(" ")
}

fn mnemonic(code: &str) -> &str {
    code.split(' ').next().unwrap_or_default()
}

fn neighbours(lines: &[&str], index: usize) -> [String; 2] {
    let first = |lines: &mut dyn Iterator<Item = &&str>| {
        lines.take(NEIGHBOURHOOD).map(|line| code(line)).find(|code| !code.is_empty()).unwrap_or_default()
    };
    [first(&mut lines[..index].iter().rev()), first(&mut lines[index + 1..].iter())]
}

/// Whether more than half of the longer one is common to both their starts or their ends.
fn is_retyped(old: &str, new: &str) -> bool {
    let head = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    let tail = old.bytes().rev().zip(new.bytes().rev()).take_while(|(old, new)| old == new).count();
    2 * (head + tail).min(old.len()).min(new.len()) > old.len().max(new.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "s_load_dword s4, s[0:1], 0\ns_waitcnt 0\nv_add_u32 v1, s4, v0\ns_waitcnt 0\ns_endpgm";

    fn follow(new: &str) -> Vec<Option<usize>> {
        (0..5).map(|index| LineMap::new(OLD, new).follow(index).ok()).collect()
    }

    #[test]
    fn lines_stay_themselves_between_edits_at_both_ends() {
        assert_eq!(follow(&format!("s_nop 0\n; why\n{OLD}\ns_nop 1")), [2, 3, 4, 5, 6].map(Some));
    }

    #[test]
    fn a_moved_line_is_followed() {
        let new = "v_add_u32 v1, s4, v0\ns_load_dword s4, s[0:1], 0\ns_waitcnt 0\ns_waitcnt 0\ns_endpgm";
        assert_eq!(follow(new), [1, 2, 0, 3, 4].map(Some));
    }

    #[test]
    fn an_edited_line_is_the_same_and_one_that_is_pasted_over_is_not() {
        let third = |line| follow(&OLD.replace("v_add_u32 v1, s4, v0", line))[2];
        assert_eq!(third("again:  v_add_u32 v1, s4, v0 ; why"), Some(2));
        assert_eq!(third("s_nop 0\nv_add_u32 v9, 1, v2"), Some(3));
        assert_eq!(third("v_sub_u32 v1, s4, v0"), Some(2));
        assert_eq!([third("s_nop 0"), third("; v_add_u32 v1, s4, v0")], [None, None]);
    }

    #[test]
    fn a_line_that_comes_back_is_told_from_its_twin() {
        let anchor = LineMap::new(OLD, "").follow(3).unwrap_err();
        assert_eq!(LineMap::new("", &format!("s_nop 0\ns_nop 0\n{OLD}")).find(&anchor), Some(5));
        assert_eq!(LineMap::new("", "s_nop 0\ns_waitcnt 0\ns_nop 0").find(&anchor), None);
    }
}
