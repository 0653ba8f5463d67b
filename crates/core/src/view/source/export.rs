//! The Export menu. It saves what is on screen: in the Rewrite mode, the passes' output.

use crate::api::rewriting::{Rewriting, assembly};
use crate::api::{self, Output};
use crate::view::*;
use crate::{report, syntax};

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
        let is_rewritten = session.document.is_in_mode("rewrite") && self.kind != "json";
        let rewriting = is_rewritten.then(|| session.rewriting()).transpose()?;
        let program = rewriting.map_or(Ok(code.program()), Rewriting::output).map_err(Failure::new)?;
        let (assembled, mut bytes) = (|output| api::assembled(program, output).map_err(Failure::new), Vec::new());
        match (self.kind.as_str(), rewriting) {
            ("s", Some(rewriting)) => bytes = rewriting.source(code).map_err(Failure::new)?.into(),
            ("s", None) => bytes = assembly(code).map_or_else(|| syntax::export(program), String::from).into(),
            ("co", Some(rewriting)) => bytes = rewriting.code_object().map_err(Failure::new)?,
            ("co", None) => bytes = assembled(Output::Elf)?,
            ("bin", _) => bytes = assembled(Output::Raw)?,
            ("hex", _) => bytes = assembled(Output::Hex)?,
            ("lst", _) => {
                let listing = if is_rewritten { syntax::Listing::new(program) } else { code.listing() };
                report::write_listing(program, &listing, &mut bytes).map_err(Failure::new)?
            }
            ("json", _) => bytes = session.exported_launch().into(),
            (kind, _) => return Err(format!("there is no export `{kind}`").into()),
        }
        let mark = if rewriting.is_some_and(|rewriting| rewriting.changed) { "rewritten." } else { "" };
        Ok(Download { name: session.file_name(&format!("{mark}{}", self.kind)), bytes })
    }
}
