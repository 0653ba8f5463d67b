//! Which lanes of which registers hold undefined values.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::register_set::RegisterSet;
use crate::analysis::checks::finding::Moment;
use crate::analysis::instruction_info::{HIGH, InstructionInfo, LOW, WHOLE, bits_of_halves};
use crate::analysis::ones;
use crate::isa::{File, Registers, scalar};

/// The bits in which a value would differ, had the wave started with other junk in its registers. There are two such
/// other runs, and the junk of one is the complement of the other's.
pub type Difference = [u32; 2];

/// The first read of something that nothing had written.
#[derive(Debug)]
pub struct FirstRead {
    pub at: Moment,
    pub inst: Rc<InstructionInfo>,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Register {
        register: Registers,
        /// Where only some of the lanes had not been written, the one that matters.
        lane: Option<usize>,
        /// Whether one half of it had been written.
        is_half: bool,
    },
    Lds(u64),
    Scratch {
        lane: u8,
        offset: u32,
    },
}

/// A value that was computed from junk.
pub type Taint = (Difference, Rc<FirstRead>);

/// Of one register: the lanes whose low half is undefined, and those whose high half is.
pub type Masks = [u64; 2];

/// The lanes in which any of these halves is undefined.
#[inline]
pub fn in_halves([low, high]: Masks, halves: u8) -> u64 {
    (if halves & LOW != 0 { low } else { 0 }) | if halves & HIGH != 0 { high } else { 0 }
}

/// How each lane of a register differs, by run and by lane.
pub type Differences = [[u32; 64]; 2];

/// Of these lanes, those in whose halves anything differs.
#[inline]
pub fn differing_halves([first, second]: &Differences, lanes: u64) -> Masks {
    // Junk mostly reaches every bit of every lane.
    let count = lanes.trailing_ones() as usize;
    let has_equal_half =
        |(first, second): (&u32, &u32)| ((first | second) & 0xffff == 0) | ((first | second) >> 16 == 0);
    if count >= 32 && count == lanes.count_ones() as usize {
        let equal: u32 = first[..count].iter().zip(second).map(|it| u32::from(has_equal_half(it))).sum();
        if equal == 0 {
            return [lanes; 2];
        }
    }
    ones(lanes).fold([0; 2], |[low, high], lane| {
        let bits = first[lane] | second[lane];
        [low | u64::from(bits & 0xffff != 0) << lane, high | u64::from(bits >> 16 != 0) << lane]
    })
}

/// One wave's registers. A scalar register has lane 0 only.
#[derive(Clone)]
pub struct Taints {
    /// Those that are wholly defined, as nearly all in use are.
    pub defined: RegisterSet,
    /// For each file and each other register. Nothing has written those past the end.
    undefined: [Vec<Masks>; 3],
    pub all_lanes: u64,
    /// An undefined lane that has no entry here holds the junk that it started with.
    derived: FxHashMap<Registers, Box<Derived>>,
}

/// Lanes of one register that go back to the same read.
pub type Origin = (u64, Rc<FirstRead>);

/// The lanes of one register that were computed from junk.
#[derive(Clone)]
struct Derived {
    lanes: u64,
    /// Each of those is in one.
    origins: Vec<Origin>,
    differences: Differences,
}

const GOLDEN_RATIO: u32 = 0x9e37_79b1;

/// As integers and as floats, one run's junk is large and positive and the other's is negative.
#[inline]
pub fn junk(place: u32) -> Difference {
    let bits = junk_of_product(place.wrapping_add(1).wrapping_mul(GOLDEN_RATIO));
    [bits, !bits]
}

#[inline(always)]
fn junk_of_product(product: u32) -> u32 {
    product.rotate_left(13) & 0x0fff_ffff | 0x4000_0000
}

/// That of its lane 0.
#[inline]
fn place_of(register: Registers) -> u32 {
    (register.file as u32) << 16 | u32::from(register.first) << 6
}

