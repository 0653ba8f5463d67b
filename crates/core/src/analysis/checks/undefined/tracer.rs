//! Passes undefined values on through one instruction, by shadow execution.

use std::ops::Range;

use super::memory::Memory;
use super::running::Running;
use super::taints::{Differences, Masks, Origin, Taints, differing_halves, in_halves};
use super::transfer::{Transfer, is_data};
use crate::analysis::checks::check::Shared;
use crate::analysis::checks::finding::Report;
use crate::analysis::checks::site::Site;
use crate::analysis::instruction_info::{HIGH, InstructionInfo, LOW, Unit, Use, WHOLE};
use crate::analysis::lanes::Routes;
use crate::analysis::ones;
use crate::isa::info::{Class, Flags, Pattern, Space};
use crate::isa::{Extension, File, Format, Registers, Role, Type, scalar};
use crate::machine::Effects;
use crate::machine::registers::RegisterFile;

/// The [`Shared::effort`] of running an instruction twice more, for each register of its result.
const SHADOW_EFFORT: u64 = 30;
const MATRIX_REGISTER_EFFORT: u64 = 150;
/// That of following one lane by itself: to another lane, to memory, or through a row and a column of matrices.
const LANE_EFFORT: u64 = 10;
const MATRIX_LANE_EFFORT: u64 = 100;

fn values(file: &RegisterFile, register: Registers) -> &[u32] {
    match register.file {
        File::Scalar => std::slice::from_ref(&file.scalar[usize::from(register.first)]),
        vectors => file.lanes(vectors, register.first),
    }
}

fn values_mut(file: &mut RegisterFile, register: Registers) -> &mut [u32] {
    match register.file {
        File::Scalar => std::slice::from_mut(&mut file.scalar[usize::from(register.first)]),
        vectors => file.lanes_mut(vectors, register.first),
    }
}

/// Runs instructions again with other junk.
pub struct Tracer {
    runs: [RegisterFile; 2],
    /// Whether `runs` hold the results of the instruction that is running.
    has_shadowed: bool,
    /// Whether all its inputs are defined.
    is_defined: bool,
    /// Of that instruction, if it moves data between lanes and any of its registers is undefined.
    routes: Option<Box<Routes>>,
    /// Room for [`Self::compare`].
    changes: Vec<Change>,
    origins: Vec<Origin>,
    differences: Differences,
}

/// How one register of a result has come out.
struct Change {
    result: Use,
    register: Registers,
    written: u64,
    differing: Masks,
    /// Its part of [`Tracer::origins`].
    origins: Range<usize>,
}

/// Works out how each lane of one register of a result differs in the two other runs. `undecided` is for a scalar.
#[inline]
fn subtract(
    runs: &[RegisterFile; 2],
    running: &Running<'_>,
    register: Registers,
    undecided: u64,
    to: &mut Differences,
) {
    let real = values(&running.step.wave.registers, register);
    for (run, to) in runs.iter().zip(to.iter_mut()) {
        to.iter_mut().zip(values(run, register).iter().zip(real)).for_each(|(to, (other, real))| *to = other ^ real);
    }
    to[0][0] |= (undecided >> first_lane(running, register)) as u32;
}

/// Of a pair that holds a mask, the odd register has the upper lanes.
fn first_lane(running: &Running<'_>, register: Registers) -> usize {
    if register.first % 2 == 1 && running.is_wave64() && register.file == File::Scalar { 32 } else { 0 }
}

impl Tracer {
    pub fn new(file: RegisterFile) -> Self {
        let (has_shadowed, is_defined, routes, changes, origins) = Default::default();
        Self {
            runs: [file.clone(), file],
            has_shadowed,
            is_defined,
            routes,
            changes,
            origins,
            differences: [[0; 64]; 2],
        }
    }

    /// Does all that is needed before an instruction whose inputs are defined, and says whether this is one.
    #[inline(always)]
    pub fn try_define(&mut self, taints: &mut Taints, site: &Site, lanes: u64) -> bool {
        let lanes_of = |it: &Use| if it.is_vector() { lanes } else { 1 };
        let is_defined = |it: &Use| !it.reads || taints.lanes(it.registers, it.halves) & lanes_of(it) == 0;
        self.is_defined = site.inst.uses.iter().all(is_defined);
        if !self.is_defined || site.router.is_some() || site.inst.info().class == Class::Atomic {
            return false;
        }
        (self.has_shadowed, self.routes) = (false, None);
        if !site.inst.is_memory() {
            site.results.iter().for_each(|it| taints.define(it.registers, it.halves, lanes_of(it)));
        }
        true
    }

