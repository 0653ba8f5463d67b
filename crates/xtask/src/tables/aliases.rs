//! Finds the other mnemonics that LLVM's assembler accepts.
//!
//! Some are rows of its table of mnemonics, and so are strings in its library. The rest it renames with generated
//! code that no interface lists, so we search: around its own names for instructions, and around the known mnemonics.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Context;

use super::line::Line;
use super::llvm::{Llvm, Oracle};
use super::samples::{Samples, knows};

type Names = BTreeSet<String>;

fn has_suffix(name: &str) -> bool {
    Line::new(name).name() != name
}

/// The mnemonics in LLVM's library, aliases among them, and some strings that only look like one.
pub fn in_library(llvm: &Llvm, mnemonics: &Names) -> anyhow::Result<Names> {
    let starts: BTreeSet<&str> = mnemonics.iter().filter_map(|name| Some(name.split_once('_')?.0)).collect();
    let found = llvm.strings(&format!(r"\b({})_[a-z0-9_]+", Vec::from_iter(starts).join("|")))?;
    Ok(found.into_iter().filter(|name| !has_suffix(name)).collect())
}

/// Each way to cut a name between words: `("ds_", "add_u32")`.
fn cuts(name: &str) -> impl Iterator<Item = (&str, &str)> {
    name.match_indices('_').map(|(at, _)| name.split_at(at + 1))
}

/// LLVM's names for its forms, such as `V_MFMA_I32_16X16X32I8_gfx940_acd`, cut short after each word.
pub fn from_form_names(oracle: &Oracle<'_>) -> Names {
    let names: Vec<String> = oracle.form_names.iter().map(|name| name.to_lowercase() + "_").collect();
    names.iter().flat_map(|name| cuts(name)).map(|(head, _)| head.trim_end_matches('_').to_owned()).collect()
}

/// The names that this processor renames, among those that are one step from its own: a word is added, changed, dropped
/// or joined to the next, or the name goes on as another does.
pub fn search(oracle: &Oracle<'_>, samples: &Samples, mnemonics: &Names) -> Names {
    let words: BTreeSet<&str> = mnemonics.iter().flat_map(|name| name.split('_')).collect();
    let words = words.iter().map(|word| format!("_{word}")).collect::<Vec<_>>().join(" ");
    let renamed = |heads: &str, middles: &str, tails: &str| oracle.renamed([heads, middles, tails]).into_keys();
    let mut own: Names = samples.values().map(|sample| sample.line.name().to_owned()).collect();
    own.extend(renamed("", &joined(mnemonics), ""));
    // Compares are a third of all mnemonics, and differ only in their last words.
    own.retain(|name| !name.starts_with("v_cmp"));

    let mut found = Names::new();
    for name in &own {
        found.extend(renamed(name, &words, ""));
        for (head, tail) in cuts(name) {
            let (head, rest) = (head.trim_end_matches('_'), tail.find('_').map_or("", |at| &tail[at..]));
            found.extend(renamed(head, &words, &format!("_{tail} {rest}")));
            found.extend(renamed("", &format!("{tail} {head}{tail} {head}{rest}"), ""));
        }
    }
    let is_memory = |name: &&String| !name.starts_with("v_") && !name.starts_with("s_");
    let heads: Names = own.iter().filter(is_memory).flat_map(|name| heads_of(name)).collect();
    let tails: Names = mnemonics.iter().filter(is_memory).flat_map(|name| cuts(name)).map(|cut| cut.1.into()).collect();
    found.extend(renamed(&joined(&heads), "", &joined(&tails)));
    found
}

fn heads_of(name: &str) -> impl Iterator<Item = String> {
    cuts(name).map(|cut| cut.0.to_owned()).chain([format!("{name}_")])
}

fn joined(names: &Names) -> String {
    names.iter().map(String::as_str).collect::<Vec<_>>().join(" ")
}

/// The names that this processor takes for another instruction, with that instruction's. It is an error if LLVM knows
/// one of `mnemonics` that is neither that nor among the samples, since the tables would then lack an instruction.
pub fn study(
    oracle: &Oracle<'_>,
    samples: &Samples,
    mnemonics: &Names,
    guesses: &Names,
) -> anyhow::Result<BTreeMap<String, String>> {
    let own: BTreeSet<&str> = samples.values().map(|sample| sample.line.name()).collect();
    let shapes: BTreeSet<(&str, String)> = samples
        .values()
        .filter(|sample| sample.half.is_none())
        .map(|sample| (&sample.line.mnemonic[..2], Line { mnemonic: String::new(), ..sample.line.clone() }.to_string()))
        .collect();
    let meaning = |alias: &String| {
        let mut likeliest_first = shapes.iter().filter(|(prefix, _)| alias.starts_with(prefix)).chain(&shapes);
        let assembled = likeliest_first.find_map(|(_, operands)| oracle.assemble(&format!("{alias}{operands}")).ok());
        let assembled = assembled.with_context(|| format!("found no valid line for `{alias}`"))?;
        Ok((alias.clone(), Line::new(&assembled.text).name().to_owned()))
    };
    let listed = mnemonics.iter().filter(|name| !own.contains(name.as_str()) && knows(oracle, name));
    let mut aliases: BTreeMap<String, String> = listed.map(meaning).collect::<anyhow::Result<_>>()?;
    for (alias, name) in oracle.renamed(["", &joined(guesses), ""]) {
        let name = aliases.get(&name).cloned().unwrap_or(name);
        if own.contains(name.as_str()) && !mnemonics.contains(&alias) && !has_suffix(&alias) {
            aliases.insert(alias, name);
        }
    }
    Ok(aliases)
}
