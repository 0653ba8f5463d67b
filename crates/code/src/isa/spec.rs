//! What a form says of each operand and modifier. The head of `tables/forms.txt` explains the notation.

use super::bits::{Bits, number};
use super::encoding::Encoding;
use super::{Field, Isa, Role, Type};

bitflags::bitflags! {
    /// What an operand may be.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Class: u16 {
        const VGPR = 1;
        const AGPR = 1 << 1;
        /// Half a VGPR, as in `v0.h`.
        const HALF = 1 << 2;
        const BELOW_128 = 1 << 3;
        /// The first VGPR or AGPR is even.
        const EVEN = 1 << 4;
        /// Also ttmps, VCC and the other register pairs.
        const SGPR = 1 << 5;
        const M0 = 1 << 6;
        const EXEC = 1 << 7;
        const EXEC_HI = 1 << 8;
        const NULL = 1 << 9;
        const SPECIAL = 1 << 10;
        const LDS_DIRECT = 1 << 11;
        const INLINE = 1 << 12;
        const LITERAL = 1 << 13;
        /// Its size follows from an image's modifiers.
        const IMAGE = 1 << 14;

        const VECTOR = Self::VGPR.bits() | Self::AGPR.bits();
        const SCALAR = Self::SGPR.bits() | Self::M0.bits() | Self::EXEC.bits() | Self::EXEC_HI.bits()
            | Self::NULL.bits() | Self::SPECIAL.bits();
    }
}

/// How an immediate operand is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    Hex,
    Decimal,
    /// Decimal up to 64, then hexadecimal.
    Number,
    Branch,
    Offset {
        signed: bool,
    },
    Hwreg,
    Sendmsg,
    GprIdx,
    Waitcnt,
    Depctr,
    Delay,
    Version,
    Attr,
    Param,
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A register or a constant.
    Source(Class),
    /// The literal, whatever its value. With `short`, small values are printed as an inline constant would be.
    Constant {
        short: bool,
    },
    Immediate(Immediate),
    /// A VGPR or `off`.
    Export,
    // These are only words in the text.
    Vcc,
    M0,
    Null,
    Off,
}

#[derive(Clone, Copy, Debug)]
pub struct OperandSpec {
    pub kind: Kind,
    pub field: Field,
    pub role: Role,
    pub bits: Bits,
    pub scale: u32,
    pub ty: Type,
    pub dwords: u16,
    pub reads: bool,
    pub writes: bool,
    /// The tables say that the text may leave it out.
    pub optional: bool,
    // Each is empty where the operand has no such bit.
    pub neg: Bits,
    pub abs: Bits,
    pub sext: Bits,
    pub high: Bits,
    pub acc: Bits,
    pub scalar: Bits,
}

fn field_named(name: &str) -> Field {
    Field::by_name(name).unwrap_or_else(|| panic!("the instruction tables name an unknown field, `{name}`"))
}

/// The field's name and bits from `name` or `name@bits`.
fn placed(text: &'static str, encoding: &Encoding) -> (&'static str, Bits) {
    text.split_once('@').map_or_else(|| (text, encoding.bits(text)), |(name, bits)| (name, Bits::parse(bits)))
}

fn type_and_size(text: &str, isa: Isa) -> (Type, u16) {
    let (name, size) = text.split_once('/').map_or((text, None), |(name, size)| (name, Some(number(size) as u16)));
    let (ty, natural) = match name {
        "b16" => (Type::B16, 1),
        "f16" => (Type::F16, 1),
        "bf16" => (Type::Bf16, 1),
        "f32" => (Type::F32, 1),
        "b64" => (Type::B64, 2),
        "f64" => (Type::F64, 2),
        "2b16" => (Type::PackedB16, 1),
        "2f16" => (Type::PackedF16, 1),
        "2bf16" => (Type::PackedBf16, 1),
        "2b32" => (Type::PackedB32, 2),
        "2f32" => (Type::PackedF32, 2),
        "mask" => (Type::Mask, isa.mask_dwords()),
        _ => (Type::B32, 1),
    };
    (ty, size.unwrap_or(natural))
}

