//! Which lanes of which registers hold undefined values.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::checks::finding::Moment;
use crate::analysis::instruction_info::{HIGH, InstructionInfo, LOW, WHOLE, bits_of_halves};
use crate::isa::{Registers, scalar};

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

/// The halves in which anything differs.
pub fn halves_of([first, second]: Difference) -> u8 {
    let bits = first | second;
    u8::from(bits & 0xffff != 0) * LOW + u8::from(bits >> 16 != 0) * HIGH
}

/// One wave's registers. A scalar register has lane 0 only.
#[derive(Clone)]
pub struct Taints {
    /// For each file and register, the lanes whose low half is undefined and those whose high half is. Nothing has
    /// written the registers past the end.
    undefined: [Vec<[u64; 2]>; 3],
    all_lanes: u64,
    /// An undefined lane that has no entry here holds the junk that it started with.
    derived: FxHashMap<Registers, Box<[Option<Taint>; 64]>>,
}

/// As integers and as floats, one run's junk is large and positive and the other's is negative.
pub fn junk(place: u32) -> Difference {
    const GOLDEN_RATIO: u32 = 0x9e37_79b1;
    let bits = place.wrapping_add(1).wrapping_mul(GOLDEN_RATIO).rotate_left(13) & 0x0fff_ffff | 0x4000_0000;
    [bits, !bits]
}

fn junk_in(register: Registers, lane: usize) -> Difference {
    if register == Registers::scalar(scalar::SCC, 1) {
        return [1, 0];
    }
    junk((register.file as u32) << 16 | u32::from(register.first) << 6 | lane as u32)
}

impl Taints {
    pub fn new(defined: &[Registers], all_lanes: u64) -> Self {
        let undefined = [vec![[1; 2]; scalar::COUNT], Vec::new(), Vec::new()];
        let mut taints = Self { undefined, all_lanes, derived: FxHashMap::default() };
        defined.iter().for_each(|&registers| taints.define(registers, WHOLE, u64::MAX));
        taints
    }

    /// As `clone_from`, for one that has no derived values.
    pub fn reset_to(&mut self, other: &Self) {
        self.undefined.iter_mut().zip(&other.undefined).for_each(|(own, other)| own.clone_from(other));
        self.derived.clear();
    }

    /// The lanes in which any of these halves of any of the registers is undefined.
    #[inline]
    pub fn lanes(&self, registers: Registers, halves: u8) -> u64 {
        let range = usize::from(registers.first)..usize::from(registers.indices().end);
        let Some(known) = self.undefined[registers.file as usize].get(range) else { return self.all_lanes };
        let [low, high] = known.iter().fold([0; 2], |all, one| [all[0] | one[0], all[1] | one[1]]);
        (if halves & LOW != 0 { low } else { 0 }) | if halves & HIGH != 0 { high } else { 0 }
    }

    #[inline]
    fn masks(&mut self, registers: Registers) -> &mut [[u64; 2]] {
        let (file, end) = (&mut self.undefined[registers.file as usize], usize::from(registers.indices().end));
        if file.len() < end {
            file.resize(end, [self.all_lanes; 2]);
        }
        &mut file[registers.first.into()..end]
    }

    #[inline]
    pub fn define(&mut self, registers: Registers, halves: u8, lanes: u64) {
        let kept = [LOW, HIGH].map(|half| if halves & half != 0 { !lanes } else { u64::MAX });
        self.masks(registers).iter_mut().for_each(|masks| *masks = [masks[0] & kept[0], masks[1] & kept[1]]);
    }

    #[inline]
    pub fn row(&self, register: Registers) -> Row<'_> {
        let masks = self.undefined[register.file as usize].get(usize::from(register.first));
        let masks = masks.copied().unwrap_or([self.all_lanes; 2]);
        let derived = (masks != [0; 2]).then(|| self.derived.get(&register)).flatten();
        Row { register, masks, derived: derived.map(|lanes| &**lanes) }
    }

    /// The halves of one lane that are undefined.
    pub fn halves(&self, register: Registers, lane: usize) -> u8 {
        self.row(register).halves(lane)
    }

    pub fn difference(&self, register: Registers, lane: usize) -> Difference {
        self.row(register).difference(lane)
    }

    /// Where an undefined lane's value came from. `None` if nothing has written it.
    pub fn origin(&self, register: Registers, lane: usize) -> Option<Rc<FirstRead>> {
        self.row(register).derived?[lane].as_ref().map(|taint| taint.1.clone())
    }

    /// Gives these halves of some lanes values that were computed from junk.
    pub fn set(&mut self, register: Registers, halves: u8, lanes: impl IntoIterator<Item = (usize, Taint)>) {
        let (bits, mut masks) = (bits_of_halves(halves), self.masks(register)[0]);
        let derived = self.derived.entry(register).or_insert_with(|| Box::new([const { None }; 64]));
        for (lane, (new, origin)) in lanes {
            let old = if halves == WHOLE {
                [0; 2]
            } else {
                Row { register, masks, derived: Some(&**derived) }.difference(lane)
            };
            let difference = [old[0] & !bits | new[0] & bits, old[1] & !bits | new[1] & bits];
            let undefined = halves_of(difference);
            masks[0] = masks[0] & !(1 << lane) | u64::from(undefined & LOW != 0) << lane;
            masks[1] = masks[1] & !(1 << lane) | u64::from(undefined & HIGH != 0) << lane;
            if undefined & halves != 0 {
                derived[lane] = Some((difference, origin));
            }
        }
        self.masks(register)[0] = masks;
    }
}

/// One register, looked up once for all its lanes.
pub struct Row<'a> {
    register: Registers,
    masks: [u64; 2],
    derived: Option<&'a [Option<Taint>; 64]>,
}

impl Row<'_> {
    /// Those with an undefined half.
    pub fn lanes(&self) -> u64 {
        self.masks[0] | self.masks[1]
    }

    /// Whether nothing has written any part of these lanes.
    pub fn is_unwritten(&self, lanes: u64) -> bool {
        self.derived.is_none() && self.masks[0] & self.masks[1] & lanes == lanes
    }

    #[inline]
    fn halves(&self, lane: usize) -> u8 {
        (self.masks[0] >> lane & 1) as u8 * LOW + (self.masks[1] >> lane & 1) as u8 * HIGH
    }

    #[inline]
    pub fn difference(&self, lane: usize) -> Difference {
        let (bits, derived) = (bits_of_halves(self.halves(lane)), self.derived.and_then(|lanes| lanes[lane].as_ref()));
        let [first, second] = derived.map_or_else(|| junk_in(self.register, lane), |taint| taint.0);
        [first & bits, second & bits]
    }
}
