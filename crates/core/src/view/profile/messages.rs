//! The Profile panel, and costs elsewhere. They come from the run that the checks watch: see [`Check`](crate::view::Check).

use crate::view::message::{messages, requests};
use crate::view::{CheckState, Fact, Heat, MenuOption, RowLink, Subject};

requests! {
    GetProfile => ProfileView;
    GetCost => CostView;
    GetSourceHeat => Vec<(u32, Heat)>;
}

/// The page's setting that holds the id of the count which heat bars show. Without it, they show the one that the
/// first advice is about.
pub const HEAT_COLUMN: &str = "profile.heat";

messages! {
    pub struct GetProfile;

    #[derive(Default)]
    pub struct ProfileView {
        pub state: CheckState,
        /// How much of which run the counts are of. Empty until there are any.
        pub scope: String,
        pub advice: Vec<AdviceView>,
        /// What to say if there is no advice.
        pub all_clear: String,
        /// Those of the launch, or the chosen one if nothing has run.
        pub kernels: Vec<KernelView>,
        /// The first few of the program's other kernels.
        pub other_kernels: Vec<KernelView>,
        /// The commonest is first.
        pub mix: Vec<MixView>,
        /// Each heading, and what it means.
        pub columns: Vec<(String, String)>,
        /// The totals, the costliest loops, and the costliest lines.
        pub rows: Vec<CostRow>,
        pub caveats: Vec<String>,
        pub heat_options: Vec<MenuOption>,
        pub heat_column: String,
    }

    pub struct AdviceView {
        pub place: RowLink,
        pub message: String,
        pub suggestion: String,
        pub is_inferred: bool,
    }

    pub struct KernelView {
        pub name: String,
        /// Its part in a launch of several dispatches.
        pub part: String,
        pub resources: String,
        /// The waves that fit on a SIMD, and the most. `None` if that is unknown.
        pub waves: Option<(u32, u32)>,
        pub occupancy: String,
    }

    pub struct MixView {
        pub label: String,
        pub runs: String,
        pub percent: String,
        /// Of the commonest kind's runs, up to 100.
        pub bar: u8,
    }

    pub struct CostRow {
        /// What stands before the place: "all", "loop at", or nothing for a line.
        pub title: String,
        pub place: Option<RowLink>,
        /// How many loops are around a loop.
        pub depth: u32,
        pub cells: Vec<String>,
    }

    /// What one instruction costs.
    pub struct GetCost {
        pub subject: Subject,
        /// If the subject is no access to draw, the reply is about the access that wastes most.
        pub wants_access: bool,
    }

    #[derive(Default)]
    pub struct CostView {
        pub place: Option<RowLink>,
        pub text: String,
        /// Over the whole launch.
        pub facts: Vec<Fact>,
        pub remarks: Vec<String>,
        pub access: Option<AccessView>,
    }

    /// The one that the followed wave makes next or made last, else the instruction's worst.
    pub struct AccessView {
        /// Which it is, and what it costs.
        pub summary: String,
        /// The step and the wave, unless the user is there.
        pub moment: Option<(u64, u64)>,
        pub picture: Picture,
    }

    pub enum Picture {
        Banks { banks: u32, groups: Vec<BankGroup> },
        Lines { line_bytes: u32, lines: Vec<CacheLineView>, left_out: u32 },
    }

    /// Lanes that the LDS serves together.
    pub struct BankGroup {
        /// "Lanes 0–31: 32 cycles".
        pub title: String,
        pub has_conflict: bool,
        /// By cycle, from 0. A mark covers banks.
        pub marks: Vec<(u32, LaneMark)>,
    }

    pub struct CacheLineView {
        /// "src[64]".
        pub start: String,
        pub used: String,
        /// A mark covers bytes.
        pub marks: Vec<LaneMark>,
    }

    pub struct LaneMark {
        pub first: u32,
        pub width: u32,
        /// The lanes, in brief.
        pub label: String,
        pub title: String,
    }

    /// The lines of a source file that have a bar, in order.
    pub struct GetSourceHeat {
        pub file: String,
    }
}
