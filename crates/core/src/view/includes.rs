//! The files that a source includes.

use super::message::{messages, requests};
use crate::api::includes::{base_name, describe, dropped_file_key};
use crate::view::*;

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

impl Handle for FindIncludes {
    fn handle(self, session: &mut Session) -> Result<Vec<String>, Failure> {
        let named = session.opened.input.iter().flat_map(|input| input.named_files());
        let asked = session.code.iter().flat_map(|code| code.loaded.included.clone());
        Ok(named.chain(asked).map(|name| base_name(&name).into()).collect())
    }
}

impl Handle for AttachInclude {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let files = &mut session.document.files;
        files.retain(|key, _| describe(key).is_none_or(|(_, name)| base_name(name) != self.name));
        files.insert(dropped_file_key(&self.name), self.bytes.into());
        session.source_changed();
        Ok(())
    }
}
