//! Follows the values of registers that nothing has written, and reports those that change what a kernel does.
//!
//! There are no rules for how each operation passes undefined bits on. An instruction with an undefined input is run
//! twice more, with other junk in its place, and its result is undefined where it comes out differently. So a masked,
//! unselected or cancelled value is harmless, and a report is proof that the junk matters.

mod taints;

use std::rc::Rc;

use self::taints::{Difference, Origin};
pub use self::taints::{Memory, Taints};
use super::finding::{Cure, Kind, Report, THERE};
use super::moment;
use super::site::Site;
use crate::analysis::facts::{Facts, HIGH, Unit, Use, WHOLE};
use crate::isa::{Extension, File, Format, Registers, Role, Type, Value, scalar};
use crate::machine::registers::RegisterFile;
use crate::machine::{AccessKind, Effects, Machine, MemoryAccess, Space, Step};

fn each_lane(mut lanes: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize)?;
        lanes &= lanes - 1;
        Some(lane)
    })
}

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

/// One instruction of one wave.
#[derive(Clone, Copy)]
struct Running<'a> {
    facts: &'a Rc<Facts>,
    step: &'a Step<'a>,
    exec: u64,
}

impl Running<'_> {
    fn lanes_of(&self, it: &Use) -> u64 {
        if it.is_vector() && !self.facts.crosses_lanes { self.exec } else { u64::MAX }
    }

    /// Where the first undefined one of these lanes came from, which may be here.
    fn origin(&self, taints: &Taints, registers: Registers, lanes: u64) -> Option<Rc<Origin>> {
        let (register, undefined) = registers.each().map(|it| (it, taints.lanes(it) & lanes)).find(|it| it.1 != 0)?;
        let lane = undefined.trailing_zeros() as usize;
        let is_partial = register.file != File::Scalar && taints.lanes(register) & self.exec != self.exec;
        let here =
            || Origin { at: moment(self.step), facts: self.facts.clone(), register, lane: is_partial.then_some(lane) };
        Some(taints.origin(register, lane).unwrap_or_else(|| Rc::new(here())))
    }

    /// Of the first undefined input, preferring those that are undefined in `lanes`.
    fn origin_of_inputs(&self, taints: &Taints, lanes: u64) -> Option<Rc<Origin>> {
        let inputs = self.facts.uses.iter().filter(|it| it.reads);
        let vectors = inputs.clone().filter(|it| it.is_vector() && !it.is(Role::Dst));
        let mut candidates = vectors.map(|it| (it, lanes)).chain(inputs.map(|it| (it, self.lanes_of(it))));
        candidates.find_map(|(it, lanes)| self.origin(taints, it.registers, lanes))
    }

    fn report(&self, origin: &Origin, consequence: &str, report: &mut Report) {
        // A trap handler saves and restores registers whatever they hold.
        if self.step.wave.registers.privileged {
            return;
        }
        let (register, is_here) = (origin.register, origin.at == moment(self.step));
        let problem = || {
            let lane = origin.lane.map(|lane| format!(" in lane {lane}")).unwrap_or_default();
            let place = if is_here { String::new() } else { format!(" in {} at {THERE}", self.facts.quoted()) };
            let read = origin.facts.quoted();
            format!("{read} reads {register}, which nothing has written{lane}, and the value {consequence}{place}.")
        };
        let cure = Cure::Advice(format!("Write {register} first, or set it under the launch's `registers`."));
        report.add(Kind::UninitializedRead, origin.at, (!is_here).then_some(self.step.pc), cure, &problem);
    }
}

/// Runs instructions again with other junk.
pub struct Tracer {
    pub at_launch: Taints,
    runs: [RegisterFile; 2],
    /// Whether `runs` hold the results of the instruction that is running.
    has_rehearsed: bool,
}

impl Tracer {
    pub fn new(machine: &Machine) -> Self {
        let file = RegisterFile::new(machine.isa());
        let at_launch = Taints::new(&machine.initial_registers(), file.all_lanes());
        Self { at_launch, runs: [file.clone(), file], has_rehearsed: false }
    }

    pub fn before(&mut self, taints: &Taints, site: &Site, step: &Step<'_>, report: &mut Report) {
        let running = Running { facts: &site.facts, step, exec: step.wave.registers.exec() };
        let is_undefined = |it: &&Use| it.reads && taints.lanes(it.registers) & running.lanes_of(it) != 0;
        self.has_rehearsed = false;
        for input in site.facts.uses.iter().filter(is_undefined) {
            if let Some(consequence) = steers(&site.facts, input, running.exec) {
                let origin = running.origin(taints, input.registers, running.lanes_of(input));
                origin.into_iter().for_each(|origin| running.report(&origin, consequence, report));
            } else if let Some(rehearsal) = site.rehearsal().filter(|_| !self.has_rehearsed) {
                self.has_rehearsed = true;
                let is_branch = site.facts.instruction.branch_distance().is_some();
                let is_taken = is_branch && rehearsal.run(self.prepare(0, None, running));
                let differs = [0, 1].map(|run| rehearsal.run(self.prepare(run, Some(taints), running)) != is_taken);
                if let Some(origin) = differs.contains(&true).then(|| running.origin_of_inputs(taints, 0)).flatten() {
                    running.report(&origin, "decides a branch", report);
                }
            }
        }
    }

