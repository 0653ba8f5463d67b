//! Tells a renamed register from another value.
//!
//! Two reads have the same value if the writes of their webs are each other's counterparts, one for one. On any path
//! that both sides take, the last of those writes is then the same one on both.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::diff::Line;
use super::keys::Keys;
use super::side::{AFTER, BEFORE, Side};
use super::webs::{Operand, Webs};
use crate::analysis::flow::Exit;
use crate::isa::Registers;
use crate::sliced::{pause, pause_at};

/// The operands of two instructions that have the same role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandPair {
    pub registers: [Registers; 2],
    pub writes: bool,
    /// They are read, and hold values that do not correspond.
    pub differs: bool,
}

/// Where the counterparts of a web's writes are.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Twin {
    #[default]
    NoWrites,
    Web(usize),
    /// In several webs, or some write has no counterpart.
    Scattered,
}

#[derive(Clone, Copy, Default)]
struct Web {
    twin: Twin,
    /// The counterpart of some write goes to another register, in a row that may not show as a change.
    is_renamed: bool,
}

pub struct Renaming {
    webs: Rc<[Webs; 2]>,
    facts: [Vec<Web>; 2],
    /// For each side and node, the one on the other side that does its job.
    counterparts: [Vec<Option<usize>>; 2],
    /// For each side and function, whether any of its webs is renamed.
    has_renamed: [Vec<bool>; 2],
}

impl Renaming {
    /// `likeness` has the keys by which a moved instruction is found, the strictest first and the text's last.
    pub async fn new(webs: Rc<[Webs; 2]>, sides: &[Side; 2], lines: &[Line], likeness: &[&Keys]) -> Self {
        let facts = [BEFORE, AFTER].map(|side| vec![Web::default(); webs[side].limit()]);
        let has_renamed = sides.each_ref().map(|side| vec![false; side.flow.functions.len()]);
        let text = likeness[likeness.len() - 1];
        let mut has_alike_beside = vec![false; text[BEFORE].len()];
        for (old, new) in lines.iter().filter_map(|&[old, new]| old.zip(new)) {
            has_alike_beside[old] = text[BEFORE][old] == text[AFTER][new];
        }
        let counterparts = counterparts(lines, likeness).await;
        let mut this = Self { facts, has_renamed, counterparts, webs: Rc::clone(&webs) };
        for side in [BEFORE, AFTER] {
            for node in 0..this.counterparts[side].len() {
                pause_at(node).await;
                let other = this.counterparts[side][node];
                let nodes = other.map(|other| if side == BEFORE { [node, other] } else { [other, node] });
                let other = other.filter(|_| nodes.is_some_and(|nodes| this.applies_to(sides, nodes)));
                let theirs = other.map_or(&[][..], |other| webs[1 - side].operands(other));
                for (own, twin) in with_twins(webs[side].operands(node), theirs).filter(|(own, _)| own.writes) {
                    let is_renamed = nodes.is_some_and(|it| has_alike_beside[it[BEFORE]])
                        && twin.is_some_and(|it| !start_alike(own, it));
                    this.has_renamed[side][sides[side].flow.nodes[node].function] |= is_renamed;
                    let mut twins = twin.into_iter().flat_map(|twin| webs[1 - side].of(twin));
                    for web in webs[side].of(own) {
                        let (facts, found) = (&mut this.facts[side][web], twins.next().map(Twin::Web));
                        let agrees = |found: &Twin| [Twin::NoWrites, *found].contains(&facts.twin);
                        facts.twin = found.filter(agrees).unwrap_or(Twin::Scattered);
                        facts.is_renamed |= is_renamed;
                    }
                }
            }
        }
        this
    }

    /// Whether the data flow around both nodes is known.
    pub fn applies_to(&self, sides: &[Side; 2], nodes: [usize; 2]) -> bool {
        [BEFORE, AFTER].into_iter().all(|side| {
            let node = &sides[side].flow.nodes[nodes[side]];
            node.is_reached && !self.webs[side].is_opaque[node.function]
        })
    }

    /// Whether it leads to other code, which may read any of the registers that are renamed here.
    pub fn hands_over_renamed(&self, sides: &[Side; 2], nodes: [usize; 2]) -> bool {
        [BEFORE, AFTER].into_iter().any(|side| {
            let node = &sides[side].flow.nodes[nodes[side]];
            matches!(node.exit, Exit::Call(_) | Exit::Return) && self.has_renamed[side][node.function]
        })
    }

