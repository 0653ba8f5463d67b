//! Reads `encodings.txt`, to name the bits that LLVM's answers change.

use std::fmt;

/// In the order that ranges in `encodings.txt` follow, each with the starts of its processors' names.
pub const FAMILIES: [(&str, &[&str]); 13] = [
    ("gfx7", &["gfx7"]),
    ("gfx8", &["gfx8"]),
    ("gfx9", &["gfx9"]),
    ("gfx908", &["gfx908"]),
    ("gfx90a", &["gfx90a"]),
    ("gfx942", &["gfx94", "gfx9-4"]),
    ("gfx950", &["gfx95"]),
    ("gfx101", &["gfx10"]),
    ("gfx103", &["gfx103", "gfx10-3"]),
    ("gfx11", &["gfx11"]),
    ("gfx115", &["gfx115"]),
    ("gfx12", &["gfx12"]),
    ("gfx1250", &["gfx125"]),
];

/// The processor's place in [`FAMILIES`].
pub fn family_of(processor: &str) -> Option<usize> {
    FAMILIES.iter().rposition(|(_, starts)| starts.iter().any(|start| processor.starts_with(start)))
}

/// Bit positions, from a value's lowest bit up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bits(pub Vec<u32>);

impl Bits {
    fn parse(text: &str) -> Self {
        let range = |part: &str| {
            let (high, low) = part.split_once(':').unwrap_or((part, part));
            number(low)..=number(high)
        };
        Self(text.split('+').flat_map(range).collect())
    }

    pub fn mask(&self) -> u128 {
        self.0.iter().map(|bit| 1 << bit).sum()
    }

    pub fn read(&self, from: u128) -> u32 {
        self.0.iter().enumerate().map(|(place, bit)| u32::from(from >> bit & 1 == 1) << place).sum()
    }

    pub fn place(&self, value: u32) -> u128 {
        self.0.iter().enumerate().map(|(place, bit)| u128::from(value >> place & 1) << bit).sum()
    }
}

impl fmt::Display for Bits {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.0.chunk_by(|low, high| low + 1 == *high).map(|run| match run {
            [low, .., high] => format!("{high}:{low}"),
            _ => run[0].to_string(),
        });
        out.write_str(&parts.collect::<Vec<_>>().join("+"))
    }
}

fn number(text: &str) -> u32 {
    text.parse().unwrap_or_else(|_| panic!("`{text}` in encodings.txt is not a number"))
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub bits: Bits,
    pub is_operand: bool,
    pub scale: u32,
    pub default: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Encoding {
    pub name: String,
    pub format: String,
    pub words: usize,
    pub fixed_mask: u128,
    pub fixed_bits: u128,
    pub fields: Vec<Field>,
}

impl Encoding {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn mask_of(&self, name: &str) -> u128 {
        self.field(name).map_or(0, |field| field.bits.mask())
    }

    fn add(&mut self, field: Field) {
        self.fields.retain(|old| old.name != field.name);
        self.fields.push(field);
    }

    fn add_item(&mut self, item: &str, earlier: &[Encoding]) {
        let (item, value) = item.split_once('=').map_or((item, 0), |(item, value)| (item, number(value)));
        if let Some(name) = item.strip_prefix('&') {
            let other = earlier.iter().rfind(|other| other.name == name).expect("an include follows its entry");
            self.fixed_mask |= other.fixed_mask;
            self.fixed_bits |= other.fixed_bits;
            other.fields.iter().for_each(|field| self.add(field.clone()));
        } else if let Some((name, bits)) = item.trim_end_matches('!').split_once('@') {
            let (bits, scale) = bits.split_once('*').map_or((bits, 1), |(bits, scale)| (bits, number(scale)));
            let (is_operand, name) = (name.starts_with('$'), name.trim_start_matches('$').into());
            self.add(Field { name, bits: Bits::parse(bits), is_operand, scale, default: value });
        } else {
            self.fixed_mask |= Bits::parse(item).mask();
            self.fixed_bits |= Bits::parse(item).place(value);
        }
    }
}

/// The encodings of one family, those with the most fixed bits first.
pub fn encodings(text: &str, family: usize) -> Vec<Encoding> {
    let place = |name: &str| FAMILIES.iter().position(|(family, _)| *family == name).unwrap_or(FAMILIES.len());
    let mut found: Vec<Encoding> = Vec::new();
    for entry in text.replace("\n ", " ").lines().filter(|line| !line.starts_with('#')) {
        let [name, families, format, words, ref items @ ..] = entry.split_whitespace().collect::<Vec<_>>()[..] else {
            continue;
        };
        let (first, last) = families.split_once("..").unwrap_or((families, families));
        if (place(first)..=place(last)).contains(&family) {
            let mut encoding = Encoding {
                name: name.into(),
                format: format.into(),
                words: number(words) as usize,
                ..Default::default()
            };
            items.iter().for_each(|item| encoding.add_item(item, &found));
            found.push(encoding);
        }
    }
    found.retain(|encoding| encoding.format != "-");
    found.sort_by_key(|encoding| encoding.fixed_mask.count_zeros());
    found
}
