//! Finds each operand's field, type and class. The head of `forms.txt` explains the notation.

use anyhow::Context;

use super::layout::Field;
use super::line::{Line, Register};
use super::llvm::Described;
use super::subject::{Item, Subject};

const REGISTER_TYPE: u32 = 2;
const BRANCH_TYPE: u32 = 4;
const BARRIER_TYPE: u32 = 37;
/// Those of a constant that is always a literal, as in `v_fmaak_f32`.
const LITERAL_TYPES: std::ops::RangeInclusive<u32> = 38..=40;

/// The names of LLVM 22's operand types (`AMDGPU::OperandType`) that say how a constant is read.
fn type_name(kind: u32) -> Option<&'static str> {
    Some(match kind {
        13 | 28 | 41 => "b32",
        14 | 29 => "b64",
        15 | 27 => "b16",
        16 | 32 | 38 | 42 => "f32",
        17 | 33 | 40 | 43 => "f64",
        18 | 30 => "bf16",
        19 | 31 | 39 => "f16",
        20 | 35 => "2bf16",
        21 | 22 | 24 | 36 => "2f16",
        23 | 34 => "2b16",
        25 => "2b32",
        26 => "2f32",
        _ => return None,
    })
}

pub fn study(subject: &Subject<'_>) -> anyhow::Result<Vec<Item>> {
    let operands = &subject.line.operands;
    match subject.encoding.format.as_str() {
        "image" if subject.encoding.name != "tensor" => return Ok(image(subject)),
        "export" => return Ok(export(subject)),
        "sopp" if operands.is_empty() => return Ok(optional_immediate(subject).into_iter().collect()),
        _ => {}
    }
    let one = |(index, text): (usize, &String)| match Register::parse(text) {
        Some(register) => register_operand(subject, index, register),
        None if text.starts_with("vcc") => Some(vcc(subject, index)),
        None if matches!(text.as_str(), "off" | "m0" | "null") => Some(Item { text: text.clone(), mask: 0 }),
        None => immediate(subject, index),
    };
    operands.iter().enumerate().map(|pair| one(pair).with_context(|| format!("no field holds `{}`", pair.1))).collect()
}

fn vcc(subject: &Subject<'_>, index: usize) -> Item {
    // LLVM may allow it only if every VCC is left out, or only without the mnemonic's suffix.
    let mut line = subject.line.clone();
    line.operands.retain(|operand| !operand.starts_with("vcc"));
    let bare = Line { mnemonic: line.name().into(), ..line.clone() };
    let selecting = bare.with_modifier("src0_sel:DWORD").next().filter(|_| subject.encoding.name.ends_with(".sdwa"));
    // The same words may then come from another of its forms.
    let gives_same =
        |line: &Line| subject.oracle.assemble(&line.to_string()).is_ok_and(|it| it.bits == subject.base.bits);
    let optional = [line, bare].iter().chain(&selecting).any(gives_same);
    Item { text: format!("{}vcc{}", if index <= 1 { "=" } else { "" }, if optional { "?" } else { "" }), mask: 0 }
}

fn register_operand(subject: &Subject<'_>, index: usize, register: Register) -> Option<Item> {
    let holds_it = |field: &&Field| {
        field.is_operand && (field.bits.read(subject.base.bits) & 0xff) * field.scale == register.first
    };
    let text = &subject.line.operands[index];
    let repeats = subject.line.operands[..index].iter().filter(|earlier| *earlier == text).count();
    let field = subject.encoding.fields.iter().filter(holds_it).nth(repeats)?;
    let uses: Vec<&Described> = subject
        .described
        .iter()
        .filter(|operand| operand.register == format!("{}gpr{}", register.file, register.first))
        .collect();
    let access = match (uses.iter().any(|operand| operand.written), uses.iter().any(|operand| !operand.written)) {
        (true, true) => "+",
        (true, false) => "=",
        _ => "",
    };
    let class = class(subject, index, register, uses.iter().any(|operand| operand.kind != Some(REGISTER_TYPE)), field);
    let companion = |name: &str| subject.encoding.mask_of(&format!("{}.{name}", field.name));
    let mut mask = field.bits.mask();
    let mut modifiers = String::new();
    for (letter, name, spelling) in
        [('-', "neg", format!("-{text}")), ('|', "abs", format!("|{text}|")), ('x', "sext", format!("sext({text})"))]
    {
        let variant = (companion(name) != 0).then(|| subject.variant(&subject.line.with_operand(index, &spelling)));
        if variant.flatten().is_some_and(|variant| variant.bits ^ subject.base.bits == companion(name)) {
            modifiers.push(letter);
            mask |= companion(name);
        }
    }
    for (name, needed) in [
        ("acc", class.contains('a') && (class.contains('v') || subject.base.bits & companion("acc") != 0)),
        ("scalar", class.contains(['s', 'S'])),
        ("high", register.half),
    ] {
        mask |= if needed { companion(name) } else { 0 };
    }
    let class = if mask & companion("acc") != 0 && class.contains('a') { class.replace('a', "A") } else { class };
    let text = format!("{access}{}:{}:{class}{modifiers}", field.name, shape(register, &uses));
    Some(Item { text, mask })
}

