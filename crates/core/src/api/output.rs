//! Assembled code, in the forms that it is saved in.

use super::error::Error;
use crate::object::{self, Program};
use crate::syntax::Listing;
use crate::text::{LOWER, push_hex};

/// The forms of assembled code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Elf,
    Raw,
    Hex,
}

pub fn assembled(program: &Program, output: Output) -> Result<Vec<u8>, Error> {
    Ok(match output {
        Output::Elf => object::write_elf(program)?,
        Output::Raw => program.code_sections().map(|section| &section.bytes[..]).collect::<Vec<_>>().concat(),
        Output::Hex => hex(&Listing::new(program)).into_bytes(),
    })
}

/// One instruction to a line, ready for a C array.
fn hex(listing: &Listing) -> String {
    let mut text = String::new();
    for row in listing.rows() {
        for word in row.words() {
            text.push_str("0x");
            push_hex(&mut text, word.into(), 8, LOWER);
            text.push_str(", ");
        }
        text.pop();
        text.push('\n');
    }
    text
}
