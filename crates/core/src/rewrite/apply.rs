//! Asks the passes about every instruction, and builds the new program from their answers.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::body::Emitted;
use super::place::{Detour, Edit, Placer, reads_pc};
use super::scratch::{self, Counts};
use super::{Body, Choice, Outcome, Pass, Rule, Selection, Site, Subject};
use crate::analysis::Finding;
use crate::isa::Instruction;
use crate::object::descriptor::INST_PREF_SIZE;
use crate::object::{Descriptor, Kernel, Program, metadata};
use crate::order::sort_by_number;

/// The name of the section that holds the bodies for which no sled had room.
const POOL: &str = ".text.rewrite";

/// An instruction of the input, as reports name it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub address: u64,
    /// The kernel or function. Bare code has none.
    pub function: Option<String>,
    /// In bytes, from the start of that.
    pub offset: u64,
    pub line: Option<u32>,
}

/// A site that a pass claimed.
#[derive(Clone)]
pub struct Patch {
    pub pass: &'static Pass,
    pub position: Position,
    pub warnings: Vec<String>,
}

/// Why there is no output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub pass: Option<&'static str>,
    pub position: Option<Position>,
    pub reason: String,
}

pub struct Rewritten {
    pub program: Program,
    /// In address order.
    pub patches: Vec<Patch>,
    pub detours: Vec<Detour>,
    pub changed: bool,
}

/// `findings` are those of a run of `program`, for the passes that need them.
pub fn rewrite(program: &Program, selection: &Selection, findings: &[Finding]) -> Result<Rewritten, Vec<Refusal>> {
    let subject = Subject::new(program, findings);
    let mut plan = Plan::new(&subject);
    selection.choices.iter().for_each(|choice| plan.consult(choice));
    sort_by_number(&mut plan.patches, |patch| patch.position.address);
    if plan.refusals.is_empty() {
        match plan.build(selection.is_default) {
            Ok(Some(rewritten)) => return Ok(rewritten),
            Ok(None) => {}
            Err(reason) => plan.refusals.push(Refusal { pass: None, position: None, reason }),
        }
    }
    sort_by_number(&mut plan.refusals, |refusal| refusal.position.as_ref().map_or(0, |position| position.address + 1));
    Err(plan.refusals)
}

struct Plan<'a> {
    subject: &'a Subject<'a>,
    edits: BTreeMap<usize, Edit>,
    /// By the node at which kernels start.
    stubs: BTreeMap<usize, Vec<Instruction>>,
    /// Scratch registers, by function.
    needs: Vec<(usize, Counts)>,
    patches: Vec<Patch>,
    refusals: Vec<Refusal>,
}

impl<'a> Plan<'a> {
    fn new(subject: &'a Subject<'a>) -> Self {
        let (edits, stubs) = (BTreeMap::new(), BTreeMap::new());
        Self { subject, edits, stubs, needs: Vec::new(), patches: Vec::new(), refusals: Vec::new() }
    }

    fn consult(&mut self, Choice { pass, settings }: &Choice) {
        let flow = &self.subject.flow;
        match pass.rule {
            Rule::Replace(emit) => {
                for index in 0..flow.nodes.len() {
                    if self.edits.get(&index).is_none_or(|edit| edit.replacement.is_none())
                        && let Some(code) = self.ask(pass, index, &emit)
                    {
                        self.edits.entry(index).or_default().replacement = Some(code);
                    }
                }
            }
            Rule::Insert(emit) => (0..flow.nodes.len()).for_each(|index| self.insert(pass, index, &emit)),
            Rule::InsertAt(configure) => match configure(settings, self.subject) {
                Ok((index, emit)) => self.insert(pass, index, &emit),
                Err(reason) => self.refusals.push(Refusal { pass: Some(pass.name), position: None, reason }),
            },
            Rule::Enter(emit) => {
                for index in self.subject.program.kernels.iter().filter_map(|kernel| flow.index_at(kernel.entry)) {
                    if !self.stubs.contains_key(&index)
                        && let Some(code) = self.ask(pass, index, &emit)
                    {
                        self.stubs.insert(index, code);
                    }
                }
            }
        }
    }

