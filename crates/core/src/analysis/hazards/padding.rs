//! The instructions that fix a hazard.

use crate::analysis::instruction_info::{InstructionInfo, Unit};
use crate::analysis::waits::{Counter, Wait};
use crate::isa::info::{Class, Waits};
use crate::isa::{Errata, Family, Format, Hazards, Registers, Role};
use crate::syntax::instruction::dependency_counters;

/// What counts toward the distance between two instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitStateKind {
    /// Any instruction is one wait state, and `s_nop N` is N + 1.
    AnyInstruction,
    /// Only vector ALU instructions count, `v_nop` among them.
    Valu,
}

impl WaitStateKind {
    /// From gfx10 on, the hardware inserts wait states itself.
    pub fn of(family: Family) -> Self {
        if family.features().hazards.contains(Hazards::WAIT_STATES) { Self::AnyInstruction } else { Self::Valu }
    }

    /// How many of these an instruction is.
    pub fn worth_of(self, inst: &InstructionInfo) -> u8 {
        match self {
            Self::AnyInstruction if inst.class() == Class::Nop => (inst.immediate() & 15) as u8 + 1,
            Self::AnyInstruction => 1,
            Self::Valu if discards_v_nop(inst) && inst.class() == Class::ValuNop => 0,
            Self::Valu => u8::from(inst.unit == Unit::VectorAlu),
        }
    }
}

/// LLVM notes that gfx10.1 discards it too early to count.
fn discards_v_nop(inst: &InstructionInfo) -> bool {
    inst.features().errata.contains(Errata::RDNA1)
}

bitflags::bitflags! {
    /// What ends a hazard at any distance. Most are a wait until one of the ALU's dependency counters is 0.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Mitigations: u16 {
        const SA_SDST = 1;
        const VA_VDST = 1 << 1;
        const VA_SDST = 1 << 2;
        const VA_SSRC = 1 << 3;
        const VA_VCC = 1 << 4;
        const VM_VSRC = 1 << 5;
        const ALL_COUNTERS = (1 << 6) - 1;
        /// Any scalar instruction that computes something.
        const SCALAR_OPERATION = 1 << 6;
        /// A wait for all stores.
        const STORE_WAIT = 1 << 7;
    }
}

const COUNTERS: [(Mitigations, &str); 6] = [
    (Mitigations::SA_SDST, "depctr_sa_sdst"),
    (Mitigations::VA_VDST, "depctr_va_vdst"),
    (Mitigations::VA_SDST, "depctr_va_sdst"),
    (Mitigations::VA_SSRC, "depctr_va_ssrc"),
    (Mitigations::VA_VCC, "depctr_va_vcc"),
    (Mitigations::VM_VSRC, "depctr_vm_vsrc"),
];

impl Mitigations {
    /// Those that an instruction is, given what it waits for.
    pub fn of(inst: &InstructionInfo, wait: Wait) -> Self {
        let is_zero = |name: &str| {
            let mut fields = dependency_counters(inst.family()).iter();
            fields.any(|&(field, mask)| field == name && inst.immediate() & mask == 0)
        };
        let mut mitigations = match inst.info().waits {
            Some(Waits::Alu) => COUNTERS.iter().filter(|it| is_zero(it.1)).map(|it| it.0).collect(),
            Some(Waits::Idle) => Self::all(),
            _ if matches!(inst.class(), Class::Wait | Class::Version) => Self::empty(),
            _ if inst.unit == Unit::ScalarAlu && inst.instruction.format() != Format::Sopp => Self::SCALAR_OPERATION,
            _ => Self::empty(),
        };
        mitigations.set(Self::STORE_WAIT, wait.count(Counter::Store) == 0);
        mitigations
    }

    fn lines(self, family: Family) -> impl Iterator<Item = String> {
        let mnemonic = if family.features().split_counters { "s_wait_alu" } else { "s_waitcnt_depctr" };
        let fields: String = match self.contains(Self::ALL_COUNTERS) {
            true => " 0".into(),
            false => COUNTERS.iter().filter(|it| self.contains(it.0)).map(|it| format!(" {}(0)", it.1)).collect(),
        };
        let lines = [
            self.intersects(Self::ALL_COUNTERS).then(|| format!("{mnemonic}{fields}")),
            self.contains(Self::SCALAR_OPERATION).then(|| "s_mov_b32 null, 0".into()),
            self.contains(Self::STORE_WAIT).then(|| "s_waitcnt_vscnt null, 0".into()),
        ];
        lines.into_iter().flatten()
    }
}

/// What must go before an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Padding {
    pub wait_states: u8,
    pub valus: u8,
    /// Where `v_nop` is no wait state, a move of this VGPR to itself is.
    pub moved: Option<Registers>,
    pub mitigations: Mitigations,
}

impl Padding {
    pub const fn of(mitigations: Mitigations) -> Self {
        Self { wait_states: 0, valus: 0, moved: None, mitigations }
    }

    pub const fn of_wait_states(wait_states: u8) -> Self {
        Self { wait_states, ..Self::of(Mitigations::empty()) }
    }

    /// As many wait states as this instruction's target counts.
    pub fn of_distance(inst: &InstructionInfo, count: u8) -> Self {
        let moved = inst.get(Role::Src0).filter(|_| discards_v_nop(inst)).map(|source| source.registers);
        match WaitStateKind::of(inst.family()) {
            WaitStateKind::AnyInstruction => Self::of_wait_states(count),
            WaitStateKind::Valu => Self { valus: count, moved, ..Self::of(Mitigations::empty()) },
        }
    }

    /// Padding that does the work of both.
    pub fn and(self, other: Self) -> Self {
        Self {
            wait_states: self.wait_states.max(other.wait_states),
            valus: self.valus.max(other.valus),
            moved: self.moved.or(other.moved),
            mitigations: self.mitigations | other.mitigations,
        }
    }

    pub fn lines(self, family: Family) -> Vec<String> {
        let longest_nop = family.features().longest_nop;
        let nop = |done: u8| format!("s_nop {}", (self.wait_states - done).min(longest_nop) - 1);
        let nops = (0..self.wait_states).step_by(longest_nop.into()).map(nop);
        let valu = self.moved.map_or("v_nop".into(), |register| format!("v_mov_b32 {register}, {register}"));
        self.mitigations.lines(family).chain(nops).chain(vec![valu; self.valus.into()]).collect()
    }
}
