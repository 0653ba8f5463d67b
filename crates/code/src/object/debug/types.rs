//! The types of variables. Each is read on its own, and names the types that it is made of by their ids.

use gimli::{AttributeValue, DwAt};

use super::entries::Entry;
use super::index::Index;
use super::info::DebugInfo;
use super::location::AddressSpace;
use super::number::Operator;
use super::operations::{self, Operation};
use super::reader::Reader;
use super::type_names::{MAX_DEPTH, dimensions, name_of};

/// What newer versions of LLVM have in place of `DW_AT_address_class`.
const DW_AT_LLVM_ADDRESS_SPACE: DwAt = DwAt(0x3e0e);

/// For [`DebugInfo::type_of`] of the same program. The default is `void`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeId {
    /// In `.debug_info`.
    offset: Option<usize>,
    /// A row of an array has no entry of its own: it is the array without its first dimensions.
    skipped: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    /// As it was declared: `const uint`, `shapes::Box *`, `float[4][8]`.
    pub name: String,
    /// Without the typedefs and qualifiers at its top: `unsigned int` for `const uint`.
    pub plain_name: String,
    /// In bytes, where it is known.
    pub size: Option<u64>,
    pub shape: Shape,
}

/// What a type is under its typedefs and qualifiers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar(Scalar),
    /// A reference too.
    Pointer {
        target: TypeId,
        space: AddressSpace,
    },
    Enum {
        is_signed: bool,
        values: Vec<(String, i128)>,
    },
    /// A structure, class or union.
    Record {
        members: Vec<Member>,
    },
    /// A vector too, such as OpenCL's `float4`.
    Array {
        element: TypeId,
        count: Option<u64>,
    },
    /// `void`, a function, a structure that is only declared, or damage.
    Opaque,
}

/// How to read the bits of a number, whose size is its type's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    /// Characters too.
    Signed,
    Unsigned,
    /// IEEE 754.
    Float,
    BFloat16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// That of its type for a base class or an anonymous member.
    pub name: String,
    pub type_id: TypeId,
    /// From the start of the record.
    pub bit_offset: u64,
    /// Only a bit field has one.
    pub bit_size: Option<u64>,
}

impl TypeId {
    /// The type that an entry has, points at or is made of.
    pub(super) fn of(entry: &Entry<'_>) -> Self {
        Self { offset: entry.inherited(|it| it.reference(gimli::DW_AT_type)), skipped: 0 }
    }

    fn entry(self, index: &Index) -> Option<Entry<'_>> {
        index.entries.entry(self.offset?)
    }

    /// The entry under the typedefs and qualifiers.
    fn plain_entry(self, index: &Index) -> Option<Entry<'_>> {
        use gimli::{
            DW_TAG_atomic_type, DW_TAG_const_type, DW_TAG_restrict_type, DW_TAG_typedef, DW_TAG_volatile_type,
        };
        let wrappers =
            [DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type, DW_TAG_restrict_type, DW_TAG_atomic_type];
        let chain = std::iter::successors(self.entry(index), |entry| entry.follow(gimli::DW_AT_type));
        chain.take(MAX_DEPTH).find(|entry| !wrappers.contains(&entry.tag()))
    }

    fn size(self, index: &Index, depth: usize) -> Option<u64> {
        let entry = self.plain_entry(index)?;
        let inner = || Self::of(&entry).size(index, depth.checked_sub(1)?);
        entry.number(gimli::DW_AT_byte_size).filter(|_| self.skipped == 0).or_else(|| match entry.tag() {
            gimli::DW_TAG_array_type => dimensions(&entry)
                .into_iter()
                .skip(self.skipped)
                .try_fold(inner()?, |size, count| size.checked_mul(count?)),
            gimli::DW_TAG_enumeration_type => inner(),
            _ => Some(pointer_space(&entry)?.pointer_size()),
        })
    }

    fn scalar(self, index: &Index) -> Option<Scalar> {
        let entry = self.plain_entry(index)?;
        Some(match gimli::DwAte(entry.number(gimli::DW_AT_encoding)?.try_into().ok()?) {
            gimli::DW_ATE_boolean => Scalar::Bool,
            gimli::DW_ATE_signed | gimli::DW_ATE_signed_char => Scalar::Signed,
            gimli::DW_ATE_unsigned | gimli::DW_ATE_unsigned_char | gimli::DW_ATE_UTF => Scalar::Unsigned,
            gimli::DW_ATE_float if entry.name().as_deref() == Some("__bf16") => Scalar::BFloat16,
            gimli::DW_ATE_float => Scalar::Float,
            _ => return None,
        })
    }

    fn shape(self, index: &Index) -> Option<Shape> {
        let entry = self.plain_entry(index)?;
        let inner = Self::of(&entry);
        Some(match entry.tag() {
            gimli::DW_TAG_base_type => Shape::Scalar(self.scalar(index)?),
            gimli::DW_TAG_enumeration_type => {
                let value = |it: Entry<'_>| Some((it.name()?, constant(it.value(gimli::DW_AT_const_value)?)?));
                let values: Vec<_> = entry.children().filter_map(value).collect();
                let has_negatives = || values.iter().any(|value| value.1 < 0);
                let is_signed = inner.scalar(index).map_or_else(has_negatives, |it| it == Scalar::Signed);
                Shape::Enum { is_signed, values }
            }
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type
                if !entry.has(gimli::DW_AT_declaration) =>
            {
                Shape::Record { members: entry.children().filter_map(|child| member(index, &child)).collect() }
            }
            gimli::DW_TAG_array_type => {
                let (counts, skipped) = (dimensions(&entry), self.skipped + 1);
                Shape::Array {
                    element: if skipped < counts.len() {
                        Self { offset: Some(entry.offset()), skipped }
                    } else {
                        inner
                    },
                    count: *counts.get(self.skipped)?,
                }
            }
            _ => Shape::Pointer { target: inner, space: pointer_space(&entry)? },
        })
    }
}

