//! Assembly source to a linked program, in one pass. What depends on a later line is filled in at the end.

mod blocks;
mod conditions;
mod data;
mod debug;
mod definitions;
mod directives;
mod environment;
mod expression;
mod finish;
mod fixup;
mod include;
mod kernel;
mod legacy_header;
mod locations;
mod macros;
mod operators;
mod origin;
mod preview;
mod sections;
mod state;
mod statements;
mod symbols;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use blocks::Open;
use definitions::Expansion;
pub use environment::{Environment, IncludedFile};
use expression::Expressions;
pub(super) use finish::ADDRESS_PREFIX;
pub use finish::Assembly;
use fixup::{Fixup, Slot};
use locations::Locations;
use origin::{Inclusion, TextOrigin};
pub use preview::{lines_with, named_target};
use rustc_hash::FxHashMap;
use sections::Sections;
use state::{Assembler, Emitted, Flow, Outcome, expect_end};
pub use statements::{Statements, quoted_length};
use symbols::{Place, Symbols, Term};

use super::diagnostic::quote;
use super::instruction::{self, FixupKind};
use super::{Cursor, Diagnostic};
use crate::isa::{File, Instruction, Isa, Target, WaveSize, scalar};
use crate::object::link::Part;
use crate::object::{Program, SectionKind};
use crate::sliced::{at_once, pause, pause_at};

const REGISTER_COUNTS: [(&str, File); 2] =
    [(".amdgcn.next_free_vgpr", File::Vector), (".amdgcn.next_free_sgpr", File::Scalar)];

/// Without `wave`, the source's kernel descriptors decide, and then the target. So they do for a size that the target
/// lacks.
pub fn assemble(source: &str, target: Target, wave: Option<WaveSize>) -> Assembly {
    at_once(assemble_in(&Arc::default(), source, target, wave))
}

/// With files to include, and symbols.
pub async fn assemble_in(
    environment: &Arc<Environment>,
    source: &str,
    target: Target,
    wave: Option<WaveSize>,
) -> Assembly {
    let mut assembler = Assembler::new(environment, source, target, wave.filter(|&wave| target.supports(wave)));
    let (mut statements, mut count) = (Statements::new(source), 0);
    while assembler.run_next(&mut statements, &TextOrigin::START) {
        pause_at(count).await;
        count += 1;
    }
    pause().await;
    assembler.finish()
}

impl Assembler {
    fn new(environment: &Arc<Environment>, source: &str, target: Target, wave: Option<WaveSize>) -> Self {
        let texts = [source].into_iter().chain(environment.texts());
        let kernel_waves: Vec<_> =
            texts.clone().filter(|_| wave.is_none()).flat_map(|text| preview::kernel_waves(text, target)).collect();
        let wave = wave.or(kernel_waves.first().map(|kernel| kernel.1)).unwrap_or(target.default_wave());
        let isa = Isa::new(target, wave).expect("only wave sizes that the target supports get here");
        let mut symbols = Symbols::new(target.family());
        let versions =
            [".amdgcn.gfx_generation_number", ".amdgcn.gfx_generation_minor", ".amdgcn.gfx_generation_stepping"];
        // LLVM defines these only outside HSA, and sources that serve both define them where they are missing.
        let old_versions =
            [".option.machine_version_major", ".option.machine_version_minor", ".option.machine_version_stepping"];
        symbols.defaults.extend(old_versions.into_iter().zip(target.processor.version.map(i64::from)));
        symbols.defaults.extend(instruction::version_names().map(|(name, value)| (name, value.into())));
        let counts = REGISTER_COUNTS.map(|(name, _)| (name, 0));
        for (name, value) in versions.into_iter().zip(target.processor.version).chain(counts) {
            let _ = symbols.set(name, Term::Known(value.into()));
        }
        for (name, value) in &environment.symbols {
            let _ = symbols.set(name, Term::Known(*value));
        }
        Self {
            environment: environment.clone(),
            included: Vec::new(),
            isa,
            kernel_waves: kernel_waves.into_iter().collect(),
            counts_registers: { texts }
                .any(|text| memchr::memmem::find(text.as_bytes(), b".amdgcn.next_free_").is_some()),
            program: Program::new(isa),
            symbols,
            sections: Sections::new(),
            locations: Locations::new(),
            emitted: Vec::new(),
            fixups: Vec::new(),
            kernels: Vec::new(),
            open: None,
            conditions: Vec::new(),
            macros: FxHashMap::default(),
            expansion: Expansion::default(),
            origin: TextOrigin::START,
            flow: Flow::Continue,
            diagnostics: Vec::new(),
        }
    }

