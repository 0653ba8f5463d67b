//! Spells types as C++ and `llvm-dwarfdump` do.

use super::entries::Entry;
use super::index::Index;

/// The longest chain of types that are made of one another, and of scopes around a name.
pub const MAX_DEPTH: usize = 32;

/// The number of elements in each dimension of an array, where it is a constant.
pub fn dimensions(array: &Entry<'_>) -> Vec<Option<u64>> {
    let count = |range: Entry<'_>| {
        range.number(gimli::DW_AT_count).or_else(|| range.number(gimli::DW_AT_upper_bound)?.checked_add(1))
    };
    array.children().filter(|child| child.tag() == gimli::DW_TAG_subrange_type).take(MAX_DEPTH).map(count).collect()
}

/// No `entry` is `void`. Of an array, the first `skipped` dimensions are left out.
pub fn name_of(index: &Index, mut entry: Option<Entry<'_>>, mut skipped: usize) -> String {
    // What stands after the innermost type's name, and the qualifiers that wait for their pointer or name.
    let (mut declarator, mut qualifiers) = (String::new(), String::new());
    for _ in 0..MAX_DEPTH {
        let Some(current) = entry else { return declare(&qualifiers, "void", &declarator) };
        match current.tag() {
            gimli::DW_TAG_const_type => qualifiers.push_str("const "),
            gimli::DW_TAG_volatile_type => qualifiers.push_str("volatile "),
            gimli::DW_TAG_restrict_type => qualifiers.push_str("restrict "),
            gimli::DW_TAG_atomic_type => qualifiers.push_str("_Atomic "),
            tag @ (gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type | gimli::DW_TAG_rvalue_reference_type) => {
                let signs = [(gimli::DW_TAG_pointer_type, "*"), (gimli::DW_TAG_reference_type, "&")];
                let sign = signs.iter().find(|it| it.0 == tag).map_or("&&", |it| it.1);
                declarator = format!("{sign}{}{declarator}", std::mem::take(&mut qualifiers)).trim_end().into();
            }
            tag @ (gimli::DW_TAG_array_type | gimli::DW_TAG_subroutine_type) => {
                if declarator.starts_with(['*', '&']) {
                    declarator = format!("({declarator})");
                }
                if tag == gimli::DW_TAG_subroutine_type {
                    declarator.push_str("(...)");
                }
                for count in dimensions(&current).into_iter().skip(std::mem::take(&mut skipped)) {
                    declarator += &count.map_or("[]".into(), |count| format!("[{count}]"));
                }
            }
            _ => return declare(&qualifiers, &qualified_name(index, &current), &declarator),
        }
        entry = current.follow(gimli::DW_AT_type);
    }
    "?".into()
}

fn declare(qualifiers: &str, name: &str, declarator: &str) -> String {
    let gap = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
    [qualifiers, name, gap, declarator].concat()
}

/// With the namespaces and structures around it.
pub fn qualified_name(index: &Index, entry: &Entry<'_>) -> String {
    let outer =
        |it: &Entry<'_>| index.entries.entry(index.outline(index.entries.unit_of(it.offset())?).scope_of(it.offset())?);
    let mut name = own_name(entry);
    for scope in std::iter::successors(outer(entry), outer).take(MAX_DEPTH) {
        name = format!("{}::{name}", own_name(&scope));
    }
    name
}

fn own_name(entry: &Entry<'_>) -> String {
    entry.name().unwrap_or_else(|| {
        let kind = match entry.tag() {
            gimli::DW_TAG_namespace => "namespace",
            gimli::DW_TAG_structure_type => "struct",
            gimli::DW_TAG_class_type => "class",
            gimli::DW_TAG_union_type => "union",
            gimli::DW_TAG_enumeration_type => "enum",
            _ => "type",
        };
        format!("(anonymous {kind})")
    })
}
