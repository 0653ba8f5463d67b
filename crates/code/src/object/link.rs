//! Lays sections out and resolves the references between them, for the assembler and for relocatable objects alike.

use rustc_hash::FxHashMap;

use super::{Program, Relocation, Section, SectionKind};
use crate::order::sort_by_number;

/// Sections of different kinds never share a page, so that a loader can protect them apart.
pub const PAGE: u64 = 4096;
/// `s_nop 0` on every target.
pub const NOP: [u8; 4] = 0xbf80_0000_u32.to_le_bytes();
/// The most that a program's sections may span.
pub const MAX_SPAN: u64 = 1 << 30;

/// A section before linking.
#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    pub kind: SectionKind,
    /// A power of two.
    pub alignment: u64,
    pub bytes: Vec<u8>,
    /// How many zeros follow `bytes`.
    pub zeros: u64,
    /// Where to put it, if all parts have such a wish and the wishes fit together.
    pub pinned: Option<u64>,
}

impl Part {
    pub fn new(name: &str, kind: SectionKind) -> Self {
        Self { name: name.into(), kind, alignment: 1, bytes: Vec::new(), zeros: 0, pinned: None }
    }

    pub fn size(&self) -> u64 {
        (self.bytes.len() as u64).saturating_add(self.zeros)
    }

    /// As linkers do, `.text.f` goes into `.text`, and so on.
    fn output_name(&self) -> &str {
        let within = |prefix: &&str| self.name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with('.'));
        let merged = [".text", ".rodata", ".data.rel.ro", ".data", ".bss"].into_iter().find(within);
        merged.filter(|_| self.pinned.is_none() && self.name != ".data.rel.ro").unwrap_or(&self.name)
    }
}

/// How a reference is computed: the relocation types of the AMDGPU ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub base: Base,
    /// In bytes: 4 or 8, or 2 for a branch.
    pub size: u8,
    /// 32 for the high half.
    pub shift: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Absolute,
    /// From the place of the reference.
    Relative,
    /// From the place of the reference to a slot that holds the address.
    Slot,
    /// In dwords from the next instruction.
    Branch,
}

/// By ELF relocation type, with the specifier that asks for it in assembly.
const REFERENCES: [(u32, &str, Base, u8, u8); 12] = [
    (1, "abs32@lo", Base::Absolute, 4, 0),
    (2, "abs32@hi", Base::Absolute, 4, 32),
    (3, "abs64", Base::Absolute, 8, 0),
    (4, "rel32", Base::Relative, 4, 0),
    (5, "rel64", Base::Relative, 8, 0),
    (6, "abs32", Base::Absolute, 4, 0),
    (7, "gotpcrel", Base::Slot, 4, 0),
    (7, "gotpcrel32", Base::Slot, 4, 0),
    (8, "gotpcrel32@lo", Base::Slot, 4, 0),
    (9, "gotpcrel32@hi", Base::Slot, 4, 32),
    (10, "rel32@lo", Base::Relative, 4, 0),
    (11, "rel32@hi", Base::Relative, 4, 32),
];

const R_AMDGPU_REL16: u32 = 14;

impl Reference {
    pub const BRANCH: Self = Self { base: Base::Branch, size: 2, shift: 0 };

    pub fn by_elf_type(number: u32) -> Option<Self> {
        let found = REFERENCES.iter().find(|row| row.0 == number);
        found
            .map(|&(_, _, base, size, shift)| Self { base, size, shift })
            .or((number == R_AMDGPU_REL16).then_some(Self::BRANCH))
    }

    pub fn by_specifier(name: &str) -> Option<Self> {
        Self::by_elf_type(REFERENCES.iter().find(|row| row.1.eq_ignore_ascii_case(name))?.0)
    }
}

/// What a reference's symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Address(u64),
    Number(u64),
    Undefined,
}

pub struct Linker {
    outputs: Vec<(u64, Part)>,
    /// For each part, its output and its offset there.
    placements: Vec<(usize, u64)>,
    slots: FxHashMap<Referent, u64>,
    /// The global offset table, which comes last and grows as it is needed.
    table: (u64, Part),
    relocations: Vec<Relocation>,
}

impl Linker {
    pub fn new(parts: Vec<Part>) -> Result<Self, String> {
        let room = |part: &Part| part.size().saturating_add(part.alignment);
        if parts.iter().map(room).fold(0, u64::saturating_add) > MAX_SPAN {
            return Err(format!("the sections take more than the limit of {} MB", MAX_SPAN >> 20));
        }
        let mut outputs: Vec<(u64, Part)> = Vec::new();
        let mut by_name = FxHashMap::default();
        let mut placements = Vec::with_capacity(parts.len());
        for part in parts {
            let name = part.output_name().to_owned();
            let index = *by_name.entry((name.clone(), part.kind as u8)).or_insert(outputs.len());
            let offset = match outputs.get_mut(index) {
                Some((_, output)) => append(output, part),
                None => {
                    outputs.push((0, Part { name, ..part }));
                    0
                }
            };
            placements.push((index, offset));
        }
        let end = place_pinned(&mut outputs).unwrap_or_else(|| place_in_order(&mut outputs));
        let table = (end.next_multiple_of(PAGE), Part { alignment: 8, ..Part::new(".got", SectionKind::Writable) });
        Ok(Self { outputs, placements, slots: FxHashMap::default(), table, relocations: Vec::new() })
    }

    pub fn address_of(&self, part: usize) -> u64 {
        let (output, offset) = self.placements[part];
        self.outputs[output].0 + offset
    }

