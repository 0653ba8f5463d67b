//! What each instruction is, as data: a row of `tables/info.txt`. Code outside the tables of meanings asks an
//! instruction's [`Info`], and never looks at its name.

mod class;
mod flags;
mod matrix;
mod memory;
#[cfg(test)]
mod tests;

use serde::de::{DeserializeOwned, IntoDeserializer};

pub use self::class::{BarrierAction, Class, Counter, Flow, Indexing, PointerStep, Rate, Unit, Waits};
pub use self::flags::Flags;
pub use self::matrix::{MatrixInfo, MatrixType};
pub use self::memory::{AtomicOp, Element, MemoryInfo, Part, Pattern, Space};
use super::bits::number;
use super::encoding::Format;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Info {
    pub unit: Unit,
    pub class: Class,
    pub flow: Flow,
    pub flags: Flags,
    /// For every instruction of a memory unit.
    pub memory: Option<MemoryInfo>,
    pub matrix: Option<MatrixInfo>,
    /// The counter that it raises on gfx12. An atomic that returns a value raises `Load` in place of `Store`.
    pub counter: Option<Counter>,
    pub waits: Option<Waits>,
    pub barrier: Option<BarrierAction>,
    pub indexing: Option<Indexing>,
    pub pointer_step: Option<PointerStep>,
    pub conversion: Option<ScaledConversion>,
    pub rate: Rate,
    /// Floating-point operations in each lane. A matrix instruction's follow from its shape.
    pub flops: u8,
}

/// What one of the `v_cvt_scale` instructions converts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScaledConversion {
    /// The names of two float formats, such as `fp6`.
    pub from: &'static str,
    pub to: &'static str,
    pub count: u32,
}

/// The variant that the table spells so.
fn word<T: DeserializeOwned>(text: &str) -> T {
    let variant: Result<T, serde::de::value::Error> = T::deserialize(text.into_deserializer());
    variant.unwrap_or_else(|error| panic!("info.txt: {error}"))
}

impl Info {
    /// From those of a row's items that hold on one target. The first is the class.
    pub(super) fn parse(mut items: impl Iterator<Item = &'static str>) -> Self {
        let mut info = Self { class: word(items.next().unwrap_or_default()), ..Self::default() };
        for item in items {
            match item.split_once('=') {
                Some((key, value)) => info.set(key, value),
                None => info.flags |= Flags::from_name(item).unwrap_or_else(|| panic!("info.txt: no flag {item}")),
            }
        }
        info
    }

    /// For one of the mnemonic's forms.
    pub(super) fn in_format(self, format: Format) -> Self {
        Self { unit: Unit::of(format), ..self }
    }

    fn set(&mut self, key: &str, value: &'static str) {
        match key {
            "flow" => self.flow = word(value),
            "counter" => self.counter = Some(word(value)),
            "barrier" => self.barrier = Some(word(value)),
            "indexing" => self.indexing = Some(word(value)),
            "pointer" => self.pointer_step = Some(pointer_step(value)),
            "converts" => self.conversion = Some(conversion(value)),
            "rate" => self.rate = word(value),
            "flops" => self.flops = number(value) as u8,
            "waits" => self.waits = Some(waits(value)),
            "shape" | "types" | "sparse" | "scale" | "passes" => {
                set_matrix(self.matrix.get_or_insert_default(), key, value);
            }
            _ => set_memory(self.memory.get_or_insert_default(), key, value),
        }
    }

    /// Whether it has any of these flags.
    #[inline]
    pub fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// `Plain` for an instruction that is no access.
    pub fn pattern(&self) -> Pattern {
        self.memory.map_or(Pattern::Plain, |memory| memory.pattern)
    }

    pub fn space(&self) -> Option<Space> {
        self.memory.map(|memory| memory.space)
    }
}

fn waits(value: &str) -> Waits {
    match (value, value.strip_suffix(",ds")) {
        ("legacy", _) => Waits::Legacy,
        ("alu", _) => Waits::Alu,
        ("idle", _) => Waits::Idle,
        ("event", _) => Waits::Event,
        (_, Some(counter)) => Waits::AndDs(word(counter)),
        (counter, None) => Waits::One(word(counter)),
    }
}

fn conversion(value: &'static str) -> ScaledConversion {
    let mut parts = value.split(',');
    let [from, to, count] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    ScaledConversion { from, to, count: number(count) }
}

fn pointer_step(value: &str) -> PointerStep {
    let subtracts = value.starts_with('-');
    match value.trim_start_matches(['+', '-']) {
        "low" => PointerStep::Low { subtracts },
        "high" => PointerStep::High { subtracts },
        "whole" => PointerStep::Whole { subtracts },
        _ => PointerStep::Extend,
    }
}

fn set_matrix(matrix: &mut MatrixInfo, key: &str, value: &str) {
    let mut parts = value.split(if key == "shape" { 'x' } else { ',' });
    let mut next = || parts.next().unwrap_or_default();
    match key {
        "shape" => [matrix.m, matrix.n, matrix.k] = std::array::from_fn(|_| number(next()) as u8),
        "types" => matrix.types = std::array::from_fn(|_| word(next())),
        "sparse" => matrix.is_sparse = true,
        "scale" => matrix.scale_block = Some(number(value) as u8),
        _ => matrix.passes = number(value) as u8,
    }
}

fn set_memory(memory: &mut MemoryInfo, key: &str, value: &str) {
    match (key, value) {
        ("space", _) => memory.space = word(value),
        ("bytes", _) => memory.element.bytes = number(value),
        ("extend", "sign") => memory.element.signed = true,
        ("half", _) => memory.element.part = word(value),
        ("op", _) => memory.atomic = Some(word(value)),
        ("pair_stride", _) => memory.pattern = Pattern::TwoAddresses { stride: number(value) },
        ("channels", _) => memory.pattern = Pattern::Formatted { channels: number(value) },
        ("transpose", _) => memory.pattern = Pattern::Transposed { bits: number(value) },
        ("pattern", "by_lane") => memory.pattern = Pattern::ByLane,
        ("pattern", "within_lds") => memory.pattern = Pattern::WithinLds,
        ("pattern", "block") => memory.pattern = Pattern::Block,
        _ => panic!("info.txt: no item {key}={value}"),
    }
}
