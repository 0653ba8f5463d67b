//! Where values are kept, and what must be known of a wave to read them.

use crate::isa::{File, Isa, Registers, scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressSpace {
    /// Constant memory too.
    Global,
    /// Global memory, LDS or scratch, by the address's aperture.
    Flat,
    Gds,
    Lds,
    /// The lane's own scratch memory, from offset 0.
    Scratch,
}

impl AddressSpace {
    /// By the number that DWARF gives it.
    pub(super) fn by_number(number: u64) -> Option<Self> {
        let spaces = [(0, Self::Global), (1, Self::Flat), (2, Self::Gds), (3, Self::Lds), (5, Self::Scratch)];
        spaces.iter().find(|space| space.0 == number).map(|space| space.1)
    }

    /// In bytes.
    pub fn pointer_size(self) -> u64 {
        if matches!(self, Self::Global | Self::Flat) { 8 } else { 4 }
    }
}

/// A wave as it is now.
pub trait WaveReader {
    fn isa(&self) -> Isa;

    /// What the program's addresses count from.
    fn load_base(&self) -> u64;

    /// One register, or `None` if the wave has no such one. A scalar register has the same value for every lane.
    fn register(&self, register: Registers, lane: usize) -> Option<u32>;

    /// Fills `bytes` with what the lane would load, and says whether all of them are there. It must change nothing.
    fn read(&self, space: AddressSpace, address: u64, lane: usize, bytes: &mut [u8]) -> bool;
}

/// Why there is no value to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    /// The compiler gives no location at this instruction.
    #[error("optimised out")]
    OptimisedOut,
    /// It is `__shared__` or `local`, for which LLVM gives no location at all.
    #[error("in LDS, at an offset that the compiler does not give")]
    SomewhereInLds,
    /// The location or the type is damaged, or means something that is not confirmed.
    #[error("not understood")]
    NotUnderstood,
    /// It is in the function's frame, and this is the prologue or the epilogue.
    #[error("no frame here")]
    NoFrame,
    /// The wave has no such register, or there is no memory at the address.
    #[error("not readable")]
    Unreadable,
}

/// Where a piece's first byte is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// `byte` bytes into one register. The piece ends within it. A scalar register has no `lane`.
    Register {
        register: Registers,
        lane: Option<usize>,
        byte: u8,
    },
    /// A global address includes the load base.
    Memory {
        space: AddressSpace,
        address: u64,
    },
    /// A constant, or a value that is worked out from others. It is stored nowhere, so nothing wrote it.
    Computed(Vec<u8>),
    Missing(Unavailable),
}

/// Consecutive bytes of a value that are kept together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub size: u64,
    pub storage: Storage,
}

impl Piece {
    pub(super) fn missing(size: u64, why: Unavailable) -> Self {
        Self { size, storage: Storage::Missing(why) }
    }

    /// `bytes` has the piece's size.
    fn read(&self, wave: &dyn WaveReader, own_lane: usize, bytes: &mut [u8]) -> Result<(), Unavailable> {
        let mut copy = |from: Option<&[u8]>| {
            let from = from.and_then(|from| from.get(..bytes.len())).ok_or(Unavailable::NotUnderstood)?;
            bytes.copy_from_slice(from);
            Ok(())
        };
        match self.storage {
            Storage::Register { register, lane, byte } => {
                let word = wave.register(register, lane.unwrap_or(own_lane)).ok_or(Unavailable::Unreadable)?;
                copy(word.to_le_bytes().get(byte.into()..))
            }
            Storage::Memory { space, address } => {
                wave.read(space, address, own_lane, bytes).then_some(()).ok_or(Unavailable::Unreadable)
            }
            Storage::Computed(ref value) => copy(Some(value)),
            Storage::Missing(why) => Err(why),
        }
    }
}

/// The most bytes that are read at once. Larger values are read by their members.
const MAX_READ: u64 = 1 << 20;

pub fn read(pieces: &[Piece], wave: &dyn WaveReader, lane: usize) -> Result<Vec<u8>, Unavailable> {
    let mut bytes = Vec::new();
    for piece in pieces {
        let start = bytes.len();
        if let Storage::Missing(why) = piece.storage {
            return Err(why);
        } else if piece.size > MAX_READ - start as u64 {
            return Err(Unavailable::Unreadable);
        }
        bytes.resize(start + piece.size as usize, 0);
        piece.read(wave, lane, &mut bytes[start..])?;
    }
    Ok(bytes)
}

/// The pieces of `size` bytes from `offset` on. What `pieces` do not reach has been optimised out.
pub fn slice(pieces: &[Piece], mut offset: u64, mut size: u64) -> Vec<Piece> {
    let mut part = Vec::new();
    for piece in pieces {
        let taken = piece.size.saturating_sub(offset).min(size);
        if taken > 0 {
            let storage = match piece.storage {
                Storage::Register { register, lane, byte } => {
                    Storage::Register { register, lane, byte: byte.saturating_add(offset as u8) }
                }
                Storage::Memory { space, address } => Storage::Memory { space, address: address.wrapping_add(offset) },
                Storage::Computed(ref bytes) => {
                    Storage::Computed(bytes.iter().skip(offset as usize).take(taken as usize).copied().collect())
                }
                Storage::Missing(why) => Storage::Missing(why),
            };
            part.push(Piece { size: taken, storage });
        }
        (offset, size) = (offset.saturating_sub(piece.size), size - taken);
    }
    part.extend((size > 0).then(|| Piece::missing(size, Unavailable::OptimisedOut)));
    part
}

/// The register that a DWARF number names. Vector registers have one range of numbers for each wave size.
pub fn register_by_number(number: u16) -> Option<Registers> {
    let (file, first) = match number {
        1 | 17 => (File::Scalar, scalar::EXEC),
        32..=95 => (File::Scalar, number - 32),
        1088..=1129 => (File::Scalar, number - 1088 + 64),
        1536..=1791 | 2560..=2815 => (File::Vector, number % 256),
        2048..=2303 | 3072..=3327 => (File::Accumulator, number % 256),
        _ => return None,
    };
    Some(Registers { file, first, count: 1 })
}
