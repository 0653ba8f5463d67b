//! Snapshots along a run, thinned as it grows so that their memory is bounded.

use std::rc::Rc;

use super::Cursor;
use super::limits::Limits;

/// However thin the snapshots become, there is one within this many first intervals of the furthest step.
const RECENT_INTERVALS: u64 = 8;

pub struct History {
    /// In order, from step 0, each with the bytes that it alone keeps alive.
    snapshots: Vec<(Rc<Cursor>, usize)>,
    /// The two latest of those taken between the regular ones. Being recent, they share nearly all with the present.
    recent: [Option<Rc<Cursor>>; 2],
    /// One more, shortly before where the user last went, since they will step back from there.
    nearby: Option<Rc<Cursor>>,
    /// How many first intervals lie between the regular ones.
    thinning: u64,
    limits: Limits,
}

fn bytes_between(earlier: &Cursor, later: &Cursor) -> usize {
    earlier.machine.bytes_not_shared_with(&later.machine) + earlier.run_counts.bytes()
}

impl History {
    pub fn new(start: Cursor, limits: Limits) -> Self {
        Self { snapshots: vec![(Rc::new(start), 0)], recent: [None, None], nearby: None, thinning: 1, limits }
    }

    pub fn bytes(&self) -> usize {
        self.snapshots.iter().map(|snapshot| snapshot.1).sum()
    }

    /// The latest snapshot at or before `step`.
    pub fn before(&self, step: u64) -> &Cursor {
        let regular = &self.snapshots[self.snapshots.partition_point(|snapshot| snapshot.0.step() <= step) - 1].0;
        let others = self.recent.iter().chain([&self.nearby]).flatten();
        let later = others.filter(|it| (regular.step() + 1..=step).contains(&it.step()));
        later.max_by_key(|it| it.step()).unwrap_or(regular).as_ref()
    }

    pub fn set_first_interval(&mut self, steps: u64) {
        self.limits.first_interval = steps;
    }

    fn regular_due(&self) -> u64 {
        let interval = self.limits.first_interval.saturating_mul(self.thinning);
        self.snapshots.last().map_or(0, |last| last.0.step()).saturating_add(interval)
    }

    /// The step at which the next snapshot is wanted.
    pub fn due(&self) -> u64 {
        let latest =
            self.recent.iter().flatten().chain(self.snapshots.last().map(|last| &last.0)).map(|it| it.step()).max();
        self.regular_due().min(latest.unwrap_or(0).saturating_add(RECENT_INTERVALS * self.limits.first_interval))
    }

    pub fn add(&mut self, cursor: Cursor) {
        let cursor = Rc::new(cursor);
        if cursor.step() >= self.regular_due() {
            self.push(cursor.clone());
            while self.snapshots.len() > self.limits.max_snapshots || self.is_too_large(&cursor) {
                self.thinning = self.thinning.saturating_mul(2);
                for (kept, _) in std::mem::take(&mut self.snapshots).into_iter().step_by(2) {
                    self.push(kept);
                }
            }
        }
        self.recent = [self.recent[1].take(), Some(cursor)];
    }

    /// The first snapshot must stay, so the old contents of a buffer that a run overwrites are no reason to drop
    /// others.
    fn is_too_large(&self, present: &Cursor) -> bool {
        let [(first, _), _, .., (last, _)] = &self.snapshots[..] else { return false };
        let bytes = self.bytes() + if last.step() < present.step() { bytes_between(last, present) } else { 0 };
        bytes > self.limits.max_bytes && bytes > self.limits.max_bytes + bytes_between(first, present)
    }

    fn push(&mut self, cursor: Rc<Cursor>) {
        if let Some((last, bytes)) = self.snapshots.last_mut() {
            *bytes = bytes_between(last, &cursor);
        }
        self.snapshots.push((cursor, 0));
    }

    pub fn set_nearby(&mut self, cursor: Cursor) {
        self.nearby = Some(Rc::new(cursor));
    }

    pub fn truncate(&mut self, step: u64) {
        self.snapshots.retain(|snapshot| snapshot.0.step() <= step);
        for other in self.recent.iter_mut().chain([&mut self.nearby]) {
            other.take_if(|other| other.step() > step);
        }
    }
}
