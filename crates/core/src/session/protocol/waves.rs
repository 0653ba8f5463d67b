//! The Waves strip. Waves are numbered from 0 in dispatch order.

use std::ops::Range;

use super::{messages, requests};

requests! {
    GetWaves => WavesView;
    FollowWave => ();
}

messages! {
    pub struct GetWaves {
        pub workgroups: Range<u64>,
    }

    #[derive(Default)]
    pub struct WavesView {
        pub workgroup_count: u64,
        pub wave_count: u64,
        /// The most that one workgroup has.
        pub waves_per_workgroup: u32,
        pub followed: u64,
        pub followed_workgroup: u64,
        pub workgroups: Vec<WorkgroupView>,
    }

    pub struct WorkgroupView {
        pub index: u64,
        /// "wg 3", or "wg 3,1" in a grid of two dimensions.
        pub label: String,
        pub waves: Vec<WaveView>,
    }

    pub struct WaveView {
        pub wave: u64,
        pub state: WaveStateView,
    }

    #[derive(Copy)]
    pub enum WaveStateView {
        NotStarted,
        Running,
        AtBarrier,
        InHandler,
        Halted,
        Faulted,
        Ended,
    }

    /// Makes this the wave that is shown and stepped.
    pub struct FollowWave {
        pub wave: u64,
    }
}

impl WaveStateView {
    pub fn label(self) -> &'static str {
        match self {
            Self::NotStarted => "not started",
            Self::Running => "running",
            Self::AtBarrier => "at a barrier",
            Self::InHandler => "in the handler",
            Self::Halted => "halted",
            Self::Faulted => "faulted",
            Self::Ended => "ended",
        }
    }
}
