//! Starting points for the builder.

use super::descriptor::TensorDescriptor;
use super::fields::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TensorPreset {
    /// 32 × 8 dwords of a matrix that is 100 wide.
    Tile,
    /// The same at the matrix's corner, where 20 × 5 are left.
    Ragged,
    /// With 16 bytes after each row in LDS.
    Padded,
    Volume,
    Gather,
    /// Two rows out of every eight, four times.
    Iterate,
}

impl TensorDescriptor {
    /// With both addresses 0.
    pub fn preset(preset: TensorPreset) -> Self {
        let matrix =
            [(TENSOR_DIM0, 100), (TENSOR_DIM1, 40), (TENSOR_DIM0_STRIDE, 100), (TILE_DIM0, 32), (TILE_DIM1, 8)];
        let own: &[(Field, u64)] = match preset {
            TensorPreset::Tile => &[],
            TensorPreset::Ragged => &[(TENSOR_DIM0, 20), (TENSOR_DIM1, 5)],
            TensorPreset::Padded => &[(PAD_ENABLE, 1), (PAD_INTERVAL, 4), (PAD_AMOUNT, 3)],
            TensorPreset::Volume => &[(TILE_DIM2, 2), (TENSOR_DIM2, 3), (TENSOR_DIM1_STRIDE, 4000)],
            TensorPreset::Gather => &[(GATHER_MODE, 1), (TILE_DIM1, 4)],
            TensorPreset::Iterate => &[
                (ITERATE_ENABLE, 1),
                (TILE_DIM1, 2),
                (ITERATE_COUNT, 3),
                (GLOBAL_ADDR_INCREMENT, 800),
                (LDS_ADDR_INCREMENT, 64),
            ],
        };
        let is_long = matches!(preset, TensorPreset::Volume | TensorPreset::Gather | TensorPreset::Iterate);
        let set = |built: Self, (field, value)| built.with_bits(field, value);
        let fields = [(COUNT, 1), (TYPE, 2), (DATA_SIZE, 2)].into_iter().chain(matrix).chain(own.iter().copied());
        let built = fields.fold(Self::zeros(is_long), set);
        built.row_indices().zip([3, 4, 17, 30]).fold(built, set)
    }
}
