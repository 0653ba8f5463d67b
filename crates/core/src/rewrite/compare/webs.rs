//! The webs of one side. A web is the writes of a register together with the reads that they can reach: what a register
//! allocator gives one name to.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lanes::{rejoins, writes_exec};
use super::side::Side;
use crate::analysis::flow::graph::Graph;
use crate::analysis::flow::{Exit, Node};
use crate::analysis::liveness::indexes_registers;
use crate::isa::{Extension, Field, File, HIGH, Instruction, LOW, Registers, Role, Use, WHOLE, scalar};
use crate::object::descriptor::user_sgpr_count;
use crate::sliced::{pause, pause_at};

/// After the user SGPRs, hardware may set the workgroup's three ids, its info and the scratch offset.
const SYSTEM_SGPRS: u32 = 5;
const WORK_ITEM_VGPRS: u16 = 3;

/// One read or write of numbered registers.
pub struct Operand {
    pub registers: Registers,
    pub role: Option<Role>,
    pub writes: bool,
    webs: Range<u32>,
}

pub struct Webs {
    /// Each node's first operand, and then the end.
    starts: Vec<u32>,
    /// Of each node, the reads and then the writes.
    operands: Vec<Operand>,
    of_cells: Vec<u32>,
    /// For each web, whether it may hold what its register held when the function began, or what a callee left there.
    pub is_input: Vec<bool>,
    /// For each function, whether it uses registers that its instructions do not name, so that its webs say nothing.
    pub is_opaque: Vec<bool>,
}

/// A register, or one half of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell(File, u16, u8);

pub fn is_numbered(registers: Registers) -> bool {
    registers.file != File::Scalar || registers.indices().end <= scalar::VCC
}

pub async fn uses_halves(side: &Side) -> bool {
    for (index, instruction) in side.flow.nodes.iter().filter_map(|node| node.instruction).enumerate() {
        pause_at(index).await;
        if instruction.uses(0).any(|it| it.halves != WHOLE) {
            return true;
        }
    }
    false
}

fn cells(used: Use, by_halves: bool) -> impl Iterator<Item = Cell> {
    let parts: &[u8] = if by_halves && used.is_vector() { &[LOW, HIGH] } else { &[WHOLE] };
    let parts = move || parts.iter().filter(move |&part| part & used.halves != 0);
    used.registers.indices().flat_map(move |index| parts().map(move |&part| Cell(used.registers.file, index, part)))
}

/// Whether no active lane keeps anything of the cells that a result names.
fn replaces(instruction: &Instruction, result: &Use) -> bool {
    let names_what_it_writes = result.halves != WHOLE || !instruction.keeps_half(result);
    let masks = [Field::RowMask, Field::BankMask].map(|mask| instruction.modifier(mask));
    match instruction.extension() {
        Extension::Dpp16 => names_what_it_writes && instruction.modifier(Field::BoundCtrl) != 0 && masks == [0xf; 2],
        Extension::Dpp8 => names_what_it_writes,
        _ => result.halves != WHOLE || instruction.overwrites(result),
    }
}

fn is_call(node: &Node) -> bool {
    matches!(node.exit, Exit::Call(_))
}

fn hides_registers(node: &Node) -> bool {
    matches!(node.exit, Exit::Unresolved { .. })
        || node.vgpr_msb.is_none()
        || node.instruction.as_ref().is_some_and(indexes_registers)
}

/// Whether a cell holds something when this function begins.
fn is_set_at_start(side: &Side, function: usize, Cell(file, index, _): Cell) -> bool {
    let user_sgprs =
        |kernel: usize| side.program.kernels[kernel].descriptor.get(user_sgpr_count(side.program.target.family()));
    side.flow.functions[function].kernels.first().is_none_or(|&kernel| match file {
        File::Scalar => u32::from(index) < user_sgprs(kernel) + SYSTEM_SGPRS,
        File::Vector => index < WORK_ITEM_VGPRS,
        File::Accumulator => false,
    })
}

/// Values, which are joined into webs.
#[derive(Default)]
struct Values {
    parents: Vec<u32>,
    /// What a cell holds at the start of a block, where that matters.
    at_start: FxHashMap<(usize, Cell), u32>,
    /// Those of them that are yet to be traced into the blocks before.
    untraced: Vec<(usize, Cell, u32)>,
    /// What a block has last written to a cell.
    written: FxHashMap<(usize, Cell), u32>,
}

impl Values {
    fn fresh(&mut self) -> u32 {
        self.parents.push(self.parents.len() as u32);
        self.parents.len() as u32 - 1
    }

    fn web(&mut self, mut value: u32) -> u32 {
        while self.parents[value as usize] != value {
            self.parents[value as usize] = self.parents[self.parents[value as usize] as usize];
            value = self.parents[value as usize];
        }
        value
    }

