//! What a run has cost, and what each kernel takes without one.

use super::address::CodeAddress;
use super::run::Run;
use super::source::Sources;
use crate::analysis::costs::{Occupancy, Profile, Resources};
use crate::isa::Target;
use crate::object::Kernel;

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
        let place = |pc| sources.place(CodeAddress::of_pc(pc)).map(|place| place.frame);
        Some(self.profiler()?.profile(&sources.loaded.program, &place))
    }
}
