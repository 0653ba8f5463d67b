//! Which bits of an instruction's words belong to which field, for drawing them.

use super::encoding::FieldLayout;
use super::{Format, Instruction, OperandSpec};

/// The tables give the halves of a VOPD pair the same field names. These are for the X half and the Y half.
const PAIRED_NAMES: &[(&str, [&str; 2])] = &[
    ("op", ["opx", "opy"]),
    ("vdst", ["vdstx", "vdsty"]),
    ("src0", ["srcx0", "srcy0"]),
    ("src1", ["srcx1", "srcy1"]),
    ("src2", ["srcx2", "srcy2"]),
    ("src0.neg", ["srcx0.neg", "srcy0.neg"]),
    ("src1.neg", ["srcx1.neg", "srcy1.neg"]),
    ("src2.neg", ["srcx2.neg", "srcy2.neg"]),
];

/// By name as well as by bits, since `neg` and `sext` share theirs in most encodings.
fn serves(field: &FieldLayout, spec: &OperandSpec) -> bool {
    match field.name.strip_prefix(spec.field.name()) {
        None => false,
        Some(".neg") => field.bits == spec.neg,
        Some(".sext") => field.bits == spec.sext && spec.sext != spec.neg,
        Some(_) => [spec.bits, spec.abs, spec.high, spec.acc, spec.scalar].contains(&field.bits),
    }
}

impl Instruction {
    /// Each field of the encoding that this instruction uses, as (name, lowest bit, width), from bit 0 up. A field in
    /// several parts has an entry for each.
    pub fn bit_fields(&self) -> Vec<(&'static str, u32, u32)> {
        let mut owners = [""; 160];
        for (index, half) in self.operations().enumerate() {
            let shape = half.form.shape;
            let fixed = (0..128).filter(|bit| shape.encoding.fixed_mask >> bit & 1 == 1);
            fixed.for_each(|bit| owners[bit] = "encoding");
            let fields =
                shape.encoding.fields.iter().filter(|field| half.uses_field(field)).map(|it| (it.name, it.bits));
            for (name, bits) in fields.chain(shape.modifiers.iter().map(|spec| (spec.name, spec.bits))) {
                let paired = PAIRED_NAMES.iter().find(|names| self.partner.is_some() && names.0 == name);
                let name = paired.map_or(name, |names| names.1[index]);
                bits.runs().for_each(|(low, width)| owners[low as usize..(low + width) as usize].fill(name));
            }
        }
        let tail = if self.format() == Format::Image { "addresses" } else { "literal" };
        owners[32 * usize::from(self.form.shape.encoding.words)..8 * self.size()].fill(tail);

        let mut low = 0;
        let runs = owners.chunk_by(|a, b| a == b).map(|run| {
            low += run.len() as u32;
            (run[0], low - run.len() as u32, run.len() as u32)
        });
        runs.filter(|run| !run.0.is_empty()).collect()
    }

    fn uses_field(&self, field: &FieldLayout) -> bool {
        self.form.shape.operands.iter().any(|spec| serves(field, spec))
            || field.significant
            || matches!(field.name, "op" | "en" | "nsa")
            || field.name.starts_with("vaddr") && self.format() == Format::Image
    }
}
