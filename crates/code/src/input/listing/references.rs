//! Where a listing's branches and PC-relative literals lead, as lines and not as distances, so that edits keep them right.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::item::{Item, MAX_GAP};
use super::line::{Code, Style};
use crate::isa::{Instruction, Isa};
use crate::object::{Program, Section};
use crate::order::sort_by_number;
use crate::syntax::instruction::parse_plain;
use crate::syntax::{Half, Listing, PcRelative, find_pc_relative};

/// What the labels start with that are made up for anchors.
pub const ANCHOR_PREFIX: &str = ".Lanchor.";
/// How many items after a line are searched for the next one that has an address.
const LOOKAHEAD: usize = 64;

/// The start or the end of an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Anchor {
    pub item: usize,
    pub is_end: bool,
}

impl fmt::Display for Anchor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{ANCHOR_PREFIX}{}{}", self.item, if self.is_end { ".end" } else { "" })
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Reference {
    /// To so many bytes past the anchor.
    Branch(Anchor, u64),
    /// The line that it went to has lost its address, and others around it have too.
    Lost,
    /// A literal that is added to the PC at `from`.
    Distance { from: Anchor, to: Anchor, half: Half },
}

pub struct References<'a> {
    text: &'a str,
    items: &'a [Item],
    isa: Isa,
    /// Each address and its item, in order.
    by_address: Vec<(u64, usize)>,
    labels: FxHashMap<&'a str, Vec<usize>>,
    /// The first item of each function, within which a label's name means one thing.
    scopes: Vec<usize>,
    /// By the item that makes it.
    pub made: FxHashMap<usize, Reference>,
    pub anchors: FxHashSet<Anchor>,
}

impl<'a> References<'a> {
    pub fn new(text: &'a str, items: &'a [Item], isa: Isa, fills_gaps: bool) -> Self {
        let (made, anchors, labels) = Default::default();
        let mut this = Self { text, items, isa, by_address: Vec::new(), labels, scopes: vec![0], made, anchors };
        for (index, item) in items.iter().enumerate() {
            match item {
                Item::Code(code) => this.by_address.extend(code.address.map(|address| (address, index))),
                Item::Label(name, is_function) => {
                    let places: &mut Vec<_> = this.labels.entry(&text[name.clone()]).or_default();
                    if *is_function || places.last() >= this.scopes.last() {
                        this.scopes.push(index);
                    }
                    places.push(index);
                }
                _ => {}
            }
        }
        sort_by_number(&mut this.by_address, |line| line.0);
        let branch =
            |&(_, index): &(u64, usize)| Some((index, this.resolve(index, this.target_of(index)?, fills_gaps)?));
        this.made = this.by_address.iter().filter_map(branch).chain(this.distances()).collect();
        for reference in this.made.values() {
            match *reference {
                Reference::Branch(anchor, _) => this.anchors.extend([anchor]),
                Reference::Distance { from, to, .. } => this.anchors.extend([from, to]),
                Reference::Lost => {}
            }
        }
        this
    }

