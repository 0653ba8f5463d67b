//! Control flow: where each instruction leads, which ones can run, and the functions that they form.

mod exits;
pub mod graph;
mod reach;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::isa::Instruction;
use crate::isa::info::{self, Class, Flags};
use crate::object::{Program, SymbolKind};
use crate::sliced::{at_once, pause, pause_at};
use crate::syntax::Listing;

/// Longer straight runs are cut, so that work on one block takes constant time.
const LONGEST_BLOCK: usize = 32;

/// Where a wave goes after an instruction. Targets are indices of nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Next,
    /// The wave ends, or meets something that is no instruction.
    End,
    Jump(usize),
    /// There, or on to the next instruction.
    Branch(usize),
    /// There if that is known, and later back to the next instruction.
    Call(Option<usize>),
    Return,
    /// To an address that cannot be worked out from the code, or on to the next instruction if `conditional`.
    Unresolved {
        conditional: bool,
    },
}

/// One row of the listing.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub address: u64,
    pub size: u8,
    /// None for data.
    pub instruction: Option<Instruction>,
    pub exit: Exit,
    /// Whether a wave may arrive other than from the instruction above.
    pub is_target: bool,
    /// False only for padding and data that no wave can come to.
    pub is_reached: bool,
    /// The gfx1250 VGPR-MSB mode, if every path gives the same. It is 0 on other targets.
    pub vgpr_msb: Option<u8>,
    /// An index into [`Flow::functions`]. Code outside all functions counts to the one that jumps to it.
    pub function: usize,
}

impl Node {
    pub fn end(&self) -> u64 {
        self.address + u64::from(self.size)
    }

    /// `None` for data.
    pub fn class(&self) -> Option<Class> {
        self.instruction.map(|instruction| instruction.class())
    }

    /// What its instruction says of the next PC. [`Node::exit`] has where that leads.
    pub fn flow(&self) -> info::Flow {
        self.instruction.map_or(info::Flow::End, |instruction| instruction.info().flow)
    }

    /// Whether its meaning depends on where it is, in a way that cannot be made up for.
    pub fn reads_pc(&self) -> bool {
        self.instruction.is_some_and(|instruction| instruction.is(Flags::READS_PC))
    }

    /// The mnemonic, or nothing for data.
    pub fn name(&self) -> &'static str {
        self.instruction.map_or("", |instruction| instruction.name())
    }
}

/// A function symbol's code, or a stretch of code between such symbols.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: Option<String>,
    pub nodes: Range<usize>,
    /// The indices of the program's kernels that start here.
    pub kernels: Vec<usize>,
    pub makes_calls: bool,
    pub has_unknown_call: bool,
    pub has_unresolved_jump: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Flow {
    /// In address order, numbered like the rows of the listing.
    pub nodes: Vec<Node>,
    /// In address order. Together they hold every node.
    pub functions: Vec<Function>,
}

impl Flow {
    pub fn new(program: &Program) -> Self {
        Self::of_listing(program, &Listing::new(program))
    }

    /// Jumps that leave the listing count as unresolved, and calls as unknown.
    pub fn of_listing(program: &Program, listing: &Listing) -> Self {
        at_once(Self::in_slices(program, listing))
    }

    pub async fn in_slices(program: &Program, listing: &Listing) -> Self {
        let mut flow = Self { nodes: nodes_of(program, listing).await, functions: Vec::new() };
        pause().await;
        flow.cut_into_functions(program).await;
        let taken = exits::resolve(&mut flow).await;
        reach::spread(&mut flow, program, &taken).await;
        flow
    }

    /// The node that starts at `address`.
    pub fn index_at(&self, address: u64) -> Option<usize> {
        self.nodes.binary_search_by_key(&address, |node| node.address).ok()
    }

    /// The node that follows without a gap.
    pub fn next(&self, index: usize) -> Option<usize> {
        (self.nodes.get(index + 1)?.address == self.nodes[index].end()).then_some(index + 1)
    }

    /// The node that every wave comes from, if that is the one above.
    pub fn only_predecessor(&self, index: usize) -> Option<usize> {
        let above = index.checked_sub(1).filter(|_| !self.nodes[index].is_target)?;
        self.successors(above).any(|successor| successor == index).then_some(above)
    }

    /// The known places where the same function goes on. A call leads to the instruction after it.
    pub fn successors(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        let (falls, target) = match self.nodes[index].exit {
            Exit::Next | Exit::Call(_) => (true, None),
            Exit::End | Exit::Return => (false, None),
            Exit::Jump(target) => (false, Some(target)),
            Exit::Branch(target) => (true, Some(target)),
            Exit::Unresolved { conditional } => (conditional, None),
        };
        self.next(index).filter(|_| falls).into_iter().chain(target)
    }

    pub fn function_of(&self, index: usize) -> &Function {
        &self.functions[self.nodes[index].function]
    }

    /// Runs of nodes that are entered only at the top and left only at the bottom. Together they hold every node.
    pub fn blocks(&self) -> Vec<Range<usize>> {
        let mut blocks: Vec<Range<usize>> = Vec::new();
        for index in 0..self.nodes.len() {
            let goes_on = self.only_predecessor(index).is_some_and(|above| self.nodes[above].exit == Exit::Next);
            match blocks.last_mut() {
                Some(block) if goes_on && block.len() < LONGEST_BLOCK => block.end += 1,
                _ => blocks.push(index..index + 1),
            }
        }
        blocks
    }

    async fn cut_into_functions(&mut self, program: &Program) {
        let mut end = 0;
        for (index, node) in self.nodes.iter_mut().enumerate() {
            pause_at(index).await;
            let symbol = program.symbols_at(node.address).iter().find(|it| it.kind == SymbolKind::Function);
            if symbol.is_some() || node.address >= end {
                end = program.function_range(node.address).end;
                let name = symbol.map(|symbol| symbol.name.clone());
                self.functions.push(Function { name, nodes: index..index, ..Function::default() });
            }
            node.function = self.functions.len() - 1;
            self.functions[node.function].nodes.end = index + 1;
        }
    }
}

async fn nodes_of(program: &Program, listing: &Listing) -> Vec<Node> {
    let mut objects = program.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Object).peekable();
    let mut data_end = 0;
    let mut node = |row: crate::syntax::Row<'_>| {
        while let Some(object) = objects.next_if(|object| object.address <= row.address) {
            data_end = data_end.max(object.address.saturating_add(object.size));
        }
        Node {
            address: row.address,
            size: row.bytes.len() as u8,
            instruction: row.decoded.ok().filter(|_| row.address >= data_end),
            exit: Exit::End,
            is_target: false,
            is_reached: false,
            vgpr_msb: Some(0),
            function: 0,
        }
    };
    let mut nodes = Vec::with_capacity(listing.len());
    for row in listing.rows() {
        pause_at(nodes.len()).await;
        nodes.push(node(row));
    }
    nodes
}
