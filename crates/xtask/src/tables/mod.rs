//! Generates the instruction tables by questioning LLVM 22: it finds a valid line for each form of each instruction
//! (`samples`), changes one thing at a time to learn what the form takes (`form`), and writes that down (`render`).

mod aliases;
mod corrections;
mod form;
mod layout;
mod line;
mod llvm;
mod modifiers;
mod names;
mod operands;
mod render;
mod samples;
mod subject;

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use anyhow::{Context, ensure};
use form::Form;
use llvm::{Llvm, Oracle};
use samples::Samples;
use subject::Chip;

use crate::shell::root;

#[derive(clap::Args)]
pub struct Options {
    /// Write nothing, and fail if the committed tables are stale.
    #[arg(long)]
    check: bool,
}

/// Processors that have the same instructions.
struct InstructionSet {
    processors: Vec<String>,
    family: usize,
    /// For each wave size, the default first.
    samples: Vec<Samples>,
    forms: Vec<Form>,
    aliases: BTreeMap<String, String>,
}

impl InstructionSet {
    fn name(&self) -> &str {
        &self.processors[0]
    }
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let folder = root().join("crates/code/src/isa/tables");
    let llvm = Llvm::load(&root().join("target/tables"))?;
    let encodings = std::fs::read_to_string(folder.join("encodings.txt"))?;

    let mut sets = instruction_sets(&llvm)?;
    let defaults: Vec<Oracle<'_>> = sets.iter().map(|set| oracles(&llvm, set.name()).remove(0)).collect();
    let mut mnemonics: BTreeSet<String> = defaults.iter().flat_map(samples::names).collect();
    let mut guesses = aliases::from_form_names(&defaults[0]);
    for (index, set) in sets.iter().enumerate() {
        // The search is slow, and what the last set of a family lacks is found through its form names.
        if sets.get(index + 1).is_none_or(|next| next.family != set.family) {
            guesses.extend(aliases::search(&defaults[index], &set.samples[0], &mnemonics));
        }
    }
    mnemonics.extend(aliases::in_library(&llvm, &mnemonics)?);
    for set in &mut sets {
        let oracles = oracles(&llvm, set.name());
        set.forms = study(set, &oracles, &encodings).with_context(|| format!("on {}", set.name()))?;
        set.aliases = aliases::study(&oracles[0], &set.samples[0], &mnemonics, &guesses)
            .with_context(|| format!("on {}", set.name()))?;
        eprintln!("{}: {} forms, {} aliases", set.processors.join(" "), set.forms.len(), set.aliases.len());
    }

    let names = names::study(&defaults, &llvm.strings("HW_REG_[A-Z0-9_]+")?);
    let (instructions, forms) = render::instructions_and_forms(&sets);
    for (name, text) in [
        ("instructions.txt", instructions),
        ("forms.txt", forms),
        ("aliases.txt", render::aliases(&sets)),
        ("names.txt", render::names(&sets, &names)),
    ] {
        if options.check {
            ensure!(std::fs::read_to_string(folder.join(name))? == text, "{name} is stale: run `cargo xtask tables`");
        } else {
            std::fs::write(folder.join(name), text)?;
        }
    }
    Ok(())
}

/// LLVM at each wave size of the processor, the default first.
fn oracles<'a>(llvm: &'a Llvm, processor: &str) -> Vec<Oracle<'a>> {
    let features: &[&str] = match processor {
        _ if processor.starts_with("gfx125") => &["+wavefrontsize32,+real-true16"],
        _ if processor.starts_with("gfx10") => &["+wavefrontsize32", "+wavefrontsize64"],
        _ if processor.starts_with("gfx1") => &["+wavefrontsize32,+real-true16", "+wavefrontsize64,+real-true16"],
        _ => &[""],
    };
    features.iter().map(|features| llvm.open(processor, features)).collect()
}

fn instruction_sets(llvm: &Llvm) -> anyhow::Result<Vec<InstructionSet>> {
    let help = Command::new("llvm-mc-22").args(["-triple=amdgcn", "-mcpu=help", "/dev/null"]).output()?;
    let help = String::from_utf8(help.stderr)?;
    let names =
        help.lines().filter(|line| line.ends_with(" processor.")).filter_map(|line| line.split_whitespace().next());
    let processors: BTreeSet<(usize, bool, &str)> =
        names.filter_map(|name| Some((layout::family_of(name)?, name.contains("generic"), name))).collect();

    let mut sets: Vec<InstructionSet> = Vec::new();
    for (family, _, processor) in processors {
        let oracles = oracles(llvm, processor);
        let found = samples::find(&oracles[0]);
        let bits =
            |samples: &Samples| samples.iter().map(|(key, sample)| (*key, sample.assembled.bits)).collect::<Vec<_>>();
        match sets.iter_mut().find(|set| set.family == family && bits(&set.samples[0]) == bits(&found)) {
            Some(set) => set.processors.push(processor.into()),
            None => sets.push(InstructionSet {
                processors: vec![processor.into()],
                family,
                samples: std::iter::once(found).chain(oracles.get(1).map(samples::find)).collect(),
                forms: Vec::new(),
                aliases: BTreeMap::new(),
            }),
        }
    }
    Ok(sets)
}

fn study(set: &InstructionSet, oracles: &[Oracle<'_>], encodings: &str) -> anyhow::Result<Vec<Form>> {
    let chip = Chip {
        encodings: &layout::encodings(encodings, set.family),
        aligns_vgprs: oracles[0].assemble("v_add_f64 v[1:2], v[4:5], v[6:7]").is_err(),
        has_null: oracles[0].assemble("s_mov_b32 null, 0").is_ok(),
    };
    let mut forms = Vec::new();
    let mut problems = Vec::new();
    for (wave, samples) in set.samples.iter().enumerate() {
        for (key, sample) in samples {
            let in_all_sizes = set.samples.iter().all(|samples| samples.contains_key(key));
            if wave > 0 && in_all_sizes {
                continue;
            }
            match form::study(&oracles[wave], &chip, sample) {
                Ok(mut form) => {
                    form.flags.extend((!in_all_sizes).then(|| ["wave32", "wave64"][wave].into()));
                    forms.push(form);
                }
                Err(problem) => problems.push(format!("`{}`: {problem}", sample.line)),
            }
        }
    }
    ensure!(problems.is_empty(), "encodings.txt does not explain these:\n{}", problems.join("\n"));
    corrections::apply(&mut forms);
    Ok(forms)
}
