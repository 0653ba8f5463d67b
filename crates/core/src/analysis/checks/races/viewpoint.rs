//! One instruction's access to one memory, and how the earlier ones stand to it.

use super::barriers::{Barriers, Member, Signal};
use super::handover::Released;
use super::history::Touch;
use super::manner::Sharing;
use crate::analysis::checks::check::Issued;
use crate::analysis::waits::{Access, Counter, InFlight, LDS, Queue, Wait};
use crate::machine::{AccessKind, Space, Span};

pub enum Relation<'a> {
    Ordered,
    /// It is the wave's own access to LDS, which this one may overtake without this wait.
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
            return self.overtaken(earlier).map_or(Relation::Ordered, |access| Relation::InFlight(access.wait()));
        }
        let clock = &self.member().clock;
        let is_handed_over = self.released.has_reached(&clock.acquired, earlier.wave, earlier.time);
        let Some(slot) = self.barriers.slot_of(earlier.wave) else {
            return if is_handed_over { Relation::Ordered } else { Relation::Unordered };
        };
        let handed = if is_handed_over { clock.acquired.time_of(earlier.wave) } else { 0 };
        let known = handed.max(clock.barriers.get(slot).copied().unwrap_or(0));
        if earlier.time >= known {
            return Relation::Unordered;
        }
        // A DS access is ahead of any flag that its wave sets later. A copy is ahead only of its own arrival.
        let is_over = |access: &Access| match access.queue {
            LDS => is_handed_over && handed != known,
            _ => access.has_arrived_before(handed),
        };
        let unfinished =
            (self.space == Space::Lds).then(|| self.barriers.members[slot].unfinished(earlier.time, known));
        match unfinished.flatten().filter(|(_, access)| !is_over(access)) {
            Some((signal, access)) => Relation::Unfinished(signal, access.wait()),
            None => Relation::Ordered,
        }
    }

    /// The wave's own earlier access to LDS, if this one may overtake it. A DS instruction may overtake any copy, and a
    /// tensor copy keeps its order only with other tensor copies.
    #[inline]
    fn overtaken(&self, earlier: &Touch) -> Option<&Access> {
        let is_tensor = |queue: Option<Queue>| queue.is_some_and(|queue| queue.counter == Counter::Tensor);
        let copies_tile = self.is_copy() && is_tensor(self.issued.site.counting.queue);
        if !earlier.is_copy && !copies_tile {
            return None;
        }
        let access = self.in_flight.accesses().iter().find(|it| it.step == earlier.time && it.touches_lds)?;
        let has_no_order = is_tensor(Some(access.queue)) != copies_tile || !self.is_copy();
        let seen = self.member().clock.acquired.time_of(earlier.wave);
        (has_no_order && !access.has_arrived_before(seen)).then_some(access)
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
