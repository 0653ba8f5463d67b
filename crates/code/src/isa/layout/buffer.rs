//! Where a buffer instruction's access goes, and whether its descriptor lets it through. The emulator acts on these
//! sums and comparisons, and the page prints them.

use super::descriptor::{Descriptor, Field};
use crate::isa::BufferRules::*;
use crate::isa::Family;

/// What an instruction says about its addressing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Form {
    pub idxen: bool,
    /// gfx7's 64-bit VGPR address.
    pub addr64: bool,
    /// A format instruction.
    pub formatted: bool,
    /// A typed instruction, which brings its own format.
    pub typed: bool,
    /// A scalar instruction.
    pub scalar: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    Always,
    Unbound,
    NotABuffer,
    NotEmpty,
    Index,
    IndexAndStart,
    IndexAndEnd,
    RawStart,
    RawEnd,
    BytesStart,
    BytesEnd,
    BytesAndRecord,
    Scalar,
}

/// Elements of `element` bytes, interleaved among `group` indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Swizzle {
    element: u64,
    group: u64,
}

/// A descriptor as one instruction uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Addressing {
    pub descriptor: Descriptor,
    base: u64,
    stride: u64,
    records: u64,
    adds_lane: bool,
    swizzle: Option<Swizzle>,
    rule: Rule,
}

/// One lane's part in the sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// With the lane number, if the descriptor adds it.
    pub index: u64,
    /// The VGPR's and the instruction's.
    pub offset: u64,
    pub soffset: u64,
}

/// One condition of a range check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Comparison {
    left: (&'static str, u64),
    strict: bool,
    right: (&'static str, u64),
}

impl Comparison {
    fn holds(self) -> bool {
        self.left.1 < self.right.1 || (!self.strict && self.left.1 == self.right.1)
    }
}

impl std::fmt::Display for Comparison {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let relation = match (self.holds(), self.strict) {
            (true, true) => "<",
            (true, false) => "<=",
            (false, true) => ">=",
            (false, false) => ">",
        };
        write!(out, "{} ({}) {relation} {} ({})", self.left.0, self.left.1, self.right.0, self.right.1)
    }
}

impl Addressing {
    #[inline]
    pub fn new(descriptor: Descriptor, form: Form) -> Self {
        let (rules, add_tid) = (descriptor.rules(), descriptor.get(Field::AddTidEnable) != 0);
        let mut stride = descriptor.get(Field::Stride);
        if !form.scalar {
            stride *= [1, 4, 8, 32][descriptor.get(Field::StrideScale) as usize];
            if add_tid && !form.formatted && matches!(rules, Gfx8 | Gfx9 | Gfx950) {
                stride |= descriptor.get(Field::DataFormat) << 14;
            }
        }
        let swizzle = swizzle(descriptor, form);
        let index_replaces_lane = matches!(rules, Gfx11 | Gfx12 | Gfx1250) || (rules == Gfx950 && swizzle.is_none());
        Self {
            descriptor,
            base: descriptor.get(Field::BaseAddress),
            stride,
            records: descriptor.get(Field::NumRecords),
            adds_lane: add_tid && !form.scalar && !(form.idxen && index_replaces_lane),
            swizzle,
            rule: rule(descriptor, form, stride, swizzle.is_some()),
        }
    }

    /// Adds the lane number and wraps the offset, as the hardware does.
    pub fn position(&self, lane: usize, index: u32, offset: u64, soffset: u32) -> Position {
        let index = index.wrapping_add(if self.adds_lane { lane as u32 } else { 0 });
        let bits = if self.descriptor.rules() == Gfx1250 { 45 } else { 32 };
        Position { index: index.into(), offset: offset & ((1 << bits) - 1), soffset: soffset.into() }
    }

    /// Whether the address is the offset plus a constant, when there is no index VGPR.
    pub fn is_linear(&self) -> bool {
        self.swizzle.is_none() && !self.adds_lane
    }

    pub fn is_swizzled(&self) -> bool {
        self.swizzle.is_some()
    }

    /// The address of the byte that lies `piece` bytes into the access.
    pub fn address(&self, at: Position, piece: u32) -> u64 {
        let (mut offset, mut soffset) = (at.offset.wrapping_add(piece.into()), at.soffset);
        let Some(Swizzle { element, group }) = self.swizzle else {
            return (self.base + soffset + at.index * self.stride).wrapping_add(offset);
        };
        if self.descriptor.rules() == Gfx1250 {
            offset += std::mem::take(&mut soffset);
        }
        let within = offset & (element - 1);
        let lane = at.index & (group - 1);
        self.base + soffset + (at.index - lane) * self.stride + (offset - within) * group + lane * element + within
    }

