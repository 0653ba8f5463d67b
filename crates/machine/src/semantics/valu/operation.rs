//! The form in which an operation states its arithmetic: typed sources in, a typed result out, for one lane.

use std::ops::Deref;

use crate::semantics::float::{Bf16, Env, F16, F32, F64, Float, FloatFormat};

/// What the code around an operation needs to know of a source's or result's type.
#[derive(Clone, Copy, Debug)]
pub struct ValueType {
    pub bits: u32,
    pub signed: bool,
    /// The format of the one or two floats in it.
    pub float: Option<FloatFormat>,
}

impl ValueType {
    const NOTHING: Self = Self { bits: 0, signed: false, float: None };

    pub const fn is_wide(self) -> bool {
        self.bits == 64
    }

    pub const fn dwords(self) -> u16 {
        self.bits.div_ceil(32) as u16
    }

    /// The bits of the top dword that `neg` and `abs` act on.
    pub fn sign_bits(self) -> u32 {
        let is_pair = self.float.is_some_and(|format| format.width() < self.bits);
        1 << ((self.bits - 1) % 32) | if is_pair { 0x8000 } else { 0 }
    }
}

/// A type that a source or a result can have.
pub trait Word: Copy {
    const KIND: ValueType;
    /// Takes the low bits.
    fn load(bits: u64) -> Self;
    /// With zeros above.
    fn store(self) -> u64;
}

macro_rules! integer_words {
    ($($integer:ty: $unsigned:ty),*) => {$(
        impl Word for $integer {
            const KIND: ValueType = ValueType { bits: Self::BITS, signed: Self::MIN != 0, float: None };

            #[inline(always)]
            fn load(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn store(self) -> u64 {
                self as $unsigned as u64
            }
        }
    )*};
}

integer_words!(u8: u8, i8: u8, u16: u16, i16: u16, u32: u32, i32: u32, u64: u64, i64: u64);

macro_rules! float_words {
    ($($float:ty),*) => {$(
        impl Word for $float {
            const KIND: ValueType = ValueType { bits: Self::FORMAT.width(), signed: false, float: Some(Self::FORMAT) };

            #[inline(always)]
            fn load(bits: u64) -> Self {
                Self::from_bits(bits)
            }

            #[inline(always)]
            fn store(self) -> u64 {
                self.bits()
            }
        }
    )*};
}

float_words!(F16, Bf16, F32, F64);

/// Two values side by side, the low one first.
impl<T: Word> Word for [T; 2] {
    const KIND: ValueType = ValueType { bits: 2 * T::KIND.bits, signed: false, ..T::KIND };

    #[inline(always)]
    fn load(bits: u64) -> Self {
        [T::load(bits), T::load(bits >> T::KIND.bits)]
    }

    #[inline(always)]
    fn store(self) -> u64 {
        self[0].store() | self[1].store() << T::KIND.bits
    }
}

/// What an operation returns: a value, its lane's bit of a mask, or both.
pub trait Outcome {
    const VALUE: ValueType;
    const HAS_FLAG: bool;
    fn split(self) -> (u64, bool);
}

impl<T: Word> Outcome for T {
    const VALUE: ValueType = T::KIND;
    const HAS_FLAG: bool = false;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.store(), false)
    }
}

impl Outcome for bool {
    const VALUE: ValueType = ValueType::NOTHING;
    const HAS_FLAG: bool = true;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (0, self)
    }
}

impl<T: Word> Outcome for (T, bool) {
    const VALUE: ValueType = T::KIND;
    const HAS_FLAG: bool = true;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.0.store(), self.1)
    }
}

/// The modifiers whose meaning depends on the operation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    /// `clamp` on an instruction whose result is no float: an integer saturates, and a compare signals on any NaN.
    pub clamp: bool,
    /// fp8 means UE5M3.
    pub ue5m3: bool,
    /// The truth table of `v_bitop3`, or the relations under which a compare is true.
    pub table: u8,
    pub op_sel: u8,
    pub op_sel_hi: u8,
    pub neg_lo: u8,
    pub neg_hi: u8,
}

/// All that an operation may know besides its sources. It is also the float [`Env`].
pub struct Lane {
    pub env: Env,
    pub index: u32,
    /// This lane's bit of the mask source, or of VCC if the instruction names none.
    pub carry: bool,
    pub controls: Controls,
}

impl Deref for Lane {
    type Target = Env;

    #[inline(always)]
    fn deref(&self) -> &Env {
        &self.env
    }
}

impl Lane {
    /// An exact integer as a result: wrapped, or saturated under `clamp`.
    #[inline(always)]
    pub fn fit<T: Word>(&self, exact: i128) -> T {
        if self.controls.clamp { saturate(exact) } else { T::load(exact as u64) }
    }
}

#[inline(always)]
pub fn saturate<T: Word>(exact: i128) -> T {
    let min = if T::KIND.signed { -1 << (T::KIND.bits - 1) } else { 0 };
    T::load(exact.clamp(min, min + (1 << T::KIND.bits) - 1) as u64)
}

