//! Says why a line is no instruction, and what to write instead.

use super::arguments::{Reader, Statement, Term};
use super::modifiers::Range;
use crate::isa::{
    self, Class, Extension, Field, Form, Isa, Kind, ModifierSpec, OperandSpec, Refusal, Type, Value, Violation,
    WaveSize,
};
use crate::syntax::{Cursor, Diagnostic};

const INLINE_CONSTANTS: &str = "-16 to 64, ±0.5, ±1.0, ±2.0 and ±4.0";

/// Why a form does not fit. Numbers are places among the operands or the modifiers.
#[derive(Clone, Copy, Debug)]
pub enum Mismatch {
    OperandCount,
    UnknownModifier(usize),
    MissingModifier(&'static ModifierSpec),
    ModifierRange(usize, Range),
    ModifierConflict(usize),
    /// True if only the scope is at odds with it.
    Hint(usize, bool),
    Operand(usize, &'static OperandSpec, Refusal),
    Constant(usize, &'static str),
    ImmediateRange(usize, (i64, i64)),
    /// An expression has no value yet, where no fixup can follow.
    Unknown(usize),
    Rule(Violation),
}

impl Mismatch {
    /// How much of the form did fit.
    pub fn progress(self) -> usize {
        match self {
            Self::OperandCount => 0,
            Self::MissingModifier(_) => 1,
            Self::UnknownModifier(index) => 2 + index,
            Self::ModifierConflict(_) => 20,
            Self::Operand(index, _, Refusal::Class) => 21 + 2 * index,
            Self::Operand(index, ..)
            | Self::Constant(index, _)
            | Self::ImmediateRange(index, _)
            | Self::Unknown(index) => 22 + 2 * index,
            Self::ModifierRange(..) | Self::Hint(..) => 40,
            Self::Rule(_) => 50,
        }
    }
}

pub fn unknown_mnemonic(isa: Isa, name: &str, at: &Cursor<'_>) -> Diagnostic {
    const LONGEST: usize = 64;
    let target = isa.target().name();
    if name.is_empty() || name.len() > LONGEST {
        return at.error("expected an instruction, a label or a directive");
    }
    if isa::all_mnemonics().binary_search(&name).is_err() {
        let error = at.error(format!("there is no instruction `{name}`"));
        return match nearest(isa, name) {
            Some(nearest) => error.with_help(format!("did you mean `{nearest}`?")),
            None => error,
        };
    }
    let other_size = if isa.wave() == WaveSize::Wave32 { WaveSize::Wave64 } else { WaveSize::Wave32 };
    if Isa::new(isa.target(), other_size).is_ok_and(|other| !other.forms(name).is_empty()) {
        return at
            .error(format!("`{name}` exists only in wave{}", other_size.lanes()))
            .with_help("change the wave size");
    }
    let help = match own_name(isa, name) {
        Some(own) => format!("on {target} it is called `{own}`"),
        None => format!("it exists on {}", isa::processors_with(name).join(", ")),
    };
    at.error(format!("{target} has no instruction `{name}`")).with_help(help)
}

/// What this target calls an instruction of another.
fn own_name(isa: Isa, name: &str) -> Option<&'static str> {
    let renamed = [
        name.replace("_nc_", "_"),
        name.replace("_co_ci_", "c_co_"),
        name.replace("c_co_", "_co_ci_"),
        name.replace("_co_", "_"),
    ];
    let mut candidates = renamed.iter().map(String::as_str).chain(isa::synonyms(name).map(|name| -> &str { name }));
    candidates.find_map(|name| isa.forms(name).first()).map(|form| form.name)
}

fn nearest(isa: Isa, name: &str) -> Option<&'static str> {
    let most = 1 + name.len() / 8;
    let similar = isa
        .mnemonics()
        .filter(|known| known.len().abs_diff(name.len()) <= most && known.as_bytes()[0] == name.as_bytes()[0]);
    // Most of the thousand names are ruled out by their letters alone, which keeps a file of bad lines quick.
    let letters = |text: &str| text.bytes().fold(0u64, |set, byte| set | 1 << (byte % 61));
    let close = similar.filter(|known| (letters(known) ^ letters(name)).count_ones() as usize <= 2 * most);
    close.map(|known| (strsim::osa_distance(name, known), known)).min().filter(|best| best.0 <= most).map(|best| best.1)
}

pub fn unknown_suffix(isa: Isa, name: &str, suffix: &str, at: &Cursor<'_>) -> Diagnostic {
    at.error(format!("`{name}` has no {suffix} form on {}", isa.target().name())).with_help("leave the suffix out")
}

pub fn explain(reader: &Reader<'_, '_>, mismatch: Mismatch, form: &Form, statement: &Statement) -> Diagnostic {
    let (arguments, name) = (&statement.arguments, form.name);
    let whole = statement.mnemonic.start..arguments.span.range().end.max(statement.mnemonic.end);
    let at_modifier =
        |index: usize, message: String| Diagnostic::error(arguments.modifiers[index].span.range(), message);
    let at_operand = |index: usize, message: String| Diagnostic::error(arguments.operands[index].span.range(), message);
    match mismatch {
        Mismatch::OperandCount => {
            let error =
                Diagnostic::error(whole, format!("`{name}` does not take {} operands", arguments.operands.len()));
            let is_like = |sample: &isa::Instruction| sample.name() == name && sample.extension() == Extension::None;
            match reader.isa.samples_of(name).find(is_like) {
                Some(sample) => error.with_help(format!("it is written like `{}`", super::print::text(&sample))),
                None => error,
            }
        }
        Mismatch::UnknownModifier(index) => {
            let mut taken: Vec<_> =
                statement.forms.iter().flat_map(|form| &form.shape.modifiers).map(|spec| spec.name).collect();
            taken.sort_unstable();
            taken.dedup();
            let help =
                if taken.is_empty() { "it takes none".into() } else { format!("its forms take {}", taken.join(", ")) };
            at_modifier(
                index,
                format!(
                    "on {}, `{name}` does not take this modifier, or not with the rest of the line",
                    reader.isa.target().name()
                ),
            )
            .with_help(help)
        }
        Mismatch::MissingModifier(spec) => Diagnostic::error(
            whole,
            match spec.field {
                Field::Th => "an atomic that returns a value needs th:TH_ATOMIC_RETURN".into(),
                Field::DppCtrl | Field::Dpp8 => {
                    "a DPP instruction needs a control such as quad_perm:[1,0,3,2] or row_shr:1".into()
                }
                _ => format!("with these operands, `{name}` needs `{}`", spec.name),
            },
        ),
        Mismatch::ModifierRange(index, Range::Numbers(least, most)) => {
            at_modifier(index, format!("this must be from {least} to {most}"))
        }
        Mismatch::ModifierRange(index, Range::Places(places)) => {
            let pattern: Vec<_> = places.bytes().map(|place| if place == b'_' { "0" } else { "x" }).collect();
            at_modifier(index, format!("for `{name}` this list has the form [{}]", pattern.join(",")))
        }
        Mismatch::ModifierConflict(index) => at_modifier(index, "this contradicts the rest of the line".into()),
        Mismatch::Hint(index, true) => {
            at_modifier(index, "this hint is called BYPASS with SCOPE_SYS, and only there".into())
        }
        Mismatch::Hint(index, false) => at_modifier(
            index,
            "this hint is for another kind of instruction: loads, stores and atomics each have their own".into(),
        ),
        Mismatch::Operand(index, spec, refusal) => {
            let (message, help) = refused_operand(reader.isa, form, spec, arguments.operands[index].term, refusal);
            Diagnostic { help, ..at_operand(index, message) }
        }
        Mismatch::Constant(index, problem) => at_operand(index, problem.into()),
        Mismatch::ImmediateRange(index, (least, most)) => {
            at_operand(index, format!("this must be from {least} to {most}"))
        }
        Mismatch::Unknown(index) => reader.unknown_value(arguments.operands[index].span.range()),
        Mismatch::Rule(violation) => Diagnostic {
            help: violation.cure().map(String::from),
            ..Diagnostic::error(whole, format!("`{name}` is not valid here: {violation}"))
        },
    }
}

fn refused_operand(
    isa: Isa,
    form: &Form,
    spec: &OperandSpec,
    term: Term,
    refusal: Refusal,
) -> (String, Option<String>) {
    let target = isa.target().name();
    let plural = |count: u16| if count == 1 { "one 32-bit register".into() } else { format!("{count} registers") };
    let message = match refusal {
        Refusal::Class => format!("this operand must be {}", expected(isa, spec)),
        Refusal::Size(count) => format!("this operand takes {}", plural(count)),
        Refusal::Alignment(multiple) => format!("on {target}, these registers must start at a multiple of {multiple}"),
        Refusal::NotOnTarget => format!("{target} has no such register or constant"),
        Refusal::Reach(limit) => format!("this encoding reaches only the first {limit} VGPRs"),
        Refusal::Modifier(name) => {
            format!("this operand of `{}{}` does not take `{name}`", form.name, form.shape.suffix)
        }
        Refusal::Conflict if form.shape.encoding.name == "vopd.y" => {
            "one half's destination must be even, and the other's odd".into()
        }
        Refusal::Conflict => "this contradicts op_sel, or mixes VGPRs and AGPRs where they must be alike".into(),
        Refusal::SecondLiteral => "an instruction has room for only one literal".into(),
        Refusal::AddressCount(count) => format!("with this dim and a16, the address has {count} parts"),
    };
    let is_number = matches!(term, Term::Number(..));
    let help = match refusal {
        Refusal::Class | Refusal::Size(_)
            if spec.ty == Type::Mask && matches!(term, Term::Register(Value::Registers(_), _)) =>
        {
            Some(format!("this is wave{}, where a lane mask takes {}", isa.wave().lanes(), plural(spec.dwords)))
        }
        Refusal::Class if is_number && spec.class().contains(Class::INLINE) => {
            Some(format!("inline constants are {INLINE_CONSTANTS}; move any other to a register first"))
        }
        Refusal::SecondLiteral => Some("move one of them to a register first".into()),
        Refusal::Reach(128) => Some("use the _e64 form".into()),
        Refusal::Reach(_) if isa.family().vgprs() > 256 => {
            Some("write the number modulo 256, and set the bank with s_set_vgpr_msb".into())
        }
        _ => None,
    };
    (message, help)
}

fn expected(isa: Isa, spec: &OperandSpec) -> String {
    let kinds = [
        (Class::VGPR, "a VGPR"),
        (Class::AGPR, "an AGPR"),
        (Class::SGPR, if spec.class().contains(Class::SCALAR) { "a scalar register" } else { "an SGPR" }),
        (Class::INLINE, "an inline constant"),
        (Class::LITERAL, "a literal"),
    ];
    let mut kinds: Vec<_> = kinds.iter().filter(|kind| spec.class().contains(kind.0)).map(|kind| kind.1).collect();
    match (spec.kind, kinds.pop()) {
        (Kind::Source(_), Some(last)) if kinds.is_empty() => last.into(),
        (Kind::Source(_), Some(last)) => format!("{} or {last}", kinds.join(", ")),
        (Kind::Source(_) | Kind::Null, _) => "`null`".into(),
        (Kind::Vcc, _) => if isa.mask_dwords() == 1 { "`vcc_lo`" } else { "`vcc`" }.into(),
        (Kind::M0, _) => "`m0`".into(),
        (Kind::Off, _) => "`off`".into(),
        (Kind::Export, _) => "a VGPR or `off`".into(),
        (Kind::Constant { .. }, _) => "a number".into(),
        (Kind::Immediate(_), _) => "an integer".into(),
    }
}