    fn insert(&mut self, pass: &'static Pass, index: usize, emit: &dyn Fn(&Site<'_>, &mut Body<'_>) -> Outcome) {
        let Some(code) = self.ask(pass, index, emit) else { return };
        let flow = &self.subject.flow;
        match flow.only_predecessor(index).filter(|_| reads_pc(flow.nodes[index].name())) {
            Some(above) => self.edits.entry(above).or_default().after.extend(code),
            None => self.edits.entry(index).or_default().before.extend(code),
        }
    }

    /// The code that a pass has for a node, if any.
    fn ask(
        &mut self,
        pass: &'static Pass,
        index: usize,
        emit: &dyn Fn(&Site<'_>, &mut Body<'_>) -> Outcome,
    ) -> Option<Vec<Instruction>> {
        let site = self.subject.site(index)?;
        let mut body = Body::new(site);
        match emit(&site, &mut body).and_then(|()| body.finish()) {
            Ok(Emitted { code, needs, warnings }) if !code.is_empty() => {
                self.needs.push((site.node().function, needs));
                self.patches.push(Patch { pass, position: self.position(index), warnings });
                return Some(code);
            }
            Ok(_) => {}
            Err(reason) => self.refuse(Some(pass.name), index, reason),
        }
        None
    }

    fn refuse(&mut self, pass: Option<&'static str>, index: usize, reason: String) {
        self.refusals.push(Refusal { pass, position: Some(self.position(index)), reason });
    }

    fn position(&self, index: usize) -> Position {
        let Subject { program, flow, .. } = self.subject;
        let (address, function) = (flow.nodes[index].address, flow.function_of(index));
        let kernel = function.kernels.first().map(|&kernel| program.kernels[kernel].name.clone());
        let offset = address.saturating_sub(flow.nodes[function.nodes.start].address);
        Position { address, function: kernel.or_else(|| function.name.clone()), offset, line: program.line_at(address) }
    }

    /// Finds room for all new code, refusing the sites that have none. Gives each moved kernel entry's new address.
    fn place(&mut self, placer: &mut Placer<'_>) -> FxHashMap<u64, u64> {
        let (mut failures, mut entries) = (placer.place_edits(), FxHashMap::default());
        for (&index, code) in &self.stubs {
            match placer.add_stub(index, code) {
                Ok(stub) => _ = entries.insert(self.subject.flow.nodes[index].address, stub),
                Err(reason) => failures.push((index, reason)),
            }
        }
        for (index, reason) in failures {
            let address = self.subject.flow.nodes[index].address;
            let patch = self.patches.get(self.patches.partition_point(|patch| patch.position.address < address));
            self.refuse(patch.map(|patch| patch.pass.name), index, reason);
        }
        entries
    }

    /// `None` after refusing sites. An error is a reason that belongs to no site.
    fn build(&mut self, marks_revision: bool) -> Outcome<Option<Rewritten>> {
        let input = self.subject.program;
        let isa = input.isa().map_err(|error| error.to_string())?;
        let mut placer = Placer::new(self.subject, isa, std::mem::take(&mut self.edits));
        let entries = self.place(&mut placer);
        if !self.refusals.is_empty() {
            return Ok(None);
        }

        self.needs.append(&mut placer.needs);
        let needs = self.needs_of_kernels();
        let mut program = input.clone();
        if !placer.pool.bytes.is_empty() {
            end_pool(&mut placer, input)?;
            program.append_code(POOL, placer.pool.bytes);
        }
        scratch::raise_metadata(&mut program, &needs);
        if marks_revision {
            mark_revision(&mut program);
        }
        for kernel in &input.kernels {
            let descriptor = scratch::raised(kernel.descriptor, input.target, needs[kernel.name.as_str()]);
            placer.writes.extend(descriptor_writes(input, kernel, descriptor, entries.get(&kernel.entry).copied()));
        }
        let writes = placer.writes.iter().map(|(address, bytes)| (*address, bytes.as_slice()));
        program.overwrite(writes).map_err(|error| error.to_string())?;
        let changed = !self.patches.is_empty() || program.metadata != input.metadata;
        Ok(Some(Rewritten { program, patches: std::mem::take(&mut self.patches), detours: placer.detours, changed }))
    }

