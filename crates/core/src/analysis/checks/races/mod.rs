//! Finds the accesses to LDS and global memory that nothing orders after the earlier ones to the same bytes.
//!
//! Each wave has a `clock`, which `barriers`, `clusters` and `handover` advance. Each dword has a `history` in a
//! `shadow`, and `rules` say what a new access makes of that.
//! `docs/maintainers/checks.md` has the reasons.

mod barriers;
mod clock;
mod clusters;
mod handover;
mod history;
mod idioms;
mod lines;
mod manner;
mod pool;
mod race;
mod regions;
mod rules;
mod shadow;
mod verdict;
mod viewpoint;

use std::rc::Rc;

use self::barriers::Barriers;
use self::clock::{Acquired, Clock};
use self::clusters::{ClusterId, Clusters};
use self::handover::{Places, Released};
use self::idioms::Code;
use self::manner::Sharing;
pub use self::regions::Regions;
use self::shadow::Shadow;
use self::verdict::{Deferred, Judge};
use self::viewpoint::Viewpoint;
use super::check::{Check, Issued, Shared, Slots, WaveSlot};
use super::finding::Report;
use super::site::Decoder;
use crate::analysis::instruction_info::InstructionInfo;
use crate::analysis::waits::{Access, InFlight, LDS, Wait};
use crate::isa::Isa;
use crate::isa::info::Class;
use crate::machine::{AccessKind, Effects, Space, Span, Step};

pub struct Races {
    groups: Slots<Group>,
    clusters: Clusters,
    first_live_wave: u64,
    global: Memory,
    released: Released,
    /// Those that have accessed memory.
    sites: Slots<(Rc<InstructionInfo>, Sharing)>,
    judge: Judge,
    blank: Rc<Clock>,
}

struct Group {
    barriers: Barriers,
    cluster: Option<ClusterId>,
    lds: Option<Box<Memory>>,
    deferred: Deferred,
}

#[derive(Default)]
struct Memory {
    shadow: Shadow,
    places: Places,
}

impl Races {
    pub fn new(isa: Isa, decode: Decoder, regions: Rc<Regions>) -> Self {
        Self {
            groups: Slots::default(),
            clusters: Clusters::default(),
            first_live_wave: u64::MAX,
            global: Memory::default(),
            released: Released::default(),
            sites: Slots::default(),
            judge: Judge::new(Code { isa, decode }, regions),
            blank: Rc::default(),
        }
    }

    /// Checks and records what an instruction did to one memory.
    fn access<'a>(
        &mut self,
        issued: &Issued<'_>,
        space: Space,
        spans: impl Iterator<Item = (Span, &'a [u8])> + Clone,
        shared: &mut Shared<'_>,
    ) {
        let Self { groups, first_live_wave, global, released, sites, judge, .. } = self;
        let (Some(Group { barriers, lds, deferred, .. }), &Issued { site, step, wave, .. }) =
            (groups.get(issued.wave.group), issued)
        else {
            return;
        };
        let sharing = sites.of_site(site, || (site.inst.clone(), Sharing::of(&site.inst, &judge.code))).1;
        let memory = if space == Space::Lds { &mut **lds.get_or_insert_default() } else { global };
        let (in_flight, first_live_wave) = (&*shared.in_flight, *first_live_wave);
        let view = Viewpoint { issued, space, sharing, barriers, released, in_flight, first_live_wave };
        let mut wait = Wait::NONE;
        for meeting in memory.shadow.record(spans.clone(), &view) {
            if let Some((first, _)) = sites.get(meeting.earlier.site as usize) {
                wait = wait.and(judge.judge(&meeting, first, &view, deferred, shared.report));
            }
        }
        shared.in_flight.wait(wait);

        if site.inst.class() == Class::Load && !sharing.acquires(AccessKind::Read) {
            return;
        }
        let member = &mut barriers.members[wave.index];
        for (span, _) in spans.clone().filter(|(span, _)| sharing.acquires(span.kind)) {
            memory.shadow.for_each_store(&span, |store| {
                let is_known = released.has_reached(&member.clock.acquired, store.wave, store.time);
                if let Some(clock) = store.clock.as_ref().filter(|_| !is_known && store.wave != step.wave.id) {
                    member.acquire(&released.publish(store.wave, store.time, clock));
                }
            });
            (span.first..span.end()).for_each(|dword| member.acquire(memory.places.at(dword)));
        }
        let mut published = None::<Acquired>;
        for (span, changes) in spans.filter(|(span, _)| span.kind != AccessKind::Read) {
            let releases = span.kind == AccessKind::Atomic && sharing.releases;
            if releases || span.kind == AccessKind::Write {
                member.epoch = step.index + 1;
            }
            // An atomic that changes nothing cannot be seen, and so tells no wave anything.
            for (dword, _) in (span.first..).zip(changes).take_while(|_| releases).filter(|it| *it.1 != 0) {
                let published =
                    published.get_or_insert_with(|| released.publish(step.wave.id, step.index, &member.clock));
                memory.places.release(dword, published);
            }
        }
        if published.is_some() && space == Space::Lds {
            // It comes after the accesses of its own queue, and a copy that has arrived elsewhere is told there.
            let is_left_out =
                |it: &&Access| it.queue != LDS && Some(it.queue) != site.counting.queue && it.arrival.is_none();
            member.signal(issued, shared.in_flight.accesses().iter().filter(is_left_out));
        }
    }

