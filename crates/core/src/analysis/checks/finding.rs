//! What the checks report.

use std::collections::BTreeMap;

use crate::analysis::hazards::Padding;
use crate::analysis::waits::Wait;
use crate::isa::Family;
use crate::machine::{CallStack, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FindingKind {
    MissingWait,
    WaitStates,
    LdsRace,
    UninitializedRead,
    OutOfRange,
    UnallocatedRegister,
    MatrixOperand,
    GlobalRace,
}

impl FindingKind {
    pub const ALL: [Self; 8] = [
        Self::MissingWait,
        Self::WaitStates,
        Self::LdsRace,
        Self::GlobalRace,
        Self::UninitializedRead,
        Self::OutOfRange,
        Self::UnallocatedRegister,
        Self::MatrixOperand,
    ];

    pub fn is_race(self) -> bool {
        matches!(self, Self::LdsRace | Self::GlobalRace)
    }

    /// As in the run report.
    pub fn name(self) -> &'static str {
        match self {
            Self::MissingWait => "missing_wait",
            Self::WaitStates => "wait_states",
            Self::LdsRace => "lds_race",
            Self::GlobalRace => "global_race",
            Self::UninitializedRead => "uninitialized_read",
            Self::OutOfRange => "out_of_range",
            Self::UnallocatedRegister => "unallocated_register",
            Self::MatrixOperand => "matrix_operand",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fix {
    /// These two go before the finding's instruction.
    Wait(Wait),
    Padding(Padding),
    /// A sentence, for what only the author can do.
    Advice(String),
    /// What was found looks deliberate.
    Unneeded,
}

impl Fix {
    /// A fix that does the work of both.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Wait(own), Self::Wait(other)) => Self::Wait(own.and(other)),
            (Self::Padding(own), Self::Padding(other)) => Self::Padding(own.and(other)),
            (own, _) => own,
        }
    }

    /// The instructions that it takes, if any.
    pub fn lines(&self, family: Family) -> Vec<String> {
        match *self {
            Self::Wait(wait) => wait.lines(family),
            Self::Padding(padding) => padding.lines(family),
            Self::Advice(_) | Self::Unneeded => Vec::new(),
        }
    }
}

/// Stands for the whereabouts of the other instruction in a finding's text.
pub(super) const THERE: &str = "{there}";

/// One kind of fault at one instruction, in one dispatch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub kind: FindingKind,
    pub pc: u64,
    /// The address of the other instruction that takes part.
    pub other: Option<u64>,
    /// How often it happened. The fix holds for every time, and all else is about the first.
    pub count: u64,
    pub fix: Fix,
    /// The step of the run at which `wave` is about to run the instruction at `pc`.
    pub step: u64,
    pub wave: u64,
    pub dispatch: usize,
    pub calls: CallStack,
    problem: String,
    family: Family,
}

impl Finding {
    /// Whether it looks meant, and is therefore no problem.
    pub fn is_deliberate(&self) -> bool {
        self.fix == Fix::Unneeded
    }

    /// The instructions that mend it, if any do.
    pub fn fix_lines(&self) -> Vec<String> {
        self.fix.lines(self.family)
    }

    /// The fault and its fix, with code in backquotes. `whereabouts` names an address: "line 9", say.
    pub fn message(&self, whereabouts: &dyn Fn(u64) -> String) -> String {
        self.message_parts().join(&self.other.map(whereabouts).unwrap_or_default())
    }

    /// The message in pieces. Between each two goes a name for the other instruction, or a link to it.
    pub fn message_parts(&self) -> Vec<String> {
        let remedy = match &self.fix {
            Fix::Advice(advice) => format!(" {advice}"),
            Fix::Unneeded => String::new(),
            _ => format!(" Put {} before it.", listed(&self.fix_lines())),
        };
        let mut parts: Vec<_> = self.problem.split(THERE).map(String::from).collect();
        parts.last_mut().into_iter().for_each(|last| *last += &remedy);
        parts
    }
}

/// Instructions in a sentence.
pub(super) fn listed(lines: &[String]) -> String {
    let run = |same: &[String]| match same.len() {
        1 => format!("`{}`", same[0]),
        count => format!("{count} × `{}`", same[0]),
    };
    lines.chunk_by(String::eq).map(run).collect::<Vec<_>>().join(" and ")
}

