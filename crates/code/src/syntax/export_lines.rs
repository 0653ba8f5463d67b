//! The `.file` and `.loc` directives that give an exported program the lines of its source again.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::object::Program;
use crate::object::debug::{LineRow, SourceFile};

/// Writes the directives as the instructions come.
#[derive(Default)]
pub struct LineDirectives {
    first_number: Option<usize>,
    /// By path.
    numbers: FxHashMap<String, usize>,
    last: Option<LineRow>,
}

impl LineDirectives {
    /// Appends what must stand before the instruction at `address`.
    pub fn write(&mut self, program: &Program, address: u64, out: &mut String) {
        let row = program.debug.row(address);
        match &row {
            _ if row == self.last => {}
            Some(LineRow { file, state, .. }) => {
                let number = self.number(file, out);
                let (line, column, is_statement) = (state.line, state.column, u8::from(state.is_statement));
                let prologue = if state.ends_prologue { " prologue_end" } else { "" };
                let _ = writeln!(out, "\t.loc {number} {line} {column}{prologue} is_stmt {is_statement}");
            }
            // Otherwise the last line would run on.
            None => out.extend(self.first_number.map(|number| format!("\t.loc {number} 0 0 is_stmt 0\n"))),
        }
        self.last = row;
    }

    fn number(&mut self, file: &SourceFile, out: &mut String) -> usize {
        // LLVM keeps checksums and text only in DWARF 5, which a file number 0 asks for.
        let first = *self.first_number.get_or_insert(usize::from(file.md5.is_none() && file.text.is_none()));
        let next = first + self.numbers.len();
        *self.numbers.entry(file.path.clone()).or_insert_with(|| {
            let mut operands = quoted(file.path.as_bytes());
            operands.extend(file.md5.map(|md5| format!(" md5 {:#034x}", u128::from_be_bytes(md5))));
            operands.extend(file.text.as_ref().map(|text| format!(" source {}", quoted(text))));
            let _ = writeln!(out, "\t.file {next} {operands}");
            next
        })
    }
}

fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'\n' => text.push_str("\\n"),
            b'"' | b'\\' => text.extend(['\\', byte.into()]),
            b' '..=b'~' => text.push(byte.into()),
            _ => text.push_str(&format!("\\{byte:03o}")),
        }
    }
    text + "\""
}
