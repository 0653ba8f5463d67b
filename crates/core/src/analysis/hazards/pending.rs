//! The hazards that stay open until some kind of instruction ends them: how their rules are written, and how they are
//! followed along a wave's path.

use std::rc::Rc;

use super::kinds::{transcendental, valu};
use super::padding::Remedies;
use super::{Hazard, Membership, Padding, Rules};
use crate::analysis::facts::{Facts, Use};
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
    pub first: fn(&Facts) -> bool,
    pub second: fn(&Facts) -> bool,
    /// Whether the first must write an SGPR that a vector instruction has exposed by reading it.
    pub needs_exposed: bool,
    /// Takes account of an instruction after the first, and says whether the hazard is still open. Its cure always ends
    /// it.
    pub outlasts: fn(&mut Open, &Facts, &Conduct) -> bool,
    /// The one of these that the second instruction meets. The latest is last.
    pub meets: for<'a> fn(&'a [Open], &Facts) -> Meeting<'a>,
    pub cure: fn(&Open) -> Padding,
    /// The pair in words.
    pub what: &'static str,
}

#[derive(Clone, Debug)]
pub struct Open {
    /// An index into the chip's errata.
    erratum: usize,
    pub facts: Rc<Facts>,
    /// The counter that drops when the first instruction, if it is an access, is over.
    pub counter: Option<Counter>,
    /// Of what has run since. Each erratum says what it counts.
    pub counts: [u8; 2],
}

/// A set of SGPRs, VCC and ttmps.
type Sgprs = u128;

/// What the errata ask about any instruction.
#[derive(Clone, Copy, Debug)]
pub struct Conduct {
    pub wait: Wait,
    pub is_transcendental: bool,
    pub reads: Sgprs,
    pub writes: Sgprs,
    counter: Option<Counter>,
    remedies: Remedies,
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

impl Conduct {
    pub fn of(facts: &Facts, counting: &Counting) -> Self {
        const EVEN: Sgprs = Sgprs::MAX / 3;
        let sgprs = |wanted: &dyn Fn(&Use) -> bool| {
            facts.uses.iter().filter(|it| !it.is_vector() && wanted(it)).fold(0, |set, it| set | sgprs_of(it))
        };
        let is_mask =
            |it: &Use| it.role.and_then(|it| facts.instruction.operand(it)).is_none_or(|it| it.ty == Type::Mask);
        let reads = sgprs(&|it| it.reads);
        let exposes = match facts.features().errata {
            errata if errata.contains(Errata::VALU_MASK_WRITE) && valu(facts) => sgprs(&|it| it.reads && is_mask(it)),
            // Here a read exposes the whole aligned pair.
            errata if errata.contains(Errata::VALU_READ_SGPR) && valu(facts) => ((reads | reads >> 1) & EVEN) * 3,
            _ => 0,
        };
        Self {
            wait: counting.wait,
            is_transcendental: transcendental(facts),
            reads,
            writes: sgprs(&|it| it.writes),
            counter: counting.queue.map(|queue| queue.counter),
            remedies: Remedies::of(facts, counting.wait),
            exposes,
            leaves: facts.jumps_far(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Pending {
    /// By erratum, and then oldest first.
    open: Vec<Open>,
    exposed: Sgprs,
}

impl Pending {
    /// Adds the cures of the errata that this instruction meets to those of a hazard that it is known to.
    pub fn add_hazards(
        &self,
        mut hazard: Option<Hazard>,
        rules: &Rules,
        facts: &Facts,
        membership: Membership,
    ) -> Option<Hazard> {
        for open in self.open.chunk_by(|a, b| a.erratum == b.erratum) {
            let erratum = rules.errata[open[0].erratum];
            if membership.meets >> open[0].erratum & 1 == 1
                && let Some((first, registers)) = (erratum.meets)(open, facts)
            {
                let (cure, first) = ((erratum.cure)(first), first.facts.clone());
                let known = hazard.get_or_insert(Hazard { first, registers, what: erratum.what, spacers: None, cure });
                known.cure = known.cure.and(cure);
            }
        }
        hazard
    }

    pub fn cure(&mut self, rules: &Rules, padding: Padding) {
        self.open.retain(|open| padding.and((rules.errata[open.erratum].cure)(open)) != padding);
    }

    pub fn issue(&mut self, rules: &Rules, facts: &Rc<Facts>, conduct: &Conduct, membership: Membership) {
        self.open.retain_mut(|open| {
            let erratum = rules.errata[open.erratum];
            let remedies = (erratum.cure)(open).remedies;
            let is_cured = !remedies.is_empty() && conduct.remedies.contains(remedies);
            !is_cured && !conduct.leaves && (erratum.outlasts)(open, facts, conduct)
        });
        let writes_exposed = self.expose(facts.family(), conduct);
        for erratum in ones(membership.opens) {
            if (writes_exposed || !rules.errata[erratum].needs_exposed) && self.open.len() < MOST_OPEN {
                self.insert(Open { erratum, facts: facts.clone(), counter: conduct.counter, counts: [0; 2] });
            }
        }
    }

    /// Says whether the instruction writes an exposed SGPR. On gfx12 one stays so for good, and on gfx11 until it is
    /// written or the function is left.
    fn expose(&mut self, family: Family, conduct: &Conduct) -> bool {
        if family.features().errata.contains(Errata::VALU_READ_SGPR) {
            self.exposed |= conduct.exposes;
            return self.exposed & conduct.writes != 0 && !conduct.leaves;
        }
        let before = if conduct.leaves { 0 } else { self.exposed };
        self.exposed = before & !conduct.writes | conduct.exposes;
        before & conduct.writes != 0
    }

    fn insert(&mut self, open: Open) {
        self.open.insert(self.open.partition_point(|other| other.erratum <= open.erratum), open);
    }

    /// Adds what is open on another path, and says whether that is anything new.
    pub fn add_path(&mut self, other: &Self) -> bool {
        let known = (self.open.len(), self.exposed);
        let is_like = |a: &Open, b: &Open| (a.erratum, a.counts) == (b.erratum, b.counts) && a.facts.is_like(&b.facts);
        for open in &other.open {
            if self.open.len() < MOST_OPEN && !self.open.iter().any(|own| is_like(own, open)) {
                self.insert(open.clone());
            }
        }
        self.exposed |= other.exposed;
        known != (self.open.len(), self.exposed)
    }
}
