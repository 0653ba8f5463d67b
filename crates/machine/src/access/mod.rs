//! What the memory instructions do.
//!
//! A vector instruction is an [`Action`] at an [`Address`], in any combination. `place` and `transfer` run every one of
//! them plainly, a lane at a time. When nobody watches, `bulk` takes loads and stores a whole wave at a time, with
//! `batch` to move their data, and `regular` has kernels for the commonest of those. Both look for a `pattern`.

mod action;
mod atomic;
mod batch;
mod bulk;
mod exchange;
mod format;
mod pattern;
mod place;
mod regular;
mod smem;
mod transfer;

use action::Action;
pub use exchange::Transpose;
pub use place::interleave;
pub use regular::WaveAccess;
use smem::ScalarAccess;
pub use smem::ScalarLoad;
pub use transfer::MOST_LDS;

use super::dispatch::Settings;
use super::float::Exceptions;
use super::memory::Memory;
use super::observer::Effects;
use super::quick::Quick;
use super::registers::RegisterFile;
use super::scalar::Source;
use super::vector::VectorOp;
use super::wave::Wave;
use crate::isa::layout::buffer::Form;
use crate::isa::{Family, Field, File, Format, Instruction, Isa, Operand, Registers, Role, Special, Value, scalar};

#[derive(Debug)]
pub enum MemoryOp {
    Scalar(Box<ScalarAccess>),
    Vector(Box<VectorAccess>),
}

impl MemoryOp {
    /// Its kernel, if it has one, and how many VGPRs must have memory for that.
    pub fn quicken(&self, isa: Isa) -> Option<(Quick, u16)> {
        match self {
            Self::Scalar(op) => Some((op.quicken()?, 0)),
            Self::Vector(op) => regular::lower(op, isa),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// It was done, and gave the queue's error signal this value.
    Signalled(u64),
    /// It was done, but this lane's address lies past the LDS that the wave can reach, and perhaps others' do.
    PastLds {
        lane: u8,
        address: u32,
        limit: u32,
    },
    /// Nothing was done.
    Fault {
        address: u64,
        lane: Option<u8>,
    },
}

/// All that a memory instruction can reach.
pub struct Accessor<'a> {
    pub wave: &'a mut Wave,
    pub lds: &'a mut [u8],
    pub memory: &'a mut Memory,
    pub settings: &'a Settings,
    pub trace: Option<&'a mut Effects>,
}

impl Accessor<'_> {
    #[inline(never)]
    pub fn execute(&mut self, op: &MemoryOp) -> Outcome {
        match op {
            MemoryOp::Scalar(op) => self.scalar(op),
            MemoryOp::Vector(op) if op.layout.is_some() && self.trace.is_none() && bulk::execute(self, op) => {
                Outcome::Done
            }
            MemoryOp::Vector(op) => self.transfer(op),
        }
    }

    fn m0(&self) -> u32 {
        self.wave.registers.scalar[usize::from(scalar::M0)]
    }

    /// Runs an instruction with the source `lds_direct`. M0 has its address, and its type from bit 16.
    #[cold]
    pub fn with_lds_direct(&mut self, op: &VectorOp) -> Exceptions {
        let (address, kind) = (self.m0() & 0xffff, self.m0() >> 16 & 7);
        let element =
            action::Element { bytes: 1 << (kind & 3).min(2), signed: kind & 4 != 0, part: action::Part::Whole };
        let bits = self.read(self.in_lds(address, element.bytes), element.bytes, None, None);
        self.wave.registers.set_special(Special::LdsDirect, element.load(0, bits as u32).into());
        op.execute(&mut self.wave.registers)
    }
}

/// A vector register operand, whose real number may depend on MODE.
#[derive(Clone, Copy, Debug)]
struct Vector {
    file: File,
    first: u16,
    count: u16,
    msb_slot: Option<u8>,
}

impl Vector {
    fn new(operand: Operand, family: Family) -> Option<Self> {
        let Registers { file, first, count } =
            operand.registers().filter(|registers| registers.file != File::Scalar)?;
        Some(Self { file, first, count, msb_slot: operand.msb_slot.filter(|_| family == Family::Gfx1250) })
    }

    /// The real number of its register `index`.
    #[inline(always)]
    fn number(self, registers: &RegisterFile, index: usize) -> u16 {
        self.first + index as u16 + registers.mode.vgpr_bank(self.msb_slot)
    }

    fn register(self, registers: &RegisterFile, index: usize) -> Registers {
        Registers { file: self.file, first: self.number(registers, index), count: 1 }
    }

    #[inline(always)]
    fn lanes(self, registers: &RegisterFile, index: usize) -> &[u32] {
        registers.lanes(self.file, self.number(registers, index))
    }

    #[inline(always)]
    fn lanes_mut(self, registers: &mut RegisterFile, index: usize) -> &mut [u32] {
        registers.lanes_mut(self.file, self.number(registers, index))
    }

    /// One lane of `dwords` registers from `index`, which is 1 or 2.
    fn value(self, registers: &RegisterFile, lane: usize, index: usize, dwords: usize) -> u64 {
        (0..dwords).map(|part| u64::from(self.lanes(registers, index + part)[lane]) << (32 * part)).sum()
    }
}

/// How an instruction's operands make an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Address {
    Global,
    /// A global address, or one in an aperture.
    Flat,
    Scratch,
    Buffer {
        form: Form,
        offen: bool,
    },
    Lds,
    /// The bits of M0 in this mask, plus four times the lane number.
    LdsByLane {
        m0_mask: u32,
    },
}

