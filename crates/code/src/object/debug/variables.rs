//! The parameters and variables that are in scope at an address.

use gimli::AttributeValue;
use rustc_hash::FxHashSet;

use super::entries::Entry;
use super::evaluate::FrameBase;
use super::function::{Function, Scope};
use super::index::Index;
use super::info::DebugInfo;
use super::lines::position;
use super::location::Unavailable;
use super::operations::{self, Operation};
use super::type_names::qualified_name;
use super::types::{Type, TypeId, constant};
use crate::order::sort_by_number;

/// A variable as it is at one address. [`Lane::locate`](super::Lane::locate) gives its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Empty for a parameter that has none.
    pub name: String,
    pub ty: Type,
    /// Where it is declared, or 0. It is in scope in all of its block, and holds stale bytes until it is assigned.
    pub line: u32,
    pub(super) location: Result<Vec<Operation>, Unavailable>,
    pub(super) frame_base: FrameBase,
}

impl Variable {
    /// A shared variable can lie in only one place if it is the only one, and fills all of a workgroup's LDS.
    pub fn place_in_lds(variables: &mut [Self], lds_bytes: u32) {
        /// DWARF's number for the address space.
        const LDS: u64 = 3;
        let mut shared = variables.iter_mut().filter(|it| it.location == Err(Unavailable::SomewhereInLds));
        if let (Some(only), None) = (shared.next(), shared.next())
            && only.ty.size == Some(lds_bytes.into())
        {
            only.location = Ok(vec![Operation::Constant(0), Operation::Constant(LDS), Operation::InSpace]);
        }
    }
}

impl DebugInfo {
    /// The parameters of the kernel or function at `entry`, in order. There are none without full debug information,
    /// and the compiler passes no argument for an empty structure: compare the count with the kernel's metadata.
    pub fn parameters(&self, entry: u64) -> Vec<Variable> {
        let address = self.origin(entry);
        let Some((index, function)) = self.index().and_then(|it| Some((it, it.function_at(address)?))) else {
            return Vec::new();
        };
        let entries = declared_in(index, &function.scopes[0]).into_iter();
        let parameters = entries.filter(|entry| entry.tag() == gimli::DW_TAG_formal_parameter);
        parameters.map(|entry| self.variable(&entry, address, &FrameBase::Missing(Unavailable::NoFrame))).collect()
    }

    /// What is in scope in one of the [frames](Self::frames) at an address, where 0 is the innermost: the function's
    /// parameters and variables, then those of each block. Of two with one name, the later hides the earlier.
    pub fn variables(&self, address: u64, frame: usize) -> Vec<Variable> {
        let address = self.origin(address);
        let Some((index, function)) = self.index().and_then(|it| Some((it, it.function_at(address)?))) else {
            return Vec::new();
        };
        let frame_base = match frame_base(index, &function.scopes[0], address) {
            _ if function.prologue_end.is_some_and(|end| address < end) => FrameBase::Missing(Unavailable::NoFrame),
            FrameBase::Expression(_) if is_in_epilogue(index, function, address) => {
                FrameBase::Missing(Unavailable::NoFrame)
            }
            frame_base => frame_base,
        };
        let scopes = function.scopes_at(address);
        let own = scopes.chunk_by(|_, inner| inner.call.is_none()).nth_back(frame).unwrap_or_default();
        let entries = own.iter().flat_map(|scope| declared_in(index, scope));
        let entries: Vec<_> = entries.collect();
        // LLVM lists a function's static variables before its parameters, and all its other variables after them.
        let declared = |entry: &Entry<'_>| entry.reference(gimli::DW_AT_abstract_origin).unwrap_or(entry.offset());
        let parameters =
            entries.iter().filter(|entry| entry.tag() == gimli::DW_TAG_formal_parameter).map(declared).min();
        let variable = |entry: &Entry<'_>| {
            let variable = self.variable(entry, address, &frame_base);
            let is_shared = parameters.is_some_and(|first| declared(entry) < first)
                && variable.location == Err(Unavailable::OptimisedOut)
                && !variable.ty.name.starts_with("const ");
            if is_shared { Variable { location: Err(Unavailable::SomewhereInLds), ..variable } } else { variable }
        };
        entries.iter().map(variable).filter(|it| !it.name.is_empty()).collect()
    }

    /// The variables outside functions, in the compilation unit of an address.
    pub fn globals(&self, address: u64) -> Vec<Variable> {
        let address = self.origin(address);
        let Some((index, unit)) = self.index().and_then(|it| Some((it, it.unit_at(address)?))) else {
            return Vec::new();
        };
        let entries = index.outline(unit).globals.iter().filter_map(|&offset| index.entries.entry(offset));
        // String literals have no name.
        let named = entries.filter(|entry| entry.name().is_some()).map(|entry| {
            let name = qualified_name(index, entry.follow(gimli::DW_AT_specification).as_ref().unwrap_or(&entry));
            Variable { name, ..self.variable(&entry, address, &FrameBase::Missing(Unavailable::NotUnderstood)) }
        });
        named.collect()
    }

    fn variable(&self, entry: &Entry<'_>, address: u64, frame_base: &FrameBase) -> Variable {
        let location = match entry.inherited(|it| it.value(gimli::DW_AT_const_value)) {
            _ if entry.has(gimli::DW_AT_location) => expression_at(entry, gimli::DW_AT_location, address),
            Some(AttributeValue::Block(bytes)) => Ok(vec![Operation::Bytes(bytes.0.to_vec())]),
            Some(AttributeValue::Data16(bits)) => Ok(vec![Operation::Bytes(bits.to_le_bytes().into())]),
            Some(value) => constant(value)
                .map(|it| vec![Operation::Bytes(it.to_le_bytes().into())])
                .ok_or(Unavailable::NotUnderstood),
            None => Err(Unavailable::OptimisedOut),
        };
        Variable {
            name: entry.name().unwrap_or_default(),
            ty: self.type_of(TypeId::of(entry)),
            line: position(entry.inherited(|it| it.number(gimli::DW_AT_decl_line))),
            location,
            frame_base: frame_base.clone(),
        }
    }
}

