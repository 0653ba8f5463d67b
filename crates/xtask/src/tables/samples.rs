//! Finds one valid line for each form of each instruction that a processor has.

use std::collections::{BTreeMap, BTreeSet};

use super::line::{Line, Register, modifier_name};
use super::llvm::{Assembled, Oracle};

/// A valid instruction with no more modifiers than its form needs.
#[derive(Clone, Debug)]
pub struct Sample {
    pub line: Line,
    pub assembled: Assembled,
    /// Which half of a dual-issue pair `line` is.
    pub half: Option<usize>,
}

/// By LLVM's form number and the half.
pub type Samples = BTreeMap<(usize, Option<usize>), Sample>;

/// LLVM has a form for each size of an image's operands; the tables have one, with the smallest sizes.
fn is_image_variant(name: &str) -> bool {
    let small = ["_V1_", "_V2_V", "_V4_V"].iter().any(|size| name.contains(size));
    name.starts_with("IMAGE_") && (name.contains("_nsa") || !(small || name.contains("BVH") || name.contains("nortn")))
}

pub fn find(oracle: &Oracle<'_>) -> Samples {
    let texts = texts(oracle);
    let (dual, single): (Vec<_>, Vec<_>) = texts.iter().partition(|text| text.contains("::"));

    let mut samples = Samples::new();
    let mut is_known = BTreeMap::new();
    for line in single.into_iter().map(|text| Line::new(text)) {
        if *is_known.entry(line.name().to_owned()).or_insert_with(|| knows(oracle, line.name())) {
            for assembled in variations(&line).iter().filter_map(|line| oracle.assemble(&line.to_string()).ok()) {
                // A form that takes any SGPR takes VCC too, but a sample with VCC would hide the field.
                let is_better = |old: &Sample| old.assembled.text.contains("vcc") && !assembled.text.contains("vcc");
                if samples.get(&(assembled.form, None)).is_none_or(is_better) {
                    samples.insert((assembled.form, None), minimal(oracle, assembled, None));
                }
            }
        }
    }
    keep_smallest_images(&mut samples);
    for (text, half) in dual_candidates(&dual) {
        if let Ok(assembled) = oracle.assemble(&text) {
            samples.entry((assembled.form, Some(half))).or_insert_with(|| minimal(oracle, assembled, Some(half)));
        }
    }
    samples
}

pub fn knows(oracle: &Oracle<'_>, mnemonic: &str) -> bool {
    let unknown = ["not supported", "invalid instruction"];
    !oracle.assemble(mnemonic).is_err_and(|error| unknown.iter().any(|phrase| error.contains(phrase)))
}

/// The line, and changes to it that some forms need before LLVM accepts or picks them.
fn variations(line: &Line) -> Vec<Line> {
    let name = line.name();
    let mut lines = vec![line.clone()];
    if !line.modifiers.is_empty() && name.starts_with("v_") && !line.mnemonic.ends_with("_dpp") {
        lines.push(Line { modifiers: Vec::new(), ..line.clone() });
    }
    let mut add =
        |modifiers: &[&str], base: &Line| lines.extend(modifiers.iter().flat_map(|text| base.with_modifier(text)));
    if name.starts_with("image_") {
        let multisampled = line.with_modifier("dim:SQ_RSRC_IMG_2D_MSAA").filter(|_| name.contains("msaa"));
        std::iter::once(line.clone()).chain(multisampled).for_each(|line| add(&["dmask:0x1", "dmask:0x3"], &line));
    } else if name.contains("atomic") {
        add(&["glc", "sc0", "th:TH_ATOMIC_RETURN"], line);
    } else if line.mnemonic.ends_with("_dpp") {
        let base = line.without_modifier("quad_perm");
        lines.extend(
            ["quad_perm:[0,0,0,0]", "row_newbcast:1", "row_share:1"]
                .map(|control| Line { modifiers: vec![control.into()], ..base.clone() }),
        );
    } else if name.starts_with("s_waitcnt_") && line.operands.len() == 2 {
        lines.push(line.with_operand(0, "null"));
    } else if name.starts_with("v_") && name == line.mnemonic {
        // LLVM prints some VOP3 forms without the suffix that tells them from VOP1.
        lines.push(Line { mnemonic: format!("{name}_e64"), ..line.clone() });
    }
    let last = line.operands.len().saturating_sub(1);
    match line.operands.last() {
        Some(offset) if offset == "0x0" && name.contains("_load_") => lines.push(line.with_operand(last, "0x1000")),
        // Two different SGPRs would break the constant bus limit.
        Some(_) if name == "v_writelane_b32" => lines = vec![line.with_operand(1, &line.operands[last])],
        _ => {}
    }
    lines
}