    fn join(&mut self, one: u32, other: u32) {
        let (one, other) = (self.web(one), self.web(other));
        self.parents[one.max(other) as usize] = one.min(other);
    }

    fn on_entering(&mut self, block: usize, cell: Cell) -> u32 {
        self.at_start.get(&(block, cell)).copied().unwrap_or_else(|| {
            let value = self.fresh();
            self.at_start.insert((block, cell), value);
            self.untraced.push((block, cell, value));
            value
        })
    }

    fn latest(&mut self, block: usize, cell: Cell) -> u32 {
        self.written.get(&(block, cell)).copied().unwrap_or_else(|| self.on_entering(block, cell))
    }

    fn write(&mut self, block: usize, cell: Cell, replaces: bool) -> u32 {
        let value = if replaces { self.fresh() } else { self.latest(block, cell) };
        self.written.insert((block, cell), value);
        value
    }
}

impl Webs {
    /// `by_halves` must be the same for both sides.
    pub async fn new(side: &Side, by_halves: bool) -> Self {
        let (flow, mut values) = (&side.flow, Values::default());
        pause().await;
        let graph = Graph::new(flow, |node| writes_exec(node) || is_call(node)).await;
        let is_opaque = vec![false; flow.functions.len()];
        let mut webs =
            Self { starts: vec![0], operands: Vec::new(), of_cells: Vec::new(), is_input: Vec::new(), is_opaque };
        for (index, node) in flow.nodes.iter().enumerate() {
            pause_at(index).await;
            if let Some((block, instruction)) = graph.block_of(index).zip(node.instruction) {
                webs.is_opaque[node.function] |= hides_registers(node);
                let uses = || instruction.uses(node.vgpr_msb.unwrap_or(0)).filter(|it| is_numbered(it.registers));
                for used in uses().filter(|it| it.reads) {
                    webs.push(&used, false, cells(used, by_halves).map(|cell| values.latest(block, cell)));
                }
                for used in uses().filter(|it| it.writes) {
                    let replaces = replaces(&instruction, &used);
                    webs.push(&used, true, cells(used, by_halves).map(|cell| values.write(block, cell, replaces)));
                }
            }
            webs.starts.push(webs.operands.len() as u32);
        }
        let inputs = webs.trace(side, &graph, &mut values).await;
        webs.is_input = vec![false; values.parents.len()];
        inputs.into_iter().for_each(|value| webs.is_input[values.web(value) as usize] = true);
        webs.of_cells.iter_mut().for_each(|value| *value = values.web(*value));
        webs
    }

    fn push(&mut self, used: &Use, writes: bool, values: impl Iterator<Item = u32>) {
        let first = self.of_cells.len() as u32;
        self.of_cells.extend(values);
        let webs = first..self.of_cells.len() as u32;
        self.operands.push(Operand { registers: used.registers, role: used.role, writes, webs });
    }

    /// Joins what each block reads with what those before it leave. Gives the values that are inputs.
    async fn trace(&mut self, side: &Side, graph: &Graph, values: &mut Values) -> Vec<u32> {
        let (flow, mut before) = (&side.flow, vec![Vec::new(); graph.blocks.len()]);
        for (number, block) in graph.blocks.iter().enumerate() {
            block.edges.iter().for_each(|edge| before[edge.to].push(number));
        }
        let rejoins = rejoins(flow, graph, |function| self.is_opaque[function] = true).await;
        let (mut inputs, mut traced) = (Vec::new(), 0);
        while let Some((block, cell, value)) = values.untraced.pop() {
            pause_at(traced).await;
            traced += 1;
            let first = graph.blocks[block].nodes.start;
            let function = flow.nodes[first].function;
            if self.is_opaque[function] {
                continue;
            }
            let is_start = before[block].is_empty() || flow.functions[function].nodes.start == first;
            let is_input = is_start && is_set_at_start(side, function, cell) || is_call(&flow.nodes[first]);
            inputs.extend(is_input.then_some(value));
            for &earlier in &before[block] {
                let left = values.latest(earlier, cell);
                values.join(value, left);
            }
            for &earlier in rejoins[block].iter().filter(|_| cell.0 != File::Scalar) {
                let left = values.on_entering(earlier, cell);
                values.join(value, left);
            }
        }
        inputs
    }

    pub fn operands(&self, node: usize) -> &[Operand] {
        &self.operands[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    /// One for each register of the operand, or for each half.
    pub fn of(&self, operand: &Operand) -> impl Iterator<Item = usize> + use<'_> {
        self.of_cells[operand.webs.start as usize..operand.webs.end as usize].iter().map(|&web| web as usize)
    }

    /// Above the number of every web.
    pub fn limit(&self) -> usize {
        self.is_input.len()
    }
}