    fn run(&mut self, text: &str, origin: &TextOrigin) {
        let mut statements = Statements::new(text);
        while self.run_next(&mut statements, origin) {}
    }

    /// Says whether there was one more statement to run.
    #[inline]
    fn run_next(&mut self, statements: &mut Statements<'_>, origin: &TextOrigin) -> bool {
        if self.flow == Flow::Continue
            && let Some(statement) = statements.next()
        {
            self.origin = origin.advanced(statement.offset, statement.line);
            if let Err(problem) = self.statement(&statement.text, statements, origin) {
                self.origin = origin.advanced(statement.offset, statement.line);
                self.report(problem, &statement.text);
            }
            return true;
        }
        if let Some(start) = statements.open_comment {
            let error = Diagnostic::error(origin.locate(start..start + 2), "this comment never ends");
            self.diagnostics.push(error.with_help("close it with `*/`"));
        }
        false
    }

    /// Records a problem whose span is in the statement in hand.
    fn report(&mut self, mut problem: Diagnostic, statement: &str) {
        problem.span = self.origin.locate(problem.span);
        if let Some(Inclusion { file, line, .. }) = self.origin.inclusion {
            let file = quote(&self.included[file as usize]);
            problem.message += &format!(", in {} at line {line} of {file}", quote(statement.trim()));
        } else if self.origin.offset.is_none() {
            problem.message += &format!(", where this line expands to {}", quote(statement.trim()));
        }
        if self.diagnostics.last() != Some(&problem) {
            self.diagnostics.push(problem);
        }
    }

    /// `rest` holds the statements after this one, for directives that take a body. They stand at `origin`.
    fn statement(&mut self, text: &str, rest: &mut Statements<'_>, origin: &TextOrigin) -> Outcome {
        let mut cursor = Cursor::new(text);
        if self.is_skipping() {
            return self.skipped_statement(cursor);
        }
        if matches!(self.open, Some(Open::Metadata(_))) {
            return self.metadata_line(text);
        }
        while !matches!(cursor.peek(), None | Some(b'#')) {
            let start = cursor;
            let word = expression::name(&mut cursor).map_err(|_| start.error("expected an instruction"))?;
            let span = cursor.span_from(start.position());
            let at_word = |message| Diagnostic::error(span.clone(), message);
            match cursor.peek() {
                Some(b':') if !cursor.rest().starts_with("::") => {
                    cursor.advance(1);
                    if let Err(message) = self.label(word) {
                        self.report(at_word(message), text);
                    }
                    continue;
                }
                Some(b'=') if !cursor.rest().starts_with("==") => {
                    cursor.advance(1);
                    return self.assign(word, span, &mut cursor);
                }
                _ => {}
            }
            if !self.macros.is_empty()
                && let Some(called) = self.macros.get(word).cloned()
            {
                return self.call_macro(&called, cursor, span);
            }
            if word.starts_with('.') {
                return self.directive(word, span, cursor, rest, origin);
            }
            // Compiler Explorer demangles labels: `void scale<4>(float*):`.
            return match start.rest().trim_ascii_end().strip_suffix(':') {
                Some(name) if name.contains(')') && !instruction::is_mnemonic(word) => {
                    self.label(name).map_err(at_word)
                }
                _ => self.instruction(start, text),
            };
        }
        Ok(())
    }

