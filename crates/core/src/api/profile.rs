//! What a run has cost, and what each kernel takes without one.

use super::address::CodeAddress;
use super::code::Code;
use super::includes::Files;
use super::run::Run;
use super::source::Sources;
use crate::analysis::costs::{Occupancy, Profile, Resources};
use crate::isa::Target;
use crate::object::Kernel;
use crate::object::debug::Frame;
use crate::sliced::{Sliced, at_once};

/// What is known of a kernel's costs before it runs.
#[derive(Clone, Debug)]
pub struct KernelCosts {
    pub resources: Resources,
    /// For its required or else its largest workgroup.
    pub occupancy: Option<Occupancy>,
}

impl KernelCosts {
    pub fn of(target: Target, kernel: &Kernel) -> Self {
        Self { resources: Resources::of(target, kernel), occupancy: Occupancy::of_kernel(target, kernel) }
    }
}

impl Run {
    /// Of the run so far, if it is profiled. `sources` are those of its program.
    pub(crate) fn profile(&self, sources: Sources<'_>) -> Option<Profile> {
        Some(at_once(self.profiler()?.profile(&sources.loaded.program, &|pc| frame_at(sources, pc))))
    }

    /// The same, to be made in slices. The run must not go on until that is done or dropped.
    pub(crate) fn begin_profile(&self, code: &Code, files: &Files) -> Option<Sliced<Profile>> {
        let (profiler, code, files) = (self.profiler()?.clone(), code.clone(), files.clone());
        Some(Sliced::new(
            async move { profiler.profile(code.program(), &|pc| frame_at(code.sources(&files), pc)).await },
        ))
    }
}

fn frame_at(sources: Sources<'_>, pc: u64) -> Option<Frame> {
    sources.place(CodeAddress::of_pc(pc)).map(|place| place.frame)
}