    pub fn write(&mut self, part: usize, offset: u64, bytes: &[u8]) -> Result<(), String> {
        let (output, start) = self.placements[part];
        let at = usize::try_from(start.saturating_add(offset)).unwrap_or(usize::MAX);
        let place = self.outputs[output].1.bytes.get_mut(at..).and_then(|rest| rest.get_mut(..bytes.len()));
        place.map(|place| place.copy_from_slice(bytes)).ok_or_else(|| "a reference lies outside its section".into())
    }

    /// Fills in one reference, or notes it for load time.
    pub fn resolve(
        &mut self,
        (part, offset): (usize, u64),
        reference: Reference,
        referent: Referent,
        addend: i64,
    ) -> Result<(), String> {
        let place = self.address_of(part).wrapping_add(offset);
        let Reference { base, size, shift } = reference;
        let value = match (base, referent) {
            (Base::Slot, _) => self.slot(referent).wrapping_add_signed(addend).wrapping_sub(place),
            (_, Referent::Undefined) => 0,
            (Base::Absolute, Referent::Number(number)) => number.wrapping_add_signed(addend),
            (Base::Absolute, Referent::Address(address)) => {
                let target = address.wrapping_add_signed(addend);
                self.relocations.push(Relocation { address: place, target, size, shift });
                0
            }
            (Base::Relative, Referent::Address(to) | Referent::Number(to)) => {
                to.wrapping_add_signed(addend).wrapping_sub(place)
            }
            (Base::Branch, Referent::Address(to) | Referent::Number(to)) => {
                branch_distance(to.wrapping_add_signed(addend).wrapping_sub(place).wrapping_sub(4) as i64)?
            }
        };
        self.write(part, offset, &(value >> shift).to_le_bytes()[..size.into()])
    }

    fn slot(&mut self, referent: Referent) -> u64 {
        *self.slots.entry(referent).or_insert_with(|| {
            let address = self.table.0 + self.table.1.size();
            let number = if let Referent::Number(number) = referent { number } else { 0 };
            self.table.1.bytes.extend(number.to_le_bytes());
            if let Referent::Address(target) = referent {
                self.relocations.push(Relocation { address, target, size: 8, shift: 0 });
            }
            address
        })
    }

    pub fn finish(self, program: &mut Program) {
        let filled = self.outputs.into_iter().chain([self.table]).filter(|(_, part)| part.size() > 0);
        let section = |(address, part): (u64, Part)| Section {
            address,
            size: part.size(),
            name: part.name,
            kind: part.kind,
            alignment: part.alignment,
            bytes: part.bytes.into(),
        };
        program.sections = filled.map(section).collect();
        sort_by_number(&mut program.sections, |section| section.address);
        program.relocations = self.relocations;
    }
}

fn branch_distance(bytes: i64) -> Result<u64, String> {
    if bytes % 4 != 0 {
        return Err("the branch's target is not at a multiple of 4 bytes".into());
    }
    let dwords = i16::try_from(bytes / 4);
    dwords
        .map(|dwords| dwords as u64)
        .map_err(|_| format!("the target is {bytes} bytes away; a branch reaches 128 KiB"))
}

/// Pads code with `s_nop 0`, after the zeros that bring it to a whole word.
pub fn pad_code(code: &mut Vec<u8>, count: usize) {
    code.resize(code.len() + count % 4, 0);
    code.extend(std::iter::repeat_n(NOP, count / 4).flatten());
}

/// Returns the offset of `part` in `output`.
fn append(output: &mut Part, part: Part) -> u64 {
    let offset = output.size().next_multiple_of(part.alignment);
    output.alignment = output.alignment.max(part.alignment);
    if !part.bytes.is_empty() {
        if output.kind == SectionKind::Code {
            let gap = offset as usize - output.bytes.len();
            pad_code(&mut output.bytes, gap);
        }
        output.bytes.resize(offset as usize, 0);
        output.bytes.extend(&part.bytes);
    }
    output.zeros = offset + part.size() - output.bytes.len() as u64;
    offset
}

/// Returns the end, unless a wish is missing or two clash, as they do once an edit has made a section grow.
fn place_pinned(outputs: &mut [(u64, Part)]) -> Option<u64> {
    let filled = outputs.iter().map(|(_, part)| part).filter(|part| part.size() > 0);
    let wish = |part: &Part| {
        let start = part.pinned.filter(|start| start.is_multiple_of(part.alignment) && *start < MAX_SPAN)?;
        Some((start, start + part.size()))
    };
    let mut ranges = filled.map(wish).collect::<Option<Vec<_>>>()?;
    sort_by_number(&mut ranges, |range| range.0);
    if ranges.windows(2).any(|pair| pair[0].1 > pair[1].0) {
        return None;
    }
    for (address, part) in outputs {
        *address = part.pinned.unwrap_or(0).min(MAX_SPAN);
    }
    Some(ranges.last()?.1)
}

/// Code first, so that its addresses are its offsets. Returns the end.
fn place_in_order(outputs: &mut [(u64, Part)]) -> u64 {
    let mut end = 0u64;
    for kind in [SectionKind::Code, SectionKind::ReadOnly, SectionKind::Writable] {
        end = end.next_multiple_of(PAGE);
        for (address, part) in outputs.iter_mut().filter(|(_, part)| part.kind == kind) {
            *address = end.next_multiple_of(part.alignment);
            end = *address + part.size();
        }
    }
    end
}
