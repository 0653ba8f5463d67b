//! Two programs side by side: a rewrite's input and output, or any two.

mod align;
mod data;
mod diff;
mod guards;
mod keys;
mod lanes;
mod programs;
mod renaming;
mod side;
mod webs;

use std::ops::Range;

use self::data::DataChange;
pub use self::guards::FailedAssertion;
pub use self::programs::Strictness;
pub use self::renaming::OperandPair;
use self::renaming::Renaming;
pub use self::side::{AFTER, BEFORE, Side};
use super::place::Detour;
use super::scratch::{Counts, registers_named};
use super::{EditedText, Patch, Rewritten};
use crate::machine::CODE_BASE;
use crate::object::Program;
use crate::order::sort_by_number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    Same,
    Changed,
    /// The two differ only in the names of registers or in an address, or they are padding.
    SetAside,
    /// The right side's instruction lies elsewhere, and is shown where it runs.
    Body,
    /// An `s_nop` on the left whose place now holds a body.
    Sled,
    /// The labels of the row's nodes.
    Label,
    /// Why the rows below changed: an index into [`Comparison::patches`].
    Reason(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub kind: RowKind,
    pub nodes: [Option<u32>; 2],
}

/// The registers of one function, before and after.
pub struct Cost {
    pub function: Option<String>,
    /// What its instructions name.
    pub named: [Counts; 2],
    /// What a kernel's descriptor allocates.
    pub allocated_vgprs: Option<[u32; 2]>,
}

pub struct Comparison {
    pub sides: [Side; 2],
    pub rows: Vec<Row>,
    /// The first row of each change.
    pub changes: Vec<usize>,
    /// From each site's row to its body, and back, in order.
    pub arrows: Vec<(usize, usize)>,
    pub patches: Vec<Patch>,
    /// Between two programs, what differs outside the code.
    pub data: Vec<DataChange>,
    /// Between two programs, if renaming is set aside.
    renaming: Option<Renaming>,
    /// The right side is the left one's source with lines added.
    is_edit: bool,
    /// The address of each assertion's crash, with its patch.
    crashes: Vec<(u64, usize)>,
    /// By site. None unless the right side is a rewrite of the left, and so has the same addresses.
    detours: Option<Vec<Detour>>,
    /// Each body and hop, in order, with its detour.
    bodies: Vec<(Range<u64>, usize)>,
    /// For each side and node, its row.
    rows_of_nodes: [Vec<Option<u32>>; 2],
}

impl Comparison {
    pub async fn of_rewrite(input: Program, rewritten: Rewritten) -> Self {
        let Rewritten { program, patches, mut detours, .. } = rewritten;
        sort_by_number(&mut detours, |detour| detour.site.end);
        sort_by_number(&mut detours, |detour| detour.site.start);
        let mut comparison = Self::empty([Side::whole(input).await, Side::whole(program).await], patches);
        let pieces = detours.iter().enumerate().flat_map(|(index, it)| it.pieces().map(move |piece| (piece, index)));
        comparison.bodies = pieces.collect();
        sort_by_number(&mut comparison.bodies, |(body, _)| body.start);
        align::align(&mut comparison, &detours).await;
        comparison.crashes = comparison.find_crashes(&detours);
        comparison.detours = Some(detours);
        comparison.indexed()
    }

    pub async fn of_edit(input: Program, edited: &EditedText, patches: Vec<Patch>) -> Self {
        let sides = [Side::whole(input).await, Side::whole(edited.program.clone()).await];
        let mut comparison = Self { is_edit: true, ..Self::empty(sides, patches) };
        align::align_edit(&mut comparison, edited).await;
        comparison.indexed()
    }

    fn empty(sides: [Side; 2], patches: Vec<Patch>) -> Self {
        let rows_of_nodes = sides.each_ref().map(|side| vec![None; side.flow.nodes.len()]);
        let (rows, changes, arrows, bodies, data, crashes) = Default::default();
        Self {
            sides,
            rows,
            changes,
            arrows,
            patches,
            data,
            renaming: None,
            is_edit: false,
            crashes,
            detours: None,
            bodies,
            rows_of_nodes,
        }
    }

    fn push(&mut self, kind: RowKind, nodes: [Option<usize>; 2]) {
        self.rows.push(Row { kind, nodes: nodes.map(|node| node.map(|index| index as u32)) });
    }

    /// Pairs two runs of nodes from the top, and goes on for as long as the longer one does.
    fn push_pairs(&mut self, mut left: Range<usize>, mut right: impl Iterator<Item = (RowKind, usize)>) {
        while let (left, right) = (left.next(), right.next())
            && (left.is_some() || right.is_some())
        {
            self.push(right.map_or(RowKind::Changed, |it| it.0), [left, right.map(|it| it.1)]);
        }
    }

    fn indexed(mut self) -> Self {
        for (number, row) in self.rows.iter().enumerate().filter(|(_, row)| row.kind != RowKind::Label) {
            for (rows, node) in self.rows_of_nodes.iter_mut().zip(row.nodes) {
                node.into_iter().for_each(|node| rows[node as usize] = Some(number as u32));
            }
        }
        self
    }