    fn label(&mut self, name: &str) -> Result<(), String> {
        if let Some(isa) = self.kernel_waves.get(name).and_then(|&wave| Isa::new(self.isa.target(), wave).ok()) {
            self.isa = isa;
        }
        // `01:` and `1:` are the same numbered label.
        let number = expression::integer(name).map(|number| number.to_string());
        self.symbols.define_label(number.as_deref().unwrap_or(name), self.sections.here())
    }

    fn assign(&mut self, name: &str, span: Range<usize>, cursor: &mut Cursor<'_>) -> Outcome {
        if matches!(self.open, Some(Open::LegacyHeader(..))) {
            return self.legacy_setting(name, span, cursor);
        }
        if name == "." {
            return self.move_to(cursor).and_then(|()| expect_end(cursor));
        }
        let term = self.expressions().term(cursor)?;
        expect_end(cursor)?;
        self.symbols.set(name, term).map_err(|message| Diagnostic::error(span, message))
    }

    fn expressions(&mut self) -> Expressions<'_> {
        Expressions { here: self.sections.here(), symbols: &mut self.symbols, statement: "" }
    }

    fn instruction(&mut self, cursor: Cursor<'_>, statement: &str) -> Outcome {
        let here = self.sections.here();
        let mut expressions = Expressions { symbols: &mut self.symbols, here, statement };
        let parsed = instruction::parse(self.isa, cursor, &mut expressions)?;
        let size = parsed.instruction.size() as u64;
        self.make_room(size).map_err(|message| cursor.error(message))?;
        let part: &mut Part = self.sections.current();
        for word in parsed.instruction.words() {
            part.bytes.extend_from_slice(&word.to_le_bytes());
        }
        if !self.note_emitted(here) {
            let message =
                format!("this instruction is in {}, which holds no code", quote(&self.sections.current().name));
            self.report(cursor.error(message).into_warning().with_help("put `.text` before it"), statement);
        }
        if let Some(fixup) = parsed.fixup {
            let (slot, offset) = match fixup.kind {
                FixupKind::Branch => (Slot::Branch, 0),
                FixupKind::Literal32 => (Slot::Literal(4), size - 4),
                FixupKind::Literal64 => (Slot::Literal(8), size - 8),
            };
            self.defer(Place { offset: here.offset + offset, ..here }, slot, Term::Node(fixup.handle), fixup.span);
        }
        if self.counts_registers {
            self.count_registers(&parsed.instruction);
        }
        Ok(())
    }

    /// Notes that the statement in hand wrote all from `start` on, and says whether that is code.
    fn note_emitted(&mut self, start: Place) -> bool {
        let part = self.sections.current();
        let (is_code, size) = (part.kind == SectionKind::Code, (part.size() - start.offset) as u32);
        if is_code && size > 0 {
            self.locations.place(start);
            self.emitted.push(Emitted {
                part: start.part as u32,
                offset: start.offset as u32,
                size,
                line: self.origin.line,
            });
        }
        is_code
    }

    fn defer(&mut self, place: Place, slot: Slot, term: Term, span: Range<usize>) {
        self.fixups.push(Fixup { place, slot, term, span: self.origin.locate(span) });
    }

    fn count_registers(&mut self, instruction: &Instruction) {
        for (name, file) in REGISTER_COUNTS {
            let numbered = instruction
                .accesses(0)
                .map(|access| access.registers)
                .filter(|registers| registers.file == file && (file != File::Scalar || registers.first < scalar::VCC));
            let next_free = numbered.map(|registers| i64::from(registers.indices().end)).max();
            if let (Some(next_free), Term::Known(so_far)) = (next_free, self.symbols.term(name, None)) {
                let _ = self.symbols.set(name, Term::Known(so_far.max(next_free)));
            }
        }
    }
}
