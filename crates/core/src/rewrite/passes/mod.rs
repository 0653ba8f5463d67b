//! The list of passes, and the user's choice among them.

mod assert;
mod fp8;
mod insert_fixes;
mod lds;
mod multicast;
mod simple;
mod wmma;

pub use self::assert::{find_place, find_typed_place, name_of_place};
pub use self::insert_fixes::fix_at;
use super::{Pass, Rule, Scope};
use crate::analysis::checks::FindingKind;
use crate::isa::Target;

/// The default ones run in this order.
pub static PASSES: &[&Pass] = &[
    &lds::ADDTID,
    &lds::TWO_ADDRESSES,
    &simple::CLAUSE,
    &simple::BARRIER_IS_FIRST,
    &multicast::CLUSTER_LOAD,
    &multicast::TENSOR_MASK,
    &wmma::SPLIT,
    &wmma::SCALE16,
    &fp8::E5M3,
    &wmma::HAZARD,
    &wmma::SCALE_SRC2,
    &simple::ENTRY_VMEM,
    &assert::ASSERT,
    &insert_fixes::WAITS,
    &insert_fixes::NOPS,
];

/// A pass, and what the user wrote after its name.
#[derive(Clone)]
pub struct Choice {
    pub pass: &'static Pass,
    pub settings: String,
}

#[derive(Clone)]
pub struct Selection {
    pub choices: Vec<Choice>,
    /// The user named no passes.
    pub is_default: bool,
}

impl Selection {
    /// The target's erratum passes.
    pub fn errata(target: Target) -> Self {
        let errata = PASSES.iter().filter(|pass| pass.scope == Scope::Erratum && pass.applies_to(target));
        Self { choices: errata.map(|&pass| Choice { pass, settings: String::new() }).collect(), is_default: true }
    }

    /// Each name may be followed by a colon and settings. No names means the target's erratum passes.
    pub fn new(target: Target, names: Option<&[String]>) -> Result<Self, String> {
        let Some(names) = names else { return Ok(Self::errata(target)) };
        let mut choices: Vec<Choice> = Vec::new();
        for text in names {
            let choice = Choice::parse(text)?;
            if !choice.pass.applies_to(target) {
                return Err(format!("the pass {} is for gfx1250, and this is {}", choice.pass.name, target.name()));
            }
            if !choices.iter().any(|other| other.to_string() == choice.to_string()) {
                choices.push(choice);
            }
        }
        Ok(Self { choices, is_default: false })
    }

    pub fn needs_findings(&self) -> bool {
        self.choices.iter().any(|choice| choice.pass.scope == Scope::Findings)
    }

    /// Whether the output is meant for gfx1250's A0 stepping. With no pass at all, that shows the errata.
    pub fn is_for_a0(&self, target: Target) -> bool {
        let is_patch = |choice: &Choice| matches!(choice.pass.scope, Scope::Erratum | Scope::Gfx1250);
        target.features().steppings && (self.choices.is_empty() || self.choices.iter().any(is_patch))
    }
}

impl Choice {
    /// The pass that mends findings of this kind, if there is one.
    pub fn curing(kind: FindingKind) -> Option<Self> {
        let pass = match kind {
            FindingKind::MissingWait => &insert_fixes::WAITS,
            FindingKind::WaitStates => &insert_fixes::NOPS,
            _ => return None,
        };
        Some(Self { pass, settings: String::new() })
    }

    pub fn is_assertion(&self) -> bool {
        std::ptr::eq(self.pass, &assert::ASSERT)
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, settings) =
            text.split_once(':').map_or((text.trim(), ""), |(name, rest)| (name.trim(), rest.trim()));
        let Some(&pass) = PASSES.iter().find(|pass| pass.name.eq_ignore_ascii_case(&name.replace('_', "-"))) else {
            let names: Vec<_> = PASSES.iter().map(|pass| pass.name).collect();
            return Err(format!("there is no pass `{}`: the passes are {}", name.escape_debug(), names.join(", ")));
        };
        if !settings.is_empty() && !matches!(pass.rule, Rule::InsertAt(_)) {
            return Err(format!("the pass {} takes no settings", pass.name));
        }
        Ok(Self { pass, settings: settings.into() })
    }
}

impl std::fmt::Display for Choice {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}{}{}", self.pass.name, if self.settings.is_empty() { "" } else { ":" }, self.settings)
    }
}
