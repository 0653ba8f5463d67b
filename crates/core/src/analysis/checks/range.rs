//! Finds the accesses that the hardware drops without a fault: past the end of a buffer, or of LDS.

use super::finding::{Cure, Kind, Moment, Report};
use super::moment;
use crate::analysis::facts::Facts;
use crate::analysis::ones;
use crate::isa::layout::buffer::LaneCheck;
use crate::isa::{Field, Role};
use crate::machine::{MOST_LDS, Step, out_of_range_message};

/// Triton, Tensile and Composable Kernel switch a lane off by giving it an offset of about 2 GiB, or of -1.
const MASKING_OFFSET: u64 = 0x7fff_0000;

#[inline]
pub fn check_buffer(lanes: &[LaneCheck], at: Moment, report: &mut Report) {
    let mut dropped = lanes.iter().filter(|lane| lane.is_dropped()).peekable();
    if dropped.peek().is_none() {
        return;
    }
    let message = || out_of_range_message(lanes).unwrap_or_default();
    if dropped.all(|lane| lane.position.offset >= MASKING_OFFSET) {
        let problem = || format!("{} An offset so large is the usual way to switch a lane off.", message());
        return report.add(Kind::OutOfRange, at, None, Cure::Unneeded, &problem);
    }
    let advice = "If that is not meant, mend the offset or the descriptor's `num_records`.";
    report.add(Kind::OutOfRange, at, None, Cure::Advice(advice.into()), &message);
}

/// From a lane's address to the last dword that a DS instruction touches.
fn furthest_offset(facts: &Facts) -> u32 {
    let instruction = &facts.instruction;
    let dwords = |role| facts.get(role).map(|it| u32::from(it.registers.count));
    if !instruction.takes(Field::Offset1) {
        return instruction.offset() as u32 + 4 * (dwords(Role::Data).or(dwords(Role::Dst)).unwrap_or(1) - 1);
    }
    let element = 4 * dwords(Role::Data).or(dwords(Role::Dst).map(|both| both / 2)).unwrap_or(1);
    let stride = if ["st64", "stride64"].iter().any(|word| facts.name().contains(word)) { 64 } else { 1 };
    instruction.modifier(Field::Offset0).max(instruction.modifier(Field::Offset1)) * element * stride + element - 4
}

/// For a DS instruction that is about to run.
pub fn check_lds(facts: &Facts, step: &Step<'_>, lds_bytes: u32, report: &mut Report) {
    let Some(address) = facts.get(Role::Address) else { return };
    let (registers, offset) = (&step.wave.registers, furthest_offset(facts));
    let addresses = registers.lanes(address.registers.file, address.registers.first);
    let lanes = ones(registers.exec()).map(|lane| (lane, u64::from(addresses[lane].wrapping_add(offset))));
    let Some((lane, address)) = { lanes }.find(|(_, address)| (lds_bytes.into()..MOST_LDS).contains(address)) else {
        return;
    };
    let problem = || {
        format!(
            "{} goes to {address:#x} in lane {lane}, and the workgroup has {lds_bytes} bytes of LDS. A load gives 0 \
             there, and a store is dropped.",
            facts.quoted()
        )
    };
    let advice = "If the kernel takes LDS from its launch, as Triton's do, raise the launch's `lds_bytes`.";
    report.add(Kind::OutOfRange, moment(step), None, Cure::Advice(advice.into()), &problem);
}