    pub fn before(&mut self, taints: &Taints, running: &Running<'_>, report: &mut Report) {
        let inst = &running.site.inst;
        let is_undefined = |it: &&Use| taints.lanes(it.registers, it.halves) & running.lanes_of(it) != 0;
        let router = running.site.router.as_ref().filter(|_| inst.uses.iter().any(|it| is_undefined(&it)));
        self.routes = router.map(|router| Box::new(router.routes(inst, &running.step.wave.registers)));
        self.has_shadowed = false;
        for input in inst.uses.iter().filter(|it| it.reads).filter(is_undefined) {
            if let Some(consequence) = steers(inst, input, running.lanes) {
                let origin = running.origin_of(taints, input, running.lanes_of(input));
                origin.into_iter().for_each(|origin| running.report(&origin, consequence, report));
            } else if !self.has_shadowed {
                self.run_shadows(taints, running, report);
            }
        }
        // What it returns may take the place of its operands.
        if inst.class() == Class::Atomic && matches!(inst.info().space(), Some(Space::Lds | Space::Flat)) {
            (0..2).for_each(|run| _ = self.prepare(run, Some(taints), running));
        }
    }

    fn run_shadows(&mut self, taints: &Taints, running: &Running<'_>, report: &mut Report) {
        let Some(shadow) = running.site.shadow() else { return };
        self.has_shadowed = true;
        let is_branch = running.site.inst.instruction.branch_distance().is_some();
        let is_taken = is_branch && shadow.run(self.prepare(0, None, running));
        let differs = [0, 1].map(|run| shadow.run(self.prepare(run, Some(taints), running)) != is_taken);
        if let Some(origin) = differs.contains(&true).then(|| running.any_origin(taints)).flatten() {
            running.report(&origin, "decides a branch", report);
        }
    }

    /// Fills one run's registers with the instruction's operands, changed as `taints` say.
    fn prepare(&mut self, run: usize, taints: Option<&Taints>, running: &Running<'_>) -> &mut RegisterFile {
        let (inst, real, file) = (&running.site.inst, &running.step.wave.registers, &mut self.runs[run]);
        (file.scalar, file.mode, file.privileged) = (real.scalar, real.mode, real.privileged);
        running.site.specials().iter().for_each(|&special| file.set_special(special, real.special(special)));
        for it in &inst.uses {
            let taints = taints.filter(|taints| !taints.defined.has(it.registers));
            for register in it.registers.each().filter(|_| it.is_vector() || taints.is_some()) {
                let values = values_mut(file, register);
                values.copy_from_slice(self::values(real, register));
                taints.into_iter().for_each(|taints| taints.row(register).apply(run, values));
            }
        }
        file
    }

    fn written_lanes(&self, running: &Running<'_>, result: &Use) -> u64 {
        self.routes.as_ref().map_or(running.lanes_of(result), |routes| routes.written(result))
    }

    #[inline]
    pub fn after(
        &mut self,
        taints: &mut Taints,
        memory: &mut Memory,
        running: &Running<'_>,
        effects: &Effects,
        shared: &mut Shared<'_>,
    ) {
        if self.has_shadowed {
            return self.compare(taints, running, shared);
        }
        let (inst, mut loaded) = (&running.site.inst, Vec::new());
        let is_undefined = |it: &Use| is_data(it) && taints.lanes(it.registers, it.halves) & running.lanes_of(it) != 0;
        let sends_junk = || !self.is_defined && inst.uses.iter().any(is_undefined);
        if !effects.memory.is_empty() && (sends_junk() || !memory.try_define(shared.footprint)) {
            loaded = Transfer { taints, memory, running, runs: &self.runs }.follow(&effects.memory, shared.report);
            *shared.effort += LANE_EFFORT * effects.memory.accesses().len() as u64;
        }
        for result in &running.site.results {
            taints.define(result.registers, result.halves, self.written_lanes(running, result));
        }
        for (register, lane, (difference, origin)) in loaded {
            let halves = inst.get(Role::Dst).map_or(WHOLE, |it| it.halves);
            [self.differences[0][lane], self.differences[1][lane]] = difference;
            taints.set(register, halves, &[(1 << lane, origin)], &mut self.differences);
        }
    }

