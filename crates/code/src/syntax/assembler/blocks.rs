//! What has been read so far of a block that describes kernels.

use std::ops::Range;

use super::expression::explain;
use super::symbols::{Place, Symbols, Term};
use crate::isa::Isa;
use crate::object::Descriptor;
use crate::object::kernels::LEGACY_HEADER_SIZE;
use crate::syntax::Diagnostic;
use crate::syntax::kernel_block::Block;

/// A block that has begun and not ended. Its spans are in the source.
pub enum Open {
    Kernel(PendingKernel),
    Metadata(MetadataText),
    LegacyHeader(Range<usize>, Box<[u8; LEGACY_HEADER_SIZE]>),
}

pub struct PendingKernel {
    pub span: Range<usize>,
    pub isa: Isa,
    pub place: Place,
    pub settings: Vec<(&'static str, Term, Range<usize>)>,
}

pub struct MetadataText {
    pub span: Range<usize>,
    pub end: String,
    pub text: String,
    pub lines: Vec<Range<usize>>,
}

impl Open {
    pub fn unfinished(&self) -> Diagnostic {
        let (span, end) = match self {
            Self::Kernel(kernel) => (&kernel.span, ".end_amdhsa_kernel"),
            Self::Metadata(metadata) => (&metadata.span, metadata.end.as_str()),
            Self::LegacyHeader(span, _) => (span, ".end_amd_kernel_code_t"),
        };
        Diagnostic::error(span.clone(), format!("this block has no `{end}`"))
    }
}

impl PendingKernel {
    /// Settings may use symbols that come later, so this waits for the end of the source.
    pub fn descriptor(&self, symbols: &mut Symbols) -> Result<Descriptor, Diagnostic> {
        let mut block = Block::default();
        for (name, term, span) in &self.settings {
            block.0.push((name, symbols.number(*term).map_err(|why| explain(symbols, &why, span.clone(), false))?));
        }
        block.descriptor(self.isa).map_err(|(name, message)| {
            let setting = self.settings.iter().find(|setting| setting.0 == name);
            Diagnostic::error(setting.map_or(&self.span, |setting| &setting.2).clone(), message)
        })
    }
}
