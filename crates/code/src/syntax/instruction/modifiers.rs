//! The modifiers after an instruction's operands.

use super::arguments::{Modifier, Reader, Result};
use super::digits::{push_decimal, push_hex, push_list, push_signed_hex};
use super::policy::{self, SCOPES};
use super::swizzle;
use crate::isa::{Extension, Family, Field, Form, Instruction, ModifierSpec, Style, image};
use crate::syntax::Diagnostic;

const SELECTS: [&str; 7] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
const UNUSED: [&str; 3] = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];
const MATRIX_FORMATS: [&str; 5] =
    ["MATRIX_FMT_FP8", "MATRIX_FMT_BF8", "MATRIX_FMT_FP6", "MATRIX_FMT_BF6", "MATRIX_FMT_FP4"];
const SCALE_ROWS: [&str; 2] = ["MATRIX_SCALE_ROW0", "MATRIX_SCALE_ROW1"];
const SCALE_FORMATS: [&str; 3] = ["MATRIX_SCALE_FMT_E8", "MATRIX_SCALE_FMT_E5M3", "MATRIX_SCALE_FMT_E4M3"];
const OUTPUT_MODIFIERS: [&str; 4] = ["mul:1", "mul:2", "mul:4", "div:2"];

/// The names of a field's values, if they have any.
fn value_names(field: Field) -> &'static [&'static str] {
    match field {
        Field::DstSel | Field::Src0Sel | Field::Src1Sel => &SELECTS,
        Field::DstUnused => &UNUSED,
        Field::MatrixAFmt | Field::MatrixBFmt => &MATRIX_FORMATS,
        Field::MatrixAScale | Field::MatrixBScale => &SCALE_ROWS,
        Field::MatrixAScaleFmt | Field::MatrixBScaleFmt => &SCALE_FORMATS,
        Field::Scope => &SCOPES,
        _ => &[],
    }
}

/// Whether it is written as a bare word.
pub fn is_flag(field: Field) -> bool {
    use Field::*;
    let of_alu = matches!(field, Clamp | High | MatrixAReuse | MatrixBReuse);
    let of_memory = matches!(field, Gds | Lds | Offen | Idxen | Addr64 | Tfe | ScaleOffset);
    let of_caches = matches!(field, Glc | Slc | Dlc | Scc | Sc0 | Sc1 | Nt | Nv);
    let of_graphics = matches!(field, Unorm | R128 | A16 | Lwe | Da | D16 | Done | Compr | Vm | RowEn);
    of_alu || of_memory || of_caches || of_graphics
}

/// DPP controls besides `quad_perm`, as (name, first code, first argument, last argument). Mirrors have no argument.
const DPP_CONTROLS: [(&str, u32, u32, u32); 14] = [
    ("row_shl", 0x101, 1, 15),
    ("row_shr", 0x111, 1, 15),
    ("row_ror", 0x121, 1, 15),
    ("wave_shl", 0x130, 1, 1),
    ("wave_rol", 0x134, 1, 1),
    ("wave_shr", 0x138, 1, 1),
    ("wave_ror", 0x13c, 1, 1),
    ("row_mirror", 0x140, 0, 0),
    ("row_half_mirror", 0x141, 0, 0),
    ("row_bcast", 0x142, 15, 15),
    ("row_bcast", 0x143, 31, 31),
    ("row_share", 0x150, 0, 15),
    ("row_newbcast", 0x150, 0, 15),
    ("row_xmask", 0x160, 0, 15),
];

/// CDNA and RDNA have different names for one control.
fn dpp_controls(family: Family) -> impl Iterator<Item = (&'static str, u32, u32, u32)> + Clone {
    let foreign = if family.features().dpp_wave_controls { "row_share" } else { "row_newbcast" };
    DPP_CONTROLS.into_iter().filter(move |control| control.0 != foreign)
}

