//! The Waves strip. Waves are numbered from 0 in dispatch order.

use std::ops::Range;

use super::common::window;
use super::message::{messages, requests};
use crate::api::{self, CodeAddress};
use crate::debugger::Debugger;
use crate::machine::WaveState;
use crate::object::demangle;
use crate::view::*;

requests! {
    GetWaves => WavesView;
    FollowWave => ();
    VisitStep => ();
}

messages! {
    pub struct GetWaves {
        pub workgroups: Range<u64>,
    }

    #[derive(Default)]
    pub struct WavesView {
        /// "dispatch 1: total", if the launch has several.
        pub dispatch: Option<String>,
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
        let wave_view =
            |wave| WaveView { wave, state: state_view(machine.wave_state(wave).unwrap_or(WaveState::Pending)) };
        let axes = grid.counts.iter().rposition(|&count| count > 1).unwrap_or(0) + 1;
        let workgroup_view = |index| WorkgroupView {
            index,
            label: format!("wg {}", grid.position(index).map(|id| id.to_string())[..axes].join(",")),
            waves: grid.waves_of(index).map(wave_view).collect(),
        };
        Ok(WavesView {
            dispatch: (machine.dispatch_count() > 1)
                .then(|| session.dispatch_label(debugger, machine.dispatch().index())),
            workgroup_count: grid.workgroup_count(),
            wave_count: grid.wave_count(),
            waves_per_workgroup: grid.waves_of(0).end as u32,
            followed: debugger.followed(),
            followed_workgroup: grid.workgroup_of(debugger.followed()).unwrap_or(0),
            workgroups: window(&self.workgroups, grid.workgroup_count()).map(workgroup_view).collect(),
        })
    }
}

impl Handle for FollowWave {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        Ok(api::state::follow(session.debugger_mut()?, self.wave)?)
    }
}