    fn code(&self, index: usize) -> Option<&'a Code> {
        self.items.get(index)?.code()
    }

    /// What the line was before any edit, as far as it shows.
    pub fn instruction(&self, code: &Code) -> Option<Instruction> {
        if code.words.is_empty() {
            return parse_plain(self.isa, &code.source(self.text)).ok();
        }
        code.decode(self.isa).filter(|it| it.size() == 4 * code.words.len())
    }

    fn target_of(&self, index: usize) -> Option<u64> {
        let code = self.code(index)?;
        // All branches are scalar instructions of one word.
        let is_scalar = matches!(code.words[..], [word] if word >> 30 == 2) || code.words.is_empty();
        code.address.filter(|_| is_scalar)?.checked_add_signed(self.instruction(code)?.branch_distance()?)
    }

    /// The line that starts at `target` or last before it. Of several, it is the nearest in the direction from `from`.
    fn line_at(&self, from: usize, target: u64) -> Option<(u64, usize)> {
        let below = &self.by_address[..self.by_address.partition_point(|line| line.0 <= target)];
        let address = below.last()?.0;
        let same = &below[below.partition_point(|line| line.0 < address)..];
        let is_forward = self.code(from)?.address < Some(address);
        let nearest =
            same.partition_point(|line| line.1 <= from).saturating_sub(usize::from(!is_forward)).min(same.len() - 1);
        // A line may have been copied below itself.
        let copies = (1..=nearest.min(LOOKAHEAD)).take_while(|&back| same[nearest - back].1 + back == same[nearest].1);
        Some(same[nearest - copies.count()])
    }

    /// `None` if the target is outside the listing.
    fn resolve(&self, from: usize, target: u64, fills_gaps: bool) -> Option<Reference> {
        let (address, item) = self.line_at(from, target)?;
        let code = self.code(item)?;
        let size =
            if code.words.is_empty() { self.instruction(code).map_or(4, |it| it.size()) } else { 4 * code.words.len() };
        let Some(beyond) = (target - address).checked_sub(size as u64) else {
            return Some(Reference::Branch(Anchor { item, is_end: false }, target - address));
        };
        let has_address = |item: &&Item| item.code().is_some_and(|code| code.address.is_some());
        let between = || self.items[item + 1..].iter().take(LOOKAHEAD).take_while(|item| !has_address(item));
        let end = Anchor { item, is_end: true };
        match beyond {
            0 => Some(Reference::Branch(end, 0)),
            _ if between().any(|item| item.code().is_some_and(|code| code.style == Style::Plain)) => {
                Some(Reference::Lost)
            }
            _ if self.by_address.last()?.0 < target || beyond > MAX_GAP => None,
            _ if fills_gaps || between().any(Item::leaves_gap) => Some(Reference::Branch(end, beyond)),
            _ => Some(Reference::Branch(end, 0)),
        }
    }

    /// The literals that reach from one line to another.
    fn distances(&self) -> Vec<(usize, Reference)> {
        if !["s_getpc", "s_get_pc"]
            .iter()
            .any(|name| memchr::memmem::find(self.text.as_bytes(), name.as_bytes()).is_some())
        {
            return Vec::new();
        }
        let program = self.unedited();
        let distance = |&(address, index): &(u64, usize), found: &FxHashMap<_, PcRelative>| {
            let literal = found.get(&address)?;
            let (_, to) = self.line_at(index, literal.target).filter(|line| line.0 == literal.target)?;
            let (_, from) = self.line_at(index, address - literal.addend)?;
            let (from, to) = (Anchor { item: from, is_end: true }, Anchor { item: to, is_end: false });
            Some((index, Reference::Distance { from, to, half: literal.half }))
        };
        let found = find_pc_relative(&program, &Listing::new(&program));
        self.by_address.iter().filter_map(|line| distance(line, &found)).collect()
    }

    /// The words at their own addresses.
    fn unedited(&self) -> Program {
        let mut runs: Vec<(u64, Vec<u8>)> = Vec::new();
        for &(address, index) in self.by_address.iter().filter(|line| line.0 < 1 << 62) {
            let bytes = self.code(index).map(Code::bytes).unwrap_or_default();
            match runs.last_mut() {
                Some((start, run)) if *start + run.len() as u64 == address => run.extend(bytes),
                Some((start, run)) if *start + run.len() as u64 > address => {}
                _ => runs.push((address, bytes)),
            }
        }
        let section = |(address, bytes)| Section { address, ..Program::from_code(self.isa, bytes).sections.remove(0) };
        Program { sections: runs.into_iter().map(section).collect(), ..Program::new(self.isa) }
    }

    pub fn has_line_at(&self, address: u64) -> bool {
        self.by_address.binary_search_by_key(&address, |line| line.0).is_ok()
    }

    pub fn is_label(&self, name: &str) -> bool {
        self.labels.contains_key(name)
    }

    /// Whether a label stands before the line that the branch's words lead to.
    pub fn leads_to_label(&self, index: usize) -> bool {
        let Some(&Reference::Branch(Anchor { item, is_end: false }, 0)) = self.made.get(&index) else { return false };
        item > 0 && matches!(self.items[item - 1], Item::Label(..))
    }

    /// Whether the item is the label that first has this name, and whether others have it too.
    pub fn definition(&self, name: &str, index: usize) -> (bool, bool) {
        self.labels.get(name).map_or((true, false), |places| (places[0] == index, places.len() > 1))
    }

    /// The label of this name that stands right before the line where the words of the branch at `from` lead.
    pub fn label_reached(&self, name: &str, from: usize) -> Option<usize> {
        let &Reference::Branch(Anchor { item: line, is_end: false }, 0) = self.made.get(&from)? else { return None };
        let places = self.labels.get(name)?;
        let label = *places[..places.partition_point(|&place| place < line)].last()?;
        (line - label <= LOOKAHEAD && self.items[label..line].iter().all(|it| matches!(it, Item::Label(..))))
            .then_some(label)
    }

    /// Which of several labels of one name the line at `from` means: that where its words lead, else its function's.
    pub fn among_namesakes(&self, name: &str, from: usize) -> Option<Anchor> {
        let places = self.labels.get(name).filter(|places| places.len() > 1)?;
        let scope = self.scopes[self.scopes.partition_point(|&start| start <= from) - 1];
        let in_scope = places[places.partition_point(|&place| place < scope).min(places.len() - 1)];
        Some(Anchor { item: self.label_reached(name, from).unwrap_or(in_scope), is_end: false })
    }
}
