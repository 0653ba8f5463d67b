//! Snapshots along a run, thinned as it grows so that their memory is bounded.

use super::Cursor;

/// Replaying this many steps takes a few milliseconds.
const FIRST_INTERVAL: u64 = if cfg!(test) { 16 } else { 1 << 15 };
const MAX_SNAPSHOTS: usize = if cfg!(test) { 8 } else { 1024 };
/// It leaves room under 256 MB for the allocator and for the copies that a search makes.
const MAX_BYTES: usize = 176 << 20;

pub struct History {
    /// In order, from step 0, each with the bytes that it alone keeps alive.
    snapshots: Vec<(Cursor, usize)>,
    /// One more, shortly before where the user last went, since they will step back from there.
    nearby: Option<Cursor>,
    interval: u64,
}

fn bytes_between(earlier: &Cursor, later: &Cursor) -> usize {
    earlier.machine.bytes_not_shared_with(&later.machine) + earlier.trail.bytes()
}

impl History {
    pub fn new(start: Cursor) -> Self {
        Self { snapshots: vec![(start, 0)], nearby: None, interval: FIRST_INTERVAL }
    }

    pub fn bytes(&self) -> usize {
        self.snapshots.iter().map(|snapshot| snapshot.1).sum()
    }

    /// The latest snapshot at or before `step`.
    pub fn before(&self, step: u64) -> &Cursor {
        let regular = &self.snapshots[self.snapshots.partition_point(|snapshot| snapshot.0.step() <= step) - 1].0;
        self.nearby.as_ref().filter(|nearby| (regular.step() + 1..=step).contains(&nearby.step())).unwrap_or(regular)
    }

    /// The step at which the next snapshot is wanted.
    pub fn due(&self) -> u64 {
        self.snapshots.last().map_or(0, |last| last.0.step()).saturating_add(self.interval)
    }

    pub fn add(&mut self, cursor: Cursor) {
        self.push(cursor);
        while self.snapshots.len() > MAX_SNAPSHOTS || (self.bytes() > MAX_BYTES && self.snapshots.len() > 2) {
            self.interval = self.interval.saturating_mul(2);
            for (kept, _) in std::mem::take(&mut self.snapshots).into_iter().step_by(2) {
                self.push(kept);
            }
        }
    }

    fn push(&mut self, cursor: Cursor) {
        if let Some((last, bytes)) = self.snapshots.last_mut() {
            *bytes = bytes_between(last, &cursor);
        }
        self.snapshots.push((cursor, 0));
    }

    pub fn set_nearby(&mut self, cursor: Cursor) {
        self.nearby = Some(cursor);
    }

    pub fn truncate(&mut self, step: u64) {
        self.snapshots.retain(|snapshot| snapshot.0.step() <= step);
        self.nearby.take_if(|nearby| nearby.step() > step);
    }
}
