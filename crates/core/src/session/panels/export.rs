//! The Export menu.

use crate::session::batch::{self, Output};
use crate::session::protocol::*;
use crate::session::{Handle, Session};
use crate::syntax;

/// Each is a file's extension and a label.
pub const EXPORTS: [(&str, &str); 6] = [
    ("s", "Assembly source (.s)"),
    ("co", "Code object (.co)"),
    ("bin", "Raw machine code (.bin)"),
    ("hex", "Hex words (.hex)"),
    ("lst", "Listing (.lst)"),
    ("json", "Launch file (.json)"),
];

impl Handle for Export {
    fn handle(self, session: &mut Session) -> Result<Download, Failure> {
        let code = session.code()?;
        code.check("").map_err(Failure::new)?;
        let (program, mut bytes) = (code.program(), Vec::new());
        let assembled = |output| batch::assembled(program, output).map_err(Failure::new);
        match self.kind.as_str() {
            "s" => bytes = syntax::export(program).into(),
            "co" => bytes = assembled(Output::Elf)?,
            "bin" => bytes = assembled(Output::Raw)?,
            "hex" => bytes = assembled(Output::Hex)?,
            "lst" => batch::write_listing(program, &code.listing(), &mut bytes).map_err(Failure::new)?,
            "json" => bytes = session.exported_launch().into(),
            kind => return Err(format!("there is no export `{kind}`").into()),
        }
        Ok(Download { name: session.file_name(&self.kind), bytes })
    }
}
