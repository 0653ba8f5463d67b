//! The arithmetic of atomics, for every kind of memory.

use std::cmp::Ordering;

use wavestep_code::isa::Capture;
use wavestep_code::isa::info::AtomicOp;

use crate::semantics::float::{Bf16, Env, F16, F32, F64, Float, FloatFormat};
use crate::state::mode::Mode;

/// An atomic's inputs, zero-extended.
pub struct Inputs {
    pub mode: Mode,
    pub in_lds: bool,
    /// What memory holds.
    pub old: u64,
    pub data: u64,
    /// The second data operand, or the upper half of a compare-and-swap's.
    pub second: u64,
    pub wide: bool,
}

type Function = fn(&Inputs) -> u64;

#[derive(Clone, Copy, Debug)]
pub struct Atomic {
    /// Gives what memory holds afterwards.
    pub function: Function,
    pub bytes: u32,
    pub sentence: &'static str,
}

impl Inputs {
    fn signed_order(&self) -> Ordering {
        let signed = |value: u64| if self.wide { value as i64 } else { (value as i32).into() };
        signed(self.data).cmp(&signed(self.old))
    }

    fn take_if(&self, condition: bool, value: u64) -> u64 {
        if condition { value } else { self.old }
    }

    /// Floats round to nearest even, and FP16_OVFL plays no part. LDS treats denormals as MODE says, and memory keeps them.
    fn env(&self) -> Env {
        let denormals = if self.in_lds { self.mode.bits } else { u32::MAX } & Mode::KEEP_DENORMALS;
        Env::new(Mode::new(self.mode.family(), denormals | Mode::IEEE))
    }

    fn sum<T: Float>(&self, old: u64, data: u64) -> u64 {
        let (env, old, data) = (self.env(), T::from_bits(old), T::from_bits(data));
        if !self.in_lds && T::FORMAT == FloatFormat::F32 && self.mode.features().atomic_add_flushes {
            return env.with_denormals(false, || env.add(old, data)).bits();
        }
        // The order decides which of two NaNs is kept.
        let data_is_first = self.mode.follows(Capture::Gfx1201) || self.in_lds && self.mode.is_captured();
        if data_is_first { env.add(data, old) } else { env.add(old, data) }.bits()
    }

    fn add_float(&self) -> u64 {
        if self.wide { self.sum::<F64>(self.old, self.data) } else { self.sum::<F32>(self.old, self.data) }
    }

    fn add_halves<T: Float>(&self) -> u64 {
        self.sum::<T>(self.old, self.data) | self.sum::<T>(self.old >> 16, self.data >> 16) << 16
    }

    fn extreme(&self, larger: bool) -> u64 {
        if self.wide { self.extreme_of::<F64>(larger) } else { self.extreme_of::<F32>(larger) }
    }

    /// Before gfx12 a signalling NaN wins, and a denormal is flushed only to be compared.
    fn extreme_of<T: Float>(&self, larger: bool) -> u64 {
        let (env, old, data) = (self.env(), T::from_bits(self.old), T::from_bits(self.data));
        let (flushed_old, flushed_data) = (env.input(old), env.input(data));
        let result = env.with_denormals(true, || match (self.mode.features().atomic_min_max_num, larger) {
            (true, true) => env.max_num(flushed_data, flushed_old),
            (true, false) => env.min_num(flushed_data, flushed_old),
            (false, true) => env.max(flushed_old, flushed_data),
            (false, false) => env.min(flushed_old, flushed_data),
        });
        match result {
            _ if self.mode.features().atomic_min_max_num || result.is_nan() => result.bits(),
            _ if result == flushed_old => self.old,
            _ => self.data,
        }
    }

    fn swap_float(&self, expected: u64, new: u64) -> u64 {
        if self.wide { self.swap_as::<F64>(expected, new) } else { self.swap_as::<F32>(expected, new) }
    }

    /// What is stored is flushed like the rest, even if it is the old value.
    fn swap_as<T: Float>(&self, expected: u64, new: u64) -> u64 {
        let (env, old) = (self.env(), T::from_bits(self.old));
        let is_equal = env.compare(old, T::from_bits(expected)) == Some(Ordering::Equal);
        env.input(if is_equal { T::from_bits(new) } else { old }).bits()
    }
}

/// The driver sets where an ordered add's id wraps. This is rocjitsu's choice.
const ORDERED_ID_MASK: u64 = 0xfff;

/// A barrier in LDS has its pending count in bits 28:0, its phase above that, and the next phase's count in 47:32. When
/// the count runs out, the borrow lowers the phase.
fn arrive(barrier: u64, count: u32) -> u64 {
    const PENDING: u32 = (1 << 29) - 1;
    let (left, initial) = ((barrier as u32).wrapping_sub(count), u32::from((barrier >> 32) as u16));
    let low = if left >> 28 & 1 == 1 { left & !PENDING | initial } else { left };
    barrier >> 32 << 32 | u64::from(low)
}

