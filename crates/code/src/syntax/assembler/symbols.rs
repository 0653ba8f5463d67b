//! The symbol table, and the values of expressions that could not be worked out when they were read.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::operators::{Function, Operator};
use crate::isa::{Family, Registers};
use crate::object::SymbolKind;
use crate::object::link::Reference;
use crate::syntax::diagnostic::quote;

/// The deepest nesting of an expression, counting those of the symbols that it uses.
pub const MAX_DEPTH: usize = 250;

/// A position in a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub part: usize,
    pub offset: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Known(i64),
    /// An index into [`Symbols::nodes`].
    Node(usize),
}

#[derive(Clone, Debug)]
pub enum Node {
    Symbol(usize, Option<Reference>),
    Here(Place),
    Binary(&'static Operator, Term, Term),
    Call(&'static Function, Rc<[Term]>),
}

/// What a value counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Zero,
    /// Zero too, but the number is a distance between labels. LLVM never makes an inline constant of that.
    Distance,
    Label(Place),
    /// A symbol that is still undefined at the end.
    External(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub anchor: Anchor,
    pub number: i64,
    /// What an `@` specifier asked for.
    pub reference: Option<Reference>,
}

impl Value {
    pub fn at(anchor: Anchor, number: i64) -> Self {
        Self { anchor, number, reference: None }
    }

    pub fn is_number(self) -> bool {
        matches!(self.anchor, Anchor::Zero | Anchor::Distance)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Definition {
    Undefined,
    Label(Place),
    Value(Value),
    Pending(Term),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: Rc<str>,
    pub definition: Definition,
    pub kind: SymbolKind,
    pub global: bool,
    /// A directive such as `.globl` names it, so it may be defined in another file.
    pub declared: bool,
    /// An `amd_kernel_code_t` starts here.
    pub legacy_kernel: bool,
    pub size: Option<Term>,
    pub register: Option<Registers>,
    /// A node refers to it, and must keep this definition when the name is set again.
    captured: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unresolved {
    Undefined(usize),
    Invalid(&'static str),
}

const NOT_A_NUMBER: Unresolved =
    Unresolved::Invalid("an address can only have a number added to it, or a number or an address subtracted");

pub struct Symbols {
    pub family: Family,
    by_name: FxHashMap<Rc<str>, usize>,
    pub entries: Vec<Entry>,
    nodes: Vec<Node>,
    /// The values of names that the source uses without having defined them. `.ifdef` does not see these.
    pub defaults: Vec<(&'static str, i64)>,
    /// Each section's address, once all of the source has been read.
    pub addresses: Option<Vec<u64>>,
}

impl Symbols {
    pub fn new(family: Family) -> Self {
        Self {
            family,
            by_name: FxHashMap::default(),
            entries: Vec::new(),
            nodes: Vec::new(),
            defaults: Vec::new(),
            addresses: None,
        }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.find(name).is_some_and(|id| !matches!(self.entries[id].definition, Definition::Undefined))
    }

    pub fn id(&mut self, name: &str) -> usize {
        self.find(name).unwrap_or_else(|| self.add(name))
    }

    pub fn entry(&mut self, name: &str) -> &mut Entry {
        let id = self.id(name);
        &mut self.entries[id]
    }

    fn add(&mut self, name: &str) -> usize {
        let name: Rc<str> = name.into();
        self.by_name.insert(name.clone(), self.entries.len());
        self.entries.push(Entry {
            name,
            definition: Definition::Undefined,
            kind: SymbolKind::Label,
            global: false,
            declared: false,
            legacy_kernel: false,
            size: None,
            register: None,
            captured: false,
        });
        self.entries.len() - 1
    }

    pub fn define_label(&mut self, name: &str, place: Place) -> Result<(), String> {
        if name.bytes().all(|byte| byte.is_ascii_digit()) {
            // What `1f` has meant until here is what `1b` means from here on.
            let id = self.id(&format!("{name}f"));
            self.by_name.remove(&self.entries[id].name);
            self.by_name.insert(format!("{name}b").into(), id);
            self.entries[id].definition = Definition::Label(place);
            return Ok(());
        }
        let entry = self.entry(name);
        if !matches!(entry.definition, Definition::Undefined) {
            return Err(format!("{} is already defined", quote(name)));
        }
        entry.definition = Definition::Label(place);
        Ok(())
    }

    pub fn set(&mut self, name: &str, term: Term) -> Result<(), String> {
        let mut id = self.id(name);
        match self.entries[id].definition {
            Definition::Label(_) => return Err(format!("{} is already a label", quote(name))),
            Definition::Value(_) | Definition::Pending(_) if self.entries[id].captured => id = self.add(name),
            _ => {}
        }
        self.entries[id].definition = match term {
            Term::Known(number) => Definition::Value(Value::at(Anchor::Zero, number)),
            Term::Node(_) => Definition::Pending(term),
        };
        Ok(())
    }

    pub fn node(&mut self, node: Node) -> Term {
        self.nodes.push(node);
        Term::Node(self.nodes.len() - 1)
    }

    /// The symbol's value now, or a node that stands for it.
    pub fn term(&mut self, name: &str, reference: Option<Reference>) -> Term {
        let id = self.id(name);
        match (self.entries[id].definition, reference) {
            (Definition::Value(Value { anchor: Anchor::Zero, number, reference: None }), None) => Term::Known(number),
            (definition, _) => {
                if let Definition::Undefined = definition
                    && let Some(&(_, number)) = self.defaults.iter().find(|default| default.0 == name)
                {
                    return Term::Known(number);
                }
                self.entries[id].captured = true;
                self.node(Node::Symbol(id, reference))
            }
        }
    }

    pub fn resolve(&mut self, term: Term) -> Result<Value, Unresolved> {
        self.resolve_within(term, MAX_DEPTH)
    }

    fn resolve_within(&mut self, term: Term, depth: usize) -> Result<Value, Unresolved> {
        let node = match term {
            Term::Known(number) => return Ok(Value::at(Anchor::Zero, number)),
            Term::Node(index) => self.nodes[index].clone(),
        };
        let circular = Unresolved::Invalid("this is defined by itself, or through too long a chain of symbols");
        let depth = depth.checked_sub(1).ok_or(circular)?;
        match node {
            Node::Here(place) => Ok(Value::at(Anchor::Label(place), 0)),
            Node::Symbol(id, reference) => {
                let value = self.resolve_symbol(id, depth)?;
                Ok(Value { reference: reference.or(value.reference), ..value })
            }
            Node::Binary(operator, left, right) => {
                let (left, right) = (self.resolve_within(left, depth)?, self.resolve_within(right, depth)?);
                self.combine(operator, left, right)
            }
            Node::Call(function, terms) => {
                let number = |&term: &Term| self.resolve_within(term, depth).and_then(as_number);
                let numbers = terms.iter().map(number).collect::<Result<Vec<_>, _>>()?;
                let result = (function.apply)(self.family, &numbers).ok_or(Unresolved::Invalid("division by zero"))?;
                Ok(Value::at(Anchor::Zero, result))
            }
        }
    }

    pub fn resolve_symbol(&mut self, id: usize, depth: usize) -> Result<Value, Unresolved> {
        match self.entries[id].definition {
            Definition::Undefined if self.addresses.is_some() => Ok(Value::at(Anchor::External(id), 0)),
            Definition::Undefined => Err(Unresolved::Undefined(id)),
            Definition::Label(place) => Ok(Value::at(Anchor::Label(place), 0)),
            Definition::Value(value) => Ok(value),
            Definition::Pending(term) => {
                let value = self.resolve_within(term, depth)?;
                self.entries[id].definition = Definition::Value(value);
                Ok(value)
            }
        }
    }

    fn combine(&self, operator: &Operator, left: Value, right: Value) -> Result<Value, Unresolved> {
        let apply = |a, b| (operator.apply)(a, b).ok_or(Unresolved::Invalid("division by zero"));
        match (left.anchor, operator.text, right.anchor) {
            _ if left.is_number() && right.is_number() => {
                let anchor = if left.anchor == Anchor::Zero { right.anchor } else { left.anchor };
                Ok(Value { anchor, number: apply(left.number, right.number)?, reference: left.reference })
            }
            (_, "+" | "-", _) if right.is_number() => Ok(Value { number: apply(left.number, right.number)?, ..left }),
            (_, "+", _) if left.is_number() => Ok(Value { number: apply(left.number, right.number)?, ..right }),
            (Anchor::Label(to), "-", Anchor::Label(from)) => {
                let sections = match &self.addresses {
                    _ if to.part == from.part => 0,
                    Some(addresses) => addresses[to.part].wrapping_sub(addresses[from.part]),
                    None => return Err(Unresolved::Invalid("the distance between two sections is not known yet")),
                };
                let distance = sections.wrapping_add(to.offset).wrapping_sub(from.offset) as i64;
                Ok(Value::at(Anchor::Distance, distance.wrapping_add(apply(left.number, right.number)?)))
            }
            (Anchor::External(id), ..) | (.., Anchor::External(id)) => Err(Unresolved::Undefined(id)),
            _ => Err(NOT_A_NUMBER),
        }
    }

    /// A plain number, or why `term` is none.
    pub fn number(&mut self, term: Term) -> Result<i64, Unresolved> {
        self.resolve(term).and_then(as_number)
    }
}

fn as_number(value: Value) -> Result<i64, Unresolved> {
    match value.anchor {
        Anchor::Zero | Anchor::Distance => Ok(value.number),
        Anchor::External(id) => Err(Unresolved::Undefined(id)),
        Anchor::Label(_) => Err(Unresolved::Invalid("expected a number here, not an address")),
    }
}
