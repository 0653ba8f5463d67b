//! The operations, in a file for each family, and the way from a mnemonic to one of them.

mod bits;
mod compare;
mod convert;
mod division;
mod dot;
mod float;
mod graphics;
mod integer;
mod transcendental;

use std::sync::LazyLock;

pub use bits::next_random;
pub use graphics::masked_difference;
use rustc_hash::FxHashMap;

use super::operation::Operation;
use crate::isa::{Field, Instruction, Role};

pub fn all() -> impl Iterator<Item = &'static Operation> {
    let families = [
        bits::OPERATIONS,
        compare::OPERATIONS,
        convert::OPERATIONS,
        division::OPERATIONS,
        dot::OPERATIONS,
        float::OPERATIONS,
        graphics::OPERATIONS,
        integer::OPERATIONS,
        transcendental::OPERATIONS,
    ];
    families.into_iter().flatten()
}

static BY_NAME: LazyLock<FxHashMap<&str, &Operation>> = LazyLock::new(|| {
    all().flat_map(|operation| operation.names.split(' ').map(move |name| (name, operation))).collect()
});

/// An instruction's operation, and its [`super::operation::Controls::table`].
pub fn find(instruction: &Instruction) -> Option<(&'static Operation, u8)> {
    let name = ["v_pk_", "v_dual_", "v_s_", "v_"].iter().find_map(|prefix| instruction.name().strip_prefix(prefix))?;
    let (name, table) = match name.split('_').collect::<Vec<_>>()[..] {
        ["cmp" | "cmpx", "class", ty] => (format!("cmp_class_{ty}"), 0),
        ["cmp" | "cmpx" | "cmps" | "cmpsx", condition, ty] => (format!("cmp_{ty}"), compare::relations(condition)?),
        // Before gfx9 the forms with a carry had the names that those without one have since.
        [verb, "i32" | "u32"] if instruction.operand(Role::CarryOut).is_some() => (format!("{verb}_co_u32"), 0),
        _ => (name.into(), instruction.modifier(Field::Bitop3) as u8),
    };
    Some((BY_NAME.get(name.as_str())?, table))
}
