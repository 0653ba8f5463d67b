//! One way to encode an instruction: a line of `tables/forms.txt`, with a name and an opcode.

use super::bits::{Bits, number};
use super::encoding::Encoding;
use super::info::{Flags, Info};
use super::spec::{Class, Kind, ModifierSpec, OperandSpec};
use super::{Access, Extension, Family, Field, Format, Isa, Registers, Role, rules, scalar};

/// All of a form but its name and opcode. Many instructions share one.
#[derive(Debug)]
pub struct Shape {
    pub isa: Isa,
    pub encoding: &'static Encoding,
    /// As printed: `_e32`, `_dpp`...
    pub suffix: &'static str,
    pub input_only: bool,
    /// Its text assembles to another form.
    pub output_only: bool,
    /// The text may say `_e32` or `_e64`.
    pub takes_either_suffix: bool,
    /// `op_sel` goes only with operands written `v0.l` or `v0.h`.
    pub needs_named_halves: bool,
    pub operands: Vec<OperandSpec>,
    pub modifiers: Vec<ModifierSpec>,
    pub implicit: Vec<Access>,
    /// The instruction with zeros for operands and defaults for modifiers.
    template: u128,
    /// The bits that operands and modifiers may change.
    pub free: u128,
    /// The bits that must be as in the template for words to be this form at all.
    pub selecting: u128,
    /// Whether any values in its free bits, once they decode, encode to the same bits again.
    pub(super) is_regular: bool,
    /// The modifiers that have values without a meaning.
    pub(super) limited_modifiers: Vec<ModifierSpec>,
    own_opcode: Option<u32>,
}

#[derive(Debug)]
pub struct Form {
    pub name: &'static str,
    pub shape: &'static Shape,
    pub opcode: u32,
    pub template: u128,
    pub info: Info,
}

impl PartialEq for Form {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Form {}

impl std::hash::Hash for Form {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl Form {
    /// Whether, as the X half, LLVM picks VOPD3 even where VOPD would do.
    pub fn prefers_long_pair(&self) -> bool {
        self.info.is(Flags::PREFERS_LONG_PAIR)
    }

    pub fn new(name: &'static str, shape: &'static Shape, opcode: u32, info: Info) -> Self {
        let opcode = shape.own_opcode.unwrap_or(opcode);
        Self {
            name,
            shape,
            opcode,
            template: shape.template | shape.encoding.opcode.place(opcode),
            info: info.in_format(shape.encoding.format),
        }
    }
}

impl Shape {
    /// `None` if the form does not exist at this wave size.
    pub fn parse(line: &'static str, encodings: &'static [Encoding], isa: Isa) -> Option<Self> {
        let mut parts = line.split(';').map(str::split_ascii_whitespace);
        let (mut head, operands, rest) = (parts.next()?, parts.next()?, parts.next()?);
        let name = head.next()?;
        let encoding = encodings.iter().find(|encoding| encoding.name == name)?;
        let has_flag = |flag| head.clone().any(|word| word == flag);
        if has_flag(if isa.wave().lanes() == 32 { "wave64" } else { "wave32" }) {
            return None;
        }
        let is_suffixed = has_flag("suffixed") || (encoding.extension != Extension::None && !has_flag("bare"));
        let mut shape = Self {
            isa,
            encoding,
            suffix: if is_suffixed { suffix(encoding) } else { "" },
            input_only: has_flag("input-only"),
            output_only: has_flag("output-only"),
            takes_either_suffix: has_flag("either-suffix"),
            needs_named_halves: has_flag("named-halves"),
            operands: operands.map(|text| OperandSpec::parse(text, encoding, isa)).collect(),
            modifiers: Vec::new(),
            implicit: Vec::new(),
            template: encoding.fixed_bits,
            free: 0,
            selecting: 0,
            is_regular: false,
            limited_modifiers: Vec::new(),
            own_opcode: None,
        };
        rest.for_each(|item| shape.add_item(item));
        shape.settle_masks();
        shape.assign_roles();
        shape.is_regular = shape.has_only_regular_operands();
        shape.limited_modifiers =
            shape.modifiers.iter().copied().filter(|spec| rules::has_invalid_values(spec.field)).collect();
        Some(shape)
    }

    fn add_item(&mut self, item: &'static str) {
        if let Some(name) = item.strip_prefix(['<', '>']) {
            let registers = match name {
                // `s_and_saveexec_b64` acts on both halves in wave32 too.
                "exec" if self.encoding.format == Format::Sop1 && self.operands.iter().any(|spec| spec.dwords == 2) => {
                    Registers::scalar(scalar::EXEC, 2)
                }
                "exec" => Registers::scalar(scalar::EXEC, self.isa.mask_dwords()),
                "vcc" => Registers::scalar(scalar::VCC, self.isa.mask_dwords()),
                "m0" => Registers::scalar(scalar::M0, 1),
                _ => Registers::scalar(scalar::SCC, 1),
            };
            self.implicit.push(Access { registers, reads: item.starts_with('<'), writes: item.starts_with('>') });
        } else if let Some(opcode) = item.strip_prefix("op=") {
            self.own_opcode = Some(number(opcode));
        } else if let Some((name, value)) = item.split_once('=') {
            let bits = self.encoding.field(name).map_or_else(|| Bits::parse(name), |field| field.bits);
            self.template |= bits.place(number(value));
            self.selecting |= if name == "return" { bits.mask() } else { 0 };
        } else {
            let modifier = ModifierSpec::parse(item, self.encoding);
            self.template |= modifier.bits.place(if modifier.is_selector() { 1 } else { modifier.default });
            self.modifiers.push(modifier);
        }
    }