/// The findings of a rewritten program that its input did not have. `origin` takes an address back to the input.
pub fn new_findings(before: &[Finding], mut after: Vec<Finding>, origin: &dyn Fn(u64) -> u64) -> Vec<Finding> {
    // Which side of a race is named depends on the schedule, which a rewrite shifts.
    let sites = |it: &Finding| [Some(it.pc), it.other.filter(|_| it.kind.is_race())].into_iter().flatten();
    let known: rustc_hash::FxHashSet<_> = before.iter().flat_map(|it| sites(it).map(|pc| (it.kind, pc))).collect();
    after.retain(|it| !known.contains(&(it.kind, origin(it.pc))));
    after
}

/// One run of one instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Moment {
    pub pc: u64,
    pub step: u64,
    pub wave: u64,
    pub calls: CallStack,
}

impl Moment {
    pub fn of(step: &Step<'_>) -> Self {
        Self { pc: step.pc, step: step.index, wave: step.wave.id, calls: step.wave.calls.clone() }
    }
}

/// A rule that concerns a run and was not checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unchecked {
    /// As in the run report.
    pub rule: &'static str,
    /// What was not checked, with code in backquotes.
    pub message: &'static str,
    /// The first instruction that it concerns, and the step at which `wave` is about to run that.
    pub pc: u64,
    pub step: u64,
    pub wave: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Report {
    unchecked: Vec<Unchecked>,
    family: Family,
    dispatch: usize,
    /// By address, dispatch and kind. Each has the step at which it was last counted.
    findings: BTreeMap<(u64, usize, FindingKind), (Finding, u64)>,
    /// The addresses of this dispatch's reads of unwritten LDS, or `None` once a race has explained those.
    unwritten_lds: Option<Vec<u64>>,
}

impl Report {
    pub fn new(family: Family, dispatch: usize) -> Self {
        Self { family, dispatch, findings: BTreeMap::new(), unchecked: Vec::new(), unwritten_lds: Some(Vec::new()) }
    }

    pub fn start(&mut self, dispatch: usize) {
        (self.dispatch, self.unwritten_lds) = (dispatch, Some(Vec::new()));
    }

    pub fn unchecked(&self) -> &[Unchecked] {
        &self.unchecked
    }

    /// Only the first time counts for each rule.
    pub fn add_unchecked(&mut self, unchecked: Unchecked) {
        if self.unchecked.iter().all(|known| known.rule != unchecked.rule) {
            self.unchecked.push(unchecked);
        }
    }

    pub fn findings(&self) -> impl ExactSizeIterator<Item = &Finding> {
        self.findings.values().map(|(finding, _)| finding)
    }

    /// Counts a finding once more, if there is one. The many lanes of one step count once.
    pub fn repeat(&mut self, kind: FindingKind, pc: u64, step: u64) -> bool {
        let Some((finding, counted)) = self.findings.get_mut(&(pc, self.dispatch, kind)) else { return false };
        finding.count += u64::from(std::mem::replace(counted, step) != step);
        true
    }

    /// `problem` is only asked the first time.
    pub fn add(&mut self, kind: FindingKind, at: Moment, other: Option<u64>, fix: Fix, problem: &dyn Fn() -> String) {
        let (Moment { pc, step, wave, calls }, &mut Self { dispatch, family, .. }) = (at, &mut *self);
        let Some((finding, counted)) = self.findings.get_mut(&(pc, dispatch, kind)) else {
            let problem = problem();
            let finding = Finding { kind, pc, other, count: 1, fix, step, wave, dispatch, calls, problem, family };
            self.findings.insert((pc, dispatch, kind), (finding, step));
            return;
        };
        finding.count += u64::from(std::mem::replace(counted, step) != step);
        finding.fix = match std::mem::replace(&mut finding.fix, Fix::Unneeded) {
            // A deliberate time must not hide a mistake.
            Fix::Unneeded if fix != Fix::Unneeded => {
                (finding.problem, finding.step, finding.wave, finding.calls) = (problem(), step, wave, calls);
                fix
            }
            earlier => earlier.and(fix),
        };
    }

    /// Says whether a read of unwritten LDS at this address is to be reported.
    pub fn admit_unwritten_lds(&mut self, pc: u64) -> bool {
        let is_new = !self.findings.contains_key(&(pc, self.dispatch, FindingKind::UninitializedRead));
        self.unwritten_lds.as_mut().map(|reads| reads.extend(is_new.then_some(pc))).is_some()
    }

    /// A wave has read LDS ahead of the write that it races with. That the LDS was unwritten is the same mistake, and
    /// shows only in some schedules.
    pub fn excuse_unwritten_lds(&mut self) {
        for pc in self.unwritten_lds.take().into_iter().flatten() {
            self.findings.remove(&(pc, self.dispatch, FindingKind::UninitializedRead));
        }
    }
}
