//! A run of bare machine code, and the lines of text that it came from.

use super::types::Entry;
use crate::isa::Isa;
use crate::object::{Bytes, Program, SourceLine, Symbol, SymbolKind};
use crate::syntax::{Assembly, Diagnostic};

#[derive(Debug, Default)]
pub struct Blob {
    pub name: Option<String>,
    pub bytes: Bytes,
    pub lines: Vec<SourceLine>,
    /// Where its last bytes stand in the text.
    pub end: std::ops::Range<usize>,
    /// What is wrong with it alone.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Default)]
pub struct BlobBuilder {
    pub bytes: Vec<u8>,
    pub blob: Blob,
}

impl BlobBuilder {
    pub fn push(&mut self, bytes: &[u8], line: u32, span: std::ops::Range<usize>) {
        let size = bytes.len() as u32;
        match self.blob.lines.last_mut() {
            Some(last) if last.line == line => last.size += size,
            _ => self.blob.lines.push(SourceLine { address: self.bytes.len() as u64, size, line }),
        }
        self.bytes.extend_from_slice(bytes);
        self.blob.end = span;
    }

    pub fn finish(self) -> Blob {
        Blob { bytes: self.bytes.into(), ..self.blob }
    }
}

impl Blob {
    pub fn entry(&self) -> Option<Entry> {
        Some(Entry { name: self.name.clone()?, target: None, size: self.bytes.len() as u64 })
    }

    /// Of at most `limit` bytes.
    pub fn program(&self, isa: Isa, limit: usize) -> Assembly {
        let size = self.bytes.len().min(limit);
        let mut program = Program::from_code(isa, self.bytes.slice(..size));
        program.lines = self.lines.iter().take_while(|line| line.address < size as u64).copied().collect();
        let symbol = |name| Symbol { name, kind: SymbolKind::Function, global: true, address: 0, size: size as u64 };
        program.symbols.extend(self.name.clone().map(symbol));
        let mut diagnostics = self.diagnostics.clone();
        if !size.is_multiple_of(4) {
            let error =
                Diagnostic::error(self.end.clone(), format!("the code has {size} bytes, and so ends inside a word"));
            diagnostics.push(error.with_help("instructions are whole 4-byte words: was the end cut off?"));
        }
        Assembly { program, diagnostics, included: Vec::new() }
    }
}
