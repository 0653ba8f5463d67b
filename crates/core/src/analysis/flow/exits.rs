//! Works out where each instruction leads, through PC arithmetic too.

use super::{Exit, Flow};
use crate::isa::{Instruction, Registers, Role, Value};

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
pub fn resolve(flow: &mut Flow) -> Vec<u64> {
    let mut links = vec![LINK];
    for index in 0..flow.nodes.len() {
        let Some(instruction) = flow.nodes[index].instruction else { continue };
        if let Some(target) = direct_target(flow, index, &instruction) {
            flow.nodes[target].is_target = true;
        }
        if is_call(instruction.name()) {
            links.extend(registers(&instruction, Role::Dst).filter(|pair| !links.contains(pair)));
        }
    }
    let mut pointers = Pointers::default();
    for index in 0..flow.nodes.len() {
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

fn is_call(name: &str) -> bool {
    matches!(name, "s_call_b64" | "s_call_i64" | "s_swappc_b64" | "s_swap_pc_i64")
}

fn registers(instruction: &Instruction, role: Role) -> Option<Registers> {
    instruction.operand(role)?.registers()
}

fn direct_target(flow: &Flow, index: usize, instruction: &Instruction) -> Option<usize> {
    let distance = match instruction.name() {
        "s_add_pc_i64" => signed_constant(instruction, Role::Src0)?.wrapping_add(instruction.size() as i64),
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
    if !instruction.format().is_scalar_alu() {
        return Exit::Next;
    }
    let direct = direct_target(flow, index, instruction);
    let source = registers(instruction, Role::Src0);
    let mut indirect = || flow.index_at(pointers.jump_through(source?)?);
    let lost = Exit::Unresolved { conditional: false };
    match instruction.name() {
        "s_endpgm" | "s_endpgm_saved" | "s_endpgm_ordered_ps_done" | "s_code_end" => Exit::End,
        "s_rfe_b64" | "s_rfe_i64" | "s_rfe_restore_b64" => Exit::Return,
        "s_branch" | "s_add_pc_i64" => direct.map_or(lost, Exit::Jump),
        "s_setpc_b64" | "s_set_pc_i64" => {
            let returns = source.is_some_and(|pair| links.contains(&pair));
            indirect().map_or(if returns { Exit::Return } else { lost }, Exit::Jump)
        }
        name if is_call(name) => Exit::Call(direct.or_else(indirect)),
        "s_cbranch_g_fork" | "s_cbranch_i_fork" | "s_cbranch_join" => Exit::Unresolved { conditional: true },
        _ if instruction.branch_distance().is_some() => {
            direct.map_or(Exit::Unresolved { conditional: true }, Exit::Branch)
        }
        _ => Exit::Next,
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
        if matches!(instruction.name(), "s_getpc_b64" | "s_get_pc_i64")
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
        let constant = || instruction.operand(Role::Src1)?.constant();
        let (addend, is_half_done) = match (instruction.name(), self.is_half_done) {
            ("s_add_nc_u64", false) if changed == self.pair => (constant()?, false),
            ("s_add_u32" | "s_add_co_u32", false) if low => (constant()?, true),
            ("s_sub_u32" | "s_sub_co_u32", false) if low => (constant()?.wrapping_neg(), true),
            ("s_addc_u32" | "s_add_co_ci_u32", true) if high => (constant()? << 32, false),
            ("s_subb_u32" | "s_sub_co_ci_u32", true) if high => ((constant()? << 32).wrapping_neg(), false),
            // gfx12 reads only 48 bits of the PC.
            ("s_sext_i32_i16", false) if high => (0, false),
            _ => return None,
        };
        *self = Self { value: self.value.wrapping_add(addend), is_half_done, is_used: false, ..*self };
        Some(())
    }
}
