//! From words to an instruction, and from its fields to operands.

use super::info::Flags;
use super::source::{self, LITERAL, LITERAL64};
use super::spec::{Class, Kind, OperandSpec};
use super::table::Opcodes;
use super::{
    Extension, Field, File, Form, Format, Instruction, Isa, Operand, Registers, Role, Special, Value, image, scalar,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the code ends inside an instruction")]
    Truncated,
    #[error("no instruction of this target has this opcode")]
    UnknownOpcode,
    #[error("the {} field holds a value that this instruction does not take", .0.name())]
    BadOperand(Field),
    #[error("the instruction with this opcode has no form with these flags")]
    BadFlags,
}

/// As many as the longest instruction has, with zeros past the end.
pub fn leading_words(code: &[u8]) -> [u32; 5] {
    let mut words = [0; 5];
    for (word, bytes) in words.iter_mut().zip(code.as_chunks::<4>().0) {
        *word = u32::from_le_bytes(*bytes);
    }
    words
}

impl Isa {
    /// The instruction at the start of `code`. Like the hardware, this overlooks set bits that mean nothing.
    pub fn decode(self, code: &[u8]) -> Result<Instruction, DecodeError> {
        let decoded = self.decode_words(leading_words(code));
        let needed = decoded.as_ref().map_or(4, Instruction::size);
        if code.len() < needed { Err(DecodeError::Truncated) } else { decoded }
    }

    fn decode_words(self, words: [u32; 5]) -> Result<Instruction, DecodeError> {
        let table = self.table();
        let bits = super::instruction::join(&words);
        let mut error = DecodeError::UnknownOpcode;
        for &index in &table.by_prefix[words[0] as usize >> 23] {
            let opcodes = &table.opcodes[usize::from(index)];
            if !opcodes.is_encoding_of(bits) {
                continue;
            }
            let decoded = opcodes.decode(words, bits);
            if opcodes.encoding.format == Format::Vopd {
                // The Y half's encoding follows the X half's.
                let y = &table.opcodes[usize::from(index) + 1];
                return Ok(decoded?.paired_with(&y.decode(words, bits)?));
            }
            match decoded {
                // The mark of DPP or SDWA is never a stray value of a shorter instruction.
                _ if decoded.is_ok() || opcodes.encoding.extension != Extension::None => return decoded,
                Err(problem) if error == DecodeError::UnknownOpcode => error = problem,
                _ => {}
            }
        }
        Err(error)
    }
}

impl Opcodes {
    pub(super) fn is_encoding_of(&self, bits: u128) -> bool {
        let encoding = self.encoding;
        bits & encoding.fixed_mask == encoding.fixed_bits
            && (encoding.extension != Extension::Dpp8 || matches!(encoding.fetch_inactive.read(bits), 1 | 2))
    }

    fn decode(&self, words: [u32; 5], bits: u128) -> Result<Instruction, DecodeError> {
        let forms = &self.forms[self.encoding.opcode.read(bits) as usize];
        let stray_bits = |form: &Form| (bits ^ form.template) & !form.shape.free & self.encoding.mask();
        for form in forms.iter().filter(|form| stray_bits(form) == 0) {
            if let Ok(instruction) = Instruction::read(form, words) {
                return Ok(instruction);
            }
        }
        // One form's stray bit may be another's operand, such as the choice of AGPRs, so the nearest form is meant.
        let selected = forms.iter().filter(|form| (bits ^ form.template) & form.shape.selecting == 0);
        let readings = selected.map(|form| (Instruction::read(form, words), stray_bits(form).count_ones()));
        match readings.min_by_key(|(reading, distance)| (reading.is_err(), *distance)) {
            Some((reading, _)) => reading,
            None if forms.is_empty() => Err(DecodeError::UnknownOpcode),
            None => Err(DecodeError::BadFlags),
        }
    }
}

