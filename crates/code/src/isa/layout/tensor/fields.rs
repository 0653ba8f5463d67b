//! The one description of a tensor descriptor's fields.

/// The first bit of each group of SGPRs, and then the end of the last.
pub const GROUP_STARTS: [u16; 5] = [0, 128, 384, 512, 640];

/// The descriptors that have a field. Two bits of groups 0 and 1 say what groups 2 and 3 hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Always,
    /// Unless it gathers.
    Dense,
    /// Unless it gathers or iterates.
    Single,
    Iterating,
    Gathering,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: &'static str,
    /// Counted through all groups.
    pub low: u16,
    pub width: u8,
    pub meaning: &'static str,
    pub(super) presence: Presence,
}

impl Field {
    /// The largest value that fits.
    pub const fn max(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    /// Its group, and its lowest bit there.
    pub fn place(self) -> (usize, u16) {
        let group = GROUP_STARTS.partition_point(|&start| start <= self.low) - 1;
        (group, self.low - GROUP_STARTS[group])
    }
}

macro_rules! fields {
    ($($constant:ident $name:literal $group:literal [$high:literal : $low:literal] $presence:ident $meaning:literal;)*) => {
        $(pub const $constant: Field = Field {
            name: $name,
            low: GROUP_STARTS[$group] + $low,
            width: ($high as u16 + 1 - $low) as u8,
            meaning: $meaning,
            presence: Presence::$presence,
        };)*

        /// From the lowest bit, without the row indices.
        pub(super) const NAMED: &[Field] = &[$($constant,)*];
    };
}

fields! {
    COUNT "count" 0 [1:0] Always "1 copies. 0 does nothing, not even the arrival at the barrier.";
    IS_RESTORE "is_restore" 0 [2:2] Always "For context switches. Shown only.";
    IS_STORE "is_store" 0 [3:3] Always "For context switches. Shown only.";
    NV "nv" 0 [4:4] Always "For context switches. Shown only.";
    SCOPE "scope" 0 [6:5] Always "For context switches. Shown only.";
    TH "th" 0 [9:7] Always "For context switches. Shown only.";
    GATHER_INDEX_SIZE "gather_index_size" 0 [30:30] Always "The size of a row index.";
    GATHER_MODE "gather_mode" 0 [31:31] Always "Groups 2 and 3 list the rows to gather or scatter.";
    LDS_ADDR "lds_addr" 0 [63:32] Always "The tile's first byte in LDS.";
    GLOBAL_ADDR "global_addr" 0 [120:64] Always "The first byte of the tile, not of the tensor.";
    TYPE "type" 0 [127:126] Always "Must be 2.";

    WORKGROUP_MASK "workgroup_mask" 1 [15:0] Always "The ranks in the cluster that make the same load.";
    DATA_SIZE "data_size" 1 [17:16] Always "The size of an element.";
    ATOMIC_BARRIER_ENABLE "atomic_barrier_enable" 1 [18:18] Always "The finished copy arrives at a barrier in LDS.";
    ITERATE_ENABLE "iterate_enable" 1 [19:19] Always "Repeats the copy, with the increments in group 2.";
    PAD_ENABLE "pad_enable" 1 [20:20] Always "A load leaves gaps in LDS. A store ignores it.";
    EARLY_TIMEOUT "early_timeout" 1 [21:21] Always "A multicast does not wait for latecomers. Shown only.";
    PAD_INTERVAL "pad_interval" 1 [24:22] Always "How much data lies between two gaps.";
    PAD_AMOUNT "pad_amount" 1 [31:25] Always "The size of a gap.";
    ATOMIC_BARRIER_ADDRESS "atomic_barrier_address" 1 [47:32] Always "The barrier's address in LDS, divided by 8.";
    TENSOR_DIM0 "tensor_dim0" 1 [79:48] Always "Elements from the tile's corner to the end of the tensor's row.";
    TENSOR_DIM1 "tensor_dim1" 1 [111:80] Always "Rows from the tile's corner to the tensor's end.";
    TILE_DIM0 "tile_dim0" 1 [127:112] Always "Elements in a row of the tile.";
    TILE_DIM1 "tile_dim1" 1 [143:128] Always "Rows of the tile, or row indices in use. 0 means one dimension.";
    TILE_DIM2 "tile_dim2" 1 [159:144] Always "The tile's side in dimension 2. 0 means unused.";
    TENSOR_DIM0_STRIDE "tensor_dim0_stride" 1 [207:160] Always "Elements from one row to the next.";
    TENSOR_DIM1_STRIDE "tensor_dim1_stride" 1 [255:208] Always "Elements in one step along dimension 2.";

    TENSOR_DIM2 "tensor_dim2" 2 [31:0] Dense "From the tile's corner to the tensor's end, in dimension 2.";
    TENSOR_DIM3 "tensor_dim3" 2 [63:32] Single "From the tile's corner to the tensor's end, in dimension 3.";
    LDS_ADDR_INCREMENT "lds_addr_increment" 2 [63:32] Iterating "Elements that each turn moves on in LDS.";
    TENSOR_DIM2_STRIDE "tensor_dim2_stride" 2 [111:64] Single "Elements in one step along dimension 3.";
    GLOBAL_ADDR_INCREMENT "global_addr_increment" 2 [111:64] Iterating "Elements that each turn moves on in memory.";
    TILE_DIM3 "tile_dim3" 2 [127:112] Single "The tile's side in dimension 3. 0 means unused.";
    ITERATE_COUNT "iterate_count" 2 [127:112] Iterating "The number of turns, less 1.";

    TENSOR_DIM3_STRIDE "tensor_dim3_stride" 3 [47:0] Dense "Elements in one step along dimension 4.";
    TENSOR_DIM4 "tensor_dim4" 3 [79:48] Dense "From the tile's corner to the tensor's end, in dimension 4.";
    TILE_DIM4 "tile_dim4" 3 [95:80] Dense "The tile's side in dimension 4. 0 means unused.";
}

pub const TILE_DIMS: [Field; 5] = [TILE_DIM0, TILE_DIM1, TILE_DIM2, TILE_DIM3, TILE_DIM4];
pub const TENSOR_DIMS: [Field; 5] = [TENSOR_DIM0, TENSOR_DIM1, TENSOR_DIM2, TENSOR_DIM3, TENSOR_DIM4];
/// Of dimensions 1 to 4. Each is named after the dimension below.
pub const STRIDES: [Field; 4] = [TENSOR_DIM0_STRIDE, TENSOR_DIM1_STRIDE, TENSOR_DIM2_STRIDE, TENSOR_DIM3_STRIDE];

#[rustfmt::skip]
const ROW_INDEX_NAMES: [&str; 16] = [
    "row_index_0", "row_index_1", "row_index_2", "row_index_3", "row_index_4", "row_index_5", "row_index_6",
    "row_index_7", "row_index_8", "row_index_9", "row_index_10", "row_index_11", "row_index_12", "row_index_13",
    "row_index_14", "row_index_15",
];

/// As many indices of this width as groups 2 and 3 hold.
pub(super) fn row_indices(width: u8) -> impl Iterator<Item = Field> {
    let lows = (GROUP_STARTS[2]..GROUP_STARTS[4]).step_by(width.into());
    let meaning = "The tensor's row for this row of the tile.";
    lows.zip(ROW_INDEX_NAMES).map(move |(low, name)| Field { name, low, width, meaning, presence: Presence::Gathering })
}
