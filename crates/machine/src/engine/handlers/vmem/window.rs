//! The memory that a whole wave's load or store reaches, with its bounds checked once.

use std::ops::Range;

use super::address::Base;
use crate::engine::operands::WaveAccess;
use crate::state::access::Space;
use crate::state::memory::{Memory, PREFETCH_DISTANCE, Region, RegionKind};
use crate::state::registers::active_lanes;

/// How many neighbouring lanes are moved together.
pub const GROUP: usize = 8;

/// The bytes of each lane of a group.
pub type Elements<const BYTES: usize> = [[u8; BYTES]; GROUP];

/// The memory that a wave may touch.
pub struct Reachable<'a> {
    pub lds: &'a mut [u8],
    pub memory: &'a mut Memory,
    /// Its own share of scratch memory.
    pub scratch: Range<u64>,
}

/// Memory from a wave's lowest address on, in which all of its bytes are known to lie.
pub enum Window<'a> {
    Lds(&'a mut [u8]),
    /// With the lowest address's offset in it.
    Region(&'a mut Region, usize),
}

impl Reachable<'_> {
    /// `None` unless the `span` bytes from the offset `least` on are all in LDS or in one region, and may be accessed.
    #[inline(always)]
    pub fn window(&mut self, access: &WaveAccess, base: Base, least: u32, span: u64) -> Option<Window<'_>> {
        let start = base.address.wrapping_add(least.into());
        if base.space == Space::Lds {
            return (start + span <= self.lds.len() as u64).then(|| Window::Lds(&mut self.lds[start as usize..]));
        }
        let region = self.memory.find(start, &access.region)?;
        let is_allowed = match region.kind {
            RegionKind::Scratch => self.scratch.start <= start && start.saturating_add(span) <= self.scratch.end,
            // A store to the queue's signal is an event, which the reference reports.
            kind => !access.stores || kind != RegionKind::Runtime && region.is_writable(),
        };
        let offset = region.offset_of(start, span.try_into().ok()?).filter(|_| is_allowed)?;
        Some(Window::Region(region, offset))
    }
}

/// Whether each lane's `BYTES` bytes follow its neighbour's.
#[inline(always)]
fn is_packed<const BYTES: usize>(offsets: &[u32; GROUP]) -> bool {
    let difference = |lane: usize| offsets[lane] ^ offsets[0].wrapping_add((lane * BYTES) as u32);
    difference(GROUP - 1) == 0 && (0..GROUP).fold(0, |all, lane| all | difference(lane)) == 0
}

impl Window<'_> {
    #[inline(always)]
    pub fn space(&self) -> Space {
        match self {
            Self::Lds(_) => Space::Lds,
            Self::Region(region, _) if region.kind == RegionKind::Scratch => Space::Scratch,
            Self::Region(..) => Space::Global,
        }
    }

    /// Each lane's bytes, which lie `distance` past its offset: in place if they can be, and else copied to `room`.
    #[inline(always)]
    pub fn gather<'a, const BYTES: usize>(
        &'a self,
        offsets: &[u32; GROUP],
        distance: usize,
        room: &'a mut Elements<BYTES>,
    ) -> &'a Elements<BYTES> {
        let place = |lane: usize| offsets[lane] as usize + distance;
        let packed = match self {
            _ if !is_packed::<BYTES>(offsets) => None,
            Self::Lds(bytes) => bytes.get(place(0)..),
            Self::Region(region, start) => {
                region.prefetch(start + place(0) + PREFETCH_DISTANCE, BYTES * GROUP);
                region.in_one_page(start + place(0), BYTES * GROUP)
            }
        };
        if let Some(elements) = packed.and_then(|bytes| bytes.as_chunks().0.first_chunk()) {
            return elements;
        }
        match self {
            Self::Lds(bytes) => {
                for (lane, out) in room.iter_mut().enumerate() {
                    out.copy_from_slice(&bytes[place(lane)..place(lane) + BYTES]);
                }
            }
            Self::Region(region, start) => {
                for (lane, out) in room.iter_mut().enumerate() {
                    region.read(start + place(lane), out);
                }
            }
        }
        room
    }

    /// The place of all lanes' bytes, if they lie one after the other and can be written there.
    #[inline(always)]
    pub fn packed<const BYTES: usize>(
        &mut self,
        offsets: &[u32; GROUP],
        distance: usize,
    ) -> Option<&mut Elements<BYTES>> {
        let first = offsets[0] as usize + distance;
        let bytes = match self {
            _ if !is_packed::<BYTES>(offsets) => None,
            Self::Lds(bytes) => bytes.get_mut(first..),
            Self::Region(region, start) => region.in_own_page(*start + first, BYTES * GROUP),
        };
        bytes?.as_chunks_mut().0.first_chunk_mut()
    }

    /// Writes each active lane's bytes, in the order of the lanes.
    #[inline(always)]
    pub fn scatter<const BYTES: usize>(
        &mut self,
        offsets: &[u32; GROUP],
        distance: usize,
        active: u8,
        lanes: &Elements<BYTES>,
    ) {
        let place = |lane: usize| offsets[lane % GROUP] as usize + distance;
        match self {
            Self::Lds(bytes) => {
                for lane in active_lanes(active.into()) {
                    bytes[place(lane)..place(lane) + BYTES].copy_from_slice(&lanes[lane % GROUP]);
                }
            }
            Self::Region(region, start) => {
                for lane in active_lanes(active.into()) {
                    region.write(*start + place(lane), &lanes[lane % GROUP]);
                }
            }
        }
    }
}