#[inline]
fn junk_in(register: Registers, lane: usize) -> Difference {
    if register == Registers::scalar(scalar::SCC, 1) {
        return [1, 0];
    }
    junk(place_of(register) + lane as u32)
}

impl Taints {
    pub fn new(defined: &[Registers], all_lanes: u64) -> Self {
        let (undefined, derived) = Default::default();
        let mut taints = Self { defined: RegisterSet::EMPTY, undefined, all_lanes, derived };
        defined.iter().for_each(|&registers| taints.define(registers, WHOLE, u64::MAX));
        taints
    }

    /// As `clone_from`, for one that has no derived values.
    pub fn reset_to(&mut self, other: &Self) {
        self.defined = other.defined.clone();
        self.undefined.iter_mut().zip(&other.undefined).for_each(|(own, other)| own.clone_from(other));
        for derived in self.derived.values_mut() {
            derived.lanes = 0;
            derived.origins.clear();
        }
    }

    #[inline(always)]
    fn lanes_of(&self, file: File) -> u64 {
        if file == File::Scalar { 1 } else { self.all_lanes }
    }

    /// The lanes in which any of these halves of any of the registers is undefined.
    #[inline(always)]
    pub fn lanes(&self, registers: Registers, halves: u8) -> u64 {
        if self.defined.has(registers) { 0 } else { self.gather_lanes(registers, halves) }
    }

    fn gather_lanes(&self, registers: Registers, halves: u8) -> u64 {
        registers.each().fold(0, |lanes, register| lanes | in_halves(self.masks_of(register), halves))
    }

    #[inline(always)]
    pub fn define(&mut self, registers: Registers, halves: u8, lanes: u64) {
        let is_whole = halves == WHOLE && self.lanes_of(registers.file) & !lanes == 0;
        if !(is_whole && self.defined.try_add(registers) || self.defined.has(registers)) {
            let kept = [LOW, HIGH].map(|half| if halves & half != 0 { !lanes } else { u64::MAX });
            self.keep(registers, kept);
        }
    }

    /// Defines all but these lanes of each half.
    pub fn keep(&mut self, registers: Registers, kept: Masks) {
        for register in registers.each() {
            let masks = self.masks_of(register);
            self.set_masks(register, [masks[0] & kept[0], masks[1] & kept[1]]);
        }
    }

    #[inline(always)]
    pub fn masks_of(&self, register: Registers) -> Masks {
        let known = || self.undefined[register.file as usize].get(usize::from(register.first)).copied();
        if self.defined.has(register) { [0; 2] } else { known().unwrap_or([self.lanes_of(register.file); 2]) }
    }

    #[inline]
    fn set_masks(&mut self, register: Registers, masks: Masks) {
        if masks == [0; 2] && self.defined.try_add(register) {
            return;
        }
        let (unwritten, index) = ([self.lanes_of(register.file); 2], usize::from(register.first));
        let file = &mut self.undefined[register.file as usize];
        file.resize(file.len().max(index + 1), unwritten);
        file[index] = masks;
        self.defined.remove(register);
    }