#[derive(Debug)]
pub struct VectorAccess {
    action: Action,
    address: Address,
    vector_address: Option<Vector>,
    /// The scalar base, or a descriptor's first half.
    base: Option<Source>,
    scalar_offset: Source,
    offset: i64,
    /// The offsets of a two-address instruction, in bytes.
    pair: Option<[u32; 2]>,
    /// What the VGPR's offset is multiplied by.
    scale: u32,
    destination: Option<Vector>,
    data: [Option<Vector>; 2],
    /// Whether a load into half a register clears the other half.
    clears_other_half: bool,
    /// Whether the last destination register gets the status of the fetch.
    reports_status: bool,
    /// For the loads and stores that can go a whole wave at a time.
    layout: Option<bulk::Layout>,
}

/// Whether an atomic hands back the old value in its data registers.
pub fn returns_in_place(instruction: &Instruction) -> bool {
    [Field::Glc, Field::Sc0, Field::Th].iter().any(|&field| instruction.modifier(field) & 1 != 0)
}

fn address(isa: Isa, instruction: &Instruction, action: &Action, a0: bool) -> Option<Address> {
    let has = |field| instruction.modifier(field) != 0;
    Some(match instruction.format() {
        Format::Global => Address::Global,
        Format::Flat => Address::Flat,
        Format::Scratch => Address::Scratch,
        Format::Mubuf | Format::Mtbuf => {
            let (formatted, typed) = (matches!(action, Action::Format(_)), instruction.format() == Format::Mtbuf);
            let form = Form { idxen: has(Field::Idxen), addr64: has(Field::Addr64), formatted, typed, scalar: false };
            Address::Buffer { form, offen: has(Field::Offen) }
        }
        Format::Ds if instruction.name().contains("_addtid_") => Address::LdsByLane {
            m0_mask: match isa.family() {
                Family::Gfx1250 if !a0 => 0xf_ffff,
                _ => 0xffff,
            },
        },
        Format::Ds => Address::Lds,
        _ => return None,
    })
}

/// With SRAM ECC, registers can only be written whole. The chips from gfx908 on ship with it on.
pub fn has_sram_ecc(isa: Isa) -> bool {
    isa.target().sramecc.unwrap_or(isa.family().has_agprs())
}

pub fn lower(isa: Isa, instruction: &Instruction, a0: bool) -> Option<MemoryOp> {
    let action = action::parse(instruction)?;
    if instruction.format() == Format::Smem {
        return ScalarAccess::new(instruction, action).map(|access| MemoryOp::Scalar(Box::new(access)));
    }
    let vector = |role| instruction.operand(role).and_then(|operand| Vector::new(operand, isa.family()));
    let scalar =
        |role| instruction.operand(role).filter(|it| it.value != Value::Special(Special::Null)).map(Source::new);
    let (address, name) = (address(isa, instruction, &action, a0)?, instruction.name());
    let in_place = matches!(address, Address::Buffer { .. })
        && matches!(action, Action::Atomic(_))
        && returns_in_place(instruction);
    let stride = action.bytes() * if name.contains("st64") || name.contains("stride64") { 64 } else { 1 };
    let mut access = VectorAccess {
        action,
        address,
        vector_address: vector(Role::Address),
        base: scalar(Role::Base),
        scalar_offset: scalar(Role::ScalarOffset).unwrap_or(Source::ZERO),
        offset: instruction.offset(),
        pair: instruction
            .takes(Field::Offset1)
            .then(|| [Field::Offset0, Field::Offset1].map(|it| instruction.modifier(it) * stride)),
        scale: if instruction.modifier(Field::ScaleOffset) != 0 { action.bytes() } else { 1 },
        destination: vector(Role::Dst).or(vector(Role::Data).filter(|_| in_place)),
        data: [vector(Role::Data), vector(Role::Data1)],
        clears_other_half: has_sram_ecc(isa),
        reports_status: instruction.modifier(Field::Tfe) != 0,
        layout: None,
    };
    match access.pair {
        // With equal offsets there is one write, of the first data.
        Some([first, second]) if first == second && matches!(action, Action::Store(_)) => {
            (access.pair, access.offset) = (None, first.into());
        }
        Some(_) => access.offset = 0,
        None => {}
    }
    access.layout = bulk::Layout::new(&access);
    access.has_operands().then(|| MemoryOp::Vector(Box::new(access)))
}

impl VectorAccess {
    /// Whether it has the registers that its action moves.
    fn has_operands(&self) -> bool {
        let (destination, data) = (self.destination.is_some(), self.data[0].is_some());
        match self.action {
            Action::WithinLds(_) => self.vector_address.is_some(),
            Action::ToLds { by_lane, .. } | Action::FromLds { by_lane, .. } => !by_lane || destination || data,
            Action::Count { .. } => destination,
            action if action.writes_memory() => data,
            _ => destination,
        }
    }
}

pub fn describe(instruction: &Instruction) -> Option<String> {
    let place = match instruction.format() {
        Format::Smem if instruction.name().starts_with("s_buffer_") => "a buffer, through its descriptor",
        Format::Smem | Format::Global => "global memory",
        Format::Flat => "global memory, LDS or scratch, whichever the address is in",
        Format::Scratch => "the work-item's scratch memory",
        Format::Mubuf | Format::Mtbuf => "a buffer, through its descriptor and range check",
        Format::Ds => "LDS",
        _ => return None,
    };
    let manner = match () {
        _ if instruction.format() == Format::Smem => " It does so once for the whole wave.",
        _ if instruction.takes(Field::Offset1) => " It does so twice, at two offsets from each lane's address.",
        _ if instruction.name().contains("addtid") => " Each lane's address is the base plus 4 times its number.",
        _ => "",
    };
    Some(action::parse(instruction)?.describe(place) + manner)
}
