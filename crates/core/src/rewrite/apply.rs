//! Asks the passes about every instruction, and builds the new program from their answers.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::body::Emitted;
use super::passes::fix_at;
use super::place::{Detour, Edit, Placer};
use super::scratch::{self, Counts};
use super::{Body, Choice, Configured, EditedText, Guard, Outcome, Pass, Rule, Scope, Selection, Site, Subject};
use crate::analysis::flow::Flow;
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
    /// The pass's, as the user gave them.
    pub settings: String,
    pub position: Position,
    pub warnings: Vec<String>,
    pub guard: Option<Guard>,
}

/// Why there is no output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub pass: Option<&'static str>,
    /// The pass's, as the user gave them.
    pub settings: String,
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

impl Subject<'_> {
    pub fn rewrite(&self, selection: &Selection) -> Result<Rewritten, Vec<Refusal>> {
        let mut plan = Plan::new(self, selection);
        if plan.refusals.is_empty() {
            match plan.build(selection) {
                Ok(Some(rewritten)) => return Ok(rewritten),
                Ok(None) => {}
                Err(reason) => plan.refuse(None, None, reason),
            }
        }
        sort_by_number(&mut plan.refusals, |refusal| refusal.position.as_ref().map_or(0, |at| at.address + 1));
        Err(plan.refusals)
    }

    /// Where the passes only add waits and nops and the source can take them, they go there and need no detours.
    pub fn edit_text(&self, selection: &Selection) -> Option<(EditedText, Vec<Patch>)> {
        let source = self.source.filter(|_| selection.choices.iter().all(|it| it.pass.scope == Scope::Findings))?;
        let (mut fixes, mut patches) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for site in (0..self.flow.nodes.len()).filter_map(|index| self.site(index)) {
            for (pass, fix) in selection.choices.iter().filter_map(|it| Some((it.pass, fix_at(it.pass, &site)?))) {
                fixes.entry(site.node().address).or_default().push(fix);
                let position = Position::of(self.program, &self.flow, site.index);
                patches.push(Patch { pass, settings: String::new(), position, warnings: Vec::new(), guard: None });
            }
        }
        (!fixes.is_empty()).then(|| Some((source.with_fixes(&fixes).ok()?, patches)))?
    }
}

impl Refusal {
    pub fn is_of(&self, choice: &Choice) -> bool {
        self.pass == Some(choice.pass.name) && self.settings == choice.settings
    }
}

impl Position {
    pub fn of(program: &Program, flow: &Flow, index: usize) -> Self {
        let (address, function) = (flow.nodes[index].address, flow.function_of(index));
        let kernel = function.kernels.first().map(|&kernel| program.kernels[kernel].name.clone());
        let offset = address.saturating_sub(flow.nodes[function.nodes.start].address);
        Self { address, function: kernel.or_else(|| function.name.clone()), offset, line: program.line_at(address) }
    }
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
    /// Asks each pass in turn.
    fn new(subject: &'a Subject<'a>, selection: &Selection) -> Self {
        let (edits, stubs) = (BTreeMap::new(), BTreeMap::new());
        let mut plan = Self { subject, edits, stubs, needs: Vec::new(), patches: Vec::new(), refusals: Vec::new() };
        let configure = |choice: &Choice| {
            let Rule::InsertAt(configure) = choice.pass.rule else { return None };
            configure(&choice.settings, subject).map_err(|reason| plan.refuse(Some(choice), None, reason)).ok()
        };
        let configured: Vec<_> = selection.choices.iter().map(configure).collect();
        subject.reserved.replace(configured.iter().flatten().flat_map(|it| it.reads.clone()).collect());
        selection.choices.iter().zip(configured).for_each(|(choice, configured)| plan.consult(choice, configured));
        sort_by_number(&mut plan.patches, |patch| patch.position.address);
        plan
    }

    fn consult(&mut self, choice: &Choice, configured: Option<Configured>) {
        let flow = &self.subject.flow;
        match choice.pass.rule {
            Rule::Replace(emit) => {
                for index in 0..flow.nodes.len() {
                    if self.edits.get(&index).is_none_or(|edit| edit.replacement.is_none())
                        && let Some(code) = self.ask(choice, index, &emit)
                    {
                        self.edits.entry(index).or_default().replacement = Some(code);
                    }
                }
            }
            Rule::Insert(emit) => (0..flow.nodes.len()).for_each(|index| self.insert(choice, index, &emit)),
            Rule::InsertAt(_) => configured.into_iter().for_each(|it| self.insert(choice, it.index, &it.emit)),
            Rule::Enter(emit) => {
                for index in self.subject.program.kernels.iter().filter_map(|kernel| flow.index_at(kernel.entry)) {
                    if !self.stubs.contains_key(&index)
                        && let Some(code) = self.ask(choice, index, &emit)
                    {
                        self.stubs.insert(index, code);
                    }
                }
            }
        }
    }