fn shape(register: Register, uses: &[&Described]) -> String {
    if register.file == 's' && uses.iter().any(|operand| operand.is_mask) {
        return "mask".into();
    }
    let plain = if register.half {
        "b16"
    } else if register.count == 2 {
        "b64"
    } else {
        "b32"
    };
    let name = uses.iter().find_map(|operand| type_name(operand.kind?)).unwrap_or(plain);
    let natural = if matches!(name, "b64" | "f64" | "2b32" | "2f32") { 2 } else { 1 };
    if register.count == natural { name.into() } else { format!("{name}/{}", register.count) }
}

fn class(subject: &Subject<'_>, index: usize, register: Register, is_source: bool, field: &Field) -> String {
    let accepts = |text: &str| subject.accepts(&subject.line.with_operand(index, text));
    let mut class = vector_class(subject, index, register);
    if register.file == 's' || is_source || field.bits.0.len() == 9 {
        let (one, two) = (register.count == 1, register.count == 2);
        let probes = [
            ('s', Register { file: 's', first: 96 - register.count.next_power_of_two(), ..register }.to_string(), true),
            ('m', "m0".into(), one),
            ('e', if one { "exec_lo" } else { "exec" }.into(), one || two),
            ('E', "exec_hi".into(), one),
            ('n', "null".into(), subject.chip.has_null),
            ('p', "src_scc".into(), one || two),
        ];
        let taken: String =
            probes.iter().filter(|(_, text, exists)| *exists && accepts(text)).map(|probe| probe.0).collect();
        let is_all = taken.len() == probes.iter().filter(|probe| probe.2).count() && (one || two);
        class += if is_all { "S" } else { &taken };
        let others = [('d', "src_lds_direct"), ('i', "1"), ('l', "0x1234")];
        // A few operands take 1 only by making it a literal.
        let is_inline = || {
            subject
                .variant(&subject.line.with_operand(index, "1"))
                .is_none_or(|variant| variant.words == subject.base.words)
        };
        class.extend(
            others
                .iter()
                .filter(|(letter, text)| accepts(text) && (*letter != 'i' || is_inline()))
                .map(|probe| probe.0),
        );
    }
    class
}

fn vector_class(subject: &Subject<'_>, index: usize, register: Register) -> String {
    // All vector operands of some instructions must lie in one file, and a pair's must lie in certain banks.
    let accepts = |register: Register| {
        let line = subject.line.with_operand(index, &register.to_string());
        match subject.oracle.assemble(&line.to_string()) {
            Ok(assembled) => assembled.twins == subject.base.twins || subject.encoding.format == "vopd",
            Err(error) => ["should be all VGPR or AGPR", "must use different", "one dst register"]
                .iter()
                .any(|rule| error.contains(rule)),
        }
    };
    let mut class = String::new();
    let vgpr = Register { file: 'v', ..register };
    if accepts(vgpr) {
        let reaches_all = accepts(Register { first: 192, ..vgpr });
        class.push(if register.half {
            'h'
        } else if reaches_all {
            'v'
        } else {
            'w'
        });
    }
    if accepts(Register { file: 'a', ..register }) {
        class.push('a');
    }
    if register.file != 's' && (register.count > 1 || subject.encoding.format != "vopd") {
        // Clear of the other operands, and below 128 for the single registers that must be.
        let odd = if register.count == 1 { 97 } else { 193 };
        match (accepts(Register { first: odd, ..register }), subject.chip.aligns_vgprs && register.count > 1) {
            (true, true) => class.push('1'),
            (false, false) => class.push('2'),
            _ => {}
        }
    }
    class
}