    /// Fills one run's registers with the instruction's operands, changed as `taints` say.
    fn prepare(&mut self, run: usize, taints: Option<&Taints>, running: Running<'_>) -> &mut RegisterFile {
        let (real, file) = (&running.step.wave.registers, &mut self.runs[run]);
        (file.scalar, file.mode, file.privileged) = (real.scalar, real.mode, real.privileged);
        for operand in running.facts.instruction.operations().flat_map(|half| half.operands()) {
            if let Value::Special(special) = operand.value {
                file.set_special(special, real.special(special));
            }
        }
        for register in running.facts.uses.iter().flat_map(|it| it.registers.each()) {
            let values = values_mut(file, register);
            values.copy_from_slice(self::values(real, register));
            if let Some(taints) = taints {
                each_lane(taints.lanes(register))
                    .for_each(|lane| values[lane] ^= taints.difference(register, lane)[run]);
            }
        }
        file
    }

    pub fn after(
        &self,
        taints: &mut Taints,
        memory: &mut Memory,
        site: &Site,
        (step, exec): (&Step<'_>, u64),
        effects: &Effects,
        report: &mut Report,
    ) {
        let running = Running { facts: &site.facts, step, exec };
        if self.has_rehearsed {
            return self.compare(taints, running, report);
        }
        store(taints, memory, running, &effects.accesses, report);
        for result in site.facts.uses.iter().filter(|it| it.writes) {
            taints.define(result.registers, if site.facts.crosses_lanes { u64::MAX } else { running.lanes_of(result) });
        }
        if !memory.is_empty() {
            load(taints, memory, running, &effects.accesses);
        }
    }

    /// Marks the results that came out differently.
    fn compare(&self, taints: &mut Taints, running: Running<'_>, report: &mut Report) {
        let (facts, real) = (running.facts, &running.step.wave.registers);
        let undecided = undecided_lanes(taints, running);
        let mut results = Vec::new();
        for register in facts.uses.iter().filter(|it| it.writes).flat_map(|it| it.registers.each()) {
            let ([first, second], real) =
                (self.runs.each_ref().map(|run| values(run, register)), values(real, register));
            // Of a pair that holds a mask, the odd register has the upper lanes.
            let upper = register.first % 2 == 1 && is_wave64(running);
            let flipped = (undecided >> if upper { 32 } else { 0 }) as u32;
            let difference = |lane: usize| [(first[lane] ^ real[lane]) | flipped, second[lane] ^ real[lane]];
            let differences: Vec<Difference> = (0..real.len()).map(difference).collect();
            let is_new = |&lane: &usize| differences[lane] != [0; 2] && running.exec >> lane & 1 == 1;
            let lanes = match register.file {
                File::Scalar => u64::from(differences[0][0] | differences[0][1]) << if upper { 32 } else { 0 },
                _ => (0..real.len()).filter(is_new).fold(0, |lanes, lane| lanes | 1 << lane),
            };
            results.extend(running.origin_of_inputs(taints, lanes).map(|origin| (register, differences, origin)));
        }
        for (register, differences, origin) in results {
            if !register.overlaps(Registers::scalar(scalar::EXEC, 2)) {
                let written = if register.file == File::Scalar {
                    1
                } else if facts.name() == "v_writelane_b32" {
                    0
                } else {
                    running.exec
                };
                for (lane, difference) in differences.into_iter().enumerate() {
                    if written >> lane & 1 == 1 || difference != taints.difference(register, lane) {
                        taints.set(register, lane, difference, &origin);
                    }
                }
            } else if differences[0] != [0; 2] && (register.first == scalar::EXEC || is_wave64(running)) {
                running.report(&origin, "decides which lanes are active", report);
            }
        }
    }
}

fn is_wave64(running: Running<'_>) -> bool {
    running.step.wave.registers.lane_count() == 64
}

/// What an input does, if it is an address or the target of a jump.
fn steers(facts: &Facts, input: &Use, exec: u64) -> Option<&'static str> {
    let (name, is_m0) = (facts.name(), input.role.is_none() && input.has_scalar(scalar::M0));
    let is_exchange = name.contains("permute") || name.contains("swizzle");
    // Before gfx9, M0 is the limit of every LDS access.
    let is_limited = facts.unit == Unit::Ds && facts.family().generation() < 9;
    let is_address = match input.role {
        Some(Role::Address | Role::Base | Role::ScalarOffset) => !is_exchange,
        Some(Role::Data) => facts.copies_lds && name.contains("_async_"),
        _ => {
            is_m0
                && !is_exchange
                && (is_limited || name.contains("addtid") || facts.copies_lds && !name.contains("_async_"))
        }
    };
    let is_idle = exec == 0 && facts.unit != Unit::ScalarMemory || name.contains("prefetch");
    match () {
        () if facts.jumps_far() => Some("decides where a jump goes"),
        () if facts.is_relative() && is_m0 => Some("picks a register"),
        () => (facts.is_memory() && is_address && !is_idle).then_some("becomes an address"),
    }
}