/// Of the modifiers that these forms take with a value, the one that `name` is a misspelling of.
fn nearest_valued(family: Family, name: &str, forms: &[Form]) -> Option<&'static str> {
    let specs = forms.iter().flat_map(|form| &form.shape.modifiers).filter(|spec| !is_flag(spec.field));
    let names = specs.flat_map(|spec| match spec.field {
        Field::DppCtrl => dpp_controls(family).map(|control| control.0).chain(["quad_perm"]).collect(),
        _ => vec![spec.name],
    });
    let most = 1 + name.len() / 8;
    let similar = names.filter(|known| *known != name && known.len().abs_diff(name.len()) <= most);
    similar.map(|known| (strsim::osa_distance(name, known), known)).min().filter(|it| it.0 <= most).map(|it| it.1)
}

fn print_dpp_control(family: Family, code: u32, out: &mut String) {
    match dpp_controls(family).find(|&(_, first, least, most)| (first..=first + most - least).contains(&code)) {
        Some((name, _, _, 0)) => out.push_str(name),
        Some((name, first, least, _)) => {
            out.extend([name, ":"]);
            push_decimal(out, (code - first + least).into());
        }
        None if code <= 0xff => {
            out.push_str("quad_perm:");
            push_list(out, (0..4).map(|lane| code >> (2 * lane) & 3));
        }
        None => out.push_str("invalid_dpp_control"),
    }
}

fn is_printed(instruction: &Instruction, spec: &ModifierSpec, value: u32) -> bool {
    use Field::*;
    let always = matches!(
        spec.field,
        RowMask | BankMask | DstSel | DstUnused | Src0Sel | Src1Sel | WaitExp | WaitVdst | WaitVaVdst | WaitVmVsrc
    );
    (value ^ spec.default) & spec.settable() != 0
        || always
        || spec.required
        || matches!(spec.style, Style::Offset { hex: true, .. })
        || (spec.field == OpSelHi && instruction.info().matrix.is_some_and(|it| it.scale_block.is_some()))
}

/// Appends a blank and the modifier, unless it has its default value.
pub fn print(instruction: &Instruction, spec: &ModifierSpec, out: &mut String) {
    let value = spec.bits.read(instruction.bits());
    if !is_printed(instruction, spec, value) {
        return;
    }
    out.push(' ');
    let isa = instruction.isa();
    match spec.field {
        Field::Omod => return out.push_str(OUTPUT_MODIFIERS[value as usize]),
        Field::DppCtrl => return print_dpp_control(isa.family(), value, out),
        field if is_flag(field) => return out.push_str(spec.name),
        _ => out.extend([spec.name, ":"]),
    }
    match (spec.field, spec.style) {
        (_, Style::List(places)) => {
            push_list(out, places.bytes().map(|place| if place == b'_' { 0 } else { value >> (place - b'0') & 1 }))
        }
        (_, Style::Swizzle) => swizzle::print(isa, value, out),
        (_, Style::Offset { hex: true, .. }) => push_signed_hex(out, instruction.offset()),
        (_, Style::Offset { .. }) => push_decimal(out, instruction.offset()),
        (Field::Th, style) => policy::print_hint(style, value, instruction.modifier(Field::Scope), out),
        (Field::Format, _) => policy::print_format(isa, value, out),
        (Field::Dpp8, _) => push_list(out, (0..8).map(|lane| value >> (3 * lane) & 7)),
        (Field::Dim, _) => out.extend(["SQ_RSRC_IMG_", image::DIMENSIONS[value as usize].0]),
        (Field::Fi, _) => out.push('1'),
        (Field::RowMask | Field::BankMask | Field::Dmask, _) => push_hex(out, value.into()),
        (Field::Bitop3, _) if value > 10 => push_hex(out, value.into()),
        (field, _) => match value_names(field).get(value as usize) {
            Some(name) => out.push_str(name),
            None => push_decimal(out, value.into()),
        },
    }
}

