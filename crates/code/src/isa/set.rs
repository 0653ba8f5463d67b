//! An instruction set: a target at one wave size.

use std::fmt;
use std::sync::OnceLock;

use super::table::Table;
use super::{Family, Features, Form, Instruction, Processor, Stepping, Target, TargetError, WaveSize, sample, source};

/// All that decoding and encoding depend on. It is cheap to copy, and loads its table on first use.
#[derive(Clone, Copy)]
pub struct Isa {
    target: Target,
    wave: WaveSize,
    table: &'static OnceLock<Table>,
}

impl Isa {
    pub fn new(target: Target, wave: WaveSize) -> Result<Self, TargetError> {
        static TABLES: [[OnceLock<Table>; 4]; Processor::COUNT] =
            [const { [const { OnceLock::new() }; 4] }; Processor::COUNT];
        if !target.supports(wave) {
            return Err(TargetError::UnsupportedWave(target.name(), wave.lanes()));
        }
        let variant = usize::from(wave == WaveSize::Wave64) + 2 * usize::from(target.has_sram_ecc());
        Ok(Self { target, wave, table: &TABLES[target.processor.index()][variant] })
    }

    /// The same instructions on another revision of the chip.
    pub fn with_stepping(self, stepping: Stepping) -> Self {
        Self { target: Target { stepping, ..self.target }, ..self }
    }

    pub fn target(self) -> Target {
        self.target
    }

    pub fn wave(self) -> WaveSize {
        self.wave
    }

    pub fn family(self) -> Family {
        self.target.family()
    }

    #[inline(always)]
    pub fn features(self) -> &'static Features {
        self.target.features()
    }

    /// How many SGPRs a lane mask takes.
    pub fn mask_dwords(self) -> u16 {
        (self.wave.lanes() / 32) as u16
    }

    /// Whether a run of VGPRs or AGPRs must start at an even one.
    pub fn aligns_vgprs(self) -> bool {
        self.features().aligned_vgpr_tuples
    }

    pub fn has_inline(self, code: u8) -> bool {
        source::has_inline(self, code)
    }

    pub fn has_literal64(self) -> bool {
        self.features().literal64
    }

    pub(super) fn table(self) -> &'static Table {
        // Targets share a table if they differ only in what no instruction's form or effects depend on.
        self.table.get_or_init(|| {
            let sramecc = self.target.processor.supports_sramecc.then(|| self.target.has_sram_ecc());
            Table::load(Self { target: Target { sramecc, ..self.target.processor.into() }, ..self })
        })
    }

    /// The forms of a mnemonic (without suffix) or of an alias, in the order that an assembler should try them.
    pub fn forms(self, name: &str) -> &'static [Form] {
        self.table().by_name.get(name).copied().unwrap_or_default()
    }

    /// In alphabetical order, without aliases.
    pub fn mnemonics(self) -> impl Iterator<Item = &'static str> {
        self.table().forms.chunk_by(|a, b| a.name == b.name).map(|forms| forms[0].name)
    }

    /// One sample instruction for each form of each mnemonic of the target, sorted by mnemonic. Those of VOPD are
    /// pairs, whose other half is a move.
    pub fn samples(self) -> impl Iterator<Item = Instruction> {
        self.table().forms.iter().filter_map(sample::of)
    }

    pub fn samples_of(self, name: &str) -> impl Iterator<Item = Instruction> + use<> {
        self.forms(name).iter().filter_map(sample::of)
    }

    /// The name of a `hwreg`, `sendmsg` or `format` number.
    pub fn name_of(self, kind: &str, value: u32) -> Option<&'static str> {
        self.table()
            .names
            .iter()
            .find(|name| name.value == value && name.kind == kind && !name.input_only)
            .map(|name| name.text)
    }

    /// All names of one such kind, with their numbers.
    pub fn names(self, kind: &str) -> impl Iterator<Item = (&'static str, u32)> + Clone {
        self.table().names.iter().filter(move |name| name.kind == kind).map(|name| (name.text, name.value))
    }
}

impl PartialEq for Isa {
    fn eq(&self, other: &Self) -> bool {
        (self.target, self.wave) == (other.target, other.wave)
    }
}

impl Eq for Isa {}

impl fmt::Debug for Isa {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} wave{}", self.target, self.wave.lanes())
    }
}
