//! Each generation's wait counters: what raises them, which accesses return in order, and how a wait is spelled.

use crate::analysis::instruction_info::{InstructionInfo, Unit};
pub use crate::isa::info::Counter;
use crate::isa::info::{BarrierAction, Class, Flow, Waits};
use crate::isa::{Family, Field};
use crate::syntax::instruction::{count_in, dependency_counters, wait_counters};

const COUNTERS: [(Counter, &str); 12] = [
    (Counter::Load, "loadcnt"),
    (Counter::Export, "expcnt"),
    (Counter::Ds, "dscnt"),
    (Counter::Store, "storecnt"),
    (Counter::Scalar, "kmcnt"),
    (Counter::Sample, "samplecnt"),
    (Counter::Bvh, "bvhcnt"),
    (Counter::Async, "asynccnt"),
    (Counter::Tensor, "tensorcnt"),
    (Counter::Translation, "xcnt"),
    (Counter::ValuResult, "depctr_va_vdst"),
    (Counter::AccessSource, "depctr_vm_vsrc"),
];

/// How many accesses a counter can count. When it is full, the next one waits for room.
pub fn capacity(counter: Counter, family: Family) -> u8 {
    let [(_, vmcnt), _, (_, lgkmcnt)] = wait_counters(family);
    match counter {
        Counter::Load => count_in(u32::MAX, vmcnt) as u8,
        Counter::Ds => count_in(u32::MAX, lgkmcnt) as u8,
        Counter::Scalar => 31,
        Counter::Bvh | Counter::Export | Counter::AccessSource => 7,
        Counter::ValuResult => 15,
        _ => 63,
    }
}

/// The accesses of one queue finish in the order of their issue. Those of different queues do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Scalar memory and messages, which finish in any order.
    Any,
    Memory,
    Lds,
    Gds,
    FromLds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Queue {
    pub counter: Counter,
    pub order: Order,
}

pub const LDS: Queue = Queue { counter: Counter::Ds, order: Order::Lds };

/// The queue that an instruction joins. For a flat one, that for its lanes outside LDS.
pub(super) fn queue_of(inst: &InstructionInfo) -> Option<Queue> {
    let features = inst.features();
    let own_or = |counter, shared| if features.split_counters { counter } else { shared };
    let returns = inst.uses.iter().any(|it| it.writes);
    let (counter, order) = match inst.info().counter {
        Some(Counter::Scalar) => (own_or(Counter::Scalar, Counter::Ds), Order::Any),
        Some(Counter::Ds) if inst.instruction.modifier(Field::Gds) != 0 => (Counter::Ds, Order::Gds),
        Some(counter @ (Counter::Ds | Counter::Export)) => (counter, Order::Lds),
        Some(Counter::Async) if inst.class() == Class::StoreFromLds => (Counter::Async, Order::FromLds),
        Some(counter @ (Counter::Bvh | Counter::Sample)) => (own_or(counter, Counter::Load), Order::Memory),
        Some(Counter::Store) | None if inst.unit == Unit::VectorMemory && (returns || !features.store_counter) => {
            (Counter::Load, Order::Memory)
        }
        counter => (counter?, Order::Memory),
    };
    Some(Queue { counter, order })
}

/// For each counter, how many accesses may still be in flight once a wait is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait([u8; COUNTERS.len()]);

impl Default for Wait {
    fn default() -> Self {
        Self::NONE
    }
}

impl Wait {
    pub const NONE: Self = Self([u8::MAX; COUNTERS.len()]);

    pub fn on(counter: Counter, count: u8) -> Self {
        let mut wait = Self::NONE;
        wait.0[counter as usize] = count;
        wait
    }

    pub fn count(self, counter: Counter) -> u8 {
        self.0[counter as usize]
    }

    /// A wait that does the work of both.
    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].min(other.0[index])))
    }

    /// What an instruction waits for before it runs.
    pub(super) fn of(inst: &InstructionInfo) -> Self {
        match inst.info().waits {
            Some(waits) => Self::of_operand(waits, inst),
            None if inst.instruction.takes(Field::WaitExp) => {
                Self::on(Counter::Export, inst.instruction.modifier(Field::WaitExp) as u8)
            }
            None if ends_translation(inst) => Self::on(Counter::Translation, 0),
            None => Self::NONE,
        }
    }

    fn of_operand(waits: Waits, inst: &InstructionInfo) -> Self {
        const LOW_COUNT: u32 = 0x003f;
        const HIGH_COUNT: u32 = 0x3f00;
        let (family, immediate) = (inst.family(), inst.immediate());
        let field = |counter, mask| Self::on(counter, count_in(immediate, mask) as u8);
        match waits {
            Waits::Legacy => {
                let [(_, vmcnt), (_, expcnt), (_, lgkmcnt)] = wait_counters(family);
                field(Counter::Load, vmcnt).and(field(Counter::Export, expcnt)).and(field(Counter::Ds, lgkmcnt))
            }
            Waits::Idle => Self([0; COUNTERS.len()]),
            Waits::Alu => {
                // A field with all its bits set waits for nothing.
                let fields = dependency_counters(family).iter().filter(|&&(_, mask)| immediate & mask != mask);
                let known = fields.filter_map(|it| Some(field(COUNTERS.iter().find(|own| own.1 == it.0)?.0, it.1)));
                known.fold(Self::NONE, Self::and)
            }
            Waits::One(counter) => field(counter, capacity(counter, family).into()),
            Waits::AndDs(counter) => field(counter, HIGH_COUNT).and(field(Counter::Ds, LOW_COUNT)),
            Waits::Event => Self::NONE,
        }
    }

    /// The instructions that wait so.
    pub fn lines(self, family: Family) -> Vec<String> {
        let counts = COUNTERS.into_iter().map(|(counter, name)| (counter, name, self.count(counter)));
        let counts = counts.filter(|&(.., count)| count != u8::MAX);
        if family.features().split_counters {
            let (of_alu, own): (Vec<_>, Vec<_>) = counts.partition(|(_, name, _)| name.starts_with("depctr_"));
            let fields: String = of_alu.iter().map(|(_, name, count)| format!(" {name}({count})")).collect();
            let lines = own.iter().map(|(_, name, count)| format!("s_wait_{name} {count}"));
            return lines.chain((!fields.is_empty()).then(|| format!("s_wait_alu{fields}"))).collect();
        }
        let field = |(counter, name, count)| match counter {
            Counter::Load => format!(" vmcnt({count})"),
            Counter::Ds => format!(" lgkmcnt({count})"),
            _ => format!(" {name}({count})"),
        };
        let fields: String = counts.map(field).collect();
        (!fields.is_empty()).then(|| format!("s_waitcnt{fields}")).into_iter().collect()
    }
}

/// Whether gfx1250 finishes all address translation by itself before this instruction.
fn ends_translation(inst: &InstructionInfo) -> bool {
    use Class::*;
    let info = inst.info();
    let is_barrier = info.barrier.is_some_and(|it| !matches!(it, BarrierAction::GetState | BarrierAction::Wake));
    let is_branch = info.class == Branch && info.flow != Flow::End;
    inst.features().translation_counter
        && (is_branch || is_barrier || matches!(info.class, SetReg | GetReg | SetVgprMsb | Message))
}
