//! A row for each variable, and for each part of those that are open.

use std::ops::Range;

use super::messages::{GetVariables, SelectedVariable, VariableRow, VariableValues, VariablesView};
use crate::debugger::Scope;
use crate::machine::registers::active_lanes;
use crate::object::debug::{AddressSpace, Shape, Storage, Value, Variable};
use crate::view::common::locations;

const MAX_ROWS: usize = 400;
/// Longer arrays open into ranges of elements, and those into shorter ones.
const MAX_CHILDREN: u64 = 32;

/// A larger value is shown for one lane, without reading the others.
const MAX_COMPARED_BYTES: u64 = 1024;

pub struct RowWriter<'a> {
    scope: &'a Scope<'a>,
    request: &'a GetVariables,
    /// The active lanes, of which there is at least one.
    lanes: Vec<usize>,
    /// The place among them of the lane that stands for all.
    sample: usize,
    pub view: VariablesView,
}

/// A variable or a part of one.
struct Node {
    path: String,
    depth: usize,
    /// As the source would write it: `to.row`.
    expression: String,
    /// For each active lane.
    values: Vec<Value>,
}

impl<'a> RowWriter<'a> {
    pub fn new(scope: &'a Scope<'a>, request: &'a GetVariables, culprit: Option<usize>) -> Self {
        let lanes: Vec<_> = active_lanes(scope.exec()).collect();
        let wanted = request.selected.as_ref().map(|selected| selected.1).or(culprit);
        let sample = lanes.iter().position(|&lane| Some(lane) == wanted).unwrap_or(0);
        Self { scope, request, lanes, sample, view: VariablesView::default() }
    }

    pub fn add_variable(&mut self, variable: &Variable) {
        let values = self.lanes.iter().map(|&lane| self.scope.lane(lane).locate(variable)).collect();
        let name = &variable.name;
        self.add(name.clone(), &Node { path: name.clone(), depth: 0, expression: name.clone(), values });
    }

    fn is_full(&mut self) -> bool {
        self.view.is_cut = self.view.rows.len() >= MAX_ROWS;
        self.view.is_cut
    }

    fn add(&mut self, name: String, node: &Node) {
        if self.is_full() {
            return;
        }
        let (value, values) = (&node.values[self.sample], self.values(node));
        let children =
            if matches!(values, VariableValues::Missing(_)) { 0 } else { value.child_count(self.scope.debug) };
        let is_open = (children > 0).then(|| self.request.open.contains(&node.path));
        if let Some((_, lane)) = self.request.selected.as_ref().filter(|selected| selected.0 == node.path) {
            self.view.selected = Some(self.selection(node, *lane));
        }
        let (path, type_name) = (node.path.clone(), value.ty.name.clone());
        self.view.rows.push(VariableRow { path, depth: node.depth, name, type_name, is_open, values });
        if is_open == Some(true) {
            self.add_children(node, 0..children, node.depth + 1);
        }
    }

    fn add_children(&mut self, parent: &Node, indices: Range<u64>, depth: usize) {
        let count = indices.end - indices.start;
        if count <= MAX_CHILDREN || !matches!(parent.values[0].ty.shape, Shape::Array { .. }) {
            return indices.take(MAX_ROWS).for_each(|index| _ = self.add_child(parent, index, depth));
        }
        let span = MAX_CHILDREN.pow((count - 1).ilog(MAX_CHILDREN));
        for first in (0..count.div_ceil(span)).map(|part| indices.start + part * span) {
            if self.is_full() {
                return;
            }
            let last = first.saturating_add(span).min(indices.end) - 1;
            let (path, name) = (format!("{}/{depth}:{first}", parent.path), format!("[{first}…{last}]"));
            let (is_open, values) = (self.request.open.contains(&path), VariableValues::Missing(String::new()));
            self.view.rows.push(VariableRow {
                path,
                depth,
                name,
                type_name: String::new(),
                is_open: Some(is_open),
                values,
            });
            if is_open {
                self.add_children(parent, first..last + 1, depth + 1);
            }
        }
    }

