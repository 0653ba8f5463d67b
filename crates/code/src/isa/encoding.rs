//! The bit layout of each encoding, from `tables/encodings.txt`.

use super::Family;
use super::bits::{Bits, number};
use crate::order::sort_by_number;

/// The encoding families of the manuals. gfx12's VBUFFER is `Mubuf` or `Mtbuf`, and its VIMAGE and VSAMPLE are `Image`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Format {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    #[default]
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vopd,
    Interp,
    LdsDirect,
    Ds,
    Flat,
    Global,
    Scratch,
    Mubuf,
    Mtbuf,
    Image,
    Export,
}

impl Format {
    fn by_name(name: &str) -> Option<Self> {
        Some(match name {
            "sop1" => Self::Sop1,
            "sop2" => Self::Sop2,
            "sopc" => Self::Sopc,
            "sopk" => Self::Sopk,
            "sopp" => Self::Sopp,
            "smem" => Self::Smem,
            "vop1" => Self::Vop1,
            "vop2" => Self::Vop2,
            "vopc" => Self::Vopc,
            "vop3" => Self::Vop3,
            "vop3p" => Self::Vop3p,
            "vopd" => Self::Vopd,
            "interp" => Self::Interp,
            "ldsdir" => Self::LdsDirect,
            "ds" => Self::Ds,
            "flat" => Self::Flat,
            "global" => Self::Global,
            "scratch" => Self::Scratch,
            "mubuf" => Self::Mubuf,
            "mtbuf" => Self::Mtbuf,
            "image" => Self::Image,
            "export" => Self::Export,
            _ => return None,
        })
    }

    pub fn is_vector_alu(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc | Self::Vop3 | Self::Vop3p | Self::Vopd)
    }

    pub fn is_scalar_alu(self) -> bool {
        matches!(self, Self::Sop1 | Self::Sop2 | Self::Sopc | Self::Sopk | Self::Sopp)
    }
}

/// The extra word that a vector ALU instruction may carry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Extension {
    #[default]
    None,
    Sdwa,
    Dpp16,
    Dpp8,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FieldLayout {
    pub name: &'static str,
    pub bits: Bits,
    /// What a register number in the field is multiplied by.
    pub scale: u32,
    pub default: u32,
    /// Whether it changes the meaning even of an instruction that does not list it.
    pub significant: bool,
}

#[derive(Debug, Default)]
pub struct Encoding {
    pub name: &'static str,
    /// The name without `.dpp`, `.dpp8` or `.sdwa`: the encoding whose opcodes this one shares.
    pub base: &'static str,
    pub format: Format,
    pub extension: Extension,
    /// Without a literal, or an image's further addresses.
    pub words: u8,
    pub fixed_mask: u128,
    pub fixed_bits: u128,
    pub fields: Vec<FieldLayout>,
    // These are among the fields too, but needed for each instruction that is decoded.
    pub opcode: Bits,
    pub extra_words: Bits,
    pub fetch_inactive: Bits,
    is_fragment: bool,
}

impl Encoding {
    /// All bits of its own words.
    #[inline]
    pub fn mask(&self) -> u128 {
        u128::MAX >> (128 - 32 * u32::from(self.words))
    }

    pub fn field(&self, name: &str) -> Option<&FieldLayout> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// Empty if there is no such field.
    pub fn bits(&self, name: &str) -> Bits {
        self.field(name).map(|field| field.bits).unwrap_or_default()
    }

    /// The bit that goes with an operand's field, such as `src0.neg`.
    pub fn companion(&self, operand: &str, kind: &str) -> Bits {
        let is_it = |field: &&FieldLayout| {
            field.name.strip_prefix(operand).and_then(|rest| rest.strip_prefix('.')) == Some(kind)
        };
        self.fields.iter().find(is_it).map(|field| field.bits).unwrap_or_default()
    }

    fn add(&mut self, field: FieldLayout) {
        self.fields.retain(|old| old.name != field.name);
        self.fields.push(field);
    }

    fn add_item(&mut self, item: &'static str, earlier: &[Encoding]) {
        let (item, value) = item.split_once('=').map_or((item, 0), |(item, value)| (item, number(value)));
        if let Some(name) = item.strip_prefix('&') {
            let other = earlier.iter().rfind(|other| other.name == name).expect("an include follows its entry");
            self.fixed_mask |= other.fixed_mask;
            self.fixed_bits |= other.fixed_bits;
            other.fields.iter().for_each(|field| self.add(*field));
        } else if let Some((name, bits)) = item.trim_matches(['$', '!']).split_once('@') {
            let (bits, scale) = bits.split_once('*').map_or((bits, 1), |(bits, scale)| (bits, number(scale)));
            self.add(FieldLayout {
                name,
                bits: Bits::parse(bits),
                scale,
                default: value,
                significant: item.ends_with('!'),
            });
        } else {
            self.fixed_mask |= Bits::parse(item).mask();
            self.fixed_bits |= Bits::parse(item).place(value);
        }
    }

    fn new(name: &'static str, format: &str, words: &str) -> Self {
        let (base, extension) = match name.rsplit_once('.') {
            Some((base, "sdwa")) => (base, Extension::Sdwa),
            Some((base, "dpp")) => (base, Extension::Dpp16),
            Some((base, "dpp8")) => (base, Extension::Dpp8),
            _ => (name, Extension::None),
        };
        let format = Format::by_name(format);
        Self {
            name,
            base,
            extension,
            words: number(words) as u8,
            format: format.unwrap_or_default(),
            is_fragment: format.is_none(),
            ..Self::default()
        }
    }
}

/// The encodings of a family, those with the most fixed bits first.
pub fn load(family: Family) -> Vec<Encoding> {
    let place = |name: &str| Family::ALL.iter().position(|family| family.features().name == name).unwrap_or(usize::MAX);
    let mut found: Vec<Encoding> = Vec::new();
    let mut applies = false;
    for line in include_str!("tables/encodings.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut items = line.split_ascii_whitespace();
        if !line.starts_with(' ') {
            let [name, families, format, words] = std::array::from_fn(|_| items.next().unwrap_or_default());
            let (first, last) = families.split_once("..").unwrap_or((families, families));
            applies = (place(first)..=place(last)).contains(&(family as usize));
            found.extend(applies.then(|| Encoding::new(name, format, words)));
        }
        if let Some((encoding, earlier)) = found.split_last_mut().filter(|_| applies) {
            items.for_each(|item| encoding.add_item(item, earlier));
        }
    }
    found.retain(|encoding| !encoding.is_fragment);
    for encoding in &mut found {
        [encoding.opcode, encoding.extra_words, encoding.fetch_inactive] =
            ["op", "nsa", "fi"].map(|name| encoding.bits(name));
    }
    sort_by_number(&mut found, |encoding| encoding.fixed_mask.count_zeros().into());
    found
}
