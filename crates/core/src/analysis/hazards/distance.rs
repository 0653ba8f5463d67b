//! The hazards that distance fixes: how their rules are written, and how they are followed along a wave's path.

use std::rc::Rc;

use super::padding::WaitStateKind;
use super::{Hazard, Membership, Padding, Rules};
use crate::analysis::instruction_info::{InstructionInfo, Signature, Use, signature};
use crate::analysis::ones;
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
/// Nor than this, unless its first instruction is a matrix multiply.
const FURTHEST_WITHOUT_MATRIX: u8 = 5;

/// How many instructions of different paths are kept where those meet, so that work on each instruction is bounded.
const MOST_MERGED: usize = 96;

impl Rule {
    /// Whether an instruction can be the first of the pair, and whether it can be the second.
    fn roles_of(&self, inst: &InstructionInfo) -> [bool; 2] {
        let fits = |(kind, register): Side, needs_register: bool| {
            kind(inst) && (!needs_register || inst.uses.iter().any(|it| register(inst, it)))
        };
        [fits(self.first, !matches!(self.link, Link::None)), fits(self.second, matches!(self.link, Link::Shared))]
    }
}

/// How an instruction takes part in a chip's rules.
#[derive(Clone, Copy, Debug)]
pub struct Roles {
    rules: Membership,
    /// Those of which it can be the second with no register in common.
    meets_at_any_rate: u64,
    /// Of the registers by which it is the first of a pair, and of those by which it is the second.
    signatures: [Signature; 2],
    /// The distance from which it starts no hazard.
    reach: u8,
}

impl Roles {
    pub fn of(rules: &[&Rule], inst: &InstructionInfo) -> Self {
        let membership = Membership::new(&mut rules.iter().map(|rule| rule.roles_of(inst)));
        let registers = |members: u64, side: fn(&Rule) -> Side| {
            signature(inst.uses.iter().filter(|it| ones(members).any(|index| side(rules[index]).1(inst, it))))
        };
        let shared = (0..rules.len()).filter(|&index| matches!(rules[index].link, Link::Shared));
        let shared = shared.fold(0, |mask, index| mask | 1 << index);
        Self {
            rules: membership,
            meets_at_any_rate: membership.meets & !shared,
            signatures: [
                registers(membership.opens & shared, |rule| rule.first),
                registers(membership.meets & shared, |rule| rule.second),
            ],
            reach: if inst.info().matrix.is_some() { FURTHEST } else { FURTHEST_WITHOUT_MATRIX },
        }
    }
}

#[derive(Clone, Debug)]
struct Earlier {
    inst: Rc<InstructionInfo>,
    /// With a bit for each rule.
    opens: u64,
    signature: Signature,
    reach: u8,
    /// The wait states since.
    distance: u8,
}

/// All else follows from the instruction.
impl PartialEq for Earlier {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.inst, &other.inst) && self.distance == other.distance
    }
}

impl Earlier {
    /// The rules by which it may meet an instruction.
    #[inline]
    fn open_to(&self, second: &Roles) -> u64 {
        self.opens
            & if self.signature & second.signatures[1] != 0 { second.rules.meets } else { second.meets_at_any_rate }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    /// A wave's latest instructions that can start a hazard, nearest last.
    earlier: Vec<Earlier>,
    /// The wait states until the matrix unit takes another multiply. Where paths join, it counts as free.
    pub busy: u8,
}

impl Window {
    /// The rules that an instruction may break. For most there are none.
    #[inline]
    pub fn open_rules(&self, roles: &Roles) -> u64 {
        self.earlier.iter().fold(0, |open, earlier| open | earlier.open_to(roles))
    }

    /// The worst hazard that this instruction meets by the `open` rules. Its fix is that of all the others too.
    pub fn hazard(&self, rules: &Rules, inst: &InstructionInfo, roles: &Roles, open: u64) -> Option<Hazard> {
        let (mut worst, mut most_missing) = (None, 0);
        for index in ones(open) {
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
            let openers = self.earlier.iter().rev().filter(|earlier| earlier.open_to(roles) >> index & 1 == 1);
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

    #[inline]
    pub fn pad(&mut self, wait_states: u8) {
        self.busy = self.busy.saturating_sub(wait_states);
        if wait_states > 0 && !self.earlier.is_empty() {
            self.earlier.retain_mut(|earlier| {
                earlier.distance += wait_states;
                earlier.distance < earlier.reach
            });
        }
    }

    #[inline]
    pub fn add(&mut self, inst: &Rc<InstructionInfo>, roles: &Roles) {
        let &Roles { rules: Membership { opens, .. }, signatures: [signature, _], reach, .. } = roles;
        if opens != 0 {
            self.earlier.push(Earlier { inst: inst.clone(), opens, signature, reach, distance: 0 });
        }
    }

    /// Adds the instructions of another path, and says whether any is new or nearer.
    pub fn add_path(&mut self, other: &Self) -> bool {
        let mut has_grown = false;
        for earlier in &other.earlier {
            let is_full = self.earlier.len() >= MOST_MERGED;
            match self.earlier.iter_mut().rfind(|own| own.inst.is_like(&earlier.inst)) {
                Some(own) if own.distance <= earlier.distance => continue,
                Some(own) => own.distance = earlier.distance,
                None if is_full => continue,
                None => self.earlier.push(earlier.clone()),
            }
            has_grown = true;
        }
        sort_by_number(&mut self.earlier, |earlier| (u8::MAX - earlier.distance).into());
        has_grown
    }
}
