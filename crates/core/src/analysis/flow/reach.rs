//! Follows the exits from every entry, to find what can run, in which function and in which VGPR-MSB mode.

use super::{Exit, Flow, Node};
use crate::isa::info::Class;
use crate::isa::layout::setreg::vgpr_msb_after;
use crate::object::descriptor::KERNARG_PRELOAD_LENGTH;
use crate::object::{Program, SymbolKind};
use crate::sliced::pause;

/// How far into a kernel hardware starts that has preloaded its arguments.
const PRELOAD_SKIP: u64 = 256;
/// How many instructions an entry stub may run before it arrives in its kernel.
const LONGEST_STUB: usize = 16;

pub async fn spread(flow: &mut Flow, program: &Program, taken: &[u64]) {
    let entries = kernel_entries(flow, program);
    let named = flow.functions.iter().filter(|function| function.name.is_some()).map(|function| function.nodes.start);
    let called = flow.nodes.iter().filter_map(|node| if let Exit::Call(target) = node.exit { target } else { None });
    let first = Some(0).filter(|_| !flow.nodes.is_empty());
    // The calling convention starts every function in mode 0.
    for root in named.chain(entries).chain(first).chain(called).collect::<Vec<_>>() {
        flow.nodes[root].is_target = true;
        visit(flow, root, Some(0));
    }
    pause().await;

    let labels = program.symbols.iter().filter(|it| it.kind == SymbolKind::Label && !it.is_temporary());
    let pointed_at = program.relocations.iter().map(|relocation| relocation.target).chain(taken.iter().copied());
    let mut others: Vec<_> = labels.map(|it| it.address).chain(pointed_at).filter_map(|it| flow.index_at(it)).collect();
    others.iter().for_each(|&index| flow.nodes[index].is_target = true);
    others.extend((0..flow.nodes.len()).filter(|&index| !is_padding(&flow.nodes[index])));
    let changes_mode = functions_that_change_mode(flow);
    for root in others {
        if !flow.nodes[root].is_reached {
            flow.nodes[root].is_target = true;
            visit(flow, root, Some(0).filter(|_| !changes_mode[flow.nodes[root].function]));
        }
    }
    pause().await;
    summarise(flow);
}

/// Also tells each function which kernels start in it.
fn kernel_entries(flow: &mut Flow, program: &Program) -> Vec<usize> {
    let mut entries = Vec::new();
    for (number, kernel) in program.kernels.iter().enumerate() {
        let Some(entry) = flow.index_at(kernel.entry) else { continue };
        let path = std::iter::successors(Some(entry), |&index| flow.successors(index).next());
        let path: Vec<_> = path.take(LONGEST_STUB).collect();
        let stub = path.iter().position(|&index| flow.function_of(index).name.is_some()).unwrap_or(0);
        let home = flow.nodes[path[stub]].function;
        path[..stub].iter().for_each(|&index| flow.nodes[index].function = home);
        flow.functions[home].kernels.push(number);
        entries.push(entry);
        if kernel.descriptor.has(KERNARG_PRELOAD_LENGTH) && program.target.features().preload_prologue {
            entries.extend(flow.index_at(kernel.entry + PRELOAD_SKIP));
        }
    }
    entries
}

fn is_padding(node: &Node) -> bool {
    node.class().is_none_or(Class::is_padding)
}

/// A node is visited at most twice: when it is first reached, and when its mode turns out to be unknown.
fn visit(flow: &mut Flow, root: usize, mode: Option<u8>) {
    let mut pending = vec![(root, mode, flow.nodes[root].function)];
    while let Some((index, mode, from)) = pending.pop() {
        let has_own_function = flow.function_of(index).name.is_some();
        let node = &mut flow.nodes[index];
        if !node.is_reached {
            (node.is_reached, node.vgpr_msb) = (true, mode);
            node.function = if has_own_function { node.function } else { from };
        } else if node.vgpr_msb.is_some() && node.vgpr_msb != mode {
            node.vgpr_msb = None;
        } else {
            continue;
        }
        let after = node.instruction.map_or(node.vgpr_msb, |instruction| vgpr_msb_after(&instruction, node.vgpr_msb));
        let function = node.function;
        pending.extend(flow.successors(index).map(|successor| (successor, after, function)));
    }
}

fn functions_that_change_mode(flow: &Flow) -> Vec<bool> {
    let mut changes = vec![false; flow.functions.len()];
    for node in &flow.nodes {
        changes[node.function] |= node.instruction.is_some_and(|it| vgpr_msb_after(&it, Some(0)) != Some(0));
    }
    changes
}

/// An unresolved jump may lead anywhere in its function, in any mode that the function sets.
fn summarise(flow: &mut Flow) {
    for node in &flow.nodes {
        let function = &mut flow.functions[node.function];
        function.makes_calls |= matches!(node.exit, Exit::Call(_));
        function.has_unknown_call |= node.exit == Exit::Call(None);
        function.has_unresolved_jump |= matches!(node.exit, Exit::Unresolved { .. });
    }
    let changes_mode = functions_that_change_mode(flow);
    for node in flow.nodes.iter_mut().filter(|node| flow.functions[node.function].has_unresolved_jump) {
        node.is_reached = true;
        node.vgpr_msb = node.vgpr_msb.filter(|_| !changes_mode[node.function]);
    }
}
