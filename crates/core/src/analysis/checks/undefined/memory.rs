//! Which bytes of a workgroup's LDS and scratch hold undefined values. At its start, all do.

use rustc_hash::FxHashMap;

use super::running::Running;
use super::taints::{Difference, Source, Taint, junk};
use crate::analysis::pages::Pages;
use crate::analysis::{bits_of, bytes_of};
use crate::machine::{AccessKind, Footprint, MemoryAccess, Space};

/// By dword. The addresses of LDS and of scratch lie far apart.
#[derive(Default)]
pub struct Memory {
    /// A bit for each byte.
    defined: Pages<u8>,
    /// An undefined byte whose dword has no entry here holds the junk that it started with.
    derived: FxHashMap<u64, Taint>,
}

/// The bytes that are in each of these sets. Most lists are too short for a vectorised loop to pay.
#[inline]
fn common_bytes(sets: &[u8]) -> u8 {
    let (eights, rest) = sets.as_chunks();
    let common = eights.iter().fold(u64::MAX, |all, &eight| all & u64::from_le_bytes(eight));
    let common = [32, 16, 8].into_iter().fold(common, |all, half| all & all >> half) as u8;
    rest.iter().fold(common, |all, set| all & set)
}

/// The one or two dwords of an access of at most 4 bytes: each with the access's bits there, and how far a value that
/// has been shifted up by 32 must be shifted down to lie in it.
fn parts(access: &MemoryAccess) -> impl Iterator<Item = (u64, u32, u32)> + use<> {
    let (first, shift) = (access.address / 4, 8 * (access.address % 4) as u32);
    let bits = u64::MAX >> (64 - 8 * access.size.clamp(1, 4)) << shift;
    [(first, bits as u32, 32 - shift), (first + 1, (bits >> 32) as u32, 64 - shift)].into_iter().filter(|it| it.1 != 0)
}

impl Memory {
    /// If all that an instruction found in LDS and scratch was defined, marks what it wrote there as defined too.
    #[inline]
    pub fn try_define(&mut self, footprint: &Footprint) -> bool {
        let (lists, mut missing) = ([footprint.list(Space::Lds), footprint.list(Space::Scratch)], 0);
        for list in lists {
            for span in list.iter().filter(|span| span.kind != AccessKind::Write) {
                self.defined.for_each_run(span.first, span.count, |dwords| {
                    missing |= span.bytes & !common_bytes(dwords);
                });
            }
        }
        for list in lists {
            for span in list.iter().filter(|span| missing == 0 && span.kind == AccessKind::Write) {
                self.defined.for_each_run(span.first, span.count, |dwords| {
                    dwords.iter_mut().for_each(|defined| *defined |= span.bytes);
                });
            }
        }
        missing == 0
    }

    pub fn define_byte(&mut self, address: u64) {
        *self.defined.at(address / 4) |= 1 << (address % 4);
    }

    fn difference(&self, dword: u64) -> Difference {
        let bits = bits_of(!self.defined.get(dword));
        let derived = self.derived.get(&dword).map(|taint| taint.0);
        derived.unwrap_or_else(|| junk(!(dword as u32))).map(|it| it & bits)
    }

    /// How the first four bytes of an access would differ.
    pub fn peek(&self, access: &MemoryAccess) -> Difference {
        parts(access).fold([0; 2], |all, (dword, bits, shift)| {
            let own = self.difference(dword);
            [0, 1].map(|run| all[run] | (u64::from(own[run] & bits) << shift >> 32) as u32)
        })
    }

    /// The undefined part of what an access finds, with the first read that it goes back to, which may be this one.
    pub fn load(&self, access: &MemoryAccess, running: &Running<'_>) -> Option<Taint> {
        let is_undefined = |&(dword, bits, _): &(u64, u32, u32)| self.difference(dword).iter().any(|it| it & bits != 0);
        let (dword, ..) = parts(access).filter(|_| access.space != Space::Global).find(is_undefined)?;
        let origin = self.derived.get(&dword).map(|taint| taint.1.clone()).unwrap_or_else(|| {
            let address = access.address.max(4 * dword);
            let in_scratch =
                running.step.dispatch.scratch_place(address).map(|(lane, offset)| Source::Scratch { lane, offset });
            running.first_read(in_scratch.unwrap_or(Source::Lds(address)))
        });
        Some((self.peek(access), origin))
    }

    pub fn store(&mut self, access: &MemoryAccess, stored: Option<Taint>) {
        let (new, origin) = stored.unzip();
        for (dword, bits, shift) in parts(access) {
            let (old, new) =
                (self.difference(dword), new.unwrap_or_default().map(|it| (u64::from(it) << 32 >> shift) as u32));
            let difference = [0, 1].map(|run| old[run] & !bits | new[run] & bits);
            *self.defined.at(dword) = !bytes_of(difference[0] | difference[1]);
            if let Some(origin) = origin.clone().filter(|_| new.iter().any(|it| it & bits != 0)) {
                self.derived.insert(dword, (difference, origin));
            }
        }
    }
}
