//! The Memory panel.

use std::ops::Range;

use crate::view::message::{messages, requests};
use crate::view::{Download, Location, NumberFormat, RegionView};

requests! {
    GetRegions => Vec<RegionView>;
    GetMemory => MemoryView;
    GetHeatMap => HeatMap;
    DownloadRegion => Download, [gets bytes];
    UploadBuffer => (), [sends bytes];
}

messages! {
    /// The buffers, the arguments, and the followed wave's LDS and scratch.
    pub struct GetRegions;

    /// `cells` counts values of the format: cell `i` is at offset `i * format.bytes()`.
    pub struct GetMemory {
        pub region: String,
        pub format: NumberFormat,
        pub cells: Range<u64>,
    }

    #[derive(Default)]
    pub struct MemoryView {
        pub total: u64,
        pub first: u64,
        pub cells: Vec<Cell>,
    }

    pub struct Cell {
        pub location: Location,
        pub value: String,
        /// By the followed wave's last memory access.
        pub touch: Option<Touch>,
        pub is_watched: bool,
    }

    #[derive(Copy)]
    pub enum Touch {
        Read,
        Written,
    }

    /// The whole region in at most `points` points.
    pub struct GetHeatMap {
        pub region: String,
        pub format: NumberFormat,
        pub points: u32,
    }

    #[derive(Default)]
    pub struct HeatMap {
        /// Point `i` shows cell `i * cells_per_point`.
        pub cells_per_point: u64,
        /// From 0 at `low` to 255 at `high`; `None` is a NaN or an infinity.
        pub levels: Vec<Option<u8>>,
        pub low: String,
        pub high: String,
        /// The points that the last memory access touched.
        pub touched: Vec<u32>,
    }

    pub struct DownloadRegion {
        pub region: String,
    }

    /// Makes the file the first contents of the launch's buffer of this name, which is added if there is none.
    pub struct UploadBuffer {
        pub buffer: String,
        pub file_name: String,
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }
}
