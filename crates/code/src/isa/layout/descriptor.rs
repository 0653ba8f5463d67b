//! Buffer descriptors (V#): each generation's fields, for the emulator, the decoder and the builder alike.

use super::BitField;
use super::format::Format;
use crate::isa::BufferRules::{self, *};
use crate::isa::{Family, Isa};
use crate::order::sort_by_number;

/// A field that a generation lacks.
const NONE: (u8, u8) = (0, 1);

macro_rules! fields {
    ($($variant:ident $name:literal $places:expr, $meaning:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $($variant,)* }

        /// Each field's highest and lowest bit on gfx7 and gfx8, gfx9, gfx10, gfx11, gfx12 and gfx1250.
        const FIELDS: &[(Field, &str, [(u8, u8); 6], &str)] = &[$((Field::$variant, $name, $places, $meaning),)*];
    };
}

/// The same bits in the columns `first` to `last`.
const fn between(first: usize, last: usize, bits: (u8, u8)) -> [(u8, u8); 6] {
    let mut places = [NONE; 6];
    let mut column = first;
    while column <= last {
        places[column] = bits;
        column += 1;
    }
    places
}

/// One place up to gfx12, and another on gfx1250.
const fn moved(old: (u8, u8), new: (u8, u8)) -> [(u8, u8); 6] {
    [old, old, old, old, old, new]
}

fields! {
    BaseAddress "base_address" moved((47, 0), (56, 0)), "The byte address where the buffer starts.";
    Stride "stride" moved((61, 48), (121, 108)), "The bytes in a record.";
    StrideScale "stride_scale" moved(NONE, (123, 122)), "Multiplies the stride by 1, 4, 8 or 32.";
    CacheSwizzle "cache_swizzle" between(0, 2, (62, 62)), "Swizzles cache banks. It leaves addresses alone.";
    SwizzleEnable "swizzle_enable" [(63, 63), (63, 63), (63, 63), (63, 62), (63, 62), (124, 124)],
        "Interleaves the records of neighbouring indices, element by element.";
    NumRecords "num_records" moved((95, 64), (101, 57)), "The size, in bytes or records as the range check has it.";
    DstSelX "dst_sel_x" moved((98, 96), NONE), "What a format load puts in its first register.";
    DstSelY "dst_sel_y" moved((101, 99), NONE), "What a format load puts in its second register.";
    DstSelZ "dst_sel_z" moved((104, 102), NONE), "What a format load puts in its third register.";
    DstSelW "dst_sel_w" moved((107, 105), NONE), "What a format load puts in its fourth register.";
    NumFormat "num_format" between(0, 1, (110, 108)), "How format instructions read each channel as a number.";
    DataFormat "data_format" between(0, 1, (114, 111)), "The widths of an element's channels. 0 means unbound.";
    Format "format" [NONE, NONE, (114, 108), (113, 108), (113, 108), NONE], "An element's format. 0 means unbound.";
    ElementSize "element_size" between(0, 0, (116, 115)), "The bytes in a swizzled element.";
    UserVmEnable "user_vm_enable" between(1, 1, (115, 115)), "For partly resident memory. Shown only.";
    UserVmMode "user_vm_mode" between(1, 1, (116, 116)), "What unmapped tiles do. Shown only.";
    IndexStride "index_stride" moved((118, 117), NONE), "How many indices are swizzled together.";
    AddTidEnable "add_tid_enable" moved((119, 119), NONE), "Adds the lane number to the index.";
    Atc "atc" between(0, 0, (120, 120)), "Translates addresses through the IOMMU. Shown only.";
    HashEnable "hash_enable" between(0, 0, (121, 121)), "Hashes addresses across cache channels. Shown only.";
    Heap "heap" between(0, 0, (122, 122)), "Marks a heap. Shown only.";
    Mtype "mtype" between(0, 0, (125, 123)), "The caching policy. Shown only.";
    Nv "nv" between(1, 1, (123, 123)), "Marks the memory as not volatile. Shown only.";
    ResourceLevel "resource_level" between(2, 2, (120, 120)), "Drivers set it to 1. Shown only.";
    LlcNoalloc "llc_noalloc" between(3, 3, (123, 122)), "Bypasses the last-level cache. Its place is unconfirmed.";
    WriteCompressEnable "write_compress_enable" between(4, 4, (120, 120)), "Compresses writes. Shown only.";
    CompressionEn "compression_en" between(4, 4, (121, 121)), "Marks the memory as compressed. Shown only.";
    CompressionAccessMode "compression_access_mode" between(4, 4, (123, 122)), "For compressed memory. Shown only.";
    OobSelect "oob_select" [NONE, NONE, (125, 124), (125, 124), (125, 124), (125, 125)], "Which range check applies.";
    Type "type" between(0, 5, (127, 126)), "0 is a buffer.";
}

/// A family of each column of [`FIELDS`], with the column's name.
const COLUMNS: [(Family, &str); 6] = [
    (Family::Gfx8, "gfx7 or gfx8"),
    (Family::Gfx9, "gfx9 or CDNA"),
    (Family::Gfx103, "gfx10"),
    (Family::Gfx11, "gfx11"),
    (Family::Gfx12, "gfx12"),
    (Family::Gfx1250, "gfx1250"),
];

