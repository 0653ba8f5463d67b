//! Which lanes of an LDS instruction are served together, and how many cycles the banks take for them.

use super::access::LaneSpan;
use crate::analysis::ones;
use crate::isa::info::{Class, Pattern, Unit};
use crate::isa::{Instruction, LdsBanks};

/// Among 32 lanes, a bit for each lane of each group.
type Groups = &'static [u32];

const BY_32: Groups = &[u32::MAX];
const BY_16: Groups = &[0xffff, 0xffff_0000];
const BY_8: Groups = &[0xff, 0xff00, 0xff_0000, 0xff00_0000];
const CROSSED_8: Groups = &[0x00f0_000f, 0x000f_00f0, 0xf000_0f00, 0x0f00_f000];
const CROSSED_16: Groups = &[0x0ff0_f00f, 0xf00f_0ff0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BankRule {
    /// Each is a dword wide.
    pub banks: u32,
    /// What a lane's address must be a multiple of, for the rule to hold.
    pub alignment: u32,
    /// How many addresses a lane has. Each is an access of its own.
    pub parts: u8,
    pub is_inferred: bool,
    pub is_store: bool,
    groups: Groups,
    lanes: u32,
}

/// What the banks make of one run.
#[derive(Clone, Copy, Debug, Default)]
pub struct BankCycles {
    pub cycles: u32,
    /// Those beyond one for each group.
    pub conflicts: u32,
    /// Those of the slowest group.
    pub ways: u32,
    /// Whether two lanes of a group have one dword.
    pub has_repeats: bool,
}

/// The groups, the number of banks, and whether both are documented or measured.
fn plain_rule(chip: LdsBanks, is_store: bool, dwords: u32) -> Option<(Groups, u32, bool)> {
    use LdsBanks::*;
    let is = |chips: &[LdsBanks]| chips.contains(&chip);
    Some(match (is_store, dwords, chip) {
        (_, _, Unknown) | (false, 3, Gcn | Gfx90a) => return None,
        (false, 1, _) => (BY_32, 32, is(&[Gfx90a, Gfx942, Gfx1100, Gfx12])),
        (false, 2, Gfx950) => (BY_32, 64, true),
        (false, 2, _) => (BY_16, 32, is(&[Gfx942, Gfx1100, Gfx12])),
        (false, 3 | 4, Gfx12) => (BY_8, 32, dwords == 4),
        (false, 3, _) => (CROSSED_8, 32, is(&[Gfx950])),
        (false, 4, Gfx950) => (CROSSED_16, 64, true),
        (false, 4, _) => (CROSSED_8, 32, is(&[Gfx942, Gfx1100])),
        (true, 1, _) => (BY_32, 32, is(&[Gfx942, Gfx1100, Gfx12])),
        (true, 2, _) => (BY_16, 32, is(&[Gfx950])),
        (true, 4, _) => (BY_8, 32, is(&[Gfx942])),
        _ => return None,
    })
}

impl BankRule {
    /// `None` unless it is a load or a store of the LDS unit for which some source has the rule.
    pub fn of(instruction: &Instruction) -> Option<Self> {
        let (info, isa) = (instruction.info(), instruction.isa());
        let is_plain = info.unit == Unit::Ds && matches!(info.class, Class::Load | Class::Store);
        let memory = info.memory.filter(|_| is_plain && isa.wave() == isa.target().default_wave())?;
        let (chip, bytes, is_store) =
            (isa.target().processor.lds_banks(), memory.element.bytes, info.class == Class::Store);
        let (groups, banks, is_known) = plain_rule(chip, is_store, bytes.div_ceil(4))?;
        let (parts, is_known) = match (memory.pattern, chip) {
            (Pattern::Plain, _) => (1, is_known && bytes >= 4),
            (Pattern::ByLane | Pattern::Transposed { .. }, _) => (1, false),
            (Pattern::TwoAddresses { .. }, LdsBanks::Gfx950) if bytes == 8 && !is_store => return None,
            (Pattern::TwoAddresses { .. }, _) => (2, chip == LdsBanks::Gfx942 && bytes == 8 && !is_store),
            _ => return None,
        };
        let (alignment, lanes) = (bytes.next_power_of_two(), isa.wave().lanes() as u32);
        Some(Self { banks, alignment, parts, is_inferred: !is_known, is_store, groups, lanes })
    }

    /// The lanes of each group, in the order in which they are served.
    pub fn groups(&self) -> impl Iterator<Item = u64> + use<> {
        let groups = self.groups;
        (0..self.lanes).step_by(32).flat_map(move |first| groups.iter().map(move |&lanes| u64::from(lanes) << first))
    }

    /// The bytes from one bank to the same bank again.
    pub fn row_bytes(&self) -> u64 {
        4 * u64::from(self.banks)
    }

    /// For aligned spans, each at the address that `place` gives for its own.
    pub fn cycles(&self, spans: &[LaneSpan], place: impl Fn(u64) -> u64) -> BankCycles {
        // An aligned access covers whole neighbouring banks, so its first stands for them all.
        let (mut total, mut dwords) = (BankCycles::default(), [0; 64]);
        for part in 0..self.parts {
            let mut active = 0;
            for span in spans.iter().filter(|span| span.part == part) {
                dwords[usize::from(span.lane)] = place(span.address) / 4;
                active |= 1 << span.lane;
            }
            for group in self.groups() {
                let (mut in_bank, mut cycles) = ([0_u64; 64], 1);
                for lane in ones(group & active) {
                    let others = &mut in_bank[(dwords[lane] & u64::from(self.banks - 1)) as usize];
                    if ones(*others).any(|other| dwords[other] == dwords[lane]) {
                        total.has_repeats = true;
                    } else {
                        *others |= 1 << lane;
                        cycles = cycles.max(others.count_ones());
                    }
                }
                (total.cycles, total.conflicts) = (total.cycles + cycles, total.conflicts + cycles - 1);
                total.ways = total.ways.max(cycles);
            }
        }
        total
    }
}
