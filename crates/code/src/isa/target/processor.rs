//! The processors that LLVM 22 knows.

use super::costs::LdsBanks;
use super::family::Family;

/// One processor name of LLVM 22.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Processor {
    pub name: &'static str,
    pub family: Family,
    /// `EF_AMDGPU_MACH` in a code object's flags.
    pub elf_machine: u8,
    /// Major, minor and stepping, as the `.amdgcn.gfx_generation_*` symbols give them.
    pub version: [u8; 3],
    pub supports_xnack: bool,
    pub supports_sramecc: bool,
}

const NEITHER: (bool, bool) = (false, false);
const XNACK: (bool, bool) = (true, false);
const BOTH: (bool, bool) = (true, true);

const fn processor(name: &'static str, family: Family, machine: u8, version: [u8; 3], has: (bool, bool)) -> Processor {
    Processor { name, family, elf_machine: machine, version, supports_xnack: has.0, supports_sramecc: has.1 }
}

static PROCESSORS: [Processor; Processor::COUNT] = [
    processor("gfx700", Family::Gfx7, 0x22, [7, 0, 0], NEITHER),
    processor("gfx701", Family::Gfx7, 0x23, [7, 0, 1], NEITHER),
    processor("gfx702", Family::Gfx7, 0x24, [7, 0, 2], NEITHER),
    processor("gfx703", Family::Gfx7, 0x25, [7, 0, 3], NEITHER),
    processor("gfx704", Family::Gfx7, 0x26, [7, 0, 4], NEITHER),
    processor("gfx705", Family::Gfx7, 0x3b, [7, 0, 5], NEITHER),
    processor("gfx801", Family::Gfx8, 0x28, [8, 0, 1], XNACK),
    processor("gfx802", Family::Gfx8, 0x29, [8, 0, 2], NEITHER),
    processor("gfx803", Family::Gfx8, 0x2a, [8, 0, 3], NEITHER),
    processor("gfx805", Family::Gfx8, 0x3c, [8, 0, 5], NEITHER),
    processor("gfx810", Family::Gfx8, 0x2b, [8, 1, 0], XNACK),
    processor("gfx9-generic", Family::Gfx9, 0x51, [9, 0, 0], XNACK),
    processor("gfx900", Family::Gfx9, 0x2c, [9, 0, 0], XNACK),
    processor("gfx902", Family::Gfx9, 0x2d, [9, 0, 2], XNACK),
    processor("gfx904", Family::Gfx9, 0x2e, [9, 0, 4], XNACK),
    processor("gfx909", Family::Gfx9, 0x31, [9, 0, 9], XNACK),
    processor("gfx90c", Family::Gfx9, 0x32, [9, 0, 12], XNACK),
    processor("gfx906", Family::Gfx9, 0x2f, [9, 0, 6], BOTH),
    processor("gfx908", Family::Gfx908, 0x30, [9, 0, 8], BOTH),
    processor("gfx90a", Family::Gfx90a, 0x3f, [9, 0, 10], BOTH),
    processor("gfx9-4-generic", Family::Gfx942, 0x5f, [9, 4, 0], BOTH),
    processor("gfx942", Family::Gfx942, 0x4c, [9, 4, 2], BOTH),
    processor("gfx950", Family::Gfx950, 0x4f, [9, 5, 0], BOTH),
    processor("gfx10-1-generic", Family::Gfx101, 0x52, [10, 1, 0], XNACK),
    processor("gfx1010", Family::Gfx101, 0x33, [10, 1, 0], XNACK),
    processor("gfx1011", Family::Gfx101, 0x34, [10, 1, 1], XNACK),
    processor("gfx1012", Family::Gfx101, 0x35, [10, 1, 2], XNACK),
    processor("gfx1013", Family::Gfx101, 0x42, [10, 1, 3], XNACK),
    processor("gfx10-3-generic", Family::Gfx103, 0x53, [10, 3, 0], NEITHER),
    processor("gfx1030", Family::Gfx103, 0x36, [10, 3, 0], NEITHER),
    processor("gfx1031", Family::Gfx103, 0x37, [10, 3, 1], NEITHER),
    processor("gfx1032", Family::Gfx103, 0x38, [10, 3, 2], NEITHER),
    processor("gfx1033", Family::Gfx103, 0x39, [10, 3, 3], NEITHER),
    processor("gfx1034", Family::Gfx103, 0x3e, [10, 3, 4], NEITHER),
    processor("gfx1035", Family::Gfx103, 0x3d, [10, 3, 5], NEITHER),
    processor("gfx1036", Family::Gfx103, 0x45, [10, 3, 6], NEITHER),
    processor("gfx11-generic", Family::Gfx11, 0x54, [11, 0, 3], NEITHER),
    processor("gfx1100", Family::Gfx11, 0x41, [11, 0, 0], NEITHER),
    processor("gfx1101", Family::Gfx11, 0x46, [11, 0, 1], NEITHER),
    processor("gfx1102", Family::Gfx11, 0x47, [11, 0, 2], NEITHER),
    processor("gfx1103", Family::Gfx11, 0x44, [11, 0, 3], NEITHER),
    processor("gfx1150", Family::Gfx115, 0x43, [11, 5, 0], NEITHER),
    processor("gfx1151", Family::Gfx115, 0x4a, [11, 5, 1], NEITHER),
    processor("gfx1152", Family::Gfx115, 0x55, [11, 5, 2], NEITHER),
    processor("gfx1153", Family::Gfx115, 0x58, [11, 5, 3], NEITHER),
    processor("gfx12-generic", Family::Gfx12, 0x59, [12, 0, 0], NEITHER),
    processor("gfx1200", Family::Gfx12, 0x48, [12, 0, 0], NEITHER),
    processor("gfx1201", Family::Gfx12, 0x4e, [12, 0, 1], NEITHER),
    processor("gfx1250", Family::Gfx1250, 0x49, [12, 5, 0], BOTH),
    processor("gfx1251", Family::Gfx1250, 0x5a, [12, 5, 1], BOTH),
];

