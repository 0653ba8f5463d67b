//! The Waves strip.

use super::window;
use crate::machine::WaveState;
use crate::session::protocol::*;
use crate::session::text::grouped;
use crate::session::{Handle, Session};

pub fn state_view(state: WaveState) -> WaveStateView {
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
        let debugger = session.debugger_mut()?;
        let count = debugger.machine().wave_count();
        if self.wave >= count {
            return Err(format!("There is no wave {}: the last is {}.", grouped(self.wave), grouped(count - 1)).into());
        }
        debugger.follow(self.wave);
        Ok(())
    }
}
