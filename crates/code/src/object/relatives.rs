//! Processors that code objects name and Wavestep does not have. Their code is read as that of a relative.

use crate::isa::Target;

/// Each one's name, its `EF_AMDGPU_MACH`, and the nearest processor that Wavestep has.
const STRANGERS: [(&str, u8, &str); 9] = [
    ("gfx940", 0x40, "gfx942"),
    ("gfx941", 0x4b, "gfx942"),
    ("gfx1154", 0x57, "gfx1153"),
    ("gfx1170", 0x5d, "gfx1150"),
    ("gfx1171", 0x5e, "gfx1150"),
    ("gfx1172", 0x5c, "gfx1150"),
    ("gfx11-7-generic", 0x62, "gfx1150"),
    ("gfx12-5-generic", 0x5b, "gfx1250"),
    ("gfx1310", 0x50, "gfx1250"),
];
/// Lower numbers are of processors that Wavestep has, or of those before gfx7.
const FIRST_LATER_MACHINE: u8 = 0x40;

/// A target id, such as `gfx1170` or `gfx940:xnack+`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stranger(String);

impl Stranger {
    pub fn by_elf_machine(machine: u8) -> Option<Self> {
        let name = STRANGERS.iter().find(|it| it.1 == machine).map(|it| it.0.to_owned());
        (machine >= FIRST_LATER_MACHINE).then(|| Self(name.unwrap_or_else(|| format!("processor number {machine:#x}"))))
    }

    /// The one in a name such as `hipv4-amdgcn-amd-amdhsa--gfx1170`.
    pub fn by_triple(triple: &str) -> Option<Self> {
        let this = Self(triple[triple.find("gfx")?..].trim().to_owned());
        let is_plain = this.0.len() < 60 && this.0.bytes().all(|byte| byte.is_ascii_graphic());
        let is_later = this.name().starts_with("gfx1") && this.name().len() >= "gfx1000".len();
        (is_plain && this.name().parse::<Target>().is_err() && (is_later || this.nearest().is_some())).then_some(this)
    }

    pub fn name(&self) -> &str {
        self.0.split([':', '+']).next().unwrap_or_default()
    }

    pub fn nearest(&self) -> Option<Target> {
        STRANGERS.iter().find(|it| it.0 == self.name())?.2.parse().ok()
    }

    /// gfx940 and gfx941 came before gfx942 and have its instructions, so nobody need choose their relative.
    pub fn successor(&self) -> Option<Target> {
        self.nearest().filter(|_| self.name().starts_with("gfx9")).map(|nearest| self.as_target(nearest))
    }

    /// The relative with this one's features, if it has them.
    pub fn as_target(&self, relative: Target) -> Target {
        format!("{}{}", relative.name(), &self.0[self.name().len()..]).parse().unwrap_or(relative.processor.into())
    }

    pub fn warning(&self, relative: Target) -> String {
        let (name, relative) = (self.name(), relative.name());
        format!(
            "this code is for {name}, and is read as its relative {relative}: where the two differ, it is read wrongly"
        )
    }
}

/// The target that code object version 2 gives as three numbers. On gfx9 an odd stepping means XNACK.
pub fn target_of_version(version: [u32; 3]) -> Option<Target> {
    let name = match version {
        [8, 0, 0] => "gfx802".into(),
        [8, 0, 4] => "gfx803".into(),
        [9, 0, stepping @ (1 | 3 | 5 | 7)] => format!("gfx90{}:xnack+", stepping - 1),
        [major, minor @ 0..16, stepping @ 0..16] => format!("gfx{major}{minor:x}{stepping:x}"),
        _ => return None,
    };
    name.parse().ok()
}

/// The target in a name such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+`, or code object version 3's `gfx906+xnack`.
pub fn target_of_triple(triple: &str) -> Option<Target> {
    let id = &triple[triple.find("gfx").or_else(|| triple.find("--").map(|at| at + 2))?..];
    let processor = || id.split([':', '+']).next()?.parse().ok();
    id.parse().ok().or_else(processor).or_else(|| Stranger::by_triple(id)?.successor())
}
