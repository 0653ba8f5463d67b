//! A vector memory instruction with its operands resolved.

use wavestep_code::isa::info::{Flags, Pattern, Space};
use wavestep_code::isa::layout::buffer::{Addressing, Form, LaneCheck, Position};
use wavestep_code::isa::{Family, Field, File, Format, Instruction, Isa, Operand, Registers, Role, Special, Value};

use super::action::Action;
use crate::semantics::salu::operands::Source;
use crate::state::access::Piece;
use crate::state::registers::RegisterFile;

/// A vector register operand, whose real number may depend on MODE.
#[derive(Clone, Copy, Debug)]
pub struct VectorOperand {
    pub file: File,
    pub first: u16,
    pub count: u16,
    pub msb_slot: Option<u8>,
}

impl VectorOperand {
    fn new(operand: Operand, family: Family) -> Option<Self> {
        let Registers { file, first, count } =
            operand.registers().filter(|registers| registers.file != File::Scalar)?;
        Some(Self { file, first, count, msb_slot: operand.msb_slot.filter(|_| family.features().vgpr_msb) })
    }

    /// The real number of its register `index`.
    #[inline(always)]
    pub fn number(self, registers: &RegisterFile, index: usize) -> u16 {
        self.first + index as u16 + registers.mode.vgpr_bank(self.msb_slot)
    }

    pub fn register(self, registers: &RegisterFile, index: usize) -> Registers {
        Registers { file: self.file, first: self.number(registers, index), count: 1 }
    }

    #[inline(always)]
    pub fn lanes(self, registers: &RegisterFile, index: usize) -> &[u32] {
        registers.lanes(self.file, self.number(registers, index))
    }

    #[inline(always)]
    pub fn lanes_mut(self, registers: &mut RegisterFile, index: usize) -> &mut [u32] {
        registers.lanes_mut(self.file, self.number(registers, index))
    }

    /// One lane of `dwords` registers from `index`, which is 1 or 2.
    pub fn value(self, registers: &RegisterFile, lane: usize, index: usize, dwords: usize) -> u64 {
        (0..dwords).map(|part| u64::from(self.lanes(registers, index + part)[lane]) << (32 * part)).sum()
    }
}

/// How an instruction's operands make an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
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
    pub action: Action,
    pub address: Address,
    pub vector_address: Option<VectorOperand>,
    /// The scalar base, or a descriptor's first half.
    pub base: Option<Source>,
    pub scalar_offset: Source,
    pub offset: i64,
    /// The offsets of a two-address instruction, in bytes.
    pub pair: Option<[u32; 2]>,
    /// What the VGPR's offset is multiplied by.
    pub scale: u32,
    pub destination: Option<VectorOperand>,
    pub data: [Option<VectorOperand>; 2],
    /// Whether a load into half a register clears the other half.
    pub clears_other_half: bool,
    /// Whether the last destination register gets the status of the fetch.
    pub reports_status: bool,
}

/// Whether an atomic hands back the old value in its data registers.
pub fn returns_in_place(instruction: &Instruction) -> bool {
    [Field::Glc, Field::Sc0, Field::Th].iter().any(|&field| instruction.modifier(field) & 1 != 0)
}

fn address(isa: Isa, instruction: &Instruction, action: &Action) -> Option<Address> {
    let has = |field| instruction.modifier(field) != 0;
    Some(match instruction.info().space()? {
        Space::Global => Address::Global,
        Space::Flat => Address::Flat,
        Space::Scratch => Address::Scratch,
        Space::Buffer => {
            let (formatted, typed) = (matches!(action, Action::Format(_)), instruction.format() == Format::Mtbuf);
            let form = Form { idxen: has(Field::Idxen), addr64: has(Field::Addr64), formatted, typed, scalar: false };
            Address::Buffer { form, offen: has(Field::Offen) }
        }
        Space::Lds if instruction.info().pattern() == Pattern::ByLane => {
            let bits = if isa.target().is_a0() { 16 } else { isa.features().addtid_base_bits };
            Address::LdsByLane { m0_mask: (1 << bits) - 1 }
        }
        Space::Lds => Address::Lds,
        Space::Image | Space::Tensor => return None,
    })
}

