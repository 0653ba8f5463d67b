//! Finds the form of a mnemonic that fits the arguments, and encodes it.

use super::advice::{self, Mismatch};
use super::arguments::{Argument, Modifier, Reader, Result, Statement, Term, lower_case};
use super::constants::{Number, Slot, Width};
use super::modifiers::is_flag;
use super::parsed::{Evaluator, Fixup, FixupKind, Parsed};
use super::policy::{BYPASS, SYSTEM_SCOPE};
use super::registers::join;
use crate::isa::info::Flags;
use crate::isa::{
    Class, Encoder, Extension, Field, File, Form, Format, Immediate, Isa, Kind, OperandSpec, Refusal, Registers,
    Setting, Style, Type, Value,
};
use crate::syntax::Cursor;

/// A mnemonic's name and its encoding suffix, which may be empty.
pub fn split_suffix(mnemonic: &str) -> (&str, &'static str) {
    let suffix = ["_e32", "_e64", "_sdwa", "_e64_dpp", "_e32_dpp", "_dpp"]
        .into_iter()
        .find(|suffix| mnemonic.ends_with(suffix))
        .unwrap_or("");
    (&mnemonic[..mnemonic.len() - suffix.len()], suffix)
}

fn answers_to(form: &Form, suffix: &str) -> bool {
    let (extension, is_e64) = (form.shape.encoding.extension, form.shape.is_e64());
    match suffix {
        _ if form.shape.output_only => false,
        "" => true,
        "_e32" | "_e64" if form.shape.takes_either_suffix => true,
        "_e32" => extension == Extension::None && !is_e64,
        "_e64" => extension == Extension::None && is_e64,
        "_sdwa" => extension == Extension::Sdwa,
        _ => extension >= Extension::Dpp16 && is_e64 == (suffix == "_e64_dpp"),
    }
}

impl Statement {
    fn read(&mut self, reader: &mut Reader<'_, '_>) -> Result<()> {
        let start = reader.cursor.position();
        reader.any_case = reader.cursor.peek().is_some_and(|letter| letter.is_ascii_uppercase());
        let word = lower_case(reader.cursor.peek_word());
        self.mnemonic = start..start + word.len();
        let (name, suffix) = split_suffix(&word);
        self.suffix = suffix;
        self.forms = reader.isa.forms(name);
        if self.forms.is_empty() {
            return Err(advice::unknown_mnemonic(reader.isa, name, &reader.cursor));
        }
        if self.candidates().next().is_none() {
            return Err(advice::unknown_suffix(reader.isa, name, suffix, &reader.cursor));
        }
        reader.cursor.advance(word.len());
        reader.arguments(self.forms, &mut self.arguments)
    }

    fn candidates(&self) -> impl Iterator<Item = &'static Form> {
        self.forms.iter().filter(|form| answers_to(form, self.suffix))
    }
}

/// Keeps the failure that got furthest, as the likeliest to say what the user meant.
#[derive(Default)]
struct Closest<'a>(Option<(usize, Mismatch, &'static Form, &'a Statement)>);

impl<'a> Closest<'a> {
    fn note<T>(
        &mut self,
        half: usize,
        form: &'static Form,
        statement: &'a Statement,
        outcome: std::result::Result<T, Mismatch>,
    ) -> Option<T> {
        let note = |&mismatch: &Mismatch| {
            // Among equals, the later form is the wider one, whose complaint is about the user's real mistake.
            let rank =
                2 * (mismatch.progress() + 100 * half) + usize::from(form.shape.encoding.extension == Extension::None);
            if self.0.is_none_or(|(best, ..)| rank >= best) {
                self.0 = Some((rank, mismatch, form, statement));
            }
        };
        outcome.inspect_err(note).ok()
    }
}

/// Reads the rest of a statement, from its mnemonic on, and enforces the target's rules.
pub fn parse(isa: Isa, cursor: Cursor<'_>, evaluator: &mut dyn Evaluator) -> Result<Parsed> {
    let mut reader = Reader { isa, cursor, evaluator, any_case: false };
    let mut first = Statement::default();
    first.read(&mut reader)?;
    let is_pair = first.forms[0].shape.encoding.format == Format::Vopd;
    if is_pair == reader.cursor.at_end() {
        return Err(reader.cursor.error("`::` goes between two v_dual instructions, and only there"));
    }
    if is_pair {
        reader.cursor.advance(2);
        return parse_pair(reader, &first);
    }
    let mut closest = Closest::default();
    for form in first.candidates() {
        let mut binding = Binding::new(form);
        if let Some(parsed) = closest.note(0, form, &first, binding.bind(&first).and_then(|()| binding.finish())) {
            return Ok(parsed);
        }
    }
    Err(explain(&reader, closest))
}