impl Modifier {
    /// The bits for the field of a form that takes it, or why the value is not allowed.
    pub fn bits_for(&self, form: &Form, spec: &ModifierSpec) -> std::result::Result<u32, Range> {
        let width = spec.bits.width();
        let range = match spec.style {
            Style::List(places) => return self.list_bits(places, form).ok_or(Range::Places(places)),
            Style::Offset { signed: true, .. } => -1 << (width - 1)..=(1 << (width - 1)) - 1,
            _ if self.field == Field::Fi && form.shape.encoding.extension == Extension::Dpp8 => {
                return Ok(1 << self.value);
            }
            _ => 0..=spec.bits.max().into(),
        };
        if range.contains(&self.value) {
            Ok(self.value as u32)
        } else {
            Err(Range::Numbers(*range.start(), *range.end()))
        }
    }

    fn list_bits(&self, places: &str, form: &Form) -> Option<u32> {
        // Packed code often lists a third source that the instruction does not have.
        let listed = if form.shape.encoding.format == crate::isa::Format::Vop3p { places.len() } else { 4 };
        let mut set = (0..listed).filter(|place| self.value >> place & 1 == 1);
        set.try_fold(0, |bits, place| Some(bits | 1 << char::from(*places.as_bytes().get(place)?).to_digit(10)?))
    }
}

/// What a modifier's value may be.
#[derive(Clone, Copy, Debug)]
pub enum Range {
    Numbers(i64, i64),
    Places(&'static str),
}

impl Reader<'_, '_> {
    /// A flag may be a label or a register too (`done`, `a16`, `scc`), so it counts as one only where an operand cannot
    /// be meant. `None` if `name`, the word here, starts no modifier.
    pub fn modifier(&mut self, name: &str, forms: &[Form], operands_read: usize) -> Result<Option<Modifier>> {
        if !name.starts_with(char::is_alphabetic) {
            return Ok(None);
        }
        let start = self.cursor.position();
        let has_value = self.byte_after(name.len()) == Some(b':')
            && !self.cursor.rest()[name.len()..].trim_start().starts_with("::");
        let mut modifier = if has_value {
            self.cursor.word();
            self.cursor.advance(1);
            self.valued_modifier(name, start, forms)?
        } else {
            let could_end = || {
                forms.iter().any(|form| {
                    form.shape.operands.iter().filter(|spec| !spec.may_be_left_out()).count() <= operands_read
                })
            };
            let Some(flag) = self.flag(name).filter(|_| could_end()) else { return Ok(None) };
            let is_operand = || {
                forms.iter().all(|form| form.shape.modifier(flag.field).is_none())
                    && forms.iter().any(|form| form.shape.operands.len() > operands_read)
            };
            if (flag.value != 0 || self.evaluator.is_symbol(name)) && is_operand() {
                return Ok(None);
            }
            self.cursor.word();
            flag
        };
        modifier.span = self.span_from(start);
        Ok(Some(modifier))
    }

    fn flag(&self, name: &str) -> Option<Modifier> {
        let flag = |name| Field::by_name(name).filter(|&field| is_flag(field));
        let mirror = || {
            DPP_CONTROLS
                .iter()
                .find(|control| control.3 == 0 && control.0 == name)
                .map(|control| (Field::DppCtrl, control.1.into()))
        };
        let (field, value) = flag(name)
            .map(|field| (field, 1))
            .or_else(|| Some((flag(name.strip_prefix("no")?)?, 0)))
            .or_else(mirror)?;
        Some(Modifier { field, value, ..Modifier::default() })
    }

