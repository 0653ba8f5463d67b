//! The types of buffers' elements and of scalar arguments.

use crate::machine::launch;

/// The type of a buffer's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ElementType {
    /// `u8`.
    U8,
    /// `i8`.
    I8,
    /// `u16`.
    U16,
    /// `i16`.
    I16,
    /// `u32`.
    U32,
    /// `i32`.
    I32,
    /// `u64`.
    U64,
    /// `i64`.
    I64,
    /// IEEE half precision.
    F16,
    /// bfloat16.
    Bf16,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// The 8-bit float E4M3 as OCP defines it, which gfx950 and gfx12 call fp8.
    E4m3,
    /// The 8-bit float E5M2 as OCP defines it, which gfx950 and gfx12 call bf8.
    E5m2,
    /// gfx942's fp8, with no negative zero.
    E4m3Fnuz,
    /// gfx942's bf8, with no negative zero and no infinities.
    E5m2Fnuz,
}

impl ElementType {
    /// In bytes.
    pub fn size(self) -> usize {
        self.inner().size()
    }

    pub(super) fn inner(self) -> launch::ElementType {
        match self {
            Self::U8 => launch::ElementType::U8,
            Self::I8 => launch::ElementType::I8,
            Self::U16 => launch::ElementType::U16,
            Self::I16 => launch::ElementType::I16,
            Self::U32 => launch::ElementType::U32,
            Self::I32 => launch::ElementType::I32,
            Self::U64 => launch::ElementType::U64,
            Self::I64 => launch::ElementType::I64,
            Self::F16 => launch::ElementType::F16,
            Self::Bf16 => launch::ElementType::Bf16,
            Self::F32 => launch::ElementType::F32,
            Self::F64 => launch::ElementType::F64,
            Self::E4m3 => launch::ElementType::E4m3,
            Self::E5m2 => launch::ElementType::E5m2,
            Self::E4m3Fnuz => launch::ElementType::E4m3Fnuz,
            Self::E5m2Fnuz => launch::ElementType::E5m2Fnuz,
        }
    }
}

/// A Rust number that a buffer or an argument can hold. No other crate can implement it.
pub trait Element: Copy + sealed::Bits {
    /// Its type in a launch.
    const TYPE: ElementType;
}

mod sealed {
    pub trait Bits {
        /// Little-endian.
        fn push_bytes(self, out: &mut Vec<u8>);
        /// From exactly its own number of bytes.
        fn from_bytes(bytes: &[u8]) -> Self;
    }
}

macro_rules! elements {
    ($($number:ty => $ty:ident),*) => {$(
        impl Element for $number {
            const TYPE: ElementType = ElementType::$ty;
        }

        impl sealed::Bits for $number {
            fn push_bytes(self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            fn from_bytes(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().unwrap_or_default())
            }
        }
    )*};
}

elements!(u8 => U8, i8 => I8, u16 => U16, i16 => I16, u32 => U32, i32 => I32, u64 => U64, i64 => I64);
elements!(f32 => F32, f64 => F64);

pub(super) fn to_bytes<T: Element>(elements: &[T]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(size_of_val(elements));
    elements.iter().for_each(|element| element.push_bytes(&mut bytes));
    bytes
}

/// `None` unless the bytes are a whole number of elements.
pub(super) fn from_bytes<T: Element>(bytes: &[u8]) -> Option<Vec<T>> {
    let elements = bytes.chunks_exact(size_of::<T>());
    elements.remainder().is_empty().then(|| elements.map(T::from_bytes).collect())
}
