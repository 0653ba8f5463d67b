//! The files that a source includes.

use super::{messages, requests};

requests! {
    FindIncludes => Vec<String>;
    AttachInclude => (), [sends bytes];
}

messages! {
    /// The names, without folders, of the files that the source includes or would under some condition.
    pub struct FindIncludes;

    /// Supplies the included file of this name, in whichever folder, in place of any earlier one.
    pub struct AttachInclude {
        pub name: String,
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }
}
