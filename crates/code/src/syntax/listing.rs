//! A program's code, cut into rows that can be looked up by number or by address.

use std::fmt::Write;
use std::ops::Range;

use super::instruction::{Substitutions, print, text, without_ignored_bits};
use crate::isa::layout::setreg::vgpr_msb_after;
use crate::isa::{DecodeError, Instruction, Isa};
use crate::object::{Bytes, Program, SymbolKind};
use crate::order::sort_by_number;
use crate::sliced::{at_once, pause, pause_at};

/// How many rows stay decoded. The others are decoded again each time, so that memory stays near the code's size.
const KEPT: usize = 1 << 20;

/// Code that is decoded in one go, from one symbol to the next.
#[derive(Clone, Debug)]
struct Segment {
    address: u64,
    bytes: Bytes,
    isa: Isa,
    first_row: usize,
}

#[derive(Clone, Copy, Debug)]
struct Start {
    /// In its stretch.
    offset: u32,
    vgpr_msb: u8,
}

/// Rows are printed on demand.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    stretches: Vec<Segment>,
    starts: Vec<Start>,
    decoded: Vec<Result<Instruction, DecodeError>>,
    /// Symbols, and made-up names for the other branch targets, by address.
    labels: Vec<(u64, String)>,
}

/// One instruction, or bytes that are none.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub address: u64,
    /// Whole words, but for the stray bytes at the end of damaged code.
    pub bytes: &'a [u8],
    /// What the hardware would execute. It may still have a [`Row::problem`].
    pub decoded: Result<Instruction, DecodeError>,
    /// The gfx1250 mode in force, going by the instructions above.
    pub vgpr_msb: u8,
}

impl Listing {
    /// All of the program's code.
    pub fn new(program: &Program) -> Self {
        Self::of_range(program, 0..u64::MAX)
    }

    pub fn of_range(program: &Program, range: Range<u64>) -> Self {
        at_once(Self::in_slices(program, range))
    }

    pub async fn in_slices(program: &Program, range: Range<u64>) -> Self {
        let mut listing = Self::default();
        let Ok(isa) = program.isa() else { return listing };
        // Kernels of one object may differ in wave size. A size that none of them has is the user's choice for all.
        let is_described = program.kernels.iter().any(|kernel| kernel.descriptor.wave(program.target) == program.wave);
        let mut targets = Vec::new();
        for section in program.code_sections() {
            let start = section.address.max(range.start);
            let end = (section.address + section.bytes.len() as u64).min(range.end);
            let mut isa = isa;
            let mut address = start;
            while address < end {
                isa = isa_of_kernel(program, address).filter(|_| is_described).unwrap_or(isa);
                let stop = next_boundary(program, address).min(end);
                let bytes =
                    section.bytes.slice((address - section.address) as usize..(stop - section.address) as usize);
                listing.add(Segment { address, bytes, isa, first_row: listing.starts.len() }, &mut targets).await;
                address = stop;
            }
        }
        pause().await;
        listing.name_labels(program, targets);
        listing
    }

    async fn add(&mut self, stretch: Segment, targets: &mut Vec<u64>) {
        let (mut offset, mut vgpr_msb) = (0, 0);
        self.starts.reserve(stretch.bytes.len() / 4);
        self.decoded.reserve((stretch.bytes.len() / 4).min(KEPT - self.decoded.len()));
        while offset < stretch.bytes.len() {
            pause_at(self.starts.len()).await;
            let start = Start { offset: offset as u32, vgpr_msb };
            let row = stretch.row(start, None);
            self.starts.push(start);
            if self.decoded.len() < KEPT {
                self.decoded.push(row.decoded);
            }
            targets.extend(row.branch_target());
            if let Ok(instruction) = &row.decoded {
                vgpr_msb = vgpr_msb_after(instruction, Some(vgpr_msb)).unwrap_or(0);
            }
            offset += row.bytes.len();
        }
        self.stretches.push(stretch);
    }

    fn name_labels(&mut self, program: &Program, mut targets: Vec<u64>) {
        let symbols = program.symbols.iter().filter(|symbol| self.starts_row(symbol.address));
        let mut labels: Vec<_> = symbols.map(|symbol| (symbol.address, symbol.name.clone())).collect();
        targets.sort_unstable();
        targets.dedup();
        targets.retain(|&target| program.symbols_at(target).is_empty() && self.starts_row(target));
        labels.extend(targets.into_iter().map(|target| (target, format!(".L_{target:04x}"))));
        sort_by_number(&mut labels, |label| label.0);
        self.labels = labels;
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn row(&self, index: usize) -> Option<Row<'_>> {
        let start = *self.starts.get(index)?;
        let stretch = &self.stretches[self.stretches.partition_point(|stretch| stretch.first_row <= index) - 1];
        Some(stretch.row(start, self.decoded.get(index)))
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.stretches.iter().enumerate().flat_map(move |(index, stretch)| {
            let starts = self.starts_of(index).iter().zip(stretch.first_row..);
            starts.map(move |(&start, row)| stretch.row(start, self.decoded.get(row)))
        })
    }

    fn starts_of(&self, stretch: usize) -> &[Start] {
        let end = self.stretches.get(stretch + 1).map_or(self.starts.len(), |next| next.first_row);
        &self.starts[self.stretches[stretch].first_row..end]
    }

