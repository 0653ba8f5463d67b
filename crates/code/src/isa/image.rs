//! The sizes of an image instruction's operands, which follow from its name and modifiers.

use super::info::{Class, Flags};
use super::spec::OperandSpec;
use super::{Field, Instruction};

/// Each dimension's name, coordinates and derivatives, by its code.
pub const DIMENSIONS: [(&str, u16, u16); 8] = [
    ("1D", 1, 2),
    ("2D", 2, 4),
    ("3D", 3, 6),
    ("CUBE", 3, 4),
    ("1D_ARRAY", 2, 2),
    ("2D_ARRAY", 3, 4),
    ("2D_MSAA", 3, 4),
    ("2D_MSAA_ARRAY", 4, 4),
];

/// Runs of address registers, as (first, count).
#[derive(Clone, Copy, Debug, Default)]
pub struct Addresses {
    runs: [(u16, u16); 13],
    length: usize,
}

impl Addresses {
    pub(crate) fn len(&self) -> usize {
        self.length
    }

    pub fn get(&self, part: usize) -> (u16, u16) {
        self.runs[part]
    }

    fn of_sizes(sizes: impl IntoIterator<Item = u16>) -> Self {
        let mut addresses = Self::default();
        for (run, size) in addresses.runs.iter_mut().zip(sizes) {
            run.1 = size;
            addresses.length += 1;
        }
        addresses
    }
}

/// Whether an atomic writes the old value back.
pub fn returns(instruction: &Instruction) -> bool {
    (instruction.modifier(Field::Glc) | instruction.modifier(Field::Th)) & 1 == 1
}

pub fn data_dwords(instruction: &Instruction, spec: &OperandSpec) -> u16 {
    if instruction.info().class == Class::RayTracing {
        return spec.dwords;
    }
    let channels =
        if instruction.is(Flags::GATHER) { 4 } else { instruction.modifier(Field::Dmask).count_ones().max(1) };
    let unpacked = !instruction.isa().target().processor.packs_d16_images();
    let dwords = if instruction.modifier(Field::D16) == 1 && !unpacked { channels.div_ceil(2) } else { channels };
    (dwords + instruction.modifier(Field::Tfe)) as u16
}

/// The address as its natural pieces: single dwords, but for a ray's vectors.
fn pieces(instruction: &Instruction) -> Addresses {
    let a16 = instruction.modifier(Field::A16) == 1;
    if instruction.info().class == Class::RayTracing {
        let node = 1 + u16::from(instruction.is(Flags::WIDE_NODE));
        return match instruction.info().flags {
            flags if flags.contains(Flags::TWO_NODES) => Addresses::of_sizes([2, 2, 3, 3, 2]),
            flags if flags.contains(Flags::EIGHT_CHILDREN) => Addresses::of_sizes([2, 2, 3, 3, 1]),
            _ => Addresses::of_sizes([node, 1, 3, 3, 3].into_iter().take(if a16 { 4 } else { 5 })),
        };
    }
    let (_, coordinates, derivatives) = DIMENSIONS[instruction.modifier(Field::Dim) as usize];
    let count_if = |flag, count: u16| if instruction.is(flag) { count } else { 0 };
    let position = coordinates - count_if(Flags::NO_COORDINATES, coordinates) + count_if(Flags::LEVEL, 1);
    let derivatives =
        if instruction.is(Flags::HALF_DERIVATIVES) { (derivatives / 2).next_multiple_of(2) } else { derivatives };
    let leading = instruction.info().flags & (Flags::TEXEL_OFFSET | Flags::BIAS | Flags::DEPTH_COMPARE);
    let dwords = leading.bits().count_ones() as u16
        + count_if(Flags::DERIVATIVES, derivatives)
        + if a16 { position.div_ceil(2) } else { position };
    Addresses::of_sizes(std::iter::repeat_n(1, dwords.into()))
}

/// The sizes of the address operands, when they are `separate` and when they are one run.
pub fn address_sizes(instruction: &Instruction, spec: &OperandSpec, separate: bool) -> Addresses {
    let generation = instruction.isa().family().generation();
    if generation < 10 {
        return Addresses::of_sizes([spec.dwords]); // The words do not say how many are read.
    }
    let pieces = pieces(instruction);
    let sizes = pieces.runs[..pieces.length].iter().map(|run| run.1);
    let total: u16 = sizes.clone().sum();
    let slots = match generation {
        10 | 11 if !separate => return Addresses::of_sizes([if total > 12 { 16 } else { total }]),
        10 => return Addresses::of_sizes(std::iter::repeat_n(1, total.into())),
        _ if instruction.form.shape.encoding.name == "vsample" => 4,
        _ => 5,
    };
    // The last slot takes all that remains, as one run.
    let rest = Some(sizes.clone().skip(slots - 1).sum()).filter(|&rest: &u16| rest > 0);
    Addresses::of_sizes(sizes.take(slots - 1).chain(rest))
}

/// The byte of the instruction that holds an address operand's register number.
pub fn address_byte(instruction: &Instruction, part: usize) -> usize {
    match (instruction.isa().family().generation(), part) {
        (12, 4) => 7,
        (12, _) => 8 + part,
        (_, 0) => 4,
        _ => 7 + part,
    }
}

/// The words after the encoding's own, which hold separate addresses.
pub fn extra_words(instruction: &Instruction) -> u8 {
    instruction.form.shape.encoding.extra_words.read(instruction.bits()) as u8
}

pub fn addresses(instruction: &Instruction, spec: &OperandSpec) -> Addresses {
    let mut addresses = address_sizes(instruction, spec, extra_words(instruction) > 0);
    for (part, run) in addresses.runs[..addresses.length].iter_mut().enumerate() {
        let byte = address_byte(instruction, part);
        run.0 = (instruction.words[byte / 4] >> (8 * (byte % 4))) as u16 & 0xff;
    }
    addresses
}
