//! A tensor descriptor in words: what its values mean, and what is probably wrong with it.

use super::descriptor::TensorDescriptor;
use super::fields::*;
use super::tile::{Axis, Tile};
use crate::isa::Family;

/// The most that AMD's guide allows.
const MOST_TURNS: u64 = 256;

/// "32 × 4", from the contiguous dimension on.
fn shape(sides: impl Iterator<Item = u64>) -> String {
    sides.map(|side| side.to_string()).collect::<Vec<_>>().join(" × ")
}

impl Tile {
    /// "a tile of 32 × 4 elements of 2 bytes, of which 20 × 4 lie inside the tensor".
    pub fn describe(&self) -> String {
        let inside = |(index, axis): (usize, &Axis)| match self.row_indices.as_ref().filter(|_| index == 1) {
            Some(rows) => rows.iter().filter(|&&row| row < axis.extent).count() as u64,
            None => axis.side.min(axis.extent),
        };
        let inside: Vec<_> = self.axes.iter().enumerate().map(inside).collect();
        let sides = self.axes.iter().map(|axis| axis.side);
        let place = match () {
            _ if self.bytes() == 0 => return "an empty tile".into(),
            _ if inside.contains(&0) => "all outside the tensor".into(),
            _ if sides.clone().eq(inside.iter().copied()) => "all inside the tensor".into(),
            _ => format!("of which {} lie inside the tensor", shape(inside.into_iter())),
        };
        let (size, plural) = (self.element_bytes, if self.element_bytes == 1 { "" } else { "s" });
        let tile = format!("{} elements of {size} byte{plural}, {place}", shape(sides));
        match self.turns {
            _ if self.row_indices.is_some() => format!("listed rows that make a tile of {tile}"),
            1 => format!("a tile of {tile}"),
            turns => format!("{turns} tiles, the first of {tile}"),
        }
    }
}

impl TensorDescriptor {
    /// A field's value in words, where the number alone does not say it.
    pub fn value_name(&self, field: Field) -> Option<String> {
        let value = self.get(field);
        Some(match field {
            COUNT if value == 0 => "switched off".into(),
            GATHER_INDEX_SIZE if self.is_set(GATHER_MODE) => format!("{} bits", 16 << value),
            WORKGROUP_MASK if value != 0 => {
                let ranks = (0..16).filter(|rank| value >> rank & 1 == 1).map(|rank: u32| rank.to_string());
                format!(
                    "rank{} {}",
                    if value.count_ones() == 1 { "" } else { "s" },
                    ranks.collect::<Vec<_>>().join(", ")
                )
            }
            DATA_SIZE => format!("{} byte{}", 1 << value, if value == 0 { "" } else { "s" }),
            PAD_INTERVAL if self.is_set(PAD_ENABLE) => format!("{} bytes", self.padding().interval),
            PAD_AMOUNT if self.is_set(PAD_ENABLE) => format!("{} bytes", self.padding().amount),
            ATOMIC_BARRIER_ADDRESS if self.is_set(ATOMIC_BARRIER_ENABLE) => format!("LDS + {:#x}", 8 * value),
            ITERATE_COUNT => format!("{} turn{}", value + 1, if value == 0 { "" } else { "s" }),
            _ => return None,
        })
    }

    /// The lowest bit that is set and in no field.
    fn stray_bit(&self) -> Option<usize> {
        let mut stray = self.words().to_vec();
        for bit in self.fields().flat_map(|field| field.low..field.low + u16::from(field.width)) {
            stray[usize::from(bit / 32)] &= !(1 << (bit % 32));
        }
        let index = stray.iter().position(|&word| word != 0)?;
        Some(32 * index + stray[index].trailing_zeros() as usize)
    }

    /// What is probably not as its author meant, or has no settled meaning.
    pub fn warnings(&self) -> Vec<String> {
        let Some(tile) = self.tile(false) else {
            let unset = if self.words().iter().all(|&word| word == 0) { " It may not have been set yet." } else { "" };
            return vec![format!("count is 0, so a copy does nothing.{unset}")];
        };
        let (gathers, lds_bytes) = (self.is_set(GATHER_MODE), Family::Gfx1250.features().lds_bytes);
        let sides = TILE_DIMS.map(|field| self.get(field));
        let has_hole = sides[1..].iter().skip_while(|&&side| side != 0).any(|&side| side != 0);
        let (stray, room) = (self.stray_bit(), self.row_indices().count() as u64);
        let warnings = [
            (
                stray.is_some(),
                format!(
                    "Bit {} of word {} is set but belongs to no field.",
                    stray.unwrap_or(0) % 32,
                    stray.unwrap_or(0) / 32
                ),
            ),
            (self.get(TYPE) != 2, "type is not 2, so this may be no tensor descriptor.".into()),
            (self.get(COUNT) > 1, "count is above 1, which has no known meaning. Wavestep copies once.".into()),
            (sides[0] == 0, "tile_dim0 is 0, so nothing is copied.".into()),
            (
                !self.is_long() && self.needs_all_groups(),
                "It needs groups 2 and 3, which read as zeros when they are left out.".into(),
            ),
            (has_hole && !gathers, "A tile_dim is 0 below one that is in use. Wavestep skips that dimension.".into()),
            (
                gathers && sides[1] > room,
                format!("tile_dim1 is {}, and there is room for {room} row indices.", sides[1]),
            ),
            (
                tile.row_indices
                    .as_ref()
                    .is_some_and(|rows| !rows.is_sorted() && rows.iter().any(|&row| row >= tile.axes[1].extent)),
                "A row index is outside the tensor. Hardware promises to notice only if the indices never fall.".into(),
            ),
            (tile.turns > MOST_TURNS, format!("It has {} turns, and hardware allows {MOST_TURNS}.", tile.turns)),
            (
                tile.turns > 1 && !(2..=3).contains(&tile.axes.len()),
                "Hardware iterates only over tiles of two or three dimensions.".into(),
            ),
            (
                tile.padding.is_some() && !tile.row_bytes().is_multiple_of(4),
                "With padding, a row of the tile must be a whole number of dwords.".into(),
            ),
            (
                tile.lds_end().is_some_and(|end| end > lds_bytes.into()),
                format!("The tile goes past the {lds_bytes} bytes of LDS that a workgroup can have."),
            ),
        ];
        warnings.into_iter().filter(|warning| warning.0).map(|warning| warning.1).collect()
    }
}
