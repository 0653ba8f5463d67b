//! The Problems panel, and the marks of its findings elsewhere.

use crate::analysis::checks::{Cure, Finding, Kind};
use crate::order::sort_by_number;
use crate::session::protocol::*;
use crate::session::rewriting::wording::counted;
use crate::session::rows::{Part, Site};
use crate::session::{Handle, Session};

const MAX_PROBLEMS: usize = 200;
/// Stands for the link in a message. No instruction's text has it.
const LINK: &str = "\0";

fn title(kind: Kind) -> &'static str {
    match kind {
        Kind::MissingWait => "Missing wait",
        Kind::WaitStates => "Missing nop",
        Kind::LdsRace => "LDS race",
        Kind::UninitializedRead => "Uninitialized read",
        Kind::OutOfRange => "Out of range",
        Kind::UnallocatedRegister => "Unallocated register",
        Kind::MatrixOperand => "Matrix operand",
    }
}

fn is_a_fault(finding: &&Finding) -> bool {
    finding.cure != Cure::Unneeded
}

impl Session {
    fn link_to(&self, pc: u64) -> RowLink {
        RowLink { row: self.row_of_pc(pc), label: self.whereabouts(Site::of_pc(pc)) }
    }

    fn problem(&self, finding: &Finding) -> ProblemView {
        let mut message = Vec::new();
        for (index, side) in finding.message(&|_| LINK.into()).split(LINK).enumerate() {
            message.extend(finding.other.filter(|_| index > 0).map(|pc| Phrase::Link(self.link_to(pc))));
            let kinds = [Phrase::Words, Phrase::Code].into_iter().cycle();
            message.extend(side.split('`').zip(kinds).map(|(text, kind)| kind(text.into())));
        }
        // A pass cannot reach into the trap handler.
        let is_in_program = Site::of_pc(finding.pc).part == Part::Program;
        let fix = match finding.kind {
            Kind::MissingWait if is_in_program => Some("insert-waits".into()),
            Kind::WaitStates if is_in_program => Some("insert-nops".into()),
            _ => None,
        };
        let &Finding { count, step, wave, .. } = finding;
        ProblemView { title: title(finding.kind).into(), message, at: self.link_to(finding.pc), count, step, wave, fix }
    }

    /// A compiled kernel may switch lanes off in every access. One row stands for them all.
    fn deliberate_problem(&self) -> Option<ProblemView> {
        let mut deliberate = self.scan.findings.iter().filter(|finding| !is_a_fault(finding));
        let mut view = self.problem(deliberate.next()?);
        view.title = "Lanes switched off".into();
        match deliberate.count() {
            0 => {}
            others => {
                view.message.push(Phrase::Words(format!(" So it is in {}.", counted(others, "more instruction"))))
            }
        }
        Some(view)
    }

    fn plain_message(&self, finding: &Finding) -> String {
        finding.message(&|pc| self.whereabouts(Site::of_pc(pc))).replace('`', "")
    }

    pub(super) fn problems_at(&self, pc: u64) -> Vec<RowProblem> {
        let all = &self.scan.findings;
        let here = all[all.partition_point(|it| it.pc < pc)..].iter().take_while(|it| it.pc == pc).filter(is_a_fault);
        here.map(|it| RowProblem { title: title(it.kind).into(), message: self.plain_message(it) }).collect()
    }

    /// The first time of each finding up to step `end`, at most one in each `part` of the timeline.
    pub(super) fn finding_marks(&self, end: u64, part: &dyn Fn(u64) -> u64) -> Vec<Mark> {
        let mut findings: Vec<_> =
            self.scan.findings.iter().filter(is_a_fault).filter(|finding| finding.step <= end).collect();
        sort_by_number(&mut findings, |finding| finding.step);
        findings.dedup_by_key(|finding| part(finding.step));
        let label = |it: &Finding| format!("{} at {}", title(it.kind), self.whereabouts(Site::of_pc(it.pc)));
        findings.into_iter().map(|it| Mark { step: it.step, kind: MarkKind::Finding, label: label(it) }).collect()
    }
}

impl Handle for Check {
    fn handle(self, session: &mut Session) -> Result<CheckProgress, Failure> {
        // A long listing is shown first, and gets its marks here.
        let has_new_marks = session.code.as_ref().is_ok_and(|code| session.rows.annotate(code));
        let Ok(debugger) = &session.debugger else {
            return Ok(CheckProgress { has_news: has_new_marks, ..CheckProgress::default() });
        };
        let has_news = session.scan.advance(debugger, self.steps.max(1)) || has_new_marks;
        Ok(CheckProgress { busy: session.scan.is_busy(debugger), step: session.scan.step(), has_news })
    }
}

