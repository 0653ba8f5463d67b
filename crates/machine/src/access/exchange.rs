//! Moves between lanes that go through the memory pipelines: swizzles, permutes and transposing loads.

use super::action::Action;
use super::{MemoryOp, VectorAccess};
use crate::access::place::active_lanes;
use crate::isa::Family;
use crate::registers::RegisterFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exchange {
    Swizzle,
    Push,
    Pull { from_inactive: bool },
}

impl Exchange {
    pub fn by_name(name: &str) -> Option<Self> {
        Some(match name {
            "ds_swizzle_b32" => Self::Swizzle,
            "ds_permute_b32" => Self::Push,
            "ds_bpermute_b32" => Self::Pull { from_inactive: false },
            "ds_bpermute_fi_b32" => Self::Pull { from_inactive: true },
            _ => return None,
        })
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Swizzle => "Reads from the lane that the pattern picks, within 32 lanes. An inactive lane gives 0.",
            Self::Push => {
                "Sends the data to the lane whose number is the address over 4. A lane that gets none reads 0."
            }
            Self::Pull { from_inactive: false } => {
                "Reads the data of the lane whose number is the address over 4. An inactive lane gives 0."
            }
            Self::Pull { from_inactive: true } => {
                "Reads the data of the lane whose number is the address over 4, even if that is inactive."
            }
        }
    }
}

/// The lane that `lane` reads, both counted within their 32.
fn swizzled(pattern: usize, lane: usize, family: Family) -> usize {
    let mask = pattern & 31;
    match pattern {
        0xe000.. if family >= Family::Gfx9 => {
            (usize::from((lane as u8).reverse_bits()) >> 3 >> mask.count_ones()) | lane & mask
        }
        0xc000.. if family >= Family::Gfx9 => {
            let distance = pattern >> 5 & 31;
            let rotated = if pattern & 0x400 != 0 { lane + 32 - distance } else { lane + distance };
            lane & mask | rotated & !mask & 31
        }
        0x8000.. => lane & !3 | pattern >> (2 * (lane & 3)) & 3,
        _ => (lane & mask | pattern >> 5 & 31) ^ (pattern >> 10 & 31),
    }
}

impl MemoryOp {
    /// If it is a swizzle or a permute, which needs nothing but registers: a function that runs it.
    pub fn as_exchange(&self) -> Option<impl Fn(&mut RegisterFile)> {
        let Self::Vector(op) = self else { return None };
        let Action::Exchange(exchange) = op.action else { return None };
        Some(move |registers: &mut RegisterFile| _ = exchange.run(op, registers))
    }
}

impl Exchange {
    pub(super) fn run(self, op: &VectorAccess, registers: &mut RegisterFile) -> Option<()> {
        let (exec, family) = (registers.exec(), registers.family());
        let addresses = op.vector_address.or(op.data[0])?.lanes(registers, 0);
        let data = op.data[0].map_or(addresses, |data| data.lanes(registers, 0));
        // On gfx10 and gfx11 the halves of a wave64 keep to themselves.
        let reach = if matches!(family.generation(), 10 | 11) { 31 } else { data.len() - 1 };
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

/// Each lane loads a run of elements, and then gets one element from each of as many lanes: the one whose place in the
/// run is its own number, modulo the run's length.
#[derive(Clone, Copy, Debug)]
pub struct Transpose {
    pub element_bits: usize,
    elements: usize,
    /// The lane that supplies this element of this lane.
    source: fn(usize, usize) -> usize,
}

impl Transpose {
    pub fn by_name(name: &str) -> Option<Self> {
        let (element_bits, elements, source): (_, _, fn(usize, usize) -> usize) = match name {
            "ds_read_b64_tr_b16" => (16, 4, |lane, index| (lane & !15) + 4 * index + lane % 16 / 4),
            "ds_read_b64_tr_b8" => (8, 8, |lane, index| (lane & !15) + 2 * index + lane % 16 / 8),
            "ds_read_b64_tr_b4" => (4, 16, |lane, index| (lane & !15) + index),
            "ds_read_b96_tr_b6" => (6, 16, |lane, index| (lane & !15) + index),
            "ds_load_tr16_b128" | "global_load_tr16_b128" | "global_load_tr_b128" => {
                (16, 8, |lane, index| (lane & !7) + index)
            }
            "ds_load_tr8_b64" | "global_load_tr8_b64" | "global_load_tr_b64" => {
                (8, 8, |lane, index| (lane & !15) + index / 4 * 8 + lane % 16 / 8 * 4 + index % 4)
            }
            "ds_load_tr4_b64" | "global_load_tr4_b64" => {
                (4, 16, |lane, index| index / 8 * 16 + lane / 16 * 8 + index % 8)
            }
            "ds_load_tr6_b96" | "global_load_tr6_b96" => {
                (6, 16, |lane, index| index / 4 * 8 + lane % 32 / 16 * 4 + index % 4)
            }
            _ => return None,
        };
        Some(Self { element_bits, elements, source })
    }

    /// How much each lane loads.
    pub fn bytes(&self) -> u32 {
        (self.element_bits * self.elements / 8) as u32
    }

    /// What `lane` gets, given what each lane loaded.
    pub fn column(&self, lane: usize, loaded: &[u128; 64]) -> u128 {
        let (bits, mask) = (self.element_bits, (1 << self.element_bits) - 1);
        let element =
            |index| (loaded[(self.source)(lane, index)] >> (lane % self.elements * bits) & mask) << (index * bits);
        (0..self.elements).map(element).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::Transpose;

    #[test]
    fn a_transposing_load_delivers_every_element_once() {
        let of_wave64 = ["ds_read_b64_tr_b16", "ds_read_b64_tr_b8", "ds_read_b64_tr_b4", "ds_read_b96_tr_b6"];
        let of_wave32 = ["ds_load_tr16_b128", "ds_load_tr8_b64", "ds_load_tr4_b64", "ds_load_tr6_b96"];
        for (name, lanes) in of_wave64.map(|name| (name, 64)).into_iter().chain(of_wave32.map(|name| (name, 32))) {
            let transpose = Transpose::by_name(name).unwrap();
            for (lane, element) in (0..lanes).flat_map(|lane| (0..transpose.elements).map(move |at| (lane, at))) {
                let mut loaded = [0; 64];
                loaded[lane] = 1 << (element * transpose.element_bits);
                let copies: u32 = (0..lanes).map(|reader| transpose.column(reader, &loaded).count_ones()).sum();
                assert_eq!(copies, 1, "{name}: element {element} of lane {lane}");
            }
        }
    }
}
