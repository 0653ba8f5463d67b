//! The instructions that move data between lanes, or whose operands are wider than 64 bits.

use std::array::from_fn;

use wavestep_code::isa::{Field, Instruction, Role};

use super::operand::Place;
use super::operations::graphics::masked_difference;
use crate::state::mode::Exceptions;
use crate::state::registers::{RegisterFile, active_lanes};

#[derive(Debug)]
pub struct Entry {
    /// Mnemonics without `v_`, separated by spaces.
    pub names: &'static str,
    sentence: &'static str,
    run: fn(&WaveWide, &mut RegisterFile),
}

const fn entry(names: &'static str, sentence: &'static str, run: fn(&WaveWide, &mut RegisterFile)) -> Entry {
    Entry { names, sentence, run }
}

pub static ENTRIES: &[Entry] = &[
    entry("nop pipeflush", "Changes no register.", |_, _| {}),
    entry("clrexcp", "Clears the arithmetic exception flags.", |_, registers| {
        registers.exceptions = Exceptions::empty();
    }),
    entry("readfirstlane_b32", "Copies the first active lane's value to a scalar register.", |op, registers| {
        op.read_lane(registers, registers.exec().trailing_zeros());
    }),
    entry("readlane_b32", "Copies one lane's value to a scalar register, whatever EXEC holds.", |op, registers| {
        op.read_lane(registers, op.sources[1].uniform_dword(registers));
    }),
    entry("writelane_b32", "Copies a scalar value to one lane, whatever EXEC holds.", |op, registers| {
        let lane = op.sources[1].uniform_dword(registers) as usize % registers.lane_count();
        op.destination.write_lanes(registers, 0, &[op.sources[0].uniform_dword(registers); 64], 1 << lane);
    }),
    entry("permlane16_b32", "Each lane reads the lane of its row of 16 that its nibble selects.", |op, registers| {
        op.permute_by_nibbles(registers, 0);
    }),
    entry("permlanex16_b32", "Each lane reads the lane of the other row that its nibble selects.", |op, registers| {
        op.permute_by_nibbles(registers, 16);
    }),
    entry(
        "permlane16_var_b32",
        "Each lane reads the lane of its row that its second source names.",
        |op, registers| {
            op.permute_by_lanes(registers, 0);
        },
    ),
    entry("permlanex16_var_b32", "Each lane reads the lane of the other row that its second source names.", |op, r| {
        op.permute_by_lanes(r, 16);
    }),
    entry("permlane64_b32", "Each lane reads its twin in the other half of a wave64.", |op, registers| {
        if registers.lane_count() == 64 {
            op.permute_freely(registers, &|lane| lane ^ 32);
        }
    }),
    entry("permlane16_swap_b32", "Swaps the odd rows of one register with the even rows of another.", |op, r| {
        op.swap_rows(r, 16);
    }),
    entry("permlane32_swap_b32", "Swaps the upper lanes of one register with the lower lanes of another.", |op, r| {
        op.swap_rows(r, 32);
    }),
    entry("permlane_bcast_b32", "Each group of lanes reads one of its lanes.", |op, registers| {
        op.permute_in_groups(registers, |_, selector, width| Some(selector % width));
    }),
    entry("permlane_up_b32", "Moves values up within groups of lanes.", |op, registers| {
        op.permute_in_groups(registers, |place, selector, _| place.checked_sub(selector));
    }),
    entry("permlane_down_b32", "Moves values down within groups of lanes.", |op, registers| {
        op.permute_in_groups(registers, |place, selector, _| place.checked_add(selector));
    }),
    entry("permlane_xor_b32", "Each lane reads the lane whose number is its own XOR a mask.", |op, registers| {
        let (mask, width) = (op.sources[1].uniform_dword(registers) as usize, op.group_width(registers));
        op.permute_freely(registers, &|lane| if lane ^ mask <= lane | (width - 1) { lane ^ mask } else { lane });
    }),
    entry("mqsad_u32_u8", "Accumulates four masked sums of absolute byte differences.", |op, registers| {
        op.map_dwords(registers, [2, 1, 4], 4, &|[window, reference, sums], index| {
            let sum = u64::from((sums >> (32 * index)) as u32)
                + u64::from(masked_difference((window >> (8 * index)) as u32, reference as u32));
            if op.clamp { sum.min(u32::MAX.into()) as u32 } else { sum as u32 }
        });
    }),
    entry("perm_pk16_b4_u4", "Looks up 16 nibbles in a table of 4-bit entries.", |op, r| op.look_up(r, 4, [1, 1])),
    entry("perm_pk16_b6_u4", "Looks up 16 nibbles in a table of 6-bit entries.", |op, r| op.look_up(r, 6, [1, 2])),
    entry("perm_pk16_b8_u4", "Looks up 16 nibbles in a table of bytes.", |op, r| op.look_up(r, 8, [2, 2])),
];

