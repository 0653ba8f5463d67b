//! The listing's rows: labels and instructions, through the program and then through the trap handler.

mod arrows;
pub mod folds;
mod marks;
pub mod messages;
mod search;
pub mod tokens;

use std::cell::OnceCell;
use std::rc::Rc;

use crate::api::code::Code;
use crate::api::{CodeAddress, CodePart, UsedRegisters};
use crate::debugger::descriptor_of;
use crate::isa::Registers;
use crate::object::{Program, demangle};
use crate::sliced::{Sliced, at_once};
use crate::syntax::instruction::Substitutions;
use crate::syntax::{Listing, Row};
use crate::text::{UPPER, push_hex};
use crate::view::{Arrow, ListingRow, ListingRowKind, Token, TokenKind};

/// The rows of one part.
#[derive(Debug)]
pub struct PartRows {
    part: CodePart,
    listing: Listing,
    first_row: usize,
    /// For each label, the number of the instruction that it stands before.
    labelled: Vec<usize>,
    /// The same labels' rows, counted from `first_row`.
    label_rows: Vec<usize>,
    used: UsedRegisters,
    arrows: Vec<Arrow>,
}

enum Content<'a> {
    Heading,
    Label(&'a str),
    Code(&'a PartRows, Row<'a>),
}

#[derive(Debug, Default)]
pub struct Rows {
    parts: Vec<Rc<PartRows>>,
    descriptor_uses: OnceCell<Vec<(usize, Vec<Registers>)>>,
    folds: OnceCell<Vec<folds::Fold>>,
    index: search::Index,
    marks: OnceCell<marks::Marks>,
    annotating: Option<Sliced<marks::Marks>>,
}

impl PartRows {
    pub async fn of_program(code: &Code) -> Self {
        Self::new(CodePart::Program, Listing::in_slices(code.program(), code.loaded.range.clone()).await, 0).await
    }

    async fn new(part: CodePart, listing: Listing, first_row: usize) -> Self {
        let used = UsedRegisters::of(&listing).await;
        let labelled: Vec<_> = listing.labels().iter().map(|label| listing.index_of(label.0).unwrap_or(0)).collect();
        let label_rows = labelled.iter().enumerate().map(|(label, instruction)| label + instruction).collect();
        let rows = Self { part, listing, first_row, labelled, label_rows, used, arrows: Vec::new() };
        Self { arrows: arrows::lay_out(rows.branches().await).await, ..rows }
    }

    fn end(&self) -> usize {
        self.first_row + self.listing.len() + self.labelled.len()
    }

    fn row_of(&self, address: u64) -> Option<usize> {
        Some(self.row_of_index(self.listing.index_of(address)?))
    }

    fn row_of_index(&self, index: usize) -> usize {
        self.first_row + index + self.labelled.partition_point(|&labelled| labelled <= index)
    }

    fn content(&self, row: usize) -> Option<Content<'_>> {
        let Some(row) = row.checked_sub(self.first_row) else { return Some(Content::Heading) };
        match self.label_rows.binary_search(&row) {
            Ok(label) => Some(Content::Label(&self.listing.labels()[label].1)),
            Err(labels_before) => Some(Content::Code(self, self.listing.row(row - labels_before)?)),
        }
    }

    /// As the listing shows it, with a label in place of a branch's distance.
    fn print(&self, row: &Row<'_>, out: &mut String) -> bool {
        let branch = row.branch_target().and_then(|target| self.listing.labels_at(target).next());
        row.show(&Substitutions { branch, vgpr_msb: row.vgpr_msb, ..Default::default() }, out)
    }
}

impl Rows {
    pub fn new(program: PartRows, handler: Option<&Program>) -> Self {
        let handler = handler.map(|it| at_once(PartRows::new(CodePart::Handler, Listing::new(it), program.end() + 1)));
        Self { parts: [program].into_iter().chain(handler).map(Rc::new).collect(), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.parts.last().map_or(0, |part_rows| part_rows.end())
    }

    fn content(&self, row: usize) -> Option<Content<'_>> {
        self.parts.iter().find(|part_rows| row < part_rows.end())?.content(row)
    }