    /// Any kernel may call a function that is none, and so needs its SGPRs. Such a function gets no new VGPRs.
    fn needs_of_kernels(&self) -> FxHashMap<&'a str, Counts> {
        let Subject { program, flow, .. } = self.subject;
        let (mut own, mut of_callees) = (vec![Counts::default(); program.kernels.len()], Counts::default());
        for &(function, needs) in &self.needs {
            let kernels = &flow.functions[function].kernels;
            kernels.iter().for_each(|&kernel| own[kernel] = own[kernel].max(needs));
            of_callees.sgprs = of_callees.sgprs.max(if kernels.is_empty() { needs.sgprs } else { 0 });
        }
        for function in flow.functions.iter().filter(|it| it.makes_calls || it.has_unresolved_jump) {
            function.kernels.iter().for_each(|&kernel| own[kernel] = own[kernel].max(of_callees));
        }
        program.kernels.iter().map(|kernel| kernel.name.as_str()).zip(own).collect()
    }
}

/// The hardware fetches instructions ahead, and what it fetches must be mapped.
fn end_pool(placer: &mut Placer<'_>, program: &Program) -> Outcome {
    const PREFETCH_UNIT: u64 = 128;
    /// What is fetched whatever the descriptor says.
    const FEWEST_UNITS: u32 = 3;
    let generation = program.target.generation();
    let field = INST_PREF_SIZE.part(0, if generation == 11 { 6 } else { 8 });
    let sizes = program.kernels.iter().filter(|_| generation >= 11).map(|kernel| kernel.descriptor.get(field));
    let end = placer.pool.end() + PREFETCH_UNIT * u64::from(sizes.max().unwrap_or(0).max(FEWEST_UNITS));
    placer.pool.pad(if generation >= 10 { "s_code_end" } else { "s_nop 0" }, end)
}

/// The words of a kernel's descriptor that change.
fn descriptor_writes(
    program: &Program,
    kernel: &Kernel,
    mut descriptor: Descriptor,
    entry: Option<u64>,
) -> impl Iterator<Item = (u64, Vec<u8>)> {
    if let Some(entry) = entry {
        let offset = entry.wrapping_sub(kernel.descriptor_address);
        descriptor.0[Descriptor::ENTRY_OFFSET..][..8].copy_from_slice(&offset.to_le_bytes());
    }
    // A legacy header has the entry offset and the register counts in the same places.
    let stored = program.bytes_at(kernel.descriptor_address).len().min(Descriptor::SIZE);
    let changed = (0..stored / 4).map(|word| 4 * word..4 * word + 4);
    let changed = changed.filter(move |word| descriptor.0[word.clone()] != kernel.descriptor.0[word.clone()]);
    changed.map(move |word| (kernel.descriptor_address + word.start as u64, descriptor.0[word].to_vec()))
}

fn mark_revision(program: &mut Program) {
    let mark = |map: &mut rmpv::Value| {
        if let Some(revision) = metadata::get_mut(map, ".gfx1250_revision") {
            *revision = "A0".into();
        }
    };
    if let Some(all) = &mut program.metadata {
        mark(all);
        metadata::kernels_mut(all).for_each(|(_, kernel)| mark(kernel));
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.function {
            Some(function) => write!(out, "{}+{:#x}", crate::object::demangle(function), self.offset)?,
            None => write!(out, "offset {:#x}", self.offset)?,
        }
        self.line.map_or(Ok(()), |line| write!(out, " (line {line})"))
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.pass, &self.position) {
            (Some(pass), Some(position)) => write!(out, "{pass} at {position}: ")?,
            (Some(pass), None) => write!(out, "{pass}: ")?,
            (None, Some(position)) => write!(out, "at {position}: ")?,
            (None, None) => {}
        }
        out.write_str(&self.reason)
    }
}
