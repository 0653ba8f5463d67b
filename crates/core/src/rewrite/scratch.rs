//! Scratch registers: which ones a function can spare, and the counts that its kernels must then declare.

use rustc_hash::FxHashMap;

use super::{Outcome, Subject};
use crate::analysis::flow::{Flow, Function};
use crate::analysis::liveness::{RegisterSet, indexes_registers};
use crate::isa::{Agprs, Errata, Family, File, Isa, Registers, Target};
use crate::object::descriptor::{self, Descriptor};
use crate::object::{Kernel, Program, metadata};
use crate::sliced::{at_once, pause_at};

/// One more than the highest register of each file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub sgprs: u16,
    pub vgprs: u16,
}

impl Counts {
    pub fn max(self, other: Self) -> Self {
        Self { sgprs: self.sgprs.max(other.sgprs), vgprs: self.vgprs.max(other.vgprs) }
    }

    pub fn include(&mut self, registers: Registers, family: Family) {
        let end = registers.indices().end;
        match registers.file {
            File::Scalar if registers.first < family.sgprs() => self.sgprs = self.sgprs.max(end),
            File::Vector => self.vgprs = self.vgprs.max(end),
            _ => {}
        }
    }

    fn of(self, file: File) -> u16 {
        if file == File::Scalar { self.sgprs } else { self.vgprs }
    }
}

/// The registers of one function.
#[derive(Clone, Debug)]
pub struct Budget {
    /// What its own instructions name.
    named: Counts,
    /// What it uses or declares. Those above hold nothing.
    used: Counts,
    limit: Counts,
    /// Why there can be no more VGPRs than that.
    vgpr_limit_reason: String,
}

/// What the instructions of each function name, and whether any picks registers by an index.
pub async fn registers_named(flow: &Flow) -> Vec<(Counts, bool)> {
    let mut named = vec![(Counts::default(), false); flow.functions.len()];
    for (index, node) in flow.nodes.iter().enumerate() {
        pause_at(index).await;
        let Some(instruction) = node.instruction else { continue };
        let (counts, is_indexed) = &mut named[node.function];
        *is_indexed |= node.vgpr_msb.is_none() || indexes_registers(&instruction);
        for access in instruction.accesses(node.vgpr_msb.unwrap_or(0)) {
            counts.include(access.registers, instruction.isa().family());
        }
    }
    named
}

/// One for each function.
pub fn budgets(subject: &Subject<'_>) -> Vec<Budget> {
    let (program, family) = (subject.program, subject.program.target.family());
    let most = Counts { sgprs: family.sgprs(), vgprs: family.vgprs() };
    let named = at_once(registers_named(&subject.flow));
    let whole = named.iter().fold(Counts::default(), |all, (counts, _)| all.max(*counts));
    let whole = program.kernels.iter().fold(whole, |all, kernel| all.max(declared(kernel, program.target, false)));
    let budget = |(function, (named, is_indexed)): (&Function, (Counts, bool))| {
        let used = if function.makes_calls || function.kernels.is_empty() { whole } else { named };
        let reason = format!("{} has only {} VGPRs", program.target.name(), most.vgprs);
        let mut budget = Budget { named, used, limit: most, vgpr_limit_reason: reason };
        for kernel in function.kernels.iter().map(|&index| &program.kernels[index]) {
            budget.add_kernel(kernel, program.target, is_indexed);
        }
        if function.kernels.is_empty() && !program.kernels.is_empty() {
            budget.limit.vgprs = 0;
            budget.vgpr_limit_reason = "a function outside any kernel cannot be given more VGPRs".into();
        } else if function.kernels.is_empty() && is_indexed {
            budget.used = most;
        }
        budget
    };
    subject.flow.functions.iter().zip(named).map(budget).collect()
}

fn shares_file_with_agprs(target: Target) -> bool {
    target.features().agprs == Agprs::SharedFile
}

/// How many VGPRs the descriptor gives before the AGPRs start.
fn plain_vgprs(descriptor: &Descriptor, target: Target) -> u32 {
    let first_agpr = 4 * (descriptor.get(descriptor::ACCUM_OFFSET) + 1);
    if shares_file_with_agprs(target) { first_agpr.min(descriptor.vgprs(target)) } else { descriptor.vgprs(target) }
}