fn immediate(style: &str) -> Immediate {
    match style {
        "hex" => Immediate::Hex,
        "decimal" => Immediate::Decimal,
        "number" => Immediate::Number,
        "branch" => Immediate::Branch,
        "offset" | "offset-" => Immediate::Offset { signed: style.ends_with('-') },
        "hwreg" => Immediate::Hwreg,
        "sendmsg" => Immediate::Sendmsg,
        "gpr_idx" => Immediate::GprIdx,
        "waitcnt" => Immediate::Waitcnt,
        "depctr" => Immediate::Depctr,
        "delay" => Immediate::Delay,
        "version" => Immediate::Version,
        "attr" => Immediate::Attr,
        "param" => Immediate::Param,
        "target" => Immediate::Target,
        _ => panic!("the instruction tables name an unknown style, `{style}`"),
    }
}

impl OperandSpec {
    /// The role is left for the form to give.
    pub fn parse(text: &'static str, encoding: &Encoding, isa: Isa) -> Self {
        let bare = text.trim_matches(['=', '+', '?']);
        // The bits after an `@` have a colon of their own.
        let (head, tail) =
            if bare.contains('@') { bare.rsplit_once(':') } else { bare.split_once(':') }.unwrap_or((bare, ""));
        let (name, bits) = placed(head, encoding);
        let none = Bits::default();
        let mut spec = Self {
            kind: Kind::Off,
            field: Field::by_name(name).unwrap_or(Field::Op),
            role: Role::Other,
            bits,
            scale: encoding.field(name).map_or(1, |field| field.scale),
            ty: Type::B32,
            dwords: 1,
            reads: !text.starts_with('='),
            writes: text.starts_with(['=', '+']),
            optional: text.ends_with('?'),
            neg: none,
            abs: none,
            sext: none,
            high: none,
            acc: none,
            scalar: none,
        };
        match (name, tail.split_once(':')) {
            ("off", _) => {}
            ("m0", _) => spec.kind = Kind::M0,
            ("null", _) => spec.kind = Kind::Null,
            ("vcc", _) => (spec.kind, spec.ty, spec.dwords) = (Kind::Vcc, Type::Mask, isa.mask_dwords()),
            (_, Some((shape, letters))) => {
                (spec.ty, spec.dwords) = type_and_size(shape, isa);
                spec.read_class(letters, encoding, isa);
            }
            (_, None) if tail == "export" => spec.kind = Kind::Export,
            (_, None) if tail == "barrier" => spec.kind = Kind::Source(Class::INLINE),
            (_, None) => spec.kind = Kind::Immediate(immediate(tail)),
        }
        spec
    }

    fn read_class(&mut self, letters: &str, encoding: &Encoding, isa: Isa) {
        let name = self.field.name();
        let mut class = Class::empty();
        class.set(Class::EVEN, isa.aligns_vgprs() && self.dwords > 1);
        for letter in letters.bytes() {
            match letter {
                b'v' => class |= Class::VGPR,
                b'w' => class |= Class::VGPR | Class::BELOW_128,
                b'h' => class |= Class::VGPR | Class::HALF,
                b'a' => class |= Class::AGPR,
                b'A' => (class, self.acc) = (class | Class::AGPR, encoding.companion(name, "acc")),
                b'1' => class -= Class::EVEN,
                b'2' => class |= Class::EVEN,
                b'*' => class |= Class::IMAGE,
                b's' => class |= Class::SGPR,
                b'm' => class |= Class::M0,
                b'e' => class |= Class::EXEC,
                b'E' => class |= Class::EXEC_HI,
                b'n' => class |= Class::NULL,
                b'p' => class |= Class::SPECIAL,
                b'S' => class |= Class::SCALAR,
                b'd' => class |= Class::LDS_DIRECT,
                b'i' => class |= Class::INLINE,
                b'l' => class |= Class::LITERAL,
                b'-' => self.neg = encoding.companion(name, "neg"),
                b'|' => self.abs = encoding.companion(name, "abs"),
                b'x' => self.sext = encoding.companion(name, "sext"),
                _ => return self.kind = Kind::Constant { short: letter == b'j' },
            }
        }
        if class.contains(Class::SGPR) {
            self.scalar = encoding.companion(name, "scalar");
        }
        self.high = encoding.companion(name, "high");
        // Without a bit of its own, the half takes the top bit of the register's number.
        class.set(
            Class::BELOW_128,
            class.contains(Class::BELOW_128) || (class.contains(Class::HALF) && self.high.is_empty()),
        );
        self.kind = Kind::Source(class);
    }

