//! Which lanes of which registers, and which dwords of LDS and scratch, hold undefined values.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::checks::finding::Moment;
use crate::analysis::facts::Facts;
use crate::isa::{File, Registers, scalar};
use crate::machine::{MemoryAccess, Space};

/// The bits in which a value would differ, had the wave started with other junk in its registers. There are two such
/// other runs, and the junk of one is the complement of the other's.
pub type Difference = [u32; 2];

/// The first read of a register that nothing had written.
#[derive(Debug)]
pub struct Origin {
    pub at: Moment,
    pub facts: Rc<Facts>,
    pub register: Registers,
    /// Where only some of the active lanes had not been written, the first of them.
    pub lane: Option<usize>,
}

#[derive(Clone)]
struct Derived {
    /// The other lanes hold the junk that they started with.
    written: u64,
    lanes: [Difference; 64],
    /// Of the lane that was written last.
    origin: Rc<Origin>,
}

const VGPRS: usize = 1024;
const AGPRS: usize = 256;

/// One wave's registers. A scalar register has lane 0 only.
#[derive(Clone)]
pub struct Taints {
    /// For each register, the lanes that are undefined.
    undefined: Vec<u64>,
    derived: FxHashMap<usize, Box<Derived>>,
}

fn slot(file: File, index: u16) -> usize {
    usize::from(index)
        + match file {
            File::Scalar => 0,
            File::Vector => scalar::COUNT,
            File::Accumulator => scalar::COUNT + VGPRS,
        }
}

/// As integers and as floats, one run's junk is large and positive and the other's is negative.
fn junk(slot: usize, lane: usize) -> Difference {
    if slot == usize::from(scalar::SCC) {
        return [1, 0];
    }
    let bits = ((slot * 64 + lane + 1) as u32).wrapping_mul(0x9e37_79b1).rotate_left(13) & 0x0fff_ffff | 0x4000_0000;
    [bits, !bits]
}

impl Taints {
    pub fn new(defined: &[Registers], all_lanes: u64) -> Self {
        let mut undefined = vec![all_lanes; scalar::COUNT + VGPRS + AGPRS];
        undefined[..scalar::COUNT].fill(1);
        let mut taints = Self { undefined, derived: FxHashMap::default() };
        defined.iter().for_each(|&registers| taints.define(registers, u64::MAX));
        taints
    }

    /// The lanes in which any of the registers is undefined.
    #[inline]
    pub fn lanes(&self, registers: Registers) -> u64 {
        let slots = self.undefined.iter().skip(slot(registers.file, registers.first)).take(registers.count.into());
        slots.fold(0, |lanes, undefined| lanes | undefined)
    }

    #[inline]
    pub fn define(&mut self, registers: Registers, lanes: u64) {
        let slots = self.undefined.iter_mut().skip(slot(registers.file, registers.first)).take(registers.count.into());
        slots.for_each(|undefined| *undefined &= !lanes);
    }

    fn derived(&self, slot: usize, lane: usize) -> Option<&Derived> {
        self.derived.get(&slot).map(|derived| &**derived).filter(|derived| derived.written >> lane & 1 == 1)
    }

    pub fn difference(&self, register: Registers, lane: usize) -> Difference {
        let slot = slot(register.file, register.first);
        if self.lanes(register) >> lane & 1 == 0 {
            return [0; 2];
        }
        self.derived(slot, lane).map_or_else(|| junk(slot, lane), |derived| derived.lanes[lane])
    }

    /// Where an undefined lane's value came from. `None` if nothing has written it.
    pub fn origin(&self, register: Registers, lane: usize) -> Option<Rc<Origin>> {
        self.derived(slot(register.file, register.first), lane).map(|derived| derived.origin.clone())
    }

    pub fn set(&mut self, register: Registers, lane: usize, difference: Difference, origin: &Rc<Origin>) {
        let slot = slot(register.file, register.first);
        if difference == [0; 2] {
            return self.define(register, 1 << lane);
        }
        let Some(undefined) = self.undefined.get_mut(slot) else { return };
        *undefined |= 1 << lane;
        let first = || Box::new(Derived { written: 0, lanes: [[0; 2]; 64], origin: origin.clone() });
        let derived = self.derived.entry(slot).or_insert_with(first);
        derived.written |= 1 << lane;
        (derived.lanes[lane], derived.origin) = (difference, origin.clone());
    }
}

/// The undefined values that a workgroup has stored in LDS and scratch, by dword.
#[derive(Default)]
pub struct Memory(FxHashMap<(Space, u64), (Difference, Rc<Origin>)>);

/// The bits of an access within its first dword, and how far they are shifted.
fn bits_of(access: &MemoryAccess) -> (u32, u32) {
    let shift = 8 * (access.address % 4) as u32;
    (u32::MAX >> (32 - 8 * access.size.clamp(1, 4)) << shift, shift)
}

impl Memory {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn load(&self, access: &MemoryAccess) -> Option<(Difference, Rc<Origin>)> {
        let ((difference, origin), (bits, shift)) = (self.0.get(&(access.space, access.address / 4))?, bits_of(access));
        Some((difference.map(|it| (it & bits) >> shift), origin.clone()))
    }

    /// What an unaligned access puts beyond its first dword counts as defined.
    pub fn store(&mut self, access: &MemoryAccess, stored: Option<(Difference, Rc<Origin>)>) {
        let (first, (bits, shift)) = (access.address / 4, bits_of(access));
        (first + 1..(access.address + u64::from(access.size)).div_ceil(4))
            .for_each(|dword| _ = self.0.remove(&(access.space, dword)));
        let (old, old_origin) = self.0.remove(&(access.space, first)).unzip();
        let (new, origin) = stored.unzip();
        let [old, new] = [old, new].map(Option::unwrap_or_default);
        let difference = [0, 1].map(|run| old[run] & !bits | new[run] << shift & bits);
        if let Some(origin) = origin.or(old_origin).filter(|_| difference != [0; 2]) {
            self.0.insert((access.space, first), (difference, origin));
        }
    }
}
