//! New lines move the code below them. That is safe only where the text refers to places by their labels.

use super::EditedText;
use crate::analysis::flow::{Exit, Flow};
use crate::isa::Role;
use crate::isa::info::{Class, Flags, PointerStep};
use crate::object::{Program, SectionKind};
use crate::rewrite::Outcome;
use crate::rewrite::place::span;

/// How far after the PC is read an addition to it may come.
const WINDOW: usize = 8;

/// Refuses an edit after which some instruction of `old` means something else.
pub fn check(edited: &EditedText, old: &Program, flow: &Flow, is_fixed: &dyn Fn(u64) -> bool) -> Outcome {
    let new = &edited.program;
    if new.lines.len() != old.lines.len() + edited.added.last().unwrap_or(&0) {
        return Err("the new lines would change what else it assembles to".into());
    }
    let new_flow = Flow::new(new);
    let is_same_place = |was: u64, is: u64| match (old.section_at(was), edited.addresses(was)) {
        (_, Some([first, own])) => is == first || (is == own && !is_fixed(was)),
        (Some(section), None) if section.kind != SectionKind::Code => {
            new.section_at(is).is_some_and(|it| (&it.name, is - it.address) == (&section.name, was - section.address))
        }
        _ => true,
    };
    for (index, node) in flow.nodes.iter().enumerate().filter(|(_, node)| node.instruction.is_some()) {
        let Some(([_, address], line)) = edited.addresses(node.address).zip(old.line_at(node.address)) else {
            continue;
        };
        let twin = new_flow.index_at(address).filter(|&twin| new_flow.nodes[twin].name() == node.name());
        let twin = twin.ok_or_else(|| format!("line {line} would become another instruction"))?;
        if let Some(was) = destination(flow, index)
            && !destination(&new_flow, twin).is_some_and(|is| is_same_place(was, is))
        {
            return Err(format!("line {line} reaches its target by a count of bytes, which new lines would spoil"));
        }
        let last = flow.nodes.get(index + span(node, false)).unwrap_or(node);
        if edited.addresses(last.address).is_some_and(|[_, own]| own - address != last.address - node.address) {
            return Err(format!("the `s_clause` at line {line} cannot hold it: end the clause sooner"));
        }
    }
    Ok(())
}

/// The address that a node jumps to, or that the code makes of the PC that the node reads.
fn destination(flow: &Flow, index: usize) -> Option<u64> {
    let node = &flow.nodes[index];
    if let Exit::Jump(target) | Exit::Branch(target) | Exit::Call(Some(target)) = node.exit {
        return Some(flow.nodes[target].address);
    }
    let reader = node.instruction.filter(|it| it.class() == Class::GetPc)?;
    let low = reader.operand(Role::Dst)?.registers()?.first;
    flow.nodes[index + 1..].iter().take(WINDOW).find_map(|later| {
        let sum = later.instruction?;
        let sign = match sum.info().pointer_step {
            Some(PointerStep::Low { subtracts } | PointerStep::Whole { subtracts }) => 1 - 2 * i64::from(subtracts),
            _ if sum.is(Flags::SIGNED_SUM) => 1,
            _ if sum.is(Flags::SIGNED_DIFFERENCE) => -1,
            _ => return None,
        };
        let [a, b] = [sum.operand(Role::Src0)?, sum.operand(Role::Src1)?];
        let (_, distance) =
            [(a, b), (b, a)].into_iter().find(|it| it.0.registers().is_some_and(|it| it.first == low))?;
        node.end().checked_add_signed(sign * i64::from(distance.constant()? as i32))
    })
}
