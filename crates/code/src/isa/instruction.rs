//! A decoded instruction, and what can be asked of it.

use std::fmt;

use super::spec::{Immediate, Kind, Style};
use super::{Extension, Field, Form, Format, Isa, Operand, Role};

/// An instruction's words and its row in the tables. Operands are read from the words on demand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub(super) form: &'static Form,
    /// The Y half of a VOPD pair.
    pub(super) partner: Option<&'static Form>,
    /// Zero after the instruction's end.
    pub(super) words: [u32; 5],
    pub(super) length: u8,
}

/// The first four words, in which all fields lie.
#[inline]
pub fn join(words: &[u32; 5]) -> u128 {
    u128::from(words[0]) | u128::from(words[1]) << 32 | u128::from(words[2]) << 64 | u128::from(words[3]) << 96
}

impl Instruction {
    /// LLVM's mnemonic on this target, without `_e32`, `_e64`, `_dpp` or `_sdwa`. For VOPD, that of the X half.
    pub fn name(&self) -> &'static str {
        self.form.name
    }

    /// Whether the two have one mnemonic, in whatever encodings.
    pub fn is_same_operation(&self, other: &Self) -> bool {
        self.form.name == other.form.name
    }

    pub fn form(&self) -> &'static Form {
        self.form
    }

    pub fn isa(&self) -> Isa {
        self.form.shape.isa
    }

    pub fn format(&self) -> Format {
        self.form.shape.encoding.format
    }

    pub fn extension(&self) -> Extension {
        self.form.shape.encoding.extension
    }

    pub fn words(&self) -> &[u32] {
        &self.words[..self.length.into()]
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        4 * usize::from(self.length)
    }

    #[inline]
    pub(crate) fn bits(&self) -> u128 {
        join(&self.words)
    }

    pub(super) fn set_bits(&mut self, bits: u128) {
        for (index, word) in self.words[..4].iter_mut().enumerate() {
            *word = (bits >> (32 * index)) as u32;
        }
    }

    /// In the order of the text, without those that are `off`. For VOPD, those of the X half.
    pub fn operands(&self) -> impl Iterator<Item = Operand> + use<> {
        let this = *self;
        let specs = this.form.shape.operands.iter();
        specs.flat_map(move |spec| (0..this.parts(spec)).filter_map(move |part| this.read_operand(spec, part)))
    }

    pub fn operand(&self, role: Role) -> Option<Operand> {
        self.read_operand(self.form.shape.operands.iter().find(|spec| spec.role == role)?, 0)
    }

    /// Whether this instruction takes the modifier.
    pub fn takes(&self, modifier: Field) -> bool {
        self.form.shape.modifier(modifier).is_some()
    }

    /// A modifier's raw bits, or 0 if the instruction does not take it.
    pub fn modifier(&self, modifier: Field) -> u32 {
        let raw = self.form.shape.modifier(modifier).map_or(0, |spec| spec.bits.read(self.bits()));
        if modifier == Field::Fi && self.extension() == Extension::Dpp8 { raw >> 1 } else { raw }
    }

    /// A memory instruction's constant offset in bytes, sign-extended and scaled as the target does. For two-address DS
    /// instructions read `Offset0` and `Offset1` instead.
    pub fn offset(&self) -> i64 {
        let shape = self.form.shape;
        let extend = |raw: u32, width: u32, signed: bool| match signed {
            true => i64::from(raw) << (64 - width) >> (64 - width),
            false => i64::from(raw),
        };
        let as_modifier = shape.modifier(Field::Offset).map(|spec| {
            extend(
                spec.bits.read(self.bits()),
                spec.bits.width(),
                matches!(spec.style, Style::Offset { signed: true, .. }),
            )
        });
        let as_operand = || {
            shape.operands.iter().find_map(|spec| match spec.kind {
                Kind::Immediate(Immediate::Offset { signed }) => {
                    Some(extend(self.read_operand(spec, 0)?.constant()? as u32, spec.bits.width(), signed))
                }
                _ => None,
            })
        };
        let unit = if self.format() == Format::Smem { self.isa().features().smem_offset_unit } else { 1 };
        i64::from(unit) * as_modifier.or_else(as_operand).unwrap_or(0)
    }

    /// For a branch or call with a 16-bit distance: where it goes, in bytes from this instruction's start.
    pub fn branch_distance(&self) -> Option<i64> {
        let is_branch = self.form.shape.operands.last()?.kind == Kind::Immediate(Immediate::Branch);
        is_branch.then(|| 4 + 4 * i64::from(self.words[0] as i16))
    }

    /// The X and Y halves of a VOPD instruction, each with a name (`v_dual_add_f32`) and operands of its own.
    pub fn halves(&self) -> Option<[Instruction; 2]> {
        let partner = self.partner?;
        Some([self.form, partner].map(|form| Self { form, partner: None, ..*self }))
    }

    /// Both halves were read from the same words, but only one may know of the literal.
    pub(super) fn paired_with(&self, y: &Self) -> Self {
        Self { form: self.form, partner: Some(y.form), ..*std::cmp::max_by_key(self, y, |half| half.length) }
    }

    /// The two halves of a VOPD pair, or else the instruction itself.
    pub fn operations(&self) -> impl Iterator<Item = Instruction> + use<> {
        let this = *self;
        std::iter::once(self.form).chain(self.partner).map(move |form| Self { form, partner: None, ..this })
    }

    /// The same instruction with another 32-bit literal. It must have one.
    pub fn with_literal(&self, literal: u32) -> Self {
        let mut changed = *self;
        changed.words[usize::from(self.form.shape.encoding.words)] = literal;
        changed
    }

    /// The same instruction with other bits in the field of one operand or modifier.
    pub fn with_field(&self, field: Field, value: u32) -> Self {
        let shape = self.form.shape;
        let operand = shape.operands.iter().find(|spec| spec.field == field).map(|spec| spec.bits);
        let bits = shape.modifier(field).map(|spec| spec.bits).or(operand).unwrap_or_default();
        let mut changed = *self;
        changed.set_bits(self.bits() & !bits.mask() | bits.place(value));
        changed
    }
}

impl fmt::Debug for Instruction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {:08x?}", self.name(), self.words())
    }
}