    /// Whether the `size` bytes that lie `piece` bytes into the access pass the range check.
    pub fn admits(&self, at: Position, piece: u32, size: u32) -> bool {
        !matches!(self.rule, Rule::Unbound | Rule::NotABuffer)
            && self.comparisons(at, piece, size).into_iter().flatten().all(Comparison::holds)
    }

    /// Whether the instruction is skipped altogether, so that a load keeps its registers.
    pub fn skips(&self) -> bool {
        self.rule == Rule::NotABuffer
    }

    #[inline]
    fn comparisons(&self, at: Position, piece: u32, size: u32) -> [Option<Comparison>; 2] {
        let below = |left, right| Some(Comparison { left, strict: true, right });
        let within = |left, right| Some(Comparison { left, strict: false, right });
        let (records, stride) = (("num_records", self.records), ("stride", self.stride));
        let start = at.offset.saturating_add(piece.into()).min(1 << 62);
        let (end, indexed) = (start + u64::from(size), at.index * self.stride + at.soffset);
        let index = below(("index", at.index), records);
        let bytes = within(("index * stride + offset + soffset + size", indexed + end), records);
        let raw_end = ("offset + soffset + size", end + at.soffset);
        match self.rule {
            Rule::Always | Rule::Unbound | Rule::NotABuffer => [None, None],
            Rule::NotEmpty => [below(("zero", 0), records), None],
            Rule::Index => [index, None],
            Rule::IndexAndStart => [index, below(("offset", start), stride)],
            Rule::IndexAndEnd => [index, within(("offset + size", end), stride)],
            Rule::RawStart => [below(("offset + soffset", start + at.soffset), records), None],
            Rule::RawEnd => [within(raw_end, records), None],
            Rule::BytesStart => [below(("index * stride + offset + soffset", indexed + start), records), None],
            Rule::BytesEnd => [bytes, None],
            Rule::BytesAndRecord => [bytes, within(raw_end, stride)],
            Rule::Scalar => {
                [below(("offset", start), ("num_records * max(stride, 1)", self.records * self.stride.max(1))), None]
            }
        }
    }
}

#[inline]
fn swizzle(descriptor: Descriptor, form: Form) -> Option<Swizzle> {
    let (enable, add_tid) = (descriptor.get(Field::SwizzleEnable), descriptor.get(Field::AddTidEnable) != 0);
    let group = 8 << descriptor.get(Field::IndexStride);
    match descriptor.rules() {
        _ if enable == 0 || form.scalar || form.addr64 => None,
        Gfx7 | Gfx8 => Some(Swizzle { element: 2 << descriptor.get(Field::ElementSize), group }),
        Gfx950 if !add_tid => None,
        Gfx1250 => Some(Swizzle { element: 16, group: 32 }),
        Gfx11 | Gfx12 if !add_tid && !form.idxen => None,
        _ => Some(Swizzle { element: 2 << enable, group }),
    }
}

#[inline]
fn rule(descriptor: Descriptor, form: Form, stride: u64, swizzled: bool) -> Rule {
    let (rules, add_tid) = (descriptor.rules(), descriptor.get(Field::AddTidEnable) != 0);
    let checks_type = matches!(rules, Gfx11 | Gfx1250);
    match (rules, descriptor.get(Field::OobSelect)) {
        _ if form.scalar => Rule::Scalar,
        _ if checks_type && descriptor.get(Field::Type) != 0 => Rule::NotABuffer,
        _ if descriptor.is_unbound() && !form.typed => Rule::Unbound,
        _ if form.addr64 => Rule::Always,
        (Gfx8, _) if !swizzled => Rule::BytesStart,
        (Gfx7 | Gfx8, _) if stride == 0 => Rule::RawStart,
        (Gfx7 | Gfx8, _) if form.idxen || add_tid => Rule::IndexAndStart,
        (Gfx7 | Gfx8, _) => Rule::Index,
        (Gfx9 | Gfx950, _) if add_tid && !form.idxen => Rule::Always,
        (Gfx9 | Gfx950, _) if form.idxen && stride != 0 => Rule::Index,
        (Gfx9 | Gfx950, _) => Rule::RawEnd,
        (Gfx1250, _) if swizzled => Rule::Always,
        (Gfx1250, 0) => Rule::BytesEnd,
        (Gfx1250, _) => Rule::BytesAndRecord,
        (_, 1) => Rule::Index,
        (_, 2) => Rule::NotEmpty,
        (_, 3) if !swizzled || stride == 0 => Rule::RawEnd,
        (Gfx10, _) => Rule::IndexAndStart,
        _ => Rule::IndexAndEnd,
    }
}

