//! Vector clocks: what a wave knows to have happened in other waves.
//!
//! Times are steps of the run. To know a wave up to some time is to come after all that it did before then.

/// Knowledge of more waves is rounded up. Otherwise n workgroups that each take a ticket would need n² time.
const MOST_WAVES: usize = 128;

/// What has been handed over through memory.
#[derive(Clone, Debug)]
pub enum Acquired {
    /// Each with its time, in the order of their ids.
    Waves(Vec<(u64, u64)>),
    /// All that any wave did before this time, and has handed over at any address.
    AllBefore(u64),
}

impl Default for Acquired {
    fn default() -> Self {
        Self::Waves(Vec::new())
    }
}

impl Acquired {
    fn latest(&self) -> u64 {
        match self {
            Self::Waves(waves) => waves.iter().map(|&(_, time)| time).max().unwrap_or(0),
            Self::AllBefore(time) => *time,
        }
    }

    /// Of one that has been rounded up, this is only a bound.
    #[inline]
    pub fn time_of(&self, wave: u64) -> u64 {
        match self {
            Self::Waves(waves) => waves.binary_search_by_key(&wave, |it| it.0).map_or(0, |index| waves[index].1),
            Self::AllBefore(time) => *time,
        }
    }

    pub fn raise(&mut self, wave: u64, time: u64) {
        if let Self::Waves(waves) = self {
            match waves.binary_search_by_key(&wave, |it| it.0) {
                Ok(index) => return waves[index].1 = time.max(waves[index].1),
                Err(index) if waves.len() < MOST_WAVES => return waves.insert(index, (wave, time)),
                Err(_) => {}
            }
        }
        *self = Self::AllBefore(self.latest().max(time));
    }

    pub fn join(&mut self, other: &Self) {
        match (&*self, other) {
            (Self::Waves(_), Self::Waves(waves)) => waves.iter().for_each(|&(wave, time)| self.raise(wave, time)),
            _ => *self = Self::AllBefore(self.latest().max(other.latest())),
        }
    }

    pub fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (_, Self::Waves(waves)) => waves.iter().all(|&(wave, time)| self.time_of(wave) >= time),
            (Self::AllBefore(own), Self::AllBefore(time)) => own >= time,
            (Self::Waves(_), Self::AllBefore(_)) => false,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Clock {
    /// What barriers have told it: a time for each wave of its workgroup, from the first. Those past the end have 0.
    pub first_wave: u64,
    pub barriers: Vec<u64>,
    pub acquired: Acquired,
}

impl Clock {
    pub fn raise(&mut self, slot: usize, time: u64) {
        self.barriers.resize(self.barriers.len().max(slot + 1), 0);
        self.barriers[slot] = time.max(self.barriers[slot]);
    }

    /// With a clock of the same workgroup.
    pub fn join(&mut self, other: &Self) {
        self.first_wave = self.first_wave.max(other.first_wave);
        self.barriers.resize(self.barriers.len().max(other.barriers.len()), 0);
        self.barriers.iter_mut().zip(&other.barriers).for_each(|(own, &time)| *own = time.max(*own));
        self.acquired.join(&other.acquired);
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.barriers.len() >= other.barriers.len()
            && self.barriers.iter().zip(&other.barriers).all(|(own, time)| own >= time)
            && self.acquired.includes(&other.acquired)
    }
}
