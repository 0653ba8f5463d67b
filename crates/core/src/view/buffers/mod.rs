//! The Buffers panel's upper half: what a descriptor makes of each lane of an instruction.

mod descriptor;
pub(super) mod messages;

pub use self::messages::*;
use super::common::locations;
use super::instruction::types;
use crate::api::CodeAddress;
use crate::debugger::{Debugger, Location, descriptor_of};
use crate::isa::Instruction;
use crate::isa::info::Class;
use crate::isa::layout::buffer::LaneCheck;
use crate::machine::{AccessKind, Effects, Machine};
use crate::view::*;

const MAX_SITES: usize = 200;

impl Handle for GetBufferAccess {
    fn handle(self, session: &mut Session) -> Result<BufferAccessView, Failure> {
        let uses = session.rows.descriptor_uses();
        let mut descriptors: Vec<_> = uses.iter().map(|(_, registers)| *registers).collect();
        descriptors.sort_unstable();
        descriptors.dedup();
        let site = |&(row, _): &(usize, _)| {
            let label = format!("{}: {}", session.whereabouts(session.rows.site_from(row)?), session.rows.text(row));
            Some(BufferSite { row, label })
        };
        Ok(BufferAccessView {
            sites: uses.iter().take(MAX_SITES).filter_map(site).collect(),
            descriptors: descriptors.iter().map(ToString::to_string).collect(),
            access: session.debugger().ok().filter(|it| !it.is_busy()).and_then(|it| session.buffer_access(it)),
        })
    }
}

impl Session {
    fn buffer_access(&self, debugger: &Debugger) -> Option<BufferAccess> {
        let (machine, wave) = (debugger.machine(), debugger.followed());
        let uses_descriptor = |&pc: &u64| machine.instruction_at(pc).is_some_and(|it| descriptor_of(&it).is_some());
        let (when, pc, effects) =
            match self.followed_pc().filter(uses_descriptor).and_then(|pc| Some((pc, debugger.next_effects()?))) {
                Some((pc, effects)) => ("Next", pc, effects.into()),
                None => debugger.last()?.buffer.map(|(step, pc)| ("Last", pc, debugger.effects_of(step)))?,
            };
        let (instruction, row) = (machine.instruction_at(pc)?, self.row_of_pc(pc));
        let lanes: Vec<_> =
            effects.buffer_lanes.iter().map(|check| executed_lane(machine, &instruction, &effects, check)).collect();
        let dropped = lanes.iter().filter(|lane| lane.verdict != RangeCheck::Kept).count();
        let summary = match (lanes.first().map(|first| first.lane), dropped) {
            (None, _) => "No lane is active.".into(),
            (Some(None), _) => "A scalar access, made once for the wave.".into(),
            (_, 0) => "Every active lane is in range.".into(),
            (_, 1) => format!("1 of {} active lanes is out of range.", lanes.len()),
            _ => format!("{dropped} of {} active lanes are out of range.", lanes.len()),
        };
        Some(BufferAccess {
            row,
            title: format!("{when} in wave {wave}, {}", self.whereabouts(CodeAddress::of_pc(pc))),
            descriptor: descriptor_of(&instruction)?.to_string(),
            summary,
            lanes,
            lane_count: machine.isa().wave().lanes() as u32,
        })
    }
}

/// What the descriptor alone decides.
pub(super) fn lane_view(machine: Option<&Machine>, check: &LaneCheck) -> LaneView {
    let (verdict, outcome) = match check.kept() {
        0 => (RangeCheck::Dropped, "Out of range".into()),
        kept if kept < check.size => {
            (RangeCheck::Partial, format!("Only the first {kept} of {} bytes are in range", check.size))
        }
        _ => (RangeCheck::Kept, "In range".into()),
    };
    let pointer = machine.and_then(|machine| locations::pointer(machine, check.address()));
    LaneView {
        lane: check.lane.map(u32::from),
        verdict,
        outcome,
        sum: check.sum() + &pointer.map(|pointer| format!(" ({pointer})")).unwrap_or_default(),
        comparison: check.comparison(),
        caveat: check.caveat().map(str::to_owned),
    }
}

fn executed_lane(machine: &Machine, instruction: &Instruction, effects: &Effects, check: &LaneCheck) -> LaneView {
    let view = lane_view(Some(machine), check);
    let writes = matches!(instruction.class(), Class::Store | Class::StoreFromLds | Class::Atomic);
    let first = effects.memory.accesses().iter().find(|access| access.lane == check.lane);
    let value = first.map(|access| {
        let format = locations::element_format(machine, Location::of_access(machine, 0, access));
        (access.kind, types::show(machine, access.value, access.size.into(), format))
    });
    let consequence = match (view.verdict, value) {
        _ if check.addressing.skips() => ", so the instruction does nothing".into(),
        (RangeCheck::Dropped, _) if writes => ", so nothing is written".into(),
        (RangeCheck::Dropped, _) => ", so it loads 0".into(),
        (RangeCheck::Partial, _) if writes => ", and the rest is not written".into(),
        (RangeCheck::Partial, _) => ", and the rest loads as 0".into(),
        _ if effects.trapped => {
            ", but the instruction faults: a descriptor does not check that memory is mapped".into()
        }
        (_, Some((AccessKind::Read, value))) => format!(": it reads {value}"),
        (_, Some((_, value))) => format!(": it writes {value}"),
        (_, None) => String::new(),
    };
    LaneView { outcome: format!("{}{consequence}.", view.outcome), ..view }
}
