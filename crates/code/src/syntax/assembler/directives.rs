//! Sends each directive to its handler, and handles those about symbols.

use std::borrow::Cow;
use std::ops::Range;

use super::conditions::is_conditional;
use super::expression::{name, unescape};
use super::origin::TextOrigin;
use super::state::{Assembler, Flow, Outcome, expect_end};
use super::statements::Statements;
use super::symbols::Term;
use crate::object::{Stranger, SymbolKind, target_of_triple};
use crate::syntax::diagnostic::{nearest, quote};
use crate::syntax::{Cursor, Diagnostic};

/// Directives that change nothing that is kept. All that start with `.cfi_` are among them.
const IGNORED: [&str; 12] = [
    ".loc_label",
    ".ident",
    ".addrsig",
    ".addrsig_sym",
    ".cg_profile",
    ".print",
    ".version",
    ".line",
    ".symver",
    ".hsa_code_object_version",
    ".hsa_code_object_isa",
    ".amd_amdgpu_isa",
];

/// Directives that would change the code, with what to do instead.
const REFUSED: [(&str, &str); 6] = [
    (".word", "use `.long` for 32 bits or `.short` for 16"),
    (".dword", "use `.long` for 32 bits or `.quad` for 64"),
    (".base64", "write the bytes with `.byte` or `.ascii`"),
    (".reloc", "use a specifier such as `@rel32@lo` on the operand"),
    (".subsection", "use a `.section` of another name"),
    (".tbss", "use `.bss`: there is no thread-local storage"),
];

/// A slip of one of these must not pass as a directive that is merely unknown.
const MEANINGFUL: &str = ".byte .short .long .quad .float .double .ascii .asciz .zero .space .fill .p2align .balign \
    .align .org .set .equ .text .data .rodata .section .macro .endm .rept .irp .irpc .endr .if .ifdef .ifndef .else \
    .elseif .endif .include .incbin \
    .globl .amdhsa_kernel .end_amdhsa_kernel .amdgpu_metadata .end_amdgpu_metadata .amdgcn_target";

impl Assembler {
    pub(super) fn directive(
        &mut self,
        word: &str,
        span: Range<usize>,
        mut cursor: Cursor<'_>,
        rest: &mut Statements<'_>,
        origin: &TextOrigin,
    ) -> Outcome {
        let has_capitals = word.bytes().any(|byte| byte.is_ascii_uppercase());
        let directive: &str = &if has_capitals { Cow::Owned(word.to_ascii_lowercase()) } else { Cow::Borrowed(word) };
        match directive {
            ".macro" => self.define_macro(span, cursor, rest, origin),
            ".include" => self.include(span, cursor),
            ".file" => self.file(cursor).map_err(Diagnostic::into_warning),
            ".loc" => self.loc(cursor).map_err(Diagnostic::into_warning),
            ".rept" | ".rep" | ".irp" | ".irpc" => self.repeat((directive, span), cursor, rest, origin),
            _ if is_conditional(directive) => self.conditional(directive, span, cursor),
            _ if directive.starts_with(".cfi_") || IGNORED.contains(&directive) => Ok(()),
            _ => {
                let cursor = &mut cursor;
                let outcome = (self.data(directive, cursor))
                    .or_else(|| self.section_directive(directive, cursor).transpose())
                    .or_else(|| self.symbol_directive(directive, cursor).transpose())
                    .or_else(|| self.kernel_directive(directive, span.clone(), cursor).transpose())
                    .or_else(|| self.control_directive(directive, span.clone(), cursor).transpose());
                outcome.unwrap_or_else(|| Err(unknown(directive, span)))?;
                expect_end(cursor)
            }
        }
    }

    /// This and its likes return `None` for a directive that is not theirs.
    fn section_directive(&mut self, directive: &str, cursor: &mut Cursor<'_>) -> Result<Option<()>, Diagnostic> {
        let sections = &mut self.sections;
        match directive {
            ".text" | ".data" | ".rodata" | ".bss" | ".hsatext" | ".data.rel.ro" => sections.switch(directive, ""),
            ".section" => self.section(cursor)?,
            ".pushsection" => {
                sections.stack.push((sections.current, sections.previous));
                self.section(cursor)?;
            }
            ".popsection" => {
                let unmatched = || Diagnostic::error(cursor.span_from(0), "`.popsection` has no `.pushsection`");
                (sections.current, sections.previous) = sections.stack.pop().ok_or_else(unmatched)?;
            }
            ".previous" => std::mem::swap(&mut sections.current, &mut sections.previous),
            ".align" | ".balign" | ".balignw" | ".balignl" | ".p2align" | ".p2alignw" | ".p2alignl" => {
                self.align(directive, cursor)?;
            }
            ".org" => self.move_to(cursor)?,
            _ => return Ok(None),
        }
        Ok(Some(()))
    }