/// Before gfx10, VCC, the flat scratch base and the XNACK mask lie at the top of a wave's SGPRs.
fn reserved_sgprs(target: Target) -> u32 {
    if target.features().sgpr_granule.is_some() { 6 } else { 0 }
}

/// By the metadata. Code that indexes registers may reach all that the descriptor gives.
fn declared(kernel: &Kernel, target: Target, is_indexed: bool) -> Counts {
    let allocated = plain_vgprs(&kernel.descriptor, target);
    let (sgprs, vgprs) = match &kernel.metadata {
        Some(metadata) => (metadata.sgpr_count.saturating_sub(reserved_sgprs(target)), metadata.vgpr_count),
        None => (if is_indexed { u32::MAX } else { 0 }, 0),
    };
    let vgprs = if is_indexed { allocated } else { vgprs.min(allocated) };
    Counts { sgprs: sgprs.min(target.family().sgprs().into()) as u16, vgprs: vgprs as u16 }
}

/// How many VGPRs and AGPRs each wave can have while a whole workgroup fits one compute unit.
fn vgprs_that_fit(descriptor: &Descriptor, target: Target, workgroup_size: u32) -> u32 {
    let wave = descriptor.wave(target);
    let in_simd = target.processor.vgprs_in_simd() / (wave.lanes() / target.default_wave().lanes()) as u32;
    let is_half_processor =
        target.features().workgroup_processors && !descriptor.has(descriptor::WORKGROUP_PROCESSOR_MODE);
    let waves = workgroup_size.div_ceil(wave.lanes() as u32).div_ceil(if is_half_processor { 2 } else { 4 });
    let granule = descriptor.vgpr_granule(target);
    in_simd / waves.max(1) / granule * granule
}

impl Budget {
    fn add_kernel(&mut self, kernel: &Kernel, target: Target, is_indexed: bool) {
        let (allocated, plain) = (kernel.descriptor.vgprs(target), plain_vgprs(&kernel.descriptor, target));
        self.used = self.used.max(declared(kernel, target, is_indexed));
        // What its callees use lies within the kernel's allocation, whatever other kernels use.
        self.used.vgprs = self.used.vgprs.min(self.named.vgprs.max(plain as u16));
        let Some(size) = kernel.metadata.as_ref().and_then(|metadata| metadata.max_flat_workgroup_size) else { return };
        let fitting = vgprs_that_fit(&kernel.descriptor, target, size);
        if allocated <= fitting && fitting - (allocated - plain) < self.limit.vgprs.into() {
            self.limit.vgprs = (fitting - (allocated - plain)) as u16;
            self.vgpr_limit_reason =
                format!("with more than {fitting} VGPRs, a workgroup of {size} would no longer fit");
        }
    }
}

/// Hands out scratch registers for use just before one node: unused ones if it can, else ones that are dead there.
pub struct Allocator<'a> {
    subject: &'a Subject<'a>,
    index: usize,
    taken: Vec<Registers>,
    /// What the function must have for those taken.
    pub needs: Counts,
    /// Whether any of them is the program's own, and only dead.
    pub reuses: bool,
}

/// The wait after which the target's errata allow any use of an SGPR, if it has any.
pub fn settling(isa: Isa) -> Option<&'static str> {
    match isa.features() {
        chip if chip.errata.intersects(Errata::RDNA1 | Errata::VALU_MASK_WRITE) => Some("s_waitcnt_depctr 0"),
        chip if chip.errata.contains(Errata::VALU_READ_SGPR) => Some("s_wait_alu 0"),
        chip if chip.translation_counter => Some("s_wait_xcnt 0"),
        _ => None,
    }
}

impl<'a> Allocator<'a> {
    pub fn new(subject: &'a Subject<'a>, index: usize) -> Self {
        Self { subject, index, taken: subject.reserved.borrow().clone(), needs: Counts::default(), reuses: false }
    }

