//! Assembly source, which `hipcc -S` writes for several targets and the host in one file.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;

use super::found::Found;
use super::slices::{count_lines, offset_in};
use super::types::{Entry, Reading};
use crate::isa::{Target, WaveSize};
use crate::object::target_of_triple;
use crate::syntax::{Assembly, Environment, assemble_in, lines_with, named_target};

const START: &str = "__CLANG_OFFLOAD_BUNDLE____START__";
const END: &str = "__CLANG_OFFLOAD_BUNDLE____END__";

/// The part of the text that is for one target.
#[derive(Debug)]
pub struct Source {
    pub target: Option<Target>,
    range: Range<usize>,
}

pub fn read(text: &str) -> Found<Vec<Source>> {
    let starts: Vec<_> = memmem::find_iter(text.as_bytes(), START).chain([text.len()]).collect();
    let bundled = |pair: &[usize]| {
        let (id, body) = text[pair[0]..pair[1]].split_once('\n')?;
        let start = offset_in(text, body);
        Some(Source {
            target: Some(target_of_triple(id.trim())?),
            range: start..start + body.find(END).unwrap_or(body.len()),
        })
    };
    let mut sources: Vec<_> = starts.windows(2).rev().filter_map(bundled).collect();
    // gfx940 and gfx941 count as gfx942, and give way to its own part, which follows theirs.
    sources.dedup_by_key(|source| source.target);
    sources.reverse();
    if sources.is_empty() {
        let whole = Source { target: named_target(text), range: 0..text.len() };
        return Found::new(vec![whole], Reading::Assembly, "assembly");
    }
    Found::new(sources, Reading::Assembly, "bundle of assembly")
}

/// Kernels, then the other functions.
pub fn entries(text: &str, sources: &[Source], target: Option<Target>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for source in sources.iter().filter(|source| target.is_none() || sources.len() == 1 || source.target == target) {
        let text = &text[source.range.clone()];
        let kernels =
            [".amdhsa_kernel", ".amdgpu_hsa_kernel"].into_iter().flat_map(|it| lines_with(text, it)).map(|it| it.1);
        let functions = lines_with(text, ".type").filter_map(|(_, operands)| operands.strip_suffix("@function"));
        let mut seen = rustc_hash::FxHashSet::default();
        let names = kernels
            .chain(functions)
            .map(|name| name.trim_matches([' ', '\t', ',', '"']))
            .filter(|name| seen.insert(*name));
        entries.extend(names.map(|name| Entry { name: name.into(), target: source.target, size: 0 }));
    }
    entries
}

impl Source {
    /// Reads whole lines, of at most `limit` bytes in all.
    pub async fn assemble(
        &self,
        environment: &Arc<Environment>,
        text: &str,
        target: Target,
        wave: Option<WaveSize>,
        limit: usize,
    ) -> Assembly {
        let mut own = &text[self.range.clone()];
        if own.len() > limit {
            own = &own[..memchr::memrchr(b'\n', &own.as_bytes()[..limit]).unwrap_or(0)];
        }
        let mut assembly = assemble_in(environment, own, target, wave).await;
        let (start, lines_before) = (self.range.start, count_lines(&text.as_bytes()[..self.range.start]));
        for problem in &mut assembly.diagnostics {
            problem.span = start + problem.span.start..start + problem.span.end;
        }
        for line in &mut assembly.program.lines {
            line.line += lines_before;
        }
        assembly
    }
}