impl Handle for CheckToEnd {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        // One more step brings the counts up to date.
        session.scan.limit = Some(if self.goes_on { u64::MAX } else { session.scan.step() + 1 });
        Ok(())
    }
}

impl Handle for GetProblems {
    fn handle(self, session: &mut Session) -> Result<ProblemsView, Failure> {
        let (scan, Ok(debugger)) = (&session.scan, session.debugger()) else { return Ok(ProblemsView::default()) };
        let state = match (scan.is_busy(debugger), scan.is_done(debugger)) {
            (true, _) => CheckState::Checking,
            (false, true) => CheckState::Done,
            (false, false) => CheckState::Stopped,
        };
        let (faults, deliberate) = (scan.findings.iter().filter(is_a_fault), session.deliberate_problem());
        let total = faults.clone().count() + deliberate.iter().count();
        let problems = faults.take(MAX_PROBLEMS).map(|finding| session.problem(finding)).chain(deliberate).collect();
        Ok(ProblemsView { state, checked: scan.step(), total, problems })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNWAITED: &str = "
        v_lshlrev_b32 v1, 2, v0
        ds_read_b32 v2, v1
        ds_read_b32 v3, v1
        s_waitcnt lgkmcnt(1)
        v_add_u32 v2, v2, v3
        s_endpgm";

    fn check(session: &mut Session) -> ProblemsView {
        while session.send(Check { steps: 50_000 }).busy {}
        session.send(GetProblems)
    }

    #[test]
    fn a_problem_links_both_instructions_and_is_marked_in_the_listing_and_on_the_timeline() {
        let mut session = Session::with(UNWAITED, "gfx900", r#"{"grid": [128], "workgroup": [64]}"#);
        assert_eq!(session.send(GetProblems).state, CheckState::Checking);
        let view = check(&mut session);
        assert_eq!((view.state, view.checked, view.total), (CheckState::Done, 12, 1));
        let problem = &view.problems[0];
        assert_eq!((problem.at.row, problem.count, problem.step), (Some(4), 2, 4));
        assert!(problem.message.contains(&Phrase::Link(RowLink { row: Some(2), label: "line 4".into() })));
        assert!(problem.message.contains(&Phrase::Code("s_waitcnt lgkmcnt(0)".into())));
        assert_eq!(problem.fix.as_deref(), Some("insert-waits"));

        assert_eq!(session.send(GetListing { rows: 4..5 }).rows[0].problems[0].title, "Missing wait");
        assert_eq!(session.send(GetTimeline)[0].step, 4);

        session.send(SetText { text: UNWAITED.replace("(1)", "(0)").into() });
        assert_eq!(check(&mut session).total, 0);
    }

    #[test]
    fn a_problems_step_follows_the_order_in_which_the_user_steps_the_waves() {
        let mut session = Session::with(UNWAITED, "gfx900", r#"{"grid": [128], "workgroup": [128]}"#);
        check(&mut session);
        session.send(FollowWave { wave: 1 });
        session.go(Motion::Step);
        assert_eq!(check(&mut session).problems[0].step, 5);
    }

    #[test]
    fn an_endless_run_is_checked_only_as_far_as_the_user_wants() {
        let mut session = Session::with("again: s_branch again", "gfx900", "{}");
        let view = check(&mut session);
        assert_eq!((view.state, view.checked), (CheckState::Stopped, 1_000_000));
        session.send(CheckToEnd { goes_on: true });
        assert!(session.send(Check { steps: 99 }).busy);
        session.send(CheckToEnd { goes_on: false });
        assert_eq!(check(&mut session).checked, 1_000_100);
    }

    #[test]
    fn the_listing_has_live_vgprs_and_each_loads_arrow_to_its_wait() {
        let source = UNWAITED.replace("s_endpgm", "s_waitcnt lgkmcnt(0)\nds_write_b32 v1, v2\ns_endpgm");
        let view = Session::with(&source, "gfx900", "{}").send(GetListing { rows: 0..8 });
        let live: Vec<_> = view.rows.iter().map(|row| row.live_vgprs.unwrap()).collect();
        assert_eq!(live, [1, 1, 2, 3, 3, 2, 2, 0]);
        assert_eq!(view.peak, Some(Peak { vgprs: 3, row: 3 }));
        assert_eq!(view.wait_arrows.iter().map(|it| (it.from, it.to)).collect::<Vec<_>>(), [(1, 3), (2, 5)]);
    }

    #[test]
    fn an_arrow_goes_round_a_loop_to_its_wait() {
        let source = "top: s_waitcnt lgkmcnt(0)\nds_read_b32 v2, v1\ns_branch top";
        let view = Session::with(source, "gfx900", "{}").send(GetListing { rows: 0..9 });
        assert_eq!(view.wait_arrows.iter().map(|it| (it.from, it.to)).collect::<Vec<_>>(), [(2, 1)]);
    }
}
