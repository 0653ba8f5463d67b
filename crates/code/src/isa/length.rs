//! The length of words that are no instruction, so that what follows them is still read from its start.

use super::instruction::join;
use super::source::{LITERAL, LITERAL64};
use super::table::Opcodes;
use super::{Extension, Family, Field, Format, Isa};

impl Isa {
    /// In bytes. It follows from the format and the literal alone, and is 4 where no format fits.
    pub fn length_by_format(self, code: &[u8]) -> usize {
        let (table, words) = (self.table(), super::decode::leading_words(code));
        let bits = join(&words);
        let candidates = table.by_prefix[words[0] as usize >> 23].iter().map(|&it| &table.opcodes[usize::from(it)]);
        let mut fitting = candidates.filter(|opcodes| opcodes.is_encoding_of(bits));
        let Some(first) = fitting.next() else { return 4 };
        let other_half = fitting.next().filter(|_| first.encoding.format == Format::Vopd);
        let extra = std::iter::once(first).chain(other_half).map(|half| half.extra_words(self, bits)).max();
        4 * (usize::from(first.encoding.words) + extra.unwrap_or(0))
    }
}

impl Opcodes {
    /// The words of a literal, or of an image's further addresses.
    fn extra_words(&self, isa: Isa, bits: u128) -> usize {
        let encoding = self.encoding;
        let read = |name| encoding.bits(name).read(bits);
        let sources: &[&str] = match encoding.format {
            _ if encoding.extension != Extension::None => &[],
            Format::Image => return encoding.extra_words.read(bits) as usize,
            Format::Smem => {
                return usize::from(isa.family() == Family::Gfx7 && (read("imm"), read("offset")) == (0, LITERAL));
            }
            Format::Sop1 | Format::Sop2 | Format::Sopc => &["src0", "src1"],
            Format::Vop1 | Format::Vop2 | Format::Vopc => &["src0"],
            Format::Vopd if encoding.words == 2 => &["src0"],
            Format::Vop3 | Format::Vop3p if isa.features().vop3_literal && encoding.words == 2 => {
                &["src0", "src1", "src2"]
            }
            _ => &[],
        };
        let of_sources = sources.iter().map(|name| match read(name) {
            LITERAL64 if isa.has_literal64() => 2,
            code => usize::from(code == LITERAL),
        });
        // Some opcodes, such as `v_fmaak_f32`, always have one.
        let forms = self.forms[encoding.opcode.read(bits) as usize].iter().filter(|_| encoding.format != Format::Smem);
        let constants = forms.flat_map(|form| &form.shape.operands).filter(|spec| spec.field == Field::Literal);
        of_sources.chain(constants.map(|spec| spec.dwords.into())).max().unwrap_or(0)
    }
}
