//! Follows the values of registers that nothing has written, and reports those that change what a kernel does.
//!
//! There are no rules for how each operation passes undefined bits on. An instruction with an undefined input is run
//! twice more, with other junk in its place, and its result is undefined where it comes out differently. So a masked,
//! unselected or cancelled value is harmless, and a report is proof that the junk matters.

mod running;
mod taints;
mod tracer;
mod transfer;

use self::running::Running;
use self::taints::{Memory, Taints};
use self::tracer::Tracer;
use super::check::{Check, Issued, Shared, Slots, WaveSlot};
use crate::analysis::instruction_info::{Use, WHOLE};
use crate::isa::Registers;
use crate::machine::registers::RegisterFile;
use crate::machine::{Dispatch, Effects};

pub struct UndefinedValues {
    at_launch: Taints,
    groups: Slots<Group>,
    tracer: Tracer,
}

struct Group {
    waves: Vec<Taints>,
    memory: Memory,
}

impl UndefinedValues {
    pub fn new(dispatch: &Dispatch) -> Self {
        let file = RegisterFile::new(dispatch.isa());
        let at_launch = Taints::new(&dispatch.initial_registers(), file.all_lanes());
        let tracer = Tracer::new(file);
        Self { at_launch, groups: Slots::default(), tracer }
    }

    #[inline]
    fn state(&mut self, wave: WaveSlot) -> (&mut Tracer, &mut Taints, &mut Memory) {
        let new = || Group { waves: vec![self.at_launch.clone(); wave.waves], memory: Memory::default() };
        let group = self.groups.at(wave.group, new);
        (&mut self.tracer, &mut group.waves[wave.index], &mut group.memory)
    }
}

impl Check for UndefinedValues {
    fn before(&mut self, issued: &Issued<'_>, shared: &mut Shared<'_>) {
        let (&Issued { site, step, lanes, .. }, (tracer, taints, _)) = (issued, self.state(issued.wave));
        if !site.headroom.suffices(&step.wave.registers)
            && let Some(allocation) = step.dispatch.allocation()
        {
            // One mistake is one finding: an unallocated source is not uninitialized as well.
            let vectors = allocation.unallocated(step.instruction, &step.wave.registers);
            let is_past = |it: &&Use| it.reads && vectors.iter().any(|past| past.registers == it.registers);
            site.inst.uses.iter().filter(is_past).for_each(|it| taints.define(it.registers, WHOLE, u64::MAX));
        }
        tracer.before(taints, &Running::new(site, step, lanes), shared.report);
    }

    fn after(&mut self, issued: &Issued<'_>, effects: &Effects, shared: &mut Shared<'_>) {
        let (tracer, taints, memory) = self.state(issued.wave);
        tracer.after(taints, memory, &Running::new(issued.site, issued.step, issued.lanes), effects, shared.report);
    }

    fn edited(&mut self, wave: WaveSlot, registers: Registers, lanes: u64) {
        self.state(wave).1.define(registers, WHOLE, lanes);
    }

    fn workgroup_ended(&mut self, slot: usize) {
        self.groups.free(slot);
    }
}
