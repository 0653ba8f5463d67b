//! One of the two programs of a comparison.

use std::ops::Range;

use crate::analysis::flow::Flow;
use crate::isa::info::Class;
use crate::object::{Program, Symbol};
use crate::sliced::pause;
use crate::syntax::Listing;
use crate::syntax::instruction::Substitutions;

/// The indices of the two sides, wherever there is one of something for each.
pub const BEFORE: usize = 0;
pub const AFTER: usize = 1;

pub struct Side {
    pub program: Program,
    pub listing: Listing,
    pub flow: Flow,
}

/// The symbol that an address lies in, unless that starts before the address's section.
pub fn symbol_around(program: &Program, section_start: u64, address: u64) -> Option<&Symbol> {
    let above = program.symbols[..program.symbols.partition_point(|symbol| symbol.address <= address)].last();
    above.filter(|it| it.address >= section_start && (it.size == 0 || address - it.address < it.size))
}

impl Side {
    pub async fn whole(program: Program) -> Self {
        Self::in_slices(program, 0..u64::MAX).await
    }

    pub async fn in_slices(program: Program, range: Range<u64>) -> Self {
        pause().await;
        let listing = Listing::in_slices(&program, range).await;
        pause().await;
        Self { flow: Flow::in_slices(&program, &listing).await, listing, program }
    }

    /// A node as assembly. A branch shows its target's symbol or address.
    pub fn text(&self, index: usize) -> String {
        let mut text = String::new();
        if let Some(row) = self.listing.row(index) {
            let symbol = |target| self.program.symbols_at(target).first().map(|symbol| symbol.name.clone());
            let branch = row.branch_target().map(|target| symbol(target).unwrap_or_else(|| format!("{target:#06x}")));
            let vgpr_msb = self.flow.nodes[index].vgpr_msb.unwrap_or(0);
            row.show(&Substitutions { branch: branch.as_deref(), vgpr_msb, ..Substitutions::default() }, &mut text);
        }
        text
    }

    /// The nodes that start within `addresses`.
    pub(super) fn nodes_in(&self, addresses: &Range<u64>) -> Range<usize> {
        let before = |address| self.flow.nodes.partition_point(|node| node.address < address);
        before(addresses.start)..before(addresses.end)
    }

    pub(super) fn has_label(&self, index: usize) -> bool {
        !self.program.symbols_at(self.flow.nodes[index].address).is_empty()
    }

    pub(super) fn is_pinned_at(&self, address: u64) -> bool {
        self.flow.index_at(address).is_some_and(|index| self.flow.nodes[index].reads_pc())
    }

    pub fn is_padding(&self, index: usize) -> bool {
        let node = &self.flow.nodes[index];
        let is_zero = || self.program.bytes_at(node.address).iter().take(node.size.into()).all(|&byte| byte == 0);
        !node.is_reached && (node.class().is_some_and(Class::is_padding) || is_zero())
    }

    /// How many functions there are, and their bytes as [`Program::function_range`] counts them. What lies outside
    /// them counts unless it is padding.
    pub fn code_size(&self) -> (usize, u64) {
        let (mut functions, mut bytes) = (0, 0);
        for (number, function) in self.flow.functions.iter().enumerate() {
            let nodes = function.nodes.clone();
            if function.name.is_some() || !function.kernels.is_empty() || number == 0 {
                let range = self.program.function_range(self.flow.nodes[nodes.start].address);
                (functions, bytes) = (functions + 1, bytes + range.end - range.start);
            } else {
                let code = nodes.filter(|&index| !self.is_padding(index));
                bytes += code.map(|index| u64::from(self.flow.nodes[index].size)).sum::<u64>();
            }
        }
        (functions, bytes)
    }
}
