//! The columns in which the terminal and the page show costs.

use super::profile::AdviceKind;
use super::sums::{Costs, Metric, percent};
use crate::text::brief;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Count(Metric),
    /// Of the lanes of vector instructions.
    ActiveShare,
    /// Of the bytes of the cache lines.
    UsedShare,
}

const COLUMNS: [(Column, &str); 8] = [
    (Column::Count(Metric::Runs), "runs"),
    (Column::ActiveShare, "lanes"),
    (Column::Count(Metric::IssueCycles), "issue"),
    (Column::Count(Metric::Flops), "FLOPs"),
    (Column::Count(Metric::LdsCycles), "LDS"),
    (Column::Count(Metric::LdsConflictCycles), "conflicts"),
    (Column::Count(Metric::CacheLines), "cache"),
    (Column::UsedShare, "used"),
];

impl Column {
    /// Those in which the totals have something, each with its heading.
    pub fn for_totals(totals: &Costs) -> Vec<(Self, &'static str)> {
        COLUMNS.into_iter().filter(|(column, _)| !column.cell(totals, 1).is_empty()).collect()
    }

    /// The one that shows such a waste best.
    pub fn showing(kind: AdviceKind) -> Self {
        match kind {
            AdviceKind::BankConflict => Self::Count(Metric::LdsConflictCycles),
            AdviceKind::ScatteredAccess | AdviceKind::PrivateMemory => Self::Count(Metric::CacheLines),
            AdviceKind::Spills | AdviceKind::SlowDoubles => Self::Count(Metric::IssueCycles),
            AdviceKind::IdleLanes => Self::ActiveShare,
        }
    }

    /// 0 for a share.
    pub fn count(self, costs: &Costs) -> u64 {
        if let Self::Count(metric) = self { costs.count(metric) } else { 0 }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Count(metric) => metric.label(),
            Self::ActiveShare => "lanes active",
            Self::UsedShare => "bytes used of the lines",
        }
    }

    /// As [`Self::cell`], with every digit.
    pub fn exact_cell(self, costs: &Costs, line_bytes: u32) -> String {
        if let Self::Count(metric) = self { costs.text(metric) } else { self.cell(costs, line_bytes) }
    }

    pub fn cell(self, costs: &Costs, line_bytes: u32) -> String {
        match self {
            Self::Count(metric) => costs.marked(metric, brief),
            Self::ActiveShare => costs.active_share().map(percent).unwrap_or_default(),
            Self::UsedShare => costs.used_share(line_bytes).map(percent).unwrap_or_default(),
        }
    }
}
