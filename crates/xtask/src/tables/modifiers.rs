//! Finds which of an encoding's modifiers a form takes, and over which bits.

use super::layout::{Bits, Field};
use super::line::{Line, modifier_name};
use super::subject::{Item, Subject};

/// For modifiers that are not plain flags or numbers: a spelling to try, and the style to note if it works.
fn spellings(name: &str) -> &'static [(&'static str, &'static str)] {
    match name {
        "omod" => &[("mul:2", "")],
        "dpp_ctrl" => &[("quad_perm:[1,0,0,0]", ""), ("row_newbcast:2", ":row"), ("row_share:2", ":row")],
        "dpp8" => &[("dpp8:[1,0,0,0,0,0,0,0]", "")],
        "row_mask" => &[("row_mask:1", "")],
        "bank_mask" => &[("bank_mask:1", "")],
        "fi" => &[("fi:1", "")],
        "dst_sel" => &[("dst_sel:BYTE_1", "")],
        "dst_unused" => &[("dst_unused:UNUSED_SEXT", "")],
        "src0_sel" => &[("src0_sel:BYTE_1", "")],
        "src1_sel" => &[("src1_sel:BYTE_1", "")],
        "format" => &[("format:2", "")],
        "neg" => &[("neg:[1,0,0]", "")],
        "scope" => &[("scope:SCOPE_SE", "")],
        "th" => &[
            ("th:TH_ATOMIC_NT", ":atomic"),
            ("th:TH_ATOMIC_NT_RETURN", ":atomic"),
            ("th:TH_STORE_NT", ":store"),
            ("th:TH_LOAD_NT", ":load"),
        ],
        _ => &[],
    }
}

pub fn study(subject: &Subject<'_>) -> Vec<Item> {
    let is_modifier = |field: &&Field| !field.is_operand && !field.name.contains('.') && field.name != "op";
    subject.encoding.fields.iter().filter(is_modifier).filter_map(|field| modifier(subject, field)).collect()
}

fn modifier(subject: &Subject<'_>, field: &Field) -> Option<Item> {
    let name = field.name.as_str();
    let is_dpp_control =
        |modifier: &str| name == "dpp_ctrl" && (modifier.starts_with("quad_") || modifier.starts_with("row_"));
    let required =
        subject.line.modifiers.iter().any(|modifier| modifier_name(modifier) == name || is_dpp_control(modifier));
    let whole = |style: &str| Some((field.bits.clone(), style.to_owned()));
    let (bits, style) = match name {
        "op_sel" | "op_sel_hi" | "neg_lo" | "neg_hi" => whole(&array(subject, field)?),
        "offset" => offset(subject, field),
        "dst_sel" if spelt(subject, field).is_none() && subject.line.mnemonic.starts_with("v_mac") => whole(":dword"),
        "dim" | "dmask" if required => whole(""),
        _ if subject.encoding.format == "image" && field.bits.0.len() == 1 && !required => image_flag(subject, field),
        _ if required && field.bits.0.len() == 1 => whole(""),
        _ if !spellings(name).is_empty() => spelt(subject, field).and_then(whole),
        _ => Some((number_bits(subject, field)?, String::new())),
    }?;
    let default = bits.read(subject.base.bits);
    let default =
        if required || name == "th" || default == field.default { String::new() } else { format!("~{default}") };
    let text =
        format!("{name}{}{style}{default}{}", placed(field, &bits), if required && name != "th" { "!" } else { "" });
    Some(Item { text, mask: bits.mask() })
}

/// `@bits`, unless they are the field's own.
pub fn placed(field: &Field, bits: &Bits) -> String {
    if *bits == field.bits { String::new() } else { format!("@{bits}") }
}

