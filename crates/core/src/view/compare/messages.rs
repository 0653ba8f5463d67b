//! The Compare mode's choice of programs. All else it shares with [Rewrite](crate::view::GetRewrite).

use crate::view::MenuOption;
use crate::view::message::{messages, requests};

requests! {
    GetCompare => CompareView;
    KeepVersion => ();
    SetBefore => (), [sends bytes];
    OpenAfter => bool, [sends bytes];
    OpenOther => ();
    PickOtherEntry => ();
    SwapSides => ();
    ForgetOther => ();
    SetExactDiff => ();
}

messages! {
    pub struct GetCompare;

    #[derive(Default)]
    pub struct CompareView {
        /// Before and After, if there is a second program.
        pub sides: Option<[SideView; 2]>,
        /// The second program was chosen, and is not just the source as it was opened.
        pub is_chosen: bool,
        /// Those that can be Before, each with what it is called.
        pub versions: Vec<(Version, String)>,
        pub is_exact: bool,
    }

    #[derive(Default)]
    pub struct SideView {
        pub name: String,
        /// It is the program that Explore shows, and not the second one.
        pub is_open: bool,
        pub target: String,
        /// Demangled, if it has one.
        pub kernel: Option<String>,
        /// The first few hundred of the second program's kernels or arrays, if it has several.
        pub entries: Vec<MenuOption>,
    }

    #[derive(Copy, Eq)]
    pub enum Version {
        Present,
        AsOpened,
        BeforeLastEdit,
        /// The program of the work that was open before this.
        PreviousWork,
    }

    /// Makes a version Before, and the open program After.
    pub struct KeepVersion {
        pub version: Version,
    }

    /// Likewise with a file, or with the program of a saved file.
    pub struct SetBefore {
        pub name: String,
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }

    /// Makes a file After, and keeps Before and the launch. If After is the open program, the file takes its place in
    /// new work, and the reply is true.
    pub struct OpenAfter {
        pub name: String,
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }

    /// Starts new work in which the second program is the open one, and the open one the second. The sides stay.
    pub struct OpenOther;

    /// With an id of [`SideView::entries`].
    pub struct PickOtherEntry {
        pub name: String,
    }

    pub struct SwapSides;

    pub struct ForgetOther;

    pub struct SetExactDiff {
        pub is_exact: bool,
    }
}
