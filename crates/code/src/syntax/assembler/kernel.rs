//! The blocks that describe kernels: `.amdhsa_kernel` and `.amdgpu_metadata`.

use std::ops::Range;

use super::blocks::{MetadataText, Open, PendingKernel};
use super::expression::name;
use super::fixup::Slot;
use super::operators::Operator;
use super::state::{Assembler, Outcome};
use super::symbols::{Node, Place, Term};
use crate::object::{Descriptor, SymbolKind, metadata};
use crate::syntax::diagnostic::{nearest, quote};
use crate::syntax::kernel_block::SETTINGS;
use crate::syntax::{Cursor, Diagnostic, yaml};

impl Assembler {
    pub(super) fn kernel_directive(
        &mut self,
        directive: &str,
        span: Range<usize>,
        cursor: &mut Cursor<'_>,
    ) -> Result<Option<()>, Diagnostic> {
        let located = self.origin.locate(span.clone());
        match directive {
            ".amdhsa_code_object_version" => {
                let start = *cursor;
                let version = u8::try_from(self.count(cursor)?).ok().filter(|version| *version >= 2);
                self.program.abi_version = version.ok_or_else(|| start.error("expected a version such as 5 or 6"))?;
            }
            ".amdhsa_kernel" => self.begin_kernel(located, cursor)?,
            ".amdgpu_metadata" | ".amd_amdgpu_hsa_metadata" | ".amdgpu_pal_metadata" => {
                let end = format!(".end_{}", &directive[1..]);
                self.begin(Open::Metadata(MetadataText { span: located, end, text: String::new(), lines: Vec::new() }));
            }
            ".amdgpu_hsa_kernel" => self.symbols.entry(name(cursor)?).legacy_kernel = true,
            ".amd_kernel_code_t" => self.begin(Open::LegacyHeader(located, self.default_legacy_header())),
            ".end_amdhsa_kernel" | ".end_amd_kernel_code_t" | ".end_amdgpu_metadata" => match self.open.take() {
                Some(Open::Kernel(kernel)) => self.kernels.push(kernel),
                Some(Open::LegacyHeader(_, header)) => self.end_legacy_header(&header, cursor)?,
                _ => return Err(Diagnostic::error(span, format!("`{directive}` ends nothing"))),
            },
            _ => {
                return directive
                    .strip_prefix(".amdhsa_")
                    .map(|name| self.kernel_setting(name, span, cursor))
                    .transpose();
            }
        }
        Ok(Some(()))
    }

    fn begin(&mut self, block: Open) {
        self.diagnostics.extend(self.open.replace(block).as_ref().map(Open::unfinished));
    }

    fn begin_kernel(&mut self, span: Range<usize>, cursor: &mut Cursor<'_>) -> Outcome {
        let start = *cursor;
        let name = name(cursor)?;
        let place = self.sections.here();
        self.begin(Open::Kernel(PendingKernel { span, isa: self.isa, place, settings: Vec::new() }));
        let symbol = format!("{name}.kd");
        let labelled = self.label(&symbol).map_err(|message| start.error(message));
        self.emit(&[0], Descriptor::SIZE as u64, cursor).and(labelled)?;
        let global = self.symbols.entry(name).global;
        let entry = self.symbols.entry(&symbol);
        (entry.kind, entry.global, entry.size) =
            (SymbolKind::Object, global, Some(Term::Known(Descriptor::SIZE as i64)));
        let (code, descriptor) = (self.symbols.term(name, None), self.symbols.node(Node::Here(place)));
        if let Some(minus) = Operator::at_start_of("-") {
            let distance = self.symbols.node(Node::Binary(minus, code, descriptor));
            let field = Place { offset: place.offset + Descriptor::ENTRY_OFFSET as u64, ..place };
            self.defer(field, Slot::Data(8), distance, cursor.span_from(start.position()));
        }
        Ok(())
    }

    fn kernel_setting(&mut self, name: &str, span: Range<usize>, cursor: &mut Cursor<'_>) -> Outcome {
        let error = |message: String| Diagnostic::error(span.clone(), message);
        let Some(setting) = SETTINGS.iter().find(|setting| setting.name == name) else {
            let problem = error(format!("unknown directive {}", quote(&format!(".amdhsa_{name}"))));
            return Err(match nearest(name, SETTINGS.iter().map(|setting| setting.name)) {
                Some(meant) => problem.with_help(format!("did you mean `.amdhsa_{meant}`?")),
                None => problem.into_warning().with_help("it is ignored, so its bits in the descriptor stay 0"),
            });
        };
        if !(setting.exists)(self.isa.family().features()) {
            return Err(
                error(format!("{} has no `.amdhsa_{name}`", self.isa.target().name())).with_help("remove this line")
            );
        }
        let start = cursor.position();
        let term = self.expressions().term(cursor)?;
        let Some(Open::Kernel(kernel)) = &mut self.open else {
            return Err(error(format!("`.amdhsa_{name}` belongs inside an `.amdhsa_kernel` block")));
        };
        if kernel.settings.iter().any(|given| given.0 == name) {
            return Err(error(format!("`.amdhsa_{name}` is given twice")));
        }
        kernel.settings.push((setting.name, term, self.origin.locate(cursor.span_from(start))));
        Ok(())
    }

    pub(super) fn metadata_line(&mut self, line: &str) -> Outcome {
        let Some(Open::Metadata(block)) = &mut self.open else { return Ok(()) };
        if !line.trim().eq_ignore_ascii_case(&block.end) {
            // Line numbers or mail's quote marks leave every line indented, which these two must not be.
            let is_marker = matches!(line.trim(), "---" | "...");
            block.text.extend([if is_marker { line.trim() } else { line.trim_end() }, "\n"]);
            block.lines.push(self.origin.locate(0..line.len()));
            return Ok(());
        }
        // The older and the graphics formats say nothing that is used here.
        if block.end == ".end_amdgpu_metadata" {
            match yaml::parse(&block.text) {
                Ok(value) => metadata::merge(&mut self.program.metadata, value),
                Err((line, why)) => {
                    let span = block.lines.get(line.saturating_sub(1)).unwrap_or(&block.span).clone();
                    self.diagnostics.push(Diagnostic::error(span, format!("the metadata is not valid: {why}")));
                }
            }
        }
        self.open = None;
        Ok(())
    }
}