impl Instruction {
    /// Checks the operands, and finds the length.
    fn read(form: &'static Form, words: [u32; 5]) -> Result<Self, DecodeError> {
        let mut instruction = Self { form, partner: None, words, length: form.shape.encoding.words };
        let mut extra = 0;
        for spec in &form.shape.operands {
            if spec.is_image_address() {
                let addresses = image::addresses(&instruction, spec);
                let fits = |part| {
                    let (first, count) = addresses.get(part);
                    vector_registers(form.shape.isa, spec.class(), File::Vector, first, count).is_some()
                };
                if !(0..addresses.len()).all(fits) {
                    return Err(DecodeError::BadOperand(spec.field));
                }
                extra = image::extra_words(&instruction);
            } else {
                extra = extra.max(match instruction.value(spec, 0)? {
                    Some(Value::Literal64(_)) => 2,
                    Some(Value::Literal(_)) => 1,
                    _ => u8::from(spec.field == Field::Literal),
                });
            }
        }

        instruction.length += extra;
        instruction.words =
            std::array::from_fn(|index| if index < instruction.length.into() { words[index] } else { 0 });
        Ok(instruction)
    }

    /// How many operands a spec stands for: more than one only for an image's separate addresses.
    #[inline]
    pub fn parts(&self, spec: &OperandSpec) -> usize {
        if spec.is_image_address() { image::addresses(self, spec).len() } else { 1 }
    }

    /// `None` for `off`.
    #[inline(always)]
    pub fn read_operand(&self, spec: &OperandSpec, part: usize) -> Option<Operand> {
        let value = self.value(spec, part).ok()??;
        let bits = self.bits();
        let flag = |flag: super::bits::Bits| !flag.is_empty() && flag.read(bits) != 0;
        let (dwords, is_vector) = match value {
            Value::Registers(registers) => (registers.count, registers.file != File::Scalar),
            _ => (spec.dwords, false),
        };
        let is_short_half = is_vector && spec.class().contains(Class::HALF | Class::BELOW_128);
        Some(Operand {
            role: spec.role,
            field: spec.field,
            value,
            ty: spec.ty,
            dwords,
            reads: spec.reads || (spec.role == Role::Dst && self.keeps_rest_of_destination()),
            writes: spec.writes && !(self.format() == Format::Image && spec.reads && !image::returns(self)),
            neg: flag(spec.neg),
            abs: flag(spec.abs),
            sext: flag(spec.sext),
            high: if is_short_half { spec.bits.read(bits) & 0x80 != 0 } else { flag(spec.high) },
            msb_slot: if is_vector { self.msb_slot(spec, part) } else { None },
        })
    }

    fn keeps_rest_of_destination(&self) -> bool {
        const PRESERVE: u32 = 2;
        const DWORD: u32 = 6;
        self.extension() == Extension::Sdwa
            && self.modifier(Field::DstUnused) == PRESERVE
            && self.modifier(Field::DstSel) != DWORD
    }

    fn msb_slot(&self, spec: &OperandSpec, part: usize) -> Option<u8> {
        let uses_destination_slot = matches!(self.format(), Format::Mubuf | Format::Mtbuf | Format::Image);
        match spec.role {
            _ if self.is(Flags::NO_BANKS) => None,
            Role::Src0 | Role::Address if part < 3 => Some(part as u8),
            Role::Data if uses_destination_slot => Some(3),
            Role::Src1 | Role::Data => Some(1),
            Role::Src2 | Role::Data1 => Some(2),
            Role::Dst => Some(3),
            _ => None,
        }
    }

    #[inline(always)]
    fn value(&self, spec: &OperandSpec, part: usize) -> Result<Option<Value>, DecodeError> {
        let raw = spec.bits.read(self.bits()) * spec.scale;
        let value = match spec.kind {
            Kind::Off => return Ok(None),
            Kind::Export => return Ok(self.export_source(spec)),
            Kind::Vcc => Some(Value::Registers(Registers::scalar(scalar::VCC, spec.dwords))),
            Kind::M0 => Some(Value::Registers(Registers::scalar(scalar::M0, 1))),
            Kind::Null => Some(Value::Special(Special::Null)),
            Kind::Immediate(_) if spec.field == Field::Literal => Some(Value::Immediate(self.literal())),
            Kind::Immediate(_) => Some(Value::Immediate(raw)),
            Kind::Constant { .. } if spec.dwords == 2 => Some(Value::Literal64(self.literal64())),
            Kind::Constant { .. } => Some(Value::Literal(self.literal())),
            Kind::Source(class) if spec.is_image_address() => {
                let (first, count) = image::addresses(self, spec).get(part);
                vector_registers(self.isa(), class, File::Vector, first, count)
            }
            Kind::Source(class) => self.source(spec, class, raw),
        };
        value.map(Some).ok_or(DecodeError::BadOperand(spec.field))
    }

