//! Makes findings of the accesses that met.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::idioms::{Code, is_compare_swap};
use super::manner::Manner;
use super::regions::Regions;
use super::shadow::Meeting;
use super::viewpoint::{Relation, Viewpoint};
use crate::analysis::checks::finding::{FindingKind, Fix, Report, THERE, listed};
use crate::analysis::instruction_info::InstructionInfo;
use crate::analysis::waits::{Counter, Counting, Wait};
use crate::machine::Space;

pub struct Judge {
    pub code: Code,
    pub regions: Rc<Regions>,
    /// By address: whether a load is the first guess of a compare-and-swap.
    guesses: FxHashMap<u64, bool>,
    /// For the addresses of two instructions that race, the lower first: that of the finding which stands for them.
    findings: FxHashMap<(FindingKind, u64, u64), u64>,
    /// The stretches of code in which one barrier would mend all of a finding's races. By their starts, with their ends
    /// and the finding.
    gaps: BTreeMap<(FindingKind, u64), (u64, u64)>,
}

fn verb(manner: Manner) -> &'static str {
    match manner {
        Manner::Read | Manner::AtomicRead => "reads",
        Manner::Write | Manner::AtomicWrite => "writes",
        Manner::Update | Manner::Exchange => "updates",
    }
}

impl Judge {
    pub fn new(code: Code, regions: Rc<Regions>) -> Self {
        Self { code, regions, guesses: FxHashMap::default(), findings: FxHashMap::default(), gaps: BTreeMap::new() }
    }

    /// `first` is the earlier instruction. Gives the wait that the present one lacks, if that is the fault.
    pub fn judge(
        &mut self,
        meeting: &Meeting,
        first: &InstructionInfo,
        view: &Viewpoint<'_>,
        report: &mut Report,
    ) -> Wait {
        let (&Meeting { ref earlier, later, address, .. }, second) = (meeting, &*view.issued.site.inst);
        let (did, does) = (verb(earlier.manner), verb(later));
        match view.relation(earlier) {
            Relation::InFlight(wait) => {
                let problem = || {
                    let (second, first) = (second.quoted(), first.quoted());
                    format!(
                        "{second} {does} LDS at {address:#x} before {first} at {THERE}, which {did} it, is waited for."
                    )
                };
                report.add(FindingKind::MissingWait, view.issued.moment(), Some(first.pc), Fix::Wait(wait), &problem);
                return wait;
            }
            Relation::Unfinished(signal, wait) => {
                let problem = || {
                    let (barrier, first, second) = (signal.inst.quoted(), first.quoted(), second.quoted());
                    let (wave, other_wave) = (view.issued.step.wave.id, earlier.wave);
                    format!(
                        "{barrier} lets wave {wave} go on before {first} at {THERE} is waited for. That {did} LDS at \
                         {address:#x} in wave {other_wave}, and wave {wave} then {does} it with {second}."
                    )
                };
                report.add(FindingKind::MissingWait, signal.at.clone(), Some(first.pc), Fix::Wait(wait), &problem);
            }
            Relation::Ordered => {}
            Relation::Unordered => {
                let is_guess = self.is_guess(first, earlier.manner, second) || self.is_guess(second, later, first);
                if !is_guess && !meeting.is_harmless {
                    self.report_race(meeting, first, view, report);
                }
            }
        }
        Wait::NONE
    }

    fn is_guess(&mut self, load: &InstructionInfo, manner: Manner, other: &InstructionInfo) -> bool {
        manner == Manner::Read
            && is_compare_swap(&other.instruction)
            && *self.guesses.entry(load.pc).or_insert_with(|| self.code.guesses(load))
    }

    fn report_race(&mut self, meeting: &Meeting, first: &InstructionInfo, view: &Viewpoint<'_>, report: &mut Report) {
        let (&Meeting { ref earlier, later, address, .. }, step) = (meeting, view.issued.step);
        let (is_in_lds, is_local) = (view.space == Space::Lds, view.shares_workgroup(earlier));
        let kind = if is_in_lds { FindingKind::LdsRace } else { FindingKind::GlobalRace };
        if is_in_lds && !earlier.manner.stores() {
            report.excuse_unwritten_lds();
        }
        let pc = self.finding_of(kind, step.pc, first.pc, is_local);
        if report.repeat(kind, pc, step.index) {
            return;
        }
        let wave = |id: u64| match step.dispatch.grid().workgroup_of(id).filter(|_| !is_local) {
            Some(workgroup) => format!("wave {id} of workgroup {workgroup}"),
            None => format!("wave {id}"),
        };
        let problem = || {
            let place = if is_in_lds { format!("LDS at {address:#x}") } else { self.regions.name(address) };
            format!(
                "{} in {} {} {place}, which {} at {THERE} {} in {}, {}.",
                view.issued.site.inst.quoted(),
                wave(step.wave.id),
                verb(later),
                first.quoted(),
                verb(earlier.manner),
                wave(earlier.wave),
                if is_local { "with no barrier between them" } else { "and nothing orders the two" }
            )
        };
        let advice = match (is_in_lds, is_local) {
            (true, _) => format!("Put {} between the two, or give each wave its own addresses.", lds_barrier(first)),
            (false, true) => "Put a barrier between the two, use atomics, or give each wave its own addresses.".into(),
            (false, false) if step.dispatch.cluster().size() > 1 => {
                "Within a cluster, put the workgroup's barrier and then the cluster's between the two. No barrier orders \
                 two clusters."
                    .into()
            }
            (false, false) => "No barrier orders workgroups: give each its own addresses, use atomics, or split the \
                               work into two dispatches."
                .into(),
        };
        report.add(kind, view.issued.moment(), Some(first.pc), Fix::Advice(advice), &problem);
    }

    /// The address of the finding for a race between two instructions. Races that one barrier mends share theirs, or a
    /// barrier that is missing from unrolled code would give hundreds.
    fn finding_of(&mut self, kind: FindingKind, later: u64, earlier: u64, is_local: bool) -> u64 {
        let (start, end) = (later.min(earlier), later.max(earlier));
        *self.findings.entry((kind, start, end)).or_insert_with(|| {
            if !is_local || start == end {
                return later;
            }
            let nearest = self.gaps.range((kind, 0)..(kind, end)).next_back().map(|(key, &gap)| (key.1, gap));
            let (from, (to, finding)) = nearest.filter(|(_, (to, _))| *to > start).unwrap_or((start, (end, later)));
            self.gaps.remove(&(kind, from));
            self.gaps.insert((kind, from.max(start)), (to.min(end), finding));
            finding
        })
    }
}

/// The instructions that order an LDS access before those of other waves.
fn lds_barrier(first: &InstructionInfo) -> String {
    let (family, queue) = (first.family(), Counting::of(first).queue);
    let counter = queue.filter(|_| first.copies_lds).map_or(Counter::Ds, |queue| queue.counter);
    let barrier: &[&str] =
        if family.features().split_barriers { &["s_barrier_signal -1", "s_barrier_wait -1"] } else { &["s_barrier"] };
    let mut lines = Wait::on(counter, 0).lines(family);
    lines.extend(barrier.iter().map(|&line| line.into()));
    listed(&lines)
}
