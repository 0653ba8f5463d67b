//! Moves between lanes that go through the LDS unit: swizzles and permutes.

use wavestep_code::isa::Family;

use super::access::VectorAccess;
use super::action::{Action, Exchange};
use crate::state::registers::{RegisterFile, active_lanes};

/// The lane that `lane` reads, both counted within their 32.
fn swizzled(pattern: usize, lane: usize, family: Family) -> usize {
    let mask = pattern & 31;
    match pattern {
        0xe000.. if family.features().swizzle_rotate_and_fft => {
            (usize::from((lane as u8).reverse_bits()) >> 3 >> mask.count_ones()) | lane & mask
        }
        0xc000.. if family.features().swizzle_rotate_and_fft => {
            let distance = pattern >> 5 & 31;
            let rotated = if pattern & 0x400 != 0 { lane + 32 - distance } else { lane + distance };
            lane & mask | rotated & !mask & 31
        }
        0x8000.. => lane & !3 | pattern >> (2 * (lane & 3)) & 3,
        _ => (lane & mask | pattern >> 5 & 31) ^ (pattern >> 10 & 31),
    }
}

impl VectorAccess {
    /// If it is a swizzle or a permute, which needs nothing but registers: a function that runs it.
    pub fn as_exchange(&self) -> Option<impl Fn(&mut RegisterFile)> {
        let Action::Exchange(exchange) = self.action else { return None };
        Some(move |registers: &mut RegisterFile| _ = exchange.run(self, registers))
    }
}

impl Exchange {
    pub(super) fn run(self, op: &VectorAccess, registers: &mut RegisterFile) -> Option<()> {
        let (exec, family) = (registers.exec(), registers.family());
        let addresses = op.vector_address.or(op.data[0])?.lanes(registers, 0);
        let data = op.data[0].map_or(addresses, |data| data.lanes(registers, 0));
        // On gfx10 and gfx11 the halves of a wave64 keep to themselves.
        let reach = if family.features().half_wave_permutes { 31 } else { data.len() - 1 };
        let named = |lane: usize| lane & !reach | (addresses[lane].wrapping_add(op.offset as u32) / 4) as usize & reach;
        let of_active = |lane: usize| if exec >> lane & 1 != 0 { data[lane] } else { 0 };
        let mut results = [0; 64];
        for lane in active_lanes(exec) {
            match self {
                Exchange::Swizzle => {
                    results[lane] = of_active(lane & 32 | swizzled(op.offset as u16 as usize, lane & 31, family))
                }
                Exchange::Push => results[named(lane)] = data[lane],
                Exchange::Pull { from_inactive: false } => results[lane] = of_active(named(lane)),
                Exchange::Pull { from_inactive: true } => results[lane] = data[named(lane)],
            }
        }
        let destination = op.destination?.lanes_mut(registers, 0);
        active_lanes(exec).for_each(|lane| destination[lane] = results[lane]);
        Some(())
    }
}
