//! The loads that transpose a matrix on its way into the registers.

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

    /// The other way round: sets, in what each lane loaded, the bits that become these bits of what `lane` gets.
    pub fn mark_sources(&self, lane: usize, column: u128, loaded: &mut [u128; 64]) {
        let (bits, mask) = (self.element_bits, (1 << self.element_bits) - 1);
        for index in 0..self.elements {
            loaded[(self.source)(lane, index)] |= (column >> (index * bits) & mask) << (lane % self.elements * bits);
        }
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
