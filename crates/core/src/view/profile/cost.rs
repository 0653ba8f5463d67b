//! What one instruction costs, over the launch and in the access at hand.

use super::messages::{AccessView, CostView, GetCost};
use super::pictures;
use crate::analysis::costs::{Access, BankRule, Column, Costs, Metric, measure};
use crate::api::CodeAddress;
use crate::debugger::Debugger;
use crate::isa::Instruction;
use crate::text::{counted, grouped};
use crate::view::{Fact, Failure, Handle, Session, Subject};

impl Handle for GetCost {
    fn handle(self, session: &mut Session) -> Result<CostView, Failure> {
        let pc = match self.subject {
            Subject::Next => session.followed_pc(),
            Subject::Row(row) => session.rows.site_from(row).map(CodeAddress::pc),
            Subject::Mnemonic { .. } => None,
        };
        let own = pc.and_then(|pc| session.cost_view(pc)).filter(|view| view.access.is_some() || !self.wants_access);
        let costliest = || {
            let advice = session.check.profile.iter().flat_map(|profile| &profile.advice);
            advice
                .filter(|_| self.wants_access)
                .filter_map(|it| session.cost_view(it.pcs[0]))
                .find(|it| it.access.is_some())
        };
        Ok(own.or_else(costliest).unwrap_or_default())
    }
}

impl Session {
    fn cost_view(&self, pc: u64) -> Option<CostView> {
        let (debugger, row) = (self.debugger().ok()?, self.row_of_pc(pc));
        let instruction = debugger.machine().instruction_at(pc)?;
        let counted = self.check.profile.as_ref().and_then(|profile| profile.instruction(pc));
        let (costs, line_bytes) =
            (counted.map(|it| it.costs).unwrap_or_default(), instruction.isa().features().cache_line_bytes);
        let fact = |(column, _): (Column, _)| Fact {
            label: column.meaning().into(),
            value: column.exact_cell(&costs, line_bytes),
            row: None,
        };
        let worst = || {
            let worst = counted?.worst.as_ref()?;
            let which = if worst.excess > 0 { "Its worst run" } else { "Its first run" };
            let when = format!("{which}, by wave {} at step {},", worst.wave, grouped(worst.step));
            let view = access_view(debugger, &instruction, worst, &costs, &when)?;
            Some(AccessView { moment: Some((worst.step, worst.wave)), ..view })
        };
        let spill = self.rows.spill(CodeAddress::of_pc(pc)).map(|spill| spill.sentence());
        let inferred = (!costs.inferred().is_empty()).then(|| "~ rests on an inferred rule.".into());
        let unknown =
            (!costs.unknown().is_empty()).then(|| "No source has the rule for what is unknown or marked +.".into());
        Some(CostView {
            place: Some(self.link_to(pc)),
            text: row.map(|row| self.rows.text(row)).unwrap_or_default(),
            facts: Column::for_totals(&costs).into_iter().map(fact).collect(),
            remarks: [spill, inferred, unknown].into_iter().flatten().collect(),
            access: self.access_at_hand(debugger, pc, &instruction).or_else(worst),
        })
    }

    fn access_at_hand(&self, debugger: &Debugger, pc: u64, instruction: &Instruction) -> Option<AccessView> {
        let wave = debugger.followed();
        let (when, effects) = match debugger.last() {
            _ if debugger.is_busy() || instruction.info().memory.is_none() => return None,
            _ if self.followed_pc() == Some(pc) => (format!("Wave {wave}'s next run"), debugger.next_effects()?.into()),
            Some(last) if last.pc == pc => (format!("Wave {wave}'s last run"), debugger.effects_of(last.step)),
            _ => return None,
        };
        let (access, costs) = measure(instruction, &effects)?;
        access_view(debugger, instruction, &access?, &costs, &when)
    }
}

fn access_view(
    debugger: &Debugger,
    instruction: &Instruction,
    access: &Access,
    costs: &Costs,
    when: &str,
) -> Option<AccessView> {
    let (cost, excess) = (u64::from(access.cost), u64::from(access.excess));
    let (picture, metric, summary) = match BankRule::of(instruction) {
        Some(rule) => {
            let conflicts =
                if excess == 0 { "with no conflict".into() } else { format!("{excess} of them for conflicts") };
            let summary = format!("takes {} of the banks, {conflicts}", counted(cost, "cycle"));
            (pictures::banks(rule, access), Metric::LdsCycles, summary)
        }
        None => {
            let (bytes, lines) = (counted(access.bytes(), "byte"), counted(cost, "cache line"));
            let least = if excess == 0 { String::new() } else { format!(", where {} could hold them", cost - excess) };
            (
                pictures::lines(debugger.machine(), access, !instruction.is_tensor_copy()),
                Metric::CacheLines,
                format!("moves {bytes} in {lines}{least}"),
            )
        }
    };
    let mark = if costs.is_inferred(metric) { " (inferred)" } else { "" };
    (!access.spans.is_empty()).then(|| AccessView {
        summary: format!("{when} {summary}{mark}."),
        moment: None,
        picture,
    })
}
