//! Counts how often each stretch of code runs, cheaply enough to do so at full speed.

use std::ops::Range;

use rustc_hash::FxHashMap;

const RECENT: usize = 64;

pub struct RunCounts {
    /// Each stretch has one place here, by a hash of its ends.
    recent: [(Range<u64>, u64); RECENT],
    /// Those that have had to give up their place.
    earlier: FxHashMap<Range<u64>, u64>,
}

impl Default for RunCounts {
    fn default() -> Self {
        Self { recent: [const { (0..0, 0) }; RECENT], earlier: FxHashMap::default() }
    }
}

impl RunCounts {
    #[inline(always)]
    pub fn add(&mut self, code: Range<u64>) {
        let place = (code.start + 3 * code.end) as usize / 4 % RECENT;
        if self.recent[place].0 != code {
            self.replace(place, code);
        }
        self.recent[place].1 += 1;
    }

    #[cold]
    fn replace(&mut self, place: usize, code: Range<u64>) {
        let (old, times) = std::mem::replace(&mut self.recent[place], (code, 0));
        if times > 0 {
            *self.earlier.entry(old).or_default() += times;
        }
    }

    /// Each stretch of code that has run, and how often. One may come twice.
    pub fn into_ranges(self) -> impl Iterator<Item = (Range<u64>, u64)> {
        self.recent.into_iter().chain(self.earlier).filter(|(code, _)| !code.is_empty())
    }
}
