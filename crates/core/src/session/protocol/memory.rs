//! The Memory panel.

use std::ops::Range;

use super::{Download, Format, messages, requests};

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

    pub struct RegionView {
        pub id: String,
        pub label: String,
        /// In hex. Empty for LDS and scratch.
        pub address: String,
        pub bytes: u64,
        /// Of scratch.
        pub bytes_a_lane: Option<u32>,
        /// The type that the launch gives it.
        pub format: Format,
        /// One of the launch's buffers, which [`UploadBuffer`] can replace.
        pub is_buffer: bool,
        /// A buffer, the arguments, LDS or scratch, and not the code or what the runtime keeps.
        pub is_main: bool,
        /// The lowest offset in the followed wave's last memory access, if that was here.
        pub last_access: Option<u64>,
    }

    /// `cells` counts values of the format: cell `i` is at offset `i * format.bytes()`.
    pub struct GetMemory {
        pub region: String,
        pub format: Format,
        pub cells: Range<u64>,
    }

    #[derive(Default)]
    pub struct MemoryView {
        pub total: u64,
        pub first: u64,
        pub cells: Vec<Cell>,
    }

    pub struct Cell {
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
        pub format: Format,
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

impl RegionView {
    /// What the byte at this offset is called everywhere: "dst[17]" by a buffer's own type, else "LDS + 68".
    pub fn name_at(&self, offset: u64) -> String {
        let (name, size) = (&self.label, u64::from(self.format.bytes()));
        match (self.bytes_a_lane.map(|bytes| u64::from(bytes.max(1))), offset % size) {
            (Some(bytes), _) => format!("{name} + {} in lane {}", offset % bytes, offset / bytes),
            _ if !self.is_buffer => format!("{name} + {offset}"),
            (_, 0) => format!("{name}[{}]", offset / size),
            (_, rest) => format!("{name}[{}] + {rest} byte{}", offset / size, if rest == 1 { "" } else { "s" }),
        }
    }
}
