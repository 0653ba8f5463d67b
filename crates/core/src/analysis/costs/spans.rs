//! From the record of a memory instruction to the bytes that each lane touches.

use super::access::LaneSpan;
use super::banks::BankRule;
use crate::analysis::ones;
use crate::isa::Instruction;
use crate::isa::info::{Class, Pattern, Unit};
use crate::machine::{Effects, MemoryRecord, Space};

/// What an instruction's data goes through.
#[derive(Clone, Copy)]
pub enum Path {
    Banks(BankRule),
    /// `is_block` says that M0 picks its pieces.
    Lines {
        line_bytes: u32,
        wave_lanes: u64,
        is_block: bool,
    },
}

impl Path {
    pub fn of(instruction: &Instruction) -> Option<Self> {
        let (info, isa) = (instruction.info(), instruction.isa());
        let moves_data = matches!(instruction.class(), Class::Load | Class::Store | Class::Atomic);
        match info.unit {
            Unit::VectorMemory if moves_data || instruction.copies_lds() => Some(Self::Lines {
                line_bytes: isa.features().cache_line_bytes,
                wave_lanes: isa.wave().lanes() as u64,
                is_block: info.pattern() == Pattern::Block,
            }),
            _ => BankRule::of(instruction).map(Self::Banks),
        }
    }

    pub fn space(self, record: &MemoryRecord) -> Space {
        match self {
            Self::Banks(_) => Space::Lds,
            Self::Lines { .. } if record.lanes_in(Space::Scratch) != 0 => Space::Scratch,
            Self::Lines { .. } => Space::Global,
        }
    }

    /// Whether the lanes' addresses and their size say where all the bytes are.
    pub fn is_regular(self, effects: &Effects) -> bool {
        let record = &effects.memory;
        let is_swizzled = effects.buffer_lanes.first().is_some_and(|lane| lane.addressing.is_swizzled());
        let has_own_list = record.is_scalar
            || matches!(self, Self::Lines { is_block: true, .. })
            || is_swizzled && self.space(record) == Space::Global;
        record.dropped == 0 && !(has_own_list && record.exec != 0)
    }

    pub fn list_spans(self, effects: &Effects, lanes: u64, spans: &mut Vec<LaneSpan>) {
        let record = &effects.memory;
        spans.clear();
        let mut add_part = |part: usize, size: u32, address: &dyn Fn(usize) -> u64| {
            spans.extend(ones(lanes).map(|lane| LaneSpan {
                address: address(lane),
                size,
                lane: lane as u8,
                part: part as u8,
            }));
        };
        match self {
            _ if lanes == 0 => {}
            Self::Banks(BankRule { parts, .. }) => {
                for (part, pieces) in
                    record.pieces.chunks(record.pieces.len().div_ceil(parts.into()).max(1)).enumerate()
                {
                    let address = |lane: usize| (record.addresses[lane] as u32).wrapping_add(pieces[0].at).into();
                    add_part(part, record.size() / u32::from(parts), &address);
                }
            }
            Self::Lines { .. } if !self.is_regular(effects) => {
                let accesses = record.accesses().iter().filter(|access| access.space != Space::Lds);
                spans.extend(accesses.map(|it| LaneSpan {
                    address: it.address,
                    size: it.size.into(),
                    lane: it.lane.unwrap_or(0),
                    part: 0,
                }));
                join_pieces(spans);
            }
            Self::Lines { wave_lanes, .. } if self.space(record) == Space::Scratch => {
                // There the lanes take turns, a dword each.
                let spread =
                    |lane: usize| if record.lanes_in(Space::Scratch) >> lane & 1 == 1 { wave_lanes } else { 1 };
                for (part, piece) in record.pieces.iter().enumerate() {
                    add_part(part, piece.size, &|lane| record.addresses[lane] + u64::from(piece.at) * spread(lane));
                }
            }
            Self::Lines { .. } => add_part(0, record.size(), &|lane| record.addresses[lane]),
        }
    }
}

/// Makes one span of each lane's neighbouring pieces.
fn join_pieces(spans: &mut Vec<LaneSpan>) {
    spans.sort_unstable_by_key(|span| (span.lane, span.address));
    spans.dedup_by(|next, last| {
        let continues = next.lane == last.lane && next.address == last.end();
        last.size += if continues { next.size } else { 0 };
        continues
    });
}
