//! Two accesses that race, and what a finding says about them.

use std::rc::Rc;

use super::manner::Manner;
use super::regions::Regions;
use crate::analysis::checks::finding::{FindingKind, Moment, THERE, listed};
use crate::analysis::instruction_info::InstructionInfo;
use crate::analysis::waits::{Counter, Counting, Wait};
use crate::machine::Dispatch;

pub struct Race {
    pub kind: FindingKind,
    pub address: u64,
    /// The earlier and the later.
    pub sides: [Side; 2],
    /// Of the later.
    pub at: Moment,
    /// Whether both are of one workgroup.
    pub is_local: bool,
}

pub struct Side {
    pub inst: Rc<InstructionInfo>,
    pub wave: u64,
    pub manner: Manner,
}

pub fn verb(manner: Manner) -> &'static str {
    match manner {
        Manner::Read | Manner::AtomicRead => "reads",
        Manner::Write | Manner::AtomicWrite => "writes",
        Manner::Update | Manner::Exchange => "updates",
    }
}

impl Race {
    pub fn is_like(&self, other: &Self) -> bool {
        self.sides.iter().zip(&other.sides).all(|(own, other)| own.inst.pc == other.inst.pc)
    }

    pub fn problem(&self, dispatch: &Dispatch, regions: &Regions) -> String {
        let [(first, did, other_wave), (second, does, wave)] = self.sides.each_ref().map(|side| {
            let workgroup = dispatch.grid().workgroup_of(side.wave).filter(|_| !self.is_local);
            let workgroup = workgroup.map(|it| format!(" of workgroup {it}")).unwrap_or_default();
            (side.inst.quoted(), verb(side.manner), format!("wave {}{workgroup}", side.wave))
        });
        let place = match self.kind {
            FindingKind::LdsRace => format!("LDS at {:#x}", self.address),
            _ => regions.name(self.address),
        };
        let gap = if self.is_local { "with no barrier between them" } else { "and nothing orders the two" };
        format!("{second} in {wave} {does} {place}, which {first} at {THERE} {did} in {other_wave}, {gap}.")
    }

    pub fn advice(&self, dispatch: &Dispatch) -> String {
        match (self.kind == FindingKind::LdsRace, self.is_local) {
            (true, _) => format!(
                "Put {} between the two, or give each wave its own addresses.",
                lds_barrier(&self.sides[0].inst)
            ),
            (false, true) => "Put a barrier between the two, use atomics, or give each wave its own addresses.".into(),
            (false, false) if dispatch.cluster().size() > 1 => {
                "Within a cluster, put the workgroup's barrier and then the cluster's between the two. No barrier \
                 orders two clusters."
                    .into()
            }
            (false, false) => "No barrier orders workgroups: give each its own addresses, use atomics, or split the \
                               work into two dispatches."
                .into(),
        }
    }
}

/// The instructions that order an LDS access before those of other waves.
fn lds_barrier(first: &InstructionInfo) -> String {
    let (family, queue) = (first.family(), Counting::of(first).queue);
    let counter = queue.filter(|_| first.copies_lds).map_or(Counter::Ds, |queue| queue.counter);
    let barrier: &[&str] =
        if family.features().split_barriers { &["s_barrier_signal -1", "s_barrier_wait -1"] } else { &["s_barrier"] };
    let mut lines = Wait::on(counter, 0).lines(family);
    lines.extend(barrier.iter().map(|&line| line.into()));
    listed(&lines)
}
