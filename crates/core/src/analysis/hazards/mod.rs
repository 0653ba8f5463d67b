//! Pairs of instructions that the hardware does not keep apart by itself, and how much must lie between them.

mod general;
mod kinds;
mod mfma;
mod wmma;

use std::rc::Rc;

use super::facts::{Facts, Unit, Use};
use crate::isa::{Family, Registers};

/// What counts toward the distance between two instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacer {
    /// Any instruction is one wait state, and `s_nop N` is N + 1.
    WaitState,
    /// Only vector ALU instructions count, `v_nop` among them.
    Valu,
}

impl Spacer {
    /// From gfx10 on, the hardware inserts wait states itself.
    pub fn of(family: Family) -> Self {
        if family.generation() < 10 { Self::WaitState } else { Self::Valu }
    }

    /// The instructions that make `count` spacers.
    pub fn lines(family: Family, count: u8) -> Vec<String> {
        let longest: u8 = if family.generation() < 9 { 8 } else { 16 };
        let nop = |done: u8| format!("s_nop {}", (count - done).min(longest) - 1);
        match Self::of(family) {
            Self::WaitState => (0..count).step_by(longest.into()).map(nop).collect(),
            Self::Valu => vec!["v_nop".into(); count.into()],
        }
    }
}

/// One side of a hazard: a kind of instruction, and those of its registers that matter.
type Side = (fn(&Facts) -> bool, fn(&Facts, &Use) -> bool);

/// Two instructions, and the registers by which they meet.
struct Pair<'a> {
    first: &'a Facts,
    second: &'a Facts,
    /// The first's and the second's.
    uses: Option<[&'a Use; 2]>,
    is_a0: bool,
}

#[derive(Clone, Copy)]
enum Link {
    /// The two sides share a register.
    Shared,
    /// The first has such a register, and the second depends on it without naming it.
    Implied,
    /// Registers play no part.
    None,
}

/// A row of a manual's table of hazards.
struct Rule {
    /// The first and last family.
    on: [Family; 2],
    first: Side,
    second: Side,
    link: Link,
    /// How many spacers the pair needs.
    needs: fn(&Pair<'_>) -> u8,
    /// The pair in words.
    what: &'static str,
}

/// No rule needs more spacers than this.
const FURTHEST: u8 = 20;

/// One bit for each rule that is in force.
type RuleSet = u64;

/// The rules of one chip.
pub struct Rules {
    rules: Vec<&'static Rule>,
    is_a0: bool,
}

/// How an instruction takes part in the rules.
#[derive(Clone, Copy, Debug)]
pub struct Spacing {
    opens: RuleSet,
    meets: RuleSet,
    /// How many spacers it is.
    worth: u8,
}

/// Two instructions that are too close.
#[derive(Clone, Debug)]
pub struct Hazard {
    pub first: Rc<Facts>,
    pub registers: Option<Registers>,
    pub what: &'static str,
    pub needs: u8,
    pub has: u8,
}

impl Hazard {
    pub fn missing(&self) -> u8 {
        self.needs - self.has
    }
}

impl Rules {
    pub fn new(family: Family, is_a0: bool) -> Self {
        let all = [general::RULES, mfma::RULES, wmma::RULES].into_iter().flatten();
        Self { rules: all.filter(|rule| (rule.on[0]..=rule.on[1]).contains(&family)).collect(), is_a0 }
    }

