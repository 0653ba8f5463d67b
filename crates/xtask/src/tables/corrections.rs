//! Forms that LLVM has twice or never writes, and what its descriptions get wrong about the registers that are
//! read and written.

use std::collections::BTreeSet;

use super::form::Form;

/// By the start of a mnemonic: the access of its first operand.
const FIRST_OPERAND: [(&str, &str); 10] = [
    // They keep the destination, or some of its bits.
    ("s_cmov", "+"),
    ("s_bitset", "+"),
    ("s_addk", "+"),
    ("s_mulk", "+"),
    ("s_fmac", "+"),
    ("v_cvt_pkaccum", "+"),
    // LLVM calls the register that saves half of EXEC an input only.
    ("s_subvector_loop", "+"),
    // LLVM lists the base of a relative write among the inputs.
    ("s_movreld", "="),
    ("v_movreld", "="),
    ("v_movrelsd", "="),
];

fn set_first_access(form: &mut Form, access: &str) {
    if let Some(operand) = form.operands.first_mut() {
        *operand = format!("{access}{}", operand.trim_start_matches(['+', '=']));
    }
}

pub fn apply(forms: &mut Vec<Form>) {
    // On gfx1251, LLVM gives two DPP conversions gfx942's opcodes, which there belong to other instructions.
    forms.retain(|form| !(form.encoding.contains(".dpp") && form.flags.iter().any(|flag| flag == "input-only")));
    drop_whole_register_twins(forms);
    merge_wave_sizes(forms);
    for form in forms.iter_mut() {
        if let Some((_, access)) = FIRST_OPERAND.iter().find(|(start, _)| form.name.starts_with(start)) {
            set_first_access(form, access);
        }
        // LLVM prints the modifiers of these in an order of their own.
        if form.name == "buffer_store_lds_dword" {
            form.rest.sort_by_key(|item| !matches!(item.as_str(), "offset" | "lds!"));
        } else if form.name.starts_with("v_interp") {
            form.rest.sort_by_key(|item| item.starts_with("op_sel") && form.encoding == "vop3");
        }
        // LLVM drops the third entry of these lists. Other assemblers set its bits, and the text must keep them.
        if form.name.starts_with("v_mfma_scale") {
            form.rest.iter_mut().for_each(|item| *item = item.replace(":01_", ":012"));
        }
        // On gfx8 an SDWA compare prints without its suffix, so its sample needed a select to stay SDWA.
        form.rest.iter_mut().filter(|item| item.ends_with("_sel!")).for_each(|item| *item = item.replace('!', ""));
        // Its source is always an AGPR. The bit that looks like the choice of one is a part of the unused op_sel_hi.
        if form.name == "v_accvgpr_read_b32" {
            form.operands[1] = form.operands[1].replace('A', "a");
            form.rest = vec!["op_sel_hi=7".into(), "<exec".into()];
        }
    }
    forget_lanes_that_dpp_keeps(forms);
    add_second_place_of_scalar_offset(forms);
}

/// On gfx9, an SGPR that is a scalar access's whole offset may lie in either of two fields. LLVM writes only one.
fn add_second_place_of_scalar_offset(forms: &mut Vec<Form>) {
    let moved = |form: &Form| {
        let operands: Vec<_> = form.operands.iter().map(|operand| operand.replace("offset_sgpr", "soffset")).collect();
        let rest = [&form.rest[..], &["soe=1".into()]].concat();
        (operands != form.operands).then(|| Form { flags: vec!["output-only".into()], operands, rest, ..form.clone() })
    };
    forms.extend(forms.iter().filter_map(moved).collect::<Vec<_>>());
}

/// LLVM calls a DPP destination an input because masked lanes keep their value. So do those that EXEC masks, so the
/// tables say "read" only where the plain form reads it too.
fn forget_lanes_that_dpp_keeps(forms: &mut [Form]) {
    let reads_destination = |form: &Form| form.operands.first().is_some_and(|operand| operand.starts_with('+'));
    let accumulating: BTreeSet<String> = (forms.iter())
        .filter(|form| !form.encoding.contains(".dpp") && reads_destination(form))
        .map(|form| form.name.clone())
        .collect();
    for form in forms.iter_mut().filter(|form| reads_destination(form) && !accumulating.contains(&form.name)) {
        set_first_access(form, "=");
    }
}

/// LLVM has each 16-bit instruction once for `v0.l` and once for `v0`. Our assembler reads `v0` as the low half.
fn drop_whole_register_twins(forms: &mut Vec<Form>) {
    let has_halves = |form: &Form| form.operands.iter().any(|operand| operand.contains("16:h"));
    let key = |form: &Form| (form.name.clone(), form.encoding.clone());
    let with_halves: BTreeSet<_> = forms.iter().filter(|form| has_halves(form)).map(key).collect();
    let has_op_sel = |form: &Form| form.rest.iter().any(|item| item.starts_with("op_sel:"));
    let twins_lacking_op_sel: BTreeSet<_> =
        forms.iter().filter(|form| !has_halves(form) && !has_op_sel(form)).map(key).collect();
    for form in forms.iter_mut().filter(|form| has_op_sel(form) && twins_lacking_op_sel.contains(&key(form))) {
        form.flags.push("named-halves".into());
    }
    forms.retain(|form| has_halves(form) || !with_halves.contains(&key(form)));
}

/// Forms that differ only in the width of VCC are one here.
fn merge_wave_sizes(forms: &mut [Form]) {
    let for_any_size = |form: &Form| Form {
        flags: form.flags.iter().filter(|flag| !flag.starts_with("wave")).cloned().collect(),
        ..form.clone()
    };
    let sized: Vec<Form> = forms.iter().filter(|form| **form != for_any_size(form)).cloned().collect();
    for form in forms {
        let plain = for_any_size(form);
        if plain != *form
            && sized.iter().any(|other| other != form && other.name == form.name && for_any_size(other) == plain)
        {
            *form = plain;
        }
    }
}