    #[inline(always)]
    fn source(&self, spec: &OperandSpec, class: Class, raw: u32) -> Option<Value> {
        let (isa, bits, dwords) = (self.isa(), self.bits(), self.dwords(spec));
        let is_vector = match (spec.bits.first_width(), spec.scalar.is_empty()) {
            (9, _) => raw >= 256,
            (_, true) => class.intersects(Class::VECTOR),
            (_, false) if spec.scalar.read(bits) == 1 => false,
            (_, false) if spec.writes => return Some(Value::Registers(Registers::scalar(scalar::VCC, dwords))),
            (_, false) => true,
        };
        if is_vector {
            let in_agprs = if spec.acc.is_empty() { !class.contains(Class::VGPR) } else { spec.acc.read(bits) == 1 };
            let mut number = raw as u16 & if class.contains(Class::HALF | Class::BELOW_128) { 0x7f } else { 0xff };
            if spec.scale == 2 {
                number |= u16::from(self.words[1] >> 24 & 1 == 0); // Y's destination in VOPD.
            }
            let file = if in_agprs { File::Accumulator } else { File::Vector };
            return vector_registers(isa, class, file, number, dwords);
        }
        let value = match raw {
            LITERAL => Value::Literal(self.literal()),
            LITERAL64 if isa.has_literal64() => Value::Literal64(self.literal64()),
            code => source::decode(isa, code as u8, dwords)?,
        };
        source::admits(class, dwords, value).then_some(value)
    }

    /// An operand's size, which may depend on the modifiers.
    #[inline]
    pub(super) fn dwords(&self, spec: &OperandSpec) -> u16 {
        if spec.class().contains(Class::IMAGE) {
            return image::data_dwords(self, spec);
        }
        if !self.selects_matrix_formats() {
            return spec.dwords;
        }
        let format = match spec.role {
            Role::Src0 => self.modifier(Field::Cbsz) | self.modifier(Field::MatrixAFmt),
            Role::Src1 => self.modifier(Field::Blgp) | self.modifier(Field::MatrixBFmt),
            _ => return spec.dwords,
        };
        let element_bits = match format {
            2 | 3 => 6,
            4 => 4,
            _ => 8,
        };
        spec.dwords * element_bits / 8
    }

    /// Whether the operand may use the constant bus, judged by its code alone.
    #[inline]
    pub(super) fn may_read_scalar(&self, spec: &OperandSpec) -> bool {
        match spec.kind {
            Kind::Source(class) => {
                spec.reads
                    && class.intersects(Class::SCALAR | Class::LITERAL)
                    && !matches!(spec.bits.read(self.bits()), 128..=208 | 256..)
            }
            Kind::Vcc | Kind::Constant { .. } => spec.reads,
            _ => false,
        }
    }

    /// A compressed export names each of its two registers twice.
    fn export_source(&self, spec: &OperandSpec) -> Option<Value> {
        let place = export_place(spec);
        let stored = if self.modifier(Field::Compr) == 1 { place / 2 } else { place };
        let register = Registers::vector((self.words[1] >> (8 * stored)) as u16 & 0xff, 1);
        (self.words[0] >> place & 1 == 1).then_some(Value::Registers(register))
    }

    fn literal(&self) -> u32 {
        self.words[usize::from(self.form.shape.encoding.words)]
    }

    fn literal64(&self) -> u64 {
        let high = self.words.get(usize::from(self.form.shape.encoding.words) + 1).copied().unwrap_or(0);
        u64::from(high) << 32 | u64::from(self.literal())
    }
}

/// 0 to 3.
pub fn export_place(spec: &OperandSpec) -> u32 {
    spec.field as u32 - Field::Src0 as u32
}

#[inline]
pub fn vector_registers(isa: Isa, class: Class, file: File, first: u16, count: u16) -> Option<Value> {
    let allowed = class.contains(if file == File::Vector { Class::VGPR } else { Class::AGPR })
        && first < if class.contains(Class::BELOW_128) { 128 } else { 256 }
        && first + count <= isa.family().vgprs()
        && (first.is_multiple_of(2) || !needs_even(isa, class, count));
    allowed.then_some(Value::Registers(Registers { file, first, count }))
}

pub fn needs_even(isa: Isa, class: Class, count: u16) -> bool {
    if class.contains(Class::IMAGE) { isa.aligns_vgprs() && count > 1 } else { class.contains(Class::EVEN) }
}