/// One lane's access through a descriptor, able to explain itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneCheck {
    /// `None` for a scalar instruction.
    pub lane: Option<u8>,
    pub addressing: Addressing,
    pub position: Position,
    /// The whole access, in bytes.
    pub size: u32,
    /// How many bytes pass or fail together.
    pub piece_size: u32,
}

impl LaneCheck {
    pub fn address(&self) -> u64 {
        self.addressing.address(self.position, 0)
    }

    /// How many leading bytes are in range.
    pub fn kept(&self) -> u32 {
        let mut pieces = (0..self.size).step_by(self.piece_size as usize);
        pieces.find(|&piece| !self.addressing.admits(self.position, piece, self.piece_size)).unwrap_or(self.size)
    }

    /// Whether any of it is out of range.
    pub fn is_dropped(&self) -> bool {
        self.kept() < self.size
    }

    /// The address as a sum, such as `base 0x1000 + soffset 0 + offset 68 = 0x1044`.
    pub fn sum(&self) -> String {
        let (Addressing { base, stride, .. }, Position { index, offset, soffset }) = (self.addressing, self.position);
        let terms = match self.addressing.swizzle {
            Some(Swizzle { element, group }) => format!(
                "swizzle(index {index}, stride {stride}, offset {offset}; {element}-byte elements in groups of {group})"
            ),
            None if index == 0 && stride == 0 => format!("offset {offset}"),
            None => format!("index {index} * stride {stride} + offset {offset}"),
        };
        format!("base {base:#x} + soffset {soffset} + {terms} = {:#x}", self.address())
    }

    /// The comparison that dropped its first lost piece, or those that kept its last one.
    pub fn comparison(&self) -> String {
        let piece = self.kept().min(self.size - self.piece_size);
        let comparisons = self.addressing.comparisons(self.position, piece, self.piece_size).into_iter().flatten();
        let deciding = comparisons.filter(|comparison| comparison.holds() != self.is_dropped());
        let text = deciding.map(|comparison| comparison.to_string()).collect::<Vec<_>>().join(" and ");
        match self.addressing.rule {
            Rule::Always => "this kind of access has no range check".into(),
            Rule::Unbound => "the descriptor's format is 0, which means that no buffer is bound".into(),
            Rule::NotABuffer => "the descriptor's type is not 0, so the instruction is skipped".into(),
            _ if piece > 0 && self.is_dropped() => format!("from byte {piece} of {}: {text}", self.size),
            _ => text,
        }
    }

    /// Where the hardware may decide this access otherwise: the gaps in what is published about each family.
    pub fn caveat(&self) -> Option<&'static str> {
        use Family::*;
        let Addressing { descriptor: Descriptor { family, .. }, rule, swizzle, .. } = self.addressing;
        let partial = self.is_dropped() && self.kept() > 0;
        let without_soffset = Self { position: Position { soffset: 0, ..self.position }, ..*self };
        let soffset_decides = without_soffset.kept() != self.kept();
        Some(match (family, rule) {
            (Gfx1250, _) if partial => {
                "This follows the manual. Hardware is reported to lose the last dword inside the buffer as well."
            }
            (Gfx1250, Rule::Always) if swizzle.is_some() => "That swizzled accesses go unchecked is unconfirmed.",
            (Gfx7 | Gfx8, _) if partial => "That the leading dwords survive is unconfirmed on gfx7 and gfx8.",
            (Gfx7 | Gfx8, Rule::IndexAndStart) => "The check of the offset against the stride is unconfirmed.",
            (Gfx7 | Gfx8, Rule::Scalar) if self.is_dropped() => "This check is unconfirmed on gfx7 and gfx8.",
            (Gfx101, Rule::IndexAndStart) if self.position.offset == self.addressing.stride => {
                "The gfx10.1 manual lets an offset equal to the stride through; Mesa does not."
            }
            (Gfx908, _) if soffset_decides => "soffset decides this, and the gfx908 manual leaves it out of the check.",
            (_, Rule::Unbound) if family < Gfx103 => "That a format of 0 stops untyped accesses is unconfirmed here.",
            _ if soffset_decides && family < Gfx11 && family != Gfx950 => {
                "soffset decides this, and that it counts in the check is unconfirmed on this target."
            }
            _ => return None,
        })
    }
}
