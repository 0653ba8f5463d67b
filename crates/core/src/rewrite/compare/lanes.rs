//! Where lanes that EXEC has switched off come back. Their VGPRs still hold what they held when they left, so for vector
//! registers these are edges of the control flow too.

use crate::analysis::flow::graph::Graph;
use crate::analysis::flow::{Flow, Node};
use crate::isa::info::Flags;
use crate::isa::{File, Format, Instruction, Role, scalar};
use crate::sliced::pause_at;

/// Code that switches lanes off more often than this, and is not seen to bring them back, is not followed.
const MAX_OPEN: usize = 256;

pub fn writes_exec(node: &Node) -> bool {
    node.instruction.is_some_and(|instruction| instruction.uses(0).any(|it| it.writes && it.is_exec()))
}

/// For each block, those at whose start the lanes left that may come back at its start. `graph` has a block for each
/// write of EXEC. `gives_up` hears of a function that cannot be followed.
pub async fn rejoins(flow: &Flow, graph: &Graph, mut gives_up: impl FnMut(usize)) -> Vec<Vec<usize>> {
    let mut rejoins = vec![Vec::new(); graph.blocks.len()];
    let (mut masks, mut function, mut time) = (Masks::default(), None, 0);
    for &block in &graph.order {
        for node in &flow.nodes[graph.blocks[block].nodes.clone()] {
            if function.replace(node.function) != Some(node.function) {
                masks = Masks::default();
            }
            time += 1;
            pause_at(time).await;
            if let Some(instruction) = &node.instruction {
                rejoins[block].extend(masks.follow(instruction, time, block));
            }
            if masks.open.len() > MAX_OPEN {
                gives_up(node.function);
                masks.open.clear();
            }
        }
    }
    rejoins
}

struct Masks {
    /// The time and the block of each write of EXEC whose lanes may still be off, the latest last.
    open: Vec<(usize, usize)>,
    /// For an SGPR that holds lanes of EXEC, the time at which they were on.
    saved: [Option<usize>; scalar::COUNT],
}

impl Default for Masks {
    fn default() -> Self {
        Self { open: Vec::new(), saved: [None; scalar::COUNT] }
    }
}

impl Masks {
    /// Gives the blocks whose lanes may come back here.
    fn follow(&mut self, instruction: &Instruction, time: usize, block: usize) -> Vec<usize> {
        let uses = || instruction.uses(0).filter(|it| it.registers.file == File::Scalar);
        let masks = || uses().filter(|it| it.role.is_some() && !it.is_exec());
        let sources = || masks().filter(|it| it.reads).map(|it| usize::from(it.registers.first));
        let is_scalar = instruction.info().unit.is_scalar();
        let since = sources().filter_map(|source| self.saved[source]).min();

        let mut back = Vec::new();
        if uses().any(|it| it.writes && it.is_exec()) {
            let from_exec = instruction.is(Flags::MASKS_EXEC) || uses().any(|it| it.is(Role::Src0) && it.is_exec());
            let only_clears = !is_scalar || from_exec && instruction.is(Flags::CLEARS_BITS);
            if only_clears {
                // A loop gathers the lanes that are done in the mask that it switches them off by.
                sources().for_each(|source| _ = self.saved[source].get_or_insert(time));
            } else {
                let first = self.open.partition_point(|&(left, _)| Some(left) < since);
                back.extend(self.open[first..].iter().map(|&(_, block)| block));
                if since.is_some() || sets_all_lanes(instruction) {
                    self.open.truncate(first);
                }
            }
            if !(from_exec && instruction.is(Flags::SETS_BITS) || sets_all_lanes(instruction)) {
                self.open.push((time, block));
            }
        }

        let saved = match is_scalar && uses().any(|it| it.reads && it.is_exec()) {
            true if instruction.is(Flags::CLEARS_BITS) => Some(time),
            true => since.or(Some(time)),
            // A copy, which has one source.
            false => since.filter(|_| is_scalar && instruction.format() == Format::Sop1),
        };
        for register in masks().filter(|it| it.writes).flat_map(|it| it.registers.indices()) {
            self.saved.get_mut(usize::from(register)).into_iter().for_each(|it| *it = saved);
        }
        back
    }
}

/// `s_mov_b64 exec, -1`.
fn sets_all_lanes(instruction: &Instruction) -> bool {
    let mut sources = instruction.operands().filter(|operand| operand.role != Role::Dst);
    let is_whole = instruction.operand(Role::Dst).is_some_and(|it| it.dwords == instruction.isa().mask_dwords());
    let ones = u64::MAX >> (64 - 32 * instruction.isa().mask_dwords());
    is_whole && !instruction.is(Flags::MASKS_EXEC) && sources.all(|source| source.constant() == Some(ones))
}
