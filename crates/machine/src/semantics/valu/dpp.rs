//! DPP16 and DPP8: one source comes from another lane.

use wavestep_code::isa::info::Flags;
use wavestep_code::isa::{Extension, Field, Instruction, Role};

use super::operand::LANE_BITS;
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile, active_lanes};

/// The source that DPP takes from another lane. The manuals say that it is always the first. But the hardware swaps the
/// sources of an integer `subrev` before it moves one, and before gfx11 those of a reversed shift: see LLVM's
/// `isSrc1DPPRevOpcode`.
pub fn dpp_source(instruction: &Instruction) -> Role {
    let is_swapped = instruction.is(Flags::REVERSED_DIFFERENCE)
        || instruction.is(Flags::REVERSED_SHIFT) && instruction.isa().features().dpp_swaps_shift_sources;
    if is_swapped { Role::Src1 } else { Role::Src0 }
}

#[derive(Clone, Debug)]
pub struct Dpp {
    /// Which of the operation's sources moves.
    pub moved: usize,
    /// The lane that each lane reads, if it is in `has_source`.
    sources: [u8; 64],
    has_source: u64,
    /// The lanes that `row_mask` and `bank_mask` let through.
    enabled: u64,
    fetches_inactive: bool,
    /// Whether a lane with nothing to read takes 0. Otherwise it is disabled.
    reads_zero: bool,
}

impl Dpp {
    /// `None` for a `dpp_ctrl` that means nothing.
    pub fn new(instruction: &Instruction) -> Option<Self> {
        let field = |field| instruction.modifier(field);
        let is_dpp8 = instruction.extension() == Extension::Dpp8;
        let mut dpp = Self {
            moved: usize::from(dpp_source(instruction) == Role::Src1),
            sources: [0; 64],
            has_source: 0,
            enabled: 0,
            fetches_inactive: field(Field::Fi) != 0,
            reads_zero: is_dpp8 || field(Field::BoundCtrl) != 0,
        };
        for lane in 0..64 {
            let source = match is_dpp8 {
                true => Some(lane & !7 | field(Field::Dpp8) >> (lane % 8 * 3) & 7),
                false => source_lane(field(Field::DppCtrl), lane)?,
            };
            let in_masks = field(Field::RowMask) >> (lane / 16) & field(Field::BankMask) >> (lane / 4 % 4) & 1 == 1;
            dpp.sources[lane as usize] = source.unwrap_or(0) as u8;
            dpp.has_source |= u64::from(source.is_some()) << lane;
            dpp.enabled |= u64::from(is_dpp8 || in_masks) << lane;
        }
        Some(dpp)
    }

    /// The lanes that have something to read, and those that write their result.
    #[inline]
    pub fn readers_and_writers(&self, registers: &RegisterFile) -> (u64, u64) {
        let exec = registers.exec();
        let mut readers = self.has_source;
        if !self.fetches_inactive && exec != registers.all_lanes() {
            let has_active_source = |&lane: &usize| exec >> self.sources[lane] & 1 == 1;
            readers = active_lanes(readers & exec).filter(has_active_source).fold(0, |mask, lane| mask | 1 << lane);
        }
        (readers, self.enabled & if self.reads_zero { u64::MAX } else { readers })
    }

    /// The lanes that write their result if all are active.
    pub fn usual_writers(&self) -> u64 {
        self.enabled & if self.reads_zero { u64::MAX } else { self.has_source }
    }

    /// Whether it gives the same if one row is written before the next is read.
    pub fn can_go_row_by_row(&self, lane_count: usize, overwrites_source: bool) -> bool {
        active_lanes(self.has_source & self.enabled).take_while(|&lane| lane < lane_count).all(|lane| {
            let source = usize::from(self.sources[lane]);
            let is_overwritten =
                overwrites_source && source / ROW_LANES < lane / ROW_LANES && self.enabled >> source & 1 == 1;
            source < lane_count && !is_overwritten
        })
    }

    /// One row of the moved source, before its modifiers, from the values of all lanes.
    #[inline(always)]
    pub fn read<const N: usize>(&self, values: &[u32; N], readers: u64, row: usize, moved: &mut LaneRow) {
        let readers = (readers >> (row * ROW_LANES)) as u32;
        for ((moved, &source), &bit) in
            moved.0.iter_mut().zip(&self.sources.as_chunks::<ROW_LANES>().0[row]).zip(&LANE_BITS)
        {
            *moved = values[usize::from(source) % N] & if readers & bit == 0 { 0 } else { u32::MAX };
        }
    }
}

/// The outer `None` is for an unknown control, and the inner one for a lane that has nothing to read.
fn source_lane(control: u32, lane: u32) -> Option<Option<u32>> {
    let (row, place, amount) = (lane & !15, lane & 15, control & 15);
    Some(match control {
        // quad_perm
        0x000..=0x0ff => Some(lane & !3 | control >> (lane % 4 * 2) & 3),
        // row_shl, row_shr and row_ror
        0x101..=0x10f => (place + amount < 16).then_some(lane + amount),
        0x111..=0x11f => (place >= amount).then(|| lane - amount),
        0x121..=0x12f => Some(row | (place + 16 - amount) & 15),
        // wave_shl, wave_rol, wave_shr and wave_ror
        0x130 => (lane < 63).then_some(lane + 1),
        0x134 => Some((lane + 1) % 64),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + 63) % 64),
        // row_mirror and row_half_mirror
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        // row_bcast:15 and row_bcast:31
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        // row_share, which CDNA calls row_newbcast, and row_xmask
        0x150..=0x15f => Some(row | amount),
        0x160..=0x16f => Some(lane ^ amount),
        _ => return None,
    })
}