/// Product names that LLVM accepts for the oldest processors.
const CODE_NAMES: [(&str, &str); 13] = [
    ("kaveri", "gfx700"),
    ("hawaii", "gfx701"),
    ("kabini", "gfx703"),
    ("mullins", "gfx703"),
    ("bonaire", "gfx704"),
    ("carrizo", "gfx801"),
    ("iceland", "gfx802"),
    ("tonga", "gfx802"),
    ("fiji", "gfx803"),
    ("polaris10", "gfx803"),
    ("polaris11", "gfx803"),
    ("tongapro", "gfx805"),
    ("stoney", "gfx810"),
];

impl Processor {
    pub const COUNT: usize = 50;

    /// Its place in [`Processor::all`].
    pub fn index(&self) -> usize {
        PROCESSORS.iter().position(|other| std::ptr::eq(self, other)).unwrap_or_default()
    }

    pub fn all() -> &'static [Processor] {
        &PROCESSORS
    }

    pub fn by_name(name: &str) -> Option<&'static Processor> {
        let name = CODE_NAMES.iter().find(|(code, _)| code.eq_ignore_ascii_case(name)).map_or(name, |(_, gfx)| gfx);
        PROCESSORS.iter().find(|processor| processor.name.eq_ignore_ascii_case(name))
    }

    pub fn by_elf_machine(machine: u8) -> Option<&'static Processor> {
        PROCESSORS.iter().find(|processor| processor.elf_machine == machine)
    }

    pub fn is_generic(&self) -> bool {
        self.name.ends_with("-generic")
    }

    // What follows sets single processors apart from their families.

    /// How many VGPRs one SIMD has, at the default wave size.
    pub fn vgprs_in_simd(&self) -> u32 {
        if self.has_large_vgpr_file() { 1536 } else { self.family.features().vgprs_in_simd }
    }

    /// The step in which a wave of the default size gets them.
    pub fn vgpr_granule(&self) -> u32 {
        if self.has_large_vgpr_file() { 24 } else { self.family.features().compute_unit.vgpr_granule }
    }

    fn has_large_vgpr_file(&self) -> bool {
        matches!(self.name, "gfx1100" | "gfx1101" | "gfx1151" | "gfx1200" | "gfx1201")
    }

    pub fn lds_banks(&self) -> LdsBanks {
        match self.name {
            "gfx1100" => LdsBanks::Gfx1100,
            // The first four have 16 banks, and the last runs on two families whose groups differ.
            "gfx702" | "gfx703" | "gfx705" | "gfx810" | "gfx9-4-generic" => LdsBanks::Unknown,
            _ => self.family.features().lds_banks,
        }
    }

    /// How many SGPRs every kernel must allocate, on the two chips with LLVM's `SGPRInitBug`.
    pub fn fixed_sgprs(&self) -> Option<u32> {
        matches!(self.name, "gfx802" | "gfx805").then_some(96)
    }

    pub fn packs_d16_images(&self) -> bool {
        self.family.features().packed_d16_images || self.name == "gfx810"
    }

    /// Whether `s_setreg_imm32_b32` to MODE also takes the VGPR-MSB mode from bits 19:12 of its constant, whatever
    /// field it names. This is LLVM's `FeatureSetregVGPRMSBFixup`, which gfx1251 lacks.
    pub fn setreg_sets_vgpr_msb(&self) -> bool {
        self.name == "gfx1250"
    }

    /// Whether code for this generic processor runs on `chip`. `gfx11-generic` covers two families.
    pub fn covers(&self, chip: &Self) -> bool {
        self.is_generic() && (self.family == chip.family || self.version[0] == 11 && chip.version[0] == 11)
    }
}
