//! Each generation's wait counters: what raises them, which accesses return in order, and how a wait is spelled.

use crate::analysis::facts::{Facts, Unit};
use crate::isa::{Family, Field, Format};
use crate::syntax::instruction::{count_in, wait_counters};

/// By gfx12's names. Before it, `vmcnt` is `Load` and `lgkmcnt` is `Ds`, and they also do the work of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    Load,
    Ds,
    Scalar,
    Sample,
    Bvh,
    Async,
    Tensor,
}

const COUNTERS: [(Counter, &str); 7] = [
    (Counter::Load, "loadcnt"),
    (Counter::Ds, "dscnt"),
    (Counter::Scalar, "kmcnt"),
    (Counter::Sample, "samplecnt"),
    (Counter::Bvh, "bvhcnt"),
    (Counter::Async, "asynccnt"),
    (Counter::Tensor, "tensorcnt"),
];

impl Counter {
    /// How many accesses it can count. When it is full, the next one waits for room.
    pub fn capacity(self, family: Family) -> u8 {
        match (self, family.generation()) {
            (Self::Load, ..9) | (Self::Ds, ..10) => 15,
            (Self::Scalar, _) => 31,
            (Self::Bvh, _) => 7,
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
pub fn queue_of(facts: &Facts) -> Option<Queue> {
    let (name, generation) = (facts.name(), facts.family().generation());
    let has = |part| name.contains(part);
    let from_gfx12 = |counter, before| if generation >= 12 { counter } else { before };
    let returns = facts.uses.iter().any(|it| it.writes);
    let (counter, order) = match facts.unit {
        Unit::ScalarMemory => (from_gfx12(Counter::Scalar, Counter::Ds), Order::Any),
        Unit::ScalarAlu if has("s_sendmsg_rtn") || has("s_get_barrier_state") => {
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
        // From gfx10 on, stores have a counter of their own, which no register waits on.
        Unit::VectorMemory if returns || facts.copies_lds || generation < 10 || name == "global_inv" => {
            (Counter::Load, Order::Memory)
        }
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

    /// What an instruction waits for.
    pub fn of(facts: &Facts) -> Self {
        let Some(name) = facts.name().strip_prefix("s_wait").filter(|_| facts.unit == Unit::ScalarAlu) else {
            return Self::NONE;
        };
        let immediate = facts.immediate();
        let field = |counter, mask| Self::on(counter, count_in(immediate, mask) as u8);
        match name {
            "cnt" => {
                let [(_, vmcnt), _, (_, lgkmcnt)] = wait_counters(facts.family());
                field(Counter::Load, vmcnt).and(field(Counter::Ds, lgkmcnt))
            }
            "cnt_vmcnt" => field(Counter::Load, 0x3f),
            "cnt_lgkmcnt" | "_storecnt_dscnt" => field(Counter::Ds, 0x3f),
            "_loadcnt_dscnt" => field(Counter::Load, 0x3f00).and(field(Counter::Ds, 0x3f)),
            "_idle" => Self([0; COUNTERS.len()]),
            _ => (COUNTERS.iter().find(|counter| name.strip_prefix('_') == Some(counter.1)))
                .map_or(Self::NONE, |&(counter, _)| field(counter, counter.capacity(facts.family()).into())),
        }
    }

    /// The instructions that wait so.
    pub fn lines(self, family: Family) -> Vec<String> {
        let counts = COUNTERS.into_iter().map(|(counter, name)| (counter, name, self.count(counter)));
        let counts = counts.filter(|&(.., count)| count != u8::MAX);
        if family.generation() >= 12 {
            return counts.map(|(_, name, count)| format!("s_wait_{name} {count}")).collect();
        }
        let old_name = |counter| if counter == Counter::Load { "vmcnt" } else { "lgkmcnt" };
        let fields: String = counts.map(|(counter, _, count)| format!(" {}({count})", old_name(counter))).collect();
        (!fields.is_empty()).then(|| format!("s_waitcnt{fields}")).into_iter().collect()
    }
}

/// How an instruction takes part in the counters.
#[derive(Clone, Copy, Debug)]
pub struct Counting {
    pub queue: Option<Queue>,
    pub wait: Wait,
    pub is_flat: bool,
    /// Whether it reads or writes LDS whatever its address. Swizzles and permutes do not.
    pub touches_lds: bool,
}

impl Counting {
    pub fn of(facts: &Facts) -> Self {
        let (name, queue) = (facts.name(), queue_of(facts));
        let is_exchange = name.contains("permute") || name.contains("swizzle") || name == "ds_nop";
        Self {
            queue,
            wait: Wait::of(facts),
            is_flat: facts.instruction.format() == Format::Flat && !name.contains("prefetch"),
            touches_lds: facts.copies_lds || queue == Some(LDS) && !is_exchange,
        }
    }
}
