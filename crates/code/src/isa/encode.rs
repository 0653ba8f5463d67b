//! From operands and modifiers to words: the reverse of `decode`.

use super::bits::Bits;
use super::decode::{export_place, needs_even, vector_registers};
use super::source::{self, LITERAL, LITERAL64};
use super::spec::{Class, Kind, ModifierSpec, OperandSpec};
use super::{Field, File, Form, Instruction, Operand, Registers, Special, Value, image, scalar};

/// Why an operand or a modifier does not fit a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It is no kind of value that the operand's class has.
    Class,
    /// It must have this many registers.
    Size(u16),
    /// Its first register must be a multiple of this.
    Alignment(u16),
    /// The target has no such register or constant.
    NotOnTarget,
    /// The encoding reaches only VGPRs below this.
    Reach(u16),
    /// The form does not take this source modifier.
    Modifier(&'static str),
    /// It shares bits with something given earlier, which set them differently.
    Conflict,
    SecondLiteral,
    /// An image needs this many address operands.
    AddressCount(usize),
}

/// An operand as the text gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    /// `None` for `off`.
    pub value: Option<Value>,
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
    /// `.h` or `.l`, where the text has one.
    pub high: Option<bool>,
}

impl From<Value> for Setting {
    fn from(value: Value) -> Self {
        Self { value: Some(value), ..Self::OFF }
    }
}

impl Setting {
    pub const OFF: Self = Self { value: None, neg: false, abs: false, sext: false, high: None };

    pub fn of(spec: &OperandSpec, operand: Option<Operand>) -> Self {
        let Some(Operand { value, neg, abs, sext, high, .. }) = operand else { return Self::OFF };
        let has_halves = spec.class().contains(Class::HALF)
            && matches!(value, Value::Registers(Registers { file: File::Vector, .. }));
        Self { value: Some(value), neg, abs, sext, high: has_halves.then_some(high) }
    }
}

/// Builds one instruction. Give the modifiers first, since some decide the operands' sizes.
#[derive(Clone, Copy)]
pub struct Encoder {
    draft: Instruction,
    assigned: u128,
    literal: Option<Value>,
}

impl Encoder {
    pub fn new(form: &'static Form) -> Self {
        let mut draft = Instruction { form, partner: None, words: [0; 5], length: form.shape.encoding.words };
        draft.set_bits(form.template);
        Self { draft, assigned: form.shape.selecting, literal: None }
    }

    /// The instruction so far.
    pub fn draft(&self) -> &Instruction {
        &self.draft
    }

    /// Goes on with the Y half of a pair.
    pub fn then(&self, y: &'static Form) -> Self {
        let mut next = Self { assigned: self.assigned | y.shape.selecting, ..*self };
        (next.draft.form, next.draft.partner) = (y, Some(self.draft.form));
        next.draft.set_bits(self.draft.bits() | y.template);
        next
    }

    /// Leaves room for the literal, filled with zeros.
    pub fn clear_literal(&mut self) {
        self.literal = self
            .literal
            .map(|literal| if let Value::Literal64(_) = literal { Value::Literal64(0) } else { Value::Literal(0) });
    }

    pub fn finish(mut self) -> Instruction {
        let draft = &mut self.draft;
        if let Some(x) = draft.partner {
            (draft.form, draft.partner) = (x, Some(draft.form));
        }
        let (literal, words) = match self.literal {
            Some(Value::Literal64(bits)) => (bits, 2),
            Some(Value::Literal(bits)) => (bits.into(), 1),
            _ => (0, 0),
        };
        for word in [literal as u32, (literal >> 32) as u32].into_iter().take(words) {
            draft.words[usize::from(draft.length)] = word;
            draft.length += 1;
        }
        self.draft
    }

    #[inline]
    fn put_masked(&mut self, mask: u128, bits: u128) -> Result<(), Refusal> {
        let old = self.draft.bits();
        if (old ^ bits) & mask & self.assigned != 0 {
            return Err(Refusal::Conflict);
        }
        self.assigned |= mask;
        self.draft.set_bits(old & !mask | bits & mask);
        Ok(())
    }

    #[inline]
    fn put(&mut self, bits: Bits, value: u32) -> Result<(), Refusal> {
        if bits.is_empty() { Ok(()) } else { self.put_masked(bits.mask(), bits.place(value)) }
    }

    /// Sets those bits of the modifier that `mask` has.
    pub fn modifier(&mut self, spec: &ModifierSpec, value: u32, mask: u32) -> Result<(), Refusal> {
        self.put_masked(spec.bits.place(mask & spec.settable()), spec.bits.place(value))
    }

