//! Each generation's wait counters: what raises them, which accesses return in order, and how a wait is spelled.

use super::expert::Pipes;
use super::sources::Hold;
use crate::analysis::facts::{Facts, Unit};
use crate::isa::{Family, Field, Format, Role};
use crate::syntax::instruction::{count_in, dependency_counters, wait_counters};

/// By gfx12's names. Before it, `vmcnt` is `Load` and `lgkmcnt` is `Ds`, and they also do the work of most others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counter {
    Load,
    Export,
    Ds,
    Store,
    Scalar,
    Sample,
    Bvh,
    Async,
    Tensor,
    /// gfx1250's accesses whose addresses are not yet translated.
    Translation,
    /// The two that gfx12's expert scheduling mode leaves to `s_wait_alu`: vector ALU instructions that have not written
    /// their results, and accesses that have not read their VGPRs.
    ValuResult,
    AccessSource,
}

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

impl Counter {
    /// How many accesses it can count. When it is full, the next one waits for room.
    pub fn capacity(self, family: Family) -> u8 {
        match (self, family.generation()) {
            (Self::Load, ..9) | (Self::Ds, ..10) => 15,
            (Self::Scalar, _) => 31,
            (Self::Bvh | Self::Export | Self::AccessSource, _) => 7,
            (Self::ValuResult, _) => 15,
            _ => 63,
        }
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
fn queue_of(facts: &Facts) -> Option<Queue> {
    let (name, generation) = (facts.name(), facts.family().generation());
    let has = |part| name.contains(part);
    let from_gfx12 = |counter, before| if generation >= 12 { counter } else { before };
    let returns = facts.uses.iter().any(|it| it.writes);
    let (counter, order) = match facts.unit {
        Unit::ScalarMemory => (from_gfx12(Counter::Scalar, Counter::Ds), Order::Any),
        Unit::ScalarAlu if ["s_sendmsg_rtn", "s_get_barrier_state", "_isfirst"].into_iter().any(has) => {
            (from_gfx12(Counter::Scalar, Counter::Ds), Order::Any)
        }
        Unit::Ds if facts.instruction.modifier(Field::Gds) != 0 => (Counter::Ds, Order::Gds),
        Unit::Ds if has("_async_") => return None,
        Unit::Ds => (Counter::Ds, Order::Lds),
        Unit::VectorMemory if has("tensor_") => (Counter::Tensor, Order::Memory),
        Unit::VectorMemory if has("_async_from_") => (Counter::Async, Order::FromLds),
        Unit::VectorMemory if has("_async_to_") => (Counter::Async, Order::Memory),
        Unit::VectorMemory if has("_bvh") => (from_gfx12(Counter::Bvh, Counter::Load), Order::Memory),
        Unit::VectorMemory if ["_sample", "_gather", "_get_lod", "_msaa_load"].into_iter().any(has) => {
            (from_gfx12(Counter::Sample, Counter::Load), Order::Memory)
        }
        Unit::VectorMemory if returns || facts.copies_lds || generation < 10 || name == "global_inv" => {
            (Counter::Load, Order::Memory)
        }
        Unit::VectorMemory if facts.get(Role::Data).is_some() => (Counter::Store, Order::Memory),
        Unit::Graphics if facts.instruction.format() == Format::LdsDirect => (Counter::Export, Order::Lds),
        _ => return None,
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
    fn of(facts: &Facts) -> Self {
        match facts.name().strip_prefix("s_wait") {
            Some(suffix) => Self::by_name(suffix, facts),
            None if facts.instruction.takes(Field::WaitExp) => {
                Self::on(Counter::Export, facts.instruction.modifier(Field::WaitExp) as u8)
            }
            None if ends_translation(facts) => Self::on(Counter::Translation, 0),
            None => Self::NONE,
        }
    }

    /// `suffix` is what follows `s_wait` in the mnemonic.
    fn by_name(suffix: &str, facts: &Facts) -> Self {
        const LOW_COUNT: u32 = 0x003f;
        const HIGH_COUNT: u32 = 0x3f00;
        let (family, immediate) = (facts.family(), facts.immediate());
        let field = |counter, mask| Self::on(counter, count_in(immediate, mask) as u8);
        let alone = |counter: Counter| field(counter, counter.capacity(family).into());
        match suffix {
            "cnt" if family.generation() < 12 => {
                let [(_, vmcnt), (_, expcnt), (_, lgkmcnt)] = wait_counters(family);
                field(Counter::Load, vmcnt).and(field(Counter::Export, expcnt)).and(field(Counter::Ds, lgkmcnt))
            }
            // gfx12 keeps `s_waitcnt` as another name for this, and ignores its operand.
            "cnt" | "_idle" => Self([0; COUNTERS.len()]),
            "_alu" => {
                // A field with all its bits set waits for nothing.
                let fields = dependency_counters(family).iter().filter(|&&(_, mask)| immediate & mask != mask);
                let known = fields.filter_map(|it| Some(field(COUNTERS.iter().find(|own| own.1 == it.0)?.0, it.1)));
                known.fold(Self::NONE, Self::and)
            }
            "cnt_vmcnt" => alone(Counter::Load),
            "cnt_vscnt" => alone(Counter::Store),
            "cnt_expcnt" => alone(Counter::Export),
            "cnt_lgkmcnt" => alone(Counter::Ds),
            "_loadcnt_dscnt" => field(Counter::Load, HIGH_COUNT).and(field(Counter::Ds, LOW_COUNT)),
            "_storecnt_dscnt" => field(Counter::Store, HIGH_COUNT).and(field(Counter::Ds, LOW_COUNT)),
            _ => (COUNTERS.iter().find(|(_, name)| suffix.strip_prefix('_') == Some(name)))
                .map_or(Self::NONE, |&(counter, _)| alone(counter)),
        }
    }

    /// The instructions that wait so.
    pub fn lines(self, family: Family) -> Vec<String> {
        let counts = COUNTERS.into_iter().map(|(counter, name)| (counter, name, self.count(counter)));
        let counts = counts.filter(|&(.., count)| count != u8::MAX);
        if family.generation() >= 12 {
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
fn ends_translation(facts: &Facts) -> bool {
    const STEMS: [&str; 7] = ["s_setreg", "s_getreg", "s_set_vgpr_msb", "s_sendmsg", "s_barrier", "s_trap", "s_add_pc"];
    let is_branch = || facts.instruction.branch_distance().is_some() || facts.jumps_far();
    facts.family() == Family::Gfx1250 && facts.unit == Unit::ScalarAlu && (is_branch() || facts.is_named(&STEMS))
}

/// How an instruction takes part in the counters.
#[derive(Clone, Copy, Debug)]
pub struct Counting {
    pub queue: Option<Queue>,
    pub wait: Wait,
    pub hold: Option<Hold>,
    /// Where it runs, if gfx12's expert scheduling mode concerns it.
    pub pipes: Pipes,
    pub is_flat: bool,
    /// Whether it reads or writes LDS whatever its address. Swizzles and permutes do not.
    pub touches_lds: bool,
    /// Whether it is `s_barrier` or `s_barrier_wait`.
    pub waits_at_barrier: bool,
}

impl Counting {
    pub fn of(facts: &Facts) -> Self {
        let (name, queue) = (facts.name(), queue_of(facts));
        Self {
            queue,
            wait: Wait::of(facts),
            hold: Hold::of(facts),
            pipes: Pipes::of(facts),
            is_flat: facts.instruction.format() == Format::Flat && !name.contains("prefetch"),
            touches_lds: facts.copies_lds || queue == Some(LDS) && !facts.is_exchange() && name != "ds_nop",
            waits_at_barrier: matches!(name, "s_barrier" | "s_barrier_wait"),
        }
    }
}