    fn part_rows(&self, part: CodePart) -> Option<&PartRows> {
        self.parts.iter().map(Rc::as_ref).find(|part_rows| part_rows.part == part)
    }

    pub fn row_of(&self, site: CodeAddress) -> Option<usize> {
        self.part_rows(site.part)?.row_of(site.address)
    }

    /// The row's instruction, if it is neither a label nor a heading.
    pub fn code(&self, row: usize) -> Option<(CodeAddress, Row<'_>)> {
        match self.content(row)? {
            Content::Code(part_rows, code) => Some((CodeAddress { part: part_rows.part, address: code.address }, code)),
            Content::Heading | Content::Label(_) => None,
        }
    }

    /// The row's instruction, or for a label the one that it names.
    pub fn site_from(&self, row: usize) -> Option<CodeAddress> {
        (row..self.len()).find_map(|row| self.code(row)).map(|(site, _)| site)
    }

    /// The row's instruction as plain text.
    pub fn text(&self, row: usize) -> String {
        let mut text = String::new();
        if let Some(Content::Code(part_rows, code)) = self.content(row) {
            part_rows.print(&code, &mut text);
        }
        text
    }

    /// All that does not depend on the source or on the run.
    pub fn view(&self, row: usize) -> Option<ListingRow> {
        let titled = |kind, text, token| ListingRow {
            row,
            kind,
            tokens: vec![Token { text, kind: token }],
            ..Default::default()
        };
        Some(match self.content(row)? {
            Content::Heading => titled(ListingRowKind::Heading, "Trap handler".into(), TokenKind::Plain),
            Content::Label(name) => titled(ListingRowKind::Label, demangle(name) + ":", TokenKind::Label(None)),
            Content::Code(part_rows, code) => code_view(row, part_rows, &code),
        })
    }

    /// The rows that use a buffer descriptor, each with its registers.
    pub fn descriptor_uses(&self) -> &[(usize, Vec<Registers>)] {
        let descriptor = |row| Some((row, descriptor_of(self.code(row)?.1.decoded.as_ref().ok()?)?));
        self.descriptor_uses.get_or_init(|| (0..self.len()).filter_map(descriptor).collect())
    }

    pub fn used(&self) -> UsedRegisters {
        self.parts.iter().map(|part_rows| part_rows.used).fold(UsedRegisters::default(), UsedRegisters::max)
    }
}

/// The address in the program, as in messages and on the command line.
fn push_address(code: &Row<'_>, out: &mut String) {
    push_hex(out, code.address, 4, UPPER);
}

fn push_words(code: &Row<'_>, out: &mut String) {
    for (index, word) in code.words().enumerate() {
        out.push_str(if index == 0 { "" } else { " " });
        push_hex(out, word.into(), 8, UPPER);
    }
}

fn code_view(row: usize, part_rows: &PartRows, code: &Row<'_>) -> ListingRow {
    let (mut view, mut text) = (ListingRow { row, ..Default::default() }, String::new());
    push_address(code, &mut view.address);
    push_words(code, &mut view.words);
    if part_rows.print(code, &mut text) {
        view.note = code.instruction().and_then(|instruction| instruction.flaw()).map(|flaw| flaw.mark().into());
    } else {
        (view.kind, view.note) = (ListingRowKind::Data, code.problem());
    }
    let target = code.branch_target();
    let label = target.and_then(|target| part_rows.listing.labels_at(target).next());
    // A label is the user's text, and is never cut into tokens.
    match label.and_then(|label| Some((text.strip_suffix(label)?, label))) {
        Some((rest, label)) => {
            let kind = TokenKind::Label(target.and_then(|target| part_rows.row_of(target)));
            view.tokens = tokens::split(rest);
            view.tokens.push(Token { text: demangle(label), kind });
        }
        None => view.tokens = tokens::split(&text),
    }
    view
}