    fn symbol_directive(&mut self, directive: &str, cursor: &mut Cursor<'_>) -> Result<Option<()>, Diagnostic> {
        let start = *cursor;
        match directive {
            ".set" | ".equ" | ".equiv" => {
                let name = name(cursor)?;
                let span = cursor.span_from(start.position());
                if directive == ".equiv" && self.symbols.is_defined(name) {
                    return Err(start.error(format!("{} is already defined", quote(name))));
                }
                cursor.expect(b',')?;
                self.assign(name, span, cursor)?;
            }
            ".globl" | ".global" | ".weak" | ".extern" | ".local" | ".hidden" | ".protected" | ".internal" => loop {
                let entry = self.symbols.entry(name(cursor)?);
                entry.declared = true;
                entry.global |= matches!(directive, ".globl" | ".global" | ".weak");
                if !cursor.eat(b',') {
                    break;
                }
            },
            ".type" => {
                let entry = self.symbols.entry(name(cursor)?);
                let kind = cursor.rest().to_ascii_lowercase();
                let kinds = [("func", SymbolKind::Function), ("object", SymbolKind::Object)];
                entry.kind = kinds.iter().find(|it| kind.contains(it.0)).map_or(SymbolKind::Label, |it| it.1);
                cursor.skip_rest();
            }
            ".size" => {
                let name = name(cursor)?;
                cursor.expect(b',')?;
                self.symbols.entry(name).size = Some(self.expressions().term(cursor)?);
            }
            ".comm" | ".lcomm" | ".amdgpu_lds" => self.allocate(directive, cursor)?,
            _ => return Ok(None),
        }
        Ok(Some(()))
    }

    /// A variable in `.bss`, or in LDS, where it goes after those before it.
    fn allocate(&mut self, directive: &str, cursor: &mut Cursor<'_>) -> Outcome {
        let start = *cursor;
        let name = name(cursor)?;
        cursor.expect(b',')?;
        let size = self.count(cursor)?;
        let alignment = u64::from(self.optional(cursor)?.unwrap_or(4) as u16).next_power_of_two();
        if directive == ".amdgpu_lds" {
            let offset = self.sections.lds.next_multiple_of(alignment);
            self.sections.lds = offset + size.min(u32::MAX.into());
            return self.symbols.set(name, Term::Known(offset as i64)).map_err(|message| start.error(message));
        }
        let outer = (self.sections.current, self.sections.previous);
        self.sections.switch(".bss", "");
        let gap = self.raise_alignment(alignment);
        let outcome = (self.emit(&[0], gap, cursor))
            .and_then(|()| self.label(name).map_err(|message| start.error(message)))
            .and_then(|()| self.emit(&[0], size, cursor));
        (self.sections.current, self.sections.previous) = outer;
        let entry = self.symbols.entry(name);
        (entry.kind, entry.size) = (SymbolKind::Object, Some(Term::Known(size as i64)));
        outcome
    }

    fn control_directive(
        &mut self,
        directive: &str,
        span: Range<usize>,
        cursor: &mut Cursor<'_>,
    ) -> Result<Option<()>, Diagnostic> {
        match directive {
            ".amdgcn_target" => self.check_target(cursor)?,
            ".error" | ".err" | ".warning" | ".abort" => {
                let text = unescape(cursor).unwrap_or_else(|_| format!("`{directive}` was reached").into());
                let problem = Diagnostic::error(span, String::from_utf8_lossy(&text).replace(char::is_control, " "));
                return Err(if directive == ".warning" { problem.into_warning() } else { problem });
            }
            ".exitm" => self.leave_macro(span)?,
            ".purgem" => {
                let start = *cursor;
                self.macros.remove(name(cursor)?).ok_or_else(|| start.error("there is no macro of this name"))?;
            }
            ".altmacro" | ".noaltmacro" => self.expansion.alternate = directive == ".altmacro",
            ".endm" | ".endmacro" | ".endr" => {
                return Err(Diagnostic::error(span, format!("`{directive}` ends nothing")));
            }
            ".end" => self.flow = Flow::Stop,
            _ => return Ok(None),
        }
        Ok(Some(()))
    }

    fn check_target(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let start = cursor.position();
        let triple = name(cursor)?;
        let error = |message: String| Diagnostic::error(cursor.span_from(start), message);
        if let Some(stranger) = Stranger::by_triple(triple) {
            let (warning, target) = (stranger.warning(self.program.target), self.program.target);
            if stranger.successor().is_none_or(|successor| successor.processor == target.processor) {
                return Err(error(warning).into_warning());
            }
        }
        let named =
            target_of_triple(triple).ok_or_else(|| error(format!("{} names no known target", quote(triple))))?;
        let chosen = &mut self.program.target;
        if named.processor != chosen.processor {
            let message = format!("the source is for {}, but the target is {}", named.name(), chosen.name());
            return Err(error(message).with_help(format!("choose {}, or remove this line", named.name())));
        }
        (chosen.xnack, chosen.sramecc) = (chosen.xnack.or(named.xnack), chosen.sramecc.or(named.sramecc));
        self.isa = self.program.isa().map_err(|why| error(why.to_string()))?;
        Ok(())
    }
}

fn unknown(directive: &str, span: Range<usize>) -> Diagnostic {
    if let Some((_, cure)) = REFUSED.iter().find(|(name, _)| *name == directive) {
        return Diagnostic::error(span, format!("`{directive}` is not supported")).with_help(*cure);
    }
    let problem = Diagnostic::error(span, format!("unknown directive {}", quote(directive)));
    match nearest(directive, MEANINGFUL.split(' ')) {
        Some(meant) => problem.with_help(format!("did you mean `{meant}`?")),
        None => problem.into_warning().with_help("it is ignored"),
    }
}
