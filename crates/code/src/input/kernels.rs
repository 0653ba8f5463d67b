//! The entries of an input, each with its kernel descriptor and metadata.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::content::Content;
use super::open::Input;
use super::types::Entry;
use super::{binary, choose};
use crate::isa::Target;
use crate::object::{Kernel, Program, read_elf};
use crate::sliced::at_once;
use crate::syntax::Diagnostic;

impl Input {
    /// As [`Self::entries`], each with what `describe` makes of it if it is a kernel. Unlike that, it reads each code
    /// object's metadata and assembles source. Source with errors has no kernels.
    pub fn described_entries<T>(
        &self,
        target: Option<Target>,
        describe: &dyn Fn(Target, &Kernel) -> T,
    ) -> Vec<(Entry, Option<T>)> {
        let with = |entries: Vec<Entry>, program: Option<Program>| {
            let kernels = program.iter().flat_map(|program| program.kernels.iter().map(|it| (program.target, it)));
            let by_name: FxHashMap<_, _> = kernels.map(|found| (found.1.name.as_str(), found)).collect();
            let described = |entry: Entry| {
                let description = by_name.get(entry.name.as_str()).map(|&(target, kernel)| describe(target, kernel));
                (entry, description)
            };
            entries.into_iter().map(described).collect::<Vec<_>>()
        };
        let is_own = !self.targets().is_empty() && self.with_relative(target).is_none();
        match &self.found.content {
            Content::Binary(container) if is_own => {
                let named = target.map(|target| choose::match_target(&self.targets(), target).unwrap_or(target));
                let mut all = Vec::new();
                let _ = container.visit(named, &mut |target, bytes| {
                    all.extend(with(binary::entries_of(target, &bytes), read_elf(&bytes, Some(target)).ok()));
                    ControlFlow::Continue(())
                });
                all
            }
            Content::Sources(_) => {
                let assemble = |target| {
                    let assembly = at_once(self.build(target, None, None, usize::MAX)).ok()?;
                    (!assembly.diagnostics.iter().any(Diagnostic::is_error)).then_some(assembly.program)
                };
                let entries = self.entries(target);
                let parts = entries.chunk_by(|one, other| one.target == other.target);
                parts.flat_map(|part| with(part.to_vec(), part[0].target.or(target).and_then(assemble))).collect()
            }
            _ => with(self.entries(target), None),
        }
    }
}