    /// Keys that are alike only for counterparts with the same `text`.
    pub fn as_keys(&self, text: &Keys) -> Keys {
        let key = |(new, old): (usize, &Option<usize>)| {
            old.filter(|&old| text[BEFORE][old] == text[AFTER][new]).map_or(u64::MAX, |old| old as u64)
        };
        [(0..text[BEFORE].len() as u64).collect(), self.counterparts[AFTER].iter().enumerate().map(key).collect()]
    }

    pub fn is_opaque(&self, side: usize, function: usize) -> bool {
        self.webs[side].is_opaque[function]
    }

    pub fn counterpart(&self, side: usize, node: usize) -> Option<usize> {
        self.counterparts[side][node]
    }

    pub fn operands(&self, [old, new]: [usize; 2]) -> impl Iterator<Item = OperandPair> {
        let pairs = with_twins(self.webs[BEFORE].operands(old), self.webs[AFTER].operands(new));
        pairs.filter_map(|(old, new)| {
            let (new, is_alike) = (new?, start_alike(old, new?));
            let mut webs = self.webs[BEFORE].of(old).zip(self.webs[AFTER].of(new));
            let differs = !old.writes && !webs.all(|webs| self.is_same_value(webs.into(), is_alike));
            Some(OperandPair { registers: [old.registers, new.registers], writes: old.writes, differs })
        })
    }

    fn is_same_value(&self, webs: [usize; 2], is_same_register: bool) -> bool {
        let [old, new] = [BEFORE, AFTER].map(|side| self.facts[side][webs[side]]);
        // Whatever has changed about such a value is in plain sight, as in any diff.
        if is_same_register && !old.is_renamed && !new.is_renamed {
            return true;
        }
        let twins = [old.twin, new.twin];
        let have_twin_writes = twins == [Twin::NoWrites; 2] || twins == [AFTER, BEFORE].map(|it| Twin::Web(webs[it]));
        let inputs = [BEFORE, AFTER].map(|side| self.webs[side].is_input[webs[side]]);
        have_twin_writes && (inputs == [false; 2] || inputs == [true; 2] && is_same_register)
    }
}

fn start_alike(one: &Operand, other: &Operand) -> bool {
    (one.registers.file, one.registers.first) == (other.registers.file, other.registers.first)
}

/// Each of `own` with the one of `theirs` that has its role. A VOPD pair has each role twice.
fn with_twins<'a>(
    own: &'a [Operand],
    theirs: &'a [Operand],
) -> impl Iterator<Item = (&'a Operand, Option<&'a Operand>)> {
    own.iter().enumerate().map(move |(index, operand)| {
        let is_like = |other: &&Operand| (other.role, other.writes) == (operand.role, operand.writes);
        (operand, theirs.iter().filter(is_like).nth(own[..index].iter().filter(is_like).count()))
    })
}

/// Instructions that are alike and side by side, then those that are alike and have moved, then the rest that are side
/// by side. The last two kinds show as changes, so a wrong guess here hides nothing.
async fn counterparts(lines: &[Line], likeness: &[&Keys]) -> [Vec<Option<usize>>; 2] {
    let text = likeness[likeness.len() - 1];
    let mut found = text.each_ref().map(|keys| vec![None; keys.len()]);
    let pair = |found: &mut [Vec<Option<usize>>; 2], old: usize, new: usize| {
        if (found[BEFORE][old], found[AFTER][new]) == (None, None) {
            (found[BEFORE][old], found[AFTER][new]) = (Some(new), Some(old));
        }
    };
    let side_by_side = || lines.iter().filter_map(|&[old, new]| old.zip(new));
    let alike = side_by_side().filter(|&(old, new)| text[BEFORE][old] == text[AFTER][new]);
    alike.for_each(|(old, new)| pair(&mut found, old, new));
    for keys in likeness {
        pause().await;
        let [olds, news] = found.each_ref().map(|it| Vec::from_iter((0..it.len()).filter(|&node| it[node].is_none())));
        let mut waiting = FxHashMap::<u64, VecDeque<usize>>::default();
        olds.into_iter().for_each(|old| waiting.entry(keys[BEFORE][old]).or_default().push_back(old));
        for new in news {
            if let Some(old) = waiting.get_mut(&keys[AFTER][new]).and_then(VecDeque::pop_front) {
                pair(&mut found, old, new);
            }
        }
    }
    side_by_side().for_each(|(old, new)| pair(&mut found, old, new));
    found
}