/// In the order of the source. An inlined copy of a function may lack the entries of what was optimised out.
fn declared_in<'a>(index: &'a Index, scope: &Scope) -> Vec<Entry<'a>> {
    let mut entries: Vec<_> = scope.variables.iter().filter_map(|&offset| index.entries.entry(offset)).collect();
    if let Some(origin) = index.entries.entry(scope.offset).and_then(|it| it.follow(gimli::DW_AT_abstract_origin)) {
        let copied: FxHashSet<_> = entries.iter().filter_map(|it| it.reference(gimli::DW_AT_abstract_origin)).collect();
        let is_variable = |it: &Entry<'_>| matches!(it.tag(), gimli::DW_TAG_formal_parameter | gimli::DW_TAG_variable);
        entries.extend(origin.children().filter(|it| is_variable(it) && !copied.contains(&it.offset())));
    }
    sort_by_number(&mut entries, |entry| {
        let place = entry.reference(gimli::DW_AT_abstract_origin).unwrap_or(entry.offset()) as u64;
        let line = position(entry.inherited(|it| it.number(gimli::DW_AT_decl_line)));
        if entry.tag() == gimli::DW_TAG_formal_parameter { place } else { 1 << 63 | u64::from(line) }
    });
    entries
}

/// Whether the frame register may hold the caller's frame again. LLVM does not mark a GPU function's epilogue, but
/// gives it the line of the return, which ends the function.
fn is_in_epilogue(index: &Index, function: &Function, address: u64) -> bool {
    let row = index.unit_at(address).and_then(|unit| index.lines(unit).row(address));
    let Some(row) = row.filter(|row| address > row.range.start) else { return false };
    row.state.begins_epilogue || function.scopes[0].ranges.last().is_some_and(|own| own.end <= row.range.end)
}

fn frame_base(index: &Index, function: &Scope, address: u64) -> FrameBase {
    let entry = index.entries.entry(function.offset).filter(|entry| entry.has(gimli::DW_AT_frame_base));
    let expression = entry.map(|entry| expression_at(&entry, gimli::DW_AT_frame_base, address));
    expression.map_or(FrameBase::Zero, |it| it.map_or_else(FrameBase::Missing, FrameBase::Expression))
}

/// An attribute's expression, or the one that its list has for an address.
fn expression_at(entry: &Entry<'_>, name: gimli::DwAt, address: u64) -> Result<Vec<Operation>, Unavailable> {
    let value = entry.value(name).ok_or(Unavailable::OptimisedOut)?;
    let expression = match value.exprloc_value() {
        Some(expression) => expression,
        None => {
            let list = entry.entries.dwarf.attr_locations(entry.unit, value).ok().flatten();
            let mut list = list.ok_or(Unavailable::NotUnderstood)?;
            let found =
                list.find(|it| it.as_ref().map_or(true, |it| (it.range.begin..it.range.end).contains(&address)));
            found.ok_or(Unavailable::OptimisedOut)?.map_err(|_| Unavailable::NotUnderstood)?.data
        }
    };
    operations::decode(entry, expression.0).ok_or(Unavailable::NotUnderstood)
}
