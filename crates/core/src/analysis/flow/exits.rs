//! Works out where each instruction leads, through PC arithmetic too.

use super::{Exit, Flow};
use crate::isa::info::{self, Class, PointerStep};
use crate::isa::{Instruction, Registers, Role, Value};
use crate::sliced::pause_at;

/// Where the calling convention keeps the return address.
const LINK: Registers = Registers::scalar(30, 2);

/// An SGPR pair that holds an address made from the PC.
#[derive(Clone, Copy)]
struct Pointer {
    pair: Registers,
    value: u64,
    /// The low half has been added to, and the high half not yet.
    is_half_done: bool,
    is_used: bool,
}

/// The pointers at one place in straight code, and the addresses of those that were lost from sight.
#[derive(Default)]
struct Pointers {
    held: Vec<Pointer>,
    escaped: Vec<u64>,
}

/// Sets each node's exit and marks the targets. Returns the code addresses that are computed and not jumped to at once.
pub async fn resolve(flow: &mut Flow) -> Vec<u64> {
    let mut links = vec![LINK];
    for index in 0..flow.nodes.len() {
        pause_at(index).await;
        let Some(instruction) = flow.nodes[index].instruction else { continue };
        if let Some(target) = direct_target(flow, index, &instruction) {
            flow.nodes[target].is_target = true;
        }
        if instruction.info().flow == info::Flow::Call {
            links.extend(registers(&instruction, Role::Dst).filter(|pair| !links.contains(pair)));
        }
    }
    let mut pointers = Pointers::default();
    for index in 0..flow.nodes.len() {
        pause_at(index).await;
        let node = flow.nodes[index];
        if flow.only_predecessor(index).is_none() {
            pointers.forget(|_| true);
        }
        let Some(instruction) = node.instruction else { continue };
        let exit = exit_of(flow, index, &instruction, &mut pointers, &links);
        if let Exit::Jump(target) | Exit::Call(Some(target)) = exit {
            flow.nodes[target].is_target = true;
        }
        flow.nodes[index].exit = exit;
        pointers.follow(&instruction, node.end());
    }
    pointers.forget(|_| true);
    pointers.escaped
}

fn registers(instruction: &Instruction, role: Role) -> Option<Registers> {
    instruction.operand(role)?.registers()
}

fn direct_target(flow: &Flow, index: usize, instruction: &Instruction) -> Option<usize> {
    let distance = match instruction.info().flow {
        info::Flow::JumpBy => signed_constant(instruction, Role::Src0)?.wrapping_add(instruction.size() as i64),
        _ => instruction.branch_distance()?,
    };
    flow.index_at(flow.nodes[index].address.checked_add_signed(distance)?)
}

fn signed_constant(instruction: &Instruction, role: Role) -> Option<i64> {
    let operand = instruction.operand(role)?;
    match operand.value {
        Value::Literal(bits) => Some((bits as i32).into()),
        _ => operand.constant().map(|bits| bits as i64),
    }
}

fn exit_of(flow: &Flow, index: usize, instruction: &Instruction, pointers: &mut Pointers, links: &[Registers]) -> Exit {
    use info::Flow::*;
    let direct = || direct_target(flow, index, instruction);
    let source = || registers(instruction, Role::Src0);
    let mut indirect = || flow.index_at(pointers.jump_through(source()?)?);
    let lost = Exit::Unresolved { conditional: false };
    match instruction.info().flow {
        Next | Trap => Exit::Next,
        End => Exit::End,
        TrapReturn => Exit::Return,
        Jump | JumpBy => direct().map_or(lost, Exit::Jump),
        JumpTo => {
            let returns = source().is_some_and(|pair| links.contains(&pair));
            indirect().map_or(if returns { Exit::Return } else { lost }, Exit::Jump)
        }
        Call => Exit::Call(direct().or_else(indirect)),
        Branch => direct().map_or(Exit::Unresolved { conditional: true }, Exit::Branch),
        Fork => Exit::Unresolved { conditional: true },
    }
}

impl Pointers {
    fn forget(&mut self, is_lost: impl Fn(&Pointer) -> bool) {
        let lost = self.held.extract_if(.., |pointer| is_lost(pointer));
        self.escaped.extend(lost.filter(|pointer| !pointer.is_used).map(|pointer| pointer.value));
    }

    fn jump_through(&mut self, pair: Registers) -> Option<u64> {
        let pointer = self.held.iter_mut().find(|pointer| pointer.pair == pair && !pointer.is_half_done)?;
        pointer.is_used = true;
        Some(pointer.value)
    }

    fn follow(&mut self, instruction: &Instruction, next_address: u64) {
        if !self.held.is_empty() && !self.held.iter_mut().any(|pointer| pointer.add(instruction).is_some()) {
            for written in instruction.accesses(0).filter(|access| access.writes) {
                self.forget(|pointer| pointer.pair.overlaps(written.registers));
            }
        }
        if instruction.class() == Class::GetPc
            && let Some(pair) = registers(instruction, Role::Dst)
        {
            self.held.push(Pointer { pair, value: next_address, is_half_done: false, is_used: false });
        }
    }
}

impl Pointer {
    /// Applies an instruction that adds a constant to this pointer. None if it is any other.
    fn add(&mut self, instruction: &Instruction) -> Option<()> {
        let changed = registers(instruction, Role::Dst).filter(|&it| registers(instruction, Role::Src0) == Some(it))?;
        let [low, high] = [0, 1].map(|half| changed == Registers::scalar(self.pair.first + half, 1));
        let constant = |subtracts| {
            let constant = instruction.operand(Role::Src1)?.constant()?;
            Some(if subtracts { constant.wrapping_neg() } else { constant })
        };
        let (addend, is_half_done) = match (instruction.info().pointer_step?, self.is_half_done) {
            (PointerStep::Whole { subtracts }, false) if changed == self.pair => (constant(subtracts)?, false),
            (PointerStep::Low { subtracts }, false) if low => (constant(subtracts)?, true),
            (PointerStep::High { subtracts }, true) if high => (constant(subtracts)? << 32, false),
            (PointerStep::Extend, false) if high => (0, false),
            _ => return None,
        };
        *self = Self { value: self.value.wrapping_add(addend), is_half_done, is_used: false, ..*self };
        Some(())
    }
}