fn minimal(oracle: &Oracle<'_>, assembled: Assembled, half: Option<usize>) -> Sample {
    let mut sample = Sample { line: Line::half(&assembled.text, half.unwrap_or(0)), assembled, half };
    if half.is_none()
        && !oracle.assemble(&sample.line.to_string()).is_ok_and(|again| again.form == sample.assembled.form)
    {
        sample.line.mnemonic += "_e64";
    }
    for modifier in sample.line.modifiers.clone() {
        let line = sample.line.without_modifier(modifier_name(&modifier));
        if let Some(assembled) = oracle.assemble(&line.to_string()).ok().filter(|a| a.form == sample.assembled.form) {
            sample = Sample { line, assembled, half };
        }
    }
    sample
}

fn keep_smallest_images(samples: &mut Samples) {
    let size = |sample: &Sample| -> Vec<u32> {
        sample.line.operands.iter().map(|text| Register::parse(text).map_or(99, |register| register.count)).collect()
    };
    let mut smallest = BTreeMap::new();
    for (key, sample) in samples.iter().filter(|(_, sample)| sample.line.mnemonic.starts_with("image_")) {
        let rank = (size(sample), sample.line.modifiers.len(), *key);
        let best = smallest.entry((sample.line.mnemonic.clone(), sample.line.operands.len())).or_insert(rank.clone());
        *best = rank.min(best.clone());
    }
    let kept: BTreeSet<_> = smallest.into_values().map(|rank| rank.2).collect();
    samples.retain(|key, sample| !sample.line.mnemonic.starts_with("image_") || kept.contains(key));
}

/// Each half that LLVM has, beside a move. A move to an even register forces VOPD3, and one of a literal VOPD.
fn dual_candidates(texts: &[&String]) -> BTreeSet<(String, usize)> {
    let renumbered = |text: &str| {
        let mut line = Line::new(text);
        for (operand, first) in line.operands.iter_mut().zip((8..).step_by(8)) {
            if let Some(register) = Register::parse(operand) {
                *operand = Register { first, ..register }.to_string();
            }
        }
        line.to_string()
    };
    let halves: BTreeSet<String> = texts.iter().flat_map(|text| text.split(" :: ")).map(renumbered).collect();
    let moves = ["v_dual_mov_b32 v101, v103", "v_dual_mov_b32 v102, v103", "v_dual_mov_b32 v101, 0x1234"];
    let pairs =
        |half: String| moves.map(|other| [(format!("{half} :: {other}"), 0), (format!("{other} :: {half}"), 1)]);
    halves.into_iter().flat_map(pairs).flatten().collect()
}

/// Every mnemonic that LLVM prints, whether or not this processor has it.
pub fn names(oracle: &Oracle<'_>) -> BTreeSet<String> {
    texts(oracle).iter().flat_map(|text| text.split(" :: ")).map(|text| Line::new(text).name().to_owned()).collect()
}

fn texts(oracle: &Oracle<'_>) -> BTreeSet<String> {
    let is_wanted = |name: &str| !name.starts_with(char::is_lowercase) && !is_image_variant(name);
    let forms = oracle.form_names.iter().enumerate().filter(|(_, name)| is_wanted(name));
    forms.map(|(form, _)| oracle.sample(form)).filter(|text| !text.is_empty()).collect()
}