    #[inline]
    pub fn row(&self, register: Registers) -> Row<'_> {
        let masks = self.masks_of(register);
        let derived = (masks != [0; 2]).then(|| self.derived.get(&register)).flatten();
        Row { register, masks, derived: derived.map(|derived| &**derived) }
    }

    /// The halves of one lane that are undefined.
    pub fn halves(&self, register: Registers, lane: usize) -> u8 {
        Row { register, masks: self.masks_of(register), derived: None }.halves(lane)
    }

    pub fn difference(&self, register: Registers, lane: usize) -> Difference {
        self.row(register).difference(lane)
    }

    /// Where an undefined lane's value came from. `None` if nothing has written it.
    pub fn origin(&self, register: Registers, lane: usize) -> Option<Rc<FirstRead>> {
        self.row(register).origins().iter().find(|(lanes, _)| lanes >> lane & 1 == 1).map(|it| it.1.clone())
    }

    /// Gives these halves of some lanes values that were computed from junk. `new` may be changed in those lanes.
    pub fn set(&mut self, register: Registers, halves: u8, origins: &[Origin], new: &mut Differences) {
        let (bits, masks) = (bits_of_halves(halves), self.masks_of(register));
        let blank = || Box::new(Derived { lanes: 0, origins: Vec::new(), differences: [[0; 64]; 2] });
        let derived = &mut **self.derived.entry(register).or_insert_with(blank);
        let lanes = origins.iter().fold(0, |all, it| all | it.0);
        for lane in ones(if halves == WHOLE { 0 } else { lanes }) {
            let old = Row { register, masks, derived: Some(derived) }.difference(lane);
            (0..2).for_each(|run| new[run][lane] = old[run] & !bits | new[run][lane] & bits);
        }
        let undefined = differing_halves(new, lanes);
        let tainted = in_halves(undefined, halves);
        if derived.lanes & !tainted == 0 {
            derived.differences = *new;
        } else {
            ones(tainted).for_each(|lane| (0..2).for_each(|run| derived.differences[run][lane] = new[run][lane]));
        }
        if derived.lanes & tainted != 0 {
            derived.origins.retain_mut(|(lanes, _)| {
                *lanes &= !tainted;
                *lanes != 0
            });
        }
        let kept = origins.iter().filter(|it| it.0 & tainted != 0);
        derived.origins.extend(kept.map(|(lanes, origin)| (lanes & tainted, origin.clone())));
        derived.lanes |= tainted;
        self.set_masks(register, [0, 1].map(|half| masks[half] & !lanes | undefined[half]));
    }
}

/// One register, looked up once for all its lanes.
pub struct Row<'a> {
    register: Registers,
    masks: Masks,
    derived: Option<&'a Derived>,
}

impl Row<'_> {
    /// The lanes in which both halves are undefined.
    pub fn whole_lanes(&self) -> u64 {
        self.masks[0] & self.masks[1]
    }

    /// They mean nothing for lanes that are defined.
    pub fn origins(&self) -> &[Origin] {
        self.derived.map_or(&[], |derived| &derived.origins)
    }

    #[inline]
    fn halves(&self, lane: usize) -> u8 {
        (self.masks[0] >> lane & 1) as u8 * LOW + (self.masks[1] >> lane & 1) as u8 * HIGH
    }

    #[inline]
    pub fn difference(&self, lane: usize) -> Difference {
        let (bits, derived) = (bits_of_halves(self.halves(lane)), self.derived.filter(|it| it.lanes >> lane & 1 == 1));
        let whole =
            derived.map_or_else(|| junk_in(self.register, lane), |it| it.differences.each_ref().map(|it| it[lane]));
        whole.map(|it| it & bits)
    }

    /// Changes the register's values to those of one of the other runs.
    #[inline]
    pub fn apply(&self, run: usize, values: &mut [u32]) {
        let all = u64::MAX >> (64 - values.len());
        match self.derived.filter(|derived| derived.lanes != 0) {
            None if values.len() > 1 && self.whole_lanes() == all => {
                let (mut product, complement) =
                    (place_of(self.register).wrapping_mul(GOLDEN_RATIO), (run as u32).wrapping_neg());
                for value in values {
                    product = product.wrapping_add(GOLDEN_RATIO);
                    *value ^= junk_of_product(product) ^ complement;
                }
            }
            Some(derived) if derived.lanes & self.whole_lanes() == all => {
                values.iter_mut().zip(&derived.differences[run]).for_each(|(value, bits)| *value ^= bits);
            }
            _ => ones(in_halves(self.masks, WHOLE)).for_each(|lane| values[lane] ^= self.difference(lane)[run]),
        }
    }
}
