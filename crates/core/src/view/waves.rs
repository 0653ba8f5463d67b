//! The Waves strip. Waves are numbered from 0 in dispatch order.

use std::ops::Range;

use super::common::window;
use super::message::{messages, requests};
use crate::api::{self, CodeAddress};
use crate::debugger::Debugger;
use crate::machine::{Cluster, Machine, WaveState};
use crate::object::demangle;
use crate::view::*;

requests! {
    GetWaves => WavesView;
    FollowWave => ();
    VisitStep => ();
}

messages! {
    pub struct GetWaves {
        /// By their places in the strip, where those of one cluster stand together.
        pub workgroups: Range<u64>,
    }

    #[derive(Default)]
    pub struct WavesView {
        /// "dispatch 1: total", if the launch has several.
        pub dispatch: Option<String>,
        /// "4 clusters of 2 × 2 workgroups", if there are any.
        pub clusters: Option<String>,
        /// In workgroups. It is 1 without clusters.
        pub cluster_size: u64,
        pub workgroup_count: u64,
        /// In characters.
        pub longest_label: usize,
        pub wave_count: u64,
        /// The most that one workgroup has.
        pub waves_per_workgroup: u32,
        pub followed: u64,
        /// Its place in the strip.
        pub followed_workgroup: u64,
        pub workgroups: Vec<WorkgroupView>,
    }

    pub struct WorkgroupView {
        /// Its place in the strip: its cluster times their size, plus its rank.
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
        AtClusterBarrier,
        InHandler,
        Halted,
        Faulted,
        Ended,
    }

    /// Goes to a step, following a wave of the dispatch that runs there.
    pub struct VisitStep {
        pub step: u64,
        pub wave: u64,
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
            Self::AtClusterBarrier => "at its cluster's barrier",
            Self::InHandler => "in the handler",
            Self::Halted => "halted",
            Self::Faulted => "faulted",
            Self::Ended => "ended",
        }
    }
}

pub(super) fn state_view(state: WaveState) -> WaveStateView {
    match state {
        WaveState::Pending => WaveStateView::NotStarted,
        WaveState::Running => WaveStateView::Running,
        WaveState::AtBarrier => WaveStateView::AtBarrier,
        WaveState::InHandler => WaveStateView::InHandler,
        WaveState::Halted => WaveStateView::Halted,
        WaveState::Faulted => WaveStateView::Faulted,
        WaveState::Ended => WaveStateView::Ended,
    }
}

fn wave_view(machine: &Machine, wave: u64) -> WaveView {
    let state = match machine.wave_state(wave).unwrap_or(WaveState::Pending) {
        WaveState::AtBarrier if machine.wave(wave).is_some_and(|it| it.waits_for_cluster()) => {
            WaveStateView::AtClusterBarrier
        }
        state => state_view(state),
    };
    WaveView { wave, state }
}

fn clusters(Cluster(sides): Cluster, count: u64) -> String {
    let axes = sides.iter().rposition(|&side| side > 1).unwrap_or(0) + 1;
    let shape = sides.map(|side| side.to_string())[..axes].join(" × ");
    format!("{} of {shape} workgroups", counted(count, "cluster"))
}

impl Session {
    pub(super) fn dispatch_label(&self, debugger: &Debugger, index: usize) -> String {
        let entry = debugger.machine().dispatches().nth(index).map(|(_, entry)| CodeAddress::of_pc(entry).address);
        let symbols = self.code.iter().zip(entry).flat_map(|(code, entry)| code.program().symbols_at(entry));
        let name = symbols.into_iter().find(|symbol| !symbol.is_temporary()).map(|it| demangle(&it.name));
        name.map_or(format!("dispatch {index}"), |name| format!("dispatch {index}: {name}"))
    }
}

impl Handle for VisitStep {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.debugger_mut()?.follow(self.wave);
        session.ask(Go { command: RunCommand::Seek(self.step) }).map(drop)
    }
}

impl Handle for GetWaves {
    fn handle(self, session: &mut Session) -> Result<WavesView, Failure> {
        let Ok(debugger) = session.debugger() else { return Ok(WavesView::default()) };
        let (machine, grid) = (debugger.machine(), debugger.machine().grid());
        let cluster = machine.dispatch().cluster();
        let size = cluster.size() as u64;
        let axes = grid.counts.iter().rposition(|&count| count > 1).unwrap_or(0) + 1;
        let label = |workgroup| format!("wg {}", grid.position(workgroup).map(|id| id.to_string())[..axes].join(","));
        let workgroup_view = |index| {
            let workgroup = cluster.member(grid, index / size, (index % size) as usize);
            WorkgroupView {
                index,
                label: label(workgroup),
                waves: grid.waves_of(workgroup).map(|wave| wave_view(machine, wave)).collect(),
            }
        };
        let followed = grid.workgroup_of(debugger.followed()).unwrap_or(0);
        Ok(WavesView {
            dispatch: (machine.dispatch_count() > 1)
                .then(|| session.dispatch_label(debugger, machine.dispatch().index())),
            clusters: (size > 1).then(|| clusters(cluster, grid.workgroup_count() / size)),
            cluster_size: size,
            workgroup_count: grid.workgroup_count(),
            longest_label: label(grid.workgroup_count() - 1).len(),
            wave_count: grid.wave_count(),
            waves_per_workgroup: grid.waves_of(0).end as u32,
            followed: debugger.followed(),
            followed_workgroup: cluster.index_of(grid, followed) * size + cluster.rank(grid.position(followed)) as u64,
            workgroups: window(&self.workgroups, grid.workgroup_count()).map(workgroup_view).collect(),
        })
    }
}

impl Handle for FollowWave {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        Ok(api::state::follow(session.debugger_mut()?, self.wave)?)
    }
}