    fn settle_masks(&mut self) {
        let operands = self.operands.iter().map(OperandSpec::mask);
        let modifiers = self.modifiers.iter().filter(|modifier| !modifier.is_selector());
        let modifiers = modifiers.map(|modifier| modifier.bits.place(modifier.settable()));
        let shared: &[&str] = match self.encoding.name {
            "tensor" => &[],
            _ => &["en", "nsa", "vaddr1", "vaddr2", "vaddr3", "vaddr4"],
        };
        let addresses = shared.iter().map(|name| self.encoding.bits(name).mask());
        self.free = operands.chain(modifiers).chain(addresses).fold(0, |free, mask| free | mask) & !self.selecting;
        let significant = self.encoding.fields.iter().filter(|field| field.significant && !self.ignores(field.name));
        self.selecting |= significant.fold(0, |mask, field| mask | field.bits.mask()) & !self.free;
        if !self.modifiers.iter().any(|modifier| modifier.field == Field::OpSel) {
            let whole_registers = self.operands.iter_mut().filter(|operand| !operand.class().contains(Class::HALF));
            whole_registers.for_each(|operand| operand.high = Bits::default());
        }
    }

    /// Whether a field that tells other instructions' forms apart means nothing to this one.
    fn ignores(&self, field: &str) -> bool {
        let has_registers = |wanted| self.operands.iter().any(|spec| spec.field == wanted && !spec.class().is_empty());
        let family = self.isa.family();
        match (self.encoding.format, field) {
            (Format::Smem, _) => !has_registers(Field::Sbase) || (field == "glc" && !has_registers(Field::Sdata)),
            (Format::Mubuf | Format::Global, _) if self.operands.is_empty() => true,
            (Format::Flat | Format::Global, "sve") => family.generation() >= 11,
            (Format::Flat, "saddr") => family.generation() != 10 && family < Family::Gfx1250,
            _ => false,
        }
    }

    fn has_only_regular_operands(&self) -> bool {
        let op_sel = self.modifier(Field::OpSel).map_or(0, |spec| spec.bits.place(spec.settable()));
        self.operands.iter().all(|spec| {
            let shares_a_bit = !spec.acc.is_empty() || (!spec.sext.is_empty() && !spec.neg.is_empty());
            let has_idle_bits = (spec.writes && !spec.scalar.is_empty())
                || (spec.class().contains(Class::HALF) && spec.high.mask() & !op_sel != 0);
            !(shares_a_bit || has_idle_bits || spec.kind == Kind::Export || spec.class().contains(Class::IMAGE))
        })
    }

    fn assign_roles(&mut self) {
        let format = self.encoding.format;
        let is_alu = format.is_scalar_alu()
            || format.is_vector_alu()
            || matches!(format, Format::Interp | Format::Export)
            || self.encoding.name == "tensor";
        let mut sources = [Role::Src0, Role::Src1, Role::Src2, Role::Src3, Role::Src4].into_iter();
        let mut has_result = false;
        for operand in &mut self.operands {
            operand.role = match (operand.field, operand.kind) {
                (Field::Attr | Field::Target, _) | (_, Kind::Off) => Role::Other,
                (_, Kind::Immediate(_)) => Role::Immediate,
                // The second register of a swap is written too, but from its source field.
                (Field::Src0, _) if is_alu => sources.next().unwrap_or(Role::Other),
                _ if is_alu && operand.writes && has_result => Role::CarryOut,
                _ if is_alu && operand.writes => Role::Dst,
                _ if is_alu => sources.next().unwrap_or(Role::Other),
                (Field::Vdst, _) if operand.writes => Role::Dst,
                (Field::Vdata | Field::Sdata, _) if !operand.reads => Role::Dst,
                (Field::Vdata | Field::Sdata | Field::Vdst, _) => Role::Data,
                (Field::Vdata1, _) => Role::Data1,
                (Field::Vaddr, _) => Role::Address,
                (Field::Saddr | Field::Sbase | Field::Srsrc, _) => Role::Base,
                (Field::Ssamp, _) => Role::Sampler,
                (Field::Soffset | Field::OffsetSgpr, _) => Role::ScalarOffset,
                _ => Role::Other,
            };
            has_result |= operand.role == Role::Dst;
        }
    }

    pub fn modifier(&self, field: Field) -> Option<&ModifierSpec> {
        self.modifiers.iter().find(|modifier| modifier.field == field)
    }

    /// Whether `_e64` in the text may name it, rather than `_e32`.
    pub fn is_e64(&self) -> bool {
        matches!(self.encoding.format, Format::Vop3 | Format::Vop3p)
    }
}

fn suffix(encoding: &Encoding) -> &'static str {
    match (encoding.extension, matches!(encoding.format, Format::Vop3 | Format::Vop3p)) {
        (Extension::None, false) => "_e32",
        (Extension::None, true) => "_e64",
        (Extension::Sdwa, _) => "_sdwa",
        (_, false) => "_dpp",
        (_, true) => "_e64_dpp",
    }
}
