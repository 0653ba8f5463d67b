//! What a run has come to, outside its waves and memory.

use std::rc::Rc;

use super::events::{Damage, Event, LdsOverrun};

/// Damage to yet other sets of registers is left out.
const MAX_KINDS: usize = 32;
/// Later events are only counted.
const MAX_EVENTS: usize = 16 << 10;

#[derive(Clone, Debug, Default)]
pub struct EventLog {
    pub instructions: u64,
    pub events: Rc<Vec<Event>>,
    pub events_left_out: u64,
    pub damage: Rc<Vec<Damage>>,
    pub lds_overrun: Option<LdsOverrun>,
    /// The wave and the address of the instruction that stopped the run.
    pub unsupported: Option<(u64, u64)>,
}

impl EventLog {
    pub fn add_damage(&mut self, damage: Damage) {
        let is_alike = |known: &Damage| {
            known.changes.iter().map(|it| &it.register).eq(damage.changes.iter().map(|it| &it.register))
        };
        match self.damage.iter().position(is_alike) {
            Some(index) => Rc::make_mut(&mut self.damage)[index].count += 1,
            None if self.damage.len() < MAX_KINDS => Rc::make_mut(&mut self.damage).push(damage),
            None => {}
        }
    }

    pub fn add(&mut self, event: Event) {
        if self.events.len() < MAX_EVENTS {
            Rc::make_mut(&mut self.events).push(event)
        } else {
            self.events_left_out += 1
        }
    }
}