    /// Marks the results that came out differently.
    fn compare(&mut self, taints: &mut Taints, running: &Running<'_>, shared: &mut Shared<'_>) {
        let (undecided, file) = (undecided_lanes(taints, running), &running.step.wave.registers);
        let (of_register, of_lane) = match running.site.matrix() {
            Some(_) => (MATRIX_REGISTER_EFFORT, MATRIX_LANE_EFFORT),
            None => (SHADOW_EFFORT, LANE_EFFORT),
        };
        // A result may be an input too, so nothing is marked until all origins are known.
        for (result, register) in
            running.site.results.iter().flat_map(|it| it.registers.each().map(move |one| (it, one)))
        {
            let (written, mut differing) = (self.written_lanes(running, result), [0; 2]);
            if undecided != 0 || self.runs.iter().any(|run| values(run, register) != values(file, register)) {
                subtract(&self.runs, running, register, undecided, &mut self.differences);
                differing = differing_halves(&self.differences, written & file.all_lanes());
            }
            let (tainted, routes, start) =
                (in_halves(differing, result.halves), self.routes.as_deref(), self.origins.len());
            if tainted != 0 && result.is_vector() {
                let traced = running.add_origins(taints, routes, (result, register), tainted, &mut self.origins);
                *shared.effort += of_lane * u64::from(traced);
            } else if tainted != 0 {
                let lowest_bit = (self.differences[0][0] | self.differences[1][0]).trailing_zeros() as usize;
                let from = first_lane(running, register) + lowest_bit;
                self.origins.extend(running.origin_of_lane(taints, routes, (result, register), from).map(|it| (1, it)));
            }
            *shared.effort += of_register;
            self.changes.push(Change {
                result: *result,
                register,
                written,
                differing,
                origins: start..self.origins.len(),
            });
        }
        for Change { result, register, written, differing, origins } in self.changes.drain(..) {
            // The half that it does not name is defined too, where that has come out the same.
            let kept = |half: u8, differing: u64| !written | if result.halves & half == 0 { differing } else { 0 };
            taints.keep(register, [kept(LOW, differing[0]), kept(HIGH, differing[1])]);
            let is_exec = register.overlaps(Registers::scalar(scalar::EXEC, if running.is_wave64() { 2 } else { 1 }));
            match &self.origins[origins] {
                [(_, origin), ..] if is_exec => running.report(origin, "decides which lanes are active", shared.report),
                origins @ [_, ..] if !result.is_exec() => {
                    subtract(&self.runs, running, register, undecided, &mut self.differences);
                    taints.set(register, result.halves, origins, &mut self.differences);
                }
                _ => {}
            }
        }
        self.origins.clear();
    }
}

/// What an input does, if it is an address or the target of a jump.
fn steers(inst: &InstructionInfo, input: &Use, lanes: u64) -> Option<&'static str> {
    let is_m0 = input.role.is_none() && input.has_scalar(scalar::M0);
    if inst.jumps_far() {
        return Some("decides where a jump goes");
    } else if is_m0 && inst.is_relative() {
        return Some("picks a register");
    }
    // Of a tensor descriptor, only the first group has no word that a copy may leave unused.
    if inst.info().space() == Some(Space::Tensor) {
        return input.is(Role::Src0).then_some("becomes an address");
    }
    let is_idle = lanes == 0 && inst.unit != Unit::ScalarMemory;
    if !inst.is_memory() || is_idle || inst.is_exchange() || inst.class() == Class::Prefetch {
        return None;
    }
    // Before gfx9, M0 is the limit of every LDS access.
    let is_limited = inst.unit == Unit::Ds && inst.features().m0_limits_lds;
    let is_async = inst.is(Flags::ASYNC);
    let is_address = match input.role {
        Some(Role::Address | Role::Base | Role::ScalarOffset) => true,
        Some(Role::Data | Role::Dst) => inst.copies_lds && is_async,
        _ => is_m0 && (is_limited || inst.info().pattern() == Pattern::ByLane || inst.copies_lds && !is_async),
    };
    is_address.then_some("becomes an address")
}

/// Junk hardly ever equals anything, but it might. These are the lanes in which a test for equality has an operand
/// whose every bit is junk. A scalar test has lane 0.
fn undecided_lanes(taints: &Taints, running: &Running<'_>) -> u64 {
    let (inst, instruction) = (&running.site.inst, &running.site.inst.instruction);
    let is_plain = inst.is(Flags::EQUALITY)
        && instruction.extension() == Extension::None
        && instruction.operand(Role::Src0).is_some_and(|it| matches!(it.ty, Type::B32 | Type::B64));
    let sources = [Role::Src0, Role::Src1].map(|role| inst.get(role).map(|it| it.registers));
    if !is_plain || sources[0] == sources[1] {
        return 0;
    }
    let is_junk = |source: Registers, lane| {
        let lane = if source.file == File::Scalar { 0 } else { lane };
        source.each().map(|it| taints.difference(it, lane)).all(|[first, second]| first == !second)
    };
    let lanes = if matches!(instruction.format(), Format::Sopc | Format::Sopk) {
        1
    } else {
        running.step.wave.registers.all_lanes() & running.lanes
    };
    let lanes = ones(lanes).filter(|&lane| sources.into_iter().flatten().any(|source| is_junk(source, lane)));
    lanes.fold(0, |lanes, lane| lanes | 1 << lane)
}
