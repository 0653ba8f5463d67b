//! Costs beside the listing's rows and the source's lines: a bar for one count, and a mark for each kind of waste.

use super::messages::{GetSourceHeat, HEAT_COLUMN};
use crate::analysis::costs::{BankRule, Column, Costs, InstructionProfile, Metric, Profile, percent};
use crate::api::CodeAddress;
use crate::isa::Instruction;
use crate::machine::Space;
use crate::text::{brief, counted};
use crate::view::{Failure, Handle, Heat, RowProblem, Session};

/// An access is marked if it uses no more than this of its cache lines.
const MOSTLY_UNUSED: f64 = 0.5;

/// Up to 100. Only none has no bar.
pub fn bar(share: f64) -> u8 {
    (100.0 * share.min(1.0)).ceil() as u8
}

/// `most` is the count that fills a bar. `None` where there is nothing to show.
fn heat(column: Column, costs: &Costs, most: u64, line_bytes: u32) -> Option<Heat> {
    let (share, text) = match column {
        Column::Count(metric) => (costs.count(metric) as f64 / most.max(1) as f64, costs.marked(metric, brief)),
        Column::ActiveShare => costs.active_share().map(|share| (share, percent(share)))?,
        Column::UsedShare => costs.used_share(line_bytes).map(|share| (share, percent(share)))?,
    };
    let title = format!("{}: {}", column.meaning(), column.exact_cell(costs, line_bytes));
    (!text.is_empty()).then(|| Heat { bar: bar(share), text: text.replace("unknown", "?"), title })
}

impl Session {
    /// With its heading, which is its id.
    pub(super) fn heat_column(&self, profile: &Profile) -> (Column, &'static str) {
        let (columns, chosen) = (Column::for_totals(&profile.totals), self.document.view.get(HEAT_COLUMN));
        let usual = profile.advice.first().map_or(Column::Count(Metric::IssueCycles), |it| Column::showing(it.kind));
        let has_figures = |column| !matches!(column, Column::Count(metric) if profile.totals.get(metric).is_none());
        let by_choice = columns.iter().find(|(_, id)| chosen.is_some_and(|chosen| chosen == id));
        let by_advice = || columns.iter().find(|(column, _)| *column == usual && has_figures(usual));
        by_choice.or_else(by_advice).copied().unwrap_or((Column::Count(Metric::Runs), "runs"))
    }

    /// The heading of the listing's bars.
    pub(in crate::view) fn heat_heading(&self) -> String {
        self.check.profile.as_ref().map(|profile| self.heat_column(profile).1.into()).unwrap_or_default()
    }

    pub(in crate::view) fn heat_at(&self, site: CodeAddress) -> Option<Heat> {
        let profile = self.check.profile.as_ref()?;
        let (costs, (column, _)) = (&profile.instruction(site.pc())?.costs, self.heat_column(profile));
        heat(column, costs, column.count(&profile.largest), profile.cache_line_bytes)
    }

    pub(in crate::view) fn waste_at(&self, site: CodeAddress, instruction: &Instruction) -> Option<RowProblem> {
        let spill =
            self.rows.spill(site).map(|spill| RowProblem { title: spill.word().into(), message: spill.sentence() });
        let profile = self.check.profile.as_ref();
        spill.or_else(|| waste(profile?.instruction(site.pc())?, instruction, profile?.cache_line_bytes))
    }
}

fn waste(profile: &InstructionProfile, instruction: &Instruction, line_bytes: u32) -> Option<RowProblem> {
    let (worst, costs) = (profile.worst.as_ref().filter(|worst| worst.excess > 0)?, &profile.costs);
    let runs = counted(costs.count(Metric::Runs), "run");
    if worst.space == Space::Lds {
        let ways = BankRule::of(instruction)?.cycles(&worst.spans, |address| address).ways;
        let mark = if costs.is_inferred(Metric::LdsConflictCycles) { "~" } else { "" };
        let message = format!("Bank conflicts add {} cycles in {runs}.", costs.text(Metric::LdsConflictCycles));
        return Some(RowProblem { title: format!("{mark}{ways}-way"), message });
    }
    let used = percent(costs.used_share(line_bytes).filter(|&used| used <= MOSTLY_UNUSED)?);
    let message =
        format!("It touches {} cache lines in {runs}, and uses {used} of their bytes.", costs.text(Metric::CacheLines));
    Some(RowProblem { title: format!("{used} used"), message })
}

impl Handle for GetSourceHeat {
    fn handle(self, session: &mut Session) -> Result<Vec<(u32, Heat)>, Failure> {
        let Some(profile) = &session.check.profile else { return Ok(Vec::new()) };
        let (column, _) = session.heat_column(profile);
        let most = profile.lines.iter().map(|line| column.count(&line.costs)).max().unwrap_or(0);
        let lines = profile.lines.iter().filter(|line| line.file.as_ref() == Some(&self.file));
        Ok(lines.filter_map(|it| Some((it.line, heat(column, &it.costs, most, profile.cache_line_bytes)?))).collect())
    }
}