    pub fn class(&self) -> Class {
        match self.kind {
            Kind::Source(class) => class,
            _ => Class::empty(),
        }
    }

    /// An image's address may be several runs of registers, whose sizes follow from the modifiers.
    #[inline]
    pub fn is_image_address(&self) -> bool {
        self.field == Field::Vaddr && self.class().contains(Class::IMAGE)
    }

    /// The text leaves out all such operands, or none.
    pub fn may_be_left_out(&self) -> bool {
        self.optional || self.field == Field::Offset
    }

    /// The bits that it uses.
    pub fn mask(&self) -> u128 {
        let high = if self.class().contains(Class::HALF) { self.high.mask() } else { 0 };
        [self.bits, self.neg, self.abs, self.sext, self.acc, self.scalar]
            .iter()
            .fold(high, |mask, bits| mask | bits.mask())
    }
}

/// What a modifier's field alone does not say about its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Offset {
        hex: bool,
        signed: bool,
    },
    Swizzle,
    /// For each place in the list, the digit of its bit in the field, or `_`.
    List(&'static str),
    /// Of the DPP controls, only `row_newbcast` or `row_share`.
    RowOnly,
    /// Of the SDWA selects, only `DWORD`.
    DwordOnly,
    /// Whose names `th` has.
    Load,
    Store,
    Atomic,
}

#[derive(Clone, Copy, Debug)]
pub struct ModifierSpec {
    pub name: &'static str,
    pub field: Field,
    pub bits: Bits,
    pub style: Style,
    pub default: u32,
    pub required: bool,
}

impl ModifierSpec {
    pub fn parse(text: &'static str, encoding: &Encoding) -> Self {
        let bare = text.trim_end_matches('!');
        let (rest, default) = bare.split_once('~').map_or((bare, None), |(rest, value)| (rest, Some(number(value))));
        let is_style = |(head, style): &(&str, &str)| !head.contains('@') || style.starts_with(char::is_alphabetic);
        let (head, style) = rest.rsplit_once(':').filter(is_style).unwrap_or((rest, ""));
        let (name, bits) = placed(head, encoding);
        let style = match style {
            "" if name == "neg" => Style::List("012"),
            "" if name == "offset" => Style::Offset { hex: false, signed: false },
            "" => Style::Plain,
            "swizzle" => Style::Swizzle,
            "row" => Style::RowOnly,
            "dword" => Style::DwordOnly,
            "load" => Style::Load,
            "store" => Style::Store,
            "atomic" => Style::Atomic,
            _ if name == "offset" => Style::Offset { hex: style.starts_with("hex"), signed: style.ends_with('-') },
            places => Style::List(places),
        };
        let field = if name == "neg" { Field::Blgp } else { field_named(name) };
        let default = default.unwrap_or_else(|| encoding.field(name).map_or(0, |field| field.default));
        Self { name, field, bits, style, default, required: text.ends_with('!') }
    }

    /// A required flag is part of what tells one form from another.
    pub fn is_selector(&self) -> bool {
        self.required && self.bits.width() == 1
    }

    /// The bits of the field that the text can change.
    pub fn settable(&self) -> u32 {
        match self.style {
            Style::List(places) => places.bytes().filter(u8::is_ascii_digit).map(|digit| 1 << (digit - b'0')).sum(),
            _ => self.bits.max(),
        }
    }
}
