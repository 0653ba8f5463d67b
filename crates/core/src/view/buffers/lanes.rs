//! What a buffer descriptor makes of each lane of an instruction.

use crate::debugger::Location;
use crate::isa::Instruction;
use crate::isa::info::Class;
use crate::isa::layout::buffer::LaneCheck;
use crate::machine::{AccessKind, Effects, Machine};
use crate::view::common::locations;
use crate::view::instruction::types;
use crate::view::{LaneView, RangeCheck};

/// Each active lane of an instruction that has run, and a sentence about them all.
pub fn explain(machine: &Machine, instruction: &Instruction, effects: &Effects) -> (Vec<LaneView>, String) {
    let lanes: Vec<_> =
        effects.buffer_lanes.iter().map(|check| executed_lane(machine, instruction, effects, check)).collect();
    let dropped = lanes.iter().filter(|lane| lane.verdict != RangeCheck::Kept).count();
    let summary = match (lanes.first().map(|first| first.lane), dropped) {
        (None, _) => "No lane is active.".into(),
        (Some(None), _) => "A scalar access, made once for the wave.".into(),
        (_, 0) => "Every active lane is in range.".into(),
        (_, 1) => format!("1 of {} active lanes is out of range.", lanes.len()),
        _ => format!("{dropped} of {} active lanes are out of range.", lanes.len()),
    };
    (lanes, summary)
}

/// What the descriptor alone decides.
pub fn lane_view(machine: Option<&Machine>, check: &LaneCheck) -> LaneView {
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
