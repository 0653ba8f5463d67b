//! The eight counts that a profile keeps, for an instruction or summed over many.

use serde::{Deserialize, Serialize};

use crate::isa::Figure;
use crate::text::grouped;

/// A CU has this many SIMDs, which share its LDS and its cache.
pub(super) const SIMDS: u64 = 4;
/// What the nearest cache delivers in a cycle.
const CACHE_BYTES_PER_CYCLE: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Runs,
    ActiveLanes,
    LdsCycles,
    LdsConflictCycles,
    CacheLines,
    Bytes,
    IssueCycles,
    Flops,
}

impl Metric {
    pub const ALL: [Self; 8] = {
        use Metric::*;
        [Runs, ActiveLanes, LdsCycles, LdsConflictCycles, CacheLines, Bytes, IssueCycles, Flops]
    };

    /// In the plural, as it follows a number.
    pub fn label(self) -> &'static str {
        match self {
            Self::Runs => "runs",
            Self::ActiveLanes => "active lanes",
            Self::LdsCycles => "LDS cycles",
            Self::LdsConflictCycles => "LDS conflict cycles",
            Self::CacheLines => "cache lines",
            Self::Bytes => "bytes",
            Self::IssueCycles => "issue cycles",
            Self::Flops => "FLOPs",
        }
    }

    fn bit(self) -> u8 {
        1 << self as u8
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Costs {
    values: [Option<u64>; Metric::ALL.len()],
    /// What [`Metric::ActiveLanes`] would be with every lane active.
    pub(super) lanes: u64,
    /// Each has a bit for each metric.
    inferred: u8,
    unknown: u8,
}

impl Costs {
    /// `None` if it does not apply, or no source gives any part of it.
    pub fn get(&self, metric: Metric) -> Option<u64> {
        self.values[metric as usize]
    }

    /// The same, with 0 for `None`.
    pub fn count(&self, metric: Metric) -> u64 {
        self.get(metric).unwrap_or(0)
    }

    /// Whether a part of it rests on a rule that is inferred or disputed.
    pub fn is_inferred(&self, metric: Metric) -> bool {
        self.inferred & metric.bit() != 0
    }

    /// Whether no source gives a part of it, so that it falls short.
    pub fn is_unknown(&self, metric: Metric) -> bool {
        self.unknown & metric.bit() != 0
    }

    pub fn inferred(&self) -> Vec<Metric> {
        Metric::ALL.into_iter().filter(|&metric| self.is_inferred(metric)).collect()
    }

    pub fn unknown(&self) -> Vec<Metric> {
        Metric::ALL.into_iter().filter(|&metric| self.is_unknown(metric)).collect()
    }

    pub(super) fn add_figure(&mut self, metric: Metric, figure: Figure) {
        match figure {
            Figure::Known(_) => {}
            Figure::Inferred(_) => self.inferred |= metric.bit(),
            Figure::Unknown => self.unknown |= metric.bit(),
        }
        self.add_value(metric, figure.value());
    }

    fn add_value(&mut self, metric: Metric, value: Option<u64>) {
        if let Some(value) = value {
            self.values[metric as usize] = Some(self.count(metric).saturating_add(value));
        }
    }

    pub fn add(&mut self, other: &Self) {
        Metric::ALL.into_iter().for_each(|metric| self.add_value(metric, other.get(metric)));
        self.lanes += other.lanes;
        (self.inferred, self.unknown) = (self.inferred | other.inferred, self.unknown | other.unknown);
    }

    /// Each count at its largest among these.
    pub(super) fn largest<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        let larger =
            |one: [Option<u64>; 8], other: &Self| std::array::from_fn(|index| one[index].max(other.values[index]));
        Self { values: all.fold(Default::default(), larger), ..Self::default() }
    }

    /// Of the lanes of vector instructions, from 0 to 1.
    pub fn active_share(&self) -> Option<f64> {
        (self.lanes > 0).then(|| self.count(Metric::ActiveLanes) as f64 / self.lanes as f64)
    }

    /// Of the bytes of the cache lines touched. It is more than 1 where lanes share bytes.
    pub fn used_share(&self, line_bytes: u32) -> Option<f64> {
        let lines = self.get(Metric::CacheLines).filter(|&lines| lines > 0)?;
        Some(self.count(Metric::Bytes) as f64 / (lines as f64 * f64::from(line_bytes)))
    }

    /// `1,204`, `~1,204` if it is inferred, `1,204+` if it falls short, `unknown`, or nothing if it does not apply.
    pub fn text(&self, metric: Metric) -> String {
        self.marked(metric, grouped)
    }

    /// Likewise, with the number in another form.
    pub fn marked(&self, metric: Metric, show: impl Fn(u64) -> String) -> String {
        let mark = |holds: bool, mark| if holds { mark } else { "" };
        let (is_inferred, is_unknown) = (self.is_inferred(metric), self.is_unknown(metric));
        match self.get(metric) {
            Some(value) => format!("{}{}{}", mark(is_inferred, "~"), show(value), mark(is_unknown, "+")),
            None => mark(is_unknown, "unknown").into(),
        }
    }

    /// How long the SIMDs, the LDS and the cache of one CU are each kept busy, in quarters of a cycle. The units work side
    /// by side, so this only puts costs in an order, and is never shown.
    pub(super) fn loads(&self, line_bytes: u32) -> [u64; 3] {
        let issued = self.count(Metric::IssueCycles).max(self.count(Metric::Runs));
        [issued, SIMDS * self.count(Metric::LdsCycles), load_of_lines(self.count(Metric::CacheLines), line_bytes)]
    }

    /// For putting the costliest first.
    pub fn weight(&self, line_bytes: u32) -> u64 {
        self.loads(line_bytes).iter().sum()
    }
}

/// As in [`Costs::loads`].
pub(super) fn load_of_lines(lines: u64, line_bytes: u32) -> u64 {
    SIMDS * lines * u64::from(line_bytes) / CACHE_BYTES_PER_CYCLE
}

impl<'a> std::iter::Sum<&'a Costs> for Costs {
    fn sum<I: Iterator<Item = &'a Costs>>(parts: I) -> Self {
        let mut sum = Self::default();
        parts.for_each(|part| sum.add(part));
        sum
    }
}

/// `3%`. Only none is 0% and only all is 100%.
pub fn percent(share: f64) -> String {
    match (100.0 * share).round() as u64 {
        0 if share > 0.0 => "<1%".into(),
        100 if share < 1.0 => "99%".into(),
        rounded => format!("{}%", grouped(rounded)),
    }
}
