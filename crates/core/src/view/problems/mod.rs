//! The Problems panel, and the marks of its findings elsewhere.

mod launch;
pub(super) mod messages;
mod results;
#[cfg(test)]
mod tests;

pub use self::messages::*;
use crate::analysis::checks::{Finding, FindingKind};
use crate::api::check::{Outcome, masked_lanes};
use crate::api::{CodeAddress, CodePart};
use crate::debugger::Debugger;
use crate::machine::{Cause, Damage, Trouble};
use crate::order::sort_by_number;
use crate::text::{as_sentence, counted};
use crate::view::pace::BACKGROUND_SLICE_MS;
use crate::view::*;

const MAX_PROBLEMS: usize = 200;
/// Of the registers that a handler damaged, so many are named.
const MAX_CHANGES: usize = 8;
fn title(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::MissingWait => "Missing wait",
        FindingKind::WaitStates => "Missing nop",
        FindingKind::LdsRace => "LDS race",
        FindingKind::GlobalRace => "Global race",
        FindingKind::UninitializedRead => "Uninitialized read",
        FindingKind::OutOfRange => "Out of range",
        FindingKind::UnallocatedRegister => "Unallocated register",
        FindingKind::MatrixOperand => "Matrix operand",
    }
}

fn is_a_fault(finding: &&Finding) -> bool {
    !finding.is_deliberate()
}

/// A fix cannot reach into the trap handler.
fn is_fixable(finding: &Finding) -> bool {
    matches!(finding.kind, FindingKind::MissingWait | FindingKind::WaitStates)
        && CodeAddress::of_pc(finding.pc).part == CodePart::Program
}

impl Session {
    fn is_only_a_dump(&self) -> bool {
        self.dump().is_some() && self.document.launch.is_none()
    }

    fn dump_problem(&self) -> Option<ProblemView> {
        let mut message = self.phrases(&as_sentence(&self.dump_story()?));
        let link = self.dump_site().map(|site| Phrase::Link(self.link_to(site.pc())));
        message.extend(
            link.into_iter()
                .flat_map(|link| [Phrase::Words(" It stopped at ".into()), link, Phrase::Words(".".into())]),
        );
        Some(ProblemView { title: "Crash dump".into(), message, is_dump: true, ..ProblemView::default() })
    }

    pub(super) fn check_state(&self) -> CheckState {
        match &self.debugger {
            _ if self.is_only_a_dump() => CheckState::Dump,
            Err(_) => CheckState::NoRun,
            Ok(debugger) if self.check.is_busy(debugger) => CheckState::Checking,
            Ok(debugger) if self.check.is_done(debugger) => CheckState::Done,
            Ok(_) => CheckState::Stopped,
        }
    }

    fn problem(&self, finding: &Finding) -> ProblemView {
        let dispatch = self.debugger.iter().map(|it| it.machine().in_dispatch(finding.dispatch, String::new()));
        let mut message: Vec<_> = dispatch.filter(|words| !words.is_empty()).map(Phrase::Words).collect();
        for (index, side) in finding.message_parts().iter().enumerate() {
            message.extend(finding.other.filter(|_| index > 0).map(|pc| Phrase::Link(self.link_to(pc))));
            message.extend(self.phrases(side));
        }
        let &Finding { pc, count, step, wave, .. } = finding;
        let view = self.problem_at(
            title(finding.kind),
            message,
            Occurrence { place: self.link_in(pc, &finding.calls), count, step, wave },
        );
        ProblemView { fix: is_fixable(finding).then_some(pc), ..view }
    }

    fn problem_at(&self, title: &str, message: Vec<Phrase>, at: Occurrence) -> ProblemView {
        let rests_on_guess = self.launch_is_guess();
        ProblemView { title: title.into(), message, at: Some(at), rests_on_guess, ..ProblemView::default() }
    }

    fn trouble_problem(&self, &Trouble { title, ref message, pc, step, wave, count }: &Trouble) -> ProblemView {
        let foreseen = self.check.end.iter().flat_map(|(_, events)| events);
        let event =
            self.debugger.iter().flat_map(Debugger::events).chain(foreseen).find(|it| (it.index, it.pc) == (step, pc));
        let place = event.map_or_else(|| self.link_to(pc), |event| self.link_in(pc, &event.calls));
        self.problem_at(title, self.phrases(message), Occurrence { place, count, step, wave })
    }

    fn damage_problem(&self, &Damage { wave, step, pc, cause, trap_pc, ref changes, count }: &Damage) -> ProblemView {
        let mut listed: Vec<_> = changes.iter().take(MAX_CHANGES).map(|change| self.change_text(change)).collect();
        listed.extend(
            (changes.len() > MAX_CHANGES).then(|| counted((changes.len() - MAX_CHANGES) as u64, "more register")),
        );
        let skips_after_host_trap = cause == Cause::HostTrap && changes[0].register == "pc";
        let remark =
            if skips_after_host_trap { " After a host trap, a handler must leave the saved PC alone." } else { "" };
        let message = vec![
            Phrase::Words(format!("After wave {wave}'s {} at ", cause.name())),
            Phrase::Link(self.link_to(trap_pc)),
            Phrase::Words(format!(", the handler left the kernel's state changed. {}.{remark}", listed.join("; "))),
        ];
        self.problem_at("Handler damage", message, Occurrence { place: self.link_to(pc), count, step, wave })
    }

