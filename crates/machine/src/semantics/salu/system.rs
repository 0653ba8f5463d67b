//! Scalar instructions that reach beyond the registers: calls, barriers, traps, messages and hardware registers.

use wavestep_code::isa::info::Flow;
use wavestep_code::isa::layout::setreg::{RegisterWrite, selected_field};
use wavestep_code::isa::layout::{BitField, hardware as layout};
use wavestep_code::isa::{Family, Instruction, Role, scalar};

use super::definition::Definition;
use super::float;
use super::operands::Operands;
use crate::runtime::context::ExecutionContext;
use crate::runtime::events::EventKind;
use crate::semantics::float::Env;
use crate::state::address::{self, DOORBELL_MAP};
use crate::state::barrier::{CLUSTER, ClusterBarrier, Counts, WORKGROUP};
use crate::state::hwreg::at;
use crate::state::registers::RegisterFile;
use crate::state::trap::Cause;
use crate::state::wave::Wave;

/// Takes the first two sources.
pub type Function = fn(&mut System<'_, '_>, u64, u64);

#[derive(Clone, Copy, Debug)]
enum SystemKind {
    System(Function),
    /// Floating point goes this way since it may trap.
    Float(float::Function),
    FloatCompare(float::Function),
}

/// What most turns end with: the workgroup's own barrier, whole or split, or the wave's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meeting {
    SignalAndWait,
    Signal,
    Wait,
    End,
}