    pub fn spacing(&self, facts: &Facts) -> Spacing {
        let fits = |(kind, register): Side, needs_register: bool| {
            kind(facts) && (!needs_register || facts.uses.iter().any(|it| register(facts, it)))
        };
        let (mut opens, mut meets) = (0, 0);
        for (index, rule) in self.rules.iter().enumerate() {
            opens |= RuleSet::from(fits(rule.first, !matches!(rule.link, Link::None))) << index;
            meets |= RuleSet::from(fits(rule.second, matches!(rule.link, Link::Shared))) << index;
        }
        let worth = match Spacer::of(facts.family()) {
            // As in LLVM, no hazard reaches across a call or a return.
            _ if facts.jumps_far() => FURTHEST,
            Spacer::WaitState if facts.name() == "s_nop" => (facts.immediate() & 15) as u8 + 1,
            Spacer::WaitState => 1,
            // LLVM notes that gfx10.1 discards it too early.
            Spacer::Valu if facts.family() == Family::Gfx101 && facts.name() == "v_nop" => 0,
            Spacer::Valu => u8::from(facts.unit == Unit::VectorAlu),
        };
        Spacing { opens, meets, worth }
    }
}

#[derive(Clone, Debug)]
struct Earlier {
    facts: Rc<Facts>,
    opens: RuleSet,
    /// The spacers since.
    distance: u8,
}

/// A wave's latest instructions that can start a hazard, nearest last.
#[derive(Clone, Debug, Default)]
pub struct Recent(Vec<Earlier>);

impl Recent {
    /// The worst hazard that this instruction meets. Its cure is that of all the others too.
    pub fn hazard(&self, rules: &Rules, facts: &Facts, spacing: &Spacing) -> Option<Hazard> {
        let open = self.0.iter().fold(0, |open, earlier| open | earlier.opens) & spacing.meets;
        let mut worst = None::<Hazard>;
        for (index, rule) in rules.rules.iter().enumerate().filter(|(index, _)| open >> index & 1 == 1) {
            let mut judge = |earlier: &Earlier, uses: Option<[&Use; 2]>| {
                let needs = (rule.needs)(&Pair { first: &earlier.facts, second: facts, uses, is_a0: rules.is_a0 });
                let has = earlier.distance;
                if needs.saturating_sub(has) > worst.as_ref().map_or(0, Hazard::missing) {
                    let registers = uses.and_then(|[first, second]| second.common(first.registers));
                    worst = Some(Hazard { first: earlier.facts.clone(), registers, what: rule.what, needs, has });
                }
            };
            let openers = self.0.iter().rev().filter(|earlier| earlier.opens >> index & 1 == 1);
            let Link::Shared = rule.link else {
                openers.for_each(|earlier| judge(earlier, None));
                continue;
            };
            for second in facts.uses.iter().filter(|it| rule.second.1(facts, it)) {
                // As in LLVM, only the nearest instruction counts for each operand.
                let nearest = openers.clone().find_map(|earlier| {
                    let shares =
                        |it: &&Use| it.registers.overlaps(second.registers) && rule.first.1(&earlier.facts, it);
                    Some((earlier, earlier.facts.uses.iter().find(shares)?))
                });
                nearest.into_iter().for_each(|(earlier, first)| judge(earlier, Some([first, second])));
            }
        }
        worst
    }

    pub fn pad(&mut self, spacers: u8) {
        self.0.retain_mut(|earlier| {
            earlier.distance += spacers;
            earlier.distance < FURTHEST
        });
    }

    /// Takes account of an instruction that has run.
    pub fn issue(&mut self, facts: &Rc<Facts>, spacing: &Spacing) {
        self.pad(spacing.worth);
        if spacing.opens != 0 {
            self.0.push(Earlier { facts: facts.clone(), opens: spacing.opens, distance: 0 });
        }
    }

    /// Adds the instructions of another path, and says whether any is new or nearer.
    pub fn add_path(&mut self, other: &Self) -> bool {
        let mut has_grown = false;
        for earlier in &other.0 {
            match self.0.iter_mut().rfind(|own| own.facts.pc == earlier.facts.pc) {
                Some(own) if own.distance <= earlier.distance => continue,
                Some(own) => own.distance = earlier.distance,
                None => self.0.push(earlier.clone()),
            }
            has_grown = true;
        }
        self.0.sort_by_key(|earlier| std::cmp::Reverse(earlier.distance));
        has_grown
    }
}