    /// What the run itself shows, with no check: as far as the checks' run has seen, unless the user's is further.
    fn run_problems(&self, debugger: &Debugger) -> Vec<ProblemView> {
        let own = (debugger.step() > self.check.step()).then(|| Outcome::of(debugger.machine()));
        let outcome = own.as_ref().filter(|own| !own.is_clean()).unwrap_or(&self.check.outcome);
        let troubles = outcome.troubles.iter().map(|trouble| self.trouble_problem(trouble));
        troubles.chain(outcome.damage.iter().map(|damage| self.damage_problem(damage))).collect()
    }

    fn masked_note(&self) -> Option<(RowLink, String)> {
        let (pc, sentence) = masked_lanes(&self.check.findings)?;
        Some((self.link_to(pc), sentence))
    }

    fn plain_message(&self, finding: &Finding) -> String {
        let caveat = if self.launch_is_guess() { " This rests on a guessed launch." } else { "" };
        finding.message(&|pc| self.whereabouts(CodeAddress::of_pc(pc))).replace('`', "") + caveat
    }

    pub(super) fn problems_at(&self, pc: u64) -> Vec<RowProblem> {
        let all = &self.check.findings;
        let here = all[all.partition_point(|it| it.pc < pc)..].iter().take_while(|it| it.pc == pc).filter(is_a_fault);
        here.map(|it| RowProblem { title: title(it.kind).into(), message: self.plain_message(it) }).collect()
    }

    /// The first time of each finding up to step `end`, but none within `gap` of another.
    pub(super) fn finding_marks(&self, end: u64, gap: u64) -> Vec<Mark> {
        let mut findings: Vec<_> =
            self.check.findings.iter().filter(is_a_fault).filter(|finding| finding.step <= end).collect();
        sort_by_number(&mut findings, |finding| finding.step);
        findings.dedup_by(|later, kept| later.step - kept.step <= gap);
        let label = |it: &Finding| format!("{} at {}", title(it.kind), self.whereabouts(CodeAddress::of_pc(it.pc)));
        findings
            .into_iter()
            .map(|it| Mark { step: it.step, wave: Some(it.wave), kind: MarkKind::Finding, label: label(it) })
            .collect()
    }
}

impl Handle for Check {
    fn handle(self, session: &mut Session) -> Result<CheckProgress, Failure> {
        // A long listing is shown first, and gets its marks here.
        let (slice, had_marks) = (session.slice(BACKGROUND_SLICE_MS), session.rows.has_marks());
        if !slice.free_discarded() || session.code.as_ref().is_ok_and(|code| !session.rows.annotate_for(code, slice)) {
            return Ok(CheckProgress { busy: true, step: session.check.step(), has_news: false });
        }
        let has_new_marks = session.rows.has_marks() && !had_marks;
        if session.is_only_a_dump() {
            return Ok(CheckProgress { has_news: has_new_marks, ..CheckProgress::default() });
        }
        let (awaits_results, has_results) = session.advance_results(self.steps.max(1));
        let Ok(debugger) = &session.debugger else {
            return Ok(CheckProgress { has_news: has_new_marks, ..CheckProgress::default() });
        };
        let slice = session.slice(BACKGROUND_SLICE_MS);
        let has_findings = session.check.advance(debugger, self.steps.max(1), &|| slice.has_time());
        if let Ok(code) = &session.code {
            session.check.renew_profile(debugger, code, &session.document.files);
        }
        let has_profile = session.check.advance_profile(|profile| slice.work_on(profile));
        let has_news = has_new_marks || has_results || has_findings || has_profile;
        Ok(CheckProgress {
            busy: session.check.is_busy(debugger) || awaits_results,
            step: session.check.step(),
            has_news,
        })
    }
}

impl Handle for CheckToEnd {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        // One more step brings the counts up to date.
        session.check.limit = Some(if self.goes_on { u64::MAX } else { session.check.step() + 1 });
        Ok(())
    }
}

impl Handle for GetProblems {
    fn handle(self, session: &mut Session) -> Result<ProblemsView, Failure> {
        if session.is_only_a_dump() {
            let problems = Vec::from_iter(session.dump_problem());
            return Ok(ProblemsView {
                state: CheckState::Dump,
                total: problems.len(),
                problems,
                ..ProblemsView::default()
            });
        }
        let mut problems = session.launch_problems();
        let (check, Ok(debugger)) = (&session.check, session.debugger()) else {
            return Ok(ProblemsView { total: problems.len(), problems, ..ProblemsView::default() });
        };
        let state = session.check_state();
        let faults = check.findings.iter().filter(is_a_fault);
        problems.extend(session.run_problems(debugger));
        problems.extend(session.result_problems());
        let total = problems.len() + faults.clone().count();
        let fixable = faults.clone().filter(|finding| is_fixable(finding)).count();
        problems.truncate(MAX_PROBLEMS);
        problems.extend(faults.take(MAX_PROBLEMS).map(|finding| session.problem(finding)));
        let unchecked = check.unchecked.iter().map(|rule| (session.link_to(rule.pc), rule.message.into())).collect();
        Ok(ProblemsView {
            state,
            checked: check.step(),
            total,
            problems,
            fixable,
            unchecked,
            masked: session.masked_note(),
            results: session.results_note(),
        })
    }
}