#[derive(Clone, Debug)]
pub struct WaveWide {
    entry: &'static Entry,
    destination: Place,
    sources: [Place; 3],
    fetches_inactive: bool,
    /// Whether a lane that may not read its inactive source takes 0. Otherwise it keeps its value.
    reads_zero: bool,
    clamp: bool,
}

impl WaveWide {
    pub fn new(instruction: &Instruction) -> Option<Self> {
        let name = instruction.name().strip_prefix("v_")?;
        let place = |role| instruction.operand(role).map_or(Place::Constant(0), |operand| Place::of(&operand));
        // `v_permlane16` spells `fi` and `bound_ctrl` as its two `op_sel` bits.
        let flag = |field, bit: u32| instruction.modifier(field) | instruction.modifier(Field::OpSel) >> bit & 1 != 0;
        Some(Self {
            entry: ENTRIES.iter().find(|entry| entry.names.split(' ').any(|known| known == name))?,
            destination: place(Role::Dst),
            sources: [Role::Src0, Role::Src1, Role::Src2].map(place),
            fetches_inactive: flag(Field::Fi, 0),
            reads_zero: flag(Field::BoundCtrl, 1),
            clamp: instruction.modifier(Field::Clamp) != 0,
        })
    }

    pub fn sentence(&self) -> &'static str {
        self.entry.sentence
    }

    pub fn run(&self, registers: &mut RegisterFile) {
        (self.entry.run)(self, registers);
    }

    fn read_lane(&self, registers: &mut RegisterFile, lane: u32) {
        let lane = lane as usize % registers.lane_count();
        if let Place::Scalar(index) = self.destination {
            registers.write_scalar(index, self.sources[0].lane(registers, lane));
        }
    }

    /// Each lane of `writers` takes the value of the lane that `sources` names for it, unless that is `inactive`.
    fn gather(&self, values: &[u32; 64], writers: u64, inactive: u64, sources: &[u8; 64]) -> Gathered {
        let mut gathered = Gathered { values: [0; 64], writers };
        let lanes = if writers >> 32 == 0 { 32 } else { 64 };
        for (value, &source) in gathered.values.iter_mut().zip(&sources[..lanes]) {
            *value = values[usize::from(source % 64)];
        }
        if inactive != 0 && !self.fetches_inactive {
            for lane in active_lanes(writers).filter(|&lane| inactive >> (sources[lane] % 64) & 1 == 1) {
                gathered.values[lane] = 0;
                gathered.writers &= !(u64::from(!self.reads_zero) << lane);
            }
        }
        gathered
    }

    fn permute(&self, registers: &mut RegisterFile, inactive: u64, sources: &[u8; 64]) {
        let gathered = self.gather(&self.sources[0].lanes(registers, 0), registers.exec(), inactive, sources);
        self.destination.write_lanes(registers, 0, &gathered.values, gathered.writers);
    }

    /// Reads inactive lanes too.
    fn permute_freely(&self, registers: &mut RegisterFile, source: &dyn Fn(usize) -> usize) {
        self.permute(registers, 0, &from_fn(|lane| source(lane) as u8));
    }

    fn permute_by_nibbles(&self, registers: &mut RegisterFile, other_row: u8) {
        let nibbles = [1, 2].map(|index| self.sources[index].uniform_dword(registers));
        let places: [u8; 16] = from_fn(|place| (nibbles[place / 8] >> (place % 8 * 4) & 15) as u8);
        let rows = [0, 16, 32, 48].map(|first| places.map(|place| first ^ other_row | place));
        self.permute(registers, inactive_lanes(registers), bytemuck::cast_ref(&rows));
    }

    fn permute_by_lanes(&self, registers: &mut RegisterFile, other_row: u8) {
        let selectors = self.sources[1].lanes(registers, 0);
        let sources = from_fn(|lane| lane as u8 & !15 ^ other_row | selectors[lane] as u8 & 15);
        self.permute(registers, inactive_lanes(registers), &sources);
    }

    /// The third source, or the whole wave if that is no power of two within it.
    fn group_width(&self, registers: &RegisterFile) -> usize {
        let width = self.sources[2].uniform_dword(registers) as usize;
        if width.is_power_of_two() { width.min(registers.lane_count()) } else { registers.lane_count() }
    }

    /// `source` maps a place in a group, the second source and the width to a place. Outside the group, a lane reads
    /// itself.
    fn permute_in_groups(&self, registers: &mut RegisterFile, source: fn(usize, usize, usize) -> Option<usize>) {
        let (selector, width) = (self.sources[1].uniform_dword(registers) as usize, self.group_width(registers));
        self.permute_freely(registers, &|lane| {
            let place = source(lane % width, selector, width).filter(|&place| place < width);
            place.map_or(lane, |place| lane - lane % width + place)
        });
    }

    fn swap_rows(&self, registers: &mut RegisterFile, distance: u8) {
        let (exec, inactive) = (registers.exec(), inactive_lanes(registers));
        let (lower, sources) = (u64::MAX / ((1 << distance) + 1), from_fn(|lane| lane as u8 ^ distance));
        let gather = |from: Place, lanes: u64| self.gather(&from.lanes(registers, 0), exec & lanes, inactive, &sources);
        let (up, down) = (gather(self.sources[0], !lower), gather(self.destination, lower));
        self.destination.write_lanes(registers, 0, &up.values, up.writers);
        self.sources[0].write_lanes(registers, 0, &down.values, down.writers);
    }

    /// Sets each dword of each active lane's result from that lane's sources, which have these widths in dwords.
    fn map_dwords(&self, registers: &mut RegisterFile, widths: [u16; 3], count: u16, dword: &DwordFunction<'_>) {
        let mut sources = [[0u128; 3]; 64];
        for (index, (place, width)) in self.sources.iter().zip(widths).enumerate() {
            for dword in 0..width {
                for (sources, value) in sources.iter_mut().zip(place.lanes(registers, dword)) {
                    sources[index] |= u128::from(value) << (32 * dword);
                }
            }
        }
        for index in 0..count {
            let values = sources.map(|sources| dword(sources, index.into()));
            self.destination.write_lanes(registers, index, &values, registers.exec());
        }
    }

    /// The table is the first source above the second, which have these widths in dwords.
    fn look_up(&self, registers: &mut RegisterFile, bits: u32, [high, low]: [u16; 2]) {
        self.map_dwords(registers, [high, low, 2], high + low, &|[upper, lower, nibbles], index| {
            let table = upper << (32 * low) | lower;
            let entry = |at: u32| table >> ((nibbles >> (4 * at) & 15) as u32 * bits) & ((1 << bits) - 1);
            ((0..16).fold(0, |all, at| all | entry(at) << (at * bits)) >> (32 * index)) as u32
        });
    }
}

fn inactive_lanes(registers: &RegisterFile) -> u64 {
    registers.all_lanes() & !registers.exec()
}

type DwordFunction<'a> = dyn Fn([u128; 3], u32) -> u32 + 'a;

struct Gathered {
    values: [u32; 64],
    writers: u64,
}
