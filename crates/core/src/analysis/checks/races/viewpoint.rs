//! One instruction's access to one memory, and how the earlier ones stand to it.

use super::barriers::{Barriers, Member, Signal};
use super::handover::Released;
use super::history::Touch;
use super::manner::Sharing;
use crate::analysis::checks::check::Issued;
use crate::analysis::waits::{InFlight, LDS, Wait};
use crate::machine::{AccessKind, Space, Span};

pub enum Relation<'a> {
    Ordered,
    /// It is the wave's own copy to or from LDS, which a DS instruction may overtake without this wait.
    InFlight(Wait),
    /// A barrier lies between them, but the earlier one needed this wait before it.
    Unfinished(&'a Signal, Wait),
    Unordered,
}

pub struct Viewpoint<'a> {
    pub issued: &'a Issued<'a>,
    pub space: Space,
    pub sharing: Sharing,
    pub barriers: &'a Barriers,
    pub released: &'a Released,
    pub in_flight: &'a InFlight,
    /// The workgroups of all lower waves have ended.
    pub first_live_wave: u64,
}

impl Viewpoint<'_> {
    #[inline]
    fn member(&self) -> &Member {
        &self.barriers.members[self.issued.wave.index]
    }

    #[inline]
    fn is_copy(&self) -> bool {
        self.space == Space::Lds && self.issued.site.inst.copies_lds
    }

    /// What it does to a dword of this span. `None` if that cannot race.
    #[inline]
    pub fn touch(&self, span: &Span, changes: bool) -> Option<Touch> {
        let (&Issued { site, step, .. }, member) = (self.issued, self.member());
        let stores = span.kind == AccessKind::Write;
        Some(Touch {
            manner: self.sharing.manner(self.space, span.kind, changes)?,
            wave: step.wave.id,
            // A wait covers one LDS access and not the next.
            time: if stores || self.space == Space::Lds { step.index } else { member.epoch },
            site: site.number as u32,
            bytes: span.bytes,
            changes,
            is_copy: self.is_copy(),
            clock: (stores && changes).then(|| member.clock.clone()),
        })
    }

    #[inline]
    pub fn relation(&self, earlier: &Touch) -> Relation<'_> {
        if earlier.wave == self.issued.step.wave.id {
            let mut copies = self.in_flight.accesses().iter().filter(|it| it.queue != LDS);
            let copy = (earlier.is_copy && !self.is_copy()).then(|| copies.find(|it| it.step == earlier.time));
            return copy.flatten().map_or(Relation::Ordered, |copy| Relation::InFlight(copy.wait()));
        }
        let clock = &self.member().clock;
        if self.released.has_reached(&clock.acquired, earlier.wave, earlier.time) {
            return Relation::Ordered;
        }
        let Some(slot) = self.barriers.slot_of(earlier.wave) else { return Relation::Unordered };
        match clock.barriers.get(slot).filter(|&&time| earlier.time < time) {
            None => Relation::Unordered,
            Some(_) if self.space != Space::Lds => Relation::Ordered,
            Some(&time) => match self.barriers.members[slot].unfinished(earlier.time, time) {
                Some((signal, wait)) => Relation::Unfinished(signal, wait),
                None => Relation::Ordered,
            },
        }
    }

    #[inline]
    pub fn follows(&self, earlier: &Touch) -> bool {
        matches!(self.relation(earlier), Relation::Ordered)
    }

    #[inline]
    pub fn shares_workgroup(&self, earlier: &Touch) -> bool {
        self.barriers.slot_of(earlier.wave).is_some()
    }

    #[inline]
    pub fn has_ended(&self, earlier: &Touch) -> bool {
        earlier.wave < self.first_live_wave
    }

    /// Whether its workgroup has ended without handing it over, so that it is ordered before nothing to come.
    #[inline]
    pub fn is_orphan(&self, earlier: &Touch) -> bool {
        self.has_ended(earlier) && !self.released.has(earlier.wave, earlier.time)
    }
}