/// An operation, what it does, and the doing.
#[rustfmt::skip]
const ROWS: &[(AtomicOp, &str, Function)] = &[
    (AtomicOp::Swap, "replaces the value with the data", |x| x.data),
    (AtomicOp::Add, "adds the data", |x| x.old.wrapping_add(x.data)),
    (AtomicOp::Sub, "subtracts the data", |x| x.old.wrapping_sub(x.data)),
    (AtomicOp::ReverseSub, "subtracts the value from the data", |x| x.data.wrapping_sub(x.old)),
    (AtomicOp::ClampedSub, "subtracts the data, stopping at 0", |x| x.old.saturating_sub(x.data)),
    (AtomicOp::ConditionalSub, "subtracts the data if the value is at least as large",
        |x| x.old.checked_sub(x.data).unwrap_or(x.old)),
    (AtomicOp::Wrap, "subtracts the data if the value is at least as large, and else adds the second data",
        |x| x.old.checked_sub(x.data).unwrap_or(x.old + x.second)),
    (AtomicOp::Inc, "adds 1, or wraps to 0 if the value has reached the data",
        |x| if x.old >= x.data { 0 } else { x.old + 1 }),
    (AtomicOp::Dec, "subtracts 1, or wraps to the data if the value is 0 or above it",
        |x| if x.old == 0 || x.old > x.data { x.data } else { x.old - 1 }),
    (AtomicOp::UnsignedMin, "keeps the unsigned minimum of the value and the data", |x| x.old.min(x.data)),
    (AtomicOp::UnsignedMax, "keeps the unsigned maximum of the value and the data", |x| x.old.max(x.data)),
    (AtomicOp::SignedMin, "keeps the signed minimum of the value and the data",
        |x| x.take_if(x.signed_order().is_lt(), x.data)),
    (AtomicOp::SignedMax, "keeps the signed maximum of the value and the data",
        |x| x.take_if(x.signed_order().is_gt(), x.data)),
    (AtomicOp::And, "ANDs the data in", |x| x.old & x.data),
    (AtomicOp::Or, "ORs the data in", |x| x.old | x.data),
    (AtomicOp::Xor, "XORs the data in", |x| x.old ^ x.data),
    (AtomicOp::MaskedOr, "clears the data's bits and sets the second data's", |x| x.old & !x.data | x.second),
    (AtomicOp::CompareSwap, "stores the first data if the value equals the second",
        |x| x.take_if(x.old == x.second, x.data)),
    (AtomicOp::ReverseCompareSwap, "stores the second data if the value equals the first", |x| x.take_if(x.old == x.data, x.second)),
    (AtomicOp::ConditionalExchange, "stores each dword of the data whose top bit is set, without that bit", |x| {
        let dword = |shift: u32| match x.data >> shift >> 31 & 1 {
            1 => x.data & 0x7fff_ffff << shift,
            _ => x.old & 0xffff_ffff << shift,
        };
        dword(0) | dword(32)
    }),
    (AtomicOp::FloatCompareSwap, "stores the first data if the value equals the second as a float",
        |x| x.swap_float(x.second, x.data)),
    (AtomicOp::ReverseFloatCompareSwap, "stores the second data if the value equals the first as a float",
        |x| x.swap_float(x.data, x.second)),
    (AtomicOp::FloatAdd, "adds the data as a float", |x| x.add_float()),
    (AtomicOp::FloatMin, "keeps the smaller float, or the one that is not NaN", |x| x.extreme(false)),
    (AtomicOp::FloatMax, "keeps the larger float, or the one that is not NaN", |x| x.extreme(true)),
    (AtomicOp::PackedAddF16, "adds two f16 to two", |x| x.add_halves::<F16>()),
    (AtomicOp::PackedAddBf16, "adds two bf16 to two", |x| x.add_halves::<Bf16>()),
    (AtomicOp::OrderedAdd, "adds the data's upper dword, and 1 to the id in the lower, if the two ids are equal", |x| {
        let sum = (x.old >> 32).wrapping_add(x.data >> 32) << 32 | x.old.wrapping_add(1) & ORDERED_ID_MASK;
        x.take_if(x.old as u32 == x.data as u32, sum)
    }),
    (AtomicOp::BarrierArrive, "takes the data off a barrier's pending count, and starts its next phase if that runs out",
        |x| arrive(x.old, x.data as u32)),
];

impl Atomic {
    pub fn new(op: AtomicOp, bytes: u32) -> Option<Self> {
        ROWS.iter().find(|row| row.0 == op).map(|&(_, sentence, function)| Self { function, bytes, sentence })
    }
}
