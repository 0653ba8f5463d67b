//! The instructions of one target at one wave size, loaded from the text tables on first use.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::bits::number;
use super::encoding::{self, Encoding};
use super::form::{Form, Shape};
use super::info::Info;
use super::{Extension, Field, Isa};
use crate::order::sort_by_number;

const INSTRUCTIONS: &str = include_str!("tables/instructions.txt");
const INFO: &str = include_str!("tables/info.txt");
const FORMS: &str = include_str!("tables/forms.txt");
const ALIASES: &str = include_str!("tables/aliases.txt");
const NAMES: &str = include_str!("tables/names.txt");

/// An encoding's forms by opcode, the most specific first.
pub struct Opcodes {
    pub encoding: &'static Encoding,
    pub forms: Vec<Vec<&'static Form>>,
}

/// A name for a number, such as that of a hardware register.
pub struct Name {
    /// `hwreg`, `sendmsg` or `format`.
    pub kind: &'static str,
    pub value: u32,
    pub text: &'static str,
    pub input_only: bool,
}

pub struct Table {
    /// By name, and for each name in the order that the assembler tries them.
    pub forms: &'static [Form],
    /// Aliases too.
    pub by_name: FxHashMap<&'static str, &'static [Form]>,
    pub opcodes: Vec<Opcodes>,
    /// For each value of a first word's top nine bits, the places in `opcodes` of the encodings that it may be.
    pub by_prefix: Vec<Vec<u8>>,
    pub names: Vec<Name>,
}

fn rows(table: &'static str) -> impl Iterator<Item = &'static str> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn instruction_rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    rows(INSTRUCTIONS).filter_map(|row| row.split_once(" @"))
}

/// Every mnemonic of every target, in order.
pub fn all_mnemonics() -> &'static [&'static str] {
    static MNEMONICS: OnceLock<Vec<&'static str>> = OnceLock::new();
    MNEMONICS.get_or_init(|| instruction_rows().map(|row| row.0).collect())
}

/// Whether some target takes it as another name for an instruction.
pub fn is_alias(name: &str) -> bool {
    static NAMES: OnceLock<Vec<&'static str>> = OnceLock::new();
    NAMES.get_or_init(|| rows(ALIASES).filter_map(|row| row.split(' ').next()).collect()).binary_search(&name).is_ok()
}

/// The names that some target treats as the same instruction as `name`.
pub fn synonyms(name: &str) -> impl Iterator<Item = &'static str> {
    let groups = rows(ALIASES).map(|row| row.split(' ').map(|item| item.rsplit(':').next().unwrap_or(item)));
    groups.filter(move |group| group.clone().any(|member| member == name)).flatten()
}

/// The first processor of each set that has this mnemonic.
pub fn processors_with(name: &str) -> Vec<&'static str> {
    let Some((_, row)) = instruction_rows().find(|row| row.0 == name) else { return Vec::new() };
    let sets = set_rows().filter_map(|processors| processors.split(' ').next());
    sets.filter(|set| Membership::new(set).pick(row.split(' ').skip(1)).is_some()).collect()
}

fn set_rows() -> impl Iterator<Item = &'static str> {
    rows(INSTRUCTIONS).map_while(|row| row.strip_prefix("set "))
}

/// Says whether lists like `gfx700,gfx1010..` include one processor's set.
struct Membership {
    sets: Vec<&'static str>,
    own: usize,
    known: FxHashMap<&'static str, bool>,
}

impl Membership {
    fn new(processor: &str) -> Self {
        let own = set_rows().position(|row| row.split(' ').any(|name| name == processor));
        let sets = set_rows().filter_map(|row| row.split(' ').next()).collect();
        Self { sets, own: own.expect("every processor is in a set"), known: FxHashMap::default() }
    }

    fn includes(&mut self, list: &'static str) -> bool {
        *self.known.entry(list).or_insert_with(|| {
            let place = |name: &str| self.sets.iter().position(|set| *set == name).unwrap_or(usize::MAX);
            list.split(',').any(|range| {
                let (first, last) = range.split_once("..").unwrap_or((range, range));
                (place(first)..=place(last)).contains(&self.own)
            })
        })
    }