    fn valued_modifier(&mut self, name: &str, start: usize, forms: &[Form]) -> Result<Modifier> {
        let plain = |field, value: u32| Modifier { field, value: value.into(), ..Modifier::default() };
        let list = |field, (value, _)| Modifier { is_list: true, ..plain(field, value) };
        let is_split_format = self.isa.family().generation() < 10;
        Ok(match (name, Field::by_name(name)) {
            ("mul" | "div", _) => {
                let text = format!("{name}:{}", self.integer()?).replace("div:1", "mul:1");
                let value = OUTPUT_MODIFIERS.iter().position(|known| *known == text);
                plain(
                    Field::Omod,
                    value.ok_or_else(|| self.error_from(start, "an output modifier is mul:2, mul:4 or div:2"))? as u32,
                )
            }
            ("inst_offset", _) => Modifier { value: self.integer()?, ..plain(Field::Offset, 0) },
            ("quad_perm", _) => plain(Field::DppCtrl, self.packed_list(2, 4..=4)?.0),
            ("neg", _) => list(Field::Blgp, self.packed_list(1, 1..=3)?),
            ("dfmt", _) if is_split_format => Modifier { mask: 0x0f, ..plain(Field::Format, self.integer_in(0..=15)?) },
            ("nfmt", _) if is_split_format => {
                Modifier { mask: 0x70, ..plain(Field::Format, self.integer_in(0..=7)? << 4) }
            }
            (_, Some(field @ (Field::OpSel | Field::OpSelHi | Field::NegLo | Field::NegHi))) => {
                list(field, self.packed_list(1, 1..=4)?)
            }
            (_, Some(Field::Dpp8)) => plain(Field::Dpp8, self.packed_list(3, 8..=8)?.0),
            (_, Some(Field::Fi)) => plain(Field::Fi, self.integer_in(0..=1)?),
            // Before gfx11, `bound_ctrl:0` also sets the bit: it reads as "give 0 out of bounds".
            (_, Some(Field::BoundCtrl)) => {
                plain(Field::BoundCtrl, self.integer_in(0..=1)? | u32::from(self.isa.family() < Family::Gfx11))
            }
            (_, Some(Field::Offset)) if self.opens("swizzle") => plain(Field::Offset, self.swizzle()?),
            (_, Some(Field::Format)) => plain(Field::Format, self.format()?),
            (_, Some(Field::Dim)) => plain(Field::Dim, self.dimension()?),
            (_, Some(Field::Th)) => self.hint().map(|(value, hint)| Modifier { hint, ..plain(Field::Th, value) })?,
            (_, Some(field)) if !value_names(field).is_empty() => plain(field, self.choice(value_names(field))?),
            (_, Some(field)) if !is_flag(field) => Modifier { value: self.integer()?, ..plain(field, 0) },
            _ => plain(Field::DppCtrl, self.dpp_control(name, start, forms)?),
        })
    }

    fn dpp_control(&mut self, name: &str, start: usize, forms: &[Form]) -> Result<u32> {
        let mut controls =
            dpp_controls(self.isa.family()).filter(|control| control.0 == name && control.3 > 0).peekable();
        if controls.peek().is_none() {
            let message = format!("{} has no modifier `{name}` that takes a value", self.isa.target().name());
            let help = nearest_valued(self.isa.family(), name, forms).map(|near| format!("did you mean `{near}`?"));
            return Err(Diagnostic { help, ..self.error_from(start, message) });
        }
        let argument = self.integer_in(0..=31)?;
        let code = controls
            .find(|control| (control.2..=control.3).contains(&argument))
            .map(|control| control.1 + argument - control.2);
        code.ok_or_else(|| self.error_from(start, format!("`{name}` cannot be {argument}")))
    }

    fn dimension(&mut self) -> Result<u32> {
        let word = self.cursor.peek_word().to_ascii_uppercase();
        let place =
            image::DIMENSIONS.iter().position(|dimension| dimension.0 == word.trim_start_matches("SQ_RSRC_IMG_"));
        let place = place.ok_or_else(|| self.cursor.error("expected a dimension such as SQ_RSRC_IMG_2D"))?;
        self.cursor.word();
        Ok(place as u32)
    }
}