    fn add_child(&mut self, parent: &Node, index: u64, depth: usize) -> Option<()> {
        let children = self.lanes.iter().zip(&parent.values).map(|(&lane, it)| self.scope.lane(lane).child(it, index));
        let (mut names, values): (Vec<_>, Vec<_>) = children.collect::<Option<_>>()?;
        let (name, outer) = (names.pop()?, &parent.expression);
        let expression = match parent.values[0].ty.shape {
            Shape::Record { .. } => format!("{outer}.{name}"),
            _ => format!("{outer}[{index}]"),
        };
        let name = if name == "*" { "[0]".into() } else { name };
        self.add(name, &Node { path: format!("{}/{index}", parent.path), depth, expression, values });
        Some(())
    }

    fn values(&self, node: &Node) -> VariableValues {
        let text = |index: usize| self.scope.lane(self.lanes[index]).text(&node.values[index]);
        let (sample, mut indices) = (text(self.sample), 0..self.lanes.len());
        let is_whole = matches!(node.values[0].ty.shape, Shape::Record { .. } | Shape::Array { .. });
        // The text of a structure or an array has only its first members.
        let bytes = |index: usize| self.scope.lane(self.lanes[index]).bytes(&node.values[index]);
        let is_shared = || node.values.iter().all(|value| *value == node.values[0] && is_in_shared_memory(value));
        let is_small = node.values[0].ty.size.is_none_or(|size| size <= MAX_COMPARED_BYTES);
        let is_uniform = is_shared()
            || is_small && {
                let own = is_whole.then(|| bytes(self.sample));
                indices.all(|index| text(index) == sample && own.as_ref().is_none_or(|own| bytes(index) == *own))
            };
        match sample {
            Ok(text) if is_uniform => VariableValues::Uniform(text),
            Err(why) if is_uniform || is_whole => VariableValues::Missing(why.to_string()),
            Ok(text) if is_whole => VariableValues::Sample { lane: self.lanes[self.sample], text },
            _ => {
                let mut texts = vec![None; self.scope.lane_count()];
                for (index, &lane) in self.lanes.iter().enumerate() {
                    texts[lane] = Some(text(index).unwrap_or_else(|why| why.to_string()));
                }
                VariableValues::Lanes(texts)
            }
        }
    }

    fn selection(&self, node: &Node, lane: usize) -> SelectedVariable {
        let (label, machine) = (format!("{} in lane {lane}", node.expression), self.scope.machine);
        let Some(value) = self.lanes.iter().position(|&it| it == lane).map(|index| &node.values[index]) else {
            return SelectedVariable { label, value: "inactive".into(), note: String::new(), location: None };
        };
        let (reader, location) = (self.scope.lane(lane), self.scope.location(value, lane));
        let is_computed = value.pieces.iter().all(|piece| matches!(piece.storage, Storage::Computed(_)));
        let kept = match location {
            Some(location) => format!("kept in {}", locations::label_of(machine, location)),
            None if reader.text(value).is_err() => String::new(),
            None if is_computed => "kept nowhere: it is a constant, or worked out from other values".into(),
            None if value.child_count(self.scope.debug) > 0 => "open it to ask who wrote a part".into(),
            None => "kept in several places".into(),
        };
        let is_pointer =
            matches!(value.ty.shape, Shape::Pointer { space: AddressSpace::Global | AddressSpace::Flat, .. });
        let target =
            reader.bits(value).ok().filter(|_| is_pointer).and_then(|it| locations::pointer(machine, it.0 as u64));
        SelectedVariable {
            label,
            value: reader.text(value).unwrap_or_else(|why| why.to_string()),
            note: target.map(|target| format!("→ {target}, ")).unwrap_or_default() + &kept,
            location,
        }
    }
}

fn is_in_shared_memory(value: &Value) -> bool {
    let is_shared = |storage: &Storage| matches!(storage, Storage::Memory { space: AddressSpace::Lds, .. });
    value.pieces.iter().all(|piece| is_shared(&piece.storage))
}