impl Field {
    pub fn by_name(name: &str) -> Option<Self> {
        FIELDS.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// Its place in this family's descriptors, if they have it.
    #[inline]
    pub fn place(self, family: Family) -> Option<BitField> {
        let column = match family.features().buffer_rules {
            Gfx7 | Gfx8 => 0,
            Gfx9 | Gfx950 => 1,
            Gfx10 => 2,
            Gfx11 => 3,
            Gfx12 => 4,
            Gfx1250 => 5,
        };
        let (_, name, places, meaning) = FIELDS[self as usize];
        let (high, low) = places[column];
        (places[column] != NONE).then(|| BitField::new(name, high, low, meaning))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FieldError {
    #[error("this target's descriptors have no field {0}")]
    Absent(&'static str),
    #[error(
        "{value:#x} overflows {}, which has {} bits and holds at most {:#x}", .field.name, .field.width, .field.max()
    )]
    Overflow { field: BitField, value: u64 },
}

/// Starting points for the builder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    /// 4096 bytes, checked by byte offset.
    Raw,
    /// 256 records of 16 bytes, checked by index.
    Structured,
    /// The defaults of AMD's rocRoller kernel generator.
    RocRoller,
    /// What compilers address private memory with, on targets that use buffer instructions for it.
    Scratch,
}

/// Four SGPRs as one number, word 0 lowest, read with one family's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    pub family: Family,
    pub bits: u128,
}

impl Descriptor {
    #[inline]
    pub fn new(family: Family, words: [u32; 4]) -> Self {
        Self { family, bits: words.iter().rev().fold(0, |bits, &word| bits << 32 | u128::from(word)) }
    }

    #[inline]
    pub(super) fn rules(self) -> BufferRules {
        self.family.features().buffer_rules
    }

    /// With a base address of 0.
    pub fn preset(isa: Isa, preset: Preset) -> Self {
        use Field::*;
        let family = isa.family();
        let rules = family.features().buffer_rules;
        let wide = rules == Gfx1250;
        let dwords = [(DataFormat, 4), (NumFormat, 4), (Format, 20), (ResourceLevel, 1)];
        let channels = [(DstSelX, 4), (DstSelY, 5), (DstSelZ, 6), (DstSelW, 7)];
        let typed = |own: &[(Field, u64)]| [&dwords, &channels, own].concat();
        let fields = match preset {
            Preset::Raw => typed(&[(NumRecords, 4096), (OobSelect, if wide { 0 } else { 3 })]),
            Preset::Structured => {
                let counts_bytes = wide || rules == Gfx8;
                typed(&[(Stride, 16), (NumRecords, if counts_bytes { 4096 } else { 256 }), (OobSelect, wide.into())])
            }
            Preset::RocRoller => {
                vec![(NumRecords, (1 << 31) - 100), (DataFormat, 4), (Format, 5), (OobSelect, (!wide).into())]
            }
            Preset::Scratch => typed(&[
                (NumRecords, u32::MAX.into()),
                // With `add_tid_enable`, gfx8 and gfx9 take these bits for the top of the stride.
                (DataFormat, if rules == Gfx7 { 4 } else { 0 }),
                (SwizzleEnable, 1),
                (AddTidEnable, 1),
                (ElementSize, 1),
                (IndexStride, if isa.wave().lanes() == 64 { 3 } else { 2 }),
                (OobSelect, if wide { 0 } else { 2 }),
            ]),
        };
        fields
            .into_iter()
            .fold(Self { family, bits: 0 }, |built, (field, value)| built.with(field, value).unwrap_or(built))
    }

    pub fn words(self) -> [u32; 4] {
        [0, 32, 64, 96].map(|shift| (self.bits >> shift) as u32)
    }

    /// 0 if the family lacks the field.
    #[inline]
    pub fn get(self, field: Field) -> u64 {
        field.place(self.family).map_or(0, |place| place.get(self.bits))
    }

    pub fn with(self, field: Field, value: u64) -> Result<Self, FieldError> {
        let field = field.place(self.family).ok_or(FieldError::Absent(FIELDS[field as usize].1))?;
        if value > field.max() {
            return Err(FieldError::Overflow { field, value });
        }
        Ok(Self { bits: field.set(self.bits, value), ..self })
    }

    /// With the base moved by `bytes`. It is an error to carry into the next field, as a plain 64-bit add would.
    pub fn advanced(self, bytes: i64) -> Result<Self, FieldError> {
        self.with(Field::BaseAddress, self.get(Field::BaseAddress).wrapping_add_signed(bytes))
    }

    /// This family's fields, from the lowest bit.
    pub fn fields(self) -> Vec<(Field, BitField)> {
        let mut fields: Vec<_> = FIELDS.iter().filter_map(|row| Some((row.0, row.0.place(self.family)?))).collect();
        sort_by_number(&mut fields, |(_, place)| place.low.into());
        fields
    }