fn parse_pair(mut reader: Reader<'_, '_>, x: &Statement) -> Result<Parsed> {
    let mut y = Statement::default();
    y.read(&mut reader)?;
    if !reader.cursor.at_end() {
        return Err(reader.cursor.error("a pair has only two halves"));
    }
    let mut closest = Closest::default();
    let mut x_forms: Vec<_> = x.candidates().filter(|form| form.shape.encoding.name.ends_with(".x")).collect();
    if x.forms[0].prefers_long_pair() {
        x_forms.reverse();
    }
    for x_form in x_forms {
        let is_partner =
            |form: &&Form| form.shape.encoding.name.strip_suffix(".y") == x_form.shape.encoding.name.strip_suffix(".x");
        let Some(y_form) = y.candidates().find(is_partner) else { continue };
        let mut binding = Binding::new(x_form);
        if closest.note(0, x_form, x, binding.bind(x)).is_some() {
            binding.encoder = binding.encoder.then(y_form);
            if let Some(parsed) = closest.note(1, y_form, &y, binding.bind(&y).and_then(|()| binding.finish())) {
                return Ok(parsed);
            }
        }
    }
    Err(explain(&reader, closest))
}

fn explain(reader: &Reader<'_, '_>, closest: Closest<'_>) -> crate::syntax::Diagnostic {
    match closest.0 {
        Some((_, mismatch, form, statement)) => advice::explain(reader, mismatch, form, statement),
        None => reader
            .error_from(0, "these two instructions cannot be paired in this order")
            .with_help("some can only be the second half"),
    }
}

struct Binding {
    encoder: Encoder,
    fixup: Option<Fixup>,
    /// The text leaves out a compare's `vcc`. LLVM reads no source modifiers then.
    lacks_destination: bool,
}

/// Stands for a literal that is not known yet. It is not 0, so that a second literal such as `lit(0)` cannot share it.
const PLACEHOLDER: u32 = 0xfeed_c0de;

type Bound<T> = std::result::Result<T, Mismatch>;

impl Binding {
    fn new(form: &'static Form) -> Self {
        Self { encoder: Encoder::new(form), fixup: None, lacks_destination: false }
    }