    /// In the code and outside it.
    pub fn change_count(&self) -> usize {
        self.changes.len() + self.data.len()
    }

    pub fn is_rewrite(&self) -> bool {
        self.detours.is_some()
    }

    /// Whether the right side was made from the left one, so that they have the same registers.
    pub fn is_derived(&self) -> bool {
        self.is_rewrite() || self.is_edit
    }

    /// The row of the instruction at an address of one side.
    pub fn row_at(&self, side: usize, address: u64) -> Option<usize> {
        self.rows_of_nodes[side][self.sides[side].flow.index_at(address)?].map(|row| row as usize)
    }

    fn detour_with_body_at(&self, address: u64) -> Option<usize> {
        let (body, detour) = self.bodies[..self.bodies.partition_point(|it| it.0.start <= address)].last()?;
        body.contains(&address).then_some(*detour)
    }

    /// Whether a wave of one side is in the midst of a change, where no wave of the other side ever is.
    pub fn is_astray(&self, side: usize, address: u64) -> bool {
        let is_added = |row: usize| self.rows[row].nodes[BEFORE].is_none();
        let Some(detours) = &self.detours else {
            return self.is_edit && side == AFTER && self.row_at(AFTER, address).is_some_and(is_added);
        };
        let above = detours[..detours.partition_point(|detour| detour.site.start < address)].last();
        let is_padding = || self.sides.each_ref().map(|it| it.flow.index_at(address).is_some()) == [false, true];
        above.is_some_and(|detour| address < detour.site.end)
            || (side == AFTER && (self.detour_with_body_at(address).is_some() || is_padding()))
    }

    /// The `pc` on the left that an instruction on the right came from.
    pub fn origin(&self, pc: u64) -> u64 {
        CODE_BASE.wrapping_add(self.origin_of_address(pc.wrapping_sub(CODE_BASE)))
    }

    fn origin_of_address(&self, address: u64) -> u64 {
        let [before, after] = &self.sides;
        let Some((detours, detour)) = self.detours.as_ref().zip(self.detour_with_body_at(address)) else {
            let left = self.row_at(AFTER, address).and_then(|row| self.rows[row].nodes[BEFORE]);
            return left.map_or(address, |index| before.flow.nodes[index as usize].address);
        };
        let (site, moved) = (&detours[detour].site, after.flow.index_at(address).map(|it| after.flow.nodes[it]));
        let nodes = &before.flow.nodes[before.nodes_in(site)];
        let twin = nodes.iter().find(|node| moved.is_some_and(|moved| moved.instruction == node.instruction));
        let patched = self.patches[self.patches_in(site)].first().map(|patch| patch.position.address);
        twin.map(|node| node.address).or(patched).unwrap_or(site.start)
    }

    fn patches_in(&self, addresses: &Range<u64>) -> Range<usize> {
        let before = |address| self.patches.partition_point(|patch| patch.position.address < address);
        before(addresses.start)..before(addresses.end)
    }

    /// The bytes of all bodies: those in sleds, and those in the pool.
    pub fn body_bytes(&self) -> [u64; 2] {
        let is_in_pool = |body: &Range<u64>| self.sides[BEFORE].program.section_at(body.start).is_none();
        let bodies = || self.bodies.iter().map(|(body, _)| body);
        [false, true].map(|pool| bodies().filter(|it| is_in_pool(it) == pool).map(|it| it.end - it.start).sum())
    }

    /// For a rewrite, each function whose registers changed. For two programs, all of their code as one.
    pub async fn costs(&self) -> Vec<Cost> {
        let named = [registers_named(&self.sides[BEFORE].flow).await, registers_named(&self.sides[AFTER].flow).await];
        if !self.is_rewrite() {
            let named = named.map(|all| all.iter().fold(Counts::default(), |most, (counts, _)| most.max(*counts)));
            return vec![Cost { function: None, named, allocated_vgprs: None }];
        }
        let allocated = |side: &Side, function: usize| {
            let kernel = *side.flow.functions.get(function)?.kernels.first()?;
            Some(side.program.kernels[kernel].descriptor.vgprs(side.program.target))
        };
        let [before, after] = &self.sides;
        let costs = named[BEFORE].iter().zip(&named[AFTER]).enumerate().map(|(function, (old, new))| Cost {
            function: before.flow.functions[function].name.clone(),
            named: [old.0, old.0.max(new.0)],
            allocated_vgprs: allocated(before, function).zip(allocated(after, function)).map(Into::into),
        });
        costs.filter(|cost| cost.named[BEFORE] != cost.named[AFTER]).collect()
    }
}

impl Detour {
    /// The code that lies elsewhere, in the order that it runs.
    fn pieces(&self) -> impl Iterator<Item = Range<u64>> {
        let [out, back] = &self.hops;
        out.iter().chain([&self.body]).chain(back).cloned()
    }
}