impl DebugInfo {
    pub fn type_of(&self, id: TypeId) -> Type {
        let Some(index) = self.index() else {
            return Type { name: "void".into(), plain_name: "void".into(), size: None, shape: Shape::Opaque };
        };
        Type {
            name: name_of(index, id.entry(index), id.skipped),
            plain_name: name_of(index, id.plain_entry(index), id.skipped),
            size: id.size(index, MAX_DEPTH),
            shape: id.shape(index).unwrap_or(Shape::Opaque),
        }
    }
}

/// `None` unless the entry is a pointer or a reference.
fn pointer_space(entry: &Entry<'_>) -> Option<AddressSpace> {
    let pointers = [gimli::DW_TAG_pointer_type, gimli::DW_TAG_reference_type, gimli::DW_TAG_rvalue_reference_type];
    let number = entry.number(DW_AT_LLVM_ADDRESS_SPACE).or_else(|| entry.number(gimli::DW_AT_address_class));
    AddressSpace::by_number(number.unwrap_or(0)).filter(|_| pointers.contains(&entry.tag()))
}

/// The number in a `DW_AT_const_value`.
pub fn constant(value: AttributeValue<Reader>) -> Option<i128> {
    if let AttributeValue::Sdata(number) = value { Some(number.into()) } else { value.udata_value().map(i128::from) }
}

fn member(index: &Index, entry: &Entry<'_>) -> Option<Member> {
    // A static member is only declared here.
    if !matches!(entry.tag(), gimli::DW_TAG_member | gimli::DW_TAG_inheritance) || entry.has(gimli::DW_AT_declaration) {
        return None;
    }
    let byte_offset = match entry.value(gimli::DW_AT_data_member_location) {
        None => 0,
        // Any other expression finds a virtual base, which is left out.
        Some(AttributeValue::Exprloc(expression)) => match operations::decode(entry, expression.0)?[..] {
            [Operation::Constant(offset), Operation::Binary(Operator::Add)] => offset,
            _ => return None,
        },
        Some(value) => value.udata_value()?,
    };
    let bit_size = entry.number(gimli::DW_AT_bit_size);
    // The older form counts from the top bit of the field's storage unit.
    let within = match entry.value(gimli::DW_AT_bit_offset) {
        Some(from_top) => {
            8 * i128::from(entry.number(gimli::DW_AT_byte_size)?) - constant(from_top)? - i128::from(bit_size?)
        }
        None => entry.number(gimli::DW_AT_data_bit_offset).unwrap_or(0).into(),
    };
    let type_id = TypeId::of(entry);
    let name = entry.name().unwrap_or_else(|| name_of(index, type_id.entry(index), 0));
    Some(Member { name, type_id, bit_offset: (8 * i128::from(byte_offset) + within).try_into().ok()?, bit_size })
}
