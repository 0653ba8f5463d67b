//! What is odd about words that decode but that an assembler would not write.

use super::spec::{Class, Kind, OperandSpec};
use super::{Encoder, Family, Field, Form, Format, Instruction, Role, Special, Type, Value, Violation, rules, source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    /// See [`Instruction::undefined_field`].
    #[error("`{0}` has a value that this instruction does not take on this target")]
    Undefined(&'static str),
    #[error(transparent)]
    Rule(Violation),
    #[error("its operands contradict each other")]
    Contradiction,
    #[error("bits {bits:#010x} of word {word} are not as an assembler would set them")]
    SpareBits { word: usize, bits: u32 },
    #[error("an assembler would give it its other encoding")]
    OtherEncoding,
}

impl Flaw {
    /// For where there is no room for the whole reason.
    pub fn mark(self) -> &'static str {
        match self {
            Self::Undefined(_) => "undefined",
            Self::Rule(_) | Self::Contradiction => "breaks a rule",
            Self::SpareBits { .. } | Self::OtherEncoding => "odd bits",
        }
    }
}

/// The highest `cbsz` and `blgp` that name a format of A and B.
const LAST_MATRIX_FORMAT: u32 = 4;

impl Instruction {
    /// Why no text assembles to these words, if none does.
    pub fn flaw(&self) -> Option<Flaw> {
        let flaw = rules::check(self).err().map(Flaw::Rule).or_else(|| self.irregularity())?;
        Some(self.undefined_field().map_or(flaw, Flaw::Undefined))
    }

    /// A field whose value the target lacks, or which may change the result although the text cannot show it.
    /// Nobody knows what such an instruction does, so it must not run.
    pub fn undefined_field(&self) -> Option<&'static str> {
        if let Err(Violation::Value(field)) = rules::check(self) {
            return Some(field.name());
        }
        let strays = self.stray_bits();
        self.operations().find_map(|half| half.lacking_value().or_else(|| half.unread_field(strays)))
    }

    /// The bits that belong to no operand or modifier, and differ from those that an assembler writes.
    fn stray_bits(&self) -> u128 {
        let (form, other) = (self.form, self.partner.unwrap_or(self.form));
        (self.bits() ^ (form.template | other.template))
            & !(form.shape.free | other.shape.free)
            & form.shape.encoding.mask()
    }

    /// Values that LLVM assembles, and the manuals do not have.
    fn lacking_value(&self) -> Option<&'static str> {
        if self.selects_matrix_formats() {
            let lacking = [Field::Cbsz, Field::Blgp].into_iter().find(|&it| self.modifier(it) > LAST_MATRIX_FORMAT);
            return lacking.map(Field::name);
        }
        let mut sources = self.operands().filter(|_| self.format() == Format::Vopd);
        sources.find(|source| source.value == Value::Special(Special::LdsDirect)).map(|source| source.field.name())
    }

    /// The field of a stray bit that acts on something that this instruction has.
    fn unread_field(&self, strays: u128) -> Option<&'static str> {
        let (shape, format) = (self.form.shape, self.format());
        let operand = |name: &str| {
            let is_it = |spec: &&OperandSpec| spec.field.name() == name && matches!(spec.kind, Kind::Source(_));
            // An accumulator is read as src2.
            let accumulator = || shape.operands.first().filter(|it| name == "src2" && it.role == Role::Dst && it.reads);
            shape.operands.iter().find(is_it).or_else(accumulator).filter(|spec| spec.ty != Type::Mask)
        };
        let acts = |name: &str| match name.split_once('.') {
            // Packed and matrix instructions have other uses for these bits.
            Some(_) if format == Format::Vop3p => false,
            Some((name, "neg" | "abs")) => operand(name).is_some(),
            Some((name, "high")) => {
                shape.isa.family() >= Family::Gfx9 && operand(name).is_some_and(|spec| spec.ty.is_16_bits())
            }
            // The top bit of an offset that must not be negative. A flat access is documented to ignore it.
            None if name == "offset" => {
                matches!(format, Format::Smem | Format::Mubuf | Format::Mtbuf) && self.has_offset()
            }
            _ => name == "gds",
        };
        let stray_fields = shape.encoding.fields.iter().filter(|field| field.bits.mask() & strays != 0);
        stray_fields.map(|field| field.name).find(|name| acts(name))
    }

    fn has_offset(&self) -> bool {
        self.takes(Field::Offset) || self.form.shape.operands.iter().any(|spec| spec.field == Field::Offset)
    }

    /// Whether a run of SGPRs has low bits in its number, which decoding has dropped.
    fn has_misaligned_sgprs(&self) -> bool {
        let is_misaligned = |spec: &OperandSpec| {
            let code = || (spec.bits.read(self.bits()) * spec.scale) as u16;
            spec.dwords > 1
                && spec.class().contains(Class::SGPR)
                && code() < 128
                && !code().is_multiple_of(source::alignment(spec.dwords))
        };
        let shapes = std::iter::once(self.form).chain(self.partner).map(|form| form.shape);
        shapes.flat_map(|shape| &shape.operands).any(is_misaligned)
    }

    /// Why encoding its operands again would give other words, if it would.
    fn irregularity(&self) -> Option<Flaw> {
        if self.stray_bits() != 0 || !self.form.shape.is_regular || self.has_misaligned_sgprs() {
            let Some(again) = Encoder::copy_all(self, self.form, self.partner) else {
                return Some(Flaw::Contradiction);
            };
            if let Some(word) = (0..5).find(|&word| again.words[word] != self.words[word]) {
                return Some(Flaw::SpareBits { word, bits: again.words[word] ^ self.words[word] });
            }
        }
        (self.form.shape.output_only || self.fits_preferred_pair().is_some()).then_some(Flaw::OtherEncoding)
    }

    /// A pair that fits both VOPD and VOPD3 has one text for the two.
    fn fits_preferred_pair(&self) -> Option<()> {
        let y = self.partner.filter(|y| (y.shape.encoding.words == 3) != self.form.prefers_long_pair())?;
        let in_other_size = |form: &Form| {
            let (own, half) = (form.shape.encoding, &form.shape.encoding.name[form.shape.encoding.name.len() - 2..]);
            let is_it =
                |other: &&Form| other.shape.encoding.words != own.words && other.shape.encoding.name.ends_with(half);
            form.shape.isa.forms(form.name).iter().find(is_it)
        };
        rules::check(&Encoder::copy_all(self, in_other_size(self.form)?, in_other_size(y))?).ok()
    }
}
