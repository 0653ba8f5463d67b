//! The Buffers panel: what a descriptor makes of an instruction, and the descriptor's fields.

mod buffer;
mod lanes;
pub(super) mod messages;
mod picture;
mod tensor;
#[cfg(test)]
mod tests;
mod words;

use std::rc::Rc;

pub use self::messages::*;
use crate::api::CodeAddress;
use crate::debugger::{Debugger, descriptor_of};
use crate::isa::info::Class;
use crate::isa::layout::tensor::TensorDescriptor;
use crate::machine::Effects;
use crate::view::*;

const MAX_SITES: usize = 200;

impl Handle for GetBufferAccess {
    fn handle(self, session: &mut Session) -> Result<BufferAccessView, Failure> {
        let uses = session.rows.descriptor_uses();
        let mut descriptors: Vec<_> = uses.iter().map(|(_, groups)| groups).collect();
        descriptors.sort_unstable();
        descriptors.dedup();
        let site = |&(row, _): &(usize, _)| {
            let label = format!("{}: {}", session.whereabouts(session.rows.site_from(row)?), session.rows.text(row));
            Some(BufferSite { row, label })
        };
        Ok(BufferAccessView {
            sites: uses.iter().take(MAX_SITES).filter_map(site).collect(),
            descriptors: descriptors.iter().map(|groups| words::name_of(groups)).collect(),
            access: session.debugger().ok().filter(|it| !it.is_busy()).and_then(|it| session.buffer_access(it)),
        })
    }
}

impl Session {
    fn buffer_access(&self, debugger: &Debugger) -> Option<BufferAccess> {
        let (machine, wave) = (debugger.machine(), debugger.followed());
        let uses_descriptor = |&pc: &u64| machine.instruction_at(pc).is_some_and(|it| descriptor_of(&it).is_some());
        let (when, pc, effects): (_, _, Rc<Effects>) =
            match self.followed_pc().filter(uses_descriptor).and_then(|pc| Some((pc, debugger.next_effects()?))) {
                Some((pc, effects)) => ("Next", pc, effects.into()),
                None => debugger.last()?.buffer.map(|(step, pc)| ("Last", pc, debugger.effects_of(step)))?,
            };
        let (instruction, row) = (machine.instruction_at(pc)?, self.row_of_pc(pc));
        let stores = instruction.class() == Class::StoreFromLds;
        let (lanes, summary) = match &effects.tensor {
            Some(descriptor) => (Vec::new(), copy_summary(descriptor, stores, effects.trapped)),
            None => lanes::explain(machine, &instruction, &effects),
        };
        let draw = |descriptor| picture::draw(descriptor, stores, Some(machine), Some(machine.lds_bytes()));
        Some(BufferAccess {
            row,
            title: format!("{when} in wave {wave}, {}", self.whereabouts(CodeAddress::of_pc(pc))),
            descriptor: words::name_of(&descriptor_of(&instruction)?),
            summary,
            lanes,
            lane_count: machine.isa().wave().lanes() as u32,
            picture: effects.tensor.as_ref().and_then(draw),
        })
    }
}

fn copy_summary(descriptor: &TensorDescriptor, stores: bool, faults: bool) -> String {
    let Some(tile) = descriptor.tile(stores) else { return "Its count is 0, so it does nothing.".into() };
    let fault = if faults { " It faults: a descriptor does not check that memory is mapped." } else { "" };
    format!("It {} {}.{fault}", if stores { "stores" } else { "loads" }, tile.describe())
}

impl Handle for GetDescriptor {
    fn handle(self, session: &mut Session) -> Result<DescriptorView, Failure> {
        match self.source.is_tensor() {
            true => session.tensor_view(&self.source),
            false => session.buffer_view(&self.source, &self.trial),
        }
    }
}

impl Handle for ChangeDescriptor {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        match self.source.is_tensor() {
            true => session.change_tensor(&self.source, self.change),
            false => session.change_buffer(&self.source, self.change),
        }
    }
}