/// Junk hardly ever equals anything, but it might. These are the lanes in which a test for equality has an operand
/// whose every bit is junk. A scalar test has lane 0.
fn undecided_lanes(taints: &Taints, running: Running<'_>) -> u64 {
    let (facts, instruction) = (running.facts, &running.facts.instruction);
    let is_equality =
        facts.name().contains("_cmp") && ["_eq_", "_ne_", "_lg_"].iter().any(|it| facts.name().contains(it));
    let is_plain = instruction.extension() == Extension::None
        && instruction.operand(Role::Src0).is_some_and(|it| matches!(it.ty, Type::B32 | Type::B64));
    let sources = [Role::Src0, Role::Src1].map(|role| facts.get(role).map(|it| it.registers));
    if !is_equality || !is_plain || sources[0] == sources[1] {
        return 0;
    }
    let is_junk = |source: Registers, lane| {
        let lane = if source.file == File::Scalar { 0 } else { lane };
        source.each().map(|it| taints.difference(it, lane)).all(|[first, second]| first == !second)
    };
    let lanes = if matches!(instruction.format(), Format::Sopc | Format::Sopk) { 1 } else { running.exec };
    let lanes = each_lane(lanes).filter(|&lane| sources.into_iter().flatten().any(|source| is_junk(source, lane)));
    lanes.fold(0, |lanes, lane| lanes | 1 << lane)
}

/// How far the data lies from the bottom of its register.
fn shift_of(facts: &Facts, role: Role) -> u32 {
    if facts.get(role).map_or(WHOLE, |it| it.halves) == HIGH { 16 } else { 0 }
}

fn store(taints: &Taints, memory: &mut Memory, running: Running<'_>, accesses: &[MemoryAccess], report: &mut Report) {
    let is_clean =
        || running.facts.uses.iter().all(|it| !it.reads || !it.is_vector() || taints.lanes(it.registers) == 0);
    if accesses.is_empty() || memory.is_empty() && running.facts.unit != Unit::ScalarMemory && is_clean() {
        return;
    }
    let shift = shift_of(running.facts, Role::Data);
    // The lanes of a first read share its origin.
    let mut shared: Option<Rc<Origin>> = None;
    for access in accesses.iter().filter(|access| access.kind != AccessKind::Read) {
        let lane = usize::from(access.lane.unwrap_or(0));
        let stored = access.registers.and_then(|data| {
            let data = Registers { count: 1, ..data };
            let difference =
                taints.difference(data, lane).map(|it| it >> shift & u32::MAX >> (32 - 8 * access.size.min(4)));
            let known = || taints.origin(data, lane).or(shared.clone().filter(|it| it.register == data));
            let origin = || known().or_else(|| running.origin(taints, data, 1 << lane));
            Some((difference, (difference != [0; 2]).then(origin)??))
        });
        shared = stored.as_ref().map(|it| it.1.clone()).filter(|it| it.at.step == running.step.index).or(shared);
        match (access.space, stored) {
            (Space::Global, Some((_, origin))) => return running.report(&origin, "reaches global memory", report),
            (Space::Global, None) => {}
            (_, stored) => memory.store(access, stored.filter(|_| access.kind == AccessKind::Write)),
        }
    }
}

fn load(taints: &mut Taints, memory: &Memory, running: Running<'_>, accesses: &[MemoryAccess]) {
    let shift = shift_of(running.facts, Role::Dst);
    // A transposing or converting load moves the bits about, and gives defined values.
    if running.facts.crosses_lanes || running.facts.name().contains("_format_") {
        return;
    }
    for access in accesses.iter().filter(|access| access.kind == AccessKind::Read && access.space != Space::Global) {
        if let Some((register, (difference, origin))) = access.registers.zip(memory.load(access)) {
            taints.set(register, access.lane.unwrap_or(0).into(), difference.map(|it| it << shift), &origin);
        }
    }
}
