//! What a debugger trades between memory, speed and how much it knows of the past.

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The steps between snapshots, until they have to be thinned.
    pub first_interval: u64,
    pub max_snapshots: usize,
    /// The most memory that thinning could free.
    pub max_bytes: usize,
    /// How far before the end of a long run to leave a snapshot, and to note each wave's last instruction again.
    pub nearby_steps: u64,
    /// Up to this step a run is watched closely however it is run, so that all is known about a small one.
    pub watched_steps: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            // Replaying this many steps takes a few milliseconds.
            first_interval: 1 << 15,
            max_snapshots: 1024,
            // This leaves room under 256 MB for the allocator and for the copies that a search makes.
            max_bytes: 176 << 20,
            nearby_steps: 1 << 12,
            watched_steps: 1 << 15,
        }
    }
}
