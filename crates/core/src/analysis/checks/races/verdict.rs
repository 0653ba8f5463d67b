//! Makes findings of the accesses that met.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::history::Touch;
use super::idioms::{Code, is_compare_swap};
use super::manner::Manner;
use super::race::{Race, Side, verb};
use super::regions::Regions;
use super::shadow::Meeting;
use super::viewpoint::{Relation, Viewpoint};
use crate::analysis::checks::finding::{FindingKind, Fix, Report, THERE};
use crate::analysis::instruction_info::InstructionInfo;
use crate::analysis::waits::Wait;
use crate::machine::{Dispatch, Space};

/// Races of a workgroup that count only once the wave in this place stores something.
pub type Deferred = Vec<(usize, Race)>;

pub struct Judge {
    pub code: Code,
    pub regions: Rc<Regions>,
    /// What `code` has said of loads, by their addresses.
    guesses: FxHashMap<u64, bool>,
    only_stored: FxHashMap<u64, bool>,
    /// For the addresses of two instructions that race, the lower first: that of the finding which stands for them.
    findings: FxHashMap<(FindingKind, u64, u64), u64>,
    /// The stretches of code in which one barrier would mend all of a finding's races. By their starts, with their ends
    /// and the finding.
    gaps: BTreeMap<(FindingKind, u64), (u64, u64)>,
}

impl Judge {
    pub fn new(code: Code, regions: Rc<Regions>) -> Self {
        let (guesses, only_stored, findings, gaps) = Default::default();
        Self { code, regions, guesses, only_stored, findings, gaps }
    }

    /// `first` is the earlier instruction. Gives the wait that the present one lacks, if that is the fault.
    pub fn judge(
        &mut self,
        meeting: &Meeting,
        first: &Rc<InstructionInfo>,
        view: &Viewpoint<'_>,
        deferred: &mut Deferred,
        report: &mut Report,
    ) -> Wait {
        let (&Meeting { ref earlier, later, address, .. }, second) = (meeting, &view.issued.site.inst);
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
                if is_guess || meeting.is_harmless {
                    return Wait::NONE;
                }
                let (at, is_local) = (view.issued.moment(), view.shares_workgroup(earlier));
                let kind = if view.space == Space::Lds { FindingKind::LdsRace } else { FindingKind::GlobalRace };
                let sides = [
                    Side { inst: first.clone(), wave: earlier.wave, manner: earlier.manner },
                    Side { inst: second.clone(), wave: at.wave, manner: later },
                ];
                let race = Race { kind, address, sides, at, is_local };
                match self.idle_reader(&race, earlier, view) {
                    Some(slot) if deferred.iter().any(|it| it.0 == slot && it.1.is_like(&race)) => {}
                    Some(slot) => deferred.push((slot, race)),
                    None => self.report(&race, view.issued.step.dispatch, report),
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

    /// The place in the workgroup of a wave whose load has raced, if the value cannot have mattered so far. Triton has
    /// all waves load a tensor that is smaller than the workgroup, and only one of them store the result.
    fn idle_reader(&mut self, race: &Race, earlier: &Touch, view: &Viewpoint<'_>) -> Option<usize> {
        let (load, time) = match race.sides.each_ref().map(|side| side.manner) {
            _ if race.kind != FindingKind::GlobalRace || !race.is_local => return None,
            [Manner::Read, _] => (&race.sides[0], earlier.time),
            [_, Manner::Read] => (&race.sides[1], race.at.step),
            _ => return None,
        };
        let slot = view.barriers.slot_of(load.wave)?;
        let is_only_stored =
            *self.only_stored.entry(load.inst.pc).or_insert_with(|| self.code.is_only_stored(&load.inst));
        (is_only_stored && view.barriers.members[slot].latest_store < Some(time)).then_some(slot)
    }

    pub fn report(&mut self, race: &Race, dispatch: &Dispatch, report: &mut Report) {
        let [earlier, later] = &race.sides;
        if race.kind == FindingKind::LdsRace && !earlier.manner.stores() {
            report.excuse_unwritten_lds();
        }
        let pc = self.finding_of(race.kind, later.inst.pc, earlier.inst.pc, race.is_local);
        if !report.repeat(race.kind, pc, race.at.step) {
            let (fix, problem) = (Fix::Advice(race.advice(dispatch)), || race.problem(dispatch, &self.regions));
            report.add(race.kind, race.at.clone(), Some(earlier.inst.pc), fix, &problem);
        }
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
