//! The Memory panel. A *cell* is a value of the chosen format: cell `i` is at offset `i * format.bytes()`.

use std::ops::Range;

use crate::view::message::{messages, requests};
use crate::view::{Download, Location, MapGrid, NumberFormat, RegionView, Zoom};

requests! {
    GetRegions => Vec<RegionView>;
    GetMemory => MemoryView;
    GetMemoryRows => Vec<Vec<Cell>>;
    GetHeatMap => HeatMap;
    GetErrorMap => ErrorMap;
    GetResults => ResultsView;
    FindMismatch => Option<(u64, Location)>;
    DownloadRegion => Download, [gets bytes];
    DownloadArray => Download, [gets bytes];
}

messages! {
    /// The buffers, the arguments, and the followed wave's LDS and scratch.
    pub struct GetRegions;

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

    /// A window on a region that is laid out in rows of `width` cells.
    pub struct GetMemoryRows {
        pub region: String,
        pub format: NumberFormat,
        pub width: u64,
        pub rows: Range<u64>,
        pub columns: Range<u64>,
    }

    pub struct Cell {
        pub location: Location,
        pub value: String,
        /// By the followed wave's last memory access.
        pub touch: Option<Touch>,
        pub is_watched: bool,
        /// These two are about the end of the run.
        pub is_wrong: bool,
        pub is_unwritten: bool,
        /// It fed the value whose inputs were last asked for.
        pub is_input: bool,
    }

    #[derive(Copy)]
    pub enum Touch {
        Read,
        Written,
    }

    /// The whole region, in rows of `width` cells.
    pub struct GetHeatMap {
        pub region: String,
        pub format: NumberFormat,
        pub width: u64,
        pub zoom: Zoom,
    }

    #[derive(Default)]
    pub struct HeatMap {
        pub grid: MapGrid,
        /// Of each point's first cell, from 0 at `low` to 255 at `high`. `None` is a NaN or an infinity.
        pub levels: Vec<Option<u8>>,
        pub low: String,
        pub high: String,
        /// The points that the last memory access touched.
        pub touched: Vec<u32>,
        /// For each point, whether any of it is [`Cell::is_input`]. Empty if none is.
        pub inputs: Vec<bool>,
    }

    /// A buffer at the end of the run, in rows of `width` of its own elements.
    pub struct GetErrorMap {
        pub region: String,
        pub width: u64,
        pub zoom: Zoom,
    }

    /// Each list has an entry for each point, or is empty if there is nothing to show.
    #[derive(Default)]
    pub struct ErrorMap {
        pub grid: MapGrid,
        /// 0 if all of it is right. Else its largest error, from 1 for the least of the map to 255 for the greatest.
        pub errors: Vec<u8>,
        /// Whether it has an element that nothing wrote.
        pub unwritten: Vec<bool>,
    }

    /// How a buffer ends up. `selected` is an offset in it.
    pub struct GetResults {
        pub region: String,
        pub selected: Option<u64>,
    }

    #[derive(Default)]
    pub struct ResultsView {
        /// `None` unless the buffer has expected values, and the run's end is known.
        pub mismatches: Option<u64>,
        /// Empty if there is nothing to say.
        pub summary: String,
        /// "c[3, 17] ends as 1.0 and should be 2.0."
        pub selected: String,
    }

    /// Gives the offset and the location of a wrong element, if there is one.
    pub struct FindMismatch {
        pub region: String,
        pub place: MismatchPlace,
    }

    pub enum MismatchPlace {
        /// The nearest to an offset, going round at the ends.
        After(Option<u64>),
        Before(Option<u64>),
        /// The worst in a point of an error map.
        InPoint(MapGrid, u32),
    }

    /// As plain bytes.
    pub struct DownloadRegion {
        pub region: String,
    }

    /// A buffer as a `.npy` file.
    pub struct DownloadArray {
        pub region: String,
    }
}
