//! An instruction's name and encoding on the other targets.

use super::{TARGETS, default_isa};
use crate::isa::{Instruction, Isa, synonyms};
use crate::machine::vector;
use crate::syntax::instruction::{parse_plain, text};
use crate::view::*;

impl Handle for GetSpellings {
    fn handle(self, session: &mut Session) -> Result<Vec<Spelling>, Failure> {
        let instruction = session.find_instruction(&self.subject)?.instruction;
        let names = names_of(&instruction);
        let mut spellings: Vec<Spelling> = Vec::new();
        for target in TARGETS {
            let usual = default_isa(target)?;
            let isa = Isa::new(usual.target(), instruction.isa().wave()).unwrap_or(usual);
            let (text, words, is_example) = match translate(&instruction, &names, isa) {
                Some((twin, is_example)) => (text(&twin), words(&twin), is_example),
                None => Default::default(),
            };
            match spellings.last_mut() {
                Some(last) if (&last.text, &last.words) == (&text, &words) => last.targets.push(target.into()),
                _ => spellings.push(Spelling { targets: vec![target.into()], text, words, is_example }),
            }
        }
        Ok(spellings)
    }
}

/// Its own name first, then all that it may have elsewhere.
pub fn names_of(instruction: &Instruction) -> Vec<String> {
    let mut names = vec![instruction.name().to_owned()];
    let renamed = synonyms(instruction.name()).flat_map(synonyms).map(str::to_owned);
    for name in renamed.chain(vector::other_names(instruction)) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// The instruction on another target, and whether that had to be an example with other operands.
fn translate(instruction: &Instruction, names: &[String], isa: Isa) -> Option<(Instruction, bool)> {
    let original = text(instruction);
    let rest = original.strip_prefix(instruction.name())?;
    let masked = match isa.wave().lanes() {
        32 => rest.replace("vcc", "vcc_lo"),
        _ => rest.replace("vcc_lo", "vcc"),
    };
    // Whether a mnemonic takes a suffix such as `_e64`, and a register one such as `.l`, depends on the target.
    let bare = |rest: &str| rest.find(' ').map_or("", |operands| &rest[operands..]).replace(".l", "");
    let endings = [rest.to_owned(), masked.clone(), bare(rest), bare(&masked)];
    // A name can change its meaning: gfx8's `v_add_u32` has a carry, and gfx9's has none.
    let is_twin = |twin: &Instruction| vector::have_same_meaning(instruction, twin);
    let known = || names.iter().filter(|name| !isa.forms(name).is_empty());
    let mut texts = known().flat_map(|name| endings.iter().map(move |ending| format!("{name}{ending}")));
    let exact = texts.find_map(|text| parse_plain(isa, &text).ok().filter(is_twin));
    let example = || known().find_map(|name| isa.samples_of(name).next().filter(is_twin));
    exact.map(|twin| (twin, false)).or_else(|| Some((example()?, true)))
}

fn words(instruction: &Instruction) -> String {
    instruction.words().iter().map(|word| format!("{word:08X}")).collect::<Vec<_>>().join(" ")
}