impl Meeting {
    fn of(instruction: &Instruction, operands: &Operands) -> Option<Self> {
        let is_own = operands.sources[0].as_constant().is_some_and(|id| i32::from(id as i16) == WORKGROUP);
        match instruction.name() {
            "s_barrier" => Some(Self::SignalAndWait),
            "s_barrier_signal" if is_own => Some(Self::Signal),
            "s_barrier_wait" if is_own => Some(Self::Wait),
            "s_endpgm" => Some(Self::End),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct SystemOp {
    kind: SystemKind,
    operands: Operands,
    /// Where its label is.
    target: u64,
    /// Whether execution never falls through it.
    pub is_final: bool,
    pub meeting: Option<Meeting>,
}

impl SystemOp {
    pub(super) fn new(function: Function, instruction: &Instruction, target: u64) -> Self {
        let is_final = matches!(instruction.info().flow, Flow::End | Flow::JumpTo | Flow::TrapReturn);
        let operands = Operands::new(instruction);
        let meeting = Meeting::of(instruction, &operands);
        Self { kind: SystemKind::System(function), operands, target, is_final, meeting }
    }

    pub(super) fn float(function: float::Function, instruction: &Instruction) -> Self {
        let kind = if instruction.operand(Role::Dst).is_none() { SystemKind::FloatCompare } else { SystemKind::Float };
        Self { kind: kind(function), operands: Operands::new(instruction), target: 0, is_final: false, meeting: None }
    }

    /// `next` is the address of the instruction after it.
    #[inline]
    pub fn execute(&self, context: &mut ExecutionContext<'_>, next: u64) {
        let registers = &mut context.wave().registers;
        let (a, b) = (self.operands.sources[0].read(registers), self.operands.sources[1].read(registers));
        match self.kind {
            SystemKind::System(function) => {
                let mut system = System { context, op: self, next, goes_to: Some(next) };
                function(&mut system, a, b);
                if let Some(pc) = system.goes_to {
                    context.go_on(pc);
                }
            }
            SystemKind::Float(function) | SystemKind::FloatCompare(function) => {
                let (env, c) = (Env::new(registers.mode), self.operands.sources[2].read(registers));
                let result = function(&env, [a, b, c, self.operands.old(registers)].map(|bits| bits as u32));
                self.operands.write(registers, result.into());
                if matches!(self.kind, SystemKind::FloatCompare(_)) {
                    registers.scalar[usize::from(scalar::SCC)] = result;
                }
                if registers.tracks_exceptions {
                    registers.exceptions |= env.raised();
                }
                context.raise(env.raised(), next);
            }
        }
    }
}

/// What an operation can reach.
pub struct System<'a, 'context> {
    context: &'a mut ExecutionContext<'context>,
    op: &'a SystemOp,
    next: u64,
    /// `None` if the operation has seen to the PC itself.
    goes_to: Option<u64>,
}

impl System<'_, '_> {
    fn wave(&mut self) -> &mut Wave {
        self.context.wave()
    }

    fn registers(&mut self) -> &mut RegisterFile {
        &mut self.wave().registers
    }

    fn scalar(&mut self, index: u16) -> &mut u32 {
        &mut self.registers().scalar[usize::from(index)]
    }

    fn result(&mut self, value: u64) {
        self.op.operands.write(&mut self.context.wave().registers, value);
    }

    fn time(&self) -> u64 {
        self.context.log.instructions
    }

    fn jump(&mut self, pc: u64) {
        self.goes_to = Some(pc & address::mask(self.registers().family()) & !3);
    }

    fn call(&mut self, pc: u64) {
        self.result(self.next);
        self.jump(pc);
        let (next, wave) = (self.next, self.wave());
        wave.calls.call(wave.pc, next);
    }

    fn jump_or_return(&mut self, pc: u64) {
        self.jump(pc);
        let to = self.goes_to.unwrap_or(pc);
        self.wave().calls.jump(to);
    }

    fn end(&mut self) {
        self.goes_to = None;
        self.context.end_wave();
    }

    fn branch_on_debug(&mut self, taken: fn(bool, bool) -> bool) {
        let status = self.wave().hardware.status;
        if taken(layout::COND_DBG_SYS.get(status) != 0, layout::COND_DBG_USER.get(status) != 0) {
            self.jump(self.op.target);
        }
    }

    fn get_register(&mut self, id: u8) -> u32 {
        self.context.group.waves[self.context.slot].get_register(id, &self.context.dispatch.settings, self.time())
    }

    fn set_register(&mut self, write: RegisterWrite) {
        let merged = write.after(Some(self.get_register(write.id)), u32::MAX).unwrap_or_default();
        self.context.group.waves[self.context.slot].set_register(write.id, merged);
    }

    fn set_mode(&mut self, field: BitField, value: u64) {
        let mode = &mut self.registers().mode;
        mode.bits = field.set(mode.bits, value) as u32;
    }

    fn set_halt(&mut self, immediate: u64) {
        let wave = self.wave();
        if immediate & 4 != 0 && wave.registers.family() >= Family::Gfx11 {
            wave.hardware.status =
                wave.hardware.status & !at(layout::FATAL_HALT, true) | at(layout::FATAL_HALT, immediate);
            wave.apply_halt();
        } else {
            wave.set_state(layout::HALT, immediate);
        }
    }

    /// Messages to the graphics pipeline, and that which frees the VGPRs, have no effect.
    fn send_message(&mut self, immediate: u64) {
        const INTERRUPT: u64 = 1;
        const GET_DOORBELL: u64 = 10;
        const GET_DDID: u64 = 11;
        let generation = self.registers().family().generation();
        match (immediate & if self.registers().features().message_operations { 0xf } else { 0xff }, generation) {
            (INTERRUPT, _) => {
                let (pc, m0) = (self.wave().pc, *self.scalar(scalar::M0));
                self.context.report(pc, EventKind::Interrupt { m0 });
            }
            (GET_DOORBELL, 9 | 10) => *self.scalar(scalar::EXEC) = self.context.device.host.doorbell,
            (GET_DDID, 10) => *self.scalar(scalar::EXEC) = 0,
            _ => {}
        }
    }

    fn answer(&self, message: u64) -> u64 {
        const GET_DOORBELL: u64 = 128;
        const GET_TMA: u64 = 130;
        const GET_REALTIME: u64 = 131;
        const GET_TBA: u64 = 133;
        const GET_TBA_TO_PC: u64 = 134;
        let handler = self.context.device.code.trap_handler.unwrap_or(0);
        match message & 0xff {
            GET_DOORBELL => self.context.device.host.doorbell.into(),
            GET_TMA => DOORBELL_MAP >> 8,
            GET_REALTIME => self.time(),
            GET_TBA => handler >> 8,
            GET_TBA_TO_PC => handler,
            _ => 0,
        }
    }

    /// A barrier's id and member count. M0 holds both, and a constant only the id.
    fn barrier(&self, operand: u64) -> (i32, u8) {
        match self.op.operands.sources[0].first_register() {
            Some(_) => ((operand & 31) as i32, (operand >> 16 & 0x7f) as u8),
            None => ((operand as i16).into(), 0),
        }
    }

    fn barrier_counts(&self, operand: u64) -> Option<Counts> {
        match self.barrier(operand).0 {
            CLUSTER => self.context.cluster.as_ref().map(|barrier| barrier.counts()),
            id => self.context.group.barrier_counts(id),
        }
    }

    fn wait(&mut self, id: i32) {
        if id != CLUSTER || self.context.cluster.is_some() {
            self.wave().barriers.wait(id);
        }
    }

    fn signal(&mut self, (id, members): (i32, u8)) {
        if id == CLUSTER {
            self.context.effects.cluster_signalled = self.context.cluster.is_some();
            return self.context.tell_cluster(ClusterBarrier::signal);
        }
        let completed = self.context.group.signal_barrier(self.context.slot, id, members);
        (self.context.effects.barrier_signalled, self.context.effects.barrier_completed) = (id >= WORKGROUP, completed);
    }

    fn set_exec(&mut self, exec: u64) {
        self.registers().write_mask(scalar::EXEC, exec);
    }

    /// Runs the side with fewer lanes first, and keeps the other on a stack in the first SGPRs.
    fn fork(&mut self, mask: u64, target: u64) {
        let exec = self.registers().exec();
        let (passing, failing) = ((exec & mask, target), (exec & !mask, self.next));
        let (now, later) = match () {
            _ if passing.0 == exec => return self.jump(target),
            _ if failing.0 == exec => return,
            _ if failing.0.count_ones() < passing.0.count_ones() => (failing, passing),
            _ => (passing, failing),
        };
        let depth = layout::CSP.get(self.registers().mode.bits);
        let entry = [later.0, later.0 >> 32, later.1, later.1 >> 32].map(|word| word as u32);
        self.registers().scalar[4 * depth as usize..][..4].copy_from_slice(&entry);
        self.set_mode(layout::CSP, depth + 1);
        self.set_exec(now.0);
        self.jump(now.1);
    }

    fn join(&mut self, saved_depth: u64) {
        let depth = layout::CSP.get(self.registers().mode.bits);
        if depth != saved_depth {
            let top = (depth + 7) % 8;
            let [exec, pc] = [0, 2].map(|word| self.registers().scalar_pair(4 * top as u16 + word));
            self.set_mode(layout::CSP, top);
            self.set_exec(exec);
            self.jump(pc);
        }
    }

    fn begin_subvector_loop(&mut self) {
        match (*self.scalar(scalar::EXEC), *self.scalar(scalar::EXEC + 1)) {
            (0, 0) => self.jump(self.op.target),
            (0, _) => self.result(0),
            (_, high) => {
                self.result(high.into());
                *self.scalar(scalar::EXEC + 1) = 0;
            }
        }
    }

    fn end_subvector_loop(&mut self) {
        let saved = self.op.operands.old(&self.context.wave().registers) as u32;
        if *self.scalar(scalar::EXEC + 1) != 0 {
            *self.scalar(scalar::EXEC) = saved;
        } else if saved != 0 {
            let low = std::mem::take(self.scalar(scalar::EXEC));
            self.result(low.into());
            *self.scalar(scalar::EXEC + 1) = saved;
            self.jump(self.op.target);
        }
    }
}

pub const ROWS: &[Definition<Function>] = &[
    ("s_endpgm s_endpgm_saved s_endpgm_ordered_ps_done", "Ends the wave.", |x, _, _| x.end()),
    ("s_setkill", "Ends the wave if the operand's lowest bit is set.", |x, a, _| {
        if a & 1 != 0 {
            x.end();
        }
    }),
    ("s_getpc_b64 s_get_pc_i64", "Gives the address of the next instruction.", |x, _, _| x.result(x.next)),
    ("s_setpc_b64 s_set_pc_i64", "Jumps to the address in the source.", |x, a, _| x.jump_or_return(a)),
    ("s_swappc_b64 s_swap_pc_i64", "Calls the address in the source, saving the return address.", |x, a, _| x.call(a)),
    ("s_call_b64 s_call_i64", "Calls the label, saving the return address.", |x, _, _| x.call(x.op.target)),
    ("s_add_pc_i64", "Jumps by the source's bytes from the next instruction.", |x, a, _| {
        x.jump(x.next.wrapping_add(a))
    }),
    ("s_cbranch_cdbgsys", "Jumps if the system's debug flag is set.", |x, _, _| x.branch_on_debug(|system, _| system)),
    ("s_cbranch_cdbguser", "Jumps if the user's debug flag is set.", |x, _, _| x.branch_on_debug(|_, user| user)),
    ("s_cbranch_cdbgsys_or_user", "Jumps if either debug flag is set.", |x, _, _| x.branch_on_debug(|a, b| a || b)),
    ("s_cbranch_cdbgsys_and_user", "Jumps if both debug flags are set.", |x, _, _| x.branch_on_debug(|a, b| a && b)),
    (
        "s_cbranch_i_fork",
        "Sends the mask's lanes to the label and the others on, one side after the other.",
        |x, a, _| x.fork(a, x.op.target),
    ),
    (
        "s_cbranch_g_fork",
        "Sends the mask's lanes to the address and the others on, one side after the other.",
        |x, a, b| x.fork(a, b),
    ),
    ("s_cbranch_join", "Goes to the side of a fork that has not run yet, or on if both have.", |x, a, _| x.join(a)),
    ("s_subvector_loop_begin", "Starts a loop that runs a wave64 one half at a time.", |x, _, _| {
        x.begin_subvector_loop()
    }),
    ("s_subvector_loop_end", "Loops back for the upper half of a wave64, or restores EXEC.", |x, _, _| {
        x.end_subvector_loop()
    }),
    ("s_barrier", "Waits until every wave of the workgroup has reached a barrier or ended.", |x, _, _| {
        x.signal((WORKGROUP, 0));
        x.wave().barriers.wait(WORKGROUP);
    }),
    ("s_barrier_signal", "Tells a barrier that this wave has arrived, without waiting.", |x, a, _| {
        x.signal(x.barrier(a))
    }),
    (
        "s_barrier_signal_isfirst",
        "Tells a barrier that this wave has arrived. SCC says whether it is the first.",
        |x, a, _| {
            let counts = x.barrier_counts(a);
            *x.scalar(scalar::SCC) = counts.is_some_and(|counts| counts.signals == 0).into();
            x.signal(x.barrier(a));
        },
    ),
    (
        "s_barrier_wait",
        "Waits until all of a barrier's waves, or a cluster's workgroups, have signalled it.",
        |x, a, _| x.wait((a as i16).into()),
    ),
    ("s_barrier_init", "Sets how many waves a named barrier waits for, from M0[22:16].", |x, a, _| {
        let members = (*x.scalar(scalar::M0) >> 16 & 0x7f) as u8;
        x.context.group.init_barrier(x.barrier(a).0, members);
    }),
    ("s_barrier_join", "Makes this the named barrier that the wave waits for.", |x, a, _| {
        let (id, _) = x.barrier(a);
        x.wave().barriers.join(id);
    }),
    (
        "s_barrier_leave",
        "Takes the wave out of its named barrier. SCC says whether it was the last member.",
        |x, _, _| *x.scalar(scalar::SCC) = x.context.group.leave_barrier(x.context.slot).into(),
    ),
    (
        "s_get_barrier_state",
        "Gives a barrier's valid bit, its members from bit 4 and its signals from bit 16.",
        |x, a, _| {
            let counts = x.barrier_counts(a);
            x.result(counts.map_or(0, |counts| 1 | u64::from(counts.members) << 4 | u64::from(counts.signals) << 16));
        },
    ),
    ("s_sleep s_sleep_var s_monitor_sleep", "Sleeps for a while, so that other waves run.", |x, _, _| {
        x.context.sleeps = true
    }),
    ("s_setprio", "Sets the wave's priority, from 0 to 3.", |x, a, _| x.wave().set_state(layout::USER_PRIORITY, a)),
    (
        "s_trap",
        "Enters the trap handler, which finds this instruction's address and the id in ttmp[0:1].",
        |x, a, _| {
            let id = a as u8 & if x.registers().family() < Family::Gfx12 { 0xff } else { 0xf };
            x.goes_to = None;
            x.context.trap(Cause::Trap { id }, x.next);
        },
    ),
    ("s_rfe_b64 s_rfe_i64 s_rfe_restore_b64", "Leaves the trap handler for the address in the source.", |x, a, _| {
        x.context.leave_handler(a);
        x.goes_to = Some(x.wave().pc);
    }),
    (
        "s_sethalt",
        "Halts the wave if the operand's lowest bit is set: in a trap handler, once that returns.",
        |x, a, _| x.set_halt(a),
    ),
    ("s_sendmsg", "Sends a message, such as an interrupt of the host with M0.", |x, a, _| x.send_message(a)),
    ("s_sendmsghalt", "Sends a message, and halts the wave.", |x, a, _| {
        x.send_message(a);
        x.set_halt(1);
    }),
    ("s_sendmsg_rtn_b32 s_sendmsg_rtn_b64", "Sends a message, and receives its answer.", |x, a, _| {
        x.result(x.answer(a))
    }),
    ("s_getreg_b32", "Reads a bit field of a hardware register.", |x, a, _| {
        let (id, field) = selected_field(a as u32);
        let value = field.get(x.get_register(id));
        x.result(value);
    }),
    ("s_setreg_b32", "Writes a bit field of a hardware register.", |x, a, b| {
        x.set_register(RegisterWrite::from_register(a as u32, Some(b as u32)))
    }),
    (
        "s_setreg_imm32_b32",
        "Writes a bit field of a hardware register. On gfx1250, a write to MODE also takes the VGPR-MSB mode from bits \
         19:12 of the constant.",
        |x, a, b| x.set_register(RegisterWrite::from_constant(x.context.dispatch.settings.isa, a as u32, b as u32)),
    ),
    (
        "s_setvskip",
        "Skips vector instructions from now on if the numbered bit of the first source is set.",
        |x, a, b| x.set_mode(layout::VSKIP, a >> (b & 31)),
    ),
    (
        "s_memtime s_memrealtime s_get_shader_cycles_u64",
        "Reads a 64-bit clock, which here counts the instructions of all waves.",
        |x, _, _| x.result(x.time()),
    ),
    ("s_get_waveid_in_workgroup", "Gives the wave's number in its workgroup.", |x, _, _| {
        x.result(x.context.slot as u64)
    }),
];
