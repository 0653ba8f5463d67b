//! The `code.json` of rocprofv3's thread trace: a row of cells for each instruction.

use super::item::Item;
use super::line::{Code, Style, is_instruction};
use crate::input::slices::span_in;
use crate::input::tokens::{Token, Tokens};

/// After the text, a cell that is not used, a line number, the source and the code object.
const ADDRESS_CELL: usize = 5;

/// `None` if the text is no such file.
pub fn items(text: &str) -> Option<Vec<Item>> {
    text.trim_ascii_start().starts_with('{').then_some(())?;
    let mut tokens = Tokens::new(text);
    tokens.find(|token| token.is_text() && token.text == "code")?;
    [":", "["].into_iter().try_for_each(|mark| tokens.next_if(|token| token.is(mark)).map(drop))?;
    let mut items = Vec::new();
    while tokens.next_if(|token| token.is("[")).is_some() {
        let cells: Vec<Token<'_>> =
            tokens.by_ref().take_while(|it| !it.is("]")).filter(|it| !it.is(",") && !it.is("-")).collect();
        tokens.next_if(|token| token.is(","));
        let own = cells.first().filter(|cell| cell.is_text())?.text.trim_ascii();
        if let Some(function) = own.strip_prefix("; ") {
            items.push(Item::Label(span_in(text, function), true));
        } else if is_instruction(own) {
            let address = cells.get(ADDRESS_CELL).and_then(|cell| cell.text.parse().ok());
            let (words, text) = (Vec::new(), span_in(text, own));
            items.push(Item::Code(Code { style: Style::Trace, address, words, text, operands: None }));
        } else {
            items.push(Item::Verbatim(span_in(text, own)));
        }
    }
    items.iter().any(|item| item.code().is_some()).then_some(items)
}
