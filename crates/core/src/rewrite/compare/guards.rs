//! The guards of assertions in a rewrite's output, and the waves that fail them.

use super::{AFTER, Comparison};
use crate::isa::info::Flow;
use crate::machine::{CODE_BASE, Wave};
use crate::rewrite::place::Detour;

/// A wave that is about to crash at an assertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FailedAssertion {
    pub patch: usize,
    pub wave: u64,
    /// The lowest that fails. None for a condition on scalar registers.
    pub lane: Option<u8>,
    /// Of the condition's first register.
    pub value: u64,
}

impl Comparison {
    /// The address of each guard's crash, with its patch.
    pub(super) fn find_crashes(&self, detours: &[Detour]) -> Vec<(u64, usize)> {
        let (after, mut crashes) = (&self.sides[AFTER], Vec::<(u64, usize)>::new());
        for (index, patch) in self.patches.iter().enumerate() {
            let (Some(guard), address) = (&patch.guard, patch.position.address) else { continue };
            // The guard of an instruction that cannot move ends the body of the one above.
            let near = detours.iter().filter(|detour| (detour.site.start..=detour.site.end).contains(&address));
            let near = near.filter(|it| it.site.end != address || after.is_pinned_at(address));
            let runs = near.flat_map(|detour| after.flow.nodes[after.nodes_in(&detour.body)].windows(guard.code.len()));
            let copies =
                runs.filter(|run| run.iter().zip(&guard.code).all(|(node, own)| node.instruction == Some(*own)));
            let mut below_branch = copies.filter_map(|run| run.iter().find(|it| it.flow() == Flow::Branch));
            let crash = below_branch.find(|branch| crashes.iter().all(|taken| taken.0 != branch.end()));
            crashes.extend(crash.map(|branch| (branch.end(), index)));
        }
        crashes
    }

    /// For a wave of the output that is about to run the instruction at `pc`.
    pub fn failed_assertion(&self, wave: &Wave, pc: u64) -> Option<FailedAssertion> {
        let &(_, patch) = self.crashes.iter().find(|crash| CODE_BASE + crash.0 == pc)?;
        let guard = self.patches[patch].guard.as_ref()?;
        let lane = guard.failed_lanes.map(|mask| wave.value(mask, 0).trailing_zeros() as u8 % 64);
        Some(FailedAssertion {
            patch,
            wave: wave.id,
            lane,
            value: wave.value(guard.register, lane.unwrap_or(0).into()),
        })
    }
}