pub fn lower(isa: Isa, instruction: &Instruction) -> Option<VectorAccess> {
    let action = Action::of(instruction)?;
    let vector = |role| instruction.operand(role).and_then(|operand| VectorOperand::new(operand, isa.family()));
    let scalar =
        |role| instruction.operand(role).filter(|it| it.value != Value::Special(Special::Null)).map(Source::new);
    let address = address(isa, instruction, &action)?;
    let in_place = matches!(address, Address::Buffer { .. })
        && matches!(action, Action::Atomic(_))
        && returns_in_place(instruction);
    let stride =
        action.bytes() * if let Pattern::TwoAddresses { stride } = instruction.info().pattern() { stride } else { 1 };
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
        clears_other_half: isa.target().has_sram_ecc(),
        reports_status: instruction.modifier(Field::Tfe) != 0,
    };
    match access.pair {
        // With equal offsets there is one write, of the first data.
        Some([first, second]) if first == second && matches!(action, Action::Store(_)) => {
            (access.pair, access.offset) = (None, first.into());
        }
        Some(_) => access.offset = 0,
        None => {}
    }
    access.has_operands().then_some(access)
}

impl VectorAccess {
    /// The operand that has the data of a piece, and the piece's place in it.
    pub fn data_of(&self, piece: usize, dwords_each: usize) -> Option<(VectorOperand, usize)> {
        Some((self.data[piece / dwords_each]?, piece % dwords_each))
    }

    pub fn pieces(&self) -> Pieces {
        let bytes = self.action.bytes();
        let mut pieces = match self.action {
            Action::Atomic(_) | Action::Arrive(_) => {
                Pieces { list: vec![Piece { at: 0, size: bytes }], together: true }
            }
            _ => Pieces::dwords(bytes, false),
        };
        if let Some(offsets) = self.pair {
            let moved = |offset| pieces.list.iter().map(move |piece| Piece { at: piece.at + offset, ..*piece });
            pieces.list = offsets.into_iter().flat_map(moved).collect();
        }
        pieces
    }

    /// What a load into part of a register leaves of the rest.
    #[inline(always)]
    pub fn kept(&self, register: u32) -> u32 {
        if self.clears_other_half { 0 } else { register }
    }

    /// Whether it has the registers that its action moves.
    fn has_operands(&self) -> bool {
        let (destination, data) = (self.destination.is_some(), self.data[0].is_some());
        match self.action {
            Action::WithinLds(_) | Action::Arrive(_) => self.vector_address.is_some(),
            Action::Format(formatted) if formatted.to_lds => formatted.channels == 1,
            Action::ToLds { by_lane, .. } | Action::FromLds { by_lane, .. } => !by_lane || destination || data,
            Action::Count { .. } => destination,
            action if action.writes_memory() => data,
            _ => destination,
        }
    }
}

pub fn describe(instruction: &Instruction) -> Option<String> {
    let place = match (instruction.info().space()?, instruction.format() == Format::Smem) {
        (Space::Buffer, true) => "a buffer, through its descriptor",
        (_, true) | (Space::Global, _) => "global memory",
        (Space::Flat, _) => "global memory, LDS or scratch, whichever the address is in",
        (Space::Scratch, _) => "the work-item's scratch memory",
        (Space::Buffer, _) => "a buffer, through its descriptor and range check",
        (Space::Lds, _) => "LDS",
        (Space::Image | Space::Tensor, _) => return None,
    };
    let manner = match () {
        _ if instruction.format() == Format::Smem => " It does so once for the whole wave.",
        _ if instruction.is(Flags::MULTICAST) => {
            " The workgroups that M0 names each make this load, and share one read."
        }
        _ if instruction.takes(Field::Offset1) => " It does so twice, at two offsets from each lane's address.",
        _ if instruction.info().pattern() == Pattern::ByLane => {
            " Each lane's address is the base plus 4 times its number."
        }
        _ => "",
    };
    Some(Action::of(instruction)?.describe(place) + manner)
}

/// The shape of one lane's access.
#[derive(Clone, Debug)]
pub struct Pieces {
    pub list: Vec<Piece>,
    /// Whether a range check passes or fails them as one.
    pub together: bool,
}

impl Pieces {
    pub fn dwords(bytes: u32, together: bool) -> Self {
        Self { list: (0..bytes).step_by(4).map(|at| Piece { at, size: (bytes - at).min(4) }).collect(), together }
    }

    pub fn check(&self, lane: Option<u8>, addressing: Addressing, position: Position) -> LaneCheck {
        let size = self.list.iter().map(|piece| piece.size).sum();
        LaneCheck { lane, addressing, position, size, piece_size: if self.together { size } else { self.list[0].size } }
    }
}