    fn insert(&mut self, choice: &Choice, index: usize, emit: &dyn Fn(&Site<'_>, &mut Body<'_>) -> Outcome) {
        let Some(code) = self.ask(choice, index, emit) else { return };
        let flow = &self.subject.flow;
        match flow.only_predecessor(index).filter(|_| flow.nodes[index].reads_pc()) {
            Some(above) => self.edits.entry(above).or_default().after.extend(code),
            None => self.edits.entry(index).or_default().before.extend(code),
        }
    }

    /// The code that a pass has for a node, if any.
    fn ask(
        &mut self,
        choice: &Choice,
        index: usize,
        emit: &dyn Fn(&Site<'_>, &mut Body<'_>) -> Outcome,
    ) -> Option<Vec<Instruction>> {
        let site = self.subject.site(index)?;
        let mut body = Body::new(site);
        match emit(&site, &mut body).and_then(|()| body.finish()) {
            Ok(Emitted { code, needs, warnings, guard }) if !code.is_empty() => {
                self.needs.push((site.node().function, needs));
                let (Choice { pass, settings }, position) = (choice.clone(), self.position(index));
                self.patches.push(Patch { pass, settings, position, warnings, guard });
                return Some(code);
            }
            Ok(_) => {}
            Err(reason) => self.refuse(Some(choice), Some(index), reason),
        }
        None
    }

    fn refuse(&mut self, choice: Option<&Choice>, index: Option<usize>, reason: String) {
        let (pass, settings) = choice.map(|choice| (choice.pass.name, choice.settings.clone())).unzip();
        let position = index.map(|index| self.position(index));
        self.refusals.push(Refusal { pass, settings: settings.unwrap_or_default(), position, reason });
    }

    fn position(&self, index: usize) -> Position {
        Position::of(self.subject.program, &self.subject.flow, index)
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
            let choice = patch.map(|patch| Choice { pass: patch.pass, settings: patch.settings.clone() });
            self.refuse(choice.as_ref(), Some(index), reason);
        }
        entries
    }

    /// `None` after refusing sites. An error is a reason that belongs to no site.
    fn build(&mut self, selection: &Selection) -> Outcome<Option<Rewritten>> {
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
        for kernel in &input.kernels {
            let descriptor = scratch::raised(kernel.descriptor, input.target, needs[kernel.name.as_str()]);
            placer.writes.extend(descriptor_writes(input, kernel, descriptor, entries.get(&kernel.entry).copied()));
        }
        let writes = placer.writes.iter().map(|(address, bytes)| (*address, bytes.as_slice()));
        program.overwrite(writes).map_err(|error| error.to_string())?;
        program.debug.add_moves(placer.moves.into_values());
        mark_revision(&mut program, selection);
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
    let field = INST_PREF_SIZE.part(0, program.target.features().prefetch_bits as _);
    let sizes = program.kernels.iter().map(|kernel| kernel.descriptor.get(field));
    let end = placer.pool.end() + PREFETCH_UNIT * u64::from(sizes.max().unwrap_or(0).max(FEWEST_UNITS));
    let has_code_end = program.isa().is_ok_and(|isa| !isa.forms("s_code_end").is_empty());
    placer.pool.pad(if has_code_end { "s_code_end" } else { "s_nop 0" }, end)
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

/// Marks the output of gfx1250's passes as code for A0, unless a pass that was left out would still change it.
fn mark_revision(program: &mut Program, selection: &Selection) {
    let mark = |map: &mut rmpv::Value| {
        if let Some(revision) = metadata::get_mut(map, ".gfx1250_revision") {
            *revision = "A0".into();
        }
    };
    let mut marked = program.metadata.clone();
    if let Some(all) = &mut marked {
        mark(all);
        metadata::kernels_mut(all).for_each(|(_, kernel)| mark(kernel));
    }
    let is_fixed = || {
        let subject = crate::sliced::at_once(Subject::new(program, None, &[]));
        let rest = Plan::new(&subject, &Selection::errata(program.target));
        rest.patches.is_empty() && rest.refusals.is_empty()
    };
    let is_meant = !selection.choices.is_empty() && selection.is_for_a0(program.target);
    if marked != program.metadata && (selection.is_default || (is_meant && is_fixed())) {
        program.metadata = marked;
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.function {
            Some(function) => write!(out, "{}+{:#x}", crate::object::demangle(function), self.offset)?,
            None => write!(out, "offset {:#x}", self.offset)?,
        }
        match self.line {
            Some(line) => write!(out, " (line {line})"),
            None if self.offset != self.address => write!(out, " (offset {:04X})", self.address),
            None => Ok(()),
        }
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