/// An operand that is no register: which bits it changes, and how LLVM prints it.
fn immediate(subject: &Subject<'_>, index: usize) -> Option<Item> {
    let text = &subject.line.operands[index];
    let with = |text: &str| subject.variant(&subject.line.with_operand(index, text));
    let printed = |text: &str| with(text).map(|variant| variant.text).unwrap_or_default();
    let has_type = |kind| subject.described.iter().any(|operand| operand.kind == Some(kind));

    let other = [("attr", "attr1.y"), ("p10", "p20"), ("0x1000", "0x1001"), ("", "1")]
        .iter()
        .find(|pair| text.starts_with(pair.0))?
        .1;
    let changed = with(other)?.bits ^ subject.base.bits;
    if changed >> (32 * subject.encoding.words) != 0 {
        let constant =
            subject.described.iter().find_map(|operand| operand.kind.filter(|kind| LITERAL_TYPES.contains(kind)));
        let style = match constant.and_then(type_name) {
            Some(name) => format!("{name}:k"),
            None => if subject.encoding.format == "smem" { "offset" } else { "b32:j" }.into(),
        };
        return Some(Item { text: format!("literal:{style}"), mask: 0 });
    }
    if let Some(field) = subject.encoding.field("offset").filter(|field| field.bits.mask() & changed != 0) {
        let (bits, style) = super::modifiers::offset_range(field, |value| with(&value.to_string()).is_some());
        return Some(Item {
            text: format!("offset{}:offset{style}", super::modifiers::placed(field, &bits)),
            mask: bits.mask(),
        });
    }
    let candidates =
        subject.encoding.fields.iter().filter(|field| field.is_operand && changed & !field.bits.mask() == 0);
    let field = candidates.min_by_key(|field| field.bits.0.len())?;
    let spellings = [
        ("attr", "attr"),
        ("p10", "param"),
        ("hwreg(", "hwreg"),
        ("sendmsg(", "sendmsg"),
        ("gpr_idx(", "gpr_idx"),
        ("vmcnt(", "waitcnt"),
        ("depctr_", "depctr"),
    ];
    let style = match spellings.iter().find(|(start, _)| text.starts_with(start)) {
        Some((_, style)) => style,
        None if subject.line.mnemonic == "s_version" => "version",
        None if has_type(BRANCH_TYPE) => "branch",
        None if has_type(BARRIER_TYPE) => "barrier",
        None if printed("1").contains("instid0") => "delay",
        None if printed("1").contains(" 0x1") => "hex",
        None if printed("65").contains(" 0x41") => "number",
        None => "decimal",
    };
    Some(Item { text: format!("{}:{style}", field.name), mask: field.bits.mask() })
}

/// As in `s_endpgm 1`.
fn optional_immediate(subject: &Subject<'_>) -> Option<Item> {
    let mut line = subject.line.clone();
    line.operands.push("1".into());
    subject.variant(&line).map(|_| Item { text: "simm16:decimal?".into(), mask: subject.encoding.mask_of("simm16") })
}

fn export(subject: &Subject<'_>) -> Vec<Item> {
    let item = |name: &str, style: &str| Item {
        text: format!("{name}:{style}"),
        mask: subject.encoding.mask_of(name) | subject.encoding.mask_of("en"),
    };
    std::iter::once(item("target", "target"))
        .chain(["src0", "src1", "src2", "src3"].map(|name| item(name, "export")))
        .collect()
}

/// The sizes of an image's data and address follow from its modifiers; the tables give those of the smallest form.
fn image(subject: &Subject<'_>) -> Vec<Item> {
    let mask_of = |names: &[&str]| names.iter().fold(0, |mask, name| mask | subject.encoding.mask_of(name));
    let one = |(index, (text, name)): (usize, (&String, &str))| {
        let count = Register::parse(text).map_or(1, |register| register.count);
        match name {
            "vdata" if text == "off" => Item { text: "off".into(), mask: 0 },
            "vdata" => {
                let agprs = if subject.encoding.field("vdata.acc").is_some() { "A" } else { "" };
                let written = subject.described.first().is_some_and(|operand| operand.written);
                let access = if subject.line.mnemonic.contains("atomic") {
                    "+"
                } else if written {
                    "="
                } else {
                    ""
                };
                Item { text: format!("{access}vdata:b32/{count}:v{agprs}*"), mask: mask_of(&["vdata", "vdata.acc"]) }
            }
            "vaddr" => Item {
                text: format!("vaddr:b32/{count}:v*"),
                mask: mask_of(&["vaddr", "vaddr1", "vaddr2", "vaddr3", "vaddr4", "nsa"]),
            },
            _ => {
                let null = if subject.accepts(&subject.line.with_operand(index, "null")) { "n" } else { "" };
                Item { text: format!("{name}:b32/{count}:s{null}"), mask: mask_of(&[name]) }
            }
        }
    };
    subject.line.operands.iter().zip(["vdata", "vaddr", "srsrc", "ssamp"]).enumerate().map(one).collect()
}