    /// What the wave has loaded may now have an effect.
    fn note_store(&mut self, &Issued { step, wave, .. }: &Issued<'_>, report: &mut Report) {
        let Some(Group { barriers, deferred, .. }) = self.groups.get(wave.group) else { return };
        barriers.members[wave.index].latest_store = Some(step.index);
        for (_, race) in deferred.extract_if(.., |(slot, _)| *slot == wave.index) {
            self.judge.report(&race, step.dispatch, report);
        }
    }

    /// The wave has signalled its cluster's barrier, or completed that by ending.
    #[cold]
    fn follow_cluster(&mut self, issued: &Issued<'_>, effects: &Effects, in_flight: &InFlight) {
        let Some(Group { barriers, cluster: Some(cluster), .. }) = self.groups.get(issued.wave.group) else { return };
        let (member, meetings) = (&mut barriers.members[issued.wave.index], self.clusters.at(*cluster));
        if effects.cluster_signalled {
            member.signal(issued, in_flight.accesses().iter());
            meetings.gathering.join(&self.released.publish(issued.step.wave.id, issued.step.index, &member.clock));
        }
        if effects.cluster_completed {
            meetings.completed = meetings.gathering.clone();
        }
    }
}

impl Check for Races {
    fn resume(&mut self, step: &Step<'_>, wave: WaveSlot) {
        let Group { barriers, cluster, .. } = self.groups.at(wave.group, || {
            let first_wave = step.wave.id - wave.index as u64;
            self.first_live_wave = self.first_live_wave.min(first_wave);
            let barriers = Barriers::new(first_wave, wave.waves, &self.blank);
            Group { barriers, cluster: ClusterId::of(step), lds: None, deferred: Vec::new() }
        });
        let member = &mut barriers.members[wave.index];
        if let Some(cluster) = cluster.filter(|_| member.awaits_cluster()) {
            member.acquire(&self.clusters.at(cluster).completed);
        }
        barriers.resume(wave.index);
    }

    #[inline]
    fn after(&mut self, issued: &Issued<'_>, effects: &Effects, shared: &mut Shared<'_>) {
        let footprint = shared.footprint;
        let stores = |space| footprint.list(space).iter().any(|span| span.kind != AccessKind::Read);
        if effects.memory.kind != AccessKind::Read && (stores(Space::Global) || stores(Space::Lds)) {
            self.note_store(issued, shared.report);
        }
        if footprint.reaches(Space::Lds) {
            self.access(issued, Space::Lds, footprint.spans(Space::Lds), shared);
        }
        // A trap handler is not the user's kernel.
        if footprint.reaches(Space::Global) && !issued.step.wave.registers.privileged {
            let regions = &self.judge.regions;
            match footprint.list(Space::Global).iter().filter(|span| regions.have(span)).count() {
                0 => {}
                count if count == footprint.list(Space::Global).len() => {
                    self.access(issued, Space::Global, footprint.spans(Space::Global), shared);
                }
                _ => {
                    let regions = regions.clone();
                    let spans = footprint.spans(Space::Global).filter(|(span, _)| regions.have(span));
                    self.access(issued, Space::Global, spans, shared);
                }
            }
        }
        if let Some(group) = self.groups.get(issued.wave.group) {
            group.barriers.follow(issued, effects, shared.in_flight);
        }
        if effects.cluster_signalled || effects.cluster_completed {
            self.follow_cluster(issued, effects, shared.in_flight);
        }
    }

    fn workgroup_ended(&mut self, slot: usize) {
        if let Some(cluster) = self.groups.free(slot).and_then(|group| group.cluster) {
            self.clusters.workgroup_ended(cluster);
        }
        self.first_live_wave = self.groups.iter().map(|group| group.barriers.first_wave).min().unwrap_or(u64::MAX);
    }
}
