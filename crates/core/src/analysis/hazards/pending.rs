//! The hazards that stay open until some kind of instruction ends them: how their rules are written, and how they are
//! followed along a wave's path.

use std::rc::Rc;

use super::kinds::{transcendental, valu};
use super::padding::Mitigations;
use super::{Hazard, Membership, Padding, Rules};
use crate::analysis::instruction_info::{InstructionInfo, Use};
use crate::analysis::ones;
use crate::analysis::waits::{Counter, Counting, Wait};
use crate::isa::{Errata, Family, Isa, Registers, Type, scalar};

/// Beyond this many, further hazards are not followed, so that work on each instruction is bounded.
const MOST_OPEN: usize = 128;

/// The first instruction of a hazard, and the registers by which the second meets it.
pub type Meeting<'a> = Option<(&'a Open, Option<Registers>)>;

pub struct Erratum {
    pub on: fn(Isa) -> bool,
    /// Whether an instruction can be the first of the pair, and the second.
    pub first: fn(&InstructionInfo) -> bool,
    pub second: fn(&InstructionInfo) -> bool,
    /// Whether the first must write an SGPR that a vector instruction has exposed by reading it.
    pub needs_exposed: bool,
    /// Takes account of an instruction after the first, and says whether the hazard is still open. Its fix always ends
    /// it.
    pub outlasts: fn(&mut Open, &InstructionInfo, &HazardEffects) -> bool,
    /// The one of these that the second instruction meets. The latest is last.
    pub meets: for<'a> fn(&'a [Open], &InstructionInfo) -> Meeting<'a>,
    pub fix: fn(&Open) -> Padding,
    /// The pair in words.
    pub what: &'static str,
}

#[derive(Clone, Debug)]
pub struct Open {
    /// An index into the chip's errata.
    erratum: usize,
    pub inst: Rc<InstructionInfo>,
    /// The counter that drops when the first instruction, if it is an access, is over.
    pub counter: Option<Counter>,
    /// Of what has run since. Each erratum says what it counts.
    pub counts: [u8; 2],
}

impl PartialEq for Open {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.inst, &other.inst)
            && (self.erratum, self.counter, self.counts) == (other.erratum, other.counter, other.counts)
    }
}

/// A set of SGPRs, VCC and ttmps.
type Sgprs = u128;

/// What the errata ask about any instruction.
#[derive(Clone, Copy, Debug)]
pub struct HazardEffects {
    pub wait: Wait,
    pub is_transcendental: bool,
    pub reads: Sgprs,
    pub writes: Sgprs,
    counter: Option<Counter>,
    mitigations: Mitigations,
    exposes: Sgprs,
    /// Whether it calls or returns.
    leaves: bool,
}

pub const VCC: Sgprs = 3 << scalar::VCC;

/// Those that it names of the SGPRs, VCC and the ttmps.
pub fn sgprs_of(it: &Use) -> Sgprs {
    let indices = it.registers.indices().filter(|&index| !it.is_vector() && index < scalar::M0);
    indices.fold(0, |set, index| set | 1 << index)
}

