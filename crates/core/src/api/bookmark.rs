//! Where a link to a run that has ended opens.

use super::run::Run;
use crate::debugger::{MAX_REPLAY, Recording};
use crate::machine::RUN_VERSION;

#[derive(Clone, Debug, Default)]
pub struct Bookmark(pub(super) Recording);

impl Run {
    /// Just before the first thing that kept it from completing, else its end. If a link would not replay that far,
    /// it is the start.
    pub fn bookmark(&self) -> Bookmark {
        let machine = self.machine();
        let trouble = machine.troubles().into_iter().filter(|_| !self.is_completed()).min_by_key(|it| it.step);
        let (step, wave) = trouble.map_or((self.instructions(), 0), |it| (it.step, it.wave));
        if step > MAX_REPLAY {
            return Bookmark::default();
        }
        let hash = self.is_completed().then(|| format!("{:016x}", machine.state_hash()));
        Bookmark(Recording { version: RUN_VERSION, step, wave, hash, ..Recording::default() })
    }
}
