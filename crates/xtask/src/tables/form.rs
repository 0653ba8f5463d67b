//! Turns a sample into a line of `forms.txt`, by changing it and watching what LLVM does.

use anyhow::{Context, bail};

use super::layout::Encoding;
use super::line::Line;
use super::llvm::Oracle;
use super::samples::Sample;
use super::subject::{Chip, Item, Subject};
use super::{modifiers, operands};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form {
    pub name: String,
    pub encoding: String,
    pub opcode: u32,
    pub flags: Vec<String>,
    pub operands: Vec<String>,
    pub rest: Vec<String>,
}

pub fn study(oracle: &Oracle<'_>, chip: &Chip<'_>, sample: &Sample) -> anyhow::Result<Form> {
    let (line, base) = (&sample.line, &sample.assembled);
    let is_right_half = |encoding: &Encoding| sample.half.is_none_or(|half| encoding.name.ends_with(["x", "y"][half]));
    let fits = |encoding: &&Encoding| {
        base.bits & encoding.fixed_mask == encoding.fixed_bits
            && encoding.words <= base.words
            && is_right_half(encoding)
    };
    let encoding = chip.encodings.iter().find(fits).context("no encoding fits")?;
    let subject = Subject { oracle, chip, encoding, line, base, described: oracle.describe(&line.to_string()) };

    let operands = operands::study(&subject)?;
    let modifiers = modifiers::study(&subject);
    let used = operands.iter().chain(&modifiers).fold(0, |mask, item| mask | item.mask);
    let fixed = fixed_fields(&subject, used)?;
    let texts = |items: Vec<Item>| items.into_iter().map(|item| item.text).collect::<Vec<_>>();
    Ok(Form {
        name: line.name().into(),
        encoding: encoding.name.clone(),
        opcode: encoding.field("op").map_or(0, |field| field.bits.read(base.bits)),
        flags: flags(&subject),
        operands: texts(operands),
        rest: [texts(modifiers), fixed, implicit_registers(&subject)].concat(),
    })
}

fn flags(subject: &Subject<'_>) -> Vec<String> {
    let Subject { base, encoding, .. } = subject;
    let mut flags = Vec::new();
    let own = Line::new(&base.text);
    match (own.name() != own.mnemonic, encoding.name.contains(".dpp") || encoding.name.contains(".sdwa")) {
        (true, false) => flags.push("suffixed".into()),
        (false, true) => flags.push("bare".into()),
        _ => {}
    }
    let wrong_suffix = if encoding.format.starts_with("vop3") { "_e32" } else { "_e64" };
    let misnamed = Line { mnemonic: format!("{}{wrong_suffix}", own.name()), ..subject.line.clone() };
    if own.mnemonic.starts_with("v_") && encoding.words == 2 && subject.variant(&misnamed).is_some() {
        flags.push("either-suffix".into());
    }
    // The same bits may belong to another name, or to a form that spells more out.
    let read_back = subject.oracle.disassemble(base.bits, base.words).map(|text| Line::new(&text));
    let reads_as_other = |read: Line| {
        read.name() != own.name() || (encoding.format == "smem" && read.modifiers.len() > own.modifiers.len())
    };
    if read_back.is_some_and(reads_as_other) {
        flags.push("input-only".into());
    }
    flags
}

/// The fields that hold something although no operand or modifier is there.
fn fixed_fields(subject: &Subject<'_>, used: u128) -> anyhow::Result<Vec<String>> {
    let Subject { encoding, base, line, .. } = subject;
    let mut fixed = Vec::new();
    let mut left = !(used | encoding.fixed_mask | encoding.mask_of("op")) & u128::MAX >> (128 - 32 * encoding.words);
    if encoding.format == "vopd" {
        left &= encoding.fields.iter().fold(0, |mask, field| mask | field.bits.mask());
    }
    // Wide fields first, and a field that is partly in use last.
    let mut fields: Vec<_> = encoding.fields.iter().filter(|field| !field.name.contains('.')).collect();
    fields.sort_by_key(|field| (field.bits.mask() & !left != 0, !field.name.starts_with("op_sel"), !field.is_operand));
    for field in fields {
        if base.bits & left & field.bits.mask() != 0 && field.bits.mask() & !left == 0 {
            fixed.push(format!("{}={}", field.name, field.bits.read(base.bits)));
            left &= !field.bits.mask();
        }
    }
    let stray: Vec<u32> = (0..128).filter(|bit| (base.bits & left) >> bit & 1 == 1).collect();
    if stray.len() > 2 {
        bail!("bits {stray:?} are set, and belong to no field");
    }
    fixed.extend(stray.iter().map(|bit| format!("{bit}=1")));
    if let Some(field) = encoding.field("return").filter(|_| line.mnemonic.contains("atomic")) {
        fixed.push(format!("return={}", field.bits.read(base.bits)));
    }
    Ok(fixed)
}

fn implicit_registers(subject: &Subject<'_>) -> Vec<String> {
    let spelt_out = subject.line.operands.iter().any(|operand| operand.starts_with("vcc"));
    // A pair's description covers both halves, whose only implicit operands are EXEC and the VCC of a select.
    let is_other_half =
        subject.encoding.format == "vopd" && !(subject.line.name().contains("cndmask") && subject.encoding.words == 2);
    let mut found: Vec<String> = (subject.described.iter().filter(|operand| operand.kind.is_none()))
        .filter_map(|operand| {
            let name = operand.register.as_str();
            let wanted = matches!(name, "exec" | "scc" | "m0") || (name == "vcc" && !spelt_out && !is_other_half);
            wanted.then(|| format!("{}{name}", if operand.written { '>' } else { '<' }))
        })
        .collect();
    found.sort();
    found.dedup();
    found
}
