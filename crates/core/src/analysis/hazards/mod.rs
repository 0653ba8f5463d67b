//! Pairs of instructions that the hardware does not keep apart by itself, and what must lie between them.
//!
//! `general`, `mfma` and `wmma` are the manuals' tables, which `distance` follows. `errata` are the hazards that only
//! LLVM knows of, which `pending` follows.

mod distance;
mod errata;
mod general;
pub mod kinds;
mod mfma;
mod padding;
mod pending;
mod wmma;

use std::rc::Rc;

use self::distance::{FURTHEST, Roles, Rule, Window};
pub use self::padding::{Padding, WaitStateKind};
use self::pending::{Erratum, HazardEffects, Pending};
use super::instruction_info::InstructionInfo;
use super::waits::Counting;
use crate::isa::{Isa, Registers};

/// The rules of one chip.
pub struct Rules {
    distances: Vec<&'static Rule>,
    errata: Vec<&'static Erratum>,
    is_a0: bool,
}

/// With a bit for each rule of a list: those of which an instruction can be the first, and the second.
#[derive(Clone, Copy, Debug)]
struct Membership {
    opens: u64,
    meets: u64,
}

impl Membership {
    fn new(roles: &mut dyn Iterator<Item = [bool; 2]>) -> Self {
        roles.enumerate().fold(Self { opens: 0, meets: 0 }, |all, (index, [opens, meets])| Self {
            opens: all.opens | u64::from(opens) << index,
            meets: all.meets | u64::from(meets) << index,
        })
    }
}

/// How an instruction takes part in the rules.
#[derive(Clone, Copy, Debug)]
pub struct Spacing {
    distances: Roles,
    errata: Membership,
    effects: HazardEffects,
    /// How many wait states it is.
    worth: u8,
    occupancy: Option<u8>,
}

/// Two instructions that are too close.
#[derive(Clone, Debug)]
pub struct Hazard {
    pub first: Rc<InstructionInfo>,
    pub registers: Option<Registers>,
    /// The pair in words.
    pub what: &'static str,
    /// If distance is the fix: in what it is counted, how much the pair needs, and how much it has.
    pub wait_states: Option<(WaitStateKind, u8, u8)>,
    /// Of all the hazards that the second instruction meets.
    pub fix: Padding,
}

impl Rules {
    pub fn new(isa: Isa, is_a0: bool) -> Self {
        let tables = [general::RULES, mfma::RULES, wmma::RULES].into_iter().flatten();
        Self {
            distances: tables.filter(|rule| (rule.on)(isa.features())).collect(),
            errata: errata::ERRATA.iter().filter(|erratum| (erratum.on)(isa)).collect(),
            is_a0,
        }
    }

    pub fn spacing(&self, inst: &InstructionInfo, counting: &Counting) -> Spacing {
        Spacing {
            distances: Roles::of(&self.distances, inst),
            errata: Membership::new(&mut self.errata.iter().map(|it| [(it.first)(inst), (it.second)(inst)])),
            effects: HazardEffects::of(inst, counting),
            // As in LLVM, no hazard reaches across a call or a return.
            worth: if inst.jumps_far() { FURTHEST } else { WaitStateKind::of(inst.family()).worth_of(inst) },
            occupancy: mfma::occupancy(inst),
        }
    }
}

/// The hazards that a wave's instructions so far have opened.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recent {
    window: Window,
    pending: Pending,
}

impl Recent {
    /// The hazard that this instruction meets, if any. From here on it counts as fixed.
    #[inline]
    pub fn meet(&mut self, rules: &Rules, inst: &InstructionInfo, spacing: &Spacing) -> Option<Hazard> {
        let open = self.window.open_rules(&spacing.distances);
        if open == 0 && self.pending.is_empty() {
            return None;
        }
        let by_distance = self.window.hazard(rules, inst, &spacing.distances, open);
        let hazard = self.pending.add_hazards(by_distance, rules, inst, spacing.errata)?;
        self.window.pad(match WaitStateKind::of(inst.family()) {
            WaitStateKind::AnyInstruction => hazard.fix.wait_states,
            WaitStateKind::Valu => hazard.fix.valus,
        });
        self.pending.fix(rules, hazard.fix);
        Some(hazard)
    }

    /// Takes account of an instruction that has run.
    #[inline]
    pub fn issue(&mut self, rules: &Rules, inst: &Rc<InstructionInfo>, spacing: &Spacing) {
        self.window.pad(spacing.worth + spacing.occupancy.map_or(0, |_| self.window.busy));
        self.window.busy = spacing.occupancy.unwrap_or(self.window.busy);
        self.window.add(inst, &spacing.distances);
        if !rules.errata.is_empty() {
            self.pending.issue(rules, inst, &spacing.effects, spacing.errata);
        }
    }

    /// Adds what another path has opened, and says whether that is anything new.
    pub fn add_path(&mut self, other: &Self) -> bool {
        self.window.add_path(&other.window) | self.pending.add_path(&other.pending)
    }
}
