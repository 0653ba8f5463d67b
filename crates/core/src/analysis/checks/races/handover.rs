//! How atomics and flags order waves: one releases what it knows at an address, and another acquires it there.

use rustc_hash::FxHashMap;

use super::clock::{Acquired, Clock};

/// More dwords than this are a histogram or a hash table, and the rest of them are not told apart.
const MOST_PLACES: usize = 4096;

/// For each wave that has handed anything over, at any address: up to what time.
#[derive(Default)]
pub struct Released(FxHashMap<u64, u64>);

impl Released {
    /// All that a wave with this clock hands over at `step`.
    pub fn publish(&mut self, wave: u64, step: u64, clock: &Clock) -> Acquired {
        let mut published = clock.acquired.clone();
        let by_barriers = (clock.first_wave..).zip(clock.barriers.iter().copied());
        for (wave, time) in by_barriers.chain([(wave, step + 1)]).filter(|&(_, time)| time > 0) {
            published.raise(wave, time);
            let known = self.0.entry(wave).or_default();
            *known = time.max(*known);
        }
        published
    }

    /// Whether what a wave did at this time has been handed over.
    #[inline]
    pub fn has(&self, wave: u64, time: u64) -> bool {
        self.0.get(&wave).is_some_and(|&until| time < until)
    }

    /// Whether it has reached the holder of `acquired`.
    #[inline]
    pub fn has_reached(&self, acquired: &Acquired, wave: u64, time: u64) -> bool {
        time < acquired.time_of(wave) && self.has(wave, time)
    }
}

/// What atomics have released at each dword of one memory.
#[derive(Default)]
pub struct Places {
    by_dword: FxHashMap<u64, Acquired>,
    others: Acquired,
}

impl Places {
    pub fn release(&mut self, dword: u64, published: &Acquired) {
        let place = match self.by_dword.len() {
            ..MOST_PLACES => self.by_dword.entry(dword).or_default(),
            _ => self.by_dword.get_mut(&dword).unwrap_or(&mut self.others),
        };
        place.join(published);
    }

    pub fn at(&self, dword: u64) -> &Acquired {
        self.by_dword.get(&dword).unwrap_or(&self.others)
    }
}