    fn budget(&self) -> &'a Budget {
        self.subject.budget(self.subject.flow.nodes[self.index].function)
    }

    pub fn take(&mut self, file: File, count: u16, below: u16) -> Outcome<Registers> {
        let [named, used, limit] = [self.budget().named, self.budget().used, self.budget().limit].map(|it| it.of(file));
        // On gfx12 a vector read of an SGPR puts its whole pair at risk.
        let is_paired =
            file == File::Scalar && self.subject.program.target.features().errata.contains(Errata::VALU_READ_SGPR);
        let used = if is_paired { used.next_multiple_of(2) } else { used };
        let unused = self.find(file, count, used..limit.min(below), &RegisterSet::default());
        let dead = || self.find(file, count, 0..named.max(limit).min(below), &self.busy());
        let registers = unused.or_else(dead).ok_or_else(|| self.shortage(file, count, below))?;
        self.taken.push(registers);
        self.reuses |= unused.is_none();
        self.needs.include(registers, self.subject.program.target.family());
        Ok(registers)
    }

    fn find(&self, file: File, count: u16, among: std::ops::Range<u16>, busy: &RegisterSet) -> Option<Registers> {
        let alignment = if count == 1 { 1 } else { 2 };
        let starts = (among.start.next_multiple_of(alignment)..among.end).step_by(alignment.into());
        starts.map(|first| Registers { file, first, count }).find(|&run| {
            let last = run.indices().end - 1;
            let is_in_one_bank = run.first / 256 == last / 256;
            last < among.end && is_in_one_bank && !busy.overlaps(run) && !self.taken.iter().any(|it| it.overlaps(run))
        })
    }

    /// What is live at the site, and what its own instruction touches.
    fn busy(&self) -> RegisterSet {
        let node = &self.subject.flow.nodes[self.index];
        let mut busy = self.subject.liveness().before(&self.subject.flow, self.index);
        let accesses = node.instruction.iter().flat_map(|it| it.accesses(node.vgpr_msb.unwrap_or(0)));
        accesses.for_each(|access| busy.insert(access.registers));
        busy
    }

    fn shortage(&self, file: File, count: u16, below: u16) -> String {
        let (kind, reason) = match file {
            File::Scalar => ("SGPR", "the function uses them all"),
            _ if below < self.budget().limit.vgprs => ("VGPR", "it must lie below v256"),
            _ => ("VGPR", self.budget().vgpr_limit_reason.as_str()),
        };
        let wanted = if count == 1 { format!("scratch {kind}") } else { format!("run of {count} scratch {kind}s") };
        format!("no {wanted} is free: too few are dead here, and {reason}")
    }
}

/// The descriptor with room for `needs`.
pub fn raised(mut descriptor: Descriptor, target: Target, needs: Counts) -> Descriptor {
    let plain = plain_vgprs(&descriptor, target);
    if u32::from(needs.vgprs) > plain {
        let (agprs, plain) = (descriptor.vgprs(target) - plain, u32::from(needs.vgprs).next_multiple_of(4));
        descriptor.set(descriptor::VGPR_GRANULES, (plain + agprs).div_ceil(descriptor.vgpr_granule(target)) - 1);
        if shares_file_with_agprs(target) {
            descriptor.set(descriptor::ACCUM_OFFSET, plain / 4 - 1);
        }
    }
    if target.features().sgpr_granule.is_some() && needs.sgprs > 0 {
        let granules = (u32::from(needs.sgprs) + reserved_sgprs(target)).div_ceil(8) - 1;
        descriptor.set(descriptor::SGPR_GRANULES, granules.max(descriptor.get(descriptor::SGPR_GRANULES)));
    }
    descriptor
}

/// Raises `.sgpr_count` and `.vgpr_count` to cover what each kernel `needs`, by its name.
pub fn raise_metadata(program: &mut Program, needs: &FxHashMap<&str, Counts>) {
    let target = program.target;
    for (name, entry) in program.metadata.iter_mut().flat_map(metadata::kernels_mut) {
        let Some(needs) = needs.get(name.as_str()) else { continue };
        let agprs = metadata::get_mut(entry, ".agpr_count").and_then(|count| count.as_u64()).unwrap_or(0);
        let vgprs = match u64::from(needs.vgprs) {
            vgprs @ 1.. if agprs > 0 && shares_file_with_agprs(target) => {
                vgprs.next_multiple_of(4).saturating_add(agprs)
            }
            vgprs => vgprs,
        };
        let sgprs = if needs.sgprs > 0 { u32::from(needs.sgprs) + reserved_sgprs(target) } else { 0 };
        for (key, needed) in [(".vgpr_count", vgprs), (".sgpr_count", sgprs.into())] {
            if let Some(count) = metadata::get_mut(entry, key).filter(|it| it.as_u64().is_some_and(|it| it < needed)) {
                *count = needed.into();
            }
        }
    }
}