    fn form(&self) -> &'static Form {
        self.encoder.draft().form()
    }

    fn finish(&mut self) -> Bound<Parsed> {
        if self.fixup.is_some() {
            self.encoder.clear_literal();
        }
        let instruction = self.encoder.finish();
        instruction.check_rules().map_err(Mismatch::Rule)?;
        Ok(Parsed { instruction, fixup: self.fixup.take() })
    }

    fn bind(&mut self, statement: &Statement) -> Bound<()> {
        let (specs, arguments) = (&self.form().shape.operands, &statement.arguments);
        let is_complete = arguments.operands.len() == specs.len();
        if !is_complete && arguments.operands.len() != specs.iter().filter(|spec| !spec.may_be_left_out()).count() {
            return Err(Mismatch::OperandCount);
        }
        self.lacks_destination = !is_complete && specs[0].optional;
        self.modifiers(&arguments.modifiers)?;
        let given = specs.iter().filter(|spec| is_complete || !spec.may_be_left_out());
        for (index, (spec, argument)) in given.zip(arguments.operands.iter()).enumerate() {
            let refused = |refusal| Mismatch::Operand(index, spec, refusal);
            match argument.term {
                Term::Addresses if self.form().shape.isa.family().generation() < 10 => {
                    let run = join(&arguments.addresses).ok_or(refused(Refusal::AddressCount(1)))?;
                    self.encoder.addresses(spec, &[run]).map_err(refused)?;
                }
                Term::Addresses => self.encoder.addresses(spec, &arguments.addresses).map_err(refused)?,
                Term::Register(Value::Registers(run), None) if spec.is_image_address() => {
                    self.encoder.addresses(spec, &[run]).map_err(refused)?;
                }
                _ => {
                    let setting = self.setting(index, spec, argument)?;
                    self.encoder.operand(spec, &setting).map_err(refused)?;
                }
            }
        }
        Ok(())
    }

    fn modifiers(&mut self, given: &[Modifier]) -> Bound<()> {
        let form = self.form();
        let spec_of = |modifier: &Modifier| {
            form.shape.modifier(modifier.field).filter(|spec| matches!(spec.style, Style::List(_)) == modifier.is_list)
        };
        // Saying that something is absent is harmless, as in `offset:0` on gfx8's flat instructions.
        let says_nothing = |modifier: &Modifier| {
            let is_offset = modifier.field == Field::Offset && form.shape.encoding.format != Format::Smem;
            // In LLVM it still asks for the long form of an ALU instruction.
            let is_short = form.shape.encoding.format.is_vector_alu() && !form.shape.is_e64();
            modifier.value == 0 && !is_short && (is_offset || modifier.field == Field::OpSel || is_flag(modifier.field))
        };
        if let Some(index) = given.iter().position(|modifier| spec_of(modifier).is_none() && !says_nothing(modifier)) {
            return Err(Mismatch::UnknownModifier(index));
        }
        for spec in &form.shape.modifiers {
            let is_needed = spec.required || (spec.field == Field::Th && spec.bits.read(form.template) != 0);
            if is_needed && !given.iter().any(|modifier| modifier.field == spec.field) {
                return Err(Mismatch::MissingModifier(spec));
            }
        }
        for (index, modifier) in given.iter().enumerate() {
            let Some(spec) = spec_of(modifier) else { continue };
            let bits = modifier.bits_for(form, spec).map_err(|range| Mismatch::ModifierRange(index, range))?;
            self.encoder.modifier(spec, bits, modifier.mask).map_err(|_| Mismatch::ModifierConflict(index))?;
            // The default hint is the same for every kind of instruction.
            if let Some(style) = modifier.hint.style.filter(|_| bits != 0) {
                let is_system =
                    given.iter().any(|other| other.field == Field::Scope && other.value == i64::from(SYSTEM_SCOPE));
                let is_misnamed = bits == BYPASS && style != Style::Atomic && is_system != modifier.hint.says_bypass;
                if style != spec.style || is_misnamed {
                    return Err(Mismatch::Hint(index, is_misnamed));
                }
            }
        }
        Ok(())
    }

    fn setting(&mut self, index: usize, spec: &'static OperandSpec, argument: &Argument) -> Bound<Setting> {
        let Argument { term, neg, abs, sext, .. } = *argument;
        let mut setting = Setting { value: None, neg, abs, sext, high: None };
        let slot = Slot { form: self.form(), spec };
        setting.value = Some(match (term, spec.kind) {
            (Term::Off | Term::Addresses, _) => return Ok(setting),
            (Term::Register(_, None), _)
                if spec.class().contains(Class::HALF)
                    && slot.form.shape.needs_named_halves
                    && self.encoder.draft().modifier(Field::OpSel) != 0
                    && matches!(term, Term::Register(Value::Registers(Registers { file: File::Vector, .. }), _)) =>
            {
                return Err(Mismatch::Constant(
                    index,
                    "with op_sel, this instruction needs its halves named: write v0.l or v0.h",
                ));
            }
            (Term::Register(value, high), _) => return Ok(Setting { value: Some(value), high, ..setting }),
            (Term::Named(value), _) => Value::Immediate(value),
            (Term::Number(Number::Integer(integer), width), Kind::Immediate(style)) => {
                immediate(slot, style, integer, width).map_err(|range| Mismatch::ImmediateRange(index, range))?
            }
            (Term::Number(number, width), Kind::Source(_) | Kind::Constant { .. }) => {
                // Where the form has no bits for a constant's modifiers, they are applied to it here.
                let is_float = matches!(spec.ty, Type::F16 | Type::Bf16 | Type::F32 | Type::F64)
                    || slot.form.info.is(Flags::FOLDS_FLOAT_MODIFIERS);
                let folds =
                    is_float && !self.lacks_destination && spec.neg.is_empty() && spec.class().contains(Class::LITERAL);
                let value = slot
                    .encode(number, width, abs && folds, neg && folds)
                    .map_err(|problem| Mismatch::Constant(index, problem))?;
                (setting.neg, setting.abs) = (neg && !folds, abs && !folds);
                // Outside SDWA a constant is whole, and there is nothing to extend.
                setting.sext &= !spec.sext.is_empty() || slot.form.shape.encoding.extension == Extension::Sdwa;
                value
            }
            (Term::Number(..), _) => return Err(Mismatch::Operand(index, spec, Refusal::Class)),
            (Term::Deferred(handle), _) => {
                let (kind, value) = match spec.kind {
                    Kind::Immediate(Immediate::Branch) => (FixupKind::Branch, Value::Immediate(0)),
                    _ if !spec.class().contains(Class::LITERAL) && !matches!(spec.kind, Kind::Constant { .. }) => {
                        return Err(Mismatch::Unknown(index));
                    }
                    _ if slot.takes_literal64() => (FixupKind::Literal64, Value::Literal64(PLACEHOLDER.into())),
                    _ => (FixupKind::Literal32, Value::Literal(PLACEHOLDER)),
                };
                if self.fixup.replace(Fixup { kind, handle, span: argument.span.range() }).is_some() {
                    return Err(Mismatch::Operand(index, spec, Refusal::SecondLiteral));
                }
                value
            }
        });
        Ok(setting)
    }
}

/// The field's bits, or else the range that the number should be in.
fn immediate(slot: Slot<'_>, style: Immediate, integer: i64, width: Width) -> std::result::Result<Value, (i64, i64)> {
    let is_literal = slot.spec.field == Field::Literal;
    let size = if is_literal { 32 } else { slot.spec.bits.width() };
    let range = match style {
        Immediate::Offset { signed: true } => (-1 << (size - 1), (1 << (size - 1)) - 1),
        Immediate::GprIdx => (0, 15),
        _ if size != 16 || slot.form.info.is(Flags::UNSIGNED_IMMEDIATE) => (0, (1 << size) - 1),
        _ => (-1 << 15, 0xffff),
    };
    let fits = (range.0..=range.1).contains(&integer) && (width == Width::Shortest || is_literal);
    if fits { Ok(Value::Immediate(integer as u32)) } else { Err(range) }
}