    /// The format of format instructions, if the descriptor names a valid one.
    pub fn format(self) -> Option<Format> {
        Format::decode(
            self.family,
            (self.get(Field::Format) | self.get(Field::NumFormat) << 4 | self.get(Field::DataFormat)) as u32,
        )
    }

    /// A field's value in words, where the number alone does not say it.
    pub fn value_name(self, field: Field) -> Option<String> {
        use Field::*;
        let value = self.get(field) as usize;
        let wide = self.rules() == Gfx1250;
        let named = |names: &[&str]| names.get(value).map(|&name| name.to_owned());
        match field {
            DstSelX | DstSelY | DstSelZ | DstSelW => named(&["0", "1", "reserved", "reserved", "x", "y", "z", "w"]),
            NumFormat => named(&super::format::NUMBER_NAMES),
            DataFormat => Some(super::format::channels_name(value)),
            Format => Some(self.format().map_or("invalid".into(), |format| format.to_string())),
            StrideScale => named(&["x1", "x4", "x8", "x32"]),
            ElementSize => Some(format!("{} bytes", 2 << value)),
            IndexStride => Some(format!("{} indices", 8 << value)),
            SwizzleEnable if matches!(self.rules(), Gfx11 | Gfx12) => {
                named(&["off", "4 bytes", "reserved", "16 bytes"])
            }
            OobSelect if wide => named(&["bytes", "bytes, and within the record"]),
            OobSelect => named(&["index, and within the record", "index only", "only that it is not empty", "bytes"]),
            Type => Some(if value == 0 { "buffer" } else { "not a buffer" }.into()),
            _ => None,
        }
    }

    /// Assembly that builds it in the four SGPRs from `first`.
    pub fn instructions(self, first: u16) -> String {
        let lines = self.words().into_iter().zip(u32::from(first)..);
        lines.map(|(word, number)| format!("s_mov_b32 s{number}, {word:#010x}\n")).collect()
    }

    /// Whether every vector access fails for want of a format.
    #[inline]
    pub fn is_unbound(self) -> bool {
        match self.rules() {
            Gfx1250 => false,
            Gfx8 | Gfx9 | Gfx950 if self.get(Field::AddTidEnable) != 0 => false,
            _ => self.get(Field::DataFormat) | self.get(Field::Format) == 0,
        }
    }

    /// The set bits that are in no field.
    fn stray_bits(self) -> u128 {
        self.fields().iter().fold(self.bits, |bits, (_, place)| place.set(bits, 0))
    }

    /// What is probably not as its author meant.
    pub fn warnings(self) -> Vec<String> {
        if self.bits == 0 {
            return vec!["All four words are 0, so every access is out of range. It may not have been set yet.".into()];
        }
        let mut warnings = self.faults();
        let fits = |&&(family, _): &&(Family, &str)| Self { family, ..self }.faults().is_empty();
        let others: Vec<_> = COLUMNS.iter().filter(fits).map(|column| column.1).collect();
        if !warnings.is_empty() && !others.is_empty() {
            warnings.push(format!("It may be built for another generation: it is sound on {}.", others.join(", ")));
        }
        if self.get(Field::NumRecords) == 0 {
            warnings.push("num_records is 0, so the buffer is empty.".into());
        }
        warnings
    }

    fn faults(self) -> Vec<String> {
        let stray = self.stray_bits();
        let indexless = self.get(Field::Stride) == 0 && self.get(Field::AddTidEnable) == 0;
        let selects = matches!(self.rules(), Gfx10 | Gfx11 | Gfx12) && indexless;
        let unusual = [Field::Mtype, Field::Nv, Field::UserVmMode].iter().any(|&field| self.get(field) != 0);
        let faults = [
            (stray != 0, format!("Bit {} is set but belongs to no field on this target.", stray.trailing_zeros())),
            (self.get(Field::Type) != 0, "type is not 0, so this is no buffer descriptor.".into()),
            (self.is_unbound(), "The format is 0 (unbound), which puts every vector access out of range.".into()),
            (
                self.rules() == Gfx1250
                    && self.get(Field::Stride) != 0
                    && self.get(Field::NumRecords).is_multiple_of(128)
                    && self.get(Field::NumRecords) >> 39 != 0,
                "num_records is 512 GiB or more. Older targets keep dst_sel in those bits.".into(),
            ),
            (
                self.rules() == Gfx1250 && self.get(Field::SwizzleEnable) != 0 && indexless,
                "swizzle_enable is set with no stride. On gfx10 to gfx12 that bit is part of oob_select.".into(),
            ),
            (
                selects && self.get(Field::OobSelect) == 0,
                "oob_select 0 with a stride of 0 drops every access; 3 is the mode that checks bytes.".into(),
            ),
            (
                selects && self.get(Field::OobSelect) == 1,
                "oob_select 1 checks only the index, so no byte offset is out of range; 3 checks bytes.".into(),
            ),
            (
                unusual && self.bits >> 124 & 3 != 0,
                "Bits 125:124 are set, where gfx10 and later have oob_select.".into(),
            ),
        ];
        faults.into_iter().filter(|fault| fault.0).map(|fault| fault.1).collect()
    }
}