fn spelt(subject: &Subject<'_>, field: &Field) -> Option<&'static str> {
    let mut line = subject.line.clone();
    if field.name == "dpp_ctrl" {
        line.modifiers.clear();
    }
    let works = |text: &str| {
        let changed = line
            .with_modifier(text)
            .find_map(|line| subject.variant(&line))
            .map(|variant| variant.bits ^ subject.base.bits);
        changed.is_some_and(|changed| changed != 0 && changed & !field.bits.mask() == 0)
    };
    spellings(&field.name).iter().find(|(text, _)| works(text)).map(|(_, style)| *style)
}

/// A flag or a small number, bit by bit: some instructions keep theirs in other bits than most do.
fn number_bits(subject: &Subject<'_>, field: &Field) -> Option<Bits> {
    let name = &field.name;
    let bit_for = |place: usize| {
        let flag = if field.bits.0.len() == 1 { subject.with_modifier(name) } else { None };
        let variant = flag.or_else(|| subject.with_modifier(&format!("{name}:{}", 1 << place)));
        let changed = match variant {
            Some(variant) => variant.bits ^ subject.base.bits,
            None if is_matrix_format(subject, name) => 1 << field.bits.0[place],
            None => 0,
        };
        changed.is_power_of_two().then(|| changed.trailing_zeros())
    };
    let bits: Vec<u32> = (0..field.bits.0.len()).map_while(bit_for).collect();
    (!bits.is_empty()).then_some(Bits(bits))
}

/// These change the operands' sizes, so the sample's no longer fit.
fn is_matrix_format(subject: &Subject<'_>, modifier: &str) -> bool {
    let formats =
        if subject.line.mnemonic.starts_with("v_mfma") { ["cbsz", "blgp"] } else { ["matrix_a_fmt", "matrix_b_fmt"] };
    subject.line.name().ends_with("f8f6f4") && formats.contains(&modifier)
}

/// An image's flags change its operands' sizes too, which LLVM checks only after it has accepted the flag.
fn image_flag(subject: &Subject<'_>, field: &Field) -> Option<(Bits, String)> {
    let accepted = |line: Line| match subject.oracle.assemble(&line.to_string()) {
        Ok(assembled) => (assembled.bits ^ subject.base.bits) & field.bits.mask() != 0,
        Err(error) => error.contains("size does not match"),
    };
    let is_flag = field.name != "nsa";
    (is_flag && subject.line.with_modifier(&field.name).any(accepted)).then(|| (field.bits.clone(), String::new()))
}

fn offset(subject: &Subject<'_>, field: &Field) -> Option<(Bits, String)> {
    let with = |value: i64| subject.with_modifier(&format!("offset:{value}"));
    let printed = with(4).filter(|variant| variant.bits != subject.base.bits)?.text;
    let (bits, sign) = offset_range(field, |value| with(value).is_some());
    let style = match () {
        () if printed.contains("swizzle(") => ":swizzle".into(),
        () if printed.contains("offset:0x4") => format!(":hex{sign}"),
        () if sign.is_empty() => String::new(),
        () => format!(":decimal{sign}"),
    };
    Some((bits, style))
}

/// The bits of an offset, and `-` if it is signed. An unsigned one may leave the field's top bit out.
pub fn offset_range(field: &Field, accepts: impl Fn(i64) -> bool) -> (Bits, &'static str) {
    let width = field.bits.0.len();
    if accepts(-4) {
        return (field.bits.clone(), "-");
    }
    let width = if accepts((1 << width) - 4) { width } else { width - 1 };
    (Bits(field.bits.0[..width].to_vec()), "")
}

/// For each place in a list such as `op_sel:[0,0,1]`, the bit of the field behind it, or `_` if it must be 0.
fn array(subject: &Subject<'_>, field: &Field) -> Option<String> {
    let list = |text: &str| -> Option<Vec<bool>> {
        let modifier = Line::new(text).modifiers.into_iter().find(|modifier| modifier_name(modifier) == field.name)?;
        Some(modifier.matches(['0', '1']).map(|digit| digit == "1").collect())
    };
    // The bits may be read back with op_sel even if the text, in this spelling of its operands, cannot have it.
    if field.name == "op_sel" {
        subject.with_modifier("op_sel:[0]")?;
    }
    let mut places: Vec<char> = Vec::new();
    for (index, bit) in field.bits.0.iter().enumerate() {
        let flipped = subject.base.bits ^ 1 << bit;
        let survives = |text: &String| subject.oracle.assemble(text).is_ok_and(|again| again.bits == flipped);
        let text = subject.oracle.disassemble(flipped, subject.base.words).filter(survives);
        if let Some(list) = text.as_deref().and_then(list)
            && let Some(place) = list.iter().position(|&set| set == (flipped >> bit & 1 == 1))
        {
            places.resize(list.len(), '_');
            places[place] = char::from_digit(index as u32, 10)?;
        }
    }
    (!places.is_empty()).then(|| format!(":{}", String::from_iter(places)))
}