    /// The number of the row that holds `address`.
    pub fn index_of(&self, address: u64) -> Option<usize> {
        let index = self.stretches.partition_point(|stretch| stretch.address <= address).checked_sub(1)?;
        let stretch = &self.stretches[index];
        let offset = address - stretch.address;
        let after = self.starts_of(index).partition_point(|start| u64::from(start.offset) <= offset);
        (offset < stretch.bytes.len() as u64).then(|| stretch.first_row + after - 1)
    }

    pub fn starts_row(&self, address: u64) -> bool {
        self.index_of(address).and_then(|index| self.row(index)).is_some_and(|row| row.address == address)
    }

    /// The names of `address`, as the linker sees them. Each branch target that starts a row has at least one.
    pub fn labels_at(&self, address: u64) -> impl Iterator<Item = &str> {
        let from = &self.labels[self.labels.partition_point(|label| label.0 < address)..];
        from.iter().take_while(move |label| label.0 == address).map(|label| label.1.as_str())
    }

    /// Every label, in address order.
    pub fn labels(&self) -> &[(u64, String)] {
        &self.labels
    }
}

fn isa_of_kernel(program: &Program, address: u64) -> Option<Isa> {
    Isa::new(program.target, program.kernel_at(address)?.descriptor.wave(program.target)).ok()
}

/// Decoding starts afresh at each function and object, so that data or damage spoils nothing after it.
fn next_boundary(program: &Program, address: u64) -> u64 {
    let later = &program.symbols[program.symbols.partition_point(|symbol| symbol.address <= address)..];
    let next = later.iter().find(|symbol| symbol.kind != SymbolKind::Label || symbol.global);
    next.map_or(u64::MAX, |symbol| symbol.address)
}

impl Segment {
    #[inline]
    fn row(&self, start: Start, kept: Option<&Result<Instruction, DecodeError>>) -> Row<'_> {
        let rest = &self.bytes[start.offset as usize..];
        let decoded = kept.copied().unwrap_or_else(|| self.isa.decode(rest));
        let whole_words = if rest.len() < 4 { rest.len() } else { rest.len() & !3 };
        let size =
            decoded.as_ref().map_or_else(|_| self.isa.length_by_format(rest).min(whole_words), Instruction::size);
        Row { address: self.address + u64::from(start.offset), bytes: &rest[..size], decoded, vgpr_msb: start.vgpr_msb }
    }
}

impl Row<'_> {
    pub fn words(&self) -> impl Iterator<Item = u32> {
        padded_words(self.bytes)
    }

    pub fn branch_target(&self) -> Option<u64> {
        self.address.checked_add_signed(self.decoded.as_ref().ok()?.branch_distance()?)
    }

    /// What a listing shows, flaws and all. `None` for data.
    pub fn instruction(&self) -> Option<&Instruction> {
        self.decoded.as_ref().ok().filter(|instruction| self.bytes != [0; 4] || instruction.flaw().is_none())
    }

    /// Why [`Row::print`] gives data, with the nearest reading if there is one.
    pub fn problem(&self) -> Option<String> {
        match (self.instruction(), &self.decoded) {
            (Some(instruction), _) => Some(format!("{}; nearest reading: {}", instruction.flaw()?, text(instruction))),
            (None, Ok(_)) => Some("zeros, which are usually padding".into()),
            (None, Err(error)) => Some(error.to_string()),
        }
    }

    /// The instruction without its odd bits, where [`Row::print`] gives other text.
    pub fn reading(&self) -> Option<String> {
        let instruction = self.instruction()?;
        let plain = without_ignored_bits(instruction);
        (plain != *instruction || instruction.flaw().is_some()).then(|| text(&plain))
    }

    /// Appends text for people to read, and says whether that is an instruction. One with a flaw is shown too, although
    /// its text would assemble to other words or to none.
    pub fn show(&self, substitutions: &Substitutions<'_>, out: &mut String) -> bool {
        let instruction = self.instruction();
        match instruction {
            Some(instruction) => print(instruction, substitutions, out),
            None => print_data(self.bytes, out),
        }
        instruction.is_some()
    }

    /// Appends text that assembles to the row's bytes, and says whether that is an instruction. If not, it is `.long`
    /// or `.byte`, and [`Row::problem`] says why. The default substitutions give LLVM's text.
    pub fn print(&self, substitutions: &Substitutions<'_>, out: &mut String) -> bool {
        if let Ok(instruction) = &self.decoded
            && instruction.flaw().is_none()
        {
            print(instruction, substitutions, out);
            return true;
        }
        print_data(self.bytes, out);
        false
    }
}

/// Stray bytes at the end are padded with zeros.
pub fn padded_words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.chunks(4).map(|word| word.iter().rev().fold(0, |high, &byte| high << 8 | u32::from(byte)))
}

/// Appends one `.long` directive, or `.byte` where the bytes are not whole words.
pub(super) fn print_data(bytes: &[u8], out: &mut String) {
    let (directive, size) = if bytes.len().is_multiple_of(4) { (".long ", 4) } else { (".byte ", 1) };
    for (index, value) in bytes.chunks(size).enumerate() {
        out.push_str(if index == 0 { directive } else { ", " });
        out.push_str("0x");
        for byte in value.iter().rev() {
            let _ = write!(out, "{byte:02x}");
        }
    }
}
