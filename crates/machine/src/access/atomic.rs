//! The arithmetic of atomics, for every kind of memory.

use std::cmp::Ordering;

use crate::float::{Bf16, Env, F16, F32, F64, Float};

/// An atomic's inputs, zero-extended.
pub struct Inputs<'a> {
    pub env: &'a Env,
    /// What memory holds.
    pub old: u64,
    pub data: u64,
    /// The second data operand, or the upper half of a compare-and-swap's.
    pub second: u64,
    pub wide: bool,
}

type Function = fn(&Inputs<'_>) -> u64;

#[derive(Clone, Copy, Debug)]
pub struct Atomic {
    /// Gives what memory holds afterwards.
    pub function: Function,
    pub bytes: u32,
    pub sentence: &'static str,
}

impl Inputs<'_> {
    fn signed_order(&self) -> Ordering {
        let signed = |value: u64| if self.wide { value as i64 } else { (value as i32).into() };
        signed(self.data).cmp(&signed(self.old))
    }

    fn take_if(&self, condition: bool, value: u64) -> u64 {
        if condition { value } else { self.old }
    }

    fn floats(&self, single: fn(&Env, F32, F32) -> F32, double: fn(&Env, F64, F64) -> F64) -> u64 {
        if self.wide {
            return double(self.env, F64(self.old), F64(self.data)).0;
        }
        single(self.env, F32::from_bits(self.old), F32::from_bits(self.data)).bits()
    }

    fn equals_float(&self, value: u64) -> bool {
        let single = || self.env.compare(F32::from_bits(self.old), F32::from_bits(value));
        Some(Ordering::Equal) == if self.wide { self.env.compare(F64(self.old), F64(value)) } else { single() }
    }

    fn add_halves<T: Float>(&self) -> u64 {
        let half = |shift: u32| {
            self.env.add(T::from_bits(self.old >> shift), T::from_bits(self.data >> shift)).bits() << shift
        };
        half(0) | half(16)
    }
}

/// An operation's names, with `i` or `f` in front where the type is signed or a float, what it does, and the doing.
#[rustfmt::skip]
const ROWS: &[(&[&str], &str, Function)] = &[
    (&["swap", "wrxchg", "wrxchg2", "wrxchg2st64", "storexchg"], "replaces the value with the data", |x| x.data),
    (&["add"], "adds the data", |x| x.old.wrapping_add(x.data)),
    (&["sub"], "subtracts the data", |x| x.old.wrapping_sub(x.data)),
    (&["rsub"], "subtracts the value from the data", |x| x.data.wrapping_sub(x.old)),
    (&["csub", "sub_clamp"], "subtracts the data, stopping at 0", |x| x.old.saturating_sub(x.data)),
    (&["cond_sub"], "subtracts the data if the value is at least as large",
        |x| x.old.checked_sub(x.data).unwrap_or(x.old)),
    (&["wrap"], "subtracts the data if the value is at least as large, and else adds the second data",
        |x| x.old.checked_sub(x.data).unwrap_or(x.old + x.second)),
    (&["inc"], "adds 1, or wraps to 0 if the value has reached the data",
        |x| if x.old >= x.data { 0 } else { x.old + 1 }),
    (&["dec"], "subtracts 1, or wraps to the data if the value is 0 or above it",
        |x| if x.old == 0 || x.old > x.data { x.data } else { x.old - 1 }),
    (&["umin", "min"], "keeps the unsigned minimum of the value and the data", |x| x.old.min(x.data)),
    (&["umax", "max"], "keeps the unsigned maximum of the value and the data", |x| x.old.max(x.data)),
    (&["smin", "imin"], "keeps the signed minimum of the value and the data",
        |x| x.take_if(x.signed_order().is_lt(), x.data)),
    (&["smax", "imax"], "keeps the signed maximum of the value and the data",
        |x| x.take_if(x.signed_order().is_gt(), x.data)),
    (&["and"], "ANDs the data in", |x| x.old & x.data),
    (&["or"], "ORs the data in", |x| x.old | x.data),
    (&["xor"], "XORs the data in", |x| x.old ^ x.data),
    (&["mskor"], "clears the data's bits and sets the second data's", |x| x.old & !x.data | x.second),
    (&["cmpswap", "cmpstore"], "stores the first data if the value equals the second",
        |x| x.take_if(x.old == x.second, x.data)),
    (&["cmpst"], "stores the second data if the value equals the first", |x| x.take_if(x.old == x.data, x.second)),
    (&["condxchg32"], "stores each dword of the data whose top bit is set, without that bit", |x| {
        let dword = |shift: u32| match x.data >> shift >> 31 & 1 {
            1 => x.data & 0x7fff_ffff << shift,
            _ => x.old & 0xffff_ffff << shift,
        };
        dword(0) | dword(32)
    }),
    (&["fcmpswap", "fcmpstore"], "stores the first data if the value equals the second as a float",
        |x| x.take_if(x.equals_float(x.second), x.data)),
    (&["fcmpst"], "stores the second data if the value equals the first as a float",
        |x| x.take_if(x.equals_float(x.data), x.second)),
    (&["fadd"], "adds the data as a float", |x| x.floats(Env::add, Env::add)),
    (&["fmin", "fmin_num"], "keeps the smaller float, or the one that is not NaN",
        |x| x.floats(Env::min_num, Env::min_num)),
    (&["fmax", "fmax_num"], "keeps the larger float, or the one that is not NaN",
        |x| x.floats(Env::max_num, Env::max_num)),
    (&["pk_add_f16"], "adds two f16 to two", |x| x.add_halves::<F16>()),
    (&["pk_add_bf16"], "adds two bf16 to two", |x| x.add_halves::<Bf16>()),
];

/// From the words of a name after its space and `atomic`, such as `max`, `rtn`, `i64`.
pub fn parse(words: &[&str]) -> Option<Atomic> {
    let (mut kind, mut bytes, mut stem) = ("", 4, Vec::new());
    for &word in words {
        match word {
            "rtn" | "src2" | "2addr" | "stride64" => {}
            "x2" | "b64" | "u64" => bytes = 8,
            "b32" | "u32" => {}
            "i32" | "f32" => kind = &word[..1],
            "i64" | "f64" => (kind, bytes) = (&word[..1], 8),
            _ => stem.push(word),
        }
    }
    let name = kind.to_owned() + &stem.join("_");
    ROWS.iter().find(|row| row.0.contains(&name.as_str())).map(|&(_, sentence, function)| Atomic {
        function,
        bytes,
        sentence,
    })
}