    fn literal(&mut self, value: Value) -> Result<(), Refusal> {
        if self.literal.replace(value).is_some_and(|first| first != value) {
            Err(Refusal::SecondLiteral)
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn operand(&mut self, spec: &OperandSpec, setting: &Setting) -> Result<(), Refusal> {
        if setting.neg || setting.abs || setting.sext {
            for (wanted, bits, name) in
                [(setting.neg, spec.neg, "neg"), (setting.abs, spec.abs, "abs"), (setting.sext, spec.sext, "sext")]
            {
                match (wanted, bits.is_empty()) {
                    (true, true) => return Err(Refusal::Modifier(name)),
                    (true, false) => self.put(bits, 1)?,
                    (false, _) => {}
                }
            }
        }
        let is = |first, count| setting.value == Some(Value::Registers(Registers::scalar(first, count)));
        match (spec.kind, setting.value) {
            (Kind::Source(class), Some(Value::Registers(registers))) if registers.file != File::Scalar => {
                self.vector(spec, class, registers, setting.high)
            }
            (Kind::Source(class), Some(value)) => self.scalar(spec, class, value),
            (Kind::Immediate(_), Some(Value::Immediate(bits))) if spec.field == Field::Literal => {
                self.literal(Value::Literal(bits))
            }
            (Kind::Immediate(_), Some(Value::Immediate(bits))) => self.put(spec.bits, bits),
            (Kind::Constant { .. }, Some(value @ (Value::Literal(_) | Value::Literal64(_)))) => self.literal(value),
            (
                Kind::Export,
                Some(Value::Registers(Registers { file: File::Vector, first: first @ ..256, count: 1 })),
            ) => self.export(spec, first),
            (Kind::Off | Kind::Export, None) | (Kind::Null, Some(Value::Special(Special::Null))) => Ok(()),
            (Kind::Vcc, _) if is(scalar::VCC, spec.dwords) => Ok(()),
            (Kind::M0, _) if is(scalar::M0, 1) => Ok(()),
            _ => Err(Refusal::Class),
        }
    }

    fn export(&mut self, spec: &OperandSpec, register: u16) -> Result<(), Refusal> {
        let place = export_place(spec);
        // A compressed export enables two places at a time, and the first of them names the register.
        let (stored, enabled) = match self.draft.modifier(Field::Compr) {
            0 => (place, 1 << place),
            _ if place % 2 == 1 && self.draft.words[0] >> place & 1 == 0 => return Err(Refusal::Conflict),
            _ => (place / 2, 3 << (place & 2)),
        };
        self.put_masked(enabled | 0xff << (32 + 8 * stored), enabled | u128::from(register) << (32 + 8 * stored))
    }

    fn check_vector(&self, class: Class, registers: Registers, dwords: u16) -> Result<(), Refusal> {
        let (isa, Registers { file, first, count }) = (self.draft.isa(), registers);
        match vector_registers(isa, class, file, first, count) {
            _ if !class.contains(if file == File::Vector { Class::VGPR } else { Class::AGPR }) => Err(Refusal::Class),
            _ if count != dwords => Err(Refusal::Size(dwords)),
            Some(_) => Ok(()),
            None if first % 2 == 1 && needs_even(isa, class, count) => Err(Refusal::Alignment(2)),
            None => Err(Refusal::Reach(if class.contains(Class::BELOW_128) { 128 } else { 256 })),
        }
    }

    fn vector(
        &mut self,
        spec: &OperandSpec,
        class: Class,
        registers: Registers,
        high: Option<bool>,
    ) -> Result<(), Refusal> {
        self.check_vector(class, registers, self.draft.dwords(spec))?;
        let mut code = u32::from(registers.first) | 256;
        match high {
            Some(_) if !class.contains(Class::HALF) => return Err(Refusal::Size(registers.count)),
            Some(high) if spec.high.is_empty() => code |= u32::from(high) << 7,
            Some(high) => self.put(spec.high, high.into())?,
            None => {}
        }
        if spec.scale == 2 && self.draft.words[1] >> 24 & 1 == code & 1 {
            return Err(Refusal::Conflict); // One destination of VOPD is even and the other odd.
        }
        self.put(spec.acc, (registers.file == File::Accumulator).into())?;
        self.put(spec.bits, code / spec.scale)
    }

    fn scalar(&mut self, spec: &OperandSpec, class: Class, value: Value) -> Result<(), Refusal> {
        let isa = self.draft.isa();
        let code = match value {
            Value::Registers(registers) => source::register_code(isa, registers),
            Value::Special(special) => source::special_code(isa, special),
            Value::Inline(code) => isa.has_inline(code).then_some(code.into()),
            Value::Literal(_) => Some(LITERAL),
            Value::Literal64(_) => isa.has_literal64().then_some(LITERAL64),
            Value::Immediate(_) => return Err(Refusal::Class),
        };
        let code = code.ok_or(Refusal::NotOnTarget)?;
        if !source::admits(class, spec.dwords, value) {
            return Err(Refusal::Class);
        }
        match value {
            Value::Registers(registers) if registers.count != spec.dwords => return Err(Refusal::Size(spec.dwords)),
            Value::Registers(registers) if !(code as u16).is_multiple_of(source::alignment(registers.count)) => {
                return Err(Refusal::Alignment(source::alignment(registers.count)));
            }
            // An SDWA compare writes VCC unless a bit says otherwise.
            Value::Registers(Registers { first: scalar::VCC, .. }) if spec.writes && !spec.scalar.is_empty() => {
                return Ok(());
            }
            Value::Literal(_) | Value::Literal64(_) => self.literal(value)?,
            _ => {}
        }
        if code / spec.scale > spec.bits.max() || !code.is_multiple_of(spec.scale) {
            return Err(Refusal::Class);
        }
        self.put(spec.scalar, 1)?;
        self.put(spec.bits, code / spec.scale)
    }

    /// An image's address: one run of VGPRs, or several.
    pub fn addresses(&mut self, spec: &OperandSpec, runs: &[Registers]) -> Result<(), Refusal> {
        let sizes = image::address_sizes(&self.draft, spec, runs.len() > 1);
        let generation = self.draft.isa().family().generation();
        if runs.len() != sizes.len() {
            return Err(Refusal::AddressCount(sizes.len()));
        }
        for (part, &run) in runs.iter().enumerate() {
            let needed = sizes.get(part).1;
            // Before gfx10 the size is not encoded. Code for older assemblers pads 5, 6 or 7 registers to 8.
            let is_padded =
                (generation < 10 && run.count > needed) || (runs.len() == 1 && run.count == 8 && needed > 4);
            self.check_vector(spec.class(), run, if is_padded { run.count.max(needed) } else { needed })?;
            let byte = image::address_byte(&self.draft, part);
            self.draft.words[byte / 4] |= u32::from(run.first) << (8 * (byte % 4));
        }
        if generation < 12 {
            let extra = (runs.len() - 1).div_ceil(4);
            self.draft.length += extra as u8;
            self.put(self.draft.form.shape.encoding.extra_words, extra as u32)?;
        }
        Ok(())
    }

    /// Gives this encoder's form the operands and modifiers of `model`, which has a form of the same name.
    fn copy(&mut self, model: &Instruction) -> Result<(), Refusal> {
        let (shape, from) = (self.draft.form.shape, model.form.shape);
        if shape.operands.len() != from.operands.len() {
            return Err(Refusal::Class);
        }
        for (spec, from) in shape.modifiers.iter().zip(&from.modifiers) {
            self.modifier(spec, from.bits.read(model.bits()), u32::MAX)?;
        }
        for (spec, from) in shape.operands.iter().zip(&from.operands) {
            if spec.is_image_address() {
                let runs: Vec<_> =
                    (0..model.parts(from)).filter_map(|part| model.read_operand(from, part)?.registers()).collect();
                self.addresses(spec, &runs)?;
            } else {
                let mut setting = Setting::of(from, model.read_operand(from, 0));
                // Where there is no bit for it, an assembler negates the constant itself.
                setting.neg &=
                    !(spec.neg.is_empty() && matches!(setting.value, Some(Value::Inline(_))) && spec.dwords == 1);
                self.operand(spec, &setting)?;
            }
        }
        Ok(())
    }

    pub(super) fn copy_all(model: &Instruction, x: &'static Form, y: Option<&'static Form>) -> Option<Instruction> {
        let mut encoder = Self::new(x);
        for (index, half) in model.operations().enumerate() {
            if index == 1 {
                encoder = encoder.then(y?);
            }
            encoder.copy(&half).ok()?;
        }
        Some(encoder.finish())
    }
}

impl Instruction {
    /// The same operands in another form of the instruction, if they fit and no modifier is lost.
    pub fn in_form(&self, form: &'static Form) -> Option<Instruction> {
        let is_default = |spec: &ModifierSpec| {
            spec.bits.read(self.bits()) == spec.default
                || spec.field == Field::OpSel && self.operands().any(|operand| operand.high)
        };
        Encoder::copy_all(self, form, None).filter(|_| self.form.shape.modifiers.iter().all(is_default))
    }
}
