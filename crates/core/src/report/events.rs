//! A run's events for people to read, with those that are alike on one line.

use std::collections::BTreeSet;

use crate::machine::{Cause, Event, EventKind, HANDLER_BASE};
use crate::text::grouped;

pub struct Group<'a> {
    pub first: &'a Event,
    pub count: u64,
    waves: BTreeSet<u64>,
}

/// In the order of their first events. The built-in handler's messages to the host only repeat the trap before them.
pub fn group(events: &[Event], has_builtin_handler: bool) -> Vec<Group<'_>> {
    let is_echo =
        |event: &&Event| has_builtin_handler && event.pc >= HANDLER_BASE && !matches!(event.kind, EventKind::Trap(_));
    let (mut groups, mut places) = (Vec::new(), rustc_hash::FxHashMap::default());
    for event in events.iter().filter(|event| !is_echo(event)) {
        let detail = match event.kind {
            EventKind::Trap(Cause::Trap { id: bits } | Cause::Arithmetic { flags: bits }) => bits.into(),
            EventKind::Trap(_) => 0,
            EventKind::Interrupt { m0 } => m0.into(),
            EventKind::QueueSignal { value } => value,
        };
        let place = *places.entry((event.kind.name(), event.pc, detail)).or_insert_with(|| {
            groups.push(Group { first: event, count: 0, waves: BTreeSet::new() });
            groups.len() - 1
        });
        groups[place].count += 1;
        groups[place].waves.insert(event.wave);
    }
    groups
}

impl Group<'_> {
    /// What follows the first event's sentence.
    pub fn repeats(&self) -> String {
        match (self.count, self.waves.len() as u64) {
            (1, _) => String::new(),
            (count, 1) => format!(" ({} times)", grouped(count)),
            (count, waves) if count == waves => format!(" (in {} waves)", grouped(waves)),
            (count, waves) => format!(" ({} times, in {} waves)", grouped(count), grouped(waves)),
        }
    }
}
