//! Follows what nothing has written in registers, LDS and scratch, and reports it if it changes what a kernel does.
//!
//! There are no rules for how each operation passes undefined bits on. An instruction with an undefined input is run
//! twice more, with other junk in its place, and its result is undefined where it comes out differently. So a masked,
//! unselected or cancelled value is harmless, and a report is proof that the junk matters.

mod memory;
mod running;
mod taints;
mod tracer;
mod transfer;

use self::memory::Memory;
use self::running::Running;
use self::taints::Taints;
use self::tracer::Tracer;
use super::check::{Check, Edited, Issued, Shared, Slots, WaveSlot};
use super::site::Site;
use crate::analysis::instruction_info::{Use, WHOLE};
use crate::machine::registers::RegisterFile;
use crate::machine::{Dispatch, Effects};

pub struct UndefinedValues {
    at_launch: Taints,
    groups: Slots<Group>,
    /// The waves of the last workgroup to end, whose memory the next one reuses.
    spare: Vec<Taints>,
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
        Self { at_launch, groups: Slots::default(), spare: Vec::new(), tracer }
    }

    #[inline]
    fn state(&mut self, wave: WaveSlot) -> (&mut Tracer, &mut Taints, &mut Memory) {
        let group = self.groups.at(wave.group, || {
            let mut waves = std::mem::take(&mut self.spare);
            waves.iter_mut().for_each(|taints| taints.reset_to(&self.at_launch));
            waves.resize_with(wave.waves, || self.at_launch.clone());
            Group { waves, memory: Memory::default() }
        });
        (&mut self.tracer, &mut group.waves[wave.index], &mut group.memory)
    }
}

impl Check for UndefinedValues {
    fn concerns(&mut self, site: &Site) -> bool {
        !site.inst.uses.is_empty() || site.inst.is_memory()
    }

    fn before(&mut self, issued: &Issued<'_>, shared: &mut Shared<'_>) {
        let (&Issued { site, step, lanes, .. }, (tracer, taints, _)) = (issued, self.state(issued.wave));
        if issued.lacks_headroom
            && let Some(allocation) = step.dispatch.allocation()
        {
            // One mistake is one finding: an unallocated source is not uninitialized as well.
            let vectors = allocation.unallocated(step.instruction, &step.wave.registers);
            let is_past = |it: &&Use| it.reads && vectors.iter().any(|past| past.registers == it.registers);
            site.inst.uses.iter().filter(is_past).for_each(|it| taints.define(it.registers, WHOLE, u64::MAX));
        }
        if !tracer.try_define(taints, site, lanes) {
            tracer.before(taints, &Running::new(site, step, lanes), shared.report);
            shared.follows = true;
        }
    }

    fn after(&mut self, issued: &Issued<'_>, effects: &Effects, shared: &mut Shared<'_>) {
        if issued.site.inst.uses.is_empty() && effects.memory.is_empty() {
            return;
        }
        let (tracer, taints, memory) = self.state(issued.wave);
        tracer.after(taints, memory, &Running::new(issued.site, issued.step, issued.lanes), effects, shared);
    }

    fn edited(&mut self, wave: WaveSlot, what: Edited) {
        let (_, taints, memory) = self.state(wave);
        match what {
            Edited::Registers(registers, lanes) => taints.define(registers, WHOLE, lanes),
            Edited::Byte(address) => memory.define_byte(address),
        }
    }

    fn workgroup_ended(&mut self, slot: usize) {
        self.spare = self.groups.free(slot).map(|group| group.waves).unwrap_or_default();
    }
}
