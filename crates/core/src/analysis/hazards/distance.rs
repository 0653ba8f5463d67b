//! The hazards that distance fixes: how their rules are written, and how they are followed along a wave's path.

use std::rc::Rc;

use super::padding::WaitStateKind;
use super::{Hazard, Membership, Padding, Rules};
use crate::analysis::instruction_info::{InstructionInfo, Use};
use crate::isa::Features;
use crate::order::sort_by_number;

/// One side of a hazard: a kind of instruction, and those of its registers that matter.
pub type Side = (fn(&InstructionInfo) -> bool, fn(&InstructionInfo, &Use) -> bool);

/// Two instructions, and the registers by which they meet.
pub struct Pair<'a> {
    pub first: &'a InstructionInfo,
    pub second: &'a InstructionInfo,
    /// The first's and the second's.
    pub uses: Option<[&'a Use; 2]>,
    pub is_a0: bool,
}

#[derive(Clone, Copy)]
pub enum Link {
    /// The two sides share a register.
    Shared,
    /// The first has such a register, and the second depends on it without naming it.
    Implied,
    /// Registers play no part.
    None,
}

/// A row of a manual's table of hazards.
pub struct Rule {
    pub on: fn(&Features) -> bool,
    pub first: Side,
    pub second: Side,
    pub link: Link,
    /// How many wait states the pair needs.
    pub needs: fn(&Pair<'_>) -> u8,
    /// The pair in words.
    pub what: &'static str,
}

/// No rule needs more wait states than this.
pub const FURTHEST: u8 = 20;

/// How many instructions of different paths are kept where those meet, so that work on each instruction is bounded.
const MOST_MERGED: usize = 96;

impl Rule {
    /// Whether an instruction can be the first of the pair, and whether it can be the second.
    pub fn roles_of(&self, inst: &InstructionInfo) -> [bool; 2] {
        let fits = |(kind, register): Side, needs_register: bool| {
            kind(inst) && (!needs_register || inst.uses.iter().any(|it| register(inst, it)))
        };
        [fits(self.first, !matches!(self.link, Link::None)), fits(self.second, matches!(self.link, Link::Shared))]
    }
}

#[derive(Clone, Debug)]
struct Earlier {
    inst: Rc<InstructionInfo>,
    rules: Membership,
    /// The wait states since.
    distance: u8,
}

/// A wave's latest instructions that can start a hazard, nearest last.
#[derive(Clone, Debug, Default)]
pub struct Window(Vec<Earlier>);

impl Window {
    /// The worst hazard that this instruction meets. Its fix is that of all the others too.
    pub fn hazard(&self, rules: &Rules, inst: &InstructionInfo, membership: Membership) -> Option<Hazard> {
        if membership.meets == 0 {
            return None;
        }
        let open = self.0.iter().fold(0, |open, earlier| open | earlier.rules.opens) & membership.meets;
        let (mut worst, mut most_missing) = (None, 0);
        for index in crate::analysis::ones(open) {
            let rule = rules.distances[index];
            let mut judge = |earlier: &Earlier, uses: Option<[&Use; 2]>| {
                let needs = (rule.needs)(&Pair { first: &earlier.inst, second: inst, uses, is_a0: rules.is_a0 });
                if needs.saturating_sub(earlier.distance) > most_missing {
                    most_missing = needs - earlier.distance;
                    worst = Some(Hazard {
                        first: earlier.inst.clone(),
                        registers: uses.and_then(|[first, second]| second.common(first.registers)),
                        what: rule.what,
                        wait_states: Some((WaitStateKind::of(inst.family()), needs, earlier.distance)),
                        fix: Padding::of_distance(inst, most_missing),
                    });
                }
            };
            let openers = self.0.iter().rev().filter(|earlier| earlier.rules.opens >> index & 1 == 1);
            let Link::Shared = rule.link else {
                openers.for_each(|earlier| judge(earlier, None));
                continue;
            };
            for second in inst.uses.iter().filter(|it| rule.second.1(inst, it)) {
                // As in LLVM, only the nearest instruction counts for each operand.
                let nearest = openers.clone().find_map(|earlier| {
                    let shares = |it: &&Use| it.registers.overlaps(second.registers) && rule.first.1(&earlier.inst, it);
                    Some((earlier, earlier.inst.uses.iter().find(shares)?))
                });
                nearest.into_iter().for_each(|(earlier, first)| judge(earlier, Some([first, second])));
            }
        }
        worst
    }

    pub fn pad(&mut self, wait_states: u8) {
        self.0.retain_mut(|earlier| {
            earlier.distance += wait_states;
            earlier.distance < FURTHEST
        });
    }

    pub fn add(&mut self, inst: &Rc<InstructionInfo>, rules: Membership) {
        if rules.opens != 0 {
            self.0.push(Earlier { inst: inst.clone(), rules, distance: 0 });
        }
    }

    /// Adds the instructions of another path, and says whether any is new or nearer.
    pub fn add_path(&mut self, other: &Self) -> bool {
        let mut has_grown = false;
        for earlier in &other.0 {
            let is_full = self.0.len() >= MOST_MERGED;
            match self.0.iter_mut().rfind(|own| own.inst.is_like(&earlier.inst)) {
                Some(own) if own.distance <= earlier.distance => continue,
                Some(own) => own.distance = earlier.distance,
                None if is_full => continue,
                None => self.0.push(earlier.clone()),
            }
            has_grown = true;
        }
        sort_by_number(&mut self.0, |earlier| (u8::MAX - earlier.distance).into());
        has_grown
    }
}