impl HazardEffects {
    pub fn of(inst: &InstructionInfo, counting: &Counting) -> Self {
        const EVEN: Sgprs = Sgprs::MAX / 3;
        let sgprs = |wanted: &dyn Fn(&Use) -> bool| {
            inst.uses.iter().filter(|it| !it.is_vector() && wanted(it)).fold(0, |set, it| set | sgprs_of(it))
        };
        let is_mask =
            |it: &Use| it.role.and_then(|it| inst.instruction.operand(it)).is_none_or(|it| it.ty == Type::Mask);
        let reads = sgprs(&|it| it.reads);
        let exposes = match inst.features().errata {
            errata if errata.contains(Errata::VALU_MASK_WRITE) && valu(inst) => sgprs(&|it| it.reads && is_mask(it)),
            // Here a read exposes the whole aligned pair.
            errata if errata.contains(Errata::VALU_READ_SGPR) && valu(inst) => ((reads | reads >> 1) & EVEN) * 3,
            _ => 0,
        };
        Self {
            wait: counting.wait,
            is_transcendental: transcendental(inst),
            reads,
            writes: sgprs(&|it| it.writes),
            counter: counting.queue.map(|queue| queue.counter),
            mitigations: Mitigations::of(inst, counting.wait),
            exposes,
            leaves: inst.jumps_far(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pending {
    /// By erratum, and then oldest first.
    open: Vec<Open>,
    exposed: Sgprs,
}

impl Pending {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// Adds the fixes of the errata that this instruction meets to those of a hazard that it is known to.
    pub fn add_hazards(
        &self,
        mut hazard: Option<Hazard>,
        rules: &Rules,
        inst: &InstructionInfo,
        membership: Membership,
    ) -> Option<Hazard> {
        for open in self.open.chunk_by(|a, b| a.erratum == b.erratum) {
            let erratum = rules.errata[open[0].erratum];
            if membership.meets >> open[0].erratum & 1 == 1
                && let Some((first, registers)) = (erratum.meets)(open, inst)
            {
                let (fix, first) = ((erratum.fix)(first), first.inst.clone());
                let known =
                    hazard.get_or_insert(Hazard { first, registers, what: erratum.what, wait_states: None, fix });
                known.fix = known.fix.and(fix);
            }
        }
        hazard
    }

    pub fn fix(&mut self, rules: &Rules, padding: Padding) {
        self.open.retain(|open| padding.and((rules.errata[open.erratum].fix)(open)) != padding);
    }

    #[inline]
    pub fn issue(
        &mut self,
        rules: &Rules,
        inst: &Rc<InstructionInfo>,
        effects: &HazardEffects,
        membership: Membership,
    ) {
        if !self.is_empty() || membership.opens != 0 || self.exposed | effects.exposes != 0 {
            self.follow(rules, inst, effects, membership);
        }
    }

    fn follow(&mut self, rules: &Rules, inst: &Rc<InstructionInfo>, effects: &HazardEffects, membership: Membership) {
        self.open.retain_mut(|open| {
            let erratum = rules.errata[open.erratum];
            let mitigations = (erratum.fix)(open).mitigations;
            let is_fixed = !mitigations.is_empty() && effects.mitigations.contains(mitigations);
            !is_fixed && !effects.leaves && (erratum.outlasts)(open, inst, effects)
        });
        let writes_exposed = self.expose(inst.family(), effects);
        for erratum in ones(membership.opens) {
            if (writes_exposed || !rules.errata[erratum].needs_exposed) && self.open.len() < MOST_OPEN {
                self.insert(Open { erratum, inst: inst.clone(), counter: effects.counter, counts: [0; 2] });
            }
        }
    }

    /// Says whether the instruction writes an exposed SGPR. On gfx12 one stays so for good, and on gfx11 until it is
    /// written or the function is left.
    fn expose(&mut self, family: Family, effects: &HazardEffects) -> bool {
        if family.features().errata.contains(Errata::VALU_READ_SGPR) {
            self.exposed |= effects.exposes;
            return self.exposed & effects.writes != 0 && !effects.leaves;
        }
        let before = if effects.leaves { 0 } else { self.exposed };
        self.exposed = before & !effects.writes | effects.exposes;
        before & effects.writes != 0
    }

    fn insert(&mut self, open: Open) {
        self.open.insert(self.open.partition_point(|other| other.erratum <= open.erratum), open);
    }

    /// Adds what is open on another path, and says whether that is anything new.
    pub fn add_path(&mut self, other: &Self) -> bool {
        let known = (self.open.len(), self.exposed);
        let is_like = |a: &Open, b: &Open| (a.erratum, a.counts) == (b.erratum, b.counts) && a.inst.is_like(&b.inst);
        for open in &other.open {
            if self.open.len() < MOST_OPEN && !self.open.iter().any(|own| is_like(own, open)) {
                self.insert(open.clone());
            }
        }
        self.exposed |= other.exposed;
        known != (self.open.len(), self.exposed)
    }
}
