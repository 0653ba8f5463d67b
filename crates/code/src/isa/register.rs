//! Registers, numbered the same way on every target.

/// Places in the one scalar file. Hardware codes move between generations (gfx11 swaps `m0` and `null`, and `ttmp0` is
/// 112 before gfx9); these do not. A name stands for the low register of its pair.
pub mod scalar {
    pub const VCC: u16 = 106;
    pub const TTMP0: u16 = 108;
    pub const M0: u16 = 124;
    pub const EXEC: u16 = 126;
    pub const FLAT_SCRATCH: u16 = 128;
    pub const XNACK_MASK: u16 = 130;
    pub const TBA: u16 = 132;
    pub const TMA: u16 = 134;
    /// Holds 0 or 1.
    pub const SCC: u16 = 136;
    /// The size of the file.
    pub const COUNT: usize = 137;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum File {
    /// SGPRs from 0, then the registers of [`scalar`].
    Scalar,
    Vector,
    Accumulator,
}

/// A run of consecutive 32-bit registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Registers {
    pub file: File,
    pub first: u16,
    pub count: u16,
}

/// Registers that an instruction uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub registers: Registers,
    pub reads: bool,
    pub writes: bool,
}

impl Registers {
    pub const fn scalar(first: u16, count: u16) -> Self {
        Self { file: File::Scalar, first, count }
    }

    pub const fn vector(first: u16, count: u16) -> Self {
        Self { file: File::Vector, first, count }
    }

    pub const fn indices(self) -> std::ops::Range<u16> {
        self.first..self.first + self.count
    }

    /// Each register on its own.
    pub fn each(self) -> impl Iterator<Item = Self> {
        self.indices().map(move |first| Self { first, count: 1, ..self })
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.file == other.file && self.first < other.first + other.count && other.first < self.first + self.count
    }
}

/// Registers with names of their own, as (name, first, count).
const NAMED: [(&str, u16, u16); 20] = {
    use scalar::*;
    [
        ("vcc", VCC, 2),
        ("vcc_lo", VCC, 1),
        ("vcc_hi", VCC + 1, 1),
        ("exec", EXEC, 2),
        ("exec_lo", EXEC, 1),
        ("exec_hi", EXEC + 1, 1),
        ("m0", M0, 1),
        ("flat_scratch", FLAT_SCRATCH, 2),
        ("flat_scratch_lo", FLAT_SCRATCH, 1),
        ("flat_scratch_hi", FLAT_SCRATCH + 1, 1),
        ("xnack_mask", XNACK_MASK, 2),
        ("xnack_mask_lo", XNACK_MASK, 1),
        ("xnack_mask_hi", XNACK_MASK + 1, 1),
        ("tba", TBA, 2),
        ("tba_lo", TBA, 1),
        ("tba_hi", TBA + 1, 1),
        ("tma", TMA, 2),
        ("tma_lo", TMA, 1),
        ("tma_hi", TMA + 1, 1),
        ("scc", SCC, 1),
    ]
};

impl Registers {
    /// A register that has a name rather than a number, such as `vcc` or `exec_lo`.
    pub fn by_name(name: &str) -> Option<Self> {
        NAMED.iter().find(|named| named.0 == name).map(|&(_, first, count)| Self::scalar(first, count))
    }

    pub fn name(self) -> Option<&'static str> {
        NAMED.iter().find(|&&(_, first, count)| self == Self::scalar(first, count)).map(|named| named.0)
    }

    /// The prefix of numbered registers and the first one's number: `("ttmp", 4)` for `ttmp[4:7]`.
    pub fn prefix_and_number(self) -> (&'static str, u16) {
        match self.file {
            File::Vector => ("v", self.first),
            File::Accumulator => ("a", self.first),
            File::Scalar if self.first >= scalar::TTMP0 => ("ttmp", self.first - scalar::TTMP0),
            File::Scalar => ("s", self.first),
        }
    }
}

/// As in assembly: `s4`, `v[2:3]`, `vcc_lo`.
impl std::fmt::Display for Registers {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.name(), self.prefix_and_number()) {
            (Some(name), _) => out.write_str(name),
            (_, (prefix, number)) if self.count == 1 => write!(out, "{prefix}{number}"),
            (_, (prefix, number)) => write!(out, "{prefix}[{number}:{}]", number + self.count - 1),
        }
    }
}

/// Reads what `Display` writes, in any case, without regard to a target's limits or alignment.
impl std::str::FromStr for Registers {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.to_ascii_lowercase().replace(' ', "");
        let numbered = |(prefix, file, base, size): (&str, File, u16, u16)| {
            let rest = name.strip_prefix(prefix)?;
            let range = rest.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(rest);
            let (first, last) = range.split_once(':').unwrap_or((range, range));
            let (first, last): (u16, u16) = (first.parse().ok()?, last.parse().ok()?);
            (first <= last && last < size).then(|| Self { file, first: base + first, count: last - first + 1 })
        };
        let files = [
            ("s", File::Scalar, 0, scalar::VCC),
            ("ttmp", File::Scalar, scalar::TTMP0, 16),
            ("v", File::Vector, 0, 1024),
            ("a", File::Accumulator, 0, 256),
        ];
        Self::by_name(&name)
            .or_else(|| files.into_iter().find_map(numbered))
            .ok_or_else(|| format!("`{text}` is not a register: write one like s4, s[8:9], v0, ttmp6, m0 or exec"))
    }
}
