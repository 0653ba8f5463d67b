//! Finds the accesses that the hardware drops without a fault: past the end of a buffer, or of LDS.

use super::check::{Check, Issued, Shared};
use super::finding::{FindingKind, Fix, Moment, Report};
use crate::analysis::instruction_info::Unit;
use crate::analysis::ones;
use crate::isa::Role;
use crate::isa::info::Class;
use crate::isa::layout::buffer::LaneCheck;
use crate::isa::layout::tensor::TensorDescriptor;
use crate::machine::{Effects, MOST_LDS, MemoryRecord, TILE_PAST_LDS, out_of_range_message};

/// Triton, Tensile and Composable Kernel switch a lane off by giving it an offset of about 2 GiB, or of -1.
const MASKING_OFFSET: u64 = 0x7fff_0000;

const MORE_LDS: &str = "If the kernel takes LDS from its launch, as Triton's do, raise the launch's `lds_bytes`.";

pub struct OutOfRange;

impl Check for OutOfRange {
    fn after(&mut self, issued: &Issued<'_>, effects: &Effects, shared: &mut Shared<'_>) {
        let inst = &issued.site.inst;
        if effects.memory.dropped != 0 && inst.unit == Unit::Ds && inst.get(Role::Address).is_some() {
            check_lds(issued, &effects.memory, shared.report);
        }
        if let Some(descriptor) = effects.tensor.as_ref().filter(|_| effects.memory.dropped != 0) {
            check_tile(issued, descriptor, shared.report);
        }
        if effects.memory.dropped != 0 {
            check_buffer(&effects.buffer_lanes, issued.moment(), shared.report);
        }
    }
}

fn check_buffer(lanes: &[LaneCheck], at: Moment, report: &mut Report) {
    let mut dropped = lanes.iter().filter(|lane| lane.is_dropped()).peekable();
    if dropped.peek().is_none() {
        return;
    }
    let message = || out_of_range_message(lanes).unwrap_or_default();
    if dropped.all(|lane| lane.position.offset >= MASKING_OFFSET) {
        let problem = || format!("{} An offset so large is the usual way to switch a lane off.", message());
        return report.add(FindingKind::OutOfRange, at, None, Fix::Unneeded, &problem);
    }
    let advice = "If that is not meant, mend the offset or the descriptor's `num_records`.";
    report.add(FindingKind::OutOfRange, at, None, Fix::Advice(advice.into()), &message);
}

/// For a DS instruction with lanes that were dropped.
fn check_lds(issued: &Issued<'_>, record: &MemoryRecord, report: &mut Report) {
    let (inst, lds_bytes) = (&issued.site.inst, issued.step.dispatch.lds_bytes());
    let last_dword = record.pieces.iter().map(|piece| piece.at + (piece.size - 1) / 4 * 4).max().unwrap_or(0);
    let mut lanes = ones(record.dropped & issued.step.wave.registers.exec())
        .map(|lane| (lane, u64::from((record.addresses[lane] as u32).wrapping_add(last_dword))));
    let Some((lane, address)) = lanes.find(|(_, address)| (lds_bytes.into()..MOST_LDS).contains(address)) else {
        return;
    };
    let problem = || {
        format!(
            "{} goes to {address:#x} in lane {lane}, and the workgroup has {lds_bytes} bytes of LDS. A load gives 0 \
             there, and a store is dropped.",
            inst.quoted()
        )
    };
    report.add(FindingKind::OutOfRange, issued.moment(), None, Fix::Advice(MORE_LDS.into()), &problem);
}

/// For a tensor copy whose tile or barrier goes past the end of LDS. To overhang the tensor is no fault.
fn check_tile(issued: &Issued<'_>, descriptor: &TensorDescriptor, report: &mut Report) {
    let (inst, lds_bytes) = (&issued.site.inst, issued.step.dispatch.lds_bytes());
    let Some(tile) = descriptor.tile(inst.class() == Class::StoreFromLds) else { return };
    let end = tile.lds_end().max(tile.barrier.map(|address| u64::from(address) + 8)).unwrap_or(0);
    let problem = || {
        let copy = inst.quoted();
        format!("{copy} takes LDS up to {end:#x}, and the workgroup has {lds_bytes} bytes. {TILE_PAST_LDS}")
    };
    report.add(FindingKind::OutOfRange, issued.moment(), None, Fix::Advice(MORE_LDS.into()), &problem);
}