/// An operation as a type, so that a loop can be compiled around it.
pub trait Arithmetic {
    const NAMES: &'static str;
    const SENTENCE: &'static str;
    const SOURCES: &'static [ValueType];
    const RESULT: ValueType;
    const HAS_FLAG: bool;
    /// Bit i says that source i is a shift count, and so nearly always the same in all lanes.
    const UNIFORM: u8;
    fn apply(lane: &Lane, sources: [u64; 3]) -> (u64, bool);
}

/// An operation as a value.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    /// Its mnemonics on all generations, without `v_`, `v_pk_`, `v_dual_` or `v_s_`, separated by spaces.
    pub names: &'static str,
    pub sentence: &'static str,
    pub sources: &'static [ValueType],
    pub result: ValueType,
    pub apply: fn(&Lane, [u64; 3]) -> (u64, bool),
    /// Its place in the order in which a [`Visitor`] meets them.
    pub index: usize,
    pub is_transcendental: bool,
}

impl Operation {
    /// Its `index` and `is_transcendental` are for the table to fill in.
    pub const fn of<A: Arithmetic>() -> Self {
        let (names, sentence, sources, result) = (A::NAMES, A::SENTENCE, A::SOURCES, A::RESULT);
        Self { names, sentence, sources, result, apply: A::apply, index: 0, is_transcendental: false }
    }
}

/// Meets each operation as a type, so that it can compile code around it. The method says how much speed is worth to
/// the operation, since each loop costs download size.
pub trait Visitor {
    fn plain<A: Arithmetic>(&mut self);

    /// Worth a SIMD loop.
    fn quick<A: Arithmetic>(&mut self) {
        self.plain::<A>();
    }

    /// Inner loops are made of it.
    fn hot<A: Arithmetic>(&mut self) {
        self.quick::<A>();
    }

    /// A hot compare of integers, worth a handler for each condition.
    fn compare<A: Arithmetic>(&mut self) {
        self.hot::<A>();
    }

    /// Hot, and the same as the next kind without a carry. The two can run as one.
    fn low_sum<A: Arithmetic>(&mut self) {
        self.hot::<A>();
    }

    /// The hot addition with a carry.
    fn high_sum<A: Arithmetic>(&mut self) {
        self.hot::<A>();
    }

    /// Hot, and made of the host's 64-bit arithmetic, which needs the two dwords of each lane joined.
    fn wide<A: Arithmetic>(&mut self) {
        self.hot::<A>();
    }

    /// The fused multiply-add of f32s, which is hotter still.
    fn fused<A: Arithmetic>(&mut self) {
        self.hot::<A>();
    }
}

/// Whether the result or any source holds floats of this many bits.
pub const fn uses_float_of(width: u32, sources: &[ValueType], result: ValueType) -> bool {
    matches!(result.float, Some(format) if format.width() == width)
        || matches!(sources, [first, rest @ ..] if uses_float_of(width, rest, *first))
}

pub const fn uses_floats(sources: &[ValueType], result: ValueType) -> bool {
    uses_float_of(16, sources, result) || uses_float_of(32, sources, result) || uses_float_of(64, sources, result)
}

/// Defines a file's `visit`, which shows its operations to a [`Visitor`]. An entry has a sentence, a list of
/// instances, and the arithmetic that they share:
///
/// ```text
/// "Adds two numbers."
/// [F32 hot "add_f32", F64 quick "add_f64"]
/// (e, a: T, b: T) -> T { e.add(a, b) }
/// ```
///
/// An instance gives the type that `T` stands for, which loops are compiled for it (see [`Visitor`]), and its names.
/// `hot<0b001>` also sets [`Arithmetic::UNIFORM`]. `e` is the [`Lane`]. The sources are those of the text, less any
/// lane mask; if there are too few, the destination's old value comes next.
macro_rules! operations {
    ($(
        $sentence:literal
        [$($type:tt $speed:ident $(<$uniform:literal>)? $names:literal),+ $(,)?]
        $parameters:tt -> $result:ty $body:block
    )*) => {
        pub fn visit(visitor: &mut impl $crate::semantics::valu::operation::Visitor) {$($({
            use $crate::semantics::valu::operation::{Arithmetic, Lane, Outcome, ValueType, Word};
            type T = $type;
            struct Instance;
            impl Arithmetic for Instance {
                const NAMES: &'static str = $names;
                const SENTENCE: &'static str = $sentence;
                const RESULT: ValueType = <$result as Outcome>::VALUE;
                const HAS_FLAG: bool = <$result as Outcome>::HAS_FLAG;
                const UNIFORM: u8 = 0 $(| $uniform)?;
                operations!(@apply $parameters -> $result $body);
            }
            visitor.$speed::<Instance>();
        })+)*}
    };
    (@apply ($lane:pat_param $(, $source:ident: $type:ty)+) -> $result:ty $body:block) => {
        const SOURCES: &'static [ValueType] = &[$(<$type as Word>::KIND),+];

        #[inline(always)]
        fn apply($lane: &Lane, [$($source,)+ ..]: [u64; 3]) -> (u64, bool) {
            $(let $source = <$type as Word>::load($source);)+
            <$result as Outcome>::split($body)
        }
    };
}

pub(super) use operations;