    /// Of items like `sets:value`, the value for this set.
    fn pick(&mut self, items: impl Iterator<Item = &'static str>) -> Option<&'static str> {
        items.filter_map(|item| item.split_once(':')).find(|(list, _)| self.includes(list)).map(|item| item.1)
    }

    /// An item that is for all sets, or the value of one like `sets:value` if that is for this set.
    fn item(&mut self, item: &'static str) -> Option<&'static str> {
        if item.contains(':') { self.pick([item].into_iter()) } else { Some(item) }
    }

    /// The rest of a row that starts with a list of sets, if that includes this one.
    fn row(&mut self, row: &'static str) -> Option<&'static str> {
        row.split_once(' ').filter(|(list, _)| self.includes(list)).map(|row| row.1)
    }
}

impl Table {
    // A table is loaded once and lives as long as the program, so its parts are leaked to be shared as `'static`.
    pub fn load(isa: Isa) -> Self {
        let mut set = Membership::new(isa.target().name());
        let encodings: &'static [Encoding] = encoding::load(isa.family()).leak();
        let forms: &'static [Form] = load_forms(isa, encodings, &mut set).leak();

        let mut by_name: FxHashMap<_, _> =
            forms.chunk_by(|a, b| a.name == b.name).map(|forms| (forms[0].name, forms)).collect();
        for mut items in rows(ALIASES).map(|row| row.split(' ')) {
            let alias = items.next().unwrap_or_default();
            if let Some(&forms) = set.pick(items).and_then(|name| by_name.get(name)) {
                by_name.insert(alias, forms);
            }
        }

        let may_be = |prefix: u128, encoding: &Encoding| {
            (prefix << 23 ^ encoding.fixed_bits) & encoding.fixed_mask & 0xff80_0000 == 0
        };
        let by_prefix = (0..512)
            .map(|prefix| (0..).zip(encodings).filter(|pair| may_be(prefix, pair.1)).map(|pair| pair.0).collect());
        let name = |row: &'static str| {
            let mut items = row.split(' ');
            let [kind, value, text, flag] = std::array::from_fn(|_| items.next().unwrap_or_default());
            Name { kind, value: number(value), text, input_only: !flag.is_empty() }
        };
        Self {
            forms,
            by_name,
            opcodes: encodings.iter().map(|encoding| Opcodes::new(encoding, forms)).collect(),
            by_prefix: by_prefix.collect(),
            names: rows(NAMES).filter_map(|row| set.row(row)).map(name).collect(),
        }
    }
}

fn load_forms(isa: Isa, encodings: &'static [Encoding], set: &mut Membership) -> Vec<Form> {
    let mut lines: FxHashMap<&str, Vec<&'static str>> = FxHashMap::default();
    let mut profile = "";
    for row in rows(FORMS) {
        match row.strip_prefix('@') {
            Some(name) => profile = name,
            None => lines.entry(profile).or_default().extend(set.row(row)),
        }
    }
    let mut profiles: FxHashMap<&str, &'static [Shape]> = FxHashMap::default();
    let mut forms = Vec::new();
    let mut infos = rows(INFO).map(|row| row.split(' '));
    for (name, row) in instruction_rows() {
        let described = infos.next().and_then(|mut items| (items.next() == Some(name)).then_some(items));
        let described = described.unwrap_or_else(|| panic!("the next row of tables/info.txt must describe {name}"));
        let mut items = row.split(' ');
        let profile = items.next().unwrap_or_default();
        let Some(opcodes) = set.pick(items) else { continue };
        let shapes = *profiles.entry(profile).or_insert_with(|| {
            let mut shapes: Vec<Shape> =
                lines[profile].iter().filter_map(|line| Shape::parse(line, encodings, isa)).collect();
            let has_literal = |shape: &Shape| shape.operands.iter().any(|operand| operand.field == Field::Literal);
            // The least significant key comes first.
            sort_by_number(&mut shapes, |shape| has_literal(shape).into());
            sort_by_number(&mut shapes, |shape| shape.encoding.words.into());
            sort_by_number(&mut shapes, |shape| (shape.encoding.extension != Extension::None).into());
            shapes.leak()
        });
        let info = Info::parse(described.filter_map(|item| set.item(item)));
        for shape in shapes {
            let opcode = opcodes.split(',').find_map(|item| item.strip_prefix(shape.encoding.base)?.strip_prefix('='));
            forms.push(Form::new(name, shape, opcode.map_or(0, number), info));
        }
    }
    forms
}

impl Opcodes {
    fn new(encoding: &'static Encoding, all: &'static [Form]) -> Self {
        let mut forms = vec![Vec::new(); 1 << encoding.opcode.width()];
        for form in all.iter().filter(|form| std::ptr::eq(form.shape.encoding, encoding) && !form.shape.input_only) {
            forms[form.opcode as usize].push(form);
        }
        for forms in &mut forms {
            sort_by_number(forms, |form| form.shape.free.count_ones().into());
            sort_by_number(forms, |form| form.shape.selecting.count_zeros().into());
        }
        Self { encoding, forms }
    }
}
