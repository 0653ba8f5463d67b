//! The searchable list of a target's instructions.

use super::{TARGETS, sentence};
use crate::isa::{Isa, synonyms};
use crate::machine::vector;
use crate::syntax::instruction::is_mnemonic;
use crate::view::common::row_window;
use crate::view::*;

impl Handle for GetReference {
    fn handle(self, session: &mut Session) -> Result<ReferenceView, Failure> {
        let isa = session.reference_isa(self.target.as_deref())?;
        let (target, query) = (isa.target().name(), self.query.trim().to_lowercase());
        let found = search(isa, mnemonic_in(&query).unwrap_or(&query));
        let rows = row_window(&self.rows, found.len());
        let entry = |&name: &&str| ReferenceEntry { name: name.into(), sentence: sentence_of(isa, name) };
        let unlisted = Some(target).filter(|target| !TARGETS.contains(target));
        Ok(ReferenceView {
            target: target.into(),
            targets: TARGETS.into_iter().chain(unlisted).map(str::to_owned).collect(),
            total: found.len(),
            first: rows.start,
            entries: found[rows].iter().map(entry).collect(),
        })
    }
}

/// The mnemonic of a query that was copied from a listing, with its encoding's suffix and perhaps its operands.
fn mnemonic_in(query: &str) -> Option<&str> {
    query.split_whitespace().next().filter(|word| is_mnemonic(word)).map(without_suffix)
}

pub(in crate::view) fn without_suffix(mnemonic: &str) -> &str {
    let suffixes = ["_dpp", "_sdwa", "_e64", "_e32"];
    suffixes.iter().fold(mnemonic, |name, suffix| name.strip_suffix(suffix).unwrap_or(name))
}

/// That of a VOPD pair would speak of both halves.
fn sentence_of(isa: Isa, name: &str) -> String {
    let mut halves = isa.samples_of(name).take(1).flat_map(|sample| sample.operations());
    halves.find(|half| half.name() == name).map(|half| sentence(&half)).unwrap_or_default()
}

/// This target's names for the query come first, then names that hold its words, then sentences that do.
fn search(isa: Isa, query: &str) -> Vec<&'static str> {
    let renamed: Vec<_> = synonyms(query).flat_map(synonyms).collect();
    let holds_query = |text: &str| query.split_whitespace().all(|word| text.contains(word));
    let is_renamed = |name| {
        let is_same_operation = |sample| vector::other_names(&sample).iter().any(|other| other == query);
        renamed.contains(&name) || query.starts_with("v_") && isa.samples_of(name).take(1).any(is_same_operation)
    };
    let rank = |name: &'static str| match name {
        _ if name == query => Some(0),
        _ if is_renamed(name) => Some(1),
        _ if holds_query(name) => Some(2),
        _ => holds_query(&format!("{name} {}", sentence_of(isa, name).to_lowercase())).then_some(3),
    };
    let mut found: Vec<_> = isa.mnemonics().filter_map(|name| Some((rank(name)?, name))).collect();
    found.sort_unstable();
    found.into_iter().map(|(_, name)| name).collect()
}
