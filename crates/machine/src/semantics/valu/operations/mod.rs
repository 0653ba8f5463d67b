//! The operations, in a file for each family, and the way from a mnemonic to one of them.

pub mod bits;
mod compare;
mod convert;
mod division;
mod dot;
mod float;
pub mod graphics;
mod integer;
mod transcendental;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use wavestep_code::isa::info::Flags;
use wavestep_code::isa::{Field, Instruction, Role};

use super::operation::{Arithmetic, Operation, Visitor};

/// Shows every operation to a visitor, always in the same order. The transcendental ones come first.
pub fn visit(visitor: &mut impl Visitor) {
    transcendental::visit(visitor);
    bits::visit(visitor);
    compare::visit(visitor);
    convert::visit(visitor);
    division::visit(visitor);
    dot::visit(visitor);
    float::visit(visitor);
    graphics::visit(visitor);
    integer::visit(visitor);
}

#[derive(Default)]
struct Table(Vec<Operation>);

impl Table {
    #[inline(never)]
    fn add(&mut self, operation: &Operation) {
        self.0.push(Operation { index: self.0.len(), ..*operation });
    }
}

impl Visitor for Table {
    fn plain<A: Arithmetic>(&mut self) {
        self.add(const { &Operation::of::<A>() });
    }
}

static ALL: LazyLock<Vec<Operation>> = LazyLock::new(|| {
    let (mut all, mut first) = (Table::default(), Table::default());
    visit(&mut all);
    transcendental::visit(&mut first);
    all.0[..first.0.len()].iter_mut().for_each(|operation| operation.is_transcendental = true);
    all.0
});

pub fn all() -> impl Iterator<Item = &'static Operation> {
    ALL.iter()
}

static BY_NAME: LazyLock<FxHashMap<&str, &Operation>> = LazyLock::new(|| {
    all().flat_map(|operation| operation.names.split(' ').map(move |name| (name, operation))).collect()
});

/// What an instruction's operation does, with a compare's condition.
pub fn sentence(instruction: &Instruction) -> Option<String> {
    let (operation, table) = find(instruction)?;
    if operation.result.bits > 0 || instruction.is(Flags::TESTS_CLASS) {
        return Some(operation.sentence.into());
    }
    Some(format!("{} {}", operation.sentence, compare::describe_relations(table, operation.sources[0].float.is_some())))
}

fn split_prefix(name: &str) -> Option<(&'static str, &str)> {
    ["v_pk_", "v_dual_", "v_s_", "v_"].into_iter().find_map(|prefix| Some((prefix, name.strip_prefix(prefix)?)))
}

/// The mnemonics that an instruction's operation may have on other targets.
pub fn other_names(instruction: &Instruction) -> Vec<String> {
    // The relative moves share their arithmetic, but not their meaning.
    let found =
        find(instruction).zip(split_prefix(instruction.name())).filter(|_| instruction.info().indexing.is_none());
    let Some(((operation, _), (prefix, _))) = found else { return Vec::new() };
    let with_old_carries = |name: &str| ["_co_u32", "_u32", "_i32"].map(|ending| name.replace("_co_u32", ending));
    operation.names.split(' ').flat_map(with_old_carries).map(|name| format!("{prefix}{name}")).collect()
}

/// For two instructions with the same or related names: false if they turn out to be different operations.
pub fn have_same_meaning(a: &Instruction, b: &Instruction) -> bool {
    find(a).zip(find(b)).is_none_or(|((a, _), (b, _))| std::ptr::eq(a, b))
}

/// An instruction's operation, and its [`super::operation::Controls::table`].
pub fn find(instruction: &Instruction) -> Option<(&'static Operation, u8)> {
    let name = split_prefix(instruction.name())?.1;
    let (name, table) = match name.split('_').collect::<Vec<_>>()[..] {
        ["cmp" | "cmpx", "class", ty] => (format!("cmp_class_{ty}"), 0),
        ["cmp" | "cmpx" | "cmps" | "cmpsx", condition, ty] => (format!("cmp_{ty}"), compare::relations(condition)?),
        // Before gfx9 the forms with a carry had the names that those without one have since.
        [verb, "i32" | "u32"] if instruction.operand(Role::CarryOut).is_some() => (format!("{verb}_co_u32"), 0),
        _ => (name.into(), instruction.modifier(Field::Bitop3) as u8),
    };
    Some((BY_NAME.get(name.as_str())?, table))
}
