//! Follows what nothing has written in registers, LDS and scratch, and reports it if it changes what a kernel does.
//!
//! There are no rules for how each operation passes undefined bits on. An instruction with an undefined input is run
//! twice more, with other junk in its place, and its result is undefined where it comes out differently. So a masked,
//! unselected or cancelled value is harmless, and a report is proof that the junk matters.

mod memory;
mod register_set;
mod running;
mod summary;
mod taints;
mod tracer;
mod transfer;

use self::memory::Memory;
use self::running::Running;
use self::summary::Summary;
use self::taints::Taints;
use self::tracer::Tracer;
use super::check::{Check, Edited, Issued, Passage, Shared, Slots, WaveSlot};
use super::site::Site;
use crate::analysis::instruction_info::{Use, WHOLE};
use crate::analysis::waits::InFlight;
use crate::machine::registers::RegisterFile;
use crate::machine::{Dispatch, Effects};

pub struct UndefinedValues {
    groups: Groups,
    /// By the site that each starts at.
    summaries: Slots<Summary>,
    tracer: Tracer,
}

struct Groups {
    at_launch: Taints,
    live: Slots<Group>,
    /// The waves of the last workgroup to end, whose memory the next one reuses.
    spare: Vec<Taints>,
}

struct Group {
    waves: Vec<Taints>,
    memory: Memory,
}

impl UndefinedValues {
    pub fn new(dispatch: &Dispatch) -> Self {
        let file = RegisterFile::new(dispatch.isa());
        let at_launch = Taints::new(&dispatch.initial_registers(), file.all_lanes());
        let groups = Groups { at_launch, live: Slots::default(), spare: Vec::new() };
        Self { groups, summaries: Slots::default(), tracer: Tracer::new(file) }
    }
}

impl Groups {
    #[inline(always)]
    fn state(&mut self, wave: WaveSlot) -> (&mut Taints, &mut Memory) {
        let group = self.live.at(wave.group, || {
            let mut waves = std::mem::take(&mut self.spare);
            waves.iter_mut().for_each(|taints| taints.reset_to(&self.at_launch));
            waves.resize_with(wave.waves, || self.at_launch.clone());
            Group { waves, memory: Memory::default() }
        });
        (&mut group.waves[wave.index], &mut group.memory)
    }
}

impl Check for UndefinedValues {
    fn concerns(&mut self, site: &Site) -> bool {
        !site.inst.uses.is_empty() || site.inst.is_memory()
    }

    #[inline]
    fn admits(&mut self, passage: &Passage<'_>, _: &InFlight) -> usize {
        let summary = self.summaries.at(passage.sites[0].number, Summary::default);
        if summary.length < passage.sites.len() {
            *summary = Summary::of(passage.sites);
        }
        let (taints, _) = self.groups.state(passage.wave);
        summary.defined_length(taints, passage.first.wave.registers.exec()).min(passage.sites.len())
    }

    #[inline]
    fn pass(&mut self, passage: &Passage<'_>, _: &mut Shared<'_>) {
        let (summary, (taints, _)) = (self.summaries.get(passage.sites[0].number), self.groups.state(passage.wave));
        let summary = summary.expect("it has admitted the passage");
        summary.define(taints, passage.first.wave.registers.exec(), passage.sites.len());
    }

    #[inline]
    fn before(&mut self, issued: &Issued<'_>, shared: &mut Shared<'_>) {
        let (&Issued { site, step, lanes, .. }, tracer) = (issued, &mut self.tracer);
        let (taints, _) = self.groups.state(issued.wave);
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

    #[inline]
    fn after(&mut self, issued: &Issued<'_>, effects: &Effects, shared: &mut Shared<'_>) {
        if issued.site.inst.uses.is_empty() && effects.memory.is_empty() {
            return;
        }
        let (taints, memory) = self.groups.state(issued.wave);
        self.tracer.after(taints, memory, &Running::new(issued.site, issued.step, issued.lanes), effects, shared);
    }

    fn edited(&mut self, wave: WaveSlot, what: Edited) {
        let (taints, memory) = self.groups.state(wave);
        match what {
            Edited::Registers(registers, lanes) => taints.define(registers, WHOLE, lanes),
            Edited::Byte(address) => memory.define_byte(address),
        }
    }

    fn workgroup_ended(&mut self, slot: usize) {
        self.groups.spare = self.groups.live.free(slot).map(|group| group.waves).unwrap_or_default();
    }
}
